//! The pictures of one size, and the way from linear light to the screen.

use glam::UVec2;

use crate::gpu::{Batch, Gpu, HALF4, Texture};
use crate::gpu_struct;
use crate::preset::stage::{Stage, ToneMapping};

/// Halving stops above this many pixels, so the halo is about as wide at any size.
const SMALLEST_HALF: u32 = 8;

gpu_struct! {
    struct Finish in "stage/finish" {
        bloom: f32,
        tone_mapping: u32,
        threshold: f32,
    }
}

pub struct Targets {
    pub linear: Texture,
    pub shown: Texture,
    /// Each half the size of the one before: the bright light, and its sum with all the smaller ones.
    halves: Vec<[Texture; 2]>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let halved = |size: UVec2| (size + 1) / 2;
        let sizes = std::iter::successors(Some(halved(size)), |&size| {
            (size.min_element() >= 2 * SMALLEST_HALF).then(|| halved(size))
        });
        Self {
            linear: gpu.texture_2d("stage", size, HALF4),
            shown: gpu.texture_2d("stage on screen", size, wgpu::TextureFormat::Rgba8Unorm),
            halves: sizes.map(|size| [(); 2].map(|()| gpu.texture_2d("bloom", size, HALF4))).collect(),
        }
    }

    pub fn finish(&self, batch: &mut Batch, stage: &Stage) {
        let tone_mapping = match stage.tone_mapping {
            ToneMapping::Neutral => 0,
            ToneMapping::Aces => 1,
            ToneMapping::Off => 2,
        };
        let settings = Finish { bloom: stage.bloom / self.halves.len() as f32, tone_mapping, threshold: 1.0 };
        let (finish, plain) = (batch.uniform(&settings), batch.uniform(&Finish { threshold: 0.0, ..settings }));
        let halves = if stage.bloom > 0.0 { &self.halves[..] } else { &[] };
        let (mut source, mut settings) = (&self.linear, &finish);
        for [bright, _] in halves {
            batch.run(
                "stage/finish:shrink",
                bright.size(),
                &[("finish", settings), ("fine", source), ("halo", bright)],
            );
            (source, settings) = (bright, &plain);
        }
        for [bright, sum] in halves.iter().rev().skip(1) {
            batch.run("stage/finish:grow", sum.size(), &[("fine", bright), ("coarse", source), ("halo", sum)]);
            source = sum;
        }
        let shown = &self.shown;
        batch.run(
            "stage/finish",
            shown.size(),
            &[("finish", &finish), ("fine", &self.linear), ("coarse", source), ("shown", shown)],
        );
    }
}
