//! One emitter's particles on the GPU; see `particles.wgsl`.

use std::f32::consts::PI;
use std::ops::Range;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use glam::{Mat4, UVec3, Vec2, Vec3, Vec4};

use super::deposit::Deposit;
use super::population::Population;
use crate::gpu::{Batch, Bindings, Gpu};
use crate::preset::emitter::Emitter;
use crate::preset::particles::{EmitterParticles, ParticleMotion};
use crate::sim::RunSettings;
use crate::sim::forces::phase_of;
use crate::sim::primitives::PrimitiveRange;
use crate::sim::seed::{Stream, seed_for};
use crate::sim::step_inputs::StepInputs;
use crate::{gpu_const, gpu_struct};

/// Of a `Flight`, and of a tracer.
const FLIGHT_BYTES: u64 = 64;
const TRACER_BYTES: u64 = 16;
/// Threads for one particle, and for one kernel. Past these, a thick trail is grainy.
const MOST_FILAMENTS: f32 = 4096.0;
const MOST_THREADS: f32 = 64e6;

gpu_const! {
    const LIFE_SAMPLES: u32 = 64, in "sim/particles";
    const FILAMENT_DENSITY: f32 = 2.0, in "sim/splat";
}

gpu_struct! {
    struct ParticleParameters in "sim/particles" {
        colliders: PrimitiveRange,
        rotation: [Vec4; 3],
        levels: Vec3,
        emitter: u32,
        first: u32,
        first_newborn: u32,
        end: u32,
        capacity: u32,
        during: Vec2,
        births: Vec2,
        seed: u32,
        life: f32,
        radius: f32,
        variation: f32,
        shutter: f32,
        weight: f32,
        gravity: f32,
        drag: f32,
        launch: Vec4,
        jets: u32,
        jet_width: f32,
        bounce: f32,
        inherit: f32,
        swirl: Vec4,
        drag_by_speed: f32,
        lumpiness: f32,
        _padding: [u32; 2],
    }
}

gpu_struct! {
    struct SplatGrid in "sim/splat" {
        origin: Vec3,
        voxel: f32,
        size: UVec3,
        filaments: u32,
    }
}

gpu_struct! {
    struct ParticleCoupling in "sim/particle_velocity" {
        grip: f32,
        expansion: f32,
    }
}

pub struct ParticleSystem {
    /// Among the simulation's emitters.
    index: usize,
    emitter: Emitter,
    settings: EmitterParticles,
    population: Population,
    /// For the whole of the pending step.
    parameters: ParticleParameters,
    states: wgpu::Buffer,
    over_life: wgpu::Buffer,
}

impl ParticleSystem {
    pub fn new(
        gpu: &Gpu,
        index: usize,
        emitter: &Emitter,
        settings: &EmitterParticles,
        run: RunSettings,
        longest_step: f32,
    ) -> Result<Self> {
        let population = Population::new(settings, &emitter.strength, run.resolution, longest_step)?;
        let (bytes, trail) = match &settings.motion {
            ParticleMotion::Ballistic(ballistic) => (FLIGHT_BYTES, Some(&ballistic.trail_over_life)),
            ParticleMotion::Tracer(_) => (TRACER_BYTES, None),
        };
        let (capacity, fitting) = (u64::from(population.capacity), gpu.largest_buffer() / bytes);
        ensure!(capacity <= fitting, "{capacity} would be alive at once, and {} holds {fitting}", gpu.name());
        let sample = |index: u32| {
            let share = index as f32 / (LIFE_SAMPLES - 1) as f32;
            let trail = trail.map_or(0.0, |curve| curve.at(share));
            Vec4::new(settings.size_over_life.at(share), settings.density_over_life.at(share), trail, 0.0)
        };
        Ok(Self {
            index,
            emitter: emitter.clone(),
            settings: settings.clone(),
            parameters: ParticleParameters {
                seed: seed_for(run.seed, Stream::Particles, index) as u32,
                ..Zeroable::zeroed()
            },
            states: gpu.buffer("particles", bytes * capacity),
            over_life: gpu.buffer_from("curves over life", &(0..LIFE_SAMPLES).map(sample).collect::<Vec<_>>()),
            population,
        })
    }

    /// Gives birth to a step's particles, and works out the ballistic ones' paths through it.
    pub fn begin_step(&mut self, batch: &mut Batch, inputs: &StepInputs, during: &Range<f32>, step: &Bindings) {
        let time = during.start.midpoint(during.end);
        let nursery = inputs.particle_emitters.iter().find(|(index, _)| *index == self.index).map(|(_, slot)| *slot);
        self.population.advance(&self.settings, nursery.map_or(0.0, |_| self.emitter.strength.at(time)), during);
        self.parameters = ParticleParameters {
            colliders: inputs.colliders,
            emitter: nursery.unwrap_or(0),
            during: Vec2::new(during.start, during.end),
            ..self.parameters_at(time)
        };
        match self.settings.motion {
            ParticleMotion::Ballistic(_) => self.run(batch, "sim/ballistic:fly", self.population.alive(), step),
            ParticleMotion::Tracer(_) => self.run(batch, "sim/tracers:spawn", self.population.newborn(), step),
        }
    }

    /// Moves the tracers through the pending step.
    pub fn finish_step(&self, batch: &mut Batch, step: &Bindings) {
        if let ParticleMotion::Tracer(_) = self.settings.motion {
            self.run(batch, "sim/tracers:advect", self.population.alive(), step);
        }
    }

