//! Ink and a scratch cover together, through the built-in material.

use ashfx::View;
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Vec3, Vec4, vec3};
use ashfx::gpu::DepthOrder;
use ashfx::host::{CommandCounts, HostDesc, Screen, ScreenDesc};
use ashfx::ink::{Ink, InkDesc, Level, LevelDesc, MemberDesc};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::common::{with_host, with_host_from};
use crate::{blue, red};

#[test]
fn two_atlases_on_one_mesh_leave_no_stray_sample_on_silhouettes() {
    with_host(|host| {
        let (gpu, identity) = (host.gpu().clone(), Mat4::IDENTITY);
        let mut ink =
            Ink::new(&gpu, &shapes::knot(), &InkDesc { resolution: 512, ..Default::default() })?;
        let desc = ScratchDesc {
            mapping: ScratchMapping::Atlas,
            resolution: 300,
            through: true,
            ..Default::default()
        };
        let mut scratch = Scratch::new(&gpu, ink.geometry(), &desc)?;
        let mesh = Mesh::new(&gpu, scratch.geometry())?;
        let screen = Screen::new(
            &gpu,
            &ScreenDesc { size: [96; 2], samples: 4, depth: DepthOrder::Normal },
        )?;
        // SAFETY: the target is the screen's.
        let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
        let projection = vulkan::perspective(1.0, 1.0, 0.1, 10.0);
        let view = View::new(
            look_at_mat4(vec3(0.5, 0.4, 0.9), Vec3::ZERO, Vec3::Y),
            projection,
            screen.extent(),
        );
        let material = Material::new(Shading::Unlit, Vec3::Y);

        // The greatest red and green in the picture: ink, and bare surface.
        let mut greatest = |ink: &mut Ink, scratch: &mut Scratch| {
            // SAFETY: the host is recording `cmd`, and submits it; then the screen has been drawn.
            let rgba = unsafe {
                host.submit(|frame, cmd| {
                    frame.prepare(cmd, &mut [&mut *ink, &mut *scratch])?;
                    let object = Object {
                        ink: Some(ink),
                        scratch: Some(scratch),
                        ..Object::new(&mesh, &material, identity)
                    };
                    let _pass = screen.begin(cmd, Vec4::W);
                    surfaces.draw(frame, cmd, &view, &Lights::default(), &[], &[object])
                })?;
                screen.read(host)?
            };
            Ok::<_, ashfx::Error>(
                [0, 1].map(|channel| rgba.iter().skip(channel).step_by(4).copied().max()),
            )
        };
        ink.splat(identity, &red(Vec3::ZERO, 2.0))?;
        assert_eq!(greatest(&mut ink, &mut scratch)?, [Some(255), Some(0)]);
        scratch.rub(identity, Vec3::ZERO, &Brush { radius: 2.0, ..Default::default() })?;
        assert_eq!(greatest(&mut ink, &mut scratch)?, [Some(0), Some(0)]);
        Ok(())
    });
}

#[test]
fn like_members_of_a_level_are_drawn_together_each_with_its_own_ink() {
    let center = |id: u64| vec3((id % 10) as f32 - 4.5, 4.5 - (id / 10) as f32, 0.0);
    let place = |id| Mat4::from_translation(center(id));
    with_host_from(HostDesc { count_commands: true, ..Default::default() }, |host| {
        let (gpu, quad) = (host.gpu().clone(), shapes::quad(1));
        let mut level = Level::new(
            &gpu,
            &LevelDesc { density: 8.0, resolution: 128, layers: 8, ..Default::default() },
        )?;
        for id in 0..100 {
            level.add(&MemberDesc::new(id, &quad, place(id)))?;
            level.splat_member(
                id,
                &if id % 3 == 0 { red(center(id), 9.0) } else { blue(center(id), 9.0) },
            )?;
        }
        let mesh = Mesh::new(&gpu, level.member(0).unwrap().geometry())?;
        let screen = Screen::new(
            &gpu,
            &ScreenDesc { size: [50; 2], samples: 4, depth: DepthOrder::Normal },
        )?;
        // SAFETY: the target is the screen's.
        let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
        let projection = vulkan::orthographic(-5.0, 5.0, -5.0, 5.0, 0.1, 10.0);
        let view =
            View::new(look_at_mat4(Vec3::Z, Vec3::ZERO, Vec3::Y), projection, screen.extent());
        let material = Material::new(Shading::Unlit, Vec3::Y);
        CommandCounts::take();
        // SAFETY: the host is recording `cmd`, and submits it; then the screen has been drawn.
        let rgba = unsafe {
            host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [&mut level])?;
                let object = |id| Object {
                    member: level.member(id),
                    ..Object::new(&mesh, &material, place(id))
                };
                let objects: Vec<_> = (0..100).map(object).collect();
                let _pass = screen.begin(cmd, Vec4::W);
                surfaces.draw(frame, cmd, &view, &Lights::default(), &[], &objects)
            })?;
            screen.read(host)?
        };
        assert_eq!(CommandCounts::take().draws, 2);
        for (index, pixel) in rgba.chunks(4).enumerate() {
            let id = index / 250 * 10 + index % 50 / 5;
            let lit = pixel[..3].iter().map(|&channel| channel > 0);
            assert!(lit.eq([id % 3 == 0, false, id % 3 != 0]), "member {id} shows {pixel:?}");
        }
        Ok(())
    });
}
