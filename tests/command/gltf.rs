//! Builds glTF files, and draws them.

use ashfx::mesh::{Geometry, shapes};
use glam::{Vec2, Vec3, Vec4, vec3};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::run::{FRONT, Folder, Rendered};

/// The size of a [row](Gltf::row).
pub const ROW: Vec3 = vec3(2.0, 0.5, 1.0);

/// A glTF file in the making, with one primitive for each material.
pub struct Gltf {
    pub folder: Folder,
    buffer: Vec<u8>,
    pub lists: Value,
}

impl Gltf {
    pub fn new() -> Self {
        let lists = json!({ "accessors": [], "primitives": [], "materials": [],
                            "images": [], "samplers": [], "textures": [], "nodes": [{ "mesh": 0 }] });
        Self { folder: Folder::new(), buffer: Vec::new(), lists }
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.lists[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, values: impl Iterator<Item = T>) -> usize {
        let (start, values) = (self.buffer.len(), Vec::from_iter(values));
        self.buffer.extend(bytemuck::cast_slice(&values));
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][size_of::<T>() / 4 - 1];
        let accessor = json!({ "bufferView": 0, "byteOffset": start, "componentType": 5126,
                               "count": values.len(), "type": shape });
        self.push("accessors", accessor)
    }

    /// A row of texels.
    pub fn texture(&mut self, texels: &[[u8; 4]], sampler: Value) -> Value {
        let index = self.push("samplers", sampler);
        let (name, width) = (format!("{index}.png"), texels.len() as u32);
        let image = RgbaImage::from_raw(width, 1, texels.concat()).unwrap();
        image.save(self.folder.path(&name)).unwrap();
        self.push("images", json!({ "uri": name }));
        json!({ "index": self.push("textures", json!({ "source": index, "sampler": index })) })
    }

    /// Two texels that meet at a sharp border.
    pub fn halves(&mut self, left: [u8; 4], right: [u8; 4]) -> Value {
        self.texture(&[left, right], json!({ "magFilter": 9728 }))
    }

    /// Adds a shape with its vertices moved, and colors made from where they were.
    pub fn shape(
        &mut self,
        shape: &Geometry,
        place: impl Fn(Vec3) -> Vec3,
        color: impl Fn(Vec3) -> Vec4,
        material: Value,
    ) {
        let corners = || shape.triangles().as_flattened().iter().map(|&vertex| vertex as usize);
        let positions = || corners().map(|vertex| shape.positions()[vertex]);
        let uvs = corners().map(|vertex| shape.uvs().map_or(Vec2::ZERO, |uvs| uvs[vertex]));
        let attributes = json!({
            "POSITION": self.accessor(positions().map(place)),
            "COLOR_0": self.accessor(positions().map(color)),
            "TEXCOORD_0": self.accessor(uvs.clone()),
            "TEXCOORD_1": self.accessor(uvs.map(|uv| 1.0 - uv)),
        });
        let material = self.push("materials", material);
        self.push("primitives", json!({ "attributes": attributes, "material": material }));
    }

    pub fn plain(&mut self, shape: &Geometry, place: impl Fn(Vec3) -> Vec3, material: Value) {
        self.shape(shape, place, |_| Vec4::ONE, material);
    }

    /// Adds a quad that fills the row of the view around `y`, of four rows.
    pub fn row(&mut self, y: f32, material: Value) {
        self.plain(&shapes::quad(1), |at| at * ROW + Vec3::Y * y, material);
    }

    /// Adds an animation that scales some nodes by -1 along X.
    pub fn mirror_in_animation(&mut self, nodes: &[usize]) {
        let input = self.accessor([0_f32].into_iter());
        let output = self.accessor([vec3(-1.0, 1.0, 1.0)].into_iter());
        let channel = |node| json!({ "sampler": 0, "target": { "node": node, "path": "scale" } });
        self.lists["animations"] = json!([{
            "samplers": [{ "input": input, "output": output }],
            "channels": Vec::from_iter(nodes.iter().map(channel)),
        }]);
    }

    /// Draws it on black, with keys of the scene and of the object.
    pub fn render(&self, scene: &str, keys: &str) -> Rendered {
        let mut document = self.lists.clone();
        document["asset"] = json!({ "version": "2.0" });
        document["meshes"] = json!([{ "primitives": self.lists["primitives"] }]);
        document["bufferViews"] = json!([{ "buffer": 0, "byteLength": self.buffer.len() }]);
        document["buffers"] = json!([{ "uri": "m.bin", "byteLength": self.buffer.len() }]);
        self.folder.write("m.bin", &self.buffer);
        self.folder.write("m.gltf", document.to_string());
        let object = format!("[[object]]\nmesh = 'm.gltf'\n{keys}");
        self.folder.render(&format!("{FRONT}background = '#000000'\n{scene}{object}"), "")
    }
}
