//! How the engine shades the sprite.

use glam::Vec2;

use super::schema::{choice, section};
use super::{Colour, Curve, Gradient, rgb};

section! {
    pub struct Material {
        /// The smoke's colour.
        colour: Colour = rgb(1.0, 1.0, 1.0) => range(0.0, 1.0).main();
        /// The strength of Unity's colour absorption: shadows take the tint, and highlights stay pale.
        /// Without it the colour multiplies evenly.
        absorption: Option<f32> = Some(0.5) => range(0.0, 1.0).initially("0.5");
        /// How brightly the fire glows, against what was baked.
        emission: f32 = 1.0 => unit("×").range(0.0, 1e3).usual(0.0, 4.0).main();
        /// Where the fire's colour comes from.
        emission_mode: EmissionMode = EmissionMode::Ramp;
        /// Which of Unity's render pipelines the stage imitates.
        pipeline: RenderPipeline = RenderPipeline::Urp;
        /// The blend mode. One that does not match the sheets shows the fringes that the engine would.
        blend: BlendMode = BlendMode::Matching;
        /// What is shown between two frames.
        frame_blending: FrameBlending = FrameBlending::MotionVectors;
        /// Reshapes the six maps before they are lit.
        lightmap_remap: Option<Remap> = None;
        /// The opacity shown for each stored opacity.
        alpha_remap: Option<Curve> = None => range(0.0, 1.0).initially("[(0, 0), (1, 1)]");
        /// Read smaller copies of the sheets from afar, which stops shimmer.
        mipmaps: bool = true;
        /// Show the sheets as they look after BC7 compression.
        bc7: bool = false;
    }

    pub struct OwnGradient {
        /// The glow at each value of Lightmap B's alpha. It must be black at 0.
        gradient: Gradient = Gradient(vec![
            (0.0, rgb(0.0, 0.0, 0.0)),
            (0.35, rgb(0.8, 0.08, 0.0)),
            (1.0, rgb(8.0, 4.0, 0.8)),
        ]) => range(0.0, 1e3).usual(0.0, 10.0).main();
        /// Multiplies that value before the gradient is read.
        channel_scale: f32 = 1.0 => unit("×").range(0.0, 100.0).usual(0.0, 4.0);
    }

    pub struct EmissionMap {
        /// Multiplies the map.
        colour: Colour = rgb(1.0, 1.0, 1.0) => range(0.0, 1e3).usual(0.0, 4.0).main();
    }

    pub struct Remap {
        /// The two values that become 0 and 1. What lies outside is clipped.
        range_in: Option<Vec2> = None => range(0.0, 10.0).usual(0.0, 1.0).initially("(0, 1)");
        /// What is done between the two ranges.
        shape: RemapShape = RemapShape::default() => main();
        /// The two values that 0 and 1 become.
        range_out: Vec2 = Vec2::new(0.0, 1.0) => range(-10.0, 10.0).usual(0.0, 2.0);
    }

    pub struct Contrast {
        /// Above 0, darks get darker and lights lighter.
        intensity: f32 = 0.0 => range(-5.0, 5.0).main();
        /// The value that stays as it is.
        pivot: f32 = 0.5 => range(0.001, 0.999).main();
    }

    pub struct RemapCurve {
        /// The result for each value from 0 to 1.
        curve: Curve = Curve::Keys(vec![(0.0, 0.0), (1.0, 1.0)]) => range(0.0, 10.0).usual(0.0, 1.0).main();
    }
}

choice! {
    pub enum EmissionMode {
        /// Lightmap B's alpha, through the ramp that was baked with it.
        Ramp,
        /// Lightmap B's alpha, through a gradient of your own.
        Gradient(OwnGradient),
        /// The sheet of coloured emission. Where there is none, the ramp.
        Map(EmissionMap),
    }

    #[derive(Copy, Eq)]
    pub enum RenderPipeline {
        /// The Universal Render Pipeline.
        Urp,
        /// The High Definition Render Pipeline. Intensities are in lux and candela, which is π times dimmer.
        Hdrp,
    }

    #[derive(Copy, Eq)]
    pub enum BlendMode {
        /// The one that the sheets were made for.
        Matching,
        /// Unity's Alpha, for straight sheets.
        Alpha,
        /// Unity's Alpha Premultiplied.
        Premultiplied,
    }

    #[derive(Copy, Eq)]
    pub enum FrameBlending {
        /// Both frames, moved along their motion vectors if the flipbook has them.
        MotionVectors,
        /// Both frames, cross-faded.
        Fade,
        /// The earlier frame.
        Off,
    }

    pub enum RemapShape {
        /// An S-curve about a pivot.
        Contrast(Contrast),
        /// A curve of your own.
        Curve(RemapCurve),
    }
}

impl Material {
    /// For sheets that hold its remaps already.
    pub fn without_remaps(&self) -> Self {
        Self { lightmap_remap: None, alpha_remap: None, ..self.clone() }
    }
}
