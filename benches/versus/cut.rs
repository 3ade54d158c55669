//! Plane cuts of lit objects of 5,000 triangles, open and capped.

use anyhow::Result;
use ash::vk::{self, CompareOp, CullModeFlags as Cull, StencilOp};
use ashfx::cut::{Cap, Cut, Cutter, Plane, Remove};
use ashfx::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::forward::{self, Buffers, Forward, Output, Pass, Placed};
use crate::harness::{Bench, Outcome};

/// Six objects, each halved by a plane that faces its own way, with no cap. The baseline discards.
pub fn open(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let (view, lights) = (forward::view(&screen, Vec3::Z * 10.0, Vec3::ZERO), Lights::default());
    let sphere = shapes::uv_sphere(50, 51);
    // The normals are the six ends of three axes, so some wounds face the eye and some face away.
    let turn = Quat::from_scaled_axis([(); 3].map(|()| bench.between(-2.0, 2.0)).into());
    let halves = [0, 1, 2, 3, 4, 5].map(|i| {
        let center = vec3((i % 3) as f32 * 3.4 - 3.4, (i / 3) as f32 * 3.0 - 1.5, 0.0);
        let normal = turn * Vec3::AXES[i % 3] * if i < 3 { 1.0 } else { -1.0 };
        let cut = Cut { cutter: Cutter::plane(center, normal), cap: None, ..Cut::default() };
        (Placed::new(bench, center, 2.9), cut, normal.extend(-normal.dot(center)))
    });

    let mesh = Mesh::new(&gpu, &sphere)?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
    let whole = halves.each_ref().map(|(placed, ..)| placed.object(&mesh));
    let halved =
        halves.each_ref().map(|(placed, cut, _)| Object { cut: Some(cut), ..placed.object(&mesh) });

    let (forward, ball) = (Forward::new(&gpu, screen.target())?, Buffers::new(&gpu, &sphere)?);
    let discarding = forward.pipeline(Pass { clips: 1, cull: Cull::NONE, ..Pass::LIT })?;
    bench.race_pictures(
        &screen,
        [
            // SAFETY: the harness calls each painter inside the screen's pass.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &halved) },
            // SAFETY: as above.
            &|frame, cmd| unsafe {
                halves.iter().try_for_each(|(placed, _, plane)| {
                    forward.set_scene(frame, cmd, &view, [*plane; 3])?;
                    forward.draw(cmd, &discarding, &ball, [placed]);
                    Ok(())
                })
            },
            // SAFETY: as above.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &whole) },
        ],
        0.0005,
    )
}

/// Centers of 64 balls of radius 0.5 that do not overlap. The planes, which keep what is below 0 on
/// every axis, cross 21 of them and remove 6.
fn scatter(bench: &mut Bench) -> Vec<Vec3> {
    let mut centers = Vec::new();
    while centers.len() < 64 {
        let center = Vec3::from([(); 3].map(|()| bench.between(-5.5, 1.5)));
        let wanted = match centers.len() {
            0..21 => -0.45..0.45,
            21..27 => 0.55..1.5,
            _ => -5.5..-0.55,
        };
        if wanted.contains(&center.max_element())
            && centers.iter().all(|&other| center.distance(other) > 1.05)
        {
            centers.push(center);
        }
    }
    bench.random.shuffle(&mut centers);
    centers
}

/// 64 objects in a section of three planes, whose caps all face the eye.
///
/// For each plane, the baseline counts the objects whose bounds it crosses, in one two-sided draw
/// each, and draws a cap quad. It then draws those objects with `discard`, and the whole ones without.
pub fn capped(bench: &mut Bench) -> Result<Outcome> {
    let (gpu, screen) = (bench.host.gpu().clone(), bench.screen()?);
    let (view, lights) =
        (forward::view(&screen, vec3(6.0, 4.0, 9.0), Vec3::splat(-2.2)), Lights::default());
    let sphere = shapes::uv_sphere(50, 51);
    let balls: Vec<_> =
        scatter(bench).into_iter().map(|center| Placed::new(bench, center, 1.0)).collect();
    let planes = Vec3::AXES.map(|axis| Plane { point: Vec3::ZERO, normal: -axis });
    let cut = Cut {
        cutter: Cutter::Planes { planes: planes.into(), remove: Remove::Any },
        ..Cut::default()
    };

    let mesh = Mesh::new(&gpu, &sphere)?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
    let whole: Vec<_> = balls.iter().map(|placed| placed.object(&mesh)).collect();
    let sectioned: Vec<_> =
        whole.iter().map(|object| Object { cut: Some(&cut), ..*object }).collect();

    let forward = Forward::new(&gpu, screen.target())?;
    let (ball, quad) = (Buffers::new(&gpu, &sphere)?, Buffers::new(&gpu, &shapes::quad(1))?);
    let discarding = forward.pipeline(Pass { clips: 0b111, ..Pass::LIT })?;
    let plain = forward.pipeline(Pass::LIT)?;
    let reach = |ball: &Placed| ball.transform.w_axis.truncate() + 0.5;
    let kept = || balls.iter().filter(|ball| reach(ball).max_element() < 1.0);
    let sections = (0..3).map(|axis| {
        let count = Pass {
            output: Output::Nothing,
            clips: 1 << axis,
            cull: Cull::NONE,
            depth: [false; 2],
            stencil: Some((CompareOp::ALWAYS, 0, StencilOp::INCREMENT_AND_WRAP)),
        };
        let inside = Some((CompareOp::NOT_EQUAL, 0, StencilOp::KEEP));
        let pipelines =
            [forward.pipeline(count)?, forward.pipeline(Pass { stencil: inside, ..Pass::LIT })?];
        // The quad ends at the other planes, so it need not discard, and its stencil test is early.
        let (normal, size) = (Vec3::AXES[axis], 6.0);
        let turn = Quat::from_rotation_arc(Vec3::Z, normal);
        let transform = Mat4::from_scale_rotation_translation(
            Vec3::splat(size),
            turn,
            (normal - 1.0) * size / 2.0,
        );
        Ok((
            pipelines,
            Placed { transform, material: Material::new(Shading::Lit, Cap::default().color) },
        ))
    });
    let sections = sections.collect::<Result<Vec<_>>>()?;
    let stencil = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::STENCIL);
    let everywhere = vk::ClearRect::default().rect(screen.extent().into()).layer_count(1);

    bench.race_pictures(
        &screen,
        [
            // SAFETY: the harness calls each painter inside the screen's pass.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &sectioned) },
            // SAFETY: as above.
            &|frame, cmd| unsafe {
                forward.set_scene(frame, cmd, &view, [-Vec4::X, -Vec4::Y, -Vec4::Z])?;
                for (axis, ([count, cap], face)) in sections.iter().enumerate() {
                    forward.draw(cmd, count, &ball, kept().filter(|ball| reach(ball)[axis] > 0.0));
                    forward.draw(cmd, cap, &quad, [face]);
                    gpu.device().cmd_clear_attachments(cmd, &[stencil], &[everywhere]);
                }
                let is_crossed = |ball: &&Placed| reach(ball).max_element() > 0.0;
                forward.draw(cmd, &plain, &ball, kept().filter(|ball| !is_crossed(ball)));
                forward.draw(cmd, &discarding, &ball, kept().filter(is_crossed));
                Ok(())
            },
            // SAFETY: as above.
            &|frame, cmd| unsafe { surfaces.draw(frame, cmd, &view, &lights, &[], &whole) },
        ],
        0.0005,
    )
}
