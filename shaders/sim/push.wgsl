// What the forces of a step add up to in each cell: a change of velocity (m/s) and a rate of expansion (1/s).
// import sim/step

var<storage, read_write> pushes: array<vec2u>;

fn push_of(cell: vec3u) -> vec4f {
    let halves = pushes[number_in(tick.cells, cell)];
    return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

fn set_push(cell: vec3u, push: vec4f) {
    // Far inside the range of half floats.
    let safe = clamp(push, vec4f(-4000.0), vec4f(4000.0));
    pushes[number_in(tick.cells, cell)] = vec2u(pack2x16float(safe.xy), pack2x16float(safe.zw));
}
