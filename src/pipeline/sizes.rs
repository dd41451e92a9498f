//! What "automatic" means on a given adapter.

use glam::Vec3;

use crate::gpu::Gpu;
use crate::preset::{Preset, Source};
use crate::volume::Budget;

/// On a software adapter, a flipbook of up to this many cells still gets the larger of its two cell sizes.
const FEW_CELLS: usize = 8;
/// On a software adapter a box gets as many voxels as a cube of this side, and no side longer than the second.
const SOFTWARE_SIDES: (f32, u32) = (64.0, 104);

/// Density voxels along the longest side. For VDB files it is a limit: smaller ones keep their own voxels.
pub fn resolution(gpu: &Gpu, preset: &Preset) -> u32 {
    let affordable = |size: Vec3| {
        let slenderness = size.max_element() / size.element_product().cbrt();
        ((SOFTWARE_SIDES.0 * slenderness / 8.0).round() as u32 * 8).min(SOFTWARE_SIDES.1)
    };
    preset.resolution.unwrap_or(match (&preset.source, gpu.is_software()) {
        (Source::Vdb(_), true) => 128,
        (Source::Vdb(_), false) => 512,
        (Source::Simulation(simulation), true) => affordable(simulation.size),
        (Source::Noise(noise), true) => affordable(noise.size),
        // An effect fills about four fifths of its box, so this gives a voxel to each of 256 pixels.
        (_, false) => 320,
    })
}

/// A cell's longer side in pixels, for a flipbook of `cells`.
pub fn cell_side(gpu: &Gpu, cells: usize) -> u32 {
    match gpu.is_software() {
        true if cells > FEW_CELLS => 80,
        true => 128,
        false => 256,
    }
}

pub fn budget(gpu: &Gpu) -> Budget {
    Budget { device: if gpu.is_software() { 128 << 20 } else { 1536 << 20 }, parked: 6 << 30 }
}
