//! Which images an export holds, and what is in each.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use half::f16;

use super::{Destination, Role};
use crate::cell::{Half4, narrow};
use crate::flipbook::blocks::BlockFormat;
use crate::flipbook::grid::par_from_fn;
use crate::flipbook::stored::{Content, Image, mip_sizes};
use crate::flipbook::{ExtraInfo, Flipbook, Ramp, Sheet};
use crate::gpu::OpenGpu;
use crate::picture::Picture;
use crate::preset::Preset;
use crate::preset::export::{Channel, Engine, Export, Extra, Extras, Format, Transfer, UNITY_A, UNITY_B};
use crate::shading;

/// Column `i` holds position `i / 255`. The rows are all the same.
const RAMP_SIZE: UVec2 = UVec2::new(256, 8);
/// Stands for a frame's number, from 0, in the name of numbered frames.
const NUMBER: &str = "####";

/// The most cells of an automatic grid.
const AUTOMATIC_FRAMES: usize = 64;

/// A sheet, or its numbered frames.
pub(super) struct OutputImage {
    pub role: Role,
    pub name: String,
    /// Of one file.
    pub size: UVec2,
    /// How many numbered frames there are. None for a sheet.
    pub frames: Option<usize>,
    pub format: Format,
    pub transfer: Transfer,
}

pub(super) fn outputs(flipbook: &Flipbook, export: &Export, destination: &Destination) -> Result<Vec<OutputImage>> {
    let has_extra = |extra: Extra| is_written(extra, flipbook, &export.extras);
    let roles = roles(export, flipbook.motion.is_some(), flipbook.ramp.is_some(), has_extra);
    let size = file_size(export, flipbook.grid, flipbook.cell_size())?;
    Ok(roles.into_iter().map(|role| OutputImage::new(role, size, flipbook.frames(), export, destination)).collect())
}

/// The images that a bake of this preset may give. Only the bake tells whether there is fire.
pub(super) fn possible_names(preset: &Preset, destination: &Destination) -> Vec<String> {
    let export = &preset.export;
    let frames = preset.flipbook.grid.map_or(AUTOMATIC_FRAMES, |grid| grid.element_product() as usize);
    let mut names = Vec::new();
    for role in roles(export, preset.flipbook.motion, true, |extra| export.extras.wants(extra)) {
        names.extend(OutputImage::new(role, UVec2::ZERO, frames, export, destination).names());
    }
    names
}

fn roles(export: &Export, has_motion: bool, has_ramp: bool, has_extra: impl Fn(Extra) -> bool) -> Vec<Role> {
    let mut roles: Vec<Role> = Role::PACKED.into_iter().take(export.layout.images().len()).collect();
    roles.extend(has_motion.then_some(Role::Motion));
    roles.extend(has_ramp.then_some(Role::Ramp));
    roles.extend(Extra::ALL.iter().copied().filter(|&extra| has_extra(extra)).map(Role::Extra));
    roles
}

/// An extra sheet that the flipbook has nothing for, such as emission without fire, is left out.
fn is_written(extra: Extra, flipbook: &Flipbook, extras: &Extras) -> bool {
    let (is_wanted, is_held) = (extras.wants(extra), flipbook.extras.contains_key(&extra));
    match extra {
        Extra::Emission => is_wanted && flipbook.ramp.is_some(),
        // An ordinary flipbook lives on in its lit sheet.
        Extra::Lit => is_wanted || is_held,
        _ => is_wanted && is_held,
    }
}

/// The pixels of a sheet or a numbered frame, if the format can hold them.
pub(super) fn file_size(export: &Export, grid: UVec2, cell: UVec2) -> Result<UVec2> {
    let size = if export.frames { cell } else { grid * cell };
    ensure!(
        export.format != Format::Dds || size % 4 == UVec2::ZERO,
        "a DDS needs sides that divide by 4, and this one would be {}x{} px. \
         Choose such a cell size, or another format",
        size.x,
        size.y
    );
    Ok(size)
}

/// One frame's name, from the pattern of numbered frames.
pub fn numbered(pattern: &str, frame: usize) -> String {
    pattern.rsplit_once(NUMBER).map_or_else(|| pattern.to_owned(), |(start, end)| format!("{start}{frame:04}{end}"))
}

impl OutputImage {
    fn new(role: Role, size: UVec2, frames: usize, export: &Export, destination: &Destination) -> Self {
        let light = export.light_transfer();
        let transfer = match role {
            Role::A | Role::B | Role::C => {
                channels_of(role, export).map_or(light, |channels| Channel::transfer_for(channels, light))
            }
            Role::Motion => Transfer::Linear,
            Role::Ramp => light,
            Role::Extra(extra) => ExtraInfo::of(extra).transfer(light),
        };
        let is_ramp = role == Role::Ramp;
        // Blocks would put steps into the ramp.
        let format = if is_ramp && export.format == Format::Dds { Format::Png } else { export.format };
        let frames = (export.frames && !is_ramp).then_some(frames);
        let number = frames.map_or(String::new(), |_| format!("_{NUMBER}"));
        let name = destination.name(&format!("_{}{number}.{}", role.word(), format.extension()));
        Self { role, name, size: if is_ramp { RAMP_SIZE } else { size }, frames, format, transfer }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        let name = |frame| self.frames.map_or_else(|| self.name.clone(), |_| numbered(&self.name, frame));
        (0..self.frames.unwrap_or(1)).map(name)
    }

