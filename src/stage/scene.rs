//! The lights and solids as the shaders see them, once for the bake and once for each frame.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Pose;
use super::pose::flicker;
use crate::gpu_struct;
use crate::picture::luminance;
use crate::preset::material::RenderPipeline;
use crate::preset::stage::{
    Falloff, Ground, LIGHT_LIMIT, Light, LightKind, LightMode, MixedLighting, PROP_LIMIT, Prop, PropShape,
    ShadowFilter, Stage,
};

const LIGHTS_SMOKE: u32 = 1;
const CASTS_SHADOWS: u32 = 2;
const SOFT_SHADOWS: u32 = 4;
const IN_LIGHTMAP: u32 = 8;
const IN_PROBES: u32 = 16;

/// The ground, then the props.
pub const SOLIDS: usize = 1 + PROP_LIMIT;
/// In cards.
const GROUND_WIDTH: f32 = 1000.0;
/// A probe holds the occlusion of this many mixed lights. As in Unity, further ones are baked.
const OCCLUSION_CHANNELS: usize = 4;

gpu_struct! {
    pub struct Lamp in "stage/scene" {
        position: Vec3,
        kind: u32,
        colour: Vec3,
        range: f32,
        right: Vec3,
        half_width: f32,
        up: Vec3,
        half_height: f32,
        back: Vec3,
        spread: f32,
        channel: Vec4,
        spot_cosine: f32,
        spot_scale: f32,
        shadow_strength: f32,
        flags: u32,
    }
}

gpu_struct! {
    pub struct Solid in "stage/scene" {
        inward: Mat4,
        outward: Mat4,
        colour: Vec3,
        shape: u32,
        roughness: f32,
        is_static: u32,
        receives_shadows: u32,
        two_sided: u32,
    }
}

gpu_struct! {
    pub struct Scene in "stage/scene" {
        lamps: [Lamp; LIGHT_LIMIT],
        solids: [Solid; SOLIDS],
        lamp_count: u32,
        quadratic_falloff: u32,
        present: u32,
        casters: u32,
    }
}

/// A light that is switched on, with the part that the stage's other settings give it.
pub struct Role<'a> {
    pub light: &'a Light,
    mode: LightMode,
    /// Its occlusion channel, if it is mixed in Subtractive mode.
    channel: Option<usize>,
    is_main_sun: bool,
}

impl Role<'_> {
    /// Whether its shadows from static objects are baked, and so are left out of its shadow map.
    pub fn is_subtractive(&self) -> bool {
        self.channel.is_some()
    }

    pub fn casts_live_shadows(&self) -> bool {
        let may = self.is_main_sun || (self.light.kind != LightKind::Directional && !self.is_subtractive());
        may && self.light.shadows.filter != ShadowFilter::Off
    }
}

/// A stage's lights and solids, sorted into what is baked and what is live.
pub struct Cast<'a> {
    stage: &'a Stage,
    /// The ground is a prop here.
    pub props: Vec<Prop>,
    roles: Vec<Role<'a>>,
    /// Turns an intensity into what a white wall shows.
    gain: f32,
}

impl<'a> Cast<'a> {
    pub fn new(stage: &'a Stage, pipeline: RenderPipeline) -> Self {
        let lights = || stage.lights.iter().take(LIGHT_LIMIT).filter(|light| light.enabled);
        let brightness = |light: &Light| light.intensity * luminance(light.colour.0);
        let suns = lights().filter(|light| light.kind == LightKind::Directional && light.mode != LightMode::Baked);
        let main_sun = suns.min_by(|a, b| brightness(b).total_cmp(&brightness(a)));
        let subtractive = matches!(stage.baking.mixed, MixedLighting::Subtractive(_));
        // The first channel is kept for a mixed main sun.
        let first_channel = usize::from(main_sun.is_some_and(|sun| sun.mode == LightMode::Mixed));
        let mut channels = first_channel..OCCLUSION_CHANNELS;
        let role = |light: &'a Light| {
            let is_main_sun = main_sun.is_some_and(|sun| std::ptr::eq(sun, light));
            if !subtractive || light.mode != LightMode::Mixed {
                return Role { light, mode: light.mode, channel: None, is_main_sun };
            }
            let channel = if is_main_sun { Some(0) } else { channels.next() };
            Role { light, mode: channel.map_or(LightMode::Baked, |_| LightMode::Mixed), channel, is_main_sun }
        };
        let props = std::iter::once(ground_prop(&stage.ground)).chain(stage.props.iter().cloned()).take(SOLIDS);
        let gain = if pipeline == RenderPipeline::Hdrp { 1.0 / PI } else { 1.0 };
        Self { stage, props: props.collect(), roles: lights().map(role).collect(), gain }
    }

    /// In the order of the live scene's lamps.
    pub fn live_roles(&self) -> impl Iterator<Item = &Role<'a>> {
        self.roles.iter().filter(|role| role.mode != LightMode::Baked)
    }

    /// `fire` is the flipbook's glow, from 0 to 1.
    pub fn live(&self, seconds: f32, fire: f32) -> Scene {
        let lamps = self.live_roles().enumerate().map(|(number, role)| {
            let level = flicker(role.light, number, seconds) * if role.light.follows_fire { fire } else { 1.0 };
            lamp(role, seconds, self.gain * level, role.casts_live_shadows())
        });
        self.scene(lamps, |_| true)
    }

    /// It holds nothing that moves, so it tells when to bake again. A light that follows the fire is not baked,
    /// unless its direct light must be.
    pub fn baked(&self) -> Scene {
        let is_baked = |role: &&Role| match role.mode {
            LightMode::Realtime => false,
            LightMode::Mixed => role.is_subtractive() || !role.light.follows_fire,
            LightMode::Baked => true,
        };
        let lamps = self.roles.iter().filter(is_baked);
        let lamps = lamps.map(|role| lamp(role, 0.0, self.gain, role.light.shadows.filter != ShadowFilter::Off));
        self.scene(lamps, |prop| prop.is_static)
    }

    fn scene(&self, lamps: impl Iterator<Item = Lamp>, takes_part: impl Fn(&Prop) -> bool) -> Scene {
        let mut scene = Scene::zeroed();
        scene.quadratic_falloff = (self.stage.falloff == Falloff::Quadratic).into();
        for (slot, lamp) in scene.lamps.iter_mut().zip(lamps) {
            *slot = lamp;
            scene.lamp_count += 1;
        }
        for (number, prop) in self.props.iter().enumerate().filter(|(_, prop)| prop.enabled && takes_part(prop)) {
            scene.solids[number] = solid(prop);
            scene.present |= 1 << number;
            scene.casters |= u32::from(prop.cast_shadows) << number;
        }
        scene
    }
}

