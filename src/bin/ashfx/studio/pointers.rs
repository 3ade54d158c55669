//! The mouse and fingers in the scene. A drag belongs to where it starts, until it ends.

use anyhow::Result;
use ashfx::scratch::Touch;
use egui::{Event, Modifiers, PointerButton, Pos2, TouchPhase, Vec2};

use super::camera::{self, ScreenView};
use super::document::Document;
use super::handles::{Handle, Handles, Part};
use super::slice_tool;
use super::tools::{SurfaceHit, Tool, Tools, steps};

/// A rubbing line is laid on the surface at steps of this many points, so that it follows the cover's edge.
const RUB_STEP: f32 = 8.0;
/// A press that stays within this many points is a click.
const CLICK: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Mouse(PointerButton),
    Finger(u64),
}

enum Action {
    /// Holds the object that a click selects.
    Orbit(Option<usize>),
    Pan,
    Slice,
    Hold(Handle),
    /// Holds the place of the last splat.
    Spray {
        erase: bool,
        last: Pos2,
    },
    /// Holds the cover that it is on.
    Rub {
        restores: bool,
        /// Whether it has yet to move, and may turn out to be a click that only selects.
        is_waiting: bool,
        last: Option<usize>,
    },
}

struct Drag {
    source: Source,
    /// Its pointer's id, which no other drag on a cover has.
    number: u64,
    start: Pos2,
    at: Pos2,
    action: Action,
}

impl Drag {
    fn slice_tool(&self) -> Option<[Pos2; 2]> {
        matches!(self.action, Action::Slice).then_some([self.start, self.at])
    }
}

#[derive(Default)]
pub struct Pointers {
    drags: Vec<Drag>,
    presses: u64,
    /// Strokes that ended while another thread had the stage.
    released: Vec<u64>,
    /// Fingers that are down anywhere. egui makes the first one a mouse as well.
    fingers: Vec<u64>,
}

/// What pointers act on.
pub struct Scope<'a> {
    pub document: &'a mut Document,
    pub tools: &'a mut Tools,
    pub handles: &'a Handles,
    pub view: &'a ScreenView,
}

impl Pointers {
    pub fn is_dragging(&self) -> bool {
        !self.drags.is_empty()
    }

    pub fn is_painting(&self) -> bool {
        self.drags.iter().any(|drag| {
            matches!(drag.action, Action::Spray { .. } | Action::Rub { .. } | Action::Slice)
        })
    }

    /// The ends of each line that will slice when it is released.
    pub fn blades(&self) -> impl Iterator<Item = [Pos2; 2]> {
        self.drags.iter().filter_map(Drag::slice_tool)
    }

    /// The handle that is being dragged.
    pub fn held(&self) -> Option<&Handle> {
        self.drags.iter().find_map(|drag| {
            if let Action::Hold(handle) = &drag.action { Some(handle) } else { None }
        })
    }

