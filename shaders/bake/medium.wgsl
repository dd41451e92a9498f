// The medium as the tracer reads it. Lengths are in working voxels, whose centres lie at halves.
// import common/grid

struct MediumShape {
    // The outermost voxels are empty.
    size: vec3u,
    // A block's side, in voxels.
    block: u32,
    blocks: vec3u,
    albedo: f32,
    // One over the textures' size.
    texel: vec3f,
    anisotropy: f32,
    // Towards the light of the "bottom" map: straight down, unless a view has put its sun there.
    sun: vec3f,
}

var<uniform> medium: MediumShape;
// Extinction, the part of it that glows, heat, and extinction with the sign of odd x flipped.
var fields: texture_3d<f32>;
// Optical depth to the right, top and back; extinction with the sign of odd y flipped.
var depths_a: texture_3d<f32>;
// Optical depth to the left, bottom and front; extinction with the sign of odd z flipped.
var depths_b: texture_3d<f32>;
var smooth_sampler: sampler;
// For each block: its region's majorant as a half float; then a byte each for that region's side, and for the side
// of the empty region around the block (0 if it holds smoke).
var<storage> regions: array<u32>;
// The glow of thick flame for heats from 0 to `RAMP_SPAN`, at most 1.
var<storage> ramp: array<vec4f>;

const RAMP_SPAN = 2.0;
// Looks this far past a region's wall, which is well above the rounding of a coordinate.
const NUDGE = 0.002;

// One number for each light: right, top, back, then left, bottom, front.
struct Six {
    a: vec3f,
    b: vec3f,
}

struct Region {
    majorant: f32,
    side: f32,
    empty_side: f32,
}

// A direction, prepared for crossing regions.
struct Heading {
    direction: vec3f,
    inverse: vec3f,
    // 1 on the axes along which it rises, otherwise 0.
    rising: vec3f,
}

fn heading_along(direction: vec3f) -> Heading {
    let rising = step(vec3f(), direction);
    return Heading(direction, (2.0 * rising - 1.0) / max(abs(direction), vec3f(1e-12)), rising);
}

fn just_past(point: vec3f, heading: Heading) -> vec3f {
    return point + (2.0 * heading.rising - 1.0) * NUDGE;
}

fn in_medium(point: vec3f) -> bool {
    return all(point > vec3f()) && all(point < vec3f(medium.size));
}

fn region_at(point: vec3f) -> Region {
    let block = min(vec3u(vec3i(max(point, vec3f()) / f32(medium.block))), medium.blocks - 1u);
    let bits = regions[number_in(medium.blocks, block)];
    return Region(unpack2x16float(bits).x, f32(i32((bits >> 16u) & 255u)), f32(i32(bits >> 24u)));
}

// The distance to the far wall of the aligned cube of this side that the ray is entering.
fn distance_across(point: vec3f, heading: Heading, side: f32) -> f32 {
    let walls = ((floor(just_past(point, heading) / side) + heading.rising) * side - point) * heading.inverse;
    return min(walls.x, min(walls.y, walls.z));
}

// How far a ray is sure to meet nothing.
fn empty_ahead(point: vec3f, heading: Heading) -> f32 {
    let side = region_at(just_past(point, heading)).empty_side;
    return select(0.0, distance_across(point, heading, max(side, 1.0)), side > 0.0);
}

// The textures may be larger than the medium, and hold an earlier frame there.
fn texture_point(point: vec3f) -> vec3f {
    return min(point, vec3f(medium.size) - 0.5) * medium.texel;
}

fn fields_at(point: vec3f) -> vec4f {
    return textureSampleLevel(fields, smooth_sampler, texture_point(point), 0.0);
}

// The cosine between a vector and the direction of each light, times its length.
fn towards_lights(vector: vec3f) -> Six {
    return Six(vec3f(vector.xy, -vector.z), vec3f(-vector.x, dot(vector, medium.sun), vector.z));
}

// Between two voxels optical depth is a parabola, and the sampler gives its chord. The sag between them follows from
// the two voxels' shares of the extinction, which the channels of alternating sign tell apart.
fn depths_at(point: vec3f, here: vec4f) -> Six {
    let a = textureSampleLevel(depths_a, smooth_sampler, texture_point(point), 0.0);
    let b = textureSampleLevel(depths_b, smooth_sampler, texture_point(point), 0.0);
    let low = floor(point - 0.5);
    let parity = 1.0 - 4.0 * fract(0.5 * low);
    let sag = towards_lights(0.25 * (here.x * (2.0 * (point - low) - 2.0) + parity * vec3f(here.w, a.w, b.w)));
    return Six(a.xyz - sag.a, b.xyz - sag.b);
}

// The share of the extinction that scatters or absorbs as smoke does. The rest absorbs, and glows.
fn smoke_share(here: vec4f) -> f32 {
    return saturate(1.0 - here.y / max(here.x, 1e-20));
}

fn glow_of(here: vec4f) -> vec3f {
    let entry = i32(saturate(here.z / RAMP_SPAN) * f32(arrayLength(&ramp) - 1u) + 0.5);
    return (1.0 - smoke_share(here)) * ramp[entry].rgb;
}

// Pi times the Henyey-Greenstein phase function.
fn lobe(cosines: vec3f) -> vec3f {
    let g = medium.anisotropy;
    let root = inverseSqrt(1.0 + g * g - 2.0 * g * cosines);
    return 0.25 * (1.0 - g * g) * root * root * root;
}

// What a scattering sends back along a ray, from each light at full strength.
fn lobes(direction: vec3f) -> Six {
    let cosines = towards_lights(direction);
    return Six(lobe(cosines.a), lobe(cosines.b));
}

fn transmitted(depths: Six) -> Six {
    return Six(exp(-max(depths.a, vec3f())), exp(-max(depths.b, vec3f())));
}
