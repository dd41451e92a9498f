//! Fills in the engine files of `assets/engines`.

use anyhow::{Context, Result};

#[derive(rust_embed::Embed)]
#[folder = "assets/engines"]
struct Templates;

/// Replaces each `@name@` of the file in one pass, so that nothing within a value is taken for a placeholder.
/// Values go in as they are: a caller escapes them for the file's language.
pub fn fill(file: &str, values: &[(&str, String)]) -> Result<String> {
    let template = Templates::get(file).with_context(|| format!("the template {file} is missing"))?;
    let part = |(index, part)| match index % 2 {
        0 => Ok(part),
        _ => {
            let found = values.iter().find(|(name, _)| *name == part);
            found.map(|(_, value)| value.as_str()).with_context(|| format!("{file} was not given `{part}`"))
        }
    };
    std::str::from_utf8(&template.data)?.split('@').enumerate().map(part).collect()
}
