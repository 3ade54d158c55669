use ashfx::scene::{Model, ModelOptions};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use crate::folder::{Folder, areas};

/// A quantized unit square as a strip: 16-bit positions with a stride, 8-bit UVs and colors.
pub fn square() -> (Value, Vec<u8>) {
    let positions: [i16; 16] = [0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 100, 100, 0, 0];
    let mut buffer: Vec<u8> = positions.iter().flat_map(|x| x.to_le_bytes()).collect();
    buffer.extend([0, 0, 255, 0, 0, 255, 255, 255]);
    buffer.extend([255, 0, 51].repeat(4));
    let bytes = |offset: u32, shape: &str| {
        json!({ "bufferView": 1, "byteOffset": offset, "componentType": 5121, "normalized": true,
                "count": 4, "type": shape })
    };
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_texture_transform"],
        "scene": 1,
        "scenes": [{}, { "nodes": [0] }],
        "nodes": [{ "mesh": 0, "scale": [0.01, 0.01, 0.01] }],
        "meshes": [{ "primitives": [{
            "mode": 5, "material": 0,
            "attributes": { "POSITION": 0, "TEXCOORD_1": 1, "COLOR_0": 2 },
        }] }],
        "materials": [{ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": {
            "index": 0,
            "extensions": { "KHR_texture_transform": {
                "offset": [0.5, 0], "scale": [2, 3], "rotation": std::f64::consts::FRAC_PI_2,
                "texCoord": 1,
            } },
        } } }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "wrapT": 33071 }],
        "images": [{ "uri": "base%20color.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5122, "count": 4, "type": "VEC3" },
            bytes(0, "VEC2"),
            bytes(8, "VEC3"),
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 32, "byteStride": 8 },
            { "buffer": 0, "byteOffset": 32, "byteLength": 20 },
        ],
        "buffers": [{ "byteLength": 52 }],
    });
    (document, buffer)
}

pub fn glb((document, buffer): &(Value, Vec<u8>)) -> Vec<u8> {
    let mut text = document.to_string();
    text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
    let word = |value: usize| (value as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), text.as_bytes(), &word(buffer.len()), b"BIN\0", buffer].concat()
}

fn changed(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut square = square();
    change(&mut square.0);
    glb(&square)
}

fn load(change: impl FnOnce(&mut Value)) -> Model {
    Folder::new().load("square.glb", changed(change))
}

#[test]
fn quantized_attributes_transformed_uvs_and_escaped_uris_load() {
    let folder = Folder::new();
    folder.image("base color.png", [1, 2, 3, 4]);
    let (mut document, buffer) = square();
    folder.write("my buffer.bin", buffer);
    document["buffers"][0]["uri"] = "my%20buffer.bin".into();
    let text = format!("\u{feff}{document:#}").replace('\n', "\r\n");

    for model in [folder.load("square.GLB", glb(&square())), folder.load("square.gltf", text)] {
        let square = &model.geometry;
        assert_eq!(areas(square).collect::<Vec<_>>(), [Vec3::Z / 2.0; 2]);
        let corner =
            square.positions().iter().position(|&p| p == Vec3::new(1.0, 1.0, 0.0)).unwrap();
        assert!(square.uvs().unwrap()[corner].abs_diff_eq(Vec2::new(3.5, -2.0), 1e-5));
        assert_eq!(square.colors().unwrap()[corner], Vec4::new(1.0, 0.0, 0.2, 1.0));
        let material = model.parts[0].base_color.as_ref().unwrap();
        assert_eq!(material.image.as_ref().unwrap().as_raw(), &[1, 2, 3, 4]);
        assert_eq!(material.wrap[1], ash::vk::SamplerAddressMode::CLAMP_TO_EDGE);
        assert_eq!((material.alpha_cutoff, model.warnings.len()), (Some(0.5), 0));
    }
}

#[test]
fn a_missing_image_is_a_warning() {
    assert!(load(|_| {}).warnings[0].contains("base color.png"));
}

