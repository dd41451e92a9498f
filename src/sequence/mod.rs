//! From a source's frames to the cells' volumes: time, loops, endings and framing.

pub mod blend;
mod bounds;
pub mod ending;
mod framing;
mod plan;
#[cfg(test)]
mod tests;
mod zoom;

pub use framing::{FAINTEST_FRAMED, Layout, Seen, haze_of, margin_of};
pub use plan::{CellBlend, Plan, SourceTiming, TimeSample};
