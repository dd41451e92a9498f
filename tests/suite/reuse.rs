//! The pipeline redoes only what an edit touches, and a reused phase changes no result.

use sixway::cancel::{Cancel, Cancelled};
use sixway::gpu::Gpu;
use sixway::pipeline::{Baked, Cached, Phase, Pipeline, Progress, Watcher, input};
use sixway::preset::{Preset, builtin};
use sixway::volume::Budget;

use crate::program::{folder_with_fire, sixway};

fn tiny() -> Preset {
    let mut preset = builtin::load("fireball").unwrap();
    for (path, value) in [
        ("resolution", "16"),
        ("flipbook", "(grid: (2, 2), cell: (16, 16), quality: Draft)"),
        ("sequence", "(duration: 0.3)"),
    ] {
        preset.set(path, value).unwrap();
    }
    preset
}

/// The result, and the phases that did any work.
fn run(pipeline: &mut Pipeline, preset: &Preset) -> (Baked, Vec<Phase>) {
    let mut phases = Vec::new();
    let mut report = |progress: Progress| phases.push(progress.phase);
    let baked = pipeline.run(preset, &mut Watcher { cancel: &Cancel::default(), report: &mut report }).unwrap();
    phases.dedup();
    (baked, phases)
}

#[test]
fn each_edit_redoes_only_the_phases_after_it() {
    use Phase::{Baking, Framing, Simulating};
    let gpu = Gpu::open().unwrap();
    let (mut pipeline, mut preset) = (Pipeline::new(gpu.clone()), tiny());
    (pipeline.first_cell, pipeline.show_warm_up) = (3, true);
    let edits: [(&str, &str, &[Phase]); 9] = [
        ("source.warm_up", "0.25", &[Simulating, Framing, Baking]),
        ("seed", "77", &[Simulating, Framing, Baking]),
        ("flipbook.camera.yaw", "20", &[Framing, Baking]),
        ("look.albedo", "0.5", &[Baking]),
        ("export.extras.normal", "true", &[Baking]),
        ("export.extras.depth", "true", &[]),
        ("export.alpha", "Premultiplied", &[]),
        ("sequence.speed", "2", &[]),
        ("material.emission", "2", &[]),
    ];
    for (path, value, expected) in edits {
        preset.set(path, value).unwrap();
        let foretold = match expected.first() {
            Some(Simulating) => Cached::Nothing,
            Some(_) => Cached::Frames,
            None => Cached::Cells,
        };
        assert_eq!(pipeline.cached(&preset), foretold, "{path}");
        assert_eq!(run(&mut pipeline, &preset).1, expected, "{path}");
    }
    assert!(run(&mut pipeline, &preset).0.flipbook == run(&mut Pipeline::new(gpu), &preset).0.flipbook);
}

#[test]
fn a_cancelled_run_goes_on_to_the_same_result() {
    let (gpu, preset) = (Gpu::open().unwrap(), tiny());
    let mut pipeline = Pipeline::new(gpu.clone());
    for stop_in in [Phase::Simulating, Phase::Framing, Phase::Baking] {
        let cancel = Cancel::default();
        let mut report = |progress: Progress| {
            if progress.phase == stop_in {
                cancel.cancel();
            }
        };
        let stopped = pipeline.run(&preset, &mut Watcher { cancel: &cancel, report: &mut report });
        assert!(stopped.is_err_and(|error| error.is::<Cancelled>()));
    }
    assert!(run(&mut pipeline, &preset).0.flipbook == run(&mut Pipeline::new(gpu), &preset).0.flipbook);
}

#[test]
fn looping_vdb_frames_measures_their_motion_again() {
    let (gpu, folder) = (Gpu::open().unwrap(), folder_with_fire());
    sixway(folder.path(), "simulate fire.ron -o frames");
    let mut preset = input(&folder.path().join("frames")).unwrap().preset;
    preset.set("flipbook", "(cell: (16, 16), quality: Draft, motion: true, framing: Auto(zoom: false))").unwrap();
    preset.set("sequence.overlap", "0").unwrap();
    let mut pipeline = Pipeline::new(gpu.clone());
    let one_shot = run(&mut pipeline, &preset).0.flipbook;

    // With no overlap the cells stay as they are, but the last one now moves towards the first.
    preset.sequence.looping = true;
    let (looped, phases) = run(&mut pipeline, &preset);
    let fresh = run(&mut Pipeline::new(gpu), &preset).0.flipbook;
    assert!(phases.is_empty() && fresh.motion != one_shot.motion, "the case tests nothing: {phases:?}");
    assert!(looped.flipbook == fresh);
}

