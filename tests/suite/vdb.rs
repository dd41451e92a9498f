//! OpenVDB files from the command line to the exported sheets.

use std::path::{Path, PathBuf};

use glam::{UVec3, Vec2, Vec3, Vec4};
use serde_json::Value;
use sixway::picture::Picture;
use sixway::volume::{FieldSet, Frame, Lattice, Voxels};

use crate::program::{command, expect_status, read_cells, read_json};

const SMALL: &str = "--cell 32 --quality draft";

struct Baked {
    manifest: Value,
    warnings: String,
    a: Vec<Picture<Vec4>>,
    b: Vec<Picture<Vec4>>,
}

fn bake(input: &Path, options: &str) -> Baked {
    let out = tempfile::tempdir().unwrap();
    let mut run = command(out.path(), &format!("bake -o . --name out --json {options}"));
    let report: Value = serde_json::from_str(&expect_status(run.arg(input), 0).0).unwrap();
    let manifest = out.path().join("out.json");
    let [a, b] = ["a", "b"].map(|role| read_cells(&manifest, role));
    Baked { manifest: read_json(&manifest), warnings: report["warnings"].to_string(), a, b }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/vdb").join(name)
}

/// Voxels of 0.1 m from `origin` to at least (1, 1, 1).
fn lattice_from(origin: Vec3) -> Lattice {
    Lattice { origin, voxel: 0.1, size: ((1.0 - origin) / 0.1).ceil().as_uvec3() }
}

/// A smooth ball of radius 0.6 with the value 1 in the middle.
fn ball(offset: Vec3) -> f32 {
    (1.0 - offset.length_squared() / 0.36).max(0.0).powi(2)
}

/// Writes a file under another creator's name, so that its values are not known to be in our units.
fn save(path: &Path, frame: &Frame) {
    let Voxels::Host(halves) = &frame.voxels else { panic!("the frame is on the GPU") };
    sixway::vdb::write(path, frame, halves, None, 24.0).unwrap().commit().unwrap();
    let mut bytes = std::fs::read(path).unwrap();
    let creator = bytes.windows(6).position(|word| word == b"sixway").unwrap();
    bytes[creator..][..6].copy_from_slice(b"others");
    std::fs::write(path, bytes).unwrap();
}

fn peak_alpha(cell: &Picture<Vec4>) -> f32 {
    cell.pixels.iter().fold(0.0, |peak, texel| peak.max(texel.w))
}

/// Of the alpha channel, in pixels.
fn centroid(cell: &Picture<Vec4>) -> Vec2 {
    let place = |index: u32| Vec3::new((index % cell.size.x) as f32, (index / cell.size.x) as f32, 1.0);
    let sum: Vec3 = (0..).zip(&cell.pixels).map(|(index, texel)| place(index) * texel.w).sum();
    sum.truncate() / sum.z
}

/// The largest difference between two cells' codes, with colour counted as far as `opacity` lets it show.
fn difference(from: &Picture<Vec4>, to: &Picture<Vec4>, opacity: &Picture<Vec4>) -> f32 {
    let texels = from.pixels.iter().zip(&to.pixels).zip(&opacity.pixels);
    texels.map(|((a, b), seen)| ((a - b).abs() * Vec3::splat(seen.w).extend(1.0)).max_element()).fold(0.0, f32::max)
}

#[test]
fn every_encoding_bakes_visibly_from_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["blender/noise_none_half", "library/zip_masked", "library/half", "library/tiles_128"];
    for name in names {
        let path = folder.path().join("дым и 煙.VDB");
        std::fs::copy(fixture(&format!("{name}.vdb")), &path).unwrap();
        let baked = bake(&path, &format!("{SMALL} --resolution 32 --unit m"));
        assert!(peak_alpha(&baked.a[0]) >= 0.5 && baked.warnings == "[]", "{name}: {}", baked.warnings);
    }
}

#[test]
fn one_truncated_file_is_named_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = std::fs::read(fixture("library/plain.vdb")).unwrap();
    std::fs::write(folder.path().join("smoke_1.vdb"), &bytes).unwrap();
    std::fs::write(folder.path().join("smoke_2.vdb"), &bytes[..bytes.len() - 100]).unwrap();
    for words in ["bake . -o out", "info smoke_2.vdb"] {
        let (_, message) = expect_status(&mut command(folder.path(), words), 1);
        assert!(message.contains("smoke_2.vdb") && message.contains("truncated"), "{message}");
    }
    assert!(folder.path().join("out").read_dir().map_or(0, Iterator::count) == 0);
}

