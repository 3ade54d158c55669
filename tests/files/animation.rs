use std::f32::consts::FRAC_PI_2;

use ashfx::mesh::Ray;
use ashfx::scene::schema::{Mesh, Object, Playing, Primitive};
use ashfx::scene::{Model, ModelOptions};
use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::gltf::glb;

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::ZERO];

/// A glTF file of one triangle, to add to.
struct File(Value, Vec<u8>);

impl File {
    fn new(nodes: Value) -> Self {
        let document = json!({
            "asset": { "version": "2.0" }, "nodes": nodes, "accessors": [], "bufferViews": [],
            "buffers": [{}], "animations": [{ "name": "Go", "channels": [], "samplers": [] }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        });
        let mut file = Self(document, Vec::new());
        file.floats("VEC3", bytemuck::cast_slice(&CORNERS));
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.0.pointer_mut(list).unwrap().as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width = [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].into_iter().find(|it| it.0 == shape);
        let view = json!({ "byteOffset": self.1.len(), "byteLength": 4 * numbers.len() });
        self.1.extend_from_slice(bytemuck::cast_slice(numbers));
        let (view, count) =
            (self.push("/bufferViews", view), numbers.len() / width.map_or(1, |it| it.1));
        self.push(
            "/accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape }),
        )
    }

    fn attribute(&mut self, name: &str, shape: &str, numbers: &[f32]) {
        self.0["meshes"][0]["primitives"][0]["attributes"][name] =
            self.floats(shape, numbers).into();
    }

    /// Its keys are at 1 and 3 seconds.
    fn track(&mut self, node: usize, path: &str, interpolation: &str, values: &[f32]) {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", &[1.0, 3.0]), self.floats(shape, values));
        let keys = json!({ "input": input, "output": output, "interpolation": interpolation });
        let sampler = self.push("/animations/0/samplers", keys);
        let channel = json!({ "sampler": sampler, "target": { "node": node, "path": path } });
        self.push("/animations/0/channels", channel);
    }

    /// It also checks that the animations change nothing about the mesh at rest.
    fn load(&self) -> Model {
        let mut still = self.0.clone();
        still["animations"] = json!([]);
        let [model, still] = [self.0.clone(), still].map(|document| {
            let folder = Folder::new();
            let path = folder.write("model.glb", glb(&(document, self.1.clone())));
            Model::load_with(path, &ModelOptions { centers: true, ..Default::default() }).unwrap()
        });
        assert_eq!(model.geometry.to_desc(), still.geometry.to_desc());
        model
    }
}

#[track_caller]
fn assert_at(model: &Model, time: f64, triangle: u32, expected: [Vec3; 3]) {
    let corners = model.animations[0].pose(&model.geometry, time).unwrap().corners(triangle);
    let is_close = corners.iter().zip(expected).all(|(a, b)| a.distance(b) < 1e-4);
    assert!(is_close, "at {time} s the corners are {corners:?}, not {expected:?}");
}

#[test]
fn step_linear_and_cubic_keys_move_a_node_and_loop() {
    let line = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    // Before and after each value are its tangents. The outer two have no effect.
    let spline = [[9.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [8.0, 0.0, 0.0], [9.0; 3]];
    let cubic = 2.0 * 0.140625 * 4.0 + 0.15625 * 8.0 + 2.0 * -0.046875 * -2.0;
    for (interpolation, values, x) in [
        ("STEP", &line[..], 0.0),
        ("LINEAR", &line, 2.0),
        ("CUBICSPLINE", spline.as_flattened(), cubic),
    ] {
        let mut file = File::new(json!([{ "mesh": 0, "translation": [0, 5, 0] }]));
        file.track(0, "translation", interpolation, values);
        let model = file.load();
        assert_eq!((model.animations[0].name(), model.animations[0].duration()), (Some("Go"), 3.0));
        assert_at(&model, 0.5, 0, CORNERS);
        for time in [1.5, 3_000_001.5, -1.5] {
            assert_at(&model, time, 0, CORNERS.map(|corner| corner + Vec3::X * x));
        }
    }
}

#[test]
fn a_turn_takes_the_short_way_at_an_even_pace_and_carries_the_children() {
    let mut file = File::new(json!([
        { "children": [1], "scale": [2, 2, 2] },
        { "mesh": 0, "translation": [0, 0, 1], "scale": [-1, 3, 1] },
        { "mesh": 0 },
    ]));
    let ends = [Quat::IDENTITY, -Quat::from_rotation_y(FRAC_PI_2)];
    file.track(0, "rotation", "LINEAR", bytemuck::cast_slice(&ends));
    let model = file.load();
    let turn = Quat::from_rotation_y(FRAC_PI_2 / 4.0);
    let [a, b, c] = CORNERS.map(|corner| turn * (corner * vec3(-1.0, 3.0, 1.0) + Vec3::Z) * 2.0);
    assert_at(&model, 1.5, 0, CORNERS);
    assert_at(&model, 1.5, 1, [a, c, b]);
}

#[test]
fn a_skin_plays_whether_or_not_it_rests_as_it_was_bound() {
    for rest_angle in [0.0, 1.0] {
        let rest = Quat::from_rotation_z(rest_angle).to_array();
        let mut file = File::new(json!([
            { "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
            { "children": [2], "translation": [0, 0, 2] },
            { "translation": [0, 1, 0], "rotation": rest },
        ]));
        let binds = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)];
        let binds = file.floats("MAT4", bytemuck::cast_slice(&binds));
        file.0["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
        let weights = [0.5, 1.0, 0.25];
        file.attribute("JOINTS_0", "VEC4", &[0.0, 1.0, 0.0, 0.0].repeat(3));
        file.attribute(
            "WEIGHTS_0",
            "VEC4",
            weights.map(|it| [1.0 - it, it, 0.0, 0.0]).as_flattened(),
        );
        let turn = Quat::from_rotation_x(0.8);
        file.track(2, "rotation", "STEP", bytemuck::cast_slice(&[turn; 2]));
        let model = file.load();
        let bent = |k: usize| CORNERS[k].lerp(turn * (CORNERS[k] - Vec3::Y) + Vec3::Y, weights[k]);
        assert_at(&model, 2.0, 0, [0, 1, 2].map(|k| bent(k) + 2.0 * Vec3::Z));
        let pose = model.animations[0].pose(&model.geometry, 2.0).unwrap();
        let tip = model.geometry.triangles()[0][1] as usize;
        assert!(pose.normals()[tip].distance(turn * Vec3::Z) < 1e-4);
    }
}

#[test]
fn morph_weights_replace_those_at_rest_for_their_own_node_alone() {
    let mut file = File::new(json!([{ "mesh": 0, "scale": [2, 2, 2] }, { "mesh": 0 }]));
    let targets = [Vec3::Z, Vec3::X]
        .map(|by| json!({ "POSITION": file.floats("VEC3", bytemuck::cast_slice(&[by; 3])) }));
    file.0["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    file.0["meshes"][0]["weights"] = json!([0.5, 0.0]);
    file.track(0, "weights", "LINEAR", &[0.0, 1.0, 2.0, 0.0]);
    let model = file.load();
    assert_at(&model, 2.0, 0, CORNERS.map(|corner| (corner + vec3(0.5, 0.0, 1.0)) * 2.0));
    assert_at(&model, 2.0, 1, CORNERS.map(|corner| corner + Vec3::Z * 0.5));
}

#[test]
fn a_node_that_is_hidden_at_rest_grows_to_its_true_shape() {
    for size in [0.0, 1e-6] {
        let hidden = json!({ "mesh": 0, "translation": [3, 3, 3], "scale": [size, size, size] });
        let mut file = File::new(json!([{ "mesh": 0 }, hidden]));
        file.track(1, "scale", "LINEAR", &[0.0, 0.0, 0.0, 2.0, 2.0, 2.0]);
        let model = file.load();
        assert_at(&model, 2.0, 1, CORNERS.map(|corner| corner + 3.0));
        let pose = model.animations[0].pose(&model.geometry, 2.0).unwrap();
        assert!(pose.normals().iter().all(|normal| normal.distance(Vec3::Z) < 1e-4));
    }
}

#[test]
fn a_centered_model_moves_about_its_new_middle() {
    let mut file =
        File::new(json!([{ "children": [1], "translation": [5e5, 0, 54e5] }, { "mesh": 0 }]));
    file.track(1, "translation", "STEP", &[0.0, 0.0, 0.25].repeat(2));
    assert_at(&file.load(), 2.0, 0, CORNERS.map(|corner| corner + vec3(-0.5, -0.5, 0.25)));
}

#[test]
fn a_damaged_animation_is_a_warning_and_moves_nothing() {
    for (node, interpolation, values, words) in [
        (0, "LINEAR", &[1.0; 3][..], "3 numbers for 2 keys"),
        (0, "CUBICSPLINE", &[1.0; 6], "6 numbers for 2 keys"),
        (0, "BOUNCY", &[1.0; 6], "`BOUNCY` is unknown"),
        (0, "LINEAR", &[f32::NAN; 6], "not finite"),
        (5, "LINEAR", &[1.0; 6], "no node 5"),
    ] {
        let mut file = File::new(json!([{ "mesh": 0 }]));
        file.track(node, "translation", interpolation, values);
        let model = file.load();
        assert!(model.warnings[0].contains(words), "{:?}", model.warnings);
        assert_at(&model, 2.0, 0, CORNERS);
    }
}

#[test]
fn a_triangle_keeps_its_front_however_a_node_or_a_joint_mirrors_it() {
    let scales =
        [(1.0, -1.0), (-1.0, 1.0), (-1.0, -2.0), (0.0, -1.0), (-0.001, -1.0), (-0.001, 1.0)];
    for (at_rest, posed) in scales {
        for is_skinned in [false, true] {
            let mut file = File::new(json!([{ "scale": [at_rest, 1, 1] }, {}, { "mesh": 0 }]));
            if is_skinned {
                // The skin's first joint does not mirror.
                file.0["nodes"][2]["skin"] = json!(0);
                file.0["skins"] = json!([{ "joints": [1, 0] }]);
                file.attribute("JOINTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
                file.attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
            } else {
                file.0["nodes"][0]["children"] = json!([2]);
            }
            file.track(0, "scale", "LINEAR", &[posed, 1.0, 1.0].repeat(2));
            let model = file.load();
            let pose = model.animations[0].pose(&model.geometry, 2.0).unwrap();
            let ray = Ray { origin: vec3(0.2 * posed, 0.2, 1.0), direction: Vec3::NEG_Z };
            let hit = pose.pick(Mat4::IDENTITY, ray).unwrap();
            assert!(hit.front && hit.normal == Vec3::Z, "{at_rest} to {posed}: {hit:?}");
            assert!(model.warnings.is_empty(), "{:?}", model.warnings);
        }
    }
}

#[test]
fn the_figure_is_closed_and_its_animations_are_found_by_name_or_index() {
    let keys = Object { mesh: Mesh::Primitive(Primitive::Figure), ..Object::default() };
    let figure = keys.load_model().unwrap();
    assert!(figure.geometry.is_closed());
    assert_eq!(Playing::Name("Wave".into()).index_in(&figure), Ok(Some(1)));
    assert_eq!(Playing::First(true).index_in(&figure), Ok(Some(0)));
    let message = Playing::Index(2).index_in(&figure).unwrap_err().to_string();
    assert!(message.ends_with("no animation 2; the mesh has 0 \"Run\", 1 \"Wave\""), "{message}");
    let cube = Model::from(ashfx::mesh::shapes::cube());
    assert_eq!(Playing::First(true).index_in(&cube), Ok(None));
    assert!(Playing::Index(0).index_in(&cube).is_err());
}
