//! A mesh in one pose of an animation.
//!
//! [`vertices`] moves single vertices. [`clusters`] bounds groups of triangles from the joints alone,
//! so that [`search`] skins only what a query comes close to.

mod clusters;
mod mirroring;
mod search;
mod slice;
mod vertices;

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat4, Vec3};

use super::rig::is_in_range;
use super::{Bounds, Geometry, MAX_COORDINATE};
use crate::error::ensure;
use crate::{Error, Result};
pub(super) use clusters::Clusters;
use mirroring::Mirrored;

/// A mesh in one pose, in its own space. It is immutable, and clones share their data.
///
/// Making one only checks and keeps its arguments. A query then skins only the triangles that it comes
/// near. Once the queries have cost as much as skinning everything, the whole mesh is skinned and kept.
#[derive(Clone)]
pub struct Pose(Arc<Shared>);

struct Shared {
    geometry: Geometry,
    deformation: Deformation,
    positions: OnceLock<Arc<[Vec3]>>,
    normals: OnceLock<Arc<[Vec3]>>,
    loose_bounds: OnceLock<Bounds>,
    bounds: OnceLock<Bounds>,
    mirrored: OnceLock<Mirrored>,
    /// What queries have cost so far, in vertices skinned.
    spent: AtomicUsize,
    /// A loose box for each cluster near the root, from the joints alone.
    upper_boxes: OnceLock<Vec<Bounds>>,
    /// The exact box of every cluster, once the whole mesh is skinned.
    boxes: OnceLock<Vec<Bounds>>,
}

/// What happens to the vertices of the base mesh.
#[derive(Clone)]
pub(crate) enum Deformation {
    Skinned(Skinning),
    Given {
        positions: Arc<[Vec3]>,
        normals: Option<Arc<[Vec3]>>,
        /// For each vertex, whether it was mirrored on its way there. Positions alone do not tell.
        mirrored: Option<Arc<[bool]>>,
    },
}

#[derive(Clone)]
pub(crate) struct Skinning {
    pub joints: Arc<[Affine3A]>,
    pub morph_weights: Arc<[f32]>,
    /// Whether any of the weights is not zero.
    pub is_morphed: bool,
}

impl Pose {
    /// The pose of a [rigged](Geometry::rigged) mesh. Each of `joints` is affine, and takes a point of
    /// the mesh at rest to its place in the object's space: a joint's transform times its inverse bind
    /// matrix.
    ///
    /// # Errors
    /// If there is not one matrix for each joint and one weight for each morph target, or a number is
    /// not finite or is past [`MAX_COORDINATE`].
    pub fn skinned(geometry: &Geometry, joints: &[Mat4], morph_weights: &[f32]) -> Result<Self> {
        let (given, count) = (joints.len(), geometry.joint_count());
        ensure!(given == count, "the pose has {given} matrices for {count} joints");
        let (given, count) = (morph_weights.len(), geometry.target_count());
        ensure!(given == count, "the pose has {given} weights for {count} morph targets");
        for (joint, matrix) in joints.iter().enumerate() {
            ensure!(matrix.is_finite(), "the matrix of joint {joint} is not finite");
            ensure!(
                (0..4).all(|column| is_in_range(matrix.col(column).truncate())),
                "the matrix of joint {joint} is past the limit of {MAX_COORDINATE:e}"
            );
        }
        for (target, weight) in morph_weights.iter().enumerate() {
            ensure!(weight.is_finite(), "the weight of morph target {target} is not finite");
            ensure!(
                weight.abs() <= MAX_COORDINATE,
                "the weight of morph target {target} is past the limit of {MAX_COORDINATE:e}"
            );
        }
        let skinning = Skinning {
            joints: joints.iter().map(|&matrix| Affine3A::from_mat4(matrix)).collect(),
            morph_weights: morph_weights.into(),
            is_morphed: morph_weights.iter().any(|&weight| weight != 0.0),
        };
        Ok(Self::new(geometry, Deformation::Skinned(skinning)))
    }

    /// A pose that the host has computed itself, of any mesh. `positions` has one entry for each vertex
    /// that the mesh's [`base`](Geometry::base) was made from. Without `normals`, they come from the triangles.
    ///
    /// # Errors
    /// If a list has the wrong length, or a number is not finite or is past [`MAX_COORDINATE`].
    pub fn deformed(
        geometry: &Geometry,
        positions: Arc<[Vec3]>,
        normals: Option<Arc<[Vec3]>>,
    ) -> Result<Self> {
        let positions = for_base(geometry, "position", positions)?;
        let normals = normals.map(|normals| for_base(geometry, "normal", normals)).transpose()?;
        Ok(Self::new(geometry, Deformation::Given { positions, normals, mirrored: None }))
    }

