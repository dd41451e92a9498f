//! Thickness statistics: how thick a frame is as the camera sees it. They settle a sequence's exposure and framing.

use anyhow::Result;
use glam::{DVec2, UVec3, Vec2};

use super::fill::DensityRemap;
use super::grid::WorkingGrid;
use super::{Baker, Pending};
use crate::cell::Window;
use crate::gpu::Bindings;
use crate::gpu_struct;
use crate::preset::flipbook::Camera;
use crate::preset::look::Look;
use crate::volume::Frame;

/// The optical depth that automatic exposure gives to the typical line of sight: solid billows with soft rims.
/// The second is flame's, before `Fire::opacity` thins it.
const TYPICAL_OPTICAL_DEPTH: DVec2 = DVec2::new(4.0, 6.0);

/// How much light a metre stops at a density of 1, and at a flame of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extinction {
    pub smoke: f32,
    pub flame: f32,
}

impl Extinction {
    /// What automatic exposure gives to smoke or flame that a sequence does not have.
    pub const OF_NOTHING: f32 = 1.0;
}

gpu_struct! {
    /// A row or column of the picture of thickness, which is in voxels. Each pair is smoke, then flame.
    pub struct LineStatistics in "bake/thickness" {
        peak: Vec2,
        sum: Vec2,
        weighted_mean: Vec2,
    }
}

/// It depends on the frame, the camera and `Look::density`, and on nothing else.
#[derive(Clone, Debug)]
pub struct ThicknessStatistics {
    /// The low corner of the first column and row, in the camera's plane.
    origin: Vec2,
    voxel: f32,
    columns: Vec<LineStatistics>,
    rows: Vec<LineStatistics>,
}

impl Baker {
    pub fn measure_thickness(
        &mut self,
        frame: &Frame,
        look: &Look,
        camera: &Camera,
    ) -> Result<Pending<ThicknessStatistics>> {
        let grid = WorkingGrid::around(frame, camera.rotation(), 1);
        let UVec3 { x: width, y: height, .. } = grid.size;
        let mut batch = self.gpu.batch();
        let bound = frame.bind(&mut batch)?;
        let lines = self.gpu.buffer("line statistics", u64::from(width + height) * size_of::<LineStatistics>() as u64);
        let bindings: &Bindings = &[
            ("frame", &bound.shape),
            ("frame_table", &bound.table),
            ("frame_voxels", &bound.voxels),
            ("placement", &batch.uniform(&grid.in_lattice())),
            ("remap", &batch.uniform(&DensityRemap::of(&look.density))),
            ("thickness", &self.gpu.buffer("thickness", 8 * u64::from(width) * u64::from(height))),
            ("lines", &lines),
        ];
        batch.run("bake/thickness:project", grid.size.with_z(1), bindings);
        batch.run("bake/thickness:summarise", UVec3::new(width + height, 1, 1), bindings);
        let lines = batch.read_buffer(&lines);
        batch.submit()?;
        Ok(Pending::new(move || {
            let mut columns = lines.wait()?;
            let rows = columns.split_off(width as usize);
            Ok(ThicknessStatistics { origin: grid.origin.truncate(), voxel: grid.voxel, columns, rows })
        }))
    }
}

impl ThicknessStatistics {
    /// That of the thickest line of sight, or a little more.
    pub fn peak_opacity(&self, extinction: Extinction) -> f32 {
        let per_voxel = Vec2::new(extinction.smoke, extinction.flame) * self.voxel;
        -(-self.rows.iter().map(|row| row.peak.dot(per_voxel)).fold(0.0, f32::max)).exp_m1()
    }

    /// The rectangle outside which opacity stays at or below `opacity`. None if it does so everywhere.
    pub fn bounds(&self, extinction: Extinction, opacity: f32) -> Option<Window> {
        let per_voxel = Vec2::new(extinction.smoke, extinction.flame) * self.voxel;
        let faintest_optical_depth = -(-opacity).ln_1p();
        let span = |lines: &[LineStatistics]| {
            let mut span: Option<(f32, f32)> = None;
            for (index, line) in lines.iter().enumerate() {
                let share = faintest_optical_depth / line.peak.dot(per_voxel);
                if share < 1.0 {
                    let (centre, radius) = (index as f32 + 0.5, falloff_radius(share));
                    let (low, high) = span.unwrap_or((f32::MAX, f32::MIN));
                    span = Some((low.min(centre - radius), high.max(centre + radius)));
                }
            }
            span
        };
        let ((left, right), (bottom, top)) = (span(&self.columns)?, span(&self.rows)?);
        let (low, high) = (Vec2::new(left, bottom), Vec2::new(right, top));
        Some(Window { centre: self.origin + (low + high) / 2.0 * self.voxel, size: (high - low) * self.voxel })
    }
}

/// How many voxels from its centre a voxel has fallen to `share` of its value. This is the tail of the cubic B-spline
/// that refines coarse volumes, and lies beyond trilinear interpolation too.
fn falloff_radius(share: f32) -> f32 {
    // In steps, so that a slight change of density leaves the framing as it is.
    (4.0 * (2.0 - (6.0 * share).cbrt())).ceil() / 4.0
}

/// The look's own extinction; or, where that is automatic, one that suits the thickness of the whole sequence.
///
/// Automatic exposure takes smoke and flame each by itself, since a file's density may be on any scale.
pub fn exposure(look: &Look, frames: &[ThicknessStatistics]) -> Extinction {
    let (mut weighted, mut total) = (DVec2::ZERO, DVec2::ZERO);
    for frame in frames {
        let voxel = f64::from(frame.voxel);
        for row in &frame.rows {
            let amount = row.sum.as_dvec2() * voxel.powi(3);
            weighted += amount * row.weighted_mean.as_dvec2() * voxel;
            total += amount;
        }
    }
    let automatic = (TYPICAL_OPTICAL_DEPTH * total / weighted)
        .as_vec2()
        .map(|value| if value.is_finite() { value } else { Extinction::OF_NOTHING });
    let Vec2 { x: smoke, y: flame } = look.extinction.map_or(automatic, Vec2::splat);
    Extinction { smoke, flame: flame * look.fire.opacity }
}
