//! A cutter as it meets one item, and the tests that shaders make against it.
//!
//! A cutter is convex, so a line of sight passes from removed to kept space at most once. That point is
//! the line's *entry*.

use glam::{DVec3, DVec4};

use super::context::Context;
use super::volume::{ItemBox, Side};
use super::{Item, Role};
use crate::Result;
use crate::cut::{Cut, CutParams, CutVolume, Planes, Shape, Sphere};
use crate::view::Camera;

pub(super) struct ItemCutter {
    /// Whether the item lies inside the kept space, outside it, or across its boundary.
    pub side: Side,
    /// The whole cutter. Caps are made from it, so that items with the same cutter get the same depths.
    pub whole: CutVolume,
    /// The part of it that matters for this item: of several planes, only those that cross its box.
    crossing: CutVolume,
}

impl ItemCutter {
    pub fn new(
        context: &Context<'_>,
        cut: &Cut,
        item: &Item<'_>,
        bounds: &ItemBox,
        capped: bool,
    ) -> Result<Self> {
        let mut whole = CutVolume::new(cut, item.world_from_object, context.camera.origin)?;
        let keeps_inside = whole.keeps_inside;
        let (side, mut crossing) = match &mut whole.shape {
            Shape::Sphere(sphere) => (sphere_side(*sphere, bounds), whole.clone()),
            Shape::Planes(planes) => {
                // Grow the shape by more than any rounding, so that a face of the mesh that lies on one
                // of its planes is wholly inside it.
                planes.iter_mut().for_each(|plane| *plane += context.slack);
                // A solid that only touches what is kept would leave a cap with nothing behind it.
                let touch = if capped && keeps_inside { 2.0 * context.slack } else { DVec4::ZERO };
                let misses = bounds.misses(planes.iter().map(|plane| plane - touch));
                let mut across = planes.clone();
                across.retain(|plane| bounds.side(*plane) == Side::Across);
                let side = match across.len() {
                    _ if misses => Side::Outside,
                    0 => Side::Inside,
                    _ => Side::Across,
                };
                // The outside of a single plane is convex too, so clip distances can keep it.
                let flip = across.len() == 1 && !keeps_inside;
                across.iter_mut().filter(|_| flip).for_each(|plane| *plane = -*plane);
                (
                    side,
                    CutVolume { shape: Shape::Planes(across), keeps_inside: keeps_inside || flip },
                )
            }
        };
        let side = match side {
            Side::Across => Side::Across,
            _ if (side == Side::Inside) == keeps_inside => Side::Inside,
            _ => Side::Outside,
        };
        // An item that the cutter misses can still have a cap, on the near plane.
        let near = context.camera.depth_planes()[0];
        if capped && side == Side::Inside && bounds.side(near) == Side::Across {
            if let Shape::Planes(_) = crossing.shape {
                crossing = CutVolume { shape: Shape::Planes(Planes::new()), keeps_inside: true };
            }
            return Ok(Self { side: Side::Across, whole, crossing });
        }
        Ok(Self { side, whole, crossing })
    }

    /// Whether clip distances can make the cut.
    pub fn is_convex(&self) -> bool {
        self.crossing.keeps_inside && matches!(self.crossing.shape, Shape::Planes(_))
    }

    /// Whether any line of sight has an entry, and so can see the inside of the item.
    pub fn exposes_inside(&self, camera: &Camera) -> bool {
        match &self.crossing.shape {
            Shape::Planes(planes) => {
                !entry_planes(camera, planes, self.crossing.keeps_inside).is_empty()
            }
            Shape::Sphere(_) => true,
        }
    }

    /// The test that keeps what the cut leaves of the item's surface.
    pub fn surface_params(&self, camera: &Camera) -> CutParams {
        let keeps_inside = self.crossing.keeps_inside;
        match &self.crossing.shape {
            Shape::Planes(planes) => CutParams::planes(camera, planes, !keeps_inside),
            Shape::Sphere(sphere) => {
                CutParams::planes(camera, &[], false).and_sphere(*sphere, keeps_inside)
            }
        }
    }

    /// The test that keeps what lies beyond the entry, on lines of sight that have one.
    pub fn count_params(&self, context: &Context<'_>, role: Role) -> CutParams {
        let (camera, keeps_inside) = (context.camera, self.crossing.keeps_inside);
        match &self.crossing.shape {
            Shape::Planes(planes) => {
                let mut entries = entry_planes(camera, planes, keeps_inside);
                // The surface is clipped by more planes than the count, so the edge that they share
                // has other ends, and is rounded differently. Overlap them, or a crack could open.
                if role.clips() && entries.len() < planes.len() {
                    entries.iter_mut().for_each(|plane| *plane -= context.slack / 2.0);
                }
                CutParams::planes(camera, &entries, !keeps_inside)
            }
            Shape::Sphere(sphere) => {
                let test = match (silhouette_plane(camera, *sphere), keeps_inside) {
                    (None, _) => CutParams::planes(camera, &[], false),
                    (Some(near), true) => CutParams::planes(camera, &[near], true),
                    (Some(near), false) => CutParams::planes(camera, &[-near], false),
                };
                test.and_sphere(*sphere, false)
            }
        }
    }
}

/// The planes through which lines of sight pass into kept space.
pub(super) fn entry_planes(camera: &Camera, planes: &Planes, keeps_inside: bool) -> Planes {
    let enters = |plane: &DVec4| (plane.dot(camera.eye) < 0.0) == keeps_inside;
    planes.iter().copied().filter(enters).collect()
}

/// The plane that holds a sphere's silhouette. The part of the sphere that faces the eye is on its
/// positive side. From within the sphere there is no silhouette.
pub(super) fn silhouette_plane(
    camera: &Camera,
    Sphere { center, radius }: Sphere,
) -> Option<DVec4> {
    let eye = camera.eye;
    let to_eye = eye.truncate() - center * eye.w;
    let plane = to_eye.extend(-to_eye.dot(center) - radius * radius * eye.w);
    (to_eye.length() > radius * eye.w).then(|| plane / to_eye.length())
}

fn sphere_side(Sphere { center, radius }: Sphere, bounds: &ItemBox) -> Side {
    let away = (bounds.center - center).normalize_or(DVec3::X);
    let beyond = |plane: DVec4| plane.dot(center.extend(1.0)) < -radius * plane.truncate().length();
    let gap = bounds.center.distance(center) - bounds.reach(away);
    if radius == 0.0 || gap > radius || bounds.faces().any(beyond) {
        Side::Outside
    } else if bounds.corners().iter().all(|corner| corner.distance(center) <= radius) {
        Side::Inside
    } else {
        Side::Across
    }
}
