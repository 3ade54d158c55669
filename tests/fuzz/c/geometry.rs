//! The calls that need no device: meshes, poses, slices and shader parameters.

use std::mem::MaybeUninit;

use ashfx::capi::*;
use glam::Vec3;

use super::arguments::{lights, place, plane, posed, ray};
use super::attempt::{made, ok, out};
use super::spoiler::search_calls;
use crate::engine::Effort;

searches! { geometry: 600 }

fn geometry(effort: Effort) {
    search_calls("geometry.txt", effort, |s| unsafe {
        let (geometry, pose) = posed(s)?;
        s.filled(|solid, size| ashfx_geometry_solid(s.pointer(&*geometry), solid, size))?;
        s.filled(|hit, size| {
            ashfx_geometry_pick(&*geometry, Some(&place(s, 0.0)), ray(s), hit, size)
        })?;
        s.filled(|hit, size| ashfx_pose_pick(&*pose, Some(&place(s, 0.0)), ray(s), hit, size))?;
        out(|out| ashfx_pose_bounds(s.pointer(&*pose), out))?;
        made(|out| ashfx_geometry_slice(&*geometry, plane(s), out))?;
        let pieces = made(|out| ashfx_pose_slice(&*pose, plane(s), out))?;
        let piece =
            s.filled(|piece, size| ashfx_pieces_get(Some(&pieces), s.numbers(0), piece, size))?;
        made(|out| ashfx_pose_create_on(&*pose, piece.geometry, out))?;

        let moved = s.numbers([Vec3::NEG_ONE, Vec3::X, Vec3::Y, Vec3::Z]);
        let moved = AshfxAttribute { first: s.pointer(&moved).cast(), stride: 0 };
        let pose =
            made(|out| ashfx_pose_create_deformed(&*geometry, moved, moved, s.count(4), out))?;
        made(|out| ashfx_pose_slice(&*pose, plane(s), out))?;
        let flags = [1_u8, 0, 1, 0];
        let flags = s.pointer(&flags).cast();
        let pose = made(|out| ashfx_pose_create_mirrored(&*pose, flags, s.count(4), out))?;
        made(|out| ashfx_pose_slice(&*pose, plane(s), out))?;

        let shape = s.numbers(MaybeUninit::new(AshfxShape::Cube));
        made(|out| ashfx_geometry_create_shape(shape, out))?;
        s.filled(|info, size| ashfx_geometry_info(s.pointer(&*geometry), info, size))?;

        let mut normals = [Vec3::ZERO; 4];
        ok(ashfx_crystal_facet_normals(&*geometry, normals.as_mut_ptr(), s.count(4)))?;
        let preset = s.numbers(MaybeUninit::new(AshfxCrystalPreset::Amber));
        let crystal = s.filled(|crystal, size| ashfx_crystal_init_preset(preset, crystal, size))?;
        let (crystal, origin) = s.numbers((crystal, Vec3::ONE));
        s.filled(|params, size| ashfx_crystal_params(&crystal, params, size))?;
        let bounds = s.numbers(AshfxBounds { min: Vec3::ZERO, max: Vec3::ONE });
        s.filled(|params, size| {
            ashfx_stone_params(Some(&place(s, 1.0)), bounds, origin, params, size)
        })?;
        let (mut lights, [sky, horizon, ground]) = (lights(s), s.numbers([Vec3::ONE; 3]));
        ok(ashfx_lights_set_gradient(&mut lights, sky, horizon, ground))?;
        s.filled(|params, size| ashfx_lights_params(&lights, origin, params, size)).map(drop)
    });
}
