//! What a host hands the built-in material besides meshes: posed vertices, its own images, and the
//! pieces of a slice.

use ash::vk;
use ashfx::Result;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter, Hatch};
use ashfx::glam::{Mat4, Quat, Vec3, vec3};
use ashfx::gpu::{Access, Buffer, Gpu, Image, Prepare, Texture, TextureDesc};
use ashfx::ink::{Ink, InkDesc, Splat};
use ashfx::light::Lights;
use ashfx::mesh::{Bounds, Geometry, shapes};
use ashfx::panel::Panel;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Deformed, Material, Mesh, Object, Part, Shading, Side, VertexStream};

use crate::rig::{Rig, Setup, Shaders, with_rig};
use crate::scene::{Picture, Scene};

fn scene() -> Scene {
    Scene::new([0.4, 0.6, 2.5], Vec3::ZERO, Vec::new())
}

fn draw(rig: &mut Rig<'_>, scene: &Scene, objects: &[Object<'_>]) -> Result<Picture> {
    rig.draw(scene, Shaders::BuiltIn, &Lights::default(), objects)
}

/// The share of what either picture shows in which the two clearly differ.
pub fn difference(a: &Picture, b: &Picture) -> f32 {
    let pairs = a.pixels.iter().zip(&b.pixels).filter(|(a, b)| **a != [0; 3] || **b != [0; 3]);
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|i| a[i].abs_diff(b[i]) > 12);
    assert!(pairs.clone().count() > 500, "the pictures are all but empty");
    pairs.clone().filter(differs).count() as f32 / pairs.count() as f32
}

/// A mesh moved as a whole, in a buffer that interleaves positions, padding and long normals.
pub fn moved(gpu: &Gpu, geometry: &Geometry, by: Mat4) -> Result<(Buffer, Deformed)> {
    let vertex = |(&position, &normal): (&Vec3, &Vec3)| {
        [by.transform_point3(position), Vec3::NAN, 3.0 * by.transform_vector3(normal)]
    };
    let vertices = Vec::from_iter(geometry.positions().iter().zip(geometry.normals()).map(vertex));
    let (usage, bytes) =
        (vk::BufferUsageFlags::VERTEX_BUFFER, bytemuck::cast_slice::<_, u8>(&vertices));
    let buffer = Buffer::with_data(gpu, "posed", usage, bytes)?;
    let [positions, normals] =
        [0, 24].map(|offset| VertexStream { buffer: buffer.raw(), offset, stride: 36 });
    let bounds = Bounds::of(vertices.iter().map(|vertex| vertex[0]));
    Ok((buffer, Deformed { positions, normals, bounds }))
}

#[test]
fn a_rigid_pose_looks_like_the_same_transform_under_every_effect() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let gpu = rig.host.gpu().clone();
        // The mesh rests far outside the view, so its own bounds would hide it.
        let far = Mat4::from_translation(Vec3::X * 9.0);
        let mut desc = shapes::torus().to_desc();
        desc.positions.iter_mut().for_each(|position| *position += Vec3::X * 9.0);
        let ink_desc = InkDesc { resolution: 128, ..Default::default() };
        let mut ink = Ink::new(&gpu, &Geometry::new(desc)?, &ink_desc)?;
        let mut scratch = Scratch::new(&gpu, ink.geometry(), &ScratchDesc::default())?;
        let splat =
            Splat { center: vec3(9.4, 0.0, 0.0), inner: 0.2, outer: 0.3, ..Default::default() };
        ink.splat(Mat4::IDENTITY, &splat)?;
        let brush = Brush { radius: 0.2, ..Default::default() };
        scratch.rub(Mat4::IDENTITY, vec3(8.6, 0.0, 0.1), &brush)?;
        let mesh = Mesh::new(&gpu, scratch.geometry())?;
        let pose = Mat4::from_quat(Quat::from_scaled_axis(vec3(1.0, 2.0, 0.6))) * far.inverse();
        let (_buffer, deformed) = moved(&gpu, mesh.geometry(), pose)?;
        // SAFETY: the host is recording `cmd`, and submits it.
        rig.host.submit(|frame, cmd| unsafe {
            frame.prepare(cmd, &mut [&mut ink as &mut dyn Prepare, &mut scratch])
        })?;

        let cut = Cut { cutter: Cutter::axis(Vec3::NEG_Y, -0.15), ..Cut::default() };
        let scene = scene().with_panels([Panel::default()]);
        for shading in [Shading::Lit, Shading::Crystal(Crystal::emerald())] {
            let material = Material::new(shading, Vec3::ONE);
            let plain = Object::new(&mesh, &material, pose);
            let layered = Object { ink: Some(&ink), scratch: Some(&scratch), ..plain };
            for object in [plain, layered, Object { cut: Some(&cut), panel: Some(0), ..plain }] {
                let scene = if object.panel.is_some() { scene.clone() } else { self::scene() };
                let posed = Object {
                    world_from_object: Mat4::IDENTITY,
                    deformed: Some(deformed),
                    ..object
                };
                let pictures = [draw(rig, &scene, &[object])?, draw(rig, &scene, &[posed])?];
                let share = difference(&pictures[0], &pictures[1]);
                assert!(
                    share < 0.01,
                    "{share} differs: {shading:?}, {}",
                    pictures[1].save("posed")
                );
            }
        }
        Ok(())
    });
}

