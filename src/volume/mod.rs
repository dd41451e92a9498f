//! Frames of raw smoke and fire, whatever their source.

mod cache;
mod frame;
mod lattice;
mod list;
mod store;

pub use cache::{Budget, FrameCache};
pub use frame::{BoundFrame, Frame, Voxels};
pub use lattice::{BRICK, BRICK_VOXELS, Lattice, number_in, place_in};
pub use list::BrickList;
pub use store::store;
