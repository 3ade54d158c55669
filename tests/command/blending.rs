//! Blended triangles, against the layers that a ray meets in order.

use ashfx::mesh::{Geometry, Ray, shapes};
use ashfx::scene::schema::Color;
use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::json;

use crate::gltf::Gltf;
use crate::run::SIDE;

const ALPHA: f32 = 0.6;

/// Draws a mesh whose color runs from red to blue with depth. Returns the fraction of its pixels that are wrong.
fn wrong_fraction(mesh: &Geometry, is_mirrored: bool) -> f32 {
    let color = |at: Vec3| vec3(0.5 + 0.5 * at.z, 0.0, 0.5 - 0.5 * at.z);
    let mut file = Gltf::new();
    let material = json!({ "alphaMode": "BLEND", "doubleSided": true });
    file.shape(mesh, |at| at, |at| color(at).extend(ALPHA), material);
    file.mirror_in_animation(&[0]);
    let drawn = file.render("", &format!("material = 'unlit'\nanimation = {is_mirrored}"));

    let (mut covered, mut wrong) = (0, 0);
    let mirror = Mat4::from_scale(vec3(if is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
    for (x, y, pixel) in drawn.picture.enumerate_pixels() {
        let [x, y] = [x, y].map(|it| (it as f32 + 0.5) * 2.0 / SIDE as f32 - 1.0);
        let mut points = Vec::new();
        let ray = Ray { origin: vec3(x, -y, 5.0), direction: Vec3::NEG_Z };
        mesh.for_each_hit(mirror, ray, |hit| points.push(hit.point));
        points.sort_by(|a, b| a.z.total_cmp(&b.z));
        let blend = points.iter().fold(Vec3::ZERO, |under, &at| under.lerp(color(at), ALPHA));
        let expected = Color::from_linear(blend).0;
        covered += u32::from(!points.is_empty());
        wrong += u32::from((0..3).any(|channel| pixel[channel].abs_diff(expected[channel]) > 4));
    }
    wrong as f32 / covered as f32
}

fn placed(shape: &Geometry, transforms: &[Mat4]) -> Geometry {
    let mut desc = shape.to_desc();
    let (count, copies) = (desc.positions.len() as u32, transforms.len() as u32);
    let moved = |transform: &Mat4| {
        Vec::from_iter(shape.positions().iter().map(|&it| transform.transform_point3(it)))
    };
    desc.positions = transforms.iter().flat_map(moved).collect();
    let shifted =
        |copy: u32| shape.triangles().iter().map(move |it| it.map(|vertex| vertex + copy * count));
    desc.triangles = (0..copies).flat_map(shifted).collect();
    (desc.normals, desc.uvs) = (None, None);
    Geometry::new(desc).unwrap()
}

#[test]
fn close_panes_and_nested_boxes_blend_in_order_however_they_are_listed() {
    let tilt = Mat4::from_quat(Quat::from_scaled_axis(vec3(0.7, 0.6, 0.0)));
    let pane = |(z, turn): (f32, f32)| {
        tilt * Mat4::from_translation(Vec3::Z * z) * Mat4::from_scale(vec3(turn, 1.0, 1.0))
    };
    let panes = [(0.1, 1.0), (-0.3, -1.0), (0.3, -1.0), (-0.1, 1.0)].map(pane);
    let boxes = [1.0, 0.5, 0.8].map(|size| tilt * Mat4::from_scale(Vec3::splat(size)));
    for mesh in [placed(&shapes::quad(1), &panes), placed(&shapes::cube(), &boxes)] {
        let wrong = wrong_fraction(&mesh, false);
        assert!(wrong < 0.003, "{wrong} is wrong");
    }
}

#[test]
fn a_ball_and_a_knot_blend_in_order_at_rest_and_in_a_pose() {
    let tilt = [Mat4::from_rotation_x(1.1) * Mat4::from_scale(Vec3::splat(1.7))];
    for (shape, is_mirrored) in
        [(shapes::uv_sphere(12, 6), false), (shapes::knot(), false), (shapes::knot(), true)]
    {
        let wrong = wrong_fraction(&placed(&shape, &tilt), is_mirrored);
        assert!(wrong < 0.005, "{wrong} is wrong");
    }
}
