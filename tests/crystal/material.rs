//! The crystal in the built-in material.

use ashfx::Result;
use ashfx::crystal::Crystal;
use ashfx::gpu::DepthOrder;
use ashfx::host::Host;
use ashfx::light::{Ambient, Lights};
use ashfx::mesh::{Geometry, shapes};
use ashfx::surface::{Material, Mesh, Object, Shading};
use glam::camera::rh::proj::vulkan::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::common::with_host;
use crate::probe::{Function, Point, Setup, centers, with_probe};
use crate::rig::{Rig, SIDE, Shot};

fn stone(crystal: Crystal) -> Material {
    Material::new(Shading::Crystal(crystal), Vec3::ONE)
}

/// The share of pixels that differ visibly.
fn difference(a: &[Vec3], b: &[Vec3]) -> f32 {
    let pairs = a.iter().zip(b);
    pairs.filter(|(a, b)| !a.min(Vec3::ONE).abs_diff_eq(b.min(Vec3::ONE), 0.04)).count() as f32
        / a.len() as f32
}

#[test]
fn the_material_draws_what_the_include_gives() {
    // A view along -Z of the middle of each shape, with the light glinting on it.
    const HALF: f32 = 0.3;
    let camera =
        (Mat4::from_translation(-2.0 * Vec3::Z), orthographic(-HALF, HALF, -HALF, HALF, 0.1, 4.0));
    let turn = Quat::from_rotation_y(0.3) * Quat::from_rotation_x(-0.2);
    let world_from_object = Mat4::from_quat(turn);
    let gradient = Lights {
        direction: Vec3::NEG_Z.reflect(turn * Vec3::Z).with_y(0.35) * -1.0,
        ..Lights::default()
    };
    // On a curved mesh the material takes the ambient light along the smooth normal.
    let even = Lights { ambient: Ambient::uniform(Vec3::splat(0.3)), ..gradient };
    let on_face = |xy: Vec2| {
        let normal = turn * Vec3::Z;
        (xy.extend((0.5 - normal.truncate().dot(xy)) / normal.z), normal)
    };
    let on_sphere = |xy: Vec2| {
        let position = xy.extend((0.25 - xy.length_squared()).sqrt());
        (position, 2.0 * position)
    };
    let check = |geometry: Geometry, lights, surface: &dyn Fn(Vec2) -> (Vec3, Vec3), slack| {
        let crystal = Crystal::aquamarine();
        let drawn = with_host(|host| {
            let (mesh, material) = (Mesh::new(host.gpu(), &geometry)?, stone(crystal));
            let objects = &[Object::new(&mesh, &material, world_from_object)];
            Rig::new(host.gpu(), DepthOrder::Normal)?
                .shoot(host, &Shot { camera, lights, objects, ..Shot::default() })
        });
        let setup = Setup { crystal, lights, world_from_object, ..Setup::default() };
        let expected = with_probe(Function::Crystal, |probe| {
            probe.picture(&setup, SIDE, |pixel| {
                let (position, normal) =
                    surface((pixel / SIDE as f32 * 2.0 - 1.0) * Vec2::new(HALF, -HALF));
                Point { position, normal, ..Point::at(Vec2::ZERO) }
            })
        });
        let differing = difference(&drawn, &expected);
        assert!(differing < slack, "{differing} of the pixels differ");
    };
    check(shapes::cube(), gradient, &on_face, 0.002);
    check(shapes::uv_sphere(400, 200), even, &on_sphere, 0.01);
}

/// A picture of a stone, with it, the camera and the light all moved by `placement`.
fn portrait(host: &mut Host, rig: &Rig, mesh: &Mesh, placement: Mat4) -> Result<Vec<Vec3>> {
    let scale = placement.x_axis.length();
    // Seen along an axis, the camera's own matrix is exact far from the origin.
    let tilt = Mat4::from_rotation_x(0.4) * Mat4::from_rotation_y(0.3);
    let (eye, target) = (placement.transform_point3(2.0 * Vec3::Z), placement.w_axis.truncate());
    let place = look_at_mat4(eye, target, placement.transform_vector3(Vec3::Y).normalize());
    let direction = placement.transform_vector3(Lights::default().direction);
    let material = stone(Crystal::ruby());
    let shot = Shot {
        camera: (place, perspective(0.6, 1.0, 0.1 * scale, 100.0 * scale)),
        lights: Lights {
            direction,
            ambient: Ambient::uniform(Vec3::splat(0.3)),
            ..Lights::default()
        },
        objects: &[Object::new(mesh, &material, placement * tilt)],
        ..Shot::default()
    };
    rig.shoot(host, &shot)
}

