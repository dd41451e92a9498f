//! The files that are written.

use glam::Vec3;

use super::schema::{choice, section};
use super::{Colour, rgb};

section! {
    pub struct Export {
        /// Which engine's files go beside the sheets.
        engine: Engine = Engine::Unity => main();
        /// What plays the sheets in Unity.
        unity_target: UnityTarget = UnityTarget::Prefab => main();
        /// The kind of image file.
        format: Format = Format::Png => main();
        /// How colour is stored. It must match the material's blend mode.
        alpha: Alpha = Alpha::Straight => main();
        /// How light becomes codes. EXR is always linear.
        transfer: Transfer = Transfer::Srgb;
        /// Which map goes into which channel.
        layout: ChannelLayout = ChannelLayout::Unity => main();
        /// Write each frame as a numbered file, in place of sheets.
        frames: bool = false;
        /// The most corners of a mesh that hugs the smoke. It is drawn in place of the quad, which saves overdraw.
        cutout: Option<u32> = Some(8) => unit("corners").range(4.0, 8.0).initially("8").main();
        /// Work the material's lightmap remap and alpha remap into the sheets, for shaders that have neither.
        bake_remaps: bool = false;
        /// Further sheets.
        extras: Extras = Extras::default();
    }

    pub struct Extras {
        /// The smoke's surface normals: red to the right, green up, blue towards the camera.
        normal: bool = false => main();
        /// How near the smoke is to the camera, with white nearest.
        depth: bool = false => main();
        /// The fire in full colour, which needs no gradient.
        emission: bool = false => main();
        /// A plain flipbook under fixed light, for shaders that have no six-way.
        lit: Option<FixedLight> = None => main();
    }

    pub struct FixedLight {
        /// The direction towards the sun: right, up, towards the camera.
        direction: Vec3 = Vec3::new(-0.6, 0.7, 0.4) => usual(-1.0, 1.0).main();
        /// The sun's light.
        sun: Colour = rgb(1.3, 1.25, 1.15) => range(0.0, 100.0).main();
        /// The light of an even sky.
        sky: Colour = rgb(0.16, 0.19, 0.24) => range(0.0, 100.0).main();
    }

    pub struct Mapping {
        /// The first image.
        a: Channels = Channels::from(UNITY_A) => main();
        /// The second image.
        b: Channels = Channels::from(UNITY_B) => main();
        /// A third image.
        c: Option<Channels> = None => main();
    }

    #[derive(Copy, Eq)]
    pub struct Channels {
        /// What the red channel holds.
        red: Channel = Channel::Zero => main();
        /// What the green channel holds.
        green: Channel = Channel::Zero => main();
        /// What the blue channel holds.
        blue: Channel = Channel::Zero => main();
        /// What the alpha channel holds.
        alpha: Channel = Channel::One => main();
    }
}

choice! {
    #[derive(Copy, Eq)]
    pub enum Engine {
        /// A prefab with its material and shader, import settings, and the values for a VFX Graph.
        Unity,
        /// A scene, a shader, a material and import settings for Godot 4.
        Godot,
        /// A module and a demo page for three.js.
        Three,
        /// An editor script for Unreal 5, which imports the sheets and builds their material.
        Unreal,
        /// Only the sheets, the manifest and the preset.
        None,
    }

    #[derive(Copy, Eq)]
    pub enum UnityTarget {
        /// The exported prefab, whose shader gives each frame a card of its own.
        Prefab,
        /// A Visual Effect Graph, which HDRP needs. Automatic zoom is off, so one size and one pivot serve all frames.
        VfxGraph,
    }

    #[derive(Copy, Eq)]
    pub enum Format {
        /// PNG with 8 bits a channel, dithered.
        Png,
        /// PNG with 16 bits a channel.
        Png16,
        /// TGA with 8 bits a channel, dithered. The safest for Unreal.
        Tga,
        /// OpenEXR in half floats: linear, and never clipped.
        Exr,
        /// DDS in BC7 (motion in BC5), with mipmaps made cell by cell. For engines other than Unity.
        Dds,
    }

    #[derive(Copy, Eq)]
    pub enum Alpha {
        /// For Unity's default blend mode, Alpha. The colour is bled outward.
        Straight,
        /// For the blend mode Alpha Premultiplied.
        Premultiplied,
    }

    #[derive(Copy, Eq)]
    pub enum Transfer {
        /// Red, green and blue are sRGB codes, which keep dark smoke free of bands. Alpha is linear.
        Srgb,
        /// Codes are in proportion to the light.
        Linear,
    }

    pub enum ChannelLayout as "Layout" {
        /// Right, top, back, opacity; left, bottom, front, emission.
        Unity,
        /// Right, left, top; bottom, back, front, emission; and opacity as the alpha of a third image.
        RltBbf,
        /// Top, left, right, bottom; front, back, emission, opacity.
        TlrbFb,
        /// Right, top, back; left, bottom, front; and a third image of opacity, emission and occlusion.
        RtbLbfTea,
        /// Any map in any channel.
        Custom(Mapping),
    }

    #[derive(Copy, Eq)]
    pub enum Channel {
        /// Black.
        Zero,
        /// White.
        One,
        /// Lit from the right.
        Right,
        /// Lit from above.
        Top,
        /// Lit from behind the smoke.
        Back,
        /// How much of the background is hidden.
        Opacity,
        /// Lit from the left.
        Left,
        /// Lit from below.
        Bottom,
        /// Lit from the camera's side.
        Front,
        /// The fire, as a position along the ramp.
        Emission,
    }
}

