//! Finds the triangles of a solid that may meet a surface, at rest or in a pose.

use glam::Vec3;

use super::{Solid, turned_if};
use crate::mesh::{Bounds, Pose};

/// This many consecutive triangles share a box. Files list neighbors together, so such boxes are tight
/// enough, and unlike a tree they take only one pass to make.
const RUN: usize = 32;

impl Solid<'_> {
    /// Visits the corners of each of [`Solid::triangles`] whose box `passes`, and maybe of others. If a
    /// box passes, so must every box that contains it. `pose` is of the solid's own mesh.
    pub(crate) fn for_each_triangle_where(
        self,
        pose: Option<&Pose>,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let Some(pose) = pose else {
            let corners = |&triangle: &[u32; 3]| self.geometry.corners(triangle);
            let runs = || self.triangles().chunks(RUN).map(|run| run.iter().map(corners));
            let make = || runs().map(|run| Bounds::of(run.flatten())).collect();
            let near =
                runs().zip(self.shells.run_boxes.get_or_init(make)).filter(|it| passes(*it.1));
            return near.flat_map(|(run, _)| run).for_each(visit);
        };
        let is_own = self.is_own();
        pose.for_each_triangle_where(passes, |triangle, corners| {
            if is_own || self.place_of(triangle).is_some() {
                let is_turned = !is_own && self.is_turned(triangle);
                let order = turned_if(is_turned != pose.mirrors(triangle), [0, 1, 2]);
                visit(order.map(|corner| corners[corner as usize]));
            }
        });
        let all = (0..).zip(self.triangles()).take_while(|_| !is_own);
        for (_, &patch) in all.filter(|it| self.source_of(it.0).is_none()) {
            visit(pose.wound(patch).map(|vertex| pose.position(vertex)));
        }
    }
}
