//! Colours and gradients, in linear light.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Linear red, green and blue, written `(1, 0.5, 0.2)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Colour(pub Vec3);

pub const fn rgb(red: f32, green: f32, blue: f32) -> Colour {
    Colour(Vec3::new(red, green, blue))
}

/// Colours at rising positions from 0 to 1, blended linearly. Written `[(0, (0, 0, 0)), (1, (1, 0.5, 0))]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Gradient(pub Vec<(f32, Colour)>);

impl Gradient {
    pub fn at(&self, position: f32) -> Vec3 {
        let next = self.0.partition_point(|key| key.0 <= position);
        match (self.0[..next].last(), self.0.get(next)) {
            (Some((start, from)), Some((end, to))) => from.0.lerp(to.0, (position - start) / (end - start)),
            (Some((_, only)), None) | (None, Some((_, only))) => only.0,
            (None, None) => Vec3::ZERO,
        }
    }
}
