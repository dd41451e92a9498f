// Carries density, temperature, fuel and flame along the flow by MacCormack's scheme, burns them and adds what the
// emitters give. It runs on the listed bricks only.
// import sim/step
// import sim/carried
// import sim/chemistry
// import sim/emitter
// import volume/list

struct Transport {
    colliders: Outline,
    carried: Carried,
    // The share of the step to take. A frame that falls inside a step takes part of it, on the side.
    share: f32,
    // The furthest that matter may move, in voxels: no further than bricks were listed.
    reach: f32,
    sources: u32,
    swirl: f32,
    // One over the size of the fine pattern.
    frequency: f32,
    swell: f32,
    // The share of the second octave.
    fine: f32,
}

const FINER = 2.3;
// Less than this is nothing, so that bricks empty again.
const TRACES = vec4f(2e-4, 2e-3, 1e-3, 1e-3);
// Far inside the range of half floats.
const PLENTY = vec4f(1e4, 100.0, 1e4, 2.0);

var<uniform> transport: Transport;
var matter: texture_3d<f32>;
var guess: texture_3d<f32>;
var matter_out: texture_storage_3d<rgba16float, write>;
var<storage, read_write> occupied_out: array<atomic<u32>>;

// What the fine pattern does at a voxel.
struct Fine {
    // In voxels, over this step.
    travel: vec3f,
    // How fast the surface grows here, around 1.
    bumps: f32,
}

// Two octaves of swirls, and of heights.
fn pattern_at(at: vec3f, seed: u32) -> vec4f {
    let finer = ASKEW * at * FINER;
    return vec4f(curl_noise(at, 0.0, seed), noise(at, 0.0, seed).x)
        + 0.8 * transport.fine * vec4f(curl_noise(finer, 0.0, seed + 1u) * ASKEW, noise(finer, 0.0, seed + 1u).x);
}

fn fine_at(voxel: vec3u, detailed: bool) -> Fine {
    let place = vec3f(voxel) + 0.5;
    let at = place / vec3f(tick.voxels);
    var velocity = textureSampleLevel(flow, smooth_sampler, at, 0.0).xyz;
    var bumps = 0.0;
    if detailed {
        let first = textureSampleLevel(first_offsets, smooth_sampler, at, 0.0);
        let second = textureSampleLevel(second_offsets, smooth_sampler, at, 0.0);
        let world = tick.origin + place * tick.voxel;
        let a = (world + first.xyz) * transport.frequency;
        let b = (world + second.xyz) * transport.frequency;
        let pattern = mat2x4f(pattern_at(a, transport.carried.seeds.x), pattern_at(b, transport.carried.seeds.y)) * transport.carried.weights;
        velocity += 0.5 * transport.swirl * first.w * pattern.xyz;
        bumps = max(0.5 + 2.5 * pattern.w, 0.0);
    }
    let limit = vec3f(transport.reach);
    return Fine(clamp(velocity * (transport.share * tick.dt / tick.voxel), -limit, limit), bumps);
}

fn fetch(field: texture_3d<f32>, place: vec3f) -> vec4f {
    return textureSampleLevel(field, smooth_sampler, place / vec3f(tick.voxels), 0.0) * within_walls(place, tick.voxels);
}

fn load(field: texture_3d<f32>, voxel: vec3i) -> vec4f {
    return textureLoad(field, clamp(voxel, vec3i(0), vec3i(tick.voxels) - 1), 0);
}

// The corrected value, kept within the eight voxels that the guess was blended from.
fn advected(voxel: vec3u, travel: vec3f) -> vec4f {
    let place = vec3f(voxel) + 0.5;
    let error = 0.5 * (textureLoad(matter, voxel, 0) - fetch(guess, place + travel));
    let corner = vec3i(floor(place - travel - 0.5));
    var low = PLENTY;
    var high = vec4f(0.0);
    for (var i = 0; i < 8; i++) {
        let value = load(matter, corner + ((vec3i(i) >> vec3u(0u, 1u, 2u)) & vec3i(1)));
        low = min(low, value);
        high = max(high, value);
    }
    let corrected = textureLoad(guess, voxel, 0) + error * within_walls(place + travel, tick.voxels);
    return clamp(corrected, low * within_walls(place - travel, tick.voxels), high);
}

