//! Which moments of the source each cell shows.

use glam::{UVec2, Vec3};

use crate::preset::flipbook::FlipbookSettings;
use crate::preset::sequence::Sequence;

/// Of a simulation whose duration is automatic, in seconds.
const USUAL_DURATION: f32 = 2.0;
const USUAL_ENDING: f32 = 0.4;
/// The last part of an ending, over which its cells fade: this share of it, and no more than this many cells.
const FADING_SHARE: f32 = 0.5;
const FADING_CELLS: f32 = 7.0;
/// In opacity. Only the last cell is blank.
const FAINTEST_CELL: f32 = 0.05;
/// The moments among which a one-shot's only cell is chosen.
const STILL_CANDIDATES: usize = 8;
const USUAL_GRID: UVec2 = UVec2::splat(8);
/// An automatic grid grows until each of several clips has this many frames.
const FEWEST_FRAMES: usize = 16;
/// Columns or rows.
const GRID_LIMIT: u32 = 64;
/// When cells are this many files apart, the nearest file is within an eighth of a step, and sharper than a blend.
const SNAPPING_STRIDE: f32 = 4.0;

/// What a source can give.
#[derive(Clone, Copy, PartialEq)]
pub enum SourceTiming {
    /// A frame at any time.
    Continuous,
    Files {
        count: usize,
        rate: f32,
    },
}

/// A point in the source's time: one of the plan's moments, and the share of the next one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeSample {
    pub moment: usize,
    pub fraction: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellBlend {
    pub sample: TimeSample,
    /// At the start of a loop: the sample one period later, and how far it has given way, from 0 to 1.
    pub outgoing: Option<(TimeSample, f32)>,
    /// How far a one-shot's ending has come, from 0 to 1.
    pub ending: f32,
    pub tearing: f32,
    /// Thick smoke stays opaque however far it is thinned, and would vanish at once. So the last cells also fade.
    pub most_opacity: Option<f32>,
    /// Of the whole volume, about the pivot. None is automatic.
    pub scale: f32,
    pub scale_pivot: Option<Vec3>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Of the whole sheet.
    pub grid: UVec2,
    /// The clips that share the sheet. The fields below describe each of them.
    pub clips: usize,
    /// Of the source, in seconds.
    pub duration: f32,
    /// The frames that the source must give, rising: seconds, or the numbers of files.
    pub moments: Vec<f32>,
    /// One for each frame.
    pub blends: Vec<CellBlend>,
    /// When each cell is shown, in seconds of the source from the first.
    pub times: Vec<f32>,
}

impl Plan {
    /// For a sheet of one clip.
    pub fn new(settings: &Sequence, grid: Option<UVec2>, timing: SourceTiming) -> Self {
        Self::of_sheet(settings, &FlipbookSettings { grid, ..FlipbookSettings::default() }, timing)
    }

