//! The scalar fields' half of a step: density, temperature, fuel and flame, on the bricks that they can reach.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::active_bricks::ActiveBricks;
use super::advected_coordinates::AdvectedBlend;
use super::domain::Domain;
use super::primitives::PrimitiveRange;
use crate::gpu::{Batch, Bind, BindingSet, Bindings, Gpu, HALF4, Texture};
use crate::preset::simulation::Simulation;
use crate::volume::{BRICK, Lattice};
use crate::{gpu_const, gpu_struct};

/// In voxels. Finer swirls are enlarged to this and weakened, since they would only blur the smoke and cool the fire.
const LEAST_PATTERN: f32 = 3.0;
/// The strength of each octave of the detail, beside the one before.
const OCTAVE_GAIN: f32 = 0.8;
/// The resolution at which the surface swells at the stated speed.
const SWELL_RESOLUTION: f32 = 320.0;

gpu_const! {
    /// How much finer each octave of the detail is. One fades out as it nears a voxel's size.
    const LACUNARITY: f32 = 2.3, in "sim/scalars";
}

gpu_struct! {
    pub struct Advection in "sim/scalars" {
        colliders: PrimitiveRange,
        blend: AdvectedBlend,
        octave_weights: Vec4,
        share: f32,
        reach: f32,
        emitters: u32,
        deposit_words: u32,
        swirl: f32,
        frequency: f32,
        swell: f32,
        old_swirl: f32,
        old_ages: Vec2,
        old_swell: f32,
        old_diffusion: f32,
        tearing: f32,
        _padding: [u32; 3],
    }
}

/// A turbulent surface has a fractal dimension of 7/3, so a coarse grid resolves less of its area. As a flame front does
/// in a large-eddy simulation, it moves this many times faster to make up for that.
fn wrinkling(resolution: u32) -> f32 {
    (SWELL_RESOLUTION / resolution as f32).cbrt()
}

impl Advection {
    /// A whole step's detail and ageing, with no bodies.
    pub fn new(settings: &Simulation, domain: &Domain, seed: u32, during: &Range<f32>) -> Self {
        let (Simulation { detail, age, .. }, time, voxel) = (settings, during.end, domain.scalar_grid.voxel);
        let pattern_size = detail.size.max(LEAST_PATTERN * voxel);
        let weight = |octave: i32| {
            let resolved = (detail.size / (LACUNARITY.powi(octave) * voxel) - 1.0).clamp(0.0, 1.0);
            if octave < detail.octaves as i32 { OCTAVE_GAIN.powi(octave) * resolved } else { 0.0 }
        };
        Self {
            blend: AdvectedBlend::new(detail, domain, seed, during),
            octave_weights: Vec4::new(1.0, weight(1), weight(2), weight(3)),
            share: 1.0,
            swirl: detail.swirl.at(time) * detail.size / pattern_size,
            frequency: 1.0 / pattern_size,
            swell: detail.swell.at(time) * wrinkling(domain.scalar_grid.size.max_element()),
            old_swirl: age.swirl.at(time) * detail.size / pattern_size,
            old_ages: Vec2::new(age.from, age.to.max(age.from + 1e-3)),
            old_swell: age.swell,
            tearing: age.tearing,
            old_diffusion: (age.diffusion.at(time) / voxel).powi(2),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

pub struct ScalarFields {
    /// Whether the kernels with fine detail run.
    has_detail: bool,
    /// How many bricks smoke may cross in a step.
    reach: u32,
    current: Texture,
    pub(super) predictor: Texture,
    /// The result of the last advection, until that is committed.
    pub next: Texture,
    pub bricks: ActiveBricks,
    occupied: wgpu::Buffer,
    next_occupied: wgpu::Buffer,
}

impl ScalarFields {
    /// `travel` is how far a step is meant to move smoke, in voxels.
    pub fn new(gpu: &Gpu, lattice: &Lattice, travel: f32, has_detail: bool) -> Self {
        let field = || gpu.texture_3d("scalars", lattice.size, HALF4);
        let flags = |label| gpu.buffer(label, 4 * lattice.brick_count() as u64);
        Self {
            has_detail,
            reach: ((1.15 * travel + 1.0) / BRICK as f32).ceil() as u32,
            current: field(),
            predictor: field(),
            next: field(),
            bricks: ActiveBricks::new(gpu, lattice),
            occupied: flags("occupied bricks"),
            next_occupied: flags("occupied bricks"),
        }
    }

    pub fn bind(&self, set: &mut BindingSet) {
        set.add("scalars", &self.current);
        set.add("occupied", &self.occupied);
    }

    /// The result of the last advection, in the place of the state.
    pub fn result_bindings(&self) -> [(&'static str, &dyn Bind); 2] {
        [("scalars", &self.next), ("occupied", &self.next_occupied)]
    }

    /// In voxels, leaving one for the blend between neighbours.
    pub fn furthest_travel(&self) -> f32 {
        (self.reach * BRICK - 1) as f32
    }

    /// Lists the bricks of the coming step.
    pub fn activate(&self, batch: &mut Batch, emitters: u32, step: &Bindings) {
        self.bricks.update(batch, self.reach, emitters, step);
    }

    /// Takes the step, or a share of it, into `next`. The state stays as it is until `commit`.
    pub fn advect(&self, batch: &mut Batch, advection: &Advection, step: &Bindings) {
        let [predict, correct] = if self.has_detail {
            ["sim/scalars:predict_detailed", "sim/scalars:correct_detailed"]
        } else {
            ["sim/scalars:predict", "sim/scalars:correct"]
        };
        let advection = batch.uniform(advection);
        let own: &Bindings = &[
            ("advection", &advection),
            ("list", &self.bricks.list.0),
            ("predictor", &self.predictor),
            ("occupied_out", &self.next_occupied),
        ];
        batch.clear(&self.next_occupied);
        batch.run_indirect(predict, &self.bricks.list.0, &[step, own, &[("scalars_out", &self.predictor)]].concat());
        batch.run_indirect(correct, &self.bricks.list.0, &[step, own, &[("scalars_out", &self.next)]].concat());
    }

    pub fn commit(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
        std::mem::swap(&mut self.occupied, &mut self.next_occupied);
    }
}
