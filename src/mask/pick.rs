//! Picking that sees what is drawn: through panels and cuts, and onto caps.

use glam::{DVec3, Vec3};

use super::{Item, Subject};
use crate::Result;
use crate::cut::CutVolume;
use crate::error::ensure;
use crate::mesh::{Geometry, Hit, Ray};
use crate::panel::{Panel, PanelPolygon};

/// What a line of sight ends on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Picked {
    /// What it is.
    pub subject: Subject,
    /// The point, in world space.
    pub point: Vec3,
    /// The unit normal there, in world space.
    pub normal: Vec3,
    /// The triangle and UV, where the subject is an item's own surface.
    pub hit: Option<Hit>,
}

/// Where the ray meets a panel's polygon.
#[derive(Clone, Copy)]
struct PanelHit {
    panel: usize,
    distance: f64,
    from_front: bool,
    on_border: bool,
}

/// Finds what shows along `ray`, which starts at the eye. Hidden content and what a cut removed
/// cannot be picked; caps and panels can. An item with a [`pose`](Item::pose) is picked in that pose.
pub fn pick<'a>(
    ray: Ray,
    panels: &[Panel],
    items: impl IntoIterator<Item = (Item<'a>, &'a Geometry)>,
) -> Result<Option<Picked>> {
    ensure!(ray.origin.is_finite() && ray.direction.is_finite(), "the ray is not finite");
    ensure!(ray.direction != Vec3::ZERO, "the ray has no direction");
    let (eye, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().normalize());
    let ray = Ray { direction: direction.as_vec3(), ..ray };

    let polygons = panels.iter().map(PanelPolygon::new).collect::<Result<Vec<_>>>()?;
    let panel_hits = || {
        (0..panels.len()).filter_map(|at| hit_panel(at, &panels[at], &polygons[at], eye, direction))
    };
    // In one plane a front lies over a back, and otherwise the later panel lies on top.
    let on_top = |best: PanelHit, next: PanelHit| {
        let tie = (next.distance / best.distance - 1.0).abs() < 1e-5;
        let is_over =
            if tie { next.from_front >= best.from_front } else { next.distance < best.distance };
        if is_over { next } else { best }
    };
    // The back of a panel hides another's content only as any opaque surface does.
    let (nearest, opening) =
        (panel_hits().reduce(on_top), panel_hits().filter(|it| it.from_front).reduce(on_top));

    // Surfaces are ranked by the distance at which they seem to be, and then by their own.
    let mut best: Option<((f64, f64), Picked)> = None;
    let mut offer = |rank, subject, distance: f64, normal, hit| {
        if best.is_none_or(|(least, _)| rank < least) {
            let point = (eye + direction * distance).as_vec3();
            best = Some((rank, Picked { subject, point, normal, hit }));
        }
    };
    if let Some(PanelHit { panel, distance, from_front, .. }) = nearest {
        let normal = polygons[panel].normal.as_vec3();
        let (subject, normal) = if from_front {
            (Subject::Front(panel), normal)
        } else {
            (Subject::Back(panel), -normal)
        };
        offer((distance, f64::INFINITY), subject, distance, normal, None);
    }

    for (index, (item, geometry)) in items.into_iter().enumerate() {
        item.validate(index, panels.len())?;
        // Content that is seen through its panel seems to lie on the panel. `None` is hidden.
        let rank = |distance: f64| {
            let Some(panel) = item.panel else { return Some((distance, distance)) };
            let polygon = &polygons[panel];
            let in_front = (eye + direction * distance - polygon.center).dot(polygon.normal) > 0.0;
            let through = opening.filter(|opening| opening.panel == panel);
            if in_front && (panels[panel].pop_out || through.is_some()) {
                return Some((distance, distance));
            }
            through.filter(|through| !through.on_border).map(|through| (through.distance, distance))
        };

        let volume =
            item.cut.map(|cut| CutVolume::new(cut, item.world_from_object, eye)).transpose()?;
        let capped = item.closed && item.cut.is_some_and(|cut| cut.cap.is_some());
        let entry = volume.as_ref().filter(|_| capped).and_then(|volume| volume.entry(direction));
        // A cut shows the inside, and so does a panel's plane where it is seen from behind.
        let is_behind =
            |panel: usize| (eye - polygons[panel].center).dot(polygons[panel].normal) <= 0.0;
        let culling =
            item.culling.filter(|_| item.cut.is_none() && !item.panel.is_some_and(is_behind));
        let visit = |hit: Hit| {
            if !hit.front && culling.is_some_and(|it| it.culls_back(hit.triangle)) {
                return;
            }
            let distance = f64::from(hit.distance);
            let kept = volume.as_ref().is_none_or(|volume| volume.keeps(direction * distance));
            if let Some(rank) = rank(distance).filter(|_| kept) {
                offer(rank, Subject::Item(index), distance, hit.normal, Some(hit));
            }
        };
        match item.pose {
            Some(pose) => pose.for_each_hit(item.world_from_object, ray, visit),
            None => geometry.for_each_hit(item.world_from_object, ray, visit),
        }
        let is_in_solid = |distance: f64| {
            let object_from_world = item.world_from_object.as_dmat4().inverse();
            let point = object_from_world.transform_point3(eye + direction * distance).as_vec3();
            item.pose.map_or_else(|| geometry.solid().contains(point), |it| it.contains(point))
        };
        if let Some((distance, normal)) = entry.filter(|&(distance, _)| is_in_solid(distance))
            && let Some(rank) = rank(distance)
        {
            offer(rank, Subject::Cap(index), distance, normal.as_vec3(), None);
        }
    }
    Ok(best.map(|(_, picked)| picked))
}

fn hit_panel(
    index: usize,
    panel: &Panel,
    polygon: &PanelPolygon,
    eye: DVec3,
    direction: DVec3,
) -> Option<PanelHit> {
    let height = (eye - polygon.center).dot(polygon.normal);
    let distance = -height / direction.dot(polygon.normal);
    let at = polygon.coordinates(eye + direction * distance);
    (distance > 0.0 && polygon.contains(at)).then(|| PanelHit {
        panel: index,
        distance,
        from_front: height > 0.0,
        on_border: polygon.on_border(panel, at),
    })
}
