//! Matrices, boxes, planes and rays. Vectors are glam's, whose layout the header repeats.

use glam::{Mat4, Vec3};

use crate::mesh::{Bounds, Ray};

/// An index that names nothing.
pub const ASHFX_NONE: u32 = 0xffff_ffff;

/// A matrix as GLSL and glm store it: column after column.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AshfxMat4 {
    /// `m[4 * column + row]`.
    pub m: [f32; 16],
}

/// An axis-aligned box.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AshfxBounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest.
    pub max: Vec3,
}

/// A plane.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AshfxPlane {
    /// Any point on it.
    pub point: Vec3,
    /// Its normal, of any length but zero.
    pub normal: Vec3,
}

/// A half-line in the world.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AshfxRay {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it runs. Its length does not matter.
    pub direction: Vec3,
}

/// Some elements of an array.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AshfxRange {
    /// The index of the first.
    pub first: u32,
    /// How many there are.
    pub count: u32,
}

impl From<Mat4> for AshfxMat4 {
    #[inline]
    fn from(matrix: Mat4) -> Self {
        Self { m: matrix.to_cols_array() }
    }
}

impl From<AshfxMat4> for Mat4 {
    #[inline]
    fn from(matrix: AshfxMat4) -> Self {
        Self::from_cols_array(&matrix.m)
    }
}

impl From<Bounds> for AshfxBounds {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min, max }
    }
}

impl From<AshfxBounds> for Bounds {
    #[inline]
    fn from(AshfxBounds { min, max }: AshfxBounds) -> Self {
        Self { min, max }
    }
}

impl From<AshfxRay> for Ray {
    fn from(AshfxRay { origin, direction }: AshfxRay) -> Self {
        Self { origin, direction }
    }
}

impl From<AshfxRange> for std::ops::Range<u32> {
    fn from(AshfxRange { first, count }: AshfxRange) -> Self {
        first..first.saturating_add(count)
    }
}

impl From<std::ops::Range<u32>> for AshfxRange {
    fn from(range: std::ops::Range<u32>) -> Self {
        Self { first: range.start, count: range.len() as u32 }
    }
}

/// An index, unless it is [`ASHFX_NONE`].
#[inline]
pub(super) fn index(index: u32) -> Option<usize> {
    (index != ASHFX_NONE).then_some(index as usize)
}

/// The first of an optional array, as C's pointer to it.
pub(super) fn pointer<T, U>(values: Option<&[T]>) -> *const U {
    values.map_or(std::ptr::null(), |values| values.as_ptr().cast())
}

/// A shader's parameters as the array that the header declares. Another size does not compile.
pub(super) fn words<T: bytemuck::Pod, const N: usize>(params: T) -> [u32; N] {
    const { assert!(size_of::<T>() == 4 * N) };
    bytemuck::cast(params)
}
