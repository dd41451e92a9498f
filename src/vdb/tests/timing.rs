use super::*;
use crate::cancel::Cancelled;

/// A file for each number, whose one voxel holds that number.
fn numbered(numbers: impl IntoIterator<Item = u32>, name: impl Fn(u32) -> String) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for number in numbers {
        save(folder.path(), &name(number), vec![speck(number as f32)]);
    }
    folder
}

fn shown(source: &VdbSource) -> Vec<u32> {
    let sequence = open(source, None).unwrap();
    (0..sequence.len()).map(|index| sequence.frame(index).unwrap().peak.x as u32).collect()
}

#[test]
fn numbers_sort_as_numbers_and_gaps_keep_the_timing() {
    let folder = numbered([8, 9, 12, 13, 15], |number| format!("дым2_{number}_v3.VDB"));
    std::fs::write(folder.path().join("._дым2_8_v3.VDB"), "a resource fork").unwrap();
    assert_eq!(shown(&source(folder.path())), [8, 9, 9, 9, 12, 13, 13, 15]);
    let sequence = open(&source(folder.path()), None).unwrap();
    assert_eq!(sequence.files().len(), 5);
    assert!(matches!(sequence.warnings(), [only] if only.contains("missing: 10-11, 14.")));
    assert!(sequence.frame(8).is_err());
}

#[test]
fn one_file_opens_its_sequence_unless_taken_alone() {
    let folder = numbered(1..=4, |number| format!("puff.{number:04}.vdb"));
    let third = source(&folder.path().join("puff.0003.vdb"));
    assert_eq!(shown(&third), [1, 2, 3, 4]);
    assert_eq!(shown(&VdbSource { single: true, ..third.clone() }), [3]);
    assert_eq!(shown(&VdbSource { first: Some(2), last: Some(3), ..third.clone() }), [2, 3]);
    assert!(refusal(&VdbSource { first: Some(7), ..third }).contains("numbered 1 to 4"));

    let sizes = numbered([128, 512], |number| format!("cloud_{number}.vdb"));
    assert_eq!(shown(&source(&sizes.path().join("cloud_512.vdb"))), [512]);
}

#[test]
fn a_folder_of_several_volumes_gives_the_longest_or_asks() {
    let folder = numbered(1..=4, |number| format!("take{}_{}.vdb", number % 2, number.div_ceil(2)));
    assert!(refusal(&source(folder.path())).contains("more than one volume"));
    assert_eq!(shown(&source(&folder.path().join("take0_1.vdb"))), [2, 4]);
    save(folder.path(), "take1_3.vdb", vec![speck(5.0)]);
    assert_eq!(shown(&source(folder.path())), [1, 3, 5]);
    assert!(open(&source(folder.path()), None).unwrap().warnings()[0].contains("take0_1.vdb"));
    assert!(refusal(&source(tempfile::tempdir().unwrap().path())).contains("no .vdb files"));
}

#[test]
fn a_steady_stride_lowers_the_frame_rate() {
    let folder = numbered([10, 12, 14], |number| format!("{number}.vdb"));
    let sequence = open(&VdbSource { frame_rate: Some(50.0), ..source(folder.path()) }, None).unwrap();
    assert_eq!((sequence.len(), sequence.frame_rate()), (3, 25.0));
}

#[test]
fn numbers_that_are_no_times_play_one_after_another() {
    let folder = numbered([1, 2, 2000], |number| format!("{number}.vdb"));
    assert_eq!(shown(&source(folder.path())), [1, 2, 2000]);
}

#[test]
fn the_scan_reports_progress_and_can_be_cancelled() {
    let folder = numbered(1..=3, |number| format!("{number}.vdb"));
    let (cancel, told) = (Cancel::default(), std::sync::Mutex::new(Vec::new()));
    let scan =
        || Sequence::open(&source(folder.path()), 128, &cancel, &|done, all| told.lock().unwrap().push((done, all)));
    scan().unwrap();
    assert_eq!(told.lock().unwrap().iter().max(), Some(&(3, 3)));
    cancel.cancel();
    assert!(scan().err().unwrap().is::<Cancelled>());
}
