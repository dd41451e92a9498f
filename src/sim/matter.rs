//! The matter half of a step: density, temperature, fuel and flame, on the bricks that they can reach.

use super::carry::Carried;
use super::stamps::Outline;
use crate::gpu::{Batch, Bind, Bindings, Gpu, HALF4, Texture};
use crate::gpu_struct;
use crate::volume::{BRICK, BrickList, Lattice};

gpu_struct! {
    struct Activation in "sim/activate" {
        reach: i32,
        sources: u32,
    }
}

gpu_struct! {
    pub struct Transport in "sim/matter" {
        colliders: Outline,
carried: Carried,
        share: f32,
        reach: f32,
        sources: u32,
        swirl: f32,
        frequency: f32,
        swell: f32,
        fine: f32,
_padding: u32,
    }
}

pub struct Matter {
    lattice: Lattice,
    /// How many bricks matter may cross in a step.
    reach: u32,
    current: Texture,
    guess: Texture,
    /// The result of the last transport, until that is kept.
    pub next: Texture,
    pub list: BrickList,
    occupied: wgpu::Buffer,
    next_occupied: wgpu::Buffer,
    was_wanted: wgpu::Buffer,
}

impl Matter {
    /// `travel` is how far a step is meant to move matter, in voxels.
    pub fn new(gpu: &Gpu, lattice: &Lattice, travel: f32) -> Self {
        let field = || gpu.texture_3d("matter", lattice.size, HALF4);
        let flags = |label| gpu.buffer(label, 4 * lattice.brick_count() as u64);
        Self {
            lattice: *lattice,
            reach: ((1.15 * travel + 1.0) / BRICK as f32).ceil() as u32,
            current: field(),
            guess: field(),
            next: field(),
            list: BrickList::empty(gpu, lattice),
            occupied: flags("occupied bricks"),
            next_occupied: flags("occupied bricks"),
            was_wanted: flags("wanted bricks"),
        }
    }

    pub fn bindings(&self) -> [(&'static str, &dyn Bind); 2] {
        [("matter", &self.current), ("occupied", &self.occupied)]
    }

    /// In voxels, leaving one for the blend between neighbours.
    pub fn furthest_travel(&self) -> f32 {
        (self.reach * BRICK - 1) as f32
    }

    /// Lists the bricks of the coming step.
    pub fn activate(&self, batch: &mut Batch, sources: u32, step: &Bindings) {
        let activation = batch.uniform(&Activation { reach: self.reach as i32, sources });
        let own: &Bindings =
            &[("activation", &activation), ("was_wanted", &self.was_wanted), ("list_out", &self.list.0)];
        self.list.clear(batch);
        batch.run("sim/activate", self.lattice.bricks(), &[step, own].concat());
    }

    /// Takes the step, or a share of it, into `next`. The state stays as it is until `keep`.
    pub fn transport(&self, batch: &mut Batch, transport: &Transport, step: &Bindings) {
        let [predict, correct] = if transport.swirl > 0.0 || transport.swell > 0.0 {
            ["sim/matter:predict_detailed", "sim/matter:correct_detailed"]
        } else {
            ["sim/matter:predict", "sim/matter:correct"]
        };
        let transport = batch.uniform(transport);
        let own: &Bindings = &[
            ("transport", &transport),
            ("list", &self.list.0),
            ("guess", &self.guess),
            ("occupied_out", &self.next_occupied),
        ];
        batch.clear(&self.next_occupied);
        batch.run_indirect(predict, &self.list.0, &[step, own, &[("matter_out", &self.guess)]].concat());
        batch.run_indirect(correct, &self.list.0, &[step, own, &[("matter_out", &self.next)]].concat());
    }

    pub fn keep(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
        std::mem::swap(&mut self.occupied, &mut self.next_occupied);
    }
}
