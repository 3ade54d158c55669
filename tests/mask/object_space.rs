//! Cuts that move with their object.

use ashfx::cut::{Cap, Cut, Cutter, Hatch, Space};
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::gpu::{Texture, TextureDesc};
use ashfx::light::Lights;
use ashfx::mask::{Item, Subject, pick};
use ashfx::mesh::{Ray, shapes};
use ashfx::scene::schema::Color;
use ashfx::surface::{Material, Shading};

use crate::material::difference;
use crate::rig::{Setup, Shaders, with_rig};
use crate::scene::{Scene, Thing};

#[test]
fn an_eye_that_moves_with_the_object_sees_the_same_cut_and_the_same_pattern() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let texels = [255, 0, 0, 255, 0, 255, 0, 255, 255, 255, 255, 255, 0, 0, 0, 255];
        let texture = Some(Texture::new(rig.host.gpu(), &TextureDesc::new([2, 2], &texels))?);
        let hatch = Some(Hatch { spacing: 0.2, ..Hatch::default() });
        let cap = Some(Cap { color: Vec3::ONE, texture, hatch, ..Cap::default() });
        let blue = [Material::new(Shading::Unlit, Vec3::Z)];
        let (center, rotation) = (vec3(0.3, 0.3, 0.4), Quat::from_rotation_y(0.3));
        for cutter in [
            Cutter::plane(Vec3::Z * 0.1, Vec3::NEG_Z),
            Cutter::Box { center, size: Vec3::splat(0.8), rotation },
            Cutter::Sphere { center, radius: 0.5 },
        ] {
            let mut draw = |space, transform: Mat4| {
                let cut =
                    Some(Cut { cutter: cutter.clone(), space, cap: cap.clone(), ..Cut::default() });
                let thing = Thing { cut, transform, ..Thing::cube(Vec3::ONE, Vec3::ZERO) };
                let mut scene = Scene::new([0.7, 0.9, 2.5], Vec3::ZERO, vec![thing]);
                scene.view_from_world *= transform.inverse();
                rig.render_with(&scene, Shaders::BuiltIn, &blue, &Lights::default())
            };
            let at_rest = draw(Space::World, Mat4::IDENTITY)?;
            // The plane's cap rolls, and then passes through facing up.
            for turn in [Vec3::Z, Vec3::X * -1.5, Vec3::X * -1.57, Vec3::X * -1.7] {
                let moved =
                    Mat4::from_rotation_translation(Quat::from_scaled_axis(turn), Vec3::ONE);
                assert!(
                    difference(&at_rest, &draw(Space::Object, moved)?) < 0.01,
                    "{cutter:?} {turn}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_cap_gives_its_position_on_a_stretched_and_mirrored_object_and_is_picked_there() {
    let cutter = Cutter::plane(Vec3::Z * 0.2, vec3(0.5, 0.0, -1.0));
    let cap = Some(Cap { color: Vec3::ZERO, ..Cap::default() });
    let cut = Cut { cutter, space: Space::Object, cap, ..Cut::default() };
    let (scale, turn) = (vec3(-1.5, 0.7, 0.9), Quat::from_scaled_axis(vec3(0.2, 0.3, 0.9)));
    let transform = Mat4::from_scale_rotation_translation(scale, turn, vec3(0.1, 0.2, -0.3));
    let thing = Thing { cut: Some(cut.clone()), transform, ..Thing::cube(Vec3::ONE, Vec3::ZERO) };
    let scene = Scene::flat(Vec3::Z * 5.0, 2.5, vec![thing]);
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let picture = rig.render_with(&scene, Shaders::Own, &[], &Lights::default())?;
        for on_object in [vec3(0.0, 0.0, 0.2), vec3(0.3, -0.3, 0.35), vec3(-0.3, 0.4, 0.05)] {
            let point = transform.transform_point3(on_object);
            let shown = Color(picture.at(scene.pixel_of(point))).linear() - 0.5;
            assert!(shown.abs_diff_eq(on_object, 0.015), "{shown} for {on_object}");

            let (cube, origin) = (shapes::cube(), point + Vec3::Z * 3.0);
            let item =
                Item { cut: Some(&cut), closed: true, ..Item::new(transform, cube.bounds()) };
            let picked =
                pick(Ray { origin, direction: Vec3::NEG_Z }, &[], [(item, &cube)])?.unwrap();
            assert!(picked.subject == Subject::Cap(0) && picked.point.abs_diff_eq(point, 1e-4));
        }
        Ok(())
    });
}
