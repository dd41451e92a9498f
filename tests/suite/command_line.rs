//! The command line's contract.

use crate::program::{command, contents_but_guids, expect_status, folder_with_fire, read_json, refusal, sixway};

#[test]
fn a_printed_preset_is_the_built_in_one() {
    let folder = tempfile::tempdir().unwrap();
    let names = sixway(folder.path(), "presets");
    let name = names.lines().next().unwrap();
    let file = folder.path().join("mine.RON");
    std::fs::write(&file, sixway(folder.path(), &format!("presets {name}"))).unwrap();
    let [printed, built_in] =
        [file.as_path(), name.as_ref()].map(|given| sixway::pipeline::input(given).unwrap().preset);
    assert_eq!(printed, built_in);
}

#[test]
fn a_resolved_preset_bakes_the_same_bytes() {
    let folder = folder_with_fire();
    let at = folder.path();
    let report = sixway(at, "bake fire.ron -o out --json --motion --seed 5 --set flipbook.cell=None");
    let printed = sixway(at, "bake out/fire.sixway.ron -o again");
    assert!(printed.contains("Smoke covers") && printed.contains("\nNote: The prefab is for URP and Built-in."));
    assert!(printed.ends_with("\nNext: In Unity, drag fire.prefab into the scene.\n"), "{printed}");
    let [first, second] = ["out", "again"].map(|name| contents_but_guids(&at.join(name)));
    assert!(first == second && first.contains_key("fire_motion.png"));

    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert!(report["adapter"].is_string() && report["warnings"].is_array() && report["steps"].as_u64() >= Some(9));
    assert!(
        ["startup", "simulate", "bake", "export"].iter().all(|stage| report["seconds"][stage].as_f64() > Some(0.0))
    );
    let manifest = read_json(&at.join("out/fire.json"));
    assert!(manifest["frames"] == 4 && manifest["looping"] == false && manifest["margin"] == 2, "{manifest}");
    assert!((manifest["fps"].as_f64().unwrap() - 4.0 / 0.3).abs() < 1e-3);
}

#[test]
fn one_failure_does_not_stop_the_other_inputs_or_seeds() {
    let folder = folder_with_fire();
    let said = refusal(folder.path(), "bake gone.ron fire.ron -o . --seed 3..4", 1);
    assert!(said.contains("gone.ron") && said.contains("1 of 3"), "{said}");
    let [third, fourth] = [3, 4].map(|seed| std::fs::read(folder.path().join(format!("fire_{seed}_A.png"))).unwrap());
    assert_ne!(third, fourth);
}

#[test]
fn mistakes_name_their_cause_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("broken.ron"), "(\n  look: (albeedo: 1))").unwrap();
    let cases = [
        ("bake chimny -o out", 1, "Did you mean `chimney`"),
        ("bake broken.ron -o out", 1, "broken.ron: line 2"),
        ("bake chimney", 2, "--output"),
        ("bake chimney -o out --grid 8by8", 2, "as in 8x4"),
        ("bake chimney -o out --format jpeg", 2, "png, png16"),
        ("bake chimney -o out --albedo 2", 2, "look.albedo is 2"),
        ("bake chimney -o out --albedo 0,8", 2, "decimal comma"),
        ("bake chimney -o out --set look.albedo=0,8", 2, "decimal comma"),
        ("bake chimney -o out --view 0,1,2,5", 2, "decimal comma"),
        ("bake chimney -o out --unit furlong", 2, "m, cm"),
        ("bake chimney -o out --extinction NaN", 2, "look.extinction is NaN"),
        ("bake chimney -o out --set look.albdo=1", 2, "Did you mean `albedo`"),
        ("bake chimney chimney -o out", 2, "both be written"),
    ];
    for (words, status, cause) in cases {
        let said = refusal(folder.path(), words, status);
        assert!(said.contains(cause), "{words}: {said}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn without_a_driver_the_cure_is_named() {
    let folder = tempfile::tempdir().unwrap();
    // OpenGL is a backend that sixway never uses, so this leaves it none.
    let said = expect_status(command(folder.path(), "bake chimney -o out").env("WGPU_BACKEND", "gl"), 1).1;
    assert!(said.contains("no graphics driver") && said.contains("mesa-vulkan-drivers"), "{said}");
}
