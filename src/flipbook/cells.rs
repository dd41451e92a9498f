//! The baked cells of a whole sequence, and the margin that keeps them apart.

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec2, Vec4};

use super::{SHEET_LIMIT, Timing};
use crate::cell::{Cell, Half4, widen};
use crate::picture::Picture;
use crate::warning::{Side, Warning};

/// Opacity from which a cut through the smoke is easy to see.
const VISIBLE_CUT: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// Columns and rows. There may be fewer cells than places.
    pub grid: UVec2,
    /// All of one size, and one for each of the timing's moments.
    pub cells: Vec<Cell>,
    pub timing: Timing,
    /// Pixels. Packing empties this rim of each cell, and fades the smoke in over as many pixels again.
    pub margin: u32,
    /// The point that stays put in the engine: metres in the camera's plane, like a window's centre.
    pub pivot: Vec2,
}

/// How much of each pixel of a cell is kept.
pub(super) struct Fade {
    columns: Vec<f32>,
    rows: Vec<f32>,
}

impl Cells {
    /// A cell's size in pixels, once the cells are known to make a sheet.
    pub(super) fn checked_size(&self) -> Result<UVec2> {
        let size = self.cells.first().context("there are no frames to pack")?.size();
        let (count, grid) = (self.cells.len(), self.grid);
        let sheet = size.saturating_mul(grid);
        ensure!(
            (1..=SHEET_LIMIT).contains(&sheet.min_element()) && sheet.max_element() <= SHEET_LIMIT,
            "the sheet would be {}x{} px, and engines take up to {SHEET_LIMIT}. Choose smaller cells or fewer",
            sheet.x,
            sheet.y
        );
        ensure!(count <= grid.element_product() as usize, "{count} frames do not fit a {}x{} grid", grid.x, grid.y);
        ensure!(count == self.timing.times.len(), "{count} frames have {} moments", self.timing.times.len());
        let fits = |cell: &Cell| {
            [&cell.a, &cell.b].into_iter().chain(&cell.glow).chain(&cell.normal).all(|picture| picture.size == size)
        };
        ensure!(self.cells.iter().all(fits), "the frames differ in size");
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
    pub(super) fn cuts(&self, size: UVec2) -> Vec<Warning> {
        let inset = self.margin / 2;
        let sides = [
            (Side::Left, UVec2::new(inset, 0), UVec2::Y),
            (Side::Right, UVec2::new(size.x - 1 - inset, 0), UVec2::Y),
            (Side::Top, UVec2::new(0, inset), UVec2::X),
            (Side::Bottom, UVec2::new(0, size.y - 1 - inset), UVec2::X),
        ];
        let worst = |(side, start, along): (Side, UVec2, UVec2)| {
            let cut = |cell: &Cell| -> f32 {
                let opacities = (0..size.dot(along)).map(|step| cell.a[start + along * step][3].to_f32());
                opacities.filter(|&opacity| opacity > VISIBLE_CUT).sum()
            };
            let (frame, amount) = self.cells.iter().map(cut).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
            (amount > 0.0).then_some(Warning::ClippedSmoke { frame, side })
        };
        sides.into_iter().filter_map(worst).collect()
    }
}

impl Fade {
    pub fn new(size: UVec2, margin: u32) -> Self {
        let kept = |from_edge: u32| {
            let share = ((from_edge as f32 + 0.5) / margin as f32 - 1.0).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        let line = |length: u32| (0..length).map(|at| kept(at.min(length - 1 - at))).collect();
        Self { columns: line(size.x), rows: line(size.y) }
    }

    /// A cell's premultiplied picture, faded. A texel that is not a number becomes empty.
    pub fn apply(&self, picture: &Picture<Half4>) -> Picture<Vec4> {
        let mut pixels = Vec::with_capacity(picture.pixels.len());
        for (texels, row) in picture.pixels.chunks_exact(self.columns.len()).zip(&self.rows) {
            pixels.extend(texels.iter().zip(&self.columns).map(|(&texel, column)| {
                let is_empty = bytemuck::cast::<_, u64>(texel) == 0;
                let value = if is_empty { Vec4::ZERO } else { widen(texel) * (row * column) };
                if value.is_finite() { value } else { Vec4::ZERO }
            }));
        }
        Picture { size: picture.size, pixels }
    }
}
