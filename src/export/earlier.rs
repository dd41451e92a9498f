//! The export that is already in the folder, and how its files are told from other people's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::manifest::{Manifest, numbered};
use super::{Destination, MANIFEST_SUFFIX, Role, godot, png, resolved, three, unity, unreal};
use crate::files::{Fingerprint, SetKind, has_extension, read_text};
use crate::preset::Preset;
use crate::preset::export::Format;

/// Bytes in a manifest or an engine's file.
const TEXT_LIMIT: u64 = 64 << 20;
/// The cells of the largest grid.
const FRAME_LIMIT: usize = 64 * 64;

/// The files that an engine gets once: each one's suffix, and a phrase that shows it to be ours.
const ENGINE_FILES: &[(&str, &str)] = &[
    (unity::VALUES_SUFFIX, "Six Way Smoke Lit"),
    (unreal::SCRIPT_SUFFIX, "sixway_composed"),
    (godot::SHADER_SUFFIX, "sixway_direct"),
    (godot::MATERIAL_SUFFIX, "shader_parameter/lightmap_a"),
    (godot::SCENE_SUFFIX, "SubResource(\"cutout\")"),
    (three::MODULE_SUFFIX, "sixway_direct"),
    (three::PAGE_SUFFIX, "loadSmoke"),
];
/// What follows an image's name in that of its import settings, and the file that shows that we wrote such settings.
const IMPORT_SETTINGS: [(&str, &str); 2] =
    [(unity::META_SUFFIX, unity::VALUES_SUFFIX), (godot::IMPORT_SUFFIX, godot::SHADER_SUFFIX)];

pub struct EarlierExport<'a> {
    destination: &'a Destination,
    pub manifest: Option<Manifest>,
    /// The suffixes of the images that it lists, sorted.
    images: Vec<String>,
}

/// A text file as it was found.
pub struct ExistingText {
    pub text: String,
    pub content: Fingerprint,
}

impl<'a> EarlierExport<'a> {
    pub fn at(destination: &'a Destination) -> Self {
        let text = read(destination, &destination.name(MANIFEST_SUFFIX)).ok().flatten();
        let manifest = text.and_then(|found| serde_json::from_str::<Manifest>(&found.text).ok());
        // One without a version was written by hand, for someone else's sheets.
        let manifest = manifest.filter(|manifest| manifest.version > 0);
        let mut images = manifest.as_ref().map_or_else(Vec::new, |manifest| image_suffixes(manifest, destination));
        images.sort();
        Self { destination, manifest, images }
    }

    /// The preset that it was baked from. One that is being baked now may have been edited since.
    pub fn preset(&self) -> Option<Preset> {
        let name = self.destination.name(resolved::SUFFIX);
        let path = self.destination.path(&name);
        (path.is_file() && !self.destination.is_input(&name)).then(|| Preset::load(&path).ok())?
    }

    fn holds(&self, suffix: &str, phrase: &str) -> bool {
        let found = read(self.destination, &self.destination.name(suffix)).ok().flatten();
        found.is_some_and(|found| found.text.contains(phrase))
    }

    /// The import settings of these images that Unity or Godot has taken up, so that scenes may refer to their ids.
    pub fn settings_in_use(&self, images: &[String]) -> Vec<String> {
        // Unity gives every file that it sees a `.meta`.
        let manifest_meta = self.destination.name(MANIFEST_SUFFIX) + unity::META_SUFFIX;
        let is_in_unity = self.destination.path(&manifest_meta).exists();
        let mut in_use = Vec::new();
        for image in images {
            let (suffix, is_input) = (self.destination.suffix_of(image), self.destination.is_input(image));
            let is_in_godot = suffix.is_some_and(|suffix| self.holds(&[suffix, godot::IMPORT_SUFFIX].concat(), "uid="));
            in_use.extend((is_input || is_in_unity).then(|| [image, unity::META_SUFFIX].concat()));
            in_use.extend((is_input || is_in_godot).then(|| [image, godot::IMPORT_SUFFIX].concat()));
        }
        in_use
    }
}

