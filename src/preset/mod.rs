//! The document: everything that decides a flipbook, in metres and seconds, with +y up and the camera on +z.

pub mod builtin;
mod colour;
mod curve;
pub mod emitter;
pub mod export;
pub mod flipbook;
pub mod force;
pub mod look;
pub mod material;
pub mod noise;
pub mod particles;
mod path;
mod pretty;
pub mod schema;
pub mod sequence;
pub mod shape;
pub mod simulation;
pub mod stage;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
pub mod vdb;
pub mod walk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use colour::{Colour, Gradient, rgb};
pub use curve::{Curve, flat, flat3, vector_at};
pub use path::FilePath;
use schema::{View, choice, section};
pub use text::{decimal_comma_advice, unknown};

use crate::files;

/// The version of the file format that this release writes.
pub const VERSION: u32 = 1;
/// Bytes in a preset file.
const FILE_LIMIT: u64 = 16 << 20;

section! {
    /// One effect. Its sections follow the stages: source, sequence, look, flipbook, then export or stage.
    pub struct Preset {
        /// The version of the file format.
        version: u32 = VERSION => range(1.0, VERSION as f64);
        /// One line about the effect, shown in the gallery.
        description: String = String::new();
        /// Another seed gives another take of the same effect.
        seed: u32 = 1 => range(0.0, u32::MAX as f64).usual(1.0, 100.0).main();
        /// Density voxels along the longest side. More gives finer detail at the same size and pace.
        /// When automatic, it suits the graphics card.
        resolution: Option<u32> = None => unit("voxels").range(8.0, 1024.0).usual(32.0, 512.0).initially("256").main();
        /// Where the smoke comes from.
        source: Source = Source::default() => main();
        /// Which moments become cells.
        sequence: sequence::Sequence = Default::default();
        /// How the smoke and fire take and give light.
        look: look::Look = Default::default();
        /// The grid, the framing and what the cells hold.
        flipbook: flipbook::FlipbookSettings = Default::default();
        /// The files that are written.
        export: export::Export = Default::default();
        /// How the engine shades the sprite. It changes no lightmap, unless its remaps are baked.
        material: material::Material = Default::default();
        /// The scene in which the sprite is previewed.
        stage: stage::Stage = Default::default();
    }
}

choice! {
    #[expect(clippy::large_enum_variant, reason = "a preset holds one")]
    pub enum Source {
        /// A fluid simulation.
        Simulation(simulation::Simulation),
        /// A modelled volume that rolls and evolves, for clouds and fog banks.
        Noise(noise::NoiseVolume),
        /// OpenVDB files made elsewhere.
        Vdb(vdb::VdbSource),
    }
}

impl Preset {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || Self::from_text(&files::read_text(path, FILE_LIMIT)?, files::folder_of(path));
        read().with_context(|| format!("cannot open {}", path.display()))
    }

    /// Reads and validates RON. The paths in it start from `folder`.
    pub fn from_text(text: &str, folder: &Path) -> Result<Self> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Preset")]
        struct PresetVersion {
            version: u32,
        }
        if let Ok(PresetVersion { version }) = text::read(text) {
            ensure!(
                version <= VERSION,
                "it has format version {version}, and this sixway reads up to {VERSION}. Update sixway"
            );
        }
        let mut preset: Self = text::read(text)?;
        preset.resolve_paths(folder)?;
        preset.validate()?;
        Ok(preset)
    }

    /// The whole preset as RON, for a file in `folder`.
    pub fn to_text(&self, folder: &Path) -> Result<String> {
        let mut saved = self.clone();
        saved.validate()?;
        saved.rewrite_paths(folder, FilePath::relate)?;
        let text = pretty::write_document(&mut saved, 0) + "\n";
        ensure!(
            text.len() as u64 <= FILE_LIMIT,
            "the preset's file would be over {} MB. Use fewer keys",
            FILE_LIMIT >> 20
        );
        Ok(text)
    }

    pub fn validate(&mut self) -> Result<()> {
        walk::validate(self)
    }

    /// Sets the field at a dotted path from RON; text and paths need no quotes. On an error nothing changes.
    pub fn set(&mut self, path: &str, ron: &str) -> Result<()> {
        let mut changed = self.clone();
        let mut apply = || {
            let value = walk::find(&mut changed, path)?;
            match value.view() {
                View::Text(text) if !ron.starts_with('"') => *text = ron.to_owned(),
                View::Path(file) if !ron.starts_with('"') => file.0 = ron.into(),
                View::Path(_) => value.set_ron(&tokens::tidy_path(ron))?,
                _ => value.set_ron(ron)?,
            }
            changed.resolve_paths(Path::new("."))?;
            changed.validate()
        };
        apply().with_context(|| format!("cannot set {path}"))?;
        *self = changed;
        Ok(())
    }

    /// The files and folders that it refers to.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        walk::paths(&mut self.clone(), &mut |path| found.push(path.0.clone()));
        found
    }

    fn resolve_paths(&mut self, folder: &Path) -> Result<()> {
        self.rewrite_paths(folder, FilePath::resolve)
    }

    fn rewrite_paths(&mut self, folder: &Path, rewrite: fn(&mut FilePath, &Path)) -> Result<()> {
        let folder = files::real_path(folder)?;
        walk::paths(self, &mut |path| rewrite(path, &folder));
        Ok(())
    }
}
