// The material's gradient and curves as sums, which need no texture. It stands in for shaders/shading/tables.wgsl.

/// From 0 at one key to 1 at the next.
fn along_span(position: f32, start: f32, width: f32) -> f32 {
    return saturate((position - start) / width);
}

/// How far a curve has risen since a key: a cubic with these coefficients.
fn risen(t: f32, cubic: vec3f) -> f32 {
    return t * (cubic.x + t * (cubic.y + t * cubic.z));
}

/// The fire's colour, for Lightmap B's alpha.
fn gradient(position: f32) -> vec3f {
    let x = saturate(position);
    @gradient@
    return sum;
}

fn map_curve(value: f32) -> f32 {
    let x = saturate(value);
    @map_curve@
    return sum;
}

fn alpha_curve(value: f32) -> f32 {
    let x = saturate(value);
    @alpha_curve@
    return sum;
}
