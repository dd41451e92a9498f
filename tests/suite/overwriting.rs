//! No command overwrites its own input, and two that share a folder leave whole sets.

use std::fs;

use crate::export::effects::{cells, fireball};
use crate::export::export;
use crate::program::{SMALL_FIRE, contents, folder_with_fire, refusal, sixway};

#[test]
fn no_command_overwrites_its_own_input() {
    let folder = folder_with_fire();
    let at = folder.path();
    export(&cells((2, 1), 16, false, &fireball), None, "format: Exr", at);
    sixway(at, "simulate fire.ron -o . --frames 1");
    let before = contents(at);
    let lit_by_a_sheet = r#"--set stage.ambient=Panorama(path:"x_A.exr")"#;
    for (words, cause) in [
        ("bake x.sixway.ron -o . --albedo 0.5", "its own input"),
        ("bake x.sixway.ron -o ./new/.. --seed 2", "its own input"),
        (&format!("bake fire.ron -o . --name x --format exr {lit_by_a_sheet}"), "its own input"),
        ("repack x.json -o .", "its own input"),
        ("repack x_B.exr -o . --format exr --layout tlrb-fb", "its own input"),
        ("preview x.json -o x_B.exr", "one of the inputs"),
        ("preview x_A.exr -o x_B.exr", "one of the inputs"),
        (&format!("preview fire.ron -o x_A.exr {lit_by_a_sheet}"), "one of the inputs"),
        ("simulate fire_0001.vdb -o . --name fire", "nothing to simulate"),
    ] {
        let said = refusal(at, words, 1);
        assert!(said.contains(cause) && contents(at) == before, "{words}: {said}");
    }
}

#[test]
fn an_edited_resolved_preset_bakes_in_place_and_stays_as_it_was_typed() {
    let folder = tempfile::tempdir().unwrap();
    let typed = format!("// My notes.\n{}", SMALL_FIRE.replace("cell: (16, 16), ", ""));
    fs::write(folder.path().join("x.sixway.ron"), &typed).unwrap();
    sixway(folder.path(), "bake x.sixway.ron -o .");
    let files = contents(folder.path());
    assert!(files["x.sixway.ron"] == typed.as_bytes() && files.contains_key("x_A.png"));
}

#[test]
fn bakes_into_one_folder_at_the_same_time_leave_whole_sets() {
    let folder = folder_with_fire();
    let at = folder.path();
    std::thread::scope(|scope| {
        for options in ["--name x --seed 1", "--name x --seed 2", "--name y --seed 3"] {
            scope.spawn(move || sixway(at, &format!("bake fire.ron -o out --engine three {options}")));
        }
    });
    sixway(at, "bake out/x.sixway.ron out/y.sixway.ron -o again");
    assert!(contents(&at.join("out")) == contents(&at.join("again")));
}
