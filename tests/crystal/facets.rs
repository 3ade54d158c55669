//! Facets, and the mapping that needs no UVs.

use std::collections::HashMap;

use ashfx::crystal::Crystal;
use ashfx::light::{Ambient, Lights};
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::probe::{Function, Point, Setup, centers, direction, with_probe};

/// The point of a sphere 1 across under a pixel of a picture that it fills.
fn on_sphere(pixel: Vec2, side: u32) -> Point {
    let xy = (pixel / side as f32 * 2.0 - 1.0).clamp_length_max(0.999);
    let normal = xy.extend((1.0 - xy.length_squared()).sqrt());
    Point { position: 0.5 * normal, normal, ..Point::at(Vec2::ZERO) }
}

#[test]
fn a_sphere_is_cut_into_a_few_flat_facets() {
    with_probe(Function::FacetNormal, |probe| {
        for facets in 1..=3 {
            let setup =
                Setup { crystal: Crystal { facets, ..Crystal::default() }, ..Setup::default() };
            let normals = probe.picture(&setup, 512, |pixel| on_sphere(pixel, 512));
            let mut areas = HashMap::<_, u32>::new();
            for (pixel, normal) in centers(512).zip(normals) {
                if pixel.distance(Vec2::splat(256.0)) < 250.0 {
                    assert!(
                        normal.angle_between(on_sphere(pixel, 512).normal) < 1.6 / facets as f32
                    );
                    *areas.entry((normal * 1e4).as_ivec3()).or_default() += 1;
                }
            }
            let total: u32 = areas.values().sum();
            areas.retain(|_, area| *area > 200);
            assert_eq!(areas.len() as u32, 4 * facets * facets, "half of the facets face the eye");
            assert!(areas.values().sum::<u32>() > total / 100 * 99);
        }
    });
}

#[test]
fn a_flat_face_keeps_its_own_normal() {
    let mut rng = fastrand::Rng::with_seed(3);
    let random = std::iter::repeat_with(|| direction(&mut rng)).take(8);
    with_probe(Function::FacetNormal, |probe| {
        for normal in Vec3::AXES.into_iter().chain([Vec3::ONE.normalize()]).chain(random) {
            let (u, v) = normal.any_orthonormal_pair();
            // Interpolation leaves a normal's length and last bits uneven.
            let point = |pixel: Vec2| Point {
                position: (u * pixel.x + v * pixel.y) / 500.0,
                normal: normal * (1.0 + 0.01 * pixel.x),
                ..Point::at(Vec2::ZERO)
            };
            for seen in probe.picture(&Setup::default(), 16, point) {
                assert!(seen.abs_diff_eq(normal, 1e-5), "{seen} for {normal}");
            }
        }
    });
}

#[test]
fn the_pattern_sticks_to_its_object_at_any_size() {
    let turn = Quat::from_rotation_y(2.0) * Quat::from_rotation_x(0.7);
    let placements = [
        Mat4::from_scale(Vec3::splat(0.001)),
        Mat4::from_scale(Vec3::splat(1000.0)),
        Mat4::from_rotation_translation(turn, Vec3::new(3.0, -2.0, 5.0)),
        Mat4::from_scale_rotation_translation(Vec3::new(-2.0, 2.0, 2.0), turn, Vec3::ZERO),
    ];
    with_probe(Function::Crystal, |probe| {
        let mut draw = |world_from_object: Mat4| {
            let turned = |v| world_from_object.transform_vector3(v).normalize();
            let direction = turned(Lights::default().direction);
            let lights = Lights {
                direction,
                ambient: Ambient::uniform(Vec3::splat(0.3)),
                ..Lights::default()
            };
            probe.picture(&Setup { lights, world_from_object, ..Setup::default() }, 128, |pixel| {
                let point = on_sphere(pixel, 128);
                let position = world_from_object.transform_point3(point.position);
                Point { position, normal: turned(point.normal), to_eye: turned(Vec3::Z), ..point }
            })
        };
        let rest = draw(Mat4::IDENTITY);
        for placement in placements {
            let pairs = draw(placement).into_iter().zip(&rest);
            let changed = pairs.filter(|(a, b)| !a.abs_diff_eq(**b, 0.02)).count();
            assert!(changed < 20, "{changed} pixels under {placement}");
        }
    });
}

#[test]
fn stretching_an_object_does_not_stretch_its_shards() {
    with_probe(Function::Crystal, |probe| {
        let mut draw = |scale| {
            let setup = Setup { world_from_object: Mat4::from_scale(scale), ..Setup::default() };
            probe.picture(&setup, 64, |pixel| Point::at(pixel / 64.0))
        };
        assert_eq!(draw(Vec3::new(4.0, 1.0, 0.0)), draw(Vec3::splat(4.0)));
    });
}

#[test]
fn explicit_gradients_give_the_picture_that_derivatives_do() {
    const SIDE: u32 = 256;
    let point = |pixel| on_sphere(pixel, SIDE);
    let world_from_object = Mat4::from_rotation_y(0.4);
    let setup = Setup { world_from_object, ..Setup::default() };
    let [derived, explicit] = [Function::Crystal, Function::CrystalWithGradients]
        .map(|function| with_probe(function, |probe| probe.picture(&setup, SIDE, point)));
    // The two smooth their edges in different ways, so only pixels off the edges are compared.
    let (row, is_near) = (SIDE as usize, |a: Vec3, b: Vec3| a.distance(b) <= 0.03 * a.length());
    let is_off_edges = |&at: &usize| {
        let mut around =
            [at - row, at, at + row].into_iter().flat_map(|at| &derived[at - 1..at + 2]);
        around.all(|&other| is_near(derived[at], other))
    };
    let compared: Vec<_> = (row + 1..derived.len() - row - 1).filter(is_off_edges).collect();
    let apart = compared.iter().filter(|&&at| !is_near(derived[at], explicit[at])).count();
    assert!(compared.len() > derived.len() / 3 && apart < compared.len() / 200, "{apart} differ");
    let sum = |picture: &[Vec3]| picture.iter().sum::<Vec3>().element_sum();
    crate::common::assert_near(sum(&explicit), sum(&derived), 0.01);
}
