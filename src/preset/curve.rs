//! Numbers that may change with time.

use std::fmt;
use std::ops::Range;

use glam::Vec3;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

/// A plain number, written `2.5`, or keys, written `[(0, 2.5), (0.4, 0)]`: pairs of time and value in rising time.
///
/// Between keys it is a monotone cubic (Fritsch and Butland), so it is smooth and never overshoots; two keys give a
/// straight line. Before the first key and after the last it holds still.
#[derive(Clone, Debug, PartialEq)]
pub enum Curve {
    Flat(f32),
    Keys(Vec<(f32, f32)>),
}

pub fn flat(value: f32) -> Curve {
    Curve::Flat(value)
}

pub fn flat3(x: f32, y: f32, z: f32) -> [Curve; 3] {
    [x, y, z].map(Curve::Flat)
}

pub fn vector_at(parts: &[Curve; 3], time: f32) -> Vec3 {
    parts.each_ref().map(|part| part.at(time)).into()
}

impl Curve {
    pub fn at(&self, time: f32) -> f32 {
        let keys = match self {
            Self::Flat(value) => return *value,
            Self::Keys(keys) => keys,
        };
        let next = keys.partition_point(|key| key.0 <= time);
        if next == 0 || next == keys.len() {
            return keys.get(next.saturating_sub(1)).map_or(0.0, |key| key.1);
        }
        let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
        let t = (time - start) / (end - start);
        let (leaving, arriving) = bends(keys, next - 1);
        from + t * (to - from) + t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
    }

    /// The times between each two keys, and the rise since the first of them: its coefficients of t, t² and t³, as t
    /// goes from 0 to 1.
    pub fn spans(&self) -> impl Iterator<Item = (Range<f32>, Vec3)> {
        let keys: &[(f32, f32)] = if let Self::Keys(keys) = self { keys } else { &[] };
        keys.array_windows().enumerate().map(|(first, [(start, from), (end, to)])| {
            let (leaving, arriving) = bends(keys, first);
            (*start..*end, Vec3::new(to - from + leaving, -2.0 * leaving - arriving, leaving + arriving))
        })
    }

    pub fn key_times(&self) -> impl Iterator<Item = f32> {
        let keys: &[(f32, f32)] = if let Self::Keys(keys) = self { keys } else { &[] };
        keys.iter().map(|key| key.0)
    }

    /// Its highest value.
    pub fn peak(&self) -> f32 {
        match self {
            Self::Flat(value) => *value,
            Self::Keys(keys) => keys.iter().fold(f32::MIN, |peak, key| peak.max(key.1)),
        }
    }

    /// Whether it is 0 at all times.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Flat(value) => *value == 0.0,
            Self::Keys(keys) => keys.iter().all(|key| key.1 == 0.0),
        }
    }

    /// The area under the curve from time 0, as a speed gives a distance.
    pub fn integral(&self, time: f32) -> f32 {
        const SLICES: u16 = 64;
        let width = time / f32::from(SLICES);
        (0..SLICES).map(|slice| self.at((f32::from(slice) + 0.5) * width) * width).sum()
    }
}

/// By how much the slopes at a key and at the next exceed the chord between them, over that span.
fn bends(keys: &[(f32, f32)], first: usize) -> (f32, f32) {
    let (span, rise) = (keys[first + 1].0 - keys[first].0, keys[first + 1].1 - keys[first].1);
    (slope(keys, first) * span - rise, slope(keys, first + 1) * span - rise)
}

/// The harmonic mean of the slopes on both sides of a key, and level at a turning point.
fn slope(keys: &[(f32, f32)], index: usize) -> f32 {
    let chord = |first: usize| {
        let (from, to) = (keys[first], keys[first + 1]);
        if to.0 > from.0 { (to.1 - from.1) / (to.0 - from.0) } else { 0.0 }
    };
    let (before, after) = (chord(index.saturating_sub(1)), chord(index.min(keys.len() - 2)));
    if before * after > 0.0 { 2.0 / (1.0 / before + 1.0 / after) } else { 0.0 }
}

impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Flat(value) => value.serialize(serializer),
            Self::Keys(keys) => keys.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Curve {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CurveVisitor)
    }
}

struct CurveVisitor;

impl<'de> Visitor<'de> for CurveVisitor {
    type Value = Curve;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, or keys such as [(0, 1), (0.5, 0)]")
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Curve, E> {
        Ok(Curve::Flat(value as f32))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Curve, E> {
        Ok(Curve::Flat(value as f32))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Curve, E> {
        Ok(Curve::Flat(value as f32))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, keys: A) -> Result<Curve, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(keys)).map(Curve::Keys)
    }
}
