//! Paint does not pass through walls, and buried surface does not count.

use std::f32::consts::PI;

use ashfx::canvas::Bitmap;
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::ink::{
    Ink, InkDesc, InkStorage, InkStyle, Level, LevelDesc, MemberDesc, Splat, SplatShape,
};
use ashfx::mesh::{Geometry, Ray, shapes};

use crate::canvas::{RED, Viewer, head_on, merged, reversed, scatter, settle};
use crate::common::{assert_near, with_host};
use crate::{clean, red};

const I: Mat4 = Mat4::IDENTITY;

fn shot(center: Vec3, radius: f32, direction: Vec3) -> Splat {
    Splat { direction: Some(direction), ..red(center, radius) }
}

/// The area that one splat paints on a mesh, and the area that counts.
fn painted(geometry: &Geometry, desc: &InkDesc, splat: &Splat) -> [f32; 2] {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), geometry, desc)?;
        ink.splat(I, splat)?;
        settle(host, &mut ink)?;
        Ok([ink.score().area[0] as f32, ink.score().surface as f32])
    })
}

#[test]
fn a_wall_behind_another_stays_clean_unless_the_splat_floods() {
    let walls =
        merged(&[0.0, -0.03].map(|z| (shapes::quad(150), Mat4::from_translation(Vec3::Z * z))));
    let disc = PI * 0.3 * 0.3;
    let splat = shot(Vec3::ZERO, 0.3, Vec3::NEG_Z);
    let stroke = SplatShape::Stroke { from: Vec3::X * -0.15 };
    for storage in [InkStorage::Atlas, InkStorage::Vertex] {
        let desc = InkDesc { storage, ..clean(256) };
        for (splat, area) in [
            (splat.clone(), disc),
            (Splat { shape: stroke.clone(), ..splat.clone() }, disc + 0.15 * 0.6),
            (Splat { blocked: Some(false), ..splat.clone() }, 2.0 * disc),
            (red(Vec3::ZERO, 0.3), 2.0 * disc),
            (Splat { blocked: Some(true), ..red(Vec3::Z * 0.01, 0.3) }, disc),
        ] {
            assert_near(painted(&walls, &desc, &splat)[0], area, 0.02);
        }
    }
}

#[test]
fn a_splat_under_a_low_ceiling_paints_the_floor_and_not_the_roof() {
    let floors =
        merged(&[0.0, 0.05, 0.08].map(|z| (shapes::quad(1), Mat4::from_translation(Vec3::Z * z))));
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &floors, &clean(256))?;
        ink.splat(I, &shot(Vec3::ZERO, 0.3, Vec3::NEG_Z))?;
        settle(host, &mut ink)?;
        let teams = [0.0, 0.05, 0.08].map(|z| ink.team_near(I, vec3(0.25, 0.0, z), 0.01));
        assert_eq!(teams, [Some(0), Some(0), None]);
        Ok(())
    });
}

#[test]
fn a_ball_does_not_shade_itself() {
    for (inner, outer) in [(0.25, 0.25), (0.125, 0.375)] {
        let splat = Splat { inner, outer, ..shot(Vec3::Z * 0.5, 0.0, Vec3::NEG_Z) };
        let [blocked, flooded] = [true, false].map(|blocked| {
            painted(
                &shapes::sphere(),
                &clean(256),
                &Splat { blocked: Some(blocked), ..splat.clone() },
            )[0]
        });
        assert_near(blocked, flooded, 0.02);
    }
}

#[test]
fn blocked_splats_reach_what_rays_from_their_source_do() {
    let (knot, mut random) = (shapes::knot(), fastrand::Rng::with_seed(7));
    let transform = Mat4::from_rotation_x(0.4) * Mat4::from_scale(vec3(-2.0, 1.5, 1.0));
    let points = scatter(&knot, transform, 60_000, &mut random);
    with_host(|host| {
        for _ in 0..3 {
            // With no direction there is no lift, so the source is the center.
            let source = (vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize() * 0.9;
            let mut ink =
                Ink::new(host.gpu(), &knot, &InkDesc { scale: vec3(2.0, 1.5, 1.0), ..clean(512) })?;
            ink.splat(transform, &Splat { blocked: Some(true), ..red(source, 1.2) })?;
            settle(host, &mut ink)?;
            let is_lit = |&&(point, _): &&(Vec3, Vec3)| {
                let (distance, ray) =
                    (point.distance(source), Ray { origin: source, direction: point - source });
                distance < 1.2
                    && knot.pick(transform, ray).is_none_or(|hit| hit.distance > distance - 0.004)
            };
            let expected = points.iter().filter(is_lit).count() as f32 / points.len() as f32;
            assert_near(ink.coverage()[0], expected, 0.04);
        }
        Ok(())
    });
}

#[test]
fn only_the_surface_of_the_union_counts() {
    for (offset, surface) in [(Vec3::splat(0.5), 10.5), (Vec3::X * 0.5, 8.0), (Vec3::X, 10.0)] {
        let cubes =
            merged(&[(shapes::cube(), I), (shapes::cube(), Mat4::from_translation(offset))]);
        let [area, counted] = painted(&cubes, &clean(512), &red(Vec3::ZERO, 9.0));
        assert_near(counted, surface, 0.02);
        assert_eq!(area, counted);
    }
}

#[test]
fn an_inside_out_mesh_takes_a_directed_splat_on_its_outside() {
    let [area, surface] =
        painted(&reversed(&shapes::cube()), &clean(512), &shot(Vec3::Z * 0.5, 0.3, Vec3::NEG_Z));
    assert_near(area / surface, PI * 0.09 / 6.0, 0.02);
}

#[test]
fn ink_shows_on_faces_that_are_doubled_back_to_back() {
    let doubled = merged(&[(reversed(&shapes::quad(1)), I), (shapes::quad(1), I)]);
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &doubled, &clean(128))?;
        ink.splat(I, &shot(Vec3::ZERO, 0.3, Vec3::NEG_Z))?;
        let picture = Viewer::of_ink(host, &ink, 64, 1)?.draw(host, &mut ink, head_on(1.0, 1.0))?;
        assert_eq!(picture.at(Vec3::ZERO), RED);
        assert_near(ink.coverage()[0], PI * 0.09, 0.02);
        Ok(())
    });
}

