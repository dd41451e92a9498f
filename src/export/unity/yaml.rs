//! Merges an export into a material or prefab that Unity has saved. All that sixway does not set stays, byte for byte.

use std::ops::Range;

use anyhow::{Context, Result};

use crate::export::merge::Merge;
use crate::export::{ExportJob, TextFile, earlier};
use crate::files::Values;

/// A value in one of the file's objects.
struct Field<'a> {
    /// The line that starts the object, which holds its class and its id.
    object: &'a str,
    /// The keys down to it, joined by slashes. An item of a list that has no key is `-`.
    path: String,
    /// In bytes of the file.
    value: Range<usize>,
}

/// `fresh`, or the file that is there with those of its values at `paths` that have changed since the last export.
pub(super) fn merged(job: &ExportJob, name: String, fresh: String, paths: &[String]) -> Result<TextFile> {
    let fresh_fields = fields(&fresh);
    let find =
        |path: &String| fresh_fields.iter().find(|field| field.path == *path).context("a template lacks a field");
    let own = paths.iter().map(find).collect::<Result<Vec<_>>>()?;
    let values: Values = own.iter().map(|field| (field.path.clone(), fresh[field.value.clone()].to_owned())).collect();

    let existing = earlier::read(job.destination, &name)?;
    let merge = existing.and_then(|found| {
        let (content, overrules_edit) = updated(&found.text, &own, &values, job.set.earlier_values(&name))?;
        Some((content, found.content, overrules_edit))
    });
    Ok(match merge {
        Some((content, found, backs_up_earlier)) => {
            TextFile { name, content, merged: Some(found), backs_up_earlier, values }
        }
        None => TextFile { values, ..TextFile::new(name, fresh) },
    })
}

/// The text with the new values, and whether one overrules an edit. None if it is not ours to merge into.
fn updated(text: &str, own: &[&Field], values: &Values, earlier: Option<&Values>) -> Option<(String, bool)> {
    if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        return None;
    }
    let held = fields(text);
    let (mut changes, mut overrules_edit) = (Vec::new(), false);
    for Field { object, path, .. } in own {
        let (value, earlier) = (&values[path], earlier.and_then(|earlier| earlier.get(path)).map(String::as_str));
        let Some(field) = held.iter().find(|field| field.object == *object && field.path == *path) else {
            // Unity drops a property that the user has reverted in a variant, and writes an empty list as `[]`.
            let has_object = held.iter().any(|field| field.object == *object);
            if has_object && earlier == Some(value) { continue } else { return None }
        };
        let merge = Merge::of(&text[field.value.clone()], earlier, value);
        overrules_edit |= merge == Merge::Overrule;
        changes.extend((merge != Merge::Keep).then_some((field.value.clone(), value)));
    }
    changes.sort_by_key(|(place, _)| place.start);
    let mut text = text.to_owned();
    for (place, value) in changes.into_iter().rev() {
        text.replace_range(place, value);
    }
    Some((text, overrules_edit))
}

/// Unity writes one key on a line, and breaks a long `{…}` over several.
fn fields(text: &str) -> Vec<Field<'_>> {
    let (mut fields, mut object, mut parents) = (Vec::new(), "", Vec::<(usize, &str)>::new());
    let mut start = 0;
    while let Some(whole) = text[start..].split_inclusive('\n').next() {
        let (line, mut next) = (whole.trim_end(), start + whole.len());
        let entry = line.trim_start_matches([' ', '-']);
        let indent = line.len() - entry.len();
        let keyed = entry.split_once(':').filter(|_| !entry.starts_with('{'));
        let (key, value) = keyed.map_or(("-", entry), |(key, value)| (key, value.trim_start()));
        if line.starts_with("--- ") {
            object = line;
        } else if !entry.is_empty() {
            parents.retain(|(outer, _)| *outer < indent);
            parents.push((indent, key));
            let mut place = start + line.len() - value.len()..start + line.len();
            if let Some(close) = value.starts_with('{').then(|| text[place.start..].find('}')).flatten() {
                place.end = place.start + close + 1;
                next = next.max(place.end);
            }
            if !value.is_empty() {
                let path = parents.iter().map(|(_, key)| *key).collect::<Vec<_>>().join("/");
                fields.push(Field { object, path, value: place });
            }
        }
        start = next;
    }
    fields
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn fields_are_found_through_lists_and_broken_lines() {
        let text = "--- !u!21 &7\r\nA:\r\n  list:\r\n  - {id: 1,\r\n    type: 2}\r\n  - b:\r\n      c: -1\r\n  d: 2";
        let found: Vec<_> = fields(text).into_iter().map(|field| (field.path, &text[field.value])).collect();
        let expected = [("A/list/-", "{id: 1,\r\n    type: 2}"), ("A/list/b/c", "-1"), ("A/d", "2")];
        assert_eq!(found, expected.map(|(path, value)| (path.to_owned(), value)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_values_of_any_text_lie_in_order_and_apart(text in "[-:{} \n\ra煙]{0,60}") {
            let mut end = 0;
            for field in fields(&text) {
                prop_assert!(field.value.start >= end && text.get(field.value.clone()).is_some());
                end = field.value.end;
            }
        }
    }
}
