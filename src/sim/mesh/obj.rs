//! Reads the triangles of an OBJ file.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::Vec3;

use super::distance::bounds;
use crate::files::read_text;

const FILE_LIMIT: u64 = 128 << 20;
/// The work that a mesh may take: the sum of the squares of its faces' sizes, each as a share of the mesh's size.
/// A ball has about 6, and this takes some seconds.
const FACE_WORK_LIMIT: f64 = 50_000.0;

pub fn read(path: &Path) -> Result<Vec<[Vec3; 3]>> {
    let text = read_text(path, FILE_LIMIT)?;
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let triangles: Vec<[Vec3; 3]> = (models.iter().map(|model| &model.mesh))
        .flat_map(|mesh| {
            let corner = |index: u32| Vec3::from_slice(&mesh.positions[3 * index as usize..]);
            mesh.indices.as_chunks().0.iter().map(move |face: &[u32; 3]| face.map(corner))
        })
        .collect();
    ensure!(
        triangles.as_flattened().iter().all(|corner| corner.abs().cmplt(Vec3::splat(1e6)).all()),
        "a vertex is not a usable number"
    );
    ensure!(triangles.iter().any(|[a, b, c]| a != b || a != c), "it has no faces");
    let squared_size = |corners: &[Vec3]| {
        let (low, high) = bounds(corners);
        f64::from((high - low).max_element()).powi(2)
    };
    let work = triangles.iter().map(|face| squared_size(face)).sum::<f64>() / squared_size(triangles.as_flattened());
    ensure!(
        work <= FACE_WORK_LIMIT,
        "it has as much surface as {work:.0} faces that span all of it, and {FACE_WORK_LIMIT} would fit. Export it with fewer faces"
    );
    Ok(triangles)
}
