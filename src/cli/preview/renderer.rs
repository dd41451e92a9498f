//! Draws a preview's frames.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::cancel::Cancel;
use crate::cell::{Half4, narrow};
use crate::flipbook::grid::{bilinear, join, par_from_fn};
use crate::flipbook::stored::{Content, Image, decode};
use crate::flipbook::{Card, Clip, Clips, SHEET_LIMIT};
use crate::gpu::Gpu;
use crate::picture::Picture;
use crate::preset::Preset;
use crate::preset::export::Transfer;
use crate::stage::{GpuSheets, PreviewSun, Renderer, flat_preview};

/// Pixels. A cell that is this near its place is not resampled.
const IN_PLACE: f32 = 0.01;

#[derive(Clone, Copy)]
pub enum PreviewScene {
    /// With `linear`, the light before bloom and tone mapping.
    Stage {
        size: UVec2,
        linear: bool,
    },
    Flat {
        sun: PreviewSun,
        background: Option<Vec3>,
        size: Option<UVec2>,
    },
}

impl PreviewScene {
    /// Of one frame's picture. None if that follows the cells.
    pub fn size(self) -> Option<UVec2> {
        match self {
            Self::Stage { size, .. } => Some(size),
            Self::Flat { size, .. } => size,
        }
    }

    /// Those that are shown in turn. On the stage, the camera picks among the views.
    pub fn played(self, clips: &Clips) -> Clips {
        if matches!(self, Self::Stage { .. }) { clips.first_views() } else { clips.clone() }
    }
}

enum Shading {
    Stage { renderer: Box<Renderer>, linear: bool },
    Flat { sun: PreviewSun, background: Option<Vec3> },
}

/// A flipbook to draw.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub sheets: &'a GpuSheets,
    pub preset: &'a Preset,
    /// Of one frame's picture.
    pub size: UVec2,
    /// Bare cells lie where their cards do on the stage, and do not each fill the picture.
    pub to_scale: bool,
}

pub struct PreviewRenderer<'a> {
    cancel: &'a Cancel,
    scene: PreviewScene,
    shading: Shading,
}

impl<'a> PreviewRenderer<'a> {
    pub fn new(scene: PreviewScene, cancel: &'a Cancel, gpu: &Gpu) -> Result<Self> {
        let shading = match scene {
            PreviewScene::Stage { linear, .. } => Shading::Stage { renderer: Box::new(Renderer::new(gpu)?), linear },
            PreviewScene::Flat { sun, background, .. } => Shading::Flat { sun, background },
        };
        Ok(Self { cancel, scene, shading })
    }

    /// One frame, or a contact sheet: of a grid of evenly spaced frames, or else of them all.
    pub fn still(&mut self, subject: Subject, frame: Option<f32>, grid: Option<UVec2>) -> Result<Picture<Half4>> {
        let played = self.scene.played(subject.sheets.clips());
        let cells: Vec<f32> = played.iter().flat_map(Clip::cells).map(|cell| cell as f32).collect();
        let (grid, frames): (_, Vec<_>) = match (frame, grid) {
            (Some(frame), _) => (UVec2::ONE, vec![frame]),
            (None, Some(grid)) => {
                let shown = grid.element_product() as usize;
                (grid, (0..shown).map(|place| cells[(2 * place + 1) * cells.len() / (2 * shown)]).collect())
            }
            (None, None) => (subject.sheets.grid(), cells),
        };
        let whole = grid * subject.size;
        ensure!(
            whole.max_element() <= SHEET_LIMIT,
            "the picture would be over {SHEET_LIMIT} pixels across. Lower --size"
        );
        let pictures = frames.into_iter().map(|frame| self.draw(subject, frame)).collect::<Result<Vec<_>>>()?;
        let blank = match self.shading {
            Shading::Flat { background: Some(colour), .. } => colour.extend(1.0),
            _ => Vec4::ZERO,
        };
        Ok(join(grid, &pictures, narrow(blank)))
    }

    /// The sRGB codes of what is shown after some seconds of play.
    pub fn codes_at(&mut self, subject: Subject, seconds: f32) -> Result<Picture<[u8; 4]>> {
        let frame = self.scene.played(subject.sheets.clips()).held_frame_at(seconds);
        Ok(image_of(self.draw(subject, frame)?).codes_8(false))
    }

    fn draw(&mut self, subject: Subject, frame: f32) -> Result<Picture<Half4>> {
        self.cancel.check()?;
        let Subject { sheets, preset: Preset { stage, material, .. }, size, to_scale } = subject;
        match &mut self.shading {
            Shading::Stage { renderer, linear } => {
                renderer.render(sheets, stage, material, sheets.at_frame(frame), size)?;
                Ok(match linear {
                    true => renderer.read_linear()?.map(|&light| narrow(light)),
                    false => decode(&renderer.read()?, Transfer::Srgb),
                })
            }
            Shading::Flat { sun, background } => {
                let cell = flat_preview(sheets, material, *sun, Some(frame))?;
                let whole = Card { size: cell.size.as_vec2(), offset: Vec2::ZERO };
                let (card, extent) =
                    if to_scale { (sheets.card_at(frame), sheets.extent()) } else { (whole, whole.size) };
                let behind = background.map_or(Vec4::ZERO, |colour| colour.extend(1.0));
                let over_background = |&pixel: &Vec4| narrow((pixel + (1.0 - pixel.w) * behind).min(Vec4::splat(6e4)));
                Ok(placed(cell, card, extent, size).map(over_background))
            }
        }
    }
}

/// The pixels of a picture of this card's shape, with `side` along its longer side.
pub fn pixels_of(card: Card, side: u32) -> UVec2 {
    (card.size / card.size.max_element() * side as f32).round().as_uvec2().max(UVec2::ONE)
}

pub fn image_of(picture: Picture<Half4>) -> Image<'static> {
    Image { texels: Cow::Owned(picture), grid: UVec2::ONE, transfer: Transfer::Srgb, content: Content::Plain }
}

/// A picture of `size`, with a rectangle of `extent` fitted in its middle and the cell on `card` within that.
fn placed(cell: Picture<Vec4>, card: Card, extent: Vec2, size: UVec2) -> Picture<Vec4> {
    let (texels, pixels) = (cell.size.as_vec2(), size.as_vec2());
    let scale = (pixels / extent).min_element();
    let (covered, shift) = (scale * card.size, scale * card.offset * Vec2::new(1.0, -1.0));
    if cell.size == size && covered.abs_diff_eq(pixels, IN_PLACE) && shift.abs_diff_eq(Vec2::ZERO, IN_PLACE) {
        return cell;
    }
    let step = texels / covered;
    // A cell that covers less than a pixel needs no more taps than it has texels.
    let taps = step.min(texels).max_element().ceil() as u32;
    par_from_fn(size, |at| {
        let corner = texels / 2.0 + step * (at.as_vec2() - pixels / 2.0 - shift);
        if corner.cmpgt(texels).any() || (corner + step).cmplt(Vec2::ZERO).any() {
            return Vec4::ZERO;
        }
        let place = |tap: u32| corner + step * (UVec2::new(tap % taps, tap / taps).as_vec2() + 0.5) / taps as f32;
        let inside =
            (0..taps * taps).map(place).filter(|place| place.cmpge(Vec2::ZERO).all() && place.cmple(texels).all());
        inside.map(|place| bilinear(&cell, place)).sum::<Vec4>() / (taps * taps) as f32
    })
}