    /// Follows one event. `is_free` says whether a press at a point is the scene's.
    pub fn follow(
        &mut self,
        event: &Event,
        scope: &mut Scope,
        is_free: impl Fn(Pos2) -> bool,
    ) -> Result<()> {
        match *event {
            Event::Touch { id: egui::TouchId(id), phase, pos, force, .. } => {
                let (source, pressure) = (Source::Finger(id), force.unwrap_or(1.0).clamp(0.2, 1.0));
                match phase {
                    TouchPhase::Start => {
                        self.fingers.push(id);
                        if is_free(pos) {
                            self.press(source, pos, Modifiers::NONE, pressure, scope)?;
                        }
                    }
                    TouchPhase::Move => {
                        self.shift(|other| other == source, pos, pressure, scope)?
                    }
                    TouchPhase::End | TouchPhase::Cancel => {
                        self.fingers.retain(|&finger| finger != id);
                        if phase == TouchPhase::End {
                            self.slice_along_line(source, scope);
                        }
                        self.release(|other| other == source, scope.document);
                    }
                }
            }
            Event::WindowFocused(false) => {
                self.fingers.clear();
                self.release(|_| true, scope.document);
            }
            _ if !self.fingers.is_empty() => {}
            Event::PointerButton { pos, button, pressed: true, modifiers } => {
                // A release outside the window can get lost.
                self.release(|source| source == Source::Mouse(button), scope.document);
                if is_free(pos) {
                    self.press(Source::Mouse(button), pos, modifiers, 1.0, scope)?;
                }
            }
            Event::PointerButton { button, .. } => {
                self.slice_along_line(Source::Mouse(button), scope);
                self.release(|source| source == Source::Mouse(button), scope.document);
            }
            Event::PointerMoved(pos) => {
                self.shift(|source| matches!(source, Source::Mouse(_)), pos, 1.0, scope)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends every drag, as when another scene is about to show.
    pub fn cancel(&mut self, document: &mut Document) {
        self.release(|_| true, document);
    }

    /// Tells the covers of the strokes that have ended, if the stage is there.
    pub fn settle(&mut self, document: &mut Document) {
        let Some(stage) = document.stage_mut() else { return };
        for number in self.released.drain(..) {
            let covers = stage
                .stage_objects_mut()
                .iter_mut()
                .filter_map(|stage_object| stage_object.scratch_mut());
            covers.for_each(|cover| cover.release(number));
        }
    }

    fn press(
        &mut self,
        source: Source,
        at: Pos2,
        keys: Modifiers,
        pressure: f32,
        scope: &mut Scope,
    ) -> Result<()> {
        let Scope { document, tools, handles, view } = scope;
        // The last gesture may have ended in this same frame.
        if self.drags.is_empty() && document.is_settled() {
            document.history.close();
        }
        let hit = document.stage().and_then(|stage| SurfaceHit::under(stage, view, at));
        let object = hit.as_ref().map(|hit| hit.object);
        let action = match (source, handles.at(at, view), tools.for_hit(hit.as_ref())) {
            (Source::Mouse(PointerButton::Middle), ..) => Action::Pan,
            _ if keys.shift => Action::Pan,
            (Source::Mouse(PointerButton::Secondary), ..) => Action::Orbit(None),
            _ if keys.alt => Action::Orbit(None),
            (_, Some(handle), _) => Action::Hold(handle),
            (.., Tool::Slice) => Action::Slice,
            (.., Tool::Auto | Tool::Orbit) => Action::Orbit(object),
            (.., tool @ (Tool::Spray | Tool::Erase)) => {
                Action::Spray { erase: tool == Tool::Erase, last: at }
            }
            (.., tool @ (Tool::Rub | Tool::Restore)) => {
                let is_waiting = tools.tool == Tool::Auto;
                Action::Rub { restores: tool == Tool::Restore, is_waiting, last: None }
            }
        };
        self.presses += 1;
        let number = self.presses;
        let drag = self.drags.push_mut(Drag { source, number, start: at, at, action });
        if matches!(drag.action, Action::Orbit(_) | Action::Pan) {
            return Ok(());
        }
        // The scene has to hold still under the pointer.
        document.hold_camera();
        document.selected = match drag.action {
            Action::Hold(Handle { part: Part::Cutter { object, .. }, .. }) => object,
            Action::Hold(_) | Action::Slice => document.selected,
            _ => object.unwrap_or(document.selected),
        };
        match &mut drag.action {
            Action::Spray { erase, .. } => tools.splat(document, view, at, *erase),
            Action::Rub { restores, is_waiting: false, last } => {
                tools.rub(document, view, (touch(number, pressure), at), last, *restores)
            }
            _ => Ok(()),
        }
    }

    fn shift(
        &mut self,
        is_moved: impl Fn(Source) -> bool,
        to: Pos2,
        pressure: f32,
        scope: &mut Scope,
    ) -> Result<()> {
        let Scope { document, tools, view, .. } = scope;
        let is_looking = |drag: &&Drag| {
            matches!((drag.source, &drag.action), (Source::Finger(_), Action::Orbit(_)))
        };
        let other_finger = self
            .drags
            .iter()
            .filter(is_looking)
            .find(|drag| !is_moved(drag.source))
            .map(|drag| drag.at);
        for drag in self.drags.iter_mut().filter(|drag| is_moved(drag.source) && drag.at != to) {
            let from = std::mem::replace(&mut drag.at, to);
            match (&mut drag.action, other_finger) {
                (Action::Orbit(clicked), Some(other)) => {
                    *clicked = None;
                    camera::pan(document.camera_mut(), view, (to - from) / 2.0);
                    camera::zoom(
                        document.camera_mut(),
                        to.distance(other).max(1.0) / from.distance(other).max(1.0),
                    );
                }
                (Action::Orbit(clicked), None) => {
                    clicked.take_if(|_| drag.start.distance(to) > CLICK);
                    camera::orbit(document.camera_mut(), to - from);
                }
                (Action::Slice, _) => {}
                (Action::Pan, _) => camera::pan(document.camera_mut(), view, to - from),
                (Action::Hold(handle), _) => _ = handle.drag(&mut document.draft, view, [from, to]),
                (Action::Spray { erase, last }, _) => {
                    for at in steps(*last, to, tools.radius * if *erase { 0.3 } else { 0.8 }) {
                        *last = at;
                        tools.splat(document, view, at, *erase)?;
                    }
                }
                (Action::Rub { is_waiting: true, .. }, _) if drag.start.distance(to) <= CLICK => {}
                (Action::Rub { restores, is_waiting, last }, _) => {
                    let start = std::mem::take(is_waiting).then_some(drag.start);
                    let line = steps(start.unwrap_or(from), to, RUB_STEP);
                    for at in start.into_iter().chain(line).chain([to]) {
                        tools.rub(
                            document,
                            view,
                            (touch(drag.number, pressure), at),
                            last,
                            *restores,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Slices along the line that a pointer has drawn, if it has drawn one.
    fn slice_along_line(&self, source: Source, scope: &mut Scope) {
        for line in
            self.drags.iter().filter(|drag| drag.source == source).filter_map(Drag::slice_tool)
        {
            slice_tool::slice(scope.document, scope.view, line);
        }
    }

    fn release(&mut self, is_released: impl Fn(Source) -> bool, document: &mut Document) {
        for drag in self.drags.extract_if(.., |drag| is_released(drag.source)) {
            match drag.action {
                Action::Orbit(Some(object)) if object < document.draft.object.len() => {
                    document.selected = object
                }
                Action::Rub { .. } => self.released.push(drag.number),
                _ => {}
            }
        }
        self.settle(document);
    }
}

/// Zooms by a turn of the wheel, in points, and by a pinch on a touchpad.
pub fn zoom(document: &mut Document, scroll: Vec2, pinch: f32) {
    let factor = (scroll.y / 400.0).exp() * pinch;
    if factor != 1.0 {
        camera::zoom(document.camera_mut(), factor);
    }
}

fn touch(pointer: u64, pressure: f32) -> Touch {
    Touch { pointer, point: glam::Vec3::ZERO, pressure }
}