#[test]
fn a_fixed_blob_stays_put_while_the_files_bounds_and_voxels_change() {
    let folder = tempfile::tempdir().unwrap();
    let lattices = [
        lattice_from(Vec3::splat(-1.0)),
        lattice_from(Vec3::new(-2.3, -0.8, -1.5)),
        lattice_from(Vec3::new(-1.037, -1.862, -0.91)),
        Lattice { origin: Vec3::splat(-0.93), voxel: 0.13, size: UVec3::splat(16) },
    ];
    for (number, lattice) in lattices.into_iter().enumerate() {
        // Haze too thin to see carries the bounds out to each file's own box.
        let frame = Frame::from_fn(lattice, FieldSet::SMOKE, |place| Vec3::X * (ball(place) + 1e-6));
        save(&folder.path().join(format!("blob{number}.vdb")), &frame);
    }
    let cells = bake(folder.path(), "--cell 48 --quality draft").a;
    let places: Vec<_> = cells.iter().map(centroid).collect();
    assert!(places.len() == 4 && places.iter().all(|place| place.distance(places[0]) < 0.1), "{places:?}");
}

#[test]
fn two_hundred_files_at_25_fps_last_8_seconds_in_numeric_order() {
    let folder = tempfile::tempdir().unwrap();
    let lattice = Lattice { origin: Vec3::new(-1.0, -1.0, -0.25), voxel: 0.25, size: UVec3::new(24, 8, 2) };
    // The numbers pass from three digits to four.
    for step in 0..200 {
        let frame =
            Frame::from_fn(lattice, FieldSet::SMOKE, |place| Vec3::X * ball(place - Vec3::X * 0.02 * step as f32));
        save(&folder.path().join(format!("drift.{}.vdb", 901 + step)), &frame);
    }
    let check = |warning: &str| {
        let options = "--grid 4x2 --cell 32x16 --quality draft --zoom off --set source.frame_rate=25";
        let baked = bake(&folder.path().join("drift.950.vdb"), options);
        assert_eq!((&baked.manifest["duration"], &baked.manifest["fps"]), (&8.0.into(), &1.0.into()));
        assert!(baked.a.array_windows().all(|[before, after]| centroid(after).x > centroid(before).x + 1.0));
        assert!(baked.warnings.contains(warning), "{}", baked.warnings);
    };
    check("[]");
    for number in [999, 1000] {
        std::fs::remove_file(folder.path().join(format!("drift.{number}.vdb"))).unwrap();
    }
    check("missing: 999-1000");
}

#[test]
fn any_units_of_density_and_temperature_give_the_same_sheets() {
    let folder = tempfile::tempdir().unwrap();
    let with = |density: f32, (ambient, hottest): (f32, f32)| {
        let fire = |place| Vec3::new(ball(place), ambient + (1.0 - ambient) * ball(place), ball(1.5 * place));
        let frame = Frame::from_fn(lattice_from(Vec3::splat(-1.0)), FieldSet::FIRE, fire);
        let path = folder.path().join("fire.vdb");
        save(&path, &Frame { gain: Vec3::new(density, hottest, 1.0).into(), ..frame });
        let mut baked = bake(&path, SMALL);
        // Fire shows in proportion to opacity, and where there is hardly any, its code swings with each rounding.
        baked.b[0].pixels.iter_mut().zip(&baked.a[0].pixels).for_each(|(b, a)| b.w *= a.w);
        baked
    };
    let usual = with(1.0, (0.0, 1.0));
    assert!(peak_alpha(&usual.a[0]) >= 0.5 && peak_alpha(&usual.b[0]) >= 0.5);
    for other in [with(0.01, (0.0, 1.0)), with(100.0, (293.0 / 2400.0, 2400.0))] {
        // Halves round each scale differently, which sends a few of the draft's walks another way.
        let worst = [(&usual.a, &other.a), (&usual.b, &other.b)].map(|(a, b)| difference(&a[0], &b[0], &usual.a[0]));
        assert!(worst.iter().all(|&worst| worst < 0.03), "{worst:?}");
    }
}

