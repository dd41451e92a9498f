//! Finds where each grid of a file holds anything, and how much, without keeping its voxels.

use std::path::Path;

use anyhow::Result;
use glam::{DAffine3, DMat3, DVec3};

use super::format::{Block, Bounds, Grid, mask_where};
use super::roles::{Role, Roles};
use super::{Archive, blender, with_archive};
use crate::cancel::Cancel;

/// Higher values are damage, as are NaN and infinity, and are dropped. Sums of lower ones stay finite.
pub(super) const HIGHEST_VALUE: f32 = 1e30;

/// Turns +z up into +y up, and a camera on -y into one on +z.
const STAND_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

/// What all the files of a sequence are read by.
pub(super) struct Reading {
    pub roles: Roles,
    pub z_up: bool,
}

/// A grid that holds something.
pub(super) struct Piece {
    pub role: Role,
    /// From its indices to the world, +y up.
    pub transform: DAffine3,
    /// Of its values above zero.
    pub bounds: Bounds,
    pub peak: f32,
    /// For a Blender cache that has lost its configuration, the size of its box.
    pub unplaced_box: Option<glam::IVec3>,
}

impl Reading {
    pub fn grids(&self, role: Role, archive: &Archive) -> Vec<Grid> {
        self.roles.places(role, &archive.grids).into_iter().map(|place| archive.grids[place].clone()).collect()
    }

    /// From a grid's indices to the world, +y up.
    pub fn transform(&self, file: &Path, grid: &Grid) -> Result<DAffine3> {
        let transform = blender::transform(file, grid)?.unwrap_or(grid.transform()?);
        Ok(if self.z_up { DAffine3::from_mat3(STAND_UP) * transform } else { transform })
    }

    /// Our own files state their bounds and need no normalising, so with `ours` no voxel is read and peaks are 1.
    pub fn survey(&self, file: &Path, ours: bool, cancel: &Cancel) -> Result<Vec<Piece>> {
        with_archive(file, |archive| {
            let mut pieces = Vec::new();
            for role in Role::ALL {
                for grid in self.grids(role, archive) {
                    let transform = self.transform(file, &grid)?;
                    let (bounds, peak) =
                        if ours { (stated_bounds(&grid), 1.0) } else { measure(archive, &grid, cancel)? };
                    let placed = blender::transform(file, &grid)?.is_some();
                    let unplaced_box = blender::box_size(&grid).filter(|_| !placed);
                    pieces.extend(bounds.map(|bounds| Piece { role, transform, bounds, peak, unplaced_box }));
                }
            }
            Ok(pieces)
        })
    }
}

fn stated_bounds(grid: &Grid) -> Option<Bounds> {
    let (low, high) = (grid.metadata.coord("file_bbox_min")?, grid.metadata.coord("file_bbox_max")?);
    low.cmple(high).all().then_some(Bounds { low, high })
}

fn measure(archive: &mut Archive, grid: &Grid, cancel: &Cancel) -> Result<(Option<Bounds>, f32)> {
    let kept = |value: f32| if (value > 0.0) & (value < HIGHEST_VALUE) { value } else { 0.0 };
    let (mut all, mut peak) = (None, 0.0_f32);
    archive.read(grid, |block| {
        let (Block::Tile { value: values, .. } | Block::Leaf { values, .. }) = *block;
        // Floats that are not negative sort as their bits do, and that maximum becomes vector instructions.
        let highest = f32::from_bits(values.iter().fold(0, |highest, &value| kept(value).to_bits().max(highest)));
        peak = peak.max(highest);
        let bounds = match *block {
            _ if highest == 0.0 => None,
            Block::Tile { bounds, .. } => Some(bounds),
            // Most leaves lie within the bounds found so far.
            Block::Leaf { origin, active, .. } if Bounds::join(all, Bounds::of_leaf(origin, active)) == all => None,
            Block::Leaf { origin, .. } => Bounds::of_leaf(origin, &mask_where(|voxel| kept(values[voxel]) > 0.0)),
        };
        all = Bounds::join(all, bounds);
        Ok(cancel.check()?)
    })?;
    Ok((all, peak))
}
