//! Faults in a result that do not stop it from being made.

use std::fmt;

/// A side of a cell, as the camera sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

/// Its `Display` says what is wrong and what cures it.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    /// This share of the light values inside the smoke lies above 1.
    ClippedLight { share: f32 },
    /// The same, in sheets that are baked already.
    ClippedSheets { share: f32 },
    /// Sheets with a card for each frame are repacked for shaders that may know only one.
    ZoomedSheets,
    /// Smoke runs out of its cell, worst in this frame.
    ClippedSmoke { frame: usize, side: Side },
    /// A wall of the simulated box cuts or flattens the smoke, from this frame on.
    SmokeAtWall { frame: usize, wall: &'static str, closed: bool },
    /// From this time on, in seconds, the solver held the air to this speed, in m/s.
    AirSlowed { time: f32, limit: f32, is_automatic: bool },
    /// A loop was given a warm-up of 0, so it starts from an empty box.
    ColdLoop,
    /// Every cell is empty.
    NothingSeen,
    /// Something is amiss with the source's files, in these words.
    Files(String),
}

impl Warning {
    /// The dotted path of the preset's setting that cures it.
    pub fn setting(&self) -> &'static str {
        match self {
            Self::ClippedLight { .. } => "look.anisotropy",
            Self::ClippedSheets { .. } => "export.format",
            Self::ClippedSmoke { .. } | Self::ZoomedSheets => "flipbook.framing",
            Self::SmokeAtWall { wall: "floor", .. } => "source.walls.floor_fade",
            Self::SmokeAtWall { .. } => "source.size",
            Self::AirSlowed { is_automatic: false, .. } => "source.solver.substeps",
            Self::AirSlowed { is_automatic: true, .. } => "source.forces",
            Self::ColdLoop => "source.warm_up",
            Self::NothingSeen | Self::Files(_) => "source",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ClippedLight { share } => write!(
                formatter,
                "{:.1}% of the light is too bright for any format but EXR, and clips. Lower the anisotropy",
                100.0 * share
            ),
            Self::ClippedSheets { share } => write!(
                formatter,
                "{:.1}% of the light is too bright for any format but EXR, and clips. Choose EXR, or lower the brightness",
                100.0 * share
            ),
            Self::ZoomedSheets => formatter.write_str(
                "Each frame has a card of its own, which other shaders must be given. For one card, bake with --zoom off",
            ),
            Self::ClippedSmoke { frame, side } => {
                write!(formatter, "The {side} edge of the cell cuts the smoke in frame {frame}. Widen the framing")
            }
            Self::SmokeAtWall { frame, wall, closed } => {
                let cure = match (*wall, closed) {
                    ("floor", _) => "Raise the emitters, or the floor fade",
                    (_, true) => "Smoke does not fade at a closed wall, so open it or enlarge the box",
                    (_, false) => "Enlarge the box, raise the decay, or widen the walls' fade",
                };
                write!(formatter, "The {wall} of the box cuts the smoke, first in frame {frame}. {cure}")
            }
            Self::AirSlowed { time, limit, is_automatic } => {
                let cure =
                    if *is_automatic { "Weaken the forces that feed on speed" } else { "Make the substeps automatic" };
                write!(formatter, "From {time:.2} s on, air faster than {limit:.1} m/s was slowed. {cure}")
            }
            Self::ColdLoop => {
                formatter.write_str("The loop starts from an empty box, so it pulses. Make the warm-up automatic")
            }
            Self::NothingSeen => formatter
                .write_str("Every cell is empty. Check that the source gives smoke or flame within the framing"),
            Self::Files(words) => formatter.write_str(words),
        }
    }
}