    pub fn of_sheet(settings: &Sequence, flipbook: &FlipbookSettings, timing: SourceTiming) -> Self {
        let looping = settings.looping;
        let overlap = if looping { settings.overlap } else { 0.0 };
        let (duration, rate, natural_count) = match timing {
            SourceTiming::Continuous => (settings.duration.unwrap_or(USUAL_DURATION), 1.0, usize::MAX),
            SourceTiming::Files { count, rate } => {
                let most = (count as f32 / (1.0 + overlap)).floor().max(1.0) / rate;
                let duration = settings.duration.map_or(most, |duration| duration.min(most));
                (duration, rate, ((duration * rate).round() as usize).max(1))
            }
        };
        let seeds = if timing == SourceTiming::Continuous { flipbook.atlas } else { 1 };
        let clips = (seeds * flipbook.views).max(1) as usize;
        let (grid, count) = match flipbook.grid {
            Some(grid) => (grid, (grid.element_product() as usize / clips).max(1)),
            None if clips == 1 && flipbook.sheet.is_none() => grid_for(natural_count, looping),
            None => power_of_two_grid_for(natural_count, clips, looping),
        };
        let cells = (0..count).map(|index| index as f32);
        let along = |share: f32| settings.time_curve.at(share) * duration;
        let times: Vec<f32> = match timing {
            _ if looping => cells.map(|index| index / count as f32 * duration).collect(),
            // A simulation is empty at time 0, so its first cell comes one step in.
            SourceTiming::Continuous => cells.map(|index| along((index + 1.0) / count as f32)).collect(),
            SourceTiming::Files { .. } => {
                let span = (1.0 - 1.0 / (duration * rate)).max(0.0);
                cells.map(|index| along(index / (count - 1).max(1) as f32) * span).collect()
            }
        };

        // A position is a time for a continuous source, and a fractional file number otherwise.
        let position = |time: f32| match timing {
            SourceTiming::Continuous => (time, 0.0),
            SourceTiming::Files { count: files, .. } => {
                let file = (time * rate).min((files - 1) as f32);
                let snaps = duration * rate / count as f32 >= SNAPPING_STRIDE || (file - file.round()).abs() < 1e-3;
                if snaps { (file.round(), 0.0) } else { (file.floor(), file.fract()) }
            }
        };
        let outgoing_time = |time: f32| (time < overlap * duration).then_some(time + duration);
        let candidates =
            if count == 1 && !looping && timing == SourceTiming::Continuous { STILL_CANDIDATES } else { 0 };
        let candidates = (1..=candidates).map(|index| position(along(index as f32 / candidates as f32)));
        let positions = times.iter().flat_map(|&time| [Some(time), outgoing_time(time)]).flatten().map(position);
        let mut moments: Vec<f32> =
            positions.chain(candidates).flat_map(|(at, fraction)| [at, at + fraction.ceil()]).collect();
        moments.sort_by(f32::total_cmp);
        moments.dedup();
        let sample = |time: f32| {
            let (at, fraction) = position(time);
            TimeSample { moment: moments.partition_point(|&moment| moment < at), fraction }
        };

        let usual_ending = if timing == SourceTiming::Continuous { USUAL_ENDING } else { 0.0 };
        let share = if looping || count == 1 { 0.0 } else { settings.ending.unwrap_or(usual_ending) };
        let ending_cells = (share * count as f32).ceil();
        let fading_cells = (FADING_SHARE * ending_cells).min(FADING_CELLS);
        let cell_blend = |(index, &time): (usize, &f32)| CellBlend {
            sample: sample(time),
            outgoing: outgoing_time(time).map(|later| (sample(later), time / (overlap * duration))),
            ending: if share > 0.0 { (1.0 - (count - 1 - index) as f32 / ending_cells).max(0.0) } else { 0.0 },
            tearing: settings.tearing,
            most_opacity: Some((count - 1 - index) as f32 / fading_cells)
                .filter(|&left| left < 1.0)
                .map(|left| left.max(FAINTEST_CELL)),
            scale: if looping { 1.0 } else { settings.size_over_life.at(index as f32 / (count - 1).max(1) as f32) },
            scale_pivot: settings.size_pivot,
        };
        let blends = times.iter().enumerate().map(cell_blend).collect();
        // Playback goes forward, even where the cells go back in the source's time or show one moment.
        let gaps = times.array_windows().map(|[from, to]| (to - from).abs());
        let mut shown: Vec<f32> = vec![0.0];
        if times.is_sorted_by(|from, to| from < to) {
            shown.extend(times[1..].iter().map(|time| time - times[0]));
        } else {
            for gap in gaps {
                shown.push(shown[shown.len() - 1] + if gap > 0.0 { gap } else { duration / count as f32 });
            }
        }
        Self { grid, clips, duration, moments, blends, times: shown }
    }

    /// Those in use, of all clips.
    pub fn cells(&self) -> usize {
        self.clips * self.blends.len()
    }

    /// From one moment to its neighbours, in the moments' own unit.
    pub fn interval_at(&self, moment: usize) -> f32 {
        let (first, last) = (moment.saturating_sub(1), (moment + 1).min(self.moments.len() - 1));
        (self.moments[last] - self.moments[first]) / (last - first).max(1) as f32
    }

    /// Lets the only cell of a one-shot show the moment of the highest `fullness`, or the last of several such.
    pub fn choose_still(&mut self, fullness: impl Fn(usize) -> f32) {
        if let [cell_blend @ CellBlend { outgoing: None, sample: TimeSample { fraction: 0.0, .. }, .. }] =
            self.blends.as_mut_slice()
        {
            let fullest = (0..self.moments.len()).max_by(|&a, &b| fullness(a).total_cmp(&fullness(b)));
            cell_blend.sample.moment = fullest.unwrap_or_default();
        }
    }
}

impl CellBlend {
    /// The plan's moments that it is made from.
    pub fn moments(&self) -> impl Iterator<Item = usize> {
        let samples = [Some(self.sample), self.outgoing.map(|outgoing| outgoing.0)].into_iter().flatten();
        samples.flat_map(|sample| sample.moment..=sample.moment + usize::from(sample.fraction > 0.0))
    }
}

/// A grid for about `wanted` frames, and how many of its cells are used. A loop wraps round its sheet, so it fills it.
fn grid_for(wanted: usize, looping: bool) -> (UVec2, usize) {
    let wanted = wanted.min(USUAL_GRID.element_product() as usize) as u32;
    let grids = (1..=USUAL_GRID.y)
        .flat_map(|rows| (rows..=(2 * rows).min(USUAL_GRID.x)).map(move |columns| UVec2::new(columns, rows)));
    let grid =
        grids.filter(|grid| grid.element_product() >= wanted).min_by_key(|grid| (grid.element_product(), grid.x));
    let grid = grid.unwrap_or(USUAL_GRID);
    (grid, if looping { grid.element_product() } else { wanted } as usize)
}

/// A grid that divides the usual sizes of sheets, and the frames of each clip in it.
fn power_of_two_grid_for(wanted: usize, clips: usize, looping: bool) -> (UVec2, usize) {
    let frames = wanted.min((USUAL_GRID.element_product() as usize / clips).max(FEWEST_FRAMES));
    let doublings = (frames * clips).next_power_of_two().ilog2();
    let grid = UVec2::new(1 << doublings.div_ceil(2), 1 << (doublings / 2)).min(UVec2::splat(GRID_LIMIT));
    let room = grid.element_product() as usize / clips;
    (grid, if looping { room } else { room.min(wanted) })
}
