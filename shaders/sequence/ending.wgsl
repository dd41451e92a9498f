// Ends a one-shot in the volume: thin and old smoke goes first, and dense, young islands last.
//
// Each voxel has a score for how long it should last. `count` makes a histogram of the frame's mass by score, `rank`
// turns each score into the share of the mass below it and so into a rate of thinning, and `erode` applies that. Going by
// rank makes the ending the same for any scale of density and age.
// import volume/frame
// import volume/store
// import common/noise

struct Ending {
    // From 0 to 1, where nothing is left.
    progress: f32,
    // From 0, where all smoke thins alike, to 1.
    tearing: f32,
    // One over the frame's peak density and age. The second is 0 for a frame with no age.
    inverse_peaks: vec2f,
    // One over the size, in voxels, of the noise that stands in for age.
    frequency: f32,
    // What the densest voxel adds to the histogram.
    unit_mass: f32,
}

const BINS = 512u;
// Scores from minus this to this have bins.
const SCORE_RANGE = 16.0;
// Twice the age weighs as much as this many halvings of density.
const AGE_WEIGHT = 1.8;
const NOISE_WEIGHT = 2.0;
// How many times the lowest and the highest score have thinned by a factor of e at the end.
const FASTEST = 9.0;
const SLOWEST = 1.0;
// The same for all smoke, without tearing.
const EVEN = 2.5;
// One over the share of the ending in which all that is left goes: for a haze, which is faint by then, and for islands.
const LAST_FADES = vec2f(24.0, 7.0);

var<uniform> ending: Ending;
var<storage, read_write> histogram: array<atomic<u32>, BINS>;
// The share of its density that a voxel keeps, by its score.
var<storage, read_write> kept_shares: array<f32, BINS>;

// The score, as a place among the bins.
fn bin_of(voxel: vec3u, density: f32) -> f32 {
    var wear: f32;
    if ending.inverse_peaks.y > 0.0 {
        wear = AGE_WEIGHT * log2(frame_field(vec3i(voxel), AGE) * ending.inverse_peaks.y + 0.02);
    } else {
        wear = NOISE_WEIGHT * rough_noise(vec3f(voxel) * ending.frequency, 0.0, 0u).y;
    }
    let score = log2(density * ending.inverse_peaks.x + 1e-6) - wear;
    return saturate(0.5 + 0.5 * score / SCORE_RANGE) * f32(BINS - 1u);
}

// It reads every other voxel.
@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let pair = pair_of(id);
    let density = frame_field(vec3i(pair.voxel), DENSITY);
    let mass = u32(density * ending.inverse_peaks.x * ending.unit_mass + 0.5);
    if pair.is_stored && mass > 0u {
        atomicAdd(&histogram[u32(bin_of(pair.voxel, density) + 0.5)], mass);
    }
}

// Exponential thinning leaves a veil where smoke was. The last factor takes what is left in the last cells.
fn kept_at(rank: f32) -> f32 {
    // Smoke shows holes only when most of its mass has gone, so most of it goes quickly.
    let rate = mix(EVEN, FASTEST * pow(SLOWEST / FASTEST, rank * rank * rank), ending.tearing);
    let progress = max(ending.progress, 1e-6);
    return exp(-rate * pow(progress, 1.6)) * saturate((1.0 - progress) * mix(LAST_FADES.x, LAST_FADES.y, ending.tearing));
}

@compute @workgroup_size(1)
fn rank() {
    var total = 1e-9;
    for (var bin = 0u; bin < BINS; bin++) {
        total += f32(atomicLoad(&histogram[bin]));
    }
    var below = 0.0;
    for (var bin = 0u; bin < BINS; bin++) {
        let mass = f32(atomicLoad(&histogram[bin]));
        kept_shares[bin] = kept_at(clamp((below + 0.5 * mass) / total, 1e-6, 1.0));
        below += mass;
    }
}

fn kept_share(voxel: vec3u) -> f32 {
    let place = bin_of(voxel, frame_field(vec3i(voxel), DENSITY));
    let first = min(u32(place), BINS - 2u);
    return mix(kept_shares[first], kept_shares[first + 1u], place - f32(first));
}

@compute @workgroup_size(256)
fn erode(@builtin(global_invocation_id) id: vec3u) {
    let pair = pair_of(id);
    let next = pair.voxel + vec3u(1u, 0u, 0u);
    let kept_density = vec2f(kept_share(pair.voxel), kept_share(next));
    for (var field = 0u; field < FIELD_COUNT; field++) {
        let values = vec2f(frame_field_or_zero(vec3i(pair.voxel), field), frame_field_or_zero(vec3i(next), field));
        let kept = select(vec2f(select(1.0, kept_at(0.8), field == FLAME)), kept_density, field == DENSITY);
        store_field(pair, field, values * kept / max(frame.gain[field / 4u][field % 4u], 1e-37));
    }
}
