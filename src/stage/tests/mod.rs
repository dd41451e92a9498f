//! Rendered pixels against values worked out from the formulas.

mod indirect;
mod lights;
mod shadows;
mod sprite;
mod standing;

use std::path::Path;

use glam::{UVec2, Vec2, Vec3, Vec4};
use proptest::prelude::*;

use super::*;
use crate::cancel::Cancel;
use crate::cell::narrow;
use crate::flipbook::{Card, Clips, Flipbook, Storage, Timing};
use crate::picture::Picture;
use crate::preset::Preset;
use crate::preset::export::{Alpha, Format, Transfer};
use crate::preset::stage::Orbit;

/// Odd, so that the middle pixel looks exactly at the camera's target.
const SIZE: UVec2 = UVec2::splat(49);
const EXACT: Storage = Storage { format: Format::Exr, transfer: Transfer::Linear, compressed: false };
/// Right, top, back, opacity.
const A: Vec4 = Vec4::new(0.1, 0.2, 0.3, 1.0);
/// Left, bottom, front, emission.
const B: Vec4 = Vec4::new(0.4, 0.5, 0.6, 0.0);

fn clip(frames: usize, looping: bool) -> (Timing, Vec<Card>) {
    (Timing::even(frames, 10.0, looping), vec![Card { size: Vec2::splat(7.0), offset: Vec2::ZERO }; frames])
}

/// A row of cells of 16 px. `texel` gives A and B from the frame and the pixel in the cell.
fn flipbook(frames: u32, texel: impl Fn(u32, UVec2) -> (Vec4, Vec4)) -> Flipbook {
    let both = Picture::from_fn(UVec2::new(16 * frames, 16), |at| texel(at.x / 16, at % 16));
    Flipbook {
        grid: UVec2::new(frames, 1),
        clips: Clips::new([clip(frames as usize, false)]),
        cutout: crate::flipbook::Cutout::quad(),
        margin: 0,
        alpha: Alpha::Straight,
        lightmap_a: both.map(|texel| narrow(texel.0)),
        lightmap_b: both.map(|texel| narrow(texel.1)),
        ramp: None,
        motion: None,
        extras: Default::default(),
        used: 1.0,
        warnings: Vec::new(),
        sources: Vec::new(),
    }
}

fn even(a: Vec4, b: Vec4) -> Flipbook {
    flipbook(1, |_, _| (a, b))
}

fn upload(flipbook: &Flipbook, storage: Storage) -> GpuSheets {
    GpuSheets::upload(&crate::gpu::for_tests(), &PreparedSheets::new(flipbook, storage, &Cancel::default()).unwrap())
        .unwrap()
}

/// A stage with nothing on it but a card, whose middle is at (0, 0.5, 0).
struct Lab {
    preset: Preset,
    sheets: GpuSheets,
    renderer: Renderer,
    moment: Moment,
}

impl Lab {
    fn new(flipbook: &Flipbook) -> Self {
        let text = "(stage: (lights: [], ground: (enabled: false), bloom: 0, probes: Ambient,
            background: Colour(colour: (0, 0, 0)), ambient: Colour(colour: (0, 0, 0)),
            camera: (pitch: 0, distance: 2.3, target: (0, 0.5, 0)), shadows: (resolution: 512),
            baking: (resolution: 64, rays: 32)))";
        let preset = Preset::from_text(text, Path::new(".")).unwrap();
        let renderer = Renderer::new(&crate::gpu::for_tests()).unwrap();
        Self { preset, sheets: upload(flipbook, EXACT), renderer, moment: Moment::default() }
    }

    /// A matt white ground seen from above, and no smoke.
    fn ground() -> Self {
        let mut lab = Self::new(&even(Vec4::ZERO, Vec4::ZERO));
        lab.set("stage.ground", "(colour: (1, 1, 1), smoothness: 0, grid: 0, reach: 1000)");
        lab.set("stage.camera", "(pitch: 70, target: (0, 0, 0), distance: 3)");
        lab
    }

    fn set(&mut self, path: &str, ron: &str) -> &mut Self {
        self.preset.set(path, ron).unwrap();
        self
    }

    /// One white sun of intensity 1 in a direction from the effect, with further fields.
    fn sun(&mut self, towards: &str, more: &str) -> &mut Self {
        self.set("stage.lights", &format!("[(kind: Directional, target: (0, 0, 0), position: {towards}, {more})]"))
    }

    fn picture(&mut self) -> Picture<Vec4> {
        self.renderer.render(&self.sheets, &self.preset.stage, &self.preset.material, self.moment, SIZE).unwrap();
        self.renderer.read_linear().unwrap()
    }

    fn colour(&mut self) -> Vec3 {
        self.picture()[SIZE / 2].truncate()
    }

    fn red(&mut self) -> f32 {
        self.colour().x
    }

    fn red_at(&mut self, point: Vec3) -> f32 {
        let place = OrbitCamera::new(&self.preset.stage.camera, SIZE.as_vec2()).project(point).unwrap();
        self.picture()[place.as_uvec2()].x
    }
}

