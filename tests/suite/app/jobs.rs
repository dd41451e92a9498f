//! The three jobs that the app is for, each from start to files.

use egui::{Key, Modifiers};

use super::driver::Driver;
use crate::program::{read_json, sixway};

fn open_from_gallery(driver: &mut Driver, name: &str) {
    driver.click("Gallery");
    driver.wait_for(name);
    driver.click(name);
}

/// States the sizes on the first page, so that the bake is quick.
fn make_small(driver: &mut Driver) {
    let preset = driver.app().preset().clone();
    let (resolution, grid, cell) =
        (preset.resolution.is_none(), preset.flipbook.grid.is_none(), preset.flipbook.cell.is_none());
    for (name, is_automatic, fields, value) in [
        ("Resolution", resolution, &["Resolution"][..], "16"),
        ("Grid", grid, &["Grid x", "Grid y"], "2"),
        ("Cell", cell, &["Cell x", "Cell y"], "24"),
    ] {
        if is_automatic {
            driver.click(&format!("Set {name}"));
        }
        fields.iter().for_each(|field| driver.enter(field, value));
    }
}

/// Saves and exports, and holds every file to what the command line makes of the saved preset.
fn ship(driver: &mut Driver, name: &str) -> serde_json::Value {
    driver.key(Modifiers::COMMAND, Key::S);
    driver.choose_place("", name);
    driver.click("Save");
    driver.export("by_app", name);
    sixway(driver.folder.path(), &format!("bake {name}.ron -o by_command"));
    let files = |folder| {
        let mut names: Vec<_> =
            driver.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    assert_eq!(files("by_app"), files("by_command"));
    // A texture's import settings hold a guid that is its own.
    for file in files("by_app").iter().filter(|file| !file.to_string_lossy().ends_with(".meta")) {
        let [ours, theirs] =
            ["by_app", "by_command"].map(|folder| std::fs::read(driver.path(folder).join(file)).unwrap());
        assert!(ours == theirs, "{file:?} differs");
    }
    read_json(&driver.path(&format!("by_app/{name}.json")))
}

#[test]
fn a_looping_chimney_for_unity() {
    let mut driver = Driver::start();
    open_from_gallery(&mut driver, "Chimney");
    make_small(&mut driver);
    driver.enter("Duration", "0,4 s");
    let manifest = ship(&mut driver, "my_chimney");
    assert_eq!((manifest["looping"].as_bool(), manifest["fps"].as_f64()), (Some(true), Some(10.0)));
    assert!(driver.path("by_app/my_chimney_A.png.meta").exists());
}

#[test]
fn an_explosion_with_emission_and_motion_vectors() {
    let mut driver = Driver::start();
    open_from_gallery(&mut driver, "Explosion");
    make_small(&mut driver);
    driver.enter("Duration", "0.4");
    if !driver.app().preset().flipbook.motion {
        driver.click("Motion vectors");
    }
    driver.click("Variations");
    let seed = driver.app().preset().seed + 2;
    driver.click(&format!("Seed {seed}"));
    assert_eq!(driver.app().preset().seed, seed);
    let manifest = ship(&mut driver, "blast");
    assert!(manifest["files"]["motion"].is_string() && manifest["files"]["ramp"].is_string());
}

#[test]
fn a_vdb_sequence_out_and_in_again_and_its_sheets_reopened() {
    let mut driver = Driver::start();
    driver.click("File");
    driver.click("Export as VDB…");
    driver.choose_place("cache", "puff");
    driver.enter("Frames", "3");
    driver.click("Export files");
    driver.wait_for("Wrote 3 VDB files");

    driver.drop_file("cache");
    driver.click("Set Cell");
    ["Cell x", "Cell y"].into_iter().for_each(|field| driver.enter(field, "24"));
    assert_eq!(ship(&mut driver, "bought")["frames"], 3);

    driver.drop_file("by_app/bought_A.png");
    driver.wait_for("Close sheets");
    driver.click("Files");
    driver.click("Layout");
    driver.click("RLT BBF");
    driver.export("repacked", "again");
    assert!(driver.path("repacked/again_C.png").exists());
}
