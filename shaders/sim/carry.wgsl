// Moves the carried coordinates one step along the flow.
// import sim/step
// import sim/carried

var<uniform> carried: Carried;
var first_out: texture_storage_3d<rgba16float, write>;
var second_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(32, 2, 2)
fn main(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell >= tick.cells) {
        return;
    }
    let travel = flow_of(vec3i(cell)) * tick.dt;
    let start = (vec3f(cell) + 0.5 - travel / tick.cell) / vec3f(tick.cells);
    let first = textureSampleLevel(first_offsets, smooth_sampler, start, 0.0).xyz - travel;
    let second = textureSampleLevel(second_offsets, smooth_sampler, start, 0.0).xyz - travel;
    let limit = vec3f(3e4);
    textureStore(first_out, cell, vec4f(clamp(first, -limit, limit) * carried.kept.x, length(spin_of(vec3i(cell), carried.reach))));
    textureStore(second_out, cell, vec4f(clamp(second, -limit, limit) * carried.kept.y, 0.0));
}
