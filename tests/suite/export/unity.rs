//! Unity's prefab, material, shader and mesh. `scripts/check_unity_*.py` compare them with Unity's own files.

use std::collections::BTreeSet;
use std::fs;

use glam::{Vec2, Vec3};
use sixway::flipbook::Cutout;
use sixway::preset::Preset;

use super::effects::{cells, fireball, orbit};
use super::replacing::Folder;
use super::{contents, measure, pack, preset, write};
use crate::program::read_json;

const MESH: &str = "x_sixway_cutout.asset";

/// What follows the last of these keys, each of which is looked for after the one before.
fn value(text: &str, keys: &[&str]) -> String {
    let after = |rest, key| str::split_once(rest, &format!(" {key}:")).unwrap_or_else(|| panic!("no {key}")).1;
    keys.iter().fold(text, after).lines().next().unwrap().trim().to_owned()
}

fn guid(folder: &Folder, name: &str) -> String {
    folder.text(&format!("{name}.meta")).lines().nth(1).unwrap().strip_prefix("guid: ").unwrap().to_owned()
}

fn guids(folder: &Folder) -> BTreeSet<String> {
    contents(&folder.path("")).keys().filter_map(|name| Some(guid(folder, name.strip_suffix(".meta")?))).collect()
}

#[test]
fn the_prefab_leads_to_every_asset_and_no_other_export_shares_a_guid() {
    let (folder, smoke, preset) = (Folder::with("engine: None"), cells((2, 1), 16, false, &fireball), preset(""));
    let export = || write(&pack(&smoke, Some(&measure(&smoke)), &preset), &preset, &folder.path(""), "x").unwrap();
    assert_eq!(export().guidance.next_step, "In Unity, drag x.prefab into the scene.");
    let (prefab, material) = (folder.text("x.prefab"), folder.text("x.mat"));
    let reference =
        |id: u32, name: &str, kind: u8| format!("{{fileID: {id}, guid: {}, type: {kind}}}", guid(&folder, name));
    assert!(prefab.contains(&format!("m_Materials:\n  - {}\n", reference(2_100_000, "x.mat", 2))));
    assert_eq!(value(&prefab, &["m_Mesh"]), reference(4_300_000, MESH, 2));
    assert_eq!(value(&material, &["m_Shader"]), reference(4_800_000, "x.shader", 3));
    for (property, sheet) in [("_SixwayA", "x_A.png"), ("_SixwayB", "x_B.png"), ("_SixwayMotion", "x_motion.png")] {
        assert_eq!(value(&material, &[property, "m_Texture"]), reference(2_800_000, sheet, 3));
    }
    assert_eq!(value(&material, &["_SixwayEmission", "m_Texture"]), "{fileID: 0}");

    let before = contents(&folder.path(""));
    assert!(export().kept.is_empty() && contents(&folder.path("")) == before);
    let other = Folder::with("");
    assert!(guids(&folder).len() == 8 && guids(&folder).is_disjoint(&guids(&other)));
    let name =
        |folder: &Folder| folder.text("x.shader").lines().find(|line| line.starts_with("Shader")).map(str::to_owned);
    assert_ne!(name(&folder), name(&other));
}

#[test]
fn the_material_sets_just_the_properties_that_the_shader_has() {
    let (folder, mut tinted) = (Folder::with(""), preset(""));
    tinted.set("material", "(colour: (0.214041, 0, 1), absorption: None, emission: 3)").unwrap();
    folder.try_export("x", 2, &tinted).unwrap();
    let (shader, material) = (folder.text("x.shader"), folder.text("x.mat"));
    let (properties, code) = shader.split_once("HLSLINCLUDE").unwrap();
    let declared: BTreeSet<&str> = properties.split_whitespace().filter(|word| word.starts_with('_')).collect();
    let set = material.lines().filter_map(|line| line.strip_prefix("    - ")?.split(':').next());
    assert_eq!(declared, set.collect());
    assert!(declared.iter().all(|property| code.contains(&format!(" {property};"))));
    // Unity stores a colour as sRGB.
    let red: f32 = value(&material, &["_Color"]).split([' ', ',']).nth(1).unwrap().parse().unwrap();
    assert!((red - 0.5).abs() < 1e-4, "{red}");
    assert_eq!(["_UseAbsorption", "_FireStrength"].map(|key| value(&material, &[key])), ["0", "3"]);
}

