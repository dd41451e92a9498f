//! `preview --wedge`: bakes a tile for each value, and draws them all on one board.

use anyhow::{Context, Result, anyhow};
use glam::UVec2;

use super::board::Board;
use super::gif::{GifPace, encode_gif};
use super::renderer::{PreviewRenderer, PreviewScene, Subject, image_of, pixels_of};
use super::{PictureKind, check_frame};
use crate::cell::narrow;
use crate::cli::options::assignment;
use crate::cli::session::Session;
use crate::cli::{WrongUsage, tell};
use crate::export::encode;
use crate::flipbook::Card;
use crate::picture::Picture;
use crate::pipeline::{preflight, sizes};
use crate::wedge::{Axis, BakedTile, Wedge, WedgeBake};

/// Frames in each row of a wedge over one setting.
const ROW_FRAMES: u32 = 6;
/// Up to this many tiles stand in one row.
const SHORT_ROW: u32 = 5;
/// Pixels in all frames of a GIF, which are held together: 2 GB.
const GIF_PIXEL_LIMIT: u64 = 1 << 29;
/// Main memory for each pixel of a still: the board, and its copies on the way into the file.
const BOARD_BYTES: u64 = 32;

/// `PATH=A,B,C`.
pub fn axis(text: &str) -> Result<Axis> {
    let (path, list) = assignment(text).ok().context("write it as PATH=A,B,C, such as look.albedo=0.5,0.7,0.9")?;
    Axis::new(&path, &list)
}

/// Whether a setting changes the stage's picture, and not that of the bare cells.
pub fn needs_stage(axis: &Axis) -> bool {
    let mut names = axis.path.split('.');
    match names.next() {
        Some("material") => !matches!(names.next(), Some("emission" | "emission_mode" | "frame_blending" | "bc7")),
        first => first == Some("stage"),
    }
}

pub struct WedgePicture<'a> {
    pub wedge: &'a Wedge,
    pub output: PictureKind,
    pub scene: PreviewScene,
    pub frame: Option<f32>,
    pub frames: Option<UVec2>,
}

