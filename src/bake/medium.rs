//! Turns a frame into what the tracer reads: fields, majorants, and the optical depth to each light.

use anyhow::{Result, ensure};
use glam::{Quat, UVec3, Vec2, Vec3};

use super::fire::Ramp;
use super::grid::Grid;
use super::{Extinction, Scratch, hand_over};
use crate::gpu::{Batch, Bind, Bindings, Gpu, HALF4, Texture};
use crate::gpu_struct;
use crate::preset::look::{Density, Fire, Look};
use crate::volume::{BRICK, Frame, Lattice};

/// The levels of `shaders/bake/regions.wgsl`.
const REGION_LEVELS: u64 = 5;
/// Lattices up to this side get blocks of half a brick, whose majorants fit their thicker voxels better.
const SMALL_LATTICE: u32 = 160;
/// Voxels whose depths are written in one submission: to the six lights, and by a march towards a sun.
const SLAB_VOXELS: [u32; 2] = [1 << 25, 1 << 21];

gpu_struct! {
    pub struct Remap in "bake/remap" {
        sharpen: f32,
        floor: f32,
        ceiling: f32,
        curve: f32,
    }
}

gpu_struct! {
    pub struct Substance in "bake/fill" {
        remap: Remap,
        smoke: f32,
        flame: f32,
        soot: f32,
        embers: f32,
        cold: f32,
        warming: f32,
    }
}

gpu_struct! {
    pub struct MediumShape in "bake/medium" {
        size: UVec3,
        block: u32,
        blocks: UVec3,
        albedo: f32,
        texel: Vec3,
        anisotropy: f32,
        sun: Vec3,
        _padding: u32,
    }
}

gpu_struct! {
    pub struct Slab in "bake/depths" {
        first: u32,
        stride_growth: f32,
    }
}

impl Remap {
    pub fn of(density: &Density) -> Self {
        let Density { sharpen, floor, ceiling, curve } = *density;
        Self { sharpen, floor, ceiling: ceiling.unwrap_or(f32::MAX), curve }
    }
}

/// A sun from any direction, in the place of the bottom light.
#[derive(Clone, Copy)]
pub struct Beam {
    /// A unit vector in the grid's space.
    pub towards: Vec3,
    /// Above 0, shadows are quicker to find, and rougher far from their cause.
    pub stride_growth: f32,
}

/// A prepared frame. It is good until the next one is prepared.
pub struct Medium {
    pub shape: MediumShape,
    /// Fields, then the two textures of depths.
    textures: [Texture; 3],
    regions: wgpu::Buffer,
    ramp: wgpu::Buffer,
    /// What the ramp is multiplied by, where it is seen and where it lights smoke. None without fire.
    pub glow_gains: Option<Vec2>,
    /// Across the whole lattice, in working voxels. Unlike the grid, it is the same in every frame.
    pub diagonal: f32,
}

/// The memory behind a `Medium`.
#[derive(Default)]
pub struct Stores {
    textures: Option<[Texture; 3]>,
    peaks: Scratch,
    regions: Scratch,
    walls: Scratch,
    ramp: Option<(Fire, wgpu::Buffer, f32)>,
}

impl Medium {
    /// Runs a kernel that imports `bake/medium`.
    pub fn run(&self, batch: &mut Batch, kernel: &str, threads: UVec3, others: &Bindings) {
        let shape = batch.uniform(&self.shape);
        let [fields, a, b] = &self.textures;
        let own: [(&str, &dyn Bind); 6] = [
            ("medium", &shape),
            ("fields", fields),
            ("depths_a", a),
            ("depths_b", b),
            ("regions", &self.regions),
            ("ramp", &self.ramp),
        ];
        batch.run(kernel, threads, &[&own, others].concat());
    }
}

impl Stores {
    pub fn prepare(
        &mut self,
        batch: &mut Batch,
        frame: &Frame,
        grid: &Grid,
        look: &Look,
        extinction: Extinction,
        beam: Option<Beam>,
    ) -> Result<Medium> {
        let gpu = &batch.gpu().clone();
        let source = if grid.resampled { Grid::around(frame, Quat::IDENTITY, 1) } else { *grid };
        let room = room_for(&frame.lattice, grid, &source);
        let block = if frame.lattice.size.max_element() * grid.refinement <= SMALL_LATTICE { BRICK / 2 } else { BRICK };
        let blocks = grid.size / block;
        let block_count = blocks.as_u64vec3().element_product();
        let voxel_count = grid.size.as_u64vec3().element_product();
        let wall_count = (voxel_count / grid.size.as_u64vec3() * (blocks + 1).as_u64vec3()).element_sum();
        check_fits(gpu, &frame.lattice, room, 4 * wall_count)?;

        let (ramp, gain) = self.ramp(gpu, &look.fire);
        let medium = Medium {
            shape: MediumShape {
                size: grid.size,
                block,
                blocks,
                albedo: look.albedo,
                texel: room.as_vec3().recip(),
                anisotropy: look.anisotropy,
                sun: beam.map_or(Vec3::NEG_Y, |beam| beam.towards),
                _padding: 0,
            },
            textures: self.textures(gpu, room)?,
            regions: self.regions.holding(gpu, "regions", block_count),
            ramp,
            glow_gains: frame.fire.then_some(gain * Vec2::new(1.0, look.fire.light)),
            diagonal: frame.lattice.extent().length() / grid.voxel + 4.0 * BRICK as f32,
        };
        fill(batch, &medium, frame, [&source, grid], look, extinction)?;
        let peaks = self.peaks.holding(gpu, "peaks", REGION_LEVELS * block_count);
        let walls = self.walls.holding(gpu, "walls", wall_count);
        batch.clear(&peaks);
        let written: &Bindings = &[("peaks", &peaks), ("chosen", &medium.regions), ("walls", &walls)];
        medium.run(batch, "bake/regions:measure", blocks.with_z(grid.size.z), written);
        medium.run(batch, "bake/regions:spread", blocks, written);
        medium.run(batch, "bake/regions:choose", blocks, written);
        medium.run(batch, "bake/depths:sum_blocks", UVec3::splat(grid.size.max_element()).with_z(3), written);
        write_depths(batch, &medium, &walls, beam)?;
        Ok(medium)
    }

