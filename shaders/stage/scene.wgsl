// The lights and the solid objects. Lengths are in cards.

const PI = 3.14159265;
const FAR = 1e9;

const SUN = 0u;
const POINT = 1u;
const SPOT = 2u;
const RECTANGLE = 3u;
const TUBE = 4u;

const LIGHTS_SMOKE = 1u;
const CASTS_SHADOWS = 2u;
const SOFT_SHADOWS = 4u;
// Its direct light is in the static objects' lightmap, or in the probes.
const IN_LIGHTMAP = 8u;
const IN_PROBES = 16u;

struct Lamp {
    position: vec3f,
    kind: u32,
    colour: vec3f,
    range: f32,
    right: vec3f,
    half_width: f32,
    up: vec3f,
    half_height: f32,
    // From what it faces to the lamp.
    back: vec3f,
    // Added to the squared distance: an area light stays finite up close.
    spread: f32,
    // Which of a probe's four occlusion values is this lamp's. All 0 if none is.
    channel: vec4f,
    spot_cosine: f32,
    spot_scale: f32,
    shadow_strength: f32,
    flags: u32,
}

const BOX = 0u;
const SPHERE = 1u;
const CYLINDER = 2u;
const PANEL = 3u;

// Object 0: a very large panel.
const GROUND = 0u;
const NOTHING = 0xffu;

// A shape that fills the cube between -1 and 1 of its own space.
struct Solid {
    inward: mat4x4f,
    outward: mat4x4f,
    colour: vec3f,
    shape: u32,
    roughness: f32,
    is_static: u32,
    receives_shadows: u32,
    two_sided: u32,
}

struct Scene {
    lamps: array<Lamp, 16>,
    solids: array<Solid, 25>,
    lamp_count: u32,
    quadratic_falloff: u32,
    // A bit for each solid that is there, and for each that casts shadows.
    present: u32,
    casters: u32,
}

var<uniform> scene: Scene;

struct Arrival {
    towards: vec3f,
    distance: f32,
    // What a white wall that faces the light shows.
    colour: vec3f,
}

// An area light acts from its nearest point.
fn arrival(lamp: Lamp, point: vec3f) -> Arrival {
    if lamp.kind == SUN {
        return Arrival(lamp.back, 1e3, lamp.colour);
    }
    var line = lamp.position - point;
    if lamp.kind >= RECTANGLE {
        line -= lamp.right * clamp(dot(line, lamp.right), -lamp.half_width, lamp.half_width);
        line -= lamp.up * clamp(dot(line, lamp.up), -lamp.half_height, lamp.half_height);
    }
    let squared = max(dot(line, line), 1e-6);
    let inverse = inverseSqrt(squared);
    let towards = line * inverse;
    let cosine = dot(towards, lamp.back);
    let cone = select(1.0, saturate((cosine - lamp.spot_cosine) * lamp.spot_scale), lamp.kind == SPOT);
    var share = select(1.0, saturate(cosine), lamp.kind == RECTANGLE);
    if scene.quadratic_falloff != 0u {
        let x = saturate(1.0 - squared * inverse / lamp.range);
        share *= x * x * x * x * (3.0 - 2.0 * x) * cone * cone * (3.0 - 2.0 * cone);
    } else {
        let reach = squared / (lamp.range * lamp.range);
        let window = saturate(1.0 - reach * reach) * cone;
        share *= window * window / (squared + lamp.spread);
    }
    return Arrival(towards, squared * inverse, lamp.colour * share);
}

