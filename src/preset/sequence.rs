//! Which moments of the source become cells.

use glam::Vec3;

use super::schema::section;
use super::{Curve, flat};

section! {
    pub struct Sequence {
        /// The stretch of the source that the flipbook shows. When automatic, all of a VDB sequence, or 2 s.
        duration: Option<f32> = None => unit("s").range(0.01, 600.0).usual(0.2, 10.0).initially("2.0").main();
        /// Blend the end into the start, so that the flipbook repeats without a seam.
        looping: bool = false => main();
        /// The share of a loop during which the end gives way to the start. It takes that much more of the source.
        overlap: f32 = 0.8 => unit("×").range(0.0, 1.0);
        /// For a one-shot: the share of the duration reached at each share of the cells.
        /// A slow start gives a blast's first moments more cells, and a falling curve plays backwards.
        time_curve: Curve = Curve::Keys(vec![(0.0, 0.0), (1.0, 1.0)]) => range(0.0, 1.0);
        /// For a one-shot: the share of the cells over which the smoke erodes to nothing, thin and old parts first.
        /// When automatic it is 0.4, but VDB files get no ending.
        ending: Option<f32> = None => unit("×").range(0.0, 1.0).initially("0.4");
        /// How much sooner the ending takes thin and old smoke. At 1 it leaves islands; at 0 all of it thins to a haze.
        tearing: f32 = 1.0 => range(0.0, 1.0);
        /// For a one-shot: scales the whole volume at each share of the cells, and keeps its opacity. Smoke then goes on
        /// spreading as it thins, with no larger box and no new simulation.
        size_over_life: Curve = flat(1.0) => over_share().unit("×").range(0.05, 20.0).usual(0.2, 2.0);
        /// The point that this scaling leaves in place. When automatic, the middle of the first smoke, or a closed floor below it.
        size_pivot: Option<Vec3> = None => unit("m").range(-1e4, 1e4).usual(-10.0, 10.0).initially("(0, 0, 0)");
        /// How fast the flipbook plays. It changes the frame rate, and no picture.
        speed: f32 = 1.0 => unit("×").range(0.01, 100.0).usual(0.25, 4.0);
    }
}
