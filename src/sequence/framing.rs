//! What part of the world each cell shows.

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};

use super::bounds::Bounds;
use super::zoom;
use crate::cell::Window;
use crate::preset::flipbook::{AutoFraming, FlipbookSettings, Framing, Pivot};

/// Smoke fainter than this opacity may fall outside the cell.
pub const FAINTEST_FRAMED: f32 = 0.02;
/// Per-frame zoom may leave out haze up to this opacity, or up to the second share of a faint frame's peak.
/// Against a dark scene, more shows as a rectangle.
const MOST_HAZE: f32 = FAINTEST_FRAMED;
const HAZE_OF_PEAK: f32 = 0.05;
/// Room around the smoke for the fade towards the margin, as a share of its size.
const BREATHING: f32 = 0.03;
/// An effect this many times as long as it is wide gets a cell of half the width.
const SLENDER: f32 = 1.7;
/// The automatic margin is the cell's longer side over this. Under zoom every frame touches all four sides,
/// where a wide fade would flatten its billows.
const MARGIN_DIVISOR: u32 = 32;
const ZOOMED_MARGIN_DIVISOR: u32 = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// A cell's size and its empty rim, in pixels.
    pub cell: UVec2,
    pub margin: u32,
    /// One for each frame, margin included. They serve every clip.
    pub windows: Vec<Window>,
    /// In the camera's plane, in metres.
    pub pivot: Vec2,
    /// Whether each frame has a window of its own, which holds only its core.
    pub is_per_frame: bool,
}

/// Where a frame shows smoke.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    /// All that is above `FAINTEST_FRAMED`.
    pub outline: Window,
    /// All that is above the frame's haze.
    pub core: Window,
}

/// The opacity that counts as haze in a frame whose most opaque pixel has `peak`.
pub fn haze_of(peak: f32) -> f32 {
    MOST_HAZE.min(HAZE_OF_PEAK * peak)
}

impl Layout {
    /// `clips` tell where each of their frames shows smoke. `side` is the longer side of an automatic cell.
    /// Zoom that is still automatic counts as off.
    pub fn new(settings: &FlipbookSettings, clips: &[&[Option<Seen>]], looping: bool, side: u32) -> Result<Self> {
        let in_any_clip = |part: fn(Seen) -> Window| -> Vec<Option<Bounds>> {
            let of_frame = |frame: usize| {
                clips.iter().filter_map(|clip| clip[frame]).map(part).map(Bounds::of).reduce(Bounds::union)
            };
            (0..clips.first().map_or(0, |clip| clip.len())).map(of_frame).collect()
        };
        let seen = in_any_clip(|seen| seen.outline);
        let whole =
            seen.iter().flatten().copied().reduce(Bounds::union).unwrap_or(Bounds { low: -Vec2::ONE, high: Vec2::ONE });
        let size = whole.size();
        let cell = settings.cell.unwrap_or(match settings.framing {
            Framing::Auto(_) if size.y > SLENDER * size.x => UVec2::new(side / 2, side),
            Framing::Auto(_) if size.x > SLENDER * size.y => UVec2::new(side, side / 2),
            _ => UVec2::splat(side),
        });
        let zooms = matches!(settings.framing, Framing::Auto(AutoFraming { zoom: Some(true), .. }));
        let margin = margin_of(settings, cell, zooms)?;

        let auto = match &settings.framing {
            Framing::Auto(auto) => auto,
            Framing::Manual(manual) => {
                let window = Window { centre: manual.centre, size: cell.as_vec2() / cell.x as f32 * manual.width };
                return Ok(Self {
                    cell,
                    margin,
                    windows: vec![window; seen.len()],
                    pivot: manual.centre,
                    is_per_frame: false,
                });
            }
        };
        let usable = (cell - 2 * margin).as_vec2();
        let is_per_frame = zooms && !looping;
        let window_round = |bounds: Bounds| {
            let needed = bounds.size() * if is_per_frame { 1.0 } else { 1.0 + BREATHING };
            let shown =
                if zooms { zoom::unstretched(needed, usable) } else { usable * (needed / usable).max_element() };
            let raised = if auto.pivot == Pivot::Base { (shown.y - needed.y) / 2.0 } else { 0.0 };
            Window { centre: bounds.centre() + Vec2::Y * raised, size: cell.as_vec2() * (shown / usable) }
        };
        let windows = if is_per_frame {
            zoom::fitted(&in_any_clip(|seen| seen.core), whole, usable).into_iter().map(window_round).collect()
        } else {
            vec![window_round(whole); seen.len()]
        };
        // Effects are built around the world's y axis, unless they lie wholly to one side of it. Views turn about it.
        let is_on_axis =
            settings.views > 1 || (auto.pivot == Pivot::Base && (whole.low.x..whole.high.x).contains(&0.0));
        let pivot = Vec2::new(
            if is_on_axis { 0.0 } else { whole.centre().x },
            if auto.pivot == Pivot::Base { whole.low.y } else { whole.centre().y },
        );
        Ok(Self { cell, margin, windows, pivot, is_per_frame })
    }
}

/// In pixels. Refuses one that leaves nothing of the cell.
pub fn margin_of(settings: &FlipbookSettings, cell: UVec2, zooms: bool) -> Result<u32> {
    let divisor = if zooms { ZOOMED_MARGIN_DIVISOR } else { MARGIN_DIVISOR };
    // The usual rim would leave nothing of a very slender cell.
    let usual = cell.max_element().div_ceil(divisor).min(cell.min_element() / 4).max(2);
    let margin = match &settings.framing {
        Framing::Manual(manual) if !manual.fade => 0,
        _ => settings.margin.unwrap_or(usual),
    };
    let most = (cell.min_element() - 1) / 2;
    ensure!(
        margin <= most,
        "a margin of {margin} px leaves nothing of a {}x{} cell. It can be {most} at most",
        cell.x,
        cell.y
    );
    Ok(margin)
}
