// Starts each cell's push with what the matter itself does, and keeps a coarse copy of the matter for the masks.
// import sim/push
// import sim/chemistry

var matter: texture_3d<f32>;
var<storage> occupied: array<u32>;
var coarse_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(32, 2, 2)
fn main(@builtin(global_invocation_id) cell: vec3u) {
    if any(cell >= tick.cells) {
        return;
    }
    let at = (vec3f(cell) + 0.5) / vec3f(tick.cells);
    let brick = vec3u(at * vec3f(tick.voxels)) / BRICK;
    var here = vec4f(0.0);
    if occupied[number_in((tick.voxels + BRICK - 1u) / BRICK, brick)] != 0u {
        here = textureSampleLevel(matter, smooth_sampler, at, 0.0);
    }
    textureStore(coarse_out, cell, here);
    let lift = chemistry.buoyancy * here.y - chemistry.weight * here.x;
    set_push(cell, vec4f(0.0, lift * tick.dt, 0.0, chemistry.expansion * fuel_burnt(here, tick.dt) / tick.dt));
}