#[test]
fn objects_in_different_poses_are_not_drawn_as_one_and_a_bad_stream_is_named() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let gpu = rig.host.gpu().clone();
        let (mesh, material) = (Mesh::new(&gpu, &shapes::cube())?, Material::default());
        let places = [-0.6, 0.6].map(|x| Mat4::from_translation(Vec3::X * x));
        let [left, right] = places.map(|place| moved(&gpu, mesh.geometry(), place).unwrap());
        let at_rest = Object::new(&mesh, &material, Mat4::IDENTITY);
        let posed = [left.1, right.1].map(|it| Object { deformed: Some(it), ..at_rest });
        let placed = places.map(|place| Object::new(&mesh, &material, place));
        assert!(difference(&draw(rig, &scene(), &posed)?, &draw(rig, &scene(), &placed)?) < 0.01);

        let bad = Deformed { normals: VertexStream { stride: 10, ..left.1.normals }, ..left.1 };
        let error = draw(rig, &scene(), &[Object { deformed: Some(bad), ..at_rest }]).unwrap_err();
        assert!(error.to_string().contains("stride is 10"), "{error}");
        Ok(())
    });
}

#[test]
fn a_host_can_replace_its_own_image_again_and_again() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let gpu = rig.host.gpu().clone();
        let mesh = Mesh::new(&gpu, &shapes::quad(1))?;
        let sampler = gpu.sampler(vk::Filter::NEAREST, Default::default())?;
        let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
        let images = colors.map(|color| Texture::new(&gpu, &TextureDesc::new([1, 1], &color)));
        let images = images.map(|texture| texture.unwrap().image().clone());
        // A driver tends to give each new view the handle of the one just destroyed.
        for (image, color) in images.iter().zip(colors).cycle().take(9) {
            let info = vk::ImageViewCreateInfo::default()
                .image(image.raw())
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(image.desc().format)
                .subresource_range(image.whole());
            // SAFETY: the view outlasts the one frame that uses it, and the upload leaves its image
            // ready to sample.
            unsafe {
                let view = gpu.device().create_image_view(&info, None).unwrap();
                let own = Image::from_raw(&gpu, image.raw(), view, image.desc());
                let mut material = Material::new(Shading::Unlit, Vec3::ONE);
                material.front.texture =
                    Some(Texture::from_image(&gpu, &own, sampler, Access::SAMPLED.layout)?);
                let picture =
                    draw(rig, &scene(), &[Object::new(&mesh, &material, Mat4::IDENTITY)])?;
                assert_eq!(picture.at(scene().pixel_of(Vec3::ZERO)), color[..3]);
                drop((material, own));
                gpu.device().destroy_image_view(view, None);
            }
        }
        Ok(())
    });
}

#[test]
fn the_pieces_of_a_crystal_keep_its_pattern() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let (gpu, whole) = (rig.host.gpu().clone(), shapes::cube());
        let material = Material::new(Shading::Crystal(Crystal::emerald()), Vec3::ONE);
        let mesh = Mesh::new(&gpu, &whole)?;
        let before = draw(rig, &scene(), &[Object::new(&mesh, &material, Mat4::IDENTITY)])?;
        let pieces = whole.slice(Vec3::X * 0.1, Vec3::X)?;
        let meshes = Vec::from_iter(pieces.iter().flat_map(|it| Mesh::new(&gpu, &it.geometry)));
        for crystal_bounds in [Some(whole.bounds()), None] {
            let material = Material { crystal_bounds, ..material.clone() };
            let object = |mesh| Object::new(mesh, &material, Mat4::IDENTITY);
            let after = draw(rig, &scene(), &Vec::from_iter(meshes.iter().map(object)))?;
            assert_eq!(difference(&before, &after) < 0.02, crystal_bounds.is_some());
        }
        Ok(())
    });
}

