//! The command line's contract.

use std::path::Path;

use crate::program::{command, expect_status, read_json, sixway};

const TINY: &str = "--resolution 16 --cell 16 --grid 2x2 --quality draft --set sequence.duration=0.3";

fn refusal(folder: &Path, words: &str, status: i32) -> String {
    expect_status(&mut command(folder, words), status).1
}

#[test]
fn a_printed_preset_and_a_resolved_one_bake_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    assert!(sixway(at, "presets").lines().any(|name| name == "fireball"));
    std::fs::write(at.join("mine.RON"), sixway(at, "presets fireball")).unwrap();
    let reports = sixway(at, &format!("bake fireball mine.RON -o out --json --motion {TINY}"));
    sixway(at, "bake out/fireball.sixway.ron -o again");
    for sheet in ["A", "B", "motion"] {
        let bytes = |stem: &str| std::fs::read(at.join(format!("{stem}_{sheet}.png"))).unwrap();
        assert!(
            bytes("out/fireball") == bytes("out/mine") && bytes("out/fireball") == bytes("again/fireball"),
            "{sheet}"
        );
    }

    let report: serde_json::Value = serde_json::from_str(reports.lines().next().unwrap()).unwrap();
    assert!(report["adapter"].is_string() && report["warnings"].is_array() && report["steps"].as_u64() >= Some(9));
    assert!(
        ["startup", "simulate", "bake", "export"].iter().all(|stage| report["seconds"][stage].as_f64() > Some(0.0))
    );
    let manifest = read_json(&at.join("out/fireball.json"));
    assert!(manifest["frames"] == 4 && manifest["looping"] == false && manifest["margin"] == 2, "{manifest}");
    assert!((manifest["fps"].as_f64().unwrap() - 4.0 / 0.3).abs() < 1e-3);
}

#[test]
fn one_failure_does_not_stop_the_other_inputs_or_seeds() {
    let folder = tempfile::tempdir().unwrap();
    let said = refusal(folder.path(), &format!("bake gone.ron fireball -o . --seed 3..4 {TINY}"), 1);
    assert!(said.contains("gone.ron") && said.contains("1 of 3"), "{said}");
    let [third, fourth] =
        [3, 4].map(|seed| std::fs::read(folder.path().join(format!("fireball_{seed}_A.png"))).unwrap());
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
        ("bake chimney -o out --extinction NaN", 2, "look.extinction is NaN"),
        ("bake chimney -o out --resolution 5000", 2, "from 8 to 1024"),
        ("bake chimney -o out --set look.albdo=1", 2, "Did you mean `albedo`"),
        ("bake chimney chimney -o out", 2, "both be written"),
        ("bake chimney -o out --cell 4096", 1, "2048x2048 would fit"),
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

#[cfg(unix)]
#[test]
fn ctrl_c_stops_at_once_and_leaves_the_earlier_files() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    sixway(at, "simulate fireball -o . --resolution 16 --frames 3 --set sequence.duration=0.2");
    sixway(at, "simulate fireball -o . --resolution 16 --frames 2 --set sequence.duration=0.2");
    let files = || {
        let paths = std::fs::read_dir(at).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (std::fs::read(&path).unwrap(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = files();
    assert_eq!(before.len(), 2, "the longer sequence's last file would be read back too");

    let mut long = command(at, "simulate fireball -o . --resolution 24 --frames 9000 --set sequence.duration=600")
        .spawn()
        .unwrap();
    while std::fs::read_dir(at).unwrap().count() == before.len() {
        assert!(long.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", long.id())]).status().unwrap();
    assert_eq!(long.wait().unwrap().code(), Some(1));
    assert!(files() == before);
}
