// The optical depth from every voxel to the six lights: running sums over whole blocks, then within each block.
// import bake/medium

struct Slab {
    first: u32,
    // How much longer a step towards the sun gets with each voxel of the way.
    stride_growth: f32,
}

var<uniform> slab: Slab;
// For each axis, the extinction summed along it up to each block wall, the last one included.
var<storage, read_write> walls: array<f32>;
var written_a: texture_storage_3d<rgba16float, write>;
var written_b: texture_storage_3d<rgba16float, write>;

const LARGEST_HALF = 65000.0;
// No sunlight that could be seen gets deeper than this.
const DARK = 24.0;

fn unit(axis: u32) -> vec3u {
    return vec3u(vec3u(axis) == vec3u(0u, 1u, 2u));
}

// Of the line along `axis` through `voxel`.
fn wall_index(axis: u32, voxel: vec3u, wall: u32) -> u32 {
    let counts = (medium.blocks + 1u) * medium.size.yzx * medium.size.zxy;
    let along = unit(axis) == vec3u(1u);
    let earlier = dot(counts, vec3u(vec3u(axis) > vec3u(0u, 1u, 2u)));
    return earlier + number_in(select(medium.size, medium.blocks + 1u, along), select(voxel, vec3u(wall), along));
}

fn holds_smoke(voxel: vec3u) -> bool {
    return region_at(vec3f(voxel) + 0.5).empty_side == 0.0;
}

fn sum_along(first: vec3u, axis: u32, count: u32) -> f32 {
    var sum = 0.0;
    for (var done = 0u; done < count; done++) {
        sum += textureLoad(fields, first + done * unit(axis), 0).x;
    }
    return sum;
}

@compute @workgroup_size(8, 8)
fn sum_blocks(@builtin(global_invocation_id) id: vec3u) {
    let axis = id.z;
    let first = select(select(vec3u(id.xy, 0u), vec3u(id.x, 0u, id.y), axis == 1u), vec3u(0u, id.xy), axis == 0u);
    if any(first >= medium.size) {
        return;
    }
    var sum = 0.0;
    walls[wall_index(axis, first, 0u)] = 0.0;
    for (var block = 0u; block < medium.blocks[axis]; block++) {
        let voxel = first + block * medium.block * unit(axis);
        sum += sum_along(voxel, axis, select(0u, medium.block, holds_smoke(voxel)));
        walls[wall_index(axis, first, block + 1u)] = sum;
    }
}

// From a voxel's centre to the low end of an axis, and to the high end.
fn depths_along(voxel: vec3u, axis: u32, own: f32, smoky: bool) -> vec2f {
    let within = voxel[axis] & (medium.block - 1u);
    let wall = (voxel[axis] - within) >> firstTrailingBit(medium.block);
    let near = sum_along(voxel - within * unit(axis), axis, select(0u, within, smoky));
    let below = walls[wall_index(axis, voxel, wall)] + near + 0.5 * own;
    let above = walls[wall_index(axis, voxel, medium.blocks[axis])] - below;
    return clamp(vec2f(below, above), vec2f(), vec2f(LARGEST_HALF));
}

fn depth_to_sun(start: vec3f) -> f32 {
    let heading = heading_along(medium.sun);
    var depth = 0.0;
    var travelled = 0.0;
    while depth < DARK && in_medium(start + travelled * medium.sun) {
        travelled += empty_ahead(start + travelled * medium.sun, heading);
        let stride = min(0.5 + 0.25 * travelled, 1.0 + slab.stride_growth * travelled);
        depth += stride * fields_at(start + (travelled + 0.5 * stride) * medium.sun).x;
        travelled += stride;
    }
    return depth;
}

fn write_depths(id: vec3u, with_sun: bool) {
    let voxel = id + vec3u(0u, 0u, slab.first);
    if any(voxel >= medium.size) {
        return;
    }
    let smoky = holds_smoke(voxel);
    let own = textureLoad(fields, voxel, 0).x;
    let x = depths_along(voxel, 0u, own, smoky);
    var y = depths_along(voxel, 1u, own, smoky);
    let z = depths_along(voxel, 2u, own, smoky);
    if with_sun && smoky {
        y.x = depth_to_sun(vec3f(voxel) + 0.5);
    }
    let alternating = select(vec2f(own), vec2f(-own), (voxel.yz & vec2u(1u)) == vec2u(1u));
    textureStore(written_a, voxel, vec4f(x.y, y.y, z.x, alternating.x));
    textureStore(written_b, voxel, vec4f(x.x, y.x, z.y, alternating.y));
}

@compute @workgroup_size(8, 4, 4)
fn six(@builtin(global_invocation_id) id: vec3u) {
    write_depths(id, false);
}

@compute @workgroup_size(8, 4, 4)
fn five_and_sun(@builtin(global_invocation_id) id: vec3u) {
    write_depths(id, true);
}
