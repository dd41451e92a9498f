//! Applies the look to a frame, which gives the medium's properties.

use anyhow::Result;
use glam::Vec2;

use super::Extinction;
use super::grid::WorkingGrid;
use super::medium::MediumTextures;
use crate::gpu::{Batch, Bindings};
use crate::gpu_struct;
use crate::preset::look::{AgeFade, Density, Fire, Look};
use crate::volume::Frame;

gpu_struct! {
    pub struct DensityRemap in "bake/remap" {
        sharpen: f32,
        floor: f32,
        ceiling: f32,
        curve: f32,
        fade_ages: Vec2,
        faded_share: f32,
        _padding: u32,
    }
}

gpu_struct! {
    struct Coefficients in "bake/fill" {
        remap: DensityRemap,
        smoke_extinction: f32,
        flame_extinction: f32,
        soot: f32,
        embers: f32,
        cold: f32,
        heat_scale: f32,
        blackening: f32,
        flame_edge: f32,
    }
}

impl DensityRemap {
    pub fn of(density: &Density) -> Self {
        let Density { sharpen, floor, ceiling, curve, ref age_fade } = *density;
        let AgeFade { from, to, kept } = age_fade.clone().unwrap_or(AgeFade { kept: 1.0, ..AgeFade::default() });
        let (ceiling, fade_ages) =
            (ceiling.unwrap_or(f32::MAX), Vec2::new(from, if to == from { from + 1e-3 } else { to }));
        Self { sharpen, floor, ceiling, curve, fade_ages, faded_share: kept, _padding: 0 }
    }
}

/// Fills `aligned`, which has the lattice's own voxels, and resamples the result if `grid` has others.
pub fn fill(
    batch: &mut Batch,
    textures: &MediumTextures,
    frame: &Frame,
    [aligned, grid]: [&WorkingGrid; 2],
    look: &Look,
    extinction: Extinction,
) -> Result<()> {
    let Fire { soot, embers, cold, hot, blackening, edge, .. } = look.fire;
    let coefficients = Coefficients {
        remap: DensityRemap::of(&look.density),
        smoke_extinction: extinction.smoke * look.shadow_density * grid.voxel,
        flame_extinction: extinction.flame * look.shadow_density * grid.voxel,
        soot,
        embers,
        cold,
        heat_scale: 1.0 / (hot - cold).max(1e-4),
        blackening,
        flame_edge: edge,
    };
    // Optical depth is written later, so its texture is free until then.
    let MediumTextures { properties, optical_depth_a: spare, .. } = textures;
    let bound = frame.bind(batch)?;
    let bindings: &Bindings = &[
        ("frame", &bound.shape),
        ("frame_table", &bound.table),
        ("frame_voxels", &bound.voxels),
        ("placement", &batch.uniform(&aligned.in_lattice())),
        ("coefficients", &batch.uniform(&coefficients)),
        ("filled", if grid.resampled { spare } else { properties }),
    ];
    let kernel = if look.density.sharpen > 0.0 { "bake/fill:sharpen" } else { "bake/fill:plain" };
    batch.run(kernel, aligned.size, bindings);
    if grid.resampled {
        let placement = batch.uniform(&grid.in_grid(aligned));
        let bindings: &Bindings = &[("placement", &placement), ("source", spare), ("filled", properties)];
        batch.run("bake/fill:resample", grid.size, bindings);
    }
    Ok(())
}
