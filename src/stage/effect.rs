//! Lays out the effect's cards for one moment.

use std::f32::consts::TAU;

use glam::{Mat3, Vec2, Vec3, Vec4};

use super::camera::facing;
use super::sheets::SheetMetadata;
use super::{Moment, OrbitCamera};
use crate::flipbook::{Card, Cutout, FrameBlend};
use crate::gpu_struct;
use crate::preset::material::{FrameBlending, Material};
use crate::preset::stage::{Effect, EffectKind, PARTICLE_LIMIT, Particles, SingleCard};

/// A single card stands for something about this deep, as a share of its height.
const CARD_DEPTH: f32 = 0.45;
/// Points of its life at which a particle's size is sampled for the bounds.
const SIZE_SAMPLES: u32 = 32;

gpu_struct! {
    pub struct Quad in "stage/view" {
        centre: Vec3,
        frame: f32,
        right: Vec3,
        width: f32,
        up: Vec3,
        height: f32,
        back: Vec3,
        fade: f32,
        next_frame: f32,
        _padding: [u32; 3],
        early_card: Vec4,
        late_card: Vec4,
    }
}

pub struct CardLayout {
    /// Nearest first.
    pub quads: Vec<Quad>,
    /// What is drawn of each quad.
    pub cutout: Cutout,
    /// A sphere that holds the cards at every moment, so that shadows and probes do not swim.
    pub centre: Vec3,
    pub radius: f32,
    /// The least that a shadow is foreshortened to.
    pub squash: f32,
    /// From 0 to 1.
    pub fire: f32,
    /// For a single, unturned card whose pivot is at its base.
    pub standing: Option<Standing>,
}

/// Where a card stands on the ground.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Its shadow starts here.
    pub foot: Vec3,
    /// How far the card reaches below its foot. That part shows smoke in front of it, so the ground does not hide it.
    pub skirt: f32,
}

/// One use of the flipbook.
struct Billboard {
    centre: Vec3,
    /// Right, up and towards the viewer.
    axes: Mat3,
    size: f32,
    blend: FrameBlend,
    fade: f32,
}

pub fn lay_out(
    effect: &Effect,
    metadata: &SheetMetadata,
    material: &Material,
    camera: &OrbitCamera,
    moment: Moment,
) -> CardLayout {
    let half_diagonal = metadata.placement.extent().length() / 2.0;
    let eye = camera.eye - effect.position;
    let mut standing: Option<Standing> = None;
    let (mut billboards, centre, radius, squash) = match &effect.kind {
        EffectKind::Card(card) => {
            let billboard = single(card, metadata, camera, eye, moment.frame);
            let (mut centre, mut radius) = (billboard.centre, half_diagonal);
            if let Some(foot) = metadata.placement.foot().filter(|_| card.rotation == 0.0) {
                let aside = foot.point.x * billboard.axes.x_axis;
                standing = Some(Standing { foot: effect.position + aside, skirt: foot.skirt });
                // Its shadow is cast from an upright card, which swings round the foot to face each light.
                (centre, radius) = (-foot.point.y * Vec3::Y, half_diagonal + 2.0 * foot.point.x.abs());
            }
            (vec![billboard], centre, radius, CARD_DEPTH)
        }
        EffectKind::Particles(particles) => {
            let count = particles.count.min(PARTICLE_LIMIT);
            let billboards =
                (0..count).map(|number| particle(particles, number, metadata, camera, eye, moment.seconds));
            let sizes = (0..=SIZE_SAMPLES).map(|sample| particles.size.at(sample as f32 / SIZE_SAMPLES as f32));
            let reach = particles.travel.length() / 2.0 + particles.radius + particles.scatter;
            let radius = reach + half_diagonal * sizes.fold(1e-3, f32::max);
            (billboards.collect(), birth_height(particles, metadata) * Vec3::Y + particles.travel / 2.0, radius, 1.0)
        }
    };
    billboards.retain(|billboard| billboard.size > 0.0 && billboard.fade > 0.0);
    billboards.sort_by(|a, b| camera.depth(a.centre).total_cmp(&camera.depth(b.centre)));
    if material.frame_blending == FrameBlending::Off {
        for billboard in &mut billboards {
            billboard.blend.share = 0.0;
        }
    }
    let quad = |billboard: &Billboard| {
        let card =
            Card::enclosing([billboard.blend.early, billboard.blend.late].map(|cell| metadata.placement.card(cell)));
        let [early_card, late_card] = metadata.cards_at(billboard.blend).map(|card| billboard.size * card);
        Quad {
            centre: effect.position + billboard.centre + billboard.axes * (billboard.size * card.offset).extend(0.0),
            frame: billboard.blend.frame(),
            right: billboard.axes.x_axis,
            width: billboard.size * card.size.x,
            up: billboard.axes.y_axis,
            height: billboard.size * card.size.y,
            back: -billboard.axes.z_axis,
            fade: billboard.fade,
            next_frame: billboard.blend.late as f32,
            _padding: [0; 3],
            early_card,
            late_card,
        }
    };
    let quads: Vec<Quad> = billboards.iter().map(quad).collect();
    let fires = billboards.iter().map(|billboard| billboard.fade * metadata.fire_at(billboard.blend));
    let fire = fires.sum::<f32>() / quads.len().max(1) as f32;
    CardLayout {
        quads,
        cutout: metadata.cutout.clone(),
        centre: effect.position + centre,
        radius,
        squash,
        fire,
        standing,
    }
}

