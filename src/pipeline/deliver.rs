//! The two ways out of the pipeline: a flipbook's files, and a simulation as VDB files.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::cache::SourceKey;
use super::source::{self, SourceSummary};
use super::{BakeInputs, Baked, Phase, Pipeline, Progress, Watcher};
use crate::export::{self, Destination, Exported};
use crate::files::{FileSet, Replaced, SetMember};
use crate::gpu::{Gpu, lock};
use crate::preset::Preset;
use crate::preset::sequence::Sequence;
use crate::sequence::{Plan, SourceTiming};
use crate::sim::RunSettings;
use crate::vdb::{self, WrittenSequence};
use crate::warning::Warning;

/// What `bake --json` prints.
#[derive(Clone, Serialize)]
pub struct BakeReport {
    pub adapter: String,
    /// Cells of the velocity grid.
    pub voxels: u32,
    /// Pressure solves, warm-up included.
    pub steps: u32,
    pub warnings: Vec<String>,
    pub seconds: Seconds,
}

#[derive(Clone, Copy, Serialize)]
pub struct Seconds {
    /// Opening the device and compiling shaders.
    pub startup: f64,
    /// Simulating, or reading files.
    pub simulate: f64,
    /// Framing, lighting and motion vectors.
    pub bake: f64,
    /// Packing, encoding and writing.
    pub export: f64,
}

impl BakeReport {
    pub(super) fn new(gpu: &Gpu, source: &SourceSummary, warnings: &[Warning], seconds: Seconds) -> Self {
        let SourceSummary { voxels, steps, .. } = *source;
        Self {
            adapter: gpu.name().to_owned(),
            voxels,
            steps,
            warnings: warnings.iter().map(Warning::to_string).collect(),
            seconds,
        }
    }
}

impl Baked {
    /// Writes the sheets and all that goes beside them, and adds the time and any warnings to the report.
    pub fn export(&mut self, gpu: &Gpu, destination: &Destination, watcher: &mut Watcher) -> Result<Exported> {
        let (start, report) = (Instant::now(), Mutex::new(&mut *watcher.report));
        let progress = |share| lock(&report)(Progress { phase: Phase::Writing, share });
        let exported =
            export::write(&self.flipbook, &self.resolved, destination, &|| Ok(gpu.clone()), watcher.cancel, &progress)?;
        let of_source = self.warnings.iter().filter(|warning| !self.flipbook.warnings.contains(warning));
        self.report.warnings = of_source.chain(&exported.warnings).map(Warning::to_string).collect();
        self.report.seconds.export += start.elapsed().as_secs_f64();
        Ok(exported)
    }
}

/// The moments of `frames` files, or of one for each cell, evenly over the duration.
fn even_plan(preset: &Preset, frames: Option<u32>) -> Plan {
    let even = Sequence { duration: preset.sequence.duration, ..Sequence::default() };
    let plan = Plan::new(
        &even,
        frames.map(|frames| glam::uvec2(frames, 1)).or(preset.flipbook.grid),
        SourceTiming::Continuous,
    );
    Plan { moments: plan.blends.iter().map(|cell_blend| plan.moments[cell_blend.sample.moment]).collect(), ..plan }
}

impl Pipeline {
    /// Refuses a place to which `simulate_to` could not write. It needs no device.
    pub fn check_simulate_to(preset: &Preset, destination: &Destination, frames: Option<u32>) -> Result<()> {
        let (sequence, count) = (WrittenSequence(destination), even_plan(preset, frames).moments.len());
        FileSet::open(destination, sequence).check((0..count).map(|frame| sequence.name(frame)))
    }

    /// Writes the raw fields as `STEM_0001.vdb` and on: `frames` files, or one for each cell, evenly over the duration.
    /// They take the place of our earlier sequence of that stem.
    pub fn simulate_to(
        &self,
        preset: &Preset,
        folder: &Path,
        stem: &str,
        frames: Option<u32>,
        watcher: &mut Watcher,
    ) -> Result<Replaced> {
        let destination = Destination::new(folder, stem)?;
        Self::check_simulate_to(preset, &destination, frames)?;
        let (gpu, plan) = (&self.gpu, even_plan(preset, frames));
        let (run, cancel) =
            (RunSettings { age: false, ..SourceKey::new(gpu, &BakeInputs::of(preset)).run }, watcher.cancel);
        let settings = source::settings(&preset.source);
        ensure!(settings.is_generated(), "this effect comes from VDB files already, so there is nothing to simulate");
        let mut source = settings.open(gpu, run, watcher)?;
        destination.create()?;
        let sequence = WrittenSequence(&destination);
        let count = plan.moments.len();
        let made = plan.moments.iter().enumerate().map(|(index, &time)| {
            watcher.progress(Phase::Simulating, index as f32 / count as f32)?;
            let frame = source.frame_at(time, plan.interval_at(index), cancel)?.frame;
            let velocity = source.velocity()?;
            anyhow::Ok((index, frame.halves(gpu)?, frame, velocity))
        });
        // Frames are made one at a time and in order, and encoded on every core meanwhile.
        let written = made.par_bridge().map(|made| {
            let (index, halves, frame, velocity) = made?;
            let path = destination.path(&sequence.name(index));
            Ok((index, vdb::write(&path, &frame, &halves, velocity.as_ref(), count as f32 / plan.duration)?))
        });
        let mut written = written.collect::<Result<Vec<_>>>()?;
        written.sort_by_key(|(index, _)| *index);
        cancel.check()?;
        FileSet::replace(&destination, sequence, written.into_iter().map(|(_, file)| SetMember::from(file)).collect())
    }
}
