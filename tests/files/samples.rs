//! Public sample models, read from the folder that `ASHFX_TEST_MODELS` names.

use std::path::PathBuf;

use ashfx::mesh::Ray;
use ashfx::scene::Model;
use glam::{Mat4, Vec3};

use crate::folder::areas;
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
