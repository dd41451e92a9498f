// Cleans the scattered light, and writes the finished pixels.
//
// Around each tile of pixels, the walks' light is fitted as a linear function of guides that have no noise. A pixel
// takes the fitted value, so it keeps every edge that the guides have.
// import bake/film

var<storage> sums: array<i32>;
// For every pixel: its guides, the mean light of its walks, and their number.
var<storage, read_write> samples: array<f32>;
// For every tile: the sums of each guide's products with the guides and the lights.
var<storage, read_write> moments: array<f32>;
var<storage, read_write> pooled: array<f32>;
// For every tile and light: each guide's factor.
var<storage, read_write> models: array<f32>;
var cell_a: texture_storage_2d<rgba16float, write>;
var cell_b: texture_storage_2d<rgba16float, write>;
var cell_glow: texture_storage_2d<rgba16float, write>;
var cell_normal: texture_storage_2d<rgba16float, write>;

// A constant, x, y, opacity, the glow, six direct lights and six soft ones.
const GUIDES = 17u;
const TERMS = GUIDES + LIGHTS;
const MOMENTS = GUIDES * TERMS;
// Tiles on each side that are pooled, and the width of their bell curve.
const POOL_RADIUS = 2;
const POOL_WIDTH = 1.2;
// Holds each factor back, as this many walks would that saw no effect of its guide.
const RIDGE = 1.0;

fn tiles() -> vec2u {
    return (film.size + film.tile - 1u) / film.tile;
}

fn tile_number(tile: vec2u) -> u32 {
    return tile.y * tiles().x + tile.x;
}

fn sum_of(pixel: vec2u, channel: u32) -> f32 {
    return f32(sums[sum_index(pixel, channel)]);
}

fn three_of(pixel: vec2u, channel: u32) -> vec3f {
    return RAY_UNIT * vec3f(sum_of(pixel, channel), sum_of(pixel, channel + 1u), sum_of(pixel, channel + 2u));
}

@compute @workgroup_size(8, 8)
fn describe(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= film.size) {
        return;
    }
    let pixel = id.xy;
    let opacity = max(sum_of(pixel, OPACITY), 1.0);
    let place = (vec2f(pixel) - 0.5 * vec2f(film.size)) / f32(film.tile * 32u);
    samples[sum_index(pixel, 0u)] = 1.0;
    samples[sum_index(pixel, 1u)] = place.x;
    samples[sum_index(pixel, 2u)] = place.y;
    samples[sum_index(pixel, 3u)] = opacity * RAY_UNIT;
    samples[sum_index(pixel, 4u)] = dot(three_of(pixel, DIRECT + 6u), vec3f(1.0)) / (opacity * RAY_UNIT);
    for (var light = 0u; light < 6u; light++) {
        samples[sum_index(pixel, 5u + light)] = sum_of(pixel, DIRECT + light) / opacity;
        samples[sum_index(pixel, 11u + light)] = sum_of(pixel, SOFT + light) / opacity;
    }
    let walks = sum_of(pixel, WALKS);
    for (var light = 0u; light < LIGHTS; light++) {
        samples[sum_index(pixel, GUIDES + light)] = sum_of(pixel, SCATTERED + light) / max(walks, 1.0);
    }
    samples[sum_index(pixel, TERMS)] = walks * WALK_UNIT;
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= MOMENTS {
        return;
    }
    let low = id.yz * film.tile;
    let high = min(low + film.tile, film.size);
    var sum = 0.0;
    for (var y = low.y; y < high.y; y++) {
        for (var x = low.x; x < high.x; x++) {
            let pixel = vec2u(x, y);
            let product = samples[sum_index(pixel, id.x / TERMS)] * samples[sum_index(pixel, id.x % TERMS)];
            sum += samples[sum_index(pixel, TERMS)] * product;
        }
    }
    moments[tile_number(id.yz) * MOMENTS + id.x] = sum;
}

