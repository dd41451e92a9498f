//! `preview`: a flipbook, relit, as a picture.

mod board;
mod gif;
mod labels;
mod renderer;
mod wedge;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use glam::{UVec2, Vec2, Vec3};

use self::gif::{GifPace, encode_gif};
use self::renderer::{PreviewRenderer, PreviewScene, Subject, image_of, pixels_of};
use self::wedge::{WedgePicture, needs_stage};
use super::import_options::{self, ImportOptions};
use super::options::{BakeOptions, pair, triple};
use super::session::Session;
use super::{WrongUsage, tell, tell_backups};
use crate::export::encode;
use crate::files::{folder_of, has_extension, real_path, save_picture};
use crate::flipbook::{Clip, Flipbook, Storage};
use crate::import::{self, Opened};
use crate::picture::from_srgb;
use crate::pipeline::{Input, input};
use crate::preset::export::Format;
use crate::preset::stage::{Background, Plain};
use crate::preset::{Colour, Preset};
use crate::stage::{self, GpuSheets, PICTURE_LIMIT, PreparedSheets, PreviewSun, rigs};
use crate::wedge::{Axis, BakedTile, Wedge};

/// Shows a flipbook's shape well, from above and to the left.
const USUAL_SUN: PreviewSun = PreviewSun { direction: Vec3::new(-0.6, 0.7, 0.4), intensity: 2.0 };
/// Behind bare cells that are meant to be looked at: dark, and yet lighter than soot.
const USUAL_BACKGROUND: Vec3 = Vec3::new(0.03, 0.034, 0.042);
/// The frames on a contact sheet of the stage.
const USUAL_FRAMES: UVec2 = UVec2::new(4, 2);

#[derive(Args)]
pub struct Preview {
    /// A built-in name, a .ron preset, a .vdb file, a folder of .vdb files, a bake's .json manifest, or sheets
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The picture to write: .png, .exr or an animated .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draw this frame alone, counted from 0. A fraction blends two. Without it, a still is a contact sheet
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    frame: Option<f32>,
    /// Make the contact sheet of this many evenly spaced frames: columns x rows
    #[arg(long, value_name = "6x1", value_parser = pair, conflicts_with = "frame")]
    frames: Option<UVec2>,
    /// The pixels of each frame's picture. Bare cells are fitted inside it
    #[arg(long, value_name = "1280x720", value_parser = pair)]
    size: Option<UVec2>,
    /// Draw the stage in this set-up: studio, day, dusk, night, interior or mobile
    #[arg(long, value_name = "NAME", group = "lighting")]
    rig: Option<String>,
    /// Draw the stage as the preset has it
    #[arg(long, group = "lighting")]
    stage: bool,
    /// Draw the bare cells, premultiplied, under a sun in this direction; +z is the camera's side
    #[arg(long, value_name = "X,Y,Z", value_parser = direction, allow_hyphen_values = true, group = "lighting")]
    sun: Option<Vec3>,
    /// Multiplies that sun. The default is 1
    #[arg(long, value_name = "X", value_parser = intensity, conflicts_with_all = ["rig", "stage"])]
    sun_intensity: Option<f32>,
    /// black, grey, white, an sRGB code such as '#203040', or linear R,G,B
    #[arg(long, value_name = "COLOUR", value_parser = colour)]
    background: Option<Vec3>,
    /// Compare values of any preset field, as in look.albedo=0.5,0.9 or seed=1..8. A second one makes a grid
    #[arg(long, value_name = "PATH=A,B,C", value_parser = wedge::axis)]
    wedge: Vec<Axis>,
    #[command(flatten)]
    options: BakeOptions,
    #[command(flatten)]
    import_options: ImportOptions,
}

#[derive(Clone, Copy, PartialEq)]
enum PictureKind {
    Still(Format),
    Animation,
}

