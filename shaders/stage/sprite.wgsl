// Reads the stage's sheets for the shading in `shading/`.
// import shading/smoke
// import shading/taps

var<uniform> sprite: SpriteMaterial;
var sheet_a: texture_2d<f32>;
var sheet_b: texture_2d<f32>;
var sheet_motion: texture_2d<f32>;
var sheet_glow: texture_2d<f32>;
var sheet_sampler: sampler;

// `frame` blends into the cell `late` by its fraction.
fn frames_at(frame: f32, late: f32, early_card: vec4f, late_card: vec4f) -> SpriteFrames {
    return frames_between(sprite, vec3f(floor(frame), late, fract(frame)), early_card, late_card);
}

fn card_between(frames: SpriteFrames) -> vec4f {
    return mix(frames.early_card, frames.late_card, frames.cells.z);
}

// The mipmap level at which a pixel of this width sees the frames. Texels need not be square, so it goes by their area.
fn level_for(frames: SpriteFrames, pixel_width: f32) -> f32 {
    let texels = vec2f(textureDimensions(sheet_a)) / sprite.grid / card_between(frames).xy;
    return 0.5 * log2(max(pixel_width * pixel_width * texels.x * texels.y, 1.0));
}

fn taps_at(frames: SpriteFrames, from_pivot: vec2f, level: f32) -> SpriteTaps {
    let still = taps(sprite, frames.cells, in_cells(frames, from_pivot));
    if sprite.motion_scale == 0.0 || still.share == 0.0 {
        return still;
    }
    let early = textureSampleLevel(sheet_motion, sheet_sampler, still.early, level);
    return moved(sprite, still, early.rg, textureSampleLevel(sheet_motion, sheet_sampler, still.late, level).rg);
}

fn texel_at(sheet: texture_2d<f32>, read_at: SpriteTaps, level: f32) -> vec4f {
    let early = textureSampleLevel(sheet, sheet_sampler, read_at.early, level);
    return blended(sprite, read_at, early, textureSampleLevel(sheet, sheet_sampler, read_at.late, level));
}

// `a` is Lightmap A at the taps, and `fade` the particle's own alpha.
fn smoke_at(read_at: SpriteTaps, level: f32, a: vec4f, fade: f32) -> SpriteSmoke {
    var emitted = vec3f(0.0);
    if sprite.emission_mode == EMISSION_MAP {
        emitted = texel_at(sheet_glow, read_at, level).rgb;
    }
    return smoke(sprite, a, texel_at(sheet_b, read_at, level), emitted, vec4f(1.0, 1.0, 1.0, fade));
}
