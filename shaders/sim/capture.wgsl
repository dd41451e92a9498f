// Turns a dense scalar texture into a sparse frame: blurs it along the flow, draws the particles into it, and fades it
// out towards the walls.
// import sim/age_texel
// import sim/deposit
// import volume/list
// import volume/store

struct CaptureParameters {
    size: vec3u,
    fields: u32,
    // The distance over which smoke fades before each wall, in voxels.
    fade_low: vec3f,
    // The length of the motion blur, in voxels for each m/s.
    blur: f32,
    fade_high: vec3f,
    // In voxels, to either side.
    longest_blur: f32,
    // What the particles' deposit holds in a voxel: 0 nothing, 1 a sum, 2 also a key.
    deposit_words: u32,
    // The floor's fade, in voxels, before a coarse grid narrowed it. The user cannot mend that, so it is judged by this.
    full_floor_fade: f32,
}

const PEAK_WORDS = 4u;
const WALL_WORDS = 6u;

// Floats are kept as their bits, which sort as they do.
struct FrameStatistics {
    // The highest value of each field.
    peaks: array<atomic<u32>, PEAK_WORDS>,
    // The highest density in the outermost voxels, before the fade: the low sides, then the high ones.
    at_walls: array<atomic<u32>, WALL_WORDS>,
    // A bit for each brick that shows anything.
    shown: array<atomic<u32>>,
}

const FRAYING = 0.1;
const MOST_TAPS = 32.0;

var<uniform> capture: CaptureParameters;
var scalars: texture_3d<f32>;
var ages: texture_3d<f32>;
var centred_velocity: texture_3d<f32>;
var smooth_sampler: sampler;
var<storage, read_write> statistics: FrameStatistics;

// The mean of the scalar fields along the way that the air goes while the shutter is open.
fn blurred(voxel: vec3u) -> vec4f {
    let size = vec3f(capture.size);
    let place = vec3f(voxel) + 0.5;
    if capture.blur == 0.0 {
        return textureLoad(scalars, voxel, 0);
    }
    let way = textureSampleLevel(centred_velocity, smooth_sampler, place / size, 0.0).xyz * capture.blur;
    let streak = way * min(1.0, 2.0 * capture.longest_blur / (length(way) + 1e-6));
    let taps = clamp(ceil(length(streak)), 1.0, MOST_TAPS);
    var sum = vec4f(0.0);
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(scalars, smooth_sampler, (place + streak * (tap / taps - 0.5)) / size, 0.0);
    }
    return sum / taps;
}

// From 0 at a wall to 1. `fade_low` stands for the parameter of that name.
fn fade_at(voxel: vec3u, fade_low: vec3f) -> f32 {
    let place = vec3f(voxel) + 0.5;
    let nearness = min(place / max(fade_low, vec3f(1e-3)), (vec3f(capture.size) - place) / max(capture.fade_high, vec3f(1e-3)));
    let eased = smoothstep(vec3f(0.0), vec3f(1.0), nearness);
    return eased.x * eased.y * eased.z;
}

// Taking some density away as well leaves tatters where dimming alone would leave an even haze.
fn frayed(density: f32, fade: f32) -> f32 {
    return max(density * fade - FRAYING * (1.0 - fade), 0.0) * fade;
}

// Density, temperature, flame and age.
fn captured(unclamped: vec3u) -> vec4f {
    let voxel = min(unclamped, capture.size - 1u);
    var value = blurred(voxel).xyw;
    if capture.deposit_words != 0u {
        let drawn = deposited_scalars(capture.size, voxel, capture.deposit_words == 2u);
        value = vec3f(value.x + drawn.x, max(value.yz, min(drawn.yz, vec2f(100.0, 2.0))));
    }
    let fade = fade_at(voxel, capture.fade_low);
    let fire = vec2f(value.y, value.z * fade * fade) * f32(has_field(capture.fields, TEMPERATURE));
    let age = age_in(textureSampleLevel(ages, smooth_sampler, (vec3f(voxel) + 0.5) / vec3f(capture.size), 0.0));
    return vec4f(frayed(value.x, fade), fire, select(0.0, age, has_field(capture.fields, AGE)));
}

@compute @workgroup_size(8, 8)
fn find(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let place = listed_place(group);
    if place >= list.count {
        return;
    }
    var voxel = listed_column(place, capture.size, thread);
    var peak = vec4f(0.0);
    var at_low = vec3f(0.0);
    var at_high = vec3f(0.0);
    for (var z = 0u; z < BRICK && all(voxel < capture.size); z++) {
        peak = max(peak, captured(voxel));
        let arriving = textureLoad(scalars, voxel, 0).x;
        // Emitters stand on the floor, where only what the fade leaves is a fault.
        let on_floor = frayed(arriving, fade_at(voxel, vec3f(capture.fade_low.x, capture.full_floor_fade, capture.fade_low.z)));
        at_low = max(at_low, vec3f(arriving, on_floor, arriving) * vec3f(voxel == vec3u(0u)));
        at_high = max(at_high, arriving * vec3f(voxel == capture.size - 1u));
        voxel.z++;
    }
    for (var i = 0u; i < 3u; i++) {
        if at_low[i] + at_high[i] > 0.0 {
            atomicMax(&statistics.at_walls[i], bitcast<u32>(at_low[i]));
            atomicMax(&statistics.at_walls[i + 3u], bitcast<u32>(at_high[i]));
        }
    }
    // Hot air alone shows nothing.
    if max(peak.x, peak.z) < 1e-5 {
        return;
    }
    let number = list.numbers[place];
    if (atomicLoad(&statistics.shown[number / 32u]) & (1u << (number % 32u))) == 0u {
        atomicOr(&statistics.shown[number / 32u], 1u << (number % 32u));
    }
    for (var i = 0u; i < PEAK_WORDS; i++) {
        if bitcast<u32>(peak[i]) > atomicLoad(&statistics.peaks[i]) {
            atomicMax(&statistics.peaks[i], bitcast<u32>(peak[i]));
        }
    }
}

@compute @workgroup_size(256)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    let pair = pair_of(id);
    let values = transpose(mat2x4f(captured(pair.voxel), captured(pair.voxel + vec3u(1u, 0u, 0u))));
    store_field(pair, DENSITY, values[0]);
    store_field(pair, TEMPERATURE, values[1]);
    store_field(pair, FLAME, values[2]);
    store_field(pair, AGE, values[3]);
}
