//! Makes a flipbook of other people's images, guessing what is not stated and noting each guess.

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec2, Vec3};

use super::gather::{Gathered, STATE_THE_LAYOUT, SetReader};
use super::grid::{self, GRID_LIMIT};
use super::numbered::{self, NumberedFrames};
use super::{Images, ImportSettings, Opened, guess, name_of, stem_of};
use crate::cell::{Half4, narrow, widen};
use crate::files::has_extension;
use crate::flipbook::{Card, Clips, Cutout, Flipbook, Ramp, ScaledSheet, Timing};
use crate::picture::{Picture, luminance};
use crate::preset::Preset;
use crate::preset::export::{Channel, Extra, Transfer};
use crate::warning::Warning;

const USUAL_FPS: f32 = 30.0;
/// Metres.
const USUAL_WIDTH: f32 = 4.0;
/// A numbered image with this many cells is a sheet, and those beside it are other takes.
const LEAST_CELLS: u32 = 4;
/// Numbers that lie further apart are not those of frames, but sizes such as 512 and 1024.
const LONGEST_STEP: u64 = 100;

/// The maps, and how they are divided.
struct Divided {
    gathered: Gathered,
    grid: UVec2,
    /// The first image's frames, if each is a file.
    sequence: Option<NumberedFrames>,
}

pub fn open(stated: &ImportSettings) -> Result<Opened> {
    let Divided { gathered, grid, sequence } = divide(stated)?;
    let Gathered { mut maps, layout, transfer, opacity_from, emission_from, sources, mut notes } = gathered;
    let files = stated.images.files();
    let names = files.iter().map(|file| name_of(file)).collect::<Vec<String>>().join(", ");
    notes.insert(0, format!("images: {names}"));

    if stated.estimate_opacity {
        maps.forget(Channel::Opacity);
    }
    let (has_opacity, burns) = (maps.holds(Channel::Opacity), maps.holds(Channel::Emission));
    let (mut a, mut b) = maps.lightmaps(grid, stated.brightness)?;
    ensure!(
        layout.is_none() || stated.layout.is_some() || !guess::contradict_layout(&a, &b, grid),
        "the pictures in {names} do not fit the layout that their names suggest. {STATE_THE_LAYOUT}"
    );
    let places = grid.element_product() as usize;
    let frames = match (stated.frames, &sequence) {
        (Some(frames), _) => frames as usize,
        (None, Some(sequence)) => sequence.len(),
        (None, None) => guess::frames(&a, grid),
    };
    ensure!(frames <= places, "{frames} frames do not fit a {}x{} grid", grid.x, grid.y);
    let alpha = stated.alpha.filter(|_| has_opacity).unwrap_or_else(|| guess::alpha(&maps));
    let looping = stated.looping.unwrap_or_else(|| guess::loops(&a, grid, frames));
    let is_float = files.iter().all(|file| has_extension(file, "exr"));

    let mut note = |applies: bool, text: String| notes.extend(applies.then_some(text));
    let is_trimmed = stated.frames.is_none() && sequence.is_none() && frames < places;
    note(is_trimmed, format!("frames: {frames}, since the other cells are empty"));
    note(stated.transfer.is_none() && !is_float, format!("transfer: {transfer:?}, guessed as usual for such images"));
    note(has_opacity, format!("opacity: {opacity_from}"));
    note(!has_opacity, "opacity: estimated from the maps, which makes thin smoke too solid".to_owned());
    note(stated.alpha.is_none() && has_opacity, format!("alpha: {alpha:?}, guessed from faint texels"));
    note(burns, format!("emission: {emission_from}, with a standard ramp"));
    note(stated.looping.is_none(), format!("looping: {looping}, guessed from the last frame and the first"));
    let (fps, width) = (stated.fps.unwrap_or(USUAL_FPS), stated.width.unwrap_or(USUAL_WIDTH));
    note(stated.fps.is_none(), format!("fps: {fps}, assumed"));
    note(stated.width.is_none(), format!("width: {width} m, assumed"));
    let is_ordinary = matches!(stated.images, Images::Ordinary(_));
    note(is_ordinary, "an ordinary flipbook: it is kept as the lit sheet, and all six maps are its brightness".into());

    let lit = is_ordinary.then(|| {
        let [grey_a, grey_b] = [&a, &b].map(grey);
        b = grey_b;
        (Extra::Lit, ScaledSheet { texels: std::mem::replace(&mut a, grey_a), scale: 1.0 })
    });
    let cell = (a.size / grid).as_vec2();
    let card = Card { size: cell * width / cell.x, offset: Vec2::ZERO };
    let gap = sequence.as_ref().and_then(numbered::first_gap);
    let gap = gap.map(|number| Warning::Files(format!("Frame {number} is missing, so the flipbook skips there")));
    let mut flipbook = Flipbook {
        grid,
        clips: Clips::single(Timing::even(frames, fps, looping), vec![card; frames]),
        cutout: Cutout::quad(),
        margin: 0,
        alpha,
        used: Flipbook::share_used(&a),
        lightmap_a: a,
        lightmap_b: b,
        ramp: burns.then(Ramp::fire),
        motion: None,
        extras: lit.into_iter().collect(),
        warnings: gap.into_iter().collect(),
        sources,
    };
    let mut preset = Preset::default();
    preset.export.alpha = flipbook.alpha;
    flipbook.cutout = Cutout::of(&flipbook, preset.export.cutout);
    let resolved = ImportSettings {
        layout,
        grid: Some(grid),
        frames: Some(frames as u32),
        transfer: Some(if is_float { Transfer::Linear } else { transfer }),
        alpha: Some(flipbook.alpha),
        looping: Some(looping),
        numbered: Some(sequence.is_some()),
        fps: Some(fps),
        width: Some(width),
        ..stated.clone()
    };
    Ok(Opened { flipbook, preset, resolved, notes })
}

