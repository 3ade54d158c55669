//! `examples/embed`.

use anyhow::Result;
use ashfx::mesh::{Ray, shapes};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};

use crate::vulkan::Vulkan;
use crate::{effects, linear};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Seen {
    Background,
    Border,
    Fill,
    Knot,
    Ink,
}

#[test]
fn an_inked_knot_bursts_out_of_a_panel() -> Result<()> {
    let (picture, knot) = (Vulkan::run(true, effects::render)?, shapes::knot());
    let place = Mat4::from_translation(vec3(0.5, 0.0, 0.4)) * Mat4::from_scale(Vec3::splat(2.0));
    // `None` between the splat's radii, where its noise decides.
    let trace = |pixel: Vec2| {
        let on_plane = (pixel - vec2(320.0, 240.0)) * vec2(1.0, -1.0) / 240.0 * 5.0 * 0.3f32.tan();
        let ray = Ray { origin: Vec3::Z * 5.0, direction: on_plane.extend(-5.0) };
        let margin = 1.0 - on_plane.abs().max_element();
        let hit = knot.pick(place, ray).filter(|hit| hit.point.z > 0.0 || margin > 0.05);
        match hit.map(|hit| hit.point.distance(vec3(0.9, 0.4, 0.8))) {
            Some(..0.4) => Some(Seen::Ink),
            Some(1.0..) => Some(Seen::Knot),
            Some(_) => None,
            None if margin < 0.0 => Some(Seen::Background),
            None if margin < 0.05 => Some(Seen::Border),
            None => Some(Seen::Fill),
        }
    };
    let mut counts = [0; 5];
    for (x, y, pixel) in picture.enumerate_pixels().step_by(7) {
        let corners = [(-1.0, -1.0), (2.0, -1.0), (-1.0, 2.0), (2.0, 2.0)];
        let around = corners.map(|(dx, dy)| trace(vec2(x as f32 + dx, y as f32 + dy)));
        let Some(seen) = around[0].filter(|_| around == [around[0]; 4]) else { continue };
        let color = linear(pixel);
        let is_right = match seen {
            Seen::Background => color.abs_diff_eq(vec3(0.05, 0.1, 0.26), 0.01),
            Seen::Border => color.max_element() < 0.01,
            Seen::Fill => color == Vec3::ONE,
            Seen::Knot => color.x > color.y && color.y > color.z,
            // Where the wet ink glints, it is white.
            Seen::Ink => color.x >= color.z && color.z >= color.y,
        };
        assert!(is_right, "{seen:?} at {x}, {y} is {color}");
        counts[seen as usize] += 1;
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
    Ok(())
}
