//! Public sample models, read from the folder that `ASHFX_TEST_MODELS` names.

use std::path::PathBuf;

use ashfx::mesh::Ray;
use ashfx::scene::Model;
use glam::{Mat4, Vec3};

use crate::folder::areas;
use crate::slice::{checked_slice, random_plane};
use crate::solid::against_the_winding_number;

fn sample(name: &str) -> Model {
    Model::load(PathBuf::from(std::env::var_os("ASHFX_TEST_MODELS").unwrap()).join(name)).unwrap()
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_sample_has_its_known_triangles_and_closedness() {
    for (name, triangles, closed, textured) in [
        ("NormalTangentMirrorTest.glb", 5240, false, true),
        ("Suzanne/Suzanne.gltf", 3936, false, true),
        ("NegativeScaleTest.glb", 7724, false, true),
        ("BoxInterleaved.glb", 12, true, false),
        ("SimpleSparseAccessor.gltf", 12, false, false),
        ("Fox.glb", 576, true, true),
        ("MeshPrimitiveModes.gltf", 16, false, false),
        ("OrientationTest.glb", 524, true, false),
        ("Unicode❤♻Test.glb", 2, false, true),
        ("spot.obj", 5856, true, false),
        ("koala.obj", 99994, true, false),
        ("plane_holes.obj", 16747, false, false),
        ("fish_control_mesh.obj", 220, true, false),
        ("Barrel_A/Barrel_A.obj", 384, true, true),
        ("concave_polygon/concave_polygon.obj", 64, false, false),
        ("Base_SO101.stl", 9558, true, false),
        ("plate_holes.STL", 1252, true, false),
        ("1002_tray_bottom.STL", 4520, true, false),
    ] {
        let Model { geometry, parts, .. } = sample(name);
        let has_image = parts.iter().flat_map(|part| &part.base_color).any(|m| m.image.is_some());
        let found = (geometry.triangles().len(), geometry.is_closed(), has_image);
        assert_eq!(found, (triangles, closed, textured), "{name}");
        assert_eq!(geometry.is_outward(), closed, "{name}");
    }
    assert_eq!(sample("SimpleSparseAccessor.gltf").geometry.bounds().size().y, 4.0);
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn the_concave_polygon_is_a_ring_with_an_open_middle() {
    let ring = sample("concave_polygon/concave_polygon.obj").geometry;
    let scale = 2.0 / ring.bounds().size().max_element();
    let area = areas(&ring).map(Vec3::length).sum::<f32>() * scale * scale;
    assert!((area - 0.445).abs() < 0.002, "{area}");
    let direction = areas(&ring).sum();
    let ray = Ray { origin: ring.bounds().center() - direction, direction };
    assert_eq!(ring.pick(Mat4::IDENTITY, ray), None);
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn open_samples_enclose_nearly_what_the_generalized_winding_number_does() {
    for (name, points) in [("Suzanne/Suzanne.gltf", 5000), ("plane_holes.obj", 10_000)] {
        let (inside, differ) = against_the_winding_number(&sample(name).geometry, points);
        assert!(inside > 200 && differ * 25 <= inside, "{name}: {differ} of {inside}");
    }
}

/// The volumes in front and behind, and the parts in all, are from Manifold 4.0's `split_by_plane`.
/// The inertia about X, and its product with Y, are of the largest part in front, from trimesh 5.2.
#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn slices_of_samples_agree_with_manifold_and_trimesh() {
    for (name, parts, volumes, inertia) in [
        ("spot.obj", 2, [0.2923111, 0.4259477], Some([0.05084202, -0.001143473])),
        ("koala.obj", 2, [27.22452, 29.86492], Some([66.28823, 1.627306])),
        ("Fox.glb", 3, [40745.79, 25741.96], Some([2.130788e7, 14545.14])),
        ("Base_SO101.stl", 4, [23777.39, 98912.37], Some([1783792.0, -17471.66])),
        ("plate_holes.STL", 2, [383601.1, 383761.0], Some([8.963927e8, 3.150813e8])),
        ("1002_tray_bottom.STL", 2, [173862.2, 174003.7], Some([5.148368e8, 13872.99])),
        ("OrientationTest.glb", 16, [433.1605, 431.9415], None),
    ] {
        let whole = sample(name).geometry;
        let pieces = checked_slice(&whole, whole.bounds().center(), Vec3::new(1.0, 2.0, 3.0));
        let shells = pieces.iter().flat_map(|piece| piece.geometry.solid().shells());
        assert_eq!(shells.count(), parts, "{name}");
        let masses = |side: bool| {
            let of_side = pieces.iter().filter(move |piece| piece.is_in_front == side);
            of_side.map(|piece| piece.geometry.solid().mass_properties())
        };
        for (side, expected) in [true, false].into_iter().zip(volumes) {
            let found: f64 = masses(side).map(|mass| mass.volume).sum();
            assert!((found / expected - 1.0).abs() < 1e-5, "{name}: {found}");
        }
        if let Some([xx, xy]) = inertia {
            let found = masses(true).max_by(|a, b| a.volume.total_cmp(&b.volume)).unwrap().inertia;
            let error = (found.x_axis.x - xx).abs() + (found.x_axis.y - xy).abs();
            assert!(error < 1e-5 * xx, "{name}: {found}");
        }
    }
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn solid_samples_slice_into_closed_pieces_by_any_plane() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in [
        "spot.obj",
        "Fox.glb",
        "plane_holes.obj",
        "fish_control_mesh.obj",
        "Barrel_A/Barrel_A.obj",
        "Base_SO101.stl",
        "plate_holes.STL",
        "1002_tray_bottom.STL",
    ] {
        let whole = sample(name).geometry;
        for _ in 0..20 {
            let (point, normal) = random_plane(&whole, &mut random);
            checked_slice(&whole, point, normal);
        }
    }
}
