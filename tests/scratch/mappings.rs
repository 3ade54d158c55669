//! Projectors, UVs and atlases, as a host's own material shows them.

use std::f32::consts::PI;

use ashfx::canvas::Canvas;
use ashfx::glam::camera::rh::view::look_at_mat4;
use ashfx::glam::{Mat4, UVec2, Vec3, vec3};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};
use ashfx::scratch::{Lens, Scratch, ScratchDesc, ScratchMapping};

use crate::canvas::{
    BLACK, RED, Viewer, WHITE, camera, each_model, head_on, merged, scatter_exposed, settle,
};
use crate::common::{assert_near, with_host};
use crate::{I, WearMap, desc, round, stroke};

fn mapped(mapping: ScratchMapping, resolution: u32) -> ScratchDesc {
    ScratchDesc { mapping, ..desc(resolution, 1) }
}

fn projector(eye: Vec3, target: Vec3, lens: Lens) -> ScratchDesc {
    mapped(
        ScratchMapping::Projector { view_from_object: look_at_mat4(eye, target, Vec3::Y), lens },
        512,
    )
}

#[test]
fn a_tilted_perspective_projector_marks_under_the_pointer_without_a_kink() {
    with_host(|host| {
        let desc = projector(vec3(1.0, 0.3, 0.7), Vec3::ZERO, Lens::Perspective { fov: 1.3 });
        let mut scratch = Scratch::new(host.gpu(), &shapes::quad(1), &desc)?;
        let (from, to) = (vec3(-0.35, 0.2, 0.0), vec3(0.35, -0.1, 0.0));
        stroke(&mut scratch, I, &[from, to], &round(0.08))?;
        let picture =
            Viewer::of_scratch(host, &scratch, 256)?.draw(host, &mut scratch, head_on(1.0, 1.0))?;
        let across = (to - from).cross(Vec3::Z).normalize();
        for point in (0..=50).map(|i| from.lerp(to, i as f32 / 50.0)) {
            let pixels =
                [-0.095, -0.065, 0.065, 0.095].map(|offset| picture.at(point + across * offset));
            assert_eq!(pixels, [WHITE, RED, RED, WHITE]);
        }
        assert_near(scratch.progress(), from.distance(to) * 0.16 + PI * 0.0064, 0.005);
        Ok(())
    });
}

#[test]
fn surface_outside_or_behind_the_projector_stays_covered() {
    with_host(|host| {
        // The projector hovers over the middle of a wall, and looks along it.
        for lens in [Lens::Perspective { fov: 2.0 }, Lens::Orthographic { height: 0.4 }] {
            let desc = projector(vec3(0.0, 0.0, 0.05), vec3(1.0, 0.0, -0.4), lens);
            let mut scratch = Scratch::new(host.gpu(), &shapes::quad(1), &desc)?;
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(2.0))?;
            let picture = Viewer::of_scratch(host, &scratch, 128)?.draw(
                host,
                &mut scratch,
                head_on(1.0, 1.0),
            )?;
            assert_eq!([0.3, -0.1, -0.4].map(|x| picture.at(Vec3::X * x)), [RED, WHITE, WHITE]);
            assert_eq!(picture.at(vec3(0.1, 0.45, 0.0)), WHITE);
            assert_eq!(picture.fraction(|pixel| pixel != RED && pixel != WHITE), 0.0);
            assert_eq!(scratch.progress(), 1.0);
        }
        Ok(())
    });
}

