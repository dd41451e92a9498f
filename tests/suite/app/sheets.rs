//! Sheets that are opened in the app.

use egui::{Key, Modifiers};
use sixway::preset::Preset;

use super::driver::Driver;
use crate::export::effects::{cells, fireball};
use crate::export::export;
use crate::program::{contents_but_guids, sixway};

#[test]
fn opened_sheets_show_their_own_material_and_repack_as_on_the_command_line() {
    let mut driver = Driver::start();
    let folder = driver.path("");
    let settings = "layout: RltBbf, transfer: Linear, alpha: Premultiplied, extras: (normal: true, lit: ())";
    export(&cells((2, 2), 16, false, &fireball), None, settings, &driver.path("baked"));
    sixway(&folder, "repack baked/x.json -o tinted --set material.colour=(0.1,0.2,0.3)");
    driver.enter("Seed", "7");
    let edited = driver.app().preset().clone();

    driver.drop_file("tinted/x_B.png");
    driver.wait_for("manifest: x.json");
    assert_eq!(driver.app().preset().material.colour.0.to_array(), [0.1, 0.2, 0.3]);
    driver.click("Motion vectors");
    driver.export("by_app", "x");
    sixway(&folder, "repack tinted/x.json -o by_command --motion");
    let [by_app, by_command] = ["by_app", "by_command"].map(|name| contents_but_guids(&driver.path(name)));
    assert!(by_app.contains_key("x_motion.png"));
    for name in by_command.keys() {
        assert!(by_app.get(name) == Some(&by_command[name]), "{name} differs");
    }

    // The document behind the sheets keeps its edits, and none of their settings.
    driver.key(Modifiers::COMMAND, Key::S);
    assert_eq!(Preset::load(&driver.path("tiny.ron")).unwrap(), edited);
    driver.click("Close sheets");
    assert_eq!(*driver.app().preset(), edited);
}

#[test]
fn a_layout_that_cannot_be_told_is_asked_for_and_the_guesses_are_shown() {
    let mut driver = Driver::start();
    let manifest = export(&cells((3, 2), 24, false, &fireball), None, "layout: RltBbf", &driver.path("sheets"));
    std::fs::remove_file(manifest).unwrap();
    driver.drop_file("sheets/x_A.png");
    driver.wait_for("which map is in which channel");
    driver.click("Set Layout");
    driver.click("Layout");
    driver.click("RLT BBF");
    driver.wait_for("opacity: the alpha of x_C.png");
    assert!(driver.shows("grid: 3x2"));
}