/// In degrees, as a view's yaw is.
fn yaw_towards(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z).to_degrees()
}

/// `eye` is from the effect's origin.
fn single(card: &SingleCard, metadata: &SheetMetadata, camera: &OrbitCamera, eye: Vec3, frame: f32) -> Billboard {
    let axes = if card.upright { facing(camera.axes.z_axis.with_y(0.0)) } else { camera.axes };
    let centre = match metadata.placement.foot() {
        // It leans back about its foot.
        Some(foot) => -foot.point.y * axes.y_axis,
        // It keeps its height, and its lower edge above the origin.
        None => metadata.placement.reach_down() * axes.y_axis.with_y(1.0),
    };
    Billboard {
        centre,
        axes: axes * Mat3::from_rotation_z(card.rotation.to_radians()),
        size: 1.0,
        blend: metadata.clips.seen_from(frame, yaw_towards(eye)),
        fade: 1.0,
    }
}

fn birth_height(particles: &Particles, metadata: &SheetMetadata) -> f32 {
    0.5 * metadata.placement.reach_down() * particles.size.at(0.0)
}

/// A particle is a function of time alone, so the stage can be scrubbed. Particles play the takes in turn.
fn particle(
    particles: &Particles,
    number: u32,
    metadata: &SheetMetadata,
    camera: &OrbitCamera,
    eye: Vec3,
    seconds: f32,
) -> Billboard {
    let lives = seconds / particles.life + (number as f32 + 0.5) / particles.count as f32;
    let age = lives - lives.floor();
    let seed = [particles.seed.into(), number.into(), lives.floor() as i64 as u64];
    let mut random =
        fastrand::Rng::with_seed(seed.iter().fold(0, |mixed, part| fastrand::Rng::with_seed(mixed ^ part).u64(..)));
    let birth = particles.radius * random.f32().sqrt() * Vec2::from_angle(TAU * random.f32());
    let start = random.f32();
    let [turn, spin, x, y, z] = std::array::from_fn(|_| 2.0 * random.f32() - 1.0);
    let drift = particles.travel + particles.scatter * Vec3::new(x, y, z).clamp_length_max(1.0);
    let centre = Vec3::new(birth.x, birth_height(particles, metadata), birth.y) + age * drift;
    let clip = metadata.clips.pick(number as usize, yaw_towards(eye - centre));
    let start = start * particles.random_start.unwrap_or(f32::from(clip.timing.looping));
    let duration = clip.timing.duration();
    let played = if clip.timing.looping { particles.life } else { (1.0 - start) * duration };
    let degrees = turn * particles.rotation + spin * particles.spin * age * particles.life;
    Billboard {
        centre,
        axes: camera.axes * Mat3::from_rotation_z(degrees.to_radians()),
        size: particles.size.at(age),
        blend: clip.blend_at(clip.timing.frame_at(start * duration + age * played)),
        fade: particles.fade.at(age),
    }
}
