// What is worked out before the picture: the things in each tile, and the probes at the cards and the moving props.
// import common/grid
// import stage/probe
// import stage/scene
// import stage/view

const PLACED = 1u;
const VOLUME = 2u;
// The smallest bricks along each side of a probe volume.
const VOLUME_CELLS = 9u;

struct ProbeLayout {
    // Of the probe volume.
    corner: vec3f,
    size: f32,
    kind: u32,
    // Blends along each side of the proxy volume; 0 without one.
    proxy: u32,
}

var<uniform> probe_layout: ProbeLayout;
// The ambient probe comes first.
var<storage> probes: array<Probe>;
var<storage> places: array<vec4f>;
// For each cell of the volume: its brick's first probe, and the brick's side in cells.
var<storage> bricks: array<vec2u>;
var<storage, read_write> tiles: array<u32>;
var<storage, read_write> corner_lights: array<CornerLight>;
var<storage, read_write> solid_probes: array<Probe>;

// The `number`th corner of the lattice cell around `place`, and its trilinear weight in w.
fn lattice_corner(place: vec3f, last: f32, number: u32) -> vec4f {
    let inside = clamp(place, vec3f(0.0), vec3f(last));
    let corner = min(floor(inside), vec3f(last - 1.0)) + vec3f(place_in(vec3u(2u), number));
    let weight = 1.0 - abs(inside - corner);
    return vec4f(corner, weight.x * weight.y * weight.z);
}

// Shepard's weights, with the fourth power of the distance.
fn closeness(point: vec3f, number: u32) -> f32 {
    let line = places[number].xyz - point;
    let squared = dot(line, line) + 1e-5;
    return 1.0 / (squared * squared);
}

fn probe_at(point: vec3f) -> Probe {
    var sum = Probe();
    var total = 0.0;
    if probe_layout.kind == PLACED {
        for (var number = 1u; number < arrayLength(&places); number++) {
            sum = plus(sum, probes[number], closeness(point, number));
            total += closeness(point, number);
        }
    } else if probe_layout.kind == VOLUME {
        let cells = (point - probe_layout.corner) / probe_layout.size * f32(VOLUME_CELLS);
        let cell = vec3u(clamp(cells, vec3f(0.0), vec3f(f32(VOLUME_CELLS - 1u))));
        let brick = bricks[number_in(vec3u(VOLUME_CELLS), cell)];
        let in_brick = 3.0 * (cells / f32(brick.y) - vec3f(cell / brick.y));
        // Outside the volume, the ambient probe takes over within a cell.
        let beyond = max(-cells * vec3f(1.0, 0.0, 1.0), cells - f32(VOLUME_CELLS));
        let inside = saturate(1.0 - max(beyond.x, max(beyond.y, beyond.z)));
        for (var number = 0u; number < 8u; number++) {
            let corner = lattice_corner(in_brick, 3.0, number);
            sum = plus(sum, probes[brick.x + number_in(vec3u(4u), vec3u(corner.xyz))], inside * corner.w);
        }
        sum = plus(sum, probes[0], 1.0 - inside);
        total = 1.0;
    }
    if total == 0.0 {
        return probes[0];
    }
    return plus(Probe(), sum, 1.0 / total);
}

// Whether one ball may hide some of another from a lamp. Each has its radius in w.
fn may_hide(lamp: Lamp, caster: vec4f, receiver: vec4f) -> bool {
    let reach = caster.w + receiver.w;
    if lamp.kind == SUN {
        let line = caster.xyz - receiver.xyz;
        return dot(line, lamp.back) > -reach && length(cross(line, lamp.back)) < reach;
    }
    let distances = vec2f(distance(caster.xyz, lamp.position), distance(receiver.xyz, lamp.position));
    let sines = vec2f(caster.w, receiver.w) / distances;
    if any(sines >= vec2f(1.0)) {
        return true;
    }
    // The two cones overlap if the angle between their axes is under the sum of their half angles.
    let cosines = sqrt(1.0 - sines * sines);
    let between = dot(caster.xyz - lamp.position, receiver.xyz - lamp.position) / (distances.x * distances.y);
    return distances.x < distances.y + reach && between > cosines.x * cosines.y - sines.x * sines.y;
}