// Where a ray enters a shape, both in the shape's own space; FAR if it does not.
fn entry(shape: u32, origin: vec3f, heading: vec3f) -> f32 {
    let extent = vec3f(1.0, 1.0, f32(shape != PANEL));
    let inverse = 1.0 / select(heading, vec3f(1e-20), abs(heading) < vec3f(1e-20));
    let low = min((-extent - origin) * inverse, (extent - origin) * inverse);
    let high = max((-extent - origin) * inverse, (extent - origin) * inverse);
    var enter = max(low.x, max(low.y, low.z));
    var leave = min(high.x, min(high.y, high.z));
    if shape == SPHERE || shape == CYLINDER {
        let curved = vec3f(1.0, f32(shape == SPHERE), 1.0);
        let pace = max(dot(heading * curved, heading), 1e-12);
        let nearest = -dot(origin * curved, heading) / pace;
        let passing = (origin + nearest * heading) * curved;
        let room = 1.0 - dot(passing, passing);
        let half_chord = sqrt(max(room, 0.0) / pace);
        enter = max(enter, nearest - half_chord);
        leave = select(-1.0, min(leave, nearest + half_chord), room >= 0.0);
    }
    return select(FAR, enter, 0.0 < enter && enter <= leave);
}

struct Hit {
    // In lengths of the ray's heading.
    distance: f32,
    solid: u32,
}

// The first of the solids with a bit in `among`. A ray to a light passes a one-sided panel that the light is behind.
fn trace(origin: vec3f, heading: vec3f, among: u32, to_light: bool) -> Hit {
    var hit = Hit(FAR, NOTHING);
    for (var left = among; left != 0u; left &= left - 1u) {
        let number = firstTrailingBit(left);
        let inward = scene.solids[number].inward;
        let shape = scene.solids[number].shape;
        let own_heading = (inward * vec4f(heading, 0.0)).xyz;
        let distance = entry(shape, (inward * vec4f(origin, 1.0)).xyz, own_heading);
        let passes = to_light && shape == PANEL && scene.solids[number].two_sided == 0u && own_heading.z < 0.0;
        if distance < hit.distance && !passes {
            hit = Hit(distance, number);
        }
    }
    return hit;
}

fn major_axis(vector: vec3f) -> vec3f {
    let size = abs(vector);
    let axis = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y > size.z);
    return select(axis, vec3f(1.0, 0.0, 0.0), size.x > max(size.y, size.z));
}

// Of a point on a shape that is seen along `heading`, all in the shape's own space.
fn own_normal(shape: u32, point: vec3f, heading: vec3f) -> vec3f {
    if shape == PANEL {
        return vec3f(0.0, 0.0, select(1.0, -1.0, heading.z > 0.0));
    }
    if shape == BOX {
        return major_axis(point) * point;
    }
    if shape == CYLINDER {
        return point * select(vec3f(1.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(point.y) > length(point.xz));
    }
    return point;
}

fn stage_normal(solid: u32, own: vec3f) -> vec3f {
    return normalize((vec4f(own, 0.0) * scene.solids[solid].inward).xyz);
}

// A point of the cube's faces +x, -x, +y, -y, +z, -z: `across` its face, and `out` along its normal.
fn on_face(face: u32, across: vec2f, out: f32) -> vec3f {
    let height = select(out, -out, (face & 1u) != 0u);
    let flat = select(vec3f(across, height), vec3f(across.y, height, across.x), face < 4u);
    return select(flat, vec3f(height, across), face < 2u);
}

// The ground's texels and triangles crowd towards its middle: half lie within about this share of its half-width.
const GROUND_CORE = 0.003;

fn ground_from_even(even: vec2f) -> vec2f {
    return GROUND_CORE * even / (1.0 - (1.0 - GROUND_CORE) * abs(even));
}

fn even_from_ground(own: vec2f) -> vec2f {
    return own / (GROUND_CORE + (1.0 - GROUND_CORE) * abs(own));
}

// Right and up for something that faces along `front`, and that direction.
fn axes_facing(front: vec3f) -> mat3x3f {
    let right = normalize(select(vec3f(front.z, 0.0, -front.x), vec3f(1.0, 0.0, 0.0), abs(front.y) > 0.9999));
    return mat3x3f(right, cross(front, right), front);
}
