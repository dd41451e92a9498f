//! The sprite's shading, which is written once, in `shaders/shading`. This gives it its numbers, runs it over whole
//! sheets, and translates it for engines.

mod material;
mod sheets;
mod tables;
mod translate;

pub use material::{SheetEncoding, SpriteMaterial, curves_of, gradient_of};
pub use sheets::{lit, remapped};
pub use tables::MaterialTables;
pub use translate::{Language, translate};
