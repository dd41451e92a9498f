//! Turns a preset into a flipbook, and redoes only what an edit has made stale. Both front ends bake through here.
//!
//! A bake has these phases, and each one's result is cached under a key of all that it was made from:
//!
//! | Phase   | Makes                               | Its key                                         |
//! |---------|-------------------------------------|-------------------------------------------------|
//! | open    | a `FrameSource` for each seed       | the source, seeds, resolution and file stamps   |
//! | gather  | a frame for each moment of the plan | the moments                                     |
//! | measure | each cell's thickness statistics    | how cells blend frames, the density, the views  |
//! | bake    | the lit cells                       | the framing, and each cell's bake parameters    |
//! | motion  | optical flow between the cells      | whether they loop                               |
//! | pack    | the sheets                          | not cached                                      |
//!
//! The memos are nested (`cache.rs`): a result holds the memo of the next phase. So a key names only what its own
//! phase adds, and when it changes, all that was made from the old result is dropped with it. No other code knows
//! what an edit touches. A front end compares `BakeInputs` to learn whether to bake at all, and asks
//! `Pipeline::cached` how much of that bake is done already.
//!
//! `Pipeline::start` gives a `BakeRun`, which does one frame or one cell in each step, so that the app can draw
//! between steps. `Pipeline::run` takes them all. Steps write to the memos, so a cancelled bake goes on from where it
//! stopped, and ends with the same bytes.

mod bake_inputs;
mod cache;
mod cell_queue;
mod deliver;
pub mod draft;
mod input;
mod memo;
pub mod preflight;
mod progress;
mod run;
pub mod sizes;
pub mod source;
mod stamps;
mod takes;
mod volumes;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

pub use bake_inputs::BakeInputs;
use cache::{CachedFrames, CachedThickness, CellsKey, OpenSource, SourceKey, ThicknessKey};
use cell_queue::CellQueue;
pub use deliver::{BakeReport, Seconds};
pub use input::{Input, input};
use memo::Memo;
pub use progress::{BakeStep, Phase, Progress, StepOutput, Watcher};
pub use run::{BakeRun, Still};
pub use stamps::FileStamps;
use takes::Takes;
use volumes::{FrameStore, Volumes};

use crate::bake::{BakeParameters, Baker, Extinction};
use crate::cancel::Cancel;
use crate::flipbook::Flipbook;
use crate::gpu::Gpu;
use crate::preset::Preset;
use crate::sequence::Plan;
use crate::volume::{Budget, Frame};
use crate::warning::Warning;

/// Seconds of the warm-up in one step: few enough to watch it, or only enough to move a progress bar.
const WARM_UP_STRIDES: (f32, f32) = (0.1, 1.0);

/// None of its public settings changes a result.
pub struct Pipeline {
    gpu: Gpu,
    pub baker: Baker,
    /// Step through the warm-up finely enough to watch it.
    pub show_warm_up: bool,
    /// The cell that is baked first; the rest follow in a ring.
    pub first_cell: usize,
    /// For the frame cache. The source makes again whatever does not fit.
    pub frame_budget: Budget,
    source: Memo<SourceKey, OpenSource>,
}

/// A finished flipbook, and what is known of its making.
#[derive(Clone)]
pub struct Baked {
    pub flipbook: Arc<Flipbook>,
    /// The preset with the sizes that the adapter chose written in, so that it bakes the same sheets again.
    pub resolved: Preset,
    /// What each frame of a clip shows of the source.
    pub plan: Plan,
    /// The look's own, or what automatic exposure chose.
    pub extinction: Extinction,
    /// The point that the cards' offsets start from: metres in the camera's plane.
    pub pivot: glam::Vec2,
    /// The source's files, as they were when it was opened.
    pub files: FileStamps,
    /// Those of the source, then those of the flipbook.
    pub warnings: Vec<Warning>,
    pub report: BakeReport,
}

/// How much of a preset's bake the memos hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cached {
    Nothing,
    /// The source has been through every moment.
    Frames,
    /// Only motion vectors and packing can be left.
    Cells,
}