impl Preview {
    pub fn run(&self) -> Result<()> {
        let output = self.output().map_err(WrongUsage)?;
        let (name, preset, opened) = self.open()?;
        let wedge = self.wedge(&preset, opened.is_some()).map_err(WrongUsage)?;
        for tile in wedge.as_ref().map_or(std::slice::from_ref(&preset), Wedge::tiles) {
            self.refuse_overwriting(&tile.files())?;
        }
        self.refuse_overwriting(opened.as_ref().map_or(&[], |opened| &opened.flipbook.sources))?;
        let folder = folder_of(&self.output);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;

        let mut session = Session::open()?;
        let opened = opened.map(|opened| as_opened(opened, &name, &preset, &session)).transpose()?;
        let bytes = match &wedge {
            Some(wedge) => {
                let (scene, frame, frames) = (self.scene(output), self.frame, self.frames);
                let picture = WedgePicture { wedge, output, scene, frame, frames };
                let tiles = match &opened {
                    Some(flipbook) => opened_tiles(flipbook, wedge, &session)?,
                    None => picture.bake(&name, &mut session)?,
                };
                picture.draw(&tiles, &session)?
            }
            None => {
                let sheets = match &opened {
                    Some(flipbook) => prepare(flipbook, &preset, opened_storage(&preset), &session)?,
                    None => {
                        let baked = session.bake(&name, &preset)?;
                        for warning in &baked.report.warnings {
                            tell(format_args!("warning: {name}: {warning}"));
                        }
                        let flipbook = stage::as_exported(baked.flipbook, &preset.export);
                        prepare(&flipbook, &preset, stage::storage(&preset), &session)?
                    }
                };
                self.draw(&sheets, &preset, output, &session)?
            }
        };
        tell_backups(save_picture(&self.output, &bytes)?.as_slice());
        Ok(())
    }

    /// The file's bytes, for one flipbook.
    fn draw(
        &self,
        sheets: &PreparedSheets,
        preset: &Preset,
        output: PictureKind,
        session: &Session,
    ) -> Result<Vec<u8>> {
        check_frame(self.frame, sheets.clips().frames())?;
        let (gpu, scene) = (session.pipeline.gpu(), self.scene(output));
        let true_shape = pixels_of(sheets.bounds(), sheets.cell_size().max_element());
        let is_zoomed = sheets.clips().iter().any(Clip::zooms) || true_shape != sheets.cell_size();
        // A still under a given sun is for measuring, so it shows the texels as they are.
        let to_scale = is_zoomed && (self.sun.is_none() || output == PictureKind::Animation);
        let sheets = &GpuSheets::upload(gpu, sheets)?;
        let size = scene.size().unwrap_or(if to_scale { true_shape } else { sheets.cell_size() });
        let subject = Subject { sheets, preset, size, to_scale };
        let mut renderer = PreviewRenderer::new(scene, &session.cancel, gpu)?;
        match output {
            PictureKind::Animation => {
                let pace = GifPace::of([scene.played(sheets.clips())]);
                encode_gif(pace, pace.times().map(|seconds| renderer.codes_at(subject, seconds)))
            }
            PictureKind::Still(format) => {
                let frames = self.frames.or(self.shows_stage().then_some(USUAL_FRAMES));
                encode(&image_of(renderer.still(subject, self.frame, frames)?), format, &session.cancel)
            }
        }
    }

    fn shows_stage(&self) -> bool {
        self.stage || self.rig.is_some() || self.wedge.iter().any(needs_stage)
    }

    /// None without `--wedge`.
    fn wedge(&self, preset: &Preset, is_baked: bool) -> Result<Option<Wedge>> {
        if self.wedge.is_empty() {
            return Ok(None);
        }
        let wedge = Wedge::new(preset, self.wedge.clone())?;
        for axis in &self.wedge {
            let (path, has_sun) = (&axis.path, self.sun.is_some() || self.sun_intensity.is_some());
            ensure!(!(has_sun && needs_stage(axis)), "{path} shows only on the stage. Leave out the sun, or use --rig");
            ensure!(
                !is_baked || matches!(path.split('.').next(), Some("material" | "stage")),
                "these sheets are baked already, so only material and stage can be varied. Preview the preset"
            );
        }
        Ok(Some(wedge))
    }

