//! A scene with all five effects, and one second of its life.

use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use ash::vk;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter, Hatch};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::mesh::{Geometry, Pose, Ray, shapes};
use ashfx::panel::{Border, Fill, Jitter, Panel, Pattern, SpeedLines};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use glam::camera::rh::{proj, view};
use glam::{EulerRot, Mat4, Quat, Vec3, vec3};
use image::RgbaImage;

use crate::engine::{BONES, Engine, Light, Material, Mesh, Object, World};
use crate::vulkan::Vulkan;

const FRAMES: u32 = 12;
const INK_BLACK: Vec3 = Vec3::splat(0.008);
const TENTACLE_HEIGHT: f32 = 3.4;

/// Plays the scene, and returns its last frame.
pub fn play(vulkan: &Vulkan, extent: vk::Extent2D) -> Result<RgbaImage> {
    let mut engine = Engine::new(vulkan, extent)?;
    let mut world = build(vulkan, &engine, extent.width as f32 / extent.height as f32)?;
    for frame in 0..FRAMES {
        animate(&mut world, frame as f32 / (FRAMES - 1) as f32)?;
        engine.render(&mut world)?;
    }
    let picture = engine.picture()?;
    drop(world);
    engine.close()?;
    Ok(picture)
}

/// Makes the scene.
pub fn build(vulkan: &Vulkan, engine: &Engine<'_>, aspect: f32) -> Result<World> {
    let mesh = |geometry: Geometry| Mesh::new(vulkan, &geometry);
    let (cube, ball, knot) =
        (mesh(shapes::cube())?, mesh(shapes::sphere())?, mesh(shapes::knot())?);
    let object = |mesh: &Mesh, material, color, world_from_object| -> Result<Object> {
        Ok(Object { color, world_from_object, ..engine.object(mesh.clone(), material)? })
    };
    let solid = |mesh, color, place| object(mesh, Material::Solid, color, place);

    // A room, whose wall stands between the panel and most of its content.
    let mut objects = vec![
        solid(
            &cube,
            vec3(0.42, 0.36, 0.33),
            placed([0.0, -0.5, 3.0], [18.0, 1.0, 10.0], [0.0; 3]),
        )?,
        solid(&cube, vec3(0.05, 0.1, 0.26), placed([0.0, 3.0, -1.4], [18.0, 6.0, 0.2], [0.0; 3]))?,
    ];

    // Panel: each piece of content is a solid and its hull, whose shaders know of no panel.
    for (mesh, color, size, at, turn) in [
        (&knot, vec3(0.85, 0.04, 0.03), 2.2, [-0.85, 2.3, -0.55], [-0.35, -0.75, 0.3]),
        (&ball, vec3(0.05, 0.45, 0.8), 1.5, [-4.1, 1.1, -3.5], [0.0; 3]),
        (&ball, vec3(0.95, 0.95, 0.9), 0.6, [-3.2, 3.0, -2.6], [0.0; 3]),
    ] {
        let place = placed(at, [size; 3], turn);
        let hull = object(mesh, Material::Outline(0.035 / size), INK_BLACK, place)?;
        objects.push(Object { panel: Some(0), roughness: 0.35, ..solid(mesh, color, place)? });
        objects.push(Object { panel: Some(0), ..hull });
    }

    // Cut: a ring in section, and a block with a bite out of it.
    let hatch = Hatch { spacing: 0.06, color: vec3(0.25, 0.02, 0.01), ..Hatch::default() };
    let section = Cut {
        cutter: Cutter::plane(vec3(-2.7, 0.3, 1.7), vec3(-0.2, -0.5, -1.0)),
        cap: Some(Cap { color: vec3(1.0, 0.35, 0.05), hatch: Some(hatch), ..Cap::default() }),
        ..Cut::default()
    };
    let ring = placed([-2.7, 0.3, 1.5], [2.0; 3], [0.0; 3]);
    let ring = object(&mesh(shapes::torus())?, Material::Solid, vec3(0.6, 0.65, 0.7), ring)?;
    objects.push(Object { cut: Some(section), roughness: 0.4, ..ring });
    let bite = Cut {
        cutter: Cutter::Sphere { center: vec3(-0.55, 0.8, 2.35), radius: 0.55 },
        ..Cut::default()
    };
    let block =
        solid(&cube, vec3(0.04, 0.5, 0.45), placed([-0.6, 0.4, 1.8], [0.8; 3], [0.0, 0.7, 0.0]))?;
    objects.push(Object { cut: Some(bite), ..block });

    // Crystal.
    let gem = placed([0.95, 0.42, 2.6], [1.1; 3], [0.6, 0.2, -0.5]);
    objects.push(object(
        &mesh(shapes::gem())?,
        Material::Crystal(Crystal::emerald()),
        Vec3::ONE,
        gem,
    )?);

    // Ink, on a mesh with bones and no UVs.
    let tentacle = tentacle()?;
    let ink =
        Ink::new(engine.gpu(), &tentacle, &InkDesc { resolution: 512, ..InkDesc::default() })?;
    let tentacle = Mesh::inked(vulkan, &tentacle, &ink)?;
    let root = Mat4::from_translation(vec3(1.5, -0.1, -0.2));
    objects.push(object(&tentacle, Material::Inked(ink.into()), vec3(0.85, 0.8, 0.72), root)?);

    // Scratch: a pane in its stand, with a prize behind it.
    let (prize, stand) = ([3.4, 0.68, 0.3], [3.05, 0.05, 1.3]);
    objects.push(solid(&knot, vec3(1.0, 0.6, 0.05), placed(prize, [1.4; 3], [0.0, -0.4, 0.0]))?);
    objects.push(solid(
        &cube,
        Vec3::splat(0.03),
        placed(stand, [1.7, 0.1, 0.2], [0.0, -0.35, 0.0]),
    )?);
    let (quad, scale) = (shapes::quad(1), vec3(1.5, 1.7, 1.0));
    let desc = ScratchDesc { resolution: 512, scale, through: true, ..ScratchDesc::default() };
    let mist = Material::Pane(Scratch::new(engine.gpu(), &quad, &desc)?.into());
    let pane = placed([3.05, 0.95, 1.3], scale.into(), [0.0, -0.35, 0.0]);
    objects.push(object(&mesh(quad)?, mist, vec3(0.5, 0.62, 0.72), pane)?);

    Ok(World {
        view_from_world: view::look_at_mat4(vec3(0.0, 2.7, 9.0), vec3(0.0, 1.45, 0.0), Vec3::Y),
        clip_from_view: proj::vulkan::perspective_infinite_reverse(0.59, aspect, 0.1),
        light: Light {
            to_sun: vec3(-0.45, 0.7, 0.6).normalize(),
            sun: vec3(0.85, 0.78, 0.66),
            sky: vec3(0.36, 0.4, 0.52),
            ground: vec3(0.26, 0.22, 0.22),
        },
        panels: vec![panel()],
        objects,
    })
}

