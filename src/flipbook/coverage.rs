//! How well a flipbook uses its texels and the screen's pixels.

use std::fmt;

use glam::UVec2;

use super::Flipbook;

/// A saving under this share is not worth telling.
const LEAST_TOLD: f32 = 0.01;

/// Its `Display` is a sentence without a full stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// In pixels.
    sheet: UVec2,
    used: f32,
    corners: usize,
    /// The cut-out's area over the quad's.
    cutout: f32,
    /// The quad's mean area over that of one which never changes.
    zoom: f32,
}

impl Coverage {
    pub fn of(flipbook: &Flipbook) -> Self {
        let Flipbook { used, cutout, clips, .. } = flipbook;
        let (corners, cutout) = (cutout.corners().len(), cutout.area());
        Self { sheet: flipbook.size(), used: *used, corners, cutout, zoom: clips.mean_quad_share() }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { sheet, used, corners, cutout, zoom } = *self;
        let saved = |drawn: f32| format!("{:.0}%", 100.0 * (1.0 - drawn));
        write!(formatter, "Smoke covers {:.0}% of {}x{} px", 100.0 * used, sheet.x, sheet.y)?;
        let [cuts, zooms] = [cutout, zoom].map(|drawn| 1.0 - drawn >= LEAST_TOLD);
        if cuts {
            write!(formatter, ", and a cut-out of {corners} corners saves {} of the overdraw", saved(cutout))?;
        }
        match (cuts, zooms) {
            (true, true) => write!(formatter, ", or {} with the zoom", saved(cutout * zoom)),
            (false, true) => write!(formatter, ", and the zoom saves {} of the overdraw", saved(zoom)),
            (_, false) => Ok(()),
        }
    }
}