    fn output(&self) -> Result<PictureKind> {
        let kinds = [
            ("png", PictureKind::Still(Format::Png)),
            ("exr", PictureKind::Still(Format::Exr)),
            ("gif", PictureKind::Animation),
        ];
        let found = kinds.into_iter().find(|(extension, _)| has_extension(&self.output, extension));
        let (_, output) = found.context("the picture's name must end in .png, .exr or .gif")?;
        let picks_frames = self.frame.is_some() || self.frames.is_some();
        ensure!(
            output != PictureKind::Animation || !picks_frames,
            "a .gif plays every frame. Write a .png for chosen ones"
        );
        let (size, frames) = (self.size.unwrap_or(UVec2::ONE), self.frames.unwrap_or(UVec2::ONE));
        ensure!(
            (1..=64).contains(&frames.x) && (1..=64).contains(&frames.y),
            "--frames takes 1 to 64 columns and rows"
        );
        ensure!(
            size.min_element() >= 1 && size.max_element() <= PICTURE_LIMIT,
            "--size takes 1 to {PICTURE_LIMIT} pixels"
        );
        Ok(output)
    }

    /// The name, the preset under these options, and the sheets if they are baked already.
    fn open(&self) -> Result<(String, Preset, Option<Opened>)> {
        if self.inputs.iter().any(|path| import::is_sheets(path)) {
            let found = self.import_options.find(&self.inputs)?;
            // Our own sheets are shown with the material and the stage that were saved with them.
            let saved = found.sheets.saved_preset()?.unwrap_or_default();
            let (name, preset) = self.adjusted(&found.sheets.name(), saved, true)?;
            let opened = import_options::open(found, preset.flipbook.grid, &self.inputs)?;
            return Ok((name, preset, Some(opened)));
        }
        let [only] = &self.inputs[..] else { return Err(WrongUsage(anyhow!("a preview shows one effect")).into()) };
        if self.import_options != ImportOptions::default() {
            return Err(WrongUsage(anyhow!("--ordinary and the --from options are for sheets that are baked")).into());
        }
        let Input { name, preset, .. } = input(only)?;
        let (name, preset) = self.adjusted(&name, preset, false)?;
        Ok((name, preset, None))
    }

    /// The rig comes first, so that `--set` can change it.
    fn adjusted(&self, name: &str, mut preset: Preset, is_baked: bool) -> Result<(String, Preset)> {
        if let Some(rig) = &self.rig {
            rigs::apply(rig, &mut preset.stage).map_err(WrongUsage)?;
        }
        if let Some(colour) = self.background {
            preset.stage.background = Background::Colour(Plain { colour: Colour(colour) });
        }
        let variants = <[_; 1]>::try_from(self.options.variants(name, preset.clone())?);
        let [(name, adjusted)] = variants
            .map_err(|_| WrongUsage(anyhow!("a preview shows one seed. --atlas or --wedge seed=1..4 shows several")))?;
        (preset.material, preset.stage) = (adjusted.material.clone(), adjusted.stage.clone());
        (preset.flipbook.grid, preset.flipbook.motion) = (adjusted.flipbook.grid, adjusted.flipbook.motion);
        if is_baked && adjusted != preset {
            let cure = anyhow!(
                "these sheets are baked already, so only material, stage, grid and motion can be set. Preview the preset"
            );
            return Err(WrongUsage(cure).into());
        }
        Ok((name, adjusted))
    }

    fn refuse_overwriting(&self, inputs: &[PathBuf]) -> Result<()> {
        let output = real_path(&self.output)?;
        if inputs.iter().any(|input| real_path(input).is_ok_and(|input| input == output)) {
            bail!("{} is one of the inputs. Give the picture another name", self.output.display());
        }
        Ok(())
    }

