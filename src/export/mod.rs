//! From a flipbook to files: images, the manifest, the resolved preset, and what an engine needs beside them.

mod earlier;
mod effect;
mod encode;
mod godot;
mod guidance;
mod library;
pub mod manifest;
mod merge;
mod png;
mod remaps;
mod resolved;
mod role;
mod sheets;
mod template;
mod three;
mod unity;
mod unreal;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use glam::UVec2;
use rayon::prelude::*;

pub use encode::encode;
pub use guidance::Guidance;
pub use resolved::preset_beside;
pub use role::Role;
pub use unity::UnitySetting;

use self::earlier::EarlierExport;
use self::manifest::Manifest;
use self::sheets::OutputImage;
use crate::cancel::Cancel;
pub use crate::files::Destination;
use crate::files::{Backup, FileSet, Fingerprint, Replaced, SetMember, StagedFile, Values, name_of, real_path};
use crate::flipbook::{Coverage, Flipbook};
use crate::gpu::OpenGpu;
use crate::preset::Preset;
use crate::preset::export::{ChannelLayout, Engine, Export, Format};
use crate::preset::flipbook::FlipbookSettings;
use crate::warning::Warning;

const MANIFEST_SUFFIX: &str = ".json";

/// What an export would write.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportPlan {
    pub files: Vec<PlannedFile>,
    /// What the images take in the engine's GPU memory, mipmaps included.
    pub gpu_bytes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlannedFile {
    pub name: String,
    /// In pixels, for an image.
    pub size: Option<UVec2>,
    /// 0 for what is not an image.
    pub gpu_bytes: u64,
    /// Whether a file of this name is already there.
    pub exists: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exported {
    /// Every file of the set, the manifest last.
    pub files: Vec<PathBuf>,
    pub manifest: PathBuf,
    pub coverage: Coverage,
    /// Files of the earlier export that may hold edits.
    pub kept: Vec<Backup>,
    pub guidance: Guidance,
    /// The values to enter in Unity. Empty for another engine.
    pub settings: Vec<UnitySetting>,
    /// Those of the flipbook's warnings that hold for the chosen format.
    pub warnings: Vec<Warning>,
}

/// A file that is not an image. The last three fields are those of a `SetMember`.
struct TextFile {
    name: String,
    content: String,
    merged: Option<Fingerprint>,
    backs_up_earlier: bool,
    values: Values,
}

/// One export, as each kind of file sees it.
struct ExportJob<'a> {
    flipbook: &'a Flipbook,
    preset: &'a Preset,
    /// What bakes the sheets again. Unlike `preset`, it keeps the remaps that are baked into them.
    resolved: &'a Preset,
    destination: &'a Destination,
    outputs: Vec<OutputImage>,
    /// What is there already.
    set: FileSet<'a, EarlierExport<'a>>,
}

/// Refuses what would make an export fail and is known without the flipbook, so that it can come before a long bake.
pub fn preflight(preset: &Preset, destination: &Destination) -> Result<()> {
    check(&preset.export)?;
    if preset.export.engine == Engine::Godot {
        godot::check_name(destination)?;
    }
    let FlipbookSettings { grid, sheet, cell, .. } = preset.flipbook;
    if let Some((grid, cell)) = grid.and_then(|grid| Some((grid, sheet.map(|sheet| sheet / grid).or(cell)?))) {
        sheets::file_size(&preset.export, grid, cell)?;
    }
    resolved::file(preset, destination)?;
    FileSet::open(destination, EarlierExport::at(destination)).check(possible_names(preset, destination))
}

/// The files that a bake of this preset may write, less import settings, which are never in the way.
fn possible_names(preset: &Preset, destination: &Destination) -> Vec<String> {
    let for_engine: &[&str] = match preset.export.engine {
        Engine::Unity => &unity::suffixes(&preset.export),
        Engine::Unreal => &[unreal::SCRIPT_SUFFIX],
        Engine::Godot => &[godot::SCENE_SUFFIX, godot::MATERIAL_SUFFIX, godot::SHADER_SUFFIX],
        Engine::Three => &[three::MODULE_SUFFIX, three::PAGE_SUFFIX],
        Engine::None => &[],
    };
    let texts = [MANIFEST_SUFFIX, resolved::SUFFIX].iter().chain(for_engine).map(|suffix| destination.name(suffix));
    texts.chain(sheets::possible_names(preset, destination)).collect()
}

