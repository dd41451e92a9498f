//! Where a set of files goes, and how it replaces the earlier set: all of it, or none.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use crate::files::{Aside, real_path};

/// Bytes. File systems take names of 255, and the rest is left for suffixes.
const STEM_LIMIT: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    folder: PathBuf,
    stem: String,
    /// With links followed.
    inputs: Vec<PathBuf>,
}

/// One file of a set, ready to take its place.
pub(super) struct Staged {
    target: PathBuf,
    /// None if the target already holds these bytes.
    aside: Option<Aside>,
}

impl Destination {
    /// Every file's name starts with `stem`. The folder is made when something is written.
    pub fn new(folder: &Path, stem: &str) -> Result<Self> {
        ensure!(!stem.trim().is_empty(), "the name is empty");
        ensure!(stem.len() <= STEM_LIMIT, "the name is longer than {STEM_LIMIT} bytes. Choose a shorter one");
        let forbidden = if cfg!(windows) { r#"/\:*?"<>|"# } else { r"/\" };
        if let Some(found) = stem.chars().find(|&letter| letter.is_control() || forbidden.contains(letter)) {
            bail!("the name {stem:?} holds {found:?}, which a file's name cannot. Choose another");
        }
        Ok(Self { folder: folder.to_owned(), stem: stem.to_owned(), inputs: Vec::new() })
    }

    /// Names the files that the flipbook was made from. An export that would change one of them is refused.
    pub fn protecting(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|input| real_path(input.as_ref()).ok()));
        self
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).with_context(|| format!("cannot make the folder {}", self.folder.display()))
    }

    pub(super) fn name(&self, suffix: &str) -> String {
        format!("{}{suffix}", self.stem)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The text of a file that an earlier export or the engine left.
    pub(super) fn existing(&self, name: &str) -> Result<Option<String>> {
        match fs::read(self.path(name)) {
            Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", self.path(name).display())),
        }
    }

    /// Writes a file aside, unless its target may not be replaced.
    pub(super) fn stage(&self, name: &str, bytes: &[u8]) -> Result<Staged> {
        let target = self.path(name);
        if let Ok(found) = fs::metadata(&target) {
            let shown = target.display();
            ensure!(found.is_file(), "cannot write {shown}: a folder has that name. Choose another name");
            let is_input = self.inputs.contains(&real_path(&target)?);
            if is_input || found.permissions().readonly() {
                if found.len() == bytes.len() as u64 && fs::read(&target).is_ok_and(|held| held == bytes) {
                    return Ok(Staged { target, aside: None });
                }
                ensure!(!is_input, "the export would overwrite its own input, {shown}. Choose another name or folder");
                bail!("{shown} is read-only. Make it writable or check it out, or choose another name");
            }
        }
        Ok(Staged { aside: Some(Aside::write(&target, bytes)?), target })
    }

    /// Renames the files into place in order. If one fails, those before it are put back.
    pub(super) fn commit(&self, files: Vec<Staged>) -> Result<Vec<PathBuf>> {
        let _turn = self.wait_for_turn();
        let targets = files.iter().map(|file| file.target.clone()).collect();
        let mut replaced = Vec::new();
        for Staged { target, aside } in files {
            let Some(aside) = aside else { continue };
            let earlier = target.exists().then(|| self.second_name(&target));
            if let Err(error) = aside.commit() {
                replaced.into_iter().rev().for_each(restore);
                return Err(error);
            }
            replaced.push((target, earlier));
        }
        Ok(targets)
    }

    /// A temporary link to a file, or a copy where the file system has no links.
    fn second_name(&self, file: &Path) -> Option<TempPath> {
        let link = |path: &Path| match fs::hard_link(file, path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(file, path).map(drop),
            linked => linked,
        };
        let made = tempfile::Builder::new().prefix(".sixway-").suffix(".tmp").make_in(&self.folder, link);
        Some(made.ok()?.into_temp_path())
    }

    /// Keeps two exports from mixing their renames, until the result is dropped.
    /// None where the file system has no locks; each file is still replaced whole.
    fn wait_for_turn(&self) -> Option<File> {
        // Windows cannot lock a folder, so there all of a user's exports share one lock.
        let file = if cfg!(windows) {
            File::options()
                .create(true)
                .write(true)
                .truncate(false)
                .open(std::env::temp_dir().join("sixway-export.lock"))
        } else {
            File::open(&self.folder)
        };
        file.ok().filter(|file| file.lock().is_ok())
    }
}

/// Undoes one rename as far as it can. The error that made this necessary is the one to report.
fn restore((target, earlier): (PathBuf, Option<Option<TempPath>>)) {
    match earlier {
        None => drop(fs::remove_file(target)),
        Some(kept) => drop(kept.map(|kept| kept.persist(target))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_rename_puts_the_earlier_files_back() {
        let folder = tempfile::tempdir().unwrap();
        let destination = Destination::new(folder.path(), "x").unwrap();
        fs::write(destination.path("old"), "earlier").unwrap();
        let staged = ["old", "new", "blocked"].map(|name| destination.stage(name, b"later").unwrap());
        fs::create_dir(destination.path("blocked")).unwrap();

        assert!(destination.commit(staged.into()).is_err());
        assert_eq!(fs::read_to_string(destination.path("old")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