@compute @workgroup_size(64)
fn pool(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= MOMENTS {
        return;
    }
    let tile = vec2i(id.yz);
    let low = max(tile - POOL_RADIUS, vec2i());
    let high = min(tile + POOL_RADIUS, vec2i(tiles()) - 1);
    var sum = 0.0;
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let away = vec2f(vec2i(x, y) - tile) / POOL_WIDTH;
            sum += exp(-0.5 * dot(away, away)) * moments[tile_number(vec2u(vec2i(x, y))) * MOMENTS + id.x];
        }
    }
    pooled[tile_number(id.yz) * MOMENTS + id.x] = sum;
}

// Gauss-Jordan elimination, in place.
@compute @workgroup_size(32)
fn fit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tiles().x * tiles().y {
        return;
    }
    let first = id.x * MOMENTS;
    for (var guide = 0u; guide < GUIDES; guide++) {
        let diagonal = first + guide * TERMS + guide;
        pooled[diagonal] += select(RIDGE + 1e-5 * pooled[diagonal], 0.01, guide == 0u);
    }
    for (var pivot = 0u; pivot < GUIDES; pivot++) {
        let pivot_row = first + pivot * TERMS;
        for (var row = 0u; row < GUIDES; row++) {
            let factor = select(pooled[first + row * TERMS + pivot] / pooled[pivot_row + pivot], 0.0, row == pivot);
            for (var term = pivot + 1u; term < TERMS; term++) {
                pooled[first + row * TERMS + term] -= factor * pooled[pivot_row + term];
            }
        }
    }
    for (var guide = 0u; guide < GUIDES; guide++) {
        let row = first + guide * TERMS;
        for (var light = 0u; light < LIGHTS; light++) {
            models[(id.x * LIGHTS + light) * GUIDES + guide] = pooled[row + GUIDES + light] / pooled[row + guide];
        }
    }
}

// Three lights' scattered part, blended between the four nearest tiles' fits.
fn fitted(pixel: vec2u, light: u32) -> vec3f {
    let place = clamp((vec2f(pixel) + 0.5) / f32(film.tile) - 0.5, vec2f(), vec2f(tiles() - 1u));
    var sum = vec3f();
    for (var corner = 0u; corner < 4u; corner++) {
        let upper = (vec2u(corner) & vec2u(1u, 2u)) != vec2u();
        let weight = select(1.0 - fract(place), fract(place), upper);
        let first = (tile_number(min(vec2u(place) + vec2u(upper), tiles() - 1u)) * LIGHTS + light) * GUIDES;
        for (var guide = 0u; guide < GUIDES; guide++) {
            let at = first + guide;
            let factors = vec3f(models[at], models[at + GUIDES], models[at + 2u * GUIDES]);
            sum += weight.x * weight.y * samples[sum_index(pixel, guide)] * factors;
        }
    }
    return max(sum, vec3f());
}

@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= film.kept_size) {
        return;
    }
    let pixel = film.kept_corner + id.xy;
    let at = film.corner + pixel;
    let opacity = sum_of(pixel, OPACITY) * RAY_UNIT;
    let travelled = sum_of(pixel, DEPTH) * RAY_UNIT;
    let depth = film.depth_range.x * (opacity - travelled) + film.depth_range.y * travelled;
    textureStore(cell_a, at, vec4f(three_of(pixel, DIRECT) + opacity * fitted(pixel, 0u), opacity));
    textureStore(cell_b, at, vec4f(three_of(pixel, DIRECT + 3u) + opacity * fitted(pixel, 3u), clamp(depth, -65000.0, 65000.0)));
    let glow = film.glow_gains.x * three_of(pixel, DIRECT + 6u) + film.glow_gains.y * opacity * fitted(pixel, 6u);
    textureStore(cell_glow, at, vec4f(min(glow, vec3f(65000.0)), 0.0));
    textureStore(cell_normal, at, vec4f(three_of(pixel, NORMAL), 0.0));
}
