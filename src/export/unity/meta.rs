//! A texture's import settings.

use anyhow::Result;

use crate::export::sheets::Output;
use crate::export::{Role, template};
use crate::preset::export::Transfer;

/// The sizes that Unity offers as a texture's Max Size lie between these.
const MAX_SIZES: (u32, u32) = (32, 16384);

/// A new `.meta`, or the `existing` one brought up to date.
pub(super) fn meta(output: &Output, existing: Option<&str>) -> Result<String> {
    let srgb = u32::from(output.transfer == Transfer::Srgb);
    let max_size = output.size.max_element().next_power_of_two().clamp(MAX_SIZES.0, MAX_SIZES.1);
    let guid = existing.into_iter().flat_map(str::lines).find_map(|line| field(line, "guid"));
    let guid = guid.filter(|guid| guid.len() == 32 && guid.bytes().all(|digit| digit.is_ascii_hexdigit()));
    if let Some(existing) = existing.filter(|text| guid.is_some() && text.contains("sRGBTexture:")) {
        return Ok(updated(existing, srgb, max_size));
    }
    let is_ramp = output.role == Role::Ramp;
    let values = [
        ("guid", guid.map_or_else(|| format!("{:032x}", fastrand::u128(..)), str::to_owned)),
        ("mipmaps", u32::from(!is_ramp).to_string()),
        ("srgb", srgb.to_string()),
        // 0 repeats, which is how the last frame blends into the first. 1 clamps.
        ("wrap", u32::from(is_ramp).to_string()),
        ("alpha", u32::from(!matches!(output.role, Role::Motion | Role::Ramp | Role::Emission)).to_string()),
        ("max_size", max_size.to_string()),
        ("compression", if output.suits_bc7() { "2" } else { "0" }.to_owned()),
    ];
    template::fill("unity.meta", &values)
}

/// Changes only what the new image contradicts. A size set for one platform is the user's choice, and stays.
fn updated(meta: &str, srgb: u32, max_size: u32) -> String {
    let mut for_all_platforms = true;
    let update = |line: &str| {
        if let Some(target) = field(line, "buildTarget") {
            for_all_platforms = target == "DefaultTexturePlatform";
        }
        let too_small = |size: &&str| for_all_platforms && size.parse().is_ok_and(|size: u32| size < max_size);
        match (field(line, "sRGBTexture"), field(line, "maxTextureSize").filter(too_small)) {
            (Some(old), _) => line.replacen(old, &srgb.to_string(), 1),
            (_, Some(old)) => line.replacen(old, &max_size.to_string(), 1),
            _ => line.to_owned(),
        }
    };
    meta.split_inclusive('\n').map(update).collect()
}

/// The value on a line of YAML, if the line holds this key.
fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let value = line.trim_start_matches([' ', '-']).strip_prefix(key)?.strip_prefix(':')?.trim();
    (!value.is_empty()).then_some(value)
}
