//! Where a set of files goes, and which files there it must leave alone.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files::{Aside, read_text, real_path};

/// Bytes. File systems take names of 255, and the rest is left for suffixes.
const STEM_LIMIT: usize = 200;
/// Bytes in an engine's import settings for one texture.
const SETTINGS_LIMIT: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    folder: PathBuf,
    stem: String,
    /// With links followed.
    inputs: Vec<PathBuf>,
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
        let path = self.path(name);
        let text = path.is_file().then(|| read_text(&path, SETTINGS_LIMIT)).transpose();
        text.with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn is_input(&self, name: &str) -> bool {
        real_path(&self.path(name)).is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Writes a file aside. None if its target may not be changed, and holds these bytes already.
    pub(super) fn stage(&self, name: &str, bytes: &[u8]) -> Result<Option<Aside>> {
        let (target, is_input) = (self.path(name), self.is_input(name));
        let is_fixed = is_input || fs::metadata(&target).is_ok_and(|found| found.permissions().readonly());
        if is_fixed && fs::read(&target).is_ok_and(|held| held == bytes) {
            return Ok(None);
        }
        ensure!(
            !is_input,
            "the export would overwrite its own input, {}. Choose another name or folder",
            target.display()
        );
        Aside::write(&target, bytes).map(Some)
    }
}
