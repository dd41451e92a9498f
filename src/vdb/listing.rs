//! Finds the files of a sequence, and the moments at which they stand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files::{folder_of, has_extension};
use crate::preset::vdb::VdbSource;

/// Files that fill less than this share of their span are not taken to be numbered by time.
const SPARSEST: f64 = 0.1;
/// The gaps that a warning spells out.
const GAPS_NAMED: usize = 8;

pub(super) struct Listing {
    /// In the order of their numbers.
    pub files: Vec<PathBuf>,
    /// The frame at which each file starts to show, rising from 0.
    pub starts: Vec<usize>,
    /// File numbers from one frame to the next.
    pub stride: u64,
    pub warnings: Vec<String>,
}

/// Files whose names differ in one number, by that number.
type Series = Vec<(u64, PathBuf)>;

impl Listing {
    pub fn of(source: &VdbSource) -> Result<Self> {
        ensure!(!source.path.is_empty(), "no VDB file or folder is chosen. Set source.path");
        let path = &source.path.0;
        let is_folder = path.metadata().with_context(|| format!("cannot open {}", path.display()))?.is_dir();
        let mut warnings = Vec::new();
        let alone = || vec![(0, path.clone())];
        let mut series = match (is_folder, source.single) {
            (true, _) => in_folder(path, &mut warnings)?,
            (false, true) => alone(),
            (false, false) => around(path)?.unwrap_or_else(alone),
        };
        if let [(lowest, _), .., (highest, _)] = series[..] {
            let range = source.first.map_or(0, u64::from)..=source.last.map_or(u64::MAX, u64::from);
            series.retain(|file| range.contains(&file.0));
            ensure!(
                !series.is_empty(),
                "no file lies between source.first and source.last: the files are numbered {lowest} to {highest}"
            );
        }
        series.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                warnings.push(format!("{} is left out: {} has the same number", name_of(&later.1), name_of(&kept.1)));
            }
            same
        });
        let (numbers, files): (Vec<_>, _) = series.into_iter().unzip();
        let (starts, stride) = timing(&numbers, &mut warnings);
        Ok(Self { files, starts, stride, warnings })
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Hidden files are passed over: macOS leaves a `._` twin of each file on foreign disks.
fn vdb_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.retain(|path| has_extension(path, "vdb") && !name_of(path).starts_with('.') && !path.is_dir());
    Ok(paths)
}

/// For each number in a file's name, from the last: the text before and after it, and its value.
fn numbers_in(path: &Path) -> Vec<((String, String), u64)> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut found = Vec::new();
    let mut head = &*stem;
    while let Some(last) = head.rfind(|letter: char| letter.is_ascii_digit()) {
        head = head[..=last].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let around = (head.to_owned(), stem[last + 1..].to_owned());
        found.extend(stem[head.len()..=last].parse().ok().map(|number| (around, number)));
    }
    found
}

/// Sorts files into series, each by the last number in which its name differs from another's.
fn series_of(files: Vec<PathBuf>) -> Vec<Series> {
    let mut members = BTreeMap::<_, usize>::new();
    for (around, _) in files.iter().flat_map(|path| numbers_in(path)) {
        *members.entry(around).or_default() += 1;
    }
    let mut all = BTreeMap::<_, Series>::new();
    for path in files {
        let shared = numbers_in(&path).into_iter().find(|(around, _)| members[around] > 1);
        let (around, number) = shared.unwrap_or_else(|| ((name_of(&path), String::new()), 0));
        all.entry(around).or_default().push((number, path));
    }
    all.values_mut().for_each(|series| series.sort());
    all.into_values().collect()
}

/// The sequence that a file belongs to. Two files far apart, such as `cloud_128` and `cloud_512`, are none.
fn around(path: &Path) -> Result<Option<Series>> {
    let holds_it = |series: &Series| series.iter().any(|file| file.1.file_name() == path.file_name());
    let series = series_of(vdb_files(folder_of(path))?).into_iter().find(holds_it);
    Ok(series.filter(|series| !matches!(series[..], [(first, _), (second, _)] if second - first > 1)))
}

fn in_folder(folder: &Path, warnings: &mut Vec<String>) -> Result<Series> {
    let mut files = vdb_files(folder)?;
    if files.is_empty() {
        // A Blender cache. Its finer `noise` files are what Blender renders, once they are all baked.
        for inner in ["data", "noise"].map(|name| folder.join(name)).iter().filter(|inner| inner.is_dir()) {
            files = std::cmp::max_by_key(files, vdb_files(inner)?, Vec::len);
        }
    }
    let mut all = series_of(files);
    all.sort_by_key(|series| std::cmp::Reverse(series.len()));
    match &all[..] {
        [] => bail!("{} holds no .vdb files", folder.display()),
        [_] => {}
        [longest, next, ..] => {
            let (ours, other) = (name_of(&longest[0].1), name_of(&next[0].1));
            ensure!(
                longest.len() > next.len(),
                "{} holds more than one volume, such as {ours} and {other}. Choose a file of the one you want",
                folder.display()
            );
            warnings.push(format!("the sequence of {ours} is used. For another, such as {other}, choose its file"));
        }
    }
    Ok(all.swap_remove(0))
}

/// The frame of each of some rising numbers, and the stride.
fn timing(numbers: &[u64], warnings: &mut Vec<String>) -> (Vec<usize>, u64) {
    fn common_divisor(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { common_divisor(b, a % b) }
    }
    let stride = numbers.iter().map(|number| number - numbers[0]).fold(0, common_divisor).max(1);
    let starts: Vec<_> = numbers.iter().map(|number| ((number - numbers[0]) / stride) as usize).collect();
    if starts.last().is_some_and(|&last| (numbers.len() as f64) < SPARSEST * last as f64) {
        warnings
            .push("the files' numbers have gaps too wide to be times, so the files play one after another".to_owned());
        return ((0..numbers.len()).collect(), 1);
    }
    if stride > 1 {
        warnings.push(format!("the files' numbers leave gaps, rising by {stride}, so each file lasts {stride} frames"));
    }
    let gaps = numbers.windows(2).filter(|pair| pair[1] - pair[0] > stride);
    let gaps = gaps.map(|pair| (pair[0] + stride, pair[1] - stride));
    let mut gaps: Vec<_> =
        gaps.map(|(from, to)| if from == to { from.to_string() } else { format!("{from}-{to}") }).collect();
    if gaps.len() > GAPS_NAMED {
        let more = format!("and {} more", gaps.len() - GAPS_NAMED);
        gaps.splice(GAPS_NAMED.., [more]);
    }
    if !gaps.is_empty() {
        warnings.push(format!("files are missing: {}. The file before each gap is held", gaps.join(", ")));
    }
    (starts, stride)
}