#[test]
fn the_far_side_stays_covered_unless_through_is_set() {
    let slab = merged(&[(shapes::cube(), Mat4::from_scale(vec3(1.0, 1.0, 0.02)))]);
    with_host(|host| {
        for (geometry, mapping) in [
            (&shapes::quad(1), ScratchMapping::Fitted),
            (&shapes::quad(1), ScratchMapping::Uv),
            (&slab, ScratchMapping::Fitted),
            (&slab, ScratchMapping::Atlas),
        ] {
            for through in [false, true] {
                let mut scratch = Scratch::new(
                    host.gpu(),
                    geometry,
                    &ScratchDesc { through, ..mapped(mapping, 128) },
                )?;
                let point = vec3(0.2, 0.1, geometry.bounds().max.z);
                stroke(&mut scratch, I, &[point], &round(0.1))?;
                let viewer = Viewer::of_scratch(host, &scratch, 64)?;
                assert_eq!(viewer.draw(host, &mut scratch, head_on(1.0, 1.0))?.at(point), RED);
                let behind = viewer.draw(host, &mut scratch, head_on(-1.0, 1.0))?;
                assert_eq!(behind.at(point), if through { RED } else { WHITE });
            }
        }
        Ok(())
    });
}

#[test]
fn faces_that_are_edge_on_to_a_projector_show_no_streaks() {
    with_host(|host| {
        let mut scratch = Scratch::new(
            host.gpu(),
            &shapes::cube(),
            &ScratchDesc { through: true, ..desc(64, 1) },
        )?;
        stroke(&mut scratch, I, &[Vec3::Z * 0.5], &round(3.0))?;
        let picture = Viewer::of_scratch(host, &scratch, 64)?.draw(
            host,
            &mut scratch,
            camera(Vec3::splat(2.0)),
        )?;
        assert_eq!(Vec3::AXES.map(|face| picture.at(face * 0.5)), [WHITE, WHITE, RED]);
        assert_eq!(scratch.progress(), 1.0);
        Ok(())
    });
}

#[test]
fn shared_uvs_take_a_stroke_on_any_face() {
    with_host(|host| {
        for face in [Vec3::X, -Vec3::Y, Vec3::Z] {
            let mut scratch =
                Scratch::new(host.gpu(), &shapes::cube(), &mapped(ScratchMapping::Uv, 128))?;
            stroke(&mut scratch, I, &[face * 0.5], &round(0.3))?;
            settle(host, &mut scratch)?;
            assert_near(scratch.progress(), PI * 0.09, 0.005);
        }
        Ok(())
    });
}

#[test]
fn uvs_that_leave_the_unit_square_are_fitted_into_the_wear_map() {
    let quad = shapes::quad(1);
    let tiled = Geometry::new(GeometryDesc {
        positions: quad.positions().to_vec(),
        triangles: quad.triangles().to_vec(),
        uvs: quad.uvs().map(|uvs| uvs.iter().map(|&uv| uv * 5.0 - 2.0).collect()),
        ..Default::default()
    });
    with_host(|host| {
        let mut scratch = Scratch::new(host.gpu(), &tiled?, &mapped(ScratchMapping::Uv, 128))?;
        stroke(&mut scratch, I, &[vec3(0.3, 0.3, 0.0)], &round(0.15))?;
        let picture =
            Viewer::of_scratch(host, &scratch, 128)?.draw(host, &mut scratch, head_on(1.0, 1.0))?;
        assert_eq!([0.3, -0.3].map(|x| picture.at(vec3(x, 0.3, 0.0))), [RED, WHITE]);
        assert_near(scratch.progress(), PI * 0.0225, 0.005);
        Ok(())
    });
}

#[test]
fn a_fast_stroke_follows_a_curved_surface_across_seams() {
    with_host(|host| {
        for mapping in [ScratchMapping::Fitted, ScratchMapping::Uv, ScratchMapping::Atlas] {
            let mut scratch = Scratch::new(host.gpu(), &shapes::sphere(), &mapped(mapping, 256))?;
            let on_equator = |angle: f32| vec3(angle.sin(), 0.0, angle.cos()) * 0.5;
            stroke(&mut scratch, I, &[on_equator(-1.2), on_equator(1.2)], &round(0.04))?;
            let picture = Viewer::of_scratch(host, &scratch, 200)?.draw(
                host,
                &mut scratch,
                head_on(1.0, 1.0),
            )?;
            for point in (-55..=55).map(|i| on_equator(i as f32 / 50.0)) {
                let column =
                    (-40..40).map(|y| picture.at(point + Vec3::Y * (y as f32 + 0.5) / 200.0));
                // The line is 16 pixels wide, and half coverage is 188 in sRGB.
                assert!(
                    (15..=17).contains(&column.filter(|pixel| pixel[1] < 188).count()),
                    "{mapping:?} at {point}"
                );
            }
        }
        Ok(())
    });
}

