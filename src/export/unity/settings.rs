//! The values to enter in the Six-Way Smoke Lit output.

use glam::{Vec2, Vec3};

use crate::export::{Job, Role};
use crate::flipbook::{Card, Timing};
use crate::preset::Gradient;
use crate::preset::export::{Alpha, Layout};
use crate::preset::material::EmissionMode;
use crate::preset::schema::Ron;

/// How far the listed keys may stray from the true curve: in frames, and as a share of the card.
const FRAME_TOLERANCE: f32 = 0.4;
const CARD_TOLERANCE: f32 = 0.005;

/// One value to enter in Unity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: &'static str,
    /// A gradient or a curve has one line for each key.
    pub value: String,
}

impl Setting {
    /// The settings as a table of plain text.
    pub fn table(settings: &[Self]) -> String {
        let width = settings.iter().map(|setting| setting.name.len() + 2).max().unwrap_or(0);
        let lines = settings.iter().flat_map(|setting| {
            let names = std::iter::once(setting.name).chain(std::iter::repeat(""));
            names.zip(setting.value.lines()).map(move |(name, line)| format!("{name:width$}{line}\n"))
        });
        lines.collect()
    }
}

pub(in crate::export) fn settings(job: &Job) -> Vec<Setting> {
    let (flipbook, material, export) = (job.flipbook, &job.preset.material, &job.preset.export);
    let (timing, name_of) = (&flipbook.timing, |role| job.name_of(role).map(str::to_owned));
    let motion = flipbook.motion.as_ref();
    let blend = if export.alpha == Alpha::Straight { "Alpha" } else { "Alpha Premultiplied" };
    let unusable = export.layout != Layout::Unity || export.frames;
    let mut rows = vec![
        ("Note", unusable.then(|| "Unity's own output reads only whole sheets in the Unity layout".to_owned())),
        ("Material Type", Some("Six Way Smoke Lit".to_owned())),
        ("Blend Mode", Some(blend.to_owned())),
        ("Uv Mode", Some(format!("Flipbook, with frame blending{}", motion.map_or("", |_| " and motion vectors")))),
        ("Flip Book Size", Some(format!("{} x {}", flipbook.grid.x, flipbook.grid.y))),
        ("Positive Axes Lightmap", name_of(Role::A)),
        ("Negative Axes Lightmap", name_of(Role::B)),
        ("Motion Vector Map", name_of(Role::Motion)),
        ("Motion Vector Scale", motion.map(|motion| number(motion.scale))),
        ("Base Color", Some(colour(material.colour.0))),
        ("Color Absorption", Some(material.absorption.map_or("off".to_owned(), |s| format!("on, strength {s}")))),
        ("Lightmap Remap", material.lightmap_remap.as_ref().map(Ron::to_ron)),
        ("Alpha Remap", material.alpha_remap.as_ref().map(Ron::to_ron)),
    ];
    rows.extend(emission(job));

    // Unity's pivot is the particle's place within its quad, as a share of the quad's size from the centre.
    let pivot = |card: Card| -card.offset / card.size;
    let largest = flipbook.largest_card();
    if flipbook.zooms() {
        let size_tolerance = CARD_TOLERANCE * largest.size.max_element();
        let (sizes, pivots) = (flipbook.cards.iter().map(|card| card.size), flipbook.cards.iter().copied().map(pivot));
        rows.push(("Size over life (m)", Some(over_life(timing, sizes, size_tolerance, pair))));
        rows.push(("Pivot over life", Some(over_life(timing, pivots, CARD_TOLERANCE, pair))));
    } else {
        rows.push(("Size (m)", Some(pair(largest.size))));
        rows.push(("Pivot", Some(pair(pivot(largest)))));
    }
    rows.push((if timing.looping { "Loop length (s)" } else { "Lifetime (s)" }, Some(number(timing.duration()))));
    rows.push(match timing.is_even() {
        true => ("Frame Rate", Some(number(timing.fps))),
        false => {
            let frames = (0..flipbook.frames()).map(|frame| Vec2::X * frame as f32);
            ("Tex Index over life", Some(over_life(timing, frames, FRAME_TOLERANCE, |frame| number(frame.x))))
        }
    });
    rows.into_iter().filter_map(|(name, value)| Some(Setting { name, value: value?.trim_end().to_owned() })).collect()
}

/// A value for each frame as a curve with few enough keys to type: a line of `share of life: value` for each.
fn over_life(timing: &Timing, values: impl Iterator<Item = Vec2>, tolerance: f32, show: fn(Vec2) -> String) -> String {
    let keys: Vec<_> = timing.times.iter().map(|time| time / timing.duration()).zip(values).collect();
    let is_straight = |run: &[(f32, Vec2)]| {
        let ((start, from), (end, to)) = (run[0], run[run.len() - 1]);
        run.iter().all(|&(at, value)| from.lerp(to, (at - start) / (end - start)).abs_diff_eq(value, tolerance))
    };
    let next = |&first: &usize| {
        (first + 1..keys.len()).take_while(|&last| last == first + 1 || is_straight(&keys[first..=last])).last()
    };
    let kept = std::iter::successors(Some(0), next).filter_map(|index| keys.get(index));
    kept.map(|&(at, value)| format!("{at:.4}: {}\n", show(value))).collect()
}

fn emission(job: &Job) -> Vec<(&'static str, Option<String>)> {
    let material = &job.preset.material;
    let Some(ramp) = &job.flipbook.ramp else { return vec![("Emissive Mode", Some("None".to_owned()))] };
    let single_channel = |gradient: &Gradient, channel_scale: f32, multiplier: f32| {
        let keys = gradient.0.iter().map(|(at, key)| format!("{:.1}%: {}\n", 100.0 * at, colour(key.0)));
        vec![
            ("Emissive Mode", Some("Single Channel".to_owned())),
            ("Emissive Gradient", Some(keys.collect())),
            ("Emissive Channel Scale", Some(number(channel_scale))),
            ("Emissive Multiplier", Some(number(multiplier * material.emission))),
        ]
    };
    match (&material.emission_mode, job.name_of(Role::Emission)) {
        (EmissionMode::Gradient(own), _) => single_channel(&own.gradient, own.channel_scale, 1.0),
        (EmissionMode::Map(map), Some(name)) => vec![
            ("Emissive Mode", Some("Map".to_owned())),
            ("Emissive Map", Some(name.to_owned())),
            ("Emissive Scale", job.flipbook.emission_scale().map(|scale| number(scale * material.emission))),
            ("Emissive Color", Some(colour(map.colour.0))),
        ],
        _ => single_channel(&ramp.gradient(), 1.0, ramp.multiplier),
    }
}

/// Four significant digits, which is more than 8 bits can show.
fn number(value: f32) -> String {
    // Adding 0 turns -0 into 0.
    (format!("{value:.3e}").parse().unwrap_or(value) + 0.0).to_string()
}

fn pair(value: Vec2) -> String {
    value.to_array().map(number).join(", ")
}

fn colour(value: Vec3) -> String {
    ((value * 1e4).round() / 1e4).to_array().map(number).join(", ")
}
