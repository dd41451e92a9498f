//! Writes opened sheets again. The app and the command line both repack through here.

use anyhow::{Result, ensure};

use super::Opened;
use crate::cancel::Cancel;
use crate::export::{self, Destination, Exported};
use crate::flipbook::{Clip, Cutout, ExtraInfo, Flipbook, Motion};
use crate::gpu::Gpu;
use crate::preset::Preset;
use crate::preset::export::{Extra, Format};
use crate::warning::Warning;

impl Opened {
    /// The flipbook as `asked` exports it. Only where that differs from `self.preset` does anything change.
    /// `gpu` is called only to measure motion.
    pub fn adapt(self, asked: &Preset, gpu: impl FnOnce() -> Result<Gpu>, cancel: &Cancel) -> Result<Flipbook> {
        let Self { mut flipbook, preset: own, .. } = self;
        let (light, own_light) = (&asked.export.extras.lit, &own.export.extras.lit);
        if light != own_light || (light.is_some() && asked.material != own.material) {
            flipbook.extras.remove(&Extra::Lit);
        }
        let had_motion = flipbook.motion.is_some();
        if !asked.flipbook.motion {
            flipbook.motion = None;
        } else if flipbook.motion.is_none() {
            let motion = Motion::measure(&gpu()?, &flipbook.unpack(), cancel)?;
            flipbook.motion = Some(motion.sheet(flipbook.grid, flipbook.cell_size()));
        }
        if flipbook.alpha != asked.export.alpha {
            flipbook = flipbook.with_alpha(asked.export.alpha)?;
        }
        let moves_anew = asked.flipbook.motion && !had_motion;
        if moves_anew || asked.export.cutout != own.export.cutout {
            flipbook.cutout = Cutout::of(&flipbook, asked.export.cutout);
        }
        let clipped = flipbook.share_clipped().filter(|_| asked.export.format != Format::Exr);
        flipbook.warnings.extend(clipped.map(|share| Warning::ClippedSheets { share }));
        let leaves_our_shaders = own.export.is_for_own_shaders() && !asked.export.is_for_own_shaders();
        if leaves_our_shaders && flipbook.clips.iter().any(Clip::zooms) {
            flipbook.warnings.push(Warning::ZoomedSheets);
        }
        Ok(flipbook)
    }

    /// Exports the sheets under `asked`. `progress` is told the share of the files that is written.
    pub fn repack(
        self,
        asked: &Preset,
        destination: &Destination,
        gpu: impl Fn() -> Result<Gpu> + Sync,
        cancel: &Cancel,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Exported> {
        for &extra in Extra::ALL.iter().filter(|&&extra| asked.export.extras.wants(extra)) {
            ensure!(
                self.flipbook.extras.contains_key(&extra) || !ExtraInfo::of(extra).needs_bake(),
                "the {} sheet comes only from a bake. Bake again with that extra sheet",
                extra.name()
            );
        }
        export::preflight(asked, destination)?;
        let flipbook = self.adapt(asked, &gpu, cancel)?;
        export::write(&flipbook, asked, destination, &gpu, cancel, progress)
    }
}
