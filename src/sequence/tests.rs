use glam::{UVec2, UVec3, Vec2, Vec3};
use proptest::prelude::*;

use super::*;
use crate::cell::Window;
use crate::preset::Curve;
use crate::preset::flipbook::{AutoFraming, FlipbookSettings, Framing, Pivot};
use crate::preset::sequence::Sequence;
use crate::volume::{FieldSet, FieldValues, Frame, Lattice, VolumeField};

fn position(plan: &Plan, sample: TimeSample) -> f32 {
    plan.moments[sample.moment] + sample.fraction
}

fn without_haze(frames: &[Option<Window>]) -> Vec<Option<Seen>> {
    frames.iter().map(|frame| frame.map(|outline| Seen { outline, core: outline })).collect()
}

#[test]
fn files_get_a_cell_each_up_to_64() {
    let plan = |count| Plan::new(&Sequence::default(), None, SourceTiming::Files { count, rate: 25.0 });
    assert_eq!((plan(1).grid, plan(1).moments), (UVec2::ONE, vec![0.0]));
    let repeated = Plan::new(&Sequence::default(), Some(UVec2::splat(2)), SourceTiming::Files { count: 1, rate: 2.0 });
    assert_eq!(repeated.times, [0.0, 0.125, 0.25, 0.375]);
    let seven = plan(7);
    assert_eq!(seven.grid, UVec2::new(4, 2));
    assert!(
        (0..7)
            .map(|moment| CellBlend {
                sample: TimeSample { moment, fraction: 0.0 },
                outgoing: None,
                ending: 0.0,
                tearing: 1.0,
                most_opacity: None,
                scale: 1.0,
                scale_pivot: None,
            })
            .eq(seven.blends)
    );
    let long = plan(200);
    assert_eq!((long.blends.len(), long.duration, long.moments.last()), (64, 8.0, Some(&199.0)));
}

#[test]
fn a_time_curve_gives_the_start_more_cells_and_the_ending_reaches_nothing() {
    let time_curve = Curve::Keys(vec![(0.0, 0.0), (0.5, 0.25), (1.0, 1.0)]);
    let plan = Plan::new(&Sequence { time_curve, ..Sequence::default() }, None, SourceTiming::Continuous);
    assert_eq!(plan.moments.iter().filter(|&&time| time <= 0.5).count(), 32);
    assert!(plan.moments[0] > 0.0 && plan.moments[63] == 2.0);
    assert!(plan.blends[37].ending == 0.0 && plan.blends[62].ending < 1.0 && plan.blends[63].ending == 1.0);
}

#[test]
fn playback_goes_forward_whatever_the_time_curve() {
    let plan = |keys: &[(f32, f32)]| {
        let settings = Sequence { time_curve: Curve::Keys(keys.into()), ..Sequence::default() };
        Plan::new(&settings, Some(UVec2::splat(2)), SourceTiming::Continuous)
    };
    let backwards = plan(&[(0.0, 1.0), (1.0, 0.0)]);
    let moments: Vec<f32> = backwards.blends.iter().map(|cell_blend| position(&backwards, cell_blend.sample)).collect();
    assert_eq!((moments, backwards.times), (vec![1.5, 1.0, 0.5, 0.0], vec![0.0, 0.5, 1.0, 1.5]));
    for keys in [[(0.0, 0.0), (0.5, 1.0), (1.0, 0.0)], [(0.0, 0.0), (0.5, 1.0), (1.0, 1.0)]] {
        assert!(plan(&keys).times.is_sorted_by(|from, to| from < to), "{keys:?}");
    }
}

