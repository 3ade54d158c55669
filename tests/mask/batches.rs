//! Like objects are drawn together: with few commands, and to the same picture as one by one.

use ash::vk;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter, Edge, Hatch, Plane, Remove};
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use ashfx::gpu::{
    Buffer, DepthOrder, Frame, GraphicsDesc, MemoryLocation, Pipeline, PipelineLayout, Texture,
    TextureDesc,
};
use ashfx::host::{CommandCounts, Host, HostDesc, Screen, ScreenDesc};
use ashfx::light::Lights;
use ashfx::mask::{Item, Masks, Mode, Phase, Role};
use ashfx::mesh::shapes;
use ashfx::panel::Panel;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use ashfx::{Result, View};

use crate::common::with_host_from;
use crate::spirv;

const SIDE: usize = 14;
const EYE: Vec3 = vec3(9.0, 24.0, 26.0);

struct Rig<'a> {
    host: &'a mut Host,
    screen: Screen,
    surfaces: Surfaces,
}

fn with_rig(samples: u32, test: impl FnOnce(&mut Rig<'_>) -> Result<()>) {
    with_host_from(HostDesc { count_commands: true, ..HostDesc::default() }, |host| {
        let desc = ScreenDesc { size: [400, 300], samples, depth: DepthOrder::Normal };
        let screen = Screen::new(host.gpu(), &desc)?;
        // SAFETY: the target is the screen's.
        let surfaces = unsafe { Surfaces::new(host.gpu(), screen.target(), Mode::default()) }?;
        test(&mut Rig { host, screen, surfaces })
    });
}

impl Rig<'_> {
    fn view(&self, eye: Vec3) -> View {
        let lens = vulkan::perspective(0.7, 4.0 / 3.0, 0.5, 200.0);
        View::new(look_at_mat4(eye, Vec3::ZERO, Vec3::Y), lens, self.screen.extent())
    }

    fn draw(
        &mut self,
        eye: Vec3,
        panels: &[Panel],
        objects: &[Object<'_>],
    ) -> Result<(Vec<u8>, CommandCounts)> {
        let (view, lights) = (self.view(eye), Lights::default());
        // SAFETY: the host records `cmd`, and submits it before the screen is read.
        unsafe {
            let counts = self.host.submit(|frame, cmd| {
                frame.prepare(cmd, &mut [])?;
                let _pass = self.screen.begin(cmd, Vec4::W);
                CommandCounts::take();
                self.surfaces.draw(frame, cmd, &view, &lights, panels, objects)?;
                Ok(CommandCounts::take())
            })?;
            Ok((self.screen.read(self.host)?, counts))
        }
    }
}

/// The middles of 196 cubes on the ground.
fn grid() -> impl Iterator<Item = Vec3> {
    (0..SIDE * SIDE).map(|i| 1.5 * vec3((i % SIDE) as f32 - 6.5, 0.0, (i / SIDE) as f32 - 6.5))
}

/// A material for each cube, with a color of its own.
fn materials(shading: impl Fn(f32) -> Shading) -> Vec<Material> {
    grid().map(|at| Material::new(shading(at.x), (at / 20.0 + 0.5).with_y(0.4))).collect()
}

fn cubes<'a>(mesh: &'a Mesh, materials: &'a [Material], cut: Option<&'a Cut>) -> Vec<Object<'a>> {
    let cube =
        |(at, material)| Object { cut, ..Object::new(mesh, material, Mat4::from_translation(at)) };
    grid().zip(materials).map(cube).collect()
}

#[test]
fn plain_and_crystal_cubes_take_a_few_draws() {
    with_rig(1, |rig| {
        let mesh = Mesh::new(rig.host.gpu(), &shapes::cube())?;
        let lit = materials(|_| Shading::Lit);
        let (_, plain) = rig.draw(EYE, &[], &cubes(&mesh, &lit, None))?;
        assert_eq!((plain.draws, plain.binds), (2, 1));
        let stones =
            materials(|x| Shading::Crystal(Crystal { strength: 12.0 + x, ..Crystal::default() }));
        let (_, crystal) = rig.draw(EYE, &[], &cubes(&mesh, &stones, None))?;
        assert_eq!((crystal.draws, crystal.binds), (4, 1));
        Ok(())
    });
}

