//! The objects of a level that move, and a search for those whose paths can reach a place.

use glam::Vec3;

use super::StageObject;
use crate::canvas::{Boxes, Bvh};
use crate::mesh::Bounds;
use crate::scene::{Scene, schema};

#[derive(Debug, Default)]
pub(super) struct Movers {
    /// Their indices in the scene.
    objects: Vec<usize>,
    /// For each of them, a box that holds it at every time. It is made when a search needs it.
    tree: Option<Bvh>,
}

impl Movers {
    pub fn new(objects: Vec<usize>) -> Self {
        Self { objects, tree: None }
    }

    pub fn objects(&self) -> &[usize] {
        &self.objects
    }

    /// Notes that an object has begun to deform.
    pub fn add(&mut self, object: usize) {
        if !self.objects.contains(&object) {
            self.objects.push(object);
        }
        self.forget_paths();
    }

    /// Notes that an edit may have changed where they move.
    pub fn forget_paths(&mut self) {
        self.tree = None;
    }

    /// Adds to `found` each object whose path's box passes the test `touches`, as in [`Bvh::visit`].
    pub fn find(
        &mut self,
        (scene, stage_objects): (&Scene, &[StageObject]),
        touches: impl Fn(&Boxes) -> u32,
        found: &mut Vec<usize>,
    ) {
        let path = |&object: &usize| path_bounds(&scene.object[object], &stage_objects[object]);
        let tree = self
            .tree
            .get_or_insert_with(|| Bvh::new(&self.objects.iter().map(path).collect::<Vec<_>>()));
        tree.visit(touches, |item| found.push(self.objects[item]));
    }
}

/// A box that holds an object at every time. It turns about its `position`, and sways about that.
fn path_bounds(keys: &schema::Object, StageObject { posed, .. }: &StageObject) -> Bounds {
    /// A pose can lie anywhere.
    const EVERYWHERE: f32 = 1e30;
    let (bounds, pivot) = (posed.model.geometry.bounds(), Vec3::from(keys.position));
    let Bounds { min, max } = bounds.transformed(keys.world_from_object(bounds, 0.0));
    let radius = (max - pivot).max(pivot - min).length() + Vec3::from(keys.sway).length();
    Bounds::of([pivot]).grown(if posed.deforms() { EVERYWHERE } else { radius.min(EVERYWHERE) })
}