    fn textures(&mut self, gpu: &Gpu, size: UVec3) -> Result<[Texture; 3]> {
        if self.textures.take_if(|textures| textures[0].size() != size).is_some() {
            // The old ones are freed only when the work that reads them is done.
            gpu.finish()?;
        }
        let create = || ["fields", "depths a", "depths b"].map(|label| gpu.texture_3d(label, size, HALF4));
        let textures = self.textures.get_or_insert_with(create).clone();
        gpu.check()?;
        Ok(textures)
    }

    fn ramp(&mut self, gpu: &Gpu, fire: &Fire) -> (wgpu::Buffer, f32) {
        self.ramp.take_if(|(made_for, ..)| made_for != fire);
        let (_, buffer, gain) = self.ramp.get_or_insert_with(|| {
            let ramp = Ramp::of(fire);
            (fire.clone(), gpu.buffer_from("fire ramp", &ramp.colours), ramp.gain)
        });
        (buffer.clone(), *gain)
    }
}

/// The textures' size. It moves in large steps, so that they are seldom replaced, and it follows from the frame alone,
/// because a sampler's rounding depends on it.
fn room_for(lattice: &Lattice, grid: &Grid, source: &Grid) -> UVec3 {
    let whole = lattice.bricks() * BRICK + BRICK;
    let step = (whole.max_element() * grid.refinement / if grid.resampled { 6 } else { 4 }).clamp(16, 136);
    let room = grid.size.max(source.size).map(|side| side.next_multiple_of(step));
    if grid.resampled { room } else { room.min(whole).max(grid.size) }
}

fn check_fits(gpu: &Gpu, lattice: &Lattice, room: UVec3, buffer_bytes: u64) -> Result<()> {
    let too_long = f64::from(room.max_element()) / f64::from(gpu.device.limits().max_texture_dimension_3d);
    let excess = too_long.powi(3).max(buffer_bytes as f64 / gpu.largest_buffer() as f64);
    ensure!(
        excess <= 1.0,
        "lighting {} by {} by {} voxels is more than {} can do. Resolution {} would fit",
        room.x,
        room.y,
        room.z,
        gpu.name(),
        lattice.resolution_to_shrink(excess)
    );
    Ok(())
}

/// Applies the look on the lattice's own voxels, and resamples the result if the grid has others.
fn fill(
    batch: &mut Batch,
    medium: &Medium,
    frame: &Frame,
    [source, grid]: [&Grid; 2],
    look: &Look,
    extinction: Extinction,
) -> Result<()> {
    let Fire { soot, embers, cold, hot, .. } = look.fire;
    let (smoke, flame) = (extinction.smoke * grid.voxel, extinction.flame * grid.voxel);
    let substance = Substance {
        remap: Remap::of(&look.density),
        smoke,
        flame,
        soot,
        embers,
        cold,
        warming: 1.0 / (hot - cold).max(1e-4),
    };
    let [fields, spare, _] = &medium.textures;
    let bound = frame.bind(batch)?;
    let bindings: &Bindings = &[
        ("frame", &bound.shape),
        ("frame_table", &bound.table),
        ("frame_voxels", &bound.voxels),
        ("placement", &batch.uniform(&source.in_lattice())),
        ("substance", &batch.uniform(&substance)),
        ("filled", if grid.resampled { spare } else { fields }),
    ];
    batch.run(if look.density.sharpen > 0.0 { "bake/fill:sharpen" } else { "bake/fill:plain" }, source.size, bindings);
    if grid.resampled {
        let placement = batch.uniform(&grid.in_grid(source));
        batch.run("bake/fill:resample", grid.size, &[("placement", &placement), ("source", spare), ("filled", fields)]);
    }
    Ok(())
}

fn write_depths(batch: &mut Batch, medium: &Medium, walls: &wgpu::Buffer, beam: Option<Beam>) -> Result<()> {
    let size = medium.shape.size;
    let [_, a, b] = &medium.textures;
    let kernel = if beam.is_some() { "bake/depths:five_and_sun" } else { "bake/depths:six" };
    let layers = (SLAB_VOXELS[usize::from(beam.is_some())] / (size.x * size.y)).max(1).next_multiple_of(BRICK);
    for first in (0..size.z).step_by(layers as usize) {
        if first > 0 {
            hand_over(batch)?;
        }
        let slab = batch.uniform(&Slab { first, stride_growth: beam.map_or(0.0, |beam| beam.stride_growth) });
        let bindings: &Bindings = &[("slab", &slab), ("walls", walls), ("written_a", a), ("written_b", b)];
        medium.run(batch, kernel, size.with_z(layers.min(size.z - first)), bindings);
    }
    Ok(())
}
