use std::f32::consts::PI;

use super::*;
use crate::flipbook::{Ramp, ScaledSheet};
use crate::preset::export::Extra;
use crate::preset::material::{FrameBlending, Material};

const FRONT: PreviewSun = PreviewSun { direction: Vec3::Z, intensity: 1.0 };

/// A ramp whose red rises evenly to 2.
fn ramp() -> Option<Ramp> {
    Some(Ramp { colours: std::array::from_fn(|key| key as f32 / 7.0 * Vec3::X), multiplier: 2.0 })
}

#[test]
fn each_map_is_weighted_by_the_square_of_the_light_along_it() {
    let mut lab = Lab::new(&even(A, B));
    let axes =
        [(Vec3::X, 0.1), (Vec3::Y, 0.2), (Vec3::NEG_Z, 0.3), (Vec3::NEG_X, 0.4), (Vec3::NEG_Y, 0.5), (Vec3::Z, 0.6)];
    // (2, 3, 6) has length 7.
    let slanted = [
        (Vec3::new(2.0, 3.0, 6.0), (0.4 + 1.8 + 21.6) / 49.0),
        (Vec3::new(-2.0, -3.0, -6.0), (1.6 + 4.5 + 10.8) / 49.0),
    ];
    for (direction, expected) in axes.into_iter().chain(slanted) {
        let Vec3 { x, y, z } = direction;
        assert_close(lab.sun(&format!("({x}, {y}, {z})"), "").red(), expected);
        let flat = flat_preview(&lab.sheets, &lab.preset.material, PreviewSun { direction, intensity: 3.0 }, Some(0.0))
            .unwrap();
        assert_close(flat[UVec2::splat(8)].y, 3.0 * expected);
    }
    assert_close(lab.sun("(0, 1, 0)", "").set("material.pipeline", "Hdrp").red(), 0.2 / PI);
}

#[test]
fn the_maps_turn_with_the_sprite_and_with_the_camera() {
    let mut lab = Lab::new(&even(A, B));
    lab.sun("(0, 1, 0)", "");
    // A quarter turn anticlockwise brings the image's right to the top.
    assert_close(lab.set("stage.effect.kind", "Card(rotation: 90)").red(), 0.1);
    assert_close(lab.set("stage.effect.kind", "Card(rotation: -30)").red(), 0.75 * 0.2 + 0.25 * 0.4);
    lab.set("stage.effect.kind", "Card(upright: true)").set("stage.camera.pitch", "40");
    assert_close(lab.red(), 0.2);
    // From +x, a sun on -x is behind the smoke.
    assert_close(lab.sun("(-1, 0, 0)", "").set("stage.camera.yaw", "90").red(), 0.3);
}

#[test]
fn absorption_makes_the_colour_an_exponent() {
    let mut lab = Lab::new(&even(A, B));
    lab.sun("(0, -1, 0)", "").set("material.colour", "(1, 0.5, 0.2)");
    for (absorption, expected) in [("0.5", [0.5, 0.2711, 0.1207]), ("None", [0.5, 0.25, 0.1])] {
        let colour = lab.set("material.absorption", absorption).colour();
        for channel in 0..3 {
            assert_close(colour[channel], expected[channel]);
        }
    }
}

#[test]
fn both_blend_modes_and_their_emission() {
    let mut lab = Lab::new(&Flipbook { ramp: ramp(), ..even(A.with_w(0.5), B.with_w(0.25)) });
    lab.sun("(0, 1, 0)", "").set("stage.background", "Colour(colour: (1, 1, 1))");
    // The ramp gives 0.5 in red.
    assert_close(lab.red(), (0.2 + 0.5 * 0.5) * 0.5 + 0.5);
    assert_close(lab.set("material.blend", "Premultiplied").red(), 0.2 + 0.5 * 0.5 + 0.5);
    // P is halved with the alpha, so a colour of 0.2 gives m² / (2.0708 / 2).
    assert_close(lab.set("material.colour", "(1, 0.2, 1)").colour().y, 0.04 / 1.0354 + 0.5);
    lab.set("material.emission_mode", "Gradient(gradient: [(0, (0, 0, 0)), (1, (8, 0, 0))], channel_scale: 2)");
    assert_close(lab.set("material.emission", "0.5").red(), 0.2 + 4.0 * 0.5 * 0.5 + 0.5);

    let emission = ScaledSheet { texels: even(Vec4::splat(0.25), B).lightmap_a, scale: 4.0 };
    lab.sheets = upload(&Flipbook { extras: [(Extra::Emission, emission)].into(), ..even(A.with_w(0.5), B) }, EXACT);
    assert_close(lab.set("material.emission_mode", "Map(colour: (3, 0, 0))").red(), 0.2 + 3.0 * 0.5 * 0.5 + 0.5);
}

