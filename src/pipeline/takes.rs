//! The volumes of a whole sheet. Its cells run through the takes, each take's views, and each view's frames.

use anyhow::Result;

use super::BakeStep;
use super::source::SourceSummary;
use super::volumes::Volumes;
use crate::cancel::Cancel;
use crate::sequence::Plan;
use crate::volume::Frame;
use crate::warning::Warning;

/// One for each seed, and at least one. The views of a take share its volumes.
pub struct Takes<'a>(pub Vec<Volumes<'a>>);

impl Takes<'_> {
    pub fn plan(&self) -> &Plan {
        &self.0[0].plan
    }

    /// Gets one more frame of the first take that lacks any. None once all have theirs.
    pub fn gather_next(&mut self, warm_up_stride: f32, cancel: &Cancel) -> Result<Option<BakeStep>> {
        let count = self.0.len() as f32;
        for (take, volumes) in self.0.iter_mut().enumerate() {
            if let Some(mut step) = volumes.gather_next(warm_up_stride, cancel)? {
                step.progress.share = (take as f32 + step.progress.share) / count;
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// The volume of a cell, once all frames are gathered. `upcoming` are the cells that will be asked for next.
    pub fn of_cell(&mut self, cell: usize, upcoming: impl Iterator<Item = usize>, cancel: &Cancel) -> Result<Frame> {
        let (frames, cells_of_take) = (self.plan().blends.len(), self.cells_of_take());
        let take = cell / cells_of_take;
        // One whose frames overflowed the cache may have run again.
        for (_, other) in self.0.iter_mut().enumerate().filter(|(other, _)| *other != take) {
            other.source.release();
        }
        let upcoming = upcoming.take_while(|next| next / cells_of_take == take).map(|next| next % frames);
        self.0[take].of_cell(cell % frames, upcoming, cancel)
    }

    /// With the steps of all takes. Each warning is that of the first take that has one of its kind.
    pub fn summary(&self, extinction: f32) -> SourceSummary {
        let mut whole = SourceSummary { steps: 0, warnings: Vec::new(), ..self.0[0].frames.summary.clone() };
        let kind = |warning: &Warning| match warning {
            Warning::SmokeAtWall { wall, .. } => (std::mem::discriminant(warning), *wall),
            _ => (std::mem::discriminant(warning), ""),
        };
        for (take, volumes) in self.0.iter().enumerate() {
            let mut own = volumes.frames.summary.warnings.clone();
            own.extend(volumes.wall_warnings(extinction, take * self.cells_of_take()));
            own.retain(|warning| whole.warnings.iter().all(|known| kind(known) != kind(warning)));
            whole.warnings.extend(own);
            whole.steps += volumes.frames.summary.steps;
        }
        whole
    }

    fn cells_of_take(&self) -> usize {
        self.plan().cells() / self.0.len()
    }
}
