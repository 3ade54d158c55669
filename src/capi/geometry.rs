//! Meshes on the CPU.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Vec2, Vec3, Vec4};

use super::arguments::{
    array, check_span, choice, chosen, create, destroy, fill, given, growing, init, read, size,
};
use super::math::{AshfxBounds, pointer};
use super::pose::{AshfxRig, read_rig};
use super::status::AshfxStatus;
use crate::error::ensure;
use crate::mesh::{Geometry, GeometryDesc, MAX_TRIANGLES, MAX_VERTICES, shapes};
use crate::{Error, Result};

/// An immutable triangle mesh on the CPU. Threads can share it.
pub struct AshfxGeometry(pub(super) Geometry);

pub(super) unsafe fn geometry_of<'a>(geometry: *const AshfxGeometry) -> Result<&'a Geometry> {
    Ok(&given(geometry.as_ref(), "geometry")?.0)
}

/// One attribute of your vertices, which may be interleaved with others.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
pub struct AshfxAttribute {
    /// The first vertex's floats, or null if there is no such attribute.
    pub first: *const f32,
    /// The bytes from one vertex to the next, or 0 if they are tightly packed.
    pub stride: usize,
}

impl AshfxAttribute {
    pub(super) unsafe fn read<const N: usize, T: From<[f32; N]>>(
        self,
        count: usize,
        name: &str,
    ) -> Result<Option<Vec<T>>> {
        if self.first.is_null() {
            return Ok(None);
        }
        let stride = if self.stride == 0 { 4 * N } else { self.stride };
        ensure!(stride >= 4 * N && stride.is_multiple_of(4), "{name} has a stride of {stride}");
        check_span(self.first, count, stride, name)?;
        let at = |vertex| self.first.byte_add(vertex * stride).cast::<[f32; N]>().read().into();
        Ok(Some((0..count).map(at).collect()))
    }
}

/// How to make a geometry.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxGeometryDesc {
    /// Set by `ashfx_geometry_desc_init`.
    pub struct_size: u32,
    /// How many vertices there are.
    pub vertex_count: usize,
    /// Three floats.
    pub positions: AshfxAttribute,
    /// Three floats. Without them, smooth normals are made, and vertices on sharp creases are split.
    pub normals: AshfxAttribute,
    /// Two floats, from the top left of an image. Optional.
    pub uvs: AshfxAttribute,
    /// Two more, for the maps that ask for them. Optional, and only with `normals`.
    pub second_uvs: AshfxAttribute,
    /// Four floats, as in glTF, for a normal map that was baked with them. Optional, and only with `normals`.
    pub tangents: AshfxAttribute,
    /// Four floats of linear RGBA. Optional.
    pub colors: AshfxAttribute,
    /// A list of triangles, each counter-clockwise from its front.
    pub indices: *const c_void,
    /// Three for each triangle.
    pub index_count: usize,
    /// `VK_INDEX_TYPE_UINT32`, the default, or `VK_INDEX_TYPE_UINT16`.
    pub index_type: vk::IndexType,
    /// Its joints and morph targets, or null.
    pub rig: *const AshfxRig,
}

/// What a geometry holds. The arrays last as long as its handle.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxGeometryInfo {
    /// The length of each array of vertices.
    pub vertex_count: usize,
    /// In the object's space.
    pub positions: *const Vec3,
    /// Never null.
    pub normals: *const Vec3,
    /// Null if it has none.
    pub uvs: *const Vec2,
    /// Four floats a vertex, or null.
    pub colors: *const f32,
    /// Three for each triangle.
    pub indices: *const u32,
    /// How many indices there are.
    pub index_count: usize,
    /// The smallest box that holds it.
    pub bounds: AshfxBounds,
}

/// What a geometry encloses, with holes closed and faults mended. This is what a cut caps.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxSolid {
    /// The triangles to draw in the counting roles, over the geometry's own vertices. They last as
    /// long as its handle.
    pub indices: *const u32,
    /// How many indices there are. With none, the mesh is an open surface and takes no cap.
    pub index_count: usize,
    /// Whether those are the geometry's own indices.
    pub is_own: vk::Bool32,
    /// The volume.
    pub volume: f64,
    /// The center of mass.
    pub center: [f64; 3],
    /// The inertia tensor about that center, at a density of 1.
    pub inertia: [f64; 9],
}

growing!(AshfxGeometryDesc, AshfxGeometryInfo, AshfxSolid);

impl Default for AshfxGeometryDesc {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            vertex_count: 0,
            positions: AshfxAttribute::default(),
            normals: AshfxAttribute::default(),
            uvs: AshfxAttribute::default(),
            second_uvs: AshfxAttribute::default(),
            tangents: AshfxAttribute::default(),
            colors: AshfxAttribute::default(),
            indices: ptr::null(),
            index_count: 0,
            index_type: vk::IndexType::UINT32,
            rig: ptr::null(),
        }
    }
}