    /// Splats the trails of the pending step, as far as `time`.
    pub fn leave_trails(&self, batch: &mut Batch, deposit: &Deposit, time: f32, step: &Bindings) {
        if self.settings.leave_trails() {
            self.splat(batch, "sim/ballistic:leave_trail", deposit, self.parameters_until(time), step);
        }
    }

    /// Adds what the particles of the pending step do to the air to its impulses. `deposit` is on the MAC grid.
    pub fn push_air(&self, batch: &mut Batch, deposit: &Deposit, forces: &Bindings) {
        if !self.settings.leave_trails() || self.population.alive() == 0 {
            return;
        }
        self.splat(batch, "sim/ballistic:leave_momentum", deposit, self.parameters, forces);
        let Vec2 { x: start, y: end } = self.parameters.during;
        let time = start.midpoint(end);
        let grip = -(-self.emitter.grip.at(time) * (end - start)).exp_m1();
        let coupling = batch.uniform(&ParticleCoupling { grip, expansion: self.emitter.expansion.at(time) });
        let own: &Bindings = &[("coupling", &coupling)];
        batch.run("sim/particle_velocity", deposit.lattice.size, &[own, &deposit.bindings().list(), forces].concat());
        deposit.clear(batch);
    }

    /// Splats the particles themselves at `time`, smeared over `shutter` seconds.
    pub fn draw(&self, batch: &mut Batch, deposit: &Deposit, time: f32, shutter: f32, step: &Bindings) {
        let kernel = match self.settings.motion {
            ParticleMotion::Ballistic(_) => "sim/ballistic:draw",
            ParticleMotion::Tracer(_) => "sim/tracers:draw",
        };
        if self.settings.are_drawn() {
            self.splat(batch, kernel, deposit, ParticleParameters { shutter, ..self.parameters_until(time) }, step);
        }
    }

    fn parameters_until(&self, time: f32) -> ParticleParameters {
        ParticleParameters { during: self.parameters.during.with_y(time), ..self.parameters }
    }

    fn parameters_at(&self, time: f32) -> ParticleParameters {
        let Self { emitter, settings, population, .. } = self;
        let rotation = Mat4::from_quat(emitter.body.transform(time).to_scale_rotation_translation().1);
        let shared = ParticleParameters {
            rotation: [0, 1, 2].map(|row| rotation.row(row)),
            levels: Vec3::new(emitter.smoke.at(time), emitter.heat.at(time), emitter.fuel.at(time)),
            first: population.living.start,
            first_newborn: population.first_newborn,
            end: population.living.end,
            capacity: population.capacity,
            births: population.births,
            life: settings.life,
            radius: settings.radius,
            variation: settings.variation,
            weight: population.weight,
            inherit: emitter.inherit.at(time),
            ..self.parameters
        };
        match &settings.motion {
            ParticleMotion::Ballistic(ballistic) => {
                let [inner, outer] = [ballistic.hollow, ballistic.spread].map(|angle| angle.to_radians().cos());
                ParticleParameters {
                    gravity: ballistic.gravity,
                    drag: ballistic.drag,
                    drag_by_speed: ballistic.drag_by_speed,
                    launch: Vec4::new(inner, outer, ballistic.speed, ballistic.speed_variation),
                    jets: ballistic.jets,
                    jet_width: ballistic.jet_width.to_radians(),
                    bounce: ballistic.bounce,
                    lumpiness: ballistic.lumpiness,
                    ..shared
                }
            }
            ParticleMotion::Tracer(tracer) => {
                // A swirl changes in about the time that it takes to turn.
                let phase = phase_of(0.5 * tracer.swirl.peak() / tracer.swirl_size, time);
                let swirl = Vec4::new(tracer.swirl.at(time), tracer.swirl_size.recip(), phase, tracer.diffusion);
                ParticleParameters { gravity: tracer.settling, swirl, ..shared }
            }
        }
    }

    fn run(&self, batch: &mut Batch, kernel: &str, count: u32, others: &Bindings) {
        self.dispatch(batch, kernel, UVec3::new(count, 1, 1), &self.parameters, others);
    }

    fn splat(
        &self,
        batch: &mut Batch,
        kernel: &str,
        deposit: &Deposit,
        parameters: ParticleParameters,
        step: &Bindings,
    ) {
        let (lattice, alive) = (deposit.lattice, self.population.alive());
        let radius = self.settings.radius * self.settings.size_over_life.peak() / lattice.voxel;
        let affordable = MOST_FILAMENTS.min(MOST_THREADS / alive as f32);
        let filaments = (FILAMENT_DENSITY * PI * radius * radius).min(affordable).max(1.0) as u32;
        let grid =
            batch.uniform(&SplatGrid { origin: lattice.origin, voxel: lattice.voxel, size: lattice.size, filaments });
        let own: &Bindings = &[("splat_grid", &grid)];
        self.dispatch(
            batch,
            kernel,
            UVec3::new(alive, filaments, 1),
            &parameters,
            &[own, &deposit.bindings().list(), step].concat(),
        );
    }

    fn dispatch(
        &self,
        batch: &mut Batch,
        kernel: &str,
        threads: UVec3,
        parameters: &ParticleParameters,
        others: &Bindings,
    ) {
        if threads.x > 0 {
            let parameters = batch.uniform(parameters);
            let own: &Bindings = &[
                ("particles", &parameters),
                ("flights", &self.states),
                ("tracers", &self.states),
                ("over_life", &self.over_life),
            ];
            batch.run(kernel, threads, &[own, others].concat());
        }
    }
}
