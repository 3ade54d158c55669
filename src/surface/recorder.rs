//! Records the draws that a plan asks for, and binds only what has changed.

use std::ops::Range;

use ash::vk;
use bytemuck::Zeroable;
use glam::Vec4;

use super::batch::Batch;
use super::bindings::Textures;
use super::outline::{OutlineParams, VERTICES_PER_LINE};
use super::params::DrawParams;
use super::switches::Purpose;
use super::variant::Variant;
use super::{Deformed, Object, SurfacePlan, Toon, VertexStream};
use crate::Result;
use crate::gpu::{PipelineLayout, Slice, Texture};
use crate::mask::{Draw, Role, Run, Subject};

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

pub(super) struct Recorder<'a> {
    plan: &'a SurfacePlan<'a>,
    layout: &'a PipelineLayout,
    cmd: vk::CommandBuffer,
    bound: Bound,
}

/// What is known to be bound in the command buffer.
#[derive(Default)]
struct Bound {
    variant: Option<Variant>,
    /// The dynamic offsets of set 1.
    view: Option<[u32; 4]>,
    /// Whether the bound mask set is one that masks nothing.
    blank_mask: bool,
    /// Set 2, and whether it holds only placeholders.
    images: (vk::DescriptorSet, bool),
    /// The mesh, ink and scratch vertex buffers, and any deformed vertices.
    buffers: ([vk::Buffer; 3], Option<[VertexStream; 2]>),
    constants: Option<DrawParams>,
}

// Every `unsafe fn` here has the safety contract of `SurfacePlan::record`.
impl<'a> Recorder<'a> {
    pub fn new(plan: &'a SurfacePlan<'a>, cmd: vk::CommandBuffer) -> Self {
        Self { plan, layout: &plan.surfaces.pipelines.layout, cmd, bound: Bound::default() }
    }

    pub unsafe fn record(&mut self, draw: &Draw<'_>) -> Result<()> {
        if draw.pipeline_disturbed {
            self.bound.variant = None;
        }
        if draw.disturbed {
            self.bound.buffers = Default::default();
        }
        // SAFETY: see above; the layout has the mask's set at 0.
        unsafe {
            if draw.run.is_none() && self.bound.view.is_none() {
                self.bind_view([0; 4]);
            }
            if draw.role.reads_mask() || !self.bound.blank_mask {
                draw.bind(self.layout.raw(), 0);
                self.bound.blank_mask = !draw.role.reads_mask();
            }
            match (draw.run, draw.subject) {
                (Some(run), _) => self.objects(run, draw.exposes_inside),
                (_, Subject::Cap(index)) => self.cap(draw.role, index),
                (_, Subject::Front(index)) => self.panel(draw, Some(index)),
                _ => self.panel(draw, None),
            }
        }
    }

    /// The objects of a run are of one batch, so the first one's state serves them all.
    unsafe fn objects(&mut self, run: Run<'_>, exposes_inside: bool) -> Result<()> {
        let SurfacePlan { objects, instances, purpose, .. } = self.plan;
        let (index, is_blended) = instances.object_of(run.items[0]);
        let (object, batch) = (&objects[index], instances.batch_of(run));
        // SAFETY: see above.
        unsafe {
            self.bind_buffers(object);
            self.push(object, 0.0, batch.facing.is_reversed);
            if !run.role.writes_color() {
                return self.count(run, batch, object);
            }
            // The far side blends first. Sorting orders both sides of one part, but not the parts among themselves.
            let culls: &[_] = match is_blended {
                true if instances.sorted.parts_of(index) == 1 => &[vk::CullModeFlags::NONE],
                true => &batch.facing.culls(),
                false => &[batch.facing.opaque_cull(exposes_inside)],
            };
            for &cull in culls {
                self.parts(run, batch, cull, exposes_inside)?;
            }
            if !is_blended && *purpose != Purpose::ShadowMap {
                self.outline(run, batch, object)?;
            }
        }
        Ok(())
    }

