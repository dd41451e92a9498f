//! Runs the WGSL that engines get a translation of, against the playback, gradients and curves of the stage.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::*;
use crate::flipbook::Timing;
use crate::gpu::{Slots, for_tests};
use crate::preset::Colour;
use crate::preset::export::Alpha;
use crate::preset::material::{EmissionMode, OwnGradient};

const SAMPLES: usize = 64;
/// Each sample is a pick, a yaw, a phase and a position in the tables. It gives cells, a quad and table values.
const KERNEL: &str = "
var<storage> samples: array<vec4f>;
var<storage, read_write> results: array<array<vec4f, 3>>;
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let given = samples[id.x];
    let number = clip(given.x, vec3f(sin(radians(given.y)), 0.3, cos(radians(given.y))));
    let frames = play(material(), number, given.z);
    let values = vec4f(gradient(given.w), alpha_curve(given.w));
    results[id.x] = array(vec4f(frames.cells, duration(number)), frames.quad, values);
}";

fn run(clips: &Clips, material: &Material, samples: &[Vec4]) -> Vec<[Vec4; 3]> {
    let sheets = SheetEncoding {
        grid: UVec2::splat(8),
        alpha: Alpha::Straight,
        ramp: None,
        motion_scale: None,
        emission_scale: None,
    };
    let mut files = sources(clips, &sheets, material).unwrap();
    files[0].1 += KERNEL;
    let (gpu, shader) = (for_tests(), shader::load_with("effect", &files).unwrap());
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.shader_module("effect", &shader),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions::default(),
        cache: None,
    });
    let (given, results) =
        (gpu.buffer_from("samples", samples), gpu.buffer("results", 3 * size_of_val(samples) as u64));
    let (layout, slots) = (pipeline.get_bind_group_layout(0), Slots::of(&shader, &["main"]));
    let group = gpu.bind_group("effect", &layout, &slots, &[("samples", &given), ("results", &results)]).unwrap();
    let mut batch = gpu.batch();
    let mut pass = batch.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(samples.len() as u32, 1, 1);
    drop(pass);
    let readback = batch.read_buffer(&results);
    batch.submit().unwrap();
    readback.wait().unwrap()
}

/// Takes of any length and timing, each seen from the same views.
fn random_clips(random: &mut fastrand::Rng) -> Clips {
    let (views, first_yaw) = (random.usize(1..5), 720.0 * random.f32() - 360.0);
    let mut clips = Vec::new();
    for _ in 0..random.usize(1..4) {
        let mut timing = Timing::even(random.usize(1..7), 5.0 + 20.0 * random.f32(), random.bool());
        for time in &mut timing.times[1..] {
            *time += 0.8 * (random.f32() - 0.5) / timing.fps;
        }
        let mut pair = || Vec2::new(random.f32(), random.f32());
        let cards = timing.times.iter().map(|_| Card { size: 0.5 + pair(), offset: pair() - 0.5 }).collect();
        clips.extend(std::iter::repeat_n((timing, cards), views));
    }
    Clips::new(clips)
        .with_views(&(0..views).map(|view| first_yaw + 360.0 * view as f32 / views as f32).collect::<Vec<_>>())
}

/// Rising positions, two of which may be the same.
fn random_positions(random: &mut fastrand::Rng) -> Vec<f32> {
    let mut positions: Vec<f32> = (0..random.usize(1..7)).map(|_| f32::from(random.u8(..=10)) / 10.0).collect();
    positions.sort_by(f32::total_cmp);
    positions
}

#[test]
fn engines_play_and_look_up_what_the_stage_does() {
    for seed in 0..8 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let clips = random_clips(random);
        let curve = Curve::Keys(random_positions(random).into_iter().map(|at| (at, random.f32())).collect());
        let key = |at| (at, Colour(Vec3::from_array(std::array::from_fn(|_| 4.0 * random.f32()))));
        let positions = random_positions(&mut fastrand::Rng::with_seed(!seed));
        let own = OwnGradient { gradient: Gradient(positions.into_iter().map(key).collect()), channel_scale: 1.0 };
        let emission_mode = EmissionMode::Gradient(own.clone());
        let material = Material { alpha_remap: Some(curve.clone()), emission_mode, ..Material::default() };
        let sample = |_| Vec4::from_array(std::array::from_fn(|_| random.f32())) * Vec4::new(1.0, 360.0, 1.5, 1.0);
        let samples: Vec<Vec4> = (0..SAMPLES).map(sample).collect();

        let cards: Vec<Card> = clips.cards().collect();
        for (sample, found) in samples.iter().zip(run(&clips, &material, &samples)) {
            let clip = clips.pick((sample.x * clips.takes() as f32) as usize, sample.y);
            let duration = clip.timing.duration();
            let blend = clip.blend_at(clip.timing.frame_at(sample.z * duration));
            let Card { size, offset } = Card::enclosing([cards[blend.early], cards[blend.late]]);
            let expected = [
                Vec4::new(blend.early as f32, blend.late as f32, blend.share, duration),
                Vec4::new(size.x, size.y, offset.x, offset.y),
                own.gradient.at(sample.w).extend(curve.at(sample.w)),
            ];
            let agree = found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 1e-4));
            assert!(agree, "seed {seed} at {sample}: {found:?}, not {expected:?}");
        }
    }
}
