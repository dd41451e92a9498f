//! The playhead, which runs in seconds of the source.

use super::fields::SAME_MOMENT;
use crate::flipbook::Clips;
use crate::pipeline::preflight;
use crate::preset::Preset;

/// When the source is sampled.
#[derive(Clone, PartialEq)]
pub struct CellTimes {
    /// Each cell's moment, rising.
    pub moments: Vec<f32>,
    pub duration: f32,
    pub looping: bool,
    /// The first cell of each clip in the sheet.
    pub clips: Vec<usize>,
}

impl CellTimes {
    /// None for VDB files, whose number must be read first.
    pub fn planned(preset: &Preset) -> Option<Self> {
        preflight::plan(preset).map(|plan| {
            let moments = plan.blends.iter().map(|cell_blend| plan.moments[cell_blend.sample.moment]).collect();
            let clips = (0..plan.clips).map(|clip| clip * plan.blends.len()).collect();
            Self { moments, duration: plan.duration, looping: preset.sequence.looping, clips }
        })
    }

    /// Of a flipbook that plays at `speed` times its source's pace.
    pub fn of(clips: &Clips, speed: f32) -> Self {
        let (timing, clips) = (&clips.first().timing, clips.iter().map(|clip| clip.first).collect());
        let moments = timing.times.iter().map(|time| time * speed).collect();
        Self { moments, duration: timing.duration() * speed, looping: timing.looping, clips }
    }

    pub fn clip_of(&self, sheet_cell: usize) -> usize {
        self.clips.partition_point(|&first| first <= sheet_cell) - 1
    }

    /// The cell, and the share of the way to the next.
    pub fn frame_at(&self, time: f32) -> f32 {
        let Self { moments, duration, looping, .. } = self;
        let Some(cell) = moments.partition_point(|moment| *moment <= time).checked_sub(1) else { return 0.0 };
        let next = moments.get(cell + 1).or(looping.then_some(duration)).filter(|next| **next > time);
        cell as f32 + next.map_or(0.0, |next| ((time - moments[cell]) / (next - moments[cell])).min(0.999))
    }
}

pub struct Clock {
    pub cell_times: CellTimes,
    /// The one that is shown, of a sheet's seeds and views.
    pub clip: usize,
    pub playing: bool,
    /// From 0 to the duration.
    pub time: f32,
    /// Where an edit sets its keys: the playhead, but held still while the edit lasts.
    pub key_time: f32,
    /// Seconds of play that never wrap, for the stage's lights and particles.
    pub elapsed: f32,
}

impl Default for Clock {
    fn default() -> Self {
        let cell_times = CellTimes { moments: Vec::new(), duration: 2.0, looping: false, clips: vec![0] };
        Self { cell_times, clip: 0, playing: true, time: 0.0, key_time: 0.0, elapsed: 0.0 }
    }
}

impl Clock {
    pub fn follow(&mut self, cell_times: &CellTimes) {
        self.cell_times.clone_from(cell_times);
        self.time = self.time.min(cell_times.duration);
        self.clip = self.clip.min(cell_times.clips.len() - 1);
    }

    pub fn advance(&mut self, seconds: f32, speed: f32) {
        self.time = (self.time + seconds * speed) % self.cell_times.duration.max(SAME_MOMENT);
        self.elapsed += seconds;
    }

    pub fn toggle(&mut self) {
        if self.playing { self.go_to_cell(self.cell()) } else { self.playing = true }
    }

    /// Pauses there.
    pub fn seek(&mut self, time: f32) {
        let time = time.clamp(0.0, self.cell_times.duration);
        self.key_time = time;
        (self.elapsed, self.time, self.playing) = ((self.elapsed + time - self.time).max(0.0), time, false);
    }

    pub fn go_to_cell(&mut self, cell: usize) {
        let moments = &self.cell_times.moments;
        self.seek(moments.get(cell).or(moments.last()).copied().unwrap_or(0.0));
    }

    pub fn step(&mut self, cells: isize) {
        let count = self.cell_times.moments.len().max(1).cast_signed();
        self.go_to_cell((self.cell().cast_signed() + cells).rem_euclid(count).cast_unsigned());
    }

    /// Counted within the clip.
    pub fn cell(&self) -> usize {
        self.cell_times.frame_at(self.time) as usize
    }

    /// Counted through the whole sheet.
    pub fn sheet_cell(&self) -> usize {
        self.cell_times.clips[self.clip] + self.cell()
    }

    pub fn go_to_sheet_cell(&mut self, cell: usize) {
        self.clip = self.cell_times.clip_of(cell);
        self.go_to_cell(cell - self.cell_times.clips[self.clip]);
    }

    pub fn next_clip(&mut self) {
        self.clip = (self.clip + 1) % self.cell_times.clips.len();
    }

    /// The nearest moment that has a cell, or 0.
    pub fn snapped(&self, time: f32) -> f32 {
        let nearer = |best: f32, moment: &f32| if (moment - time).abs() < (best - time).abs() { *moment } else { best };
        self.cell_times.moments.iter().fold(0.0, nearer)
    }
}