#[test]
fn a_file_in_centimetres_gives_the_same_card_as_one_in_metres() {
    let folder = tempfile::tempdir().unwrap();
    let with = |units_per_metre: f32, options: &str| {
        let frame = Frame::from_fn(lattice_from(Vec3::splat(-1.0)), FieldSet::SMOKE, |place| Vec3::X * ball(place));
        let Lattice { origin, voxel, size } = frame.lattice;
        let lattice = Lattice { origin: origin * units_per_metre, voxel: voxel * units_per_metre, size };
        let path = folder.path().join("ball.vdb");
        save(&path, &Frame { lattice, ..frame });
        bake(&path, &format!("{SMALL} --extinction 3 {options}"))
    };
    let [metres, centimetres] = [with(1.0, ""), with(100.0, "--unit cm")];
    let widths = [&metres, &centimetres].map(|baked| baked.manifest["cards"][0]["size"][0].as_f64().unwrap());
    assert!((widths[0] - widths[1]).abs() < 1e-3 && centimetres.warnings == "[]", "{widths:?}");
    assert!((peak_alpha(&metres.a[0]) - peak_alpha(&centimetres.a[0])).abs() < 1.5 / 255.0);
    assert!(with(100.0, "").warnings.contains("--unit"));
}

#[test]
fn a_still_volume_does_not_flicker() {
    let cells = bake(&fixture("library/plain.vdb"), &format!("{SMALL} --grid 4x4 --format png16")).a;
    assert!(cells.len() == 16 && peak_alpha(&cells[0]) >= 0.5 && cells.iter().all(|cell| *cell == cells[0]));
}

#[test]
fn a_slowly_drifting_volume_does_not_flicker() {
    let folder = tempfile::tempdir().unwrap();
    for step in 0..16 {
        let field = |place: Vec3| Vec3::X * ball(place - Vec3::new(0.004, 0.002, 0.0) * step as f32);
        save(
            &folder.path().join(format!("{step}.vdb")),
            &Frame::from_fn(lattice_from(Vec3::splat(-1.0)), FieldSet::SMOKE, field),
        );
    }
    let cells = bake(folder.path(), "--cell 32 --format png16 --alpha premultiplied --zoom off").a;
    // Steady motion leaves each cell midway between its neighbours; noise does not.
    let jitter = |[before, now, after]: &[Picture<Vec4>; 3]| {
        let texels = before.pixels.iter().zip(&now.pixels).zip(&after.pixels);
        let squares = texels.map(|((before, now), after)| (before.midpoint(*after) - now).length_squared() / 4.0);
        (squares.sum::<f32>() / now.pixels.len() as f32).sqrt()
    };
    let worst = cells.array_windows().map(jitter).fold(0.0, f32::max);
    assert!(worst < 1.0 / 255.0, "{worst} is more than one code of an 8-bit sheet");
}

#[test]
fn an_exported_simulation_bakes_back_from_a_preset_that_has_moved() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    std::fs::create_dir(&project).unwrap();
    let puff = "(resolution: 24, sequence: (duration: 0.4, ending: 0), flipbook: (grid: (2, 2)),
        source: Simulation(size: (2, 2, 2), emitters: [(body: (position: (0.2, 0.7, 0)))]))";
    std::fs::write(project.join("puff.ron"), puff).unwrap();
    std::fs::write(project.join("back.ron"), r#"(source: Vdb(path: "cache"))"#).unwrap();
    expect_status(&mut command(&project, "simulate puff.ron -o cache"), 0);
    let moved = folder.path().join("moved");
    std::fs::rename(&project, &moved).unwrap();

    let options = format!("{SMALL} --view 0,1,2 --extinction 5");
    let [direct, back] = ["puff.ron", "back.ron"].map(|name| bake(&moved.join(name), &options));
    assert_eq!((back.a.len(), &back.manifest["fps"]), (4, &direct.manifest["fps"]));
    for (direct, back) in direct.a.iter().zip(&back.a) {
        let worst = direct.pixels.iter().zip(&back.pixels).fold(0.0_f32, |worst, (a, b)| worst.max((a.w - b.w).abs()));
        assert!(peak_alpha(direct) > 0.5 && worst < 1.5 / 255.0, "opacity differs by {worst}, more than one code");
    }
}
