//! A shader, a material and import settings for Godot 4.

use anyhow::{Result, ensure};

use super::{Destination, Job, Role, Text, template};
use crate::preset::export::{Alpha, Format, Transfer};

/// Godot's importer writes a texture's name between quotes as it is, and then cannot read its own file.
pub(super) fn check_name(destination: &Destination) -> Result<()> {
    ensure!(
        !destination.name("").contains('"'),
        "Godot cannot import a file whose name holds `\"`. Choose another name"
    );
    Ok(())
}

pub(super) fn files(job: &Job) -> Result<Vec<Text>> {
    check_name(job.destination)?;
    let mut texts = Vec::new();
    // Godot loads DDS without importing it.
    for output in job.outputs.iter().filter(|output| output.format != Format::Dds) {
        let name = format!("{}.import", output.name);
        // Godot adds the texture's uid to this file, so one that is there stays.
        let fresh = || template::fill("godot.import", &[("mipmaps", (output.role != Role::Ramp).to_string())]);
        texts.push((name.clone(), job.destination.existing(&name)?.map_or_else(fresh, Ok)?));
    }
    let shader_name = job.destination.name(".gdshader");
    texts.push((job.destination.name(".tres"), material(job, &shader_name)?));
    texts.push((shader_name, shader(job)?));
    Ok(texts)
}

fn shader(job: &Job) -> Result<String> {
    let (flipbook, export) = (job.flipbook, &job.preset.export);
    let frame = |(frame, time): (usize, &f32)| {
        let card = flipbook.card_at(frame as f32);
        vector(&[*time, card.size.x, card.offset.x, card.offset.y])
    };
    let frames: Vec<_> = flipbook.timing.times.iter().enumerate().map(frame).collect();
    let (size, is_srgb) = (flipbook.largest_card().size, export.light_transfer() == Transfer::Srgb);
    let values = [
        template::shading()?,
        ("srgb_sheets", is_srgb.to_string()),
        ("decoding", if is_srgb { "source_color, " } else { "" }.to_owned()),
        ("grid", vector(&flipbook.grid.as_vec2().to_array())),
        ("frame_count", flipbook.frames().to_string()),
        ("looping", flipbook.timing.looping.to_string()),
        ("premultiplied", (export.alpha == Alpha::Premultiplied).to_string()),
        ("duration", float(flipbook.timing.duration())),
        ("aspect", float(size.y / size.x)),
        ("ramp", template::ramp_lights(job).map(|light| vector(&light.to_array())).join(",\n\t")),
        ("frames", frames.join(",\n\t")),
    ];
    template::fill("godot.gdshader", &values)
}

fn material(job: &Job, shader_name: &str) -> Result<String> {
    let material = &job.preset.material;
    let (mut resources, mut textures) = (String::new(), String::new());
    for (role, id) in [(Role::A, "lightmap_a"), (Role::B, "lightmap_b"), (Role::Motion, "motion_map")] {
        if let Some(name) = job.name_of(role) {
            resources += &format!("[ext_resource type=\"Texture2D\" path={} id=\"{id}\"]\n", path(name));
            textures += &format!("shader_parameter/{id} = ExtResource(\"{id}\")\n");
        }
    }
    let values = [
        ("shader", path(shader_name)),
        ("resources", resources),
        ("textures", textures),
        ("motion_scale", float(job.flipbook.motion.as_ref().map_or(0.0, |motion| motion.scale))),
        // A Godot colour is sRGB.
        ("colour", material.colour.0.to_array().map(|part| float(crate::picture::to_srgb(part))).join(", ")),
        ("use_absorption", material.absorption.is_some().to_string()),
        ("absorption", float(material.absorption.unwrap_or(0.5))),
        ("emission", float(material.emission)),
    ];
    template::fill("godot.tres", &values)
}

/// A file beside the resource, as one of Godot's strings. A name holds no quote, backslash or control character.
fn path(name: &str) -> String {
    format!("\"./{name}\"")
}

/// Always with a point, since Godot's shaders do not take a whole number for a float.
fn float(value: f32) -> String {
    let text = value.to_string();
    if text.contains('.') { text } else { text + ".0" }
}

fn vector(parts: &[f32]) -> String {
    format!("vec{}({})", parts.len(), parts.iter().copied().map(float).collect::<Vec<_>>().join(", "))
}
