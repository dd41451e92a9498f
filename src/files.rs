//! Writes files so that a failure or a kill never leaves half of one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether the name ends in `.extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The absolute path with links and `..` followed as far as it exists.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let real = absolute.ancestors().find_map(|ancestor| {
        let rest = absolute.strip_prefix(ancestor).ok()?;
        Some(dunce::canonicalize(ancestor).ok()?.components().chain(rest.components()).collect())
    });
    Ok(real.unwrap_or(absolute))
}

/// A complete file under a temporary name beside its target. Dropping it removes it.
pub struct Aside {
    file: TempPath,
    target: PathBuf,
}

impl Aside {
    pub fn write(target: &Path, bytes: &[u8]) -> Result<Self> {
        let write = || {
            // Unity and Godot both pass over names that start with a dot.
            let mut file = tempfile::Builder::new()
                .prefix(".sixway-")
                .suffix(".tmp")
                .make_in(folder_of(target), |path| std::fs::File::create_new(path))?;
            file.as_file_mut().write_all(bytes)?;
            file.as_file().sync_all()?;
            io::Result::Ok(file.into_temp_path())
        };
        let file = write().with_context(|| format!("cannot write {}", target.display()))?;
        Ok(Self { file, target: target.to_owned() })
    }

    /// Renames the file onto its target.
    pub fn commit(self) -> Result<()> {
        let Self { file, target } = self;
        file.persist(&target)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot replace {}", target.display()))
    }
}

/// Writes one file, all or nothing.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    Aside::write(path, bytes)?.commit()
}