impl SetKind for EarlierExport<'_> {
    const NAME: &'static str = "flipbook";

    fn has_suffix(suffix: &str) -> bool {
        [MANIFEST_SUFFIX, resolved::SUFFIX].contains(&suffix)
            || engine_files().any(|(known, _)| known == suffix)
            || unity::ASSETS.iter().any(|(known, _)| suffix.strip_suffix(unity::META_SUFFIX) == Some(known))
            || is_image(image_of_settings(suffix).unwrap_or(suffix))
    }

    fn earlier_suffixes(&self) -> Vec<String> {
        if self.manifest.is_none() {
            return Vec::new();
        }
        let once = [MANIFEST_SUFFIX, resolved::SUFFIX].into_iter().chain(engine_files().map(|(suffix, _)| suffix));
        let mut suffixes: Vec<String> = once.map(str::to_owned).chain(self.images.iter().cloned()).collect();
        for (settings, _) in IMPORT_SETTINGS.into_iter().filter(|(_, sign)| self.recognises(sign)) {
            suffixes.extend(self.images.iter().map(|image| [image, settings].concat()));
        }
        let assets = unity::ASSETS.iter().filter(|(asset, _)| self.recognises(asset));
        suffixes.extend(assets.map(|(asset, _)| [asset, unity::META_SUFFIX].concat()));
        suffixes
    }

    fn recognises(&self, suffix: &str) -> bool {
        // Import settings are merged, whether sixway or the engine made them.
        if image_of_settings(suffix).is_some() {
            return true;
        }
        if let Some((_, phrase)) = engine_files().find(|(known, _)| *known == suffix) {
            return self.holds(suffix, phrase);
        }
        let Some(manifest) = &self.manifest else { return false };
        match suffix {
            MANIFEST_SUFFIX => true,
            resolved::SUFFIX => manifest.preset.is_some(),
            _ => {
                let is_listed = self.images.binary_search_by(|image| image.as_str().cmp(suffix)).is_ok();
                is_listed || self.is_as_written(&self.destination.path(&self.destination.name(suffix)))
            }
        }
    }

    /// In any other file, an edit may leave no sign.
    fn is_as_written(&self, path: &Path) -> bool {
        has_extension(path, "png") && path.is_file() && fs::read(path).is_ok_and(|file| png::is_as_encoded(&file))
    }
}

fn engine_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    ENGINE_FILES.iter().copied().chain(unity::ASSETS)
}

/// A text file of the destination, if it is there.
pub fn read(destination: &Destination, name: &str) -> Result<Option<ExistingText>> {
    let path = destination.path(name);
    // The fingerprint comes first, so that it never vouches for a later edit that the text lacks.
    let read =
        || anyhow::Ok(ExistingText { content: Fingerprint::of_file(&path)?, text: read_text(&path, TEXT_LIMIT)? });
    path.is_file().then(read).transpose().with_context(|| format!("cannot read {}", path.display()))
}

fn image_suffixes(manifest: &Manifest, destination: &Destination) -> Vec<String> {
    let stem = destination.name("");
    // Where letter case does not count, the manifest may be that of `Smoke` and the stem `smoke`.
    let suffix_of = |name: &String| {
        let (start, suffix) = name.split_at_checked(stem.len())?;
        (start.to_lowercase() == stem.to_lowercase()).then(|| suffix.to_owned())
    };
    let frames = if manifest.numbered { (manifest.frames as usize).min(FRAME_LIMIT) } else { 1 };
    let patterns = manifest.files.values().flatten().filter_map(suffix_of);
    patterns.flat_map(|pattern| (0..frames).map(move |frame| numbered(&pattern, frame))).collect()
}

fn image_of_settings(suffix: &str) -> Option<&str> {
    IMPORT_SETTINGS.iter().find_map(|(settings, _)| suffix.strip_suffix(settings))
}

/// Whether it reads as `_A.png` or `_motion_0012.exr` does.
fn is_image(suffix: &str) -> bool {
    let Some((middle, extension)) = suffix.strip_prefix('_').and_then(|rest| rest.rsplit_once('.')) else {
        return false;
    };
    let (role, number) = middle.split_once('_').unwrap_or((middle, "0"));
    Role::try_from(role.to_lowercase()).is_ok()
        && number.parse::<u16>().is_ok()
        && [Format::Png, Format::Tga, Format::Exr, Format::Dds].map(Format::extension).contains(&extension)
}
