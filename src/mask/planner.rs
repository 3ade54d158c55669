//! Turns a view, panels and items into steps. It touches no GPU, and reuses its memory.

use std::ops::Range;

use glam::DVec4;

use super::cap::{Crossing, Solid};
use super::card::Cards;
use super::content::Shown;
use super::params::MaskParams;
use super::polygon::{Polygon, Rect};
use super::role::Chore;
use super::steps::{Action, Steps, VIEWPORT};
use super::volume::{ItemBox, Side};
use super::{CAP_STENCIL_BITS, Item, MAX_PANELS, MaskSupport, Mode, Phase, Role, Subject};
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
    windowed: Vec<Windowed>,
}

/// An item that waits to be drawn with the others behind the same frame.
#[derive(Debug, Clone, Copy)]
struct Windowed {
    panel: usize,
    item: usize,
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
    windowed: &'a mut Vec<Windowed>,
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
        items: impl IntoIterator<Item = Item<'a>>,
    ) -> Result<()> {
        Error::check_limit("the number of panels", panels.len() as u64, MAX_PANELS as u64)?;
        let Self { steps, cards, windowed } = self;
        steps.clear();
        cards.clear();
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
            windowed,
        };
        if rules.mode == Mode::WorldFirst && !panels.is_empty() {
            planner.need_mark("drawing panels after the world", "use Mode::PanelsFirst")?;
        }
        planner.add_cards()?;
        for (index, item) in items.into_iter().enumerate() {
            item.validate(index, panels.len())?;
            if item.panel.is_none() && item.cut.is_none() {
                planner.steps.push_plain(Shown::whole(&item).phase, index, planner.everywhere);
            } else {
                planner.add_masked(index, &item)?;
            }
        }
        planner.add_windows();
        Ok(())
    }
}

impl Planner<'_> {
    fn add_masked(&mut self, index: usize, item: &Item<'_>) -> Result<()> {
        // What an item needs is checked whatever the view, so no error waits for a camera move.
        let cap = item.cut.and_then(|cut| cut.cap.as_ref()).filter(|_| item.closed);
        if cap.is_some() {
            self.need_counter()?;
        }
        if !self.masks_itself(item) {
            self.need_mark("masking unmodified shaders", "call ashfx_mask() in them")?;
        }

        let bounds = ItemBox::new(item, self.camera.origin);
        let cut = item.cut.map(|cut| Ok((cut, self.crossing(cut, &bounds, cap.is_some())?)));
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
            if let (Some(cap), Some((_, crossing))) = (cap, &cut) {
                // The count must cut the mesh exactly as its surface is cut, or the two would part.
                let count_role =
                    if role == Role::Clipped { Role::ClippedCount } else { Role::Count };
                let solid =
                    Solid { index, bounds: &bounds, cap, phase: shown.phase, count_role, params };
                self.add_cap(crossing, &solid);
            }
            if let (Role::Windowed, Some(panel)) = (role, shown.frame) {
                let rect = rect.within(self.cards.all[panel].rect);
                self.windowed.push(Windowed { panel, item: index, rect });
                continue;
            }

            let params = if role.reads_mask() { self.steps.add_params(params) } else { 0 };
            let is_open = cap.is_none()
                && cut.as_ref().is_some_and(|(_, crossing)| self.faces_wound(crossing));
            let exposes_inside = shown.exposes_inside || is_open;
            let draw =
                |role| Action::Draw { role, subject: Subject::Item(index), params, exposes_inside };
            if role == Role::MaskedDepth {
                // The scissor keeps the mark within what is cleared, even if the bounds are wrong.
                self.steps.push(shown.phase, draw(role), 0..0, rect);
                self.steps.push(shown.phase, draw(Role::Equal), 0..0, rect);
                self.clear_stencil(shown.phase, rect);
            } else {
                self.steps.push(shown.phase, draw(role), 0..0, self.everywhere);
            }
        }
        Ok(())
    }

    fn masks_itself(&self, item: &Item<'_>) -> bool {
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
        let clips = self.rules.clip_distances && item.shaders == MaskSupport::Clipping;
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
        windowed.sort_unstable_by_key(|waiting| (waiting.panel, waiting.item));
        for group in windowed.chunk_by(|a, b| a.panel == b.panel) {
            let apart: i64 = group.iter().map(|waiting| waiting.rect.area()).sum();
            let size = if apart < Windowed::rect_of(group).area() { 1 } else { group.len() };
            group.chunks(size).for_each(|together| self.add_window(together));
        }
        *self.windowed = windowed;
    }

    /// Marks a frame where these items of its own may be, draws them, and clears the mark.
    fn add_window(&mut self, items: &[Windowed]) {
        let rect = Windowed::rect_of(items);
        if rect.is_empty() {
            return;
        }
        let frame = self.cards.all[items[0].panel].far_vertices.clone();
        self.chore(Phase::Content, Chore::Window, frame, rect);
        for waiting in items {
            let action = Action::draw(Role::Windowed, Subject::Item(waiting.item), 0);
            self.steps.push(Phase::Content, action, 0..0, rect);
        }
        self.clear_stencil(Phase::Content, rect);
    }

    pub fn chore(&mut self, phase: Phase, chore: Chore, vertices: Range<u32>, scissor: Rect) {
        self.steps.push(phase, Action::Chore(chore), vertices, scissor);
    }

    /// Zeroes what draws with the scissor `rect` left in stencil.
    pub fn clear_stencil(&mut self, phase: Phase, rect: Rect) {
        self.chore(phase, Chore::Clear, VIEWPORT, self.around(rect));
    }

    /// A scissor that surely holds all that `rect` lets through.
    pub fn around(&self, rect: Rect) -> Rect {
        let margin = self.rules.scissor_margin;
        Rect { min: rect.min - margin, max: rect.max + margin }.within(self.everywhere)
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
