//! The volume of each frame of one take: the source's frames, cached, and blended by the plan.

use anyhow::Result;
use glam::{UVec3, Vec3};

use super::source::{FrameSource, SourceSummary};
use super::{BakeStep, Phase, Progress, StepOutput};
use crate::cancel::Cancel;
use crate::gpu::Gpu;
use crate::sequence::blend::{self, Sweep};
use crate::sequence::{Plan, SourceTiming, TimeSample, ending};
use crate::volume::{Budget, Frame, FrameCache, Lattice, VolumeField};
use crate::warning::Warning;

/// The cells whose frames the source is told to expect.
const CELLS_PREFETCHED: usize = 8;
/// The optical depth through a tenth of the box, at the density found at a wall, from which the cut shows.
const VISIBLE_AT_WALL: f32 = 0.1;

/// What is known of a frame, whether or not the cache had room for it.
struct FrameInfo {
    occupied: Option<(UVec3, UVec3)>,
    /// Density at each wall, times a tenth of the box's longest side.
    at_walls: [Vec3; 2],
    /// Roughly how much it shows: its bricks, counted for less where even its peak is thin.
    fullness: f32,
}

/// The frames of one source at one list of moments. They are indexed as the moments are.
pub struct FrameStore {
    gpu: Gpu,
    cache: FrameCache,
    /// One for each frame gathered so far.
    infos: Vec<FrameInfo>,
    /// Seconds: how far the warm-up has been reported.
    warmed_up_to: f32,
    /// Empty until the last frame is gathered.
    pub summary: SourceSummary,
}

pub struct Volumes<'a> {
    pub source: &'a mut dyn FrameSource,
    pub frames: &'a mut FrameStore,
    pub plan: Plan,
}

impl FrameStore {
    pub fn new(gpu: &Gpu, budget: Budget) -> Self {
        Self {
            gpu: gpu.clone(),
            cache: FrameCache::new(budget),
            infos: Vec::new(),
            warmed_up_to: f32::MIN,
            summary: SourceSummary::default(),
        }
    }

    /// Whether the source has given every moment of the plan.
    pub fn is_complete(&self, plan: &Plan) -> bool {
        self.infos.len() == plan.moments.len()
    }
}

