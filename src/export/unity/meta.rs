//! Import settings, and the guids by which assets refer to each other.
//!
//! A new file gets a random guid, so that no two exports share one. One that is there stays.

use anyhow::{Context, Result};

use crate::export::sheets::OutputImage;
use crate::export::{ExportJob, Role, TextFile, earlier, template};
use crate::files::Values;
use crate::preset::export::Transfer;

/// The sizes that Unity offers as a texture's Max Size lie between these.
const MAX_SIZES: (u32, u32) = (32, 16384);

const SRGB: &str = "sRGBTexture";
const MAX_SIZE: &str = "maxTextureSize";

/// The kinds of file that are exported.
#[derive(Clone, Copy, Debug)]
pub(super) enum Importer {
    Texture,
    Shader,
    Material,
    Mesh,
    Prefab,
}

impl Importer {
    /// How an asset refers to the main object in such a file: by 100000 times its class id. Type 3 is imported, and 2 native.
    pub fn reference(self, guid: &str) -> String {
        format!("{{fileID: {}, guid: {guid}, type: {}}}", self.main_object(), if self.is_native() { 2 } else { 3 })
    }

    fn main_object(self) -> u32 {
        100_000
            * match self {
                Self::Material => 21,
                Self::Texture => 28,
                Self::Mesh => 43,
                Self::Shader => 48,
                Self::Prefab => 1001,
            }
    }

    fn is_native(self) -> bool {
        matches!(self, Self::Material | Self::Mesh)
    }
}

pub(super) fn guid_of(meta: &TextFile) -> Result<&str> {
    guid_in(&meta.content).with_context(|| format!("{} has no guid", meta.name))
}

fn guid_in(meta: &str) -> Option<&str> {
    let guid = meta.lines().find_map(|line| field(line, "guid"));
    guid.filter(|guid| guid.len() == 32 && guid.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn new_guid() -> String {
    format!("{:032x}", fastrand::u128(..))
}

/// The `.meta` that is there, as it is, or a new one.
pub(super) fn of_asset(job: &ExportJob, name: String, importer: Importer) -> Result<TextFile> {
    if let Some(found) = earlier::read(job.destination, &name)?.filter(|found| guid_in(&found.text).is_some()) {
        return Ok(TextFile { merged: Some(found.content), ..TextFile::new(name, found.text) });
    }
    let settings = if importer.is_native() {
        format!("NativeFormatImporter:\n  externalObjects: {{}}\n  mainObjectFileID: {}", importer.main_object())
    } else {
        format!("{importer:?}Importer:\n  externalObjects: {{}}")
    };
    Ok(TextFile::new(name, template::fill("unity/asset.meta", &[("guid", new_guid()), ("importer", settings)])?))
}

/// A new `.meta`, or the one that is there brought up to date.
pub(super) fn of_texture(job: &ExportJob, output: &OutputImage, name: String) -> Result<TextFile> {
    let srgb = u32::from(output.transfer == Transfer::Srgb);
    let max_size = output.size.max_element().next_power_of_two().clamp(MAX_SIZES.0, MAX_SIZES.1);
    let own = Values::from([(SRGB.to_owned(), srgb.to_string()), (MAX_SIZE.to_owned(), max_size.to_string())]);
    let existing = earlier::read(job.destination, &name)?;
    let guid = existing.as_ref().and_then(|found| guid_in(&found.text));
    if let Some(found) = existing.as_ref().filter(|found| guid.is_some() && found.text.contains(SRGB)) {
        // What this export leaves as it was is the user's to change.
        let is_new = |key: &str| job.set.earlier_values(&name).is_none_or(|earlier| earlier.get(key) != own.get(key));
        let content = updated(&found.text, is_new(SRGB).then_some(srgb), is_new(MAX_SIZE).then_some(max_size));
        return Ok(TextFile { merged: Some(found.content.clone()), values: own, ..TextFile::new(name, content) });
    }
    let is_ramp = output.role == Role::Ramp;
    let values = [
        ("guid", guid.map_or_else(new_guid, str::to_owned)),
        ("mipmaps", u32::from(!is_ramp).to_string()),
        ("srgb", srgb.to_string()),
        // 0 repeats, which is how the last frame blends into the first. 1 clamps.
        ("wrap", u32::from(is_ramp).to_string()),
        ("alpha", u32::from(output.uses_alpha()).to_string()),
        ("max_size", max_size.to_string()),
        ("compression", if output.suits_bc7() { "2" } else { "0" }.to_owned()),
    ];
    Ok(TextFile { values: own, ..TextFile::new(name, template::fill("unity/texture.meta", &values)?) })
}

/// Changes only what the new image contradicts. A size set for one platform is the user's choice, and stays.
fn updated(meta: &str, srgb: Option<u32>, max_size: Option<u32>) -> String {
    let mut for_all_platforms = true;
    let update = |line: &str| {
        if let Some(target) = field(line, "buildTarget") {
            for_all_platforms = target == "DefaultTexturePlatform";
        }
        let too_small = |(old, new): &(&str, u32)| for_all_platforms && old.parse().is_ok_and(|old: u32| old < *new);
        match field(line, SRGB).zip(srgb).or(field(line, MAX_SIZE).zip(max_size).filter(too_small)) {
            Some((old, new)) => line.replacen(old, &new.to_string(), 1),
            None => line.to_owned(),
        }
    };
    meta.split_inclusive('\n').map(update).collect()
}

/// The value on a line of YAML, if the line holds this key.
fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let value = line.trim_start_matches([' ', '-']).strip_prefix(key)?.strip_prefix(':')?.trim();
    (!value.is_empty()).then_some(value)
}
