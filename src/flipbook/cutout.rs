//! The cut-out: a convex polygon that is drawn in place of the quad, so that fewer empty pixels are shaded.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grid::{cell_corner, cell_position};
use super::{Card, Flipbook};
use crate::cell::widen;
use crate::picture::Picture;

/// Opacity that 8 bits round to nothing. Only such smoke may lie outside.
const INVISIBLE: f32 = 0.5 / 255.0;
/// The directions that an edge may face. The axes are among them.
const DIRECTIONS: usize = 48;
/// In sides of the quad: corners that are nearer than this are one, and a corner may be this far out.
const TOLERANCE: f32 = 1e-4;

/// Counter-clockwise as they are seen, in a picture whose y runs down.
static NORMALS: LazyLock<[Vec2; DIRECTIONS]> =
    LazyLock::new(|| std::array::from_fn(|index| Vec2::from_angle(-TAU * index as f32 / DIRECTIONS as f32)));

/// One polygon for all frames. It lies in the unit square of the quad that is drawn, from its top left corner. That quad
/// may be a frame's card, or the rectangle that holds the cards of two blended frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<Vec2>", try_from = "Vec<Vec2>")]
pub struct Cutout(Vec<Vec2>);

/// The support function of some points: how far they reach from the square's middle along each of `NORMALS`.
#[derive(Clone, Copy)]
struct Support([f32; DIRECTIONS]);

impl Cutout {
    pub const MOST_CORNERS: usize = 8;

    /// The whole quad.
    pub fn quad() -> Self {
        Self(vec![Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X])
    }

    /// The smallest one of up to `corners` that holds all that any blend of two frames shows. None gives the quad.
    pub fn of(flipbook: &Flipbook, corners: Option<u32>) -> Self {
        let Some(corners) = corners else { return Self::quad() };
        let cards: Vec<Card> = flipbook.clips.cards().collect();
        let outlines: Vec<Vec<Vec2>> = (0..cards.len()).into_par_iter().map(|cell| outline(flipbook, cell)).collect();
        let of_blend = |cell: usize| {
            let late = flipbook.clips.blend_at(cell as f32).late;
            let quad = Card::enclosing([cards[cell], cards[late]]);
            // With motion vectors both cells are read through a card that lies between the two.
            let through = if cards[cell] == cards[late] { vec![quad] } else { vec![quad, cards[cell], cards[late]] };
            let points = outlines[cell].iter().chain(&outlines[late]);
            Support::of(points.flat_map(|&point| through.iter().map(move |card| quad.uv_of(card.point_at(point)))))
        };
        let support = (0..cards.len()).into_par_iter().map(of_blend).reduce(|| Support::EMPTY, Support::union);
        support.smallest_polygon(corners as usize).unwrap_or_else(Self::quad)
    }

    /// Counter-clockwise as they are seen.
    pub fn corners(&self) -> &[Vec2] {
        &self.0
    }

    /// The corners of each, in the same order of turning.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        (2..self.0.len()).map(|corner| [0, corner - 1, corner])
    }

    /// From each corner to the next.
    pub fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    /// As a share of the quad's.
    pub fn area(&self) -> f32 {
        self.edges().map(|(from, to)| to.perp_dot(from)).sum::<f32>() / 2.0
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.edges().all(|(from, to)| (point - from).perp_dot((to - from).normalize_or_zero()) >= -TOLERANCE)
    }
}

impl From<Cutout> for Vec<Vec2> {
    fn from(cutout: Cutout) -> Self {
        cutout.0
    }
}

impl TryFrom<Vec<Vec2>> for Cutout {
    type Error = anyhow::Error;

    fn try_from(corners: Vec<Vec2>) -> Result<Self> {
        let cutout = Self(corners);
        let is_sound = |&corner: &Vec2| corner == corner.clamp(Vec2::ZERO, Vec2::ONE) && cutout.contains(corner);
        ensure!(
            cutout.0.len() <= Self::MOST_CORNERS && cutout.area() > 0.0 && cutout.0.iter().all(is_sound),
            "the cutout must be convex, with 3 to {} corners from 0 to 1 that run counter-clockwise",
            Self::MOST_CORNERS
        );
        Ok(cutout)
    }
}