    /// Draws the solid of a run's objects into the stencil counter.
    unsafe fn count(&mut self, run: Run<'_>, batch: &Batch, object: &Object<'_>) -> Result<()> {
        let part = self.plan.instances.part_cap(run.items[0]).map(|cap| cap.counted.clone());
        let variant = Variant::mask(object, run.role);
        // SAFETY: see above.
        unsafe {
            self.bind_images([None; 6], None)?;
            for (triangles, is_mirrored) in
                object.counted_runs(part.unwrap_or(object.mesh.counted()))
            {
                self.bind_pipeline(variant.counting_mirrored(is_mirrored))?;
                self.draw(run, batch, 0, triangles);
            }
        }
        Ok(())
    }

    /// Draws the faces that `cull` leaves of the opaque parts of a run's objects, or of the blended ones.
    unsafe fn parts(
        &mut self,
        run: Run<'_>,
        batch: &Batch,
        cull: vk::CullModeFlags,
        exposes_inside: bool,
    ) -> Result<()> {
        let SurfacePlan { objects, instances, .. } = self.plan;
        let (index, is_blended) = instances.object_of(run.items[0]);
        let (object, material) = (&objects[index], objects[index].material);
        let (purpose, [far_side, near_side]) = (self.plan.purpose_of(run), batch.facing.culls());
        let layered = Some(object).filter(|it| it.paint().is_some() || it.scratch.is_some());
        for (part, (triangles, front)) in object.parts().enumerate() {
            let hides_back = material.is_single_sided(front)
                && !(exposes_inside && object.mesh.has_inside(&triangles));
            let is_drawn = match is_blended {
                true => object.is_translucent_with(front) && !(hides_back && cull == far_side),
                false => purpose == Purpose::ShadowMap || material.opacity_of(front) == 1.0,
            };
            if !is_drawn {
                continue;
            }
            let variant = Variant::surface(object, front, run.role, purpose, is_blended)
                .with_shards(batch.shards)
                .culling(if hides_back { near_side } else { cull });
            // SAFETY: see above.
            unsafe {
                self.bind_images(variant.textures(front, material.back.as_ref()), layered)?;
                if let Some(indices) = instances.sorted.of(index, part).filter(|_| is_blended) {
                    self.bind_indices(indices);
                    self.bind_pipeline(variant)?;
                    self.draw(run, batch, part, 0..triangles.len() as u32);
                    continue;
                }
                for (triangles, is_mirrored) in object.drawn_runs(triangles) {
                    self.push(object, 0.0, batch.facing.is_reversed != is_mirrored);
                    self.bind_pipeline(variant.culling_mirrored(is_mirrored))?;
                    self.draw(run, batch, part, triangles);
                }
            }
        }
        Ok(())
    }

    /// Draws the outlines of a run's objects, if they have any.
    unsafe fn outline(&mut self, run: Run<'_>, batch: &Batch, object: &Object<'_>) -> Result<()> {
        let SurfacePlan { frame, surfaces, instances, plan, .. } = self.plan;
        let (Object { material, mesh, .. }, device) = (*object, frame.gpu().device());
        let outline = material.outline.filter(|it| it.width > 0.0 && material.most_opacity() > 0.0);
        let (Some(outline), Some(edges), Some(draw)) = (outline, &mesh.edges, self.bound.constants)
        else {
            return Ok(());
        };
        // SAFETY: see above; the edges were made from the mesh.
        unsafe {
            let params = OutlineParams::new(draw, &outline, object, edges, plan.camera());
            self.layout.push(self.cmd, &params);
            let mut was_mirrored = false;
            let set = surfaces.bindings.outline_set(frame, object, None)?;
            self.layout.bind_set(self.cmd, GRAPHICS, 3, set, &[]);
            for (part, (triangles, front)) in object.parts().enumerate() {
                let variant = Variant::outline(object, front, run.role);
                self.bind_images(variant.textures(front, None), object.scratch.map(|_| object))?;
                self.bind_pipeline(variant)?;
                let shown = if material.opacity_of(front) > 0.0 { triangles } else { 0..0 };
                for (triangles, is_mirrored) in object.drawn_runs(shown) {
                    if std::mem::replace(&mut was_mirrored, is_mirrored) != is_mirrored {
                        self.layout.push(self.cmd, &params.mirrored_if(is_mirrored));
                    }
                    let (lines, cmd) = (edges.of(&triangles), self.cmd);
                    let [first, count] =
                        [lines.start, lines.len() as u32].map(|it| it * VERTICES_PER_LINE);
                    self.each_chunk(run, batch, part, |instances| {
                        device.cmd_draw(cmd, count, instances, first, 0)
                    });
                }
            }
            for (positions, lines) in
                run.items.iter().filter_map(|&it| instances.cut_lines.of(it as usize))
            {
                let set = surfaces.bindings.outline_set(frame, object, Some(positions))?;
                self.layout.bind_set(self.cmd, GRAPHICS, 3, set, &[]);
                self.bind_pipeline(Variant::cut_lines(object, run.role))?;
                device.cmd_draw(self.cmd, lines * VERTICES_PER_LINE, 1, 0, 0);
            }
        }
        Ok(())
    }

