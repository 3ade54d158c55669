//! `examples/custom_engine`.

use std::collections::HashMap;

use anyhow::Result;
use ash::vk;
use ashfx::ink::{InkStyle, Splat};
use ashfx::scratch::Brush;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use image::RgbaImage;

use crate::engine::{Engine, Material, World};
use crate::tracer::{Marks, Seen, Tracer};
use crate::vulkan::Vulkan;
use crate::{linear, showcase};

const EXTENT: vk::Extent2D = vk::Extent2D { width: 320, height: 180 };

#[test]
fn the_showcase_plays_with_no_validation_message_or_leak() -> Result<()> {
    let picture = Vulkan::run(true, |vulkan| showcase::play(vulkan, EXTENT))?;
    let count = |is: fn(Vec3) -> bool| picture.pixels().filter(|&pixel| is(linear(pixel))).count();
    let pink = count(|color| color.x > 0.3 && color.y < 0.05 && color.z > 0.08);
    let lime = count(|color| color.y > 0.3 && color.x < 0.5 * color.y && color.z < 0.03);
    assert!(pink > 50 && lime > 50, "the teams' ink covers {pink} and {lime} pixels");
    Ok(())
}

#[test]
fn every_pixel_is_lit_and_shadowed_as_a_ray_tracer_finds() -> Result<()> {
    Vulkan::run(true, |vulkan| {
        let mut engine = Engine::new(vulkan, EXTENT)?;
        let mut world = showcase::build(vulkan, &engine, 16.0 / 9.0)?;
        let marks = make_plain(&mut world)?;
        // The bones move after the ink has landed, and every frame's uniforms are used twice.
        for frame in 0..6 {
            let inked =
                world.objects.iter_mut().filter(|o| matches!(o.material, Material::Inked(_)));
            inked.for_each(|object| object.bones = showcase::curled(frame as f32 / 5.0));
            engine.render(&mut world)?;
        }
        compare(&engine.picture()?, &Tracer::new(&world, marks));
        drop(world);
        engine.close()
    })
}

/// Takes out the patterns and the gloss, which the tracer lacks, and makes one splat and one stroke.
fn make_plain(world: &mut World) -> Result<Marks> {
    let panel = &mut world.panels[0];
    (panel.jitter, panel.fill.pattern, panel.border.brush, panel.border.width) =
        (None, None, 0.0, 0.15);
    let mut marks =
        Marks { splat: (vec3(0.0, 2.3, 0.25), 0.25, Vec3::X), stroke: Default::default() };
    for object in &mut world.objects {
        object.roughness = 1.0;
        object.cut.iter_mut().flat_map(|cut| &mut cut.cap).for_each(|cap| cap.hatch = None);
        match &mut object.material {
            Material::Outline(width) => *width *= 3.0,
            Material::Inked(ink) => {
                ink.set_style(&InkStyle {
                    noise: 0.0,
                    relief: 0.0,
                    roughness: 1.0,
                    ..*ink.style()
                })?;
                let (center, radius, color) = marks.splat;
                let (inner, outer) = (radius - 0.1, radius + 0.1);
                ink.splat(
                    Mat4::IDENTITY,
                    &Splat { center, inner, outer, color, ..Splat::default() },
                )?;
            }
            Material::Pane(scratch) => {
                let place = object.world_from_object;
                let [from, to] = [-0.25, 0.25].map(|t| place.transform_point3(vec3(t, t, 0.0)));
                marks.stroke = (from, to, 0.25);
                let brush = Brush { radius: 0.25, softness: 0.0, ..Brush::default() };
                [from, to].into_iter().try_for_each(|point| scratch.rub(place, point, &brush))?;
            }
            Material::Solid | Material::Crystal(_) => {}
        }
    }
    Ok(marks)
}

fn compare(picture: &RgbaImage, tracer: &Tracer<'_>) {
    const TOLERANCE: f32 = 0.02;
    let size = vec2(EXTENT.width as f32, EXTENT.height as f32);
    let trace = |pixel: Vec2, tap| {
        let (seen, color) = tracer.trace(2.0 * pixel / size - 1.0, tap);
        (seen, color.min(Vec3::ONE))
    };
    let (mut matched, mut crystal, mut wrong) = (HashMap::new(), Vec::new(), Vec::new());
    for (x, y, pixel) in picture.enumerate_pixels() {
        let (center, actual) = (vec2(x as f32, y as f32) + 0.5, linear(pixel));
        let (seen, expected) = trace(center, Vec2::ZERO);
        if seen == Seen::Crystal {
            crystal.push(actual);
        } else if actual.abs_diff_eq(expected, TOLERANCE) {
            *matched.entry(seen).or_insert(0) += 1;
        } else {
            // At an edge, a pixel mixes what lies within a pixel of its center, and within the reach
            // of the shadow filter.
            let step = |i: u32, side: u32| {
                vec2((i % side) as f32, (i / side) as f32) * 2.0 / (side - 1) as f32 - 1.0
            };
            let near: Vec<_> =
                (0..100).map(|i| trace(center + step(i, 10), step(i % 9, 3))).collect();
            let colors = || near.iter().map(|&(_, color)| color);
            let (least, most) =
                (colors().fold(Vec3::MAX, Vec3::min), colors().fold(Vec3::MIN, Vec3::max));
            let by_crystal = near.iter().any(|&(seen, _)| seen == Seen::Crystal);
            if !by_crystal && !actual.abs_diff_eq(actual.clamp(least, most), TOLERANCE) {
                wrong.push((x, y, seen, expected, actual));
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} pixels are wrong: {:?}",
        wrong.len(),
        &wrong[..wrong.len().min(12)]
    );

    use Seen::*;
    for seen in [
        Solid,
        InShadow,
        Fill,
        Border,
        Framed,
        BurstOutline,
        Outline,
        FlatCap,
        CurvedCap,
        Ink,
        Mist,
        Wiped,
    ] {
        assert!(matched.get(&seen) > Some(&40), "too little {seen:?} shows: {matched:?}");
    }
    // An emerald: green, with shards that run from dark to bright.
    let fraction =
        |is: fn(&&Vec3) -> bool| crystal.iter().filter(is).count() as f32 / crystal.len() as f32;
    assert!(fraction(|color| color.y > color.x && color.y > color.z) > 0.9);
    assert!(fraction(|color| color.y < 0.1) > 0.05 && fraction(|color| color.y > 0.3) > 0.05);
}