#[test]
fn a_particle_lasts_as_long_as_the_clip_and_its_square_holds_every_card() {
    for (smoke, ring_buffer) in [(cells((3, 1), 16, false, &fireball), "0"), (cells((3, 2), 16, true, &orbit), "2")] {
        let (folder, preset) = (Folder::with("engine: None"), preset(""));
        let flipbook = pack(&smoke, None, &preset);
        write(&flipbook, &preset, &folder.path(""), "x").unwrap();
        let prefab = folder.text("x.prefab");
        let number = |key| value(&prefab, &[key, "scalar"]).parse::<f32>().unwrap();
        assert_eq!(number("startLifetime"), flipbook.clips.first().timing.duration());
        assert_eq!(value(&prefab, &["ringBufferMode"]), ring_buffer);
        let reaches = flipbook.clips.cards().map(|card| (card.offset.abs() + card.size / 2.0).length());
        assert!((2.0..2.2).contains(&(number("startSize") / reaches.fold(0.0, f32::max))));
        assert!(folder.text("x.shader").contains(&format!("SPRITE_TRUE_SIZE {:?}\n", number("startSize"))));
    }
}

#[test]
fn the_mesh_is_the_cut_out_and_faces_the_camera() {
    let (folder, preset) = (Folder::with("engine: None"), preset(""));
    let mut flipbook = pack(&cells((2, 1), 48, false, &fireball), None, &preset);
    flipbook.cutout = Cutout::of(&flipbook, Some(7));
    write(&flipbook, &preset, &folder.path(""), "x").unwrap();
    let mesh = folder.text(MESH);
    let bytes = |key| {
        let hex = value(&mesh, &[key]);
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect::<Vec<_>>()
    };
    let vertices: Vec<[f32; 12]> = bytemuck::pod_collect_to_vec(&bytes("_typelessdata"));
    let triangles: Vec<[u16; 3]> = bytemuck::pod_collect_to_vec(&bytes("m_IndexBuffer"));
    let corners: Vec<Vec2> = serde_json::from_value(read_json(&folder.path("x.json"))["cutout"].clone()).unwrap();
    let counts = [corners.len(), 3 * (corners.len() - 2), 48 * corners.len()].map(|count| count.to_string());
    assert_eq!(["m_VertexCount", "indexCount", "m_DataSize"].map(|key| value(&mesh, &[key])), counts);
    assert!(corners.len() > 4 && vertices.len() == corners.len() && triangles.len() == corners.len() - 2);
    for (vertex, corner) in vertices.iter().zip(corners) {
        let uv = Vec2::from_slice(&vertex[10..]);
        assert!(uv.abs_diff_eq(Vec2::new(corner.x, 1.0 - corner.y), 1e-6));
        assert_eq!(Vec3::from_slice(vertex), (uv - 0.5).extend(0.0));
    }
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| Vec3::from_slice(&vertices[usize::from(index)]));
        assert!((b - a).cross(c - a).dot(Vec3::from_slice(&vertices[0][3..])) > 0.0);
    }
}

/// As Unity saves it after its user has added a second Particle System, whose id sorts first, and changed ours.
fn saved_by_unity(folder: &Folder) -> String {
    let second = "--- !u!198 &12\nParticleSystem:\n  lengthInSec: 7\n  ringBufferMode: 1\n--- !u!198 &";
    let prefab = folder.text("x.prefab").replace("--- !u!198 &", second).replace(", type: 2}", ",\n    type: 2}");
    prefab.replace("m_CastShadows: 1", "m_CastShadows: 2").replace("looping: 0", "looping: 1").replace('\n', "\r\n")
}

#[test]
fn a_second_export_keeps_edits_and_sets_what_it_changes() {
    let folder = Folder::with("");
    let saved = saved_by_unity(&folder);
    fs::write(folder.path("x.prefab"), &saved).unwrap();
    folder.edit("x.mat", "_Absorption: 0.5", "_Absorption: 0.25");
    let (material, ids) = (folder.text("x.mat"), guids(&folder));
    assert_eq!(folder.export(3, ""), [""; 0]);
    assert!(folder.text("x.prefab") == saved && folder.text("x.mat") == material && guids(&folder) == ids);

    assert_eq!(folder.export(6, "format: Tga"), [""; 0]);
    let longer = saved.replace("Sec: 0.1\r", "Sec: 0.2\r").replace(" scalar: 0.1\r", " scalar: 0.2\r");
    assert!(longer != saved && folder.text("x.prefab") == longer, "{}", folder.text("x.prefab"));
    assert!(folder.text("x.mat").contains(&guid(&folder, "x_A.tga")));
    assert_eq!(value(&folder.text("x.mat"), &["_Absorption"]), "0.25");
}

