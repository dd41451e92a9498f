// Measures how thick a frame's smoke and flame are, as the camera sees them.
// import volume/frame
// import bake/placement
// import bake/remap

struct Line {
    // Each holds smoke, then flame.
    thickest: vec2f,
    sum: vec2f,
    // The mean thickness, with thickness as the weight.
    typical: vec2f,
}

var<uniform> remap: Remap;
var<storage, read_write> thickness: array<vec2f>;
// The picture's columns, then its rows.
var<storage, read_write> lines: array<Line>;

@compute @workgroup_size(8, 8)
fn project(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= placement.size.xy) {
        return;
    }
    var sum = vec2f();
    for (var z = 0u; z < placement.size.z; z++) {
        let value = frame_voxel(vec3i(floor(source_point(vec3u(id.xy, z)))));
        sum += vec2f(remapped(remap, value.x), value.z);
    }
    thickness[id.y * placement.size.x + id.x] = sum;
}

@compute @workgroup_size(32)
fn summarise(@builtin(global_invocation_id) id: vec3u) {
    let size = placement.size.xy;
    if id.x >= size.x + size.y {
        return;
    }
    let is_column = id.x < size.x;
    let first = select((id.x - size.x) * size.x, id.x, is_column);
    var line = Line();
    for (var along = 0u; along < select(size.x, size.y, is_column); along++) {
        let here = thickness[first + along * select(1u, size.x, is_column)];
        line.thickest = max(line.thickest, here);
        line.sum += here;
        line.typical += (here - line.typical) * (here / max(line.sum, vec2f(1e-30)));
    }
    lines[id.x] = line;
}
