use std::collections::BTreeSet;

use egui::{Pos2, Rangef, Rect, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::Vec3;

use super::autosave::{Autosave, Orphan};
use super::clock::{CellTimes, Clock};
use super::preview::PreviewKey;
use super::widgets::curve::CurveEditor;
use super::*;
use crate::preset::schema::{Info, View};
use crate::preset::{Curve, Gradient, rgb, walk};

fn document() -> Document {
    Document::new(Preset::default(), "test".into(), None)
}

/// A harness whose fonts are ready for `show`.
fn themed<'a, S: 'a>(state: S, show: impl FnMut(&mut Ui, &mut S) + 'a) -> Harness<'a, S> {
    let builder = Harness::builder().with_size([340.0, 260.0]).with_step_dt(0.02).with_max_steps(100);
    builder.with_context_setup(theme::install).build_ui_state(show, state)
}

fn press<S>(harness: &mut Harness<S>, button: egui::PointerButton, path: &[Pos2]) {
    let event = |pos, pressed| egui::Event::PointerButton { pos, button, pressed, modifiers: Default::default() };
    harness.hover_at(path[0]);
    harness.event(event(path[0], true));
    for at in &path[1..] {
        harness.hover_at(*at);
    }
    harness.event(event(path[path.len() - 1], false));
    harness.step();
}

#[test]
fn a_gesture_is_one_step_and_a_new_edit_ends_redo() {
    let mut document = document();
    for seed in 2..9 {
        document.preset.seed = seed;
        document.commit_edits(true).unwrap();
    }
    document.commit_edits(false).unwrap();
    document.undo();
    assert_eq!(document.preset.seed, 1);
    assert!(!document.can_undo() && !document.has_unsaved_changes());
    document.redo();
    assert_eq!(document.preset.seed, 8);
    document.undo();
    document.preset.seed = 20;
    document.commit_edits(false).unwrap();
    assert!(!document.can_redo());
}

#[test]
fn an_invalid_edit_is_taken_back_by_name() {
    let mut document = document();
    document.preset.look.albedo = f32::NAN;
    assert!(document.commit_edits(false).unwrap_err().to_string().contains("look.albedo"));
    assert_eq!(document.preset, Preset::default());
}

#[test]
fn only_the_autosave_of_a_window_that_is_gone_is_offered() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), document());
    document.preset = builtin::load(FIRST_PRESET).unwrap();
    let mut autosave = Autosave::start(folder.path());
    autosave.follow(&document).unwrap();
    while home::presets_in(folder.path()).is_empty() {
        std::thread::yield_now();
    }
    assert!(Orphan::find(folder.path()).unwrap().is_none());
    drop(autosave);
    let orphan = Orphan::find(folder.path()).unwrap().unwrap();
    assert_eq!(orphan.document().preset, document.preset);
    orphan.discard();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_stage_the_material_and_the_engine_never_bake() {
    let before = Preset::default();
    let bakes = |path, value| {
        let mut after = before.clone();
        after.set(path, value).unwrap();
        PreviewKey::new(&before, None) != PreviewKey::new(&after, None)
    };
    assert!(
        !bakes("stage.lights.0.position.x", "1")
            && !bakes("material.emission", "2")
            && !bakes("export.engine", "Godot")
    );
    assert!(
        bakes("seed", "2")
            && bakes("look.albedo", "0.5")
            && bakes("flipbook.motion", "true")
            && bakes("export.alpha", "Premultiplied")
    );
}

#[test]
fn the_playhead_wraps_steps_and_pauses_on_a_cell() {
    let mut clock = Clock::default();
    clock.follow(&CellTimes { moments: vec![0.0, 0.5, 1.0, 1.5], duration: 2.0, looping: true, clips: vec![0] });
    clock.advance(1.875, 2.0);
    assert_eq!(clock.cell_times.frame_at(clock.time), 3.5);
    clock.toggle();
    assert_eq!((clock.playing, clock.time), (false, 1.5));
    clock.step(1);
    assert_eq!(clock.cell(), 0);
}

/// The presets that differ from this one by one variant, one option switched on, or one empty list given an item,
/// each with a name for what it opens up.
fn openings(preset: &Preset) -> Vec<(String, Preset)> {
    let mut edits = Vec::new();
    let mut note = |path: &str, info: &Info, value: &mut dyn crate::preset::schema::Value| {
        let choices = match value.view() {
            View::Choice { variants, .. } => {
                variants.iter().map(|variant| variant.ron).filter(|ron| ron.ends_with(')')).collect()
            }
            View::Optional(None) => vec![info.initially],
            View::List(list) => Vec::from_iter(list.items().is_empty().then_some("")),
            _ => Vec::new(),
        };
        edits.extend(
            choices.into_iter().map(|ron| (format!("{} {} {ron}", info.name, info.help), path.to_owned(), ron)),
        );
        Ok(())
    };
    walk::visit(&mut preset.clone(), &mut note).unwrap();
    let apply = |(name, path, ron): (String, String, &str)| {
        let mut opened = preset.clone();
        match ron {
            "" => fields::list_at(&mut opened, &path).unwrap().push_default(),
            _ => opened.set(&path, ron).unwrap(),
        }
        (name, opened)
    };
    edits.into_iter().map(apply).collect()
}

