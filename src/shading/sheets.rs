//! Works a material into whole sheets.

use anyhow::Result;
use glam::{UVec2, Vec3};

use super::{MaterialTables, SheetEncoding, SpriteMaterial};
use crate::cell::Half4;
use crate::flipbook::{Flipbook, Sheet};
use crate::gpu::{Bindings, Gpu, HALF4};
use crate::gpu_struct;
use crate::picture::Picture;
use crate::preset::export::{Extra, FixedLight};
use crate::preset::material::{BlendMode, EmissionMap, EmissionMode, Material};

/// Texels along either side of what the GPU holds at once. Their place in the sheet does not matter.
const STRIP_SIDE: usize = 1024;

gpu_struct! {
    struct SheetLight in "shading/sheets" {
        towards: Vec3,
        _padding_0: u32,
        sun: Vec3,
        _padding_1: u32,
        sky: Vec3,
        _padding_2: u32,
    }
}

/// A plain flipbook under one sun and an even sky, in the flipbook's alpha mode.
pub fn lit(gpu: &Gpu, flipbook: &Flipbook, material: &Material, light: &FixedLight) -> Result<Picture<Half4>> {
    let mut material = material.clone();
    // The ramp only approximates the baked colours, which this sheet can hold as they are.
    if material.emission_mode == EmissionMode::Ramp {
        material.emission_mode = EmissionMode::Map(EmissionMap::default());
    }
    shade(gpu, "shading/sheets:lit", flipbook, &material, light)
}

/// Lightmap A and B with the material's remaps in them.
pub fn remapped(gpu: &Gpu, flipbook: &Flipbook, material: &Material) -> Result<(Picture<Half4>, Picture<Half4>)> {
    let sheet = |kernel| shade(gpu, kernel, flipbook, material, &FixedLight::default());
    Ok((sheet("shading/sheets:remapped_a")?, sheet("shading/sheets:remapped_b")?))
}

fn shade(
    gpu: &Gpu,
    kernel: &str,
    flipbook: &Flipbook,
    material: &Material,
    light: &FixedLight,
) -> Result<Picture<Half4>> {
    let (encoding, material) =
        (SheetEncoding::of(flipbook), Material { blend: BlendMode::Matching, ..material.clone() });
    let mut tables = MaterialTables::new(gpu);
    tables.update(&encoding, &material);
    let light = SheetLight {
        towards: light.direction.normalize_or(Vec3::Z) * Vec3::new(1.0, 1.0, -1.0),
        sun: light.sun.0,
        sky: light.sky.0,
        ..bytemuck::Zeroable::zeroed()
    };
    let count = flipbook.lightmap_a.pixels.len();
    let size = UVec2::new(STRIP_SIDE as u32, count.div_ceil(STRIP_SIDE).min(STRIP_SIDE) as u32);
    let strip_texels = size.element_product() as usize;
    let [a, b, glow, result] =
        ["strip A", "strip B", "strip glow", "strip"].map(|name| gpu.texture_2d(name, size, HALF4));
    let mut pixels = Vec::with_capacity(count.next_multiple_of(strip_texels));
    for start in (0..count).step_by(strip_texels) {
        for (sheet, strip) in [(Sheet::LightmapA, &a), (Sheet::LightmapB, &b), (Sheet::Extra(Extra::Emission), &glow)] {
            if let Some(sheet) = flipbook.sheet(sheet) {
                let mut texels = sheet.pixels[start..count.min(start + strip_texels)].to_vec();
                texels.resize(strip_texels, Half4::default());
                gpu.write_texture(strip, &texels);
            }
        }
        let mut batch = gpu.batch();
        let own: &Bindings = &[
            ("sprite", &batch.uniform(&SpriteMaterial::new(&encoding, &material))),
            ("light", &batch.uniform(&light)),
            ("strip_a", &a),
            ("strip_b", &b),
            ("strip_glow", &glow),
            ("result", &result),
        ];
        batch.run(kernel, result.size(), &[own, &tables.bindings()].concat());
        let readback = batch.read_texture::<Half4>(&result);
        batch.submit()?;
        pixels.append(&mut readback.wait()?);
    }
    pixels.truncate(count);
    Ok(Picture { size: flipbook.size(), pixels })
}
