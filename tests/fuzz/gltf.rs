//! glTF files: plain, animated, and compressed with Draco or meshopt.

use std::rc::Rc;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::engine::{Effort, Input, search};
use crate::models::Folder;
use crate::mutate;

searches! { animated: 600, draco: 200, meshopt: 200 }

#[derive(Clone)]
struct Glb {
    document: Value,
    buffer: Vec<u8>,
    /// The undamaged document, from which mutations copy values.
    donor: Rc<Value>,
    /// The seed of a change to the file's bytes, made after it is put together.
    damage: Option<u64>,
}

impl Input for Glb {
    fn mutate(&mut self, random: &mut Rng) {
        match random.u8(..20) {
            0 => self.damage = Some(random.u64(..)),
            1..10 => mutate::in_place(&mut self.buffer, random),
            _ => mutate::tree(&mut self.document, &self.donor, random),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let (mut text, buffer) = (self.document.to_string(), &self.buffer);
        text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
        let word = |value: usize| (value as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
        let mut bytes =
            [header.as_flattened(), text.as_bytes(), &word(buffer.len()), b"BIN\0", buffer]
                .concat();
        self.damage.inspect(|&seed| mutate::bytes(&mut bytes, &mut Rng::with_seed(seed)));
        bytes
    }
}

/// A tetrahedron with a skin, morph targets, instances, sparse and quantized data, and every map.
fn showcase() -> Glb {
    let (mut buffer, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |shape: &str, component: u32, count: usize, bytes: &[u8]| {
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        buffer.extend(bytes);
        accessors.push(json!({ "bufferView": accessors.len(), "byteOffset": 0, "type": shape,
                               "componentType": component, "count": count, "normalized": shape == "VEC2" }));
        accessors.len() - 1
    };
    let indices = add("SCALAR", 5121, 12, &[0, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2]);
    let joints = add("VEC4", 5121, 4, &[0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0]);
    let uvs = add("VEC2", 5123, 4, &[0, 0, 0, 0, 255, 255, 0, 0, 0, 0, 255, 255, 9, 9, 9, 9]);
    let mut floats =
        |shape, count, values: &[f32]| add(shape, 5126, count, bytemuck::cast_slice(values));
    let points = floats("VEC3", 4, &[0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1.]);
    let normals = floats("VEC3", 4, &[-0.6, -0.8, 0., 1., 0., 0., 0., 1., 0., 0., 0., 1.]);
    let weights = floats("VEC4", 4, &[0.75, 0.25, 0.0, 0.0].repeat(4));
    let binds = floats("MAT4", 2, &glam::Mat4::IDENTITY.to_cols_array().repeat(2));
    let times = floats("SCALAR", 2, &[1.0, 3.0]);
    let turns = floats("VEC4", 2, &[0., 0., 0., 1., 0.6, 0., 0., 0.8]);
    let sizes = floats("VEC3", 2, &[1., 1., 1., 2., 0.5, 3.]);
    let spline = floats("VEC3", 6, &[0.5, 1.0, -2.0].repeat(6));
    let amounts = floats("SCALAR", 4, &[0.0, 1.0, 0.5, 0.25]);
    views[points]["byteStride"] = json!(12);
    accessors.push(json!({ "type": "VEC3", "componentType": 5126, "count": 4, "sparse": {
        "count": 2, "indices": { "bufferView": indices, "componentType": 5121 },
        "values": { "bufferView": sizes, "byteOffset": 0 },
    } }));
    let sparse = accessors.len() - 1;

    let plain = json!({ "POSITION": points, "NORMAL": normals, "TEXCOORD_0": uvs, "TEXCOORD_1": uvs,
                        "COLOR_0": weights, "TANGENT": weights });
    let mut skinned = plain.clone();
    for set in 0..2 {
        skinned[format!("JOINTS_{set}")] = json!(joints);
        skinned[format!("WEIGHTS_{set}")] = json!(weights);
    }
    let moved = json!({ "offset": [0.5, 0], "scale": [2, 3], "rotation": 1.5, "texCoord": 1 });
    let map = json!({ "index": 0, "texCoord": 0, "scale": 0.5, "strength": 0.5,
                      "extensions": { "KHR_texture_transform": moved } });
    let tracks = [
        (1, "rotation", "LINEAR", turns),
        (2, "translation", "CUBICSPLINE", spline),
        (3, "scale", "STEP", sizes),
        (0, "weights", "LINEAR", amounts),
    ];
    let instances =
        json!({ "attributes": { "TRANSLATION": sizes, "ROTATION": turns, "SCALE": sizes } });
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_texture_transform"],
        "scene": 0,
        "scenes": [{ "nodes": [0, 1, 3] }],
        "nodes": [
            { "mesh": 0, "skin": 0, "weights": [0.1, 0.2] },
            { "children": [2], "rotation": [0, 0.6, 0, 0.8] },
            { "translation": [0, 1.5, 0] },
            { "mesh": 1, "scale": [1, -1.5, 1], "children": [4] },
            { "mesh": 1, "matrix": glam::Mat4::from_rotation_x(1.0).to_cols_array(), "extensions": {
                "EXT_mesh_gpu_instancing": instances, "KHR_node_visibility": { "visible": true },
            } },
        ],
        "meshes": [
            { "weights": [0, 0.5], "primitives": [{
                "attributes": skinned, "indices": indices, "material": 0, "mode": 4,
                "targets": [{ "POSITION": sparse }, { "POSITION": normals, "NORMAL": points }],
            }] },
            { "primitives": [
                { "attributes": plain, "material": 1, "mode": 5 },
                { "attributes": { "POSITION": points }, "indices": indices, "mode": 6 },
            ] },
        ],
        "skins": [{ "joints": [1, 2], "inverseBindMatrices": binds }],
        "animations": [{
            "name": "Go",
            "samplers": tracks.map(|(_, _, how, output)| json!({ "input": times, "output": output, "interpolation": how })),
            "channels": Vec::from_iter(tracks.iter().enumerate().map(|(index, (node, path, ..))| {
                json!({ "sampler": index, "target": { "node": node, "path": path } })
            })),
        }],
        "materials": [
            { "alphaMode": "MASK", "alphaCutoff": 0.4, "doubleSided": true, "emissiveFactor": [0.1, 0, 0],
              "normalTexture": map, "occlusionTexture": map, "emissiveTexture": { "index": 0 },
              "pbrMetallicRoughness": { "baseColorTexture": map, "baseColorFactor": [1, 0.5, 1, 0.9],
                  "metallicFactor": 0.5, "roughnessFactor": 0.5, "metallicRoughnessTexture": { "index": 1 } },
              "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 2.5 } } },
            { "alphaMode": "BLEND", "extensions": { "KHR_materials_unlit": {},
              "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 1, 0.5, 0.5],
                  "diffuseTexture": { "index": 1 }, "specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 0.5 } } },
        ],
        "textures": [{ "source": 0, "sampler": 0 }, { "extensions": { "EXT_texture_webp": { "source": 1 } } }],
        "samplers": [{ "wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9987 }],
        "images": [{ "uri": "a.png" }, { "uri": "b%20c.png" }, { "bufferView": 0 }, { "uri": "data:image/png;base64,AAAA" }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": buffer.len() }],
    });
    Glb { donor: Rc::new(document.clone()), document, buffer, damage: None }
}

/// Takes a .glb file apart.
fn split(file: &[u8]) -> Glb {
    let end = 20 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&file[20..end]).unwrap();
    Glb { donor: Rc::new(document.clone()), document, buffer: file[end + 8..].into(), damage: None }
}

fn search_from(name: &str, effort: Effort, good: Vec<Glb>) {
    let folder = Folder::new();
    search(name, effort, good, |file| folder.check(name, &file.bytes()));
}

fn animated(effort: Effort) {
    search_from("animated.glb", effort, vec![showcase()]);
}

fn draco(effort: Effort) {
    let files: [&[u8]; _] = [
        include_bytes!("../files/compressed/draco-edgebreaker.glb"),
        include_bytes!("../files/compressed/draco-sequential.glb"),
    ];
    search_from("draco.glb", effort, files.map(split).into());
}

fn meshopt(effort: Effort) {
    let files: [&[u8]; _] = [
        include_bytes!("../files/compressed/meshopt-ext.glb"),
        include_bytes!("../files/compressed/meshopt-khr.glb"),
        include_bytes!("../files/compressed/meshopt-instances.glb"),
    ];
    search_from("meshopt.glb", effort, files.map(split).into());
}

#[test]
fn any_integer_in_a_file_may_be_wrong() {
    let (folder, good) = (Folder::new(), showcase());
    let model = ashfx::scene::Model::load(folder.write("model.glb", &good.bytes())).unwrap();
    assert_eq!(model.animations.len(), 1, "{:?}", model.warnings);
    for pointer in mutate::pointers(&good.document) {
        let is_integer = good.document.pointer(&pointer).is_some_and(Value::is_u64);
        for wrong in [0, 3, 1 << 23, u64::MAX / 8 + 1, u64::MAX].into_iter().filter(|_| is_integer)
        {
            let mut file = good.clone();
            *file.document.pointer_mut(&pointer).unwrap() = json!(wrong);
            _ = folder.check("model.glb", &file.bytes());
        }
    }
}
