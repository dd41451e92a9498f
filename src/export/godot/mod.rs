//! A scene, a shader, a material and import settings for Godot 4.

mod material;
mod scene;

use anyhow::{Result, ensure};

use super::effect::{Effect, Language};
use super::{Destination, ExportJob, Guidance, Role, TextFile, earlier, template};
use crate::preset::export::Format;

pub(super) const SHADER_SUFFIX: &str = ".gdshader";
pub(super) const MATERIAL_SUFFIX: &str = ".tres";
pub(super) const SCENE_SUFFIX: &str = ".tscn";
pub(super) const IMPORT_SUFFIX: &str = ".import";

/// Import options that repaint a sheet wherever its alpha is low.
const REPAINTING: [&str; 2] = ["process/fix_alpha_border", "process/premult_alpha"];

/// Godot's importer writes a texture's name between quotes as it is, and then cannot read its own file.
pub(super) fn check_name(destination: &Destination) -> Result<()> {
    ensure!(
        !destination.name("").contains('"'),
        "Godot cannot import a file whose name holds `\"`. Choose another name"
    );
    Ok(())
}

pub(super) fn files(job: &ExportJob) -> Result<Vec<TextFile>> {
    check_name(job.destination)?;
    let mut texts = Vec::new();
    // Godot loads DDS without importing it.
    for output in job.outputs.iter().filter(|output| output.format != Format::Dds) {
        texts.push(import_settings(job, format!("{}{IMPORT_SUFFIX}", output.name), output.role)?);
    }
    let effect = Effect::of(job)?;
    texts.push(material::file(job)?);
    texts.push(scene::file(job, &effect)?);
    texts.push(TextFile::new(job.destination.name(SHADER_SUFFIX), shader(&effect)?));
    Ok(texts)
}

/// Godot adds the texture's uid to this file, so one that is there stays, less what would spoil the sheet.
fn import_settings(job: &ExportJob, name: String, role: Role) -> Result<TextFile> {
    let Some(found) = earlier::read(job.destination, &name)?.filter(|found| found.text.contains("[remap]")) else {
        return Ok(TextFile::new(
            name,
            template::fill("godot.import", &[("mipmaps", (role != Role::Ramp).to_string())])?,
        ));
    };
    let mut content = found.text.clone();
    for option in REPAINTING {
        content = content.replace(&format!("{option}=true"), &format!("{option}=false"));
    }
    Ok(TextFile {
        merged: Some(found.content),
        backs_up_earlier: content != found.text,
        ..TextFile::new(name, content)
    })
}

pub(super) fn guidance(job: &ExportJob) -> Guidance {
    Guidance::new(
        format!("Drag {} from Godot's FileSystem dock into your scene.", job.destination.name(SCENE_SUFFIX)),
        [
            (
                job.preset.stage.effect.cast_shadows,
                "The smoke casts no shadow, since Godot's shadow maps hold only what is opaque.",
            ),
            (
                true,
                "The Compatibility renderer blends sRGB codes, so thin smoke and lights with shadows look different there.",
            ),
        ],
    )
}

fn shader(effect: &Effect) -> Result<String> {
    let either = |is_on: bool, on: &str, off: &str| if is_on { on } else { off }.to_owned();
    let values = [
        ("library", effect.library(Language::Glsl)?),
        ("shadows", either(effect.receives_shadows, "", ", shadows_disabled")),
        ("decoding", either(effect.is_srgb, "source_color, ", "")),
        // A fitted frame's texels are not square.
        ("filter", either(effect.mipmaps, "filter_linear_mipmap_anisotropic", "filter_linear")),
        ("softness", float(effect.softness)),
        ("looping", effect.looping.to_string()),
        ("srgb_sheets", effect.is_srgb.to_string()),
        ("reads_motion", effect.motion_sheet.is_some().to_string()),
        ("reads_emission", effect.emission_sheet.is_some().to_string()),
    ];
    template::fill("godot.gdshader", &values)
}

/// Always with a point, since Godot's shaders do not take a whole number for a float.
fn float(value: f32) -> String {
    let text = value.to_string();
    if text.contains('.') { text } else { text + ".0" }
}