/// Points of a cell's unit square whose convex hull holds all that the cell shows, as it is or moved by its vectors.
fn outline(flipbook: &Flipbook, cell: usize) -> Vec<Vec2> {
    let size = flipbook.cell_size();
    let corner = cell_corner(flipbook.size(), flipbook.grid, cell_position(flipbook.grid, cell));
    let smoke = Picture::from_fn(size, |at| flipbook.opacity_at(corner + at) > INVISIBLE);
    let shows = |at: UVec2| {
        smoke[at]
            || flipbook.motion.as_ref().is_some_and(|motion| {
                let code = widen(motion.texels[corner + at]).truncate().truncate();
                let travel = (2.0 * code - 1.0) * Vec2::new(motion.scale, -motion.scale) * size.as_vec2();
                let reached = |share: f32| (at.as_vec2() + 0.5 + share * travel).as_uvec2().min(size - 1);
                [-1.0, -0.5, 0.5, 1.0].into_iter().any(|share| smoke[reached(share)])
            })
    };
    let mut points: Vec<Vec2> = Vec::new();
    for y in 0..size.y {
        let Some(first) = (0..size.x).find(|&x| shows(UVec2::new(x, y))) else { continue };
        let last = (first..size.x).rfind(|&x| shows(UVec2::new(x, y))).unwrap_or(first);
        // Bilinear filtering carries a texel half a texel past its edges.
        for x in [first as f32 - 0.5, last as f32 + 1.5] {
            points.extend([y as f32 - 0.5, y as f32 + 1.5].map(|y| Vec2::new(x, y) / size.as_vec2()));
        }
    }
    points
}

impl Support {
    const EMPTY: Self = Self([f32::MIN; DIRECTIONS]);

    fn of(points: impl Iterator<Item = Vec2>) -> Self {
        let (normals, mut reach) = (*NORMALS, Self::EMPTY.0);
        for point in points.map(|point| point.clamp(Vec2::ZERO, Vec2::ONE) - 0.5) {
            for (reach, normal) in reach.iter_mut().zip(normals) {
                *reach = reach.max(point.dot(normal));
            }
        }
        Self(reach)
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    /// Where two supporting lines meet, and twice the area of the kite between that corner and their normals through
    /// the middle. None unless they make a corner within the square.
    fn corner(&self, from: usize, to: usize) -> Option<(Vec2, f32)> {
        let [(first, first_reach), (second, second_reach)] =
            [from, to].map(|index| (NORMALS[index % DIRECTIONS], self.0[index % DIRECTIONS]));
        let corner = (first_reach * second - second_reach * first).perp() / second.perp_dot(first);
        let kite = first_reach * corner.perp_dot(first) + second_reach * second.perp_dot(corner);
        (to - from < DIRECTIONS / 2 && corner.abs().max_element() <= 0.5 + TOLERANCE).then_some((corner + 0.5, kite))
    }

    /// A polygon's area is a sum over its corners, so dynamic programming finds the best edges. None without points.
    fn smallest_polygon(&self, corners: usize) -> Option<Cutout> {
        type Path = Option<(f32, Vec<Vec2>)>;
        let starting_at = |start: usize| -> Path {
            // For each direction from the start: the best corners, so far, that lead to an edge that faces it.
            let mut paths: Vec<Path> = vec![None; DIRECTIONS + 1];
            paths[0] = Some((0.0, Vec::new()));
            for _ in 0..corners.min(Cutout::MOST_CORNERS) {
                for to in (1..=DIRECTIONS).rev() {
                    let step = |from: usize| {
                        let area = paths[from].as_ref()?.0;
                        self.corner(start + from, start + to).map(|(corner, kite)| (area + kite, from, corner))
                    };
                    let Some((area, from, corner)) = (0..to).filter_map(step).min_by(|a, b| a.0.total_cmp(&b.0)) else {
                        continue;
                    };
                    // A further corner must gain more than rounding does.
                    if paths[to].as_ref().is_none_or(|(known, _)| area < known - TOLERANCE) {
                        paths[to] = paths[from].as_ref().map(|(_, path)| (area, [&path[..], &[corner]].concat()));
                    }
                }
            }
            paths.pop().flatten()
        };
        // Any half turn holds an edge's normal.
        let (_, corners) = (0..DIRECTIONS / 2).filter_map(starting_at).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut corners: Vec<Vec2> = corners.into_iter().map(|corner| corner.clamp(Vec2::ZERO, Vec2::ONE)).collect();
        corners.dedup_by(|a, b| a.distance(*b) < TOLERANCE);
        Cutout::try_from(corners).ok()
    }
}
