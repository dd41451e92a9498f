//! Decides which grids are smoke, heat and flame.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::format::Grid;
use crate::preset::unknown;
use crate::preset::vdb::VdbSource;

/// In the order of a frame's channels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Density,
    Temperature,
    Flame,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Density, Self::Temperature, Self::Flame];

    /// The best first.
    fn grid_names(self) -> &'static [&'static str] {
        match self {
            Self::Density => &["density"],
            Self::Temperature => &["temperature"],
            Self::Flame => &["flame", "flames", "heat"],
        }
    }

    pub fn name(self) -> &'static str {
        self.grid_names()[0]
    }

    fn chosen(self, source: &VdbSource) -> &str {
        [&source.density, &source.temperature, &source.flame][self as usize].trim()
    }
}

/// A velocity is one vector grid, or three scalar ones such as `vel.x`.
pub(super) fn is_velocity(grid: &Grid) -> bool {
    let name = grid.name.to_lowercase();
    let stem = name.strip_suffix(['x', 'y', 'z']).map_or(&*name, |stem| stem.trim_end_matches(['.', '_']));
    ["vel", "v"].contains(&stem) || name.contains("velocity") || (is_vector(grid) && name.contains("vel"))
}

pub(super) fn is_vector(grid: &Grid) -> bool {
    grid.value_type.starts_with("vec3")
}

fn is_fog(grid: &Grid) -> bool {
    ["float", "double", "half"].contains(&grid.value_type.as_str()) && grid.class() != "level set"
}

/// The names of grids in lower case, over any number of files.
#[derive(Default)]
pub(super) struct Names {
    /// Every scalar grid that is no level set.
    fog: BTreeSet<String>,
    /// Those of them that may be taken unasked.
    candidates: BTreeSet<String>,
    /// Every grid, with what it is.
    described: BTreeSet<String>,
}

impl Names {
    pub fn of(grids: &[Grid]) -> Self {
        let name = |grid: &Grid| grid.name.to_lowercase();
        // A distance field often lacks its class, but seldom this name.
        let candidate = |grid: &&Grid| {
            let distances = name(grid) == "surface" && grid.class() != "fog volume";
            is_fog(grid) && !is_velocity(grid) && name(grid) != "shadow" && !distances
        };
        let describe = |grid: &Grid| {
            format!("`{}` ({})", grid.name, if grid.class() == "level set" { "a level set" } else { &grid.value_type })
        };
        Self {
            fog: grids.iter().filter(|grid| is_fog(grid)).map(name).collect(),
            candidates: grids.iter().filter(candidate).map(name).collect(),
            described: grids.iter().map(describe).collect(),
        }
    }

    pub fn join(mut self, other: Self) -> Self {
        self.fog.extend(other.fog);
        self.candidates.extend(other.candidates);
        self.described.extend(other.described);
        self
    }

    fn listed(&self) -> String {
        if self.described.is_empty() {
            return "There are no grids at all".to_owned();
        }
        format!("The grids are {}", self.described.iter().cloned().collect::<Vec<_>>().join(", "))
    }

    /// The exact name, or else the shortest that contains it.
    fn by_name(&self, role: Role) -> Option<&String> {
        let exact = role.grid_names().iter().find_map(|&name| self.candidates.get(name));
        exact.or_else(|| {
            let containing =
                |part: &&str| self.candidates.iter().filter(|name| name.contains(part)).min_by_key(|name| name.len());
            role.grid_names().iter().find_map(containing)
        })
    }

    /// Smoke may also be the only grid that is no fire, or a temperature that comes alone.
    fn automatic(&self, role: Role) -> Option<&String> {
        let named = self.by_name(role);
        if named.is_some() || role != Role::Density {
            return named;
        }
        let fire = [Role::Flame, Role::Temperature].map(|role| self.by_name(role));
        match self.candidates.iter().filter(|&name| !fire.contains(&Some(name))).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            [] if self.by_name(Role::Flame).is_none() => self.by_name(Role::Temperature),
            _ => None,
        }
    }

    fn parse(&self, text: &str) -> Result<Pick> {
        let name = text.trim().to_lowercase();
        let numbered = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let pick = match numbered.and_then(|(stem, number)| Some((stem, number.parse().ok()?))) {
            Some((stem, nth)) if !self.fog.contains(&name) => Pick { name: stem.to_owned(), nth: Some(nth) },
            _ => Pick { name, nth: None },
        };
        if !self.fog.contains(&pick.name) {
            bail!("{} {}", unknown("fog grid", text.trim(), self.fog.iter().map(String::as_str)), self.listed());
        }
        Ok(pick)
    }
}

/// All the grids of a name, or one of them.
#[derive(Clone, PartialEq)]
struct Pick {
    name: String,
    nth: Option<usize>,
}

pub(super) struct Roles([Vec<Pick>; 3]);

impl Roles {
    pub fn assign(names: &Names, source: &VdbSource) -> Result<Self> {
        let picks = |role: Role| match role.chosen(source) {
            "" => Ok(Vec::from_iter(names.automatic(role).map(|name| Pick { name: name.clone(), nth: None }))),
            none if none.eq_ignore_ascii_case("none") => Ok(Vec::new()),
            list => list.split(',').map(|text| names.parse(text)).collect::<Result<_>>(),
        };
        let roles = Self([picks(Role::Density)?, picks(Role::Temperature)?, picks(Role::Flame)?]);
        let cure = if names.fog.is_empty() { "Export a fog volume" } else { "Name one in source.density" };
        ensure!(
            [Role::Density, Role::Flame].iter().any(|&role| !roles.0[role as usize].is_empty())
                || !Role::Density.chosen(source).is_empty(),
            "no grid is clearly the smoke. {}. {cure}",
            names.listed()
        );
        Ok(roles)
    }

    /// Makes the temperature grids the flame too. They are then fire, and no longer stand in for missing smoke.
    pub fn let_heat_glow(&mut self, source: &VdbSource) {
        let [density, temperature, flame] = &mut self.0;
        flame.clone_from(temperature);
        if density == temperature && Role::Density.chosen(source).is_empty() {
            density.clear();
        }
    }

    /// The places, in one file's table, of the grids that are summed for a role.
    pub fn places(&self, role: Role, grids: &[Grid]) -> BTreeSet<usize> {
        let picked = self.0[role as usize].iter().flat_map(|pick| {
            let named = (0..grids.len()).filter(|&at| is_fog(&grids[at]) && grids[at].name.to_lowercase() == pick.name);
            named.skip(pick.nth.unwrap_or(0)).take(pick.nth.map_or(usize::MAX, |_| 1))
        });
        picked.collect()
    }
}
