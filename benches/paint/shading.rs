//! A picture that one lit quad fills, plain and under each layer.

use anyhow::Result;
use ashfx::View;
use ashfx::glam::camera::rh::{proj::vulkan, view};
use ashfx::glam::{Mat4, Vec3, Vec4};
use ashfx::gpu::DepthOrder;
use ashfx::host::{Screen, ScreenDesc};
use ashfx::ink::{Ink, InkDesc, InkStorage, Splat};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::Bench;

const I: Mat4 = Mat4::IDENTITY;

pub fn jobs(bench: &mut Bench, size: u32) -> Result<()> {
    let (gpu, side) = (bench.host.gpu().clone(), (200_000 * size).isqrt());
    let desc = ScreenDesc { size: [side; 2], samples: 1, depth: DepthOrder::Normal };
    let screen = Screen::new(&gpu, &desc)?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::WorldFirst) }?;
    let view = View::new(
        view::look_at_mat4(Vec3::Z, Vec3::ZERO, Vec3::Y),
        vulkan::perspective(0.9, 1.0, 0.1, 10.0),
        screen.extent(),
    );

    let quad = shapes::quad(16);
    let ink = |storage| Ink::new(&gpu, &quad, &InkDesc { storage, ..InkDesc::default() });
    let [mut atlas, mut vertex] = [ink(InkStorage::Atlas)?, ink(InkStorage::Vertex)?];
    let mut cover = Scratch::new(&gpu, &quad, &ScratchDesc::default())?;
    for center in [Vec3::new(-0.2, 0.2, 0.0), Vec3::new(0.2, -0.2, 0.0)] {
        let splat = Splat { center, inner: 0.1, outer: 0.5, ..Splat::default() };
        atlas.splat(I, &splat).and(vertex.splat(I, &splat))?;
        cover.rub(I, center, &Brush { radius: 0.1, ..Brush::default() })?;
    }
    let (mesh, material) = (Mesh::new(&gpu, &quad)?, Material::new(Shading::Lit, Vec3::splat(0.5)));
    // SAFETY: the host is recording `cmd`, and submits it.
    bench.host.submit(|frame, cmd| unsafe {
        frame.prepare(cmd, &mut [&mut atlas, &mut vertex, &mut cover])
    })?;

    let plain = Object::new(&mesh, &material, I);
    for (job, object) in [
        ("plain", plain),
        ("ink in an atlas", Object { ink: Some(&atlas), ..plain }),
        ("ink on vertices", Object { ink: Some(&vertex), ..plain }),
        ("a cover", Object { scratch: Some(&cover), ..plain }),
    ] {
        // SAFETY: the host is recording `cmd`, and submits it.
        bench.time(job, 11, |host| unsafe {
            host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [])?;
                let _pass = screen.begin(cmd, Vec4::W);
                surfaces.draw(frame, cmd, &view, &Lights::default(), &[], &[object])
            })
        })?;
    }
    Ok(())
}
