//! The settings that an export of ours was written with.

use std::path::Path;

use anyhow::Result;

use super::manifest::{channels_of, files_of};
use super::{name_of, read};
use crate::export::manifest::Manifest;
use crate::export::{Role, preset_beside};
use crate::files::{folder_of, has_extension};
use crate::preset::Preset;
use crate::preset::export::{Channel, ChannelLayout, Engine, Export, Extra, Format, Mapping};

/// What each engine's export leaves beside the manifest.
const ENGINE_FILES: [(&str, Engine); 3] =
    [("unity.txt", Engine::Unity), ("gdshader", Engine::Godot), ("three.js", Engine::Three)];

/// The export, material and stage, and a note if some of that had to be guessed.
///
/// A bake's preset may have been edited since, so its material counts before the manifest's. For the files, the
/// manifest counts: it says what they are.
pub fn preset(manifest: &Manifest, path: &Path) -> Result<(Preset, Option<String>)> {
    let named = manifest.preset.as_ref().map(|name| folder_of(path).join(name)).filter(|file| file.is_file());
    // A repack writes no preset, so one beside its manifest is of an earlier export.
    let is_repack = manifest.preset.is_none() && manifest.material.is_some();
    let file = named.or_else(|| preset_beside(path).filter(|_| !is_repack));
    let baked = file.as_deref().map(Preset::load).transpose()?;

    let mut preset = Preset::default();
    let (mut export, mut material) = (manifest.export.clone(), manifest.material.clone());
    if let Some(baked) = baked {
        (export, material, preset.stage) = (export.or(Some(baked.export)), Some(baked.material), baked.stage);
    }
    let is_guessed = export.is_none();
    let export = export.unwrap_or_else(|| Export { engine: engine_beside(manifest, path), ..Export::default() });
    preset.export = as_written(export, manifest, path)?;
    preset.material = material.unwrap_or_default();
    if preset.export.bake_remaps {
        preset.material = preset.material.without_remaps();
    }
    preset.flipbook.motion = files_of(manifest, path, Role::Motion).is_some();
    preset.validate()?;
    let note = is_guessed.then(|| {
        let (name, engine) = (name_of(path), preset.export.engine);
        format!(
            "material: the default, since {name} has none and no preset. Engine: {engine:?}, from the files beside it"
        )
    });
    Ok((preset, note))
}

fn engine_beside(manifest: &Manifest, path: &Path) -> Engine {
    let found = ENGINE_FILES.into_iter().find(|(extension, _)| path.with_extension(extension).is_file());
    // A manifest without a version was written by hand, and chose no engine.
    found.map_or(if manifest.version == 0 { Engine::default() } else { Engine::None }, |(_, engine)| engine)
}

/// `export`, with all that the manifest and its files show.
fn as_written(export: Export, manifest: &Manifest, path: &Path) -> Result<Export> {
    let has = |role: Role| files_of(manifest, path, role).is_some();
    let first = files_of(manifest, path, Role::A).and_then(|files| files.into_iter().next()).unwrap_or_default();
    let formats = [Format::Png, Format::Tga, Format::Exr, Format::Dds];
    let format = match formats.into_iter().find(|format| has_extension(&first, format.extension())) {
        Some(Format::Png) if read::is_deep(&first)? => Format::Png16,
        found => found.unwrap_or_default(),
    };
    let mut extras = export.extras.clone();
    for &extra in Extra::ALL {
        // An ordinary flipbook is kept as a lit sheet under no light of ours. Release 0.1.0 saved no light at all.
        let is_ordinary = extra == Extra::Lit && manifest.export.is_some() && !extras.wants(extra);
        extras.set_wanted(extra, has(Role::Extra(extra)) && !is_ordinary);
    }
    let channels = channels_of(manifest);
    Ok(Export {
        format,
        alpha: manifest.alpha,
        // An EXR is linear whatever was chosen, and the choice holds again in the next format.
        transfer: if format == Format::Exr { export.transfer } else { manifest.transfer },
        layout: if export.layout.images() == channels { export.layout } else { layout_with(&channels) },
        frames: manifest.numbered,
        extras,
        ..export
    })
}

/// The layout whose images have these channels.
pub fn layout_with(images: &[[Channel; 4]]) -> ChannelLayout {
    let named = [ChannelLayout::Unity, ChannelLayout::RltBbf, ChannelLayout::TlrbFb, ChannelLayout::RtbLbfTea];
    named.into_iter().find(|layout| layout.images() == images).unwrap_or_else(|| {
        let [a, b, c] = [0, 1, 2].map(|image| images.get(image).map(|&channels| channels.into()));
        ChannelLayout::Custom(Mapping { a: a.unwrap_or_default(), b: b.unwrap_or_default(), c })
    })
}
