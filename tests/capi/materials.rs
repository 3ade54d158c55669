//! Materials give the same picture from C as from Rust.

use std::mem::MaybeUninit;

use ash::vk;
use ashfx::capi::*;
use ashfx::gpu::{Buffer, MemoryLocation, Texture, TextureDesc};
use ashfx::light::{Ambient, Lights};
use ashfx::mesh::{Bounds, Geometry, GeometryDesc, shapes};
use ashfx::surface::{
    Deformed, Map, Material, Mesh, Object, Outline, Part, Pbr, Shading, Side, Surfaces, Toon,
    VertexStream,
};
use glam::{Affine2, Vec2, Vec3, Vec4, vec3};

use crate::pictures::{places, screen};
use crate::rig::{made, ok, with_rig};

#[test]
fn maps_the_hosts_image_and_vertices_toon_and_outlines_draw_exactly_as_from_rust() {
    with_rig(|rig| unsafe {
        let (screen, target, view) = screen(rig);
        let (own, cube, places) = (rig.host.gpu().clone(), shapes::cube(), places());
        let second_uvs: Vec<_> = cube.positions().iter().map(|p| p.truncate() * 0.4).collect();
        let cube =
            Geometry::new(cube.to_desc()).unwrap().with_second_uvs(second_uvs.clone()).unwrap();
        let texels: Vec<_> =
            (0..64).map(|i| if i % 4 == 3 { 255 } else { (i * 67 % 256) as u8 }).collect();
        let texture = Texture::new(&own, &TextureDesc::new([4, 4], &texels)).unwrap();
        let squashed: Vec<_> = cube.positions().iter().map(|&p| p * vec3(1.0, 0.5, 1.0)).collect();
        let vertices = [&squashed[..], cube.normals()].concat();
        let (size, usage) =
            (size_of_val(&vertices[..]) as u64, vk::BufferUsageFlags::VERTEX_BUFFER);
        let buffer = Buffer::new(&own, "vertices", size, usage, MemoryLocation::CpuToGpu).unwrap();
        buffer
            .write(0, size, |bytes| bytes.copy_from_slice(bytemuck::cast_slice(&vertices)))
            .unwrap();
        let (buffer_handle, bounds, twice) =
            (buffer.raw(), Bounds::of(squashed), Affine2::from_scale(Vec2::splat(2.0)));

        let pbr = Pbr {
            metallic: 0.6,
            roughness: Some(0.4),
            normal_map: Some(Map { uv_transform: twice, ..texture.clone().into() }),
            normal_scale: 0.3,
            occlusion_map: Some(Map { uses_second_uvs: true, ..texture.clone().into() }),
            occlusion_strength: 0.7,
            emissive: Vec3::X * 0.2,
            emissive_map: Some(texture.clone().into()),
            ..Pbr::default()
        };
        let front =
            Side { texture: Some(texture.clone()), pbr: Some(pbr.into()), ..Side::default() };
        let metal =
            Material { parts: vec![Part { triangles: 1..12, front }], ..Material::default() };
        let toon = Material::new(Shading::Toon(Toon { bands: 2, halftone: 4.0 }), Vec3::ONE);
        let toon =
            Material { outline: Some(Outline { color: Vec3::Y, ..Outline::default() }), ..toon };
        let mesh = Mesh::with_edges(&own, &cube).unwrap();
        let surfaces = Surfaces::new(&own, screen.target(), Default::default()).unwrap();
        let [positions, normals] =
            [0, size / 2].map(|offset| VertexStream { buffer: buffer_handle, offset, stride: 12 });
        let objects = [
            Object {
                deformed: Some(Deformed { positions, normals, bounds }),
                ..Object::new(&mesh, &metal, places[0])
            },
            Object::new(&mesh, &toon, places[1]),
        ];
        let ambient = Ambient::gradient(Vec3::Z, Vec3::Y * 0.3, Vec3::X);
        let lights = Lights { direction: vec3(1.0, 0.0, -0.4), ambient, ..Lights::default() };
        let drawn = rig.host.submit(|frame, cmd| {
            frame.prepare(cmd, &mut [])?;
            let _pass = screen.begin(cmd, Vec4::W);
            surfaces.draw(frame, cmd, &view, &lights, &[], &objects)
        });
        let from_rust = drawn.and_then(|()| screen.read(rig.host)).unwrap();

        let (gpu, image) = (Some(rig.gpu), texture.image());
        let desc = AshfxImageDesc {
            image: image.raw(),
            view: image.view(),
            format: image.desc().format,
            extent: image.desc().extent,
            levels: image.desc().levels,
            ..Default::default()
        };
        let texture = made(|out| ashfx_texture_create_from_image(gpu, &desc, out));
        let map = AshfxMap { texture: &*texture, ..AshfxSide::default().color_map };
        let front = AshfxSide {
            color_map: map,
            metallic: 0.6,
            has_roughness: vk::TRUE,
            roughness: 0.4,
            normal_map: AshfxMap { uv_transform: twice.to_cols_array(), ..map },
            normal_scale: 0.3,
            occlusion_map: AshfxMap { uses_second_uvs: vk::TRUE, ..map },
            occlusion_strength: 0.7,
            emissive: Vec3::X * 0.2,
            emissive_map: map,
            ..Default::default()
        };
        let part = AshfxPart { triangles: AshfxRange { first: 1, count: 11 }, front: &front };
        let toon = AshfxMaterialDesc {
            shading: MaybeUninit::new(AshfxShading::Toon),
            toon_bands: 2,
            toon_halftone: 4.0,
            has_outline: vk::TRUE,
            outline_color: Vec3::Y,
            ..Default::default()
        };
        let materials =
            [AshfxMaterialDesc { parts: &part, part_count: 1, ..Default::default() }, toon]
                .map(|desc| made(|out| ashfx_material_create(&desc, out)));
        let packed = |first| AshfxAttribute { first, stride: 0 };
        let desc = AshfxGeometryDesc {
            vertex_count: cube.positions().len(),
            positions: packed(cube.positions().as_ptr().cast()),
            normals: packed(cube.normals().as_ptr().cast()),
            uvs: packed(cube.uvs().unwrap().as_ptr().cast()),
            second_uvs: packed(second_uvs.as_ptr().cast()),
            indices: cube.triangles().as_ptr().cast(),
            index_count: 3 * cube.triangles().len(),
            ..Default::default()
        };
        let geometry = made(|out| ashfx_geometry_create(&desc, out));
        let mesh = made(|out| ashfx_mesh_create_with_edges(gpu, &*geometry, out));
        let surfaces = made(|out| ashfx_surfaces_create(gpu, &target, out));
        let [positions, normals] = [0, size / 2].map(|offset| AshfxVertexStream {
            buffer: buffer_handle,
            offset,
            stride: 12,
        });
        let deformed =
            AshfxDeformed { positions, normals, bounds: bounds.into(), ..Default::default() };
        let mut objects = [0, 1].map(|index| AshfxObject {
            world_from_object: places[index].into(),
            mesh: &*mesh,
            material: &*materials[index],
            ..Default::default()
        });
        objects[0].deformed = &deformed;
        let mut lights = AshfxLights { direction: lights.direction, ..Default::default() };
        ok(ashfx_lights_set_gradient(&mut lights, Vec3::Z, Vec3::Y * 0.3, Vec3::X));
        let scene = AshfxScene {
            objects: objects.as_ptr(),
            object_count: 2,
            lights: &lights,
            ..Default::default()
        };
        ok(ashfx_surfaces_warm(Some(&surfaces), &scene));
        rig.frame(&mut [], |frame, cmd| {
            let (_pass, view) = (screen.begin(cmd, Vec4::W), view.into());
            ok(ashfx_surfaces_draw(Some(&surfaces), Some(frame), cmd, &view, &scene, 0xff));
        });

        assert!(screen.read(rig.host).unwrap() == from_rust, "the pictures differ");
        assert!(from_rust.chunks(4).any(|pixel| pixel == [0, 255, 0, 255]), "there is no outline");
        assert!(from_rust.chunks(4).collect::<std::collections::HashSet<_>>().len() > 200);
    });
}

