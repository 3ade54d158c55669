//! What a ray meets.

use ash::vk;
use glam::{Vec2, Vec3};

use super::arguments::{Descriptions, array, fill, given, growing};
use super::geometry::{AshfxGeometry, geometry_of};
use super::math::{ASHFX_NONE, AshfxMat4, AshfxRange, AshfxRay};
use super::pose::{AshfxPose, pose_of};
use super::scene::{AshfxScene, SceneMemory};
use super::status::AshfxStatus;
use crate::mask::{self, Culling, Item, Picked, Subject};
use crate::mesh::{Hit, Pose};

/// What a step draws, or a ray meets.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxSubject {
    /// Nothing.
    None,
    /// The surface of an item, an object, a member or a mesh.
    Item,
    /// The cap of an item or an object.
    Cap,
    /// The fill or the border of a panel.
    Front,
    /// The back of a panel.
    Back,
}

pub(super) fn subject_and_index(subject: Subject) -> (AshfxSubject, u32) {
    match subject {
        Subject::Item(index) => (AshfxSubject::Item, index as u32),
        Subject::Cap(index) => (AshfxSubject::Cap, index as u32),
        Subject::Front(index) => (AshfxSubject::Front, index as u32),
        Subject::Back(index) => (AshfxSubject::Back, index as u32),
    }
}

/// Where a ray ends.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AshfxHit {
    /// What it meets. After `ASHFX_SUBJECT_NONE`, the other fields mean nothing.
    pub subject: AshfxSubject,
    /// The index of the item, the object or the panel, or the id of the member.
    pub index: u64,
    /// The point, in the world.
    pub point: Vec3,
    /// The unit normal there: on a mesh, that of the triangle's front.
    pub normal: Vec3,
    /// The distance from the ray's origin.
    pub distance: f32,
    /// Whether the ray runs against the normal.
    pub is_front: vk::Bool32,
    /// The index of the triangle, or `ASHFX_NONE` on a cap or a panel.
    pub triangle: u32,
    /// The weight of each of its vertices.
    pub barycentrics: Vec3,
    /// The mesh's UV there, or zero.
    pub uv: Vec2,
    /// From `ashfx_level_pick`: whose ink shows there. Otherwise `ASHFX_NONE`.
    pub team: u32,
}

growing!(AshfxHit);

impl AshfxHit {
    pub(super) const MISS: Self = Self {
        subject: AshfxSubject::None,
        index: 0,
        point: Vec3::ZERO,
        normal: Vec3::ZERO,
        distance: f32::INFINITY,
        is_front: vk::TRUE,
        triangle: ASHFX_NONE,
        barycentrics: Vec3::ZERO,
        uv: Vec2::ZERO,
        team: ASHFX_NONE,
    };

    fn of(ray: AshfxRay, picked: Option<Picked>) -> Self {
        let Some(Picked { subject, point, normal, hit }) = picked else { return Self::MISS };
        let (subject, index) = subject_and_index(subject);
        let flat = Self { point, normal, distance: point.distance(ray.origin), ..Self::MISS };
        Self { subject, index: index.into(), ..hit.map_or(flat, Self::from) }
    }
}

impl From<Hit> for AshfxHit {
    fn from(hit: Hit) -> Self {
        Self {
            subject: AshfxSubject::Item,
            point: hit.point,
            normal: hit.normal,
            distance: hit.distance,
            is_front: hit.front.into(),
            triangle: hit.triangle,
            barycentrics: hit.barycentrics,
            uv: hit.uv.unwrap_or_default(),
            ..Self::MISS
        }
    }
}

/// An item's `single_sided`.
#[derive(Debug)]
struct SingleSided<'a>(&'a [AshfxRange]);

impl Culling for SingleSided<'_> {
    fn culls_back(&self, triangle: u32) -> bool {
        self.0.iter().any(|range| triangle >= range.first && triangle - range.first < range.count)
    }
}

/// The nearest point at which a ray meets either side of a mesh. The first call builds a tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_pick(
    geometry: *const AshfxGeometry,
    world_from_object: Option<&AshfxMat4>,
    ray: AshfxRay,
    hit: *mut AshfxHit,
    size: usize,
) -> AshfxStatus {
    fill(hit, size, || {
        let place = (*given(world_from_object, "world_from_object")?).into();
        Ok(geometry_of(geometry)?.pick(place, ray.into()).map_or(AshfxHit::MISS, AshfxHit::from))
    })
}

/// The same on a posed mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_pose_pick(
    pose: *const AshfxPose,
    world_from_object: Option<&AshfxMat4>,
    ray: AshfxRay,
    hit: *mut AshfxHit,
    size: usize,
) -> AshfxStatus {
    fill(hit, size, || {
        let place = (*given(world_from_object, "world_from_object")?).into();
        let found = given(pose_of(pose), "pose")?.pick(place, ray.into());
        Ok(found.map_or(AshfxHit::MISS, AshfxHit::from))
    })
}

/// What shows of a scene's objects and panels along a ray from the eye. Hidden content and what a cut
/// removed cannot be picked; caps and panels can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scene_pick_object(
    scene: *const AshfxScene,
    ray: AshfxRay,
    hit: *mut AshfxHit,
    size: usize,
) -> AshfxStatus {
    fill(hit, size, || {
        SceneMemory::with(None, scene, |scene, memory| {
            let objects = memory.objects(scene)?.all()?;
            let items = objects.iter().map(|object| (object.item(), object.mesh.geometry()));
            Ok(AshfxHit::of(ray, mask::pick(ray.into(), &memory.panels, items)?))
        })
    })
}

/// The same for those of a scene's items that have a geometry or a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scene_pick_item(
    scene: *const AshfxScene,
    ray: AshfxRay,
    hit: *mut AshfxHit,
    size: usize,
) -> AshfxStatus {
    fill(hit, size, || {
        SceneMemory::with(None, scene, |scene, SceneMemory { panels, cuts, .. }| {
            let (mut indices, mut items) = (Vec::new(), Vec::new());
            let all = Descriptions::new(scene.items, scene.item_count, "items")?;
            for (index, item) in (0..).zip(all.iter()) {
                let item = item?;
                let culling =
                    SingleSided(array(item.single_sided, item.single_sided_count, "single_sided")?);
                let item = item.convert(cuts)?;
                if let Some(geometry) = item.pose.map(Pose::geometry).or(item.geometry) {
                    indices.push(index);
                    items.push((item, geometry, culling));
                }
            }
            let items = items.iter().map(|(item, geometry, culling)| {
                (Item { culling: Some(culling), ..*item }, *geometry)
            });
            let mut hit = AshfxHit::of(ray, mask::pick(ray.into(), panels, items)?);
            if matches!(hit.subject, AshfxSubject::Item | AshfxSubject::Cap) {
                hit.index = indices[hit.index as usize];
            }
            Ok(hit)
        })
    })
}
