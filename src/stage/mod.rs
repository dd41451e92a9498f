//! Plays a flipbook in a small scene, lit as Unity lights it.
//!
//! Shadow maps are rasterised, because bias and pancaking belong to that method. All else runs in kernels: blending
//! cards from front to back stops where the smoke is opaque, which a rasteriser cannot do.

mod camera;
mod effect;
mod flat_preview;
mod lightmapper;
mod pick;
mod placement;
mod pose;
mod post_process;
mod probe_placement;
mod renderer;
pub mod rigs;
mod scene;
mod shadow_map;
mod shadow_views;
mod sheets;
mod sky;
#[cfg(test)]
mod tests;
mod view;

pub use camera::{OrbitCamera, Ray};
pub use flat_preview::{PreviewSun, flat_preview, relative_error};
pub use pick::pick;
pub use pose::LightPose;
pub use renderer::{PICTURE_LIMIT, Renderer, is_animated};
pub use sheets::{GpuSheets, Moment, PreparedSheets, as_exported, storage};
