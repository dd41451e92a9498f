//! What one frame shows, in the form that `stage/view` reads.

use glam::{UVec2, Vec3, Vec4};

use super::effect::CardLayout;
use super::scene::GpuScene;
use super::{OrbitCamera, sky};
use crate::flipbook::Cutout;
use crate::preset::material::{Material, RenderPipeline};
use crate::preset::stage::{Background, MixedLighting, Stage};
use crate::{gpu_const, gpu_struct};

/// The checker's two greys.
const CHECKER: [f32; 2] = [0.1, 0.2];
/// URP undoes the cosine weight of a probe's linear band, which is two thirds.
const URP_PROBE_CONTRAST: f32 = 1.5;

gpu_const! {
    /// Pixels along a tile's side.
    const TILE: u32 = 16, in "stage/view";
    const BACKGROUND_GRADIENT: u32 = 0, in "stage/draw";
    const BACKGROUND_SKY: u32 = 1, in "stage/draw";
    const BACKGROUND_CHECKER: u32 = 2, in "stage/draw";
}

gpu_struct! {
    pub struct ViewParameters in "stage/view" {
        eye: Vec3,
        exposure: f32,
        pixel_right: Vec3,
        card_count: u32,
        pixel_down: Vec3,
        visible: u32,
        corner: Vec3,
        background: u32,
        top: Vec3,
        sky_turn: f32,
        horizon: Vec3,
        sky_intensity: f32,
        effect_centre: Vec3,
        effect_radius: f32,
        subtractive_colour: Vec3,
        softness: f32,
        tiles: UVec2,
        tile_words: u32,
        mipmaps: u32,
        ground_reach: f32,
        ground_grid: f32,
        shadow_distance: f32,
        probe_contrast: f32,
        smoke_casts: u32,
        smoke_receives: u32,
        shadow_squash: f32,
        skirt: f32,
        foot: Vec3,
        stands: u32,
        cutout: [Vec4; Cutout::MOST_CORNERS],
    }
}

gpu_struct! {
    pub struct CornerLight in "stage/view" {
        constant: Vec3,
        occluded_lights: u32,
        linear: [Vec4; 3],
        occlusion: Vec4,
    }
}

impl ViewParameters {
    pub fn new(
        stage: &Stage,
        material: &Material,
        camera: &OrbitCamera,
        layout: &CardLayout,
        scene: &GpuScene,
    ) -> Self {
        let exposure = stage.exposure.exp2();
        let (background, [top, horizon]) = match &stage.background {
            Background::Gradient(backdrop) => (BACKGROUND_GRADIENT, [backdrop.top.0, backdrop.horizon.0]),
            Background::Colour(plain) => (BACKGROUND_GRADIENT, [plain.colour.0 / exposure; 2]),
            Background::Sky => (BACKGROUND_SKY, [Vec3::ZERO; 2]),
            Background::Checker => (BACKGROUND_CHECKER, CHECKER.map(|grey| Vec3::splat(grey / exposure))),
        };
        let (sky_turn, sky_intensity) = sky::adjustment(&stage.ambient);
        let pixel = 2.0 * camera.spread / camera.size;
        let mut cutout = [Vec4::ZERO; Cutout::MOST_CORNERS];
        for (line, (from, to)) in cutout.iter_mut().zip(layout.cutout.edges()) {
            let inward = -(to - from).perp();
            *line = inward.extend(-inward.dot(from)).extend(0.0);
        }
        let card_count = layout.quads.len() as u32;
        Self {
            eye: camera.eye,
            exposure,
            pixel_right: pixel.x * camera.axes.x_axis,
            card_count,
            pixel_down: -pixel.y * camera.axes.y_axis,
            // From below, the ground would hide everything.
            visible: scene.present & !u32::from(camera.eye.y <= 0.0),
            corner: camera.axes * Vec3::new(-camera.spread.x, camera.spread.y, -1.0),
            background,
            top,
            sky_turn,
            horizon,
            sky_intensity,
            effect_centre: layout.centre,
            effect_radius: layout.radius,
            subtractive_colour: match &stage.baking.mixed {
                MixedLighting::Subtractive(subtractive) => subtractive.shadow_colour.0,
                MixedLighting::BakedIndirect => Vec3::ZERO,
            },
            softness: stage.effect.softness.max(1e-6),
            tiles: camera.size.as_uvec2().map(|side| side.div_ceil(TILE)),
            tile_words: 1 + card_count.div_ceil(u32::BITS),
            mipmaps: material.mipmaps.into(),
            ground_reach: stage.ground.reach,
            ground_grid: stage.ground.grid,
            shadow_distance: stage.shadows.distance,
            probe_contrast: if material.pipeline == RenderPipeline::Urp { URP_PROBE_CONTRAST } else { 1.0 },
            smoke_casts: stage.effect.cast_shadows.into(),
            smoke_receives: stage.effect.receive_shadows.into(),
            shadow_squash: layout.squash,
            skirt: layout.standing.map_or(0.0, |standing| standing.skirt),
            foot: layout.standing.map_or(layout.centre, |standing| standing.foot),
            stands: layout.standing.is_some().into(),
            cutout,
        }
    }
}
