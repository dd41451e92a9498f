//! Rectangles by their corners, in the camera's plane.

use glam::Vec2;

use crate::cell::Window;

/// In metres.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec2,
    pub high: Vec2,
}

impl Bounds {
    pub fn of(Window { centre, size }: Window) -> Self {
        Self { low: centre - size / 2.0, high: centre + size / 2.0 }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn centre(self) -> Vec2 {
        (self.low + self.high) / 2.0
    }

    pub fn size(self) -> Vec2 {
        self.high - self.low
    }
}
