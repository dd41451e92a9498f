// The two ends of the pressure solve: what each cell has too much of, and the velocity that is left without it.
// import sim/push
// import sim/level

var velocity: texture_3d<f32>;
var velocity_out: texture_storage_3d<rgba16float, write>;
var flow_out: texture_storage_3d<rgba16float, write>;
var<storage> pressure: array<f32>;
var<storage, read_write> inflow: array<f32>;
// The bits of the highest speed so far, which sort as the speeds do.
var<storage, read_write> top_speed: atomic<u32>;

const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);

fn high_faces(cell: vec3i) -> vec3f {
    return vec3f(textureLoad(velocity, cell + X, 0).x, textureLoad(velocity, cell + Y, 0).y, textureLoad(velocity, cell + Z, 0).z);
}

@compute @workgroup_size(32, 2, 2)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if all(id < tick.cells) {
        let outflow = dot(high_faces(vec3i(id)) - textureLoad(velocity, id, 0).xyz, vec3f(1.0));
        inflow[slot_of(tick.cells, id)] = push_of(id).w * tick.cell - outflow;
    }
}

fn pressure_of(cell: vec3i) -> f32 {
    let inside = all(vec3u(cell) < tick.cells);
    return f32(inside) * pressure[select(0u, slot_of(tick.cells, vec3u(cell)), inside)];
}

fn subtract_gradient(id: vec3u, obstructed: bool) {
    if any(id > tick.cells) {
        return;
    }
    let cell = vec3i(id);
    let here = pressure_of(cell);
    let before = vec3f(pressure_of(cell - X), pressure_of(cell - Y), pressure_of(cell - Z));
    let gradient = (here - before) * nearness_of(cell) * openness_of(cell, obstructed);
    let low = textureLoad(velocity, id, 0).xyz - gradient;
    let limit = vec3f(2.0 * tick.speed_limit);
    // Taking the gradient off twice reflects the velocity instead of shortening it (Zehnder and others, 2018).
    textureStore(velocity_out, id, vec4f(clamp(low - tick.reflection * gradient, -limit, limit), 0.0));
    if all(id < tick.cells) {
        let after = vec3f(pressure_of(cell + X), pressure_of(cell + Y), pressure_of(cell + Z));
        let open = vec3f(openness_of(cell + X, obstructed).x, openness_of(cell + Y, obstructed).y, openness_of(cell + Z, obstructed).z);
        let high = high_faces(cell) - (after - here) * nearness_of(cell + 1) * open;
        let centre = clamp(0.5 * (low + high), -limit, limit);
        textureStore(flow_out, id, vec4f(centre, 0.0));
        let speed = bitcast<u32>(length(centre));
        // Every other cell is enough to choose a step by.
        if all(id % 2u == vec3u(0u)) && speed > atomicLoad(&top_speed) {
            atomicMax(&top_speed, speed);
        }
    }
}

@compute @workgroup_size(32, 2, 2)
fn subtract(@builtin(global_invocation_id) id: vec3u) {
    subtract_gradient(id, false);
}

@compute @workgroup_size(32, 2, 2)
fn subtract_obstructed(@builtin(global_invocation_id) id: vec3u) {
    subtract_gradient(id, true);
}
