//! An export replaces the whole earlier set, or leaves it as it was.

use std::fs;

use sixway::cancel::{Cancel, Cancelled};
use sixway::export::{self, Destination};
use sixway::flipbook::Flipbook;

use super::effects::{cells, fireball};
use super::{contents, pack, preset, write};

/// Each take differs from the others in every sheet and in its manifest.
fn take(number: u32) -> Flipbook {
    pack(&cells((2 + number, 1), 16, false, &fireball), None, &preset(""))
}

#[test]
fn a_cancel_at_any_point_leaves_the_earlier_set() {
    let folder = tempfile::tempdir().unwrap();
    write(&take(0), &preset(""), folder.path(), "x").unwrap();
    let (before, destination) = (contents(folder.path()), Destination::new(folder.path(), "x").unwrap());
    for moment in [0.0, 0.5, 1.0] {
        let cancel = Cancel::default();
        let progress = |share: f32| {
            // A kill would leave the folder as it is now.
            assert!(before.iter().all(|(name, bytes)| fs::read(folder.path().join(name)).unwrap() == *bytes));
            if share >= moment {
                cancel.cancel();
            }
        };
        assert!(
            export::write(&take(1), &preset(""), &destination, &super::open_gpu, &cancel, &progress)
                .unwrap_err()
                .is::<Cancelled>()
        );
        assert_eq!(contents(folder.path()), before);
    }
}

#[test]
fn a_file_that_cannot_be_replaced_is_named_and_nothing_changes() {
    let folder = tempfile::tempdir().unwrap();
    write(&take(0), &preset(""), folder.path(), "x").unwrap();
    let before = contents(folder.path());
    let refusal = |folder, settings| format!("{:#}", write(&take(1), &preset(settings), folder, "x").unwrap_err());

    fs::create_dir(folder.path().join("x_B.tga")).unwrap();
    assert!(refusal(folder.path(), "format: Tga").contains("x_B.tga"));
    let under_a_file = folder.path().join("x.json").join("inside");
    assert!(refusal(&under_a_file, "").contains("cannot make the folder"));
    let mut permissions = fs::metadata(folder.path().join("x_B.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path().join("x_B.png"), permissions).unwrap();
    assert!(refusal(folder.path(), "").contains("x_B.png: it is read-only"));
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn exports_of_one_name_at_the_same_time_leave_one_whole_set() {
    let (takes, preset) = ([0, 1, 2, 3].map(take), preset("engine: Three, extras: (emission: true, lit: ())"));
    let sets = takes.each_ref().map(|take| {
        let folder = tempfile::tempdir().unwrap();
        write(take, &preset, folder.path(), "x").unwrap();
        contents(folder.path())
    });
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..5 {
        std::thread::scope(|scope| {
            for take in &takes {
                scope.spawn(|| write(take, &preset, folder.path(), "x").unwrap());
            }
        });
        assert!(sets.contains(&contents(folder.path())));
    }
}

#[test]
fn an_input_is_never_changed() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = write(&take(0), &preset(""), folder.path(), "x").unwrap().manifest;
    let before = contents(folder.path());
    let roundabout = folder.path().join("..").join(folder.path().file_name().unwrap()).join("x.sixway.ron");
    let destination = Destination::new(folder.path(), "x").unwrap().protecting([roundabout]);
    let again = |settings| {
        export::write(&take(0), &preset(settings), &destination, &super::open_gpu, &Cancel::default(), &|_| {})
    };
    again("").unwrap();
    assert!(again("format: Tga").unwrap_err().to_string().contains("its own input"));

    let imported = sixway::import::from_manifest(&manifest).unwrap();
    assert!(
        write(&imported, &preset("layout: TlrbFb"), folder.path(), "x")
            .unwrap_err()
            .to_string()
            .contains("its own input")
    );
    assert_eq!(contents(folder.path()), before);
}
