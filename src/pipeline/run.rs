//! One bake, which its caller advances a frame or a cell at a time.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::UVec2;

use super::cache::{CachedCells, CachedThickness, CellsKey};
use super::cell_queue::CellQueue;
use super::memo::Memo;
use super::takes::Takes;
use super::{BakeInputs, BakeReport, BakeStep, Baked, FileStamps, Phase, Progress, Seconds, StepOutput, Watcher};
use crate::bake::{BakeParameters, Baker, Extinction};
use crate::cancel::Cancel;
use crate::cell::Cell;
use crate::flipbook::{BakedClip, Card, Cells, Cutout, Flipbook, Motion, Timing};
use crate::gpu::Gpu;
use crate::preset::Preset;
use crate::preset::export::Extras;
use crate::volume::Frame;
use crate::warning::Warning;

/// All that it makes goes straight into the pipeline's memos, so dropping it half-way loses nothing.
pub struct BakeRun<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) baker: &'a mut Baker,
    pub(super) inputs: BakeInputs,
    /// The whole preset with its resolution settled. It is only handed on.
    pub(super) resolved: Preset,
    pub(super) files: &'a FileStamps,
    pub(super) takes: Takes<'a>,
    pub(super) thickness: &'a mut CachedThickness,
    /// Known once every cell is measured.
    pub(super) cells_key: Option<CellsKey>,
    pub(super) first_cell: usize,
    /// Seconds of the warm-up in one step.
    pub(super) warm_up_stride: f32,
    pub(super) started: Instant,
    /// When the source was opened, or last gave a frame.
    pub(super) gathered: Instant,
}

/// One cell of a bake, as a flipbook of its own.
pub struct Still {
    pub flipbook: Flipbook,
    /// The rectangle that holds the cards of all the bake's cells.
    pub bounds: Card,
}