/// Each edit changes one input of one key. Whatever came before it, the result is that of a new pipeline.
#[test]
fn random_edits_with_half_finished_runs_between_them_give_fresh_results() {
    let edits: [(&str, [&str; 2]); 15] = [
        ("sequence.looping", ["true", "false"]),
        ("sequence.overlap", ["0", "0.5"]),
        ("sequence.ending", ["0", "0.6"]),
        ("sequence.speed", ["1", "3"]),
        ("look.density.sharpen", ["0", "0.5"]),
        ("look.extinction", ["5", "9"]),
        ("flipbook.grid", ["(2, 2)", "(4, 1)"]),
        ("flipbook.margin", ["2", "3"]),
        ("flipbook.atlas", ["1", "2"]),
        ("flipbook.views", ["1", "2"]),
        ("export.engine", ["Godot", "None"]),
        ("flipbook.camera.pitch", ["0", "30"]),
        ("flipbook.motion", ["true", "false"]),
        ("export.alpha", ["Straight", "Premultiplied"]),
        ("export.extras.normal", ["true", "false"]),
    ];
    let (gpu, mut preset, mut random) = (Gpu::open().unwrap(), tiny(), fastrand::Rng::with_seed(3));
    let (mut pipeline, cancel) = (Pipeline::new(gpu.clone()), Cancel::default());
    let mut order: Vec<usize> = (0..2 * edits.len()).collect();
    random.shuffle(&mut order);
    for number in order {
        let (path, values) = edits[number / 2];
        preset.set(path, values[number % 2]).unwrap();
        pipeline.first_cell = random.usize(..4);
        let mut abandoned = pipeline.start(&preset, &mut Watcher { cancel: &cancel, report: &mut |_| {} }).unwrap();
        for _ in 0..random.usize(..12) {
            abandoned.step(&cancel).unwrap();
        }
        let fresh = run(&mut Pipeline::new(gpu.clone()), &preset).0;
        assert!(run(&mut pipeline, &preset).0.flipbook == fresh.flipbook, "after {path}");
    }
}

/// A pipeline whose frame cache holds this many bytes.
fn with_frame_budget(gpu: &Gpu, bytes: u64) -> Pipeline {
    let mut pipeline = Pipeline::new(gpu.clone());
    pipeline.frame_budget = Budget { device: bytes, spilled: 0 };
    pipeline
}

#[test]
fn simulating_again_after_the_frame_cache_overflows_gives_the_same_cells() {
    let (gpu, mut preset) = (Gpu::open().unwrap(), tiny());
    preset.set("source.warm_up", "0.1").unwrap();
    let watcher = &mut Watcher { cancel: &Cancel::default(), report: &mut |_| {} };
    let one_frame = Pipeline::new(gpu.clone()).cell(&preset, 1, watcher).unwrap().0.bytes();
    assert!(one_frame > 0);
    for looping in [false, true] {
        preset.sequence.looping = looping;
        let roomy = run(&mut Pipeline::new(gpu.clone()), &preset).0;
        assert!(roomy.flipbook.used > 0.05, "there is nothing to compare");
        for budget in [0, one_frame] {
            let mut cramped = with_frame_budget(&gpu, budget);
            // From the middle, so that it also goes back in time.
            cramped.first_cell = 2;
            let baked = run(&mut cramped, &preset).0;
            assert!(baked.flipbook == roomy.flipbook, "looping {looping}, {budget} bytes");
            assert_eq!((baked.report.steps, baked.warnings), (roomy.report.steps, roomy.warnings.clone()));
        }
    }
}

#[test]
fn scrubbing_to_a_frame_that_must_be_simulated_again_can_be_cancelled() {
    let (gpu, preset, cancelled) = (Gpu::open().unwrap(), tiny(), Cancel::default());
    cancelled.cancel();
    for (budget, simulates) in [(0, true), (1 << 20, false)] {
        let mut pipeline = with_frame_budget(&gpu, budget);
        assert!(pipeline.start_if_cached(&preset).unwrap().is_none());
        run(&mut pipeline, &preset);
        let cell = pipeline.start_if_cached(&preset).unwrap().unwrap().cell(1, &cancelled);
        assert_eq!(cell.is_err_and(|error| error.is::<Cancelled>()), simulates);
    }
}

#[test]
fn a_changed_mesh_is_simulated_again_by_a_bake_and_never_by_scrubbing() {
    const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    let (folder, mut preset) = (tempfile::tempdir().unwrap(), tiny());
    let mesh = folder.path().join("shape.obj");
    std::fs::write(&mesh, TETRAHEDRON).unwrap();
    let source = format!("Simulation(size: (3, 3, 3), emitters: [(body: (shape: Mesh(path: {mesh:?})))])");
    preset.set("source", &source).unwrap();
    let mut pipeline = Pipeline::new(Gpu::open().unwrap());
    let before = run(&mut pipeline, &preset).0;

    std::fs::write(&mesh, TETRAHEDRON.replace("v 1 0 0", "v 0.5 0 0")).unwrap();
    // Any step of a simulation would fail on this.
    let cancelled = Cancel::default();
    cancelled.cancel();
    pipeline.start_if_cached(&preset).unwrap().unwrap().cell(1, &cancelled).unwrap();
    let (after, phases) = run(&mut pipeline, &preset);
    assert!(phases.contains(&Phase::Simulating) && after.flipbook != before.flipbook);
}