impl WedgePicture<'_> {
    /// All that can be refused without a bake is refused before the first.
    pub fn bake(&self, name: &str, session: &mut Session) -> Result<Vec<BakedTile>> {
        let (wedge, gpu) = (self.wedge, session.pipeline.gpu().clone());
        let mut bake = WedgeBake::new(&gpu, wedge).map_err(WrongUsage)?;
        let (mut cell, mut most_cells) = (UVec2::ONE, 1);
        for tile in wedge.tiles() {
            let Some(count) = preflight::cell_count(tile) else { continue };
            check_frame(self.frame, count)?;
            cell = cell.max(preflight::stated_cell(tile).unwrap_or(UVec2::splat(sizes::cell_side(&gpu, count))));
            most_cells = most_cells.max(count);
        }
        self.board(self.scene.size().unwrap_or(cell), most_cells).map_err(WrongUsage)?;

        session.prepare(&wedge.tiles()[0]);
        let mut done = 0;
        while let Some(index) = bake.next_tile(&session.pipeline) {
            done += 1;
            let (title, label) = (format!("{name} {done}/{}", wedge.tiles().len()), wedge.label(index));
            let baked = session.watch(&title, |pipeline, watcher| bake.bake(index, pipeline, watcher));
            for warning in baked.with_context(|| format!("with {label}"))?.warnings {
                tell(format_args!("warning: {name} with {label}: {warning}"));
            }
        }
        let tiles: Vec<BakedTile> = bake.baked().iter().flatten().cloned().collect();
        if let Some((index, held)) = tiles.iter().enumerate().find_map(|(index, tile)| Some((index, tile.exposure?))) {
            let mut exposed = wedge.tiles()[index].clone();
            held.apply(&mut exposed);
            tell(format_args!(
                "{name}: automatic exposure would even out these tiles, so all have one. To bake one as it is shown, \
                 add --extinction {} --set look.fire.opacity={}",
                exposed.look.extinction.unwrap_or_default(),
                exposed.look.fire.opacity
            ));
        }
        Ok(tiles)
    }

    /// The file's bytes. `tiles` are in the wedge's order.
    pub fn draw(&self, tiles: &[BakedTile], session: &Session) -> Result<Vec<u8>> {
        let (gpu, cancel) = (session.pipeline.gpu(), &session.cancel);
        let cell_counts = tiles.iter().map(|tile| tile.sheets.clips().frames());
        check_frame(self.frame, cell_counts.clone().min().unwrap_or(0))?;
        let (frame, most_cells) = (BakedTile::common_frame(tiles), cell_counts.max().unwrap_or(1));
        let size = self.scene.size().unwrap_or_else(|| flat_size(tiles, frame));
        let board = self.board(size, most_cells)?;
        let blank = board.blank().map(|&pixel| narrow(pixel));

        let mut renderer = PreviewRenderer::new(self.scene, cancel, gpu)?;
        // One tile's sheets are on the GPU at a time, and its stage's light is baked once.
        let mut each_tile = |draw: &mut dyn FnMut(&mut PreviewRenderer, Subject, UVec2) -> Result<()>| {
            for ((tile, preset), &corner) in tiles.iter().zip(self.wedge.tiles()).zip(&board.corners) {
                let sheets = tile.upload(gpu, frame)?;
                draw(&mut renderer, Subject { sheets: &sheets, preset, size, to_scale: true }, corner)?;
            }
            anyhow::Ok(())
        };
        match self.output {
            PictureKind::Still(format) => {
                let mut picture = blank;
                each_tile(&mut |renderer, subject, corner| {
                    picture.paste(corner, &renderer.still(subject, self.frame, Some(self.frame_grid(most_cells)))?);
                    Ok(())
                })?;
                encode(&image_of(picture), format, cancel)
            }
            PictureKind::Animation => {
                let pace = GifPace::of(tiles.iter().map(|tile| self.scene.played(tile.sheets.clips())));
                check_gif(board.size, pace.count)?;
                let mut pictures: Vec<Picture<[u8; 4]>> = vec![image_of(blank).codes_8(false); pace.count];
                each_tile(&mut |renderer, subject, corner| {
                    for (picture, seconds) in pictures.iter_mut().zip(pace.times()) {
                        picture.paste(corner, &renderer.codes_at(subject, seconds)?);
                    }
                    Ok(())
                })?;
                encode_gif(pace, pictures.into_iter().map(|picture| Ok(cancel.check().map(|()| picture)?)))
            }
        }
    }

    /// The frames that each tile shows.
    fn frame_grid(&self, cells: usize) -> UVec2 {
        let is_row = self.wedge.axes().len() == 1 && self.frame.is_none() && self.output != PictureKind::Animation;
        self.frames.unwrap_or(UVec2::new(if is_row { ROW_FRAMES.min(cells as u32) } else { 1 }, 1))
    }

    /// For frames of this size, from flipbooks of up to this many cells.
    fn board(&self, size: UVec2, cells: usize) -> Result<Board> {
        let (grid, count) = (self.frame_grid(cells), self.wedge.tiles().len() as u32);
        let columns = if grid == UVec2::ONE { count.div_ceil(count.div_ceil(SHORT_ROW)) } else { 1 };
        let board = Board::new(self.wedge.axes(), columns, grid * size)?;
        if self.output == PictureKind::Animation {
            check_gif(board.size, cells)?;
        }
        crate::memory::check_sheet(board.size, BOARD_BYTES)?;
        Ok(board)
    }
}

/// The common frame, as long as the longest cell.
fn flat_size(tiles: &[BakedTile], frame: Card) -> UVec2 {
    let side = tiles.iter().map(|tile| tile.sheets.cell_size().max_element()).max().unwrap_or(1);
    pixels_of(frame, side)
}

fn check_gif(size: UVec2, frames: usize) -> Result<()> {
    if size.as_u64vec2().element_product() * frames as u64 <= GIF_PIXEL_LIMIT {
        return Ok(());
    }
    Err(anyhow!(
        "the GIF would have {frames} frames of {}x{} px, and may have {} million pixels in all. Lower --size",
        size.x,
        size.y,
        GIF_PIXEL_LIMIT / 1_000_000
    ))
}
