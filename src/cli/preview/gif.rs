//! Animated GIFs.

use anyhow::Result;
use glam::UVec2;
use image::codecs::gif::{GifEncoder, Repeat};

use crate::flipbook::Clips;
use crate::picture::Picture;

/// A GIF counts in hundredths of a second, and browsers slow down anything under two.
const SHORTEST_DELAY: f32 = 2.0;
/// The palette search's pace, from 1 to 30. At this one the `gif` crate finds quality and time in balance.
const PALETTE_SPEED: i32 = 10;

/// A flipbook's own pace, as nearly as a GIF keeps time.
#[derive(Clone, Copy)]
pub struct GifPace {
    pub count: usize,
    /// Of a second, for each frame.
    hundredths: u32,
    /// Seconds of the flipbook's play that the frames cover.
    duration: f32,
}

impl GifPace {
    /// As long as the longest of them, and with as many frames as any has.
    pub fn of(flipbooks: impl IntoIterator<Item = Clips>) -> Self {
        let (mut duration, mut cells): (f32, f32) = (0.0, 1.0);
        for clips in flipbooks {
            (duration, cells) = (duration.max(clips.duration()), cells.max(clips.frames() as f32));
        }
        let hundredths = (100.0 * duration / cells).round().clamp(SHORTEST_DELAY, 6e4);
        let count = (100.0 * duration / hundredths).round().clamp(1.0, 2.0 * cells);
        Self { count: count as usize, hundredths: hundredths as u32, duration }
    }

    /// Each frame's moment, in seconds of play.
    pub fn times(self) -> impl Iterator<Item = f32> {
        (0..self.count).map(move |step| step as f32 / self.count as f32 * self.duration)
    }
}

/// `frames` hold sRGB codes.
pub fn encode_gif(pace: GifPace, frames: impl Iterator<Item = Result<Picture<[u8; 4]>>>) -> Result<Vec<u8>> {
    let delay = image::Delay::from_numer_denom_ms(10 * pace.hundredths, 1);
    let mut file = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut file, PALETTE_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    for codes in frames {
        let codes = codes?;
        let picture = image::RgbaImage::from_fn(codes.size.x, codes.size.y, |x, y| codes[UVec2::new(x, y)].into());
        encoder.encode_frame(image::Frame::from_parts(picture, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(file)
}