/// Scores one touch of the brush against points sampled by area, then clears everything and looks for what is left.
fn check_atlas(geometry: &Geometry, transform: Mat4, resolution: u32) {
    let bounds = geometry.bounds().transformed(transform);
    let size = bounds.size().length();
    let points = scatter_exposed(geometry, transform, 200_000, &mut fastrand::Rng::with_seed(1));
    let (center, radius) = (points[70_000].0, 0.2 * size);
    let inside = points.iter().filter(|(point, _)| point.distance(center) < radius).count();
    with_host(|host| {
        let desc = ScratchDesc { through: true, ..mapped(ScratchMapping::Atlas, resolution) };
        let mut scratch = Scratch::new(host.gpu(), geometry, &desc)?;
        stroke(&mut scratch, transform, &[center], &round(radius))?;
        settle(host, &mut scratch)?;
        assert_near(scratch.progress(), inside as f32 / points.len() as f32, 0.02);

        stroke(&mut scratch, transform, &[center], &round(2.0 * size))?;
        let viewer = Viewer::of_scratch(host, &scratch, 128)?;
        for eye in [vec3(0.3, 0.4, 0.8), vec3(-0.7, -0.5, -0.4)] {
            let picture = viewer.draw(
                host,
                &mut scratch,
                camera(eye * size) * Mat4::from_translation(-bounds.center()) * transform,
            )?;
            assert_eq!(picture.fraction(|pixel| pixel != RED && pixel != BLACK), 0.0);
        }
        assert_eq!(scratch.progress(), 1.0);

        // Few pixels of a picture lie on a chart's corner, so look at each texel that is read there.
        let WearMap(wear_map) = WearMap::of(host, &mut scratch)?;
        for &vertex in scratch.geometry().triangles().as_flattened() {
            let first =
                (scratch.uvs().unwrap()[vertex as usize] * resolution as f32 - 0.5).as_uvec2();
            for texel in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| first + step) {
                assert_eq!(wear_map[(texel.y * resolution + texel.x) as usize], 255, "at {texel}");
            }
        }
        Ok(())
    });
}

