//! Works out how to read a set of sheets, from the name of one of them and from the pictures.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::UVec2;

use super::maps::Maps;
use super::{Sheets, is_image};
use crate::cell::Half4;
use crate::files::{folder_of, real_path};
use crate::flipbook::grid::cut;
use crate::picture::Picture;
use crate::preset::FilePath;
use crate::preset::export::{Alpha, Channel, Layout, Transfer};

/// The words that tell the first and the second image of a set apart, in lower case.
const PAIRS: [[&str; 2]; 7] =
    [["rlt", "bbf"], ["rtb", "lbf"], ["tlrb", "fb"], ["positive", "negative"], ["pos", "neg"], ["p", "n"], ["a", "b"]];
/// Parts of the name of an image that may hold the opacity.
const OPACITY_WORDS: [&str; 6] = ["alpha", "opacity", "mask", "color", "colour", "albedo"];
/// Cells are looked for down to this many pixels.
const SMALLEST_CELL: usize = 8;

impl Sheets {
    /// Settings for the set that `path` belongs to. If its name tells no partner, `b` is left empty.
    pub fn guess(path: &Path) -> Result<Self> {
        let mut sheets = Self::from_names(path)?;
        if !sheets.b.is_empty() {
            sheets.look()?;
        }
        Ok(sheets)
    }

    /// What the names of the files tell.
    pub fn from_names(path: &Path) -> Result<Self> {
        let list = || {
            std::fs::metadata(path)?;
            let folder = real_path(folder_of(path))?;
            let files = std::fs::read_dir(&folder)?.filter_map(|entry| Some(entry.ok()?.path()));
            let path = folder.join(path.file_name().unwrap_or_default());
            std::io::Result::Ok((path, files.filter(|file| is_image(file)).collect::<Vec<_>>()))
        };
        let (path, mut siblings) = list().with_context(|| format!("cannot open {}", path.display()))?;
        // Those of the same format first.
        siblings.sort_by_key(|file| (file.extension() != path.extension(), file.clone()));
        let stem = stem_of(&path);
        let with_word = |word: &Range<usize>, other: &str| {
            let wanted = format!("{}{other}{}", &stem[..word.start], &stem[word.end..]);
            siblings.iter().find(|file| stem_of(file) == wanted).cloned().map(FilePath)
        };
        let grid = words(&stem).into_iter().find_map(|word| {
            let (columns, rows) = stem[word].split_once('x')?;
            Some(UVec2::new(columns.parse().ok()?, rows.parse().ok()?))
                .filter(|grid| grid.min_element() >= 1 && grid.max_element() <= 64)
        });
        let alone = Self { a: FilePath(path.clone()), grid: grid.unwrap_or(UVec2::ONE), ..Self::default() };
        let set = words(&stem).into_iter().rev().find_map(|word| {
            let pair = PAIRS.iter().find(|pair| pair.contains(&&stem[word.clone()]))?;
            Some((with_word(&word, pair[0])?, with_word(&word, pair[1])?, pair[0], word))
        });
        let Some((a, b, first, word)) = set else { return Ok(alone) };
        let (layout, c) = match (first, with_word(&word, "tea")) {
            ("rlt", _) => (Layout::RltBbf, opacity_image(&stem, &siblings, [&a.0, &b.0])),
            ("tlrb", _) => (Layout::TlrbFb, None),
            ("rtb", Some(third)) => (Layout::RtbLbfTea, Some(third)),
            _ => (Layout::Unity, None),
        };
        // The tools that write these two layouts use them without sRGB.
        let transfer =
            if matches!(layout, Layout::RltBbf | Layout::TlrbFb) { Transfer::Linear } else { Transfer::Srgb };
        Ok(Self { a, b, c: c.unwrap_or_default(), layout, transfer, ..alone })
    }

    /// A name for the set: the words that both images' names start with, or else the first one's.
    pub fn name(&self) -> String {
        let [a, b] = [&self.a, &self.b].map(|file| file.0.file_stem().unwrap_or_default().to_string_lossy());
        let shared = words(&a)
            .into_iter()
            .take_while(|word| b.get(..=word.end).is_some() && b.get(..=word.end) == a.get(..=word.end));
        shared.last().filter(|word| word.end > 0).map_or(&*a, |word| &a[..word.end]).to_owned()
    }

