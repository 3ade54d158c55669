//! Ambient light, and the lit surface.

use std::f32::consts::{PI, TAU};

use ashfx::light::{Ambient, Cascades, Lights, MAX_CASCADES};
use glam::{Mat4, Vec2, Vec3};

use crate::probe::{Function, Point, Setup, direction, with_probe};

fn panorama(width: usize, light: impl Fn(Vec3) -> Vec3) -> Ambient {
    let pixel = |i: usize| {
        let heading = TAU * (((i % width) as f32 + 0.5) / width as f32 - 0.5);
        let (radius, y) = (TAU * ((i / width) as f32 + 0.5) / width as f32).sin_cos();
        light(Vec3::new(radius * heading.sin(), y, -radius * heading.cos())).to_array()
    };
    Ambient::equirectangular(width, &(0..width * width / 2).map(pixel).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_gradient_shows_its_three_colors() {
    let (sky, horizon, ground) =
        (Vec3::new(0.2, 0.4, 0.9), Vec3::splat(0.6), Vec3::new(0.3, 0.1, 0.0));
    let ambient = Ambient::gradient(sky, horizon, ground);
    let sideways = [Vec3::X, Vec3::NEG_Z, Vec3::new(0.6, 0.0, 0.8)].map(|normal| (normal, horizon));
    for (normal, color) in [(Vec3::Y, sky), (Vec3::NEG_Y, ground)].into_iter().chain(sideways) {
        assert!(ambient.at(normal).abs_diff_eq(color, 1e-5), "{normal}");
    }
}

#[test]
fn an_even_panorama_of_any_size_is_uniform_light() {
    for (width, height) in [(1, 1), (2, 1), (7, 3), (600, 300)] {
        let ambient =
            Ambient::equirectangular(width, &vec![[0.5, 2.0, 0.0]; width * height]).unwrap();
        for normal in [Vec3::X, Vec3::Y, Vec3::NEG_Z] {
            assert!(ambient.at(normal).abs_diff_eq(Vec3::new(0.5, 2.0, 0.0), 1e-3));
        }
    }
}

#[test]
fn the_middle_of_a_panorama_is_ahead_and_its_top_is_up() {
    let lit =
        |pixels: [f32; 4], width| Ambient::equirectangular(width, &pixels.map(|v| [v; 3])).unwrap();
    for (ambient, toward) in [
        (lit([0.0, 1.0, 1.0, 0.0], 4), Vec3::NEG_Z),
        (lit([0.0, 0.0, 1.0, 1.0], 4), Vec3::X),
        (lit([1.0, 1.0, 0.0, 0.0], 1), Vec3::Y),
    ] {
        assert!(ambient.at(toward).abs_diff_eq(Vec3::ONE, 1e-3), "{toward}");
        assert!(ambient.at(-toward).abs_diff_eq(Vec3::ZERO, 1e-3), "{toward}");
    }
}

#[test]
fn the_shader_gives_the_cosine_weighted_mean_of_a_panorama() {
    // Quadratic, so that nine harmonics hold all of it.
    let light = |d: Vec3| {
        let lobe = |axis: Vec3| (1.0 + d.dot(axis.normalize())).powi(2);
        Vec3::new(
            lobe(Vec3::new(1.0, 2.0, 3.0)),
            lobe(Vec3::new(-3.0, 1.0, 1.0)),
            lobe(Vec3::new(1.0, -2.0, 0.5)),
        )
    };
    let ambient = panorama(128, light);
    let mut rng = fastrand::Rng::with_seed(4);
    let points: Vec<_> =
        (0..32).map(|_| Point { normal: direction(&mut rng), ..Point::at(Vec2::ZERO) }).collect();
    let setup = Setup { lights: Lights { ambient, ..Lights::default() }, ..Setup::default() };
    let colors = with_probe(Function::Ambient, |probe| probe.each(&setup, &points));

    const SAMPLES: u32 = 20_000;
    let spiral = |i| {
        let z = 1.0 - 2.0 * (i as f32 + 0.5) / SAMPLES as f32;
        (Vec2::from_angle(i as f32 * PI * (3.0 - 5f32.sqrt())) * (1.0 - z * z).sqrt()).extend(z)
    };
    for (point, color) in points.iter().zip(colors) {
        let weighted = (0..SAMPLES).map(spiral).map(|d| light(d) * d.dot(point.normal).max(0.0));
        let expected = weighted.sum::<Vec3>() * 4.0 / SAMPLES as f32;
        assert!(color.abs_diff_eq(expected, 0.005), "{color} for {expected}");
        assert!(color.abs_diff_eq(ambient.at(point.normal), 1e-4));
    }
}

#[test]
fn a_matte_surface_follows_the_cosine_and_the_shadow() {
    let mut rng = fastrand::Rng::with_seed(5);
    let point = |normal, shadow| Point { normal, to_eye: normal, shadow, ..Point::at(Vec2::ZERO) };
    let points: Vec<_> = (0..200).map(|_| point(direction(&mut rng), rng.f32())).collect();
    let setup = Setup { color: Vec3::new(0.9, 0.5, 0.1), ..Setup::default() };
    let Lights { direction, color, ambient, .. } = setup.lights;
    for (point, seen) in
        points.iter().zip(with_probe(Function::Lit, |probe| probe.each(&setup, &points)))
    {
        let cosine = point.normal.dot(-direction.normalize()).max(0.0);
        let expected = setup.color * (ambient.at(point.normal) + color * cosine * point.shadow);
        assert!(seen.abs_diff_eq(expected, 0.006), "{seen} for {expected}");
    }
}

#[test]
fn a_wet_surface_has_a_highlight_and_mirrors_its_surroundings() {
    let black = Setup { color: Vec3::ZERO, ..Setup::default() };
    let seen = |to_eye: Vec3, shadow| Point {
        to_eye: to_eye.normalize(),
        shadow,
        ..Point::at(Vec2::ZERO)
    };
    let mirror = black.lights.direction.reflect(Vec3::Z);
    let grazing = Vec3::new(0.0, -1.0, 0.1);
    let points = [
        seen(mirror, 1.0),
        seen(mirror, 0.0),
        seen(Vec3::Z, 1.0),
        seen(grazing, 0.0),
        seen(black.lights.direction, 1.0),
    ];
    with_probe(Function::Lit, |probe| {
        let wet = probe.each(&Setup { roughness: 0.2, ..black }, &points);
        assert!(wet[0].x > 1.0 && wet[1].x < 0.03 && wet[2].x < 0.03, "{wet:?}");
        assert!(wet[3].z > 0.15 && wet[3].z > wet[3].x, "the sky shows at a grazing angle");
        assert!(wet[4].is_finite(), "the eye is opposite the light");
        assert!(probe.each(&black, &points[..4]).iter().all(|matte| matte.max_element() < 0.02));
    });
}

#[test]
fn bad_lights_are_errors_that_name_the_cause() {
    let message = |lights: Lights| lights.params(Vec3::ZERO).unwrap_err().to_string();
    let good = Lights::default();
    assert_eq!(message(Lights { direction: Vec3::ZERO, ..good }), "the light's direction is zero");
    assert_eq!(message(Lights { color: Vec3::NAN, ..good }), "the light's color is not finite");
    let ambient = good.ambient.scaled(f32::INFINITY);
    assert_eq!(message(Lights { ambient, ..good }), "the ambient light is not finite");

    let message = |width, pixels: &[[f32; 3]]| {
        Ambient::equirectangular(width, pixels).unwrap_err().to_string()
    };
    assert!(
        message(0, &[]).contains("whole rows") && message(0, &[[0.0; 3]]).contains("whole rows")
    );
    assert!(message(2, &[[0.0; 3]; 3]).contains("whole rows"));
    assert!(message(1, &[[f32::NAN; 3]]).contains("not finite"));

    let message = |matrices: &[Mat4]| Cascades::new(matrices).unwrap_err().to_string();
    assert!(message(&[]).contains("no cascades"));
    assert!(message(&[Mat4::IDENTITY; MAX_CASCADES + 1]).contains("limit of 4"));
    assert!(message(&[Mat4::IDENTITY, Mat4::NAN]).contains("cascade 1 is not finite"));
    assert!(message(&[Mat4::from_scale(Vec3::X)]).contains("no volume"));
    let perspective = glam::camera::rh::proj::vulkan::perspective(1.0, 1.0, 0.1, 10.0);
    assert!(message(&[perspective]).contains("not orthographic"));
}
