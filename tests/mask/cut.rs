//! Cuts and their caps.

use std::f32::consts::PI;

use ashfx::cut::{Cap, Cut, Cutter, Edge, Hatch, Plane, Remove};
use ashfx::glam::camera::rh::proj::vulkan;
use ashfx::glam::{DVec2, Mat4, Quat, Vec2, Vec3, vec3};
use ashfx::light::{Ambient, Lights};
use ashfx::mesh::shapes;
use ashfx::scene::Model;
use ashfx::surface::{Material, Shading};

use crate::common::{assert_near, models};
use crate::random::merged;
use crate::rig::{Setup, Shaders, check_all, shows, with_rig};
use crate::scene::{Label, Picture, Scene, Thing};
use crate::tracer::Tracer;

const ABOVE: Vec3 = vec3(0.0, 0.0, 5.0);

/// Keeps what lies at or below `z`.
fn below(z: f32) -> Cutter {
    Cutter::plane(Vec3::Z * z, Vec3::NEG_Z)
}

fn unit_cube() -> Thing {
    Thing::cube(Vec3::ONE, Vec3::ZERO)
}

fn ball(radius: f32) -> Thing {
    Thing::new(shapes::sphere(), Vec3::splat(2.0 * radius), Vec3::ZERO)
}

/// Runs `check` on each scene with both kinds of shaders, with and without clip distances, at one sample.
fn each_picture(scenes: &[Scene], mut check: impl FnMut(usize, &Picture)) {
    for clip_distances in [true, false] {
        with_rig(Setup { clip_distances, ..Setup::ONE_SAMPLE }, |rig| {
            for (index, scene) in scenes.iter().enumerate() {
                check(
                    index,
                    &rig.render(
                        scene,
                        if clip_distances { Shaders::BuiltIn } else { Shaders::Own },
                    )?,
                );
                check(index, &rig.render(scene, Shaders::BuiltIn)?);
            }
            Ok(())
        });
    }
}

#[test]
fn a_sphere_has_a_round_cap_at_the_depth_of_the_plane() {
    let probe = |z| Thing::new(shapes::quad(1), Vec3::splat(3.0), Vec3::Z * z);
    let scene = |z| Scene::flat(ABOVE, 2.2, vec![ball(1.0).capped(below(0.6)), probe(z)]);
    each_picture(&[scene(0.599), scene(0.601)], |index, picture| {
        assert_near(picture.area(Label::Cap(0), 2.2), [2.011, 0.0][index], 0.01);
    });
}

#[test]
fn caps_are_lit_by_their_true_normals() {
    let slanted = Cutter::plane(Vec3::ZERO, vec3(-0.6, 0.0, -0.8));
    let bite = Cutter::Sphere { center: Vec3::Z, radius: 0.5 };
    let lights = Lights {
        direction: Vec3::NEG_Z,
        color: Vec3::ONE,
        ambient: Ambient::uniform(Vec3::ZERO),
        shadows: None,
    };
    let matte = [Material { roughness: 1.0, ..Material::default() }];
    with_rig(Setup::ONE_SAMPLE, |rig| {
        for (cutter, x, cosine) in
            [(slanted, 0.1, 0.8), (bite.clone(), 0.3, 0.8), (bite, -0.4, 0.6)]
        {
            let cut = Cut {
                cutter,
                cap: Some(Cap { color: Vec3::splat(0.5), ..Cap::default() }),
                ..Cut::default()
            };
            let scene = Scene::flat(ABOVE, 2.2, vec![Thing { cut: Some(cut), ..ball(1.0) }]);
            let red = rig
                .render_with(&scene, Shaders::BuiltIn, &matte, &lights)?
                .at(scene.pixel_of(Vec3::X * x))[0];
            assert_near(((f32::from(red) / 255.0 + 0.055) / 1.055).powf(2.4), 0.5 * cosine, 0.03);
        }
        Ok(())
    });
}

