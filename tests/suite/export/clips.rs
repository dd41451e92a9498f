//! Flipbooks of several clips.

use std::fs;

use glam::{UVec2, Vec2};
use serde_json::json;
use sixway::cell::widen;
use sixway::flipbook::grid::crop_cell;
use sixway::flipbook::{Cells, Flipbook, Timing, emission_weight};
use sixway::import::{self, ImportSettings};
use sixway::picture::luminance;

use super::effects::{Smoke, cells, fireball, orbit};
use super::{measure, pack, preset, write};
use crate::program::{read_json, sixway};

/// A loop of three frames, and a slower, larger one-shot of four with fire. The second starts within a row.
fn parts() -> [Cells; 2] {
    let mut one_shot = cells((4, 1), 32, false, &fireball);
    one_shot.clips[0].timing = Timing { fps: 10.0, looping: false, times: vec![0.0, 0.05, 0.2, 0.3] };
    one_shot.clips[0].cells[2].window.size = Vec2::splat(5.0);
    one_shot.clips[0].pivot = Vec2::X;
    [cells((3, 1), 32, true, &|frame, at| orbit(4.0 * frame, at)), one_shot]
}

fn atlas(parts: &[Cells]) -> Cells {
    let clips = parts.iter().flat_map(|part| part.clips.clone()).collect();
    Cells { grid: UVec2::new(4, 2), margin: parts[0].margin, clips }
}

/// Each texel's travel in one frame, in pixels.
fn travels(flipbook: &Flipbook, cell: usize) -> Vec<Vec2> {
    let motion = flipbook.motion.as_ref().unwrap();
    let travel = |&code: &_| (2.0 * widen(code).truncate().truncate() - 1.0) * motion.scale * 32.0;
    crop_cell(&motion.texels, flipbook.grid, cell).map(travel).pixels
}

#[test]
fn a_clip_gets_the_motion_that_it_has_by_itself() {
    let [first, second] = parts();
    for parts in [[first.clone(), second.clone()], [second, first]] {
        let with_motion = |cells: &Cells| pack(cells, Some(&measure(cells)), &preset(""));
        let whole = with_motion(&atlas(&parts));
        for (clip, part) in whole.clips.iter().zip(&parts) {
            let alone = with_motion(part);
            // Faster vectors are cut to the scale, which is the whole flipbook's.
            let [joint_scale, own_scale] = [&whole, &alone].map(|packed| packed.motion.as_ref().unwrap().scale);
            let kept = 0.99 * 32.0 * joint_scale.min(own_scale);
            for (frame, cell) in clip.cells().enumerate() {
                let pairs = travels(&whole, cell).into_iter().zip(travels(&alone, frame));
                let within: Vec<(Vec2, Vec2)> = pairs.filter(|(_, alone)| alone.abs().max_element() < kept).collect();
                let error =
                    within.iter().map(|(joined, alone)| joined.distance(*alone)).sum::<f32>() / within.len() as f32;
                let fastest = within.iter().map(|(_, alone)| alone.length()).fold(0.0, f32::max);
                // The sampler rounds differently at another place in the atlas.
                assert!(error < 0.05 && fastest > 0.5, "cell {cell}: {error} px off, of up to {fastest}");
            }
        }
    }
}

#[test]
fn one_ramp_shows_the_fire_of_a_bright_clip_and_of_a_dim_one() {
    let dim = |frame: f32, at: Vec2| Smoke { glow: 0.1 * fireball(frame, at).glow, ..fireball(frame, at) };
    let baked = atlas(&[cells((3, 1), 32, false, &dim), cells((4, 1), 32, false, &fireball)]);
    let flipbook = pack(&baked, None, &preset(""));
    let ramp = flipbook.ramp.as_ref().unwrap();
    for (index, cell) in baked.all().into_iter().enumerate() {
        let [a, b] = [&flipbook.lightmap_a, &flipbook.lightmap_b].map(|sheet| crop_cell(sheet, flipbook.grid, index));
        let shown = a.zip_map(&b, |a, b| ramp.light(b[3].to_f32()) * emission_weight(a[3].to_f32(), flipbook.alpha));
        let shown: f32 = shown.pixels.into_iter().map(luminance).sum();
        let glow = &cell.glow.as_ref().unwrap().pixels;
        let truth: f32 = glow.iter().map(|&glow| luminance(widen(glow).truncate())).sum();
        // Half floats, and glow that is too dark to be kept.
        assert!((shown / truth - 1.0).abs() < 0.01, "cell {index}: {shown}, not {truth}");
    }
}

