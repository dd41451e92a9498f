//! The part of a preset that a flipbook depends on.

use super::source;
use crate::preset::export::{Alpha, Extras};
use crate::preset::flipbook::{FlipbookSettings, Framing};
use crate::preset::look::Look;
use crate::preset::sequence::Sequence;
use crate::preset::{Preset, Source};

/// The phases read nothing else of a preset. So an edit makes a flipbook stale only if it changes this.
#[derive(Clone, PartialEq)]
pub struct BakeInputs {
    pub(super) source: Source,
    /// 0 for a source that takes none.
    pub(super) seed: u32,
    pub(super) resolution: Option<u32>,
    pub(super) sequence: Sequence,
    pub(super) look: Look,
    /// With its zoom settled, and an atlas only of a source that takes seeds.
    pub(super) flipbook: FlipbookSettings,
    pub(super) alpha: Alpha,
    pub(super) cutout: Option<u32>,
    pub(super) extras: Extras,
}

impl BakeInputs {
    pub fn of(preset: &Preset) -> Self {
        let is_generated = source::settings(&preset.source).is_generated();
        let mut flipbook = preset.flipbook.clone();
        flipbook.atlas = if is_generated { flipbook.atlas } else { 1 };
        if let Framing::Auto(auto) = &mut flipbook.framing {
            auto.zoom.get_or_insert(preset.export.is_for_own_shaders());
        }
        Self {
            source: preset.source.clone(),
            seed: if is_generated { preset.seed } else { 0 },
            resolution: preset.resolution,
            sequence: preset.sequence.clone(),
            look: preset.look.clone(),
            flipbook,
            alpha: preset.export.alpha,
            cutout: preset.export.cutout,
            extras: preset.export.extras.clone(),
        }
    }
}