#[test]
fn maps_and_opacity_are_remapped() {
    let mut lab = Lab::new(&even(A.with_w(0.5), B));
    lab.sun("(0, 0, 1)", "");
    let mut remapped = |ron| 2.0 * lab.set("material.lightmap_remap", ron).red();
    assert_close(remapped("(shape: Contrast(intensity: 1))"), 1.0 - 0.5 * 0.8 * 0.8);
    assert_close(remapped("(shape: Contrast(intensity: 1, pivot: 0.8))"), 0.8 * 0.75 * 0.75);
    assert_close(remapped("(range_in: (0.4, 0.8), range_out: (0.1, 0.3))"), 0.2);
    assert_close(remapped("(shape: Curve(curve: [(0, 1), (1, 0)]))"), 0.4);
    // Premultiplied, the top map's 0.2 is 0.4 straight.
    assert_close(lab.sun("(0, 1, 0)", "").set("material.blend", "Premultiplied").red(), 0.6 * 0.5);
    assert_close(lab.set("material", "(alpha_remap: [(0, 0), (1, 0.5)])").red(), 0.2 * 0.25);
}

#[test]
fn motion_vectors_carry_a_dot_between_frames() {
    // The dot goes 4 px right and 4 px up, a quarter of the cell.
    let dot = |frame, at| (A.with_w(f32::from(at == UVec2::new(4 + 4 * frame, 10 - 4 * frame))), B);
    let motion = Some(ScaledSheet { texels: flipbook(2, |_, _| (Vec4::splat(0.75), B)).lightmap_a, scale: 0.5 });
    let sheets = upload(&Flipbook { motion, ..flipbook(2, dot) }, EXACT);
    let opacities = |frame_blending, frame| {
        let cell =
            flat_preview(&sheets, &Material { frame_blending, ..Material::default() }, FRONT, Some(frame)).unwrap();
        [(4, 10), (5, 9), (8, 6)].map(|at| (100.0 * cell[at.into()].w).round())
    };
    assert_eq!(opacities(FrameBlending::MotionVectors, 0.25), [0.0, 100.0, 0.0]);
    assert_eq!(opacities(FrameBlending::Fade, 0.25), [75.0, 0.0, 25.0]);
    assert_eq!(opacities(FrameBlending::Off, 0.25), [100.0, 0.0, 0.0]);
    assert_eq!(opacities(FrameBlending::MotionVectors, 1.5), [0.0, 0.0, 100.0]);
}

#[test]
fn a_cross_fade_reads_each_frame_through_its_own_card() {
    // Both frames show a bar from 0.25 to 0.5 m right of the pivot, on cards of 1 m and 2 m.
    let bar = |frame: u32, at: UVec2| (A.with_w(f32::from([12..16, 10..12][frame as usize].contains(&at.x))), B);
    let cards = [1.0, 2.0].map(|width| Card { size: Vec2::new(width, 1.0), offset: Vec2::ZERO });
    let clips = Clips::single(clip(2, false).0, cards.to_vec());
    let sheets = upload(&Flipbook { clips, ..flipbook(2, bar) }, EXACT);
    // Half way, the picture's 16 pixels span 1.5 m. Pixel 12 is within the bar, and 9 and 14 lie beside it.
    let halfway = flat_preview(&sheets, &Material::default(), FRONT, Some(0.5)).unwrap();
    assert_eq!([9, 12, 14].map(|x| (10.0 * halfway[UVec2::new(x, 8)].w).round()), [0.0, 10.0, 0.0]);
}