impl AshfxGeometryDesc {
    unsafe fn convert(&self) -> Result<GeometryDesc> {
        let (vertices, indices) = (self.vertex_count, self.index_count);
        Error::check_limit("the number of vertices", vertices as u64, MAX_VERTICES as u64)?;
        Error::check_limit("the number of triangles", indices as u64 / 3, MAX_TRIANGLES as u64)?;
        ensure!(indices.is_multiple_of(3), "{indices} indices are not whole triangles");
        let triangles = match self.index_type {
            vk::IndexType::UINT32 => array(self.indices.cast(), indices / 3, "indices")?.to_vec(),
            vk::IndexType::UINT16 => {
                let short = array(self.indices.cast::<[u16; 3]>(), indices / 3, "indices")?;
                short.iter().map(|triangle| triangle.map(u32::from)).collect()
            }
            other => return Err(Error::Invalid(format!("indices cannot be of type {other:?}"))),
        };
        Ok(GeometryDesc {
            positions: given(self.positions.read::<3, Vec3>(vertices, "positions")?, "positions")?,
            triangles,
            normals: self.normals.read::<3, Vec3>(vertices, "normals")?,
            uvs: self.uvs.read::<2, Vec2>(vertices, "uvs")?,
            colors: self.colors.read::<4, Vec4>(vertices, "colors")?,
        })
    }
}

/// A built-in mesh, about 1 across and centered on the origin.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxShape {
    /// A square that faces +Z.
    Quad,
    /// A cube.
    Cube,
    /// A sphere.
    Sphere,
    /// A ring around the Y axis.
    Torus,
    /// A trefoil knot that faces +Z.
    Knot,
    /// A brilliant cut, with its table facing +Y.
    Gem,
}

choice!(AshfxShape::Gem);

/// Fills in the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_desc_init(
    desc: *mut AshfxGeometryDesc,
    size: usize,
) -> AshfxStatus {
    init(desc, size, Default::default())
}

/// Checks and copies a mesh. Its triangles keep their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_create(
    desc: *const AshfxGeometryDesc,
    geometry: Option<&mut MaybeUninit<*mut AshfxGeometry>>,
) -> AshfxStatus {
    create(geometry, || {
        let desc = read(desc)?;
        let mut made = match desc.rig.is_null() {
            true => Geometry::new(desc.convert()?)?,
            false => Geometry::rigged(desc.convert()?, &read_rig(desc.rig, desc.vertex_count)?)?,
        };
        if let Some(uvs) = desc.second_uvs.read::<2, Vec2>(desc.vertex_count, "second_uvs")? {
            made = made.with_second_uvs(uvs)?;
        }
        if let Some(tangents) = desc.tangents.read::<4, Vec4>(desc.vertex_count, "tangents")? {
            made = made.with_tangents(tangents)?;
        }
        Ok(AshfxGeometry(made))
    })
}

/// Makes a built-in mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_create_shape(
    shape: MaybeUninit<AshfxShape>,
    geometry: Option<&mut MaybeUninit<*mut AshfxGeometry>>,
) -> AshfxStatus {
    create(geometry, || {
        Ok(AshfxGeometry(match chosen(shape)? {
            AshfxShape::Quad => shapes::quad(1),
            AshfxShape::Cube => shapes::cube(),
            AshfxShape::Sphere => shapes::sphere(),
            AshfxShape::Torus => shapes::torus(),
            AshfxShape::Knot => shapes::knot(),
            AshfxShape::Gem => shapes::gem(),
        }))
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_geometry_destroy(geometry: Option<Box<AshfxGeometry>>) -> AshfxStatus {
    destroy(geometry)
}

/// A geometry's vertices and triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_info(
    geometry: *const AshfxGeometry,
    info: *mut AshfxGeometryInfo,
    size: usize,
) -> AshfxStatus {
    fill(info, size, || {
        let geometry = geometry_of(geometry)?;
        Ok(AshfxGeometryInfo {
            vertex_count: geometry.positions().len(),
            positions: geometry.positions().as_ptr(),
            normals: geometry.normals().as_ptr(),
            uvs: pointer(geometry.uvs()),
            colors: pointer(geometry.colors()),
            indices: geometry.triangles().as_ptr().cast(),
            index_count: 3 * geometry.triangles().len(),
            bounds: geometry.bounds().into(),
        })
    })
}

/// What a geometry encloses. This takes time in proportion to the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_geometry_solid(
    geometry: *const AshfxGeometry,
    solid: *mut AshfxSolid,
    size: usize,
) -> AshfxStatus {
    fill(solid, size, || {
        let solid = geometry_of(geometry)?.solid();
        let mass = solid.mass_properties();
        Ok(AshfxSolid {
            indices: solid.triangles().as_ptr().cast(),
            index_count: 3 * solid.triangles().len(),
            is_own: solid.is_own().into(),
            volume: mass.volume,
            center: mass.center.to_array(),
            inertia: mass.inertia.to_cols_array(),
        })
    })
}
