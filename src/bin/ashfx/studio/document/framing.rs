//! Whose camera shows a document: the scene's, which may orbit, or the user's.

use ashfx::scene::schema::{Camera, Orbit};

use super::Document;

#[derive(Default)]
pub struct Framing {
    /// Where the camera is held. With none, it moves as the scene says.
    held: Option<Camera>,
    /// Whether the user has chosen the view. Painting holds the camera too, but chooses nothing.
    is_chosen: bool,
}

impl Document {
    pub fn camera(&self) -> Camera {
        let own = self.draft.camera;
        match self.framing.held {
            Some(Camera { eye, target, height, .. }) => {
                Camera { eye, target, height: own.height.map(|own| height.unwrap_or(own)), ..own }
            }
            None => own.orbited(&self.draft.orbit, self.time),
        }
    }

    /// Stops the camera where it is.
    pub fn hold_camera(&mut self) -> &mut Camera {
        self.has_changed = true;
        self.framing.held.insert(self.camera())
    }

    /// The camera, for the user to move.
    pub fn camera_mut(&mut self) -> &mut Camera {
        self.framing.is_chosen = true;
        self.hold_camera()
    }

    /// Gives the camera back to the scene.
    pub fn release_camera(&mut self) {
        (self.framing, self.has_changed) = (Framing::default(), true);
    }

    /// Sets the scene's camera and orbit. A view that the user has chosen stays, unless the camera is
    /// put somewhere else, and a new orbit goes on from it.
    pub fn set_camera(&mut self, camera: Camera, orbit: Orbit) {
        let before = self.draft.camera;
        if (camera.eye, camera.target) != (before.eye, before.target) {
            self.release_camera();
        } else if let Some(held) =
            self.framing.held.as_mut().filter(|_| camera.height != before.height)
        {
            held.height = camera.height;
        }
        self.draft.camera = camera;
        if orbit != self.draft.orbit {
            if self.framing.is_chosen {
                self.draft.camera = unorbited(self.camera(), orbit, self.time);
            }
            (self.draft.orbit, self.framing.held) = (orbit, None);
        }
    }

    /// The camera for a file that opens at `time`. If the user has chosen a view, it opens on that.
    pub(super) fn camera_to_save(&self, time: f64) -> Camera {
        match self.framing.is_chosen && self.framing.held.is_some() {
            true => unorbited(self.camera(), self.draft.orbit, time),
            false => self.draft.camera,
        }
    }
}

/// The camera that an orbit brings to `view` at `time`.
fn unorbited(view: Camera, orbit: Orbit, time: f64) -> Camera {
    view.orbited(&Orbit { speed: -orbit.speed, swing: -orbit.swing, ..orbit }, time)
}
