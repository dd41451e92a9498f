//! The two grids over a simulation's box, and what a step tells its kernels about them.

use anyhow::{Result, ensure};
use glam::{UVec3, Vec3};

use crate::gpu::Gpu;
use crate::gpu_struct;
use crate::preset::simulation::{Wall, Walls};
use crate::volume::Lattice;

/// The fewest velocity cells along any side.
const LEAST_CELLS: u32 = 4;
/// Bytes for the frames that are on their way out.
const FRAMES_PER_VOXEL: u64 = 8;

#[derive(Clone, Copy)]
pub struct Grid {
    /// Where velocity and pressure live.
    pub cells: Lattice,
    /// Where density, temperature, fuel and flame live.
    pub voxels: Lattice,
    /// 1 for an open wall and 0 for a closed one: the low sides, then the high ones.
    pub open: [Vec3; 2],
}

gpu_struct! {
    pub struct Step in "sim/step" {
        origin: Vec3,
        cell: f32,
        cells: UVec3,
        dt: f32,
        voxels: UVec3,
        voxel: f32,
        open_low: Vec3,
        speed_limit: f32,
        open_high: Vec3,
        reflection: f32,
        ambient: Vec3,
        _padding: u32,
    }
}

impl Grid {
    /// `size` and `shift` in metres; `resolution` voxels along its longest side, and `factor` voxels to a cell.
    pub fn new(size: Vec3, shift: Vec3, resolution: u32, factor: u32, walls: &Walls) -> Self {
        let cell = size.max_element() / resolution.div_ceil(factor).max(LEAST_CELLS) as f32;
        let counts = (size / cell).round().as_uvec3().max(UVec3::splat(LEAST_CELLS));
        let origin = shift + counts.as_vec3() * cell * Vec3::new(-0.5, 0.0, -0.5);
        let open = [0, 1].map(|side| walls.by_axis().map(|pair| f32::from(pair[side] == Wall::Open)).into());
        Self {
            cells: Lattice { origin, voxel: cell, size: counts },
            voxels: Lattice { origin, voxel: cell / factor as f32, size: counts * factor },
            open,
        }
    }

    /// Refuses a grid that the adapter cannot hold, given the bytes that each cell and each voxel takes.
    pub fn check_fits(&self, gpu: &Gpu, largest_buffer_per_cell: u64, per_cell: u64, per_voxel: u64) -> Result<()> {
        let (cells, voxels) =
            ((self.cells.size + 1).as_u64vec3().element_product(), self.voxels.size.as_u64vec3().element_product());
        let needed = cells * per_cell + voxels * (per_voxel + FRAMES_PER_VOXEL);
        let excess = ((cells * largest_buffer_per_cell) as f64 / gpu.largest_buffer() as f64)
            .max(needed as f64 / gpu.room(needed) as f64);
        let resolution = self.voxels.size.max_element();
        let fitting = self.voxels.resolution_to_shrink(excess);
        ensure!(
            excess <= 1.0,
            "resolution {resolution} is more than {} holds. Resolution {fitting} would fit",
            gpu.name()
        );
        Ok(())
    }

    /// A step of `dt` seconds in still surroundings, with no reflection.
    pub fn step(&self, dt: f32, speed_limit: f32) -> Step {
        Step {
            origin: self.cells.origin,
            cell: self.cells.voxel,
            cells: self.cells.size,
            dt,
            voxels: self.voxels.size,
            voxel: self.voxels.voxel,
            open_low: self.open[0],
            speed_limit,
            open_high: self.open[1],
            reflection: 0.0,
            ambient: Vec3::ZERO,
            _padding: 0,
        }
    }

    /// A length as a whole number of cells, at least 1.
    pub fn cells_in(&self, metres: f32) -> i32 {
        (metres / self.cells.voxel).round().clamp(1.0, self.cells.size.max_element() as f32) as i32
    }
}