/// Refuses settings that contradict each other.
pub fn check(export: &Export) -> Result<()> {
    if matches!(export.engine, Engine::Godot | Engine::Three | Engine::Unreal) {
        ensure!(
            export.layout == ChannelLayout::Unity && !export.frames,
            "the shader for {:?} reads whole sheets in the Unity layout. Choose those, or the engine None",
            export.engine
        );
    }
    ensure!(
        export.engine != Engine::Three || matches!(export.format, Format::Png | Format::Png16),
        "the three.js material loads PNG only. Choose that format, or the engine None"
    );
    ensure!(
        export.engine != Engine::Unreal || export.format != Format::Dds,
        "Unreal compresses the sheets itself, and cannot import them as DDS. Choose TGA, or the engine None"
    );
    Ok(())
}

/// Quick enough to call whenever a setting changes.
pub fn plan(flipbook: &Flipbook, preset: &Preset, destination: &Destination) -> Result<ExportPlan> {
    let job = ExportJob::new(flipbook, preset, destination)?;
    let file =
        |name: String, size, gpu_bytes| PlannedFile { exists: destination.path(&name).exists(), name, size, gpu_bytes };
    let images = job.outputs.iter().flat_map(|output| {
        output.names().map(|name| file(name, Some(output.size), output.gpu_bytes(preset.export.engine)))
    });
    let texts = job.texts()?.into_iter().map(|text| file(text.name, None, 0));
    let files: Vec<PlannedFile> = images.chain(texts).collect();
    Ok(ExportPlan { gpu_bytes: files.iter().map(|file| file.gpu_bytes).sum(), files })
}

