//! The edge line around a cap.

use std::f32::consts::PI;

use ashfx::Result;
use ashfx::cut::{Cap, Cut, Cutter, Edge, Plane, Remove};
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::light::Lights;
use ashfx::mesh::{Geometry, GeometryDesc, Pose, shapes};
use ashfx::surface::{Material, Mesh, Object, Shading};

use crate::common::assert_near;
use crate::material::moved;
use crate::rig::{Rig, Setup, Shaders, with_rig};
use crate::scene::{Picture, Scene, Thing};

const WIDTH: f32 = 0.05;
/// The side of the view, and of one of its pixels.
const VIEW: f32 = 1.6;
const PIXEL: f32 = VIEW / 512.0;

/// A green cap with a red line.
fn lined(cutter: Cutter) -> Cut {
    let cap = Some(Cap { color: Vec3::Y, ..Cap::default() });
    let edge = Some(Edge { color: Vec3::X, width: WIDTH, glow: 0.0 });
    Cut { cutter, cap, edge, ..Cut::default() }
}

fn blue() -> Material {
    Material::new(Shading::Unlit, Vec3::Z)
}

fn draw(rig: &mut Rig<'_>, eye: Vec3, shape: Geometry, size: Vec3, cut: Cut) -> Result<Picture> {
    let thing = Thing { cut: Some(cut), ..Thing::new(shape, size, Vec3::ZERO) };
    let scene = Scene::flat(eye * 5.0, VIEW, vec![thing]);
    rig.render_with(&scene, Shaders::BuiltIn, &[blue()], &Lights::default())
}

/// They overlap by half.
fn two_cubes() -> Geometry {
    let (mut both, cube) = (GeometryDesc::default(), shapes::cube());
    for x in [-0.25, 0.25] {
        let first = both.positions.len() as u32;
        both.triangles.extend(cube.triangles().iter().map(|it| it.map(|vertex| first + vertex)));
        both.positions.extend(cube.positions().iter().map(|&it| it + Vec3::X * x));
    }
    Geometry::new(both).unwrap()
}

/// Whether the line covers half of a pixel or more.
fn is_line(pixel: &[u8; 3]) -> bool {
    pixel[0] > 187
}

fn line_area(picture: &Picture) -> f32 {
    picture.pixels.iter().filter(|pixel| is_line(pixel)).count() as f32 * PIXEL * PIXEL
}

#[test]
fn seen_face_on_the_line_is_the_rim_of_the_cap() {
    let frame = |x: f32, y: f32| x * y - (x - 2.0 * WIDTH) * (y - 2.0 * WIDTH);
    let ring = |radius: f32| PI * (radius.powi(2) - (radius - WIDTH).powi(2));
    let below = |z: f32| lined(Cutter::plane(Vec3::Z * z, Vec3::NEG_Z));
    let planes = [Vec3::NEG_Z, Vec3::NEG_X].map(|normal| Plane { point: Vec3::ZERO, normal });
    let quarter = lined(Cutter::Planes { planes: planes.into(), remove: Remove::Any });
    let (center, size, rotation) = (Vec3::Z * 0.5, vec3(0.6, 0.4, 0.5), Quat::IDENTITY);
    let pit = lined(Cutter::Box { center, size, rotation });
    let bite = lined(Cutter::Sphere { center: Vec3::Z * 0.8, radius: 0.5 });
    with_rig(Setup::ONE_SAMPLE, |rig| {
        for (shape, size, cut, expected) in [
            (shapes::cube(), Vec3::ONE, below(0.0), frame(1.0, 1.0)),
            (shapes::cube(), vec3(-1.2, 0.5, 1.0), below(0.0), frame(1.2, 0.5)),
            (shapes::sphere(), Vec3::ONE, below(-0.3), ring(0.4)),
            // The surface around this cap shows some of the band, and the cap makes up the rest.
            (shapes::sphere(), Vec3::ONE, below(0.3), 2.0 * PI * 0.4 * WIDTH),
            (shapes::cube(), Vec3::ONE, quarter, frame(0.5, 1.0)),
            (two_cubes(), vec3(0.8, 1.0, 1.0), below(0.0), frame(1.2, 1.0)),
            (shapes::cube(), Vec3::ONE, pit, frame(0.7, 0.5)),
            (shapes::cube(), Vec3::ONE, bite, ring(0.4 + WIDTH)),
        ] {
            assert_near(line_area(&draw(rig, Vec3::Z, shape, size, cut)?), expected, 0.04);
        }
        Ok(())
    });
}

#[test]
fn seen_at_a_slant_the_line_is_as_wide_on_the_far_side_as_on_the_near() {
    for setup in [Setup::ONE_SAMPLE, Setup::FOUR_SAMPLES] {
        with_rig(setup, |rig| {
            let cut = lined(Cutter::axis(Vec3::NEG_Y, 0.0));
            let picture = draw(rig, vec3(0.0, 0.6, 0.8), shapes::cube(), Vec3::ONE, cut)?;
            for step in [1, 512] {
                let through_middle = (0..512).map(|at| 256 * 513 + at * step - 256 * step);
                let lines = Vec::from_iter(through_middle.map(|at| is_line(&picture.pixels[at])));
                let runs = lines.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[_]>::len);
                let runs = Vec::from_iter(runs);
                assert!(
                    runs.len() == 2 && runs.iter().all(|run| run.abs_diff(16) <= 1),
                    "{runs:?}"
                );
            }
            Ok(())
        });
    }
}

#[test]
fn the_line_follows_a_pose_and_closes_over_a_hole() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let mut desc = shapes::cube().to_desc();
        let normals = desc.normals.clone().unwrap();
        desc.triangles.retain(|triangle| normals[triangle[0] as usize] != Vec3::X);
        let (gpu, open) = (rig.host.gpu().clone(), Geometry::new(desc)?);
        let (mesh, material) = (Mesh::new(&gpu, &open)?, blue());
        let by = Mat4::from_scale(vec3(1.4, 0.6, 1.0));
        let positions = open.positions().iter().map(|&it| by.transform_point3(it)).collect();
        let pose = Pose::deformed(&open, positions, None)?;
        let (_buffer, deformed) = moved(&gpu, &open, by)?;
        let cut = lined(Cutter::plane(Vec3::ZERO, Vec3::NEG_Z));
        let object = Object {
            cut: Some(&cut),
            deformed: Some(deformed),
            pose: Some(&pose),
            ..Object::new(&mesh, &material, Mat4::IDENTITY)
        };
        let scene = Scene::flat(Vec3::Z * 5.0, VIEW, Vec::new());
        let picture = rig.draw(&scene, Shaders::BuiltIn, &Lights::default(), &[object])?;
        assert_near(line_area(&picture), 1.4 * 0.6 - 1.3 * 0.5, 0.03);
        Ok(())
    });
}
