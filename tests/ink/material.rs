//! Ink and a scratch cover together, through the built-in material.

use ashfx::View;
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Vec3, Vec4, vec3};
use ashfx::gpu::DepthOrder;
use ashfx::host::{Screen, ScreenDesc};
use ashfx::ink::{Ink, InkDesc};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::common::with_host;
use crate::red;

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