#[test]
fn a_stone_looks_the_same_at_any_size_and_place() {
    let placements = [
        Mat4::from_scale(Vec3::splat(0.001)),
        Mat4::from_scale(Vec3::splat(1000.0)),
        Mat4::from_rotation_translation(Quat::from_rotation_z(2.0), Vec3::X),
        Mat4::from_translation(Vec3::splat(10_000.0)),
    ];
    with_host(|host| {
        let rig = Rig::new(host.gpu(), DepthOrder::Normal)?;
        for geometry in [shapes::gem(), shapes::sphere()] {
            let mesh = Mesh::new(host.gpu(), &geometry)?;
            let rest = portrait(host, &rig, &mesh, Mat4::IDENTITY)?;
            for placement in placements {
                let differing = difference(&portrait(host, &rig, &mesh, placement)?, &rest);
                assert!(differing < 0.002, "{differing} of the pixels differ under {placement}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_distant_stone_holds_still_and_keeps_its_brightness() {
    with_host(|host| {
        let rig = Rig::new(host.gpu(), DepthOrder::Normal)?;
        let (mesh, material) = (Mesh::new(host.gpu(), &shapes::cube())?, stone(Crystal::default()));
        // A face with a great many shards, from a width of 60 pixels a cell to one of half a pixel.
        let mut face = |density: f32, shift: f32| {
            let mut material = material.clone();
            if let Shading::Crystal(crystal) = &mut material.shading {
                crystal.layers.iter_mut().for_each(|layer| layer.density *= density);
            }
            let place = Mat4::from_translation(Vec3::new(shift / SIDE as f32, 0.0, -2.0));
            let camera = (place, orthographic(-0.45, 0.45, -0.45, 0.45, 0.1, 4.0));
            let lights = Lights {
                color: Vec3::ZERO,
                ambient: Ambient::uniform(Vec3::splat(0.05)),
                ..Lights::default()
            };
            let objects = &[Object::new(&mesh, &material, Mat4::IDENTITY)];
            rig.shoot(host, &Shot { camera, lights, objects, ..Shot::default() })
        };
        let near = face(2.0, 0.0)?.iter().sum::<Vec3>().x;
        for density in [4.0, 8.0, 16.0, 100.0] {
            let far = face(density, 0.0)?;
            let ratio = far.iter().sum::<Vec3>().x / near;
            assert!((0.8..1.25).contains(&ratio), "{ratio} times as bright at density {density}");
            if density > 10.0 {
                assert_eq!(difference(&far, &face(density, 0.3)?), 0.0);
            }
        }
        Ok(())
    });
}

#[test]
fn each_stone_of_a_frame_has_its_own_angle() {
    with_host(|host| {
        let rig = Rig::new(host.gpu(), DepthOrder::Normal)?;
        let mesh = Mesh::new(host.gpu(), &shapes::quad(1))?;
        let materials: Vec<_> = (0..4_u8)
            .map(|i| {
                let mut crystal = Crystal::default();
                crystal.layers[0].angle += f32::from(i);
                stone(crystal)
            })
            .collect();
        let places = centers(2).map(|center| Mat4::from_translation((center - 1.0).extend(-1.0)));
        let objects: Vec<_> = materials
            .iter()
            .zip(places)
            .map(|(material, place)| Object::new(&mesh, material, place))
            .collect();
        let camera = (Mat4::IDENTITY, orthographic(-1.0, 1.0, -1.0, 1.0, 0.1, 4.0));
        let together = rig.together_as_apart(host, camera, &objects)?;
        let (top, bottom) = together.split_at(together.len() / 2);
        assert!(difference(top, bottom) > 0.1);
        Ok(())
    });
}