    /// Sets what the pictures tell: the alpha mode, whether it loops, and the grid if none is known.
    pub fn look(&mut self) -> Result<()> {
        let maps = self.read()?;
        self.alpha = if is_premultiplied(&maps) { Alpha::Premultiplied } else { Alpha::Straight };
        let (a, _) = maps.lightmaps(UVec2::ONE, 1.0)?;
        if self.grid == UVec2::ONE {
            let (mut columns, mut rows) = (vec![0.0; a.size.x as usize], vec![0.0; a.size.y as usize]);
            for (texels, row) in a.pixels.chunks_exact(columns.len()).zip(&mut rows) {
                for (texel, column) in texels.iter().zip(&mut columns).filter(|(texel, _)| texel[3].to_bits() != 0) {
                    *column += texel[3].to_f32();
                    *row += texel[3].to_f32();
                }
            }
            self.grid = UVec2::new(cells_along(&columns), cells_along(&rows));
        }
        self.looping = loops(&a, self.grid);
        Ok(())
    }
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn words(stem: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let ends = stem.match_indices(['_', '-', ' ', '.']).map(|(at, _)| at).chain([stem.len()]);
    ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

/// Of the images that start with the same word and are named for opacity or colour, the one most like the set.
fn opacity_image(stem: &str, siblings: &[PathBuf], taken: [&PathBuf; 2]) -> Option<FilePath> {
    let first_word = |stem: &str| words(stem).into_iter().next().map(|word| stem[word].to_owned());
    let candidates = siblings.iter().filter(|file| !taken.contains(file)).map(|file| (stem_of(file), file));
    let named = candidates.filter(|(other, _)| {
        first_word(other) == first_word(stem) && OPACITY_WORDS.iter().any(|word| other.contains(word))
    });
    let shared = |other: &str| other.chars().zip(stem.chars()).take_while(|(ours, theirs)| ours == theirs).count();
    named.min_by_key(|(other, _)| std::cmp::Reverse(shared(other))).map(|(_, file)| FilePath(file.clone()))
}

/// Premultiplied light is hardly ever above the opacity. Straight light nearly always is where the smoke is faint.
fn is_premultiplied(maps: &Maps) -> bool {
    let faint = maps.sample().filter(|[a, _]| a.w > 0.0 && a.w < 0.1);
    let excess: f32 = faint.map(|[a, b]| (a + b).truncate().element_sum() / 6.0 - 1.5 * a.w).sum();
    maps.holds(Channel::Opacity) && excess < 0.0
}

/// The most cells whose borders all fall where the summed opacity is low, and whose middles mostly where it is not.
fn cells_along(profile: &[f32]) -> u32 {
    let low = 0.2 * profile.iter().sum::<f32>() / profile.len() as f32;
    let fits = |&count: &usize| {
        let at = |half_cells: usize| profile[half_cells * profile.len() / (2 * count)];
        (1..count).all(|border| at(2 * border) < low)
            && 2 * (0..count).filter(|cell| at(2 * cell + 1) > low).count() > count
    };
    (2..=(profile.len() / SMALLEST_CELL).min(64)).rev().find(fits).unwrap_or(1) as u32
}

/// Whether the step from the last frame to the first is like those beside it.
fn loops(a: &Picture<Half4>, grid: UVec2) -> bool {
    let count = grid.element_product() as usize;
    let step = |from: usize| -> f32 {
        let (from, to) = (cut(a, grid, from), cut(a, grid, (from + 1) % count));
        from.pixels.iter().zip(&to.pixels).map(|(from, to)| (from[3].to_f32() - to[3].to_f32()).abs()).sum()
    };
    let amount = |frame| -> f32 { cut(a, grid, frame).pixels.iter().map(|texel| texel[3].to_f32()).sum() };
    // A one-shot that starts and ends empty has a small step there too.
    count > 2 && amount(0) > 0.5 * amount(count / 2) && step(count - 1) < 2.0 * step(0).max(step(count - 2))
}
