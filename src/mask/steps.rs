//! What the planner makes: draws by phase, and the data that they read.

use std::hash::BuildHasher;
use std::ops::Range;

use glam::Vec4;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Role;
use super::params::MaskParams;
use super::role::StencilPass;
use super::screen_polygon::Rect;

/// The first of a plan's vertices cover the viewport.
pub(super) const VIEWPORT: Range<u32> = 0..6;

/// What a target is for, and when its world is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The world may be in the depth buffer before the panels are drawn. Panels need a stencil bit.
    #[default]
    WorldFirst,
    /// Depth is clear when the panels are drawn, and the world is drawn after them. This saves two
    /// passes over each panel, and needs no stencil.
    PanelsFirst,
    /// A shadow map. Panels cast shadows, and so does content that has burst out of them.
    Shadow,
}

/// A part of a plan. A host can do work of its own between phases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Opaque items that are in no panel, and the backs of panels.
    World,
    /// Clears the world's depth from inside the panels. Once for each depth buffer: a color pass
    /// that follows a depth prepass skips it.
    Open,
    /// Fills. They leave depth at the far plane.
    Fill,
    /// Opaque content, at its true depth.
    Content,
    /// What is seen of blended content through its panel.
    BlendedContent,
    /// Borders. They write no depth.
    Border,
    /// Writes each panel's own depth, so that what comes later is hidden behind it.
    Seal,
    /// All other blended items, and what has burst out of blended content.
    Blended,
}

impl Phase {
    /// Whether its items are drawn in the order given.
    pub(super) fn is_blended(self) -> bool {
        matches!(self, Self::BlendedContent | Self::Blended)
    }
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
#[non_exhaustive]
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

/// How some items are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ItemDraw {
    pub role: Role,
    /// [`Item::batch`](super::Item::batch).
    pub batch: Option<u64>,
    /// An index into [`StepList::params`].
    pub params: u32,
    pub exposes_inside: bool,
}

impl ItemDraw {
    /// A draw that shows no back faces that would otherwise be hidden.
    pub fn new(role: Role, batch: Option<u64>, params: u32) -> Self {
        Self { role, batch, params, exposes_inside: false }
    }

    /// Draws that are sorted by this change pipelines least often.
    pub fn pipeline_order(&self) -> (u8, Option<u64>) {
        (self.role as u8, self.batch)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Action {
    /// The host draws the items in a range of [`StepList::instances`].
    Items(ItemDraw, Range<u32>),
    /// The host binds a pipeline for a cap, a fill or a border, and ashfx draws its vertices.
    Flat { role: Role, subject: Subject, params: u32, vertices: Range<u32> },
    /// ashfx draws these vertices with a pipeline of its own.
    Stencil(StencilPass, Range<u32>),
}

impl Action {
    pub fn pipeline_order(&self) -> (u8, Option<u64>) {
        match self {
            Self::Items(draw, _) => draw.pipeline_order(),
            Self::Flat { role, .. } => (*role as u8, None),
            Self::Stencil(..) => (u8::MAX, None),
        }
    }

    /// Whether the two differ only in their item, and that is of the same batch.
    pub fn can_merge_with(&self, other: &Self, all_vertices: &[Vec4]) -> bool {
        let at = |range: &Range<u32>| &all_vertices[range.start as usize..range.end as usize];
        match (self, other) {
            (Self::Items(own, _), Self::Items(other, _)) => own == other && own.batch.is_some(),
            (
                Self::Flat { params, vertices, .. },
                Self::Flat { params: other_params, vertices: other_vertices, .. },
            ) => params == other_params && at(vertices) == at(other_vertices),
            _ => false,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub action: Action,
    pub scissor: Rect,
}

#[derive(Debug, Default)]
pub(super) struct StepList {
    phases: [Vec<Step>; 8],
    /// The first masks nothing.
    pub params: Vec<MaskParams>,
    /// Indices of `params`, by a hash of their bytes.
    known_params: FxHashMap<u64, u32>,
    /// `ashfx_list`.
    pub list: Vec<Vec4>,
    /// Triangles in clip space.
    pub vertices: Vec<Vec4>,
    /// Indices of items.
    pub instances: Vec<u32>,
    /// See [`Plan::clip_planes`](super::Plan::clip_planes).
    pub clip_planes: Vec<(u32, Vec4)>,
}

impl StepList {
    pub fn clear(&mut self) {
        self.phases.iter_mut().for_each(Vec::clear);
        self.params.clear();
        self.known_params.clear();
        self.list.clear();
        self.vertices.clear();
        self.instances.clear();
        self.clip_planes.clear();
    }

    pub fn phase(&self, phase: Phase) -> &[Step] {
        &self.phases[phase as usize]
    }

    pub fn push(&mut self, phase: Phase, action: Action, scissor: Rect) {
        self.phases[phase as usize].push(Step { action, scissor });
    }

    /// Adds the draw of one item, to the phase's last step if that is the same draw of other items.
    pub fn push_item(&mut self, phase: Phase, draw: ItemDraw, item: u32, scissor: Rect) {
        let added = self.add_instances([item]);
        match self.phases[phase as usize].last_mut() {
            Some(Step { action: Action::Items(last, run), scissor: last_scissor })
                if (*last, run.end, *last_scissor) == (draw, added.start, scissor) =>
            {
                run.end = added.end
            }
            _ => self.push(phase, Action::Items(draw, added), scissor),
        }
    }

    /// Equal parameters get the same index, so that their draws can be one.
    pub fn add_params(&mut self, params: MaskParams) -> u32 {
        let (params, next) = (params.paged(), self.params.len() as u32);
        let bytes = bytemuck::bytes_of(&params);
        let known = *self.known_params.entry(FxBuildHasher.hash_one(bytes)).or_insert(next);
        if self.params.get(known as usize).is_some_and(|known| bytemuck::bytes_of(known) == bytes) {
            return known;
        }
        self.params.push(params);
        next
    }

    pub fn add_vertices(&mut self, vertices: impl IntoIterator<Item = Vec4>) -> Range<u32> {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        first..self.vertices.len() as u32
    }

    /// Appends a copy of some vertices.
    pub fn repeat_vertices(&mut self, range: &Range<u32>) {
        self.vertices.extend_from_within(range.start as usize..range.end as usize);
    }

    pub fn add_instances(&mut self, items: impl IntoIterator<Item = u32>) -> Range<u32> {
        let first = self.instances.len() as u32;
        self.instances.extend(items);
        first..self.instances.len() as u32
    }
}
