//! The JSON file that says how to read and play a set of sheets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use super::sheets::numbered;
use super::{ExportJob, Role};
use crate::flipbook::{Card, Clip, Cutout, Ramp};
use crate::preset::export::{Alpha, Channel, Export, Extra, Transfer};
use crate::preset::material::Material;

/// The version of the manifest that this release writes.
pub const VERSION: u32 = 1;

/// docs/engines.md explains each field. A reader needs only those without a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    #[serde(default)]
    pub version: u32,
    pub columns: u32,
    pub rows: u32,
    pub frames: u32,
    pub fps: f32,
    pub looping: bool,
    #[serde(with = "AlphaName")]
    pub alpha: Alpha,
    #[serde(with = "TransferName")]
    pub transfer: Transfer,
    pub margin: u32,
    pub motion_scale: Option<f32>,
    pub files: BTreeMap<Role, Option<String>>,
    #[serde(default)]
    pub numbered: bool,
    #[serde(default)]
    pub channels: Vec<[Channel; 4]>,
    pub ramp: Option<Ramp>,
    pub emission_scale: Option<f32>,
    pub depth_scale: Option<f32>,
    #[serde(default)]
    pub used: f32,
    pub preset: Option<String>,
    #[serde(default)]
    pub duration: f32,
    #[serde(default)]
    pub times: Vec<f32>,
    #[serde(default)]
    pub cards: Vec<Card>,
    /// Empty for one clip. With several, `frames`, `times` and `cards` run through them all, and `fps`, `looping` and
    /// `duration` are those of the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<ClipEntry>,
    /// Where it is missing, it is found from the sheets.
    pub cutout: Option<Cutout>,
    /// The settings that a repack starts from. Release 0.1.0 wrote neither.
    pub export: Option<Export>,
    pub material: Option<Material>,
}

/// A run of cells that plays by itself. What it leaves out is as the manifest has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClipEntry {
    pub first: u32,
    pub frames: u32,
    pub fps: Option<f32>,
    pub looping: Option<bool>,
    /// Degrees. Only a view has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaw: Option<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Alpha", rename_all = "lowercase")]
enum AlphaName {
    Straight,
    Premultiplied,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Transfer", rename_all = "lowercase")]
enum TransferName {
    Srgb,
    Linear,
}

impl Manifest {
    /// The factor of an extra sheet. None if it needs one, and none is stated.
    pub fn scale_of(&self, extra: Extra) -> Option<f32> {
        match extra {
            Extra::Emission => self.emission_scale,
            Extra::Depth => self.depth_scale,
            Extra::Normal | Extra::Lit => Some(1.0),
        }
    }

    pub(super) fn of(job: &ExportJob) -> Self {
        let clips = &job.flipbook.clips;
        let (flipbook, export, timing) = (job.flipbook, &job.preset.export, &clips[0].timing);
        let times: Vec<f32> = clips.iter().flat_map(|clip| clip.timing.times.iter().copied()).collect();
        let mut cards: Vec<Card> = clips.iter().flat_map(|clip| clip.cards.iter().copied()).collect();
        if cards.iter().all(|card| *card == cards[0]) {
            cards.truncate(1);
        }
        let entry = |clip: &Clip| ClipEntry {
            first: clip.first as u32,
            frames: clip.frames() as u32,
            fps: Some(clip.timing.fps),
            looping: Some(clip.timing.looping),
            yaw: clip.yaw,
        };
        let always = [Role::Motion, Role::Ramp].map(|role| (role, None));
        let written = job.outputs.iter().map(|output| (output.role, Some(output.name.clone())));
        Self {
            version: VERSION,
            columns: flipbook.grid.x,
            rows: flipbook.grid.y,
            frames: times.len() as u32,
            fps: timing.fps,
            looping: timing.looping,
            alpha: export.alpha,
            transfer: export.light_transfer(),
            margin: flipbook.margin,
            motion_scale: Some(flipbook.motion.as_ref().map_or(0.0, |motion| motion.scale)),
            files: always.into_iter().chain(written).collect(),
            numbered: export.frames,
            channels: export.layout.images(),
            ramp: flipbook.ramp.clone(),
            emission_scale: job.name_of(Role::Extra(Extra::Emission)).and(flipbook.emission_scale()),
            depth_scale: job.name_of(Role::Extra(Extra::Depth)).and(flipbook.scale_of(Extra::Depth)),
            used: flipbook.used,
            preset: job.preset_name(),
            duration: timing.duration(),
            times,
            cards,
            clips: if clips.len() > 1 { clips.iter().map(entry).collect() } else { Vec::new() },
            cutout: Some(flipbook.cutout.clone()),
            export: Some(export.clone()),
            material: Some(job.preset.material.clone()),
        }
    }
}
