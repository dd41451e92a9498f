//! What the bake hands to the flipbook: one lit frame.

use glam::{UVec2, Vec2, Vec4};
use half::f16;

use crate::picture::Picture;

/// Four half floats, as the GPU stores them.
pub type Half4 = [f16; 4];

pub fn widen(texel: Half4) -> Vec4 {
    texel.map(f16::to_f32).into()
}

pub fn narrow(value: Vec4) -> Half4 {
    value.to_array().map(f16::from_f32)
}

/// A rectangle in the camera's plane, in metres: x to the right, y up, and the world's origin at (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub centre: Vec2,
    pub size: Vec2,
}

/// One frame in linear light. Every value is premultiplied by opacity, and none is clamped.
///
/// A map is named for where the light stands, and holds π times the radiance under a sun of irradiance 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// What the whole cell shows, margin included.
    pub window: Window,
    /// Right, top, back, opacity.
    pub a: Picture<Half4>,
    /// Left, bottom, front, and the mean depth of what is seen: metres towards the camera from the world's origin.
    pub b: Picture<Half4>,
    /// The fire's red, green and blue light that reaches the camera, scattered light included. None without fire.
    pub glow: Option<Picture<Half4>>,
    /// The mean surface normal of what is seen: right, up, towards the camera. None unless it was asked for.
    pub normal: Option<Picture<Half4>>,
}

impl Cell {
    pub fn size(&self) -> UVec2 {
        self.a.size
    }

    /// Fades the whole cell evenly, until no pixel is more opaque than `most`.
    pub fn faded_to(mut self, most: f32) -> Self {
        let peak = self.a.pixels.iter().fold(0.0_f32, |peak, texel| peak.max(texel[3].to_f32()));
        if peak > most {
            let pictures = [&mut self.a, &mut self.b].into_iter().chain(&mut self.glow).chain(&mut self.normal);
            pictures
                .flat_map(|picture| &mut picture.pixels)
                .for_each(|texel| *texel = narrow(widen(*texel) * most / peak));
        }
        self
    }
}
