//! Motion vectors, as an engine decodes and plays them.

use glam::Vec2;
use sixway::flipbook::Cells;

use super::effects::{Effect, Smoke, ball, blast, cells, orbit};
use super::player::Player;
use super::{export, measure};

fn play(cells: &Cells, settings: &str) -> Player {
    let folder = tempfile::tempdir().unwrap();
    Player::open(&export(cells, Some(&measure(cells)), settings, folder.path()))
}

/// The error of each half frame against the truth, at a multiple of the right motion scale.
fn half_frame_errors(player: &mut Player, factor: f32, effect: Effect) -> Vec<f32> {
    player.motion_scale = factor * player.manifest["motion_scale"].as_f64().unwrap() as f32;
    let pairs = player.manifest["frames"].as_u64().unwrap() - u64::from(player.manifest["looping"] == false);
    (0..pairs).map(|pair| pair as f32 + 0.5).map(|frame| player.error(frame, |at| effect(frame, at))).collect()
}

/// The mean travel of the smoke in a frame, in pixels.
fn mean_travel(player: &Player, frame: u32, side: f32) -> Vec2 {
    let seen: Vec<_> =
        player.points().into_iter().filter(|&at| player.texels(frame as f32, at, 0)[0].w > 0.1).collect();
    seen.iter().map(|&at| player.travel(frame, at, 0) * side).sum::<Vec2>() / seen.len() as f32
}

#[test]
fn a_blob_that_moves_four_pixels_decodes_to_four_pixels() {
    // The larger cells are followed at half size.
    for (side, step) in [(64, Vec2::new(4.0, 0.0)), (136, Vec2::new(-2.4, -3.2))] {
        let effect = |frame: f32, at: Vec2| ball((at - 0.5 - (frame - 1.5) * step / side as f32) / 0.25);
        let mut player = play(&cells((2, 2), side, false, &effect), "");
        for frame in 0..4 {
            let travel = mean_travel(&player, frame, side as f32);
            assert!(travel.abs_diff_eq(step, 0.25), "frame {frame} of {side} px: {travel}");
        }
        let beside = player.travel(1, Vec2::new(0.5, 0.82), 0) * side as f32;
        assert!(beside.abs_diff_eq(step, 1.5), "the vectors go on past the outline: {beside}");
        let [slow, right, fast] =
            [0.8, 1.0, 1.25].map(|k| half_frame_errors(&mut player, k, &effect).iter().sum::<f32>());
        assert!(right < slow && right < fast, "{slow} {right} {fast}");
    }
}

#[test]
fn smoke_that_stands_still_or_only_fades_does_not_drift() {
    let still = play(&cells((2, 2), 48, true, &|_, at| orbit(0.0, at)), "");
    assert!(still.motion.unwrap()[0].pixels.iter().all(|code| (code.x * 255.0, code.y * 255.0) == (128.0, 128.0)));

    let fading = |frame: f32, at| Smoke { opacity: orbit(0.0, at).opacity * (1.0 - frame / 3.0), ..orbit(0.0, at) };
    let player = play(&cells((2, 2), 48, false, &fading), "");
    for (frame, at) in (0..4).flat_map(|frame| player.points().into_iter().map(move |at| (frame, at))) {
        let drift = 48.0 * player.travel(frame, at, 0).length();
        assert!(drift < 0.1, "frame {frame} at {at}: {drift}");
    }
}

#[test]
fn warping_beats_a_cross_fade_by_3_db_on_a_blast_and_across_a_loops_wrap_also_compressed() {
    // It turns, so that it always moves by over a pixel. Below that, bilinear filtering blurs more than a fade does.
    let turning = |frame: f32, at: Vec2| blast(frame, 0.5 + Vec2::from_angle(0.15 * frame).rotate(at - 0.5));
    for (effect, looping) in [(&turning as Effect, false), (&orbit, true)] {
        for settings in ["", "format: Dds"] {
            let mut player = play(&cells((4, 3), 48, looping, effect), settings);
            let [warped, faded] = [1.0, 0.0].map(|factor| half_frame_errors(&mut player, factor, effect));
            let gains: Vec<_> =
                warped.iter().zip(&faded).map(|(warped, faded)| 10.0 * (faded / warped).log10()).collect();
            assert!(faded.iter().sum::<f32>() > 2.0 * warped.iter().sum::<f32>(), "{settings}: {gains:?}");
            let least = if looping { 3.0 } else { 0.0 };
            assert!(gains.iter().all(|&gain| gain > least), "{settings}: {gains:?}");
        }
    }
}

#[test]
fn an_empty_cell_among_full_ones_stays_empty_at_every_mip_that_the_margin_covers() {
    const EMPTY: u32 = 7;
    let streaming = |frame: f32, at: Vec2| {
        let stripes = (12.0 * (at.x + at.y - 0.12 * frame)).sin();
        Smoke::even(0.5 + 0.3 * stripes, f32::from(frame as u32 != EMPTY))
    };
    let full = Cells { margin: 8, ..cells((3, 5), 40, true, &streaming) };
    for settings in ["", "format: Dds"] {
        let player = play(&full, settings);
        assert!(player.travel(3, Vec2::splat(0.5), 0).length() > 0.05);
        for (mip, blend) in (0..4).flat_map(|mip| [(mip, 0.0), (mip, 1.0), (mip, -1.0)]) {
            let warped = player.points().into_iter().map(|at| at + blend * player.travel(EMPTY, at, mip));
            let most = warped.map(|at| player.texels(EMPTY as f32, at, mip)[0].w).fold(0.0, f32::max);
            assert!(most <= 1.001 / 255.0, "{settings}, mip {mip}, warp {blend}: {most}");
        }
    }
}
