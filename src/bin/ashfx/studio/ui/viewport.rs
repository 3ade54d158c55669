//! The scene's place in the window: its input, and what is drawn over it.

use anyhow::Result;
use egui::{Color32, CursorIcon, FontId, Order, Painter, Pos2, Rect, Stroke, Ui, vec2};

use super::{messages, theme};
use crate::studio::camera::ScreenView;
use crate::studio::document::Document;
use crate::studio::handles::Handles;
use crate::studio::painter::Content;
use crate::studio::pointers::{self, Pointers, Scope};
use crate::studio::session::Session;
use crate::studio::tools::{SurfaceHit, Tool, Tools, team_colors};

#[derive(Default)]
pub struct Viewport {
    pub pointers: Pointers,
    pub hides_handles: bool,
    handles: Handles,
    /// Whether a menu was open in the last frame. The press that closes it is not the scene's.
    had_popup: bool,
}

/// Whether a point lies in the scene, under no widget.
fn is_bare(ui: &Ui, rect: Rect, at: Pos2) -> bool {
    rect.contains(at)
        && ui.ctx().layer_id_at(at).is_none_or(|layer| layer.order == Order::Background)
}

impl Viewport {
    /// Acts on this frame's pointers. With `is_blocked`, no new drag starts.
    pub fn follow(
        &mut self,
        ui: &Ui,
        rect: Rect,
        document: &mut Document,
        tools: &mut Tools,
        is_blocked: bool,
    ) -> Result<()> {
        let Some(view) = ScreenView::new(&document.camera(), document.bounds, rect) else {
            return Ok(());
        };
        let is_free = |at| !is_blocked && !self.had_popup && is_bare(ui, rect, at);
        let (events, hover, scroll, pinch) = ui.input(|input| {
            let pinch = if input.any_touches() { 1.0 } else { input.zoom_delta() };
            (input.events.clone(), input.pointer.hover_pos(), input.smooth_scroll_delta, pinch)
        });
        if hover.is_some_and(is_free) {
            pointers::zoom(document, scroll, pinch);
        }
        self.pointers.settle(document);
        let mut scope = Scope { document, tools, handles: &self.handles, view: &view };
        // Every event is followed whatever fails, so that no release is lost.
        let followed = events.iter().map(|event| self.pointers.follow(event, &mut scope, is_free));
        followed.reduce(Result::and).unwrap_or(Ok(()))
    }

    pub fn paint(
        &mut self,
        ui: &Ui,
        rect: Rect,
        session: &mut Session,
        tools: &Tools,
        has_hints: bool,
    ) {
        self.had_popup = egui::Popup::is_any_open(ui.ctx());
        let painter = ui.painter_at(rect);

        Content::Scene.paint(&painter, rect);
        if let Some(document) = session.document()
            && let Some(view) = ScreenView::new(&document.camera(), document.bounds, rect)
        {
            let hint = self.paint_pointer(ui, &painter, document, tools, &view);
            if has_hints {
                pill(&painter, rect.center_bottom() - vec2(0.0, 24.0), hint, 13.0);
            }
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            painter.rect_filled(rect, 0, Color32::from_black_alpha(140));
            pill(&painter, rect.center(), "Drop a model or a scene file to open it", 20.0);
        }
        messages::show(ui, rect, session);
    }

    /// Draws the handles and the brush, and returns what a drag would do.
    fn paint_pointer(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        document: &Document,
        tools: &Tools,
        view: &ScreenView,
    ) -> &'static str {
        match document.stage() {
            _ if self.hides_handles => self.handles.clear(),
            Some(stage) => self.handles.place(stage, document.selected, view),
            None => {}
        }
        let hover = ui.input(|input| input.pointer.hover_pos());
        let hover = hover.filter(|&at| {
            is_bare(ui, painter.clip_rect(), at) && !ui.ctx().egui_is_using_pointer()
        });
        let idle = hover.filter(|_| !self.pointers.is_dragging());
        let handle = self.pointers.held().copied().or_else(|| self.handles.at(idle?, view));
        self.handles.paint(painter, view, handle.map(|handle| handle.part), theme::ACCENT);
        if let Some(handle) = handle {
            ui.ctx().set_cursor_icon(if idle.is_some() {
                CursorIcon::Grab
            } else {
                CursorIcon::Grabbing
            });
            return handle.hint();
        }

        let hit =
            hover.zip(document.stage()).and_then(|(at, stage)| SurfaceHit::under(stage, view, at));
        let is_looking = self.pointers.is_dragging() && !self.pointers.is_painting();
        let tool = if is_looking { Tool::Orbit } else { tools.for_hit(hit.as_ref()) };
        for line in self.pointers.blades() {
            painter.line_segment(line, Stroke::new(4.0, Color32::from_black_alpha(90)));
            painter.line_segment(line, Stroke::new(2.0, Color32::WHITE));
        }
        if let Some(at) = hover.filter(|_| !matches!(tool, Tool::Orbit | Tool::Slice)) {
            let team = theme::color(team_colors(&document.draft)[tools.team]);
            painter.circle_stroke(
                at,
                tools.radius - 0.5,
                Stroke::new(3.0, Color32::from_black_alpha(90)),
            );
            painter.circle_stroke(
                at,
                tools.radius,
                Stroke::new(1.5, if tool == Tool::Spray { team } else { Color32::WHITE }),
            );
        }
        match (tool, hit) {
            (Tool::Spray | Tool::Erase, Some(SurfaceHit { takes_ink: false, .. })) => {
                "This takes no ink. Click it, and switch Ink on in the side panel."
            }
            (Tool::Rub | Tool::Restore, Some(SurfaceHit { is_cover: false, .. })) => {
                "This is no cover. Click it, and switch Scratch on in the side panel."
            }
            (Tool::Spray, _) => "Click or drag to spray  ·  Right-drag to orbit  ·  Scroll to zoom",
            (Tool::Erase, _) => "Drag to erase ink  ·  Right-drag to orbit  ·  Scroll to zoom",
            (Tool::Rub, _) => {
                "Drag to rub the cover away  ·  Right-drag to orbit  ·  Scroll to zoom"
            }
            (Tool::Restore, _) => {
                "Drag to put the cover back  ·  Right-drag to orbit  ·  Scroll to zoom"
            }
            (Tool::Slice, _) => "Drag right across an object to slice it  ·  Undo joins it again",
            _ if hover.is_some() => {
                "Drag to orbit  ·  Shift-drag to pan  ·  Scroll to zoom  ·  Click to select"
            }
            _ => {
                "Drag in the scene to spray, rub, move a knob or orbit  ·  Drop your own model here"
            }
        }
    }
}

fn pill(painter: &Painter, center: Pos2, text: &str, size: f32) {
    let width = painter.clip_rect().width() - 40.0;
    let text = painter.layout(text.into(), FontId::proportional(size), Color32::WHITE, width);
    let rect = Rect::from_center_size(center, text.size());
    painter.rect_filled(rect.expand2(vec2(12.0, 5.0)), 12, Color32::from_black_alpha(170));
    painter.galley(rect.min, text, Color32::WHITE);
}