    unsafe fn cap(&mut self, role: Role, item: usize) -> Result<()> {
        let SurfacePlan { objects, instances, run_data, purpose, .. } = self.plan;
        let object = &objects[instances.object_of(item as u32).0];
        let batch = &instances.batches[instances.place_of(item as u32).batch as usize];
        let texture = object.cut.and_then(|cut| cut.cap.as_ref()?.texture.as_ref());
        // SAFETY: see above.
        unsafe {
            self.bind_images(only(texture), None)?;
            self.push(object, object.material.roughness, false);
            if let Some(crystal) = run_data.cap_crystal(item as u32) {
                self.bind_view([0, 0, crystal, 0]);
            }
            self.bind_pipeline(Variant::cap(object, role, *purpose).with_shards(batch.shards))
        }
    }

    /// Binds the state for the front of the panel at `index`, or with `None` for a panel's back.
    unsafe fn panel(&mut self, draw: &Draw<'_>, index: Option<usize>) -> Result<()> {
        let panel = index.map(|index| &self.plan.panels[index]);
        let normal = self.plane_of(index).truncate().normalize_or_zero();
        let (panel_plane, panel_shade) = (normal.extend(0.0), self.plan.lights.shade(normal));
        // SAFETY: see above.
        unsafe {
            self.bind_images(only(panel.and_then(|panel| panel.fill.texture.as_ref())), None)?;
            self.push_constants(DrawParams { panel_plane, panel_shade, ..DrawParams::zeroed() });
            self.bind_pipeline(Variant::panel(
                panel,
                draw.role,
                draw.has_panel(),
                self.plan.purpose,
            ))
        }
    }

    /// Binds set 1 at these offsets of the layers, the objects, the crystals and the members.
    unsafe fn bind_view(&mut self, offsets: [u32; 4]) {
        if self.bound.view.replace(offsets) != Some(offsets) {
            // SAFETY: see above.
            unsafe {
                self.layout.bind_set(self.cmd, GRAPHICS, 1, self.plan.view_set.set, &offsets)
            };
        }
    }

    unsafe fn bind_buffers(&mut self, object: &Object<'_>) {
        let mesh = object.mesh;
        let layers = [
            object.paint().map(|ink| ink.vertex_buffer()),
            object.scratch.and_then(|s| s.vertex_buffer()),
        ];
        let (own, [ink, scratch]) =
            (mesh.buffer.raw(), layers.map(|layer| layer.unwrap_or(&mesh.buffer).raw()));
        let deformed = object.deformed.as_ref().map(Deformed::streams);
        let buffers = ([own, ink, scratch], deformed);
        if std::mem::replace(&mut self.bound.buffers, buffers) == buffers {
            return;
        }
        let device = self.plan.frame.gpu().device();
        let [rest_positions, rest_normals, uvs, colors] = mesh.streams;
        let [positions, normals] = deformed
            .map_or([(own, rest_positions), (own, rest_normals)], |both| {
                both.map(|stream| (stream.buffer, stream.offset))
            });
        // SAFETY: see above.
        unsafe {
            device.cmd_bind_vertex_buffers(
                self.cmd,
                0,
                &[positions.0, normals.0, own, ink, scratch, own, own, own, own, own, own],
                &[
                    positions.1,
                    normals.1,
                    uvs,
                    0,
                    0,
                    colors,
                    rest_positions,
                    rest_normals,
                    mesh.second_uvs,
                    mesh.facet_normals,
                    mesh.tangents,
                ],
            );
            device.cmd_bind_index_buffer(self.cmd, own, mesh.indices, vk::IndexType::UINT32);
        }
    }