impl BakeRun<'_> {
    /// Gets one frame, measures one cell or bakes one. None when only `finish` is left.
    pub fn step(&mut self, cancel: &Cancel) -> Result<Option<BakeStep>> {
        match self.step_towards_framing(cancel)? {
            Some(step) => Ok(Some(step)),
            None => self.bake_next(cancel),
        }
    }

    /// Takes any steps that are left, measures the motion and packs the sheets.
    pub fn finish(mut self, cancel: &Cancel) -> Result<Baked> {
        while self.step(cancel)?.is_some() {}
        let timing = self.timing();
        let (key, CachedCells { queue, assembled, motion }) = framed(&self.cells_key, self.thickness)?;
        let cells = assembled.get_or_insert_with(|| assemble(key, key.grid, queue.take_results(), &timing));
        for clip in &mut cells.clips {
            clip.timing.clone_from(&timing);
        }
        let motion: Option<&Motion> = if self.inputs.flipbook.motion {
            Some(motion.get_or_make(timing.looping, || Motion::measure(self.gpu, cells, cancel))?)
        } else {
            None
        };
        cancel.check()?;
        let baked_at = Instant::now();
        let mut flipbook = Flipbook::pack(cells, motion, self.inputs.alpha, &self.inputs.extras)?;
        let yaws: Vec<f32> = self.inputs.flipbook.cameras().iter().map(|camera| camera.yaw).collect();
        flipbook.clips = flipbook.clips.with_views(&yaws);
        flipbook.cutout = Cutout::of(&flipbook, self.inputs.cutout);

        let extinction = key.parameters[0].extinction;
        let source = self.takes.summary(extinction.smoke);
        let mut warnings = source.warnings.clone();
        warnings.extend((flipbook.used == 0.0).then_some(Warning::NothingSeen));
        warnings.extend(flipbook.warnings.iter().cloned());
        let seconds = Seconds {
            startup: 0.0,
            simulate: (self.gathered - self.started).as_secs_f64(),
            bake: (baked_at - self.gathered).as_secs_f64(),
            export: baked_at.elapsed().as_secs_f64(),
        };
        let report = BakeReport::new(self.gpu, &source, &warnings, seconds);
        self.resolved.flipbook.cell = Some(key.layout.cell);
        Ok(Baked {
            flipbook: Arc::new(flipbook),
            resolved: self.resolved,
            plan: self.takes.plan().clone(),
            extinction,
            pivot: key.layout.pivot,
            files: self.files.clone(),
            warnings,
            report,
        })
    }

    /// Gets and thickness all frames, and bakes no cell.
    pub fn extinction(&mut self, watcher: &mut Watcher) -> Result<Extinction> {
        while let Some(BakeStep { progress, .. }) = self.step_towards_framing(watcher.cancel)? {
            watcher.progress(progress.phase, progress.share)?;
        }
        Ok(framed(&self.cells_key, self.thickness)?.0.parameters[0].extinction)
    }

    /// One cell's volume and its bake parameters: enough to bake that cell alone, or to view it.
    pub fn cell(&mut self, index: usize, cancel: &Cancel) -> Result<(Frame, BakeParameters)> {
        while self.step_towards_framing(cancel)?.is_some() {}
        let (key, _) = framed(&self.cells_key, self.thickness)?;
        let index = index.min(key.parameters.len() - 1);
        Ok((self.takes.of_cell(index, std::iter::empty(), cancel)?, key.parameters[index].clone()))
    }

    /// Bakes one cell out of turn.
    pub fn still(&mut self, index: usize, cancel: &Cancel) -> Result<Still> {
        let (volume, parameters) = self.cell(index, cancel)?;
        let cell = self.baker.bake(&volume, &parameters)?.wait()?;
        self.pack_still(cell)
    }

    /// The cell that the last step baked.
    pub fn latest_still(&mut self) -> Result<Still> {
        let (_, cells) = framed(&self.cells_key, self.thickness)?;
        let cell = cells.queue.results().last().context("no cell has been baked")?.clone();
        self.pack_still(cell)
    }

    /// None once the framing is settled.
    fn step_towards_framing(&mut self, cancel: &Cancel) -> Result<Option<BakeStep>> {
        if self.cells_key.is_some() {
            return Ok(None);
        }
        if let Some(step) = self.takes.gather_next(self.warm_up_stride, cancel)? {
            self.gathered = Instant::now();
            return Ok(Some(step));
        }
        let (inputs, CachedThickness { queue, cells }) = (&self.inputs, &mut *self.thickness);
        let (cameras, frames) = (inputs.flipbook.cameras(), self.takes.plan().blends.len());
        let measure = |cell: usize, volume: &Frame| {
            self.baker.measure_thickness(volume, &inputs.look, &cameras[cell / frames % cameras.len()])
        };
        if queue.finish_next(&mut self.takes, cancel, measure)?.is_some() {
            let progress = Progress { phase: Phase::Framing, share: queue.share_done() };
            return Ok(Some(BakeStep { progress, output: StepOutput::Thickness }));
        }
        let key = CellsKey::new(self.gpu, inputs, self.takes.plan(), queue.results())?;
        let queue = CellQueue::new(key.parameters.len(), self.first_cell);
        cells.get_or_make(key.clone(), || Ok(CachedCells { queue, assembled: None, motion: Memo::default() }))?;
        self.cells_key = Some(key);
        Ok(None)
    }

    fn bake_next(&mut self, cancel: &Cancel) -> Result<Option<BakeStep>> {
        let (key, CachedCells { queue, .. }) = framed(&self.cells_key, self.thickness)?;
        let bake = |index: usize, volume: &Frame| self.baker.bake(volume, &key.parameters[index]);
        let Some(index) = queue.finish_next(&mut self.takes, cancel, bake)? else { return Ok(None) };
        let progress = Progress { phase: Phase::Baking, share: queue.share_done() };
        Ok(Some(BakeStep { progress, output: StepOutput::Cell(index) }))
    }

    fn timing(&self) -> Timing {
        let (plan, sequence) = (self.takes.plan(), &self.inputs.sequence);
        Timing {
            fps: plan.times.len() as f32 / plan.duration * sequence.speed,
            looping: sequence.looping,
            times: plan.times.iter().map(|time| time / sequence.speed).collect(),
        }
    }

    fn pack_still(&mut self, cell: Cell) -> Result<Still> {
        let (key, _) = framed(&self.cells_key, self.thickness)?;
        let cells = assemble(key, UVec2::ONE, vec![cell], &Timing::even(1, 1.0, true));
        let extras = Extras { normal: self.inputs.extras.normal, ..Extras::default() };
        let cards = key.layout.windows.iter().map(|window| Card::of(*window, key.layout.pivot));
        Ok(Still {
            flipbook: Flipbook::pack(&cells, None, self.inputs.alpha, &extras)?,
            bounds: Card::enclosing(cards),
        })
    }
}

/// What `step_towards_framing` leaves when it is done.
fn framed<'k, 's>(
    key: &'k Option<CellsKey>,
    thickness: &'s mut CachedThickness,
) -> Result<(&'k CellsKey, &'s mut CachedCells)> {
    key.as_ref().zip(thickness.cells.latest_mut()).context("the cells are not framed yet")
}

/// Deals the cells out to clips of this timing.
fn assemble(key: &CellsKey, grid: UVec2, cells: Vec<Cell>, timing: &Timing) -> Cells {
    let (frames, mut cells) = (timing.times.len(), cells.into_iter());
    let clips = (0..cells.len() / frames).map(|_| BakedClip {
        cells: cells.by_ref().take(frames).collect(),
        timing: timing.clone(),
        pivot: key.layout.pivot,
    });
    Cells { grid, margin: key.layout.margin, clips: clips.collect() }
}
