//! Questions about a part of a surface, which ink and scratch answer alike.

use std::mem::MaybeUninit;

use glam::Vec3;

use super::arguments::{give, given};
use super::canvas::{AshfxCanvas, of_kind};
use super::math::{AshfxBounds, AshfxMat4};
use super::status::AshfxStatus;
use crate::Result;
use crate::canvas::{TEAMS, Zone};
use crate::error::ensure;

/// A part of one object's surface: a ball of the world, or a box of the object.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxZone {
    /// For a ball, where the object is. The mesh is then in its pose. Null for a box.
    pub world_from_object: *const AshfxMat4,
    /// The ball's center, in the world.
    pub center: Vec3,
    /// The ball's radius, in world units.
    pub radius: f32,
    /// The box, in the space of the mesh at rest.
    pub bounds: AshfxBounds,
}

unsafe fn read_zone(zone: Option<&AshfxZone>) -> Result<Zone> {
    let &AshfxZone { world_from_object, center, radius, bounds } = given(zone, "zone")?;
    Ok(match world_from_object.as_ref() {
        Some(&transform) => Zone::Ball { world_from_object: transform.into(), center, radius },
        None => Zone::Box(bounds.into()),
    })
}

/// The fraction of the surface within a zone on which a team's ink shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_ink_coverage_in(
    ink: Option<&AshfxCanvas>,
    zone: Option<&AshfxZone>,
    team: u32,
    covered: Option<&mut MaybeUninit<f32>>,
) -> AshfxStatus {
    give(covered, || {
        ensure!((team as usize) < TEAMS, "there is no team {team}");
        Ok(of_kind!(Ink, "ink", ink)?.coverage_in(read_zone(zone)?)[team as usize])
    })
}

/// The fraction of the cover within a zone that is clear.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scratch_progress_in(
    scratch: Option<&AshfxCanvas>,
    zone: Option<&AshfxZone>,
    cleared: Option<&mut MaybeUninit<f32>>,
) -> AshfxStatus {
    give(cleared, || Ok(of_kind!(Scratch, "scratch", scratch)?.progress_in(read_zone(zone)?)))
}
