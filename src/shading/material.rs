//! A material, in the form that the shading reads.

use glam::{UVec2, Vec2, Vec3};

use crate::flipbook::{Flipbook, Ramp};
use crate::preset::export::{Alpha, Extra};
use crate::preset::material::{BlendMode, Contrast, EmissionMode, FrameBlending, Material, Remap, RemapShape};
use crate::preset::{Curve, Gradient};
use crate::{gpu_const, gpu_struct};

gpu_const! {
    const REMAP_OFF: u32 = 0, in "shading/material";
    const REMAP_CONTRAST: u32 = 1, in "shading/material";
    const REMAP_CURVE: u32 = 2, in "shading/material";
    const EMISSION_OFF: u32 = 0, in "shading/material";
    const EMISSION_GRADIENT: u32 = 1, in "shading/material";
    const EMISSION_MAP: u32 = 2, in "shading/material";
}

gpu_struct! {
    pub struct SpriteMaterial in "shading/material" {
        colour: Vec3,
        absorption: f32,
        glow: Vec3,
        emission: f32,
        grid: Vec2,
        range_in: Vec2,
        range_out: Vec2,
        remap: u32,
        clips_range: u32,
        gamma: f32,
        pivot: f32,
        channel_scale: f32,
        remaps_alpha: u32,
        motion_scale: f32,
        blends_frames: u32,
        premultiplied: u32,
        emission_mode: u32,
    }
}

/// What a shader must know to read a flipbook's texels. A scale is None where it has no such sheet.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetEncoding {
    pub grid: UVec2,
    pub alpha: Alpha,
    pub ramp: Option<Ramp>,
    pub motion_scale: Option<f32>,
    pub emission_scale: Option<f32>,
}

impl SheetEncoding {
    pub fn of(flipbook: &Flipbook) -> Self {
        Self {
            grid: flipbook.grid,
            alpha: flipbook.alpha,
            ramp: flipbook.ramp.clone(),
            motion_scale: flipbook.motion.as_ref().map(|motion| motion.scale),
            emission_scale: flipbook.scale_of(Extra::Emission),
        }
    }
}

impl SpriteMaterial {
    pub fn new(sheets: &SheetEncoding, material: &Material) -> Self {
        let (emission_mode, glow, channel_scale) = match (&material.emission_mode, sheets.emission_scale) {
            (EmissionMode::Gradient(own), _) => (EMISSION_GRADIENT, Vec3::ONE, own.channel_scale),
            (EmissionMode::Map(map), Some(scale)) => (EMISSION_MAP, scale * map.colour.0, 1.0),
            _ => match &sheets.ramp {
                Some(ramp) => (EMISSION_GRADIENT, Vec3::splat(ramp.multiplier), 1.0),
                None => (EMISSION_OFF, Vec3::ZERO, 1.0),
            },
        };
        let remap = material.lightmap_remap.as_ref();
        let (remap_kind, contrast) = match remap.map(|remap| &remap.shape) {
            None => (REMAP_OFF, Contrast::default()),
            Some(RemapShape::Contrast(contrast)) => (REMAP_CONTRAST, contrast.clone()),
            Some(RemapShape::Curve(_)) => (REMAP_CURVE, Contrast::default()),
        };
        let range_in = remap.and_then(|remap| remap.range_in);
        let premultiplied = match material.blend {
            BlendMode::Matching => sheets.alpha == Alpha::Premultiplied,
            mode => mode == BlendMode::Premultiplied,
        };
        let moves = material.frame_blending == FrameBlending::MotionVectors;
        Self {
            colour: material.colour.0,
            absorption: material.absorption.unwrap_or(-1.0),
            glow,
            emission: material.emission,
            grid: sheets.grid.as_vec2(),
            // A range of no width is a step.
            range_in: range_in.map_or(Vec2::Y, |range| if range.x == range.y { range + 1e-5 * Vec2::Y } else { range }),
            range_out: remap.map_or(Vec2::Y, |remap| remap.range_out),
            remap: remap_kind,
            clips_range: range_in.is_some().into(),
            gamma: contrast.intensity.exp2(),
            pivot: contrast.pivot,
            channel_scale,
            remaps_alpha: material.alpha_remap.is_some().into(),
            motion_scale: sheets.motion_scale.filter(|_| moves).unwrap_or(0.0),
            blends_frames: (material.frame_blending != FrameBlending::Off).into(),
            premultiplied: premultiplied.into(),
            emission_mode,
        }
    }

    pub fn reads_emission_sheet(&self) -> bool {
        self.emission_mode == EMISSION_MAP
    }
}

/// What Lightmap B's alpha is looked up in. It has no keys without fire.
pub fn gradient_of(sheets: &SheetEncoding, material: &Material) -> Gradient {
    match &material.emission_mode {
        EmissionMode::Gradient(own) => own.gradient.clone(),
        _ => sheets.ramp.as_ref().map_or(Gradient(Vec::new()), Ramp::gradient),
    }
}

/// The curve of the maps, and that of the opacity.
pub fn curves_of(material: &Material) -> [Option<&Curve>; 2] {
    let maps = match &material.lightmap_remap {
        Some(Remap { shape: RemapShape::Curve(remap), .. }) => Some(&remap.curve),
        _ => None,
    };
    [maps, material.alpha_remap.as_ref()]
}
