// How each lamp sees the effect: one picture, fitted to it. A sun's is orthographic; a lamp's is Lambert's azimuthal
// projection, which can take in every direction when the lamp stands inside the smoke.
// import stage/scene
// import stage/view

struct SmokeView {
    // Right, up and the way the light goes.
    axes: mat3x3f,
    // From the picture's middle to its edge.
    extent: f32,
}

fn smoke_view(lamp: Lamp) -> SmokeView {
    if lamp.kind == SUN {
        return SmokeView(mat3x3f(lamp.right, lamp.up, -lamp.back), view.effect_radius);
    }
    let line = view.effect_centre - lamp.position + vec3f(0.0, 0.0, 1e-5);
    let sine = view.effect_radius / length(line);
    let extent = select(2.0, sine * sqrt(2.0 / (1.0 + sqrt(max(1.0 - sine * sine, 0.0)))), sine < 1.0);
    return SmokeView(axes_facing(normalize(line)), extent);
}

// A point's place in the picture, from -1 to 1, and how far the light has come to it.
fn in_smoke_view(lamp: Lamp, point: vec3f) -> vec3f {
    let seen = smoke_view(lamp);
    if lamp.kind == SUN {
        return (point - view.effect_centre) * seen.axes / vec3f(seen.extent, seen.extent, 1.0);
    }
    let direction = normalize(point - lamp.position) * seen.axes;
    return vec3f(direction.xy * sqrt(2.0 / max(1.0 + direction.z, 1e-6)) / seen.extent, distance(point, lamp.position));
}
