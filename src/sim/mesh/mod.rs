//! The OBJ meshes of a simulation, as grids of signed distances.

mod distance;
mod obj;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::Vec4;

pub use distance::SIDE;

const MESH_LIMIT: usize = 32;

/// The meshes of one simulation.
#[derive(Default)]
pub struct Meshes {
    /// Each file with its grid's low corner and spacing.
    grids: Vec<(PathBuf, Vec4)>,
    /// One grid after another, in the meshes' own units.
    pub distances: Vec<f32>,
}

impl Meshes {
    pub fn load<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Self> {
        let mut meshes = Self::default();
        for path in paths {
            if meshes.find(path).is_none() {
                ensure!(!path.as_os_str().is_empty(), "a Mesh shape has no file. Choose an .obj file for it");
                ensure!(meshes.grids.len() < MESH_LIMIT, "a simulation can use {MESH_LIMIT} different meshes at most");
                let triangles = obj::read(path).with_context(|| format!("cannot use the mesh {}", path.display()))?;
                let (grid, distances) = distance::grid(&triangles);
                meshes.grids.push((path.to_owned(), grid));
                meshes.distances.extend(distances);
            }
        }
        Ok(meshes)
    }

    /// A mesh's number, and its grid's low corner and spacing.
    pub fn find(&self, path: &Path) -> Option<(u32, Vec4)> {
        (0..).zip(&self.grids).find(|(_, grid)| grid.0 == path).map(|(number, grid)| (number, grid.1))
    }
}
