//! What a host's own material shows.

use ashfx::Result;
use ashfx::canvas::Bitmap;
use ashfx::glam::{Mat4, Vec2, Vec3, vec3};
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStyle, Level, LevelDesc, MemberDesc, Splat};
use ashfx::mesh::{Geometry, shapes};

use crate::canvas::{BLACK, BLUE, Picture, RED, Viewer, WHITE, camera, head_on, merged, settle};
use crate::common::{assert_near, with_host};
use crate::{blue, clean, quads, red, spirv};

const I: Mat4 = Mat4::IDENTITY;

fn noisy(resolution: u32) -> InkDesc {
    InkDesc {
        resolution,
        style: InkStyle { grain: Some(0.1), ..Default::default() },
        ..Default::default()
    }
}

/// Inks all of a mesh red, and looks for any white from all around, from near and from far.
pub fn check_fully_inked(host: &mut Host, geometry: &Geometry, desc: &InkDesc) -> Result<()> {
    let (center, size) = (geometry.bounds().center(), geometry.bounds().size().length());
    // The splat's edge lies just past the mesh's corners, where its band would let white through.
    let style = InkStyle { band: 0.0, ..desc.style };
    let mut ink = Ink::new(host.gpu(), geometry, &InkDesc { style, ..desc.clone() })?;
    // No larger than it has to be: a gutter must not need more than its surface does.
    ink.splat(I, &Splat { inner: 0.501 * size, outer: 0.502 * size, ..red(center, 0.0) })?;
    for samples in [1, 4] {
        let viewer = Viewer::of_ink(host, &ink, 96, samples)?;
        for (turn, distance) in (0..).zip([0.6, 0.9, 1.3, 3.0, 7.0, 20.0]) {
            let eye = Mat4::from_rotation_y(turn as f32 * 1.3).transform_vector3(vec3(
                0.5,
                0.6 - 0.25 * turn as f32,
                0.7,
            ));
            let picture = viewer.draw(
                host,
                &mut ink,
                camera(eye.normalize() * distance * size) * Mat4::from_translation(-center),
            )?;
            // From near, the mesh has to be in the picture. From far, a thin one can fall between the
            // samples of so few pixels.
            assert!(distance > 1.0 || picture.fraction(|pixel| pixel != BLACK) > 0.0);
            assert_eq!(
                picture.fraction(|[_, green, blue]| green > 0 || blue > 0),
                0.0,
                "from {distance}"
            );
        }
    }
    assert_eq!(ink.coverage(), [1.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_fully_inked_mesh_shows_no_seam_from_near_or_far() {
    with_host(|host| {
        check_fully_inked(host, &shapes::cube(), &clean(64))?;
        check_fully_inked(
            host,
            &shapes::cube(),
            &InkDesc { resolution: 21, ..Default::default() },
        )?;
        check_fully_inked(host, &shapes::knot(), &InkDesc { resolution: 256, ..Default::default() })
    });
}

#[test]
fn neighbors_in_the_atlas_never_mix() {
    let at = |i: u32| vec3((i % 5) as f32 - 2.0, (i / 5) as f32 - 2.0, 0.0) * 2.0;
    let parts: Vec<_> = (0..25).map(|i| (shapes::quad(1), Mat4::from_translation(at(i)))).collect();
    with_host(|host| {
        for (resolution, levels) in [(16, 1), (24, 2), (64, 3), (256, 3)] {
            let mut ink = Ink::new(host.gpu(), &merged(&parts), &clean(resolution))?;
            for i in 0..25 {
                let splat = if i % 2 == 0 { red(at(i), 0.0) } else { blue(at(i), 0.0) };
                ink.splat(I, &Splat { inner: 0.8, outer: 0.9, ..splat })?;
            }
            assert_eq!(ink.image().unwrap().desc().levels, levels);
            let viewer = Viewer::of_ink(host, &ink, 200, 1)?;
            for height in [10.0, 23.0, 47.0, 90.0, 190.0] {
                let picture = viewer.draw(
                    host,
                    &mut ink,
                    head_on(1.0, height) * Mat4::from_rotation_z(0.1),
                )?;
                assert!(
                    picture.fraction(|pixel| pixel == RED) > 0.0
                        && picture.fraction(|pixel| pixel == BLUE) > 0.0
                );
                assert_eq!(picture.fraction(|pixel| ![RED, BLUE, BLACK].contains(&pixel)), 0.0);
            }
        }
        Ok(())
    });
}

#[test]
fn white_ink_leaves_no_dark_fringe() {
    with_host(|host| {
        for (quad, desc) in quads(clean(64)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            let hard = |center, radius| Splat {
                center,
                inner: radius,
                outer: radius,
                color: Vec3::ONE,
                ..Default::default()
            };
            ink.splat(I, &hard(Vec3::ZERO, 0.4))?;
            ink.splat(I, &Splat { erase: true, ..hard(Vec3::X * 0.3, 0.3) })?;
            ink.splat(I, &Splat { erase: true, ..red(Vec3::X * -0.3, 0.2) })?;
            let viewer = Viewer::of_ink(host, &ink, 128, 1)?;
            for height in [0.3, 1.0, 5.0, 12.0] {
                let picture = viewer.draw(host, &mut ink, head_on(1.0, height))?;
                assert_eq!(picture.fraction(|pixel| pixel != WHITE && pixel != BLACK), 0.0);
            }
            assert!(ink.coverage()[0] > 0.1);
        }
        Ok(())
    });
}

#[test]
fn a_color_reaches_both_faces_unchanged_and_bare_surface_is_untouched() {
    with_host(|host| {
        for (quad, desc) in quads(clean(64)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            // sRGB (200, 30, 128).
            ink.splat(I, &Splat { color: vec3(0.5776, 0.013, 0.2159), ..red(Vec3::ZERO, 0.3) })?;
            let viewer = Viewer::of_ink(host, &ink, 128, 4)?;
            for side in [1.0, -1.0] {
                let picture = viewer.draw(host, &mut ink, head_on(side, 1.0))?;
                assert_eq!(
                    [0.0, 0.285, 0.315].map(|x| picture.at(Vec3::X * x)),
                    [[200, 30, 128], [200, 30, 128], WHITE]
                );
            }
        }
        Ok(())
    });
}

#[test]
fn the_score_agrees_with_the_picture_under_noise() {
    let mut random = fastrand::Rng::with_seed(3);
    let texture =
        Bitmap::new([16, 16], (0..256).map(|_| random.u8(..)).collect::<Vec<_>>()).unwrap();
    with_host(|host| {
        let textured = InkDesc { noise_texture: Some(texture), ..noisy(256) };
        let mut scores = Vec::new();
        for (quad, desc) in quads(noisy(256)).into_iter().chain(quads(textured)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.splat(I, &Splat { inner: 0.1, outer: 0.5, ..red(Vec3::ZERO, 0.0) })?;
            let picture =
                Viewer::of_ink(host, &ink, 256, 1)?.draw(host, &mut ink, head_on(1.0, 1.0))?;
            scores.push(ink.coverage()[0]);
            // Half coverage in linear light is 188 in sRGB.
            let shows = |pixel: [u8; 3]| pixel[1] < 196;
            assert_near(picture.fraction(shows), ink.coverage()[0], 0.03);
            let point =
                |i: u32| (vec3((i % 64) as f32, (i / 64) as f32, 31.875) + 0.125) / 64.0 - 0.5;
            let differs =
                |&i: &u32| shows(picture.at(point(i))) != ink.team_at(I, point(i)).is_some();
            assert!((0..4096).filter(differs).count() < 40);
            let at_radius = |radius: f32| {
                (0..4096).map(point).filter(move |p| (p.length() - radius).abs() < 0.02)
            };
            assert!(at_radius(0.07).all(|p| shows(picture.at(p))));
            assert!(at_radius(0.51).all(|p| picture.at(p) == WHITE));
            // Beyond the body of the ink there are droplets, with bare surface between them.
            assert!(
                at_radius(0.32).any(|p| shows(picture.at(p)))
                    && !at_radius(0.32).all(|p| shows(picture.at(p)))
            );
        }
        assert_near(scores[0], scores[1], 0.01);
        assert_near(scores[2], scores[3], 0.01);
        Ok(())
    });
}

#[test]
fn ink_is_the_same_however_its_object_is_placed() {
    let placed = Mat4::from_translation(vec3(7.0, -3.0, 11.0))
        * Mat4::from_rotation_x(1.0)
        * Mat4::from_rotation_y(2.0);
    with_host(|host| {
        let mut pictures = Vec::new();
        for transform in
            [I, placed, Mat4::from_scale(Vec3::splat(0.001)), Mat4::from_scale(Vec3::splat(1000.0))]
        {
            let mut ink = Ink::new(host.gpu(), &shapes::cube(), &noisy(256))?;
            let scale = transform.x_axis.length();
            ink.splat(
                transform,
                &red(transform.transform_point3(vec3(0.4, 0.4, 0.5)), 0.4 * scale),
            )?;
            pictures.push(Viewer::of_ink(host, &ink, 128, 1)?.draw(
                host,
                &mut ink,
                camera(vec3(1.0, 1.0, 1.5)),
            )?);
        }
        for picture in &pictures[1..] {
            let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a[1].abs_diff(b[1]) > 24;
            assert!(picture.pixels.iter().zip(&pictures[0].pixels).filter(differs).count() <= 2);
        }
        Ok(())
    });
}

#[test]
fn an_edge_runs_straight_across_seams() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::sphere(), &clean(128))?;
        // This ball meets the sphere along its equator.
        ink.splat(
            I,
            &Splat {
                inner: 0.5f32.sqrt() - 0.1,
                outer: 0.5f32.sqrt() + 0.1,
                ..red(Vec3::Y * 0.5, 0.0)
            },
        )?;
        let viewer = Viewer::of_ink(host, &ink, 256, 1)?;
        for turn in 0..6 {
            let turn = Mat4::from_rotation_y(turn as f32 * 1.05);
            let picture = viewer.draw(host, &mut ink, head_on(1.0, 1.0) * turn)?;
            for x in (-80..80).map(|i| i as f32 / 256.0) {
                let at = |y| picture.at(turn.inverse().transform_point3(vec3(x, y, 0.0)));
                assert_eq!([at(0.011), at(-0.011)], [RED, WHITE]);
            }
        }
        Ok(())
    });
}