#[test]
fn overlapping_cubes_cap_as_their_union() {
    let [left, right] =
        [-0.25, 0.25].map(|x| Thing::cube(Vec3::ONE, Vec3::X * x).capped(below(0.1)));
    let both = Thing { geometry: merged(&[left.transform, right.transform]), ..unit_cube() }
        .capped(below(0.1));
    let scenes = [vec![left.clone(), right.clone()], vec![right, left], vec![both]];
    each_picture(&scenes.map(|things| Scene::flat(ABOVE, 2.0, things)), |index, picture| {
        let areas = [0, 1].map(|thing| picture.area(Label::Cap(thing), 2.0));
        assert_near(areas[0] + areas[1], 1.5, 0.01);
        // Where two caps overlap, the later one shows whole: they do not fight.
        assert_near(areas[1], [1.0, 1.0, 0.0][index], 0.01);
    });
}

#[test]
fn an_open_mesh_gets_no_cap_and_spoils_none() {
    let mut quad = Thing::new(shapes::quad(1), Vec3::ONE, Vec3::ZERO).capped(below(0.0));
    quad.transform =
        Mat4::from_rotation_translation(Quat::from_rotation_y(2.5), vec3(0.6, 0.0, -0.1));
    each_picture(
        &[Scene::flat(ABOVE, 2.0, vec![quad, unit_cube().capped(below(0.0))])],
        |_, picture| {
            assert_near(picture.area(Label::Cap(1), 2.0), 1.0, 0.01);
            assert!(picture.count(Label::Cap(0)) == 0 && picture.count(Label::Back(0)) > 0);
        },
    );
}

#[test]
fn a_wedge_has_no_gap_along_its_crease() {
    let planes =
        [Vec3::NEG_X, Vec3::NEG_Z].map(|normal| Plane { point: Vec3::ZERO, normal }).into();
    let wedge = unit_cube().capped(Cutter::Planes { planes, remove: Remove::All });
    // The crease runs through the centers of pixels, or between them.
    let scene =
        |size| Scene { size, ..Scene::new([2.0, 0.0, 2.0], Vec3::ZERO, vec![wedge.clone()]) };
    check_all(&[[101, 77], [63, 129], [64, 64]].map(scene), |scene, picture| {
        assert!((-30..30).all(|y| shows(
            scene,
            picture,
            Vec3::Y * y as f32 / 100.0,
            Label::Cap(0)
        )));
    });
}

#[test]
fn no_speck_of_cap_shows_where_its_rectangle_ends_in_front_of_the_mesh() {
    let planes =
        [Vec3::NEG_X, Vec3::NEG_Z].map(|normal| Plane { point: Vec3::X * 0.2, normal }).into();
    let ball = Thing::new(shapes::uv_sphere(24, 16), Vec3::splat(2.0), Vec3::ZERO);
    let wedged = ball.capped(Cutter::Planes { planes, remove: Remove::All });
    let scenes =
        [0.3, 0.9, 1.4].map(|x| Scene::new([x, 1.5, 3.0], Vec3::ZERO, vec![wedged.clone()]));
    check_all(&scenes, |_, picture| assert!(picture.count(Label::Cap(0)) > 500));
}

#[test]
fn an_error_between_the_count_and_the_cap_leaves_the_stencil_zero() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let scene = Scene::new(ABOVE, Vec3::ZERO, vec![unit_cube().capped(below(0.0))]);
        let picture = rig.render(&scene, Shaders::OwnFailingAtCaps)?;
        assert_eq!(picture.count(Label::Background), picture.pixels.len());
        Ok(())
    });
}

#[test]
fn a_slanted_cut_has_partial_coverage() {
    let cut = Cut {
        cutter: Cutter::plane(Vec3::ZERO, Vec3::Y.rotate_z(5_f32.to_radians())),
        cap: None,
        ..Cut::default()
    };
    let quad =
        Thing { cut: Some(cut), ..Thing::new(shapes::quad(1), Vec3::splat(4.0), Vec3::ZERO) };
    for clip_distances in [true, false] {
        with_rig(Setup { clip_distances, ..Setup::FOUR_SAMPLES }, |rig| {
            let picture =
                rig.render(&Scene::flat(ABOVE, 2.0, vec![quad.clone()]), Shaders::BuiltIn)?;
            let partial =
                512 * 512 - picture.count(Label::Front(0)) - picture.count(Label::Background);
            assert!((330..450).contains(&partial), "{partial} of 512 columns");
            Ok(())
        });
    }
}

