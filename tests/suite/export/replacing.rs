//! An export replaces or removes only what sixway wrote and nobody has changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use sixway::export::{Destination, Exported, preflight};
use sixway::files::{Fingerprint, name_of};
use sixway::preset::Preset;
use tempfile::TempDir;

use super::effects::{cells, fireball};
use super::{contents, pack, preset, write};
use crate::program::read_json;

const RECORD: &str = ".x.sixway-flipbook";

/// A folder that is exported into, with room beside it.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(settings: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.export(3, settings);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("out").join(name)
    }

    pub fn try_export(&self, stem: &str, frames: u32, preset: &Preset) -> Result<Exported> {
        write(&pack(&cells((frames, 1), 16, false, &fireball), None, preset), preset, &self.path(""), stem)
    }

    /// Exports `x`, and gives the names under which files were kept.
    pub fn export(&self, frames: u32, settings: &str) -> Vec<String> {
        let exported = self.try_export("x", frames, &preset(settings)).unwrap();
        let mut kept: Vec<_> = exported.kept.iter().map(|kept| name_of(&kept.to).into_owned()).collect();
        kept.sort();
        kept
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.text(name).contains(from), "{name} lacks {from}");
        fs::write(self.path(name), self.text(name).replace(from, to)).unwrap();
    }

    pub fn lose_record(&self) {
        fs::remove_file(self.path(RECORD)).unwrap();
    }

    fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        contents(&self.path(""))
    }

    fn names(&self) -> Vec<String> {
        self.contents().into_keys().collect()
    }

    /// Saves the image again with one pixel changed, as an editor would.
    fn paint(&self, name: &str) -> Vec<u8> {
        let mut image = image::open(self.path(name)).unwrap().into_rgba8();
        image.put_pixel(0, 0, [1, 2, 3, 4].into());
        image.save(self.path(name)).unwrap();
        fs::read(self.path(name)).unwrap()
    }
}

const KINDS: [&str; 7] = [
    "engine: Unreal",
    "format: Tga",
    "frames: true, layout: RltBbf",
    "engine: Godot, format: Tga, extras: (emission: true, lit: ())",
    "engine: Three, format: Png16",
    "engine: None, format: Exr",
    "frames: true",
];

#[test]
fn after_any_export_the_next_leaves_just_its_own_files() {
    let folder = Folder::with("");
    for (settings, frames) in KINDS.into_iter().chain(KINDS.into_iter().rev()).zip([4, 2].into_iter().cycle()) {
        assert_eq!(folder.export(frames, settings), [""; 0], "{settings}");
        let fresh = Folder(tempfile::tempdir().unwrap());
        fresh.export(frames, settings);
        assert_eq!(folder.names(), fresh.names(), "{settings}");
    }
}

#[test]
fn edited_files_are_kept_aside_and_never_over_an_earlier_copy() {
    let folder = Folder::with("engine: Three, extras: (lit: ())");
    let (sheet, stale) = (folder.paint("x_A.png"), folder.paint("x_lit.png"));
    folder.edit("x.html", "<title>", "<title>Mine: ");
    folder.edit("x.sixway.ron", "seed:", "/* first */ seed:");
    assert_eq!(folder.export(2, ""), ["x.html.kept~", "x.sixway.ron.kept~", "x_A.png.kept~", "x_lit.png.kept~"]);
    folder.edit("x.sixway.ron", "seed:", "/* second */ seed:");
    assert_eq!(folder.export(2, ""), ["x.sixway.ron.kept-2~"]);

    let files = folder.contents();
    assert!(files["x_A.png.kept~"] == sheet && files["x_lit.png.kept~"] == stale && !files.contains_key("x_lit.png"));
    assert!(
        folder.text("x.sixway.ron.kept~").contains("first") && folder.text("x.sixway.ron.kept-2~").contains("second")
    );
}

#[test]
fn a_file_that_sixway_never_wrote_stops_the_export_by_name() {
    let foreign = [
        ("x.html", "engine: Three"),
        ("x.three.js", "engine: Three"),
        ("x.tres", "engine: Godot"),
        ("x.gdshader", "engine: Godot"),
        ("x.unity.txt", ""),
        ("x.mat", ""),
        ("x.shader", ""),
        ("x.unreal.py", "engine: Unreal"),
        ("x_B.tga", "engine: None, format: Tga"),
        ("x_A_0001.png", "engine: None, frames: true"),
        ("x_lit.png", "engine: None, extras: (lit: ())"),
        ("y.json", ""),
        ("y.sixway.ron", ""),
        ("y_ramp.png", ""),
    ];
    for has_record in [true, false] {
        let folder = Folder::with("engine: None");
        if !has_record {
            folder.lose_record();
        }
        for (name, settings) in foreign {
            fs::write(folder.path(name), "{}").unwrap();
            let (before, stem, preset) = (folder.contents(), &name[..1], preset(settings));
            let early = preflight(&preset, &Destination::new(&folder.path(""), stem).unwrap()).unwrap_err();
            for error in [early, folder.try_export(stem, 2, &preset).unwrap_err()] {
                assert!(error.to_string().contains(&format!("did not write {name} in")), "{error}");
            }
            assert!(folder.contents() == before);
            fs::remove_file(folder.path(name)).unwrap();
        }
    }
}

