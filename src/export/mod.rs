//! From a flipbook to files: images, the manifest, the resolved preset, and what an engine needs beside them.

mod destination;
mod encode;
mod godot;
mod lit;
pub mod manifest;
mod png;
mod resolved;
mod sheets;
mod template;
mod three;
mod unity;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use glam::UVec2;
use rayon::prelude::*;

pub use destination::Destination;
pub use encode::encode;
pub use resolved::preset_beside;
pub use sheets::Role;
pub use unity::Setting;

use self::manifest::Manifest;
use self::sheets::Output;
use crate::cancel::Cancel;
use crate::files;
use crate::flipbook::Flipbook;
use crate::preset::Preset;
use crate::preset::export::{Engine, Export, Format, Layout};
use crate::warning::Warning;

/// What an export would write.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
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
    /// The values to enter in Unity. Empty for another engine.
    pub settings: Vec<Setting>,
    /// Those of the flipbook's warnings that hold for the chosen format.
    pub warnings: Vec<Warning>,
}

/// A file that is not an image: its name and content.
type Text = (String, String);

/// One export, as each kind of file sees it.
struct Job<'a> {
    flipbook: &'a Flipbook,
    preset: &'a Preset,
    destination: &'a Destination,
    outputs: Vec<Output>,
}

/// Refuses what would make an export fail and is known without the flipbook, so that it can come before a long bake.
pub fn preflight(preset: &Preset, destination: &Destination) -> Result<()> {
    check(&preset.export)?;
    if preset.export.engine == Engine::Godot {
        godot::check_name(destination)?;
    }
    if let (Some(grid), Some(cell)) = (preset.flipbook.grid, preset.flipbook.cell) {
        sheets::file_size(&preset.export, grid, cell)?;
    }
    resolved::file(preset, destination)?;
    files::check_writable(destination.folder())
}

/// Refuses settings that contradict each other.
pub fn check(export: &Export) -> Result<()> {
    if matches!(export.engine, Engine::Godot | Engine::Three) {
        ensure!(
            export.layout == Layout::Unity && !export.frames,
            "the shader for {:?} reads whole sheets in the Unity layout. Choose those, or the engine None",
            export.engine
        );
    }
    ensure!(
        export.engine != Engine::Three || matches!(export.format, Format::Png | Format::Png16),
        "the three.js material loads PNG only. Choose that format, or the engine None"
    );
    Ok(())
}

/// Quick enough to call whenever a setting changes.
pub fn plan(flipbook: &Flipbook, preset: &Preset, destination: &Destination) -> Result<Plan> {
    let job = Job::new(flipbook, preset, destination)?;
    let file =
        |name: String, size, gpu_bytes| PlannedFile { exists: destination.path(&name).exists(), name, size, gpu_bytes };
    let images = job.outputs.iter().flat_map(|output| {
        output.names().map(|name| file(name, Some(output.size), output.gpu_bytes(preset.export.engine)))
    });
    let files: Vec<_> = images.chain(job.texts()?.into_iter().map(|(name, _)| file(name, None, 0))).collect();
    Ok(Plan { gpu_bytes: files.iter().map(|file| file.gpu_bytes).sum(), files })
}

/// Writes the whole set or, on an error or a cancel, nothing. `progress` is told the share that is done.
pub fn write(
    flipbook: &Flipbook,
    preset: &Preset,
    destination: &Destination,
    cancel: &Cancel,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Exported> {
    let export = &preset.export;
    let converted = (flipbook.alpha != export.alpha).then(|| flipbook.with_alpha(export.alpha)).transpose()?;
    let flipbook = converted.map_or(Cow::Borrowed(flipbook), Cow::Owned);
    let destination = destination.clone().protecting(&flipbook.sources).protecting(preset.files());
    let job = Job::new(&flipbook, preset, &destination)?;
    destination.create()?;

    let (done, total) = (AtomicUsize::new(0), job.outputs.iter().flat_map(Output::names).count());
    let stage_images = |output: &Output| {
        let sheet = output.image(&flipbook, preset)?;
        let stage = |(frame, name): (usize, String)| {
            cancel.check()?;
            let image = output.frames.map_or(Cow::Borrowed(&sheet), |_| Cow::Owned(sheet.frame(frame)));
            let aside = destination.stage(&name, &encode(&image, output.format, cancel)?)?;
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / total as f32);
            Ok((name, aside))
        };
        output.names().collect::<Vec<_>>().into_par_iter().enumerate().map(stage).collect::<Result<Vec<_>>>()
    };
    let stage_text = |(name, text): &Text| Ok((name.clone(), destination.stage(name, text.as_bytes())?));
    let (images, texts) = rayon::join(
        || job.outputs.par_iter().map(stage_images).collect::<Result<Vec<_>>>(),
        || job.texts()?.par_iter().map(stage_text).collect::<Result<Vec<_>>>(),
    );
    let (images, mut staged) = (images?, texts?);
    // An engine that watches the folder must find the import settings before the images.
    let manifest = staged.pop();
    staged.extend(images.into_iter().flatten().chain(manifest));
    cancel.check()?;
    let paths = staged.iter().map(|(name, _)| destination.path(name)).collect();
    files::commit_all(destination.folder(), staged.into_iter().filter_map(|(_, aside)| aside))?;

    let holds = |warning: &&Warning| export.format != Format::Exr || !matches!(warning, Warning::ClippedLight { .. });
    Ok(Exported {
        files: paths,
        manifest: destination.path(&job.manifest_name()),
        settings: if export.engine == Engine::Unity { unity::settings(&job) } else { Vec::new() },
        warnings: flipbook.warnings.iter().filter(holds).cloned().collect(),
    })
}

impl<'a> Job<'a> {
    fn new(flipbook: &'a Flipbook, preset: &'a Preset, destination: &'a Destination) -> Result<Self> {
        check(&preset.export)?;
        Ok(Self { flipbook, preset, destination, outputs: sheets::outputs(flipbook, &preset.export, destination)? })
    }

    /// The name of an image, if it is written. For numbered frames, their pattern.
    fn name_of(&self, role: Role) -> Option<&str> {
        self.outputs.iter().find(|output| output.role == role).map(|output| output.name.as_str())
    }

    fn manifest_name(&self) -> String {
        self.destination.name(".json")
    }

    /// The name of the resolved preset. Imported sheets have none, as no preset would bake them.
    fn preset_name(&self) -> Option<String> {
        self.flipbook.sources.is_empty().then(|| self.destination.name(resolved::SUFFIX))
    }

    /// Every file but the images, the manifest last.
    fn texts(&self) -> Result<Vec<Text>> {
        let mut texts = match self.preset.export.engine {
            Engine::Unity => unity::files(self)?,
            Engine::Godot => godot::files(self)?,
            Engine::Three => three::files(self)?,
            Engine::None => Vec::new(),
        };
        if self.preset_name().is_some() {
            texts.extend(resolved::file(self.preset, self.destination)?);
        }
        texts.push((self.manifest_name(), serde_json::to_string_pretty(&Manifest::of(self))? + "\n"));
        Ok(texts)
    }
}
