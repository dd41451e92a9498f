//! Numbered OpenVDB files as a source of frames.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use rayon::prelude::*;

use super::field::{Field, pack};
use super::fit::Fit;
use super::listing::Listing;
use super::resample::{self, Levels};
use super::roles::{Names, Role, Roles};
use super::survey::{Piece, Reading};
use super::{Archive, CREATOR, FRAME_RATE, blender, with_archive};
use crate::cancel::Cancel;
use crate::preset::vdb::{Up, VdbSource};
use crate::volume::{Frame, Lattice};

/// What Blender and Houdini start a scene with.
const USUAL_FRAME_RATE: f32 = 24.0;
/// Still air and the first visible glow, in kelvin. A grid that peaks above one of them is taken to be in kelvin.
const AMBIENT: f32 = 293.0;
const GLOWING: f32 = 800.0;
/// A flame that never passes this is a solver's rounding, and no fire.
const FAINTEST_FLAME: f32 = 1e-4;
/// In voxels. Further from the world's origin, a single float cannot place a voxel to an eighth of its side.
const FARTHEST: f64 = (1 << 20) as f64;

/// Holds no voxels: each frame is read when it is asked for.
pub struct Sequence {
    listing: Listing,
    frame_rate: f32,
    reading: Reading,
    fit: Fit,
    lattice: Lattice,
    /// For each channel that is read. The temperature is the flame's where it is not.
    channels: Vec<(Role, Levels)>,
}

/// What a file tells before its voxels.
struct Header {
    names: Names,
    ours: bool,
    blender: bool,
    frame_rate: Option<f32>,
}

impl Header {
    fn of(archive: &mut Archive) -> Result<Self> {
        Ok(Self {
            names: Names::of(&archive.grids),
            ours: archive.metadata.text("creator") == Some(CREATOR),
            blender: blender::wrote(archive),
            frame_rate: archive.metadata.float(FRAME_RATE).filter(|rate| (0.01..=1e6).contains(rate)),
        })
    }

    fn join(self, other: Self) -> Self {
        Self {
            names: self.names.join(other.names),
            ours: self.ours && other.ours,
            blender: self.blender || other.blender,
            frame_rate: self.frame_rate.or(other.frame_rate),
        }
    }
}

