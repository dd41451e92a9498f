//! From the cells' layers to the channels of sheets. This is the one place where they are packed.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{UVec2, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

use super::bleed::unpremultiply;
use super::cells::EdgeFade;
use super::emission::{EmissionEncoder, KeySums};
use super::grid::join;
use super::{Cells, Cutout, ExtraInfo, Flipbook, Motion, ScaledSheet};
use crate::cell::{Cell, Half4, narrow, widen};
use crate::picture::Picture;
use crate::preset::export::{Alpha, Extra, Extras};
use crate::warning::Warning;

/// The straight value of thin, white smoke, which an empty cell takes.
const THIN_SMOKE: Vec3 = Vec3::splat(0.25);

/// One cell as it goes into the sheets.
struct PackedCell {
    lightmap_a: Picture<Half4>,
    lightmap_b: Picture<Half4>,
    /// Without fire it is None in every cell.
    fire: Option<CellFire>,
}

/// A cell's fire in full colour, and what was summed while it was encoded.
struct CellFire {
    /// As a share of the ramp's top luminance.
    light: Picture<Half4>,
    brightest: f32,
    key_sums: KeySums,
}

impl Flipbook {
    /// Of the `extras`, those that only a bake can give are packed. Full-colour emission always is, if there is fire.
    /// The cut-out is left the whole quad.
    pub fn pack(cells: &Cells, motion: Option<&Motion>, alpha: Alpha, extras: &Extras) -> Result<Self> {
        let (grid, size, all) = (cells.grid, cells.checked_size()?, cells.all());
        let fade = EdgeFade::new(size, cells.margin);
        let encoder = EmissionEncoder::fit(&all, &fade, alpha);
        let packed: Vec<PackedCell> =
            all.par_iter().map(|cell| pack_cell(cell, &fade, encoder.as_ref(), alpha)).collect();
        let fires: Vec<&CellFire> = packed.iter().filter_map(|cell| cell.fire.as_ref()).collect();

        let blank = narrow(if alpha == Alpha::Straight { THIN_SMOKE.extend(0.0) } else { Vec4::ZERO });
        let lightmap_a = join(grid, packed.iter().map(|cell| &cell.lightmap_a), blank);
        let lightmap_b = join(grid, packed.iter().map(|cell| &cell.lightmap_b), blank);

        let mut extra_sheets: BTreeMap<Extra, ScaledSheet> = BTreeMap::new();
        if let Some(encoder) = &encoder {
            extra_sheets.insert(Extra::Emission, emission_sheet(grid, &fires, encoder));
        }
        for &extra in Extra::ALL.iter().filter(|&&extra| extras.wants(extra)) {
            if let Some(sheet) = ExtraInfo::of(extra).from_cells.and_then(|make| make(cells, &fade)) {
                extra_sheets.insert(extra, sheet);
            }
        }

        let mut flipbook = Self {
            grid,
            clips: cells.playback(),
            cutout: Cutout::quad(),
            margin: cells.margin,
            alpha,
            used: Self::share_used(&lightmap_a),
            lightmap_a,
            lightmap_b,
            ramp: encoder.map(|encoder| encoder.ramp(fires.iter().map(|fire| fire.key_sums))),
            motion: motion.map(|motion| motion.sheet(grid, size)),
            extras: extra_sheets,
            warnings: cells.clipped_sides(size),
            sources: Vec::new(),
        };
        flipbook.warnings.extend(flipbook.share_clipped().map(|share| Warning::ClippedLight { share }));
        Ok(flipbook)
    }
}

fn pack_cell(cell: &Cell, fade: &EdgeFade, encoder: Option<&EmissionEncoder>, alpha: Alpha) -> PackedCell {
    let [mut positive, mut negative] = fade.lightmaps(cell);
    let mut ramp_positions: Vec<f32> = vec![0.0; positive.pixels.len()];
    let mut fire = encoder.map(|_| CellFire {
        light: Picture::filled(cell.size(), narrow(Vec4::W)),
        brightest: 0.0,
        key_sums: KeySums::default(),
    });
    if let (Some(encoder), Some(glow), Some(fire)) = (encoder, &cell.glow, &mut fire) {
        for (index, glow) in fade.apply(glow).pixels.iter().enumerate() {
            let opacity = &mut positive.pixels[index].w;
            if let Some(encoded) = encoder.encode(glow.truncate(), opacity.min(1.0), &mut fire.key_sums) {
                (*opacity, ramp_positions[index]) = (encoded.opacity, encoded.position);
                fire.light.pixels[index] = narrow(encoded.light.extend(1.0));
                fire.brightest = fire.brightest.max(encoded.light.max_element());
            }
        }
    }
    for (positive, negative) in positive.pixels.iter_mut().zip(&mut negative.pixels) {
        let opacity = positive.w.clamp(0.0, 1.0);
        *positive = positive.max(Vec4::ZERO).with_w(opacity);
        *negative = negative.max(Vec4::ZERO).with_w(opacity);
    }
    if alpha == Alpha::Straight {
        (positive, negative) = (unpremultiply(positive, THIN_SMOKE), unpremultiply(negative, THIN_SMOKE));
    }

    let to_half = |texel: Vec4| narrow(texel.min(Vec4::splat(f16::MAX.to_f32())));
    let with_ramp = negative.pixels.iter().zip(ramp_positions).map(|(maps, position)| to_half(maps.with_w(position)));
    PackedCell {
        lightmap_a: positive.map(|&texel| to_half(texel)),
        lightmap_b: Picture { size: cell.size(), pixels: with_ramp.collect() },
        fire,
    }
}

/// Scaled so that its brightest value is 1.
fn emission_sheet(grid: UVec2, fires: &[&CellFire], encoder: &EmissionEncoder) -> ScaledSheet {
    let brightest = fires.iter().map(|fire| fire.brightest).fold(f32::EPSILON, f32::max);
    let mut texels = join(grid, fires.iter().map(|fire| &fire.light), narrow(Vec4::W));
    let glowing = texels.pixels.par_iter_mut().filter(|texel| texel[..3].iter().any(|part| part.to_bits() != 0));
    glowing.for_each(|texel| *texel = narrow((widen(*texel) / brightest).with_w(1.0)));
    ScaledSheet { texels, scale: brightest * encoder.top() }
}
