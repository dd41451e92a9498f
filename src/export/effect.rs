//! What every engine's files are filled from: one description of the effect, and its shading in their language.

use anyhow::{Context, Result};
use glam::Vec3;

use super::{ExportJob, Role, library};
use crate::flipbook::{Card, Clips};
use crate::preset::export::{Extra, Transfer};
use crate::preset::material::Material;
pub(super) use crate::shading::Language;
use crate::shading::{SheetEncoding, SpriteMaterial};

#[derive(serde::Serialize)]
pub(super) struct Effect<'a> {
    /// File names. Those of the motion and emission sheets are given only if the material reads them.
    pub lightmap_a: &'a str,
    pub lightmap_b: &'a str,
    pub motion_sheet: Option<&'a str>,
    pub emission_sheet: Option<&'a str>,
    /// Of the lightmaps and the emission sheet.
    pub is_srgb: bool,
    pub mipmaps: bool,
    /// Linear.
    pub colour: Vec3,
    pub absorption: Option<f32>,
    pub emission: f32,
    /// 0 for a cross-fade.
    pub motion_scale: f32,
    /// The depth over which a particle fades into a surface, in metres.
    pub softness: f32,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    /// Of the first clip, in seconds.
    pub duration: f32,
    pub looping: bool,
    #[serde(skip)]
    pub clips: &'a Clips,
    /// It holds every frame's card.
    pub bounds: Card,
    /// Metres from the pivot to the furthest corner of the bounds.
    pub radius: f32,
    #[serde(skip)]
    encoding: SheetEncoding,
    #[serde(skip)]
    material: &'a Material,
}

impl<'a> Effect<'a> {
    /// The sheets must be whole, and in the Unity layout.
    pub fn of(job: &'a ExportJob) -> Result<Self> {
        let (flipbook, material, on_stage) = (job.flipbook, &job.preset.material, &job.preset.stage.effect);
        let emission_sheet = job.name_of(Role::Extra(Extra::Emission));
        let encoding = SheetEncoding {
            emission_scale: emission_sheet.and(flipbook.emission_scale()),
            ..SheetEncoding::of(flipbook)
        };
        let sprite = SpriteMaterial::new(&encoding, material);
        let (bounds, timing) = (Card::enclosing(flipbook.clips.cards()), &flipbook.clips.first().timing);
        Ok(Self {
            lightmap_a: job.name_of(Role::A).context("there is no Lightmap A")?,
            lightmap_b: job.name_of(Role::B).context("there is no Lightmap B")?,
            motion_sheet: job.name_of(Role::Motion).filter(|_| sprite.motion_scale != 0.0),
            emission_sheet: emission_sheet.filter(|_| sprite.reads_emission_sheet()),
            is_srgb: job.preset.export.light_transfer() == Transfer::Srgb,
            mipmaps: material.mipmaps,
            colour: material.colour.0,
            absorption: material.absorption,
            emission: material.emission,
            motion_scale: sprite.motion_scale,
            softness: on_stage.softness * bounds.size.max_element(),
            casts_shadows: on_stage.cast_shadows,
            receives_shadows: on_stage.receive_shadows,
            duration: timing.duration(),
            looping: timing.looping,
            clips: &flipbook.clips,
            bounds,
            radius: (bounds.offset.abs() + bounds.size / 2.0).length(),
            encoding,
            material,
        })
    }

    /// The side, in metres, of a square particle about the pivot that holds every card. An engine culls by that square.
    pub fn true_size(&self) -> f32 {
        // Rounded up to two digits, since people type it.
        let (side, unit) =
            (f64::from(2.0 * self.radius), 10_f64.powf(f64::from(2.0 * self.radius).log10().floor() - 1.0));
        ((side / unit).ceil() * unit) as f32
    }

    /// The structs and functions of `shaders/shading` and `assets/engines/effect.wgsl`, with this effect's numbers.
    pub fn library(&self, language: Language) -> Result<String> {
        library::write(self.clips, &self.encoding, self.material, language)
    }
}