#[test]
fn an_edit_that_is_overruled_or_cannot_be_merged_is_kept_aside() {
    let folder = Folder::with("");
    let ids = guids(&folder);
    folder.edit("x.prefab", " scalar: 0.1\n", " scalar: 9\n");
    folder.edit("x.shader", "Cull Off", "Cull Back");
    assert_eq!(folder.export(6, ""), ["x.prefab.kept~", "x.shader.kept~"]);
    assert_eq!(value(&folder.text("x.prefab"), &["startLifetime", "scalar"]), "0.2");

    let fresh = ["x.mat", "x.prefab"].map(|name| folder.text(name));
    folder.edit("x.mat", "  m_Shader", "<<<<<<< HEAD\n  m_Shader");
    // As a project that serializes in binary holds it.
    fs::write(folder.path("x.prefab"), [0, 0, 1, 0xff, b'{']).unwrap();
    assert_eq!(folder.export(6, ""), ["x.mat.kept~", "x.prefab.kept-2~"]);
    assert!(["x.mat", "x.prefab"].map(|name| folder.text(name)) == fresh && guids(&folder) == ids);
}

#[test]
fn someone_elses_prefab_stops_the_export_unless_it_is_for_a_vfx_graph() {
    let folder = Folder::with("unity_target: VfxGraph");
    let theirs = [("x.prefab", "%YAML 1.1\n"), ("x.prefab.meta", "guid: 0123456789abcdef0123456789abcdef\n")];
    for (name, text) in theirs {
        fs::write(folder.path(name), text).unwrap();
    }
    assert!(folder.try_export("x", 3, &preset("")).unwrap_err().to_string().contains("did not write x.prefab in"));
    folder.lose_record();
    folder.export(3, "unity_target: VfxGraph");
    assert!(theirs.iter().all(|(name, text)| folder.text(name) == *text) && !folder.path("x.mat").exists());
}

#[test]
fn sheets_that_the_shader_cannot_read_get_no_prefab_and_say_why() {
    for settings in ["frames: true", "layout: RltBbf", "format: Dds"] {
        let folder = Folder::with("");
        let guidance = folder.try_export("x", 2, &preset(settings)).unwrap().guidance;
        assert!(guidance.next_step.contains("VFX Graph") && guidance.limits[0].contains("no prefab"), "{guidance:?}");
        assert!(!folder.path("x.prefab").exists() && !folder.path("x.mat.meta").exists());
    }
}

#[test]
fn a_name_stays_text_in_unitys_assets() {
    let (folder, stem) = (Folder::with("engine: None"), "a #'{b}' @name@ 煙\u{2028}🔥");
    folder.try_export(stem, 2, &Preset::default()).unwrap();
    let text = |suffix: &str| folder.text(&format!("{stem}{suffix}"));
    for suffix in [".prefab", ".mat"] {
        assert_eq!(value(&text(suffix), &["m_Name"]), r#""a #'{b}' @name@ \u7159\u2028\U0001F525""#);
    }
    assert!(text(".shader").contains("\nShader \"sixway/a____b____name_____ "));
}

/// Only there does `scripts/test` install the compiler. Each pipeline's passes need Unity's libraries.
#[cfg(target_os = "linux")]
#[test]
fn what_all_passes_share_compiles_and_a_fault_in_it_would_not() {
    const ENTRY: &str = "float4 main(SpriteStreams streams) : SV_Target {
        SpriteVaryings sprite = sprite_corner(streams, (float4x4)1, (float4x4)1, sprite_middle(streams, (float4x4)1), false);
        SixwaySmoke smoke = sprite_smoke(sprite);
        sprite_dither(sprite, streams.position.xy);
        float3 lights = sprite_direct(sprite, smoke, streams.normal, 1) + sprite_ambient(sprite, smoke, 1, 1, 1);
        return sprite_to_target(sixway_composed(smoke, lights) * sprite_soft(sprite, 2, 1));
    }";
    let folder = Folder::with("engine: None");
    let compiles = |source: &str| {
        fs::write(folder.path("shared.frag"), [source, ENTRY].concat()).unwrap();
        let mut compiler = std::process::Command::new("glslangValidator");
        compiler.args(["-D", "-V", "-e", "main", "--amb", "--aml", "shared.frag"]).current_dir(folder.path(""));
        let output = compiler.output().expect("glslangValidator must be installed");
        output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let mut mapped = preset("extras: (emission: true), alpha: Premultiplied");
    mapped.set("material", "(emission_mode: Map(), mipmaps: false)").unwrap();
    for (preset, loops, colour_space) in [(preset(""), false, ""), (mapped, true, "#define UNITY_COLORSPACE_GAMMA")] {
        let smoke = cells((2, 1), 16, loops, &fireball);
        write(&pack(&smoke, loops.then(|| measure(&smoke)).as_ref(), &preset), &preset, &folder.path(""), "x").unwrap();
        let shader = folder.text("x.shader");
        let shared =
            [colour_space, shader.split_once("HLSLINCLUDE").unwrap().1.split_once("ENDHLSL").unwrap().0].concat();
        assert_eq!(compiles(&shared), Ok(()));
        assert!(compiles(&shared.replace("float emission;", "")).is_err());
    }
}
