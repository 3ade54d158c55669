//! The five effects on one object, in every combination.

#[path = "common/mod.rs"]
pub mod common;

use ashfx::crystal::{Crystal, ShardTables};
use ashfx::cut::{Cut, Cutter};
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Vec3, Vec4, vec3};
use ashfx::gpu::DepthOrder;
use ashfx::host::{Host, Screen, ScreenDesc};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::light::Lights;
use ashfx::mask::Mode;
use ashfx::mesh::shapes;
use ashfx::panel::{Border, Fill, Panel};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use ashfx::{Result, View};

const PANEL: usize = 1;
const CUT: usize = 2;
const INK: usize = 4;
const SCRATCH: usize = 8;
const CRYSTAL: usize = 16;

/// The picture of a ball with each set of effects, by its bits. If they are `active` they change it;
/// otherwise the panel is invisible and behind it, the cutter misses, and nothing is painted.
fn pictures(host: &mut Host, samples: u32, active: bool) -> Result<Vec<Vec<u8>>> {
    let gpu = host.gpu().clone();
    let screen =
        Screen::new(&gpu, &ScreenDesc { size: [96, 96], samples, depth: DepthOrder::Normal })?;
    // SAFETY: the target is the screen's.
    let surfaces = unsafe { Surfaces::new(&gpu, screen.target(), Mode::default()) }?;
    let placement = look_at_mat4(vec3(0.3, 0.4, 2.0), Vec3::ZERO, Vec3::Y);
    let view = View::new(placement, vulkan::perspective(0.7, 1.0, 0.1, 10.0), screen.extent());

    let mut ink = Ink::new(
        &gpu,
        &shapes::uv_sphere(16, 12),
        &InkDesc { resolution: 128, ..InkDesc::default() },
    )?;
    let mut scratch = Scratch::new(
        &gpu,
        ink.geometry(),
        &ScratchDesc { resolution: 64, ..ScratchDesc::default() },
    )?;
    let mesh = Mesh::new(&gpu, ink.geometry())?;
    let mut panel = Panel {
        world_from_panel: Mat4::from_translation(vec3(-0.8, 0.0, if active { 0.3 } else { -0.6 })),
        border: Border { width: 0.0, ..Border::default() },
        fill: Fill { color: Vec3::ZERO, ..Fill::default() },
        ..Panel::default()
    };
    let cut = Cut {
        cutter: Cutter::axis(Vec3::NEG_Y, if active { -0.3 } else { -0.7 }),
        ..Cut::default()
    };
    if active {
        panel.fill.color = Vec3::splat(0.2);
        ink.splat(
            Mat4::IDENTITY,
            &Splat { center: vec3(-0.2, 0.0, 0.45), inner: 0.1, outer: 0.2, ..Splat::default() },
        )?;
        scratch.rub(
            Mat4::IDENTITY,
            vec3(0.05, -0.2, 0.45),
            &Brush { radius: 0.1, ..Brush::default() },
        )?;
        scratch.release(0);
    }

    // Every picture of the crystal is then shaded in the same way, from the first frame on.
    ShardTables::of(&gpu)?.request(&Crystal::default());

    // A cover's back faces are drawn, since they show through its holes, and a plain ball's are culled.
    // Along the outline, SwiftShader lets back faces win the depth test: it rounds corners to a 16th of
    // a pixel, and takes each sample's depth as if it were mirrored within its pixel. There, the
    // ball is a cut-out with no holes, so that it draws its back faces with every effect.
    let shows_backs = host.info().name.contains("SwiftShader");

    let draw = |effects: usize| {
        let has = |effect: usize| effects & effect != 0;
        let shading =
            if has(CRYSTAL) { Shading::Crystal(Crystal::default()) } else { Shading::Lit };
        let mut material = Material::new(shading, vec3(0.2, 0.7, 0.4));
        material.front.alpha_cutoff = if shows_backs { 0.5 } else { 0.0 };
        // SAFETY: the host is recording `cmd`, and submits it before the screen is read.
        unsafe {
            host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [&mut ink, &mut scratch])?;
                let object = Object {
                    panel: has(PANEL).then_some(0),
                    cut: has(CUT).then_some(&cut),
                    ink: has(INK).then_some(&ink),
                    scratch: has(SCRATCH).then_some(&scratch),
                    ..Object::new(&mesh, &material, Mat4::IDENTITY)
                };
                let (_pass, panels) = (screen.begin(cmd, Vec4::W), std::slice::from_ref(&panel));
                surfaces.draw(
                    frame,
                    cmd,
                    &view,
                    &Lights::default(),
                    &panels[..effects & PANEL],
                    &[object],
                )
            })?;
            screen.read(host)
        }
    };
    (0..32).map(draw).collect()
}

fn differing_pixels(a: &[u8], b: &[u8]) -> usize {
    a.chunks(4)
        .zip(b.chunks(4))
        .filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 1))
        .count()
}

#[test]
fn each_effect_shows_in_every_combination() {
    let pictures = common::with_host(|host| pictures(host, 4, true));
    for (effects, picture) in pictures.iter().enumerate() {
        for effect in [PANEL, CUT, INK, SCRATCH, CRYSTAL] {
            let changed = differing_pixels(picture, &pictures[effects ^ effect]);
            assert!(changed > 80, "{effect:05b} changes {changed} pixels of {effects:05b}");
        }
    }
}

#[test]
fn neutral_effects_leave_the_picture_unchanged() {
    for samples in [1, 4] {
        let pictures = common::with_host(|host| pictures(host, samples, false));
        for (effects, picture) in pictures.iter().enumerate() {
            assert_eq!(differing_pixels(picture, &pictures[effects & CRYSTAL]), 0, "{effects:05b}");
        }
    }
}
