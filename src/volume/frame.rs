//! One moment of smoke and fire, kept as its occupied bricks only.

use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{UVec3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::{BRICK, BRICK_VOXELS, Lattice, number_in, place_in};
use crate::gpu::{Batch, Gpu, GpuError, Uniform};
use crate::gpu_struct;

/// Half floats, brick by brick; within a brick channel by channel; within a channel x fastest, then y, then z.
#[derive(Clone)]
pub enum Voxels {
    Host(Arc<Vec<f16>>),
    Device(wgpu::Buffer),
    /// See `Gpu::parking`.
    Parked(wgpu::Buffer),
}

/// The raw fields, before any look: density, temperature and flame. Clones share their voxels.
///
/// Temperature is 0 in still air and about 1 in the heart of a fire. Flame is 0 where nothing burns and about 1 where
/// much does. No value is negative.
#[derive(Clone)]
pub struct Frame {
    pub lattice: Lattice,
    /// With fire all three channels are stored; without it, density alone.
    pub fire: bool,
    /// What each stored channel is multiplied by, so that any range of values fits in half floats.
    pub gain: Vec3,
    /// No value of each channel, after the gain, is higher.
    pub peak: Vec3,
    /// The numbers of the stored bricks, rising.
    pub bricks: Arc<Vec<u32>>,
    pub voxels: Voxels,
}

gpu_struct! {
    pub struct FrameShape in "volume/frame" {
        size: UVec3,
        channels: u32,
        bricks: UVec3,
        stored: u32,
        gain: Vec3,
        _padding: u32,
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
    /// Builds a frame from density, temperature and flame at each voxel's centre, given in metres.
    pub fn from_fn(lattice: Lattice, fire: bool, field: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let brick = |number: u32| {
            let corner = lattice.brick_at(number) * BRICK;
            let voxels = (0..BRICK_VOXELS as u32).map(|index| corner + place_in(UVec3::splat(BRICK), index));
            let value = |voxel: UVec3| {
                if voxel.cmplt(lattice.size).all() { field(lattice.centre_of(voxel)) } else { Vec3::ZERO }
            };
            let values: Vec<_> = voxels.map(value).collect();
            let peak = values.iter().copied().fold(Vec3::ZERO, Vec3::max);
            let halves =
                (0..channels(fire)).flat_map(|channel| values.iter().map(move |value| f16::from_f32(value[channel])));
            (peak != Vec3::ZERO).then(|| (number, peak, halves.collect::<Vec<_>>()))
        };
        let kept: Vec<_> = (0..lattice.brick_count() as u32).into_par_iter().filter_map(brick).collect();
        Self {
            lattice,
            fire,
            gain: Vec3::ONE,
            peak: kept.iter().fold(Vec3::ZERO, |peak, brick| peak.max(brick.1)),
            bricks: Arc::new(kept.iter().map(|brick| brick.0).collect()),
            voxels: Voxels::Host(Arc::new(kept.into_iter().flat_map(|brick| brick.2).collect())),
        }
    }

    pub fn channels(&self) -> usize {
        channels(self.fire)
    }

    pub fn bytes(&self) -> u64 {
        voxel_bytes(self.bricks.len(), self.fire)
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
            Voxels::Device(buffer) | Voxels::Parked(buffer) => {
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
    pub fn to_dense(&self, gpu: &Gpu) -> Result<Vec<Vec3>, GpuError> {
        let size = self.lattice.size;
        let mut dense = vec![Vec3::ZERO; size.element_product() as usize];
        let halves = self.halves(gpu)?;
        for (&number, brick) in self.bricks.iter().zip(halves.chunks_exact(self.channels() * BRICK_VOXELS)) {
            for (index, half) in brick.iter().enumerate() {
                let within = place_in(UVec3::splat(BRICK), (index % BRICK_VOXELS) as u32);
                let (voxel, channel) = (self.lattice.brick_at(number) * BRICK + within, index / BRICK_VOXELS);
                if voxel.cmplt(size).all() {
                    dense[number_in(size, voxel) as usize][channel] = half.to_f32() * self.gain[channel];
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
            Voxels::Parked(parked) => {
                let buffer = gpu.buffer("voxels", parked.size());
                batch.copy(parked, &buffer);
                buffer
            }
        };
        let shape = batch.uniform(&FrameShape {
            size: self.lattice.size,
            channels: self.channels() as u32,
            bricks: self.lattice.bricks(),
            stored: self.bricks.len() as u32,
            gain: self.gain,
            _padding: 0,
        });
        Ok(BoundFrame { shape, table: gpu.buffer_from("brick table", &table), voxels })
    }
}

fn channels(fire: bool) -> usize {
    if fire { 3 } else { 1 }
}

pub(super) fn voxel_bytes(bricks: usize, fire: bool) -> u64 {
    (bricks * channels(fire) * BRICK_VOXELS * size_of::<f16>()) as u64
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
