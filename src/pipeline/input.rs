//! Turns what a user names or drops into a preset.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::files::{has_extension, real_path};
use crate::preset::vdb::VdbSource;
use crate::preset::{FilePath, Preset, Source, builtin, unknown};

pub struct Input {
    /// The stem for its exported files.
    pub name: String,
    pub preset: Preset,
    /// The preset's own file, if it has one.
    pub file: Option<PathBuf>,
}

/// Opens a built-in name, a .ron file, a .vdb file or a folder of those. A bare built-in name means the built-in
/// preset even beside a folder of that name, such as an earlier export; `./name` means the folder.
pub fn input(given: &Path) -> Result<Input> {
    let (word, names) = (given.to_string_lossy(), builtin::names());
    if names.iter().any(|name| *name == word) {
        return Ok(Input { preset: builtin::load(&word)?, name: word.into_owned(), file: None });
    }
    if !given.exists() && given.extension().is_none() && !word.contains(['/', '\\']) {
        bail!(
            "{} `sixway presets` lists them",
            unknown("file, folder or built-in preset", &word, names.iter().map(String::as_str))
        );
    }
    let is_folder = std::fs::metadata(given).with_context(|| format!("cannot open {word}"))?.is_dir();
    let path = real_path(given)?;
    let stem = if is_folder { path.file_name() } else { given.file_stem() };
    let stem = stem.map_or("smoke".into(), |stem| stem.to_string_lossy());
    let name = stem.strip_suffix(".sixway").unwrap_or(&stem).to_owned();
    if is_folder || has_extension(given, "vdb") {
        let source = Source::Vdb(VdbSource { path: FilePath(path), ..VdbSource::default() });
        Ok(Input { name, preset: Preset { source, ..Preset::default() }, file: None })
    } else if has_extension(given, "ron") {
        Ok(Input { name, preset: Preset::load(given)?, file: Some(path) })
    } else {
        bail!("cannot use {word}. Give a built-in name, a .ron preset, a .vdb file or a folder of .vdb files")
    }
}
