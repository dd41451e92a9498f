//! Sheets that were made elsewhere, or exported earlier.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::icon;
use super::scene::Page;
use crate::files::has_extension;
use crate::flipbook::Flipbook;
use crate::import;

/// It stands in for the pages that decide a bake.
pub const PAGE: Page = Page { path: "sheets", name: "Opened sheets", glyph: icon::IMAGES };

#[derive(Clone, PartialEq)]
pub enum OpenedSheets {
    /// An export of ours, whose manifest says how to read it.
    Manifest(PathBuf),
    Images(Box<import::Sheets>),
}

pub fn extensions() -> Vec<&'static str> {
    import::EXTENSIONS.into_iter().chain(["json"]).collect()
}

impl OpenedSheets {
    /// None if the path is neither an image nor a manifest.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() {
            Ok(None)
        } else if import::is_image(path) {
            Ok(Some(Self::Images(Box::new(import::Sheets::guess(path)?))))
        } else {
            Ok(has_extension(path, "json").then(|| Self::Manifest(path.to_owned())))
        }
    }

    pub fn load(&self) -> Result<Flipbook> {
        match self {
            Self::Manifest(path) => import::from_manifest(path),
            Self::Images(settings) => import::sheets(settings),
        }
    }

    pub fn name(&self) -> String {
        let path = match self {
            Self::Manifest(path) => path,
            Self::Images(settings) => &settings.a.0,
        };
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}
