//! How a value that sixway sets is merged into an engine's file, which the engine and its user may have saved since.

/// Godot saves numbers with about six digits.
const PRECISION: f32 = 2e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Merge {
    Keep,
    Set,
    /// Set, over an edit.
    Overrule,
}

impl Merge {
    /// `held` is in the file, or empty. `earlier` is what the last export set, if that is known.
    pub fn of(held: &str, earlier: Option<&str>, value: &str) -> Self {
        // What this export leaves as it was is the user's to change.
        if agree(held, value) || earlier == Some(value) {
            Self::Keep
        } else if held.is_empty() || earlier.is_some_and(|earlier| agree(held, earlier)) {
            Self::Set
        } else {
            Self::Overrule
        }
    }
}

/// Whether two values are the same but for their spacing and the spelling of their numbers.
fn agree(one: &str, other: &str) -> bool {
    let parts = |value| str::split(value, ['(', ')', '{', '}', ',', ':']).map(str::trim);
    let is_same = |(one, other): (&str, &str)| match (one.parse::<f32>(), other.parse::<f32>()) {
        _ if one == other => true,
        (Ok(one), Ok(other)) => one.is_finite() && (one - other).abs() <= PRECISION * one.abs(),
        _ => false,
    };
    parts(one).count() == parts(other).count() && parts(one).zip(parts(other)).all(is_same)
}
