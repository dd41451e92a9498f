//! What "automatic" means on a given adapter, and how large a sheet may be.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::source;
use crate::flipbook::SHEET_LIMIT;
use crate::gpu::Gpu;
use crate::memory;
use crate::preset::flipbook::FlipbookSettings;
use crate::preset::{Preset, Source};
use crate::sequence::Plan;
use crate::volume::Budget;

/// On a software adapter, a flipbook of up to this many cells still gets the larger of its two cell sizes.
const FEW_CELLS: usize = 8;
/// In pixels, as `flipbook.cell` takes them.
const CELL_SIDES: RangeInclusive<u32> = 8..=4096;
/// Main memory for each pixel of a sheet, from its cells to its files.
const SHEET_BYTES: u64 = 110;

/// Density voxels along the longest side. For VDB files it is a limit: smaller ones keep their own voxels.
pub fn resolution(gpu: &Gpu, preset: &Preset) -> u32 {
    resolution_of(gpu, &preset.source, preset.resolution)
}

pub(super) fn resolution_of(gpu: &Gpu, source: &Source, chosen: Option<u32>) -> u32 {
    chosen.unwrap_or_else(|| source::settings(source).automatic_resolution(gpu))
}

/// A cell's longer side in pixels, for a flipbook of `cells`.
pub fn cell_side(gpu: &Gpu, cells: usize) -> u32 {
    match gpu.is_software() {
        true if cells > FEW_CELLS => 80,
        true => 128,
        false => 256,
    }
}

/// The cell that the settings give, by the sheet's size or else by its own. None if both are automatic.
pub fn stated_cell(settings: &FlipbookSettings, grid: UVec2) -> Result<Option<UVec2>> {
    let Some(sheet) = settings.sheet else { return Ok(settings.cell) };
    let (cell, text) = (sheet / grid, |size: UVec2| format!("{}x{}", size.x, size.y));
    ensure!(
        cell.min_element() >= *CELL_SIDES.start() && cell.max_element() <= *CELL_SIDES.end(),
        "a sheet of {} px in a grid of {} has cells of {} px, and their sides must be from {} to {}",
        text(sheet),
        text(grid),
        text(cell),
        CELL_SIDES.start(),
        CELL_SIDES.end()
    );
    let nearest_divisor = |side: u32, count: u32| {
        let divisors = (1..=2 * count).filter(|&divisor| side.is_multiple_of(divisor));
        divisors.rev().min_by_key(|divisor| divisor.abs_diff(count)).unwrap_or(1)
    };
    ensure!(
        cell * grid == sheet,
        "a sheet of {} px does not divide into {} cells of whole pixels. Choose a grid of {}, or a sheet of {}",
        text(sheet),
        text(grid),
        text(UVec2::new(nearest_divisor(sheet.x, grid.x), nearest_divisor(sheet.y, grid.y))),
        text(cell * grid)
    );
    Ok(Some(cell))
}

/// The most pixels that a cell can have.
pub(super) fn largest_cell(gpu: &Gpu, plan: &Plan, settings: &FlipbookSettings) -> Result<UVec2> {
    Ok(stated_cell(settings, plan.grid)?.unwrap_or(UVec2::splat(cell_side(gpu, plan.cells()))))
}

/// Refuses a grid that has no room for the clips, or does not suit the sheet's size.
pub(super) fn check_grid(plan: &Plan, settings: &FlipbookSettings) -> Result<()> {
    let (clips, grid) = (plan.clips, plan.grid);
    ensure!(
        clips <= grid.element_product() as usize,
        "the seeds and views make {clips} clips, and the whole sheet has {}x{} cells. Choose a larger grid",
        grid.x,
        grid.y
    );
    stated_cell(settings, grid).map(drop)
}

/// Refuses a sheet that cannot be laid out, that no engine would take, or that main memory would not hold.
pub(super) fn check_sheet(gpu: &Gpu, plan: &Plan, settings: &FlipbookSettings) -> Result<()> {
    check_grid(plan, settings)?;
    let sheet = plan.grid * largest_cell(gpu, plan, settings)?;
    let fitting = UVec2::splat(SHEET_LIMIT) / plan.grid;
    ensure!(
        sheet.max_element() <= SHEET_LIMIT,
        "the sheet would be {}x{} px, and engines take up to {SHEET_LIMIT}. Cells of {}x{} would fit",
        sheet.x,
        sheet.y,
        fitting.x,
        fitting.y
    );
    memory::check_sheet(sheet, SHEET_BYTES)
}

pub fn budget(gpu: &Gpu) -> Budget {
    Budget { device: if gpu.is_software() { 128 << 20 } else { 1536 << 20 }, spilled: 6 << 30 }
}
