use std::borrow::Cow;

use glam::{UVec2, Vec2, Vec4};
use proptest::prelude::*;

use super::stored::{Content, Image};
use super::*;
use crate::cancel::{Cancel, Cancelled};
use crate::cell::{Cell, SixWay, Window, narrow, widen};
use crate::preset::export::{Extras, Format, Transfer};

fn cells(grid: UVec2, size: UVec2, margin: u32, mut texel: impl FnMut() -> Half4) -> Cells {
    let mut picture = || Picture::from_fn(size, |_| texel());
    let window = Window { centre: Vec2::ZERO, size: Vec2::ONE };
    let cell = |_| {
        let (positive, negative) = (picture(), picture());
        Cell {
            window,
            lightmaps: positive.zip_map(&negative, |&positive, &negative| SixWay::from_axes(positive, negative)),
            opacity: positive.map(|texel| texel[3]),
            depth: negative.map(|texel| texel[3]),
            glow: Some(picture()),
            normal: Some(picture()),
        }
    };
    let cells: Vec<Cell> = (0..grid.element_product()).map(cell).collect();
    let timing = Timing::even(cells.len(), 30.0, true);
    Cells { grid, margin, clips: vec![BakedClip { cells, timing, pivot: Vec2::ZERO }] }
}

#[test]
fn clips_play_in_turn_and_never_blend_into_each_other() {
    let card = Card { size: Vec2::ONE, offset: Vec2::ZERO };
    let clip = |frames: usize, fps: f32, looping: bool| (Timing::even(frames, fps, looping), vec![card; frames]);
    let clips = Clips::new([clip(2, 1.0, false), clip(3, 2.0, true), clip(2, 4.0, false)]);
    let blends = [0.5, 1.5, 2.25, 4.5, 9.5].map(|frame| clips.blend_at(frame));
    let expected = [(0, 1, 0.5), (1, 1, 0.0), (2, 3, 0.25), (4, 2, 0.5), (6, 6, 0.0)];
    assert_eq!(blends.map(|FrameBlend { early, late, share }| (early, late, share)), expected);
    assert_eq!([0.5, 2.25, 3.25, 3.625, 4.5].map(|seconds| clips.frame_at(seconds)), [0.5, 2.5, 4.5, 5.5, 0.5]);
    assert_eq!([0.5, 2.5, 4.5, 5.5].map(|frame| clips.seconds_at(frame)), [0.5, 2.25, 3.25, 3.625]);
}

#[test]
fn a_loop_wraps_and_a_one_shot_holds() {
    let timing = |looping| Timing { fps: 1.0, looping, times: vec![0.0, 0.5, 2.0] };
    let frames = |looping| [-0.5, 0.25, 1.25, 2.5, 3.25].map(|seconds| timing(looping).frame_at(seconds));
    assert_eq!(frames(true), [2.5, 0.5, 1.5, 2.5, 0.5]);
    assert_eq!(frames(false), [0.0, 0.5, 1.5, 2.0, 2.0]);
    assert_eq!((timing(true).pair_at(2.5), timing(false).pair_at(2.5)), ((2, 0, 0.5), (2, 2, 0.5)));
}

#[test]
fn cells_that_make_no_sheet_are_refused_and_a_cancel_is_heard() {
    let sound = cells(UVec2::splat(2), UVec2::splat(8), 2, || narrow(Vec4::ONE));
    let refusal = |cells| Flipbook::pack(&cells, None, Alpha::Straight, &Extras::default()).unwrap_err().to_string();
    assert!(refusal(Cells { margin: 4, ..sound.clone() }).contains("flipbook.margin"));
    assert!(refusal(Cells { grid: UVec2::new(1, 3), ..sound.clone() }).contains("do not fit"));
    assert!(refusal(Cells { grid: UVec2::new(4096, 1), ..sound.clone() }).contains("16384"));
    let mut short = sound.clone();
    short.clips[0].cells.pop();
    assert!(refusal(short).contains("3 frames have 4 moments"));
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(Motion::measure(&crate::gpu::for_tests(), &sound, &cancel).unwrap_err().is::<Cancelled>());
}

