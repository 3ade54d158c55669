//! The instances of meshes that make up a canvas, and where they are in the world.

use std::ops::Index;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec3, Mat4, UVec2, UVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{Bitmap, Boxes, Bvh, PosedMesh, SampledMesh, SingleSided, TILE, is_opaque};
use crate::gpu::lock;
use crate::mesh::{Bounds, Geometry, Hit, Pose, Ray};

/// Building the tree costs about as much as testing every box this many times.
const TESTS_PER_BUILD: usize = 32;
/// A tree is no quicker than testing this many boxes one by one.
const FEW: usize = 16;

/// One mesh in one place.
#[derive(Debug)]
pub(crate) struct Instance {
    /// The host's name for it.
    pub id: u64,
    /// The mesh as the host gave it.
    pub geometry: Geometry,
    pub world_from_object: Mat4,
    /// Brushes and rays meet it in this pose. Its score and its burial are those at rest.
    pub pose: Option<Pose>,
    /// A moving instance hides no other's surface from the score, and none hides its own.
    pub is_moving: bool,
    /// The generation in which it was added. No two instances of a canvas share one.
    pub added: u64,
    /// Over the mesh's own UVs. Where it is zero, the surface neither scores nor blocks.
    pub opacity: Option<Bitmap>,
    pub single_sided: SingleSided,
    /// `None` if it takes no paint, and only blocks and buries.
    pub placement: Option<Placement>,
}

/// Where an instance's paint lies among the tiles of its canvas, which are numbered row by row and
/// layer by layer.
#[derive(Debug, Clone)]
pub(crate) struct Placement {
    pub mesh: Arc<SampledMesh>,
    /// The column and the row of the mesh's top left tile.
    pub corner: UVec2,
    pub layer: u32,
    /// Texels along a side of a layer.
    pub side: u32,
}

impl Placement {
    /// The canvas's number for one of the mesh's tiles.
    #[inline]
    pub fn tile(&self, tile: usize) -> usize {
        let across = self.side / TILE;
        self.place(tile).map_or(tile, |at| ((at.z * across + at.y) * across + at.x) as usize)
    }

    /// The column, the row and the layer of one of the mesh's tiles. Tiles of vertices have none.
    #[inline]
    pub fn place(&self, tile: usize) -> Option<UVec3> {
        Some((self.corner + self.mesh.corners.get(tile)?.as_uvec2()).extend(self.layer))
    }

    /// Each of the mesh's tiles, with the canvas's number for it.
    pub fn tiles(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.mesh.samples.tiles.len()).map(|tile| (tile, self.tile(tile)))
    }
}

impl Instance {
    pub fn posed_mesh(&self) -> PosedMesh<'_> {
        PosedMesh::new(&self.geometry, self.pose.as_ref())
    }

    /// A box in the world that holds it at rest.
    pub fn bounds(&self) -> Bounds {
        self.geometry.bounds().transformed(self.world_from_object)
    }

    /// A box in the world that holds it in its pose, and also at rest if it can bury.
    fn search_bounds(&self) -> Bounds {
        let bounds = self.posed_mesh().bounds().transformed(self.world_from_object);
        if self.is_moving { bounds } else { bounds.union(self.bounds()) }
    }

    /// Whether a point of a triangle, given by its barycentric weights, is not cut out.
    pub fn is_opaque(&self, triangle: u32, weights: DVec3) -> bool {
        self.opacity.as_ref().is_none_or(|it| is_opaque(&self.geometry, triangle, weights, it))
    }

    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        self.single_sided.pick(self.posed_mesh(), self.world_from_object, ray)
    }

    /// Visits the triangles that may lie in a box of the world.
    pub fn triangles_in(&self, region: Bounds, visit: impl FnMut(u32, [Vec3; 3])) {
        let object_from_world = self.world_from_object.inverse();
        // A transform that flattens the object has no inverse, and then all of it is near.
        let region = match object_from_world.is_finite() {
            true => region.transformed(object_from_world),
            false => self.posed_mesh().bounds(),
        };
        self.posed_mesh().for_each_triangle_in(region, visit);
    }
}

/// Instances, each in a slot that it keeps until it is removed.
#[derive(Debug, Default)]
pub(crate) struct Members {
    slots: Vec<Option<Instance>>,
    free_slots: Vec<usize>,
    by_id: FxHashMap<u64, usize>,
    index: Mutex<SpatialIndex>,
}

/// Instances lie in a tree of boxes. Those that have come or moved since it was built are tested one by
/// one, and the tree is built again once those tests have cost as much as that.
#[derive(Debug, Default)]
struct SpatialIndex {
    /// The tree, and the slot of each of its items.
    tree: Option<(Bvh, Vec<usize>)>,
    /// For each slot, whether the tree has its present box.
    is_in_tree: Vec<bool>,
    /// For each slot, the box of its instance in the world, once a search has needed it.
    bounds: Vec<Option<Bounds>>,
    /// The slots that are not in the tree, and how many box tests they have cost since it was built.
    late: Vec<usize>,
    late_tests: usize,
    /// Working memory for the tree.
    centers: Vec<(Vec3, u32)>,
}

impl Members {
    pub fn slot_of(&self, id: u64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn get(&self, slot: usize) -> Option<&Instance> {
        self.slots[slot].as_ref()
    }

    /// Each instance, with its slot.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Instance)> {
        self.slots
            .iter()
            .enumerate()
            .filter_map(|(slot, instance)| Some((slot, instance.as_ref()?)))
    }