#[test]
fn clips_share_the_grid_and_an_automatic_one_leaves_each_16_frames() {
    let layout = |grid: Option<(u32, u32)>, atlas: u32, views: u32, timing: SourceTiming| {
        let settings = FlipbookSettings { grid: grid.map(UVec2::from), atlas, views, ..FlipbookSettings::default() };
        let plan = Plan::of_sheet(&Sequence::default(), &settings, timing);
        (plan.grid.to_array(), plan.clips, plan.blends.len())
    };
    assert_eq!(layout(Some((8, 8)), 3, 1, SourceTiming::Continuous), ([8, 8], 3, 21));
    assert_eq!(layout(None, 4, 1, SourceTiming::Continuous), ([8, 8], 4, 16));
    assert_eq!(layout(None, 1, 8, SourceTiming::Continuous), ([16, 8], 8, 16));
    assert_eq!(layout(None, 4, 8, SourceTiming::Files { count: 1, rate: 25.0 }), ([4, 2], 8, 1));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_loop_goes_on_from_its_last_cell_by_one_even_step(columns in 2..9_u32, rows in 1..9_u32, overlap in 0.1..1.0_f32, files in 20..90_usize) {
        let settings = Sequence { looping: true, overlap, ..Sequence::default() };
        for timing in [SourceTiming::Continuous, SourceTiming::Files { count: files, rate: 30.0 }] {
            let plan = Plan::new(&settings, Some(UVec2::new(columns, rows)), timing);
            let (outgoing, progress) = plan.blends[0].outgoing.unwrap();
            let step = position(&plan, plan.blends[1].sample) - position(&plan, plan.blends[0].sample);
            let seam = position(&plan, outgoing) - position(&plan, plan.blends.last().unwrap().sample);
            // Snapping to files moves each of two steps by up to an eighth.
            prop_assert!(progress == 0.0 && (seam / step - 1.0).abs() <= 0.26, "{seam} against {step}");
            prop_assert!(plan.blends.iter().flat_map(CellBlend::moments).all(|moment| moment < plan.moments.len()));
        }
    }

    #[test]
    fn framing_holds_every_frame_and_fills_the_cell(width in 0.1..9.0_f32, height in 0.1..9.0_f32, zoom: bool, base: bool) {
        let seen: Vec<_> = [0.2, 0.5, 1.0].map(|grown| Some(Window { centre: Vec2::Y * grown, size: Vec2::new(width, height) * grown })).into();
        let framing = Framing::Auto(AutoFraming { zoom: Some(zoom), pivot: if base { Pivot::Base } else { Pivot::Centre } });
        let layout = Layout::new(&FlipbookSettings { framing, ..FlipbookSettings::default() }, &[&without_haze(&seen)], false, 128).unwrap();
        let usable = (layout.cell - 2 * layout.margin).as_vec2() / layout.cell.as_vec2();
        let reach = |(seen, window): (&Option<Window>, &Window)| {
            let seen = seen.unwrap();
            ((seen.centre - window.centre).abs() * 2.0 + seen.size) / (window.size * usable)
        };
        let furthest = seen.iter().zip(&layout.windows).map(reach).fold(Vec2::ZERO, Vec2::max).max_element();
        prop_assert!((0.9..=1.0001).contains(&furthest), "{furthest}");
        prop_assert_eq!(zoom, layout.windows[0].size.x < layout.windows[2].size.x);
    }

    #[test]
    fn zoom_holds_every_frame_of_every_clip_in_texels_that_change_slowly(
        rectangles in prop::collection::vec(prop::option::of([0.0..3.0_f32, 0.0..3.0, 0.01..6.0, 0.01..6.0]), 2..40),
        base: bool,
        looping: bool,
    ) {
        let seen: Vec<Option<Window>> = rectangles.iter()
            .map(|own| own.map(|[x, y, width, height]| Window { centre: Vec2::new(x, y), size: Vec2::new(width, height) }))
            .collect();
        let seen = without_haze(&seen);
        let clips: Vec<&[Option<Seen>]> = seen.chunks_exact(seen.len() / 2).collect();
        let framing = Framing::Auto(AutoFraming { zoom: Some(true), pivot: if base { Pivot::Base } else { Pivot::Centre } });
        let layout = Layout::new(&FlipbookSettings { framing, ..FlipbookSettings::default() }, &clips, looping, 128).unwrap();
        let texel = |window: &Window| window.size / layout.cell.as_vec2();
        for (seen, window) in clips.iter().flat_map(|clip| clip.iter().zip(&layout.windows)) {
            let usable = texel(window) * (layout.cell - 2 * layout.margin).as_vec2();
            let reach = seen.map(|seen| (seen.core.centre - window.centre).abs() * 2.0 + seen.core.size);
            prop_assert!(reach.is_none_or(|reach| reach.cmple(1.0001 * usable).all()));
            prop_assert!(texel(window).max_element() <= 2.001 * texel(window).min_element());
        }
        for [early, late] in layout.windows.array_windows() {
            let step = (late.size / early.size).max(early.size / late.size).max_element();
            prop_assert!(step <= if looping { 1.0 } else { 1.251 }, "{step}");
        }
    }
}

