// Works the material into whole sheets, texel by texel.
// import shading/smoke

struct SheetLight {
    // Towards the sun: x right, y up, z away from the viewer.
    towards: vec3f,
    sun: vec3f,
    sky: vec3f,
}

var<uniform> sprite: SpriteMaterial;
var<uniform> light: SheetLight;
var strip_a: texture_2d<f32>;
var strip_b: texture_2d<f32>;
var strip_glow: texture_2d<f32>;
var result: texture_storage_2d<rgba16float, write>;

fn smoke_at(at: vec2u) -> SpriteSmoke {
    let emitted = textureLoad(strip_glow, at, 0).rgb;
    return smoke(sprite, textureLoad(strip_a, at, 0), textureLoad(strip_b, at, 0), emitted, vec4f(1.0));
}

fn store(at: vec2u, texel: vec4f) {
    if all(at < textureDimensions(result)) {
        textureStore(result, at, min(texel, vec4f(6e4)));
    }
}

// In the sheets' own alpha mode.
@compute @workgroup_size(16, 8)
fn lit(@builtin(global_invocation_id) id: vec3u) {
    var pixel = smoke_at(id.xy);
    pixel.cover = select(1.0, pixel.cover, sprite.premultiplied != 0u);
    let sky = ambient(pixel, light.sky, vec3f(0.0), vec3f(0.0), vec3f(0.0));
    store(id.xy, composed(pixel, light.sun * direct(pixel, light.towards) + sky));
}

@compute @workgroup_size(16, 8)
fn remapped_a(@builtin(global_invocation_id) id: vec3u) {
    let pixel = smoke_at(id.xy);
    store(id.xy, vec4f(pixel.positive, pixel.alpha));
}

@compute @workgroup_size(16, 8)
fn remapped_b(@builtin(global_invocation_id) id: vec3u) {
    store(id.xy, vec4f(smoke_at(id.xy).negative, textureLoad(strip_b, id.xy, 0).a));
}
