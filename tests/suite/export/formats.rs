//! Formats, layouts, numbered frames and extra sheets.

use glam::{UVec2, Vec2, Vec3, Vec4};
use sixway::cancel::Cancel;
use sixway::cell::widen;
use sixway::export::{Destination, plan};
use sixway::flipbook::{Sheet, Storage};
use sixway::picture::to_srgb;

use super::effects::{cells, fireball, orbit};
use super::player::{Player, SUNS, on_screen, read_mips};
use super::{contents, export, measure, pack, preset, write};
use crate::program::{read_codes, read_json};

const EXTRAS: &str = "extras: (normal: true, depth: true, emission: true, lit: ())";

#[test]
fn every_format_agrees_with_the_exr_and_with_what_the_stage_plays() {
    // Wide enough for a PNG of several strips.
    let smoke = cells((4, 3), 80, false, &fireball);
    let (folder, motion) = (tempfile::tempdir().unwrap(), measure(&smoke));
    let exr = Player::open(&export(&smoke, Some(&motion), "format: Exr", folder.path()));
    // The largest difference in codes: a dithered step, or a rounded one in single precision.
    for (format, limit) in [("Png", 1.0 / 255.0), ("Tga", 1.0 / 255.0), ("Png16", 0.6 / 65535.0)] {
        let preset = preset(&format!("format: {format}"));
        let flipbook = pack(&smoke, Some(&motion), &preset);
        let player = Player::open(&write(&flipbook, &preset, folder.path(), "x").unwrap().manifest);
        let motion = [&player, &exr].map(|player| &player.motion.as_ref().unwrap()[0]);
        for (sheet, [file, exact]) in [
            (Sheet::LightmapA, [&player.a[0], &exr.a[0]]),
            (Sheet::LightmapB, [&player.b[0], &exr.b[0]]),
            (Sheet::Motion, motion),
        ] {
            let code = |texel: Vec4| {
                if sheet == Sheet::Motion { texel } else { texel.min(Vec4::ONE).map(to_srgb).with_w(texel.w) }
            };
            let staged = flipbook.as_stored(sheet, Storage::of(&preset.export), &Cancel::default()).unwrap();
            for ((&file, &exact), &staged) in file.pixels.iter().zip(&exact.pixels).zip(&staged[0].pixels) {
                assert!(code(file).abs_diff_eq(code(exact), limit), "{format} {sheet:?}: {file} and {exact}");
                // Half precision.
                assert!(file.abs_diff_eq(widen(staged), 3e-4), "{format} {sheet:?}");
            }
        }
    }
}

#[test]
fn bc7_relights_above_38_db_and_the_stage_shows_its_blocks() {
    let (smoke, preset) = (cells((2, 2), 64, false, &|frame, at| fireball(frame + 4.0, at)), preset("format: Dds"));
    let folder = tempfile::tempdir().unwrap();
    let exr = Player::open(&export(&smoke, None, "format: Exr", folder.path()));
    let flipbook = pack(&smoke, None, &preset);
    let dds = Player::open(&write(&flipbook, &preset, folder.path(), "x").unwrap().manifest);
    for (frame, sun) in (0..4).flat_map(|frame| SUNS.map(|sun| (frame as f32, sun))) {
        let error =
            |at| (on_screen(dds.shade(frame, at, 0, sun)) - on_screen(exr.shade(frame, at, 0, sun))).length_squared();
        let psnr = -10.0 * (dds.points().into_iter().map(error).sum::<f32>() / (3.0 * 64.0 * 64.0)).log10();
        assert!(psnr > 38.0, "frame {frame}: {psnr} dB");
    }
    let storage = Storage { compressed: true, ..Storage::of(&Default::default()) };
    let staged = flipbook.as_stored(Sheet::LightmapB, storage, &Cancel::default()).unwrap();
    assert_eq!(staged.len(), dds.b.len());
    for (staged, file) in staged.iter().zip(&dds.b) {
        assert!(staged.pixels.iter().zip(&file.pixels).all(|(&staged, &file)| file.abs_diff_eq(widen(staged), 3e-4)));
    }
}

#[test]
fn layouts_put_each_map_where_their_names_say() {
    let (smoke, folder) = (cells((1, 1), 32, false, &|_, at| fireball(4.0, at)), tempfile::tempdir().unwrap());
    let texel = |image: &str| read_mips(&folder.path().join(format!("x_{image}.exr")), false)[0][UVec2::new(19, 12)];
    export(&smoke, None, "format: Exr", folder.path());
    let ([right, top, back, opacity], [left, bottom, front, fire]) = (texel("A").to_array(), texel("B").to_array());
    let layouts: [(_, &[_]); 4] = [
        ("RltBbf", &[[right, left, top, 1.0], [bottom, back, front, fire], [1.0, 1.0, 1.0, opacity]]),
        ("TlrbFb", &[[top, left, right, bottom], [front, back, fire, opacity]]),
        ("RtbLbfTea", &[[right, top, back, 1.0], [left, bottom, front, 1.0], [opacity, fire, 1.0, 1.0]]),
        ("Custom(a: (green: Front, alpha: Left))", &[[0.0, front, 0.0, left], [left, bottom, front, fire]]),
    ];
    for (layout, images) in layouts {
        export(&smoke, None, &format!("format: Exr, layout: {layout}"), folder.path());
        assert!(["A", "B", "C"].iter().zip(images).all(|(image, held)| texel(image).to_array() == *held), "{layout}");
    }
}

