//! Panels and cuts together: which draws, in which order, on which stencil bits.
//!
//! A pure planner turns a view, panels and [`Item`]s into a list of draws. Each has a [`Role`] with
//! fixed pipeline state, so a host makes its pipelines ahead and is then told what to draw with
//! which. The built-in material runs the same [`Plan`].
//!
//! `docs/panel.md` and `docs/cut.md` explain the methods.
//!
//! Items are classified by their bounds. What cannot show is skipped, and what shows whole takes one
//! plain draw. For the rest, the planner lists the few planes that matter to that item, and a
//! fragment stage tests its samples against them. Opaque draws are then sorted by pipeline, and those of
//! one batch are gathered into [`Run`]s.
//!
//! `planner` runs the parts in order: `projected_panel`, then `panel_steps`, then `item_steps` for each
//! item. `plan` uploads the steps that they made, and `record` records them. No two files import each other.
//!
//! Planes are in *relative* space (see [`Camera`](crate::Camera)), and what they keep is on their positive side.
//! The *mark* is the one stencil bit that panels and masked depth draws use, and a *count* is a cap's stencil draw.

mod batches;
mod cap_steps;
mod content;
mod context;
mod edge_lines;
mod item;
mod item_cutter;
mod item_steps;
#[cfg(feature = "capi")]
pub(crate) mod listing;
mod masks;
mod panel_steps;
mod params;
mod pick;
mod plan;
mod planner;
mod projected_panel;
mod record;
mod role;
mod rules;
mod screen_line;
mod screen_polygon;
mod stencil_groups;
mod steps;
#[cfg(test)]
mod tests;
mod volume;
mod windowed_steps;

pub use item::{Culling, Item, MaskSupport};
pub use masks::{Masks, set_layout};
pub use pick::{Picked, pick};
pub use plan::{Plan, Run};
pub use record::Draw;
pub use role::{Role, RoleState};
pub use steps::{Mode, Phase, Subject};

/// The most panels in one view.
pub const MAX_PANELS: usize = 1024;

/// The least number of low stencil bits that caps need. With n of them, a cap is right where fewer
/// than 2<sup>n</sup> shells of one item overlap.
pub const CAP_STENCIL_BITS: u32 = 4;