    fn scene(&self, output: PictureKind) -> PreviewScene {
        if self.shows_stage() {
            let usual = match output {
                _ if !self.wedge.is_empty() => UVec2::splat(320),
                PictureKind::Animation => UVec2::new(640, 360),
                PictureKind::Still(_) if self.frame.is_some() => UVec2::new(1280, 720),
                PictureKind::Still(_) => UVec2::new(480, 270),
            };
            return PreviewScene::Stage {
                size: self.size.unwrap_or(usual),
                linear: output == PictureKind::Still(Format::Exr),
            };
        }
        let sun = self.sun.map_or(USUAL_SUN, |direction| PreviewSun { direction, intensity: 1.0 });
        // A GIF has no partial opacity.
        let is_opaque =
            output == PictureKind::Animation || (self.sun.is_none() && output == PictureKind::Still(Format::Png));
        PreviewScene::Flat {
            sun: PreviewSun { intensity: self.sun_intensity.unwrap_or(sun.intensity), ..sun },
            background: self.background.or(is_opaque.then_some(USUAL_BACKGROUND)),
            size: self.size,
        }
    }
}

fn check_frame(frame: Option<f32>, count: usize) -> Result<()> {
    if let Some(frame) = frame.filter(|frame| !(0.0..count as f32).contains(frame)) {
        return Err(WrongUsage(anyhow!("there is no frame {frame}: they run from 0 to {}", count - 1)).into());
    }
    Ok(())
}

/// Files have been rounded once already, so they are shown as they are.
fn as_opened(opened: Opened, name: &str, preset: &Preset, session: &Session) -> Result<Flipbook> {
    let mut asked = opened.preset.clone();
    (asked.export.format, asked.flipbook.motion) = (Format::Exr, preset.flipbook.motion);
    let flipbook = opened.adapt(&asked, || Ok(session.pipeline.gpu().clone()), &session.cancel)?;
    for warning in &flipbook.warnings {
        tell(format_args!("warning: {name}: {warning}"));
    }
    Ok(flipbook)
}

fn opened_storage(preset: &Preset) -> Storage {
    Storage { format: Format::Exr, ..stage::storage(preset) }
}

fn prepare(flipbook: &Flipbook, preset: &Preset, storage: Storage, session: &Session) -> Result<PreparedSheets> {
    Ok(PreparedSheets::new(flipbook, storage, &session.cancel)?.with_pitch(preset.flipbook.camera.pitch))
}

/// The same sheets for every tile, prepared once for each way of storing them.
fn opened_tiles(flipbook: &Flipbook, wedge: &Wedge, session: &Session) -> Result<Vec<BakedTile>> {
    let mut tiles: Vec<BakedTile> = Vec::new();
    for preset in wedge.tiles() {
        let storage = opened_storage(preset);
        let sheets = match wedge.tiles().iter().zip(&tiles).find(|(earlier, _)| opened_storage(earlier) == storage) {
            Some((_, same)) => Arc::clone(&same.sheets),
            None => Arc::new(prepare(flipbook, preset, storage, session)?),
        };
        tiles.push(BakedTile { sheets, pivot: Vec2::ZERO, warnings: Vec::new(), exposure: None });
    }
    Ok(tiles)
}

fn direction(text: &str) -> Result<Vec3> {
    Vec3::from(triple(text)?).try_normalize().context("a direction cannot be 0,0,0")
}

fn intensity(text: &str) -> Result<f32> {
    text.parse().ok().filter(|number| (0.0..=1e4).contains(number)).context("write a number from 0 to 10000")
}

fn colour(text: &str) -> Result<Vec3> {
    let text = text.trim().to_lowercase();
    let digits = match text.as_str() {
        "black" => "000000",
        "grey" | "gray" => "808080",
        "white" => "ffffff",
        other => other.trim_start_matches('#'),
    };
    let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    let codes = match digits.as_deref() {
        Some(&[red, green, blue]) => Some([red, green, blue].map(|digit| 17 * digit)),
        Some(six) if six.len() == 6 => Some([0, 2, 4].map(|first| 16 * six[first] + six[first + 1])),
        _ => None,
    };
    let linear = codes.map(|codes| codes.map(|code| from_srgb(code as f32 / 255.0))).or(triple(&text).ok());
    let linear = linear.filter(|parts| parts.iter().all(|part| (0.0..=1.0).contains(part)));
    Ok(linear.context("write black, grey, white, a code such as '#203040', or linear R,G,B from 0 to 1")?.into())
}