#[test]
fn an_atlas_weighs_by_true_area_and_clears_without_seams() {
    check_atlas(&shapes::knot(), I, 256);
    check_atlas(&shapes::cube(), Mat4::from_scale(vec3(5.0, 1.0, 0.2)), 256);
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_model_can_be_scratched_clear() {
    each_model(|geometry| check_atlas(geometry, I, 1024));
}

#[test]
fn the_default_projector_suits_a_card_that_faces_any_axis() {
    use std::f32::consts::{FRAC_PI_2, PI};
    with_host(|host| {
        for turn in [
            Mat4::from_rotation_x(-FRAC_PI_2),
            Mat4::from_rotation_y(FRAC_PI_2),
            Mat4::from_rotation_y(PI),
        ] {
            let card = crate::canvas::merged(&[(shapes::quad(1), turn)]);
            let mut scratch = Scratch::new(host.gpu(), &card, &desc(256, 1))?;
            stroke(&mut scratch, I, &[Vec3::ZERO], &round(0.3))?;
            settle(host, &mut scratch)?;
            assert_near(scratch.progress(), PI * 0.09, 0.02);
        }
        Ok(())
    });
}

#[test]
fn a_stroke_on_a_face_that_the_projector_misses_clears_no_other() {
    with_host(|host| {
        let mut scratch = Scratch::new(host.gpu(), &shapes::cube(), &desc(128, 1))?;
        let points = [-1.5, 1.5].map(|x| Vec3::new(x, 0.025, 0.0));
        stroke(&mut scratch, Mat4::from_scale(Vec3::new(3.0, 0.05, 3.0)), &points, &round(0.5))?;
        settle(host, &mut scratch)?;
        assert_eq!(scratch.progress(), 0.0);
        Ok(())
    });
}

#[test]
fn inside_out_and_doubled_meshes_get_their_hole() {
    use crate::canvas::{RED, Viewer, WHITE, head_on, merged, reversed};
    let at_front = Mat4::from_translation(Vec3::Z * 0.5);
    let doubled = merged(&[(reversed(&shapes::quad(1)), at_front), (shapes::quad(1), at_front)]);
    with_host(|host| {
        for mesh in [reversed(&shapes::cube()), doubled] {
            for mapping in [ScratchMapping::Fitted, ScratchMapping::Atlas] {
                let mut scratch =
                    Scratch::new(host.gpu(), &mesh, &ScratchDesc { mapping, ..desc(128, 1) })?;
                stroke(&mut scratch, I, &[Vec3::Z * 0.5], &round(0.3))?;
                let picture = Viewer::of_scratch(host, &scratch, 64)?.draw(
                    host,
                    &mut scratch,
                    head_on(1.0, 1.0),
                )?;
                assert_eq!(
                    [0.0, 0.4].map(|x| picture.at(Vec3::X * x)),
                    [RED, WHITE],
                    "{mapping:?}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_wash_completes_without_the_faces_that_are_buried() {
    let second = Mat4::from_translation(Vec3::splat(0.5));
    let cubes = crate::canvas::merged(&[(shapes::cube(), I), (shapes::cube(), second)]);
    with_host(|host| {
        let desc = ScratchDesc { mapping: ScratchMapping::Atlas, through: true, ..desc(512, 1) };
        let mut scratch = Scratch::new(host.gpu(), &cubes, &desc)?;
        // This clears a part of the buried corner of the first cube, and nothing else.
        stroke(&mut scratch, I, &[Vec3::splat(0.5)], &round(0.4))?;
        settle(host, &mut scratch)?;
        assert_eq!(scratch.progress(), 0.0);
        Ok(())
    });
}

#[test]
fn by_default_a_mark_stays_on_its_own_layer() {
    let layer = |z: f32| (shapes::quad(1), Mat4::from_translation(Vec3::Z * z));
    let layers =
        merged(&[layer(0.0), layer(-0.5), (shapes::cube(), Mat4::from_translation(Vec3::X * 2.0))]);
    let gone =
        |scratch: &Scratch| [0.0, -0.5].map(|z| scratch.progress_at(I, Vec3::Z * z).unwrap());
    let disc = std::f32::consts::PI * 0.3 * 0.3;
    with_host(|host| {
        for convex in [shapes::quad(8), shapes::cube(), shapes::sphere()] {
            assert!(Scratch::new(host.gpu(), &convex, &desc(64, 1))?.uvs().is_none());
        }
        let mut scratch = Scratch::new(host.gpu(), &layers, &desc(128, 1))?;
        let mut projected =
            Scratch::new(host.gpu(), &layers, &mapped(ScratchMapping::Fitted, 128))?;
        for (scratch, behind) in [(&mut scratch, 0.0), (&mut projected, 1.0)] {
            stroke(scratch, I, &[Vec3::ZERO], &round(0.3))?;
            settle(host, scratch)?;
            assert_eq!(gone(scratch), [1.0, behind]);
            // Only the faces that the projector sees count.
            crate::common::assert_near(scratch.progress(), (1.0 + behind) * disc / 3.0, 0.02);
        }

        // What was saved under the projector comes back as it looked.
        scratch.load(&crate::canvas::finish(host, projected.save()?, &mut projected)?)?;
        settle(host, &mut scratch)?;
        assert_eq!(gone(&scratch), [1.0, 1.0]);
        crate::common::assert_near(scratch.progress(), projected.progress(), 0.02);
        Ok(())
    });
}
