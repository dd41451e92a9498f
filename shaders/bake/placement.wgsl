// Where a box of working voxels lies in a frame's lattice.

struct Placement {
    // From the box's voxel coordinates to those of what it is filled from.
    to_source: mat4x4f,
    size: vec3u,
    // Whether the source's voxels are larger, and must be smoothed.
    refined: u32,
    source_size: vec3f,
}

var<uniform> placement: Placement;

fn source_point(voxel: vec3u) -> vec3f {
    return (placement.to_source * vec4f(vec3f(voxel) + 0.5, 1.0)).xyz;
}
