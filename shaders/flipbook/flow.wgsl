// Optical flow for a whole flipbook at once. Every texture is an atlas with one cell for each frame.
//
// Halfway between frames i and i + 1 an engine blends  F_i(x - d_i(x) / 2)  with  F_i+1(x + d_i+1(x) / 2).
// The fields d make those two agree, for all pairs together, and are smooth (Horn and Schunck, with a robust data
// term and repeated warping). Smoothness also carries them past the outline. A third, much smoother unknown is the
// gain from frame to frame, so that fading is not mistaken for shrinking.
//
// A flow texel is (texels to the right, texels down, gain), each for one frame of time.

struct Level {
    cell: vec2u,
    grid: vec2u,
    frames: u32,
    looping: u32,
}

var<uniform> level: Level;
var smooth_sampler: sampler;
var features: texture_2d<f32>;
var source: texture_2d<f32>;
// Of the pair that starts with each frame, warped to its middle.
var mean: texture_2d<f32>;
var change: texture_2d<f32>;
// A sweep makes each part of the flow dot(row, (the neighbours' mean flow, 1)).
var row_x: texture_2d<f32>;
var row_y: texture_2d<f32>;
var row_gain: texture_2d<f32>;
var result: texture_storage_2d<rgba16float, write>;
var second_result: texture_storage_2d<rgba16float, write>;
var third_result: texture_storage_2d<rgba16float, write>;

// The pull towards the neighbours' mean, against the data term.
const SMOOTHNESS = vec3f(0.05, 0.05, 20.0);
// The pull towards the present flow, which keeps a step within the reach of the linearisation.
const DAMPING = vec3f(0.002, 0.002, 0.0);
// Mismatches beyond this count by their size and not by its square, so that smoke which appears drags little along.
const OUTLIER = 0.03;

struct Texel {
    frame: u32,
    at: vec2i,
}

fn locate(id: vec2u) -> Texel {
    let place = id / level.cell;
    return Texel(place.y * level.grid.x + place.x, vec2i(id - place * level.cell));
}

fn outside(id: vec2u) -> bool {
    return any(id >= level.cell * level.grid) || locate(id).frame >= level.frames;
}

fn place_of(frame: u32) -> vec2u {
    return vec2u(frame % level.grid.x, frame / level.grid.x);
}

fn load(atlas: texture_2d<f32>, place: vec2u, at: vec2i) -> vec4f {
    return textureLoad(atlas, vec2i(place * level.cell) + clamp(at, vec2i(0), vec2i(level.cell) - 1), 0);
}

// `at` is in this level's texels, whatever the size of the atlas.
fn sample(atlas: texture_2d<f32>, place: vec2u, at: vec2f) -> vec4f {
    let half_texel = 0.5 * vec2f(level.grid) / vec2f(textureDimensions(atlas));
    let within = clamp(at / vec2f(level.cell), half_texel, 1.0 - half_texel);
    return textureSampleLevel(atlas, smooth_sampler, (vec2f(place) + within) / vec2f(level.grid), 0.0);
}

fn starts_pair(frame: u32) -> bool {
    return level.looping != 0u || frame + 1u < level.frames;
}

// Halves the features, through the binomial filter 1 3 3 1.
@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    if outside(id.xy) { return; }
    let place = id.xy / level.cell;
    let at = vec2f(locate(id.xy).at) + 0.5;
    let sum = sample(source, place, at + vec2f(-0.375, -0.375)) + sample(source, place, at + vec2f(0.375, -0.375))
        + sample(source, place, at + vec2f(-0.375, 0.375)) + sample(source, place, at + vec2f(0.375, 0.375));
    textureStore(result, id.xy, 0.25 * sum);
}

// Starts a level from the coarser one's flow.
@compute @workgroup_size(8, 8)
fn enlarge(@builtin(global_invocation_id) id: vec3u) {
    if outside(id.xy) { return; }
    let flow = sample(source, id.xy / level.cell, vec2f(locate(id.xy).at) + 0.5);
    let growth = vec2f(level.cell * level.grid) / vec2f(textureDimensions(source));
    textureStore(result, id.xy, vec4f(flow.xy * growth, flow.zw));
}

