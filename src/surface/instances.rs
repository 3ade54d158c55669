//! Gathers the objects of one view: their parameters, and the batches in which they are drawn.

use std::ops::Range;

use ash::vk::{self, CullModeFlags as Cull};
use bytemuck::Zeroable;
use glam::{Mat3A, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::outline::CutLines;
use super::params::{GemParams, LayerParams, Lighting, ObjectParams};
use super::repeats::{PlainKey, Repeats};
use super::variant::{Base, Crystals, Purpose, Variant};
use super::{Deformed, Material, Object, Shading, Side, VertexStream};
use crate::crystal::{Crystal, FrameTables, ShardTables};
use crate::gpu::Frame;
use crate::ink::InkParams;
use crate::mask::{Item, MaskSupport, Role, Run};
use crate::mesh::Bounds;
use crate::{Camera, Result};

/// What a view's draws read, and the memory that gathering it takes.
#[derive(Debug, Default)]
pub(super) struct Instances {
    /// One for each part of each object but the repeats.
    pub objects: Vec<ObjectParams>,
    pub gems: Vec<GemParams>,
    /// One for each object that is a member of a level.
    pub members: Vec<InkParams>,
    /// The first is for draws with no ink, no cover and a simple front.
    pub layers: Vec<LayerParams>,
    /// One for each object but the repeats.
    pub places: Vec<Place>,
    pub repeats: Repeats,
    pub batches: Vec<Batch>,
    /// The translucent objects from far to near: each one's depth in view space, and its index.
    pub blended: Vec<(f32, usize)>,
    /// The parts of assemblies that have caps of their own.
    pub part_caps: Vec<PartCap>,
    /// The indices of the objects that have an outline, and a cut or a panel.
    pub outlined_cuts: Vec<usize>,
    pub cut_lines: CutLines,
    by_key: FxHashMap<BatchKey, u32>,
    /// A number for each pipeline, in the order in which objects first need them.
    pipelines: FxHashMap<Variant, u32>,
}

impl Instances {
    /// What the planner is given: first `objects`, which are all but the repeats. A translucent object
    /// is two items, its opaque part with its cap and then the rest. The parts' caps come last.
    pub fn items<'a>(&self, objects: &[Object<'a>]) -> impl Iterator<Item = Item<'a>> {
        let opaque = objects.iter().zip(&self.places).map(|(object, place)| Item {
            bounds: place.bounds,
            batch: Some(self.batches[place.batch as usize].key),
            closed: place.is_capped_whole,
            shaders: MaskSupport::InstanceClipping,
            ..object.item()
        });
        let blended = self.blended.iter().map(|&(_, index)| Item {
            blended: true,
            closed: false,
            ..objects[index].item()
        });
        let caps = self.part_caps.iter();
        let caps = caps.map(|cap| Item { part_cap: Some(cap.color), ..objects[cap.object].item() });
        opaque.chain(blended).chain(caps)
    }

    /// The index of the object that an item of the plan stands for, and whether the item is its
    /// blended part. Those items follow all the objects, and are followed by the parts' caps.
    #[inline]
    pub fn object_of(&self, item: u32) -> (usize, bool) {
        let Some(nth) = (item as usize).checked_sub(self.places.len()) else {
            return (item as usize, false);
        };
        self.part_cap(item).map_or_else(|| (self.blended[nth].1, true), |cap| (cap.object, false))
    }

    pub fn part_cap(&self, item: u32) -> Option<&PartCap> {
        self.part_caps.get((item as usize).checked_sub(self.places.len() + self.blended.len())?)
    }

    #[inline]
    pub fn place_of(&self, item: u32) -> Place {
        self.places[self.object_of(item).0]
    }

    /// Gives every part of an object the plane that cuts it.
    pub fn set_clip_plane(&mut self, item: u32, plane: Vec4) {
        let Place { params, batch, .. } = self.place_of(item);
        let parts = &mut self.objects[params as usize..][..self.batches[batch as usize].parts];
        parts.iter_mut().for_each(|part| part.clip_plane = plane);
    }

    /// Notes if a crystal that joins a batch is unlike the batch's first.
    fn compare_gem(&mut self, gem: u32, batch: u32) {
        let batch = &mut self.batches[batch as usize];
        if batch.crystals == Crystals::TabledAlike
            && let Some(first) = self.places.get(batch.first_object)
            && !self.gems[gem as usize].is_like(&self.gems[first.gem as usize])
        {
            batch.crystals = Crystals::Tabled;
            // It now has another pipeline, and sorts after the batches that keep the old one.
            batch.key |= 1 << 31;
        }
    }

    /// Call it once every object has been added.
    pub fn count_repeats(&mut self) {
        self.repeats.spans().for_each(|(batch, span)| self.batches[batch].repeats += span.len());
    }

    pub fn batch_of(&self, run: Run<'_>) -> &Batch {
        &self.batches[self.place_of(run.items[0]).batch as usize]
    }
}