#[test]
fn facet_normals_are_those_of_rust_or_else_the_meshs_own() {
    let sphere = shapes::uv_sphere(40, 41);
    let bump =
        |&at: &Vec3| at * (1.0 + 0.04 * (at * 60.0).to_array().map(f32::sin).iter().sum::<f32>());
    let bumpy: Vec<_> = sphere.positions().iter().map(bump).collect();
    for (positions, is_smoothed) in [(sphere.positions(), false), (&bumpy[..], true)] {
        let desc = AshfxGeometryDesc {
            vertex_count: positions.len(),
            positions: AshfxAttribute { first: positions.as_ptr().cast(), stride: 0 },
            indices: sphere.triangles().as_ptr().cast(),
            index_count: 3 * sphere.triangles().len(),
            ..Default::default()
        };
        let (positions, triangles) = (positions.to_vec(), sphere.triangles().to_vec());
        let rust =
            Geometry::new(GeometryDesc { positions, triangles, ..Default::default() }).unwrap();
        let smoothed = ashfx::crystal::facet_normals(&rust);
        assert_eq!(smoothed.is_some(), is_smoothed);
        let mut normals = vec![Vec3::ZERO; rust.normals().len()];
        unsafe {
            let geometry = made(|out| ashfx_geometry_create(&desc, out));
            let mut write =
                |count| ashfx_crystal_facet_normals(&*geometry, normals.as_mut_ptr(), count);
            assert_eq!(write(3), AshfxStatus::Invalid);
            ok(write(rust.normals().len()));
        }
        assert_eq!(normals, smoothed.as_deref().unwrap_or(rust.normals()));
    }
}