/// The channels of Unity's Lightmap A.
pub const UNITY_A: [Channel; 4] = [Channel::Right, Channel::Top, Channel::Back, Channel::Opacity];
/// The channels of Unity's Lightmap B.
pub const UNITY_B: [Channel; 4] = [Channel::Left, Channel::Bottom, Channel::Front, Channel::Emission];

/// The sheets of `Extras`, in the order in which they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extra {
    Emission,
    Normal,
    Depth,
    Lit,
}

impl Extra {
    pub const ALL: &[Self] = &[Self::Emission, Self::Normal, Self::Depth, Self::Lit];

    /// Its word in `--extra`, in its file's name and in the manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Emission => "emission",
            Self::Normal => "normal",
            Self::Depth => "depth",
            Self::Lit => "lit",
        }
    }
}

impl Extras {
    pub fn wants(&self, extra: Extra) -> bool {
        match extra {
            Extra::Emission => self.emission,
            Extra::Normal => self.normal,
            Extra::Depth => self.depth,
            Extra::Lit => self.lit.is_some(),
        }
    }

    /// A lit sheet that stays wanted keeps its light.
    pub fn set_wanted(&mut self, extra: Extra, is_wanted: bool) {
        match extra {
            Extra::Emission => self.emission = is_wanted,
            Extra::Normal => self.normal = is_wanted,
            Extra::Depth => self.depth = is_wanted,
            Extra::Lit => self.lit = is_wanted.then(|| self.lit.take().unwrap_or_default()),
        }
    }
}

impl Export {
    /// Whether no shader but sixway's will play the sheets, so that each frame may have a card of its own at no cost.
    pub fn is_for_own_shaders(&self) -> bool {
        let has_shader = match self.engine {
            Engine::Unity => self.unity_target == UnityTarget::Prefab,
            engine => engine != Engine::None,
        };
        let serves_others =
            self.layout != ChannelLayout::Unity || self.frames || self.bake_remaps || self.extras.lit.is_some();
        has_shader && !serves_others
    }

    /// The transfer that the light maps really get.
    pub fn light_transfer(&self) -> Transfer {
        if self.format == Format::Exr { Transfer::Linear } else { self.transfer }
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Png16 => "png",
            Self::Tga => "tga",
            Self::Exr => "exr",
            Self::Dds => "dds",
        }
    }
}

impl ChannelLayout {
    /// The channels of each image: two or three.
    pub fn images(&self) -> Vec<[Channel; 4]> {
        use Channel::{Back, Bottom, Emission, Front, Left, One, Opacity, Right, Top};
        match self {
            Self::Unity => vec![UNITY_A, UNITY_B],
            Self::RltBbf => vec![[Right, Left, Top, One], [Bottom, Back, Front, Emission], [One, One, One, Opacity]],
            Self::TlrbFb => vec![[Top, Left, Right, Bottom], [Front, Back, Emission, Opacity]],
            Self::RtbLbfTea => vec![[Right, Top, Back, One], [Left, Bottom, Front, One], [Opacity, Emission, One, One]],
            Self::Custom(Mapping { a, b, c }) => {
                [a, b].into_iter().chain(c).map(|image| [image.red, image.green, image.blue, image.alpha]).collect()
            }
        }
    }
}

impl Channel {
    /// The transfer of an image with these channels: that of the light if its colour holds any, and otherwise linear.
    pub fn transfer_for(image: [Self; 4], light: Transfer) -> Transfer {
        if image[..3].iter().any(|channel| channel.is_light()) { light } else { Transfer::Linear }
    }

    /// Whether it is one of the six maps.
    pub fn is_light(self) -> bool {
        !matches!(self, Self::Zero | Self::One | Self::Opacity | Self::Emission)
    }
}

impl From<[Channel; 4]> for Channels {
    fn from([red, green, blue, alpha]: [Channel; 4]) -> Self {
        Self { red, green, blue, alpha }
    }
}
