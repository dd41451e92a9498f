//! Saving and exporting lose nobody's work, and say what they kept.

use std::fs;

use egui::{Key, Modifiers};

use super::driver::Driver;
use crate::program::SMALL_FIRE;

#[test]
fn a_save_keeps_what_another_program_wrote_meanwhile() {
    let mut driver = Driver::start();
    fs::write(driver.path("fire.ron"), SMALL_FIRE).unwrap();
    driver.drop_file("fire.ron");
    for seed in ["5", "6"] {
        driver.enter("Seed", seed);
        driver.key(Modifiers::COMMAND, Key::S);
    }
    assert!(!driver.path("fire.ron.kept~").exists());

    fs::write(driver.path("fire.ron"), "(seed: 9)").unwrap();
    driver.key(Modifiers::COMMAND, Key::S);
    assert!(driver.shows("kept as fire.ron.kept~"));
    assert_eq!(fs::read_to_string(driver.path("fire.ron.kept~")).unwrap(), "(seed: 9)");
}

#[test]
fn an_export_names_what_is_in_its_way_and_what_it_kept() {
    let mut driver = Driver::start();
    fs::write(driver.path("fire.ron"), SMALL_FIRE).unwrap();
    driver.drop_file("fire.ron");
    driver.export("out", "x");
    fs::write(driver.path("out/x.sixway.ron"), "(seed: 9)").unwrap();
    driver.key(Modifiers::COMMAND, Key::E);
    driver.wait_for("kept as x.sixway.ron.kept~");

    fs::write(driver.path("out/y.json"), "mine").unwrap();
    driver.click("Export");
    driver.choose_place("out", "y");
    driver.click("Replace files");
    driver.wait_for("did not write y.json");

    fs::write(driver.path("out/x.unity.txt"), "mine").unwrap();
    driver.choose_place("out", "x");
    driver.click("Replace files");
    driver.wait_for("kept as x.unity.txt.kept~");
    assert!(driver.shows("In Unity, drag x.prefab into the scene.") && !driver.shows("Six Way Smoke Lit"));
    driver.click("VFX Graph values");
    driver.wait_for("Six Way Smoke Lit");
}