#[test]
fn a_loop_blends_into_its_first_frame_and_a_one_shot_replays() {
    let shades = flipbook(4, |frame, _| (A, B.with_z(frame as f32)));
    let looping = upload(&Flipbook { clips: Clips::new([clip(4, true)]), ..shades.clone() }, EXACT);
    assert_close(flat_preview(&looping, &Material::default(), FRONT, Some(3.25)).unwrap()[UVec2::splat(8)].x, 2.25);
    let once = upload(&shades, EXACT);
    assert_close(once.at_seconds(0.55).frame, 1.5);
    assert_close(once.at_frame(1.5).seconds, 0.15);
}

#[test]
fn a_card_blends_within_its_clip_and_particles_take_the_clips_in_turn() {
    let shades = flipbook(5, |frame, _| (A, B.with_z(0.1 * frame as f32)));
    let mut lab = Lab::new(&Flipbook { clips: Clips::new([clip(2, false), clip(3, true)]), ..shades });
    lab.sun("(0, 0, 1)", "");
    // The one-shot holds frame 1, and the loop goes from frame 4 back to 2.
    for (frame, expected) in [(1.5, 0.1), (2.5, 0.25), (4.25, 0.35)] {
        lab.moment.frame = frame;
        assert_close(lab.red(), expected);
        let flat = flat_preview(&lab.sheets, &Material::default(), FRONT, Some(frame)).unwrap();
        assert_close(flat[UVec2::splat(8)].x, expected);
    }
    // The far particle is a quarter through the one-shot, and the near one has played 2.25 frames of the loop.
    let stream =
        "count: 2, life: 0.3, random_start: 0, size: 2, fade: 0.5, radius: 0, scatter: 0, rotation: 0, spin: 0";
    lab.set("stage.effect.kind", &format!("Particles({stream}, travel: (0, 0, 0.4))"));
    assert_close(lab.red(), 0.5 * 0.35 + 0.25 * 0.05);
}

#[test]
fn the_whole_sheet_comes_back_pixel_for_pixel_and_premultiplied() {
    let front = |at: UVec2| (at.x * 7 + at.y * 3) as f32 / 64.0;
    let book = flipbook(3, |frame, at| (A.with_w(0.5), B.with_z(front(at + UVec2::new(16 * frame, 0)))));
    let sheets = upload(&book, EXACT);
    let sheet = flat_preview(&sheets, &Material::default(), FRONT, None).unwrap();
    let expected = Picture::from_fn(UVec2::new(48, 16), |at| Vec3::splat(0.5 * front(at)).extend(0.5));
    // Rounding in the sampler.
    assert!(relative_error(&sheet, &expected).unwrap() < 1e-4);
    assert_close(relative_error(&expected.map(|&pixel| 1.1 * pixel), &expected).unwrap(), 0.1);
    assert!(relative_error(&sheet, &expected.crop(UVec2::ZERO, UVec2::ONE)).is_err());
    assert!(flat_preview(&sheets, &Material::default(), PreviewSun { direction: Vec3::ZERO, ..FRONT }, None).is_err());
}

#[test]
fn the_sheets_have_the_precision_of_the_files() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Picture::from_fn(UVec2::splat(16), |_| Vec3::from_array([(); 3].map(|()| 2.0 * random.f32())));
    let book = flipbook(1, |_, at| (A, noise[at].extend(0.0)));
    let show = |storage| flat_preview(&upload(&book, storage), &Material::default(), FRONT, None).unwrap();
    let mut preset = Preset::default();
    let (exact, eight_bits) = (show(EXACT), show(storage(&preset)));
    // Half an 8-bit step near white, and the dither.
    assert!(relative_error(&eight_bits, &exact.map(|pixel| pixel.min(Vec4::ONE))).unwrap() < 0.005);
    preset.material.bc7 = true;
    assert!(relative_error(&show(storage(&preset)), &eight_bits).unwrap() > 0.02);
}

#[test]
fn mipmaps_even_out_a_distant_card() {
    let mut lab = Lab::new(&flipbook(1, |_, at| (A, B.with_z(f32::from(at.x % 4 == 0 || at.x % 4 == 3)))));
    lab.sun("(0, 0, 1)", "").set("stage.camera.distance", "15");
    assert_close(lab.red(), 0.5);
    assert_close(lab.set("material.mipmaps", "false").red(), 1.0);
}

