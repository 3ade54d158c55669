//! Puts another model in an object's place, and arranges the object's keys to suit its shape.

mod effects;
mod placement;
mod samples;

use std::sync::Arc;

use super::schema::{Mesh, Object};
use super::{Model, Scene};
use crate::Result;
use crate::error::ensure;
use crate::mesh::Geometry;
use samples::PlacedMesh;

impl Scene {
    /// Gives the object at `index` another mesh, as [`Object::swap_mesh`] does. `former` is the mesh that it has.
    ///
    /// If the object has a [`replacement`](Object::replacement) table, `load` is asked for the new
    /// model. That is then sized and placed as the table says, and the object's cutter, splats and
    /// strokes move onto it.
    ///
    /// # Errors
    /// If there is no such object, or `load` fails, or a key that this needs is unusable. The scene
    /// then stays as it was.
    pub fn replace_mesh(
        &mut self,
        index: usize,
        former: &Geometry,
        mesh: Mesh,
        load: impl FnOnce(&Object) -> Result<Arc<Model>>,
    ) -> Result<()> {
        ensure!(index < self.object.len(), "there is no object {index}");
        let before = &self.object[index];
        let mut keys = before.clone();
        keys.swap_mesh(former.bounds(), mesh);
        if let Some(table) = before.replacement {
            table.check()?;
            let model = load(&keys)?;
            // A mesh with no area has nothing to fit, and keeps the former one's size.
            if let (Some(former), Some(mut new)) =
                (PlacedMesh::new(before, former), PlacedMesh::new(&keys, &model.geometry))
            {
                placement::place((self, index), &table, &former, &mut new)?;
                keys = effects::retarget(&self.camera, &former, &new)?;
            }
        }
        self.object[index] = keys;
        Ok(())
    }
}