#[test]
fn a_cut_out_scores_only_what_shows() {
    let desc = InkDesc { opacity: Some(Bitmap::new([2, 1], [255, 0]).unwrap()), ..clean(128) };
    let stroke = SplatShape::Stroke { from: vec3(-0.25, -0.5, 0.0) };
    let [area, surface] = painted(
        &shapes::quad(1),
        &desc,
        &Splat { shape: stroke, ..red(vec3(-0.25, 0.5, 0.0), 0.26) },
    );
    assert_near(surface, 0.5, 0.02);
    assert_eq!(area, surface);
}

#[test]
fn a_splat_that_misses_leaves_the_score_whatever_its_transform() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::cube(), &clean(128))?;
        ink.splat(I, &red(Vec3::Z * 0.5, 0.3))?;
        settle(host, &mut ink)?;
        let before = ink.score();
        for center in [Vec3::splat(9.0), vec3(2.6, 0.6, 0.6)] {
            ink.splat(Mat4::from_scale(vec3(5.0, 1.0, 1.0)), &red(center, 0.1))?;
        }
        settle(host, &mut ink)?;
        assert_eq!(ink.score(), before);
        Ok(())
    });
}

#[test]
fn a_splat_passes_through_the_holes_of_a_cut_out() {
    let (quad, behind) = (shapes::quad(4), Mat4::from_translation(Vec3::NEG_Z * 0.05));
    // The triangles of the second are about as small as the wall's texels.
    let fences = [quad.clone(), shapes::quad(250)];
    let style = InkStyle { noise: 0.0, ..Default::default() };
    let desc = LevelDesc { density: 256.0, style, ..Default::default() };
    with_host(|host| {
        let holes = [([255, 0], 0.5), ([0, 0], 1.0), ([1, 255], 0.0)];
        for (mesh, (values, open)) in fences.iter().flat_map(|mesh| holes.map(|it| (mesh, it))) {
            let opacity = Some(Bitmap::new([2, 1], values)?);
            let fence = MemberDesc { opacity, takes_ink: false, ..MemberDesc::new(0, mesh, I) };
            let wall = MemberDesc::new(1, &quad, behind);
            let mut level = Level::fitted(host.gpu(), &desc, &[fence, wall])?;
            level.splat(&shot(Vec3::ZERO, 0.3, Vec3::NEG_Z))?;
            settle(host, &mut level)?;
            let disc = PI * (0.3 * 0.3 - 0.05 * 0.05);
            assert_near(level.score().area[0] as f32, open * disc, 0.02);
            let teams = [-0.1, 0.1].map(|x| level.team_at(vec3(x, 0.0, -0.05), 0.01));
            assert_eq!(teams, values.map(|value| (value == 0).then_some(0)));
        }
        Ok(())
    });
}

#[test]
fn small_triangles_beside_large_ones_cast_the_shadow_of_their_outline() {
    let style = InkStyle { noise: 0.0, ..Default::default() };
    let desc = LevelDesc { density: 256.0, style, ..Default::default() };
    let (wall, behind) = (shapes::quad(1), Mat4::from_translation(Vec3::NEG_Z * 0.05));
    // Two plates leave open the quarter in which x and y are positive.
    let [left, below] = [Vec3::NEG_X, Vec3::NEG_Y].map(|side| Mat4::from_translation(0.5 * side));
    let [coarse, fine] = [1, 400].map(|divisions| {
        with_host(|host| {
            let plates = merged(&[(shapes::quad(divisions), left), (shapes::quad(1), below)]);
            let plates = MemberDesc { takes_ink: false, ..MemberDesc::new(0, &plates, I) };
            let members = [plates, MemberDesc::new(1, &wall, behind)];
            let mut level = Level::fitted(host.gpu(), &desc, &members)?;
            level.splat(&shot(Vec3::ZERO, 0.3, Vec3::NEG_Z))?;
            settle(host, &mut level)?;
            Ok(level.score().area[0])
        })
    });
    assert_near(coarse as f32, 0.25 * PI * (0.3 * 0.3 - 0.05 * 0.05), 0.03);
    assert_eq!(fine, coarse);
}
