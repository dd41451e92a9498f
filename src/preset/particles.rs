//! Particles that an emitter gives birth to. Curves "over life" run from 0 at birth to 1 at death.

use super::schema::{choice, section};
use super::{Curve, flat};

/// Of one emitter, alive at once.
pub const PARTICLE_LIMIT: u32 = 4_000_000;

section! {
    /// They are born inside the emitter's shape, and carry its smoke, heat and fuel.
    pub struct EmitterParticles {
        /// How they move.
        motion: ParticleMotion = ParticleMotion::default() => main();
        /// How many are born in one burst.
        count: u32 = 2000 => range(0.0, PARTICLE_LIMIT as f64).usual(0.0, 100_000.0).main();
        /// When the burst begins.
        start: f32 = 0.0 => unit("s").range(-1e3, 1e3).usual(0.0, 2.0);
        /// How long the burst lasts.
        stagger: f32 = 0.05 => unit("s").range(0.0, 1e3).usual(0.0, 0.5);
        /// How many are born each second, besides the burst.
        rate: Curve = flat(0.0) => unit("/s").range(0.0, 1e8).usual(0.0, 100_000.0).main();
        /// How long the longest-lived one lasts.
        life: f32 = 1.0 => unit("s").range(0.001, 600.0).usual(0.1, 5.0).main();
        /// Of the largest. One that is smaller than a voxel is as wide as a voxel, and fainter.
        radius: f32 = 0.01 => unit("m").range(1e-6, 100.0).usual(0.001, 0.3).main();
        /// How much smaller and shorter-lived the others may be. Most are among the smallest.
        variation: f32 = 0.6 => range(0.0, 0.99);
        /// Scales the radius, over life.
        size_over_life: Curve = flat(1.0) => over_share().unit("×").range(0.0, 20.0).usual(0.0, 3.0);
        /// How strongly the particle itself shows, over life: as grit, as a spark, or as part of a sheet of smoke.
        density_over_life: Curve = Curve::Keys(vec![(0.6, 1.0), (1.0, 0.0)]) => over_share().unit("×").range(0.0, 1e4).usual(0.0, 10.0).main();
    }

    pub struct Ballistic {
        /// Of the fastest, on top of the emitter's own velocity.
        speed: f32 = 8.0 => unit("m/s").range(0.0, 1e3).usual(0.0, 60.0).main();
        /// How much slower the others may be.
        speed_variation: f32 = 0.7 => range(0.0, 1.0);
        /// The least angle between a throw and the emitter's own y axis.
        hollow: f32 = 0.0 => unit("°").range(0.0, 180.0);
        /// The greatest angle between a throw and the emitter's own y axis.
        spread: f32 = 45.0 => unit("°").range(0.0, 180.0).main();
        /// Gathers the throws into this many spikes. At 0 they are spread evenly.
        jets: u32 = 0 => range(0.0, 10_000.0).usual(0.0, 60.0).main();
        /// How far a spike fans out.
        jet_width: f32 = 6.0 => unit("°").range(0.0, 90.0).usual(0.0, 20.0);
        /// Pulls them down.
        gravity: f32 = 9.8 => unit("m/s²").range(-1e3, 1e3).usual(0.0, 20.0);
        /// How quickly the largest take on the air's velocity. Smaller ones do so sooner.
        drag: f32 = 1.0 => unit("/s").range(0.0, 1e3).usual(0.0, 10.0).main();
        /// Further drag for each m/s of speed, which brakes a violent throw and still lets it fall.
        drag_by_speed: f32 = 0.0 => unit("/m").range(0.0, 1e3).usual(0.0, 2.0);
        /// The share of its speed that one keeps when it hits a closed floor or a collider.
        bounce: f32 = 0.3 => range(0.0, 1.0);
        /// Draws each as a lopsided chunk that tumbles. At 0 it is a ball.
        lumpiness: f32 = 0.0 => range(0.0, 1.0);
        /// The share of the emitter's smoke, heat and fuel that one leaves along its path, over life.
        trail_over_life: Curve = Curve::Keys(vec![(0.0, 1.0), (1.0, 0.0)]) => over_share().unit("×").range(0.0, 100.0).usual(0.0, 2.0).main();
    }

    pub struct Tracer {
        /// Swirls of their own, finer than the flow.
        swirl: Curve = flat(0.0) => unit("m/s").range(0.0, 500.0).usual(0.0, 2.0).main();
        /// Of those swirls.
        swirl_size: f32 = 0.1 => unit("m").range(0.001, 1e3).usual(0.01, 1.0);
        /// How far they scatter in a second, which softens old sheets.
        diffusion: f32 = 0.0 => unit("m").range(0.0, 100.0).usual(0.0, 0.1).main();
        /// How fast they sink through the air.
        settling: f32 = 0.0 => unit("m/s").range(-100.0, 100.0).usual(0.0, 2.0);
    }
}

choice! {
    pub enum ParticleMotion {
        /// They are thrown, and leave trails in the smoke: debris, grit and sparks.
        Ballistic(Ballistic),
        /// They ride the flow, and keep sheets and filaments that the grid would blur.
        Tracer(Tracer),
    }
}

impl EmitterParticles {
    /// Whether they leave anything in the simulation.
    pub fn leave_trails(&self) -> bool {
        matches!(&self.motion, ParticleMotion::Ballistic(ballistic) if !ballistic.trail_over_life.is_zero())
    }

    /// Whether they show in frames themselves.
    pub fn are_drawn(&self) -> bool {
        !self.density_over_life.is_zero()
    }
}
