//! Presets that were saved in format version 1 must open, whole, in every later release.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sixway::preset::Preset;
use sixway::preset::schema::{Field, Value, View};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version_1");

fn fixtures() -> impl Iterator<Item = PathBuf> {
    let files = std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().unwrap() == "ron")
}

/// Every word, number and string of RON by its place, such as `.source.emitters.0.smoke`. It knows nothing of presets,
/// and takes no string that holds a comma, a colon or a bracket.
fn literals(ron: &str) -> BTreeMap<String, &str> {
    let (mut found, mut place) = (BTreeMap::new(), vec![(0, None)]);
    for piece in ron.split_inclusive(['(', ')', '[', ']', ',', ':']).filter(|piece| !piece.trim().is_empty()) {
        let (word, mark) = piece.split_at(piece.len() - 1);
        let (word, depth) = (word.trim(), place.len() - 1);
        if mark == ":" {
            place[depth].1 = Some(word);
        } else if !word.is_empty() {
            let names = place[1..].iter().map(|(index, name)| format!(".{}", name.unwrap_or(&index.to_string())));
            found.insert(names.collect(), word);
        }
        match mark {
            "(" | "[" => place.push((0, None)),
            ")" | "]" => _ = place.pop(),
            "," => place[depth].0 += 1,
            _ => {}
        }
    }
    found
}

/// Notes each choice that is made, and each field that is not at its default.
fn note_used(value: &mut dyn Value, used: &mut BTreeSet<String>) {
    let kind = value.type_name();
    match value.view() {
        View::Section(fields) => {
            for Field { info, value } in fields {
                used.extend((value.to_ron() != (info.default)()).then(|| format!("{kind}.{}", info.name)));
                note_used(value, used);
            }
        }
        View::Choice { variants, chosen, body } => {
            used.insert(format!("{kind}::{}", variants[chosen].name));
            body.into_iter().for_each(|body| note_used(body, used));
        }
        View::List(list) => list.items().into_iter().for_each(|item| note_used(item, used)),
        View::Optional(Some(inner)) => note_used(inner, used),
        _ => {}
    }
}

/// Notes every choice and field that can stand under `value`. `initially` switches an option on.
fn note_declared(value: &mut dyn Value, initially: &str, declared: &mut BTreeSet<String>) {
    let kind = value.type_name();
    match value.view() {
        View::Section(fields) => {
            for Field { info, value } in fields {
                declared.insert(format!("{kind}.{}", info.name));
                note_declared(value, info.initially, declared);
            }
        }
        View::Choice { variants, .. } => {
            for variant in variants {
                declared.insert(format!("{kind}::{}", variant.name));
                value.set_ron(variant.ron).unwrap();
                if let View::Choice { body: Some(body), .. } = value.view() {
                    note_declared(body, initially, declared);
                }
            }
        }
        View::List(list) => {
            list.push_default();
            note_declared(list.items().pop().unwrap(), initially, declared);
        }
        View::Optional(Some(inner)) => note_declared(inner, initially, declared),
        View::Optional(None) => {
            value.set_ron(initially).unwrap();
            note_declared(value, initially, declared);
        }
        _ => {}
    }
}

#[test]
fn every_value_of_the_fixtures_is_still_there_after_opening_and_saving() {
    for file in fixtures() {
        let (kept, saved) = (std::fs::read_to_string(&file).unwrap(), Preset::load(&file).unwrap());
        let saved = saved.to_text(Path::new(FOLDER)).unwrap();
        let (kept, saved) = (literals(&kept), literals(&saved));
        assert_eq!(kept.get(".version"), Some(&"1"));
        for (place, value) in kept.iter().filter(|(place, _)| *place != ".version") {
            assert_eq!(saved.get(place), Some(value), "{place} of {}", file.display());
        }
    }
}

#[test]
fn the_fixtures_use_every_field_and_every_choice() {
    let (mut declared, mut used) =
        (BTreeSet::new(), BTreeSet::from([format!("{}.version", std::any::type_name::<Preset>())]));
    note_declared(&mut Preset::default(), "", &mut declared);
    fixtures().for_each(|file| note_used(&mut Preset::load(&file).unwrap(), &mut used));
    let missing: Vec<_> = declared.difference(&used).collect();
    assert!(missing.is_empty(), "give these a value other than the default in {FOLDER}: {missing:#?}");
}
