//! The pipelines of the built-in material for one target, each made once.

use std::sync::{PoisonError, RwLock};

use ash::vk::{self, Format};
use rustc_hash::FxHashMap;

use super::variant::{Base, InkKind, Variant};
use crate::Result;
use crate::gpu::{Blend, Gpu, GraphicsDesc, Pipeline, PipelineLayout, Stage, Target, spirv};
use crate::mask::{Masks, Role};

#[derive(Debug)]
pub(super) struct Pipelines {
    pub layout: PipelineLayout,
    gpu: Gpu,
    target: Target,
    made: RwLock<FxHashMap<Variant, Pipeline>>,
}

impl Pipelines {
    /// # Safety
    /// `target` truly describes a pass of this device, and `layout` is that of the material's stages.
    pub unsafe fn new(gpu: &Gpu, target: &Target, layout: PipelineLayout) -> Self {
        Self { layout, gpu: gpu.clone(), target: target.clone(), made: RwLock::default() }
    }

    pub fn count(&self) -> usize {
        self.made.read().unwrap_or_else(PoisonError::into_inner).len()
    }

    pub fn get(&self, masks: &Masks, variant: Variant) -> Result<vk::Pipeline> {
        if let Some(known) = self.made.read().unwrap_or_else(PoisonError::into_inner).get(&variant)
        {
            return Ok(known.raw());
        }
        // Other threads keep recording while this one compiles.
        let pipeline = self.make(masks, variant)?;
        let mut made = self.made.write().unwrap_or_else(PoisonError::into_inner);
        Ok(made.entry(variant).or_insert(pipeline).raw())
    }

    fn make(&self, masks: &Masks, variant: Variant) -> Result<Pipeline> {
        let constants = variant.constants(&self.target);
        let stage = |spirv| Stage { spirv, constants: &constants };
        let (bindings, attributes) = vertex_input(variant.ink);
        // Without color, the stage has no input for the vertex colors.
        let is_read = |input: &vk::VertexInputAttributeDescription| {
            input.location != 3 || variant.base != Base::None
        };
        let attributes: Vec<_> = attributes.into_iter().filter(is_read).collect();
        let (bindings, attributes) = match variant.role.is_flat() || variant.is_shape() {
            true => (Masks::FLAT_BINDINGS, Masks::FLAT_ATTRIBUTES),
            false => (&bindings[..], &attributes[..]),
        };

        let mut state = masks.state(variant.role);
        if variant.base == Base::None {
            state.blend = Blend::KEEP;
        } else if variant.is_blended() {
            state.blend = Blend::OVER;
            state.depth_stencil.depth_write_enable = vk::FALSE;
            // What the opaque draw kept then fails the depth test, before it is shaded again.
            state.depth_stencil.depth_compare_op = self.target.depth.nearer();
        }
        let desc = GraphicsDesc {
            samples: self.target.samples,
            bindings,
            attributes,
            cull: variant.cull,
            depth_stencil: state.depth_stencil,
            blend: &[state.blend],
            ..GraphicsDesc::new(
                &self.target.pass,
                &self.layout,
                stage(vertex(variant)),
                fragment(variant).map(stage),
            )
        };
        // SAFETY: promised to `new`; the clipped roles are asked for only if the feature is enabled.
        unsafe { Pipeline::graphics(&self.gpu, &format!("surface {:?}", variant.role), &desc) }
    }
}

fn vertex(variant: Variant) -> &'static [u8] {
    let [whole, clipped] = match variant.base {
        _ if variant.role.is_flat() => return Masks::FLAT_SPIRV,
        _ if variant.is_shape() => {
            [spirv!("surface/shape.vert"), spirv!("surface/shape.vert.CLIP")]
        }
        Base::None => {
            [spirv!("surface/object.vert.DEPTH"), spirv!("surface/object.vert.CLIP.DEPTH")]
        }
        _ => [spirv!("surface/object.vert"), spirv!("surface/object.vert.CLIP")],
    };
    if variant.role.clips() { clipped } else { whole }
}

fn fragment(variant: Variant) -> Option<&'static [u8]> {
    let [plain, discarding, depth_only] = match variant.role {
        Role::Fill | Role::Border => {
            let discarding = spirv!("surface/panel.frag.DISCARD");
            [spirv!("surface/panel.frag"), discarding, discarding]
        }
        Role::Cap => [
            spirv!("surface/flat_cap.frag"),
            spirv!("surface/flat_cap.frag.DISCARD"),
            spirv!("surface/flat_cap.frag.DEPTH"),
        ],
        Role::CurvedCap => {
            let shading = spirv!("surface/curved_cap.frag");
            [shading, shading, spirv!("surface/curved_cap.frag.DEPTH")]
        }
        _ if variant.is_shape() => [spirv!("surface/shape.frag"); 3],
        _ => [
            spirv!("surface/object.frag"),
            spirv!("surface/object.frag.DISCARD"),
            spirv!("surface/object.frag.DEPTH"),
        ],
    };
    match (variant.base, variant.discards()) {
        (Base::None, false) => variant.role.clips().then_some(spirv!("mask/empty.frag")),
        (Base::None, true) => Some(depth_only),
        (_, false) => Some(plain),
        (_, true) => Some(discarding),
    }
}

/// One tightly packed buffer for each of position, normal, UV, color, ink and scratch UV.
fn vertex_input(
    ink: InkKind,
) -> ([vk::VertexInputBindingDescription; 6], [vk::VertexInputAttributeDescription; 6]) {
    let (vec2, vec3) = ((Format::R32G32_SFLOAT, 8), (Format::R32G32B32_SFLOAT, 12));
    let ink = if ink == InkKind::Vertex { (Format::R8G8B8A8_UNORM, 4) } else { vec2 };
    let streams = [vec3, vec3, vec2, vec3, ink, vec2];
    let binding = |i: usize| {
        vk::VertexInputBindingDescription::default().binding(i as u32).stride(streams[i].1)
    };
    let attribute = |i: usize| vk::VertexInputAttributeDescription {
        location: i as u32,
        binding: i as u32,
        format: streams[i].0,
        offset: 0,
    };
    (std::array::from_fn(binding), std::array::from_fn(attribute))
}
