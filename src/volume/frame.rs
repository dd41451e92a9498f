//! One moment of smoke and fire, kept as its occupied bricks only.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec3, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

use super::{BRICK, BRICK_VOXELS, FieldSet, FieldValues, Lattice, VolumeField, flatten, unflatten};
use crate::gpu::{Batch, Gpu, GpuError, Uniform};
use crate::gpu_struct;

/// Half floats, brick by brick; within a brick field by field; within a field x fastest, then y, then z.
#[derive(Clone)]
pub enum Voxels {
    Host(Arc<Vec<f16>>),
    Device(wgpu::Buffer),
    /// See `Gpu::host_spill_buffer`.
    Spilled(wgpu::Buffer),
}

/// The raw fields, before any look. Clones share their voxels.
#[derive(Clone)]
pub struct Frame {
    pub lattice: Lattice,
    /// Density is always among them.
    pub fields: FieldSet,
    /// What each stored field is multiplied by, so that any range of values fits in half floats.
    pub gain: FieldValues,
    /// No value of each field, after the gain, is higher.
    pub peak: FieldValues,
    /// The numbers of the stored bricks, rising.
    pub bricks: Arc<Vec<u32>>,
    pub voxels: Voxels,
}

gpu_struct! {
    pub struct FrameShape in "volume/frame" {
        size: UVec3,
        fields: u32,
        bricks: UVec3,
        _padding: u32,
        gain: [Vec4; 2],
    }
}

/// A frame as `shaders/volume/frame.wgsl` reads it.
pub struct BoundFrame {
    pub shape: Uniform,
    /// For every brick of the lattice, one more than its place among the stored ones, or 0.
    pub table: wgpu::Buffer,
    pub voxels: wgpu::Buffer,
}

impl Frame {
    /// The same voxels, `scale` times as large about `pivot`. Smoke and flame thin so as to keep their optical depth.
    pub fn scaled(mut self, scale: f32, pivot: Vec3) -> Self {
        self.lattice.origin = pivot + (self.lattice.origin - pivot) * scale;
        self.lattice.voxel *= scale;
        for field in [VolumeField::Density, VolumeField::Flame] {
            self.gain[field] /= scale;
            self.peak[field] /= scale;
        }
        self
    }

    /// Builds a frame from the values at each voxel's centre, which is given in metres.
    pub fn from_fn<V: Into<FieldValues>>(lattice: Lattice, fields: FieldSet, at: impl Fn(Vec3) -> V + Sync) -> Self {
        let brick = |number: u32| {
            let corner = lattice.brick_at(number) * BRICK;
            let voxels = (0..BRICK_VOXELS as u32).map(|index| corner + unflatten(UVec3::splat(BRICK), index));
            let value = |voxel: UVec3| {
                if voxel.cmplt(lattice.size).all() { at(lattice.centre_of(voxel)).into() } else { FieldValues::ZERO }
            };
            let values: Vec<FieldValues> = voxels.map(value).collect();
            let peak = values.iter().copied().fold(FieldValues::ZERO, FieldValues::max);
            let halves = fields.iter().flat_map(|field| values.iter().map(move |value| f16::from_f32(value[field])));
            (peak != FieldValues::ZERO).then(|| (number, peak, halves.collect::<Vec<_>>()))
        };
        let kept: Vec<_> = (0..lattice.brick_count() as u32).into_par_iter().filter_map(brick).collect();
        Self {
            lattice,
            fields,
            gain: FieldValues::ONE,
            peak: kept.iter().fold(FieldValues::ZERO, |peak, brick| peak.max(brick.1)),
            bricks: Arc::new(kept.iter().map(|brick| brick.0).collect()),
            voxels: Voxels::Host(Arc::new(kept.into_iter().flat_map(|brick| brick.2).collect())),
        }
    }

    /// Whether anything in it can glow.
    pub fn has_fire(&self) -> bool {
        self.fields.contains(VolumeField::Temperature)
    }

