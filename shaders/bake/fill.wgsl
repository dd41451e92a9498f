// Fills the field texture (see bake/medium) from a frame, through the look.
// import volume/frame
// import bake/placement
// import bake/remap

struct Substance {
    remap: Remap,
    // Extinction per working voxel, at a density or flame of 1.
    smoke: f32,
    flame: f32,
    soot: f32,
    embers: f32,
    cold: f32,
    // Heat per unit of temperature above `cold`.
    warming: f32,
}

var<uniform> substance: Substance;
var source: texture_3d<f32>;
var smooth_sampler: sampler;
var filled: texture_storage_3d<rgba16float, write>;

// One voxel of this is opaque many times over. The limit keeps sums within half floats, and walks short.
const DENSEST = 32.0;

fn store(voxel: vec3u, fields: vec3f) {
    textureStore(filled, voxel, vec4f(fields, select(fields.x, -fields.x, (voxel.x & 1u) == 1u)));
}

// How far a voxel's density stands above the mean of its six neighbours.
fn prominence(voxel: vec3i, density: f32) -> f32 {
    var around = 0.0;
    for (var axis = 0; axis < 3; axis++) {
        let next = vec3i(vec3i(axis) == vec3i(0, 1, 2));
        around += frame_channel(voxel + next, 0u) + frame_channel(voxel - next, 0u);
    }
    return density - around / 6.0;
}

fn shade(id: vec3u, sharpened: bool) {
    if any(id >= placement.size) {
        return;
    }
    let voxel = vec3i(floor(source_point(id)));
    var raw = frame_voxel(voxel);
    if sharpened && raw.x > 0.0 {
        // The six neighbours blur half as much as the usual mask of 27, hence the 2.
        raw.x += 2.0 * substance.remap.sharpen * prominence(voxel, raw.x);
    }
    let heat = clamp((raw.y - substance.cold) * substance.warming, 0.0, 4.0);
    let smoke = min(remapped(substance.remap, raw.x) * substance.smoke, 1e6);
    let flame = min(raw.z * substance.flame, 1e6);
    let bare_flame = flame * (flame / max(flame + substance.soot * smoke, 1e-20));
    let glowing = bare_flame + smoke * substance.embers * smoothstep(0.0, 0.5, heat);
    store(id, vec3f(vec2f(smoke + flame, glowing) * (DENSEST / max(smoke + flame, DENSEST)), heat));
}

@compute @workgroup_size(8, 4, 4)
fn plain(@builtin(global_invocation_id) id: vec3u) {
    shade(id, false);
}

@compute @workgroup_size(8, 4, 4)
fn sharpen(@builtin(global_invocation_id) id: vec3u) {
    shade(id, true);
}

fn source_at(point: vec3f) -> vec3f {
    let inside = min(point, placement.source_size - 0.5);
    return textureSampleLevel(source, smooth_sampler, inside / vec3f(textureDimensions(source)), 0.0).xyz;
}

// Turns the fields to face the camera, and refines them by a cubic B-spline of eight trilinear reads.
@compute @workgroup_size(8, 4, 4)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= placement.size) {
        return;
    }
    let point = source_point(id);
    let t = fract(point - 0.5);
    let s = 1.0 - t;
    let inner_low = 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    let low_weight = s * s * s / 6.0 + inner_low;
    let low = point - t - 1.0 + inner_low / low_weight;
    let high = point + s + t * t * t / 6.0 / (1.0 - low_weight);
    let refined = placement.refined != 0u;
    var sum = vec3f();
    for (var tap = 0u; tap < select(1u, 8u, refined); tap++) {
        let upper = (vec3u(tap) & vec3u(1u, 2u, 4u)) != vec3u();
        let weight = select(low_weight, 1.0 - low_weight, upper);
        let read = source_at(select(point, select(low, high, upper), refined));
        sum += select(1.0, weight.x * weight.y * weight.z, refined) * read;
    }
    store(id, sum);
}
