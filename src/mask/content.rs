//! What the panels let through of one item.

use glam::Vec4;

use super::context::Context;
use super::projected_panel::nearer;
use super::volume::{ItemBox, Side, VolumeList};
use super::{Item, Phase};
use crate::cut::Planes;

/// A part of an item that panels do not hide altogether.
#[derive(Debug, Clone)]
pub(super) struct Shown {
    pub phase: Phase,
    /// Ranges of `ashfx_list`. The item shows within `openings`, except within `occluders`.
    pub openings: [u32; 2],
    pub occluders: [u32; 2],
    /// The panel whose opening alone decides what shows. One stencil bit can then mask the item.
    pub behind_panel: Option<usize>,
    /// The planes that bound what shows, if the opening decides that and is convex around the item.
    pub convex: Option<Planes>,
    /// Whether the panel's plane cuts the item open toward the eye, so that its inside shows.
    pub exposes_inside: bool,
}

impl Shown {
    pub fn whole(item: &Item<'_>) -> Self {
        let phase = if item.blended { Phase::Blended } else { Phase::World };
        Self {
            phase,
            openings: [0; 2],
            occluders: [0; 2],
            behind_panel: None,
            convex: None,
            exposes_inside: false,
        }
    }

    pub fn is_masked(&self) -> bool {
        self.openings != [0; 2] || self.occluders != [0; 2]
    }
}

/// The parts in which an item is drawn. Blended content has two, since what has burst out must
/// blend with the world, and the rest must lie under the border.
pub(super) fn shown_parts(
    context: &Context<'_>,
    list: &mut Vec<Vec4>,
    item: &Item<'_>,
    bounds: &ItemBox,
) -> [Option<Shown>; 2] {
    match item.panel {
        None => [Some(Shown::whole(item)), None],
        Some(panel) if item.blended => [Phase::BlendedContent, Phase::Blended]
            .map(|phase| shown_in_phase(context, list, panel, bounds, phase)),
        Some(panel) => [shown_in_phase(context, list, panel, bounds, Phase::Content), None],
    }
}

/// What shows of a panel's content in one phase, with the volumes that mask it appended to `list`.
fn shown_in_phase(
    context: &Context<'_>,
    list: &mut Vec<Vec4>,
    panel: usize,
    bounds: &ItemBox,
    phase: Phase,
) -> Option<Shown> {
    let (projected, pop_out) =
        (&context.projected_panels.all[panel], context.panels[panel].pop_out);
    let side = bounds.side(projected.plane);
    // It can show in two ways: in front of the plane, and through the polygon.
    let burst = pop_out && phase != Phase::BlendedContent && side != Side::Outside;
    let seen_through =
        projected.shows_front && phase != Phase::Blended && !(pop_out && side == Side::Inside);
    let behind = pop_out.then_some(-projected.plane);
    // The far plane clips a panel, and with it content that cannot burst out of the panel.
    let drawn = (!pop_out)
        .then(|| nearer(context.camera, projected.plane, context.camera.depth_planes()[1]));

    let mut openings = VolumeList::new(context.camera, list, Some(bounds));
    if burst {
        openings.add([projected.plane]);
    }
    for cone in context.projected_panels.cones(projected).filter(|_| seen_through) {
        openings.add(cone.chain(behind.filter(|_| !burst)).chain(drawn));
    }
    let (seen, openings) = openings.finish();
    if seen == Side::Outside {
        return None;
    }

    let mut occluders = VolumeList::new(context.camera, list, Some(bounds));
    for occluder in context.projected_panels.occluders(projected).filter(|_| seen_through) {
        occluders.add(behind.into_iter().chain(occluder));
    }
    // Until `Phase::Seal`, other panels have no depth that would hide what lies behind them.
    if burst && phase == Phase::Content {
        for other in context
            .projected_panels
            .all
            .iter()
            .filter(|other| other.shows_front && !projected.is_flush_with(other))
        {
            for cone in context.projected_panels.cones(other) {
                occluders.add([-other.plane, projected.plane].into_iter().chain(cone));
            }
        }
    }
    // Seen from behind, the item ends exactly on the backs of the panels in its plane, where the
    // depth test cannot tell which is in front.
    let from_behind = projected.plane.dot(context.camera.eye) <= 0.0;
    if from_behind && side == Side::Across {
        let flush =
            context.projected_panels.all.iter().filter(|other| projected.is_flush_with(other));
        flush
            .flat_map(|other| context.projected_panels.cones(other))
            .for_each(|cone| occluders.add(cone));
    }
    let (hidden, occluders) = occluders.finish();

    let opening_decides = !burst && phase == Phase::Content && hidden == Side::Outside;
    let mut pieces =
        context.projected_panels.cones(projected).filter(|cone| !bounds.misses(cone.clone()));
    let convex = match opening_decides.then(|| (pieces.next(), pieces.next())) {
        Some((Some(cone), None)) => bounds.planes_across(cone.chain(drawn)),
        _ => None,
    };
    (hidden != Side::Inside).then_some(Shown {
        phase,
        openings,
        occluders,
        behind_panel: opening_decides.then_some(panel),
        convex,
        exposes_inside: side == Side::Across && (from_behind || phase == Phase::BlendedContent),
    })
}
