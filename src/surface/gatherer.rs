//! Works out each object's parameters for one view, and finds its batch.

use glam::{Mat3A, Mat4, Vec3, Vec4};

use super::batch::{Batch, BatchKey, Facing, are_alike};
use super::instances::{Instances, PartCap, Place};
use super::params::{CrystalObjectParams, LayerParams, Lighting, ObjectParams};
use super::repeats::PlainKey;
use super::switches::{Base, Purpose, Shards};
use super::{Material, Object, Shading, Side};
use crate::crystal::{Crystal, FrameTables, ShardTables};
use crate::gpu::Frame;
use crate::{Camera, Result};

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
        instances.clear();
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

    /// Adds an object if it is a [repeat](super::repeats), and returns whether it is. An invalid one never is.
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

        let crystal = self.instances.crystals.len() as u32;
        let shards = match &material.shading {
            Shading::Crystal(crystal) if self.purpose != Purpose::ShadowMap => {
                self.add_crystal(object, crystal)?
            }
            _ => Shards::Computed,
        };
        let member = self.instances.members.len() as u32;
        self.instances.members.extend(object.member.map(|member| member.params()));
        let placed = self.place(object, object.hides_back_faces());
        let params = self.instances.objects.len() as u32;
        self.instances
            .objects
            .extend(material.fronts().map(|front| placed.params(material, front)));
        let batch = self.batch(objects, placed.facing, shards);
        self.instances.compare_crystal(crystal, batch);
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
        self.instances.places.push(Place {
            params,
            crystal,
            member,
            batch,
            bounds,
            is_capped_whole,
        });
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
    fn add_crystal(&mut self, object: &Object<'_>, crystal: &Crystal) -> Result<Shards> {
        let all = match &mut self.shard_tables {
            Some(all) => all,
            none => none.insert(ShardTables::of(self.frame.gpu())?.in_frame(self.frame)),
        };
        let tables = all.find(crystal);
        let params =
            CrystalObjectParams::new(object, crystal, tables.unwrap_or_default(), &self.lighting)?;
        self.instances.crystals.push(params);
        Ok(tables.map_or(Shards::Computed, |_| Shards::TabledAlike))
    }

    #[inline(always)]
    fn place(&self, object: &Object<'_>, hides_back_faces: bool) -> Placed {
        let mut transform = object.world_from_object;
        transform.w_axis -= self.lighting.origin.extend(0.0);
        let rows = transform.transpose();
        let handedness = 1_f32.copysign(Mat3A::from_mat4(transform).determinant());
        let is_beyond_near_plane = object.bounds().is_in_front_of(rows * self.near_plane);
        let facing = Facing {
            is_reversed: (handedness > 0.0) != self.keeps_winding,
            hides_back: hides_back_faces && is_beyond_near_plane,
        };
        Placed { rows, handedness, facing }
    }

    fn batch(&mut self, objects: &[Object<'_>], facing: Facing, shards: Shards) -> u32 {
        let index = objects.len() - 1;
        let object = &objects[index];
        let key = BatchKey::new(object, facing, shards, self.purpose);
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
            first_layers,
            parts: object.parts().count(),
            is_member: object.member.is_some() && self.purpose != Purpose::ShadowMap,
            is_crystal: variant.base == Base::Crystal,
            shards,
            repeats: 0,
            first_object: index,
        });
        by_key.insert(key, batch);
        batch
    }
}

/// An object's transform in one view.
struct Placed {
    /// The rows of the transform to relative space.
    rows: Mat4,
    handedness: f32,
    facing: Facing,
}

impl Placed {
    #[inline(always)]
    fn params(&self, material: &Material, front: &Side) -> ObjectParams {
        let tint = match &material.shading {
            Shading::Crystal(crystal) => crystal.tint,
            _ => Vec3::ONE,
        };
        let side = |side: &Side| (side.color * tint).extend(side.alpha_cutoff);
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
