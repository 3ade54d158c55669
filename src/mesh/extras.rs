//! The attributes that only some materials read: a second set of UVs, and tangents.

use std::iter::Sum;
use std::ops::Mul;
use std::sync::OnceLock;

use glam::{Vec2, Vec4};

use super::Geometry;
use super::geometry::check_attribute;
use crate::{Error, Result};

/// The host sets them on a base mesh. A mesh derived from that, such as a piece, interpolates them on first use.
#[derive(Default)]
pub(super) struct Extras {
    second_uvs: OnceLock<Vec<Vec2>>,
    tangents: OnceLock<Vec<Vec4>>,
}

impl Geometry {
    /// Gives a mesh that was just made a second set of UVs, as occlusion maps often use: one for each of
    /// its [`positions`](Geometry::positions). The meshes of its atlases and its pieces have them too.
    ///
    /// # Errors
    /// If the list has the wrong length or a value that is not finite, or the mesh has been cloned.
    pub fn with_second_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self> {
        check_attribute("second UV", Some(&uvs), self.positions().len(), Vec2::is_finite)?;
        self.extras_to_set("second UVs")?.second_uvs = uvs.into();
        Ok(self)
    }

    /// Gives a mesh that was just made the tangents that its normal map was baked for, one for each of its
    /// [`positions`](Geometry::positions). As in glTF, the bitangent is `normal.cross(tangent.xyz) * tangent.w`.
    /// Where they are zero, tangents follow the UVs, as on a mesh that has none.
    ///
    /// They follow any pose, and the meshes of its atlases and its pieces have them too.
    ///
    /// # Errors
    /// As for [`Geometry::with_second_uvs`].
    pub fn with_tangents(mut self, tangents: Vec<Vec4>) -> Result<Self> {
        check_attribute("tangent", Some(&tangents), self.positions().len(), Vec4::is_finite)?;
        self.extras_to_set("tangents")?.tangents = tangents.into();
        Ok(self)
    }

    /// The second set of texture coordinates. See [`Geometry::with_second_uvs`].
    pub fn second_uvs(&self) -> Option<&[Vec2]> {
        self.extra(|extras| &extras.second_uvs)
    }

    /// The tangent of each vertex. See [`Geometry::with_tangents`].
    pub fn tangents(&self) -> Option<&[Vec4]> {
        self.extra(|extras| &extras.tangents)
    }

    pub(super) fn has_extras(&self) -> bool {
        self.base().second_uvs().is_some() || self.base().tangents().is_some()
    }

    fn extras_to_set(&mut self, name: &str) -> Result<&mut Extras> {
        let refusal = || Error::Invalid(format!("only a mesh that was just made takes {name}"));
        self.extras_mut().ok_or_else(refusal)
    }

    fn extra<T: Copy + Mul<f32, Output = T> + Sum>(
        &self,
        field: impl Fn(&Extras) -> &OnceLock<Vec<T>>,
    ) -> Option<&[T]> {
        let given = field(self.base().extras()).get()?;
        let blend =
            |vertex| self.terms(vertex).map(|(it, weight)| given[it as usize] * weight).sum();
        let all = || (0..self.positions().len() as u32).map(blend).collect();
        Some(field(self.extras()).get_or_init(all))
    }
}
