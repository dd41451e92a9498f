//! Loops, endings, framing and walls, judged on the exported files.

use std::path::Path;

use glam::Vec4;
use sixway::picture::Picture;

use crate::program::{read_cells, sixway};

type Cells = Vec<Picture<Vec4>>;

/// A small puff that is stirred where it stands.
const PUFF: &str = "(resolution: 24, look: (extinction: 6), flipbook: (cell: (32, 32), quality: Draft),
    sequence: (duration: 1.2, looping: true),
    source: Simulation(size: (2, 2, 2), warm_up: 1.5, buoyancy: 0, decay: 1.5, erosion: 0.3, solver: (rate: 15),
        emitters: [(body: (shape: Sphere(radius: 0.45), position: (0, 1, 0)), grip: 0, noise: (size: 0.2, roughness: 0.2, pace: 4))],
        forces: [(kind: Turbulence(strength: 4, size: 0.5, pace: 2)), (kind: Drag(strength: 2))]))";

/// Lightmap A's cells, premultiplied, and the warnings.
fn bake(options: &str) -> (Cells, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("puff.ron"), PUFF).unwrap();
    let report = sixway(folder.path(), &format!("bake puff.ron -o . --json {options}"));
    let warnings = serde_json::from_str::<serde_json::Value>(&report).unwrap()["warnings"].to_string();
    let cells = read_cells(&folder.path().join(Path::new("puff.json")), "a");
    (cells.iter().map(|cell| cell.map(|texel| (texel * texel.w).with_w(texel.w))).collect(), warnings)
}

fn change(from: &Picture<Vec4>, to: &Picture<Vec4>) -> f32 {
    from.pixels.iter().zip(&to.pixels).map(|(a, b)| a.distance_squared(*b)).sum::<f32>().sqrt()
}

fn coverage(cell: &Picture<Vec4>) -> f32 {
    cell.pixels.iter().map(|texel| texel.w).sum()
}

fn contrast(cell: &Picture<Vec4>) -> f32 {
    cell.pixels.array_windows().map(|[a, b]| (a - b).abs().element_sum()).sum()
}

fn extremes(cells: &Cells, measure: fn(&Picture<Vec4>) -> f32) -> (f32, f32) {
    cells.iter().map(measure).fold((f32::MAX, 0.0), |(low, high), value| (low.min(value), high.max(value)))
}

fn peak_opacity(cell: &Picture<Vec4>) -> f32 {
    cell.pixels.iter().fold(0.0, |peak, texel| peak.max(texel.w))
}

#[test]
fn a_loop_has_no_seam_no_ghosting_and_no_repeat() {
    let seamless = |options: &str| {
        let (looped, _) = bake(&format!("--view 0,1,2 {options}"));
        let count = looped.len();
        let mut steps: Vec<_> = (0..count).map(|index| change(&looped[index], &looped[(index + 1) % count])).collect();
        let seam = steps[count - 1];
        steps.sort_by(f32::total_cmp);
        let median = steps[count / 2];
        assert!((0.8..=1.2).contains(&(seam / median)) && steps[0] > 0.5 * median, "{options}: {seam} among {steps:?}");
        (looped, count, median)
    };
    // Several substeps to a cell; several cells to a step; and fifteen cells against eighteen steps.
    seamless("--grid 4x3 --set source.solver.travel=0.5");
    seamless("--grid 6x5 --set source.emitters.0.noise.pace=1");
    let (looped, count, median) = seamless("--grid 3x5");
    assert!((0..count).all(|index| change(&looped[index], &looped[(index + count / 2) % count]) > 1.5 * median));

    let (plain, _) = bake("--grid 4x4 --view 0,1,2 --set sequence=(duration:2.16,ending:0)");
    for measure in [coverage, contrast] {
        let (ours, natural) = (extremes(&looped, measure), extremes(&plain, measure));
        assert!(ours.0 >= 0.9 * natural.0 && ours.1 <= 1.1 * natural.1, "{ours:?} against {natural:?}");
    }
}

#[test]
fn a_one_shot_fills_its_cells_and_ends_on_nothing() {
    let (cells, warnings) = bake("--grid 3x3 --cell 48 --set sequence.looping=false --set source.warm_up=0");
    let (last, others) = cells.split_last().unwrap();
    assert!(
        peak_opacity(last) == 0.0 && others.iter().all(|cell| peak_opacity(cell) > 0.02) && warnings == "[]",
        "{warnings}"
    );
    let used = |line_of: fn(usize) -> usize| {
        let seen = cells.iter().flat_map(|cell| cell.pixels.iter().enumerate()).filter(|(_, texel)| texel.w > 0.02);
        let lines: std::collections::BTreeSet<_> = seen.map(|(index, _)| line_of(index)).collect();
        assert!(lines.first() >= Some(&2) && lines.last() < Some(&46), "smoke in the margin");
        lines.len() as f32 / 44.0
    };
    assert!(used(|index| index % 48).max(used(|index| index / 48)) >= 0.9);
}

