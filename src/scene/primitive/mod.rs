//! The shapes that a scene file can name in place of a model.

mod builder;
mod figure;
mod font;

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, vec2};

use super::schema::Primitive;
use super::{MAX_TEXT_LENGTH, Model};
use crate::error::ensure;
use crate::mesh::Geometry;
use crate::mesh::shapes::{self, MAX_DETAIL};
use crate::{Error, Result};
use builder::Builder;

/// Checks `detail`, and returns the triangles that it asks for where those can be many. So a scene
/// can be refused before any are made.
pub(super) fn least_triangles(shape: Primitive, detail: Option<u32>) -> Result<u64> {
    let detail = u64::from(detail.unwrap_or(1));
    Error::check_limit("`detail`", detail, MAX_DETAIL.into())?;
    ensure!(detail > 0, "`detail` is zero");
    Ok(match shape {
        Primitive::Quad => 2 * detail * detail,
        Primitive::Sphere => 2 * (2 * detail).min(MAX_DETAIL.into()) * (detail - 1),
        _ => 0,
    })
}

pub(super) fn make(shape: Primitive, detail: Option<u32>, text: &str) -> Result<Model> {
    use Primitive::*;

    least_triangles(shape, detail)?;
    let sides = |default: u32| detail.unwrap_or(default).max(3);
    let turned = |profile: &[(f32, f32)], sides| Builder::default().lathe(profile, sides).finish();
    let geometry = match shape {
        Quad => Ok(shapes::quad(detail.unwrap_or(1))),
        Cube => Ok(shapes::cube()),
        Sphere => Ok(detail.map_or_else(shapes::sphere, |n| shapes::uv_sphere(2 * n, n))),
        Torus => Ok(shapes::torus()),
        Knot => Ok(shapes::knot()),
        Gem => Ok(shapes::gem()),
        Cylinder => turned(&[(0.0, 1.0), (0.5, 1.0), (0.5, 0.0), (0.0, 0.0)], sides(64)),
        Cone => turned(&[(0.0, 1.0), (0.001, 0.998), (0.5, 0.0), (0.0, 0.0)], sides(64)),
        Quartz => turned(&[(0.0, 1.0), (0.17, 0.76), (0.12, 0.06), (0.0, 0.0)], sides(6)),
        Disc => Builder::default().face(&[circle(Vec2::ZERO, 0.5, sides(96))], 0.0).finish(),
        Star => star(sides(5)),
        Flange => flange(),
        Text => letters(text),
        Figure => return figure::make(),
    };
    geometry.map(Model::from)
}

/// A counter-clockwise ring that starts at the top.
fn circle(center: Vec2, radius: f32, sides: u32) -> Vec<Vec2> {
    let direction = |i| Vec2::from_angle(TAU * i as f32 / sides as f32).perp();
    (0..sides).map(|i| center + radius * direction(i)).collect()
}

/// A faceted star that faces +Z. With many points it is the burst of a comic.
fn star(points: u32) -> Result<Geometry> {
    let mut outline = circle(Vec2::ZERO, 1.0, 2 * points);
    let waist = (1.0 - 4.0 / points as f32).max(0.48);
    outline.iter_mut().skip(1).step_by(2).for_each(|corner| *corner *= waist);
    Builder::default().spindle(&outline, 0.3).finish()
}

/// A hollow pipe fitting along Y, with a ring of bolt holes at each end.
fn flange() -> Result<Geometry> {
    let bulge = |radius: f32, rise: f32| {
        (-8..=8).map(move |i| Vec2::from_angle(i as f32 / 8.0 * rise) * radius).map(|p| (p.x, p.y))
    };
    let mut wall = vec![(0.15, 0.5), (0.27, 0.5), (0.27, 0.35), (0.235, 0.32)];
    wall.extend(bulge(0.36, 0.86).rev());
    wall.extend([(0.235, -0.32), (0.27, -0.35), (0.27, -0.5), (0.15, -0.5)]);
    wall.extend(bulge(0.27, 0.98));
    wall.push(wall[0]);

    let mut plate = vec![circle(Vec2::ZERO, 0.48, 72), circle(Vec2::ZERO, 0.21, 24)];
    plate.extend(circle(Vec2::ZERO, 0.38, 8).into_iter().map(|center| circle(center, 0.05, 20)));
    let mut solid = Builder::default().lathe(&wall, 72);
    solid.placement = Affine3A::from_rotation_x(FRAC_PI_2);
    solid.prism(&plate, 0.38, 0.48).prism(&plate, -0.48, -0.38).finish()
}

/// Round strokes that spell a text in capitals, facing +Z.
fn letters(text: &str) -> Result<Geometry> {
    const RADIUS: f32 = 0.72;
    Error::check_limit("the length of `text`", text.chars().count() as u64, MAX_TEXT_LENGTH)?;
    ensure!(!text.trim().is_empty(), "`text` is empty");
    let mut solid = Builder::default();
    for (index, [from, to]) in font::segments(text)?.into_iter().enumerate() {
        let along = to - from;
        // Each stroke has a twist of its own, so that those that meet share no edge.
        let twist = Quat::from_rotation_y(index as f32);
        let turn = Quat::from_rotation_z(along.to_angle() - FRAC_PI_2) * twist;
        solid.placement = Affine3A::from_rotation_translation(turn, from.extend(0.0));
        let arc =
            |i: i32| Vec2::from_angle(i as f32 / 3.0 * FRAC_PI_2).max(vec2(0.0, -1.0)) * RADIUS;
        let top = (0..=3).rev().map(|i| arc(i) + Vec2::Y * along.length());
        let profile: Vec<_> = top.chain((0..=3).map(|i| arc(-i))).map(|p| (p.x, p.y)).collect();
        solid = solid.lathe(&profile, 12);
    }
    solid.finish()
}
