//! What the panels let through of one item.

use super::card::nearer;
use super::planner::Planner;
use super::volume::{ItemBox, Side, VolumeList};
use super::{Item, Phase};
use crate::cut::Planes;

/// A part of an item that panels do not hide altogether.
#[derive(Debug, Clone)]
pub(super) struct Shown {
    pub phase: Phase,
    pub windows: [u32; 2],
    pub occluders: [u32; 2],
    /// The panel whose frame alone decides what shows, so that a stencil mark can.
    pub frame: Option<usize>,
    /// The planes that bound what shows, if the frame decides and is convex around the item.
    pub convex: Option<Planes>,
    /// Whether the item is seen from behind the plane that slices it.
    pub exposes_inside: bool,
}

impl Shown {
    pub fn whole(item: &Item<'_>) -> Self {
        let phase = if item.blended { Phase::Blended } else { Phase::World };
        Self {
            phase,
            windows: [0; 2],
            occluders: [0; 2],
            frame: None,
            convex: None,
            exposes_inside: false,
        }
    }

    pub fn is_masked(&self) -> bool {
        self.windows != [0; 2] || self.occluders != [0; 2]
    }
}

impl Planner<'_> {
    /// The parts in which an item is drawn. Blended content has two, since what has burst out must
    /// blend with the world, and the rest must lie under the border.
    pub fn shown(&mut self, item: &Item<'_>, bounds: &ItemBox) -> [Option<Shown>; 2] {
        match item.panel {
            None => [Some(Shown::whole(item)), None],
            Some(panel) if item.blended => [Phase::BlendedContent, Phase::Blended]
                .map(|phase| self.content(panel, bounds, phase)),
            Some(panel) => [self.content(panel, bounds, Phase::Content), None],
        }
    }

    fn content(&mut self, panel: usize, bounds: &ItemBox, phase: Phase) -> Option<Shown> {
        let (card, pop_out) = (&self.cards.all[panel], self.panels[panel].pop_out);
        let side = bounds.side(card.plane);
        let burst = pop_out && phase != Phase::BlendedContent && side != Side::Outside;
        let framed = card.open && phase != Phase::Blended && !(pop_out && side == Side::Inside);
        let behind = pop_out.then_some(-card.plane);
        // The far plane clips a frame, and with it content that is confined to the frame.
        let drawn =
            (!pop_out).then(|| nearer(self.camera, card.plane, self.camera.depth_planes()[1]));

        let mut windows = VolumeList::new(self.camera, &mut self.steps.list, Some(bounds));
        if burst {
            windows.add([card.plane]);
        }
        for cone in self.cards.cones(card).filter(|_| framed) {
            windows.add(cone.chain(behind.filter(|_| !burst)).chain(drawn));
        }
        let (seen, windows) = windows.finish();
        if seen == Side::Outside {
            return None;
        }

        let mut occluders = VolumeList::new(self.camera, &mut self.steps.list, Some(bounds));
        for cover in self.cards.covers(card).filter(|_| framed) {
            occluders.add(behind.into_iter().chain(cover));
        }
        // Until they are sealed, other frames have no depth that would hide what lies behind them.
        if burst && phase == Phase::Content {
            for other in
                self.cards.all.iter().filter(|other| other.open && !card.is_on_page_with(other))
            {
                for cone in self.cards.cones(other) {
                    occluders.add([-other.plane, card.plane].into_iter().chain(cone));
                }
            }
        }
        // Seen from behind, the slice lies on the page's cards, where depth alone cannot part the two.
        let from_behind = card.plane.dot(self.camera.eye) <= 0.0;
        if from_behind && side == Side::Across {
            let page = self.cards.all.iter().filter(|other| card.is_on_page_with(other));
            page.flat_map(|other| self.cards.cones(other)).for_each(|cone| occluders.add(cone));
        }
        let (hidden, occluders) = occluders.finish();

        let frame_decides = !burst && phase == Phase::Content && hidden == Side::Outside;
        let mut pieces = self.cards.cones(card).filter(|cone| !bounds.misses(cone.clone()));
        let convex = match frame_decides.then(|| (pieces.next(), pieces.next())) {
            Some((Some(cone), None)) => bounds.crossing(cone.chain(drawn)),
            _ => None,
        };
        (hidden != Side::Inside).then_some(Shown {
            phase,
            windows,
            occluders,
            frame: frame_decides.then_some(panel),
            convex,
            exposes_inside: side == Side::Across && (from_behind || phase == Phase::BlendedContent),
        })
    }
}
