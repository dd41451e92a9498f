//! The scene in which the sprite is previewed.

use super::schema::section;

section! {
    pub struct Stage {
        /// Brightens or darkens the picture.
        exposure: f32 = 0.0 => unit("EV").range(-16.0, 16.0).usual(-4.0, 4.0).main();
    }
}