fn obstructed(card: Quad) -> u32 {
    let receiver = vec4f(card.centre, 0.5 * length(vec2f(card.width, card.height)));
    var bits = 0u;
    for (var left = scene.casters; left != 0u; left &= left - 1u) {
        let outward = scene.solids[firstTrailingBit(left)].outward;
        let caster = vec4f(outward[3].xyz, length(outward[0].xyz + outward[1].xyz + outward[2].xyz));
        for (var number = 0u; number < scene.lamp_count; number++) {
            bits |= u32(may_hide(scene.lamps[number], caster, receiver)) << number;
        }
    }
    return bits;
}

// One thread for each solid, then one for each corner of each card.
@compute @workgroup_size(32)
fn blend_probes(@builtin(global_invocation_id) id: vec3u) {
    let solids = arrayLength(&solid_probes);
    let is_solid = id.x < solids;
    let number = max(id.x, solids) - solids;
    if !is_solid && number >= 4u * view.card_count {
        return;
    }
    let card = cards[number / 4u];
    let across = vec2f(vec2u(number & 1u, (number >> 1u) & 1u)) - 0.5;
    var point = card.centre + across.x * card.width * card.right - across.y * card.height * card.up;
    let by_proxy = !is_solid && probe_layout.proxy > 0u;
    if is_solid {
        point = scene.solids[id.x].outward[3].xyz;
    } else if probe_layout.kind == PLACED && !by_proxy {
        point = view.effect_centre;
    }
    let last = max(f32(probe_layout.proxy) - 1.0, 1.0);
    let origin = view.effect_centre - view.effect_radius;
    let spacing = 2.0 * view.effect_radius / last;
    var probe = Probe();
    for (var part = 0u; part < select(1u, 8u, by_proxy); part++) {
        let corner = lattice_corner((point - origin) / spacing, last, part);
        probe = plus(probe, probe_at(select(point, origin + spacing * corner.xyz, by_proxy)), select(1.0, corner.w, by_proxy));
    }
    if is_solid {
        solid_probes[id.x] = probe;
    } else {
        let linear = view.probe_contrast * (probe.linear * mat3x3f(card.right, card.up, card.back));
        corner_lights[number] = CornerLight(probe.constant, obstructed(card), linear, probe.occlusion);
    }
}

// Whether a box, given by its centre and its half edges, reaches inside all four sides of a tile's frustum.
fn reaches(sides: mat4x3f, centre: vec3f, x: vec3f, y: vec3f, z: vec3f) -> bool {
    return all((centre - view.eye) * sides + abs(x * sides) + abs(y * sides) + abs(z * sides) >= vec4f(0.0));
}

// One thread for each word of each tile.
@compute @workgroup_size(8, 8)
fn fill_tiles(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.tiles) {
        return;
    }
    let first = heading_at(vec2f(id.xy * TILE));
    let last = heading_at(vec2f((id.xy + 1u) * TILE));
    let sides = mat4x3f(
        cross(view.pixel_down, first),
        cross(last, view.pixel_down),
        cross(first, view.pixel_right),
        cross(view.pixel_right, last),
    );
    var bits = 0u;
    if id.z == 0u {
        for (var left = view.visible; left != 0u; left &= left - 1u) {
            let number = firstTrailingBit(left);
            let outward = scene.solids[number].outward;
            bits |= u32(reaches(sides, outward[3].xyz, outward[0].xyz, outward[1].xyz, outward[2].xyz)) << number;
        }
    } else {
        for (var number = 32u * (id.z - 1u); number < min(32u * id.z, view.card_count); number++) {
            let card = cards[number];
            let inside = reaches(sides, card.centre, 0.5 * card.width * card.right, 0.5 * card.height * card.up, vec3f(0.0));
            bits |= u32(inside) << (number % 32u);
        }
    }
    tiles[(id.y * view.tiles.x + id.x) * view.tile_words + id.z] = bits;
}
