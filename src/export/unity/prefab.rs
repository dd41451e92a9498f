//! A Particle System that plays the effect, with its material, shader and mesh.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use glam::Vec2;

use super::meta::{self, Importer};
use super::{META_SUFFIX, shader, yaml};
use crate::export::effect::Effect;
use crate::export::template::{self, quoted};
use crate::export::{ExportJob, TextFile};
use crate::flipbook::Cutout;
use crate::picture::to_srgb;

pub(in crate::export) const PREFAB_SUFFIX: &str = ".prefab";
const MATERIAL_SUFFIX: &str = ".mat";
const SHADER_SUFFIX: &str = ".shader";
const MESH_SUFFIX: &str = "_sixway_cutout.asset";

/// Each asset's suffix, and a phrase that shows it to be ours.
pub(in crate::export) const ASSETS: [(&str, &str); 4] = [
    (SHADER_SUFFIX, "sixway_composed"),
    (MESH_SUFFIX, "_sixway_cutout"),
    (MATERIAL_SUFFIX, "_SixwayA"),
    (PREFAB_SUFFIX, "&5139000000000198"),
];

/// What a later export may set in the prefab.
const PREFAB_FIELDS: [&str; 10] = [
    "ParticleSystem/lengthInSec",
    "ParticleSystem/ringBufferMode",
    "ParticleSystem/InitialModule/startLifetime/scalar",
    "ParticleSystem/InitialModule/startSize/scalar",
    "ParticleSystem/InitialModule/startSizeY/scalar",
    "ParticleSystem/InitialModule/startSizeZ/scalar",
    "ParticleSystemRenderer/m_CastShadows",
    "ParticleSystemRenderer/m_RenderAlignment",
    "ParticleSystemRenderer/m_Materials/-",
    "ParticleSystemRenderer/m_Mesh",
];
/// Unity's least Duration, in seconds.
const LEAST_LENGTH: f32 = 0.05;

/// The assets, each after its `.meta`. `textures` holds the guid of each image, by its name.
pub(super) fn files(job: &ExportJob, textures: &BTreeMap<String, String>) -> Result<Vec<TextFile>> {
    let effect = Effect::of(job)?;
    let name = |suffix: &str| job.destination.name(suffix);
    let meta = |suffix: &str, importer| meta::of_asset(job, name(suffix) + META_SUFFIX, importer);
    let (shader_meta, mesh_meta) = (meta(SHADER_SUFFIX, Importer::Shader)?, meta(MESH_SUFFIX, Importer::Mesh)?);
    let (material_meta, prefab_meta) =
        (meta(MATERIAL_SUFFIX, Importer::Material)?, meta(PREFAB_SUFFIX, Importer::Prefab)?);

    let shader_guid = meta::guid_of(&shader_meta)?;
    let shader = TextFile::new(name(SHADER_SUFFIX), shader::write(&effect, &name(""), shader_guid)?);
    let mesh_name = name(MESH_SUFFIX.trim_end_matches(".asset"));
    let mesh = TextFile::new(name(MESH_SUFFIX), mesh(&job.flipbook.cutout, &mesh_name)?);
    let material = material(job, &effect, shader_guid, textures)?;
    let prefab = prefab(job, &effect, meta::guid_of(&material_meta)?, meta::guid_of(&mesh_meta)?)?;
    Ok(vec![shader_meta, shader, mesh_meta, mesh, material_meta, material, prefab_meta, prefab])
}

fn material(job: &ExportJob, effect: &Effect, shader: &str, textures: &BTreeMap<String, String>) -> Result<TextFile> {
    let sheets = [
        ("_SixwayA", Some(effect.lightmap_a)),
        ("_SixwayB", Some(effect.lightmap_b)),
        ("_SixwayMotion", effect.motion_sheet),
        ("_SixwayEmission", effect.emission_sheet),
    ];
    let [red, green, blue] = effect.colour.to_array().map(to_srgb);
    let mut values = vec![
        ("name", quoted(&job.destination.name(""))),
        ("shader", Importer::Shader.reference(shader)),
        ("_Color", format!("{{r: {red}, g: {green}, b: {blue}, a: 1}}")),
    ];
    let mut paths = vec!["Material/m_Shader".to_owned(), "Material/m_SavedProperties/m_Colors/_Color".to_owned()];
    for (property, sheet) in sheets {
        let guid =
            sheet.map(|sheet| textures.get(sheet).with_context(|| format!("{sheet} has no guid"))).transpose()?;
        values.push((property, guid.map_or("{fileID: 0}".to_owned(), |guid| Importer::Texture.reference(guid))));
        paths.push(format!("Material/m_SavedProperties/m_TexEnvs/{property}/m_Texture"));
    }
    for (property, value) in shader::numbers(effect) {
        values.push((property, value));
        paths.push(format!("Material/m_SavedProperties/m_Floats/{property}"));
    }
    yaml::merged(job, job.destination.name(MATERIAL_SUFFIX), template::fill("unity/material.mat", &values)?, &paths)
}

fn prefab(job: &ExportJob, effect: &Effect, material: &str, mesh: &str) -> Result<TextFile> {
    let values = [
        ("name", quoted(&job.destination.name(""))),
        ("length", effect.duration.max(LEAST_LENGTH).to_string()),
        ("lifetime", effect.duration.to_string()),
        // Loop Until Replaced starts the one particle's life again, where a new particle could miss a frame.
        ("ring_buffer", if effect.looping { "2" } else { "0" }.to_owned()),
        ("size", effect.true_size().to_string()),
        ("casts_shadows", u8::from(effect.casts_shadows).to_string()),
        // Under Local the shader learns which way the effect faces, and turns the card itself. Otherwise View.
        ("alignment", if effect.clips.views() > 1 { "2" } else { "0" }.to_owned()),
        ("material", Importer::Material.reference(material)),
        ("mesh", Importer::Mesh.reference(mesh)),
    ];
    let fresh = template::fill("unity/prefab.prefab", &values)?;
    yaml::merged(job, job.destination.name(PREFAB_SUFFIX), fresh, &PREFAB_FIELDS.map(str::to_owned))
}

/// The cut-out in a unit square about the origin, facing -z as Unity's own quad does.
fn mesh(cutout: &Cutout, name: &str) -> Result<String> {
    let vertex = |corner: &Vec2| {
        let (u, v) = (corner.x, 1.0 - corner.y);
        // Position, normal, tangent and uv.
        [u - 0.5, v - 0.5, 0.0, 0.0, 0.0, -1.0, 1.0, 0.0, 0.0, -1.0, u, v]
    };
    let vertices: Vec<u8> = cutout.corners().iter().flat_map(vertex).flat_map(f32::to_le_bytes).collect();
    // Unity's front faces run clockwise.
    let indices: Vec<u16> = cutout.triangles().flat_map(|[a, b, c]| [a, c, b]).map(|index| index as u16).collect();
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let values = [
        ("name", quoted(name)),
        ("vertex_count", cutout.corners().len().to_string()),
        ("index_count", indices.len().to_string()),
        ("indices", indices.iter().map(|index| hex(&index.to_le_bytes())).collect()),
        ("data_size", vertices.len().to_string()),
        ("vertices", hex(&vertices)),
    ];
    template::fill("unity/mesh.asset", &values)
}
