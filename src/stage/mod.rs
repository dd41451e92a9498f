//! Plays a flipbook in a small scene, lit as Unity lights it.

mod camera;
mod pick;
mod pose;
pub mod rigs;

pub use camera::{Camera, Ray};
pub use pick::pick;
pub use pose::Pose;
