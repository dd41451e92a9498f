//! The material, and how a new export is merged into one that Godot or its user has edited.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{MATERIAL_SUFFIX, SHADER_SUFFIX, float};
use crate::export::manifest::Manifest;
use crate::export::merge::Merge;
use crate::export::{Destination, ExportJob, Role, TextFile, earlier, template};
use crate::files::Values;
use crate::picture::to_srgb;
use crate::preset::export::Extra;
use crate::preset::material::{FrameBlending, Material};

/// The properties that name a file beside the material. Their value is here that file's name, or empty for none.
const SHADER: &str = "shader";
const TEXTURES: [(Role, &str); 4] = [
    (Role::A, "shader_parameter/lightmap_a"),
    (Role::B, "shader_parameter/lightmap_b"),
    (Role::Motion, "shader_parameter/motion_map"),
    (Role::Extra(Extra::Emission), "shader_parameter/emission_map"),
];

pub(super) fn file(job: &ExportJob) -> Result<TextFile> {
    let (destination, name) = (job.destination, job.destination.name(MATERIAL_SUFFIX));
    let values = values_of(&Manifest::of(job), &job.preset.material, destination);
    let existing = earlier::read(destination, &name)?.filter(|found| TresFile::is_material(&found.text));
    let mut resource = match &existing {
        Some(found) => TresFile::parse(&found.text),
        None => TresFile::parse(&template::fill("godot.tres", &[])?),
    };
    let earlier_values = job.set.earlier_values(&name).cloned().or_else(|| {
        let earlier = job.set.kind();
        Some(values_of(earlier.manifest.as_ref()?, &earlier.preset()?.material, destination))
    });

    let mut overrules_edit = false;
    for (property, value) in &values {
        let held = resource.get(property);
        let earlier = earlier_values.as_ref().and_then(|values| values.get(property)).filter(|_| existing.is_some());
        let merge = Merge::of(&held, earlier.map(String::as_str), value);
        overrules_edit |= merge == Merge::Overrule;
        if merge != Merge::Keep {
            resource.set(property, value);
        }
    }
    let merged = existing.map(|found| found.content);
    Ok(TextFile { name, content: resource.to_text(), merged, backs_up_earlier: overrules_edit, values })
}

/// The properties that sixway sets.
fn values_of(manifest: &Manifest, material: &Material, destination: &Destination) -> Values {
    // A Godot colour is sRGB.
    let colour = material.colour.0.to_array().map(|part| float(to_srgb(part))).join(", ");
    let moves = material.frame_blending == FrameBlending::MotionVectors;
    let parameters = [
        ("motion_scale", float(manifest.motion_scale.filter(|_| moves).unwrap_or(0.0))),
        ("base_colour", format!("Color({colour}, 1)")),
        ("use_absorption", material.absorption.is_some().to_string()),
        ("absorption", float(material.absorption.unwrap_or(0.5))),
        ("emission_strength", float(material.emission)),
    ];
    let mut values = Values::from(parameters.map(|(name, value)| (format!("shader_parameter/{name}"), value)));
    for (role, property) in TEXTURES {
        values.insert(property.to_owned(), manifest.files.get(&role).cloned().flatten().unwrap_or_default());
    }
    values.insert(SHADER.to_owned(), destination.name(SHADER_SUFFIX));
    values
}

/// The lines of a `.tres` file. Those that are not set stay as they are.
struct TresFile {
    lines: Vec<String>,
    line_end: &'static str,
}

impl TresFile {
    fn is_material(text: &str) -> bool {
        let header = text.lines().next().unwrap_or_default();
        let has_conflict = text.lines().any(|line| line.starts_with("<<<<<<<"));
        attribute(header, "type") == Some("ShaderMaterial")
            && text.lines().any(|line| line.trim() == "[resource]")
            && !has_conflict
    }

    fn parse(text: &str) -> Self {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { lines: text.lines().map(str::to_owned).collect(), line_end }
    }

    fn to_text(&self) -> String {
        self.lines.join(self.line_end) + self.line_end
    }

    /// The line that starts the material's own properties. Those of sub-resources stand before it.
    fn start(&self) -> usize {
        self.lines.iter().position(|line| line.trim() == "[resource]").unwrap_or(0)
    }

    /// The line of a property, and its value as it stands there. Of two, Godot takes the last.
    fn find(&self, property: &str) -> Option<(usize, &str)> {
        self.lines.iter().enumerate().skip(self.start()).rev().find_map(|(index, line)| {
            let (name, value) = line.split_once('=')?;
            (name.trim() == property).then(|| (index, value.trim()))
        })
    }

    /// The lines that declare files, by their ids.
    fn files(&self) -> BTreeMap<&str, usize> {
        let declarations = self.lines.iter().enumerate().filter(|(_, line)| line.starts_with("[ext_resource"));
        declarations.filter_map(|(index, line)| Some((attribute(line, "id")?, index))).collect()
    }

    /// The line that declares the file to which a property refers.
    fn file_of(&self, property: &str) -> Option<usize> {
        let id = self.find(property)?.1.strip_prefix("ExtResource(")?.trim_matches([' ', '"', ')']);
        self.files().get(id).copied()
    }

    fn get(&self, property: &str) -> String {
        // Godot makes the paths absolute when it saves.
        let file = self.file_of(property).and_then(|line| attribute(&self.lines[line], "path")?.rsplit('/').next());
        let value = file.or(self.find(property).map(|(_, value)| value).filter(|value| *value != "null"));
        value.unwrap_or_default().to_owned()
    }

    fn set(&mut self, property: &str, value: &str) {
        let earlier_file = self.file_of(property);
        let names_file = property == SHADER || TEXTURES.iter().any(|(_, texture)| *texture == property);
        let id = (names_file && !value.is_empty()).then(|| self.free_id(property));
        let spelt = id.as_deref().map_or_else(|| value.to_owned(), reference);
        let line = (!value.is_empty()).then(|| format!("{property} = {spelt}"));
        let place = self.find(property).map_or(self.lines.len()..self.lines.len(), |(index, _)| index..index + 1);
        self.lines.splice(place, line);

        // A material that declares a missing file does not load.
        if let Some(declaration) = earlier_file {
            let quoted = format!("\"{}\"", attribute(&self.lines[declaration], "id").unwrap_or_default());
            if !self.lines.iter().any(|line| line.contains("ExtResource") && line.contains(&quoted)) {
                self.lines.remove(declaration);
            }
        }
        if let Some(id) = id {
            let kind = if property == SHADER { "Shader" } else { "Texture2D" };
            let after = self.files().into_values().max().unwrap_or(0);
            // A name holds no quote, backslash or control character.
            self.lines.insert(after + 1, format!("[ext_resource type=\"{kind}\" path=\"./{value}\" id=\"{id}\"]"));
        }
    }

    fn free_id(&self, property: &str) -> String {
        let mut id = property.rsplit('/').next().unwrap_or(property).to_owned();
        while self.files().contains_key(id.as_str()) {
            id.push('_');
        }
        id
    }
}

fn reference(id: &str) -> String {
    format!("ExtResource(\"{id}\")")
}

/// The value of `name="…"` in a heading.
pub(super) fn attribute<'a>(heading: &'a str, name: &str) -> Option<&'a str> {
    let parts: Vec<&str> = heading.split('"').collect();
    let is_named = |before: &str| before.rsplit(' ').next().and_then(|word| word.strip_suffix('=')) == Some(name);
    parts.chunks_exact(2).find(|pair| is_named(pair[0])).map(|pair| pair[1])
}
