//! Turns a frame into the medium that the integrator reads: properties, majorant grid and optical depth.

use anyhow::{Result, ensure};
use glam::{Quat, UVec3, Vec2, Vec3};

use super::fill::fill;
use super::fire::FireRamp;
use super::grid::WorkingGrid;
use super::optical_depth::{self, SunMarch};
use super::scratch::ScratchBuffer;
use super::{Extinction, majorant_grid};
use crate::gpu::{Batch, Bindings, Gpu, HALF4, Texture};
use crate::gpu_struct;
use crate::preset::look::{Fire, Look};
use crate::volume::{BRICK, Frame, Lattice};

gpu_struct! {
    pub struct MediumParameters in "bake/medium" {
        size: UVec3,
        block: u32,
        blocks: UVec3,
        albedo: f32,
        texel: Vec3,
        anisotropy: f32,
        sun: Vec3,
        shadow_density: f32,
    }
}

/// All of one size, which may be larger than the medium's. `shaders/bake/medium.wgsl` lists their channels.
#[derive(Clone)]
pub struct MediumTextures {
    pub properties: Texture,
    pub optical_depth_a: Texture,
    pub optical_depth_b: Texture,
}

/// It is good until its builder builds the next one.
pub struct Medium {
    pub parameters: MediumParameters,
    pub textures: MediumTextures,
    pub majorant_grid: wgpu::Buffer,
    fire_ramp: wgpu::Buffer,
    /// What the ramp is multiplied by, where it is seen and where it lights smoke. None without fire.
    pub glow_gains: Option<Vec2>,
    /// Across the whole lattice, in working voxels. Unlike the grid, it is the same in every frame.
    pub diagonal: f32,
}

/// Holds the memory behind a `Medium`.
#[derive(Default)]
pub struct MediumBuilder {
    textures: Option<MediumTextures>,
    maxima: ScratchBuffer,
    majorant_grid: ScratchBuffer,
    prefix_sums: ScratchBuffer,
    /// What it was made for, its colours and its gain.
    fire_ramp: Option<(Fire, wgpu::Buffer, f32)>,
}

impl Medium {
    /// Runs a kernel that imports `bake/medium`.
    pub fn run(&self, batch: &mut Batch, kernel: &str, threads: UVec3, others: &Bindings) {
        let own: &Bindings = &[
            ("medium", &batch.uniform(&self.parameters)),
            ("properties", &self.textures.properties),
            ("optical_depth_a", &self.textures.optical_depth_a),
            ("optical_depth_b", &self.textures.optical_depth_b),
            ("majorant_grid", &self.majorant_grid),
            ("fire_ramp", &self.fire_ramp),
        ];
        batch.run(kernel, threads, &[own, others].concat());
    }
}

impl MediumBuilder {
    pub fn build(
        &mut self,
        batch: &mut Batch,
        frame: &Frame,
        grid: &WorkingGrid,
        look: &Look,
        extinction: Extinction,
        sun: Option<SunMarch>,
    ) -> Result<Medium> {
        let gpu = &batch.gpu().clone();
        let aligned = if grid.resampled { WorkingGrid::around(frame, Quat::IDENTITY, 1) } else { *grid };
        let texture_size = texture_size(&frame.lattice, grid, &aligned);
        let block = majorant_grid::block_side(&frame.lattice, grid);
        let blocks = grid.size / block;
        check_fits(gpu, &frame.lattice, texture_size, 4 * optical_depth::prefix_sum_count(grid.size, blocks))?;

        let (fire_ramp, gain) = self.fire_ramp(gpu, &look.fire);
        let medium = Medium {
            parameters: MediumParameters {
                size: grid.size,
                block,
                blocks,
                albedo: look.albedo,
                texel: texture_size.as_vec3().recip(),
                anisotropy: look.anisotropy,
                sun: sun.map_or(Vec3::NEG_Y, |sun| sun.towards),
                shadow_density: look.shadow_density,
            },
            textures: self.textures(gpu, texture_size)?,
            majorant_grid: self.majorant_grid.with_words(gpu, "majorant grid", blocks.as_u64vec3().element_product()),
            fire_ramp,
            glow_gains: frame.has_fire().then_some(gain * Vec2::new(1.0, look.fire.light)),
            diagonal: frame.lattice.extent().length() / grid.voxel + 4.0 * BRICK as f32,
        };
        fill(batch, &medium.textures, frame, [&aligned, grid], look, extinction)?;
        majorant_grid::build(batch, &medium, &mut self.maxima);
        optical_depth::build(batch, &medium, &mut self.prefix_sums, sun)?;
        Ok(medium)
    }

    fn textures(&mut self, gpu: &Gpu, size: UVec3) -> Result<MediumTextures> {
        if self.textures.take_if(|textures| textures.properties.size() != size).is_some() {
            // The old ones are freed only when the work that reads them is done.
            gpu.finish()?;
        }
        let textures = self.textures.get_or_insert_with(|| MediumTextures {
            properties: gpu.texture_3d("medium properties", size, HALF4),
            optical_depth_a: gpu.texture_3d("optical depth a", size, HALF4),
            optical_depth_b: gpu.texture_3d("optical depth b", size, HALF4),
        });
        gpu.check()?;
        Ok(textures.clone())
    }

    fn fire_ramp(&mut self, gpu: &Gpu, fire: &Fire) -> (wgpu::Buffer, f32) {
        self.fire_ramp.take_if(|(made_for, ..)| made_for != fire);
        let (_, buffer, gain) = self.fire_ramp.get_or_insert_with(|| {
            let ramp = FireRamp::of(fire);
            (fire.clone(), gpu.buffer_from("fire ramp", &ramp.colours), ramp.gain)
        });
        (buffer.clone(), *gain)
    }
}

/// It moves in large steps, so that the textures are seldom replaced, and it follows from the frame alone, because a
/// sampler's rounding depends on it.
fn texture_size(lattice: &Lattice, grid: &WorkingGrid, aligned: &WorkingGrid) -> UVec3 {
    let whole = lattice.bricks() * BRICK + BRICK;
    let steps = if grid.resampled { 6 } else { 4 };
    let step = (whole.max_element() * grid.refinement / steps).clamp(16, 136);
    let rounded = grid.size.max(aligned.size).map(|side| side.next_multiple_of(step));
    if grid.resampled { rounded } else { rounded.min(whole).max(grid.size) }
}

fn check_fits(gpu: &Gpu, lattice: &Lattice, texture_size: UVec3, buffer_bytes: u64) -> Result<()> {
    let too_long = f64::from(texture_size.max_element()) / f64::from(gpu.device.limits().max_texture_dimension_3d);
    let excess = too_long.powi(3).max(buffer_bytes as f64 / gpu.largest_buffer() as f64);
    ensure!(
        excess <= 1.0,
        "lighting {} by {} by {} voxels is more than {} can do. Resolution {} would fit",
        texture_size.x,
        texture_size.y,
        texture_size.z,
        gpu.name(),
        lattice.resolution_to_shrink(excess)
    );
    Ok(())
}