    /// Binds indices in place of the mesh's own, until the next [`Recorder::bind_buffers`].
    unsafe fn bind_indices(&mut self, Slice { buffer, offset, .. }: Slice) {
        self.bound.buffers = Default::default();
        let device = self.plan.frame.gpu().device();
        // SAFETY: see above.
        unsafe { device.cmd_bind_index_buffer(self.cmd, buffer, offset, vk::IndexType::UINT32) };
    }

    /// Binds textures, and the ink and scratch images of the object `layered`.
    unsafe fn bind_images(
        &mut self,
        textures: Textures<'_>,
        layered: Option<&Object<'_>>,
    ) -> Result<()> {
        let is_blank = layered.is_none() && textures.iter().all(Option::is_none);
        if is_blank && self.bound.images.1 {
            return Ok(());
        }
        let set = self.plan.surfaces.bindings.image_set(self.plan.frame, textures, layered)?;
        if std::mem::replace(&mut self.bound.images, (set, is_blank)).0 != set {
            // SAFETY: see above.
            unsafe { self.layout.bind_set(self.cmd, GRAPHICS, 2, set, &[]) };
        }
        Ok(())
    }

    unsafe fn bind_pipeline(&mut self, variant: Variant) -> Result<()> {
        if self.bound.variant != Some(variant) {
            let SurfacePlan { surfaces, frame, .. } = self.plan;
            let pipeline = surfaces.pipelines.get(&surfaces.masks, variant)?;
            // SAFETY: see above.
            unsafe { frame.gpu().device().cmd_bind_pipeline(self.cmd, GRAPHICS, pipeline) };
            self.bound.variant = Some(variant);
        }
        Ok(())
    }

    /// Pushes the constants for the surface or the cap of `object`.
    unsafe fn push(&mut self, object: &Object<'_>, cap_roughness: f32, is_reversed: bool) {
        let Toon { bands, halftone } = object.material.toon().unwrap_or_default();
        let constants = DrawParams {
            panel_plane: self.plane_of(object.panel),
            cap_roughness,
            winding: if is_reversed { -1.0 } else { 1.0 },
            bands: bands as f32,
            halftone,
            ..DrawParams::zeroed()
        };
        // SAFETY: see above.
        unsafe { self.push_constants(constants) };
    }

    unsafe fn push_constants(&mut self, constants: DrawParams) {
        if self.bound.constants.replace(constants) != Some(constants) {
            // SAFETY: see above.
            unsafe { self.layout.push(self.cmd, &constants) };
        }
    }

    /// A panel's plane. With no panel, it is a plane that everything is in front of.
    fn plane_of(&self, panel: Option<usize>) -> Vec4 {
        panel.and_then(|panel| self.plan.plan.panel_plane(panel)).unwrap_or(Vec4::W)
    }

    /// Draws one part of every object of a run.
    unsafe fn draw(&mut self, run: Run<'_>, batch: &Batch, part: usize, triangles: Range<u32>) {
        let (device, cmd) = (self.plan.frame.gpu().device(), self.cmd);
        let (count, first) = (3 * triangles.len() as u32, 3 * triangles.start);
        // SAFETY: see above; the range was checked against the mesh.
        unsafe {
            self.each_chunk(run, batch, part, |instances| {
                device.cmd_draw_indexed(cmd, count, instances, first, 0, 0)
            });
        }
    }

    /// Splits a run into chunks that fit the shader's arrays. For each, binds the parameters of one part, and
    /// calls `draw` with the number of instances.
    unsafe fn each_chunk(&mut self, run: Run<'_>, batch: &Batch, part: usize, draw: impl Fn(u32)) {
        let SurfacePlan { run_data, view_set, .. } = self.plan;
        for chunk in run_data.chunks(run, batch, part) {
            let layers = batch.layers(part) * view_set.layers_step;
            // SAFETY: see above.
            unsafe { self.bind_view([layers, chunk.objects, chunk.crystals, chunk.members]) };
            draw(chunk.instances);
        }
    }
}

/// A front texture and no other.
fn only(texture: Option<&Texture>) -> Textures<'_> {
    [texture, None, None, None, None, None]
}
