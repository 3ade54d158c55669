//! The steps that draw an item: in which role, with which parameters, and whether with a cap.

use super::cap::{CappedItem, ItemCutter};
use super::content::Shown;
use super::params::MaskParams;
use super::planner::{BehindPanel, Planner};
use super::role::StencilPass;
use super::screen_polygon::Rect;
use super::steps::{Action, ItemDraw};
use super::volume::{ItemBox, Side};
use super::{CAP_STENCIL_BITS, Item, MaskSupport, Phase, Role};
use crate::cut::{Cut, CutParams};
use crate::panel::PanelMask;
use crate::{Error, Result};

impl BehindPanel {
    fn rect_of(items: &[Self]) -> Rect {
        items.iter().map(|item| item.rect).fold(Rect::EMPTY, Rect::union)
    }
}

impl Planner<'_> {
    #[inline(always)]
    pub fn add_draw(&mut self, phase: Phase, draw: ItemDraw, item: u32) {
        if phase.is_blended() {
            self.steps.push_item(phase, draw, item, self.everywhere);
        } else {
            self.batches.add(phase, draw, item);
        }
    }

    pub fn add_masked(&mut self, index: u32, item: &Item<'_>) -> Result<()> {
        // The stencil that an item needs is checked even if it is out of view, so that an error shows at once.
        let cap = item.cut.and_then(|cut| cut.cap.as_ref()).filter(|_| item.closed);
        if cap.is_some() {
            self.need_counter()?;
        }
        if !self.masks_itself(item) {
            self.need_mark("masking unmodified shaders", "call ashfx_mask() in them")?;
        }

        let bounds = ItemBox::new(item, self.camera.origin);
        let cut =
            item.cut.map(|cut| Ok((cut, self.item_cutter(cut, item, &bounds, cap.is_some())?)));
        let cut = cut.transpose()?.filter(|(_, cutter)| cutter.side != Side::Inside);
        let rect = bounds.rect(self.camera);
        if rect.is_empty() || cut.as_ref().is_some_and(|(_, cutter)| cutter.side == Side::Outside) {
            return Ok(());
        }
        for shown in self.shown(item, &bounds).into_iter().flatten() {
            let role = self.role(item, &shown, cut.as_ref().map(|(_, cutter)| cutter));
            let params = self.params(role, &shown, cut.as_ref());
            if let (Some(cap), Some((cut, cutter))) = (cap, &cut) {
                // The count must cut the mesh exactly as its surface is cut, or a gap would open between them.
                let count_role =
                    if role == Role::Clipped { Role::ClippedCount } else { Role::Count };
                let capped = CappedItem {
                    index,
                    item,
                    bounds: &bounds,
                    cut,
                    cap,
                    color: item.part_cap.unwrap_or(cap.color),
                    phase: shown.phase,
                    count_role,
                    params,
                };
                self.add_cap(cutter, &capped);
            }
            if item.part_cap.is_some() {
                continue;
            }
            if let (Role::Windowed, Some(panel)) = (role, shown.behind_panel) {
                let rect = rect.within(self.projected_panels.all[panel].rect);
                self.behind_panels.push(BehindPanel {
                    panel,
                    batch: item.batch,
                    item: index,
                    rect,
                });
                continue;
            }

            let params = self.add_item_params(index, item, role, params);
            let is_open = cap.is_none()
                && cut.as_ref().is_some_and(|(_, cutter)| self.can_see_into_cut(cutter));
            let exposes_inside = shown.exposes_inside || is_open;
            let draw = ItemDraw { role, batch: item.batch, params, exposes_inside };
            if role == Role::MaskedDepth {
                // The scissor keeps the mark within what is cleared, even if the bounds are wrong.
                let instance = self.steps.add_instances([index]);
                self.stencil_groups.push(Action::Items(draw, instance.clone()), rect);
                self.stencil_groups
                    .push(Action::Items(ItemDraw { role: Role::Equal, ..draw }, instance), rect);
                self.end_job(shown.phase, rect, Some(bounds));
            } else {
                self.add_draw(shown.phase, draw, index);
            }
        }
        Ok(())
    }

    /// Returns the index of the parameters that an item is drawn with. Where they hold only one plane
    /// to clip by, the instance carries that, so that items of one batch have equal parameters.
    fn add_item_params(
        &mut self,
        index: u32,
        item: &Item<'_>,
        role: Role,
        mut params: MaskParams,
    ) -> u32 {
        if !role.reads_mask() {
            return 0;
        }
        let is_instanced = item.shaders == MaskSupport::InstanceClipping && item.batch.is_some();
        // The fragment stage reads the plane to draw an edge line.
        let has_edge = item.cut.is_some_and(|cut| cut.edge.is_some());
        if is_instanced && role == Role::Clipped && params.cut.plane_count == 1 && !has_edge {
            self.steps.clip_planes.push((index, params.cut.planes[0]));
            params.cut = CutParams::planes(self.camera, &[], false);
        }
        self.steps.add_params(params)
    }

    pub fn masks_itself(&self, item: &Item<'_>) -> bool {
        item.shaders >= MaskSupport::Masking
            || item.blended
            || self.panel_mask(item) == Some(PanelMask::Shader)
    }

    fn panel_mask(&self, item: &Item<'_>) -> Option<PanelMask> {
        item.panel.map(|panel| self.panels[panel].mask)
    }

    /// The cheapest role that draws the right part of an item.
    fn role(&self, item: &Item<'_>, shown: &Shown, cut: Option<&ItemCutter>) -> Role {
        let stencil =
            self.panel_mask(item) == Some(PanelMask::Stencil) && self.rules.stencil_bits != 0;
        let clips = self.rules.clip_distances && item.shaders >= MaskSupport::Clipping;
        match cut {
            None if !shown.is_masked() => Role::Plain,
            None if clips && shown.convex.is_some() => Role::Clipped,
            None if stencil && shown.behind_panel.is_some() => Role::Windowed,
            Some(cut) if clips && cut.is_convex() && !shown.is_masked() => Role::Clipped,
            _ if self.masks_itself(item) => Role::Masked,
            _ => Role::MaskedDepth,
        }
    }

    fn params(&self, role: Role, shown: &Shown, cut: Option<&(&Cut, ItemCutter)>) -> MaskParams {
        let cut = match (cut, &shown.convex) {
            (Some((cut, cutter)), _) => self.cut_params(cutter).with_edge(cut.edge),
            (None, Some(opening)) if role.clips() => CutParams::planes(self.camera, opening, false),
            _ => self.blank.cut,
        };
        MaskParams { openings: shown.openings, occluders: shown.occluders, cut, ..self.blank }
    }

    /// Draws the items behind each panel together, or one by one if that marks fewer pixels.
    pub fn add_items_behind_panels(&mut self) {
        let mut behind_panels = std::mem::take(self.behind_panels);
        behind_panels.sort_unstable_by_key(|waiting| (waiting.panel, waiting.batch, waiting.item));
        for group in behind_panels.chunk_by(|a, b| a.panel == b.panel) {
            let apart: i64 = group.iter().map(|waiting| waiting.rect.area()).sum();
            let size = if apart < BehindPanel::rect_of(group).area() { 1 } else { group.len() };
            group.chunks(size).for_each(|together| self.add_through_stencil(together));
        }
        *self.behind_panels = behind_panels;
    }

    /// Marks a panel's opening in stencil, where these items of its content may be, and draws them.
    fn add_through_stencil(&mut self, items: &[BehindPanel]) {
        let rect = BehindPanel::rect_of(items);
        if rect.is_empty() {
            return;
        }
        let opening = self.projected_panels.all[items[0].panel].far_vertices.clone();
        self.stencil_groups.push(Action::Stencil(StencilPass::MarkOpening, opening), rect);
        for run in items.chunk_by(|a, b| a.batch == b.batch) {
            let instances = self.steps.add_instances(run.iter().map(|waiting| waiting.item));
            let draw = ItemDraw::new(Role::Windowed, run[0].batch, 0);
            self.stencil_groups.push(Action::Items(draw, instances), rect);
        }
        self.end_job(Phase::Content, rect, None);
    }

    pub fn need_mark(&self, task: &str, otherwise: &str) -> Result<()> {
        if self.rules.stencil_bits != 0 {
            return Ok(());
        }
        let cause =
            format!("{task} needs one stencil bit, and none is granted: grant one, or {otherwise}");
        Err(Error::Unsupported(cause))
    }

    fn need_counter(&self) -> Result<()> {
        let granted = self.rules.stencil_bits;
        if granted.trailing_ones() >= CAP_STENCIL_BITS {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "caps need the low {CAP_STENCIL_BITS} stencil bits ({:#04x}), but the target grants {granted:#04x}",
            (1 << CAP_STENCIL_BITS) - 1
        )))
    }
}
