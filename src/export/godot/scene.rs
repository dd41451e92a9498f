//! The scene to instance: a particle node that draws the cut-out with the material.

use anyhow::Result;
use glam::Vec3;

use super::material::attribute;
use super::{MATERIAL_SUFFIX, SCENE_SUFFIX, float};
use crate::export::effect::Effect;
use crate::export::{ExportJob, TextFile, earlier, template};

/// Of `Mesh.ArrayFormat`: positions, UVs and indices, in the layout that Godot has used since 4.2.
const MESH_FORMAT: u64 = 1 | 1 << 4 | 1 << 12 | 1 << 35;
/// A loop's particle lives until Godot's shader clock starts again, since each new one starts at another frame.
const LOOP_SECONDS: f32 = 3600.0;
/// What Godot refuses in a node's name.
const NOT_IN_NAMES: [char; 6] = ['.', ':', '@', '/', '"', '%'];

pub(super) fn file(job: &ExportJob, effect: &Effect) -> Result<TextFile> {
    let (name, cutout) = (job.destination.name(SCENE_SUFFIX), &job.flipbook.cutout);
    // Other scenes refer to the id that Godot gives this one when it saves it.
    let existing = earlier::read(job.destination, &name)?;
    let uid = existing.as_ref().and_then(|found| attribute(found.text.lines().next()?, "uid"));
    // The shader places the corners by their UVs. The positions are for the editor's picking.
    let positions: Vec<Vec3> = cutout.corners().iter().map(|&uv| effect.bounds.point_at(uv).extend(0.0)).collect();
    // Godot's front faces are clockwise.
    let indices: Vec<u16> = cutout.triangles().flat_map(|[a, b, c]| [a, c, b]).map(|corner| corner as u16).collect();
    let [low, side] = [-effect.radius, 2.0 * effect.radius].map(float);
    let values = [
        ("uid", uid.map_or(String::new(), |uid| format!(" uid=\"{uid}\""))),
        // A name holds no quote, backslash or control character.
        ("material", job.destination.name(MATERIAL_SUFFIX)),
        ("name", job.destination.name("").replace(NOT_IN_NAMES, "_")),
        ("bounds", format!("AABB({low}, {low}, {low}, {side}, {side}, {side})")),
        ("radius", float(effect.radius)),
        ("lifetime", float(if effect.looping { LOOP_SECONDS } else { effect.duration })),
        ("format", MESH_FORMAT.to_string()),
        ("vertex_count", positions.len().to_string()),
        ("index_count", indices.len().to_string()),
        ("positions", bytes(&positions)),
        ("uvs", bytes(cutout.corners())),
        ("indices", bytes(&indices)),
    ];
    Ok(TextFile::new(name, template::fill("godot.tscn", &values)?))
}

fn bytes(items: &[impl bytemuck::Pod]) -> String {
    bytemuck::cast_slice::<_, u8>(items).iter().map(u8::to_string).collect::<Vec<_>>().join(", ")
}
