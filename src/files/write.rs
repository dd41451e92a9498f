//! Writes files so that a failure or a kill never leaves half of one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::{folder_of, real_path};

/// A complete file under a temporary name beside its target. Dropping it removes it.
pub struct Aside {
    file: TempPath,
    target: PathBuf,
}

impl Aside {
    /// A target that is a link stays one, and a target keeps its permissions. One that is read-only is refused.
    pub fn write(target: &Path, bytes: &[u8]) -> Result<Self> {
        let write = || {
            let (target, earlier) = (real_path(target)?, fs::metadata(target).ok());
            let mut file = temporary(folder_of(&target), |path| File::create_new(path))?;
            if let Some(earlier) = earlier {
                ensure!(earlier.is_file(), "that name is taken by something that is not a file. Choose another");
                ensure!(!earlier.permissions().readonly(), "it is read-only. Make it writable, or choose another name");
                // Some file systems have no permissions to set.
                _ = file.as_file().set_permissions(earlier.permissions());
            }
            file.as_file_mut().write_all(bytes)?;
            file.as_file().sync_all()?;
            Ok(Self { file: file.into_temp_path(), target })
        };
        write().with_context(|| format!("cannot write {}", target.display()))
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

/// Renames a set of files in `folder` into place, in order. If one fails, those before it are put back.
pub fn commit_all(folder: &Path, files: impl IntoIterator<Item = Aside>) -> Result<()> {
    let _turn = wait_for_turn(folder);
    let mut replaced = Vec::new();
    for aside in files {
        let target = aside.target.clone();
        let earlier = target.exists().then(|| second_name(&target));
        if let Err(error) = aside.commit() {
            replaced.into_iter().rev().for_each(restore);
            return Err(error);
        }
        replaced.push((target, earlier));
    }
    Ok(())
}

/// Refuses a folder that can be neither made nor written into. It leaves nothing behind.
pub fn check_writable(folder: &Path) -> Result<()> {
    let probe = || {
        let real = real_path(folder)?;
        let existing = real.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&real);
        temporary(existing, |path| File::create_new(path)).map(drop)
    };
    probe().with_context(|| format!("cannot write into {}", folder.display()))
}

fn temporary<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    // Unity and Godot both pass over names that start with a dot.
    tempfile::Builder::new().prefix(".sixway-").suffix(".tmp").make_in(folder, make)
}

/// A temporary link to a file, or a copy where the file system has no links.
fn second_name(file: &Path) -> Option<TempPath> {
    let link = |path: &Path| match fs::hard_link(file, path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(file, path).map(drop),
        linked => linked,
    };
    Some(temporary(folder_of(file), link).ok()?.into_temp_path())
}

/// Undoes one rename as far as it can. The error that made this necessary is the one to report.
fn restore((target, earlier): (PathBuf, Option<Option<TempPath>>)) {
    match earlier {
        None => drop(fs::remove_file(target)),
        Some(kept) => drop(kept.map(|kept| kept.persist(target))),
    }
}

/// Keeps two programs from mixing their renames, until the result is dropped.
/// None where the file system has no locks; each file is still replaced whole.
fn wait_for_turn(folder: &Path) -> Option<File> {
    // Windows cannot lock a folder, so there all of a user's exports share one lock.
    let file = if cfg!(windows) {
        File::options().create(true).write(true).truncate(false).open(std::env::temp_dir().join("sixway-export.lock"))
    } else {
        File::open(folder)
    };
    file.ok().filter(|file| file.lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_rename_puts_the_earlier_files_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("old"), "earlier").unwrap();
        let written = ["old", "new", "blocked"].map(|name| Aside::write(&path(name), b"later").unwrap());
        fs::create_dir(path("blocked")).unwrap();

        assert!(commit_all(folder.path(), written).is_err());
        assert_eq!(fs::read_to_string(path("old")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "earlier").unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o660)).unwrap();
        symlink("file", &link).unwrap();

        replace(&link, b"later").unwrap();
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"later");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o660);
    }
}
