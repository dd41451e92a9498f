// Pushes the velocity and carries it along itself, by MacCormack's scheme (Selle and others, 2008).
// The grid is staggered: texel (i, j, k) holds each component on the low face of cell (i, j, k) across that axis,
// so the texture is one larger than the grid.
// import sim/push

var velocity: texture_3d<f32>;
var guess: texture_3d<f32>;
var velocity_out: texture_storage_3d<rgba16float, write>;

const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);
// How far the result may leave the range of its neighbours' guesses, so that peaks can recover.
const SLACK = 0.15;

fn clamped_push(cell: vec3i) -> vec3f {
    return push_of(vec3u(clamp(cell, vec3i(0), vec3i(tick.cells) - 1))).xyz;
}

@compute @workgroup_size(32, 2, 2)
fn accelerate(@builtin(global_invocation_id) id: vec3u) {
    if any(id > tick.cells) {
        return;
    }
    let cell = vec3i(id);
    let before = vec3f(clamped_push(cell - X).x, clamped_push(cell - Y).y, clamped_push(cell - Z).z);
    textureStore(velocity_out, id, textureLoad(velocity, id, 0) + vec4f(0.5 * (before + clamped_push(cell)), 0.0));
}

// The velocity on the face across `axis`, fetched from where the air there is `time` seconds later.
fn follow(field: texture_3d<f32>, cell: vec3i, axis: vec3i, here: vec3f, time: f32) -> vec3f {
    let place = vec3f(cell) + 0.5 + 0.5 * (here + flow_of(cell - axis)) * (time / tick.cell);
    let last = vec3f(tick.cells) + vec3f(axis) - 0.5;
    let found = textureSampleLevel(field, smooth_sampler, min(place, last) / vec3f(tick.cells + 1u), 0.0).xyz;
    // Air that comes in through an open wall brings the outside's velocity.
    return mix(tick.ambient, found, within_walls(place - 0.5 * vec3f(axis), tick.cells));
}

fn follow_faces(field: texture_3d<f32>, cell: vec3i, time: f32) -> vec3f {
    let here = flow_of(cell);
    return vec3f(follow(field, cell, X, here, time).x, follow(field, cell, Y, here, time).y, follow(field, cell, Z, here, time).z);
}

@compute @workgroup_size(32, 2, 2)
fn predict(@builtin(global_invocation_id) id: vec3u) {
    if all(id <= tick.cells) {
        textureStore(velocity_out, id, vec4f(follow_faces(velocity, vec3i(id), -tick.dt), 0.0));
    }
}

fn guess_of(cell: vec3i) -> vec3f {
    return textureLoad(guess, clamp(cell, vec3i(0), vec3i(tick.cells)), 0).xyz;
}

@compute @workgroup_size(32, 2, 2)
fn correct(@builtin(global_invocation_id) id: vec3u) {
    if any(id > tick.cells) {
        return;
    }
    let cell = vec3i(id);
    let first = guess_of(cell);
    let before = mat3x3f(guess_of(cell - X), guess_of(cell - Y), guess_of(cell - Z));
    let after = mat3x3f(guess_of(cell + X), guess_of(cell + Y), guess_of(cell + Z));
    let low = min(min(min(before[0], before[1]), min(before[2], first)), min(min(after[0], after[1]), after[2]));
    let high = max(max(max(before[0], before[1]), max(before[2], first)), max(max(after[0], after[1]), after[2]));
    let error = 0.5 * (textureLoad(velocity, id, 0).xyz - follow_faces(guess, cell, tick.dt));
    // Air on its way out has no round trip to measure the error by.
    let stays = within_walls(vec3f(id) + 0.5 + 2.0 * flow_of(cell) * (tick.dt / tick.cell), tick.cells);
    let slack = SLACK * (high - low);
    let limit = vec3f(tick.speed_limit);
    let result = clamp(clamp(first + stays * error, low - slack, high + slack), -limit, limit);
    let open = select(select(vec3f(1.0), tick.open_high, id == tick.cells), tick.open_low, id == vec3u(0u));
    textureStore(velocity_out, id, vec4f(result * open, 0.0));
}
