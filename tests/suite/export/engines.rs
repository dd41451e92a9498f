//! The files that go beside the sheets.

use std::fs;

use glam::Vec2;
use sixway::export::Setting;
use sixway::preset::Preset;

use super::effects::{cells, fireball};
use super::{contents, export, measure, pack, preset, write};
use crate::program::read_json;

#[test]
fn a_meta_has_the_right_settings_and_keeps_its_guid_and_the_users_edits() {
    let (small, folder) = (cells((3, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let meta = |image: &str| fs::read_to_string(folder.path().join(format!("x_{image}.png.meta"))).unwrap();
    export(&small, Some(&measure(&small)), "", folder.path());
    for line in [
        "sRGBTexture: 1",
        "alphaIsTransparency: 0",
        "nPOTScale: 0",
        "maxTextureSize: 64",
        "textureCompression: 2",
        "wrapU: 0",
    ] {
        assert!(meta("B").contains(line), "{line}");
    }
    assert!(meta("motion").contains("sRGBTexture: 0") && meta("motion").contains("textureCompression: 0"));
    assert!(meta("ramp").contains("wrapU: 1"));
    let guid = |image| meta(image).lines().nth(1).unwrap().strip_prefix("guid: ").unwrap().to_owned();
    assert!(guid("A").len() == 32 && guid("A") != guid("B"));

    let android = "  - serializedVersion: 3\n    buildTarget: Android\n    maxTextureSize: 32\n    overridden: 1\n";
    let edited = (meta("A").replace("aniso: 1", "aniso: 8") + android).replace('\n', "\r\n");
    fs::write(folder.path().join("x_A.png.meta"), &edited).unwrap();
    export(&cells((3, 1), 32, false, &fireball), None, "transfer: Linear", folder.path());
    assert_eq!(meta("A"), edited.replace("sRGBTexture: 1", "sRGBTexture: 0").replace("Size: 64", "Size: 128"));
}

#[test]
fn unitys_values_are_returned_and_saved_with_the_preset() {
    let (mut smoke, folder) = (cells((2, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let preset = preset("alpha: Premultiplied");
    let exported = write(&pack(&smoke, Some(&measure(&smoke)), &preset), &preset, folder.path(), "x").unwrap();
    let value = |settings: &[Setting], name| settings.iter().find(|found| found.name == name).unwrap().value.clone();
    let expected = [
        ("Blend Mode", "Alpha Premultiplied"),
        ("Flip Book Size", "2 x 1"),
        ("Size (m)", "2, 2"),
        ("Pivot", "0, -0.5"),
        ("Frame Rate", "30"),
    ];
    for (name, expected) in expected {
        assert_eq!(value(&exported.settings, name), expected);
    }
    let scale = value(&exported.settings, "Motion Vector Scale").parse::<f64>().unwrap();
    // Four significant digits.
    assert!((scale / read_json(&exported.manifest)["motion_scale"].as_f64().unwrap() - 1.0).abs() < 1e-3);
    let gradient = value(&exported.settings, "Emissive Gradient");
    assert!(gradient.starts_with("0.0%: 0, 0, 0\n") && gradient.lines().count() == 8, "{gradient}");
    assert!(
        fs::read_to_string(folder.path().join("x.unity.txt")).unwrap().ends_with(&Setting::table(&exported.settings))
    );
    assert_eq!(Preset::load(&folder.path().join("x.sixway.ron")).unwrap(), preset);

    smoke.cells[0].window.size = Vec2::ONE;
    smoke.timing.times[1] = 0.5 / 30.0;
    let curves = write(&pack(&smoke, None, &preset), &preset, folder.path(), "x").unwrap().settings;
    assert_eq!(value(&curves, "Size over life (m)"), "0.0000: 1, 1\n0.2500: 2, 2");
    assert_eq!(value(&curves, "Pivot over life"), "0.0000: 0, -1\n0.2500: 0, -0.5");
    assert_eq!(value(&curves, "Tex Index over life"), "0.0000: 0\n0.2500: 1");
}

#[test]
fn a_time_curve_is_listed_with_few_keys_that_stay_within_half_a_frame() {
    let (mut smoke, folder) = (cells((8, 8), 8, false, &fireball), tempfile::tempdir().unwrap());
    let (duration, share) = (smoke.timing.duration(), |frame: usize| (frame as f32 / 64.0).powi(2));
    smoke.timing.times = (0..64).map(|frame| share(frame) * duration).collect();
    let settings = write(&pack(&smoke, None, &preset("")), &preset(""), folder.path(), "x").unwrap().settings;
    let curve = &settings.iter().find(|found| found.name == "Tex Index over life").unwrap().value;
    let key = |line: &str| <[&str; 2]>::from(line.split_once(": ").unwrap()).map(|word| word.parse::<f32>().unwrap());
    let keys: Vec<_> = curve.lines().map(key).collect();
    assert!(keys.len() <= 12 && keys[0][1] == 0.0 && keys[keys.len() - 1][1] == 63.0, "{curve}");
    for [[start, first], [end, last]] in keys.array_windows().copied() {
        for frame in first as usize..=last as usize {
            let played = first + (last - first) * (share(frame) - start) / (end - start);
            assert!((played - frame as f32).abs() < 0.5, "frame {frame}: {curve}");
        }
    }
}

#[test]
fn godot_and_three_share_one_shading_text_and_refuse_what_it_cannot_read() {
    let (smoke, folder) = (cells((2, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let text = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    export(&smoke, None, "engine: Godot", folder.path());
    export(&smoke, None, "engine: Three", folder.path());
    let shading = include_str!("../../../assets/engines/sixway.glsl");
    assert!(text("x.gdshader").contains(shading) && text("x.three.js").contains(shading));
    assert!(text("x_B.png.import").contains("process/fix_alpha_border=false"));
    for settings in ["engine: Three, format: Tga", "engine: Godot, layout: RltBbf", "engine: Godot, frames: true"] {
        let error = write(&pack(&smoke, None, &preset("")), &preset(settings), folder.path(), "y").unwrap_err();
        assert!(error.to_string().contains("engine None"), "{error}");
    }
}

#[test]
fn a_name_stays_text_in_every_file() {
    let stem =
        if cfg!(windows) { "it's `${煙}` @ramp@ #### &" } else { "it's \"`${煙}`\" @ramp@ #### <!--<script> &" };
    let (smoke, folder) = (cells((2, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let text = |suffix: &str| fs::read_to_string(folder.path().join(format!("{stem}{suffix}"))).unwrap();
    for settings in ["engine: Three", "frames: true"] {
        let preset = preset(settings);
        let manifest = write(&pack(&smoke, None, &preset), &preset, folder.path(), stem).unwrap().manifest;
        assert_eq!(sixway::import::from_manifest(&manifest).unwrap().frames(), 2);
    }
    let literal = |text: String, after: &str| {
        let start = text.split_once(after).unwrap().1.to_owned();
        serde_json::Deserializer::from_str(&start).into_iter::<serde_json::Value>().next().unwrap().unwrap()
    };
    assert_eq!(literal(text(".html"), "document.title = "), stem);
    assert_eq!(literal(text(".three.js"), "const manifest = ")["files"]["a"], format!("{stem}_A.png"));
    assert!(!text(".html").contains("<!--"));

    let (godot, unquoted) = (preset("engine: Godot"), stem.replace('"', ""));
    write(&pack(&smoke, None, &godot), &godot, folder.path(), &unquoted).unwrap();
    let material = fs::read_to_string(folder.path().join(format!("{unquoted}.tres"))).unwrap();
    assert_eq!(literal(material, "type=\"Texture2D\" path="), format!("./{unquoted}_A.png"));

    let before = contents(folder.path());
    for stem in ["", "../up", "a\\b", "a\"b", "two\nlines", &"long".repeat(100)] {
        assert!(write(&pack(&smoke, None, &godot), &godot, folder.path(), stem).is_err(), "{stem}");
    }
    assert_eq!(contents(folder.path()), before);
}