#[test]
fn edges_lean_outward_and_the_rest_is_flat() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &clean(256))?;
        ink.splat(I, &red(Vec3::ZERO, 0.3))?;
        let viewer = Viewer::of_ink_with(host, &ink, spirv!("canvas.frag.NORMALS"), 256, 1)?;
        for side in [1.0, -1.0] {
            let picture = viewer.draw(host, &mut ink, head_on(side, 1.0))?;
            let flat = picture.at(Vec3::X * 0.45);
            assert_eq!(picture.at(Vec3::ZERO), flat);
            for (axis, along) in [Vec3::X, Vec3::Y].into_iter().enumerate() {
                assert!(picture.at(along * 0.293)[axis] > flat[axis] + 15);
                assert!(picture.at(along * -0.293)[axis] < flat[axis] - 15);
            }
        }
        Ok(())
    });
}

#[test]
fn later_ink_covers_earlier_ink_only_where_it_shows() {
    with_host(|host| {
        for (quad, desc) in quads(noisy(256)) {
            let splat = Splat { inner: 0.05, outer: 0.5, ..blue(Vec3::ZERO, 0.0) };
            let style = InkStyle { droplet_threshold: 0.5, ..desc.style };
            let desc = InkDesc { style, ..desc };
            let (mut alone, mut over) =
                (Ink::new(host.gpu(), &quad, &desc)?, Ink::new(host.gpu(), &quad, &desc)?);
            over.splat(I, &red(Vec3::ZERO, 2.0))?;
            for ink in [&mut alone, &mut over] {
                ink.splat(I, &splat)?;
                settle(host, ink)?;
            }
            assert_eq!(over.coverage()[1], alone.coverage()[1]);
            assert_near(over.coverage()[0], 1.0 - alone.coverage()[1], 1e-6);
        }
        Ok(())
    });
}

