//! What a running pipeline tells its caller.

use crate::cancel::Cancel;
use crate::cell::Cell;
use crate::flipbook::Timing;
use crate::sequence::Layout;
use crate::volume::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Reading,
    Simulating,
    Framing,
    Baking,
    Writing,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, formatter)
    }
}

pub enum Event<'a> {
    /// The share of a phase that is done.
    Progress(Phase, f32),
    /// A frame has come from the source. Its time is in seconds, and negative in the warm-up.
    Frame {
        time: f32,
        frame: &'a Frame,
    },
    /// The cells are framed, and about to be baked.
    Framed {
        grid: glam::UVec2,
        layout: &'a Layout,
        timing: &'a Timing,
    },
    Cell {
        index: usize,
        cell: &'a Cell,
    },
}

/// The caller's two ends of a run.
pub struct Watcher<'a> {
    pub cancel: &'a Cancel,
    pub report: &'a mut (dyn FnMut(Event) + Send),
}

impl Watcher<'_> {
    /// Reports progress, and ends the run if it was cancelled.
    pub fn progress(&mut self, phase: Phase, share: f32) -> anyhow::Result<()> {
        (self.report)(Event::Progress(phase, share));
        Ok(self.cancel.check()?)
    }
}