fn denser_side(voxel: vec3i, axis: vec3i) -> f32 {
    return max(load(guess, voxel - axis).x, load(guess, voxel + axis).x);
}

// Moves the smoke's surface outward along its normal, by `distance` voxels at density 1. Dense smoke moves faster
// and catches up with thin smoke, which keeps the edge crisp; bumps grow round and meet in sharp creases.
fn swollen(voxel: vec3i, density: f32, distance: f32) -> f32 {
    let beside = vec3f(denser_side(voxel, vec3i(1, 0, 0)), denser_side(voxel, vec3i(0, 1, 0)), denser_side(voxel, vec3i(0, 0, 1)));
    let densest = max(beside.x, max(beside.y, beside.z));
    let rise = length(max(beside - density, vec3f(0.0)));
    return min(density + distance * saturate(0.5 * (density + densest)) * rise, max(density, densest));
}

fn emitted(before: vec4f, at: vec3f) -> vec4f {
    var levels = before.xyz;
    for (var i = 0u; i < transport.sources; i++) {
        let touch = touch_of(i, at, tick.voxel);
        if touch.cover > 0.0 {
            // A voxel that is partly covered gets less smoke and fuel, but hardly cooler ones. Otherwise a coarse grid
            // would wrap every fire in cold smoke.
            let cover = vec3f(touch.cover, min(4.0 * touch.cover, 1.0), touch.cover);
            levels = max(levels, cover * sources[i].levels * patches_of(i, touch));
        }
    }
    return vec4f(levels, before.w);
}

fn predict_column(group: vec3u, thread: vec3u, detailed: bool) {
    let place = listed_place(group);
    if place >= list.count {
        return;
    }
    var voxel = listed_column(place, tick.voxels, thread);
    for (var z = 0u; z < BRICK && all(voxel < tick.voxels); z++) {
        textureStore(matter_out, voxel, fetch(matter, vec3f(voxel) + 0.5 - fine_at(voxel, detailed).travel));
        voxel.z++;
    }
}

fn correct_column(group: vec3u, thread: vec3u, detailed: bool) {
    let place = listed_place(group);
    if place >= list.count {
        return;
    }
    let dt = transport.share * tick.dt;
    var voxel = listed_column(place, tick.voxels, thread);
    var holds_matter = false;
    for (var z = 0u; z < BRICK && all(voxel < tick.voxels); z++) {
        let fine = fine_at(voxel, detailed);
        var value = advected(voxel, fine.travel);
        if detailed && transport.swell > 0.0 {
            value.x = swollen(vec3i(voxel), value.x, fine.bumps * transport.swell * dt / tick.voxel);
        }
        let at = tick.origin + (vec3f(voxel) + 0.5) * tick.voxel;
        value = min(emitted(react(value, dt), at), PLENTY);
        let clear = nearest_stamp(transport.colliders, at).distance > 0.5 * tick.voxel;
        let kept = (value >= TRACES) & vec4<bool>(clear);
        textureStore(matter_out, voxel, select(vec4f(0.0), value, kept));
        holds_matter = holds_matter || any(kept);
        voxel.z++;
    }
    if holds_matter {
        atomicStore(&occupied_out[list.numbers[place]], 1u);
    }
}

@compute @workgroup_size(8, 8)
fn predict(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    predict_column(group, thread, false);
}

@compute @workgroup_size(8, 8)
fn correct(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    correct_column(group, thread, false);
}

@compute @workgroup_size(8, 8)
fn predict_detailed(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    predict_column(group, thread, true);
}

@compute @workgroup_size(8, 8)
fn correct_detailed(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    correct_column(group, thread, true);
}
