//! What the planner makes: draws by phase, and the data that they read.

use std::ops::Range;

use glam::Vec4;

use super::Role;
use super::params::MaskParams;
use super::polygon::Rect;
use super::role::Chore;

/// The first of a plan's vertices cover the viewport.
pub(super) const VIEWPORT: Range<u32> = 0..6;

/// What a target is for, and when its world is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// The world may be in the depth buffer before the panels are drawn. Panels need a stencil bit.
    #[default]
    WorldFirst,
    /// Depth is clear when the panels are drawn, and the world follows their seal. This saves two
    /// passes over each frame, and needs no stencil.
    PanelsFirst,
    /// A shadow map. Cards cast shadows, and so does content that has burst out of them.
    Shadow,
}

/// A part of a plan. A host can do work of its own between phases.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Opaque items that are in no panel, and the backs of panels.
    World,
    /// Clears the world's depth from inside the frames. Once for each depth buffer: a color pass
    /// that follows a depth prepass skips it.
    Open,
    /// Fills. They leave depth at the far plane.
    Fill,
    /// Opaque content, at its true depth.
    Content,
    /// What is seen of blended content through its frame.
    BlendedContent,
    /// Borders. They write no depth.
    Border,
    /// Writes each card's own depth, so that what comes later is hidden behind it.
    Seal,
    /// All other blended items, and what has burst out of blended content.
    Blended,
}

impl Mode {
    /// Every phase, in the order of a forward renderer.
    pub fn phases(self) -> [Phase; 8] {
        use Phase::*;
        match self {
            Self::PanelsFirst => {
                [Open, Fill, Content, BlendedContent, Border, Seal, World, Blended]
            }
            _ => [World, Open, Fill, Content, BlendedContent, Border, Seal, Blended],
        }
    }
}

/// What a draw or a pick is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The item with this index.
    Item(usize),
    /// The cap of the item with this index.
    Cap(usize),
    /// The fill or border of the panel with this index.
    Front(usize),
    /// The back of the panel with this index.
    Back(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Action {
    Draw {
        role: Role,
        subject: Subject,
        /// An index into [`Steps::params`].
        params: u32,
        exposes_inside: bool,
    },
    /// A run of items, each drawn whole.
    Plain(Range<usize>),
    Chore(Chore),
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub action: Action,
    /// A range of [`Steps::vertices`]; empty where the host draws an item.
    pub vertices: Range<u32>,
    pub scissor: Rect,
}

#[derive(Debug, Default)]
pub(super) struct Steps {
    phases: [Vec<Step>; 8],
    /// The first masks nothing.
    pub params: Vec<MaskParams>,
    /// `ashfx_list`.
    pub list: Vec<Vec4>,
    /// Triangles in clip space.
    pub vertices: Vec<Vec4>,
}

impl Steps {
    pub fn clear(&mut self) {
        self.phases.iter_mut().for_each(Vec::clear);
        self.params.clear();
        self.list.clear();
        self.vertices.clear();
    }

    pub fn phase(&self, phase: Phase) -> &[Step] {
        &self.phases[phase as usize]
    }

    pub fn push(&mut self, phase: Phase, action: Action, vertices: Range<u32>, scissor: Rect) {
        self.phases[phase as usize].push(Step { action, vertices, scissor });
    }

    /// Most items are plain, so those that follow each other share one step.
    #[inline]
    pub fn push_plain(&mut self, phase: Phase, item: usize, scissor: Rect) {
        match self.phases[phase as usize].last_mut() {
            Some(Step { action: Action::Plain(run), .. }) if run.end == item => run.end += 1,
            _ => self.push(phase, Action::Plain(item..item + 1), 0..0, scissor),
        }
    }

    pub fn add_params(&mut self, params: MaskParams) -> u32 {
        self.params.push(params);
        self.params.len() as u32 - 1
    }

    pub fn add_vertices(&mut self, vertices: impl IntoIterator<Item = Vec4>) -> Range<u32> {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        first..self.vertices.len() as u32
    }
}

impl Action {
    /// A draw that shows no back faces that would otherwise be hidden.
    pub fn draw(role: Role, subject: Subject, params: u32) -> Self {
        Self::Draw { role, subject, params, exposes_inside: false }
    }
}
