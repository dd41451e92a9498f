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

/// A string literal of ASCII alone, as both YAML and Python read it.
pub fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04X}", u32::from(letter)),
        _ => format!("\\U{:08X}", u32::from(letter)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The text with `_` for all but ASCII letters and digits, for a name within an engine.
pub fn identifier(text: &str) -> String {
    text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
