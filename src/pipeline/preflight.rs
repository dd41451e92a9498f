//! What is known of a bake before its source is opened.

use anyhow::Result;
use glam::UVec2;

use super::{sizes, source};
use crate::gpu::Gpu;
use crate::preset::Preset;
use crate::sequence::{Plan, SourceTiming, margin_of};

/// None where files decide it.
pub fn cell_count(preset: &Preset) -> Option<usize> {
    plan(preset).map(|plan| plan.cells())
}

/// The most pixels that the sheet can have, or None where files decide that. Refuses one that cannot be made.
pub fn sheet_size(gpu: &Gpu, preset: &Preset) -> Result<Option<UVec2>> {
    let Some(plan) = plan(preset) else { return Ok(None) };
    sizes::check_sheet(gpu, &plan, &preset.flipbook)?;
    let cell = sizes::largest_cell(gpu, &plan, &preset.flipbook)?;
    margin_of(&preset.flipbook, cell, false)?;
    Ok(Some(plan.grid * cell))
}

/// Refuses a grid that cannot be laid out, unless files decide that. It needs no device.
pub fn check_grid(preset: &Preset) -> Result<()> {
    plan(preset).map_or(Ok(()), |plan| sizes::check_grid(&plan, &preset.flipbook))
}

/// The cell that the preset states, by its own size or by the sheet's. None if it is automatic, or cannot be made.
pub fn stated_cell(preset: &Preset) -> Option<UVec2> {
    let plan = Plan::of_sheet(&preset.sequence, &preset.flipbook, SourceTiming::Continuous);
    sizes::stated_cell(&preset.flipbook, plan.grid).ok()?
}

/// None where files decide it.
pub fn plan(preset: &Preset) -> Option<Plan> {
    let is_known = source::settings(&preset.source).is_generated();
    is_known.then(|| Plan::of_sheet(&preset.sequence, &preset.flipbook, SourceTiming::Continuous))
}
