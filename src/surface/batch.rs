//! Which objects one instanced draw can draw together.

use ash::vk::{self, CullModeFlags as Cull};

use super::switches::{Purpose, Shards};
use super::variant::Variant;
use super::{Deformed, Material, Object, Side, VertexStream};
use crate::mask::Role;

/// Objects that differ only in their parameters, so that one instanced draw can draw them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Batch {
    /// For [`Item::batch`](crate::mask::Item::batch).
    pub key: u64,
    pub facing: Facing,
    /// The index of its first part in `Instances::layers`, or 0 if no part needs any.
    pub first_layers: u32,
    pub parts: usize,
    pub is_crystal: bool,
    pub is_member: bool,
    pub shards: Shards,
    /// How many instances follow the items of its run.
    pub repeats: usize,
    /// The index of the first object in it.
    pub first_object: usize,
}

impl Batch {
    /// The index of one of its parts in `Instances::layers`.
    pub fn layers(&self, part: usize) -> u32 {
        if self.first_layers == 0 { 0 } else { self.first_layers + part as u32 }
    }
}

/// How an object's triangles face in one view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Facing {
    /// Whether Vulkan takes its front faces for back faces.
    pub is_reversed: bool,
    /// Whether its back faces cannot be seen, unless a mask opens it.
    pub hides_back: bool,
}

impl Facing {
    /// What drops the front faces, and what drops the back faces.
    pub fn culls(self) -> [Cull; 2] {
        if self.is_reversed { [Cull::BACK, Cull::FRONT] } else { [Cull::FRONT, Cull::BACK] }
    }

    pub fn opaque_cull(self, exposes_inside: bool) -> Cull {
        if self.hides_back && !exposes_inside { self.culls()[1] } else { Cull::NONE }
    }
}

/// All that a draw's pipeline and bindings depend on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct BatchKey {
    mesh: vk::Buffer,
    facing: Facing,
    /// That of the first part, with every mask that the object has.
    pub variant: Variant,
    /// The first part's, and the back's.
    textures: [TextureId; 2],
    deformed: Option<[VertexStream; 2]>,
    parts: usize,
    is_see_through: bool,
    /// The addresses of the ink's level, of its vertex buffer and of the cover, where they are drawn.
    layers: [usize; 3],
    /// Where shadows fall, the panel behind which they do not.
    panel: Option<usize>,
    /// The bits of its roughness, if it is cut: caps that are drawn together share that.
    cap_roughness: u32,
}

type TextureId = Option<(vk::ImageView, vk::Sampler)>;

impl BatchKey {
    pub fn new(object: &Object<'_>, facing: Facing, shards: Shards, purpose: Purpose) -> Self {
        let Object { material, panel, cut, scratch, .. } = *object;
        let variant = Variant::surface(object, object.first_front(), Role::Masked, purpose, false);
        let is_color = purpose != Purpose::ShadowMap;
        let ink = object.paint().filter(|_| is_color);
        Self {
            mesh: object.mesh.buffer.raw(),
            facing,
            variant: variant.with_shards(shards),
            textures: [Some(object.first_front()), material.back.as_ref()].map(texture_of),
            deformed: object.deformed.as_ref().map(Deformed::streams),
            parts: material.parts.len(),
            is_see_through: material.opacity < 1.0,
            layers: [
                address_of(ink.map(|ink| ink.level())),
                address_of(ink.map(|ink| ink.vertex_buffer())),
                address_of(scratch),
            ],
            panel: panel.filter(|_| purpose == Purpose::Color { shadowed: true }),
            cap_roughness: if is_color && cut.is_some() { material.roughness.to_bits() } else { 0 },
        }
    }
}

/// Whether two materials with as many parts differ at most in what each instance has of its own.
pub(super) fn are_alike(material: &Material, other: &Material) -> bool {
    let kind = |side: &Side| (texture_of(Some(side)), side.alpha_cutoff.ceil());
    let is_alike =
        |(a, b): (&Side, &Side)| kind(a) == kind(b) && a.pbr == b.pbr && a.hatch == b.hatch;
    std::ptr::eq(material, other)
        || material.outline == other.outline
            && material.toon() == other.toon()
            && material.parts.iter().zip(&other.parts).all(|(a, b)| a.triangles == b.triangles)
            && material.fronts().zip(other.fronts()).all(is_alike)
}

fn texture_of(side: Option<&Side>) -> TextureId {
    let descriptor = side?.texture.as_ref()?.descriptor();
    Some((descriptor.image_view, descriptor.sampler))
}

fn address_of<T>(value: Option<&T>) -> usize {
    value.map_or(0, |value| std::ptr::from_ref(value).addr())
}
