//! The baked cells of a whole flipbook, and the margin that keeps them apart.

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec2, Vec4};
use half::f16;

use super::{Card, Clips, SHEET_LIMIT, Timing};
use crate::cell::{Cell, Half4, widen};
use crate::picture::Picture;
use crate::warning::{Side, Warning};

/// Opacity from which a cut through the smoke is easy to see.
pub const VISIBLE_CUT: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// Columns and rows. There may be fewer cells than places.
    pub grid: UVec2,
    /// Pixels. Packing empties this rim of each cell, and fades the smoke in over as many pixels again.
    pub margin: u32,
    /// Their cells are all of one size, and fill the grid in this order.
    pub clips: Vec<BakedClip>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BakedClip {
    /// One for each of the timing's moments.
    pub cells: Vec<Cell>,
    pub timing: Timing,
    /// The point that stays put in the engine: metres in the camera's plane, like a window's centre.
    pub pivot: Vec2,
}

/// How much of each pixel of a cell is kept.
pub(super) struct EdgeFade {
    columns: Vec<f32>,
    rows: Vec<f32>,
}

impl Cells {
    /// The cells of all clips, in the grid's order.
    pub fn all(&self) -> Vec<&Cell> {
        self.clips.iter().flat_map(|clip| &clip.cells).collect()
    }

    /// How the cells play, once `checked_size` has passed them.
    pub(super) fn playback(&self) -> Clips {
        Clips::new(self.clips.iter().map(|clip| {
            let card = |cell: &Cell| Card::of(cell.window, clip.pivot);
            (clip.timing.clone(), clip.cells.iter().map(card).collect())
        }))
    }

    /// A cell's size in pixels, once the cells are known to make a sheet.
    pub(super) fn checked_size(&self) -> Result<UVec2> {
        let cells = self.all();
        let size = cells.first().context("there are no frames to pack")?.size();
        let (count, grid) = (cells.len(), self.grid);
        let sheet = size.saturating_mul(grid);
        ensure!(
            (1..=SHEET_LIMIT).contains(&sheet.min_element()) && sheet.max_element() <= SHEET_LIMIT,
            "the sheet would be {}x{} px, and engines take up to {SHEET_LIMIT}. Choose smaller cells or fewer",
            sheet.x,
            sheet.y
        );
        ensure!(count <= grid.element_product() as usize, "{count} frames do not fit a {}x{} grid", grid.x, grid.y);
        for clip in &self.clips {
            let (frames, moments) = (clip.cells.len(), clip.timing.times.len());
            ensure!(frames > 0, "a clip has no frames");
            ensure!(frames == moments, "{frames} frames have {moments} moments");
        }
        ensure!(cells.iter().all(|cell| cell.has_size(size)), "the frames differ in size");
        ensure!(
            self.margin < size.min_element().div_ceil(2),
            "a margin of {} px leaves nothing of a {}x{} cell. Lower flipbook.margin",
            self.margin,
            size.x,
            size.y
        );
        Ok(size)
    }

    /// A warning for each side on which smoke reaches the middle of the margin.
    pub(super) fn clipped_sides(&self, size: UVec2) -> Vec<Warning> {
        let inset = self.margin / 2;
        let sides = [
            (Side::Left, UVec2::new(inset, 0), UVec2::Y),
            (Side::Right, UVec2::new(size.x - 1 - inset, 0), UVec2::Y),
            (Side::Top, UVec2::new(0, inset), UVec2::X),
            (Side::Bottom, UVec2::new(0, size.y - 1 - inset), UVec2::X),
        ];
        let worst = |(side, start, along): (Side, UVec2, UVec2)| {
            let cut = |cell: &Cell| -> f32 {
                let opacities = (0..size.dot(along)).map(|step| cell.opacity[start + along * step].to_f32());
                opacities.filter(|&opacity| opacity > VISIBLE_CUT).sum()
            };
            let amounts = self.all().into_iter().map(cut).enumerate();
            let (frame, amount) = amounts.max_by(|a, b| a.1.total_cmp(&b.1))?;
            (amount > 0.0).then_some(Warning::ClippedSmoke { frame, side })
        };
        sides.into_iter().filter_map(worst).collect()
    }
}

impl EdgeFade {
    pub fn new(size: UVec2, margin: u32) -> Self {
        let kept = |from_edge: u32| {
            let share = ((from_edge as f32 + 0.5) / margin as f32 - 1.0).clamp(0.0, 1.0);
            // Smoothstep.
            share * share * (3.0 - 2.0 * share)
        };
        let line = |length: u32| (0..length).map(|at| kept(at.min(length - 1 - at))).collect();
        Self { columns: line(size.x), rows: line(size.y) }
    }

    /// A layer of colours or vectors, faded.
    pub fn apply(&self, layer: &Picture<Half4>) -> Picture<Vec4> {
        self.apply_to(layer.pixels.iter().copied())
    }

    /// Three values from each pixel of a layer, with the cell's opacity in `w`, faded.
    pub fn apply_with_opacity<T>(
        &self,
        layer: &Picture<T>,
        cell: &Cell,
        values: impl Fn(&T) -> [f16; 3],
    ) -> Picture<Vec4> {
        self.apply_to(layer.pixels.iter().zip(&cell.opacity.pixels).map(|(pixel, &opacity)| {
            let [x, y, z] = values(pixel);
            [x, y, z, opacity]
        }))
    }

    /// The maps of the positive axes and those of the negative ones, each with the opacity in `w`, faded.
    pub fn lightmaps(&self, cell: &Cell) -> [Picture<Vec4>; 2] {
        [
            self.apply_with_opacity(&cell.lightmaps, cell, |maps| [maps.right, maps.top, maps.back]),
            self.apply_with_opacity(&cell.lightmaps, cell, |maps| [maps.left, maps.bottom, maps.front]),
        ]
    }

    /// A texel that is not a number becomes empty.
    fn apply_to(&self, mut texels: impl Iterator<Item = Half4>) -> Picture<Vec4> {
        let mut pixels = Vec::with_capacity(self.columns.len() * self.rows.len());
        for row in &self.rows {
            pixels.extend(self.columns.iter().zip(&mut texels).map(|(column, texel)| {
                let is_empty = bytemuck::cast::<_, u64>(texel) == 0;
                let value = if is_empty { Vec4::ZERO } else { widen(texel) * (row * column) };
                if value.is_finite() { value } else { Vec4::ZERO }
            }));
        }
        Picture { size: UVec2::new(self.columns.len() as u32, self.rows.len() as u32), pixels }
    }
}