    pub fn bytes(&self) -> u64 {
        voxel_bytes(self.bricks.len(), self.fields)
    }

    /// The first voxel of the stored bricks' bounding box, and the one past its last. None for an empty frame.
    pub fn occupied(&self) -> Option<(UVec3, UVec3)> {
        let corners = self.bricks.iter().map(|&number| self.lattice.brick_at(number) * BRICK);
        let (low, high) = corners.map(|corner| (corner, corner)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some((low, (high + BRICK).min(self.lattice.size)))
    }

    /// The stored halves, fetched from the GPU if they are there.
    pub fn halves(&self, gpu: &Gpu) -> Result<Arc<Vec<f16>>, GpuError> {
        match &self.voxels {
            Voxels::Host(halves) => Ok(Arc::clone(halves)),
            Voxels::Device(buffer) | Voxels::Spilled(buffer) => {
                let mut batch = gpu.batch();
                let readback = batch.read_buffer(buffer);
                batch.submit()?;
                let mut halves = readback.wait()?;
                halves.truncate(self.bytes() as usize / size_of::<f16>());
                Ok(Arc::new(halves))
            }
        }
    }

    /// Every voxel of the lattice, x fastest.
    pub fn to_dense(&self, gpu: &Gpu) -> Result<Vec<FieldValues>, GpuError> {
        let size = self.lattice.size;
        let mut dense = vec![FieldValues::ZERO; size.element_product() as usize];
        let halves = self.halves(gpu)?;
        let stored = self.bricks.iter().flat_map(|&number| self.fields.iter().map(move |field| (number, field)));
        for ((number, field), values) in stored.zip(halves.chunks_exact(BRICK_VOXELS)) {
            for (index, half) in (0..).zip(values) {
                let voxel = self.lattice.brick_at(number) * BRICK + unflatten(UVec3::splat(BRICK), index);
                if voxel.cmplt(size).all() {
                    dense[flatten(size, voxel) as usize][field] = half.to_f32() * self.gain[field];
                }
            }
        }
        Ok(dense)
    }

    /// Makes the frame readable by a batch's kernels, uploading it if it is in main memory.
    pub fn bind(&self, batch: &mut Batch) -> Result<BoundFrame> {
        let gpu = batch.gpu().clone();
        check_fits(&gpu, &self.lattice, self.bytes())?;
        let mut table = vec![0_u32; self.lattice.brick_count()];
        for (place, &number) in (1..).zip(self.bricks.iter()) {
            table[number as usize] = place;
        }
        let voxels = match &self.voxels {
            Voxels::Host(halves) => gpu.buffer_from("voxels", halves),
            Voxels::Device(buffer) => buffer.clone(),
            Voxels::Spilled(spilled) => {
                let buffer = gpu.buffer("voxels", spilled.size());
                batch.copy(spilled, &buffer);
                buffer
            }
        };
        let shape = batch.uniform(&FrameShape {
            size: self.lattice.size,
            fields: self.fields.bits(),
            bricks: self.lattice.bricks(),
            _padding: 0,
            gain: self.gain.for_shader(),
        });
        Ok(BoundFrame { shape, table: gpu.buffer_from("brick table", &table), voxels })
    }
}

pub(super) fn voxel_bytes(bricks: usize, fields: FieldSet) -> u64 {
    (bricks * fields.count() * BRICK_VOXELS * size_of::<f16>()) as u64
}

pub(super) fn check_fits(gpu: &Gpu, lattice: &Lattice, bytes: u64) -> Result<()> {
    let (needed, held) = (bytes >> 20, gpu.largest_buffer() >> 20);
    let fitting = lattice.resolution_to_shrink(bytes as f64 / gpu.largest_buffer() as f64);
    ensure!(
        bytes <= gpu.largest_buffer(),
        "a frame needs {needed} MB, but {} holds {held} MB. At resolution {fitting} this one would fit",
        gpu.name()
    );
    Ok(())
}
