//! Particles, a Curve shape's points, and the scene that File > New starts from.

use egui::{Key, Modifiers, vec2};
use glam::Vec3;
use sixway::preset::particles::{EmitterParticles, ParticleMotion};
use sixway::preset::shape::Shape;
use sixway::preset::{Curve, builtin, vector_at};

use super::driver::Driver;
use super::editing::simulation;

fn particles(driver: &Driver) -> Option<&EmitterParticles> {
    simulation(driver).emitters[0].particles.as_ref()
}

fn points(driver: &Driver) -> Vec<Vec3> {
    let Shape::Curve(curve) = &simulation(driver).emitters[0].body.shape else { panic!("not a curve") };
    curve.points.iter().map(|point| vector_at(&point.position, 0.0)).collect()
}

#[test]
fn particles_are_switched_on_edited_over_life_and_undone() {
    let mut driver = Driver::start();
    driver.click("Emitter");
    driver.click("Set Particles");
    assert_eq!(particles(&driver), Some(&EmitterParticles::default()));
    driver.enter("Spread", "20");
    assert!(matches!(&particles(&driver).unwrap().motion, ParticleMotion::Ballistic(throw) if throw.spread == 20.0));
    assert!(driver.shows("Trail over life curve") && driver.shows("Key Rate") && !driver.shows("Key Trail"));
    driver.click("Motion");
    driver.click("Tracer");
    assert!(driver.shows("Diffusion") && !driver.shows("Spread"));

    driver.enter("Search settings", "particles.size_over_life");
    driver.enter("Size over life", "2");
    assert_eq!(particles(&driver).unwrap().size_over_life, Curve::Flat(2.0));
    let at = driver.named("Size over life curve").rect().center();
    driver.double_click(at);
    let Curve::Keys(keys) = &particles(&driver).unwrap().size_over_life else { panic!("no key was added") };
    assert!(matches!(keys[..], [(0.0, 2.0), (0.4..0.6, 0.5..1.5), (1.0, 2.0)]), "{keys:?}");

    for _ in 0..4 {
        driver.click("Undo");
    }
    assert_eq!(particles(&driver), Some(&EmitterParticles::default()));
    driver.click("Undo");
    assert_eq!(particles(&driver), None);
}

#[test]
fn a_curves_points_are_typed_added_dragged_and_removed() {
    let mut driver = Driver::start();
    driver.click("Volume");
    driver.click("Emitter");
    driver.click("Shape");
    driver.click("Curve");
    driver.click("Remove Point 1");
    driver.enter("Rotation z", "90");
    driver.enter("Search settings", "points.0.position");
    driver.enter("Position y", "-0.5");
    driver.enter("Search settings", " ");
    driver.click("Add point");
    driver.click("Add point");
    let line = [-0.5, 0.5, 1.5].map(|y| Vec3::Y * y);
    assert_eq!(points(&driver), line);

    // Up on the screen is along x in the turned shape.
    let (body, handle) = (simulation(&driver).emitters[0].body.clone(), driver.named("Point 2 handle").rect().center());
    driver.drag(handle, handle - vec2(0.0, 60.0));
    let moved = points(&driver);
    assert!(moved[1].x > 0.2 && (moved[1].y - 0.5).abs() < 0.1, "{moved:?}");
    assert_eq!([moved[0], moved[2]], [line[0], line[2]]);
    assert!(driver.named("Point 2 handle").rect().center().distance(handle - vec2(0.0, 60.0)) < 2.0);
    driver.click("Undo");
    assert_eq!(simulation(&driver).emitters[0].body, body);
    driver.click("Remove Point 2");
    assert_eq!(points(&driver), [line[0], line[2]]);
}

#[test]
fn a_new_document_is_the_starting_plume_and_shows_smoke() {
    let mut driver = Driver::start();
    driver.click("File");
    driver.click_containing("New");
    assert_eq!(driver.app().preset(), &builtin::starter().unwrap());
    assert!(!driver.shows("Unsaved changes"));
    driver.set("Resolution", &["Resolution"], "24");
    driver.set("Grid", &["Grid x", "Grid y"], "1");
    driver.set("Cell", &["Cell x", "Cell y"], "24");
    driver.key(Modifiers::NONE, Key::Num4);
    driver.wait_for_bake();
    driver.click("Opacity");
    // A line across the cell, clear of the panels. The plume sways, so it need not stand in the very middle.
    let line = egui::Rect::from_center_size(driver.named("Viewport").rect().center(), vec2(300.0, 0.0));
    let line = line * driver.harness.ctx.pixels_per_point();
    driver.wait_until_drawn("smoke that is more than half opaque", |driver| {
        let picture = driver.harness.render().unwrap();
        let is_opaque = |x: u32| picture.get_pixel(x, line.top() as u32).0.iter().all(|&code| code > 128);
        (line.left() as u32..line.right() as u32).any(is_opaque)
    });
}