    /// Adds an instance whose id is new, and returns its slot.
    pub fn insert(&mut self, instance: Instance) -> usize {
        let index = self.index.get_mut().unwrap_or_else(PoisonError::into_inner);
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            index.bounds.push(None);
            index.is_in_tree.push(false);
            self.slots.len() - 1
        });
        index.late.push(slot);
        index.bounds[slot] = None;
        self.by_id.insert(instance.id, slot);
        self.slots[slot] = Some(instance);
        slot
    }

    pub fn remove(&mut self, slot: usize) -> Option<Instance> {
        let instance = self.slots[slot].take()?;
        let index = self.index.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !std::mem::take(&mut index.is_in_tree[slot]) {
            index.late.retain(|&other| other != slot);
        }
        self.by_id.remove(&instance.id);
        self.free_slots.push(slot);
        Some(instance)
    }

    pub fn set_transform(&mut self, slot: usize, world_from_object: Mat4) {
        self.change(slot, |instance| instance.world_from_object = world_from_object);
    }

    pub fn set_pose(&mut self, slot: usize, pose: Option<Pose>) {
        if self[slot].pose != pose {
            self.change(slot, |instance| instance.pose = pose);
        }
    }

    pub fn set_single_sided(&mut self, slot: usize, single_sided: SingleSided) {
        self.change(slot, |instance| instance.single_sided = single_sided);
    }

    /// Notes that the layers of the canvas have another side.
    #[cfg(feature = "scene")]
    pub fn set_side(&mut self, side: u32) {
        let placements = self.slots.iter_mut().flatten().flat_map(|it| &mut it.placement);
        placements.for_each(|placement| placement.side = side);
    }

    /// Lets `change` move an instance. Its new box is left for the next search to find.
    fn change(&mut self, slot: usize, change: impl FnOnce(&mut Instance)) {
        let Some(instance) = &mut self.slots[slot] else { return };
        change(instance);
        let index = self.index.get_mut().unwrap_or_else(PoisonError::into_inner);
        index.bounds[slot] = None;
        if std::mem::take(&mut index.is_in_tree[slot]) {
            index.late.push(slot);
        }
    }

    /// Visits the slot of each instance whose box touches `region`. `visit` must not search too.
    pub fn visit(&self, region: Bounds, mut visit: impl FnMut(usize)) {
        let index = self.index();
        if let Some((tree, slots)) = &index.tree {
            let visit_current = |item: usize| {
                if index.is_in_tree[slots[item]] {
                    visit(slots[item]);
                }
            };
            tree.visit(|boxes| boxes.touching(region), visit_current);
        }
        let touches = |&slot: &usize| index.bounds[slot].is_some_and(|it| it.touches(region));
        index.late.iter().copied().filter(touches).for_each(visit);
    }

    /// The nearest point at which a ray meets an instance, and the slot of that.
    pub fn pick(&self, ray: Ray) -> Option<(usize, Hit)> {
        let (index, mut limit, mut nearest) = (self.index(), f32::MAX, None);
        let mut try_slot = |slot: usize, limit: &mut f32| {
            let hit = self[slot].pick(ray);
            if let Some(hit) = hit.filter(|hit| hit.distance < *limit) {
                (*limit, nearest) = (hit.distance, Some((slot, hit)));
            }
        };
        for slots in index.late.chunks(4) {
            let boxes = Boxes::of(slots.iter().filter_map(|&slot| index.bounds[slot]));
            for (&slot, distance) in slots.iter().zip(boxes.distances_along(ray).to_array()) {
                if distance <= limit {
                    try_slot(slot, &mut limit);
                }
            }
        }
        if let Some((tree, slots)) = &index.tree {
            tree.nearest(
                &mut limit,
                |boxes| boxes.distances_along(ray),
                |item, limit| {
                    if index.is_in_tree[slots[item]] {
                        try_slot(slots[item], limit);
                    }
                },
            );
        }
        nearest
    }

    /// Locks the index and brings it up to date.
    fn index(&self) -> MutexGuard<'_, SpatialIndex> {
        let mut guard = lock(&self.index);
        let index = &mut *guard;
        for &slot in &index.late {
            index.bounds[slot].get_or_insert_with(|| self[slot].search_bounds());
        }
        index.late_tests += index.late.len();
        if index.late.len() > FEW && index.late_tests > TESTS_PER_BUILD * self.by_id.len() {
            let (mut tree, mut slots) =
                index.tree.take().unwrap_or_else(|| (Bvh::new(&[]), Vec::new()));
            slots.clear();
            slots.extend(self.iter().map(|(slot, _)| slot));
            slots.iter().for_each(|&slot| index.is_in_tree[slot] = true);
            let box_of = |item: usize| index.bounds[slots[item]].unwrap_or(Bounds::EMPTY);
            tree.rebuild(slots.len(), box_of, &mut index.centers);
            (index.tree, index.late_tests) = (Some((tree, slots)), 0);
            index.late.clear();
        }
        guard
    }
}

impl Index<usize> for Members {
    type Output = Instance;

    fn index(&self, slot: usize) -> &Instance {
        self.get(slot).expect("a slot is used only while it holds an instance")
    }
}
