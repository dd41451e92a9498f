// One entry point for each kind of force. Each adds its share to the cells' pushes.
// import sim/push
// import sim/stamp
// import common/noise

struct Push {
    position: vec3f,
    strength: f32,
    direction: vec3f,
    size: f32,
    // What these mean is said at each force.
    extra: vec3f,
    phase: f32,
    seed: u32,
    first_mask: u32,
    end_mask: u32,
}

const SHAPE_MASK = 3u;

struct Masking {
    outline: Outline,
    // 0 density, 1 temperature, 2 speed, 3 the distance to the outline.
    field: u32,
    off: f32,
    full: f32,
}

var<uniform> force: Push;
var<storage> masks: array<Masking>;
var<storage, read_write> weights: array<f32>;
var coarse_matter: texture_3d<f32>;
var spins: texture_3d<f32>;
var spins_out: texture_storage_3d<rgba16float, write>;

// Runs before a force that has masks. A software adapter pays for this loop even where it has no turns.
@compute @workgroup_size(32, 2, 2)
fn weigh(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell >= tick.cells) {
        return;
    }
    var weight = 1.0;
    for (var i = force.first_mask; i < force.end_mask && weight > 0.0; i++) {
        let field = masks[i].field;
        var value: f32;
        if field == SHAPE_MASK {
            value = nearest_stamp(masks[i].outline, centre_of(cell)).distance;
        } else {
            value = vec3f(textureLoad(coarse_matter, cell, 0).xy, length(flow_of(vec3i(cell))))[field];
        }
        weight *= smoothstep(0.0, 1.0, (value - masks[i].off) / (masks[i].full - masks[i].off));
    }
    weights[number_in(tick.cells, cell)] = weight;
}

fn mask_of(cell: vec3u) -> f32 {
    let inside = all(cell < tick.cells);
    if inside && force.first_mask < force.end_mask {
        return weights[number_in(tick.cells, cell)];
    }
    return f32(inside);
}

fn accelerate(cell: vec3u, acceleration: vec3f) {
    set_push(cell, push_of(cell) + vec4f(acceleration * tick.dt, 0.0));
}

// Eases the air towards a velocity, at a rate in 1/s.
fn steer(cell: vec3u, wanted: vec3f, rate: f32) {
    let push = push_of(cell);
    set_push(cell, push + vec4f((wanted - flow_of(vec3i(cell)) - push.xyz) * (1.0 - exp(-rate * tick.dt)), 0.0));
}

// Where a cell lies in the force's pattern, which has drifted to `force.position`.
fn pattern_at(cell: vec3u) -> vec3f {
    return (centre_of(cell) - force.position) / force.size;
}

// extra.x: octaves.
@compute @workgroup_size(32, 2, 2)
fn turbulence(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        var swirl = vec3f(0.0);
        for (var octave = 0u; octave < u32(force.extra.x); octave++) {
            let finer = f32(1u << octave);
            swirl += curl_noise(pattern_at(cell) * finer, force.phase * f32(octave + 1u), force.seed + octave) * inverseSqrt(finer);
        }
        accelerate(cell, mask * force.strength * swirl);
    }
}

// direction: the wind's velocity. extra.x: gusts.
@compute @workgroup_size(32, 2, 2)
fn wind(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let gust = force.extra.x * length(force.direction) * curl_noise(pattern_at(cell), force.phase, force.seed);
        steer(cell, force.direction + gust, mask * force.strength);
    }
}

// extra.x: strength for each m/s.
@compute @workgroup_size(32, 2, 2)
fn disturbance(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let block = vec3u(vec3i(floor(ASKEW * pattern_at(cell))));
        let kick = swing(dot(block, LATTICE_STRIDES) + force.seed, force.phase);
        accelerate(cell, mask * (force.strength + force.extra.x * length(flow_of(vec3i(cell)))) * kick);
    }
}

@compute @workgroup_size(32, 2, 2)
fn shredding(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let velocity = flow_of(vec3i(cell));
        let turn = 2.0 * mask * force.strength * tick.dt * noise(pattern_at(cell), force.phase, force.seed);
        accelerate(cell, (direction_of(velocity + cross(turn, velocity)) * length(velocity) - velocity) / tick.dt);
    }
}

// Runs before `vorticity`. extra.x: the reach in cells.
@compute @workgroup_size(32, 2, 2)
fn spin(@builtin(global_invocation_id) cell: vec3u) {
    if all(cell < tick.cells) {
        let here = spin_of(vec3i(cell), i32(force.extra.x));
        textureStore(spins_out, cell, vec4f(here, length(here)));
    }
}

fn spin_rise(cell: vec3u, axis: vec3i) -> f32 {
    let reach = axis * i32(force.extra.x);
    return textureLoad(spins, min(vec3i(cell) + reach, vec3i(tick.cells) - 1), 0).w
        - textureLoad(spins, max(vec3i(cell) - reach, vec3i(0)), 0).w;
}

// Confinement (Fedkiw, Stam and Jensen): push around the cores of swirls.
@compute @workgroup_size(32, 2, 2)
fn vorticity(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let here = textureLoad(spins, cell, 0);
        let rise = vec3f(spin_rise(cell, vec3i(1, 0, 0)), spin_rise(cell, vec3i(0, 1, 0)), spin_rise(cell, vec3i(0, 0, 1)));
        // Even spin has no core; without the softening, rounding would choose a direction.
        let to_core = rise / (length(rise) + 0.05 * here.w + 1e-6);
        accelerate(cell, mask * force.strength * cross(to_core, here.xyz));
    }
}

// The mean of a bubble's shape over space.
const BUBBLE_SHARE = 0.26;

// The pattern must not travel with the flow: a bubble would then inflate itself without end. extra.x: balance.
@compute @workgroup_size(32, 2, 2)
fn billowing(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let bubble = 1.0 - smoothstep(0.15, 0.6, cell_noise(pattern_at(cell), force.phase, force.seed));
        set_push(cell, push_of(cell) + vec4f(0.0, 0.0, 0.0, mask * force.strength * (bubble - BUBBLE_SHARE * force.extra.x)));
    }
}

// direction: the axis. extra: speed, flare, lift.
@compute @workgroup_size(32, 2, 2)
fn vortex(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let offset = centre_of(cell) - force.position;
        let height = dot(offset, force.direction);
        let radial = (offset - height * force.direction) / (force.size + force.extra.y * max(height, 0.0));
        let squared = dot(radial, radial);
        // Solid rotation in the core and a free vortex outside it; the lift follows the funnel's wall.
        let around = cross(force.direction, radial) * 2.0 / (1.0 + squared);
        let along = (force.direction + force.extra.y * radial) * exp(-0.25 * squared);
        steer(cell, force.extra.x * around + force.extra.z * along, mask * force.strength / (1.0 + 0.1 * squared));
    }
}

// An even pull on all the air would only raise the pressure, so it pulls where there is smoke.
@compute @workgroup_size(32, 2, 2)
fn attraction(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        let inward = -pattern_at(cell);
        let smoke = saturate(5.0 * textureLoad(coarse_matter, cell, 0).x);
        accelerate(cell, mask * smoke * force.strength * inward / max(length(inward), 1.0));
    }
}

// extra.x: drag for each m/s.
@compute @workgroup_size(32, 2, 2)
fn drag(@builtin(global_invocation_id) cell: vec3u) {
    let mask = mask_of(cell);
    if mask > 0.0 {
        steer(cell, vec3f(0.0), mask * (force.strength + force.extra.x * length(flow_of(vec3i(cell)))));
    }
}
