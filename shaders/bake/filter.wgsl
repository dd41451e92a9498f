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
// For every tile and light: each guide's factor.
var<storage, read_write> models: array<f32>;
var cell_a: texture_storage_2d<rgba16float, write>;
var cell_b: texture_storage_2d<rgba16float, write>;
var cell_glow: texture_storage_2d<rgba16float, write>;
var cell_normal: texture_storage_2d<rgba16float, write>;
var<workgroup> equations: array<array<f32, TERMS>, GUIDES>;

// A constant, x, y, opacity, depth, the glow, six direct lights and six soft ones.
const GUIDES = 18u;
const TERMS = GUIDES + LIGHTS;
const MOMENTS = GUIDES * TERMS;
// Each pair is for the maps, then for firelight, which far fewer walks find.
// A fit takes in the tiles this far around its own, by a bell curve of this width.
const POOL_RADII = vec2u(1u, 3u);
const POOL_WIDTHS = vec2f(0.85, 1.5);
// Holds each factor back, as this many walks would that saw no effect of its guide.
const RIDGES = vec2f(0.3, 10.0);
// Keeps the equations solvable in single precision, however many walks there are.
const ROUNDING = 1e-5;
const LARGEST_HALF = 65000.0;

fn tiles() -> vec2u {
    return (film.size + film.tile - 1u) / film.tile;
}

fn tile_number(tile: vec2u) -> u32 {
    return tile.y * tiles().x + tile.x;
}

fn first_sample(pixel: vec2u) -> u32 {
    return (pixel.y * film.size.x + pixel.x) * (TERMS + 1u);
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
    let first = first_sample(pixel);
    let opacity = max(sum_of(pixel, OPACITY), 1.0);
    let place = (vec2f(pixel) - 0.5 * vec2f(film.size)) / f32(film.tile * 16u);
    samples[first] = 1.0;
    samples[first + 1u] = place.x;
    samples[first + 2u] = place.y;
    samples[first + 3u] = opacity * RAY_UNIT;
    samples[first + 4u] = 3.0 * sum_of(pixel, DEPTH) / opacity;
    samples[first + 5u] = dot(three_of(pixel, DIRECT + 6u), vec3f(1.0)) / (opacity * RAY_UNIT);
    for (var light = 0u; light < 6u; light++) {
        samples[first + 6u + light] = sum_of(pixel, DIRECT + light) / opacity;
        samples[first + 12u + light] = sum_of(pixel, SOFT + light) / opacity;
    }
    let walks = sum_of(pixel, WALKS);
    for (var light = 0u; light < LIGHTS; light++) {
        samples[first + GUIDES + light] = sum_of(pixel, SCATTERED + light) / max(walks, 1.0);
    }
    samples[first + TERMS] = walks * WALK_UNIT;
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= MOMENTS {
        return;
    }
    let low = id.yz * film.tile;
    let high = min(low + film.tile, film.size);
    let factors = vec2u(id.x / TERMS, id.x % TERMS);
    var sum = 0.0;
    for (var y = low.y; y < high.y; y++) {
        for (var x = low.x; x < high.x; x++) {
            let first = first_sample(vec2u(x, y));
            sum += samples[first + TERMS] * samples[first + factors.x] * samples[first + factors.y];
        }
    }
    moments[tile_number(id.yz) * MOMENTS + id.x] = sum;
}

fn pooled(tile: vec3u, moment: u32) -> f32 {
    let radius = POOL_RADII[tile.z];
    let low = max(tile.xy, vec2u(radius)) - radius;
    let high = min(tile.xy + radius, tiles() - 1u);
    var sum = 0.0;
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let away = vec2f(vec2i(vec2u(x, y) - tile.xy)) / POOL_WIDTHS[tile.z];
            sum += exp(-0.5 * dot(away, away)) * moments[tile_number(vec2u(x, y)) * MOMENTS + moment];
        }
    }
    return sum;
}

// Solves a tile's normal equations by Gauss-Jordan elimination, with a thread for each column.
// The workgroups at z = 0 fit the maps, and those at z = 1 the firelight.
@compute @workgroup_size(32)
fn fit(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) term: u32) {
    let rows = select(0u, GUIDES, term < TERMS && pooled(tile, 0u) > 0.0);
    for (var row = 0u; row < rows; row++) {
        let moment = pooled(tile, row * TERMS + term);
        let ridge = select(RIDGES[tile.z] + ROUNDING * moment, 0.01, row == 0u);
        equations[row][term] = moment + select(0.0, ridge, row == term);
    }
    for (var pivot = 0u; pivot < GUIDES; pivot++) {
        workgroupBarrier();
        if term > pivot && rows > 0u {
            let scaled = equations[pivot][term] / equations[pivot][pivot];
            for (var row = 0u; row < GUIDES; row++) {
                equations[row][term] -= equations[row][pivot] * scaled;
            }
            equations[pivot][term] = scaled;
        }
    }
    if term >= GUIDES && term < TERMS && (term >= GUIDES + 6u) == (tile.z == 1u) {
        for (var guide = 0u; guide < GUIDES; guide++) {
            let factor = select(0.0, equations[guide][term], rows > 0u);
            models[(tile_number(tile.xy) * LIGHTS + term - GUIDES) * GUIDES + guide] = factor;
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
            sum += weight.x * weight.y * samples[first_sample(pixel) + guide] * factors;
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
    var light = array<vec3f, 3>();
    for (var part = 0u; part < select(2u, 3u, film.glow_gains.x > 0.0) && opacity > 0.0; part++) {
        let gains = select(vec2f(1.0), film.glow_gains, part == 2u);
        let lit = gains.x * three_of(pixel, DIRECT + 3u * part) + gains.y * opacity * fitted(pixel, 3u * part);
        light[part] = min(lit, vec3f(LARGEST_HALF));
    }
    textureStore(cell_a, at, vec4f(light[0], opacity));
    textureStore(cell_b, at, vec4f(light[1], clamp(depth, -LARGEST_HALF, LARGEST_HALF)));
    textureStore(cell_glow, at, vec4f(light[2], 0.0));
    textureStore(cell_normal, at, vec4f(three_of(pixel, NORMAL), 0.0));
}