impl Pipeline {
    pub fn new(gpu: Gpu) -> Self {
        let (baker, frame_budget) = (Baker::new(&gpu), sizes::budget(&gpu));
        Self { gpu, baker, show_warm_up: false, first_cell: 0, frame_budget, source: Memo::default() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Compiles the kernels that a preset will need, on all cores. Otherwise each is compiled as it is reached.
    pub fn prepare(&self, preset: &Preset) {
        let mut folders = vec!["bake/", "sequence/"];
        folders.extend(source::settings(&preset.source).needs_solver().then_some("sim/"));
        folders.extend(preset.flipbook.motion.then_some("flipbook/"));
        self.gpu.prepare(&folders);
    }

    /// Bakes a flipbook.
    pub fn run(&mut self, preset: &Preset, watcher: &mut Watcher) -> Result<Baked> {
        let mut run = self.start(preset, watcher)?;
        while let Some(BakeStep { progress, .. }) = run.step(watcher.cancel)? {
            watcher.progress(progress.phase, progress.share)?;
        }
        run.finish(watcher.cancel)
    }

    /// One cell's volume and its bake parameters.
    pub fn cell(&mut self, preset: &Preset, index: usize, watcher: &mut Watcher) -> Result<(Frame, BakeParameters)> {
        self.start(preset, watcher)?.cell(index, watcher.cancel)
    }

    /// Opens the source, unless it is open and its files are unchanged.
    pub fn start(&mut self, preset: &Preset, watcher: &mut Watcher) -> Result<BakeRun<'_>> {
        self.drop_if_changed(preset);
        self.begin(preset, watcher)
    }

    /// A run on the frames that are cached, with no look at the files. None if they are not all there.
    ///
    /// Those that did not fit the frame budget are still made again when a cell needs them.
    pub fn start_if_cached(&mut self, preset: &Preset) -> Result<Option<BakeRun<'_>>> {
        if self.cached(preset) == Cached::Nothing {
            return Ok(None);
        }
        // The source is open, so there is nothing to report or to cancel.
        self.begin(preset, &mut Watcher { cancel: &Cancel::default(), report: &mut |_| {} }).map(Some)
    }

    /// It takes no look at the files.
    pub fn cached(&self, preset: &Preset) -> Cached {
        let inputs = BakeInputs::of(preset);
        let Some(open) = self.source.get(&SourceKey::new(&self.gpu, &inputs)) else { return Cached::Nothing };
        let plan = open.plan(&inputs);
        let is_complete = |frames: &&CachedFrames| frames.stores.iter().all(|store| store.is_complete(&plan));
        let Some(frames) = open.frames.get(&plan.moments).filter(is_complete) else { return Cached::Nothing };
        let thickness = frames.thickness.get(&ThicknessKey::new(&inputs, &plan));
        let cells = thickness.filter(|thickness| thickness.queue.is_complete()).and_then(|thickness| {
            let key = CellsKey::new(&self.gpu, &inputs, &plan, thickness.queue.results()).ok()?;
            thickness.cells.get(&key)
        });
        if cells.is_some_and(|cells| cells.queue.is_complete()) { Cached::Cells } else { Cached::Frames }
    }

    /// Drops all that is cached, unless it was made from this preset's files as they are now.
    pub fn drop_if_changed(&mut self, preset: &Preset) {
        self.source.drop_if(|open| open.files != FileStamps::of_source(&preset.source));
    }

    /// Looks up the memos whose keys are known before any frame is.
    fn begin(&mut self, preset: &Preset, watcher: &mut Watcher) -> Result<BakeRun<'_>> {
        let (gpu, started) = (&self.gpu, Instant::now());
        preset.clone().validate()?;
        let inputs = BakeInputs::of(preset);
        let key = SourceKey::new(gpu, &inputs);
        let (run, resolution) = (key.run, key.run.resolution);
        let open = self.source.get_or_make(key, || {
            // The solver needs the memory that the last bake worked in.
            self.baker = Baker::new(gpu);
            log::debug!("opening the source at resolution {resolution}");
            OpenSource::new(gpu, &inputs, run, watcher)
        })?;
        let plan = open.plan(&inputs);
        sizes::check_sheet(gpu, &plan, &inputs.flipbook)?;

        let CachedFrames { stores, thickness } = open.frames.get_or_make(plan.moments.clone(), || {
            let (Budget { device, spilled }, takes) = (self.frame_budget, open.sources.len() as u64);
            let store = |_| FrameStore::new(gpu, Budget { device: device / takes, spilled: spilled / takes });
            Ok(CachedFrames { stores: (0..takes).map(store).collect(), thickness: Memo::default() })
        })?;
        let thickness = thickness.get_or_make(ThicknessKey::new(&inputs, &plan), || {
            Ok(CachedThickness { queue: CellQueue::new(plan.cells(), 0), cells: Memo::default() })
        })?;
        let takes = open.sources.iter_mut().zip(stores);
        let takes = takes.map(|(source, frames)| Volumes { source: source.as_mut(), frames, plan: plan.clone() });
        Ok(BakeRun {
            gpu,
            baker: &mut self.baker,
            inputs,
            resolved: Preset { resolution: Some(resolution), ..preset.clone() },
            files: &open.files,
            takes: Takes(takes.collect()),
            thickness,
            cells_key: None,
            first_cell: self.first_cell,
            warm_up_stride: if self.show_warm_up { WARM_UP_STRIDES.0 } else { WARM_UP_STRIDES.1 },
            started,
            gathered: Instant::now(),
        })
    }
}
