//! Unreal's editor script. `scripts/check_unreal.py` runs it against a model of Unreal's API.

use super::preset;
use super::replacing::Folder;

fn line<'a>(script: &'a str, start: &str) -> &'a str {
    script.lines().find_map(|line| line.trim().strip_prefix(start)).unwrap_or_else(|| panic!("no {start}"))
}

#[test]
fn each_format_is_imported_so_that_it_is_decoded_once() {
    let cases = [
        ("format: Tga", "tga\", True", "TC_BC7", "false;"),
        ("transfer: Linear", "png\", False", "TC_BC7", "false;"),
        ("format: Png16", "png\", False", "TC_BC7", "true;"),
        ("format: Exr", "exr\", False", "TC_HDR", "false;"),
    ];
    for (settings, file, compression, shader_decodes) in cases {
        let script = Folder::with(&format!("engine: Unreal, {settings}")).text("x.unreal.py");
        let expected = format!("\"x_B.{file}, unreal.TextureCompressionSettings.{compression}),");
        assert_eq!(line(&script, "Sheet(\"LightmapB\", "), expected);
        assert_eq!(line(&script, "bool decodes = "), shader_decodes);
    }
    for settings in ["format: Dds", "frames: true", "layout: TlrbFb"] {
        let error = Folder::with("").try_export("x", 2, &preset(&format!("engine: Unreal, {settings}"))).unwrap_err();
        assert!(error.to_string().contains("engine None"), "{error}");
    }
}

#[test]
fn an_export_keeps_its_id_and_another_has_its_own() {
    let [folder, other] = [(); 2].map(|()| Folder::with("engine: Unreal"));
    let id = |folder: &Folder| line(&folder.text("x.unreal.py"), "EXPORT_ID = ").to_owned();
    let first = id(&folder);
    folder.edit("x.unreal.py", "/Game/Sixway", "/Game/Mine");
    assert_eq!(folder.export(2, "engine: Unreal, format: Tga"), ["x.unreal.py.kept~"]);
    assert!(id(&folder) == first && id(&other) != first);
}

#[test]
fn a_name_stays_text_in_the_script_and_the_next_step_names_the_mesh() {
    let (folder, stem) = (Folder::with("engine: None"), "it's {a} @name@ 煙");
    let guidance = folder.try_export(stem, 2, &preset("engine: Unreal")).unwrap().guidance;
    let script = folder.text(&format!("{stem}.unreal.py"));
    assert!(line(&script, "Sheet(\"LightmapA\", ").starts_with(r#""it's {a} @name@ \u7159_A.png", "#));
    assert_eq!(line(&script, "NAME = "), "\"it_s__a___name___\"");
    assert!(guidance.next_step.contains("drag SM_it_s__a___name___ into"), "{guidance:?}");
    assert!(guidance.limits.iter().any(|limit| limit.contains("shadows")));
}
