//! The finished cells as sheets: margins, emission, motion vectors, and what a file or a GPU makes of them.
//!
//! The first cell is at the top left. Cells run along a row, and rows run downward. Each clip takes a run of them.

mod bleed;
pub mod blocks;
mod cells;
mod clip;
mod coverage;
mod cutout;
mod emission;
mod extras;
pub mod grid;
mod motion;
mod pack;
mod quantile;
mod ramp;
pub mod stored;
#[cfg(test)]
mod tests;
mod timing;
mod unpack;

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{UVec2, Vec3};
use half::f16;
use rayon::prelude::*;

pub use cells::{BakedClip, Cells, VISIBLE_CUT};
pub use clip::{Card, Clip, Clips, FrameBlend};
pub use coverage::Coverage;
pub use cutout::Cutout;
pub use extras::{Encoding, ExtraInfo};
pub use motion::Motion;
pub use ramp::{Ramp, emission_weight};
pub use stored::Storage;
pub use timing::Timing;

use crate::cell::{Half4, widen};
use crate::picture::Picture;
use crate::preset::export::{Alpha, Extra};
use crate::warning::Warning;

/// Pixels along either side of a sheet: the most that engines take.
pub const SHEET_LIMIT: u32 = 16384;
/// Opacity from which a texel counts as used.
const SEEN: f32 = 0.02;
/// Opacity from which clipped light can be noticed.
const SOLID: f32 = 0.1;
/// The share of light values that may clip without a warning.
const TOLERATED_CLIPPING: f32 = 0.01;

/// The sheets as an engine's sampler returns them: linear, and not yet rounded to a file's precision.
#[derive(Clone, Debug, PartialEq)]
pub struct Flipbook {
    /// Columns and rows.
    pub grid: UVec2,
    pub clips: Clips,
    pub cutout: Cutout,
    /// The empty rim inside each cell, in pixels.
    pub margin: u32,
    pub alpha: Alpha,
    /// Right, top, back, opacity.
    pub lightmap_a: Picture<Half4>,
    /// Left, bottom, front, and a position along the ramp.
    pub lightmap_b: Picture<Half4>,
    /// One for all clips. None without fire.
    pub ramp: Option<Ramp>,
    /// Red is rightward and green upward: `scale * (2 * value - 1)` is the share of a cell travelled in one frame.
    pub motion: Option<ScaledSheet>,
    /// `ExtraInfo::of` says what each holds.
    pub extras: BTreeMap<Extra, ScaledSheet>,
    /// The share of the sheet's texels in which something is seen.
    pub used: f32,
    pub warnings: Vec<Warning>,
    /// The files that it was imported from. Empty when it was baked.
    pub sources: Vec<PathBuf>,
}

/// A sheet of values from 0 to 1, and the factor that gives them their unit: 1 if they have none.
#[derive(Clone, Debug, PartialEq)]
pub struct ScaledSheet {
    pub texels: Picture<Half4>,
    pub scale: f32,
}

/// Names one of a flipbook's sheets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sheet {
    LightmapA,
    LightmapB,
    Motion,
    Extra(Extra),
}

impl Sheet {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::LightmapA, Self::LightmapB, Self::Motion].into_iter().chain(Extra::ALL.iter().copied().map(Self::Extra))
    }

    /// Whether its red, green and blue are light, and not data.
    pub fn holds_light(self) -> bool {
        match self {
            Self::LightmapA | Self::LightmapB => true,
            Self::Motion => false,
            Self::Extra(extra) => ExtraInfo::of(extra).encoding == Encoding::Light,
        }
    }
}

impl Flipbook {
    /// Of all clips together.
    pub fn frames(&self) -> usize {
        self.clips.frames()
    }

    /// Of a whole sheet, in pixels.
    pub fn size(&self) -> UVec2 {
        self.lightmap_a.size
    }

    /// In pixels.
    pub fn cell_size(&self) -> UVec2 {
        self.size() / self.grid
    }

    pub fn sheet(&self, sheet: Sheet) -> Option<&Picture<Half4>> {
        match sheet {
            Sheet::LightmapA => Some(&self.lightmap_a),
            Sheet::LightmapB => Some(&self.lightmap_b),
            Sheet::Motion => self.motion.as_ref().map(|motion| &motion.texels),
            Sheet::Extra(extra) => self.extras.get(&extra).map(|held| &held.texels),
        }
    }

    /// None if there is no such sheet.
    pub fn scale_of(&self, extra: Extra) -> Option<f32> {
        self.extras.get(&extra).map(|held| held.scale)
    }

    pub fn opacity_at(&self, at: UVec2) -> f32 {
        self.lightmap_a[at][3].to_f32()
    }

    pub fn ramp_position_at(&self, at: UVec2) -> f32 {
        self.lightmap_b[at][3].to_f32()
    }

    /// The fire's light at a texel before opacity dims it, in full colour if there is such a sheet.
    pub fn fire_at(&self, at: UVec2) -> Vec3 {
        match (self.extras.get(&Extra::Emission), &self.ramp) {
            (Some(emission), _) => widen(emission.texels[at]).truncate() * emission.scale,
            (None, Some(ramp)) => ramp.light(self.ramp_position_at(at)),
            (None, None) => Vec3::ZERO,
        }
    }

    /// The brightest that the fire's light gets in any colour. None without fire.
    pub fn emission_scale(&self) -> Option<f32> {
        self.scale_of(Extra::Emission).or(self.ramp.as_ref().map(|ramp| ramp.multiplier))
    }

    /// The share of Lightmap A's texels in which something is seen.
    pub fn share_used(lightmap_a: &Picture<Half4>) -> f32 {
        let seen = f16::from_f32(SEEN);
        let used = lightmap_a.pixels.par_iter().filter(|texel| texel[3] > seen).count();
        used as f32 / lightmap_a.pixels.len() as f32
    }

    /// The share of the light values inside the smoke that lie above 1, if it is enough to be noticed.
    pub fn share_clipped(&self) -> Option<f32> {
        let texels = self.lightmap_a.pixels.par_iter().zip(&self.lightmap_b.pixels);
        let solid = texels.filter(|(a, _)| a[3].to_f32() > SOLID);
        let too_bright = |maps: &Half4| maps[..3].iter().filter(|&&light| light > f16::ONE).count();
        let counts = solid.map(|(a, b)| (too_bright(a) + too_bright(b), 6_usize));
        let (clipped, values) = counts.reduce(|| (0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
        let share = clipped as f32 / values.max(1) as f32;
        (share > TOLERATED_CLIPPING).then_some(share)
    }
}
