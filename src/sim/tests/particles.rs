use std::f32::consts::PI;

use super::*;

/// A pinpoint emitter of particles at `position`, with these further changes to the emitter.
fn emitting(resolution: u32, position: &str, particles: &str, changes: &[(&str, &str)]) -> Run {
    let emitter = format!(
        "[(body: (shape: Sphere(radius: 0.001), position: {position}), heat: 0, grip: 0,
        noise: (contrast: 0, roughness: 0, gusts: 0), particles: ({particles}))]"
    );
    Run::new(resolution, &[&[("emitters", emitter.as_str())], changes].concat())
}

/// One particle that is thrown straight up at 4 m/s from a height of 0.3 m, and shows by its trail alone.
fn thrown(resolution: u32, changes: &[(&str, &str)]) -> Run {
    let particles =
        "motion: Ballistic(speed: 4, speed_variation: 0, spread: 0, gravity: 0, drag: 0, trail_over_life: 1),
        count: 1, stagger: 0, life: 0.3, radius: 0.02, variation: 0, density_over_life: 0";
    emitting(resolution, "(0, 0.3, 0)", particles, changes)
}

/// The same, but it shows by itself and leaves no trail.
fn grain_at(time: f32, changes: &[(&str, &str)]) -> Smoke {
    let grain = [
        ("emitters.0.particles.density_over_life", "1000"),
        ("emitters.0.particles.motion.trail_over_life", "0"),
        ("emitters.0.particles.life", "9"),
    ];
    thrown(16, &[&grain, changes].concat()).at(time)
}

#[test]
fn a_trail_has_no_gaps_and_the_same_mass_at_any_resolution_step_and_radius() {
    for (resolution, rate, radius) in [(16, "5", 0.04), (40, "5", 0.02), (40, "60", 0.02), (24, "20", 0.2)] {
        let changes = [("solver.rate", rate), ("emitters.0.particles.radius", &radius.to_string())];
        let smoke = thrown(resolution, &changes).at(0.45);
        assert_near(smoke.mass(), PI * radius * radius * 1.2, 0.03);
        // Two slices of whole voxels, well inside its ends.
        for low in [0.5 + 0.25 * f32::from(radius > 0.1), 1.0] {
            assert_near(smoke.mass_in(|at| (low..low + 0.25).contains(&at.y)), PI * radius * radius * 0.25, 0.06);
        }
    }
}

#[test]
fn a_trail_grows_inside_a_step_and_follows_its_curves_over_life() {
    let mut run = thrown(24, &[]);
    let [first, second] = [0.11, 0.14].map(|time| run.at(time).mass());
    assert_near(second / first, 14.0 / 11.0, 0.02);
    let whole = run.at(0.4).mass();
    let shaped =
        |field: &str| thrown(24, &[(&format!("emitters.0.particles.{field}"), "[(0, 1), (1, 0)]")]).at(0.4).mass();
    assert_near(shaped("motion.trail_over_life"), whole / 2.0, 0.05);
    assert_near(shaped("size_over_life"), whole / 3.0, 0.05);
}

#[test]
fn ballistic_particles_fall_slow_down_and_bounce() {
    let height = |time: f32, changes: &[(&str, &str)]| grain_at(time, changes).centre().y;
    let falling = ("emitters.0.particles.motion.gravity", "10");
    assert_near(height(0.6, &[falling]), 0.3 + 2.4 - 1.8, 0.01);
    assert_near(height(0.5, &[("emitters.0.particles.motion.drag", "4")]), 1.3 - (-2.0_f32).exp(), 0.01);
    assert_near(height(0.5, &[("emitters.0.particles.motion.drag_by_speed", "1")]), 0.3 + 3_f32.ln(), 0.01);

    // It reaches the roof after 0.25 s, less its clearance of 0.075 m, and comes back at half its speed.
    let bouncy = ("emitters.0.particles.motion.bounce", "0.5");
    let roof = ("colliders", "[(body: (shape: Box(size: (9, 0.2, 9)), position: (0, 1.4, 0)))]");
    assert!((0.6..0.85).contains(&height(0.5, &[bouncy, roof])), "{}", height(0.5, &[bouncy, roof]));
    let downward = ("emitters.0.body.rotation", "(0, 0, 180)");
    assert_near(height(0.5, &[bouncy, downward, ("walls.floor", "Closed")]), 2.0 * (0.5 - 0.075), 0.01);
    assert_eq!(grain_at(0.5, &[bouncy, downward]).mass(), 0.0);
}

#[test]
fn trails_carry_heat_fuel_and_momentum() {
    let thick = ("emitters.0.particles.radius", "0.2");
    let burning = [thick, ("emitters.0.heat", "0.8"), ("emitters.0.fuel", "1"), ("combustion.heat", "0")];
    let peak = thrown(16, &burning).at(0.2).peak();
    assert!((peak.y - 0.8).abs() < 0.01 && peak.z > 0.5, "{peak}");

    let upward_flow = |grip: &str| {
        let mut run = thrown(16, &[thick, ("emitters.0.grip", grip), ("emitters.0.inherit", "1")]);
        run.at(0.2);
        run.flow().iter().fold(0.0_f32, |top, (_, velocity)| top.max(velocity.y))
    };
    assert!(upward_flow("0") == 0.0 && (1.0..4.5).contains(&upward_flow("200")), "{}", upward_flow("200"));
}

