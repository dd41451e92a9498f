//! What "automatic" means on a given adapter.

use crate::gpu::Gpu;
use crate::preset::{Preset, Source};
use crate::volume::Budget;

/// On a software adapter, a flipbook of up to this many cells still gets the larger of its two cell sizes.
const FEW_CELLS: usize = 8;

/// Density voxels along the longest side. For VDB files it is a limit: smaller ones keep their own voxels.
pub fn resolution(gpu: &Gpu, preset: &Preset) -> u32 {
    preset.resolution.unwrap_or(match (&preset.source, gpu.is_software()) {
        (Source::Vdb(_), true) => 128,
        (Source::Vdb(_), false) => 512,
        (_, true) => 64,
        // An effect fills about four fifths of its box, so this gives a voxel to each of 256 pixels.
        (_, false) => 320,
    })
}

/// A cell's longer side in pixels, for a flipbook of `cells`.
pub fn cell_side(gpu: &Gpu, cells: usize) -> u32 {
    match gpu.is_software() {
        true if cells > FEW_CELLS => 64,
        true => 128,
        false => 256,
    }
}

pub fn budget(gpu: &Gpu) -> Budget {
    Budget { device: if gpu.is_software() { 128 << 20 } else { 1536 << 20 }, parked: 6 << 30 }
}