/// How far from the origin blue gives way to another color, in each of many directions.
fn blue_radii(picture: &Picture, side: usize, height: f32) -> Vec<f32> {
    let step = 0.25 * height / side as f32;
    let radius = |turn: u32| {
        let way = Vec2::from_angle(turn as f32 * 0.1).extend(0.0);
        // Half of blue in linear light is 188 in sRGB, and bare surface has green too.
        let is_blue = |[r, g, b]: [u8; 3]| b > r && g < 188;
        (0..).map(|i| i as f32 * step).find(|&r| !is_blue(picture.at(way * r))).unwrap()
    };
    (0..63).map(radius).collect()
}

#[test]
fn a_small_splat_is_round_to_a_tenth_of_a_texel() {
    with_host(|host| {
        let texel = 1.0 / 58.0;
        let radii = [(0.05, 0.15), (0.09, 0.11), (0.1, 0.1)];
        for ((inner, outer), is_on_ink) in
            radii.into_iter().flat_map(|it| [(it, true), (it, false)])
        {
            let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &clean(64))?;
            if is_on_ink {
                ink.splat(I, &red(Vec3::ZERO, 2.0))?;
            }
            ink.splat(I, &Splat { inner, outer, ..blue(Vec3::ZERO, 0.0) })?;
            let picture =
                Viewer::of_ink(host, &ink, 512, 1)?.draw(host, &mut ink, head_on(1.0, 0.25))?;
            for radius in blue_radii(&picture, 512, 0.25) {
                assert!(
                    (radius - 0.1).abs() < 0.1 * texel,
                    "{radius} between {inner} and {outer}, on ink: {is_on_ink}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn the_edge_of_a_shadow_has_no_stair_steps() {
    const SIDE: usize = 512;
    with_host(|host| {
        let style = InkStyle { noise: 0.0, ..Default::default() };
        let (quad, desc) =
            (shapes::quad(1), LevelDesc { density: 60.0, style, ..Default::default() });
        for (angle, is_on_ink) in [(0.3, false), (0.6, false), (0.3, true)] {
            // One edge of the plate lies over the origin, as the source does.
            let rotation = Mat4::from_rotation_z(angle);
            let place = rotation * Mat4::from_translation(vec3(0.5, 0.0, 0.05));
            let plate = MemberDesc { takes_ink: false, ..MemberDesc::new(0, &quad, place) };
            let mut level =
                Level::fitted(host.gpu(), &desc, &[plate, MemberDesc::new(1, &quad, I)])?;
            if is_on_ink {
                level.splat(&red(Vec3::ZERO, 2.0))?;
            }
            level.splat(&Splat { direction: Some(Vec3::NEG_Z), ..blue(Vec3::Z * 0.06, 0.8) })?;
            let viewer = Viewer::of_member(host, level.member(1).unwrap(), SIDE as u32)?;
            let picture = viewer.draw(host, &mut level, head_on(1.0, 0.4))?;
            // Where blue ends, in texels from the true edge, at many places along it.
            let edge = |along: i32| {
                let point =
                    |x: f32| rotation.transform_point3(vec3(x / 60.0, 0.002 * along as f32, 0.0));
                let is_blue = |[r, g, b]: [u8; 3]| b > r && g < 188;
                (-100..100)
                    .map(|i| 0.02 * i as f32)
                    .find(|&x| !is_blue(picture.at(point(x))))
                    .unwrap()
            };
            let farthest = (-70..70).map(|along| edge(along).abs()).fold(0.0, f32::max);
            assert!(farthest < 0.2, "{farthest} texels at {angle}, on ink: {is_on_ink}");
        }
        Ok(())
    });
}

#[test]
fn ink_on_ink_has_the_rim_and_the_droplets_that_it_has_on_a_bare_surface() {
    with_host(|host| {
        let mut pictures = Vec::new();
        for is_on_ink in [false, true] {
            let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &noisy(128))?;
            if is_on_ink {
                ink.splat(I, &red(Vec3::ZERO, 2.0))?;
            }
            ink.splat(I, &Splat { inner: 0.1, outer: 0.45, ..blue(Vec3::ZERO, 0.0) })?;
            for spirv in [spirv!("canvas.frag"), spirv!("canvas.frag.NORMALS")] {
                let viewer = Viewer::of_ink_with(host, &ink, spirv, 384, 1)?;
                pictures.push(viewer.draw(host, &mut ink, head_on(1.0, 1.0))?.pixels);
            }
        }
        let [bare, bare_normals, on_ink, ink_normals] = &pictures[..] else { unreachable!() };
        let blue_pixels = |pixels: &[[u8; 3]]| -> Vec<usize> {
            (0..pixels.len()).filter(|&i| pixels[i][0] < 80 && pixels[i][2] > 150).collect()
        };
        let blue = blue_pixels(bare);
        assert_near(blue_pixels(on_ink).len() as f32, blue.len() as f32, 0.02);
        let count = |holds: &dyn Fn(usize) -> bool| blue.iter().filter(|&&i| holds(i)).count();
        assert!(100 * count(&|i| on_ink[i][2] < 150) < blue.len());
        let leaning = count(&|i| bare_normals[i][0].abs_diff(188) > 15);
        let differing = count(&|i| bare_normals[i][0].abs_diff(ink_normals[i][0]) > 8);
        assert!(10 * leaning > blue.len() && 10 * differing < leaning, "{differing} of {leaning}");
        Ok(())
    });
}
