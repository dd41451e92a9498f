// Draws one solid into one shadow view. The instance is 32 times the view, plus the solid.
// import stage/scene
// import stage/shadow_views

// Squares along a face of a round shape or the ground.
const FINE = 16u;

@vertex
fn main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    let number = instance % 32u;
    let shape = scene.solids[number].shape;
    let squares = select(1u, FINE, number == GROUND || shape == SPHERE || shape == CYLINDER);
    let square = vertex / 6u;
    let face = select(square / (squares * squares), 4u, shape == PANEL);
    // Two anticlockwise triangles, one bit a vertex. A face on a negative side is mirrored to keep them so.
    let corner = (vec2u(0x16u, 0x34u) >> vec2u(vertex % 6u)) & vec2u(1u);
    let even = 2.0 * vec2f(vec2u(square, square / squares) % squares + corner) / f32(squares) - 1.0;
    let across = select(select(even, even.yx, (face & 1u) != 0u), ground_from_even(even), number == GROUND);
    var own = on_face(face, across, f32(shape != PANEL));
    var normal = on_face(face, vec2f(0.0), 1.0);
    if shape == SPHERE {
        own = normalize(own);
        normal = own;
    } else if shape == CYLINDER {
        let ring = own.xz * max(abs(own.x), abs(own.z)) / max(length(own.xz), 1e-6);
        own = vec3f(ring.x, own.y, ring.y);
        normal = select(vec3f(ring.x, 0.0, ring.y), normal, normal.y != 0.0);
    }
    normal = stage_normal(number, normal);

    let seen_from = shadow_views.views[instance / 32u];
    let lamp = scene.lamps[seen_from.lamp];
    var point = (scene.solids[number].outward * vec4f(own, 1.0)).xyz;
    let towards = select(normalize(lamp.position - point), lamp.back, lamp.kind == SUN);
    // The back of a two-sided panel is a surface in its own right.
    normal *= select(1.0, -1.0, shape == PANEL && dot(normal, towards) < 0.0);
    point -= seen_from.depth_bias * towards + seen_from.normal_bias * (1.0 - saturate(dot(normal, towards))) * normal;
    var clip = seen_from.to_clip * vec4f(point, 1.0);
    if seen_from.pancakes != 0u {
        clip.z = max(clip.z, 0.0);
    }
    return clip;
}
