//! Plainly lit surfaces in the built-in material.

use ashfx::gpu::{DepthOrder, Texture, TextureDesc};
use ashfx::light::{Ambient, Lights};
use ashfx::mesh::{Geometry, shapes};
use ashfx::surface::{Material, Mesh, Object, Shading};
use glam::camera::rh::proj::vulkan::{orthographic, perspective};
use glam::{Mat4, Vec2, Vec3, Vec4, vec3};

use crate::common::with_host;
use crate::probe::{Function, Point, Setup, centers, with_probe};
use crate::rig::{Rig, SIDE, Shot};

#[test]
fn a_large_glossy_face_is_lit_as_the_include_lights_each_pixel() {
    const COLOR: Vec3 = vec3(0.1, 0.2, 0.05);
    const ROUGHNESS: f32 = 0.3;
    let ambient = Ambient::gradient(vec3(0.9, 0.2, 1.0), Vec3::splat(0.3), vec3(0.1, 0.8, 0.0));
    let lights = Lights { ambient, color: Vec3::splat(0.2), ..Lights::default() };
    let (normal, on_plane) = (Vec3::Z.rotate_x(-0.7), -2.0 * Vec3::Z);
    let expected = with_probe(Function::Lit, |probe| {
        let setup = Setup { lights, color: COLOR, roughness: ROUGHNESS, ..Setup::default() };
        probe.picture(&setup, SIDE, |pixel| {
            let across = (pixel / SIDE as f32 * 2.0 - 1.0) * Vec2::new(1.0, -1.0) * 0.6_f32.tan();
            Point { normal, to_eye: -across.extend(-1.0).normalize(), ..Point::at(Vec2::ZERO) }
        })
    });
    with_host(|host| {
        let rig = Rig::new(host.gpu(), DepthOrder::Normal)?;
        let plain = Material { roughness: ROUGHNESS, ..Material::new(Shading::Lit, COLOR) };
        let mut textured = plain.clone();
        textured.front.texture =
            Some(Texture::new(host.gpu(), &TextureDesc::new([1, 1], &[255; 4]))?);
        let quad = Mesh::new(host.gpu(), &shapes::quad(1))?;
        for (material, turn) in [(&plain, 0.0), (&plain, std::f32::consts::PI), (&textured, 0.0)] {
            let place = Mat4::from_translation(on_plane)
                * Mat4::from_rotation_x(turn - 0.7)
                * Mat4::from_scale(Vec3::splat(40.0));
            let camera = (Mat4::IDENTITY, perspective(1.2, 1.0, 0.1, 100.0));
            let objects = &[Object::new(&quad, material, place)];
            let drawn = rig.shoot(host, &Shot { camera, lights, objects, ..Shot::default() })?;
            let steps = |color: &Vec3| color.powf(1.0 / 2.4) * (1.055 * 255.0);
            let errors = drawn.iter().zip(&expected).map(|(a, b)| (steps(a) - steps(b)).abs());
            let worst = errors.fold(Vec3::ZERO, Vec3::max).max_element();
            // Rounding to eight bits, by a driver whose sRGB curve can be most of a step off.
            assert!(worst < 1.5, "a pixel is off by {worst} steps, turned by {turn}");
        }
        Ok(())
    });
}

#[test]
fn each_object_of_a_run_looks_as_it_does_alone() {
    with_host(|host| {
        let (gpu, rig) = (host.gpu().clone(), Rig::new(host.gpu(), DepthOrder::Normal)?);
        let mut cube = shapes::cube().to_desc();
        cube.colors = Some(vec![Vec4::new(1.0, 0.2, 0.6, 1.0); cube.positions.len()]);
        let meshes = [Mesh::new(&gpu, &Geometry::new(cube)?)?, Mesh::new(&gpu, &shapes::gem())?];
        let lit = Material::new(Shading::Lit, vec3(0.9, 0.6, 0.3));
        let mut textured = lit.clone();
        textured.front.texture = Some(Texture::new(&gpu, &TextureDesc::new([1, 1], &[90; 4]))?);
        let materials = [
            Material { roughness: 0.1, ..Material::new(Shading::Lit, Vec3::Y) },
            Material { shading: Shading::Unlit, ..lit.clone() },
            Material { vertex_colors: false, ..lit.clone() },
            Material { shading: Shading::Crystal(Default::default()), ..lit.clone() },
            textured,
            lit,
        ];
        // Each object differs from the one before it in one way at most.
        let mut random = fastrand::Rng::with_seed(1);
        let mut choice = [0; 3];
        let objects: Vec<_> = centers(8)
            .map(|center| {
                let way = random.usize(..3);
                choice[way] = random.usize(..[2, materials.len(), 2][way]);
                let place = Mat4::from_translation((center - 4.0).extend(-2.0))
                    * Mat4::from_rotation_x(0.5)
                    * Mat4::from_scale(vec3([0.6, -0.6][choice[2]], 0.6, 0.6));
                Object::new(&meshes[choice[0]], &materials[choice[1]], place)
            })
            .collect();
        let camera = (Mat4::IDENTITY, orthographic(-4.0, 4.0, -4.0, 4.0, 0.1, 4.0));
        let together = rig.together_as_apart(host, camera, &objects)?;
        assert!(together.iter().filter(|&&color| color != Vec3::ZERO).count() > together.len() / 5);
        Ok(())
    });
}
