//! The files that go beside the sheets.

use std::collections::BTreeMap;
use std::fs;

use glam::Vec2;
use sixway::export::UnitySetting;
use sixway::flipbook::Cells;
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
    let edited = (meta("A").replace("aniso: 2", "aniso: 8") + android).replace('\n', "\r\n");
    fs::write(folder.path().join("x_A.png.meta"), &edited).unwrap();
    export(&cells((3, 1), 32, false, &fireball), None, "transfer: Linear", folder.path());
    assert_eq!(meta("A"), edited.replace("sRGBTexture: 1", "sRGBTexture: 0").replace("Size: 64", "Size: 128"));
}

#[test]
fn unitys_values_are_returned_and_saved_with_the_preset() {
    let (mut smoke, folder) = (cells((2, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let preset = preset("alpha: Premultiplied");
    let exported = write(&pack(&smoke, Some(&measure(&smoke)), &preset), &preset, folder.path(), "x").unwrap();
    let value =
        |settings: &[UnitySetting], name| settings.iter().find(|found| found.name == name).unwrap().value.clone();
    let expected = [
        ("Blend Mode", "Alpha Premultiplied"),
        ("Flip Book Size", "2 x 1"),
        ("Uv Mode", "Flipbook"),
        ("Flipbook Motion Vectors", "on"),
        ("Uv Mode, without those two", "Flipbook Motion Blend"),
        ("Use Color Absorption", "on"),
        ("Absorption Strength", "0.5"),
        ("Use Exposure Weight (HDRP)", "on"),
        ("Exposure Weight (HDRP)", "0"),
        ("Orient", "Face Camera Plane"),
        ("Set Color", "1, 1, 1"),
        ("Set Size", "1"),
        ("Set Scale", "2, 2, 1"),
        ("Set Pivot", "0, -0.5, 0"),
        ("Set Lifetime (Initialize)", "0.06667"),
        ("Set Tex Index over Life", "0.0000: 0\n0.5000: 1"),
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
        fs::read_to_string(folder.path().join("x.unity.txt"))
            .unwrap()
            .ends_with(&UnitySetting::table(&exported.settings))
    );
    assert_eq!(Preset::load(&folder.path().join("x.sixway.ron")).unwrap(), preset);

    smoke.clips[0].cells[0].window.size = Vec2::ONE;
    smoke.clips[0].timing.times[1] = 0.5 / 30.0;
    let curves = write(&pack(&smoke, None, &preset), &preset, folder.path(), "x").unwrap().settings;
    assert_eq!(value(&curves, "Set Scale XY over Life"), "0.0000: 1, 1\n0.2500: 2, 2");
    assert_eq!(value(&curves, "Set Pivot XY over Life"), "0.0000: 0, -1\n0.2500: 0, -0.5");
    assert_eq!(value(&curves, "Set Tex Index over Life"), "0.0000: 0\n0.2500: 1");
}

/// Unity's values by name, for a preset with these fields.
fn unity_values(smoke: &Cells, fields: &str) -> BTreeMap<&'static str, String> {
    let folder = tempfile::tempdir().unwrap();
    let preset = Preset::from_text(&format!("({fields})"), folder.path()).unwrap();
    let settings = write(&pack(smoke, None, &preset), &preset, folder.path(), "x").unwrap().settings;
    settings.into_iter().map(|setting| (setting.name, setting.value)).collect()
}

#[test]
fn only_a_loop_that_fills_its_grid_is_played_at_a_frame_rate() {
    let mut smoke = cells((3, 1), 16, true, &fireball);
    assert_eq!(unity_values(&smoke, "")["Flipbook Player (Update)"], "Frame Rate 30");
    assert!(unity_values(&smoke, "export: (format: Dds)")["Note"].contains("upside down"));
    smoke.grid = glam::UVec2::new(2, 2);
    let values = unity_values(&smoke, "");
    assert_eq!(values["Set Tex Index over Life"], "0.0000: 0\n0.6667: 2");
    assert!(!values.contains_key("Flipbook Player (Update)") && !values.contains_key("Note"));
}

#[test]
fn remaps_and_gradients_are_listed_as_unity_takes_them() {
    let smoke = cells((2, 1), 16, false, &fireball);
    let material = |fields: &str| unity_values(&smoke, &format!("material: ({fields})"));
    let values = material("lightmap_remap: (shape: Contrast(intensity: 2, pivot: 0.3), range_out: (0.1, 2))");
    let names = ["Lightmap Remap Mode", "Contrast Intensity", "Contrast Pivot", "Remap From", "Remap To"];
    assert_eq!(names.map(|name| &values[name]), ["Parametric Contrast", "2", "0.3", "0, 1", "0.1, 2"]);
    let values = material("lightmap_remap: (shape: Curve(curve: [(0, 0), (1, 2)])), alpha_remap: [(0.5, 0), (1, 1)]");
    assert_eq!(values["Light Remap Curve"], "0.0000: 0\n1.0000: 2");
    assert_eq!(values["Alpha Remap"], "0.0000: 0\n0.5000: 0\n1.0000: 1");

    let own = |keys: &str, scale: f32| {
        material(&format!("emission_mode: Gradient(gradient: [{keys}], channel_scale: {scale})"))
    };
    let two_keys = "(0, (0, 0, 0)), (1, (4, 2, 1))";
    assert_eq!(own(two_keys, 0.5)["Emissive Channel Scale"], "0.5");
    let scaled = own(two_keys, 4.0);
    assert_eq!(scaled["Emissive Gradient"], "0.0%: 0, 0, 0\n25.0%: 4, 2, 1");
    assert_eq!(scaled["Use Emissive Channel Scale"], "off");
    let eleven_keys: String =
        (0..=10).map(|key| format!("({}, ({}, 0, 0)),", f64::from(key) / 10.0, u8::from(key == 3))).collect();
    let fewer = &own(&eleven_keys, 1.0)["Emissive Gradient"];
    assert!(fewer.lines().count() == 8 && fewer.contains("20.0%: 0, 0, 0\n30.0%: 1, 0, 0\n40.0%: 0, 0, 0"), "{fewer}");
}

#[test]
fn a_time_curve_is_listed_with_few_keys_that_stay_within_half_a_frame() {
    let (mut smoke, folder) = (cells((8, 8), 8, false, &fireball), tempfile::tempdir().unwrap());
    let (duration, share) = (smoke.clips[0].timing.duration(), |frame: usize| (frame as f32 / 64.0).powi(2));
    smoke.clips[0].timing.times = (0..64).map(|frame| share(frame) * duration).collect();
    let settings = write(&pack(&smoke, None, &preset("")), &preset(""), folder.path(), "x").unwrap().settings;
    let curve = &settings.iter().find(|found| found.name == "Set Tex Index over Life").unwrap().value;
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
    export(&smoke, None, "engine: Three", folder.path());
    let module = text("x.three.js");
    let shading = module.split_once("const library =").unwrap().1.split('`').nth(1).unwrap();
    assert!(shading.contains("vec3 sixway_direct("), "{shading}");
    export(&smoke, None, "engine: Godot", folder.path());
    let shader = text("x.gdshader");
    let (helpers, stages) = shader.split_once("void vertex()").unwrap();
    // Godot before 4.4 refuses that built-in in a helper function.
    assert!(helpers.contains(shading) && !helpers.contains("OUTPUT_IS_SRGB") && stages.contains("OUTPUT_IS_SRGB"));
    assert!(text("x_B.png.import").contains("process/fix_alpha_border=false"));
    for settings in ["engine: Three, format: Tga", "engine: Godot, layout: RltBbf", "engine: Godot, frames: true"] {
        let error = write(&pack(&smoke, None, &preset("")), &preset(settings), folder.path(), "y").unwrap_err();
        assert!(error.to_string().contains("engine None"), "{error}");
    }
}

#[test]
fn the_godot_scene_draws_the_cutout_for_the_effects_life_and_keeps_its_uid() {
    let (smoke, folder) = (cells((3, 1), 32, false, &fireball), tempfile::tempdir().unwrap());
    let (scene, preset) = (folder.path().join("a.b.tscn"), preset("engine: Godot"));
    let manifest = read_json(&write(&pack(&smoke, None, &preset), &preset, folder.path(), "a.b").unwrap().manifest);
    let text = fs::read_to_string(&scene).unwrap();
    let bytes = text.split_once("\"attribute_data\": PackedByteArray(").unwrap().1.split_once(')').unwrap().0;
    let bytes: Vec<u8> = bytes.split(", ").map(|byte| byte.parse::<u8>().unwrap()).collect();
    let corners: Vec<Vec2> = serde_json::from_value(manifest["cutout"].clone()).unwrap();
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, Vec2>(&bytes), corners);
    // The card is 2 m square, and its pivot is at its foot.
    for line in ["lifetime = 0.1\n", "extra_cull_margin = 2.236", "name=\"a_b\"", "path=\"./a.b.tres\""] {
        assert!(text.contains(line), "{line}: {text}");
    }
    let saved = text.replacen("format=3", "format=3 uid=\"uid://b1\"", 1);
    fs::write(&scene, &saved).unwrap();
    write(&pack(&smoke, None, &preset), &preset, folder.path(), "a.b").unwrap();
    assert_eq!(fs::read_to_string(&scene).unwrap(), saved);
}

#[test]
fn a_name_stays_text_in_every_file() {
    let stem =
        if cfg!(windows) { "it's `${煙}` @ramp@ #### &" } else { "it's \"`${煙}`\" @ramp@ #### <!--<script> &" };
    let (smoke, folder) = (cells((2, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    let text = |suffix: &str| fs::read_to_string(folder.path().join(format!("{stem}{suffix}"))).unwrap();
    for settings in ["frames: true", "engine: Three"] {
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