#[test]
fn a_crystal_looks_the_same_whatever_shares_its_draw() {
    with_rig(1, |rig| {
        let mesh = Mesh::new(rig.host.gpu(), &shapes::cube())?;
        let stone = |crystal| Material::new(Shading::Crystal(crystal), Vec3::ONE);
        let at = |material, x| Object::new(&mesh, material, Mat4::from_translation(Vec3::X * x));
        let (eye, first) = (vec3(0.0, 1.5, 4.0), stone(Crystal::default()));
        let tinted = stone(Crystal { tint: vec3(1.0, 0.2, 0.1), ..Crystal::default() });
        let denser = stone(Crystal { ior: 1.2, strength: 6.0, ..Crystal::default() });
        for second in [&tinted, &denser] {
            let pair = [at(&first, -1.0), at(second, 1.0)];
            rig.surfaces.warm(&Lights::default(), &[], &pair)?;
            let (together, counts) = rig.draw(eye, &[], &pair)?;
            assert_eq!(counts.draws, 1);
            let ((left, _), (right, _)) =
                (rig.draw(eye, &[], &pair[..1])?, rig.draw(eye, &[], &pair[1..])?);
            // The background is black, and the two do not overlap.
            let apart = left.iter().zip(&right).map(|(a, b)| a.max(b));
            assert!(together.iter().zip(apart).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
        Ok(())
    });
}

#[test]
fn capped_cubes_share_their_steps() {
    with_rig(1, |rig| {
        let (mesh, lit) =
            (Mesh::new(rig.host.gpu(), &shapes::cube())?, materials(|_| Shading::Lit));
        let plain = Cut { cutter: Cutter::plane(Vec3::ZERO, Vec3::NEG_Y), ..Cut::default() };
        let (_, shared) = rig.draw(EYE, &[], &cubes(&mesh, &lit, Some(&plain)))?;
        // The counts, the cap, the clearing and the surfaces.
        assert_eq!((shared.draws, shared.binds), (2 + 1 + 1 + 2, 4));

        // A hatch is fixed to its own cube, so each takes a count and a cap.
        let hatched =
            Cut { cap: Some(Cap { hatch: Some(Hatch::default()), ..Cap::default() }), ..plain };
        let (_, apart) = rig.draw(EYE, &[], &cubes(&mesh, &lit, Some(&hatched)))?;
        assert!(apart.draws <= 420 && apart.binds <= 20, "{apart:?}");

        // So does each that has a plane of its own, though a row or a diagonal may share one. The
        // surfaces are still drawn together.
        let cuts_facing = |normal| -> Vec<_> {
            grid().map(|at| Cut { cutter: Cutter::plane(at, normal), ..Cut::default() }).collect()
        };
        let normals = [Vec3::NEG_Z, vec3(-1.0, 0.0, -1.0), Vec3::NEG_ONE, vec3(0.2, -1.0, -0.3)];
        let all_cuts = normals.map(cuts_facing);
        let (mut objects, mut together) = (cubes(&mesh, &lit, None), Vec::new());
        // An instance carries its plane as a clip distance. Without those, each plane takes a draw.
        let gpu = rig.host.gpu();
        let clips = gpu.enabled().clip_distance && !gpu.quirks().avoid_clip_distances;
        for (cuts, planes) in all_cuts.iter().zip([14, 27, 27, 64]) {
            objects.iter_mut().zip(cuts).for_each(|(object, cut)| object.cut = Some(cut));
            let own;
            (together, own) = rig.draw(EYE, &[], &objects)?;
            let most = if clips { 420 } else { 400 + planes };
            assert!(own.draws <= most && own.binds <= 20, "{own:?}");
        }

        // An edge line makes each a draw of its own, and this one is too thin to show.
        let edge = Some(Edge { width: 0.0, ..Edge::default() });
        let edged: Vec<_> = all_cuts[3].iter().map(|cut| Cut { edge, ..cut.clone() }).collect();
        objects.iter_mut().zip(&edged).for_each(|(object, cut)| object.cut = Some(cut));
        let (one_by_one, counts) = rig.draw(EYE, &[], &objects)?;
        assert!(counts.draws > 420, "{counts:?}");
        assert!(together == one_by_one, "an instance is not cut by its own plane");
        Ok(())
    });
}

#[test]
fn a_steady_frame_allocates_no_descriptor_set_for_a_draw() {
    with_rig(1, |rig| {
        let mesh = Mesh::new(rig.host.gpu(), &shapes::cube())?;
        let mut textured = materials(|_| Shading::Unlit);
        let mut pictures = Vec::new();
        // The second textures may get the handles of the first.
        for texel in [[255, 0, 0, 255], [0, 0, 255, 255]] {
            textured.iter_mut().for_each(|material| material.front.texture = None);
            rig.draw(EYE, &[], &[])?;
            for material in &mut textured {
                material.front.texture =
                    Some(Texture::new(rig.host.gpu(), &TextureDesc::new([1, 1], &texel))?);
            }
            pictures.push(rig.draw(EYE, &[], &cubes(&mesh, &textured, None))?.0);
            // Each frame in flight keeps sets of its own.
            rig.draw(EYE, &[], &cubes(&mesh, &textured, None))?;
            let (_, steady) = rig.draw(EYE, &[], &cubes(&mesh, &textured, None))?;
            // One is the view's, and one the masks'.
            assert_eq!((steady.draws, steady.descriptor_sets), (196, 2));
        }
        let shows = |picture: &[u8], channel| picture.chunks(4).any(|pixel| pixel[channel] > 0);
        assert!(shows(&pictures[0], 0) && !shows(&pictures[0], 2));
        assert!(shows(&pictures[1], 2) && !shows(&pictures[1], 0));
        Ok(())
    });
}

/// Objects with a mesh each are unlike, so they are drawn one by one, as the ray tracer checks them.
#[test]
fn objects_look_the_same_together_as_one_by_one() {
    for samples in [1, 4] {
        with_rig(samples, |rig| {
            let (gpu, ball) = (rig.host.gpu().clone(), shapes::uv_sphere(8, 6));
            let meshes = grid().map(|_| Mesh::new(&gpu, &ball)).collect::<Result<Vec<_>>>()?;
            let lit = materials(|_| Shading::Lit);
            let panels = [Panel {
                world_from_panel: Mat4::from_scale(Vec3::splat(4.0)),
                ..Panel::default()
            }];
            let wedge = [Vec3::NEG_Y, vec3(0.05, -1.0, 0.02)]
                .map(|normal| Plane { point: Vec3::ZERO, normal });
            let cutters = [
                Cutter::plane(Vec3::ZERO, Vec3::NEG_Y),
                Cutter::Planes { planes: wedge.into(), remove: Remove::Any },
                Cutter::Planes { planes: wedge.into(), remove: Remove::All },
                Cutter::Box {
                    center: Vec3::Y * 6.0,
                    size: Vec3::splat(12.0),
                    rotation: Quat::IDENTITY,
                },
                Cutter::Sphere { center: Vec3::Y * 60.0, radius: 60.2 },
            ];
            for (seed, cutter) in (0..).zip(cutters) {
                let (mut random, cut) =
                    (fastrand::Rng::with_seed(seed), Cut { cutter, ..Cut::default() });
                let mut together = cubes(&meshes[0], &lit, Some(&cut));
                for object in &mut together {
                    // Some are mirrored, and some grow into their neighbors.
                    let scale = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -1.2, 2.3][random.usize(..9)];
                    object.world_from_object *=
                        Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_rotation_y(random.f32());
                    object.panel = (random.u8(..8) == 0).then_some(0);
                }
                let apart: Vec<_> = together
                    .iter()
                    .zip(&meshes)
                    .map(|(object, mesh)| Object { mesh, ..*object })
                    .collect();
                for eye in [EYE, vec3(0.3, 0.9, 4.0)] {
                    let ((ours, few), (expected, many)) =
                        (rig.draw(eye, &panels, &together)?, rig.draw(eye, &panels, &apart)?);
                    let differing =
                        ours.chunks(4).zip(expected.chunks(4)).filter(|(a, b)| a != b).count();
                    assert_eq!(differing, 0, "cutter {seed} from {eye}, with {samples} samples");
                    assert!(
                        few.draws < many.draws,
                        "cutter {seed} from {eye}: {few:?} and {many:?}"
                    );
                }
            }
            Ok(())
        });
    }
}

/// It needs neither `multiDrawIndirect` nor `drawIndirectFirstInstance`.
#[test]
fn a_host_can_put_runs_in_its_own_indirect_draws() {
    with_rig(1, |rig| {
        let (gpu, view, shapes) =
            (rig.host.gpu().clone(), rig.view(EYE), [shapes::cube(), shapes::gem()]);
        let (device, target, places) =
            (gpu.device(), rig.screen.target(), grid().collect::<Vec<_>>());
        let item = |(index, &at): (usize, _)| Item {
            batch: Some(index as u64 % 2),
            ..Item::new(Mat4::from_translation(at), shapes[index % 2].bounds())
        };
        // The stage adds its second attribute to its first, so that can be an instance's place.
        let bindings = [(0, vk::VertexInputRate::VERTEX), (1, vk::VertexInputRate::INSTANCE)].map(
            |(binding, input_rate)| vk::VertexInputBindingDescription {
                binding,
                stride: 12,
                input_rate,
            },
        );
        let vec3 =
            vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32_SFLOAT);
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let usage = vk::BufferUsageFlags::INDIRECT_BUFFER;
        let commands = Buffer::new(&gpu, "commands", 64, usage, MemoryLocation::CpuToGpu)?;
        let usage = vk::BufferUsageFlags::INDEX_BUFFER;
        let indices =
            shapes.iter().map(|shape| Buffer::with_data(&gpu, "indices", usage, shape.triangles()));
        let indices = indices.collect::<Result<Vec<_>>>()?;
        // SAFETY: the pipeline suits its stages and the screen, each frame is waited for, and every
        // draw is inside the screen's pass.
        unsafe {
            let masks = Masks::new(&gpu, target, Mode::default())?;
            let layout = PipelineLayout::new::<[Mat4; 2]>(&gpu, "test", &[], stages)?;
            let (vertex, fragment) =
                (spirv!("mask/item.vert").into(), spirv!("mask/item.frag").into());
            let desc = GraphicsDesc {
                bindings: &bindings,
                attributes: &[0, 1].map(|index| vec3.location(index).binding(index)),
                depth_stencil: masks.state(Role::Plain).depth_stencil,
                ..GraphicsDesc::new(&target.pass, &layout, vertex, Some(fragment))
            };
            let pipeline = Pipeline::graphics(&gpu, "test", &desc)?;
            let record = |frame: &mut Frame, cmd, is_indirect: bool| {
                frame.prepare(cmd, &mut [])?;
                let plan = masks.plan(frame, &view, &[], places.iter().enumerate().map(item))?;
                let shape_of = |items: &[u32]| &shapes[items[0] as usize % 2];
                let runs = plan.runs(&[Phase::World]).flat_map(|run| {
                    [
                        3 * shape_of(run.items).triangles().len() as u32,
                        run.items.len() as u32,
                        0,
                        0,
                        0,
                    ]
                });
                let words: Vec<_> = runs.collect();
                commands
                    .write(0, 40, |bytes| bytes.copy_from_slice(bytemuck::cast_slice(&words)))?;
                let in_order: Vec<_> =
                    plan.instances().iter().map(|&item| places[item as usize]).collect();
                let instances = frame.upload(&in_order)?;

                let (_pass, mut calls) = (rig.screen.begin(cmd, Vec4::W), 0);
                pipeline.bind(cmd);
                layout.push(cmd, &[view.clip_from_world(), Mat4::from_cols_array(&[1.0; 16])]);
                let draw = |draw: &ashfx::mask::Draw<'_>| {
                    let run = draw.run.unwrap();
                    let shape = shape_of(run.items);
                    let positions = frame.upload(shape.positions())?;
                    let indices = indices[run.items[0] as usize % 2].raw();
                    let offsets = [positions.offset, instances.offset + 12 * u64::from(run.first)];
                    device.cmd_bind_vertex_buffers(
                        cmd,
                        0,
                        &[positions.buffer, instances.buffer],
                        &offsets,
                    );
                    device.cmd_bind_index_buffer(cmd, indices, 0, vk::IndexType::UINT32);
                    match is_indirect {
                        true => {
                            device.cmd_draw_indexed_indirect(cmd, commands.raw(), 20 * calls, 1, 20)
                        }
                        false => device.cmd_draw_indexed(
                            cmd,
                            3 * shape.triangles().len() as u32,
                            1,
                            0,
                            0,
                            0,
                        ),
                    }
                    calls += 1;
                    Ok(())
                };
                match is_indirect {
                    true => plan.record_runs(&masks, cmd, &[Phase::World], draw)?,
                    false => plan.record(cmd, &[Phase::World], draw)?,
                }
                Ok(calls)
            };
            let mut results = Vec::new();
            for is_indirect in [true, false] {
                let calls = rig.host.submit(|frame, cmd| record(frame, cmd, is_indirect))?;
                results.push((calls, rig.screen.read(rig.host)?));
            }
            assert_eq!((results[0].0, results[1].0), (2, 196));
            assert!(results[0].1 == results[1].1);
            assert!(results[0].1.chunks(4).filter(|pixel| pixel[0] == 255).count() > 10_000);
        }
        Ok(())
    });
}

