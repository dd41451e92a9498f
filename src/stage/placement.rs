//! Where a flipbook's cards lie on the stage, and where its smoke meets the ground.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::flipbook::grid::{cell_corner, cell_position};
use crate::flipbook::{Card, Flipbook, emission_weight};
use crate::picture::luminance;

/// A pivot this far below the cards' middle, as a share of their height, is a base.
const BASE_DROP: f32 = 0.2;
/// The silhouette holds what shows at least this share of the most that any texel does. The rest is haze.
const SOLID_SHARE: f32 = 0.4;
/// Rows of the silhouette, over the height of all cards.
const SILHOUETTE_ROWS: usize = 256;
/// Smoke that is solid only above this share of the cards' height is in the air, and its pivot is on the ground.
const HIGHEST_RIM: f32 = 0.2;
/// A rounded foot that only touched the ground would cast no shadow there. So the ground line is at least this share
/// of the foot's half width above its rim, or the second share of the cards' height if that is less.
const SETTLING: f32 = 0.5;
const MOST_SETTLING: f32 = 0.035;
/// At most this share of the cards' height lies below the ground line.
const DEEPEST_GROUND_LINE: f32 = 0.35;

/// Its fields are in metres from the pivot. Its methods answer in cards, from the middle of `frame`.
#[derive(Clone)]
pub(super) struct Placement {
    cards: Vec<Card>,
    /// The rectangle whose longer side is one card of the stage. It holds every frame's card.
    pub frame: Card,
    /// The height of a cell's empty rim.
    margin: f32,
    /// None unless the pivot is at the base.
    silhouette: Option<Silhouette>,
    /// Degrees by which the bake's camera looked down.
    pub pitch: f32,
}

/// Where an effect with its pivot at the base stands.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// Below the pivot's column, on the ground line.
    pub point: Vec2,
    /// How far the cards reach below that line.
    pub skirt: f32,
}

/// The outline of all frames together.
#[derive(Clone)]
struct Silhouette {
    bottom: f32,
    row_height: f32,
    /// From the bottom row up. 0 where a row is empty.
    half_widths: Vec<f32>,
}

impl Placement {
    pub fn of(flipbook: &Flipbook) -> Self {
        Self::within(flipbook, Card::enclosing(flipbook.clips.cards()))
    }

    pub fn within(flipbook: &Flipbook, frame: Card) -> Self {
        let cards: Vec<Card> = flipbook.clips.cards().collect();
        let stands = frame.offset.y > BASE_DROP * frame.size.y;
        Self {
            margin: flipbook.margin as f32 / flipbook.cell_size().y.max(1) as f32 * frame.size.y,
            silhouette: stands.then(|| Silhouette::of(flipbook, &cards, frame)),
            cards,
            frame,
            pitch: 0.0,
        }
    }

    /// Metres in one card.
    fn unit(&self) -> f32 {
        self.frame.size.max_element().max(f32::MIN_POSITIVE)
    }

    /// The frame's size. Its longer side is 1.
    pub fn extent(&self) -> Vec2 {
        self.frame.size / self.unit()
    }

    /// From the frame's middle down to where smoke can begin.
    pub fn reach_down(&self) -> f32 {
        (self.frame.size.y / 2.0 - self.margin) / self.unit()
    }

    pub fn card(&self, index: usize) -> Card {
        let Card { size, offset } = self.cards[index];
        Card { size: size / self.unit(), offset: (offset - self.frame.offset) / self.unit() }
    }

    pub fn foot(&self) -> Option<Foot> {
        let silhouette = self.silhouette.as_ref()?;
        let ground_line = silhouette.ground_line(self.pitch);
        let point = (Vec2::new(0.0, ground_line) - self.frame.offset) / self.unit();
        Some(Foot { point, skirt: (ground_line - silhouette.bottom) / self.unit() })
    }
}

impl Silhouette {
    fn of(flipbook: &Flipbook, cards: &[Card], frame: Card) -> Self {
        let (cell, grid) = (flipbook.cell_size(), flipbook.grid);
        // Thin flame shows by its glow, and not by its opacity.
        let visibility = |at: UVec2| {
            let opacity = flipbook.opacity_at(at);
            let Some(ramp) = flipbook.ramp.as_ref().filter(|_| opacity > 0.0) else { return opacity };
            let glow = emission_weight(opacity, flipbook.alpha) * luminance(ramp.light(flipbook.ramp_position_at(at)));
            opacity.max(glow.min(1.0))
        };
        let size = flipbook.size();
        let peak_of_row = |y: u32| (0..size.x).map(|x| visibility(UVec2::new(x, y))).fold(0.0, f32::max);
        let least = SOLID_SHARE * (0..size.y).into_par_iter().map(peak_of_row).reduce(|| 0.0, f32::max);

        let (bottom, row_height) = (frame.offset.y - frame.size.y / 2.0, frame.size.y / SILHOUETTE_ROWS as f32);
        let half_width = |row: usize| {
            let height = bottom + (row as f32 + 0.5) * row_height;
            let (mut left, mut right) = (f32::MAX, f32::MIN);
            for (index, card) in cards.iter().enumerate() {
                let down = 0.5 - (height - card.offset.y) / card.size.y;
                if !(0.0..1.0).contains(&down) {
                    continue;
                }
                let y = ((down * cell.y as f32) as u32).min(cell.y - 1);
                let start = cell_corner(size, grid, cell_position(grid, index)) + UVec2::new(0, y);
                let is_solid = |x: &u32| visibility(start + UVec2::new(*x, 0)) > least;
                if let (Some(first), Some(last)) = ((0..cell.x).find(is_solid), (0..cell.x).rfind(is_solid)) {
                    let across = |x: u32| card.offset.x + (x as f32 / cell.x as f32 - 0.5) * card.size.x;
                    (left, right) = (left.min(across(first)), right.max(across(last + 1)));
                }
            }
            if left < right { (right - left) / 2.0 } else { 0.0 }
        };
        Self { bottom, row_height, half_widths: (0..SILHOUETTE_ROWS).into_par_iter().map(half_width).collect() }
    }

    /// The height, above the pivot, at which the middle of the effect touches the ground.
    ///
    /// Seen from above, a round footprint of radius r is an ellipse whose near rim lies r sin(pitch) below its middle.
    /// So the line is above every row that is wide enough to be part of one.
    fn ground_line(&self, pitch: f32) -> f32 {
        let rows = |share: f32| (share * SILHOUETTE_ROWS as f32) as usize;
        let lowest = self.half_widths[..rows(HIGHEST_RIM)].iter().position(|&half_width| half_width > 0.0);
        let Some(rim) = lowest else { return 0.0 };
        let foreshortening = pitch.max(0.0).to_radians().sin();
        let is_footprint = |row: &usize| {
            let radius = self.half_widths[*row] / self.row_height;
            let settled = (SETTLING * radius).min(rows(MOST_SETTLING) as f32);
            ((row - rim) as f32) < (foreshortening * radius).max(settled)
        };
        let last = (rim..rows(DEEPEST_GROUND_LINE)).rfind(is_footprint).unwrap_or(rim);
        self.bottom + (last + 1) as f32 * self.row_height
    }
}
