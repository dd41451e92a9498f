//! Whatever goes wrong, there is a message, the edits are kept, and the app goes on.

use std::sync::mpsc::channel;

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::NodeT;
use sixway::gpu::Gpu;

use super::driver::{Driver, folder, shared_gpu};

#[test]
fn broken_files_are_explained_and_change_nothing() {
    let folder = folder();
    let home = folder.path().join("home");
    std::fs::create_dir_all(home.join("autosave")).unwrap();
    std::fs::write(home.join("settings.ron"), b"(recent: [\xff").unwrap();
    std::fs::write(home.join("autosave/lost.ron"), "(name: \"half").unwrap();
    let mut driver = Driver::start_in(folder, shared_gpu(), 0.25);
    assert!(driver.shows("were reset") && driver.shows("autosave is damaged"));
    assert!(home.join("autosave/lost.damaged").exists());

    driver.enter("Seed", "5");
    std::fs::write(driver.path("typo.ron"), "(\n  resolutoin: 32)").unwrap();
    driver.drop_file("typo.ron");
    assert!(driver.shows("line 2") && driver.shows("Did you mean `resolution`?"));

    driver.click("Emitter");
    driver.click("Shape");
    driver.click("Mesh");
    driver.enter("Path", driver.path("gone.obj").to_str().unwrap());
    driver.wait_for("gone.obj");
    (0..2).for_each(|_| driver.click("Undo"));
    driver.wait_for_bake();
    assert!(!driver.shows("Try again"));
    assert_eq!(driver.app().preset().seed, 5);
}

#[test]
fn unsaved_work_is_recovered_after_a_crash() {
    let mut crashed = Driver::start();
    crashed.enter("Seed", "42");
    let (folder, edited) = (crashed.folder.clone(), crashed.app().preset().clone());
    drop(crashed);

    let mut driver = Driver::start_in(folder.clone(), shared_gpu(), 0.25);
    driver.click("Recover");
    assert_eq!(driver.app().preset(), &edited);
    assert!(driver.shows("Unsaved changes"));
    driver.key(Modifiers::COMMAND, Key::S);
    drop(driver);
    assert_eq!(folder.path().join("home/autosave").read_dir().unwrap().count(), 0);
}

#[test]
fn a_lost_device_is_opened_again() {
    let (opened, devices) = channel();
    let shared = shared_gpu();
    let first = std::sync::Once::new();
    let open = move || {
        let mut doomed = None;
        first.call_once(|| doomed = Some(Gpu::open().inspect(|gpu| opened.send(gpu.clone()).unwrap())));
        doomed.unwrap_or_else(&shared)
    };
    let mut driver = Driver::start_in(folder(), Box::new(open), 0.25);
    devices.recv().unwrap().device.destroy();
    driver.enter("Seed", "3");
    // The loss strikes either the first bake or this one. An edit, too, tries again.
    driver.wait_until("an end", |driver| driver.shows("device was lost") || driver.shows("Ready"));
    if driver.shows("device was lost") {
        driver.click("Try again");
    }
    driver.wait_for_bake();
    assert_eq!(driver.app().preset().seed, 3);
}

#[test]
fn a_cancelled_export_writes_nothing_and_one_key_exports_again() {
    let mut driver = Driver::start();
    driver.click("Source");
    driver.enter("Warm up", "120");
    driver.click("Export");
    driver.choose_place("out", "puff");
    driver.click("Export files");
    driver.click("Stop");
    driver.wait_for("Export files");
    driver.click("Cancel");
    assert!(!driver.path("out").exists());

    driver.click("Undo");
    driver.key(Modifiers::COMMAND, Key::E);
    driver.wait_for("Exported");
    assert!(driver.path("out/puff_A.png").exists());
}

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

/// It runs alone in a second process, where the memory in use is its own.
#[cfg(target_os = "linux")]
#[test]
fn a_thousand_random_edits_leave_no_panic_and_no_growth() {
    const ALONE: &str = "SIXWAY_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let name = "app::faults::a_thousand_random_edits_leave_no_panic_and_no_growth";
        let (report, _) = crate::program::expect_status(alone.env(ALONE, "").args(["--exact", name, "--nocapture"]), 0);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let (mut driver, mut random) = (Driver::start_in(folder(), shared_gpu(), 0.1), fastrand::Rng::with_seed(7));
    let mut megabytes = Vec::new();
    for _ in 0..4 {
        for _ in 0..250 {
            if random.u8(..5) == 0 {
                driver.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z);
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
