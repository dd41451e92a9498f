//! The clips that a manifest describes.

use std::ops::Range;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};

use crate::export::manifest::{ClipEntry, Manifest};
use crate::flipbook::{Card, Clips, Timing};

/// Degrees by which a view may be off its place.
const YAW_TOLERANCE: f32 = 0.5;

/// Refuses clips, moments and cards that do not fit the manifest's frames.
pub fn validate(manifest: &Manifest) -> Result<()> {
    let Manifest { times, cards, .. } = manifest;
    let (frames, entries) = (manifest.frames as usize, entries(manifest));
    let end = entries.iter().try_fold(0_u32, |end, clip| {
        if clip.first == end && clip.frames > 0 { end.checked_add(clip.frames) } else { None }
    });
    ensure!(end == Some(manifest.frames), "clips must follow one another from cell 0, and hold all {frames} frames");
    for fps in entries.iter().filter_map(|clip| clip.fps).chain([manifest.fps]) {
        ensure!((1e-6..=1e9).contains(&fps), "fps is {fps}, but must be above 0");
    }
    ensure!(has_regular_views(&entries), "the clips' yaws must rise evenly through a whole turn, alike in each take");
    let rise = || entries.iter().all(|clip| times[cells_of(clip)].is_sorted());
    ensure!(
        times.is_empty() || (times.len() == frames && rise() && times.iter().all(|time| time.is_finite())),
        "times must rise, with one for each frame"
    );
    let sound = |card: &Card| card.size.is_finite() && card.size.min_element() > 0.0 && card.offset.is_finite();
    ensure!(
        cards.iter().all(sound) && [0, 1, frames].contains(&cards.len()),
        "cards must have sizes above 0, and there must be one, or one for each frame"
    );
    Ok(())
}

/// Of a valid manifest. `cell` is in pixels, and `width` is that of the largest card, in metres.
pub fn read(manifest: &Manifest, cell: UVec2, width: Option<f32>) -> Clips {
    let cards = cards(manifest, cell, width);
    Clips::new(entries(manifest).iter().map(|clip| {
        let (fps, looping) = (clip.fps.unwrap_or(manifest.fps), clip.looping.unwrap_or(manifest.looping));
        let timing = match manifest.times.get(cells_of(clip)) {
            Some(times) => Timing { fps, looping, times: times.to_vec() },
            None => Timing::even(clip.frames as usize, fps, looping),
        };
        (timing, cards[cells_of(clip)].to_vec())
    }))
    .with_views(&yaws(&manifest.clips))
}

/// Those of the first take's views.
fn yaws(clips: &[ClipEntry]) -> Vec<f32> {
    let mut all = clips.iter().map_while(|clip| clip.yaw);
    let first = all.next();
    first.into_iter().chain(all.take_while(|&yaw| Some(yaw) != first)).collect()
}

/// Whether no clip has a yaw, or all are views as `Clips` holds them.
fn has_regular_views(clips: &[ClipEntry]) -> bool {
    let yaws = yaws(clips);
    let is_even = |(view, yaw): (usize, &f32)| {
        let off = yaw - yaws[0] - 360.0 * view as f32 / yaws.len() as f32;
        ((off + 180.0).rem_euclid(360.0) - 180.0).abs() < YAW_TOLERANCE
    };
    let repeats = |take: &[ClipEntry]| take.iter().map(|clip| clip.yaw).eq(yaws.iter().copied().map(Some));
    clips.iter().all(|clip| clip.yaw.is_none())
        || (!yaws.is_empty() && yaws.iter().enumerate().all(is_even) && clips.chunks(yaws.len()).all(repeats))
}

/// Keeps the first `frames` cells.
pub fn truncate(manifest: &mut Manifest, frames: u32) {
    manifest.frames = frames;
    manifest.times.truncate(frames as usize);
    manifest.cards.truncate(frames as usize);
    manifest.clips.retain(|clip| clip.first < frames);
    // Views that no longer go round are plain clips.
    let are_views = has_regular_views(&manifest.clips);
    for clip in &mut manifest.clips {
        clip.frames = clip.frames.min(frames - clip.first);
        clip.yaw = clip.yaw.filter(|_| are_views);
    }
}

/// Changes the pace of every clip by the factor that takes the manifest's own rate to `fps`.
pub fn retime(manifest: &mut Manifest, fps: f32) {
    let slowing = manifest.fps / fps;
    for time in &mut manifest.times {
        *time *= slowing;
    }
    for clip in &mut manifest.clips {
        clip.fps = clip.fps.map(|own| own / manifest.fps * fps);
    }
    manifest.fps = fps;
}

pub fn set_looping(manifest: &mut Manifest, looping: bool) {
    manifest.looping = looping;
    for clip in &mut manifest.clips {
        clip.looping = None;
    }
}

fn entries(manifest: &Manifest) -> Vec<ClipEntry> {
    let whole = ClipEntry { first: 0, frames: manifest.frames, fps: None, looping: None, yaw: None };
    if manifest.clips.is_empty() { vec![whole] } else { manifest.clips.clone() }
}

fn cells_of(clip: &ClipEntry) -> Range<usize> {
    clip.first as usize..(clip.first + clip.frames) as usize
}

/// One for each cell.
fn cards(manifest: &Manifest, cell: UVec2, width: Option<f32>) -> Vec<Card> {
    let frames = manifest.frames as usize;
    let plain = Card { size: cell.as_vec2() / cell.x as f32, offset: Vec2::ZERO };
    let only = manifest.cards.first().copied().unwrap_or(plain);
    let cards = if manifest.cards.len() == frames { manifest.cards.clone() } else { vec![only; frames] };
    let largest = cards.iter().map(|card| card.size.x).fold(0.0, f32::max);
    let scale = width.map_or(1.0, |width| width / largest);
    cards.into_iter().map(|card| Card { size: card.size * scale, offset: card.offset * scale }).collect()
}
