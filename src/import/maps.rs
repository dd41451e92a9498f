//! Finds the eight maps in images of any layout, and makes Lightmap A and B of them.

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec4};
use half::f16;
use rayon::prelude::*;

use crate::cell::{Half4, narrow};
use crate::flipbook::grid::{corner, paint};
use crate::picture::Picture;
use crate::preset::export::{Channel, Transfer, UNITY_A, UNITY_B};

/// A difference from the background, in linear light, that is only a JPEG's noise: sRGB code 10.
const NOISE: f32 = 0.003;
/// Smoke is taken to be opaque where it differs from the background by this share of its usual difference.
const OPAQUE_FROM: f32 = 0.08;
/// About this many texels tell the statistics of a sheet.
const SAMPLES: usize = 100_000;

pub struct Maps {
    images: Vec<Picture<Half4>>,
    /// For each channel of A and then of B: the image that holds it, and in which part.
    places: [Option<(usize, usize)>; 8],
}

/// Opacity for sheets that hold none: how far a texel's maps are from those of the corner, which is taken as empty.
struct Estimate {
    background: [Vec4; 2],
    opaque: f32,
}

impl Maps {
    /// Reads `count` images through `load`. One more than the layout has gives the opacity.
    pub fn read(
        layout: &[[Channel; 4]],
        count: usize,
        light: Transfer,
        load: impl Fn(usize, Transfer) -> Result<Picture<Half4>> + Sync,
    ) -> Result<Self> {
        let transfer = |image| layout.get(image).map_or(Transfer::Linear, |&held| Channel::transfer_for(held, light));
        let images: Vec<_> =
            (0..count).into_par_iter().map(|image| load(image, transfer(image))).collect::<Result<_>>()?;
        let size = images.first().context("there is no image to read")?.size;
        if let Some(other) = images.iter().map(|image| image.size).find(|&other| other != size) {
            anyhow::bail!("the images differ in size: {}x{} and {}x{} px", size.x, size.y, other.x, other.y);
        }
        let place = |slot: usize| {
            let found = layout.as_flattened().iter().position(|&held| held == [UNITY_A, UNITY_B].as_flattened()[slot]);
            found.map(|at| (at / 4, at % 4)).filter(|&(image, _)| image < count)
        };
        let mut maps = Self { images, places: std::array::from_fn(place) };
        let opacity = &mut maps.places[slot(Channel::Opacity)];
        if count > 2 && (layout.len() < count || *opacity == Some((2, 3))) {
            let has_alpha = maps.images[2].pixels.par_iter().any(|texel| texel[3] != f16::ONE);
            *opacity = Some((2, if has_alpha { 3 } else { 0 }));
        }
        Ok(maps)
    }

    pub fn size(&self) -> UVec2 {
        self.images[0].size
    }

    pub fn holds(&self, channel: Channel) -> bool {
        self.places[slot(channel)].is_some()
    }

    pub fn forget(&mut self, channel: Channel) {
        self.places[slot(channel)] = None;
    }

    /// Forgets an opacity or emission that only fills its channel: one value throughout, or, as Unity's Blender
    /// exporter writes it, emission that is a copy of the opacity.
    pub fn drop_fillers(&mut self) {
        let (opacity, emission) = (slot(Channel::Opacity), slot(Channel::Emission));
        let everywhere =
            |test: &(dyn Fn(usize) -> bool + Sync)| (0..self.images[0].pixels.len()).into_par_iter().all(test);
        let is_flat = |slot| everywhere(&|texel| self.value(slot, texel) == self.value(slot, 0));
        let no_fire =
            is_flat(emission) || everywhere(&|texel| self.value(emission, texel) == self.value(opacity, texel));
        if is_flat(opacity) {
            self.forget(Channel::Opacity);
        }
        if no_fire {
            self.forget(Channel::Emission);
        }
    }

    /// Lightmap A and B, with cells of whole pixels. With an estimated opacity they are straight.
    pub fn lightmaps(&self, grid: UVec2, brightness: f32) -> Result<(Picture<Half4>, Picture<Half4>)> {
        let (size, cell) = (self.size(), self.size() / grid);
        ensure!(cell.min_element() > 0, "a {}x{} px image has no room for {}x{} cells", size.x, size.y, grid.x, grid.y);
        let estimate = (!self.holds(Channel::Opacity)).then(|| self.estimate());
        let both = paint(cell * grid, |at| {
            let from = corner(size, grid, at / cell) + at % cell;
            let [a, b] = self.texel(from.y as usize * size.x as usize + from.x as usize);
            let (opacity, gain) = match &estimate {
                None => (a.w.min(1.0), brightness),
                // On a black background the maps dim towards the outline, which the opacity now does.
                Some(estimate) if estimate.is_on_black() => {
                    let opacity = estimate.opacity([a, b]);
                    (opacity, brightness / opacity.max(0.1))
                }
                Some(estimate) => (estimate.opacity([a, b]), brightness),
            };
            [narrow((a * gain).with_w(opacity)), narrow((b * gain).with_w(b.w.min(1.0)))]
        });
        Ok(rayon::join(|| both.map(|texel| texel[0]), || both.map(|texel| texel[1])))
    }

    /// A and B at texels spread over the images, as they are stored.
    pub fn sample(&self) -> impl Iterator<Item = [Vec4; 2]> {
        let count = self.images[0].pixels.len();
        (0..count).step_by((count / SAMPLES) | 1).map(|texel| self.texel(texel))
    }

    fn value(&self, slot: usize, texel: usize) -> f16 {
        self.places[slot].map_or(f16::ZERO, |(image, part)| self.images[image].pixels[texel][part])
    }

    fn texel(&self, texel: usize) -> [Vec4; 2] {
        [0, 4].map(|first| Vec4::from(std::array::from_fn(|part| self.value(first + part, texel).to_f32())))
    }

    fn estimate(&self) -> Estimate {
        let mut estimate = Estimate { background: self.texel(0), opaque: 1.0 };
        let mut differences: Vec<_> =
            self.sample().map(|texel| estimate.difference(texel)).filter(|&d| d > 0.0).collect();
        differences.sort_by(f32::total_cmp);
        estimate.opaque = OPAQUE_FROM * differences.get(differences.len() / 2).unwrap_or(&1.0);
        estimate
    }
}

impl Estimate {
    fn difference(&self, [a, b]: [Vec4; 2]) -> f32 {
        ((a - self.background[0]).abs().max((b - self.background[1]).abs()).truncate().max_element() - NOISE).max(0.0)
    }

    fn opacity(&self, texel: [Vec4; 2]) -> f32 {
        (self.difference(texel) / self.opaque).min(1.0)
    }

    fn is_on_black(&self) -> bool {
        self.difference([Vec4::ZERO; 2]) == 0.0
    }
}

/// Where a map stands in A and B together.
fn slot(channel: Channel) -> usize {
    UNITY_A.iter().chain(&UNITY_B).take_while(|&&held| held != channel).count()
}