#[test]
fn instances_are_flattened_and_mirrored_ones_rewound() {
    let model = load(|document| {
        document["nodes"] = json!([
            { "children": [1, 2], "translation": [0, 0, 5] },
            { "mesh": 0 },
            { "mesh": 0, "scale": [-1, 1, 1] },
        ]);
    });
    assert_eq!(areas(&model.geometry).collect::<Vec<_>>(), [Vec3::Z * 5000.0; 4]);
    assert_eq!(model.geometry.bounds().min, Vec3::new(-100.0, 0.0, 5.0));
    assert_eq!(model.parts.len(), 1);

    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let copies = load(|document| document["nodes"][0]["extensions"] = instancing).geometry;
    assert_eq!((copies.triangles().len(), copies.bounds().max), (8, Vec3::new(2.0, 2.0, 0.0)));
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_default_morph_weights() {
    let model = load(|document| {
        document["nodes"] = json!([
            { "mesh": 0, "skin": 0, "translation": [9, 9, 9], "weights": [0.5] },
            { "translation": [0, 0, 2] },
        ]);
        document["skins"] = json!([{ "joints": [1] }]);
        let zeros = json!({ "componentType": 5121, "count": 4, "type": "VEC4" });
        document["accessors"].as_array_mut().unwrap().push(zeros);
        let primitive = &mut document["meshes"][0]["primitives"][0];
        primitive["attributes"] = json!({ "POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 2 });
        primitive["targets"] = json!([{ "POSITION": 0 }]);
    });
    assert_eq!(model.geometry.bounds().max, Vec3::new(150.0, 150.0, 2.0));
}

#[test]
fn an_inconsistent_file_is_refused_by_its_cause() {
    let folder = Folder::new();
    for (pointer, value, cause) in [
        ("/extensionsRequired/0", json!("ACME_mesh_folding"), "ACME_mesh_folding"),
        ("/asset/version", json!("1.0"), "version `1.0`"),
        ("/nodes/0", json!({ "children": [0] }), "cycle"),
        ("/nodes/0/mesh", json!("0"), "at line 1 column"),
        ("/nodes/0/mesh", json!(7), "there is no mesh 7"),
        ("/accessors/0/count", json!(4000), "run past buffer view 0"),
        ("/accessors/0/count", json!(u64::MAX), "triangle count"),
        ("/accessors/1/count", json!(3), "element 3 is past"),
        ("/accessors/0/bufferView", json!(5), "there is no buffer view 5"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "past the end of buffer 0"),
        ("/buffers/0", json!({ "uri": "absent.bin" }), "absent.bin"),
        ("/nodes/0/scale/0", json!(1e300), "not finite"),
    ] {
        let file = changed(|document| *document.pointer_mut(pointer).unwrap() = value);
        let message = folder.refusal("bad.glb", file);
        assert!(message.contains(cause), "{message}");
    }
    let whole = glb(&square());
    assert!(folder.refusal("cut.glb", &whole[..whole.len() - 1]).contains("truncated"));
}

#[test]
fn a_small_file_cannot_ask_for_work_without_end() {
    let lines = json!({ "mode": 1, "attributes": { "POSITION": 0 } });
    let file = changed(|document| {
        document["scenes"] = json!([]);
        document["nodes"] = vec![json!({ "mesh": 0 }); 20_000].into();
        document["meshes"][0]["primitives"] = vec![lines; 20_000].into();
    });
    assert!(Folder::new().refusal("busy.glb", file).contains("elements that its nodes use"));
}

#[test]
fn each_primitive_numbers_its_vertices_afresh() {
    let model = load(|document| {
        let accessors = document["accessors"].as_array_mut().unwrap();
        let three = json!({ "bufferView": 0, "componentType": 5122, "count": 3, "type": "VEC3" });
        accessors.push(three);
        let strip = json!({ "mode": 5, "attributes": { "POSITION": 0 } });
        let first = json!({ "attributes": { "POSITION": 3 } });
        document["meshes"][0]["primitives"] = json!([first, strip, first]);
    });
    assert_eq!(areas(&model.geometry).collect::<Vec<_>>(), [Vec3::Z / 2.0; 4]);
}

#[test]
fn webp_and_specular_glossiness_textures_load() {
    let folder = Folder::new();
    folder.image("wood.webp", [9, 8, 7, 255]);
    let file = changed(|document| {
        let names = ["EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"];
        document["extensionsRequired"] = json!(names);
        document["images"][0]["uri"] = "wood.webp".into();
        document["textures"][0] = json!({ "extensions": { names[0]: { "source": 0 } } });
        let diffuse = json!({ "diffuseFactor": [1, 0.5, 0, 1], "diffuseTexture": { "index": 0, "texCoord": 1 } });
        document["materials"][0] = json!({ "extensions": { names[1]: diffuse } });
    });
    let model = folder.load("m.glb", file);
    let material = model.parts[0].base_color.as_ref().unwrap();
    assert_eq!(material.image.as_ref().unwrap().as_raw(), &[9, 8, 7, 255]);
    assert_eq!(material.color, Vec4::new(1.0, 0.5, 0.0, 1.0));
    assert!(model.geometry.uvs().is_some() && model.warnings.is_empty());
}

#[test]
fn one_warning_names_all_that_is_left_out() {
    let model = load(|document| {
        let names = ["KHR_lights_punctual", "KHR_materials_transmission", "KHR_texture_basisu"];
        document["extensionsRequired"] = json!(names);
        document["extensionsUsed"] = json!([names[0], names[1], names[2], "ACME_notes"]);
        document["textures"][0] = json!({ "extensions": { names[2]: { "source": 0 } } });
    });
    let [warning] = &model.warnings[..] else { panic!("{:?}", model.warnings) };
    for name in ["KHR_lights_punctual", "transmission", "KTX2", "ACME_notes"] {
        assert_eq!(warning.matches(name).count(), 1, "{warning}");
    }
}

#[test]
fn a_hidden_node_is_counted_and_takes_no_room() {
    let unseen = json!({ "KHR_node_visibility": { "visible": false } });
    for (key, value) in
        [("scale", json!([0, 0, 0])), ("scale", json!([0, 5, 0])), ("extensions", unseen)]
    {
        let model = load(|document| {
            document["scenes"] = json!([]);
            let parent = json!({ "children": [2], "translation": [40, 0, 0], key: value });
            document["nodes"] = json!([parent, { "mesh": 0 }, { "mesh": 0 }]);
        });
        assert_eq!(model.geometry.bounds().size(), Vec3::new(100.0, 100.0, 0.0));
        assert_eq!(
            areas(&model.geometry).map(|area| area.z).collect::<Vec<_>>(),
            [5000.0, 5000.0, 0.0, 0.0]
        );
    }
}

#[test]
fn a_node_in_map_coordinates_keeps_its_shape() {
    let file = changed(|document| document["nodes"][0]["translation"] = json!([5e5, 0, 5400000.3]));
    let (folder, options) = (Folder::new(), ModelOptions { centers: true, ..Default::default() });
    let model = Model::load_with(folder.write("far.glb", file), &options).unwrap();
    let corner = model.origin + model.geometry.bounds().min.as_dvec3();
    assert!(corner.abs_diff_eq(glam::DVec3::new(5e5, 0.0, 5400000.3), 1e-6), "{corner}");
}

#[test]
fn whole_numbers_may_have_a_decimal_point() {
    let model = load(|document| {
        document["accessors"][0]["count"] = json!(4.0);
        document["nodes"][0]["mesh"] = json!(0.0);
    });
    assert_eq!(model.geometry.to_desc(), load(|_| {}).geometry.to_desc());
}

#[test]
fn gltf_1_is_named_with_its_remedy() {
    let text = r#"{ "asset": { "version": "1.0" }, "scene": "main", "nodes": { "a": {} } }"#;
    let mut binary = glb(&square());
    binary[4] = 1;
    for (name, file) in [("old.gltf", text.into()), ("old.glb", binary)] {
        let message = Folder::new().refusal(name, file);
        assert!(message.contains("version `1.0`") && message.contains("as glTF 2.0"), "{message}");
    }
}