#[test]
fn zoomed_frames_are_shown_at_their_true_size() {
    let cards = [1.0, 2.0].map(|side| Card { size: Vec2::splat(side), offset: side / 2.0 * Vec2::Y }).to_vec();
    let mut lab =
        Lab::new(&Flipbook { clips: Clips::single(Timing::even(2, 10.0, false), cards), ..flipbook(2, |_, _| (A, B)) });
    lab.sun("(0, 0, 1)", "");
    let points = [Vec3::new(0.2, 0.1, 0.0), Vec3::new(0.3, 0.1, 0.0), Vec3::new(0.0, 0.6, 0.0)];
    assert_eq!(points.map(|point| lab.red_at(point) > 0.5), [true, false, false]);
    lab.moment.frame = 1.0;
    assert_eq!(points.map(|point| lab.red_at(point) > 0.5), [true; 3]);
}

#[test]
fn particles_fade_and_are_sorted_by_depth() {
    // Two particles a quarter and three quarters through their lives, which play frames 1 and 3.
    let mut lab = Lab::new(&flipbook(4, |frame, _| (A.with_y(0.1 * frame as f32), B)));
    let stream = "count: 2, size: 2, fade: 0.5, radius: 0, scatter: 0, rotation: 0, spin: 0, travel: (0, 0, 0.4)";
    lab.sun("(0, 1, 0)", "").set("stage.effect.kind", &format!("Particles({stream})"));
    assert_close(lab.red(), 0.5 * 0.3 + 0.25 * 0.1);
    assert_close(lab.set("stage.camera.yaw", "180").red(), 0.5 * 0.1 + 0.25 * 0.3);
    // A hundred need four words of a tile.
    lab.sheets = upload(&even(A, B), EXACT);
    lab.set("stage.effect.kind.count", "100").set("stage.effect.kind.fade", "0.01");
    assert_close(lab.red(), 0.2 * (1.0 - 0.99_f32.powi(100)));
}

#[test]
fn smoke_is_soft_where_it_meets_a_solid() {
    let mut lab = Lab::new(&even(A, B));
    lab.sun("(0, 1, 0)", "shadows: (filter: Off)").set("stage.effect.softness", "0.2");
    let mut wall_at = |z: f32| lab.set("stage.props", &format!("[(shape: Panel, position: (0, 0.5, {z}))]")).red();
    assert_close(wall_at(-0.3), 0.2);
    assert_close(wall_at(-0.05), 0.05);
    assert_close(wall_at(0.05), 0.0);
}

#[test]
fn nothing_is_drawn_outside_the_cutout() {
    let upper_left = vec![Vec2::ZERO, Vec2::Y, Vec2::X].try_into().unwrap();
    let mut lab = Lab::new(&Flipbook { cutout: upper_left, ..even(A, B) });
    lab.sun("(1, 0, 0)", "");
    assert_close(lab.red_at(Vec3::new(-0.2, 0.5, 0.0)), A.x);
    assert_close(lab.red_at(Vec3::new(0.0, 0.7, 0.0)), A.x);
    assert_eq!([Vec3::new(0.2, 0.5, 0.0), Vec3::new(0.0, 0.3, 0.0)].map(|point| lab.red_at(point)), [0.0; 2]);
}

#[test]
fn a_card_and_a_particle_show_the_view_that_is_nearest_to_the_camera() {
    // Two takes of four views. Light from above tells each cell by its number.
    let shades = flipbook(8, |cell, _| (A.with_y(0.1 * (cell + 1) as f32), B));
    let clips = Clips::new(vec![clip(1, true); 8]).with_views(&[0.0, 90.0, 180.0, 270.0]);
    let mut lab = Lab::new(&Flipbook { clips, ..shades });
    lab.sun("(0, 1, 0)", "");
    for (frame, yaw, cell) in [(0.0, 40, 0), (0.0, 50, 1), (2.0, -100, 3), (4.0, 170, 6)] {
        lab.moment.frame = frame;
        assert_close(lab.set("stage.camera.yaw", &yaw.to_string()).red(), 0.1 * (cell + 1) as f32);
    }
    let still = "count: 1, radius: 0, scatter: 0, travel: (0, 0, 0), rotation: 0, spin: 0, size: 2, fade: 1";
    lab.set("stage.effect.kind", &format!("Particles({still})"));
    assert_close(lab.set("stage.camera.yaw", "-80").red(), 0.4);
}
