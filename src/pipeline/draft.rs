//! The coarse preset from which a draft is baked.

use glam::UVec2;

use super::{BakeInputs, preflight, sizes, source};
use crate::gpu::Gpu;
use crate::preset::Preset;
use crate::preset::export::Extras;
use crate::preset::flipbook::Quality;

/// Voxels and pixels along a draft's longest sides, with a GPU and without.
const DRAFT_SIDES: [(u32, u32); 2] = [(80, 128), (40, 48)];

/// The same effect, small enough to bake in a moment.
pub fn of(gpu: &Gpu, preset: &Preset) -> Preset {
    let (voxels, pixels) = DRAFT_SIDES[usize::from(gpu.is_software())];
    let mut draft = Preset { resolution: Some(voxels.min(sizes::resolution(gpu, preset))), ..preset.clone() };
    if let Some(quicker) = source::settings(&preset.source).draft() {
        draft.source = quicker;
    }
    let cell = preflight::stated_cell(preset).unwrap_or(UVec2::splat(pixels));
    let shrunk = cell * pixels.min(cell.max_element()) / cell.max_element();
    let flipbook = &mut draft.flipbook;
    (flipbook.sheet, flipbook.cell, flipbook.margin) = (None, Some(shrunk.max(UVec2::splat(8))), None);
    (flipbook.quality, flipbook.motion) = (Quality::Draft, false);
    // Of the extra sheets, only this one shows on the stage.
    draft.export.extras = Extras { emission: preset.export.extras.emission, ..Extras::default() };
    // The other extras bear on automatic zoom.
    draft.flipbook.framing = BakeInputs::of(preset).flipbook.framing;
    draft
}

/// None where a draft would save little: for a small simulation, and for files, which it would read a second time.
pub fn if_worthwhile(gpu: &Gpu, preset: &Preset) -> Option<Preset> {
    let draft = of(gpu, preset);
    let is_coarser = 2 * sizes::resolution(gpu, preset) >= 3 * sizes::resolution(gpu, &draft);
    (is_coarser && source::settings(&preset.source).is_generated()).then_some(draft)
}
