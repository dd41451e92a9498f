//! Channels, scale, fringes, fire and margins.

use glam::{UVec2, UVec3, Vec2, Vec3, Vec4};
use sixway::bake::{BakeParameters, Baker, Extinction};
use sixway::cell::Window;
use sixway::flipbook::Cells;
use sixway::picture::{luminance, to_srgb};
use sixway::preset::look::Look;
use sixway::volume::{FieldSet, Frame, Lattice};
use sixway::warning::{Side, Warning};

use super::effects::{Smoke, ball, cells, fireball, orbit};
use super::player::{Player, SUNS, on_screen};
use super::{export, gpu, pack, preset, write};

const ALPHAS: [&str; 2] = ["alpha: Straight", "alpha: Premultiplied"];

/// A cell of 24 pixels that shows the unit cube, and three empty ones.
fn baked(lattice: Lattice, albedo: f32, extinction: f32, density: fn(Vec3) -> f32) -> Cells {
    let parameters = BakeParameters {
        look: Look { albedo, anisotropy: 0.0, ..Look::default() },
        extinction: Extinction { smoke: extinction, flame: 0.0 },
        camera: Default::default(),
        window: Window { centre: Vec2::ZERO, size: Vec2::ONE },
        pixels: UVec2::splat(24),
        quality: Default::default(),
        coarsest_pixel: 0.0,
        feather: None,
        normals: false,
        most_opacity: None,
    };
    let frame = Frame::from_fn(lattice, FieldSet::SMOKE, |at| Vec3::X * density(at));
    let mut empty = cells((2, 2), 24, false, &|_, _| Smoke::default());
    empty.clips[0].cells[0] = Baker::new(gpu()).bake(&frame, &parameters).unwrap().wait().unwrap();
    Cells { margin: 0, ..empty }
}

/// A white, isotropic ball of radius 0.4.
fn baked_ball(voxels: u32, extinction: f32) -> Cells {
    let lattice = Lattice { origin: Vec3::splat(-0.5), voxel: 1.0 / voxels as f32, size: UVec3::splat(voxels) };
    baked(lattice, 1.0, extinction, |at| f32::from(at.length() < 0.4))
}

#[test]
fn each_map_is_bright_on_its_named_side_and_frame_0_is_at_the_top_left() {
    let folder = tempfile::tempdir().unwrap();
    let player = Player::open(&export(&baked_ball(16, 30.0), None, "", folder.path()));
    let at = |x, y| [player.a[0][UVec2::new(x, y)], player.b[0][UVec2::new(x, y)]];
    let (right, left, top, bottom, middle) = (at(19, 12), at(4, 12), at(12, 4), at(12, 19), at(12, 12));
    assert!(middle[0].w > 0.99 && at(36, 12)[0].w == 0.0 && at(12, 36)[0].w == 0.0);
    assert!(right[0].x > 4.0 * left[0].x && left[1].x > 4.0 * right[1].x);
    assert!(top[0].y > 4.0 * bottom[0].y && bottom[1].y > 4.0 * top[1].y);
    let rim = at(21, 12);
    assert!(rim[0].z > 2.0 * middle[0].z && middle[1].z > rim[1].z, "back peaks at the rim, front in the middle");
}

#[test]
fn thin_white_smoke_stores_a_quarter_at_any_grid_size() {
    for voxels in [8, 20] {
        let folder = tempfile::tempdir().unwrap();
        let player = Player::open(&export(&baked_ball(voxels, 0.03), None, "", folder.path()));
        for sheet in [&player.a[0], &player.b[0]] {
            // The first cell: under the ball, and bled around it.
            let cell = sheet.crop(UVec2::ZERO, UVec2::splat(24));
            assert!(cell.pixels.iter().all(|texel| texel.truncate().abs_diff_eq(Vec3::splat(0.25), 0.01)), "{voxels}");
        }
    }
}