/// The cap of one part of an object.
#[derive(Debug, Clone)]
pub(super) struct PartCap {
    pub object: usize,
    pub color: Vec3,
    /// The triangles to count.
    pub counted: Range<u32>,
    volume: f64,
}

/// Where an object's data is, and what its item says that the object does not.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    /// The index of its first part in [`Instances::objects`].
    pub params: u32,
    /// For a crystal, its index in [`Instances::gems`].
    pub gem: u32,
    /// For a member of a level, its index in [`Instances::members`].
    pub member: u32,
    pub batch: u32,
    /// With any outline.
    bounds: Bounds,
    /// Whether it takes one cap, and not one for each part.
    is_capped_whole: bool,
}

/// Objects that differ only in their parameters, so that one instanced draw can draw them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Batch {
    /// For [`Item::batch`](crate::mask::Item::batch).
    pub key: u64,
    pub facing: Facing,
    /// The index of its first part in [`Instances::layers`], or 0 if no part needs any.
    layers: u32,
    pub parts: usize,
    pub is_crystal: bool,
    pub is_member: bool,
    pub crystals: Crystals,
    /// How many instances follow the items of its run.
    pub repeats: usize,
    first_object: usize,
}

impl Batch {
    /// The index of one of its parts in [`Instances::layers`].
    pub fn layers(&self, part: usize) -> u32 {
        if self.layers == 0 { 0 } else { self.layers + part as u32 }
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
struct BatchKey {
    mesh: vk::Buffer,
    facing: Facing,
    /// That of the first part, with every mask that the object has.
    variant: Variant,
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

/// Adds objects to [`Instances`].
pub(super) struct Gatherer<'a> {
    pub instances: &'a mut Instances,
    /// Looked up for the first crystal.
    pub shard_tables: Option<FrameTables>,
    frame: &'a Frame,
    camera: &'a Camera,
    purpose: Purpose,
    lighting: Lighting,
    near_plane: Vec4,
    keeps_winding: bool,
}

impl<'a> Gatherer<'a> {
    pub fn new(
        instances: &'a mut Instances,
        frame: &'a Frame,
        purpose: Purpose,
        camera: &'a Camera,
        to_light: Vec3,
    ) -> Self {
        instances.objects.clear();
        instances.gems.clear();
        instances.members.clear();
        instances.layers.clear();
        instances.layers.push(LayerParams::zeroed());
        instances.places.clear();
        instances.repeats.clear();
        instances.batches.clear();
        instances.blended.clear();
        instances.part_caps.clear();
        instances.outlined_cuts.clear();
        instances.cut_lines.clear();
        instances.by_key.clear();
        instances.pipelines.clear();
        Self {
            instances,
            shard_tables: None,
            frame,
            camera,
            purpose,
            lighting: Lighting { origin: camera.origin(), eye: camera.eye(), to_light },
            near_plane: camera.near_plane(),
            keeps_winding: camera.keeps_winding(),
        }
    }

    /// Adds an object if it is a repeat, and returns whether it is. One that is not valid is none.
    #[inline(always)]
    pub fn add_repeat(&mut self, object: &Object<'_>) -> bool {
        if !(object.is_plain() && object.world_from_object.is_finite()) {
            return false;
        }
        let (material, placed) = (object.material, self.place(object, object.mesh.is_outward));
        let key = PlainKey::new(object, placed.facing);
        self.instances.repeats.add(key, placed.params(material, &material.front))
    }

    /// Checks and adds the last of `objects`. Messages call it `number`, which is the host's own index.
    pub fn add(&mut self, objects: &[Object<'_>], number: usize, panels: usize) -> Result<()> {
        let index = objects.len() - 1;
        let (object, material) = (&objects[index], objects[index].material);
        object.validate(self.frame, number)?;
        object.item().validate(number, panels)?;

        let gem = self.instances.gems.len() as u32;
        let crystals = match &material.shading {
            Shading::Crystal(crystal) if self.purpose != Purpose::ShadowMap => {
                self.add_gem(object, crystal)?
            }
            _ => Crystals::Computed,
        };
        let member = self.instances.members.len() as u32;
        self.instances.members.extend(object.member.map(|member| member.params()));
        let placed = self.place(object, object.is_solid());
        let params = self.instances.objects.len() as u32;
        self.instances
            .objects
            .extend(material.fronts().map(|front| placed.params(material, front)));
        let batch = self.batch(objects, placed.facing, crystals);
        self.instances.compare_gem(gem, batch);
        if object.is_plain() {
            self.instances.repeats.lead(PlainKey::new(object, placed.facing), batch);
        }

        let mut bounds = object.bounds();
        if self.purpose != Purpose::ShadowMap {
            if object.is_translucent() {
                let center = object.world_from_object.transform_point3(bounds.center());
                let depth = self.camera.view.view_from_world.transform_point3(center).z;
                self.instances.blended.push((depth, index));
            }
            if let Some(outline) = &material.outline {
                bounds = outline.bounds(object, self.camera);
                let is_cropped = object.cut.is_some() || object.panel.is_some();
                self.instances.outlined_cuts.extend(is_cropped.then_some(index));
            }
        }
        let is_capped_whole = self.add_caps(object, index);
        self.instances.places.push(Place { params, gem, member, batch, bounds, is_capped_whole });
        Ok(())
    }

    /// Call it once every object has been added.
    pub fn sort_blended(&mut self) {
        self.instances.blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// Adds the caps of the parts of the object at `index`, if they have colors of their own, and
    /// returns whether it is to be capped as a whole instead. The object has been checked.
    fn add_caps(&mut self, object: &Object<'_>, index: usize) -> bool {
        let Some(cap) = object.cut.and_then(|cut| cut.cap.as_ref()) else { return false };
        let (is_closed, material) = (object.item().closed, object.material);
        if self.purpose == Purpose::ShadowMap {
            return is_closed && material.most_opacity() >= 0.5;
        }
        if !is_closed || cap.part_colors.is_empty() {
            return is_closed;
        }
        let caps = &mut self.instances.part_caps;
        let first = caps.len();
        for ((triangles, _), &color) in object.parts().zip(&cap.part_colors) {
            let (counted, volume) = object.mesh.counted_within(&triangles);
            caps.extend((!counted.is_empty()).then_some(PartCap {
                object: index,
                color,
                counted,
                volume,
            }));
        }
        // Where parts overlap the later cap shows, so a small part is not lost in a large one.
        caps[first..].sort_unstable_by(|a, b| {
            b.volume.total_cmp(&a.volume).then(a.counted.start.cmp(&b.counted.start))
        });
        false
    }

    /// Returns how the crystal would be shaded in a draw of its own.
    fn add_gem(&mut self, object: &Object<'_>, crystal: &Crystal) -> Result<Crystals> {
        let all = match &mut self.shard_tables {
            Some(all) => all,
            none => none.insert(ShardTables::of(self.frame.gpu())?.in_frame(self.frame)),
        };
        let tables = all.find(crystal);
        let gem = GemParams::new(object, crystal, tables.unwrap_or_default(), &self.lighting)?;
        self.instances.gems.push(gem);
        Ok(tables.map_or(Crystals::Computed, |_| Crystals::TabledAlike))
    }

    #[inline(always)]
    fn place(&self, object: &Object<'_>, is_solid: bool) -> Placed {
        let mut transform = object.world_from_object;
        transform.w_axis -= self.lighting.origin.extend(0.0);
        let rows = transform.transpose();
        let handedness = 1_f32.copysign(Mat3A::from_mat4(transform).determinant());
        let (plane, bounds) = (rows * self.near_plane, object.bounds());
        let is_beyond_near_plane = plane.dot(bounds.center().extend(1.0))
            > plane.abs().dot(bounds.size().extend(0.0)) / 2.0;
        let facing = Facing {
            is_reversed: (handedness > 0.0) != self.keeps_winding,
            hides_back: is_solid && is_beyond_near_plane,
        };
        Placed { rows, handedness, facing }
    }

    fn batch(&mut self, objects: &[Object<'_>], facing: Facing, crystals: Crystals) -> u32 {
        let index = objects.len() - 1;
        let object = &objects[index];
        let key = self.batch_key(object, facing, crystals);
        let is_alike = |&batch: &u32| {
            let first = self.instances.batches[batch as usize].first_object;
            are_alike(object.material, objects[first].material)
        };
        if let Some(batch) = self.instances.by_key.get(&key).copied().filter(is_alike) {
            return batch;
        }

        let variant = key.variant.culling(facing.opaque_cull(false));
        let Instances { batches, by_key, pipelines, layers, .. } = &mut *self.instances;
        let (batch, next_pipeline) = (batches.len() as u32, pipelines.len() as u32);
        let pipeline = *pipelines.entry(variant).or_insert(next_pipeline);
        let fronts = || object.material.fronts();
        let has_layers =
            object.paint().is_some() || object.scratch.is_some() || !fronts().all(Side::is_simple);
        let first_layers = if has_layers { layers.len() as u32 } else { 0 };
        layers.extend(fronts().filter(|_| has_layers).map(|front| LayerParams::new(object, front)));
        batches.push(Batch {
            key: u64::from(pipeline) << 32 | u64::from(batch),
            facing,
            layers: first_layers,
            parts: object.parts().count(),
            is_member: object.member.is_some() && self.purpose != Purpose::ShadowMap,
            is_crystal: variant.base == Base::Crystal,
            crystals,
            repeats: 0,
            first_object: index,
        });
        by_key.insert(key, batch);
        batch
    }

    fn batch_key(&self, object: &Object<'_>, facing: Facing, crystals: Crystals) -> BatchKey {
        let Object { material, panel, cut, scratch, .. } = *object;
        let variant =
            Variant::surface(object, object.first_front(), Role::Masked, self.purpose, false);
        let is_color = self.purpose != Purpose::ShadowMap;
        let ink = object.paint().filter(|_| is_color);
        BatchKey {
            mesh: object.mesh.buffer.raw(),
            facing,
            variant: variant.with_crystals(crystals),
            textures: [Some(object.first_front()), material.back.as_ref()].map(texture_of),
            deformed: object.deformed.as_ref().map(Deformed::streams),
            parts: material.parts.len(),
            is_see_through: material.opacity < 1.0,
            layers: [
                address_of(ink.map(|ink| ink.level())),
                address_of(ink.map(|ink| ink.vertex_buffer())),
                address_of(scratch),
            ],
            panel: panel.filter(|_| self.purpose == Purpose::Color { shadowed: true }),
            cap_roughness: if is_color && cut.is_some() { material.roughness.to_bits() } else { 0 },
        }
    }
}

/// An object's transform in one view.
struct Placed {
    /// Those of the transform to relative space.
    rows: Mat4,
    handedness: f32,
    facing: Facing,
}

impl Placed {
    #[inline(always)]
    fn params(&self, material: &Material, front: &Side) -> ObjectParams {
        let side = |side: &Side| side.color.extend(side.alpha_cutoff);
        ObjectParams {
            relative_from_object: [self.rows.x_axis, self.rows.y_axis, self.rows.z_axis],
            clip_plane: Vec4::W,
            front: side(front),
            back: side(material.back.as_ref().unwrap_or(front)),
            roughness: front.pbr().roughness.unwrap_or(material.roughness),
            opacity: material.opacity,
            handedness: self.handedness,
            padding: 0.0,
        }
    }
}

/// Whether two materials with as many parts differ at most in what each instance has of its own.
fn are_alike(material: &Material, other: &Material) -> bool {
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
