use super::*;
use crate::preset::Curve;
use crate::preset::noise::NoiseVolume;
use crate::sim::NoiseModel;

fn modelled(settings: &NoiseVolume, time: f32) -> Smoke {
    Smoke::of(&NoiseModel::new(&for_tests(), settings, 24, 1).unwrap().frame_at(time).unwrap().frame)
}

#[test]
fn the_modelled_volume_fills_its_box_and_rolls() {
    let [first, soon, later] = [0.0, 0.1, 4.0].map(|time| modelled(&NoiseVolume::default(), time));
    assert!((20.0..120.0).contains(&first.mass()), "{} m³ in a box of 240", first.mass());
    assert_near(later.mass(), first.mass(), 0.2);
    assert!(first.difference(&later) > 5.0 * first.difference(&soon) && first.difference(&soon) > 0.0);
}

#[test]
fn density_follows_height() {
    let density_by_height = Curve::Keys(vec![(0.4, 0.25), (0.4, 2.0)]);
    let pair = |wisps: f32| {
        let even = NoiseVolume { wisps: crate::preset::flat(wisps), ..Default::default() };
        [even.clone(), NoiseVolume { density_by_height: density_by_height.clone(), ..even }]
            .map(|settings| modelled(&settings, 0.0))
    };
    let [even, layered] = pair(0.0);
    assert_near(
        layered.mass_in(|at| (1.4..2.0).contains(&at.y)) / even.mass_in(|at| (1.4..2.0).contains(&at.y)),
        0.25,
        0.02,
    );
    assert_near(layered.mass_in(|at| at.y > 2.0) / even.mass_in(|at| at.y > 2.0), 2.0, 0.02);
    // Wisps lift the step in patches.
    let [even, ragged] = pair(1.0).map(|smoke| smoke.mass_in(|at| (2.0..2.4).contains(&at.y)));
    assert!((0.4..1.7).contains(&(ragged / even)), "{ragged} {even}");
}

#[test]
fn towers_put_the_summit_to_one_side() {
    let lopsidedness = |towers: f32| {
        let smoke =
            modelled(&NoiseVolume { towers, size: Vec3::new(12.0, 6.0, 6.0), lobes: 30, ..Default::default() }, 0.0);
        (2.0 * smoke.mass_in(|at| at.y > 4.0 && at.x < 0.0) / smoke.mass_in(|at| at.y > 4.0) - 1.0).abs()
    };
    assert!(lopsidedness(0.0) < 0.4 && lopsidedness(1.0) > 0.6, "{} {}", lopsidedness(0.0), lopsidedness(1.0));
}
