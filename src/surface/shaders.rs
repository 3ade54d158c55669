//! The SPIR-V modules and the vertex input of each variant of the built-in material.

use ash::vk::{self, Format};

use super::switches::{Base, InkKind, Lines};
use super::variant::Variant;
use crate::gpu::spirv;
use crate::mask::{Masks, Role};

type Spirv = &'static [u8];

pub(super) fn vertex(variant: Variant) -> Spirv {
    let [whole, clipped] = match variant.base {
        _ if variant.role.is_flat() => return Masks::FLAT_SPIRV,
        _ if variant.lines == Lines::Cut => return spirv!("surface/outline.vert"),
        _ if variant.lines != Lines::None => {
            [spirv!("surface/outline.vert"), spirv!("surface/outline.vert.CLIP")]
        }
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

pub(super) fn fragment(variant: Variant, samples: vk::SampleCountFlags) -> Option<Spirv> {
    let writes_sample_mask = variant.masks_samples() && samples != vk::SampleCountFlags::TYPE_1;
    macro_rules! discarding {
        ($name:literal) => {
            if writes_sample_mask { spirv!(concat!($name, ".MSAA")) } else { spirv!($name) }
        };
    }
    let discards = variant.discards();
    Some(match (variant.role, variant.base) {
        _ if variant.lines != Lines::None => discarding!("surface/outline.frag"),
        (_, Base::None) if !discards => return None,
        (Role::Fill | Role::Border, _) if discards => discarding!("surface/panel.frag.DISCARD"),
        (Role::Fill | Role::Border, _) => spirv!("surface/panel.frag"),
        (Role::Cap, Base::None) => discarding!("surface/flat_cap.frag.DEPTH"),
        (Role::Cap, _) if discards => discarding!("surface/flat_cap.frag.DISCARD"),
        (Role::Cap, _) => spirv!("surface/flat_cap.frag"),
        (Role::CurvedCap, Base::None) => discarding!("surface/curved_cap.frag.DEPTH"),
        (Role::CurvedCap, _) => discarding!("surface/curved_cap.frag"),
        _ if variant.is_shape() => discarding!("surface/shape.frag"),
        (_, Base::None) => discarding!("surface/object.frag.DEPTH"),
        _ if discards => discarding!("surface/object.frag.DISCARD"),
        _ => spirv!("surface/object.frag"),
    })
}

/// One buffer for each of position, normal, UV, ink, scratch UV, color, rest position, rest normal,
/// second UV, facet normal and tangent, as far as the vertex stage reads them.
pub(super) fn vertex_input(
    variant: Variant,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    if variant.role.is_flat() {
        return (Masks::FLAT_BINDINGS.into(), Masks::FLAT_ATTRIBUTES.into());
    }
    if variant.lines != Lines::None {
        return Default::default();
    }
    let (vec2, vec3) = ((Format::R32G32_SFLOAT, 8), (Format::R32G32B32_SFLOAT, 12));
    let vec4 = (Format::R32G32B32A32_SFLOAT, 16);
    let ink = if variant.ink == InkKind::Vertex { (Format::R8G8B8A8_UNORM, 4) } else { vec2 };
    let [position, normal] =
        variant.deformed.map_or([vec3; 2], |strides| strides.map(|stride| (vec3.0, stride.into())));
    let all = [position, normal, vec2, ink, vec2, vec4, vec3, vec3, vec2, vec3, vec4];
    let read = match variant.base {
        _ if variant.is_shape() => 1,
        Base::None => all.len() as u32 - 2,
        _ => all.len() as u32,
    };
    let stream = |index: u32| {
        let (format, stride) = all[index as usize];
        let binding = vk::VertexInputBindingDescription::default().binding(index).stride(stride);
        (
            binding,
            vk::VertexInputAttributeDescription {
                location: index,
                binding: index,
                format,
                offset: 0,
            },
        )
    };
    (0..read).map(stream).unzip()
}