#[test]
fn the_cap_of_a_piece_has_the_texture_and_the_hatch_of_a_cuts() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let gpu = rig.host.gpu().clone();
        let texels = [[255, 0, 0, 255], [0, 255, 0, 255]];
        let texture = Texture::new(&gpu, &TextureDesc::new([2, 1], texels.as_flattened()))?;
        let texture = texture.with_sampler(&gpu, vk::Filter::NEAREST.into(), Default::default())?;
        let hatch = Hatch { color: Vec3::Z, spacing: 0.25, weight: 0.25, angle: 0.7 };
        let cap = Cap {
            color: Vec3::ONE,
            texture: Some(texture),
            texture_size: 0.5,
            hatch: Some(hatch),
            ..Cap::default()
        };
        let pieces = shapes::cube().slice(Vec3::ZERO, Vec3::Z)?;
        let piece = pieces.iter().find(|piece| !piece.is_in_front).unwrap();
        let parts = vec![Part { triangles: piece.cap.clone(), front: Side::of_cap(&cap, 2.0) }];
        let material = Material { parts, ..Material::new(Shading::Unlit, Vec3::ONE) };
        let mesh = Mesh::new(&gpu, &piece.geometry)?;
        let scene = Scene::flat(Vec3::Z * 5.0, 2.0, Vec::new());
        let object = Object::new(&mesh, &material, Mat4::from_scale(Vec3::splat(2.0)));
        let sliced = draw(rig, &scene, &[object])?;

        let (mesh, material) =
            (Mesh::new(&gpu, &shapes::cube())?, Material { parts: Vec::new(), ..material.clone() });
        let cut = Cut { cap: Some(cap), ..Cut::default() };
        let cut = draw(
            rig,
            &scene,
            &[Object { mesh: &mesh, material: &material, cut: Some(&cut), ..object }],
        )?;
        assert!(difference(&sliced, &cut) < 0.01, "{} {}", sliced.save("sliced"), cut.save("cut"));
        Ok(())
    });
}

#[test]
fn a_crystals_tint_multiplies_its_sides_and_their_hatch() {
    with_rig(Setup::ONE_SAMPLE, |rig| {
        let mesh = Mesh::new(rig.host.gpu(), &shapes::quad(1))?;
        let scene = Scene::flat(Vec3::Z * 5.0, 2.0, Vec::new());
        let mut picture = |tint: Vec3, color: Vec3, turn: f32| {
            let hatch = Hatch { color: 0.3 * color, spacing: 0.25, weight: 0.5, angle: 0.7 };
            let material = Material {
                front: Side { hatch: Some(hatch.into()), ..color.into() },
                back: Some((0.6 * color).into()),
                ..Material::new(Shading::Crystal(Crystal { tint, ..Crystal::default() }), color)
            };
            draw(rig, &scene, &[Object::new(&mesh, &material, Mat4::from_rotation_y(turn))])
        };
        let (white, red) = (Vec3::ONE, Vec3::new(1.0, 0.25, 0.125));
        for turn in [0.0, std::f32::consts::PI] {
            let tinted = picture(red, white, turn)?;
            assert_eq!(difference(&tinted, &picture(white, red, turn)?), 0.0);
            assert!(difference(&tinted, &picture(white, white, turn)?) > 0.01);
        }
        Ok(())
    });
}

#[test]
fn picking_passes_through_the_back_of_a_single_sided_surface() {
    crate::common::with_host(|host| {
        let quad = shapes::quad(1);
        let mesh = Mesh::new(host.gpu(), &quad)?;
        let mut one_sided = Material::default();
        one_sided.front.pbr =
            Some(Box::new(ashfx::surface::Pbr { single_sided: true, ..Default::default() }));
        for (material, side, is_met) in
            [(&one_sided, 1.0, true), (&one_sided, -1.0, false), (&Material::default(), -1.0, true)]
        {
            let ray = ashfx::mesh::Ray { origin: Vec3::Z * side, direction: Vec3::NEG_Z * side };
            let item = Object::new(&mesh, material, Mat4::IDENTITY).item();
            assert_eq!(ashfx::mask::pick(ray, &[], [(item, &quad)])?.is_some(), is_met);
        }
        Ok(())
    });
}
