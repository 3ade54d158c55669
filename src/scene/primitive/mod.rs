//! The shapes that a scene file can name in place of a model.

mod font;
mod solid;

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, vec2};

use crate::error::ensure;
use crate::mesh::Geometry;
use crate::mesh::shapes::{self, MAX_DETAIL};
use crate::{Error, Result};
use solid::Solid;

/// The names of the primitives. Each is centered on the origin, with its longest side one unit long.
pub const PRIMITIVES: [&str; 13] = [
    "quad", "cube", "sphere", "torus", "knot", "gem", "cylinder", "cone", "disc", "star", "quartz",
    "flange", "text",
];

const MAX_TEXT_LENGTH: u64 = 256;

/// Makes the primitive of a name.
pub(super) fn make(name: &str, detail: Option<u32>, text: &str) -> Result<Geometry> {
    Error::check_limit("`detail`", detail.unwrap_or(1).into(), MAX_DETAIL.into())?;
    ensure!(detail != Some(0), "`detail` is zero");
    let sides = |default: u32| detail.unwrap_or(default).max(3);
    let turned = |profile: &[(f32, f32)], sides| Solid::default().lathe(profile, sides).finish();
    let geometry = match name {
        "quad" => shapes::quad(detail.unwrap_or(1)),
        "cube" => shapes::cube(),
        "sphere" => detail.map_or_else(shapes::sphere, |n| shapes::uv_sphere(2 * n, n)),
        "torus" => shapes::torus(),
        "knot" => shapes::knot(),
        "gem" => shapes::gem(),
        "cylinder" => turned(&[(0.0, 1.0), (0.5, 1.0), (0.5, 0.0), (0.0, 0.0)], sides(64))?,
        "cone" => turned(&[(0.0, 1.0), (0.001, 0.998), (0.5, 0.0), (0.0, 0.0)], sides(64))?,
        "quartz" => turned(&[(0.0, 1.0), (0.17, 0.76), (0.12, 0.06), (0.0, 0.0)], sides(6))?,
        "disc" => Solid::default().face(&[circle(Vec2::ZERO, 0.5, sides(96))], 0.0).finish()?,
        "star" => star(sides(5))?,
        "flange" => flange()?,
        "text" => letters(text)?,
        _ => {
            let names = PRIMITIVES.join(", ");
            return Err(Error::Invalid(format!(
                "`{name}` is neither the path of a model nor one of {names}"
            )));
        }
    };
    Ok(geometry)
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
    Solid::default().spindle(&outline, 0.3).finish()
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
    let mut solid = Solid::default().lathe(&wall, 72);
    solid.placement = Affine3A::from_rotation_x(FRAC_PI_2);
    solid.prism(&plate, 0.38, 0.48).prism(&plate, -0.48, -0.38).finish()
}

/// Round strokes that spell a text in capitals, facing +Z.
fn letters(text: &str) -> Result<Geometry> {
    const RADIUS: f32 = 0.72;
    Error::check_limit("the length of `text`", text.chars().count() as u64, MAX_TEXT_LENGTH)?;
    let mut solid = Solid::default();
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
