//! The bake against closed forms.

use super::*;

/// Two steps of a half float near 1, and as much again for the half floats of the medium.
const HALF_FLOAT: f32 = 0.002;

/// Half a metre deep.
fn slab() -> Frame {
    smoke(|point| f32::from(point.z.abs() < 0.25))
}

#[test]
fn a_slab_follows_beer_lambert() {
    for extinction in [0.1, 2.0, 9.0] {
        let cell = bake(&slab(), &whole_cube(extinction, 0.0, 0.0));
        let expected = 1.0 - (-0.5 * extinction).exp();
        assert_near(at(&opacity(&cell), 16, 16), expected, HALF_FLOAT * expected);
        assert_eq!(peak(&six_maps(&cell)), 0.0, "black smoke scatters nothing");
    }
}

#[test]
fn a_dark_slab_scatters_once_as_the_integrals_say() {
    let (albedo, g) = (0.004, 0.5_f32);
    let phase = |cosine: f32| 0.25 * (1.0 - g * g) / (1.0 + g * g - 2.0 * g * cosine).powf(1.5);
    let straight =
        |extinction: f32, light| at(&map(&bake(&slab(), &whole_cube(extinction, albedo, g)), light), 16, 16) / albedo;
    // Further scattering adds about the albedo, times the phase function's contrast.
    assert_near(straight(2.0, BACK) / (phase(1.0) * (-1.0_f32).exp()), 1.0, 0.015);
    // At 200 /m one voxel is opaque, and depth taken as linear between voxels would be far off.
    for extinction in [2.0_f32, 200.0] {
        assert_near(straight(extinction, FRONT) / (phase(-1.0) * (1.0 - (-extinction).exp()) / 2.0), 1.0, 0.015);
    }
}

#[test]
fn shadow_density_gives_the_shading_of_denser_smoke_and_keeps_the_opacity() {
    let frame = smoke(|point| f32::from(point.abs().max_element() < 0.25));
    let shaded = |extinction: f32, shadow_density: f32| {
        let mut parameters = whole_cube(extinction, 0.7, 0.0);
        parameters.look.shadow_density = shadow_density;
        let cell = bake(&frame, &parameters);
        let opacity = at(&opacity(&cell), 12, 16);
        (opacity, at(&map(&cell, RIGHT), 12, 16) / opacity)
    };
    // The denser medium is opaque well before the ray leaves it.
    let ((thin, flat), (kept, shadowed), (_, dense)) = (shaded(3.0, 1.0), shaded(3.0, 10.0), shaded(30.0, 1.0));
    assert_near(kept, thin, HALF_FLOAT);
    assert_near(shadowed, dense, 0.02 * dense);
    assert!(shadowed < 0.3 * flat, "{shadowed} {flat}");
}

#[test]
fn thin_white_isotropic_smoke_stores_a_quarter() {
    let cell = bake(&smoke(|point| ball(point, 0.35)), &whole_cube(0.05, 1.0, 0.0));
    for light in 0..6 {
        for (value, opacity) in map(&cell, light).into_iter().zip(opacity(&cell)).filter(|pixel| pixel.1 > 0.005) {
            assert_near(value / opacity, 0.25, 0.01);
        }
    }
}

#[test]
fn a_thick_white_ball_loses_no_energy() {
    let cell = bake(&smoke(|point| ball(point, 0.35)), &whole_cube(20.0, 1.0, 0.0));
    assert_near(total(&six_maps(&cell)) / 6.0 / total(&opacity(&cell)), 0.25, 0.03 * 0.25);
}

#[test]
fn a_dense_ball_is_brightest_on_each_named_side() {
    let cell = bake(&smoke(|point| ball(point, 0.35)), &whole_cube(60.0, 0.8, 0.0));
    for (light, opposite, (x, y)) in [(RIGHT, LEFT, (24, 16)), (TOP, BOTTOM, (16, 7))] {
        assert!(at(&map(&cell, light), x, y) > 10.0 * at(&map(&cell, light), 31 - x, 31 - y));
        assert!(at(&map(&cell, opposite), 31 - x, 31 - y) > 10.0 * at(&map(&cell, opposite), x, y));
    }
    let (back, front) = (map(&cell, BACK), map(&cell, FRONT));
    assert!(at(&back, 16, 16) < 0.02 * peak(&back));
    assert!(at(&front, 16, 16) > 0.9 * peak(&front));
}

#[test]
fn mirroring_swaps_the_opposite_maps() {
    let parameters = whole_cube(20.0, 0.8, 0.2);
    let plain = bake(&smoke(lumps), &parameters);
    for (mirror, flip, lights) in [
        (Vec3::new(-1.0, 1.0, 1.0), 31, [LEFT, TOP, BACK, RIGHT, BOTTOM, FRONT]),
        (Vec3::new(1.0, -1.0, 1.0), 31 * 32, [RIGHT, BOTTOM, BACK, LEFT, TOP, FRONT]),
    ] {
        let mirrored = bake(&smoke(|point| lumps(point * mirror)), &parameters);
        for (light, swapped) in lights.into_iter().enumerate() {
            let picture = map(&mirrored, swapped);
            let flipped: Vec<_> = (0..picture.len()).map(|index| picture[index ^ flip]).collect();
            // The noise of two bakes.
            assert_near(difference(&flipped, &map(&plain, light)), 0.0, 0.03);
        }
    }
}

#[test]
fn depth_and_normals_are_those_of_the_surface() {
    let centre = Vec3::Z * 0.1;
    let cell = bake(
        &smoke(|point| ball(point - centre, 0.3)),
        &BakeParameters { normals: true, ..whole_cube(400.0, 0.0, 0.0) },
    );
    let pixel = UVec2::new(20, 10);
    let across = Vec2::new(4.5, 5.5) / 32.0;
    // So dense a ball is opaque just inside its outer edge, at 0.35 m.
    let surface = across.extend((0.33_f32.powi(2) - across.length_squared()).sqrt());
    assert_near(cell.depth[pixel].to_f32(), surface.z + centre.z, 1.0 / 32.0);
    assert_near(widen(cell.normal.unwrap()[pixel]).truncate().distance(surface.normalize()), 0.0, 0.1);
}

#[test]
fn the_density_remap_reshapes_a_slab() {
    let mut parameters = whole_cube(2.0, 0.0, 0.0);
    parameters.look.density =
        crate::preset::look::Density { sharpen: 0.0, floor: 0.2, ceiling: Some(0.7), curve: 2.0, age_fade: None };
    assert_near(at(&opacity(&bake(&slab(), &parameters)), 16, 16), 1.0 - (-0.25_f32).exp(), HALF_FLOAT);
}

#[test]
fn sharpening_raises_ridges_and_leaves_even_smoke() {
    let ridged = smoke(|point| if (0.0..0.04).contains(&point.x) { 1.0 } else { 0.7 } * ball(Vec3::Z * point.z, 0.3));
    let mut parameters = whole_cube(1.0, 0.0, 0.0);
    let plain = opacity(&bake(&ridged, &parameters));
    parameters.look.density.sharpen = 1.0;
    let sharp = opacity(&bake(&ridged, &parameters));
    let contrast = |picture: &[f32]| at(picture, 16, 16) - at(picture, 15, 16);
    assert!(contrast(&sharp) > 1.5 * contrast(&plain));
    // The slab's soft faces steepen, which moves a little smoke.
    assert_near(at(&sharp, 8, 16), at(&plain, 8, 16), 0.01);
}
