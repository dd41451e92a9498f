//! The flat preview: the cells alone under one sun, for contact sheets and for comparing with the true volume.

use anyhow::{Context, Result, ensure};
use glam::{UVec2, Vec3, Vec4};

use super::GpuSheets;
use crate::gpu::Bind;
use crate::gpu_struct;
use crate::picture::Picture;
use crate::preset::material::Material;
use crate::shading::{MaterialTables, SpriteMaterial};

/// Pixels read back at once: 64 MB, well inside every device's largest buffer.
const STRIP_PIXELS: u32 = 4 << 20;

gpu_struct! {
    struct FlatPreview in "stage/flat_preview" {
        towards: Vec3,
        intensity: f32,
        size: UVec2,
        frame: f32,
        first_row: u32,
        next_frame: f32,
        _padding: [u32; 3],
        early_card: Vec4,
        late_card: Vec4,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PreviewSun {
    /// Towards the sun, of any length: x to the right, y up, z on the camera's side.
    pub direction: Vec3,
    pub intensity: f32,
}

/// One frame, or with None the whole sheet, pixel for pixel: the six maps weighted for the sun, times its intensity,
/// plus emission. It is linear and premultiplied, with the opacity in `w`.
///
/// Of the material, only the emission and the frame blending count.
pub fn flat_preview(
    sheets: &GpuSheets,
    material: &Material,
    sun: PreviewSun,
    frame: Option<f32>,
) -> Result<Picture<Vec4>> {
    let direction = sun.direction.try_normalize().context("the sun needs a direction, such as 1,1,0.5")?;
    let plain = Material {
        absorption: None,
        emission: material.emission,
        emission_mode: material.emission_mode.clone(),
        frame_blending: material.frame_blending,
        ..Material::default()
    };
    let gpu = &sheets.gpu;
    let mut tables = MaterialTables::new(gpu);
    tables.update(&sheets.metadata.encoding, &plain);
    let size = if frame.is_some() { sheets.cell_size() } else { sheets.size() };
    let rows = (STRIP_PIXELS / size.x).clamp(1, size.y);
    let strip = gpu.texture_2d("flat preview", size.with_y(rows), wgpu::TextureFormat::Rgba32Float);
    let mut pixels = Vec::new();
    for first_row in (0..size.y).step_by(rows as usize) {
        let mut batch = gpu.batch();
        let sprite = batch.uniform(&SpriteMaterial::new(&sheets.metadata.encoding, &plain));
        let blend = frame.map(|frame| sheets.clips().blend_at(frame));
        let (frame, next_frame) = blend.map_or((-1.0, -1.0), |blend| (blend.frame(), blend.late as f32));
        let [early_card, late_card] = blend.map_or([Vec4::ONE; 2], |blend| sheets.metadata.cards_at(blend));
        let towards = direction.with_z(-direction.z);
        let preview = batch.uniform(&FlatPreview {
            towards,
            intensity: sun.intensity,
            size,
            frame,
            first_row,
            next_frame,
            _padding: [0; 3],
            early_card,
            late_card,
        });
        let own: [(&str, &dyn Bind); 3] = [("sprite", &sprite), ("preview", &preview), ("strip", &strip)];
        batch.run("stage/flat_preview", strip.size(), &[&own[..], &tables.bindings(), &sheets.bindings()].concat());
        let readback = batch.read_texture::<Vec4>(&strip);
        batch.submit()?;
        pixels.append(&mut readback.wait()?);
    }
    pixels.truncate(size.x as usize * size.y as usize);
    Ok(Picture { size, pixels })
}

/// The root mean square of the difference in colour, as a share of the truth's own. Empty space counts for nothing.
pub fn relative_error(picture: &Picture<Vec4>, truth: &Picture<Vec4>) -> Result<f32> {
    ensure!(picture.size == truth.size, "cannot compare a picture of {} with one of {}", picture.size, truth.size);
    let energy = |colour: Vec4| f64::from(colour.truncate().length_squared());
    let difference: f64 = picture.pixels.iter().zip(&truth.pixels).map(|(&ours, &theirs)| energy(ours - theirs)).sum();
    let whole: f64 = truth.pixels.iter().map(|&pixel| energy(pixel)).sum();
    // Any light where the truth is black is wholly wrong.
    Ok(if whole > 0.0 { (difference / whole).sqrt() as f32 } else { f32::from(difference > 0.0) })
}
