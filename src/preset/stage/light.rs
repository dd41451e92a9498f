//! Lamps and their shadows.

use glam::{Vec2, Vec3};

use crate::preset::schema::{choice, section};
use crate::preset::{Colour, rgb};

section! {
    pub struct Light {
        /// Its name in the outliner.
        name: String = "Light".to_owned();
        /// Whether it shines.
        enabled: bool = true;
        /// Its shape and reach.
        kind: LightKind = LightKind::default() => main();
        /// The colour of its light.
        colour: Colour = rgb(1.0, 1.0, 1.0) => range(0.0, 1.0).main();
        /// At 1, a white wall that faces it is white: anywhere for a sun, one card away for a lamp.
        intensity: f32 = 1.0 => range(0.0, 1e5).usual(0.0, 8.0).main();
        /// Where it stands. A sun shines from here towards its target, from infinitely far.
        position: Vec3 = Vec3::new(0.5, 0.6, 0.4) => unit("cards").range(-100.0, 100.0).usual(-2.0, 2.0).main();
        /// What a sun, a spot or an area light faces.
        target: Vec3 = Vec3::new(0.0, 0.45, 0.0) => unit("cards").range(-100.0, 100.0).usual(-2.0, 2.0);
        /// Carries it around its target. Baked light stands still.
        orbit: f32 = 0.0 => unit("°/s").range(-3600.0, 3600.0).usual(-180.0, 180.0).main();
        /// How far its intensity wavers, as a flame's does.
        flicker: f32 = 0.0 => range(0.0, 1.0).main();
        /// How quickly it flickers.
        flicker_rate: f32 = 7.0 => unit("Hz").range(0.0, 100.0).usual(0.5, 20.0);
        /// Brighten and dim with the flipbook's fire, and stay dark if it has none.
        follows_fire: bool = false;
        /// Whether its live light falls on the smoke. A fire's own light is in the sheets already.
        lights_smoke: bool = true;
        /// Whether it is worked out in every frame, or baked.
        mode: LightMode = LightMode::Realtime;
        /// The shadows that it casts. Of several suns, only the main one casts live shadows.
        shadows: LightShadows = LightShadows::default();
    }

    pub struct PointLight {
        /// Where its light ends.
        range: f32 = 3.0 => unit("cards").range(0.05, 100.0).usual(0.2, 8.0).main();
    }

    pub struct SpotLight {
        /// Where its light ends.
        range: f32 = 4.0 => unit("cards").range(0.05, 100.0).usual(0.2, 8.0).main();
        /// The full angle of the cone.
        outer_angle: f32 = 50.0 => unit("°").range(1.0, 170.0).main();
        /// The full angle inside which it is undimmed.
        inner_angle: f32 = 30.0 => unit("°").range(0.0, 170.0);
    }

    pub struct RectangleLight {
        /// Where its light ends.
        range: f32 = 4.0 => unit("cards").range(0.05, 100.0).usual(0.2, 8.0).main();
        /// Width and height.
        size: Vec2 = Vec2::new(0.5, 0.5) => unit("cards").range(0.001, 100.0).usual(0.05, 2.0).main();
    }

    pub struct TubeLight {
        /// Where its light ends.
        range: f32 = 3.0 => unit("cards").range(0.05, 100.0).usual(0.2, 8.0).main();
        /// It lies level, across the line to its target.
        length: f32 = 0.6 => unit("cards").range(0.001, 100.0).usual(0.05, 2.0).main();
    }

    pub struct LightShadows {
        /// Whether it casts shadows, and how their edges look.
        filter: ShadowFilter = ShadowFilter::Soft => main();
        /// How dark its live shadows are.
        strength: f32 = 1.0 => range(0.0, 1.0).main();
        /// Pushes casters away from the light. Too little gives stripes, too much lifts shadows off the ground.
        bias: f32 = 1.0 => unit("texels").range(0.0, 10.0);
        /// Shrinks casters, which cures stripes on slanted faces. Point and area lights get none.
        normal_bias: f32 = 1.0 => unit("texels").range(0.0, 10.0);
    }

    pub struct ShadowMaps {
        /// The side of the sun's map, and of the atlas that the other lights share.
        resolution: u32 = 2048 => unit("px").range(128.0, 4096.0).main();
        /// How far from the camera live shadows reach. Less makes the sun's sharper.
        distance: f32 = 9.0 => unit("cards").range(0.1, 200.0).usual(2.0, 30.0).main();
        /// Flatten casters that stand behind the sun's near plane onto it, so that they keep their shadows.
        pancaking: bool = true;
        /// Moves that plane towards the sun. It keeps large casters from bending, and coarsens depth.
        near_plane_offset: f32 = 1.0 => unit("cards").range(0.0, 100.0).usual(0.0, 5.0);
    }
}

choice! {
    pub enum LightKind {
        /// A bulb.
        Point(PointLight),
        /// A sun.
        Directional,
        /// A cone of light.
        Spot(SpotLight),
        /// A panel that shines from one face. In Unity, only HDRP lights smoke with it live.
        Rectangle(RectangleLight),
        /// A strip light. In Unity, only HDRP has it.
        Tube(TubeLight),
    }

    #[derive(Copy, Eq)]
    pub enum LightMode {
        /// Worked out in every frame. It does not bounce.
        Realtime,
        /// Live, with its bounced light baked. In Subtractive mode its direct light on static objects is baked too.
        Mixed,
        /// Only in the lightmap and the probes.
        Baked,
    }

    #[derive(Copy, Eq)]
    pub enum ShadowFilter {
        /// Blurred over five texels.
        Soft,
        /// As sharp as the map.
        Hard,
        /// No shadows.
        Off,
    }

    #[derive(Copy, Eq)]
    pub enum Falloff {
        /// URP's default: the inverse square, eased to nothing at the range.
        InverseSquare,
        /// A gentler curve over the range, with a cubic spot edge. The intensity is that at the lamp itself.
        Quadratic,
    }
}

impl Light {
    /// The default stage's key light.
    pub fn sun() -> Self {
        Self {
            name: "Sun".to_owned(),
            kind: LightKind::Directional,
            colour: rgb(1.0, 0.95, 0.88),
            intensity: 2.8,
            position: Vec3::new(-0.45, 0.8, 0.2),
            ..Self::default()
        }
    }

    /// The default stage's point light.
    pub fn lamp() -> Self {
        Self {
            name: "Lamp".to_owned(),
            colour: rgb(1.0, 0.45, 0.16),
            intensity: 0.35,
            position: Vec3::new(0.56, 0.3, 0.14),
            ..Self::default()
        }
    }
}

impl LightKind {
    /// Where its light ends; None for a sun.
    pub fn range(&self) -> Option<f32> {
        match *self {
            Self::Directional => None,
            Self::Point(PointLight { range })
            | Self::Spot(SpotLight { range, .. })
            | Self::Rectangle(RectangleLight { range, .. })
            | Self::Tube(TubeLight { range, .. }) => Some(range),
        }
    }
}