impl Volumes<'_> {
    /// Gets one more frame from the source: of the warm-up, `warm_up_stride` seconds apart, and then of the plan.
    /// None once the plan has them all.
    pub fn gather_next(&mut self, warm_up_stride: f32, cancel: &Cancel) -> Result<Option<BakeStep>> {
        if self.frames.is_complete(&self.plan) {
            return Ok(None);
        }
        let (index, elapsed) = (self.frames.infos.len(), self.source.elapsed());
        let warm_up_time = elapsed.end.max(self.frames.warmed_up_to) + warm_up_stride;
        let (moment, frame) = if index == 0 && warm_up_time < 0.0 {
            let frame = self.source.frame_at(warm_up_time, 0.0, cancel)?.frame;
            self.frames.warmed_up_to = warm_up_time;
            (warm_up_time, frame)
        } else {
            (self.plan.moments[index], self.gather(index, cancel)?)
        };
        let (phase, time) = match self.source.timing() {
            SourceTiming::Continuous => (Phase::Simulating, moment),
            SourceTiming::Files { rate, .. } => (Phase::Reading, moment / rate),
        };
        let last = self.plan.moments.last().copied().unwrap_or(0.0);
        let share = (moment - elapsed.start) / (last - elapsed.start).max(1e-6);
        Ok(Some(BakeStep { progress: Progress { phase, share }, output: StepOutput::Frame { frame, time } }))
    }

    /// The volume of a cell, once all frames are gathered. `upcoming` are the cells that will be asked for next.
    pub fn of_cell(&mut self, cell: usize, upcoming: impl Iterator<Item = usize>, cancel: &Cancel) -> Result<Frame> {
        let Self { source, frames, plan } = self;
        plan.choose_still(|index| frames.infos[index].fullness);
        let cells = std::iter::once(cell).chain(upcoming).take(CELLS_PREFETCHED);
        let needed = cells.flat_map(|cell| plan.blends[cell].moments());
        let uncached = needed.filter(|&index| frames.cache.get(index).is_none());
        source.prefetch(&mut uncached.map(|index| plan.moments[index]), cancel)?;

        let (cell_blend, gpu) = (self.plan.blends[cell], self.frames.gpu.clone());
        let mut volume = self.interpolated(cell_blend.sample, cancel)?;
        if let Some((sample, progress)) = cell_blend.outgoing {
            let outgoing = self.interpolated(sample, cancel)?;
            volume = blend::between(&gpu, &outgoing, &volume, progress, self.sweep())?;
        }
        if cell_blend.ending > 0.0 {
            volume = ending::eroded(&gpu, &volume, cell_blend.ending, cell_blend.tearing)?;
        }
        if cell_blend.scale != 1.0 {
            let pivot = cell_blend.scale_pivot.unwrap_or_else(|| self.birthplace(&volume.lattice));
            volume = volume.scaled(cell_blend.scale, pivot);
        }
        Ok(volume)
    }

    /// For each wall that cuts the smoke, a warning that names the first cell in which it does.
    pub fn wall_warnings(&self, extinction: f32, first_cell: usize) -> Vec<Warning> {
        let walls = [["left side", "floor", "back"], ["right side", "ceiling", "front"]];
        let first_cut = |side: usize, axis: usize| {
            let is_cut = |index: usize| self.frames.infos[index].at_walls[side][axis] * extinction > VISIBLE_AT_WALL;
            let frame = self.plan.blends.iter().position(|cell_blend| cell_blend.moments().any(is_cut))?;
            let closed = self.frames.summary.closed_walls[side][axis];
            Some(Warning::SmokeAtWall { frame: first_cell + frame, wall: walls[side][axis], closed })
        };
        (0..6).filter_map(|wall| first_cut(wall / 3, wall % 3)).collect()
    }

    /// The first time that the source gives a frame of the plan.
    fn gather(&mut self, index: usize, cancel: &Cancel) -> Result<Frame> {
        self.source.prefetch(&mut self.plan.moments[index..].iter().copied(), cancel)?;
        let captured = self.source.frame_at(self.plan.moments[index], self.plan.interval_at(index), cancel)?;
        let frame = self.offer_to_cache(index, captured.frame)?;
        let tenth = 0.1 * frame.lattice.extent().max_element();
        let at_walls = captured.at_walls.map(|density| density * tenth);
        let fullness =
            frame.bricks.len() as f32 * (frame.peak[VolumeField::Density] + frame.peak[VolumeField::Flame]).min(1.0);
        self.frames.infos.push(FrameInfo { occupied: frame.occupied(), at_walls, fullness });
        if self.frames.is_complete(&self.plan) {
            self.frames.summary = self.source.summary();
            self.source.release();
        }
        Ok(frame)
    }

    /// The middle of the first smoke, in metres; or the point below it on a closed floor.
    fn birthplace(&self, lattice: &Lattice) -> Vec3 {
        let (low, high) = self.frames.infos.iter().find_map(|info| info.occupied).unwrap_or_default();
        let middle = lattice.origin + (low + high).as_vec3() / 2.0 * lattice.voxel;
        if self.frames.summary.closed_walls[0][1] { middle.with_y(lattice.origin.y) } else { middle }
    }

    /// A loop's blend sweeps across all that any frame occupies.
    fn sweep(&self) -> Option<Sweep> {
        let boxes = self.frames.infos.iter().filter_map(|info| info.occupied);
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Sweep::across(low, high))
    }

    fn interpolated(&mut self, sample: TimeSample, cancel: &Cancel) -> Result<Frame> {
        let first = self.frame(sample.moment, cancel)?;
        if sample.fraction == 0.0 {
            return Ok(first);
        }
        let second = self.frame(sample.moment + 1, cancel)?;
        blend::between(&self.frames.gpu, &first, &second, sample.fraction, None)
    }

    /// From the cache, or else from the source again.
    fn frame(&mut self, index: usize, cancel: &Cancel) -> Result<Frame> {
        if let Some(frame) = self.frames.cache.get(index) {
            return Ok(frame.clone());
        }
        let captured = self.source.frame_at(self.plan.moments[index], self.plan.interval_at(index), cancel)?;
        self.offer_to_cache(index, captured.frame)
    }

    /// Returns the cache's copy if it made one, which may already be on the GPU.
    fn offer_to_cache(&mut self, index: usize, frame: Frame) -> Result<Frame> {
        let FrameStore { gpu, cache, .. } = self.frames;
        cache.offer(gpu, index, &frame)?;
        Ok(cache.get(index).cloned().unwrap_or(frame))
    }
}
