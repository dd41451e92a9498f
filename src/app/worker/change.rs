//! Tells how far a change of the preset reaches. Each comparison includes those before it.

use crate::preset::Preset;
use crate::preset::flipbook::Flipbook;
use crate::preset::sequence::Sequence;

pub fn same_volumes(a: &Preset, b: &Preset) -> bool {
    let moments = |preset: &Preset| (Sequence { speed: 1.0, ..preset.sequence.clone() }, preset.flipbook.grid);
    (&a.source, a.seed, a.resolution) == (&b.source, b.seed, b.resolution) && moments(a) == moments(b)
}

pub fn same_cells(a: &Preset, b: &Preset) -> bool {
    let camera = |preset: &Preset| Flipbook { motion: false, ..preset.flipbook.clone() };
    same_volumes(a, b) && a.look == b.look && camera(a) == camera(b)
}

/// Whether the stage would get the same textures.
pub fn same_sheets(a: &Preset, b: &Preset) -> bool {
    let packing = |preset @ Preset { sequence, flipbook, export, .. }: &Preset| {
        (sequence.speed, flipbook.motion, export.alpha, export.extras.clone(), crate::stage::storage(preset))
    };
    same_cells(a, b) && packing(a) == packing(b)
}