#[test]
fn clips_survive_an_export_and_a_repack_and_one_clip_is_not_listed() {
    let (parts, folder) = (parts(), tempfile::tempdir().unwrap());
    let sent = pack(&atlas(&parts), None, &preset(""));
    assert_eq!(sent.clips[1].cards[2].size, Vec2::splat(5.0));
    assert_eq!([0, 1].map(|clip| sent.clips[clip].cards[0].offset.x), [0.0, -1.0]);
    for settings in ["", "frames: true"] {
        let manifest = write(&sent, &preset(settings), folder.path(), "x").unwrap().manifest;
        let listed = json!([
            {"first": 0, "frames": 3, "fps": 30.0, "looping": true},
            {"first": 3, "frames": 4, "fps": 10.0, "looping": false},
        ]);
        assert_eq!((&read_json(&manifest)["clips"], &read_json(&manifest)["frames"]), (&listed, &json!(7)));
        assert_eq!(import::from_manifest(&manifest).unwrap().clips, sent.clips);
    }
    sixway(folder.path(), "repack x.json -o again --alpha premultiplied --motion");
    assert_eq!(import::from_manifest(&folder.path().join("again/x.json")).unwrap().clips, sent.clips);

    let single = write(&pack(&parts[0], None, &preset("")), &preset(""), folder.path(), "y").unwrap().manifest;
    assert_eq!(read_json(&single).get("clips"), None);
}

#[test]
fn our_shaders_get_every_clip_and_vfx_graph_the_first() {
    let (flipbook, folder) = (pack(&atlas(&parts()), None, &preset("")), tempfile::tempdir().unwrap());
    let cases = [
        ("engine: Godot", "x.gdshader", "SIXWAY_CLIPS[2]"),
        ("engine: Three", "x.three.js", "SIXWAY_CLIPS[2]"),
        ("engine: Unity", "x.unity.txt", "0.6667: 2\n"),
    ];
    for (settings, file, expected) in cases {
        write(&flipbook, &preset(settings), folder.path(), "x").unwrap();
        assert!(fs::read_to_string(folder.path().join(file)).unwrap().contains(expected), "{settings}");
    }
}

#[test]
fn stated_settings_reach_every_clip_and_clips_that_do_not_fit_are_refused() {
    let (flipbook, folder) = (pack(&atlas(&parts()), None, &preset("")), tempfile::tempdir().unwrap());
    let path = write(&flipbook, &preset(""), folder.path(), "x").unwrap().manifest;
    let found = ImportSettings::find(std::slice::from_ref(&path)).unwrap().sheets;
    let stated = ImportSettings { frames: Some(5), fps: Some(60.0), looping: Some(true), ..found };
    let clips = stated.open().unwrap().flipbook.clips;
    let Timing { fps, looping, times } = &clips[1].timing;
    assert!((fps - 20.0).abs() < 1e-4 && *looping && *times == [0.0, 0.025], "{clips:?}");

    let mut manifest = read_json(&path);
    for runs in [[[0, 3], [4, 3]], [[0, 4], [3, 3]], [[0, 3], [3, 5]], [[0, 0], [0, 7]], [[0, 3], [3, u32::MAX]]] {
        manifest["clips"] = runs.map(|[first, frames]| json!({"first": first, "frames": frames})).into();
        fs::write(&path, manifest.to_string()).unwrap();
        let refusal = format!("{:#}", import::from_manifest(&path).unwrap_err());
        assert!(refusal.contains("clips must follow"), "{runs:?}: {refusal}");
    }
}
