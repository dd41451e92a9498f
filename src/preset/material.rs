//! How the engine shades the sprite.

use super::schema::section;
use super::{Colour, rgb};

section! {
    pub struct Material {
        /// The smoke's colour.
        colour: Colour = rgb(1.0, 1.0, 1.0) => range(0.0, 1.0).main();
        /// The strength of Unity's colour absorption: shadows take the tint, and highlights stay pale.
        /// Without it the colour multiplies evenly.
        absorption: Option<f32> = Some(0.5) => range(0.0, 1.0).initially("0.5");
        /// How brightly the fire glows, against what was baked.
        emission: f32 = 1.0 => unit("×").range(0.0, 1e3).usual(0.0, 4.0).main();
    }
}