/// Half floats keep a value to 0.1%, and it passes through them up to three times.
#[track_caller]
fn assert_close(found: f32, expected: f32) {
    assert_within(found, expected, 0.003);
}

#[track_caller]
fn assert_within(found: f32, expected: f32, share: f32) {
    assert!((found - expected).abs() <= share * expected.abs() + 1e-4, "found {found}, expected {expected}");
}

#[test]
fn every_rig_lights_the_smoke_in_its_own_way() {
    let mut lab = Lab::new(&even(Vec4::new(0.25, 0.25, 0.25, 1.0), Vec4::new(0.25, 0.25, 0.25, 0.0)));
    let mut seen: Vec<Vec3> = Vec::new();
    for name in rigs::NAMES {
        rigs::apply(name, &mut lab.preset.stage).unwrap();
        lab.set("stage.baking.resolution", "64").set("stage.baking.rays", "16").set("stage.shadows.resolution", "256");
        let colour = lab.colour();
        assert!((0.03..1.5).contains(&colour.max_element()), "{name} gives {colour}");
        assert!(seen.iter().all(|other| other.distance(colour) > 0.01), "{name}");
        seen.push(colour);
    }
    assert!(rigs::load("nihgt").unwrap_err().to_string().contains("Did you mean `night`"));
}

#[test]
fn the_screen_gets_exposed_tone_mapped_srgb_codes() {
    let mut lab = Lab::new(&even(A, B));
    let mut code = |path: &str, ron: &str| {
        lab.set(path, ron).picture();
        lab.renderer.read().unwrap()[SIZE / 2][0]
    };
    // Linear 0.2 is sRGB 123.6, and 0.4 is 169.6. The dither may round either way.
    assert!((123..=124).contains(&code("stage.lights", "[(kind: Directional, position: (0, 9, 0))]")));
    assert!((169..=170).contains(&code("stage.exposure", "1")));
    // The shoulder takes 1.6 to 1 - 0.16 / 1.4, which is sRGB 241.7.
    assert!((241..=242).contains(&code("stage.exposure", "3")));
    assert_eq!(code("stage.tone_mapping", "Off"), 255);
    assert!((215..240).contains(&code("stage.tone_mapping", "Aces")));
}

#[test]
fn only_light_beyond_white_blooms() {
    let mut lab = Lab::new(&even(A, B));
    lab.set("stage.bloom", "1").set("stage.camera.distance", "6");
    let mut beside = |intensity: &str| {
        lab.sun("(0, 1, 0)", intensity).picture();
        lab.renderer.read().unwrap()[UVec2::new(13, 24)][0]
    };
    assert_eq!(beside("intensity: 4"), 0);
    assert!(beside("intensity: 40") > 50);
}

#[test]
fn a_picture_of_no_size_or_too_large_is_refused() {
    let Lab { preset, sheets, mut renderer, moment } = Lab::new(&even(A, B));
    for size in [UVec2::new(0, 9), UVec2::new(9, PICTURE_LIMIT + 1)] {
        let refusal = renderer.render(&sheets, &preset.stage, &preset.material, moment, size).map(drop).unwrap_err();
        assert!(refusal.to_string().contains("from 1 to 8192"));
    }
}

#[test]
fn picking_finds_the_prop_that_is_drawn() {
    let mut lab = Lab::new(&even(Vec4::ZERO, Vec4::ZERO));
    lab.set("stage.ambient", "Colour(colour: (1, 1, 1))").set("stage.camera.pitch", "25");
    for shape in ["Box", "Sphere", "Cylinder", "Panel"] {
        let place = "position: (0.1, 0.5, 0), size: (0.7, 0.5, 0.4), rotation: (20, 30, 10)";
        lab.set(
            "stage.props",
            &format!("[(enabled: false), (shape: {shape}, {place}, colour: (1, 1, 1), is_static: false)]"),
        );
        let (picture, camera) = (lab.picture(), OrbitCamera::new(&lab.preset.stage.camera, SIZE.as_vec2()));
        let picked = Picture::from_fn(SIZE, |at| pick(&lab.preset.stage.props, camera.ray(at.as_vec2() + 0.5)));
        assert!(picked.pixels.iter().flatten().count() > 200, "{shape}");
        for (pixel, picked) in
            picture.pixels.iter().zip(picked.pixels).filter(|(pixel, _)| !(0.01..0.99).contains(&pixel.x))
        {
            assert_eq!(picked.map(|hit| hit.0), (pixel.x > 0.5).then_some(1), "{shape}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_ray_leads_back_to_its_pixel(yaw in -360.0..360.0_f32, pitch in -89.0..89.0_f32, x in 0.0..300.0_f32, y in 0.0..500.0_f32) {
        let camera = OrbitCamera::new(&Orbit { yaw, pitch, ..Orbit::default() }, Vec2::new(300.0, 500.0));
        let ray = camera.ray(Vec2::new(x, y));
        // Rounding in single precision.
        prop_assert!(camera.project(ray.origin + 2.0 * ray.direction).unwrap().distance(Vec2::new(x, y)) < 0.01);
        prop_assert_eq!(camera.project(ray.origin - ray.direction), None);
    }
}
