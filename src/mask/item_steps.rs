//! The steps that draw an item: in which role, with which parameters, and whether with a cap.

use super::batches::Batches;
use super::cap_steps::{CappedItem, add_cap};
use super::content::{Shown, shown_parts};
use super::context::Context;
use super::edge_lines::EdgeLines;
use super::item_cutter::ItemCutter;
use super::params::MaskParams;
use super::stencil_groups::StencilGroups;
use super::steps::{Action, ItemDraw, StepList};
use super::volume::{ItemBox, Side};
use super::windowed_steps::{WindowedItem, add_windowed_steps};
use super::{Item, MaskSupport, Phase, Role};
use crate::Result;
use crate::cut::{Cut, CutParams};
use crate::panel::PanelMask;

/// The draws of items that wait to be sorted into steps.
#[derive(Debug, Default)]
pub(super) struct ItemSteps {
    batches: Batches,
    stencil_groups: StencilGroups,
    windowed: Vec<WindowedItem>,
    edge_lines: EdgeLines,
}

impl ItemSteps {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.stencil_groups.clear();
        self.windowed.clear();
        self.edge_lines.clear();
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        context: &Context<'_>,
        steps: &mut StepList,
        index: u32,
        item: &Item<'_>,
    ) -> Result<()> {
        if item.panel.is_some() || item.cut.is_some() || item.part_cap.is_some() {
            return self.add_masked(context, steps, index, item);
        }
        let draw = ItemDraw::new(Role::Plain, item.batch, 0);
        self.add_draw(context, steps, Shown::whole(item).phase, draw, index);
        Ok(())
    }

    /// Turns every draw that still waits into steps.
    pub fn finish(&mut self, context: &Context<'_>, steps: &mut StepList) {
        add_windowed_steps(context, steps, &mut self.stencil_groups, &mut self.windowed);
        self.stencil_groups.finish(context, steps);
        self.batches.finish(steps, context.everywhere);
    }

    #[inline(always)]
    fn add_draw(
        &mut self,
        context: &Context<'_>,
        steps: &mut StepList,
        phase: Phase,
        draw: ItemDraw,
        item: u32,
    ) {
        if phase.is_blended() {
            steps.push_item(phase, draw, item, context.everywhere);
        } else {
            self.batches.add(phase, draw, item);
        }
    }

    fn add_masked(
        &mut self,
        context: &Context<'_>,
        steps: &mut StepList,
        index: u32,
        item: &Item<'_>,
    ) -> Result<()> {
        // The stencil that an item needs is checked even if it is out of view, so that an error shows at once.
        let cap = item.cut.and_then(|cut| cut.cap.as_ref()).filter(|_| item.closed);
        if cap.is_some() {
            context.rules.need_counter()?;
        }
        if !context.masks_itself(item) {
            context.rules.need_mark("masking unmodified shaders", "call ashfx_mask() in them")?;
        }

        let bounds = ItemBox::new(item, context.camera.origin);
        let cut = item
            .cut
            .map(|cut| Ok((cut, ItemCutter::new(context, cut, item, &bounds, cap.is_some())?)));
        let cut = cut.transpose()?.filter(|(_, cutter)| cutter.side != Side::Inside);
        let rect = bounds.rect(context.camera);
        if rect.is_empty() || cut.as_ref().is_some_and(|(_, cutter)| cutter.side == Side::Outside) {
            return Ok(());
        }
        for shown in shown_parts(context, &mut steps.list, item, &bounds).into_iter().flatten() {
            let role = cheapest_role(context, item, &shown, cut.as_ref().map(|(_, cutter)| cutter));
            let params = surface_params(context, role, &shown, cut.as_ref());
            if let (Some(cap), Some((cut, cutter))) = (cap, &cut) {
                // The count must cut the mesh by the same means as its surface, or a gap would open between them.
                let count_role =
                    if role == Role::Clipped { Role::ClippedCount } else { Role::Count };
                let capped = CappedItem {
                    index,
                    item,
                    bounds: &bounds,
                    cut,
                    cutter,
                    cap,
                    color: item.part_cap.unwrap_or(cap.color),
                    phase: shown.phase,
                    count_role,
                    params,
                };
                add_cap(context, steps, &mut self.stencil_groups, &mut self.edge_lines, &capped);
            }
            if item.part_cap.is_some() {
                continue;
            }
            if let (Role::Windowed, Some(panel)) = (role, shown.behind_panel) {
                let rect = rect.within(context.projected_panels.all[panel].rect);
                self.windowed.push(WindowedItem { panel, batch: item.batch, item: index, rect });
                continue;
            }

            let params = add_params(context, steps, index, item, role, params);
            let is_open = cap.is_none()
                && cut.as_ref().is_some_and(|(_, cutter)| cutter.exposes_inside(context.camera));
            let exposes_inside = shown.exposes_inside || is_open;
            let draw = ItemDraw { role, batch: item.batch, params, exposes_inside };
            if role == Role::MaskedDepth {
                // The scissor keeps the stencil mark within what is cleared later, even if the bounds are wrong.
                let instance = steps.add_instances([index]);
                self.stencil_groups.push(Action::Items(draw, instance.clone()), rect);
                self.stencil_groups
                    .push(Action::Items(ItemDraw { role: Role::Equal, ..draw }, instance), rect);
                self.stencil_groups.end_job(context, steps, shown.phase, rect, Some(bounds));
            } else {
                self.add_draw(context, steps, shown.phase, draw, index);
            }
        }
        Ok(())
    }
}

/// Returns the index of the parameters that an item is drawn with. If they hold only one clip plane,
/// it moves into the instance's data, so that items of one batch have equal parameters.
fn add_params(
    context: &Context<'_>,
    steps: &mut StepList,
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
        steps.clip_planes.push((index, params.cut.planes[0]));
        params.cut = CutParams::planes(context.camera, &[], false);
    }
    steps.add_params(params)
}

/// The cheapest role that draws the right part of an item.
fn cheapest_role(
    context: &Context<'_>,
    item: &Item<'_>,
    shown: &Shown,
    cut: Option<&ItemCutter>,
) -> Role {
    let stencil =
        context.panel_mask(item) == Some(PanelMask::Stencil) && context.rules.stencil_bits != 0;
    let clips = context.rules.clip_distances && item.shaders >= MaskSupport::Clipping;
    match cut {
        None if !shown.is_masked() => Role::Plain,
        None if clips && shown.convex.is_some() => Role::Clipped,
        None if stencil && shown.behind_panel.is_some() => Role::Windowed,
        Some(cut) if clips && cut.is_convex() && !shown.is_masked() => Role::Clipped,
        _ if context.masks_itself(item) => Role::Masked,
        _ => Role::MaskedDepth,
    }
}

fn surface_params(
    context: &Context<'_>,
    role: Role,
    shown: &Shown,
    cut: Option<&(&Cut, ItemCutter)>,
) -> MaskParams {
    let cut = match (cut, &shown.convex) {
        (Some((cut, cutter)), _) => cutter.surface_params(context.camera).with_edge(cut.edge),
        (None, Some(opening)) if role.clips() => CutParams::planes(context.camera, opening, false),
        _ => context.blank.cut,
    };
    MaskParams { openings: shown.openings, occluders: shown.occluders, cut, ..context.blank }
}
