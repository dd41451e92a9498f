//! Small pictures of presets on their stages, for the gallery and the variations.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use egui::ColorImage;
use glam::UVec2;

use crate::cancel::Cancel;
use crate::files;
use crate::gpu::Gpu;
use crate::pipeline::{Pipeline, Watcher, draft};
use crate::preset::Preset;
use crate::stage::{GpuSheets, PreparedSheets, Renderer, as_exported, storage};

/// A still shows the second of four cells: when a one-shot is at its fullest.
const STILL_GRID: UVec2 = UVec2::new(4, 1);
const STILL_CELL: usize = 1;

/// A thumbnail's, in pixels.
pub fn side(gpu: &Gpu) -> u32 {
    if gpu.is_software() { 128 } else { 256 }
}

/// Quick to bake, and shown on one card.
pub fn draft_of(gpu: &Gpu, preset: &Preset, grid: UVec2) -> Preset {
    let mut draft = draft::of(gpu, preset);
    (draft.flipbook.grid, draft.material.bc7) = (Some(grid), false);
    (draft.flipbook.atlas, draft.flipbook.views) = (1, 1);
    draft.stage.effect.kind = Default::default();
    draft
}

pub fn picture_of(
    renderer: &mut Renderer,
    sheets: &GpuSheets,
    preset: &Preset,
    cell: usize,
    side: u32,
) -> Result<ColorImage> {
    renderer.render(sheets, &preset.stage, &preset.material, sheets.at_frame(cell as f32), UVec2::splat(side))?;
    Ok(ColorImage::from_rgba_premultiplied([side as usize; 2], renderer.read()?.pixels.as_flattened()))
}

/// A still, which is also cached in `file`.
pub fn make(gpu: &Gpu, renderer: &mut Renderer, preset: &Preset, file: &Path, cancel: &Cancel) -> Result<ColorImage> {
    let preset = draft_of(gpu, preset, STILL_GRID);
    let baked = Pipeline::new(gpu.clone()).run(&preset, &mut Watcher { cancel, report: &mut |_| {} })?;
    let flipbook = as_exported(baked.flipbook, &preset.export);
    let prepared = PreparedSheets::new(&flipbook, storage(&Default::default()), cancel)?;
    let sheets = GpuSheets::upload(gpu, &prepared.with_pitch(preset.flipbook.camera.pitch))?;
    let image = picture_of(renderer, &sheets, &preset, STILL_CELL, side(gpu))?;
    let pixels: Vec<u8> = image.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    // Without its cache file, a thumbnail is only made again.
    if let Err(error) = store(file, side(gpu), pixels) {
        log::warn!("a thumbnail was not cached: {error:#}");
    }
    Ok(image)
}

fn store(file: &Path, side: u32, pixels: Vec<u8>) -> Result<()> {
    let picture = image::RgbImage::from_raw(side, side, pixels).context("wrong size")?;
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Jpeg)?;
    std::fs::create_dir_all(files::folder_of(file))?;
    files::replace(file, bytes.get_ref())
}