#[test]
fn each_sample_of_a_steep_surface_is_cut_where_it_lies() {
    let locations =
        [(-1.0, -3.0), (3.0, -1.0), (-3.0, 1.0), (1.0, 3.0)].map(|at| DVec2::from(at) / 8.0);
    let white = [Material::new(Shading::Unlit, Vec3::ONE)];
    let cutters = [below(0.05), Cutter::Sphere { center: Vec3::Z * 0.1, radius: 0.8 }];
    with_rig(Setup::FOUR_SAMPLES, |rig| {
        for (turn, cutter) in
            [0.4, 2.0].into_iter().flat_map(|turn| cutters.clone().map(|cutter| (turn, cutter)))
        {
            let cut = Some(Cut { cutter, cap: None, ..Cut::default() });
            let mut quad =
                Thing { cut, ..Thing::new(shapes::quad(1), Vec3::splat(4.0), Vec3::ZERO) };
            quad.transform =
                Mat4::from_rotation_z(turn) * Mat4::from_rotation_x(1.1) * quad.transform;
            let scene = Scene::new(ABOVE, Vec3::ZERO, vec![quad]);
            let picture = rig.render_with(&scene, Shaders::BuiltIn, &white, &Lights::default())?;
            let tracer = Tracer::new(&scene);
            let errors = (0..121 * 121).map(|i| {
                let center = DVec2::new(f64::from(i % 121), f64::from(i / 121)) + 0.5;
                let covered =
                    locations.iter().filter(|&&at| tracer.label(center + at) != Label::Background);
                let drawn = ((f32::from(picture.at(center.as_vec2())[0]) / 255.0 + 0.055) / 1.055)
                    .powf(2.4);
                covered.count().abs_diff((4.0 * drawn).round() as usize)
            });
            // A sample is in doubt only within the rasterizer's rounding of about 500 pixels of edge.
            let doubtful = 2_000 >> rig.host.gpu().limits().sub_pixel_precision_bits;
            let errors: usize = errors.sum();
            assert!(errors <= doubtful, "{errors} wrong samples");
        }
        Ok(())
    });
}

#[test]
fn a_face_on_the_plane_is_whole_or_absent_from_every_direction() {
    let step = Mat4::from_scale_rotation_translation(
        vec3(0.2, 1.0, 0.2),
        Quat::IDENTITY,
        vec3(3.0, 0.5, 0.0),
    );
    // The second cube of the mesh lies out of sight, and makes the bounds useless for deciding.
    let solids = [unit_cube(), Thing { geometry: merged(&[Mat4::IDENTITY, step]), ..unit_cube() }];
    let eye = |i: usize| {
        let height = 0.1 + 0.85 * i as f32 / 64.0;
        vec3((1.0 - height * height).sqrt(), height, 0.0).rotate_y(i as f32 * 2.4) * 2.0
            + Vec3::Y * 0.5
    };
    for (solid, normal, invert, whole) in solids.iter().flat_map(|solid| {
        [
            (solid, Vec3::NEG_Y, false, true),
            (solid, Vec3::Y, false, true),
            (solid, Vec3::NEG_Y, true, false),
        ]
    }) {
        let cut = Cut {
            cutter: Cutter::plane(Vec3::Y * 0.5, normal),
            invert,
            cap: None,
            ..Cut::default()
        };
        let thing = Thing { cut: Some(cut), ..solid.clone() };
        let scenes: Vec<_> =
            (0..64).map(|i| Scene::new(eye(i), Vec3::Y * 0.5, vec![thing.clone()])).collect();
        each_picture(&scenes, |index, picture| {
            let on_face = (0..81).map(|i| {
                vec3((i % 9) as f32 - 4.0, 0.0, (i / 9) as f32 - 4.0) * 0.08 + Vec3::Y * 0.5
            });
            let shown = on_face
                .filter(|&point| shows(&scenes[index], picture, point, Label::Front(0)))
                .count();
            let in_front_of_step = eye(index).x < 0.0
                && eye(index).z.abs() < 0.7
                && solid.geometry.triangles().len() > 12;
            assert!(
                shown == if whole { 81 } else { 0 } || (in_front_of_step && !whole),
                "{shown} from {}",
                eye(index)
            );
        });
    }
}