#[test]
fn smoke_over_its_own_colour_leaves_no_halo_at_any_mip_but_in_premultiplied_bc7() {
    const LIGHT: f32 = 0.6;
    let disc =
        cells((1, 1), 64, false, &|_, at| Smoke::even(LIGHT, 0.4 * (8.0 - 28.0 * (at - 0.5).length()).clamp(0.0, 1.0)));
    for settings in ALPHAS.into_iter().flat_map(|alpha| [alpha.to_owned(), format!("{alpha}, format: Dds")]) {
        let folder = tempfile::tempdir().unwrap();
        let player = Player::open(&export(&disc, None, &settings, folder.path()));
        for mip in 0..4 {
            let halo = player.points().into_iter().map(|at| {
                let shaded = player.shade(0.0, at + 0.3 / 64.0, mip, SUNS[0]);
                (to_srgb(shaded.x + LIGHT * (1.0 - shaded.w)) - to_srgb(LIGHT)).abs() * 255.0
            });
            // One code is the files' own rounding. Premultiplied BC7 does leave a faint halo, of 4.4 codes, as the
            // manual says: it fits colour and alpha to one line, which sRGB bends.
            let limit = if settings.contains("Premultiplied, format: Dds") { 4.5 } else { 1.0 };
            let halo = halo.fold(0.0, f32::max);
            assert!(halo <= limit, "{settings}, mip {mip}: {halo}");
        }
    }
}

#[test]
fn fire_composites_to_its_own_glow_in_both_alpha_modes_even_without_smoke() {
    let bare_flame = |frame, at| Smoke { glow: fireball(frame, at).glow, ..Smoke::default() };
    for (effect, alpha) in
        [&fireball as super::effects::Effect, &bare_flame].into_iter().flat_map(|e| ALPHAS.map(|a| (e, a)))
    {
        let folder = tempfile::tempdir().unwrap();
        let player = Player::open(&export(&cells((3, 2), 48, false, effect), None, alpha, folder.path()));
        let (mut error, mut energy, mut shown_sum, mut true_sum) = (0.0, 0.0, Vec3::ZERO, Vec3::ZERO);
        for (frame, at) in (0..6).flat_map(|frame| player.points().into_iter().map(move |at| (frame as f32, at))) {
            let (shown, truth) = (player.shade(frame, at, 0, Vec3::ZERO).truncate(), effect(frame, at).glow);
            error += (luminance(shown) - luminance(truth)).powi(2);
            energy += luminance(truth).powi(2);
            (shown_sum, true_sum) = (shown_sum + shown, true_sum + truth);
        }
        // Opacity, position and ramp are each rounded to 8 bits, which costs each under 1%.
        assert!((error / energy).sqrt() < 0.02, "{alpha}: {}", (error / energy).sqrt());
        assert!((shown_sum / true_sum).abs_diff_eq(Vec3::ONE, 0.02), "{alpha}: {}", shown_sum / true_sum);
        assert!(player.b[0].pixels.iter().all(|texel| texel.w < 1.0), "{alpha}: the fire clips");
    }
}

#[test]
fn linear_and_srgb_files_look_the_same() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let smoke = cells((1, 1), 48, false, &orbit);
    let srgb = Player::open(&export(&smoke, None, "", folders[0].path()));
    for settings in ["transfer: Linear", "format: Exr"] {
        let linear = Player::open(&export(&smoke, None, settings, folders[1].path()));
        assert_eq!(linear.manifest["transfer"], "linear");
        for at in srgb.points() {
            let [first, second] = [&srgb, &linear].map(|player| on_screen(player.shade(0.0, at, 0, SUNS[0])));
            assert!(first.abs_diff_eq(second, 2.0 / 255.0), "{settings}: {first} and {second}");
        }
    }
}

