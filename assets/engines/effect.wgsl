// One effect's numbers, and what an engine needs beside the shading: its playback, and sRGB.
// import shading/smoke
// import shading/taps

const VIEWS = @views@;
const TAKES = @takes@;
const FIRST_YAW = @first_yaw@;
// Each clip's first cell, its frames, its first row in MOMENTS and CARDS, and its seconds, which are negative for a loop.
const CLIPS = array(@clips@);
// As shares of the clip's duration.
const MOMENTS = array(@moments@);
// One, if it never changes.
const CARDS = array(@cards@);
const LAST_CARD = @last_card@;

/// The material as it was exported.
fn material() -> SpriteMaterial {
    return SpriteMaterial(@material@);
}

/// Its first cell, its frames, its first row in the tables, and its seconds, which are negative for a loop.
fn clip_entry(number: i32) -> vec4f {
    return CLIPS[number];
}

fn moment_in_row(row: f32) -> f32 {
    return MOMENTS[i32(row)];
}

fn card_in_row(row: f32) -> vec4f {
    return CARDS[i32(min(row, LAST_CARD))];
}

/// A number from 0 to 1 picks the seed. The way to the eye, in the effect's right-handed space, picks the view.
fn clip(pick: f32, to_eye: vec3f) -> i32 {
    // The angle of no vector is undefined.
    let yaw = degrees(atan2(to_eye.x, select(to_eye.z, 1e-9, to_eye.z == 0.0)));
    let nearest = floor(fract((yaw - FIRST_YAW) / 360.0 + 0.5 / VIEWS) * VIEWS);
    return i32(clamp(floor(pick * TAKES), 0.0, TAKES - 1.0) * VIEWS + min(nearest, VIEWS - 1.0));
}

/// In seconds.
fn duration(number: i32) -> f32 {
    return abs(clip_entry(number).w);
}

/// As the phase goes from 0 to 1, the clip plays once. Then a loop wraps, and a one-shot holds its last frame.
fn play(material: SpriteMaterial, number: i32, phase: f32) -> SpriteFrames {
    let entry = clip_entry(number);
    let loops = entry.w < 0.0;
    let moment = select(saturate(phase), fract(phase), loops);
    var early = 0.0;
    var after = entry.y;
    while after - early > 1.0 {
        let middle = floor(0.5 * (early + after));
        if moment_in_row(entry.z + middle) <= moment {
            early = middle;
        } else {
            after = middle;
        }
    }
    let is_last = after >= entry.y;
    let late = select(after, select(early, 0.0, loops), is_last);
    let start = moment_in_row(entry.z + early);
    let end = select(moment_in_row(entry.z + late), 1.0, is_last);
    let share = select(saturate((moment - start) / max(end - start, 1e-9)), 0.0, late == early);
    let cells = vec3f(entry.x + early, entry.x + late, share);
    return frames_between(material, cells, card_in_row(entry.z + early), card_in_row(entry.z + late));
}

/// For a sampler that does not decode. Alpha is linear already.
fn from_srgb(texel: vec4f) -> vec4f {
    let curved = power((texel.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(mix(curved, texel.rgb / 12.92, step(texel.rgb, vec3f(0.04045))), texel.a);
}

fn to_srgb(value: vec3f) -> vec3f {
    return mix(1.055 * power(value, vec3f(1.0 / 2.4)) - 0.055, 12.92 * value, step(value, vec3f(0.0031308)));
}
