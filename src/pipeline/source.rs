//! One face for the three sources of frames.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::Result;
use glam::Vec3;

use super::{Event, Phase, Watcher, sizes};
use crate::cancel::Cancel;
use crate::gpu::{Gpu, lock};
use crate::preset::simulation::Simulation;
use crate::preset::{Preset, Source};
use crate::sequence::Supply;
use crate::sim::{Captured, Modeller, Simulator};
use crate::vdb;
use crate::warning::Warning;

/// All that a source's frames depend on.
#[derive(Clone, PartialEq)]
pub struct SourceKey {
    source: Source,
    resolution: u32,
    seed: u32,
    /// Files change behind an unchanged preset.
    files: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
}

pub enum Producer {
    Simulation(Box<Takes>),
    Noise(Box<Modeller>),
    Files(Box<vdb::Sequence>),
}

/// A simulation that can be asked for any time. Going back starts it again.
pub struct Takes {
    gpu: Gpu,
    settings: Simulation,
    resolution: u32,
    seed: u32,
    /// A loop whose frames are not all cached reads two stretches in turn, so it gets a second run.
    runs: Vec<Simulator>,
    /// Of the longest run.
    pub steps: u32,
    pub cells: u32,
}

impl SourceKey {
    pub fn new(gpu: &Gpu, preset: &Preset) -> Self {
        let paths: Vec<PathBuf> = match &preset.source {
            Source::Simulation(simulation) => simulation.mesh_files().map(Path::to_owned).collect(),
            Source::Noise(_) => Vec::new(),
            Source::Vdb(files) => vdb::files_of(files).unwrap_or_default(),
        };
        let stamp = |path: &Path| path.metadata().and_then(|about| Ok((about.len(), about.modified()?))).ok();
        Self {
            source: preset.source.clone(),
            resolution: sizes::resolution(gpu, preset),
            seed: if matches!(preset.source, Source::Vdb(_)) { 0 } else { preset.seed },
            files: paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect(),
        }
    }
}

impl Producer {
    pub fn open(gpu: &Gpu, key: &SourceKey, watcher: &mut Watcher) -> Result<Self> {
        let SourceKey { resolution, seed, .. } = *key;
        Ok(match &key.source {
            Source::Simulation(settings) => {
                let first = Simulator::new(gpu, settings, resolution, seed)?;
                let (settings, cells) = (settings.clone(), first.cells().size.element_product());
                Self::Simulation(Box::new(Takes {
                    gpu: gpu.clone(),
                    settings,
                    resolution,
                    seed,
                    runs: vec![first],
                    steps: 0,
                    cells,
                }))
            }
            Source::Noise(settings) => Self::Noise(Box::new(Modeller::new(gpu, settings, resolution, seed)?)),
            Source::Vdb(settings) => {
                let report = Mutex::new(&mut *watcher.report);
                let progress = |done, total| lock(&report)(Event::Progress(Phase::Reading, done as f32 / total as f32));
                Self::Files(Box::new(vdb::Sequence::open(settings, resolution, watcher.cancel, &progress)?))
            }
        })
    }

    pub fn supply(&self) -> Supply {
        match self {
            Self::Files(files) => Supply::Files { count: files.len(), rate: files.frame_rate() },
            _ => Supply::Continuous,
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        match self {
            Self::Files(files) => files.warnings().iter().cloned().map(Warning::Files).collect(),
            _ => Vec::new(),
        }
    }

    /// The frame at one of a plan's moments.
    pub fn frame_at(&mut self, moment: f32, cancel: &Cancel) -> Result<Captured> {
        match self {
            Self::Simulation(takes) => takes.frame_at(moment, cancel),
            Self::Noise(modeller) => modeller.frame_at(moment),
            Self::Files(files) => Ok(Captured { frame: files.frame(moment as usize)?, at_walls: [Vec3::ZERO; 2] }),
        }
    }
}

impl Takes {
    fn frame_at(&mut self, time: f32, cancel: &Cancel) -> Result<Captured> {
        self.runs.sort_by(|a, b| b.earliest().total_cmp(&a.earliest()));
        let index = self.runs.iter().take_while(|run| run.earliest() > time).count().min(1);
        if self.runs.get(index).is_none_or(|run| run.earliest() > time) {
            self.runs.truncate(index);
            self.runs.push(Simulator::new(&self.gpu, &self.settings, self.resolution, self.seed)?);
        }
        let captured = self.runs[index].frame_at(time, cancel)?;
        self.steps = self.steps.max(self.runs[index].steps());
        Ok(captured)
    }

    /// Frees the solver's memory for the bake.
    pub fn rest(&mut self) {
        self.runs.clear();
    }

    /// Where the furthest run stands, or where a new one starts.
    pub fn reached(&self) -> f32 {
        self.runs.iter().map(Simulator::earliest).fold(-self.settings.warm_up, f32::max)
    }

    pub fn warm_up(&self) -> f32 {
        self.settings.warm_up
    }
}
