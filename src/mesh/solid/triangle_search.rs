//! Finds the triangles of a solid that may meet a surface or a ray, at rest or in a pose.

use std::sync::OnceLock;

use glam::Vec3;

use super::{Solid, turned_if};
use crate::mesh::box_tree::BoxTree;
use crate::mesh::{Bounds, Pose};

/// A shell of up to this many triangles is searched without a tree.
const FEW: usize = 16;

#[derive(Debug)]
pub(super) struct Search {
    /// Over the shells.
    pub boxes: BoxTree,
    /// Over the triangles of each shell, made when a search first reaches its box.
    trees: Vec<OnceLock<BoxTree>>,
}

impl<'a> Solid<'a> {
    /// Visits the corners of each of [`Solid::triangles`] whose box `passes`, and maybe of others. If a
    /// box passes, so must every box that contains it. `pose` is of the solid's own mesh.
    pub(crate) fn for_each_triangle_where(
        self,
        pose: Option<&Pose>,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let Some(pose) = pose else {
            let in_shell = |shell| self.for_each_in_shell_where(shell, &passes, &mut visit);
            return self.search().boxes.for_each_where(&passes, in_shell);
        };
        let is_own = self.is_own();
        pose.for_each_triangle_where(passes, |triangle, corners| {
            if is_own || self.place_of(triangle).is_some() {
                let is_turned = !is_own && self.is_turned(triangle);
                let order = turned_if(is_turned != pose.mirrors(triangle), [0, 1, 2]);
                visit(order.map(|corner| corners[corner as usize]));
            }
        });
        for &patch in self.patches() {
            visit(pose.wound(patch).map(|vertex| pose.position(vertex)));
        }
    }

    /// As [`Solid::for_each_triangle_where`], for one shell at rest. The corners are welded, so that
    /// they leave no gap for a ray to slip through.
    pub(super) fn for_each_in_shell_where(
        self,
        shell: u32,
        passes: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let triangles = self.triangles_of(&self.shells()[shell as usize]);
        let corners = |triangle: &[u32; 3]| self.geometry.corners(self.geometry.weld(*triangle));
        if triangles.len() <= FEW {
            triangles.iter().map(corners).for_each(visit);
        } else {
            let tree = self.search().trees[shell as usize]
                .get_or_init(|| BoxTree::new(triangles.iter().map(corners).map(Bounds::of)));
            tree.for_each_where(passes, |triangle| visit(corners(&triangles[triangle as usize])));
        }
    }

    pub(super) fn search(self) -> &'a Search {
        self.shells.search.get_or_init(|| Search {
            boxes: BoxTree::new(self.shells().iter().map(|shell| shell.bounds)),
            trees: self.shells().iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// Those of [`Solid::triangles`] that close holes, and so are not the geometry's.
    fn patches(self) -> &'a [[u32; 3]] {
        self.shells.patches.get_or_init(|| {
            let patches = (0..).zip(self.triangles()).filter(|it| self.source_of(it.0).is_none());
            patches.map(|(_, &patch)| patch).collect()
        })
    }
}
