//! Frames of raw smoke and fire, whatever their source.

mod frame;
mod lattice;

pub use frame::{BoundFrame, Frame, Voxels};
pub use lattice::{BRICK, BRICK_VOXELS, Lattice, number_in, place_in};