#[test]
fn the_cone_and_its_jets_say_where_particles_go() {
    let spray = |launch: &str| {
        let motion =
            format!("Ballistic(speed: 3, speed_variation: 0, gravity: 0, drag: 0, trail_over_life: 0, {launch})");
        emitting(32, "(0, 1, 0)", &format!("motion: {motion}, count: 3000, stagger: 0, life: 9"), &[]).at(0.25)
    };
    let ring = spray("hollow: 80, spread: 100");
    assert!(ring.mass_in(|at| (at.y - 1.0).abs() < 0.2 && at.distance(Vec3::Y) > 0.6) > 0.99 * ring.mass());
    let touched = |smoke: &Smoke| smoke.voxels.iter().filter(|(_, value)| value.x > 0.0).count();
    assert!(10 * touched(&spray("spread: 90, jets: 3, jet_width: 1")) < touched(&spray("spread: 90")));
}

#[test]
fn particles_are_born_throughout_any_shape_at_their_rate_and_die() {
    const STILL: &str = "motion: Tracer(), radius: 0.03, variation: 0, density_over_life: 1";
    let ball = 4.0 / 3.0 * PI * 0.03_f32.powi(3);
    let born = |shape: &str| {
        emitting(24, "(0, 1, 0)", &format!("{STILL}, count: 4000, life: 9"), &[("emitters.0.body.shape", shape)])
            .at(0.1)
    };
    let cube = born("Box(size: (1, 1, 1))");
    assert_near(cube.mass(), 4000.0 * ball, 0.01);
    assert_near(cube.mass_in(|at| (at - Vec3::Y).abs().max_element() < 0.25), cube.mass() / 8.0, 0.15);
    let ring = born("Torus(radius: 0.7, tube: 0.005)");
    assert!(ring.mass_in(|at| (at.distance(Vec3::Y) - 0.7).abs() < 0.12) > 0.99 * ring.mass());

    let mut stream = emitting(16, "(0, 1, 0)", &format!("{STILL}, count: 0, rate: 1000, life: 0.3"), &[]);
    assert_near(stream.at(0.12).mass(), 120.0 * ball, 0.03);
    assert_near(stream.at(1.02).mass(), 300.0 * ball, 0.03);
}

#[test]
fn tracers_ride_the_flow_without_blurring_and_have_motions_of_their_own() {
    let drifted = |tracer: &str| {
        let particles =
            format!("motion: Tracer({tracer}), count: 2000, stagger: 0, life: 9, variation: 0, density_over_life: 1");
        let wind = ("forces", "[(kind: Wind(velocity: (1, 0, 0), gusts: 0, grip: 1000))]");
        emitting(24, "(-0.5, 1, 0)", &particles, &[wind]).at(1.0)
    };
    let point = drifted("");
    assert!(point.centre().abs_diff_eq(Vec3::new(0.5, 1.0, 0.0), 0.01) && point.deviation() < 0.06);
    assert_near(drifted("settling: 0.4").centre().y, 0.6, 0.01);
    assert_near(drifted("diffusion: 0.15").deviation(), 0.155, 0.05);
    assert!(drifted("swirl: 0.5, swirl_size: 1").centre().distance(point.centre()) > 0.05);
}

#[test]
fn a_lumpy_particle_is_lopsided_and_tumbles() {
    let at_rest = |lumpiness: &str, time: f32| {
        let motion = format!("Ballistic(speed: 0, gravity: 0, trail_over_life: 0, lumpiness: {lumpiness})");
        let particles = format!("motion: {motion}, count: 1, stagger: 0, radius: 0.3, variation: 0");
        emitting(24, "(0, 1, 0)", &particles, &[]).at(time)
    };
    let change = |lumpiness: &str| at_rest(lumpiness, 0.1).centre().distance(at_rest(lumpiness, 0.25).centre());
    assert!(change("0") < 0.003 && change("1") > 0.03, "{} {}", change("0"), change("1"));
}

#[test]
fn a_million_particles_give_the_same_bytes_whatever_frames_are_asked_for() {
    let particles = "motion: Ballistic(speed: 3, drag: 3), count: 1000000, radius: 0.003";
    let stirring = [("emitters.0.grip", "20"), ("emitters.0.heat", "1"), ("buoyancy", "5")];
    let run = |moments: &[f32]| {
        let mut run = emitting(16, "(0, 0.5, 0)", particles, &stirring);
        moments.iter().map(|&time| run.at(time)).last().unwrap()
    };
    let first = run(&[0.3]);
    assert!(first == run(&[0.02, 0.11, 0.3]));
    // A coarse grid gets fewer and heavier ones, which leave as much.
    let few =
        |count: &str| emitting(16, "(0, 0.5, 0)", particles, &[("emitters.0.particles.count", count)]).at(0.1).mass();
    assert_near(few("40000"), 10.0 * few("4000"), 0.05);
}

#[test]
fn too_many_particles_are_refused_by_the_emitters_name() {
    let simulation = settings(&[("emitters.0.name", "Grit"), ("emitters.0.particles", "(rate: 3000000, life: 2)")]);
    let refusal =
        format!("{:#}", Simulator::new(&for_tests(), &simulation, RunSettings::one_shot(8, 1)).err().unwrap());
    assert!(refusal.contains("Grit") && refusal.contains("4000000 fit"), "{refusal}");
}
