//! How a bake fills its sheet: zoom, the cut-out, the sheet's size, seeds, views and baked remaps.

use std::path::Path;

use glam::{UVec2, Vec2, Vec4};
use serde_json::{Value, json};
use sixway::cell::widen;
use sixway::flipbook::{Card, Flipbook};
use sixway::import;
use sixway::picture::Picture;
use sixway::preset::export::Extra;
use tempfile::TempDir;

use crate::program::{command, contents, expect_status, read_cells, read_codes, read_json, refusal, sixway};

/// A ball of smoke, 0.5 m to the right of the axis, that rises into a column.
const PLUME: &str = "(resolution: 24, sequence: (duration: 0.6, ending: 0), look: (extinction: 8),
    source: Simulation(size: (3, 3, 3), emitters: [(velocity: (0, 3, 0),
        body: (shape: Sphere(radius: 0.3), position: (0.5, 0.6, 0)))]),
    flipbook: (grid: (4, 2), cell: (32, 32), quality: Draft),
    stage: (shadows: (resolution: 256), baking: (resolution: 64, rays: 16)))";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("x.ron"), PLUME).unwrap();
    folder
}

/// Into the folder `out`.
fn bake(at: &Path, out: &str, options: &str) -> Flipbook {
    sixway(at, &format!("bake x.ron -o {out} {options}"));
    import::from_manifest(&at.join(out).join("x.json")).unwrap()
}

fn manifest(at: &Path, out: &str) -> Value {
    read_json(&at.join(out).join("x.json"))
}

/// Of each frame: its opacity summed, in square metres, and the centroid of that, in metres from the pivot.
fn moments(at: &Path, out: &str) -> Vec<(f32, Vec2)> {
    let path = at.join(out).join("x.json");
    let of_cell = |(cell, card): (Picture<Vec4>, Card)| {
        let texel = card.size.element_product() / cell.pixels.len() as f32;
        let places = Picture::from_fn(cell.size, |at| card.point_at((at.as_vec2() + 0.5) / cell.size.as_vec2()));
        let total: f32 = cell.pixels.iter().map(|texel| texel.w).sum();
        (total * texel, cell.zip_map(&places, |texel, place| texel.w * place).pixels.iter().sum::<Vec2>() / total)
    };
    let clips = import::from_manifest(&path).unwrap().clips;
    read_cells(&path, "a").into_iter().zip(clips.cards()).map(of_cell).collect()
}

#[test]
fn zoom_uses_more_texels_for_the_same_smoke_in_the_same_place() {
    let folder = folder();
    let at = folder.path();
    let [fitted, fixed] = ["on", "off"].map(|zoom| bake(at, zoom, &format!("--cell 96 --zoom {zoom}")));
    assert!(fitted.used > 1.5 * fixed.used, "{} against {}", fitted.used, fixed.used);
    let shapes: Vec<f32> = fitted.clips.cards().map(|card| card.size.y / card.size.x).collect();
    assert!(shapes[7] > 1.3 * shapes[0], "{shapes:?}");
    let texel = fixed.clips[0].cards[0].size.x / 96.0;
    for (frame, (own, other)) in moments(at, "on").into_iter().zip(moments(at, "off")).enumerate() {
        let is_same = (own.0 / other.0 - 1.0).abs() < 0.02 && own.1.distance(other.1) < 0.25 * texel;
        assert!(is_same, "frame {frame}: {own:?} against {other:?}, with texels of {texel} m");
    }
}

#[test]
fn zoom_cuts_no_edge_into_haze() {
    // Cards end where the haze has a twentieth of the peak. With no margin, only the feather can take it away.
    let folder = folder();
    bake(folder.path(), "out", "--cell 96 --extinction 0.6 --format png16 --set flipbook.margin=0");
    for (frame, cell) in read_cells(&folder.path().join("out/x.json"), "a").iter().enumerate() {
        let peak = cell.pixels.iter().map(|texel| texel.w).fold(0.0, f32::max);
        let is_ring = |at: UVec2| at.min(95 - at).min_element() == 0;
        let ring = Picture::from_fn(cell.size, |at| if is_ring(at) { cell[at].w } else { 0.0 });
        let most = ring.pixels.into_iter().fold(0.0, f32::max);
        assert!(peak > 0.05 && most < 0.02 * peak, "frame {frame}: {most} of {peak}");
    }
}

