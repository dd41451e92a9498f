//! The scene in which the sprite is previewed.
//!
//! Lengths are in cards: 1 is the longer side of the effect's card, so one stage suits a wisp and a blast alike.
//! The ground is at y = 0, and the effect stands on the origin.

mod indirect;
mod light;
mod object;

use glam::Vec3;

pub use indirect::*;
pub use light::*;
pub use object::*;

use super::schema::{choice, section};
use super::{Colour, rgb};

pub const LIGHT_LIMIT: usize = 16;
pub const PROP_LIMIT: usize = 24;
pub const PARTICLE_LIMIT: u32 = 1024;
pub const PLACED_PROBE_LIMIT: usize = 64;

section! {
    /// Lengths are in cards: 1 is the longer side of the effect's card.
    pub struct Stage {
        /// Brightens or darkens the picture.
        exposure: f32 = 0.0 => unit("EV").range(-16.0, 16.0).usual(-4.0, 4.0).main();
        /// One card, or a particle system of many.
        effect: Effect = Effect::default() => main();
        /// What is seen beyond the ground.
        background: Background = Background::default() => main();
        /// The light that comes from all around.
        ambient: Ambient = Ambient::default() => main();
        /// The lamps. The brightest directional one is the main sun.
        lights: Vec<Light> = vec![Light::sun(), Light::lamp()] => range(0.0, LIGHT_LIMIT as f64);
        /// Things that shadow the smoke and bounce light onto it.
        props: Vec<Prop> = Vec::new() => range(0.0, PROP_LIMIT as f64);
        /// The floor, which fades into the background.
        ground: Ground = Ground::default();
        /// Where the stage is seen from.
        camera: Orbit = Orbit::default();
        /// How light too bright for the screen is shown.
        tone_mapping: ToneMapping = ToneMapping::default();
        /// The halo around light that is brighter than white.
        bloom: f32 = 0.15 => range(0.0, 4.0).usual(0.0, 1.0);
        /// How lamps weaken with distance, and how a spot's edge fades.
        falloff: Falloff = Falloff::default();
        /// What all shadow maps share. Each light has settings of its own too.
        shadows: ShadowMaps = ShadowMaps::default();
        /// Where the smoke and the moving props get their indirect light.
        probes: Probes = Probes::default();
        /// How light is baked into the static objects and the probes.
        baking: Baking = Baking::default();
    }

    /// A perspective camera that circles a point.
    pub struct Orbit {
        /// Carries the camera around the target, from +z towards +x.
        yaw: f32 = 0.0 => unit("°").range(-1e5, 1e5).usual(-180.0, 180.0).main();
        /// Raises the camera, to look down.
        pitch: f32 = 6.0 => unit("°").range(-89.0, 89.0).main();
        /// From the camera to the target.
        distance: f32 = 2.15 => unit("cards").range(0.05, 100.0).usual(0.5, 8.0).main();
        /// The point in the middle of the picture.
        target: Vec3 = Vec3::new(0.0, 0.44, 0.0) => unit("cards").range(-100.0, 100.0).usual(-2.0, 2.0);
        /// The angle that the picture's shorter side spans.
        field_of_view: f32 = 30.0 => unit("°").range(1.0, 120.0).usual(15.0, 70.0);
    }

    pub struct Plain {
        /// Linear red, green and blue.
        colour: Colour = rgb(0.18, 0.18, 0.18) => range(0.0, 100.0).usual(0.0, 1.0).main();
    }

    pub struct Backdrop {
        /// High in the picture.
        top: Colour = rgb(0.006, 0.008, 0.013) => range(0.0, 100.0).usual(0.0, 1.0).main();
        /// At the horizon and below it.
        horizon: Colour = rgb(0.024, 0.029, 0.04) => range(0.0, 100.0).usual(0.0, 1.0).main();
    }
}

choice! {
    pub enum Background {
        /// Two colours that light nothing.
        Gradient(Backdrop),
        /// The ambient light itself: its colour, gradient or panorama.
        Sky,
        /// One colour, which the exposure leaves alone.
        Colour(Plain),
        /// Grey squares, which show opacity and fringes.
        Checker,
    }

    #[derive(Copy, Eq)]
    pub enum ToneMapping {
        /// Leaves all but the highlights as they are, and rolls those off.
        Neutral,
        /// The filmic look, with more contrast.
        Aces,
        /// Clips at white, as an engine does without post-processing.
        Off,
    }
}
