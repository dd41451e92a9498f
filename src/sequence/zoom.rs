//! Per-frame zoom: the rectangle that each frame of a one-shot fills its cell with.

use glam::Vec2;

use super::bounds::Bounds;

/// A texel is at most this many times as long as it is wide. Beyond that, mipmaps would blur its long side.
const MOST_STRETCH: f32 = 2.0;
/// No side of a card is under this share of the whole effect's.
const LEAST_ZOOM: f32 = 0.1;
/// Nor is it under this share of a neighbouring frame's, so that sharpness changes slowly.
const ZOOM_STEP: f32 = 0.8;
/// Passes of the filter 1 2 1 over each edge's path. A frame's motion vectors serve the blends with both of its
/// neighbours, so an edge that jerked would make the smoke swim.
const SMOOTHING_PASSES: usize = 6;

/// Each holds what is `seen` of its frame. `whole` is the effect's outline, and `usable` a cell's pixels within its margin.
pub(super) fn fitted(seen: &[Option<Bounds>], whole: Bounds, usable: Vec2) -> Vec<Bounds> {
    // An empty frame keeps the rectangle of the one before.
    let mut last = seen.iter().flatten().next().copied().unwrap_or(whole);
    let mut needed: Vec<Bounds> = Vec::new();
    for own in seen {
        last = own.unwrap_or(last);
        needed.push(last);
    }

    let whole = needed.iter().copied().fold(whole, Bounds::union);

    let needed = paced(needed, whole, usable);
    // Smoothing widens the frames beside one that leaps.
    paced(smoothed(&needed), whole, usable)
}

/// Widens them until none is too small, too slender or too unlike its neighbours in size.
fn paced(frames: Vec<Bounds>, whole: Bounds, usable: Vec2) -> Vec<Bounds> {
    let mut sizes: Vec<Vec2> =
        frames.iter().map(|own| unstretched(own.size().max(LEAST_ZOOM * whole.size()), usable)).collect();
    for index in 1..sizes.len() {
        sizes[index] = sizes[index].max(ZOOM_STEP * sizes[index - 1]);
    }
    for index in (1..sizes.len()).rev() {
        sizes[index - 1] = sizes[index - 1].max(ZOOM_STEP * sizes[index]);
    }
    frames.into_iter().zip(sizes).map(|(own, size)| widened(own, size, whole)).collect()
}

/// Each still holds the one that it is made of.
fn smoothed(needed: &[Bounds]) -> Vec<Bounds> {
    let mut frames = needed.to_vec();
    for _ in 0..SMOOTHING_PASSES {
        let mean = |[before, own, after]: &[Bounds; 3]| Bounds {
            low: (before.low + 2.0 * own.low + after.low) / 4.0,
            high: (before.high + 2.0 * own.high + after.high) / 4.0,
        };
        let means: Vec<Bounds> = frames.array_windows().map(mean).collect();
        for (index, mean) in (1..).zip(means) {
            frames[index] = mean.union(needed[index]);
        }
    }
    frames
}

/// The least size, from `size` up, that gives texels of a shape that is allowed.
pub(super) fn unstretched(size: Vec2, usable: Vec2) -> Vec2 {
    size.max(usable * (size / usable).max_element() / MOST_STRETCH)
}

/// Each edge moves the same share of its way to `whole`'s, so one that rests on the ground stays there.
fn widened(own: Bounds, size: Vec2, whole: Bounds) -> Bounds {
    let (growth, room) = (size - own.size(), (whole.size() - own.size()).max(Vec2::ZERO));
    let within = growth.min(room);
    let downward = Vec2::select(room.cmpgt(Vec2::ZERO), (own.low - whole.low) / room, Vec2::ZERO);
    let low = own.low - within * downward.clamp(Vec2::ZERO, Vec2::ONE) - (growth - within) / 2.0;
    Bounds { low, high: low + size }
}