/// Moves the scene on to `time`, which runs from 0 to 1.
pub fn animate(world: &mut World, time: f32) -> Result<()> {
    world.panels[0].time = time.into();
    for Object { mesh, material, world_from_object, bones, .. } in &mut world.objects {
        match material {
            Material::Inked(ink) => {
                *bones = curled(time);
                // The engine's vertex shader skins what is drawn. The pose lets shots meet the same shape.
                let pose = Pose::skinned(&mesh.geometry, bones, &[])?;
                ink.set_pose(Some(&pose))?;
                let (height, team) = (0.1 + 0.85 * time, (time * 11.0).round() as u8 % 2);
                let bone = bones[(height * (BONES - 1) as f32).round() as usize];
                let aim = (*world_from_object * bone)
                    .transform_point3(Vec3::Y * height * TENTACLE_HEIGHT);
                let direction = Quat::from_rotation_y(1.1 * (29.0 * time).sin()) * Vec3::NEG_Z;
                let shot = Ray { origin: aim - 5.0 * direction, direction };
                let Some(hit) = pose.pick(*world_from_object, shot) else { continue };
                let color = [vec3(1.0, 0.0, 0.22), vec3(0.35, 0.9, 0.0)][usize::from(team)];
                let (center, outer) = (hit.point, 0.25 + 0.7 * girth(height));
                let splat = Splat { center, inner: 0.1, outer, color, team, ..Splat::default() };
                ink.splat(*world_from_object, &splat)?;
            }
            Material::Pane(scratch) => {
                let side = (time * 5.5 * TAU).cos();
                let point = vec3(0.36 * side, 0.28 - 0.6 * time + 0.06 * side, 0.0);
                let brush = Brush { radius: 0.075, softness: 0.3, ..Brush::default() };
                scratch.rub(
                    *world_from_object,
                    world_from_object.transform_point3(point),
                    &brush,
                )?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn panel() -> Panel {
    let lines = SpeedLines {
        color: vec3(0.9, 0.2, 0.01),
        focus: [0.7, 0.45].into(),
        ..SpeedLines::default()
    };
    Panel {
        corners: [(-3.9, 0.85), (-0.7, 1.0), (-0.95, 3.5), (-4.05, 3.65)]
            .map(|(x, y)| vec3(x, y, -1.0))
            .into(),
        border: Border { width: 0.07, color: INK_BLACK, brush: 0.45 },
        fill: Fill {
            color: vec3(1.0, 0.75, 0.06),
            pattern: Some(Pattern::SpeedLines(lines)),
            texture: None,
        },
        jitter: Some(Jitter::default()),
        ..Panel::default()
    }
}

/// The tentacle's radius at a fraction of its height.
fn girth(height: f32) -> f32 {
    (0.5 - 0.36 * height) * (1.0 - (2.0 * height - 1.0).powi(16)).max(0.0).sqrt()
}

fn tentacle() -> Result<Geometry> {
    let mut desc = shapes::uv_sphere(40, 72).to_desc();
    for position in &mut desc.positions {
        let height = position.y + 0.5;
        let outward = position.with_y(0.0).normalize_or_zero();
        *position = outward * girth(height) + Vec3::Y * height * TENTACLE_HEIGHT;
    }
    (desc.normals, desc.uvs) = (None, None);
    Mesh::rigged(&Geometry::new(desc)?)
}

/// The tentacle's bones. Each turns about its own joint, and carries the bones above it.
pub fn curled(time: f32) -> [Mat4; BONES] {
    let mut pose = Mat4::IDENTITY;
    std::array::from_fn(|bone| {
        let along = bone as f32 / (BONES - 1) as f32;
        let joint = Mat4::from_translation(Vec3::Y * along * TENTACLE_HEIGHT);
        let bend = 0.75 * along.sqrt() * (6.0 * along + FRAC_PI_2 * time).sin();
        pose *= joint * Mat4::from_rotation_z(bend) * joint.inverse();
        pose
    })
}

fn placed(position: [f32; 3], size: [f32; 3], [x, y, z]: [f32; 3]) -> Mat4 {
    let turn = Quat::from_euler(EulerRot::ZYX, z, y, x);
    Mat4::from_scale_rotation_translation(size.into(), turn, position.into())
}
