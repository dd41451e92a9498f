//! The velocity half of a step: forces, advection, colliders, projection.

use glam::UVec3;

use super::grid::Grid;
use super::pressure::Pressure;
use super::scene::Scene;
use crate::gpu::{Batch, Bind, Bindings, Gpu, HALF4, Readback, Texture};
use crate::gpu_struct;

gpu_struct! {
    struct Blow in "sim/blow" {
        first_cell: UVec3,
        source: u32,
    }
}

pub struct Air {
    grid: Grid,
    obstructed: bool,
    /// Staggered, and reflected after every other step.
    pub(super) velocity: Texture,
    /// Staggered scratch. The second also holds the spin while forces are added up.
    pub(super) spares: [Texture; 2],
    /// At cell centres, and free of divergence.
    pub flow: Texture,
    coarse_matter: Texture,
    pushes: wgpu::Buffer,
    top_speed: wgpu::Buffer,
    pressure: Pressure,
}

impl Air {
    pub fn new(gpu: &Gpu, grid: &Grid, obstructed: bool) -> Self {
        let cells = grid.cells.size;
        let staggered = || gpu.texture_3d("velocity", cells + 1, HALF4);
        Self {
            grid: *grid,
            obstructed,
            velocity: staggered(),
            spares: [staggered(), staggered()],
            flow: gpu.texture_3d("flow", cells, HALF4),
            coarse_matter: gpu.texture_3d("coarse matter", cells, HALF4),
            pushes: gpu.buffer("pushes", 8 * u64::from(cells.element_product())),
            top_speed: gpu.buffer("top speed", 4),
            pressure: Pressure::new(gpu, grid, obstructed),
        }
    }

    /// Adds up what buoyancy, the forces and the emitters do in each cell.
    pub fn gather_pushes(&self, batch: &mut Batch, scene: &Scene, step: &Bindings) {
        let cells = self.grid.cells.size;
        let masks = batch.gpu().buffer_from("masks", &scene.masks);
        let own: &Bindings = &[
            ("pushes", &self.pushes),
            ("masks", &masks),
            // The pressure solve has no use for it yet.
            ("weights", &self.pressure.finest().inflow),
            ("coarse_matter", &self.coarse_matter),
            ("coarse_out", &self.coarse_matter),
            ("spins", &self.spares[1]),
            ("spins_out", &self.spares[1]),
        ];
        batch.run("sim/buoyancy", cells, &[step, own].concat());
        for (kernels, push) in &scene.pushes {
            let force = batch.uniform(push);
            let weighing = (push.first_mask < push.end_mask).then_some(&"sim/forces:weigh");
            for kernel in weighing.into_iter().chain(*kernels) {
                batch.run(kernel, cells, &[step, own, &[("force", &force)]].concat());
            }
        }
        for (source, emitter) in (0..).zip(&scene.sources) {
            if let Some((first_cell, size)) = emitter.cells_blown(&self.grid) {
                let blow = batch.uniform(&Blow { first_cell, source });
                batch.run("sim/blow", size, &[step, own, &[("blow", &blow)]].concat());
            }
        }
    }

    /// Applies the pushes and carries the velocity along itself, into the first spare.
    pub fn advect(&self, batch: &mut Batch, scene: &Scene, step: &Bindings) {
        let faces = self.grid.cells.size + 1;
        let colliders = batch.uniform(&scene.colliders);
        let mut run = |kernel: &str, from: &Texture, to: &Texture| {
            let own: &Bindings = &[
                ("velocity", from),
                ("velocity_out", to),
                ("guess", &self.velocity),
                ("pushes", &self.pushes),
                ("colliders", &colliders),
                ("openness", &self.pressure.finest().openness),
            ];
            batch.run(kernel, faces, &[step, own].concat());
        };
        // With colliders there is one more hop, so the spares change places.
        let [first, second] = &self.spares;
        let (pushed, advected) = if self.obstructed { (first, second) } else { (second, first) };
        run("sim/velocity:accelerate", &self.velocity, pushed);
        run("sim/velocity:predict", pushed, &self.velocity);
        run("sim/velocity:correct", pushed, advected);
        if self.obstructed {
            run("sim/obstruct", advected, first);
            self.pressure.coarsen_openness(batch);
        }
    }

    /// Takes the divergence out of the first spare, which gives the new velocity and flow. Returns the top speed.
    pub fn project(&self, batch: &mut Batch, tick: &dyn Bind, cycles: u32) -> Readback<f32> {
        let (cells, finest) = (self.grid.cells.size, self.pressure.finest());
        let level = finest.uniform(batch, 0);
        let bindings: &Bindings = &[
            ("tick", tick),
            ("level", &level),
            ("pushes", &self.pushes),
            ("velocity", &self.spares[0]),
            ("velocity_out", &self.velocity),
            ("flow_out", &self.flow),
            ("pressure", &finest.pressure),
            ("inflow", &finest.inflow),
            ("openness", &finest.openness),
            ("top_speed", &self.top_speed),
        ];
        batch.clear(&finest.pressure);
        batch.run("sim/project:measure", cells, bindings);
        self.pressure.solve(batch, cycles);
        batch.run(
            if self.obstructed { "sim/project:subtract_obstructed" } else { "sim/project:subtract" },
            cells + 1,
            bindings,
        );
        let top_speed = batch.read_buffer(&self.top_speed);
        batch.clear(&self.top_speed);
        top_speed
    }
}