#[test]
fn automatic_zoom_is_only_for_our_own_shaders() {
    let folder = folder();
    let cases = [
        ("", true),
        ("--engine godot", true),
        ("--engine none --zoom on", true),
        ("--unity-target vfx-graph", false),
        ("--engine none", false),
        ("--extra lit", false),
        ("--set flipbook.framing=Auto(zoom:false)", false),
    ];
    for (options, zooms) in cases {
        assert_eq!(bake(folder.path(), "out", options).clips[0].zooms(), zooms, "{options}");
    }
    bake(folder.path(), "zoomed", "");
    let warns = |words: &str| expect_status(&mut command(folder.path(), words), 0).1.contains("--zoom off");
    assert!(warns("repack zoomed/x.json -o a --engine none") && !warns("repack zoomed/x.json -o b --engine godot"));
}

#[test]
fn the_cutout_holds_all_that_any_blend_shows_and_its_saving_is_told() {
    let folder = folder();
    let at = folder.path();
    for (options, blending) in [("--zoom on", "MotionVectors"), ("--zoom on", "Fade"), ("--zoom off", "MotionVectors")]
    {
        let told =
            sixway(at, &format!("bake x.ron -o out --motion {options} --set material.frame_blending={blending}"));
        let Flipbook { cutout, clips, .. } = import::from_manifest(&at.join("out/x.json")).unwrap();
        let saving = format!("saves {:.0}% of the overdraw", 100.0 * (1.0 - cutout.area()));
        assert!(told.contains(&saving) && cutout.area() < 0.9, "{told}");
        for (frame, share) in [(0, 0.5), (3, 0.3), (6, 0.8)] {
            sixway(at, &format!("preview out/x.json --sun 0,1,0 --frame {} -o blend.png", frame as f32 + share));
            let (blend, cards) = (read_codes(&at.join("blend.png")), &clips[0].cards[frame..frame + 2]);
            let (shown, quad) = (cards[0].lerp(cards[1], share), Card::enclosing(cards.iter().copied()));
            let is_lost = |at: UVec2| {
                let point = shown.point_at((at.as_vec2() + 0.5) / blend.size.as_vec2());
                blend[at].w > 0.0 && !cutout.contains(quad.uv_of(point))
            };
            assert!(blend.pixels.iter().any(|pixel| pixel.w > 0.5));
            assert!(!Picture::from_fn(blend.size, is_lost).pixels.contains(&true), "{options} {blending} {frame}");
        }
    }
    sixway(at, "repack out/x.json -o four --cutout 4");
    assert_eq!(manifest(at, "four")["cutout"].as_array().unwrap().len(), 4);
    assert_eq!(bake(at, "off", "--cutout off").cutout.area(), 1.0);
    assert!(refusal(at, "bake x.ron -o out --cutout 9", 2).contains("4 to 8"));
}

#[test]
fn the_cells_follow_from_the_sheet() {
    let folder = folder();
    let at = folder.path();
    assert_eq!(bake(at, "out", "--sheet 64").cell_size(), UVec2::new(16, 32));
    sixway(at, "bake out/x.sixway.ron -o again");
    assert_eq!(contents(&at.join("again"))["x_A.png"], contents(&at.join("out"))["x_A.png"]);
    sixway(at, "bake out/x.sixway.ron -o small --cell 12");
    assert_eq!(read_codes(&at.join("small/x_A.png")).size, UVec2::new(48, 24));
    assert!(
        refusal(at, "bake x.ron -o no --sheet 1024 --grid 6x6", 1).contains("a grid of 8x8, or a sheet of 1020x1020")
    );
    assert!(refusal(at, "bake x.ron -o no --sheet 16", 1).contains("from 8 to 4096"));
    assert!(refusal(at, "bake x.ron -o no --sheet 64 --cell 16", 2).contains("--cell"));
    assert!(!at.join("no").exists());
}