#[test]
fn a_box_flush_with_a_corner_bites_it_off() {
    let cutter =
        Cutter::Box { center: Vec3::splat(0.25), size: Vec3::splat(0.5), rotation: Quat::IDENTITY };
    each_picture(&[Scene::flat(ABOVE, 2.0, vec![unit_cube().capped(cutter)])], |_, picture| {
        assert_near(picture.area(Label::Cap(0), 2.0), 0.25, 0.01);
    });
}

#[test]
fn objects_with_different_cutters_look_as_they_do_alone() {
    let bite = Cutter::Sphere { center: vec3(0.9, 0.2, 0.5), radius: 0.4 };
    let things = [
        Thing::cube(Vec3::ONE, Vec3::X * -0.7).capped(below(0.2)),
        Thing::cube(Vec3::ONE, Vec3::X * 0.7).capped(bite),
    ];
    check_all(&[Scene::new([0.5, 1.0, 4.0], Vec3::ZERO, things.into())], |_, picture| {
        assert!(picture.count(Label::Cap(0)) > 500 && picture.count(Label::Cap(1)) > 200);
    });
}

#[test]
fn the_cap_is_right_from_inside_what_was_removed_and_past_the_far_plane() {
    let long = Thing::cube([1.0, 1.0, 60.0], Vec3::ZERO);
    let cutters = [below(0.0), Cutter::Sphere { center: Vec3::Z * 2.0, radius: 2.0 }];
    let projections = [
        vulkan::perspective(0.8, 1.0, 0.1, 5.0),
        vulkan::orthographic(-1.0, 1.0, -1.0, 1.0, 0.1, 5.0),
    ];
    let scene = |cutter: &Cutter, clip_from_view| Scene {
        clip_from_view,
        ..Scene::new([0.1, 0.0, 3.0], Vec3::ZERO, vec![long.clone().capped(cutter.clone())])
    };
    let scenes: Vec<_> =
        cutters.iter().flat_map(|cutter| projections.map(|lens| scene(cutter, lens))).collect();
    check_all(&scenes, |scene, picture| assert!(shows(scene, picture, Vec3::ZERO, Label::Cap(0))));
}

#[test]
fn the_near_plane_is_capped_even_if_the_cutter_misses_the_bounds() {
    // The near plane is at z = 0.45, within the cube. Each cutter ends between the cube and the eye.
    let (center, rotation) = (Vec3::Z * 1.0, Quat::IDENTITY);
    let cutters = [
        below(0.52),
        Cutter::Box { center, size: Vec3::splat(0.96), rotation },
        Cutter::Sphere { center, radius: 0.48 },
    ];
    let scenes = cutters.map(|cutter| Scene {
        size: [16, 16],
        ..Scene::new(Vec3::Z * 0.55, Vec3::ZERO, vec![unit_cube().capped(cutter)])
    });
    check_all(&scenes, |_, picture| assert_eq!(picture.count(Label::Cap(0)), 16 * 16));
}

