//! OpenVDB files as a source.

use super::FilePath;
use super::schema::{choice, section};

section! {
    pub struct VdbSource {
        /// A folder of .vdb files, a Blender cache, or any one file of a sequence.
        path: FilePath = FilePath::default() => main();
        /// Take that file alone, and not the numbered files beside it.
        single: bool = false => main();
        /// Which way is up in the files.
        up: Up = Up::Auto => main();
        /// File numbers each second. When automatic, what sixway wrote into the files, or 24.
        frame_rate: Option<f32> = None => unit("fps").range(0.1, 1e4).usual(12.0, 120.0).initially("24.0").main();
        /// The number of the first file to use. When automatic, the lowest.
        first: Option<u32> = None => range(0.0, u32::MAX as f64).usual(0.0, 1200.0).initially("1");
        /// The number of the last file to use. When automatic, the highest.
        last: Option<u32> = None => range(0.0, u32::MAX as f64).usual(0.0, 1200.0).initially("64");
        /// The grids that are summed into smoke, with commas between, or `none`. `density[1]` is the second grid of
        /// that name. When empty, they are found by name.
        density: String = String::new();
        /// The grids that glow, written as for density. Name the temperature grid here to make heat glow.
        flame: String = String::new();
        /// The grids that choose the fire's colour, written as for density. Without any, the flame does.
        temperature: String = String::new();
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Up {
        /// +z for Blender's fluid caches, and +y for all else.
        Auto,
        /// As in Houdini and Maya.
        Y,
        /// As in Blender, 3ds Max and Unreal. The camera stands on -y.
        Z,
    }
}