impl Sequence {
    /// Lists and scans the files, and fits one lattice around them all. It has the density's own voxels if no more
    /// than `resolution` span the smoke; an empty rim adds two to each side.
    /// `progress` is told the files scanned and their number.
    pub fn open(
        source: &VdbSource,
        resolution: u32,
        cancel: &Cancel,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self> {
        let mut listing = Listing::of(source)?;
        let place = || source.path.0.display().to_string();
        let headers = for_each_file(&listing.files, cancel, |file| with_archive(file, Header::of))?;
        let header = headers.into_iter().reduce(Header::join).with_context(place)?;
        let z_up = source.up == Up::Z || (source.up == Up::Auto && header.blender);
        let mut reading = Reading { roles: Roles::assign(&header.names, source).with_context(place)?, z_up };

        let scanned = AtomicUsize::new(0);
        let pieces = for_each_file(&listing.files, cancel, |file| {
            let pieces = reading.survey(file, header.ours, cancel);
            progress(scanned.fetch_add(1, Ordering::Relaxed) + 1, listing.files.len());
            pieces
        })?;
        let pieces: Vec<_> = pieces.into_iter().flatten().collect();
        let mut boxes = pieces.iter().filter_map(|piece| piece.unplaced_box);
        if boxes.next().is_some_and(|first| boxes.any(|size| size != first)) {
            let warning = "this Blender cache has an adaptive domain and no `config` folder beside the folder of its \
                           files, so the smoke will jump. Copy the whole cache";
            listing.warnings.push(warning.to_owned());
        }

        let peak = |role| pieces.iter().filter(|piece| piece.role == role).map(|piece| piece.peak).fold(0.0, f32::max);
        let (temperature, flame) = (peak(Role::Temperature), peak(Role::Flame));
        let heat_glows = flame < FAINTEST_FLAME && temperature > GLOWING && source.flame.trim().is_empty();
        if heat_glows {
            reading.roles.let_heat_glow(source);
        }
        let (glow, flame) = if heat_glows { (Role::Temperature, temperature) } else { (Role::Flame, flame) };
        let mut channels = vec![(Role::Density, Levels::UNCHANGED)];
        if flame >= FAINTEST_FLAME || (header.ours && temperature > 0.0) {
            channels.extend((temperature > 0.0).then(|| (Role::Temperature, normalise(temperature, AMBIENT))));
            channels.push((Role::Flame, normalise(flame, GLOWING)));
        }

        let fire = channels.len() > 1;
        let shows = |piece: &&Piece| piece.role == Role::Density || (fire && piece.role == glow) || header.ours;
        let fit = Fit::around(&pieces.iter().filter(shows).collect::<Vec<_>>(), resolution);
        let fit = fit.with_context(|| format!("{} holds no smoke: the grids used are empty", place()))?;
        let mut origin = fit.origin;
        if origin.abs().max_element() > FARTHEST * fit.voxel {
            origin = fit.size.as_dvec3() * fit.voxel * DVec3::new(-0.5, 0.0, -0.5);
            listing.warnings.push(format!("the smoke lies far out, at {:.0}, and is moved to the origin", fit.origin));
        }
        let lattice = Lattice { origin: origin.as_vec3(), voxel: fit.voxel as f32, size: fit.size };
        let frame_rate = source.frame_rate.or(header.frame_rate).unwrap_or(USUAL_FRAME_RATE) / listing.stride as f32;
        Ok(Self { listing, frame_rate, reading, fit, lattice, channels })
    }

    /// The frames from the first file to the last, gaps included.
    #[expect(clippy::len_without_is_empty, reason = "a sequence has at least one frame")]
    pub fn len(&self) -> usize {
        self.listing.starts.last().map_or(0, |last| last + 1)
    }

    /// Frames each second.
    pub fn frame_rate(&self) -> f32 {
        self.frame_rate
    }

    /// That of every frame: +y up, in the files' own units.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    pub fn warnings(&self) -> &[String] {
        &self.listing.warnings
    }

    /// In order. With gaps there are fewer files than frames.
    pub fn files(&self) -> &[PathBuf] {
        &self.listing.files
    }

    /// Reads a frame into main memory. A gap shows the file before it.
    pub fn frame(&self, index: usize) -> Result<Frame> {
        ensure!(index < self.len(), "there is no frame {index} among {}", self.len());
        let file = &self.listing.files[self.listing.starts.partition_point(|&start| start <= index) - 1];
        let read = |&(role, levels): &(Role, Levels)| {
            with_archive(file, |archive| {
                let mut field = Field::new(self.fit.size);
                for grid in self.reading.grids(role, archive) {
                    let to_field = self.fit.indices() * self.reading.transform(file, &grid)?;
                    resample::add(&mut field, archive, &grid, to_field, levels)?;
                }
                Ok(field)
            })
        };
        let fields: Vec<_> = self.channels.par_iter().map(read).collect::<Result<_>>()?;
        Ok(match &fields[..] {
            [density, flame] => pack(self.lattice, &[density, flame, flame]),
            _ => pack(self.lattice, &fields.iter().collect::<Vec<_>>()),
        })
    }
}

/// Takes the peak to 1; and, for a grid that passes `kelvin`, that to 0.
fn normalise(peak: f32, kelvin: f32) -> Levels {
    let floor = if peak > kelvin { kelvin } else { 0.0 };
    Levels { floor, scale: (peak - floor).max(1e-6).recip() }
}

/// Works in parallel, and stops at the first failure.
fn for_each_file<T: Send>(
    files: &[PathBuf],
    cancel: &Cancel,
    work: impl Fn(&Path) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let each = |file: &PathBuf| {
        cancel.check()?;
        work(file)
    };
    files.par_iter().map(each).collect()
}