/// Writes the whole set or, on an error or a cancel, nothing. `progress` is told the share that is done.
pub fn write(
    flipbook: &Flipbook,
    preset: &Preset,
    destination: &Destination,
    gpu: &OpenGpu,
    cancel: &Cancel,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Exported> {
    let export = &preset.export;
    let converted = (flipbook.alpha != export.alpha).then(|| flipbook.with_alpha(export.alpha)).transpose()?;
    let flipbook = converted.map_or(Cow::Borrowed(flipbook), Cow::Owned);
    let remapped = remaps::baked(&flipbook, preset, gpu)?;
    let (flipbook, shaded) = remapped.as_ref().map_or((&*flipbook, preset), |(flipbook, shaded)| (flipbook, shaded));
    let manifest_path = real_path(&destination.path(&destination.name(MANIFEST_SUFFIX)))?;
    let (own_manifest, sources): (Vec<_>, Vec<_>) =
        flipbook.sources.iter().partition(|source| real_path(source).is_ok_and(|source| source == manifest_path));
    // A repack in place leaves the sheets that it read and their preset, and backs their manifest up.
    let is_in_place = !own_manifest.is_empty();
    let own_preset = is_in_place.then(|| destination.path(&destination.name(resolved::SUFFIX)));
    let destination = destination.clone().protecting(&sources).protecting(own_preset).protecting(preset.files());
    let job = ExportJob { resolved: preset, ..ExportJob::new(flipbook, shaded, &destination)? };
    destination.create()?;
    let mut texts = job.texts()?;
    let mut images: Vec<String> = job.outputs.iter().flat_map(OutputImage::names).collect();
    job.set.check(texts.iter().map(|text| &text.name).chain(&images).cloned())?;

    images.extend(sources.iter().map(|source| name_of(source).into_owned()));
    let mut in_use: BTreeSet<String> = job.set.kind().settings_in_use(&images).into_iter().collect();
    for text in &texts {
        in_use.remove(&text.name);
    }
    let destination = destination.clone().protecting(in_use.iter().map(|name| destination.path(name)));

    let manifest = texts.pop().map(|manifest| TextFile { backs_up_earlier: is_in_place, ..manifest });
    // An engine that watches the folder must find the import settings before the images.
    let mut members = texts.into_par_iter().map(|text| text.stage(&destination)).collect::<Result<Vec<_>>>()?;
    members.extend(job.stage_images(gpu, cancel, progress)?);
    members.extend(manifest.map(|manifest| manifest.stage(&destination)).transpose()?);
    cancel.check()?;
    let Replaced { files, kept } = FileSet::replace(&destination, EarlierExport::at(&destination), members)?;

    let holds = |warning: &&Warning| export.format != Format::Exr || !matches!(warning, Warning::ClippedLight { .. });
    Ok(Exported {
        files,
        kept,
        manifest: destination.path(&job.manifest_name()),
        coverage: Coverage::of(flipbook),
        guidance: Guidance::of(&job),
        settings: if export.engine == Engine::Unity { unity::settings(&job) } else { Vec::new() },
        warnings: flipbook.warnings.iter().filter(holds).cloned().collect(),
    })
}

impl TextFile {
    fn new(name: String, content: String) -> Self {
        Self { name, content, merged: None, backs_up_earlier: false, values: Values::new() }
    }

    fn stage(self, destination: &Destination) -> Result<SetMember> {
        let Self { name, content, merged, backs_up_earlier, values } = self;
        Ok(SetMember {
            file: StagedFile::write(&destination.path(&name), content.as_bytes())?,
            merged,
            backs_up_earlier,
            values,
        })
    }
}

impl<'a> ExportJob<'a> {
    fn new(flipbook: &'a Flipbook, preset: &'a Preset, destination: &'a Destination) -> Result<Self> {
        check(&preset.export)?;
        let outputs = sheets::outputs(flipbook, &preset.export, destination)?;
        Ok(Self {
            flipbook,
            preset,
            resolved: preset,
            destination,
            outputs,
            set: FileSet::open(destination, EarlierExport::at(destination)),
        })
    }

    fn stage_images(&self, gpu: &OpenGpu, cancel: &Cancel, progress: &(dyn Fn(f32) + Sync)) -> Result<Vec<SetMember>> {
        let (done, total) = (AtomicUsize::new(0), self.outputs.iter().flat_map(OutputImage::names).count());
        let stage_output = |output: &OutputImage| {
            let sheet = output.image(self.flipbook, self.preset, gpu)?;
            let stage = |(frame, name): (usize, String)| {
                cancel.check()?;
                let image = output.frames.map_or(Cow::Borrowed(&sheet), |_| Cow::Owned(sheet.frame(frame)));
                let staged = StagedFile::write(&self.destination.path(&name), &encode(&image, output.format, cancel)?)?;
                progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / total as f32);
                Ok(SetMember::from(staged))
            };
            let names: Vec<String> = output.names().collect();
            names.into_par_iter().enumerate().map(stage).collect::<Result<Vec<_>>>()
        };
        let staged = self.outputs.par_iter().map(stage_output).collect::<Result<Vec<_>>>()?;
        Ok(staged.into_iter().flatten().collect())
    }

    /// The name of an image, if it is written. For numbered frames, their pattern.
    fn name_of(&self, role: Role) -> Option<&str> {
        self.outputs.iter().find(|output| output.role == role).map(|output| output.name.as_str())
    }

    fn manifest_name(&self) -> String {
        self.destination.name(MANIFEST_SUFFIX)
    }

    /// The name of the resolved preset. Imported sheets have none, as no preset would bake them.
    fn preset_name(&self) -> Option<String> {
        self.flipbook.sources.is_empty().then(|| self.destination.name(resolved::SUFFIX))
    }

    /// Every file but the images, the manifest last.
    fn texts(&self) -> Result<Vec<TextFile>> {
        let mut texts = match self.preset.export.engine {
            Engine::Unity => unity::files(self)?,
            Engine::Unreal => unreal::files(self)?,
            Engine::Godot => godot::files(self)?,
            Engine::Three => three::files(self)?,
            Engine::None => Vec::new(),
        };
        if self.preset_name().is_some() {
            texts.extend(resolved::file(self.resolved, self.destination)?);
        }
        texts.push(TextFile::new(self.manifest_name(), serde_json::to_string_pretty(&Manifest::of(self))? + "\n"));
        Ok(texts)
    }
}
