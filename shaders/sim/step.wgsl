// What every kernel of a step knows. Velocity lives on coarse cells and matter on fine voxels, over the same box.
// Lengths are metres and speeds m/s; a `place` counts cells or voxels from the box's low corner.
// Workgroups over cells are long in x, which suits a software adapter's caches.
// import common/grid

struct Step {
    origin: vec3f,
    cell: f32,
    cells: vec3u,
    dt: f32,
    voxels: vec3u,
    voxel: f32,
    // 1 for an open wall, 0 for a closed one.
    open_low: vec3f,
    speed_limit: f32,
    open_high: vec3f,
    reflection: f32,
    // The velocity of the air outside the box.
    ambient: vec3f,
}

var<uniform> tick: Step;
var smooth_sampler: sampler;
// The velocity at cell centres, free of divergence. Everything is traced through it.
var flow: texture_3d<f32>;

fn flow_of(cell: vec3i) -> vec3f {
    return textureLoad(flow, clamp(cell, vec3i(0), vec3i(tick.cells) - 1), 0).xyz;
}

fn centre_of(cell: vec3u) -> vec3f {
    return tick.origin + (vec3f(cell) + 0.5) * tick.cell;
}

// 1 inside a grid of `size`, falling to 0 one unit beyond an open wall.
fn within_walls(place: vec3f, size: vec3u) -> f32 {
    let beyond = max(-place * tick.open_low, (place - vec3f(size)) * tick.open_high);
    return saturate(1.0 - max(beyond.x, max(beyond.y, beyond.z)));
}

// The curl of the flow, by differences `reach` cells to each side, times that distance: a speed.
fn spin_of(cell: vec3i, reach: i32) -> vec3f {
    let x = flow_of(cell + vec3i(reach, 0, 0)) - flow_of(cell - vec3i(reach, 0, 0));
    let y = flow_of(cell + vec3i(0, reach, 0)) - flow_of(cell - vec3i(0, reach, 0));
    let z = flow_of(cell + vec3i(0, 0, reach)) - flow_of(cell - vec3i(0, 0, reach));
    return 0.5 * vec3f(y.z - z.y, z.x - x.z, x.y - y.x);
}

fn direction_of(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(dot(vector, vector) + 1e-12);
}
