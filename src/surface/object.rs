//! One mesh to draw, with its material and effects.

use std::ops::Range;

use glam::Mat4;

use super::{Deformed, Material, Mesh, Shading, Side};
use crate::Result;
use crate::cut::Cut;
use crate::error::ensure;
use crate::gpu::Frame;
use crate::ink::{Ink, Member};
use crate::mask::{Item, MaskSupport};
use crate::mesh::{Bounds, Pose};
use crate::scratch::Scratch;

/// One mesh to draw. It only borrows, so a host builds these anew each frame.
#[derive(Debug, Clone, Copy)]
pub struct Object<'a> {
    /// The mesh.
    pub mesh: &'a Mesh,
    /// Its look.
    pub material: &'a Material,
    /// Its place in the world. It may mirror, and scale unevenly.
    pub world_from_object: Mat4,
    /// Its vertices in a pose, in place of the mesh's own.
    pub deformed: Option<Deformed>,
    /// The same pose on the CPU. A deformed object needs it to be picked, for a cut's edge line
    /// to run around its cap, and to show its front where a joint mirrors it.
    pub pose: Option<&'a Pose>,
    /// The index of the panel whose content it is.
    pub panel: Option<usize>,
    /// What is cut from it.
    pub cut: Option<&'a Cut>,
    /// The paint on it. `mesh` is made from [`Ink::geometry`].
    pub ink: Option<&'a Ink>,
    /// In place of `ink`: its member of a [`Level`](crate::ink::Level). `mesh` is made from [`Member::geometry`].
    pub member: Option<Member<'a>>,
    /// Makes it a cover that is rubbed away, or gives it coats of dirt. `mesh` is made from [`Scratch::geometry`].
    pub scratch: Option<&'a Scratch>,
}

impl<'a> Object<'a> {
    /// An object with no panel, cut, ink or scratch.
    pub fn new(mesh: &'a Mesh, material: &'a Material, world_from_object: Mat4) -> Self {
        Self {
            mesh,
            material,
            world_from_object,
            deformed: None,
            pose: None,
            panel: None,
            cut: None,
            ink: None,
            member: None,
            scratch: None,
        }
    }

