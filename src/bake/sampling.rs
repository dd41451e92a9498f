//! How much work a pixel gets.

use glam::UVec2;

use crate::preset::flipbook::Quality;
use crate::preset::look::Look;

/// The most starts that a pixel stores. Further walks set out from the same ones.
const PIXEL_STARTS: u32 = 64;
/// Pixels narrower than this, in voxels, see so little change that one ray is enough.
const NARROW_PIXEL: f32 = 0.36;
const MOST_RAYS: u32 = 8;

/// Walks, counted as if every pixel were opaque.
#[derive(Clone, Copy)]
pub struct Budget {
    picture: u32,
    /// The fewest and the most for one pixel.
    pixel: (u32, u32),
    /// What a tile of the filter should hold. With fewer walks a pixel, the filter reaches further.
    tile: u32,
}

impl Budget {
    pub const FINAL: Self = Self { picture: 1 << 21, pixel: (16, 128), tile: 2048 };
    pub const DRAFT: Self = Self { picture: 1 << 18, pixel: (2, 16), tile: 512 };

    pub fn of(quality: Quality) -> Self {
        match quality {
            Quality::Final => Self::FINAL,
            Quality::Draft => Self::DRAFT,
        }
    }

    /// More walks under the same filter.
    pub fn times(self, factor: u32) -> Self {
        let Self { picture, pixel: (fewest, most), tile } = self;
        Self { picture: picture * factor, pixel: (fewest * factor, most * factor), tile: tile * factor }
    }
}

#[derive(Clone, Copy)]
pub struct Sampling {
    /// Along a pixel's side.
    pub rays: u32,
    /// Of an opaque ray. `walks` is a multiple of `starts`.
    pub starts: u32,
    pub walks: u32,
    /// The side of the filter's tiles, in pixels.
    pub tile: u32,
    pub normals: bool,
}

impl Sampling {
    pub fn new(look: &Look, pixels: UVec2, rays: u32, budget: Budget) -> Self {
        let usual = (budget.picture / pixels.element_product()).clamp(budget.pixel.0, budget.pixel.1) as f32;
        let wanted = (usual * noisiness(look) / (rays * rays) as f32).round().max(1.0) as u32;
        let repeats = wanted.div_ceil(PIXEL_STARTS / (rays * rays));
        let starts = wanted / repeats;
        let tile = (budget.tile as f32 / usual).sqrt().round() as u32;
        Self { rays, starts, walks: starts * repeats, tile, normals: false }
    }
}

/// The rays along the side of a pixel that is this many voxels wide.
pub fn rays_across(pixel: f32, quality: Quality) -> u32 {
    let wanted = match quality {
        Quality::Final if pixel > NARROW_PIXEL => (1.25 * pixel).max(2.0),
        _ => 0.75 * pixel,
    };
    (wanted.ceil() as u32).clamp(1, MOST_RAYS)
}

/// The walks that a medium needs, beside a usual one. The whiter it is, the more of its light comes from walks; and
/// the variance of what a collision sends to a light grows with the phase function's mean square.
fn noisiness(look: &Look) -> f32 {
    let g2 = look.anisotropy.powi(2);
    let mean_square = (1.0 + g2) / (1.0 - g2).powi(2);
    (1.3 * look.albedo.powi(6) * mean_square).clamp(0.75, 4.5)
}
