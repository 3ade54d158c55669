//! Picking that sees what is drawn: through panels and cuts, and onto caps.

use glam::{DVec3, Vec3};

use super::{Item, Subject};
use crate::Result;
use crate::cut::Region;
use crate::error::ensure;
use crate::mesh::{Geometry, Hit, Ray};
use crate::panel::{Outline, Panel};

/// What a line of sight ends on.
#[derive(Debug, Clone, Copy, PartialEq)]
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
struct Crossing {
    distance: f64,
    from_front: bool,
    on_border: bool,
}

/// Finds what shows along `ray`, which starts at the eye. Hidden content and what a cut removed
/// cannot be picked; caps and cards can.
pub fn pick<'a>(
    ray: Ray,
    panels: &[Panel],
    items: impl IntoIterator<Item = (Item<'a>, &'a Geometry)>,
) -> Result<Option<Picked>> {
    ensure!(ray.origin.is_finite() && ray.direction.is_finite(), "the ray is not finite");
    ensure!(ray.direction != Vec3::ZERO, "the ray has no direction");
    let (eye, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().normalize());
    let ray = Ray { direction: direction.as_vec3(), ..ray };

    // What is seen through a frame competes at the frame's distance, then by the later frame, and
    // only then at its own.
    let mut best: Option<((f64, isize, f64), Picked)> = None;
    let mut offer = |rank, subject, distance: f64, normal, hit| {
        if best.is_none_or(|(least, _)| rank < least) {
            let point = (eye + direction * distance).as_vec3();
            best = Some((rank, Picked { subject, point, normal, hit }));
        }
    };
    for (index, panel) in panels.iter().enumerate() {
        let outline = Outline::new(panel)?;
        if let Some(Crossing { distance, from_front, .. }) = cross(panel, &outline, eye, direction)
        {
            let normal = outline.normal.as_vec3();
            let (subject, normal) = if from_front {
                (Subject::Front(index), normal)
            } else {
                (Subject::Back(index), -normal)
            };
            offer((distance, -(index as isize), f64::INFINITY), subject, distance, normal, None);
        }
    }

    for (index, (item, geometry)) in items.into_iter().enumerate() {
        item.validate(index, panels.len())?;
        let frame = item.panel.map(|at| Ok((at, Outline::new(&panels[at])?))).transpose()?;
        let rank = |distance: f64| {
            let Some((at, outline)) = &frame else { return Some((distance, 0, distance)) };
            let in_front = (eye + direction * distance - outline.center).dot(outline.normal) > 0.0;
            let crossing = cross(&panels[*at], outline, eye, direction).filter(|c| c.from_front);
            match crossing {
                _ if in_front && (panels[*at].pop_out || crossing.is_some()) => {
                    Some((distance, 0, distance))
                }
                Some(frame) if !frame.on_border => {
                    Some((frame.distance, -(*at as isize), distance))
                }
                _ => None,
            }
        };

        let region = item.cut.map(|cut| Region::new(cut, eye)).transpose()?;
        let capped = item.closed && item.cut.is_some_and(|cut| cut.cap.is_some());
        let entry = region.as_ref().filter(|_| capped).and_then(|region| region.entry(direction));
        let mut count = 0;
        geometry.for_each_hit(item.world_from_object, ray, |hit| {
            let distance = f64::from(hit.distance);
            if entry.is_some_and(|(entry, _)| distance > entry) {
                count += if hit.front { 1 } else { -1 };
            }
            let kept = region.as_ref().is_none_or(|region| region.keeps(direction * distance));
            if let Some(rank) = rank(distance).filter(|_| kept) {
                offer(rank, Subject::Item(index), distance, hit.normal, Some(hit));
            }
        });
        if let Some((distance, normal)) = entry.filter(|_| count != 0)
            && let Some(rank) = rank(distance)
        {
            offer(rank, Subject::Cap(index), distance, normal.as_vec3(), None);
        }
    }
    Ok(best.map(|(_, picked)| picked))
}

fn cross(panel: &Panel, outline: &Outline, eye: DVec3, direction: DVec3) -> Option<Crossing> {
    let height = (eye - outline.center).dot(outline.normal);
    let distance = -height / direction.dot(outline.normal);
    let at = outline.coordinates(eye + direction * distance);
    (distance > 0.0 && outline.contains(at)).then(|| Crossing {
        // Panels on one plane tie, whatever the rounding of their corners.
        distance: f64::from(f32::from_bits((distance as f32).to_bits() | 0xf)),
        from_front: height > 0.0,
        on_border: outline.on_border(panel, at),
    })
}
