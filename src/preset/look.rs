//! How the smoke and fire take and give light.

use super::schema::section;

section! {
    pub struct Look {
        /// How much light a metre of smoke at density 1 stops. When automatic, the smoke is exposed by its thickness.
        extinction: Option<f32> = None => unit("/m").range(0.0, 1e6).usual(0.5, 100.0).initially("10.0").main();
        /// The share of stopped light that is scattered on. Bake bright, and tint in the material.
        albedo: f32 = 0.9 => range(0.0, 1.0).main();
        /// How much light is scattered forward, which brightens back-lit rims. Above 0.35 the back map clips.
        anisotropy: f32 = 0.2 => range(-0.9, 0.9).usual(0.0, 0.6).main();
    }
}
