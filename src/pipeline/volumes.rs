//! The volume of each cell: the source's frames, cached, and blended by the plan.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::source::Producer;
use super::{Event, Phase, Watcher};
use crate::cancel::Cancel;
use crate::gpu::Gpu;
use crate::sequence::blend::{self, Sweep};
use crate::sequence::{Plan, Recipe, Take};
use crate::volume::{Budget, Frame, FrameCache};
use crate::warning::Warning;

/// Seconds of warm-up between two reports.
const WARM_UP_STRIDE: f32 = 0.1;
/// Files read at once. Each is held in memory until its cell is done.
const READ_AHEAD: usize = 8;
/// The optical depth through a tenth of the box, at the density found at a wall, from which the cut shows.
const VISIBLE_AT_WALL: f32 = 0.1;

/// What is remembered of every frame, cached or not.
struct Note {
    occupied: Option<(UVec3, UVec3)>,
    /// Density at each wall, times a tenth of the box's longest side.
    at_walls: [Vec3; 2],
}

/// The frames of one source at one set of moments.
pub struct Frames {
    gpu: Gpu,
    cache: FrameCache,
    notes: BTreeMap<usize, Note>,
    /// Files that were read ahead, and found no room in the cache.
    ahead: BTreeMap<usize, Frame>,
}

pub struct Volumes<'a> {
    pub producer: &'a mut Producer,
    pub frames: &'a mut Frames,
    pub plan: Plan,
}

impl Frames {
    pub fn new(gpu: &Gpu, budget: Budget) -> Self {
        Self { gpu: gpu.clone(), cache: FrameCache::new(budget), notes: BTreeMap::new(), ahead: BTreeMap::new() }
    }
}

impl Volumes<'_> {
    /// Runs the source through every moment that it has not yet given. With `show_warm_up`, that is reported too.
    pub fn gather(&mut self, watcher: &mut Watcher, show_warm_up: bool) -> Result<()> {
        let missing: Vec<_> =
            (0..self.plan.moments.len()).filter(|moment| !self.frames.notes.contains_key(moment)).collect();
        let (mut start, end) = (0.0, self.plan.moments.last().copied().unwrap_or(0.0));
        if let Producer::Simulation(takes) = self.producer
            && !missing.is_empty()
        {
            start = -takes.warm_up();
            // Without pictures, only often enough to move a progress bar.
            let stride = if show_warm_up { WARM_UP_STRIDE } else { 10.0 * WARM_UP_STRIDE };
            let reached = takes.reached();
            for time in (1..).map(|index| reached + index as f32 * stride).take_while(|&time| time < 0.0) {
                (watcher.report)(Event::Frame { time, frame: &self.producer.frame_at(time, watcher.cancel)?.frame });
                watcher.progress(Phase::Simulating, (time - start) / (end - start))?;
            }
        }
        for (done, &moment) in missing.iter().enumerate() {
            self.read_ahead(missing[done..].iter().copied())?;
            let (frame, at) = (self.frame(moment, watcher.cancel)?, self.plan.moments[moment]);
            let (phase, time) = match &self.producer {
                Producer::Files(files) => (Phase::Reading, at / files.frame_rate()),
                _ => (Phase::Simulating, at),
            };
            (watcher.report)(Event::Frame { time, frame: &frame });
            watcher.progress(phase, (at - start) / (end - start).max(1e-6))?;
        }
        if let Producer::Simulation(takes) = self.producer
            && !missing.is_empty()
        {
            takes.rest();
        }
        Ok(())
    }

    /// The volume of the first of the `coming` cells. `gather` must have run.
    pub fn of_cells(&mut self, coming: &[usize], cancel: &Cancel) -> Result<Frame> {
        let recipes: Vec<_> = coming.iter().take(READ_AHEAD).map(|&index| self.plan.recipes[index]).collect();
        self.read_ahead(recipes.iter().flat_map(Recipe::moments))?;
        let (recipe, gpu) = (recipes[0], self.frames.gpu.clone());
        let mut volume = self.take(recipe.take, cancel)?;
        if let Some((take, progress)) = recipe.outgoing {
            let boxes = self.frames.notes.values().filter_map(|note| note.occupied);
            let sweep = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(low, high)| Sweep::across(low, high));
            volume = blend::between(&gpu, &self.take(take, cancel)?, &volume, progress, sweep)?;
        }
        if recipe.ending > 0.0 {
            volume = blend::eroded(&gpu, &volume, recipe.ending)?;
        }
        Ok(volume)
    }

    /// For each wall that cuts the smoke, a warning that names the first cell in which it does.
    pub fn wall_warnings(&self, extinction: f32) -> Vec<Warning> {
        let sides = [["left side", "floor", "back"], ["right side", "ceiling", "front"]];
        let first_cut = |side: usize, axis: usize| {
            let is_cut = |moment| {
                self.frames
                    .notes
                    .get(&moment)
                    .is_some_and(|note| note.at_walls[side][axis] * extinction > VISIBLE_AT_WALL)
            };
            let frame = self.plan.recipes.iter().position(|recipe| recipe.moments().any(is_cut))?;
            Some(Warning::SmokeAtWall { frame, wall: sides[side][axis] })
        };
        (0..6).filter_map(|wall| first_cut(wall / 3, wall % 3)).collect()
    }

    fn take(&mut self, take: Take, cancel: &Cancel) -> Result<Frame> {
        let first = self.frame(take.moment, cancel)?;
        if take.onward == 0.0 {
            return Ok(first);
        }
        let second = self.frame(take.moment + 1, cancel)?;
        blend::between(&self.frames.gpu, &first, &second, take.onward, None)
    }

    fn frame(&mut self, moment: usize, cancel: &Cancel) -> Result<Frame> {
        let Frames { gpu, cache, notes, ahead } = self.frames;
        let (frame, at_walls) = match cache.get(moment).or(ahead.get(&moment)) {
            Some(frame) => (frame.clone(), [Vec3::ZERO; 2]),
            None => {
                let made = self.producer.frame_at(self.plan.moments[moment], cancel)?;
                (made.frame, made.at_walls)
            }
        };
        let tenth = 0.1 * frame.lattice.extent().max_element();
        notes
            .entry(moment)
            .or_insert_with(|| Note { occupied: frame.occupied(), at_walls: at_walls.map(|density| density * tenth) });
        cache.offer(gpu, moment, &frame)?;
        Ok(cache.get(moment).cloned().unwrap_or(frame))
    }

    /// If the first file of those `coming` is not at hand, reads it and the next few on all cores.
    fn read_ahead(&mut self, coming: impl Iterator<Item = usize>) -> Result<()> {
        let (Producer::Files(files), Frames { cache, ahead, .. }) = (&*self.producer, &mut *self.frames) else {
            return Ok(());
        };
        let mut wanted: Vec<_> = coming.filter(|&moment| cache.get(moment).is_none()).take(READ_AHEAD).collect();
        if wanted.first().is_some_and(|first| !ahead.contains_key(first)) {
            ahead.clear();
            wanted.sort();
            wanted.dedup();
            let read = |moment: usize| Ok((moment, files.frame(self.plan.moments[moment] as usize)?));
            *ahead = wanted.into_par_iter().map(read).collect::<Result<_>>()?;
        }
        Ok(())
    }
}
