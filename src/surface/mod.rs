//! The built-in material, which draws meshes with any combination of the five effects.
//!
//! A surface is masks (panel, cut), then a base (unlit, lit, toon, crystal), then layers (ink, scratch).
//! Specialization constants switch each on, so an effect that is not used costs nothing. Similar objects
//! are one instanced draw, with their parameters in a buffer. The material uses only what the other
//! modules make public, as a host's own would.
//!
//! | Term in this module | Meaning |
//! | --- | --- |
//! | Side | The look of the front or the back of a surface |
//! | Part | A range of a mesh's triangles with a front of its own |
//! | Variant | The switches that select one pipeline |
//! | Batch | Objects that one draw can cover, because they have the same mesh, images and variant |
//! | Plain object | One opaque color on a rigid mesh, with no effect |
//! | Repeat | A plain object of the same batch as an earlier one. It skips the planner |
//! | Gem | The shader parameters of one object that is shaded as a crystal |

mod batch;
mod bindings;
mod deformed;
mod gatherer;
mod instances;
mod material;
mod mesh;
mod object;
mod object_list;
mod outline;
mod params;
mod pbr;
mod pipelines;
mod plan;
mod recorder;
mod repeats;
mod run_data;
mod shaders;
mod side_params;
mod sorting;
mod surfaces;
mod switches;
mod toon;
mod variant;

pub use deformed::{Deformed, VertexStream};
pub use material::{Material, Part, Shading, Side};
pub use mesh::Mesh;
pub use object::Object;
pub(crate) use object_list::ObjectList;
pub use outline::Outline;
pub use pbr::{Map, Pbr};
pub use plan::SurfacePlan;
pub use sorting::MAX_SORTED_TRIANGLES;
pub use surfaces::Surfaces;
pub use toon::Toon;

/// The most objects in one call of [`Surfaces::draw`].
pub const MAX_OBJECTS: usize = 1 << 20;
