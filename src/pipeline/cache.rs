//! Each phase's result, and the key that it is cached under. A result holds the memo of the next phase.

use anyhow::Result;
use glam::UVec2;

use super::cell_queue::CellQueue;
use super::memo::Memo;
use super::source::{self, FrameSource};
use super::volumes::FrameStore;
use super::{BakeInputs, FileStamps, Watcher, sizes};
use crate::bake::{BakeParameters, ThicknessStatistics, exposure};
use crate::cell::{Cell, Feather};
use crate::flipbook::{Cells, Motion, VISIBLE_CUT};
use crate::gpu::Gpu;
use crate::preset::Source;
use crate::preset::flipbook::{Camera, FlipbookSettings};
use crate::preset::look::Density;
use crate::sequence::{CellBlend, FAINTEST_FRAMED, Layout, Plan, Seen, haze_of};
use crate::sim::RunSettings;

#[derive(PartialEq)]
pub struct SourceKey {
    source: Source,
    /// Of the first take. Each of the others has the next seed.
    pub run: RunSettings,
    takes: u32,
}

pub struct OpenSource {
    /// One for each take.
    pub sources: Vec<Box<dyn FrameSource>>,
    /// Taken just before it was opened.
    pub files: FileStamps,
    /// Under the plan's moments.
    pub frames: Memo<Vec<f32>, CachedFrames>,
}

pub struct CachedFrames {
    /// One for each take.
    pub stores: Vec<FrameStore>,
    pub thickness: Memo<ThicknessKey, CachedThickness>,
}

#[derive(PartialEq)]
pub struct ThicknessKey {
    blends: Vec<CellBlend>,
    density: Density,
    cameras: Vec<Camera>,
}

pub struct CachedThickness {
    pub queue: CellQueue<ThicknessStatistics>,
    pub cells: Memo<CellsKey, CachedCells>,
}

/// All that decides the cells, besides their volumes.
#[derive(Clone, PartialEq)]
pub struct CellsKey {
    pub grid: UVec2,
    pub layout: Layout,
    /// The bake parameters of each cell.
    pub parameters: Vec<BakeParameters>,
}

pub struct CachedCells {
    pub queue: CellQueue<Cell>,
    /// The queue's results move here once it has them all.
    pub assembled: Option<Cells>,
    /// Under whether the flipbook loops, since its last cell then moves towards the first.
    pub motion: Memo<bool, Motion>,
}

impl SourceKey {
    pub fn new(gpu: &Gpu, inputs: &BakeInputs) -> Self {
        let run = RunSettings {
            resolution: sizes::resolution_of(gpu, &inputs.source, inputs.resolution),
            seed: inputs.seed,
            looping: inputs.sequence.looping,
            embers: inputs.look.fire.embers > 0.0 || inputs.look.fire.blackening > 0.0,
            age: !inputs.sequence.looping || inputs.look.density.age_fade.is_some(),
        };
        let run = source::settings(&inputs.source).reduce(run);
        Self { source: inputs.source.clone(), run, takes: inputs.flipbook.atlas }
    }
}

impl OpenSource {
    pub fn new(gpu: &Gpu, inputs: &BakeInputs, run: RunSettings, watcher: &mut Watcher) -> Result<Self> {
        let files = FileStamps::of_source(&inputs.source);
        let open = |take: u32| {
            let run = RunSettings { seed: run.seed.wrapping_add(take), ..run };
            let mut source = source::settings(&inputs.source).open(gpu, run, watcher)?;
            // The takes run in turn, and the first is opened last, so only one holds its working memory at a time.
            if take > 0 {
                source.release();
            }
            Ok(source)
        };
        let mut sources = (0..inputs.flipbook.atlas).rev().map(open).collect::<Result<Vec<_>>>()?;
        sources.reverse();
        Ok(Self { sources, files, frames: Memo::default() })
    }

    pub fn plan(&self, inputs: &BakeInputs) -> Plan {
        Plan::of_sheet(&inputs.sequence, &inputs.flipbook, self.sources[0].timing())
    }
}

impl ThicknessKey {
    pub fn new(inputs: &BakeInputs, plan: &Plan) -> Self {
        Self { blends: plan.blends.clone(), density: inputs.look.density.clone(), cameras: inputs.flipbook.cameras() }
    }
}

impl CellsKey {
    /// Settles the exposure and the framing, from the thickness statistics of all cells.
    pub fn new(gpu: &Gpu, inputs: &BakeInputs, plan: &Plan, statistics: &[ThicknessStatistics]) -> Result<Self> {
        let extinction = exposure(&inputs.look, statistics);
        let hazes: Vec<f32> = statistics.iter().map(|cell| haze_of(cell.peak_opacity(extinction))).collect();
        let seen_in = |(cell, &haze): (&ThicknessStatistics, &f32)| {
            // The statistics come before sharpening, which can make a lone speck this many times as dense.
            let gain = 1.0 + 2.0 * inputs.look.density.sharpen;
            let faintest = haze.min((VISIBLE_CUT + haze) / gain);
            let core = cell.bounds(extinction, faintest)?;
            Some(Seen { outline: cell.bounds(extinction, FAINTEST_FRAMED)?, core })
        };
        let seen: Vec<Option<Seen>> = statistics.iter().zip(&hazes).map(seen_in).collect();
        let cell = sizes::stated_cell(&inputs.flipbook, plan.grid)?;
        let settings = FlipbookSettings { cell, ..inputs.flipbook.clone() };
        let clips: Vec<&[Option<Seen>]> = seen.chunks(plan.blends.len()).collect();
        let layout = Layout::new(&settings, &clips, inputs.sequence.looping, sizes::cell_side(gpu, plan.cells()))?;
        let pixels = layout.windows.iter().map(|window| (window.size / layout.cell.as_vec2()).max_element());
        let coarsest_pixel = pixels.fold(0.0, f32::max);
        let (cameras, frames) = (settings.cameras(), plan.blends.len());
        let of_cell = |cell: usize| BakeParameters {
            look: inputs.look.clone(),
            extinction,
            camera: cameras[cell / frames % cameras.len()].clone(),
            window: layout.windows[cell % frames],
            pixels: layout.cell,
            coarsest_pixel,
            quality: inputs.flipbook.quality,
            normals: inputs.extras.normal,
            feather: layout.is_per_frame.then(|| Feather { haze: hazes[cell], margin: layout.margin }),
            most_opacity: plan.blends[cell % frames].most_opacity,
        };
        let parameters = (0..plan.cells()).map(of_cell).collect();
        Ok(Self { grid: plan.grid, layout, parameters })
    }
}