/// Its list of volumes is longer than a storage buffer can be.
#[test]
fn a_pile_of_the_most_panels_shows_the_nearest_content() {
    with_rig(1, |rig| {
        rig.screen.resize(rig.host.gpu(), [16, 12])?;
        let (mesh, count) = (Mesh::new(rig.host.gpu(), &shapes::cube())?, ashfx::mask::MAX_PANELS);
        let corner = |i| {
            (ashfx::glam::Vec2::from_angle(i as f32 * std::f32::consts::TAU / 12.0) * 2.0)
                .extend(0.0)
        };
        let panel = |i| Panel {
            corners: (0..12).map(corner).collect(),
            world_from_panel: Mat4::from_translation(Vec3::Z * (i as f32 / count as f32 - 1.0)),
            ..Panel::default()
        };
        let panels: Vec<_> = (0..count).map(panel).collect();
        let [hidden, nearest] =
            [Vec3::X, Vec3::Y].map(|color| Material::new(Shading::Unlit, color));
        let place = Mat4::from_translation(Vec3::NEG_Z * 9.0) * Mat4::from_scale(Vec3::splat(12.0));
        let content = |i| Object {
            panel: Some(i),
            ..Object::new(&mesh, if i + 1 == count { &nearest } else { &hidden }, place)
        };
        let (picture, _) =
            rig.draw(Vec3::Z * 8.0, &panels, &(0..count).map(content).collect::<Vec<_>>())?;
        assert_eq!(picture[4 * (6 * 16 + 8)..][..3], [0, 255, 0]);
        assert!(picture.chunks(4).all(|pixel| pixel[0] <= pixel[1]), "hidden content shows");
        Ok(())
    });
}