    /// Whether Unity and Unreal are told to compress it. Motion and the ramp need every bit, and so does who chooses EXR.
    pub fn suits_bc7(&self) -> bool {
        let suits = match self.role {
            Role::A | Role::B | Role::C => true,
            Role::Motion | Role::Ramp => false,
            Role::Extra(extra) => ExtraInfo::of(extra).suits_bc7,
        };
        suits && self.format != Format::Exr
    }

    /// Whether an engine must keep its alpha.
    pub fn uses_alpha(&self) -> bool {
        match self.role {
            Role::A | Role::B | Role::C => true,
            Role::Motion | Role::Ramp => false,
            Role::Extra(extra) => ExtraInfo::of(extra).has_opacity,
        }
    }

    /// Of one file, under the import settings that are written for this engine.
    pub fn gpu_bytes(&self, engine: Engine) -> u64 {
        let level = |size: UVec2| match self.format {
            Format::Dds => BlockFormat::bytes(size) as u64,
            _ if matches!(engine, Engine::Unity | Engine::Unreal) && self.suits_bc7() => {
                BlockFormat::bytes(size) as u64
            }
            Format::Exr | Format::Png16 => 8 * size.as_u64vec2().element_product(),
            Format::Png | Format::Tga => 4 * size.as_u64vec2().element_product(),
        };
        mip_sizes(self.size).map(level).sum()
    }

    /// The whole sheet.
    pub fn image<'a>(&self, flipbook: &'a Flipbook, preset: &Preset, gpu: &OpenGpu) -> Result<Image<'a>> {
        let transfer = self.transfer;
        let image = match self.role {
            Role::A | Role::B | Role::C => {
                let channels = channels_of(self.role, &preset.export);
                channels.map(|channels| flipbook.smoke_image(arrange(flipbook, channels), transfer))
            }
            Role::Motion => flipbook.image(Sheet::Motion, transfer),
            Role::Ramp => flipbook.ramp.as_ref().map(|ramp| ramp_image(ramp, transfer)),
            Role::Extra(extra) => match flipbook.image(Sheet::Extra(extra), transfer) {
                Some(held) => Some(held),
                None => from_lightmaps(extra, flipbook, preset, gpu)?
                    .map(|texels| flipbook.smoke_image(Cow::Owned(texels), transfer)),
            },
        };
        image.with_context(|| format!("the flipbook has nothing for {}", self.name))
    }
}

/// None for an image that is not one of the layout's.
fn channels_of(role: Role, export: &Export) -> Option<[Channel; 4]> {
    Role::PACKED.into_iter().zip(export.layout.images()).find(|(own, _)| *own == role).map(|(_, channels)| channels)
}

fn ramp_image(ramp: &Ramp, transfer: Transfer) -> Image<'static> {
    let gradient = ramp.gradient();
    let colour = |at: UVec2| narrow(gradient.at(at.x as f32 / (RAMP_SIZE.x - 1) as f32).extend(1.0));
    Image { texels: Cow::Owned(par_from_fn(RAMP_SIZE, colour)), grid: UVec2::ONE, transfer, content: Content::Plain }
}

/// An extra sheet that the flipbook does not hold, if it needs no bake.
fn from_lightmaps(extra: Extra, flipbook: &Flipbook, preset: &Preset, gpu: &OpenGpu) -> Result<Option<Picture<Half4>>> {
    Ok(match (extra, &preset.export.extras.lit) {
        (Extra::Emission, _) => flipbook.emission_from_ramp().map(|sheet| sheet.texels),
        (Extra::Lit, Some(light)) => Some(shading::lit(&gpu()?, flipbook, &preset.material, light)?),
        _ => None,
    })
}

/// The channels of Lightmap A and B in another order.
fn arrange(flipbook: &Flipbook, channels: [Channel; 4]) -> Cow<'_, Picture<Half4>> {
    match channels {
        UNITY_A => Cow::Borrowed(&flipbook.lightmap_a),
        UNITY_B => Cow::Borrowed(&flipbook.lightmap_b),
        _ => {
            let places = channels.map(|channel| UNITY_A.iter().chain(&UNITY_B).position(|&held| held == channel));
            let fillers = channels.map(|channel| if channel == Channel::One { f16::ONE } else { f16::ZERO });
            Cow::Owned(par_from_fn(flipbook.size(), |at| {
                let both = [flipbook.lightmap_a[at], flipbook.lightmap_b[at]];
                std::array::from_fn(|part| places[part].map_or(fillers[part], |place| both.as_flattened()[place]))
            }))
        }
    }
}
