// The participating medium as the integrator reads it: its properties and its optical depth to each light at a point,
// and its majorants along a ray. Lengths are in working voxels, whose centres lie at halves.
// import common/grid

struct MediumParameters {
    // The outermost voxels are empty.
    size: vec3u,
    // The side of a block of the majorant grid, in voxels.
    block: u32,
    blocks: vec3u,
    albedo: f32,
    // One over the textures' size.
    texel: vec3f,
    // The phase function's g.
    anisotropy: f32,
    // Towards the light of the "bottom" map: straight down, unless a view has put its sun there.
    sun: vec3f,
    // The medium is this many times as dense as the smoke whose opacity is shown.
    shadow_density: f32,
}

var<uniform> medium: MediumParameters;
// Extinction (sigma_t), its emissive part, heat, and extinction with the sign of odd x flipped.
var properties: texture_3d<f32>;
// To the right, top and back; extinction with the sign of odd y flipped.
var optical_depth_a: texture_3d<f32>;
// To the left, bottom and front; extinction with the sign of odd z flipped.
var optical_depth_b: texture_3d<f32>;
var smooth_sampler: sampler;
// A `MajorantNode` for each block: a half float, then a byte for each side.
var<storage> majorant_grid: array<u32>;
// The glow of thick flame for heats from 0 to `RAMP_SPAN`, at most 1.
var<storage> fire_ramp: array<vec4f>;

const RAMP_SPAN = 2.0;
// A ray looks this far past a node's wall, which is well above the rounding of a coordinate.
const WALL_EPSILON = 0.002;

// One number for each light: right, top, back, then left, bottom, front.
struct PerLight {
    a: vec3f,
    b: vec3f,
}

// The aligned cube that a block belongs to. See bake/majorant_grid.
struct MajorantNode {
    majorant: f32,
    side: f32,
    // Of the largest empty cube around the block; 0 if the block holds smoke.
    empty_side: f32,
}

// A direction, with what it takes to cross the majorant grid along it.
struct Traversal {
    direction: vec3f,
    inverse: vec3f,
    // 1 on the axes along which it rises, otherwise 0.
    rising: vec3f,
}

fn traversal_along(direction: vec3f) -> Traversal {
    let rising = step(vec3f(), direction);
    return Traversal(direction, (2.0 * rising - 1.0) / max(abs(direction), vec3f(1e-12)), rising);
}

fn just_past(point: vec3f, traversal: Traversal) -> vec3f {
    return point + (2.0 * traversal.rising - 1.0) * WALL_EPSILON;
}

fn in_medium(point: vec3f) -> bool {
    return all(point > vec3f()) && all(point < vec3f(medium.size));
}

fn node_at(point: vec3f) -> MajorantNode {
    let block = vec3u(vec3i(max(point, vec3f()) / f32(medium.block)));
    let bits = majorant_grid[flatten(medium.blocks, min(block, medium.blocks - 1u))];
    return MajorantNode(unpack2x16float(bits).x, f32(i32((bits >> 16u) & 255u)), f32(i32(bits >> 24u)));
}

// The distance to the far wall of the aligned cube of this side that the ray is entering.
fn distance_across(point: vec3f, traversal: Traversal, side: f32) -> f32 {
    let far_walls = (floor(just_past(point, traversal) / side) + traversal.rising) * side;
    let distances = (far_walls - point) * traversal.inverse;
    return min(distances.x, min(distances.y, distances.z));
}

// Empty-space skipping: how far a ray is sure to meet nothing.
fn empty_ahead(point: vec3f, traversal: Traversal) -> f32 {
    let side = node_at(just_past(point, traversal)).empty_side;
    return select(0.0, distance_across(point, traversal, max(side, 1.0)), side > 0.0);
}

// The textures may be larger than the medium, and hold an earlier frame there.
fn texture_point(point: vec3f) -> vec3f {
    return min(point, vec3f(medium.size) - 0.5) * medium.texel;
}

// The functions below call its result `here`.
fn properties_at(point: vec3f) -> vec4f {
    return textureSampleLevel(properties, smooth_sampler, texture_point(point), 0.0);
}

// The dot product of a vector with the direction of each light.
fn towards_lights(vector: vec3f) -> PerLight {
    return PerLight(vec3f(vector.xy, -vector.z), vec3f(-vector.x, dot(vector, medium.sun), vector.z));
}

// Between two voxels optical depth is a parabola, and the sampler gives its chord. The sag between them follows from
// the two voxels' shares of the extinction, which the channels of alternating sign tell apart.
fn optical_depth_at(point: vec3f, here: vec4f) -> PerLight {
    let a = textureSampleLevel(optical_depth_a, smooth_sampler, texture_point(point), 0.0);
    let b = textureSampleLevel(optical_depth_b, smooth_sampler, texture_point(point), 0.0);
    let low = floor(point - 0.5);
    let parity = 1.0 - 4.0 * fract(0.5 * low);
    // From -1 at the low voxel to 1 at the high one.
    let between = 2.0 * (point - low) - 2.0;
    let low_minus_high = parity * vec3f(here.w, a.w, b.w);
    let sag = towards_lights(0.25 * (here.x * between + low_minus_high));
    return PerLight(a.xyz - sag.a, b.xyz - sag.b);
}

// The Beer-Lambert law.
fn transmittance(optical_depth: PerLight) -> PerLight {
    return PerLight(exp(-max(optical_depth.a, vec3f())), exp(-max(optical_depth.b, vec3f())));
}

// The share of the extinction that scatters or absorbs as smoke does. The rest absorbs, and glows.
fn smoke_share(here: vec4f) -> f32 {
    return saturate(1.0 - here.y / max(here.x, 1e-20));
}

// Emitted radiance per unit of optical depth.
fn glow_of(here: vec4f) -> vec3f {
    let entry = i32(saturate(here.z / RAMP_SPAN) * f32(arrayLength(&fire_ramp) - 1u) + 0.5);
    return (1.0 - smoke_share(here)) * fire_ramp[entry].rgb;
}