@compute @workgroup_size(8, 8)
fn warp(@builtin(global_invocation_id) id: vec3u) {
    if outside(id.xy) { return; }
    let texel = locate(id.xy);
    if !starts_pair(texel.frame) { return; }
    let next = place_of((texel.frame + 1u) % level.frames);
    let centre = vec2f(texel.at) + 0.5;
    let leaving = textureLoad(source, id.xy, 0);
    let arriving = load(source, next, texel.at);
    let before = sample(features, id.xy / level.cell, centre - 0.5 * leaving.xy);
    let after = sample(features, next, centre + 0.5 * arriving.xy);
    let middle = 0.5 * (before + after);
    textureStore(result, id.xy, middle);
    textureStore(second_result, id.xy, after - before - 0.5 * (leaving.z + arriving.z) * middle);
}

// The normal equations  matrix * step = pull  of one pair, if both of its frames take the same step.
struct Equations {
    matrix: mat3x3f,
    pull: vec3f,
}

fn equations(pair: u32, at: vec2i) -> Equations {
    // A pair that does not exist was never written, and so is all zeros.
    let place = place_of(pair);
    let mismatch = load(change, place, at);
    let slopes = mat3x4f(
        0.5 * (load(mean, place, at + vec2i(1, 0)) - load(mean, place, at - vec2i(1, 0))),
        0.5 * (load(mean, place, at + vec2i(0, 1)) - load(mean, place, at - vec2i(0, 1))),
        -load(mean, place, at),
    );
    let weighted = transpose(slopes) * inverseSqrt(dot(mismatch, mismatch) + OUTLIER * OUTLIER);
    return Equations(weighted * slopes, -(weighted * mismatch));
}

fn diagonal(v: vec3f) -> mat3x3f {
    return mat3x3f(v.x, 0.0, 0.0, 0.0, v.y, 0.0, 0.0, 0.0, v.z);
}

@compute @workgroup_size(8, 8)
fn linearise(@builtin(global_invocation_id) id: vec3u) {
    if outside(id.xy) { return; }
    let texel = locate(id.xy);
    let ahead = equations(texel.frame, texel.at);
    let behind = equations((texel.frame + level.frames - 1u) % level.frames, texel.at);
    let data = ahead.matrix + behind.matrix + diagonal(DAMPING);
    let known = data * textureLoad(source, id.xy, 0).xyz + ahead.pull + behind.pull;

    let m = data + diagonal(SMOOTHNESS);
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let inverse = cofactors * (1.0 / dot(m[0], cofactors[0]));
    textureStore(result, id.xy, vec4f(inverse[0] * SMOOTHNESS, dot(inverse[0], known)));
    textureStore(second_result, id.xy, vec4f(inverse[1] * SMOOTHNESS, dot(inverse[1], known)));
    textureStore(third_result, id.xy, vec4f(inverse[2] * SMOOTHNESS, dot(inverse[2], known)));
}

// One Jacobi sweep.
@compute @workgroup_size(8, 8)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    if outside(id.xy) { return; }
    let place = id.xy / level.cell;
    let at = locate(id.xy).at;
    let sum = load(source, place, at + vec2i(1, 0)) + load(source, place, at - vec2i(1, 0))
        + load(source, place, at + vec2i(0, 1)) + load(source, place, at - vec2i(0, 1));
    // The texel's own share damps the chequered pattern that a plain sweep leaves.
    let around = vec4f(0.2 * (sum.xyz + textureLoad(source, id.xy, 0).xyz), 1.0);
    let flow = vec3f(
        dot(textureLoad(row_x, id.xy, 0), around),
        dot(textureLoad(row_y, id.xy, 0), around),
        dot(textureLoad(row_gain, id.xy, 0), around),
    );
    let limit = vec3f(0.5 * vec2f(level.cell), 2.0);
    textureStore(result, id.xy, vec4f(clamp(flow, -limit, limit), 0.0));
}