#[test]
fn the_nearest_view_of_a_take_is_picked() {
    let clip = (Timing::even(2, 1.0, true), vec![Card { size: Vec2::ONE, offset: Vec2::ZERO }; 2]);
    let seeds = Clips::new(vec![clip; 8]);
    assert_eq!((seeds.takes(), seeds.views(), seeds.pick(3, 170.0).first), (8, 1, 6));
    let clips = seeds.with_views(&[30.0, 120.0, 210.0, 300.0]);
    assert_eq!((clips.takes(), clips.views()), (2, 4));
    let picked = [0.0, 74.0, 76.0, -140.0, -20.0, 350.0].map(|yaw| clips.pick(1, yaw).yaw.unwrap());
    assert_eq!(picked, [30.0, 30.0, 120.0, 210.0, 300.0, 30.0]);
    assert_eq!(clips.pick(1, 120.0).first, 10);
}

#[test]
fn the_cutout_of_a_disc_is_the_regular_polygon_round_it() {
    let (size, mut index) = (UVec2::splat(200), 0);
    let disc = cells(UVec2::ONE, size, 0, || {
        let at = UVec2::new(index % size.x, index / size.x % size.y).as_vec2() + 0.5;
        index += 1;
        narrow(Vec4::W * f32::from(at.distance(Vec2::new(110.0, 90.0)) < 60.0))
    });
    let flipbook = Flipbook::pack(&disc, None, Alpha::Straight, &Extras::default()).unwrap();
    for corners in [4, 6, 8] {
        let cutout = Cutout::of(&flipbook, Some(corners));
        // Filtering widens the disc by about a texel.
        let regular = corners as f32 * (std::f32::consts::PI / corners as f32).tan() * (61.0_f32 / 200.0).powi(2);
        assert_eq!(cutout.corners().len(), corners as usize);
        assert!((cutout.area() / regular - 1.0).abs() < 0.025, "{cutout:?} has {}, not {regular}", cutout.area());
        assert!(cutout.contains(Vec2::new(0.84, 0.45)) && !cutout.contains(Vec2::new(0.55, 0.9)));
    }
    assert_eq!(Cutout::of(&flipbook, None).area(), 1.0);
    let empty = cells(UVec2::ONE, size, 0, Half4::default);
    let empty = Flipbook::pack(&empty, None, Alpha::Straight, &Extras::default()).unwrap();
    assert_eq!(Cutout::of(&empty, Some(8)), Cutout::quad());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_bits_pack_into_finite_sheets_with_an_empty_margin(
        grid in (1..4_u32, 1..4_u32), size in (5..20_u32, 5..20_u32), premultiplied: bool, seed: u64
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let cells = cells(grid.into(), size.into(), 2, || bytemuck::cast(random.u64(..)));
        let motion = Motion::measure(&crate::gpu::for_tests(), &cells, &Cancel::default()).unwrap();
        let alpha = if premultiplied { Alpha::Premultiplied } else { Alpha::Straight };
        let flipbook = Flipbook::pack(&cells, Some(&motion), alpha, &Extras::default()).unwrap();
        let storage = Storage { format: Format::Exr, transfer: Transfer::Linear, compressed: false };
        for sheet in [Sheet::LightmapA, Sheet::LightmapB, Sheet::Motion, Sheet::Extra(Extra::Emission)] {
            let mips = flipbook.as_stored(sheet, storage, &Cancel::default()).unwrap();
            let sound = |texel: Vec4| texel.is_finite() && texel.min_element() >= 0.0 && texel.w <= 1.0;
            prop_assert!(mips.iter().flat_map(|mip| &mip.pixels).all(|&texel| sound(widen(texel))), "{sheet:?}");
        }
        prop_assert!((0..flipbook.size().y).all(|y| flipbook.lightmap_a[UVec2::new(1, y)][3].to_f32() == 0.0));
    }

    #[test]
    fn mipmaps_never_mix_cells_that_still_have_texels_of_their_own(grid in (1..6_u32, 1..6_u32), cell in (3..24_u32, 3..24_u32)) {
        let grid = UVec2::from(grid);
        let owner = |at: UVec2, size: UVec2| narrow(((2 * at + 1) * grid / (2 * size)).as_vec2().extend(0.0).extend(1.0));
        let size = grid * UVec2::from(cell);
        let texels = Cow::Owned(Picture::from_fn(size, |at| owner(at, size)));
        let mips = Image { texels, grid, transfer: Transfer::Linear, content: Content::Plain }.mips();
        for mip in mips.map(|mip| mip.texels).take_while(|mip| mip.size.cmpge(grid).all()) {
            prop_assert_eq!(mip.as_ref(), &Picture::from_fn(mip.size, |at| owner(at, mip.size)));
        }
    }
}
