// One emitter's velocity and expansion, over the cells of its bounding box.
// import sim/push
// import sim/emitter

struct Blow {
    first_cell: vec3u,
    source: u32,
}

var<uniform> blow: Blow;

@compute @workgroup_size(8, 4, 2)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = blow.first_cell + id;
    if any(cell >= tick.cells) {
        return;
    }
    let at = centre_of(cell);
    let touch = touch_of(blow.source, at, tick.cell);
    if touch.cover > 0.0 {
        let source = sources[blow.source];
        let push = push_of(cell);
        let wanted = source.velocity + source.outward * direction_of(at - source.centre)
            + source.inherit * stamp_velocity(touch.stamp, at) + source.gusts * touch.noise.yzx;
        let change = (wanted - flow_of(vec3i(cell)) - push.xyz) * source.grip;
        set_push(cell, push + touch.cover * vec4f(change, source.expansion * patches_of(blow.source, touch).x));
    }
}