#[test]
fn an_atlas_holds_each_seed_as_it_bakes_alone() {
    let folder = folder();
    let at = folder.path();
    bake(at, "atlas", "--seed 3..4 --atlas --view 0,1.5,3");
    let listed = manifest(at, "atlas")["clips"].clone();
    assert_eq!([&listed[0]["first"], &listed[1]["first"], &listed[1]["frames"]], [0, 4, 4]);
    sixway(at, "bake x.ron -o alone --seed 3..4 --grid 4x1 --view 0,1.5,3");
    let alone = ["alone/x_3.json", "alone/x_4.json"].map(|name| read_cells(&at.join(name), "a"));
    assert!(alone[0] != alone[1] && read_cells(&at.join("atlas/x.json"), "a") == alone.concat());

    let clips = bake(at, "framed", "--seed 1..3 --atlas --set look.extinction=None").clips;
    assert!(clips.len() == 3 && clips.iter().all(|clip| clip.frames() == 2 && clip.cards == clips[0].cards));
    assert!(refusal(at, "bake x.ron -o no --seed 1..9 --atlas", 1).contains("9 clips"));
    assert!(refusal(at, "bake x.ron -o no --atlas", 2).contains("--seed"));
}

#[test]
fn views_go_round_one_simulation_and_survive_a_repack() {
    let folder = folder();
    let at = folder.path();
    let steps = |options: &str| -> Value {
        serde_json::from_str::<Value>(&sixway(at, &format!("bake x.ron --json {options}"))).unwrap()["steps"].clone()
    };
    assert_eq!(steps("-o out --views 4 --cell 64"), steps("-o one --grid 2x1"));
    let yaws: Vec<Value> = (0..4).map(|clip| manifest(at, "out")["clips"][clip]["yaw"].clone()).collect();
    assert_eq!(json!(yaws), json!([0.0, 90.0, 180.0, 270.0]));
    for (frames, expected) in moments(at, "out").chunks(2).zip([0.5, 0.0, -0.5, 0.0]) {
        // The plume wanders a little.
        assert!((frames[0].1.x - expected).abs() < 0.1, "{frames:?}");
    }

    let both = bake(at, "both", "--views 2 --seed 1..2 --atlas").clips;
    assert_eq!((both.takes(), both.views()), (2, 2));
    sixway(at, "repack both/x.json -o again --motion --alpha premultiplied");
    assert_eq!(import::from_manifest(&at.join("again/x.json")).unwrap().clips, both);

    let mut uneven = manifest(at, "out");
    uneven["clips"][1]["yaw"] = json!(45);
    std::fs::write(at.join("out/x.json"), uneven.to_string()).unwrap();
    assert!(refusal(at, "repack out/x.json -o no", 1).contains("yaws must rise evenly"));
}

#[test]
fn baked_remaps_look_as_the_material_does_and_are_applied_once() {
    let folder = folder();
    let at = folder.path();
    let remaps = "--zoom off --format exr --set material.lightmap_remap=(shape:Contrast(intensity:1,pivot:0.3)) \
                  --set material.alpha_remap=[(0,0),(1,0.5)]";
    for alpha in ["straight", "premultiplied"] {
        let plain = bake(at, "plain", &format!("{remaps} --alpha {alpha} --extra lit"));
        let baked = bake(at, "baked", &format!("{remaps} --alpha {alpha} --extra lit --bake-remaps"));
        sixway(at, "repack baked/x.json -o again");
        let again = import::from_manifest(&at.join("again/x.json")).unwrap();
        assert!(again.lightmap_a == baked.lightmap_a && again.lightmap_b == baked.lightmap_b);
        assert_eq!(manifest(at, "baked")["material"]["alpha_remap"], Value::Null);

        let most = |sheet: &Flipbook| sheet.lightmap_a.pixels.iter().map(|texel| texel[3].to_f32()).fold(0.0, f32::max);
        assert!((most(&baked) / most(&plain) - 0.5).abs() < 0.01);
        let [plain, baked] =
            [plain, baked].map(|flipbook| flipbook.extras[&Extra::Lit].texels.map(|&texel| widen(texel)));
        // Both pass through half floats.
        assert!(plain.zip_map(&baked, |a, b| a.abs_diff_eq(*b, 2e-3)).pixels.iter().all(|&is_same| is_same), "{alpha}");
    }
    sixway(at, "bake baked/x.sixway.ron -o rebaked");
    assert_eq!(contents(&at.join("rebaked"))["x_A.exr"], contents(&at.join("baked"))["x_A.exr"]);
}
