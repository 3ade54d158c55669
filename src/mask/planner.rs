//! Turns a view, panels and items into steps. It touches no GPU, and reuses its memory.

use ash::vk;
use glam::DVec4;

use super::batches::Batches;
use super::cap::{Crossing, EdgeKey, Solid};
use super::card::Cards;
use super::content::Shown;
use super::edge::{EdgeLines, Tiles};
use super::params::MaskParams;
use super::polygon::{Polygon, Rect};
use super::role::StencilPass;
use super::rounds::Rounds;
use super::steps::{Action, ItemDraw, Steps};
use super::volume::{ItemBox, Side};
use super::{CAP_STENCIL_BITS, Item, MAX_PANELS, MaskSupport, Mode, Phase, Role};
use crate::cut::{Cut, CutParams};
use crate::panel::{Panel, PanelMask};
use crate::view::Camera;
use crate::{Error, Result};

/// What the target and the device allow.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub mode: Mode,
    pub samples: u32,
    pub stencil_bits: u8,
    pub clip_distances: bool,
    /// How many pixels the edge of a scissor can be off.
    pub scissor_margin: i32,
    /// The rasterizer's `subPixelPrecisionBits`.
    pub subpixel_bits: u32,
}

/// A plan's steps, and the memory that making them takes.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub steps: Steps,
    pub cards: Cards,
    /// The descriptor set of each page of the list, once the plan is on the device.
    pub sets: Vec<vk::DescriptorSet>,
    batches: Batches,
    rounds: Rounds,
    windowed: Vec<Windowed>,
    edge_lines: EdgeLines,
}

/// An item that waits to be drawn with the others behind the same frame.
#[derive(Debug, Clone, Copy)]
struct Windowed {
    panel: usize,
    batch: Option<u64>,
    item: u32,
    rect: Rect,
}

impl Windowed {
    fn rect_of(items: &[Self]) -> Rect {
        items.iter().map(|item| item.rect).fold(Rect::EMPTY, Rect::union)
    }
}

pub(super) struct Planner<'a> {
    pub camera: &'a Camera,
    pub rules: Rules,
    pub panels: &'a [Panel],
    pub steps: &'a mut Steps,
    pub cards: &'a mut Cards,
    batches: &'a mut Batches,
    pub rounds: &'a mut Rounds,
    windowed: &'a mut Vec<Windowed>,
    pub edge_lines: &'a mut EdgeLines,
    /// The latest edge line. All the parts of an assembly have the same.
    pub last_edge: Option<(EdgeKey, Tiles)>,
    /// Parameters that mask nothing.
    pub blank: MaskParams,
    pub everywhere: Rect,
    /// Two steps of the rasterizer's grid, which is how far it can misplace a surface.
    pub slack_pixels: f64,
    /// Added to a plane with a unit normal, this moves it back by `slack_pixels` at every distance.
    pub slack: DVec4,
}

impl Workspace {
    pub fn plan<'a>(
        &mut self,
        camera: &Camera,
        rules: Rules,
        panels: &[Panel],
        items: impl IntoIterator<Item = (usize, Item<'a>)>,
    ) -> Result<()> {
        Error::check_limit("the number of panels", panels.len() as u64, MAX_PANELS as u64)?;
        let Self { steps, cards, batches, rounds, windowed, edge_lines, .. } = self;
        steps.clear();
        cards.clear();
        batches.clear();
        rounds.clear();
        windowed.clear();
        let blank = MaskParams::new(camera, rules.samples);
        steps.add_params(blank);
        steps.add_vertices(Polygon::viewport(camera).triangles());
        let slack_pixels = 2.0 / f64::from(rules.subpixel_bits).exp2();
        let mut planner = Planner {
            everywhere: Rect::of_view(camera),
            slack: camera.pixel_size() * slack_pixels,
            slack_pixels,
            blank,
            camera,
            rules,
            panels,
            steps,
            cards,
            batches,
            rounds,
            windowed,
            edge_lines,
            last_edge: None,
        };
        if rules.mode == Mode::WorldFirst && !panels.is_empty() {
            planner.need_mark("drawing panels after the world", "use Mode::PanelsFirst")?;
        }
        planner.add_cards()?;
        for (index, item) in items {
            item.validate(index, panels.len())?;
            let index = index as u32;
            if item.panel.is_none() && item.cut.is_none() && item.part_cap.is_none() {
                let draw = ItemDraw::new(Role::Plain, item.batch, 0);
                planner.add_draw(Shown::whole(&item).phase, draw, index);
            } else {
                planner.add_masked(index, &item)?;
            }
        }
        planner.add_windows();
        planner.finish_rounds();
        planner.batches.finish(planner.steps, planner.everywhere);
        Ok(())
    }
}

