//! The runs of cells that play by themselves. No frame blends into one of another clip.

use std::ops::{Deref, Range};

use glam::Vec2;

use super::Timing;
use crate::cell::Window;

/// The quad that shows a whole cell, in metres.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Card {
    pub size: Vec2,
    /// From the pivot to the card's centre: right and up.
    pub offset: Vec2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// The cell of its first frame.
    pub first: usize,
    pub timing: Timing,
    /// One for each frame. They differ only under per-frame zoom.
    pub cards: Vec<Card>,
    /// Only for one of several views: degrees by which its camera was carried round the effect, from +z towards +x.
    pub yaw: Option<f32>,
}

/// At least one clip. Each starts in the cell after the last of the one before, so a frame of the whole flipbook is
/// numbered as its cell is.
///
/// They are one or more takes of an effect, such as its seeds. A take is one clip, or one for each of its views, whose
/// yaws rise evenly through a whole turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Clips(Vec<Clip>);

/// The two cells that are shown at some moment. They are of one clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameBlend {
    pub early: usize,
    pub late: usize,
    /// Of the late one. 0 if both are the same.
    pub share: f32,
}

impl Card {
    /// `pivot` is in the camera's plane, as the window is.
    pub fn of(window: Window, pivot: Vec2) -> Self {
        Self { size: window.size, offset: window.centre - pivot }
    }

    /// The smallest rectangle that holds them all.
    pub fn enclosing(cards: impl IntoIterator<Item = Self>) -> Self {
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for Self { size, offset } in cards {
            (low, high) = (low.min(offset - size / 2.0), high.max(offset + size / 2.0));
        }
        Self { size: high - low, offset: (low + high) / 2.0 }
    }

    /// From its unit square, which starts at the top left, to metres from the pivot.
    pub fn point_at(self, uv: Vec2) -> Vec2 {
        self.offset + (uv - 0.5) * self.size * Vec2::new(1.0, -1.0)
    }

    /// The inverse of `point_at`.
    pub fn uv_of(self, point: Vec2) -> Vec2 {
        0.5 + (point - self.offset) / self.size * Vec2::new(1.0, -1.0)
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self { size: self.size.lerp(other.size, share), offset: self.offset.lerp(other.offset, share) }
    }
}

impl FrameBlend {
    /// The early cell, with the share as its fraction.
    pub fn frame(self) -> f32 {
        self.early as f32 + self.share
    }
}

impl Clip {
    pub fn frames(&self) -> usize {
        self.timing.times.len()
    }

    pub fn cells(&self) -> Range<usize> {
        self.first..self.first + self.frames()
    }

    /// Around a frame that is counted from the clip's start. A loop wraps, and a one-shot holds its last frame.
    pub fn blend_at(&self, frame: f32) -> FrameBlend {
        let (early, late, share) = self.timing.pair_at(frame);
        let share = if early != late && share.is_finite() { share } else { 0.0 };
        FrameBlend { early: self.first + early, late: self.first + late, share }
    }

    /// The card of the frame that shows most of the world.
    pub fn largest_card(&self) -> Card {
        let largest = self.cards.iter().copied().max_by(|a, b| a.size.x.total_cmp(&b.size.x));
        largest.unwrap_or(Card { size: Vec2::ONE, offset: Vec2::ZERO })
    }

    /// Whether the card changes from frame to frame.
    pub fn zooms(&self) -> bool {
        self.cards.windows(2).any(|pair| pair[0] != pair[1])
    }
}

impl Clips {
    /// Lays the clips end to end. Each is its timing, and a card for each frame.
    ///
    /// # Panics
    /// If there is none, or one has not as many cards as moments.
    pub fn new(clips: impl IntoIterator<Item = (Timing, Vec<Card>)>) -> Self {
        let mut laid: Vec<Clip> = Vec::new();
        for (timing, cards) in clips {
            assert_eq!(cards.len(), timing.times.len(), "a clip has a card for each frame");
            let first = laid.last().map_or(0, |before| before.cells().end);
            laid.push(Clip { first, timing, cards, yaw: None });
        }
        assert!(!laid.is_empty(), "a flipbook has a clip");
        Self(laid)
    }

    pub fn single(timing: Timing, cards: Vec<Card>) -> Self {
        Self::new([(timing, cards)])
    }