/// Reads the images as sheets. If they turn out to be frames of a sequence, it reads that.
fn divide(stated: &ImportSettings) -> Result<Divided> {
    let mut gathered = SetReader { stated, frames: None }.gather()?;
    let first = *stated.images.files().first().context("choose an image")?;
    let guess_grid = |gathered: &Gathered| grid::guess(&stem_of(first), &gathered.maps.opacity());
    let is_alone = || format!("no image beside {} differs from it only in a number", name_of(first));
    let are_frames = |sequence: &NumberedFrames| {
        let would_fill = |grid: UVec2| sequence.len() > (grid.x * (grid.y - 1)) as usize;
        numbered::step(sequence).is_some_and(|step| step <= LONGEST_STEP)
            && stated.grid.is_none_or(would_fill)
            && guess_grid(&gathered).0.element_product() < LEAST_CELLS
    };
    let sequence = match stated.numbered {
        Some(false) => None,
        Some(true) => Some(numbered::beside(first)?.with_context(is_alone)?),
        None => numbered::beside(first)?.filter(are_frames),
    };
    let Some(sequence) = sequence else {
        let grid = stated.grid.unwrap_or_else(|| {
            let (grid, reason) = guess_grid(&gathered);
            gathered.notes.push(format!("grid: {}x{}, guessed from {reason}", grid.x, grid.y));
            grid
        });
        return Ok(Divided { gathered, grid, sequence: None });
    };

    let count = sequence.len();
    let limit = (GRID_LIMIT * GRID_LIMIT) as usize;
    ensure!(count <= limit, "there are {count} numbered frames, and a flipbook holds up to {limit}");
    let columns = (count as f32).sqrt().ceil() as u32;
    let grid = stated.grid.unwrap_or(UVec2::new(columns, (count as u32).div_ceil(columns)));
    let wanted = stated.frames.map_or(count, |frames| frames as usize);
    ensure!(wanted <= count, "there are only {count} numbered frames");
    ensure!(wanted <= grid.element_product() as usize, "{wanted} frames do not fit a {}x{} grid", grid.x, grid.y);
    let mut gathered = SetReader { stated, frames: Some((&sequence, grid)) }.gather()?;
    gathered.notes.push(format!("frames: {count} numbered files of each image"));
    Ok(Divided { gathered, grid, sequence: Some(sequence) })
}

fn grey(sheet: &Picture<Half4>) -> Picture<Half4> {
    sheet.map(|&texel| narrow(Vec3::splat(luminance(widen(texel).truncate())).extend(texel[3].to_f32())))
}