impl Planner<'_> {
    #[inline]
    fn add_draw(&mut self, phase: Phase, draw: ItemDraw, item: u32) {
        if phase.is_blended() {
            self.steps.push_item(phase, draw, item, self.everywhere);
        } else {
            self.batches.add(phase, draw, item);
        }
    }

    /// Ends the description of a job that uses the stencil bits within `rect`.
    pub fn end_job(&mut self, phase: Phase, rect: Rect, bounds: Option<ItemBox>) {
        self.rounds.end_job(phase, rect, bounds);
        if phase.is_blended() || self.rounds.is_full() {
            self.finish_rounds();
        }
    }

    fn finish_rounds(&mut self) {
        self.rounds.finish(self.steps, self.camera, self.rules.scissor_margin);
    }

    fn add_masked(&mut self, index: u32, item: &Item<'_>) -> Result<()> {
        // What an item needs is checked whatever the view, so no error waits for a camera move.
        let cap = item.cut.and_then(|cut| cut.cap.as_ref()).filter(|_| item.closed);
        if cap.is_some() {
            self.need_counter()?;
        }
        if !self.masks_itself(item) {
            self.need_mark("masking unmodified shaders", "call ashfx_mask() in them")?;
        }

        let bounds = ItemBox::new(item, self.camera.origin);
        let cut = item.cut.map(|cut| Ok((cut, self.crossing(cut, item, &bounds, cap.is_some())?)));
        let cut = cut.transpose()?.filter(|(_, crossing)| crossing.side != Side::Inside);
        let rect = bounds.rect(self.camera);
        if rect.is_empty()
            || cut.as_ref().is_some_and(|(_, crossing)| crossing.side == Side::Outside)
        {
            return Ok(());
        }
        for shown in self.shown(item, &bounds).into_iter().flatten() {
            let role = self.role(item, &shown, cut.as_ref().map(|(_, crossing)| crossing));
            let params = self.params(role, &shown, cut.as_ref());
            if let (Some(cap), Some((cut, crossing))) = (cap, &cut) {
                // The count must cut the mesh exactly as its surface is cut, or the two would part.
                let count_role =
                    if role == Role::Clipped { Role::ClippedCount } else { Role::Count };
                let solid = Solid {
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
                self.add_cap(crossing, &solid);
            }
            if item.part_cap.is_some() {
                continue;
            }
            if let (Role::Windowed, Some(panel)) = (role, shown.frame) {
                let rect = rect.within(self.cards.all[panel].rect);
                self.windowed.push(Windowed { panel, batch: item.batch, item: index, rect });
                continue;
            }

            let params = self.add_item_params(index, item, role, params);
            let is_open = cap.is_none()
                && cut.as_ref().is_some_and(|(_, crossing)| self.faces_wound(crossing));
            let exposes_inside = shown.exposes_inside || is_open;
            let draw = ItemDraw { role, batch: item.batch, params, exposes_inside };
            if role == Role::MaskedDepth {
                // The scissor keeps the mark within what is cleared, even if the bounds are wrong.
                let instance = self.steps.add_instances([index]);
                self.rounds.push(Action::Items(draw, instance.clone()), rect);
                self.rounds
                    .push(Action::Items(ItemDraw { role: Role::Equal, ..draw }, instance), rect);
                self.end_job(shown.phase, rect, Some(bounds));
            } else {
                self.add_draw(shown.phase, draw, index);
            }
        }
        Ok(())
    }

    /// Returns the index of the parameters that an item is drawn with. Where they hold only one plane
    /// to clip by, the instance carries that, so that like items have equal parameters.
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
    fn role(&self, item: &Item<'_>, shown: &Shown, cut: Option<&Crossing>) -> Role {
        let stencil =
            self.panel_mask(item) == Some(PanelMask::Stencil) && self.rules.stencil_bits != 0;
        let clips = self.rules.clip_distances && item.shaders >= MaskSupport::Clipping;
        match cut {
            None if !shown.is_masked() => Role::Plain,
            None if clips && shown.convex.is_some() => Role::Clipped,
            None if stencil && shown.frame.is_some() => Role::Windowed,
            Some(cut) if clips && cut.is_convex() && !shown.is_masked() => Role::Clipped,
            _ if self.masks_itself(item) => Role::Masked,
            _ => Role::MaskedDepth,
        }
    }

    fn params(&self, role: Role, shown: &Shown, cut: Option<&(&Cut, Crossing)>) -> MaskParams {
        let cut = match (cut, &shown.convex) {
            (Some((cut, crossing)), _) => self.cut_params(crossing).with_edge(cut.edge),
            (None, Some(frame)) if role.clips() => CutParams::planes(self.camera, frame, false),
            _ => self.blank.cut,
        };
        MaskParams { windows: shown.windows, occluders: shown.occluders, cut, ..self.blank }
    }

    /// Draws the windowed items of each frame together, or one by one if that marks fewer pixels.
    fn add_windows(&mut self) {
        let mut windowed = std::mem::take(self.windowed);
        windowed.sort_unstable_by_key(|waiting| (waiting.panel, waiting.batch, waiting.item));
        for group in windowed.chunk_by(|a, b| a.panel == b.panel) {
            let apart: i64 = group.iter().map(|waiting| waiting.rect.area()).sum();
            let size = if apart < Windowed::rect_of(group).area() { 1 } else { group.len() };
            group.chunks(size).for_each(|together| self.add_window(together));
        }
        *self.windowed = windowed;
    }

    /// Marks a frame where these items of its own may be, and draws them.
    fn add_window(&mut self, items: &[Windowed]) {
        let rect = Windowed::rect_of(items);
        if rect.is_empty() {
            return;
        }
        let frame = self.cards.all[items[0].panel].far_vertices.clone();
        self.rounds.push(Action::Stencil(StencilPass::Window, frame), rect);
        for run in items.chunk_by(|a, b| a.batch == b.batch) {
            let instances = self.steps.add_instances(run.iter().map(|waiting| waiting.item));
            let draw = ItemDraw::new(Role::Windowed, run[0].batch, 0);
            self.rounds.push(Action::Items(draw, instances), rect);
        }
        self.end_job(Phase::Content, rect, None);
    }

    fn need_mark(&self, task: &str, otherwise: &str) -> Result<()> {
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
