//! What the user is told once an export is written.

use super::{ExportJob, godot, three, unity, unreal};
use crate::preset::export::Engine;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guidance {
    /// One sentence on what to do with the files.
    pub next_step: String,
    /// What the stage shows of this effect and the engine does not, in whole sentences.
    pub limits: Vec<String>,
}

impl Guidance {
    pub(super) fn of(job: &ExportJob) -> Self {
        match job.preset.export.engine {
            Engine::Unity => unity::guidance(job),
            Engine::Unreal => unreal::guidance(job),
            Engine::Godot => godot::guidance(job),
            Engine::Three => three::guidance(job),
            Engine::None => {
                Self::new(format!("Play the sheets with your own shader, as {} describes.", job.manifest_name()), [])
            }
        }
    }

    /// Each limit comes with whether it concerns this effect.
    pub(super) fn new<'a>(next_step: String, limits: impl IntoIterator<Item = (bool, &'a str)>) -> Self {
        let limits = limits.into_iter().filter(|(applies, _)| *applies).map(|(_, limit)| limit.to_owned());
        Self { next_step, limits: limits.collect() }
    }
}