#[test]
fn dark_smoke_has_no_bands() {
    let light = |x: f32| 0.01 + 0.003 * x;
    let soot = Cells { margin: 0, ..cells((1, 1), 128, false, &|_, at| Smoke::even(light(at.x), 1.0)) };
    // In codes of the picture brightened four times. Plain rounding to 8 bits leaves 0.9.
    for (settings, limit) in [("", 0.25), ("format: Png16", 0.05)] {
        let folder = tempfile::tempdir().unwrap();
        let sheet = Player::open(&export(&soot, None, settings, folder.path())).a.remove(0);
        for x in 0..128 {
            let column = (0..128).map(|y| sheet[UVec2::new(x, y)].x).sum::<f32>() / 128.0;
            let error = 255.0 * (to_srgb(4.0 * column) - to_srgb(4.0 * light((x as f32 + 0.5) / 128.0))).abs();
            assert!(error < limit, "{settings}, column {x}: {error}");
        }
    }
}

#[test]
fn halving_the_march_step_changes_brightened_soot_by_under_a_code() {
    // The march steps by voxels. This density is trilinear between sixteenths, so both lattices hold it exactly.
    let tents = |at: Vec3| (1.0 - at.abs() / 0.375).max(Vec3::ZERO).element_product();
    let [coarse, fine] = [16, 32].map(|steps: u32| {
        let (folder, voxel) = (tempfile::tempdir().unwrap(), 1.0 / steps as f32);
        let lattice = Lattice { origin: Vec3::splat(-0.5 - voxel / 2.0), voxel, size: UVec3::splat(steps + 1) };
        Player::open(&export(&baked(lattice, 0.3, 40.0, tents), None, "format: Png16", folder.path()))
    });
    for sun in SUNS {
        let shown = |player: &Player, at| on_screen(player.shade(0.0, at, 0, sun) * Vec4::new(4.0, 4.0, 4.0, 1.0)).x;
        let smoke = coarse.points().into_iter().filter(|&at| coarse.texels(0.0, at, 0)[0].w > 0.0);
        let squares: Vec<_> = smoke.map(|at| (shown(&coarse, at) - shown(&fine, at)).powi(2)).collect();
        let rms = 255.0 * (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
        assert!(rms < 1.0, "{rms}");
    }
}

#[test]
fn smoke_at_the_edge_is_faded_and_named() {
    let leaving = cells((3, 1), 128, false, &|frame, at| ball((at - Vec2::new(0.5 + 0.2 * frame, 0.5)) / 0.3));
    let (folder, preset) = (tempfile::tempdir().unwrap(), preset(""));
    let exported = write(&pack(&leaving, None, &preset), &preset, folder.path(), "x").unwrap();
    assert_eq!(exported.warnings, [Warning::ClippedSmoke { frame: 2, side: Side::Right }]);
    let a = Player::open(&exported.manifest).a.remove(0);
    let row: Vec<_> = (374..384).map(|x| a[UVec2::new(x, 64)].w).collect();
    assert!(row[0] > 0.6 && row[6..] == [0.0; 4] && row.windows(2).all(|pair| pair[0] - pair[1] < 0.4), "{row:?}");

    let exact = Player::open(&export(&Cells { margin: 0, ..leaving }, None, "", folder.path()));
    assert!(exact.a[0][UVec2::new(383, 64)].w > 0.6);
}

#[test]
fn light_that_clips_is_reported_and_exr_keeps_it() {
    let bright = cells((1, 1), 16, false, &|_, at| Smoke::even(1.5, ball((at - 0.5) / 0.3).opacity));
    let folder = tempfile::tempdir().unwrap();
    let [png, exr] =
        ["", "format: Exr"].map(preset).map(|p| write(&pack(&bright, None, &p), &p, folder.path(), "x").unwrap());
    assert_eq!((png.warnings, exr.warnings), (vec![Warning::ClippedLight { share: 1.0 }], vec![]));
    assert!(Player::open(&exr.manifest).a[0][UVec2::splat(8)].with_w(1.5).abs_diff_eq(Vec4::splat(1.5), 0.01));
}
