//! The steps of [`Role::Windowed`]: content that a stencil bit confines to its panel's polygon.

use super::context::Context;
use super::role::StencilPass;
use super::screen_polygon::Rect;
use super::stencil_groups::StencilGroups;
use super::steps::{Action, ItemDraw, StepList};
use super::{Phase, Role};

/// An item that waits to be drawn with the others behind the same panel.
#[derive(Debug, Clone, Copy)]
pub(super) struct WindowedItem {
    pub panel: usize,
    pub batch: Option<u64>,
    pub item: u32,
    pub rect: Rect,
}

/// Draws the items behind each panel together, or one by one if that marks fewer pixels.
pub(super) fn add_windowed_steps(
    context: &Context<'_>,
    steps: &mut StepList,
    groups: &mut StencilGroups,
    items: &mut [WindowedItem],
) {
    items.sort_unstable_by_key(|waiting| (waiting.panel, waiting.batch, waiting.item));
    for content in items.chunk_by(|a, b| a.panel == b.panel) {
        let apart: i64 = content.iter().map(|waiting| waiting.rect.area()).sum();
        let size = if apart < rect_of(content).area() { 1 } else { content.len() };
        content.chunks(size).for_each(|together| add_job(context, steps, groups, together));
    }
}

/// Marks a panel's opening in stencil, where these items of its content may be, and draws them.
fn add_job(
    context: &Context<'_>,
    steps: &mut StepList,
    groups: &mut StencilGroups,
    items: &[WindowedItem],
) {
    let rect = rect_of(items);
    if rect.is_empty() {
        return;
    }
    let opening = context.projected_panels.all[items[0].panel].far_vertices.clone();
    groups.push(Action::Stencil(StencilPass::MarkOpening, opening), rect);
    for run in items.chunk_by(|a, b| a.batch == b.batch) {
        let instances = steps.add_instances(run.iter().map(|waiting| waiting.item));
        let draw = ItemDraw::new(Role::Windowed, run[0].batch, 0);
        groups.push(Action::Items(draw, instances), rect);
    }
    groups.end_job(context, steps, Phase::Content, rect, None);
}

fn rect_of(items: &[WindowedItem]) -> Rect {
    items.iter().map(|item| item.rect).fold(Rect::EMPTY, Rect::union)
}
