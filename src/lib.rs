//! Simulates smoke and fire on the GPU, bakes flipbooks lit from six directions, and previews them.
//!
//! Data flows one way: source (`sim` or `vdb`), `sequence`, `bake`, `flipbook`, then `export` or `stage`.

pub mod app;
pub mod bake;
pub mod cancel;
pub mod cell;
pub mod cli;
pub mod export;
pub mod files;
pub mod flipbook;
pub mod fonts;
pub mod gpu;
pub mod import;
pub mod logging;
pub mod memory;
pub mod picture;
pub mod pipeline;
pub mod preset;
pub mod rounding;
pub mod sequence;
pub mod shading;
pub mod sim;
pub mod stage;
pub mod vdb;
pub mod volume;
pub mod warning;
pub mod wedge;
