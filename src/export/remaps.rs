//! Remaps that are baked into the sheets.

use anyhow::Result;

use super::OpenGpu;
use crate::flipbook::{Cutout, Flipbook};
use crate::preset::Preset;
use crate::preset::export::Format;
use crate::shading;
use crate::warning::Warning;

/// The sheets with the material's remaps in them, and the preset that shades those alike. None if nothing is baked.
pub(super) fn baked(flipbook: &Flipbook, preset: &Preset, gpu: &OpenGpu) -> Result<Option<(Flipbook, Preset)>> {
    let material = preset.material.without_remaps();
    if !preset.export.bake_remaps || material == preset.material {
        return Ok(None);
    }
    let (lightmap_a, lightmap_b) = shading::remapped(&gpu()?, flipbook, &preset.material)?;
    let mut baked = Flipbook { used: Flipbook::share_used(&lightmap_a), lightmap_a, lightmap_b, ..flipbook.clone() };
    baked.cutout = Cutout::of(&baked, preset.export.cutout);
    baked.warnings.retain(|warning| !matches!(warning, Warning::ClippedLight { .. } | Warning::ClippedSheets { .. }));
    let clipped = baked.share_clipped().filter(|_| preset.export.format != Format::Exr);
    baked.warnings.extend(clipped.map(|share| Warning::ClippedSheets { share }));
    Ok(Some((baked, Preset { material, ..preset.clone() })))
}