    /// The object as [`mask`](crate::mask) sees it, for [`pick`](crate::mask::pick).
    #[inline]
    pub fn item(&self) -> Item<'a> {
        let geometry = self.mesh.geometry();
        Item {
            panel: self.panel,
            cut: self.cut,
            closed: !self.mesh.counted().is_empty() && self.material.most_opacity() > 0.0,
            geometry: self.deformed.is_none().then_some(geometry),
            pose: self.pose,
            anchor: self.needs_anchor().then(|| geometry.bounds().center()),
            culling: Some(self.material),
            shaders: MaskSupport::Clipping,
            ..Item::new(self.world_from_object, self.bounds())
        }
    }

    /// A box in object space that holds it in its current pose.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.deformed.map_or_else(|| self.mesh.geometry().bounds(), |deformed| deformed.bounds)
    }

    /// The triangles that show only their front, for [`Level::set_single_sided`](crate::ink::Level::set_single_sided).
    pub fn single_sided(&self) -> Vec<Range<u32>> {
        self.material.single_sided(self.mesh.triangle_count())
    }

    /// Whether it is deformed, in a panel, cut, inked or scratched.
    #[inline]
    pub(super) fn has_effects(&self) -> bool {
        // Every field is named, so that a new one does not compile until it is dealt with.
        let Self {
            mesh: _,
            material: _,
            world_from_object: _,
            pose: _,
            deformed,
            panel,
            cut,
            ink,
            member,
            scratch,
        } = self;
        !matches!(
            (deformed, panel, cut, ink, member, scratch),
            (None, None, None, None, None, None)
        )
    }

    /// Whether it is one opaque color on a rigid mesh, with no effect.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        !self.has_effects() && self.material.is_plain()
    }

    /// Whether its item needs an [`Item::anchor`]. It does if the item's bounds differ from the mesh's, which
    /// would shift the cap's pattern, or if it is a crystal, whose cap must not share a draw with others.
    #[inline]
    fn needs_anchor(&self) -> bool {
        let Material { outline, shading, .. } = self.material;
        self.cut.is_some()
            && (self.deformed.is_some()
                || outline.is_some()
                || matches!(shading, Shading::Crystal(_)))
    }

    /// Its ink, of either kind. An `Ink` is the one member of a level of its own.
    #[inline]
    pub(super) fn paint(&self) -> Option<Member<'a>> {
        self.member.or(self.ink.map(Ink::member))
    }

    /// Each range of triangles that is drawn, with its front.
    #[inline]
    pub(super) fn parts(&self) -> impl Iterator<Item = (Range<u32>, &'a Side)> + use<'a> {
        let Material { parts, front, .. } = self.material;
        let whole = 0..self.mesh.triangle_count();
        (0..parts.len().max(1)).map(move |index| match parts.get(index) {
            Some(part) => (part.triangles.clone(), &part.front),
            None => (whole.clone(), front),
        })
    }

    #[inline]
    pub(super) fn first_front(&self) -> &'a Side {
        self.material.parts.first().map_or(&self.material.front, |part| &part.front)
    }

    /// Whether some of it may let through what lies behind.
    #[inline]
    pub(super) fn is_translucent(&self) -> bool {
        self.material.fronts().any(|front| self.is_translucent_with(front))
    }

    /// The same for the triangles with this front.
    #[inline]
    pub(super) fn is_translucent_with(&self, front: &Side) -> bool {
        self.scratch.is_some_and(|scratch| scratch.coats() == 0)
            || self.material.opacity < 1.0
            || front.pbr().blend.is_some()
    }

    /// Whether its back faces are hidden from every eye outside its bounds, unless a mask opens it.
    #[inline]
    pub(super) fn hides_back_faces(&self) -> bool {
        let parts = &self.material.parts;
        let tiled = parts
            .iter()
            .try_fold(0, |end, part| (part.triangles.start == end).then_some(part.triangles.end));
        self.mesh.is_outward
            && !self.is_translucent()
            && (parts.is_empty() || tiled == Some(self.mesh.triangle_count()))
            && self.material.all_sides(|side| side.alpha_cutoff <= 0.0)
    }

    #[inline]
    pub(super) fn validate(&self, frame: &Frame, index: usize) -> Result<()> {
        self.material.validate(self.mesh.triangle_count())?;
        self.deformed.as_ref().map_or(Ok(()), Deformed::validate)?;
        ensure!(
            self.material.outline.is_none() || self.mesh.edges.is_some(),
            "object {index} has an outline, but its mesh was not made by Mesh::with_edges"
        );
        if let Some(cap) = self.cut.and_then(|cut| cut.cap.as_ref()) {
            let (colors, parts) = (cap.part_colors.len(), self.parts().count());
            ensure!(
                colors == 0 || colors == parts,
                "the cap of object {index} has {colors} part colors for {parts} parts"
            );
        }
        ensure!(
            self.ink.is_none() || self.member.is_none(),
            "object {index} has both an `ink` and a `member`"
        );
        let layers = [
            self.paint().map(|ink| ("ink", ink.is_ready(), ink.geometry())),
            self.scratch.map(|scratch| ("scratch", scratch.is_ready(), scratch.geometry())),
        ];
        for (name, is_ready, geometry) in layers.into_iter().flatten() {
            ensure!(is_ready, "the {name} of object {index} was never passed to Frame::prepare");
            ensure!(
                geometry.positions().len() == self.mesh.geometry().positions().len(),
                "the mesh of object {index} was not made from the geometry of its {name}"
            );
        }
        ensure!(
            frame.has(self.mesh.ticket),
            "the mesh of object {index} was made after Frame::prepare"
        );
        Ok(())
    }
}
