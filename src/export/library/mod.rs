//! Writes an effect's numbers into the shading's WGSL, and has that translated.

#[cfg(test)]
mod tests;

use anyhow::Result;

use super::template;
use crate::flipbook::{Card, Clip, Clips};
use crate::gpu::shader;
use crate::preset::material::Material;
use crate::preset::{Curve, Gradient};
use crate::shading::{self, Language, SheetEncoding, SpriteMaterial};

/// Two keys at one position make a step, which is this wide.
const LEAST_SPAN: f32 = 1e-6;

pub(super) fn write(clips: &Clips, sheets: &SheetEncoding, material: &Material, language: Language) -> Result<String> {
    shading::translate(&shader::load_with("effect", &sources(clips, sheets, material)?)?, language)
}

/// The filled templates, under the names of the shaders that they stand for.
fn sources(clips: &Clips, sheets: &SheetEncoding, material: &Material) -> Result<[(&'static str, String); 2]> {
    let [maps, alpha] = shading::curves_of(material).map(|found| curve(found.unwrap_or(&Curve::Flat(0.0))));
    let tables =
        [("gradient", gradient(&shading::gradient_of(sheets, material))), ("map_curve", maps), ("alpha_curve", alpha)];
    let mut effect = playback(clips);
    effect.push(("material", members(&SpriteMaterial::new(sheets, material))));
    Ok([
        ("effect", template::fill("effect.wgsl", &effect)?),
        ("shading/tables", template::fill("tables.wgsl", &tables)?),
    ])
}

fn float(value: f32) -> String {
    format!("{value:?}f")
}

fn vector(parts: &[f32]) -> String {
    format!("vec{}f({})", parts.len(), list(parts.iter().copied().map(float)))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// In the order of the struct.
fn members(material: &SpriteMaterial) -> String {
    let whole = |value: u32| format!("{value}u");
    list([
        vector(&material.colour.to_array()),
        float(material.absorption),
        vector(&material.glow.to_array()),
        float(material.emission),
        vector(&material.grid.to_array()),
        vector(&material.range_in.to_array()),
        vector(&material.range_out.to_array()),
        whole(material.remap),
        whole(material.clips_range),
        float(material.gamma),
        float(material.pivot),
        float(material.channel_scale),
        whole(material.remaps_alpha),
        float(material.motion_scale),
        whole(material.blends_frames),
        whole(material.premultiplied),
        whole(material.emission_mode),
    ])
}

/// Clips that are timed and framed alike share their rows.
fn playback(clips: &Clips) -> Vec<(&'static str, String)> {
    let (mut entries, mut moments, mut cards) = (Vec::new(), Vec::<f32>::new(), Vec::<Card>::new());
    let mut listed: Option<&Clip> = None;
    for clip in clips.iter() {
        let duration = clip.timing.duration();
        if listed.is_none_or(|listed| listed.timing != clip.timing || listed.cards != clip.cards) {
            moments.extend(clip.timing.times.iter().map(|time| time / duration));
            cards.extend(&clip.cards);
            listed = Some(clip);
        }
        let (row, seconds) = (moments.len() - clip.frames(), if clip.timing.looping { -duration } else { duration });
        entries.push(vector(&[clip.first as f32, clip.frames() as f32, row as f32, seconds]));
    }
    if cards.iter().all(|card| *card == cards[0]) {
        cards.truncate(1);
    }
    vec![
        ("views", float(clips.views() as f32)),
        ("takes", float(clips.takes() as f32)),
        ("first_yaw", float(clips.first().yaw.unwrap_or(0.0))),
        ("clips", list(entries)),
        ("moments", list(moments.into_iter().map(float))),
        ("cards", list(cards.iter().map(|Card { size, offset }| vector(&[size.x, size.y, offset.x, offset.y])))),
        ("last_card", float((cards.len() - 1) as f32)),
    ]
}

/// From 0 to 1 between two keys. At a step, the key's own position already has the later value.
fn along_span(start: f32, end: f32) -> String {
    let width = (end - start).max(LEAST_SPAN);
    format!("along_span(x, {}, {})", float(end - width), float(width))
}

/// Statements that leave the colour at `x` in `sum`.
fn gradient(Gradient(keys): &Gradient) -> String {
    let first = keys.first().map_or([0.0; 3], |(_, colour)| colour.0.to_array());
    let rises = keys.array_windows().map(|[(start, from), (end, to)]| {
        format!("sum += {} * {};", vector(&(to.0 - from.0).to_array()), along_span(*start, *end))
    });
    format!("var sum = {};{}", vector(&first), rises.collect::<String>())
}

/// Statements that leave the value at `x` in `sum`.
fn curve(curve: &Curve) -> String {
    let rises = curve.spans().map(|(span, cubic)| {
        format!("sum += risen({}, {});", along_span(span.start, span.end), vector(&cubic.to_array()))
    });
    format!("var sum = {};{}", float(curve.at(f32::MIN)), rises.collect::<String>())
}
