//! A one-shot's ending, which erodes the volume before any light is traced. `ending.wgsl` has the method.

use anyhow::Result;
use glam::{UVec3, Vec2};

use super::blend::PATTERN_SIZE;
use crate::gpu::{Bindings, Gpu};
use crate::volume::{BRICK_VOXELS, Frame, VolumeField, VoxelPairs};
use crate::{gpu_const, gpu_struct};

gpu_const! {
    const BINS: u32 = 512, in "sequence/ending";
}

gpu_struct! {
    struct Ending in "sequence/ending" {
        progress: f32,
        tearing: f32,
        inverse_peaks: Vec2,
        frequency: f32,
        unit_mass: f32,
    }
}

/// The frame at `progress` through an ending. Thin and old smoke goes first, by `tearing`, and at 1 nothing is left.
pub fn eroded(gpu: &Gpu, frame: &Frame, progress: f32, tearing: f32) -> Result<Frame> {
    let inverse = |field: VolumeField| Some(frame.peak[field].recip()).filter(|x| x.is_finite()).unwrap_or(0.0);
    let counted_voxels = (frame.bricks.len() * BRICK_VOXELS / 2).max(1) as f32;
    let mut batch = gpu.batch();
    let bound = frame.bind(&mut batch)?;
    let ending = batch.uniform(&Ending {
        progress,
        tearing,
        inverse_peaks: Vec2::new(inverse(VolumeField::Density), inverse(VolumeField::Age)),
        frequency: 1.0 / (PATTERN_SIZE * frame.lattice.size.max_element() as f32),
        // No bin can overflow.
        unit_mass: (2e9 / counted_voxels).min(1e6),
    });
    let inputs: &Bindings = &[
        ("ending", &ending),
        ("frame", &bound.shape),
        ("frame_table", &bound.table),
        ("frame_voxels", &bound.voxels),
        ("histogram", &gpu.buffer("histogram", 4 * u64::from(BINS))),
        ("kept_shares", &gpu.buffer("kept shares", 4 * u64::from(BINS))),
    ];
    let pairs = VoxelPairs::new(&mut batch, &frame.lattice, &frame.bricks, frame.fields);
    pairs.run(&mut batch, "sequence/ending:count", inputs);
    batch.run("sequence/ending:rank", UVec3::ONE, inputs);
    let voxels = pairs.store(&mut batch, "sequence/ending:erode", inputs)?;
    batch.submit()?;
    Ok(Frame { voxels, ..frame.clone() })
}