#[test]
fn size_over_life_spreads_the_smoke_about_its_pivot_and_keeps_its_opacity() {
    let scaled = |options: &str| {
        let one_shot = "--grid 2x1 --cell 64 --view 0,1,6 --extinction 2 --set source.warm_up=0";
        bake(&format!("{one_shot} --set sequence=(duration:0.3,ending:0,{options})")).0
    };
    // In pixels from the top.
    let depth = |cell: &Picture<Vec4>| {
        cell.pixels.iter().enumerate().map(|(index, texel)| (index / 64) as f32 * texel.w).sum::<f32>() / coverage(cell)
    };
    let (plain, grown) = (scaled(""), scaled("size_over_life:[(0,1),(1,2)]"));
    assert_eq!(change(&plain[0], &grown[0]), 0.0);
    let area = coverage(&grown[1]) / coverage(&plain[1]);
    assert!((area - 4.0).abs() < 0.2 && (peak_opacity(&grown[1]) - peak_opacity(&plain[1])).abs() < 0.04, "{area}");
    assert!((depth(&grown[1]) - depth(&plain[1])).abs() < 2.0);
    // About the floor, its middle goes from a height of 1 m to 2 m.
    let raised = depth(&plain[1]) - depth(&scaled("size_over_life:2,size_pivot:(0,0,0)")[1]);
    assert!((raised - 64.0 / 6.0).abs() < 1.5, "{raised}");
}

#[test]
fn thick_smoke_fades_out_and_does_not_vanish_at_once() {
    let (cells, _) =
        bake("--grid 4x4 --extinction 3000 --albedo 0.2 --set sequence=(duration:0.3,ending:1) --set source.warm_up=0");
    let peaks: Vec<_> = cells.iter().map(peak_opacity).collect();
    assert!(peaks[0] > 0.99 && peaks.array_windows().all(|[from, to]| from - to < 0.15), "{peaks:?}");
}

#[test]
fn smoke_at_a_wall_fades_or_is_reported() {
    let at_the_wall = "--grid 2x1 --view 1,1,2 --set sequence=(duration:0.2,ending:0) --set source.warm_up=0 \
        --set source.emitters.0.body.position.x=0.9 --set source.emitters.0.smoke=0.3";
    let steepest = |cells: &Cells| cells[1].pixels.array_windows().fold(0.0_f32, |most, [a, b]| most.max(a.w - b.w));
    let (cut, warnings) = bake(&format!("{at_the_wall} --set source.walls.fade.x=0"));
    assert!(warnings.contains("right side") && warnings.contains("frame 0"), "{warnings}");
    let (faded, warnings) = bake(&format!("{at_the_wall} --set source.walls.fade.x=0.2"));
    assert!(warnings == "[]" && steepest(&faded) < 0.6 * steepest(&cut), "{warnings}");
}

#[test]
fn built_in_one_shots_are_cut_by_neither_wall_nor_cell() {
    // The loops' warm-ups are too long for a test. The `presets` benchmark fails on a warning from any preset.
    let names = ["explosion", "fireball", "ground_dust", "mushroom_cloud"];
    let words = format!("bake {} -o . --json --resolution 40 --grid 2x2 --cell 48 --quality draft", names.join(" "));
    let reports = sixway(tempfile::tempdir().unwrap().path(), &words);
    assert_eq!(reports.matches(r#""warnings":[]"#).count(), names.len(), "{reports}");
}

#[test]
fn the_camera_turns_around_the_effect() {
    let middle = |yaw: i32| {
        let options = "--grid 1x1 --view 0,1,2 --set sequence=(duration:0.1) --set source.warm_up=0";
        let (cells, _) =
            bake(&format!("{options} --set source.emitters.0.body.position.z=0.4 --set flipbook.camera.yaw={yaw}"));
        let columns = cells[0].pixels.iter().enumerate().map(|(index, texel)| ((index % 32) as f32 + 0.5) * texel.w);
        columns.sum::<f32>() / coverage(&cells[0]) / 16.0 - 1.0
    };
    // From +x, what was near the camera stands to the left. The emitter's rough edge shifts it by a few centimetres.
    assert!((middle(90) + 0.4).abs() < 0.1 && (middle(-90) - 0.4).abs() < 0.1);
}

#[test]
fn a_lone_cell_shows_a_one_shot_at_its_fullest() {
    let brief = "--set source.emitters.0.strength=[(0.3,1),(0.3,0)] --set source.decay=12";
    let (cells, warnings) = bake(&format!("--grid 1x1 --set sequence=(duration:2) --set source.warm_up=0 {brief}"));
    assert!(peak_opacity(&cells[0]) > 0.9 && warnings == "[]", "{warnings}");
}

#[test]
fn a_coarse_grid_keeps_smoke_that_lies_on_the_ground() {
    let folder = tempfile::tempdir().unwrap();
    sixway(folder.path(), "bake ground_dust -o . --resolution 24 --grid 1x1 --cell 32 --quality draft");
    assert!(peak_opacity(&read_cells(&folder.path().join("ground_dust.json"), "a")[0]) > 0.5);
}

#[test]
fn hot_smoke_glows_as_embers_with_no_fuel() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("puff.ron"), PUFF).unwrap();
    let hot = "--set source.warm_up=0.1 --set source.emitters.0.heat=1 --set look.fire.embers=1";
    sixway(folder.path(), &format!("bake puff.ron -o . --grid 1x1 {hot}"));
    assert!(peak_opacity(&read_cells(&folder.path().join("puff.json"), "b")[0]) > 0.5);
}

#[test]
fn a_lid_under_the_ceiling_is_reported_with_a_cure_that_works() {
    let rising = "--grid 2x1 --extinction 40 --set sequence=(duration:1,ending:0) --set source.warm_up=0 --set source.decay=0 \
        --set source.emitters.0.body.position.y=1.7 --set source.walls.fade.y=0.08";
    let (_, open) = bake(rising);
    assert!(open.contains("ceiling") && open.contains("widen the walls' fade"), "{open}");
    let (_, closed) = bake(&format!("{rising} --set source.walls.ceiling=Closed"));
    assert!(closed.contains("ceiling") && closed.contains("open it"), "{closed}");
}
