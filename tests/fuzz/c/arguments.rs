//! Good arguments that several searches use, each passed through the spoiler.

use ash::vk;
use ashfx::capi::*;
use glam::camera::rh::proj::vulkan;
use glam::{Mat4, Vec2, Vec3, vec3};

use super::attempt::{Outcome, made};
use super::spoiler::{Spoiler, spoil};

pub unsafe fn place(s: &Spoiler, x: f32) -> AshfxMat4 {
    s.numbers(Mat4::from_translation(Vec3::X * x).into())
}

pub unsafe fn ray(s: &Spoiler) -> AshfxRay {
    s.numbers(AshfxRay { origin: vec3(0.1, 0.2, 4.0), direction: Vec3::NEG_Z })
}

pub unsafe fn plane(s: &Spoiler) -> AshfxPlane {
    s.numbers(AshfxPlane { point: Vec3::splat(0.1), normal: vec3(1.0, 0.2, 0.0) })
}

pub unsafe fn bitmap(s: &Spoiler) -> Outcome<Box<AshfxBitmap>> {
    let [width, height] = [2, 2].map(|side| s.count(side).try_into().unwrap_or(u32::MAX));
    let values = [255_u8, 200, 0, 255];
    made(|out| ashfx_bitmap_create(width, height, s.pointer(&values).cast(), out))
}

/// A tetrahedron with two joints and a morph target, and a pose of it.
pub unsafe fn posed(s: &Spoiler) -> Outcome<(Box<AshfxGeometry>, Box<AshfxPose>)> {
    let positions = s.numbers([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    let normals = s.numbers([Vec3::NEG_ONE, Vec3::X, Vec3::Y, Vec3::Z]);
    let (uvs, colors) = s.numbers(([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE], [[0.5_f32; 4]; 4]));
    let indices = s.numbers([0_u32, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2]);
    let (joints, weights) = s.numbers(([0_u32, 1, 1, 0], [1.0_f32; 4]));
    let target = AshfxMorphTarget {
        first_vertex: s.numbers(1),
        vertex_count: s.count(2).try_into().unwrap_or(0),
        positions: s.pointer(&normals).cast(),
        normals: s.pointer(&positions).cast(),
    };
    let rig = AshfxRig {
        joint_count: s.numbers(2),
        joints_per_vertex: s.count(1).try_into().unwrap_or(u32::MAX),
        joints: s.pointer(&joints).cast(),
        weights: s.pointer(&weights).cast(),
        targets: s.pointer(&target),
        target_count: s.count(1),
        ..Default::default()
    };
    let attribute = |first: *const f32, stride| AshfxAttribute { first, stride: s.count(stride) };
    let desc = AshfxGeometryDesc {
        vertex_count: s.count(4),
        positions: attribute(s.pointer(&positions).cast(), 12),
        normals: attribute(s.pointer(&normals).cast(), 12),
        uvs: attribute(s.pointer(&uvs).cast(), 8),
        colors: attribute(s.pointer(&colors).cast(), 16),
        indices: s.pointer(&indices).cast(),
        index_count: s.count(12),
        index_type: s.numbers(vk::IndexType::UINT32),
        rig: s.pointer(&rig),
        ..Default::default()
    };
    let geometry = made(|out| ashfx_geometry_create(s.pointer(&desc), out))?;
    let (joints, weight) = ([place(s, 0.0), place(s, 0.2)], s.numbers(0.25));
    let (joint_count, weight_count) = (s.count(2), s.count(1));
    let pose = made(|out| {
        ashfx_pose_create(
            &*geometry,
            s.pointer(&joints).cast(),
            joint_count,
            s.pointer(&weight),
            weight_count,
            out,
        )
    })?;
    Ok((geometry, pose))
}

pub unsafe fn lights(s: &Spoiler) -> AshfxLights {
    spoil!(s, AshfxLights { ..Default::default() }, [shadow_view])
}

/// A camera that looks at the origin. Its scissor is never spoiled, since ashfx cannot know the size of the pass.
pub unsafe fn view(s: &Spoiler, extent: vk::Extent2D) -> AshfxView {
    let lens = vulkan::perspective(0.8, 1.0, 0.1, 20.0);
    let view = ashfx::View::new(Mat4::from_translation(Vec3::Z * -4.0), lens, extent);
    AshfxView { scissor: view.scissor, ..s.numbers(view.into()) }
}
