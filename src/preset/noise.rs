//! A modelled volume that needs no solver.

use glam::Vec3;

use super::schema::section;
use super::{Curve, flat};

section! {
    /// A heap of round lobes, carved into billows by noise that rolls through it.
    pub struct NoiseVolume {
        /// Width, height and depth of its box. The middle of the floor is (0, 0, 0).
        size: Vec3 = Vec3::new(8.0, 5.0, 6.0) => unit("m").range(0.01, 1e4).usual(0.5, 100.0).main();
        /// The large lumps of its outline.
        lobes: u32 = 14 => range(1.0, 64.0).main();
        /// 0 is round all over; 1 has the flat base of a cumulus or a fog bank.
        flat_base: f32 = 0.6 => range(0.0, 1.0).main();
        /// Of the inside.
        density: Curve = flat(1.0) => range(0.0, 100.0).usual(0.0, 4.0).main();
        /// Scales the density by height: 0 is the box's floor, and 1 its ceiling. `wisps` lifts it in patches.
        density_by_height: Curve = flat(1.0) => over_share().unit("×").range(0.0, 100.0).usual(0.0, 2.0).main();
        /// How far the lobes are piled into towers of uneven height. At 0 they fill a dome.
        towers: f32 = 0.0 => range(0.0, 1.0).main();
        /// Of the largest billows.
        billow_size: f32 = 1.2 => unit("m").range(0.001, 1e4).usual(0.1, 20.0).main();
        /// How far billows stand out, as a share of their size.
        billow_depth: Curve = flat(0.6) => unit("×").range(0.0, 2.0).main();
        /// Layers of billows, each smaller than the one before.
        octaves: u32 = 4 => range(1.0, 6.0);
        /// The width of the soft edge.
        softness: Curve = flat(0.08) => unit("m").range(0.0, 1e3).usual(0.0, 2.0);
        /// How far the edge is drawn out into wisps, most of all underneath.
        wisps: Curve = flat(0.3) => range(0.0, 2.0).usual(0.0, 1.0);
        /// Moves the billows through the shape.
        drift: Vec3 = Vec3::new(0.05, 0.15, 0.0) => unit("m/s").range(-500.0, 500.0).usual(-3.0, 3.0).main();
        /// How often the billows change.
        pace: f32 = 0.1 => unit("Hz").range(0.0, 100.0).usual(0.0, 1.0).main();
    }
}
