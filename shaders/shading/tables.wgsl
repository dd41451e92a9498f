// The material's gradient and curves, from textures. An engine gets assets/engines/tables.wgsl in place of this file.

var gradient_table: texture_2d<f32>;
// Red remaps the maps, green the opacity.
var curve_table: texture_2d<f32>;
var smooth_sampler: sampler;

// A table's first texel stands for 0 and its last for 1.
fn look_up(table: texture_2d<f32>, position: f32) -> vec4f {
    let width = f32(textureDimensions(table).x);
    return textureSampleLevel(table, smooth_sampler, vec2f((0.5 + position * (width - 1.0)) / width, 0.5), 0.0);
}

fn gradient(position: f32) -> vec3f {
    return look_up(gradient_table, position).rgb;
}

fn map_curve(value: f32) -> f32 {
    return look_up(curve_table, value).r;
}

fn alpha_curve(value: f32) -> f32 {
    return look_up(curve_table, value).g;
}