#[test]
fn extra_sheets_hold_normals_depth_fire_and_fixed_light() {
    let effect = |_, at| fireball(4.0, at);
    let folder = tempfile::tempdir().unwrap();
    let settings = "format: Exr, extras: (normal: true, depth: true, emission: true, \
                    lit: (direction: (0.6, 0.64, 0.48), sun: (1, 1, 1), sky: (0, 0, 0)))";
    let manifest = read_json(&export(&cells((1, 1), 32, false, &effect), None, settings, folder.path()));
    let texel = |role: &str| {
        read_mips(&folder.path().join(manifest["files"][role].as_str().unwrap()), false)[0][UVec2::new(19, 12)]
    };
    let scale = |key: &str| manifest[key].as_f64().unwrap() as f32;
    let truth = effect(0.0, Vec2::new(19.5, 12.5) / 32.0);
    // Each value has been rounded to half precision up to three times.
    let close = |found: Vec3, expected: Vec3| assert!(found.abs_diff_eq(expected, 0.003), "{found} and {expected}");
    close(2.0 * texel("normal").truncate() - 1.0, (truth.positive - truth.negative).with_z(0.5).normalize());
    close((2.0 * texel("depth").truncate() - 1.0) * scale("depth_scale"), Vec3::splat(truth.negative.z));
    close(texel("emission").truncate() * scale("emission_scale") * truth.opacity.powi(2), truth.glow);
    let direct = 0.36 * truth.positive.x + 0.4096 * truth.positive.y + 0.2304 * truth.negative.z;
    close(texel("lit").truncate() * texel("lit").w, direct * truth.opacity + truth.glow);
}

#[test]
fn the_lit_sheet_takes_the_materials_colour_and_remaps_in_every_strip() {
    // Over a million texels, so the GPU takes it in two parts.
    let (smoke, folder) = (cells((3, 3), 352, false, &|_, at| fireball(4.0, at)), tempfile::tempdir().unwrap());
    let mut preset = preset("format: Exr, extras: (lit: (direction: (1, 0, 0), sun: (2, 2, 2), sky: (0, 0, 0)))");
    let material = "(colour: (1, 0.5, 0.25), absorption: None, emission: 0, lightmap_remap: (range_out: (0.1, 0.6)), \
                    alpha_remap: [(0, 0), (1, 0.5)])";
    preset.set("material", material).unwrap();
    let flipbook = pack(&smoke, None, &preset);
    write(&flipbook, &preset, folder.path(), "x").unwrap();
    let lit = &read_mips(&folder.path().join("x_lit.exr"), false)[0];
    for (found, &a) in lit.pixels.iter().zip(&flipbook.lightmap_a.pixels) {
        let a = widen(a);
        let expected = (Vec3::new(1.0, 0.5, 0.25) * 2.0 * (0.1 + 0.5 * a.x)).extend(0.5 * a.w);
        assert!(found.abs_diff_eq(expected, 0.002), "{found} and {expected}");
    }
}

#[test]
fn numbered_frames_are_the_sheets_cells_and_spare_places_stay_empty() {
    let (mut smoke, folder) = (cells((5, 1), 16, true, &orbit), tempfile::tempdir().unwrap());
    smoke.grid = UVec2::new(3, 2);
    export(&smoke, None, "format: Png16", folder.path());
    let sheet = read_codes(&folder.path().join("x_A.png"));
    export(&smoke, None, "format: Png16, frames: true", folder.path());
    let cell = |x| sheet.crop(UVec2::new(x, 16), UVec2::splat(16));
    assert_eq!(read_codes(&folder.path().join("x_A_0004.png")), cell(16));
    assert!(cell(32).pixels.iter().all(|texel| texel.w == 0.0) && !folder.path().join("x_A_0005.png").exists());
}

#[test]
fn the_plan_lists_exactly_what_is_written() {
    let smoke = cells((2, 2), 16, false, &fireball);
    for settings in ["engine: Godot", "engine: Three", "engine: None, format: Dds", "layout: RltBbf, frames: true"] {
        let (folder, preset) = (tempfile::tempdir().unwrap(), preset(&format!("{settings}, {EXTRAS}")));
        let flipbook = pack(&smoke, None, &preset);
        let plan = plan(&flipbook, &preset, &Destination::new(folder.path(), "x").unwrap()).unwrap();
        assert!(contents(folder.path()).is_empty());
        let exported = write(&flipbook, &preset, folder.path(), "x").unwrap();
        let mut planned: Vec<_> = plan.files.iter().map(|file| &file.name).collect();
        planned.sort();
        assert!(contents(folder.path()).keys().filter(|name| !name.starts_with('.')).eq(planned), "{settings}");
        assert_eq!(exported.files.last(), Some(&exported.manifest));
        if let Some(dds) = contents(folder.path()).get("x_A.dds") {
            // The magic number and both headers take 148 bytes.
            assert_eq!(plan.files[0].gpu_bytes + 148, dds.len() as u64);
        }
    }
}

#[test]
fn an_exr_states_its_alpha_mode() {
    let (smoke, folder) = (cells((1, 1), 16, false, &fireball), tempfile::tempdir().unwrap());
    for alpha in ["Straight", "Premultiplied"] {
        export(&smoke, None, &format!("format: Exr, alpha: {alpha}"), folder.path());
        let about = exr::meta::MetaData::read_from_file(folder.path().join("x_A.exr"), true).unwrap();
        let stated = &about.headers[0].own_attributes.other[&exr::prelude::Text::from("alphaMode")];
        assert_eq!(stated.to_text().unwrap().to_string(), alpha.to_lowercase());
    }
}