    /// A [deformed](Pose::deformed) pose in which the host's deformation [mirrors](Pose::mirrors) some vertices, which
    /// their positions cannot tell. `mirrored` says so for each of those positions.
    ///
    /// # Errors
    /// If the list has the wrong length, or the pose is from joints, which tell by themselves.
    pub fn with_mirrored(&self, mirrored: Arc<[bool]>) -> Result<Self> {
        let Deformation::Given { positions, normals, .. } = self.deformation().clone() else {
            return Err(Error::Invalid(
                "a pose from joints finds its mirrored vertices itself".into(),
            ));
        };
        let mirrored = Some(with_copies(self.geometry(), "mirror flag", mirrored)?);
        Ok(Self::new(self.geometry(), Deformation::Given { positions, normals, mirrored }))
    }

    fn new(geometry: &Geometry, deformation: Deformation) -> Self {
        Self(Arc::new(Shared {
            geometry: geometry.clone(),
            deformation,
            positions: OnceLock::new(),
            normals: OnceLock::new(),
            loose_bounds: OnceLock::new(),
            bounds: OnceLock::new(),
            mirrored: OnceLock::new(),
            spent: AtomicUsize::new(0),
            upper_boxes: OnceLock::new(),
            boxes: OnceLock::new(),
        }))
    }

    /// The same pose of another mesh with the same [`base`](Geometry::base), such as that of an ink, or
    /// a piece. Each point of its surface goes exactly where it goes on this one.
    ///
    /// # Errors
    /// If the meshes have different bases.
    pub fn on(&self, geometry: &Geometry) -> Result<Self> {
        if geometry == self.geometry() {
            return Ok(self.clone());
        }
        ensure!(geometry.base() == self.geometry().base(), "the pose is that of another mesh");
        Ok(Self::new(geometry, self.0.deformation.clone()))
    }

    /// The mesh at rest.
    pub fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    /// Whether both come from one call of a constructor, whichever meshes they are [`on`](Pose::on).
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        use Deformation::{Given, Skinned};
        self.geometry().base() == other.geometry().base()
            && match (self.deformation(), other.deformation()) {
                (Skinned(a), Skinned(b)) => Arc::ptr_eq(&a.joints, &b.joints),
                (
                    Given { positions: a, normals: m, mirrored: x },
                    Given { positions: b, normals: n, mirrored: y },
                ) => Arc::ptr_eq(a, b) && address(m) == address(n) && address(x) == address(y),
                _ => false,
            }
    }

    pub(crate) fn deformation(&self) -> &Deformation {
        &self.0.deformation
    }
}

/// Checks an attribute, and gives it a value for each copy that the base made along its creases.
fn for_base(geometry: &Geometry, name: &str, values: Arc<[Vec3]>) -> Result<Arc<[Vec3]>> {
    let values = with_copies(geometry, name, values)?;
    if let Some(vertex) = values.iter().position(|&value| !is_in_range(value)) {
        let fault = match values[vertex].is_finite() {
            true => format!("past the limit of {MAX_COORDINATE:e}"),
            false => "not finite".into(),
        };
        return Err(Error::Invalid(format!("the posed {name} of vertex {vertex} is {fault}")));
    }
    Ok(values)
}

/// Extends a list for the vertices that a base was made from to the copies of them that its normals needed.
fn with_copies<T: Copy>(geometry: &Geometry, name: &str, values: Arc<[T]>) -> Result<Arc<[T]>> {
    let (all, copied) = (geometry.base().positions().len(), geometry.base().copied());
    let (given, count) = (values.len(), all - copied.len());
    ensure!(given == count || given == all, "the pose has {given} {name}s for {count} vertices");
    if given == all {
        return Ok(values);
    }
    Ok(values.iter().copied().chain(copied.iter().map(|&vertex| values[vertex as usize])).collect())
}

fn address<T>(list: &Option<Arc<[T]>>) -> Option<*const [T]> {
    list.as_ref().map(Arc::as_ptr)
}

/// Poses are equal if they are of one mesh, and come from one call of a constructor.
impl PartialEq for Pose {
    fn eq(&self, other: &Self) -> bool {
        self.geometry() == other.geometry() && self.is_same_as(other)
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pose").field("geometry", self.geometry()).finish_non_exhaustive()
    }
}