#[test]
fn blends_keep_values_whatever_the_gain_and_sweep_upward() {
    let gpu = crate::gpu::for_tests();
    let lattice = Lattice { origin: Vec3::ZERO, voxel: 1.0, size: UVec3::new(9, 40, 3) };
    let smoke = Frame { gain: FieldValues::splat(4.0), ..Frame::from_fn(lattice, FieldSet::SMOKE, |_| Vec3::X * 0.25) };
    let fire = Frame::from_fn(lattice, FieldSet::FIRE, |_| Vec3::new(3.0, 1.0, 0.5));
    let dense = |frame: anyhow::Result<Frame>| {
        frame.unwrap().to_dense(&gpu).unwrap().into_iter().map(FieldValues::to_vec3).collect::<Vec<_>>()
    };
    assert!(
        dense(blend::between(&gpu, &smoke, &fire, 0.25, None))
            .iter()
            .all(|&value| value == Vec3::new(1.5, 0.25, 0.125))
    );

    let swept = |progress| {
        dense(blend::between(&gpu, &smoke, &fire, progress, Some(blend::Sweep::across(UVec3::ZERO, lattice.size))))
    };
    assert!(swept(0.0).iter().all(|value| value.x == 1.0) && swept(1.0).iter().all(|value| value.x == 3.0));
    assert_eq!((swept(0.5)[0].x, swept(0.5)[9 * 39].x), (3.0, 1.0));
    assert!(dense(ending::eroded(&gpu, &fire, 1.0, 1.0)).iter().all(|value| value.x == 0.0 && value.z == 0.0));
}

#[test]
fn an_ending_takes_thin_and_old_smoke_first_and_dense_islands_last() {
    let gpu = crate::gpu::for_tests();
    let lattice = Lattice { origin: Vec3::ZERO, voxel: 1.0, size: UVec3::new(32, 8, 8) };
    // Bricks that are thin, old and usual, and then one that is dense and young.
    let bricks = [(0.1, 1.0), (1.0, 4.0), (1.0, 1.0), (1.5, 0.5)];
    for scale in [0.01, 100.0] {
        let frame = Frame::from_fn(lattice, FieldSet::SMOKE.with(VolumeField::Age), |at| {
            let (density, age) = bricks[at.x as usize / 8];
            FieldValues::from_fn(|field| scale * if field == VolumeField::Age { age } else { density })
        });
        let kept_under = |progress: f32, tearing: f32| {
            let voxels = ending::eroded(&gpu, &frame, progress, tearing).unwrap().to_dense(&gpu).unwrap();
            [0, 1, 2, 3].map(|brick| voxels[8 * brick][VolumeField::Density] / (scale * bricks[brick].0))
        };
        let kept = |progress: f32| kept_under(progress, 1.0);
        let haze = kept_under(0.5, 0.0);
        assert!(haze[0] < 0.5 && haze.iter().all(|share| (share / haze[0] - 1.0).abs() < 0.01), "{haze:?}");
        let [thin, old, usual, island] = kept(0.5);
        assert!(usual > 1.5 * thin.max(old) && island > 2.0 * usual, "{:?}", kept(0.5));
        assert!(kept(0.02).iter().all(|&share| share > 0.95) && kept(1.0) == [0.0; 4]);
    }
}
