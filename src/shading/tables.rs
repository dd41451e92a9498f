//! A material's gradient and curves as textures.

use glam::{UVec2, Vec4};

use super::{SheetEncoding, curves_of, gradient_of};
use crate::cell::narrow;
use crate::gpu::{Bind, Gpu, HALF4, Texture};
use crate::preset::material::Material;

/// Texels in a table. Its spans divide by 7, so each key of a baked ramp falls on a texel.
const TABLE_TEXELS: u32 = 1009;

pub struct MaterialTables {
    gpu: Gpu,
    gradient: Texture,
    curves: Texture,
    made_for: Option<(SheetEncoding, Material)>,
}

impl MaterialTables {
    pub fn new(gpu: &Gpu) -> Self {
        let table = |label| gpu.texture_2d(label, UVec2::new(TABLE_TEXELS, 1), HALF4);
        Self { gpu: gpu.clone(), gradient: table("gradient"), curves: table("curves"), made_for: None }
    }

    pub fn update(&mut self, sheets: &SheetEncoding, material: &Material) {
        if self.made_for.as_ref().is_some_and(|made_for| (&made_for.0, &made_for.1) == (sheets, material)) {
            return;
        }
        let fill = |table, value: &dyn Fn(f32) -> Vec4| {
            let texels: Vec<_> =
                (0..TABLE_TEXELS).map(|texel| narrow(value(texel as f32 / (TABLE_TEXELS - 1) as f32))).collect();
            self.gpu.write_texture(table, &texels);
        };
        let (gradient, curves) = (gradient_of(sheets, material), curves_of(material));
        fill(&self.gradient, &|position| gradient.at(position).extend(1.0));
        fill(&self.curves, &|value| {
            let [maps, alpha] = curves.map(|curve| curve.map_or(0.0, |curve| curve.at(value)));
            Vec4::new(maps, alpha, 0.0, 0.0)
        });
        self.made_for = Some((sheets.clone(), material.clone()));
    }

    pub fn bindings(&self) -> [(&'static str, &dyn Bind); 2] {
        [("gradient_table", &self.gradient), ("curve_table", &self.curves)]
    }
}
