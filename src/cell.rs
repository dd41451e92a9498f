//! What the bake hands to the flipbook: one lit frame, in named layers. `flipbook::pack` puts them into channels.

use glam::{UVec2, Vec2, Vec3, Vec4};
use half::f16;

use crate::picture::Picture;

/// The share of a cell's side over which a feather sets in.
const FEATHER_WIDTH: f32 = 0.08;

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

/// The six lightmaps at one pixel. Each is named for where the light stands, and holds π times the radiance under a
/// sun of irradiance 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct SixWay {
    pub right: f16,
    pub top: f16,
    pub back: f16,
    pub left: f16,
    pub bottom: f16,
    pub front: f16,
}

/// One frame in linear light. Its layers are of one size. Every value is premultiplied by opacity, and none is clamped.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// What the whole cell shows, margin included.
    pub window: Window,
    pub lightmaps: Picture<SixWay>,
    pub opacity: Picture<f16>,
    /// The mean depth of what is seen: metres towards the camera from the world's origin.
    pub depth: Picture<f16>,
    /// The fire's red, green and blue light that reaches the camera, scattered light included. None without fire.
    pub glow: Option<Picture<Half4>>,
    /// The mean surface normal of what is seen: right, up, towards the camera. None unless it was asked for.
    pub normal: Option<Picture<Half4>>,
}

/// Lets haze die away towards a cell's margin, so that a tight card cuts no straight edge into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feather {
    /// The opacity that is taken off at the margin. Denser smoke keeps the rest.
    pub haze: f32,
    /// In pixels.
    pub margin: u32,
}

impl SixWay {
    /// From the first three parts of each: the maps of `positive` and of `negative`.
    pub fn from_axes([right, top, back, _]: Half4, [left, bottom, front, _]: Half4) -> Self {
        Self { right, top, back, left, bottom, front }
    }

    /// Lit from along the sprite's positive axes: right, top, back.
    pub fn positive(self) -> Vec3 {
        [self.right, self.top, self.back].map(f16::to_f32).into()
    }

    /// Lit from along its negative axes: left, bottom, front.
    pub fn negative(self) -> Vec3 {
        [self.left, self.bottom, self.front].map(f16::to_f32).into()
    }
}

impl Cell {
    pub fn size(&self) -> UVec2 {
        self.opacity.size
    }

    /// Whether every layer has this size.
    pub fn has_size(&self, size: UVec2) -> bool {
        let Self { window: _, lightmaps, opacity, depth, glow, normal } = self;
        let optional = [glow, normal].into_iter().flatten().map(|layer| layer.size);
        optional.chain([lightmaps.size, opacity.size, depth.size]).all(|own| own == size)
    }

    /// Fades the whole cell evenly, until no pixel is more opaque than `most`.
    pub fn faded_to(mut self, most: f32) -> Self {
        let peak = self.opacity.pixels.iter().fold(0.0_f32, |peak, opacity| peak.max(opacity.to_f32()));
        if peak > most {
            self.scale(|value, _| value * most / peak);
        }
        self
    }

    pub fn feathered(mut self, Feather { haze, margin }: Feather) -> Self {
        let size = self.size();
        let kept = |at: UVec2| {
            let from_margin = (at.min(size - 1 - at).as_vec2() - margin as f32) / size.as_vec2();
            let inside = (from_margin / FEATHER_WIDTH).clamp(Vec2::ZERO, Vec2::ONE).element_product();
            1.0 - (1.0 - inside).powi(2) * (haze / self.opacity[at].to_f32().max(f32::MIN_POSITIVE)).min(1.0)
        };
        let kept = Picture::from_fn(size, kept).pixels;
        self.scale(|value, pixel| value * kept[pixel]);
        self
    }

    /// `scaled` gets each value of every layer, and the index of its pixel.
    fn scale(&mut self, scaled: impl Fn(f32, usize) -> f32) {
        let Self { window: _, lightmaps, opacity, depth, glow, normal } = self;
        let pixels = opacity.pixels.len();
        let mut layers: Vec<&mut [f16]> =
            vec![bytemuck::cast_slice_mut(&mut lightmaps.pixels), &mut opacity.pixels, &mut depth.pixels];
        layers.extend([glow, normal].into_iter().flatten().map(|layer| layer.pixels.as_flattened_mut()));
        for layer in layers {
            let channels = layer.len() / pixels;
            for (pixel, values) in layer.chunks_exact_mut(channels).enumerate() {
                for value in values {
                    *value = f16::from_f32(scaled(value.to_f32(), pixel));
                }
            }
        }
    }
}