#[test]
fn every_field_of_a_preset_has_a_control() {
    let state = (EditorState::new(document()), inspector::Inspector::default());
    let mut harness = themed(state, |ui, (editor, inspector)| inspector.show(ui, editor, &Clock::default(), &[]));
    let (mut waiting, mut opened, mut checked) = (vec![Preset::default()], BTreeSet::new(), BTreeSet::new());
    while let Some(mut preset) = waiting.pop() {
        let mut paths = Vec::new();
        let mut note = |path: &str, info: &Info, value: &mut dyn crate::preset::schema::Value| {
            let is_leaf = !matches!(value.view(), View::Section(_) | View::List(_));
            paths.extend(
                (is_leaf && path != "version" && checked.insert((info.name, info.help))).then(|| path.to_owned()),
            );
            Ok(())
        };
        walk::visit(&mut preset, &mut note).unwrap();
        harness.state_mut().0.document.preset = preset.clone();
        for path in paths {
            harness.state_mut().0.reveal(&path);
            harness.step();
            let edits_it = |node: &egui_kittest::Node| node.accesskit_node().data().author_id() == Some(path.as_str());
            assert!(harness.root().children_recursive().any(|node| edits_it(&node)), "{path} has no control");
        }
        harness.check_accessibility();
        assert_eq!(harness.state().0.document.preset, preset, "looking at a preset changed it");
        waiting.extend(
            openings(&preset).into_iter().filter(|(name, _)| opened.insert(name.clone())).map(|(_, preset)| preset),
        );
    }
    // Guards the search itself: the declarations hold more than this many.
    assert!(checked.len() > 250, "only {} fields were found", checked.len());
}

#[test]
fn the_curve_editor_adds_moves_and_removes_keys() {
    let info = Info::new("size", "", String::new).range(0.0, 1.0);
    let mut harness = themed([Curve::Keys(vec![(0.0, 0.0), (1.0, 1.0)])], |ui, curves| {
        CurveEditor { id: ui.scope_id(), name: "Size", info: &info, span: Rangef::new(0.0, 1.0), time: None }
            .show(ui, curves);
    });
    let middle = harness.get_by_label("Size curve").rect().center();
    for _ in 0..2 {
        press(&mut harness, egui::PointerButton::Primary, &[middle]);
    }
    assert_eq!(fields::keys(&harness.state()[0]).len(), 3);
    let far = middle + vec2(900.0, -900.0);
    press(&mut harness, egui::PointerButton::Primary, &[middle, middle + vec2(20.0, 0.0), far]);
    // It stops short of the last key, and at the top of the range.
    assert_eq!(fields::keys(&harness.state()[0])[1], (1.0 - fields::SAME_MOMENT, 1.0));
    let corner = harness.get_by_label("Size curve").rect().right_top() + vec2(-12.0, 10.0);
    press(&mut harness, egui::PointerButton::Secondary, &[corner]);
    assert_eq!(fields::keys(&harness.state()[0]).len(), 2);
}

#[test]
fn a_gradient_stop_is_dragged_past_another() {
    let (red, blue) = (rgb(4.0, 0.0, 0.0), rgb(0.0, 0.0, 1.0));
    let mut harness = themed(Gradient(vec![(0.0, red), (0.5, blue)]), |ui, stops| {
        widgets::gradient::gradient(ui, ui.scope_id(), "Fire", 10.0, stops);
    });
    let bar = harness.get_by_label("Fire").rect();
    press(
        &mut harness,
        egui::PointerButton::Primary,
        &[bar.left_center() + vec2(6.0, 0.0), bar.center(), bar.right_center()],
    );
    assert_eq!(harness.state().0, [(0.5, blue), (1.0, red)]);
}

#[test]
fn gizmo_handles_follow_the_pointer() {
    use viewport::camera::Projection;
    use viewport::gizmo::{Gizmo, GizmoPose, Tool};
    let orbit = crate::preset::stage::Orbit { yaw: 25.0, pitch: 15.0, target: Vec3::ZERO, ..Default::default() };
    let projection = Projection::new(&orbit, Rect::from_min_max(pos2(100.0, 50.0), pos2(900.0, 650.0)));
    let arm = 78.0 * projection.length_per_point(Vec3::ZERO);
    let drag = |tool, ends: [Vec3; 2]| {
        let gizmo = Gizmo {
            tool,
            pose: GizmoPose { position: Vec3::ZERO, angles: Vec3::ZERO, scale: Vec3::ONE },
            local: false,
        };
        let ends = ends.map(|point| projection.project(point * arm).unwrap());
        gizmo.dragged(&projection, gizmo.handle_at(&projection, ends[0]).unwrap(), ends, false).unwrap()
    };
    // Only rounding separates these from the exact values.
    assert!(drag(Tool::Move, [Vec3::X, 3.0 * Vec3::X]).position.abs_diff_eq(2.0 * arm * Vec3::X, 1e-4));
    assert!(drag(Tool::Scale, [Vec3::Y, 2.0 * Vec3::Y]).scale.abs_diff_eq(Vec3::new(1.0, 2.0, 1.0), 1e-3));
    // Half a radian along the ring's tangent is 29°, less what perspective shortens it by.
    let spoke = Vec3::new(0.6, 0.8, 0.0);
    let angles = drag(Tool::Turn, [spoke, spoke + 0.5 * Vec3::Z.cross(spoke)]).angles;
    assert!(angles.abs_diff_eq(Vec3::new(0.0, 0.0, 29.0), 3.0), "{angles}");
}