#[test]
fn an_edge_and_a_hatch_have_the_widths_that_they_were_given() {
    let hatch = Hatch { color: Vec3::ZERO, spacing: 0.1, weight: 0.3, angle: PI / 4.0 };
    let cap = Some(Cap { color: Vec3::ONE, hatch: Some(hatch), ..Cap::default() });
    let edge = Some(Edge { color: Vec3::X, width: 0.1, glow: 0.0 });
    let cutter = Cutter::plane(Vec3::ZERO, vec3(-1.0, 0.0, -1.0));
    let slanted = Cut { cutter, cap: None, edge, ..Cut::default() };
    let hatched = Cut { cutter: below(0.0), cap, ..Cut::default() };
    let blue = [Material::new(Shading::Unlit, Vec3::Z)];
    for clip_distances in [true, false] {
        with_rig(Setup { clip_distances, ..Setup::ONE_SAMPLE }, |rig| {
            let mut area = |cut, is_counted: fn(&[u8; 3]) -> bool| {
                let cut = Some(cut);
                let scene = Scene::flat(
                    ABOVE,
                    2.0,
                    vec![Thing { cut, ..Thing::cube([2.0, 1.0, 1.0], Vec3::ZERO) }],
                );
                let picture = rig.render_with(&scene, Shaders::BuiltIn, &blue, &Lights::default());
                picture.map(|picture| {
                    picture.pixels.iter().filter(|pixel| is_counted(pixel)).count() as f32
                        / 65_536.0
                })
            };
            // One band is on the top, and one on the inside of the bottom.
            assert_near(area(slanted.clone(), |pixel| pixel[0] > 187 && pixel[1] == 0)?, 0.2, 0.03);
            assert_near(area(hatched.clone(), |pixel| pixel[1] > 187)?, 2.0 * 0.7, 0.02);
            Ok(())
        });
    }
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn sections_of_real_models_have_the_areas_that_trimesh_gives() {
    let areas = [
        ("spot.obj", [1.593, 0.817, 0.696]),
        ("koala.obj", [1.103, 0.840, 0.332]),
        ("Base_SO101.stl", [0.209, 0.194, 0.385]),
        ("plate_holes.STL", [0.162, 0.106, 2.632]),
    ];
    for (file, areas) in areas {
        let geometry = Model::load(models().join(file)).unwrap().geometry;
        let (center, scale) =
            (geometry.bounds().center(), 2.0 / geometry.bounds().size().max_element());
        let thing = Thing::new(geometry, Vec3::splat(scale), -center * scale);
        let scene = |axis: Vec3| {
            let mut scene = Scene::flat(
                -axis * 5.0,
                3.0,
                vec![thing.clone().capped(Cutter::axis(axis, 0.013))],
            );
            // A roll keeps long straight edges from rounding the same way in every pixel.
            scene.view_from_world = Mat4::from_rotation_z(0.3) * scene.view_from_world;
            scene
        };
        each_picture(&Vec3::AXES.map(scene), |axis, picture| {
            assert_near(picture.area(Label::Cap(0), 3.0), areas[axis], 0.01);
        });
    }
}

#[test]
fn a_scene_looks_the_same_tiny_huge_and_far_away() {
    let picture = |rig: &mut crate::rig::Rig<'_>, scale: f32, shift: Vec3| {
        let place = |point: Vec3| point * scale + shift;
        let cutters = [
            Cutter::plane(place(Vec3::ZERO), vec3(-1.0, -1.0, -2.0)),
            Cutter::Sphere { center: place(vec3(1.25, 0.5, 0.5)), radius: scale / 2.0 },
        ];
        let cube = |x: f32, cutter| {
            Thing::cube(Vec3::splat(scale), place(Vec3::X * x)).capped(cutter).in_panel(0)
        };
        let things =
            [-0.25, 1.0].into_iter().zip(cutters).map(|(x, cutter)| cube(x, cutter)).collect();
        let mut panel = ashfx::panel::Panel::default();
        panel.corners.iter_mut().for_each(|corner| *corner = place(*corner));
        panel.border.width *= scale;
        let mut scene = Scene::new(place(ABOVE), place(Vec3::ZERO), things).with_panels([panel]);
        scene.clip_from_view = vulkan::perspective(0.8, 1.0, 0.1 * scale, 100.0 * scale);
        rig.render(&scene, Shaders::BuiltIn)
    };
    for setup in [Setup::ONE_SAMPLE, Setup::FOUR_SAMPLES] {
        with_rig(setup, |rig| {
            let usual = picture(rig, 1.0, Vec3::ZERO)?;
            assert!(usual.count(Label::Cap(0)) > 100 && usual.count(Label::Cap(1)) > 100);
            for (scale, shift) in [(0.001, 0.0), (1000.0, 0.0), (1.0, 10_000.0)] {
                let other = picture(rig, scale, Vec2::splat(shift).extend(-shift))?;
                let differ =
                    |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|i| a[i].abs_diff(b[i]) > 2);
                assert!(
                    usual.pixels.iter().zip(&other.pixels).filter(differ).count() <= 4,
                    "{scale} {shift}"
                );
            }
            Ok(())
        });
    }
}
