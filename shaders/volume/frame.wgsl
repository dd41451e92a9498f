// Reads a sparse frame. Bind a `BoundFrame` as `frame`, `frame_table` and `frame_voxels`.
// import common/grid

struct FrameShape {
    size: vec3u,
    channels: u32,
    bricks: vec3u,
    stored: u32,
    gain: vec3f,
}

var<uniform> frame: FrameShape;
var<storage> frame_table: array<u32>;
var<storage> frame_voxels: array<u32>;

// One more than the brick's place among the stored ones; 0 if it is empty or outside the lattice.
fn frame_brick(brick: vec3i) -> u32 {
    let inside = all(vec3u(brick) < frame.bricks);
    return select(0u, frame_table[select(0u, number_in(frame.bricks, vec3u(brick)), inside)], inside);
}

// Channel 0 is density, 1 temperature and 2 flame; `channel` must be below `frame.channels`.
fn frame_channel(voxel: vec3i, channel: u32) -> f32 {
    let slot = frame_brick(voxel >> vec3u(3u));
    let within = number_in(vec3u(BRICK), vec3u(voxel) & vec3u(BRICK - 1u));
    let index = ((max(slot, 1u) - 1u) * frame.channels + channel) * BRICK_VOXELS + within;
    let pair = unpack2x16float(frame_voxels[index >> 1u]);
    return select(0.0, select(pair.x, pair.y, (index & 1u) == 1u) * frame.gain[channel], slot != 0u);
}

// Density, temperature and flame.
fn frame_voxel(voxel: vec3i) -> vec3f {
    var value = vec3f(frame_channel(voxel, 0u), 0.0, 0.0);
    if frame.channels > 1u {
        value.y = frame_channel(voxel, 1u);
        value.z = frame_channel(voxel, 2u);
    }
    return value;
}
