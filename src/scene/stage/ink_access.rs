//! Painting, scoring and saving one object's ink, whether that is its own or a part of the level.

use super::Stage;
use crate::Result;
use crate::canvas::{Canvas, Saving};
use crate::ink::{Level, Score, Splat};
use crate::scene::Scene;

impl Stage {
    /// The level, unless no object is in it. Its members are all the objects, though only those in the
    /// level take ink.
    pub fn level(&self) -> Option<&Level> {
        self.level.as_ref().filter(|_| self.scene.has_level()).map(|level| &level.ink)
    }

    /// Whether [`Stage::edit`] to `scene` keeps the level's ink. If not, the level is painted afresh by
    /// the scene's splats and sprays; [`Stage::save_ink`] and [`Stage::load_ink`] carry an object's over.
    pub fn keeps_level(&self, scene: &Scene) -> bool {
        let mut objects = self.objects.iter().zip(self.scene.object.iter().zip(&scene.object));
        self.level.as_ref().is_some_and(|level| level.survives_edit(&self.scene, scene))
            && objects
                .all(|(stage_object, (old, new))| stage_object.survives_edit([old, new], scene))
    }

    /// Throws a splat at every object that takes ink, where it is now.
    ///
    /// # Errors
    /// As for [`Ink::splat`](crate::ink::Ink::splat).
    pub fn splat(&mut self, splat: &Splat) -> Result<()> {
        self.splat_level(splat)?;
        (0..self.objects.len()).try_for_each(|object| match self.objects[object].inked {
            Some(_) => self.splat_object(object, splat),
            None => Ok(()),
        })
    }

    /// Throws a splat at the objects of the level. If it is blocked, every object stops it.
    ///
    /// # Errors
    /// As for [`Level::splat`].
    pub fn splat_level(&mut self, splat: &Splat) -> Result<()> {
        self.level.as_mut().map_or(Ok(()), |level| level.ink.splat(splat))
    }

    /// Throws a splat at the object with this index, where it is now, as if it stood alone.
    ///
    /// # Errors
    /// As for [`Ink::splat`](crate::ink::Ink::splat).
    pub fn splat_object(&mut self, object: usize, splat: &Splat) -> Result<()> {
        if let Some((level, id)) = self.member_mut(object) {
            return level.splat_member(id, splat);
        }
        let Some(stage_object) = self.objects.get_mut(object) else { return Ok(()) };
        let world_from_object = stage_object.object().world_from_object;
        stage_object.ink_mut().map_or(Ok(()), |ink| ink.splat(world_from_object, splat))
    }

    /// The score of an object's ink, if it has any.
    pub fn ink_score(&self, object: usize) -> Option<Score> {
        let object = self.object(object)?;
        object.ink.map(|ink| ink.score()).or(object.member.map(|member| member.score()))
    }

    /// Starts to save an object's ink, if it has any.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn save_ink(&mut self, object: usize) -> Result<Option<Saving>> {
        match self.member_mut(object) {
            Some((level, id)) => level.save_member(id).map(Some),
            None => self.own_ink(object).map(Canvas::save).transpose(),
        }
    }

    /// Replaces an object's ink, if it has any, by what [`Stage::save_ink`] gave.
    ///
    /// # Errors
    /// As for [`Canvas::load`].
    pub fn load_ink(&mut self, object: usize, bytes: &[u8]) -> Result<()> {
        match self.member_mut(object) {
            Some((level, id)) => level.load_member(id, bytes),
            None => self.own_ink(object).map_or(Ok(()), |ink| ink.load(bytes)),
        }
    }

    /// Makes an object bare.
    pub fn reset_ink(&mut self, object: usize) {
        match self.member_mut(object) {
            Some((level, id)) => level.reset_member(id),
            None => self.own_ink(object).into_iter().for_each(Canvas::reset),
        }
    }

    fn own_ink(&mut self, object: usize) -> Option<&mut crate::ink::Ink> {
        self.objects.get_mut(object)?.ink_mut()
    }

    fn member_mut(&mut self, object: usize) -> Option<(&mut Level, u64)> {
        let level = self.level.as_mut().filter(|level| level.member(object).is_some())?;
        let id = level.id(object);
        Some((&mut level.ink, id))
    }
}
