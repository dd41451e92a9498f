//! A long session of seeded random edits, undos and cancels.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::NodeT;

use super::driver::{Driver, folder, shared_gpu};

/// Presses, or nudges, one of the controls on show.
fn fiddle(driver: &mut Driver, random: &mut fastrand::Rng) {
    // These open system dialogs, leave the preset, or ask for sizes that take minutes.
    const AVOIDED: [&str; 14] = [
        "File",
        "View",
        "Gallery",
        "Export",
        "Variations",
        "Browse",
        "Resolution",
        "Grid",
        "Cell",
        "Kind",
        "Bc7",
        "BC7",
        "Rays",
        "Format",
    ];
    let controls = driver.harness.root().children_recursive().filter(|node| {
        let (node, label) = (node.accesskit_node(), node.accesskit_node().label().unwrap_or_default());
        matches!(
            node.role(),
            Role::Button
                | Role::SpinButton
                | Role::CheckBox
                | Role::TreeItem
                | Role::ComboBox
                | Role::DisclosureTriangle
        ) && !AVOIDED.iter().any(|word| label.contains(word))
    });
    let controls: Vec<_> = controls.collect();
    let control = &controls[random.usize(..controls.len())];
    match control.accesskit_node().numeric_value() {
        Some(value) => control.set_value_accesskit(value * (0.5 + random.f64()) + random.f64() - 0.5),
        None => control.click_accesskit(),
    }
    driver.harness.step();
}

fn export_and_cancel(driver: &mut Driver) {
    driver.key(Modifiers::COMMAND, Key::E);
    if driver.shows("Cancel export") {
        driver.named("Cancel export").click_accesskit();
    }
}

/// It runs alone in a second process, where the memory in use is its own.
#[test]
fn a_thousand_random_edits_leave_no_panic_and_no_growth() {
    const ALONE: &str = "SIXWAY_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let name = "app::soak::a_thousand_random_edits_leave_no_panic_and_no_growth";
        let (report, _) = crate::program::expect_status(alone.env(ALONE, "").args(["--exact", name, "--nocapture"]), 0);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let (mut driver, mut random) = (Driver::start_in(folder(), shared_gpu(), 0.1), fastrand::Rng::with_seed(7));
    let mut megabytes = Vec::new();
    for round in 0..4 {
        driver.export("out", &format!("round_{round}"));
        for _ in 0..250 {
            match random.u8(..40) {
                0..8 => driver.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z),
                8..10 => driver.harness.key_press_modifiers(Modifiers::COMMAND, Key::Y),
                10 => export_and_cancel(&mut driver),
                _ => {}
            }
            fiddle(&mut driver, &mut random);
        }
        // Memory is compared with the same preset on show each time.
        driver.key(Modifiers::NONE, Key::Escape);
        driver.drop_file("tiny.ron");
        if driver.shows("Don't save") {
            driver.click("Don't save");
        }
        driver.key(Modifiers::NONE, Key::Home);
        driver.wait_for_bake();
        driver.harness.render().unwrap();
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        megabytes.push(pages.split(' ').nth(1).unwrap().parse::<f32>().unwrap() * 4096.0 / 1e6);
    }
    println!("{megabytes:?}");
    // Shaders that are first needed late, and the allocator's slack, come to some tens of megabytes.
    assert!(megabytes[3] - megabytes[1] < 100.0, "{megabytes:?}");
}