fn ground_prop(ground: &Ground) -> Prop {
    Prop {
        name: String::new(),
        enabled: ground.enabled,
        shape: PropShape::Panel,
        position: Vec3::ZERO,
        rotation: Vec3::new(-90.0, 0.0, 0.0),
        size: Vec3::new(GROUND_WIDTH, GROUND_WIDTH, 0.01),
        colour: ground.colour,
        smoothness: ground.smoothness,
        is_static: true,
        cast_shadows: ground.cast_shadows,
        receive_shadows: ground.receive_shadows,
        two_sided: ground.two_sided,
    }
}

fn solid(prop: &Prop) -> Solid {
    let outward = prop.transform();
    Solid {
        inward: outward.inverse().into(),
        outward: outward.into(),
        colour: prop.colour.0,
        shape: match prop.shape {
            PropShape::Box => 0,
            PropShape::Sphere => 1,
            PropShape::Cylinder => 2,
            PropShape::Panel => 3,
        },
        roughness: (1.0 - prop.smoothness).powi(2),
        is_static: prop.is_static.into(),
        receives_shadows: prop.receive_shadows.into(),
        two_sided: prop.two_sided.into(),
    }
}

fn lamp(role: &Role, seconds: f32, level: f32, casts_shadows: bool) -> Lamp {
    let light = role.light;
    let Pose { position, axes } = Pose::of(light, seconds);
    let half_cosine = |degrees: f32| (degrees / 2.0).to_radians().cos();
    // A disc of the rectangle's area gives 1 / (d² + r²) on its axis. A tube adds its points' mean squared offset.
    let (kind, size, spread, cone) = match &light.kind {
        LightKind::Directional => (0, Vec2::ZERO, 0.0, Vec2::ZERO),
        LightKind::Point(_) => (1, Vec2::ZERO, 0.0, Vec2::ZERO),
        LightKind::Spot(spot) => (2, Vec2::ZERO, 0.0, Vec2::new(spot.outer_angle, spot.inner_angle).map(half_cosine)),
        LightKind::Rectangle(panel) => (3, panel.size, panel.size.element_product() / PI, Vec2::ZERO),
        LightKind::Tube(tube) => (4, tube.length * Vec2::X, tube.length.powi(2) / 12.0, Vec2::ZERO),
    };
    let is_baked = role.mode == LightMode::Baked;
    let flags = [
        (light.lights_smoke, LIGHTS_SMOKE),
        (casts_shadows, CASTS_SHADOWS),
        (light.shadows.filter == ShadowFilter::Soft, SOFT_SHADOWS),
        (is_baked || role.is_subtractive(), IN_LIGHTMAP),
        (is_baked, IN_PROBES),
    ];
    Lamp {
        position,
        kind,
        colour: level * light.intensity * light.colour.0,
        range: light.kind.range().unwrap_or(0.0),
        right: axes.x_axis,
        half_width: size.x / 2.0,
        up: axes.y_axis,
        half_height: size.y / 2.0,
        back: axes.z_axis,
        spread,
        channel: role.channel.map_or(Vec4::ZERO, |channel| Vec4::AXES[channel]),
        spot_cosine: cone.x,
        spot_scale: 1.0 / (cone.y - cone.x).max(0.001),
        shadow_strength: light.shadows.strength,
        flags: flags.iter().map(|&(is_set, flag)| if is_set { flag } else { 0 }).sum(),
    }
}
