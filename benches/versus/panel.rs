//! A page of 4 panels with 64 lit objects of 5,000 triangles. A quarter of them cross the plane, a
//! quarter are hidden, and the rest lie behind their frames.
//!
//! The baseline draws each object twice: what is in front of the plane into stencil, then color.

use anyhow::Result;
use ash::vk::{CompareOp, StencilOp};
use ashfx::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::panel::Panel;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::forward::{self, Buffers, Forward, Output, Pass, Placed};
use crate::harness::{Bench, Outcome};

const EYE: Vec3 = vec3(0.0, 0.0, 10.0);
const FRAME: Vec2 = vec2(5.0, 2.7);
const CENTERS: [Vec2; 4] = [vec2(-2.6, 1.45), vec2(2.6, 1.45), vec2(-2.6, -1.45), vec2(2.6, -1.45)];
const SIZE: f32 = 0.9;

/// The point at depth `z` that is seen at `on_page`.
fn seen_at(on_page: Vec2, z: f32) -> Vec3 {
    (on_page * (EYE.z - z) / EYE.z).extend(z)
}

fn content(bench: &mut Bench, panel: usize) -> Vec<Placed> {
    let place = |index| {
        let within = vec2(bench.between(-0.5, 0.5), bench.between(-0.5, 0.5)) * FRAME;
        let center = match index % 4 {
            0 => seen_at(CENTERS[panel] + within, bench.between(-0.3, 0.3)),
            // Behind the frame that is opposite its own.
            1 => seen_at(CENTERS[3 - panel] + within * 0.6, bench.between(-3.0, -1.0)),
            _ => seen_at(CENTERS[panel] + within, bench.between(-3.0, -1.0)),
        };
        Placed::new(bench, center, SIZE)
    };
    (0..16).map(place).collect()
}

fn rectangle(center: Vec3, size: Vec2, color: Vec3) -> Placed {
    let transform = Mat4::from_scale_rotation_translation(size.extend(1.0), Quat::IDENTITY, center);
    Placed { transform, material: Material::new(Shading::Unlit, color) }
}

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let (view, lights) = (forward::view(&screen, EYE, Vec3::ZERO), Lights::default());
    let sphere = shapes::uv_sphere(50, 51);
    let contents = [0, 1, 2, 3].map(|panel| content(bench, panel));
    let panels = CENTERS.map(|center| Panel {
        world_from_panel: rectangle(center.extend(0.0), FRAME / 2.0, Vec3::ZERO).transform,
        ..Panel::default()
    });

    let mesh = Mesh::new(&gpu, &sphere)?;
    // Like the baseline, this has no world in the depth buffer before the panels.
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::PanelsFirst) }?;
    let plain: Vec<_> = contents.iter().flatten().map(|placed| placed.object(&mesh)).collect();
    let framed: Vec<_> = plain
        .iter()
        .enumerate()
        .map(|(i, object)| Object { panel: Some(i / 16), ..*object })
        .collect();

    let forward = Forward::new(&gpu, screen.target())?;
    let (ball, quad) = (Buffers::new(&gpu, &sphere)?, Buffers::new(&gpu, &shapes::quad(1))?);
    let border_pipeline = forward.pipeline(Pass { output: Output::Unlit, ..Pass::LIT })?;
    let frames = (0..4).map(|index| {
        let (center, Panel { border, fill, .. }) = (CENTERS[index], &panels[index]);
        let id = index as u32 + 1;
        let mark = Some((CompareOp::ALWAYS, id, StencilOp::REPLACE));
        let pipelines = [
            forward.pipeline(Pass {
                output: Output::Unlit,
                depth: [true, false],
                stencil: mark,
                ..Pass::LIT
            })?,
            forward.pipeline(Pass {
                output: Output::Nothing,
                clips: 1,
                depth: [false; 2],
                stencil: mark,
                ..Pass::LIT
            })?,
            forward.pipeline(Pass {
                stencil: Some((CompareOp::EQUAL, id, StencilOp::KEEP)),
                ..Pass::LIT
            })?,
        ];
        let sides = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|side| {
            let size = Vec2::select(side.cmpeq(Vec2::ZERO), FRAME, Vec2::splat(border.width));
            rectangle(
                (center + side * (FRAME - border.width) / 2.0).extend(0.0),
                size,
                border.color,
            )
        });
        Ok((pipelines, rectangle(center.extend(0.0), FRAME, fill.color), sides))
    });
    let frames = frames.collect::<Result<Vec<_>>>()?;

    bench.race_pictures(
        &screen,
        [
            // SAFETY: the harness calls each painter inside the screen's pass.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &panels, &framed) },
            // SAFETY: as above.
            &|frame, cmd| unsafe {
                forward.set_scene(frame, cmd, &view, [Vec4::Z; 3])?;
                for (([open, mark, color], fill, sides), content) in frames.iter().zip(&contents) {
                    forward.draw(cmd, open, &quad, [fill]);
                    forward.draw(cmd, &border_pipeline, &quad, sides);
                    forward.draw(cmd, mark, &ball, content);
                    forward.draw(cmd, color, &ball, content);
                }
                Ok(())
            },
            // SAFETY: as above.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &plain) },
        ],
        // The baseline's border is not anti-aliased.
        0.007,
    )
}
