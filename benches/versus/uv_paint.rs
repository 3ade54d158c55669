//! The baseline of ink in an atlas. Each object has an image, into which only the triangles near a
//! splat are drawn, in UV space. A tree of boxes finds the objects, and another their triangles. The
//! score comes from reducing each image that has changed.
//!
//! It has no noise, gutters, mip levels or blocking, and takes all texels for equally large.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use ashfx::glam::{Mat4, UVec4, Vec3, Vec4};
use ashfx::gpu::{Blend, Buffer, Frame, Gpu, Pipeline};
use ashfx::host::Host;
use ashfx::ink::Splat;
use ashfx::mesh::{Atlas, Bounds, Geometry};
use bytemuck::{Pod, Zeroable};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::offscreen::{Inputs, Target, Targets};

/// `Job` of `uv_paint.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    center: Vec3,
    outer: f32,
    steepness: f32,
    color: [u8; 4],
    triangle: u32,
    padding: u32,
}

/// A mesh with an atlas, which objects can share.
pub struct Unwrapped {
    side: u32,
    bounds: Bounds,
    /// Each triangle's corners, as positions and UVs.
    corners: Buffer,
    normals: Vec<Vec3>,
    tree: Bvh,
    texel_area: f32,
}

struct Object {
    mesh: Arc<Unwrapped>,
    object_from_world: Mat4,
    target: Target,
    jobs: Vec<Job>,
    area: Vec4,
}

pub struct UvPaint {
    targets: Targets,
    pipeline: Pipeline,
    objects: Vec<Object>,
    tree: Bvh,
    /// A stand-in for the image that the pipeline does not read.
    unread: Target,
    /// The objects that the last frame painted.
    painted: Vec<usize>,
    area: Vec4,
}

fn aabb(Bounds { min, max }: Bounds) -> Aabb {
    Aabb::new(min.to_array().into(), max.to_array().into())
}

fn around(center: Vec3, radius: f32) -> Aabb {
    aabb(Bounds { min: center - radius, max: center + radius })
}

fn tree_of(boxes: impl Iterator<Item = Bounds>) -> Bvh {
    Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes.map(aabb).collect::<Vec<_>>())
}

impl Unwrapped {
    pub fn new(gpu: &Gpu, geometry: &Geometry, side: u32) -> Result<Arc<Self>> {
        let atlas = Atlas::new(geometry, side, Vec3::ONE)?;
        let (geometry, uvs) = (atlas.geometry(), atlas.uvs());
        let triangles = || geometry.triangles().iter().map(|&triangle| geometry.corners(triangle));
        let corner = |&vertex: &u32| {
            let (position, uv) = (geometry.positions()[vertex as usize], uvs[vertex as usize]);
            [position.extend(1.0), uv.extend(0.0).extend(0.0)]
        };
        let corners: Vec<_> = geometry.triangles().as_flattened().iter().map(corner).collect();
        let normals: Vec<_> = triangles().map(|[a, b, c]| (b - a).cross(c - a)).collect();
        let in_atlas = geometry.triangles().iter().map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| uvs[vertex as usize] * side as f32);
            (b - a).perp_dot(c - a).abs()
        });
        let area: f32 = normals.iter().map(|normal| normal.length()).sum();
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Arc::new(Self {
            side,
            bounds: geometry.bounds(),
            corners: Buffer::with_data(gpu, "corners", usage, &corners)?,
            tree: tree_of(triangles().map(Bounds::of)),
            texel_area: area / in_atlas.sum::<f32>(),
            normals,
        }))
    }
}

impl UvPaint {
    /// Each object is a mesh, and a transform that does not scale.
    pub fn new(host: &mut Host, placed: &[(Arc<Unwrapped>, Mat4)]) -> Result<Self> {
        let targets = Targets::new(host.gpu(), vk::Format::R8G8B8A8_UNORM, spirv!("reduce.comp"))?;
        let blend = Blend::OVER
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .alpha_blend_op(vk::BlendOp::MAX);
        let stages = [spirv!("uv_paint.vert"), spirv!("uv_paint.frag")];
        // SAFETY: the stages suit the layout.
        let pipeline =
            unsafe { targets.pipeline(stages, vk::PrimitiveTopology::TRIANGLE_LIST, blend) }?;
        let object = |(mesh, world_from_object): &(Arc<Unwrapped>, Mat4)| {
            anyhow::Ok(Object {
                mesh: mesh.clone(),
                object_from_world: world_from_object.inverse(),
                target: targets.target(host, mesh.side)?,
                jobs: Vec::new(),
                area: Vec4::ZERO,
            })
        };
        Ok(Self {
            objects: placed.iter().map(object).collect::<Result<_>>()?,
            tree: tree_of(placed.iter().map(|(mesh, place)| mesh.bounds.transformed(*place))),
            unread: targets.target(host, 8)?,
            painted: Vec::new(),
            area: Vec4::ZERO,
            targets,
            pipeline,
        })
    }

    /// Each team's area.
    ///
    /// # Safety
    /// The last frame that painted has finished.
    pub unsafe fn score(&mut self) -> ashfx::Result<[f64; 4]> {
        for index in self.painted.drain(..) {
            let object = &mut self.objects[index];
            // SAFETY: the caller's promise.
            let counts: UVec4 = unsafe { object.target.counts() }?;
            let area = counts.as_vec4() * object.mesh.texel_area;
            self.area += area - std::mem::replace(&mut object.area, area);
        }
        Ok(self.area.as_dvec4().into())
    }

    /// # Safety
    /// `cmd` is recording the prepared `frame`, outside a pass, and [`Self::score`] has been called
    /// since the last time.
    pub unsafe fn paint(
        &mut self,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        splats: &[Splat],
    ) -> ashfx::Result<()> {
        for splat in splats {
            for index in self.tree.intersect_aabb(&around(splat.center, splat.outer)) {
                let object = &mut self.objects[index as usize];
                let was_clean = object.jobs.is_empty();
                object.add_jobs(splat);
                self.painted
                    .extend((was_clean && !object.jobs.is_empty()).then_some(index as usize));
            }
        }
        // SAFETY: the caller's promise; no pass reads the image that it writes.
        unsafe {
            for &index in &self.painted {
                let Object { mesh, target, jobs, .. } = &mut self.objects[index];
                let buffers = [frame.upload(jobs)?, mesh.corners.slice()];
                let inputs = Inputs { buffers, image: self.unread.offscreen.image() };
                let (whole, vertices) = ((&*target, target.whole()), 3 * jobs.len() as u32);
                self.targets.draw((frame, cmd), whole, &self.pipeline, inputs, vertices)?;
                jobs.clear();
            }
            let painted = self.painted.iter().map(|&index| &self.objects[index].target);
            self.targets.reduce((frame, cmd), painted)
        }
    }
}

impl Object {
    fn add_jobs(&mut self, splat: &Splat) {
        let center = self.object_from_world.transform_point3(splat.center);
        let direction =
            self.object_from_world.transform_vector3(splat.direction.unwrap_or_default());
        let near = around(center, splat.outer);
        let facing = |&triangle: &u32| self.mesh.normals[triangle as usize].dot(direction) <= 0.0;
        self.jobs.extend(self.mesh.tree.intersect_aabb(&near).filter(facing).map(|triangle| Job {
            center,
            outer: splat.outer,
            steepness: (splat.outer - splat.inner).recip(),
            color: (splat.color * 255.0).as_u8vec3().extend(0).into(),
            triangle,
            padding: 0,
        }));
    }
}
