//! Paths, and the one way in which files are read as text and written.

mod read;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub use read::read_text;
pub use write::{Aside, check_writable, commit_all, replace};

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