#[test]
fn other_stems_and_other_peoples_files_are_left_alone() {
    let folder = Folder::with("frames: true");
    let own = folder.names();
    for stem in ["x_A", "x2", "x.json", "x_A_0000"] {
        folder.try_export(stem, 2, &preset("frames: true")).unwrap();
    }
    for name in ["x_A_0003.png", "x_normal.png", "x.html", "x.json.meta"] {
        fs::write(folder.path(name), "mine").unwrap();
    }
    let others = || Vec::from_iter(folder.contents().into_iter().filter(|(name, _)| !own.contains(name)));
    let before = others();
    assert_eq!(folder.export(2, "frames: true"), [""; 0]);
    assert!(others() == before);
}

#[test]
fn line_ends_that_version_control_changed_are_no_edit() {
    let folder = Folder::with("engine: Godot");
    for name in folder.names().iter().filter(|name| !name.ends_with(".png")) {
        folder.edit(name, "\n", "\r\n");
    }
    assert_eq!(folder.export(2, "engine: None"), [""; 0]);
    assert_eq!(folder.names(), Folder::with("engine: None").names());
}

#[test]
fn an_export_without_a_record_is_replaced_and_whatever_may_be_edited_is_kept() {
    for damage in [None, Some("{\"files\": {\"_A"), Some("<<<<<<< HEAD")] {
        let folder = Folder::with("engine: Three, extras: (lit: (), emission: true)");
        damage.map_or_else(|| folder.lose_record(), |text| fs::write(folder.path(RECORD), text).unwrap());
        let painted = folder.paint("x_lit.png");
        let kept = folder.export(2, "engine: None");
        assert_eq!(
            kept,
            ["x.html", "x.json", "x.sixway.ron", "x.three.js", "x_lit.png"].map(|name| [name, ".kept~"].concat())
        );
        assert!(folder.contents()["x_lit.png.kept~"] == painted && !folder.path("x_emission.png").exists());
        assert_eq!(folder.export(3, "engine: None"), [""; 0]);
    }
}

#[test]
fn a_record_or_a_manifest_cannot_reach_beyond_its_set() {
    let victims =
        ["../outside_A.png", "x_notes.txt", "x2_A.png", "x/../../outside_A.png", "x_A.png/../../outside_A.png"];
    for through_record in [true, false] {
        let folder = Folder::with("engine: None");
        fs::create_dir(folder.path("x")).unwrap();
        let (mut record, mut manifest) = (read_json(&folder.path(RECORD)), read_json(&folder.path("x.json")));
        for name in &victims[..3] {
            fs::copy(folder.path("x_A.png"), folder.path(name)).unwrap();
        }
        for (name, role) in victims.into_iter().zip(["c", "lit", "depth", "normal", "motion"]) {
            let written = Fingerprint::of_file(&folder.path("x_A.png")).unwrap();
            record["files"][name.strip_prefix('x').unwrap_or(name)] = json!({ "written": [written] });
            manifest["files"][role] = name.into();
        }
        folder.lose_record();
        let (name, forged) = if through_record { (RECORD, record) } else { ("x.json", manifest) };
        fs::write(folder.path(name), forged.to_string()).unwrap();
        folder.export(2, "engine: None");
        assert!(victims[..3].iter().all(|name| folder.path(name).exists()));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_moved_aside_and_what_it_leads_to_is_untouched() {
    let folder = Folder::with("engine: None, extras: (lit: ())");
    for name in ["x_A.png", "x_lit.png"] {
        fs::rename(folder.path(name), folder.path("..").join(name)).unwrap();
        std::os::unix::fs::symlink(folder.path("..").join(name), folder.path(name)).unwrap();
    }
    let outside = contents(&folder.path(".."));
    assert_eq!(folder.export(2, "engine: None"), ["x_A.png.kept~", "x_lit.png.kept~"]);
    assert!(contents(&folder.path("..")) == outside && !folder.path("x_A.png").is_symlink());
}

#[test]
fn after_a_kill_among_the_renames_both_sets_count_as_ours() {
    // The folder as such a kill leaves it: a record of both contents, and files of either set.
    let (folder, later) = (Folder::with("engine: None"), Folder::with("engine: None, alpha: Premultiplied"));
    let mut record = read_json(&folder.path(RECORD));
    for (suffix, entry) in read_json(&later.path(RECORD))["files"].as_object().unwrap() {
        record["files"][suffix]["written"].as_array_mut().unwrap().push(entry["written"][0].clone());
    }
    fs::write(folder.path(RECORD), record.to_string()).unwrap();
    fs::copy(later.path("x_A.png"), folder.path("x_A.png")).unwrap();
    assert_eq!(folder.export(2, "engine: None"), [""; 0]);
}

#[test]
fn import_settings_go_with_their_image_and_their_edits_are_never_dropped() {
    let folder = Folder::with("");
    folder.edit("x_A.png.meta", "aniso: 2", "aniso: 8");
    assert_eq!(folder.export(2, "transfer: Linear"), [""; 0]);
    assert_eq!(folder.export(2, "format: Tga"), ["x_A.png.meta.kept~"]);
    assert!(folder.text("x_A.png.meta.kept~").contains("aniso: 8") && !folder.path("x_B.png.meta").exists());
}

#[test]
fn import_settings_that_an_engine_has_taken_up_stay_with_their_image() {
    let unity = Folder::with("");
    let meta = unity.text("x_A.png.meta");
    fs::write(unity.path("x.json.meta"), "fileFormatVersion: 2").unwrap();
    unity.export(2, "engine: None");
    assert_eq!(unity.text("x_A.png.meta"), meta);

    let godot = Folder::with("engine: Godot");
    godot.edit("x_A.png.import", "[params]", "uid=\"uid://abc\"\n[params]");
    godot.export(2, "engine: None");
    assert!(godot.text("x_A.png.import").contains("uid://abc") && !godot.path("x_B.png.import").exists());
}
