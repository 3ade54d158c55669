//! A scratch folder of files for one test.

use std::path::PathBuf;

use ashfx::mesh::Geometry;
use ashfx::scene::{Model, ModelOptions};
use glam::Vec3;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Writes a PNG of one pixel.
    pub fn image(&self, name: &str, pixel: [u8; 4]) {
        image::RgbaImage::from_pixel(1, 1, pixel.into()).save(self.write(name, [])).unwrap();
    }

    pub fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> Model {
        Model::load_with(self.write(name, contents), &ModelOptions::default()).unwrap()
    }

    /// The message for a model that must be refused, which must name its file.
    pub fn refusal(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let message = Model::load(self.write(name, contents)).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
        message
    }
}

/// Each triangle's normal, as long as its area.
pub fn areas(geometry: &Geometry) -> impl Iterator<Item = Vec3> {
    let corners = geometry.triangles().iter().map(|&triangle| geometry.corners(triangle));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0)
}
