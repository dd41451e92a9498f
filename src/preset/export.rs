//! The files that are written.

use super::schema::{choice, section};

section! {
    pub struct Export {
        /// How colour is stored. It must match the material's blend mode.
        alpha: Alpha = Alpha::Straight => main();
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Alpha {
        /// For Unity's default blend mode, Alpha. The colour is bled outward.
        Straight,
        /// For the blend mode Alpha Premultiplied.
        Premultiplied,
    }
}
