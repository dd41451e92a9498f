//! The three jobs that the app is for, each from start to files.

use egui::{Key, Modifiers};

use super::driver::Driver;
use crate::program::{contents_but_guids, read_codes, read_json, sixway};

const PLUME: &str = "(source: Simulation(size: (1.5, 3, 1.5), warm_up: 0.3, emitters: [(velocity: (0, 2, 0))]))";
const BLAST: &str = "(source: Simulation(size: (2, 2, 2), emitters: [(fuel: 2, heat: 1, smoke: 0.3, \
    body: (shape: Sphere(radius: 0.4), position: (0, 0.8, 0)))]))";

/// Opens a preset of the user's own, and states on the first page sizes that make the bake quick.
fn begin_with(name: &str, preset: &str) -> Driver {
    let mut driver = Driver::start();
    std::fs::create_dir_all(driver.path("home/presets")).unwrap();
    std::fs::write(driver.path(&format!("home/presets/{name}.ron")), preset).unwrap();
    driver.click("Gallery");
    driver.wait_for(name);
    driver.click(name);
    driver.set("Resolution", &["Resolution"], "16");
    driver.set("Grid", &["Grid x", "Grid y"], "2");
    driver.set("Cell", &["Cell x", "Cell y"], "24");
    driver.set("Duration", &["Duration"], "0,4 s");
    driver
}

/// Saves and exports, and holds every file to what the command line makes of the saved preset.
fn ship(driver: &mut Driver, name: &str) -> serde_json::Value {
    driver.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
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
    let [ours, theirs] = ["by_app", "by_command"].map(|folder| contents_but_guids(&driver.path(folder)));
    for (file, content) in ours {
        assert!(content == theirs[&file], "{file} differs");
    }
    read_json(&driver.path(&format!("by_app/{name}.json")))
}

#[test]
fn a_looping_chimney_for_unity() {
    let mut driver = begin_with("plume", PLUME);
    driver.click("Seamless loop");
    driver.wait_for("Studio");
    driver.click("Studio");
    let manifest = ship(&mut driver, "my_chimney");
    assert_eq!((manifest["looping"].as_bool(), manifest["fps"].as_f64()), (Some(true), Some(10.0)));
    assert!(driver.path("by_app/my_chimney_A.png.meta").exists());
}

#[test]
fn an_explosion_with_emission_and_motion_vectors() {
    let mut driver = begin_with("burst", BLAST);
    driver.click("Motion vectors");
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
    driver.set("Cell", &["Cell x", "Cell y"], "24");
    assert_eq!(ship(&mut driver, "bought")["frames"], 3);

    driver.drop_file("by_app/bought_A.png");
    driver.wait_for("Close sheets");
    driver.click("Files");
    driver.click("Layout");
    driver.click("RLT BBF");
    driver.export("repacked", "again");
    assert!(driver.path("repacked/again_C.png").exists());
}

#[test]
fn a_sheet_of_seeds_and_views_from_the_export_dialog() {
    let mut driver = Driver::start();
    driver.click("Export");
    driver.enter("Grid x", "4");
    driver.enter("Grid y", "2");
    driver.set("Sheet", &["Sheet x", "Sheet y"], "64");
    driver.enter("Atlas", "2");
    driver.enter("Views", "2");
    driver.wait_for("of 64x64 px, and a cut-out of");
    driver.key(Modifiers::NONE, Key::Escape);
    driver.click("Clip 1 / 4");
    assert!(driver.shows("Clip 2 / 4"));
    let manifest = ship(&mut driver, "many");
    assert_eq!(read_codes(&driver.path("by_app/many_A.png")).size.to_array(), [64, 64]);
    assert_eq!([&manifest["clips"][3]["first"], &manifest["clips"][3]["yaw"]], [6.0, 180.0]);
    assert_eq!(manifest["cards"].as_array().unwrap().len(), 8);
}