    /// Makes each run of as many clips as there are `yaws` the views of one take.
    pub fn with_views(mut self, yaws: &[f32]) -> Self {
        for (clip, &yaw) in self.0.iter_mut().zip(yaws.iter().cycle()) {
            clip.yaw = (yaws.len() > 1).then_some(yaw);
        }
        self
    }

    /// The clips of one take.
    pub fn views(&self) -> usize {
        1 + self[1..].iter().take_while(|clip| clip.yaw != self[0].yaw).count()
    }

    pub fn takes(&self) -> usize {
        self.len() / self.views()
    }

    /// The view of a take that is nearest to a camera at `yaw` degrees.
    pub fn pick(&self, take: usize, yaw: f32) -> &Clip {
        let views = self.views();
        let steps = (yaw - self[0].yaw.unwrap_or(0.0)) * views as f32 / 360.0;
        &self[take % self.takes() * views + (steps.round() as i64).rem_euclid(views as i64) as usize]
    }

    /// The same frame of the same take, in the view that is nearest to a camera at `yaw` degrees.
    pub fn seen_from(&self, frame: f32, yaw: f32) -> FrameBlend {
        let index = self.index_at(frame);
        self.pick(index / self.views(), yaw).blend_at(frame - self[index].first as f32)
    }

    /// The first view of each take, to play where the camera picks the view. They keep their cells.
    pub fn first_views(&self) -> Self {
        Self(self.iter().step_by(self.views()).cloned().collect())
    }

    /// The clip that is played where only one can be.
    pub fn first(&self) -> &Clip {
        &self.0[0]
    }

    pub fn frames(&self) -> usize {
        self.iter().map(Clip::frames).sum()
    }

    /// Each cell's.
    pub fn cards(&self) -> impl Iterator<Item = Card> {
        self.iter().flat_map(|clip| clip.cards.iter().copied())
    }

    /// Around a frame of the whole flipbook.
    pub fn blend_at(&self, frame: f32) -> FrameBlend {
        let clip = &self[self.index_at(frame)];
        clip.blend_at(frame - clip.first as f32)
    }

    /// The mean area of the quad that is drawn, as a share of one fixed quad that holds every card.
    pub fn mean_quad_share(&self) -> f32 {
        let cards: Vec<Card> = self.cards().collect();
        let area_from =
            |cell: usize| Card::enclosing([cards[cell], cards[self.blend_at(cell as f32).late]]).size.element_product();
        let mean = (0..cards.len()).map(area_from).sum::<f32>() / cards.len() as f32;
        mean / Card::enclosing(cards).size.element_product()
    }

    /// The seconds that it takes to play each clip once.
    pub fn duration(&self) -> f32 {
        self.iter().map(|clip| clip.timing.duration()).sum()
    }

    /// The frame after some seconds, when the clips play in turn and then start again.
    pub fn frame_at(&self, seconds: f32) -> f32 {
        let mut left = seconds.rem_euclid(self.duration());
        let mut index = 0;
        while index + 1 < self.len() && left >= self[index].timing.duration() {
            left -= self[index].timing.duration();
            index += 1;
        }
        // By way of the blend, since rounding can carry a frame just past the clip's end.
        self[index].blend_at(self[index].timing.frame_at(left)).frame()
    }

    /// As `frame_at`, but a one-shot that is over stays on its last frame.
    pub fn held_frame_at(&self, seconds: f32) -> f32 {
        let is_over = !self.first().timing.looping && seconds >= self.duration();
        if is_over { (self[self.len() - 1].cells().end - 1) as f32 } else { self.frame_at(seconds) }
    }

    /// The inverse of `frame_at`: when a frame is first shown.
    pub fn seconds_at(&self, frame: f32) -> f32 {
        let index = self.index_at(frame);
        let before: f32 = self[..index].iter().map(|clip| clip.timing.duration()).sum();
        before + self[index].timing.seconds_at(frame - self[index].first as f32)
    }

    /// Frames past the end count as the last clip's.
    fn index_at(&self, frame: f32) -> usize {
        self.partition_point(|clip| clip.first <= frame as usize) - 1
    }
}

impl Deref for Clips {
    type Target = [Clip];

    fn deref(&self) -> &[Clip] {
        &self.0
    }
}
