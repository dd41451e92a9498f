//! The part of a preset that a flipbook depends on.

use super::source;
use crate::preset::export::{Alpha, Extras};
use crate::preset::flipbook::FlipbookSettings;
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
    pub(super) flipbook: FlipbookSettings,
    pub(super) alpha: Alpha,
    pub(super) cutout: Option<u32>,
    pub(super) extras: Extras,
}

impl BakeInputs {
    pub fn of(preset: &Preset) -> Self {
        Self {
            source: preset.source.clone(),
            seed: if source::settings(&preset.source).is_generated() { preset.seed } else { 0 },
            resolution: preset.resolution,
            sequence: preset.sequence.clone(),
            look: preset.look.clone(),
            flipbook: preset.flipbook.clone(),
            alpha: preset.export.alpha,
            cutout: preset.export.cutout,
            extras: preset.export.extras.clone(),
        }
    }
}
