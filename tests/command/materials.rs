//! glTF's core material, and what MTL has of it, against the arithmetic of the specification.

use ashfx::mesh::shapes;
use ashfx::scene::schema::Color;
use glam::{Vec3, Vec4, vec3};
use serde_json::{Value, json};

use crate::gltf::{Gltf, ROW};
use crate::run::{FRONT, Folder, Rendered};

const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const UNLIT: &str = "material = 'unlit'\n";
/// Ambient light of 1 from all around, and no other.
const FURNACE: &str = "light.intensity = 0
ambient = { sky = '#ffffff', horizon = '#ffffff', ground = '#ffffff' }\n";

const ROWS: [f32; 4] = [0.75, 0.25, -0.25, -0.75];

/// A rough dielectric of one linear color, and further properties.
fn matte(color: [f32; 4], mut more: Value) -> Value {
    more["pbrMetallicRoughness"]["baseColorFactor"] = json!(color);
    if more["pbrMetallicRoughness"]["metallicFactor"].is_null() {
        more["pbrMetallicRoughness"]["metallicFactor"] = json!(0);
    }
    more
}

#[track_caller]
fn assert_shows(drawn: &Rendered, [x, y]: [f32; 2], linear: impl Into<Vec3>) {
    let (found, expected) = (drawn.at(x, y), Color::from_linear(linear.into()).0);
    let is_near = (0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 3);
    assert!(is_near, "({x}, {y}) is {found:?}, not {expected:?}");
}

#[test]
fn alpha_is_ignored_masked_or_blended_as_its_mode_says() {
    let mut file = Gltf::new();
    let image = file.halves([255, 255, 255, 102], [255; 4]);
    for (y, mode) in ROWS.into_iter().zip(["OPAQUE", "MASK", "BLEND"]) {
        let more =
            json!({ "alphaMode": mode, "pbrMetallicRoughness": { "baseColorTexture": image } });
        file.row(y, matte([1.0, 0.0, 0.0, 0.75], more));
    }
    let faint = |mode| matte([1.0, 0.0, 0.0, 0.3], json!({ "alphaMode": mode }));
    for (x, mode) in [(-0.5, "MASK"), (0.5, "BLEND")] {
        file.plain(&shapes::quad(1), |at| at * 0.5 + vec3(x, ROWS[3], 0.0), faint(mode));
    }
    let wall = "[[object]]\nmesh = 'quad'\nscale = 2\nposition = [0, 0, -1]\ncolor = '#0000ff'\n";
    let drawn = file.render("", &format!("{UNLIT}{wall}{UNLIT}"));
    for (y, alphas) in ROWS.into_iter().zip([[1.0, 1.0], [0.0, 1.0], [0.3, 0.75], [0.0, 0.3]]) {
        for (x, alpha) in [-0.5, 0.5].into_iter().zip(alphas) {
            assert_shows(&drawn, [x, y], Vec3::Z.lerp(Vec3::X, alpha));
        }
    }
}

#[test]
fn vertex_alpha_counts_in_masks_blends_and_shadows() {
    let mut file = Gltf::new();
    for (y, mode) in ROWS.into_iter().zip(["OPAQUE", "MASK", "BLEND"]) {
        let (place, ramp) = (|at| at * ROW + Vec3::Y * y, |at: Vec3| Vec3::ONE.extend(at.x + 0.5));
        file.shape(&shapes::quad(1), place, ramp, matte([1.0; 4], json!({ "alphaMode": mode })));
    }
    let drawn = file.render("", UNLIT);
    for (y, alphas) in ROWS.into_iter().zip([[1.0, 1.0], [0.0, 1.0], [0.254, 0.754]]) {
        assert_shows(&drawn, [-0.5, y], [alphas[0]; 3]);
        assert_shows(&drawn, [0.5, y], [alphas[1]; 3]);
    }

    // The light throws the masked row's shadow a whole unit down, below all the rows.
    let light = "light.direction = [0, -1, -1]\nambient.intensity = 0\n";
    let drawn = file.render(light, "[[object]]\nmesh = 'quad'\nscale = 2\nposition = [0, 0, -1]");
    assert!(drawn.at(-0.5, -0.75)[0] > 100 && drawn.at(0.5, -0.75) == BLACK);
}

#[test]
fn a_material_shows_only_its_front_unless_it_or_the_scene_says_otherwise() {
    let mut file = Gltf::new();
    let (red, blue) = ([1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]);
    let turned = |y: f32| move |at: Vec3| at * ROW * vec3(-1.0, 1.0, 1.0) + Vec3::Y * y;
    file.plain(&shapes::quad(1), turned(ROWS[0]), matte(red, json!({})));
    file.plain(&shapes::quad(1), turned(ROWS[1]), matte(red, json!({ "doubleSided": true })));
    file.row(ROWS[2], matte(blue, json!({})));
    file.plain(&shapes::quad(1), turned(ROWS[2]), matte(red, json!({})));
    let glass = matte([1.0, 0.0, 0.0, 0.5], json!({ "alphaMode": "BLEND" }));
    file.plain(&shapes::quad(1), turned(ROWS[3]), glass);
    let rows = |keys: &str| {
        let drawn = file.render("", &format!("{UNLIT}{keys}"));
        ROWS.map(|y| drawn.at(0.0, y))
    };
    assert_eq!(rows(""), [BLACK, RED, BLUE, BLACK]);
    assert_eq!(rows("scale = [-1, 1, 1]"), [BLACK, RED, BLUE, BLACK]);
    assert_eq!(rows("rotation = [0, 180, 0]")[..3], [RED; 3]);
    assert_eq!(rows("color = '#00ff00'"), [GREEN; 4]);
    for mirror in [1.0, -1.0] {
        let keys = format!(
            "scale = [{}, 1, 1]\noutline = {{ width = 4, color = '#00ff00' }}",
            mirror / 2.0
        );
        let drawn = file.render("", &keys);
        assert_eq!(ROWS.map(|y| drawn.at(0.53, y)), [BLACK, GREEN, GREEN, BLACK]);
    }
    assert_eq!(rows("back_color = '#00ff00'")[..2], [GREEN; 2]);
}

#[test]
fn an_inverted_hull_is_an_outline_and_a_cut_opens_only_the_solid_within() {
    let mut file = Gltf::new();
    file.plain(&shapes::cube(), |at| at, matte([1.0, 0.0, 0.0, 1.0], json!({})));
    file.plain(&shapes::cube(), |at| at * -1.1, matte([0.0, 0.0, 1.0, 1.0], json!({})));
    for cut in ["", "cut.planes = [{ point = [0, 0, 0], normal = [-1, 0, -1] }]"] {
        let drawn = file.render("", &format!("{UNLIT}{cut}"));
        assert_eq!([-0.6, -0.53, -0.3, 0.3].map(|x| drawn.at(x, 0.0)), [BLACK, BLUE, RED, RED]);
    }
}

#[test]
fn emissive_light_adds_to_the_surface_whatever_the_lights() {
    let mut file = Gltf::new();
    let image = file.halves([255, 0, 0, 255], [0, 188, 0, 255]);
    let black = [0.0, 0.0, 0.0, 1.0];
    file.row(
        ROWS[0],
        matte(black, json!({ "emissiveFactor": [1, 0.5, 1], "emissiveTexture": image })),
    );
    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    let glow = json!({ "emissiveFactor": [0, 0, 0.1], "extensions": strength });
    file.row(ROWS[1], matte([0.5, 0.0, 0.0, 1.0], glow));
    let unlit = json!({ "extensions": { "KHR_materials_unlit": {} } });
    file.row(ROWS[2], matte([0.0, 0.5, 0.0, 1.0], unlit));
    for (keys, light) in [("", 0.0), (UNLIT, 1.0)] {
        let drawn = file.render("light.intensity = 0\nambient.intensity = 0\n", keys);
        assert_shows(&drawn, [-0.5, ROWS[0]], Vec3::X);
        assert_shows(&drawn, [0.5, ROWS[0]], Vec3::Y * 0.25);
        assert_shows(&drawn, [0.0, ROWS[1]], [0.5 * light, 0.0, 0.4]);
        assert_shows(&drawn, [0.0, ROWS[2]], [0.0, 0.5, 0.0]);
    }
}

#[test]
fn a_files_own_tangents_follow_mirrors_poses_atlases_and_slices() {
    let mut file = Gltf::new();
    // 0.6 along the tangent on the left, and 0.6 along the bitangent on the right.
    let image = file.halves([204, 128, 230, 255], [128, 204, 230, 255]);
    for y in &ROWS[..2] {
        file.row(*y, matte([1.0; 4], json!({ "normalTexture": image })));
    }
    // Against the UVs, the first row's tangent points down and its bitangent left. The second row has none.
    let [normals, tangents] =
        [Vec4::Z, Vec4::new(0.0, -1.0, 0.0, -1.0)].map(|it| [it; 6].into_iter());
    let (normals, tangents) = (file.accessor(normals.map(Vec4::truncate)), file.accessor(tangents));
    file.lists["primitives"][0]["attributes"]["NORMAL"] = normals.into();
    file.lists["primitives"][0]["attributes"]["TANGENT"] = tangents.into();
    file.mirror_in_animation(&[0]);

    let to_light = vec3(2.0, 1.0, 2.0) / 3.0;
    let light = "light = { direction = [-2, -1, -2], intensity = 0.5, shadows = false }
ambient.intensity = 0\n";
    let slice = "slice = { planes = [{ point = [0, 0, 0], normal = [1, 0, 0] }], apart = 0.1 }";
    for (mirror, keys) in [
        (1.0, "ink = { resolution = 64 }".into()),
        (-1.0, "scale = [-1, 1, 1]".into()),
        (-1.0, "animation = 0".into()),
        (1.0, format!("animation = 0\nscale = [-1, 1, 1]\n{slice}")),
    ] {
        let drawn = file.render(light, &keys);
        for ([x, y], [across, up]) in [
            ([-0.5, ROWS[0]], [0.0, -0.6]),
            ([0.5, ROWS[0]], [-0.6, 0.0]),
            ([-0.5, ROWS[1]], [0.6, 0.0]),
        ] {
            let normal = vec3(mirror * across, up, 0.8);
            assert_shows(&drawn, [mirror * x, y], [0.5 * normal.dot(to_light); 3]);
        }
    }
}

#[test]
fn a_normal_map_tilts_the_same_way_through_mirrored_uvs_objects_and_sides() {
    let mut file = Gltf::new();
    // 0.6 along U on the left, and 0.6 toward the image's top on the right.
    let mut image = file.halves([204, 128, 230, 255], [128, 204, 230, 255]);
    let material =
        |image: &Value| matte([1.0; 4], json!({ "normalTexture": image, "doubleSided": true }));
    file.row(ROWS[0], material(&image));
    let turned = |at| at * ROW * vec3(-1.0, 1.0, 1.0) + Vec3::Y * ROWS[1];
    file.plain(&shapes::quad(1), turned, material(&image));
    image["scale"] = json!(0);
    file.row(ROWS[2], material(&image));

    let to_light = vec3(2.0, 1.0, 2.0) / 3.0;
    let light = "light = { direction = [-2, -1, -2], intensity = 0.5, shadows = false }
ambient.intensity = 0\n";
    for mirror in [1.0, -1.0] {
        let drawn = file.render(light, &format!("scale = [{mirror}, 1, 1]"));
        // Seen from behind, the whole normal is reversed.
        for ([x, y], [across, up]) in [
            ([-0.5, ROWS[0]], [0.6, 0.0]),
            ([0.5, ROWS[0]], [0.0, 0.6]),
            ([0.5, ROWS[1]], [0.6, 0.0]),
            ([-0.5, ROWS[1]], [0.0, -0.6]),
        ] {
            let normal = vec3(mirror * across, up, 0.8);
            assert_shows(&drawn, [mirror * x, y], [0.5 * normal.dot(to_light); 3]);
        }
        assert_shows(&drawn, [0.5, ROWS[2]], [0.5 * to_light.z; 3]);
    }
}

#[test]
fn occlusion_dims_only_the_ambient_light_and_has_its_own_uv_transform() {
    let mut file = Gltf::new();
    let mut image = file.halves([51, 0, 0, 255], [255, 0, 0, 255]);
    file.row(ROWS[0], matte([1.0; 4], json!({ "occlusionTexture": image })));
    image["strength"] = json!(0.5);
    image["extensions"] = json!({ "KHR_texture_transform": { "offset": [0.5, 0] } });
    let white = json!({ "baseColorTexture": file.halves([255; 4], [255; 4]) });
    let both = json!({ "occlusionTexture": image, "pbrMetallicRoughness": white });
    file.row(ROWS[1], matte([1.0; 4], both));
    let drawn = file.render(FURNACE, "");
    for (y, shares) in ROWS.into_iter().zip([[0.2, 1.0], [1.0, 0.6]]) {
        assert_shows(&drawn, [-0.5, y], [shares[0]; 3]);
        assert_shows(&drawn, [0.5, y], [shares[1]; 3]);
    }
    let drawn = file.render("ambient.intensity = 0\n", "");
    assert!(drawn.at(-0.5, ROWS[0]) == drawn.at(0.5, ROWS[0]) && drawn.at(0.5, ROWS[0]) != BLACK);
}

#[test]
fn a_map_on_the_second_uvs_stays_in_place_under_an_atlas_and_on_pieces() {
    let mut file = Gltf::new();
    let mut image = file.halves([51, 0, 0, 255], [255, 0, 0, 255]);
    let white = json!({ "baseColorTexture": file.halves([255; 4], [255; 4]) });
    file.row(ROWS[0], matte([1.0; 4], json!({ "occlusionTexture": image })));
    image["texCoord"] = json!(1);
    file.row(
        ROWS[1],
        matte([1.0; 4], json!({ "occlusionTexture": image, "pbrMetallicRoughness": white })),
    );
    for keys in
        ["", "ink.resolution = 64", "slice.planes = [{ point = [0.2, 0, 0], normal = [1, 0, 0] }]"]
    {
        let drawn = file.render(FURNACE, keys);
        for (y, shares) in ROWS.into_iter().zip([[0.2, 1.0], [1.0, 0.2]]) {
            assert_shows(&drawn, [-0.5, y], [shares[0]; 3]);
            assert_shows(&drawn, [0.5, y], [shares[1]; 3]);
        }
    }
}

#[test]
fn a_metal_mirrors_the_ambient_light_in_its_color_and_scatters_none() {
    let metal = |color, roughness: f32| {
        let values = json!({ "metallicFactor": 1, "roughnessFactor": roughness });
        matte(color, json!({ "pbrMetallicRoughness": values }))
    };
    let mut file = Gltf::new();
    let gold = [0.9, 0.6, 0.2, 1.0];
    file.row(ROWS[0], metal(gold, 0.0));
    file.row(ROWS[1], metal([1.0; 4], 1.0));
    let mut mapped = metal([1.0; 4], 1.0);
    mapped["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
        file.halves([0, 0, 255, 255], [0, 255, 0, 255]);
    file.row(ROWS[2], mapped);
    let drawn = file.render(FURNACE, "");
    assert_shows(&drawn, [0.0, ROWS[0]], Vec4::from(gold).truncate());
    assert_shows(&drawn, [0.0, ROWS[1]], Vec3::ONE);

    // A light from the side misses the eye in a mirror, but not in a rough metal or a dielectric.
    let light = "light = { direction = [-1, 0, -1], intensity = 1 }\nambient.intensity = 0\n";
    let drawn = file.render(light, "");
    assert!(drawn.at(0.0, ROWS[0])[0] < 16 && drawn.at(-0.5, ROWS[2])[0] < 16);
    assert!(drawn.at(0.0, ROWS[1])[0] > 128);
    assert_shows(&drawn, [0.5, ROWS[2]], [0.5_f32.sqrt(); 3]);
    let rough = file.render(light, "roughness = 1");
    assert_eq!(rough.at(-0.5, ROWS[2]), drawn.at(0.0, ROWS[1]));

    // Tipped back by 45 degrees, a mirror shows what is straight above.
    let sky = "light.intensity = 0\nambient = { sky = '#ff0000', horizon = '#000000', ground = '#0000ff' }\n";
    let [red, _, blue] = file.render(sky, "rotation = [-45, 0, 0]").at(0.0, 0.5);
    assert!(red > 240 && blue < 160, "{red} {blue}");
}

#[test]
fn a_sampler_filters_as_the_file_says() {
    let mut file = Gltf::new();
    let (dark, light) = ([0, 0, 0, 255], [255; 4]);
    // Three of each four texels are dark, and a pixel spans eight.
    let fine = [dark, dark, light, dark].repeat(256);
    let images = [
        file.texture(&[dark, light], json!({ "magFilter": 9728 })),
        file.texture(&[dark, light], json!({ "magFilter": 9729 })),
        file.texture(&fine, json!({ "minFilter": 9728 })),
        file.texture(&fine, json!({ "minFilter": 9987 })),
    ];
    for (y, image) in ROWS.into_iter().zip(images) {
        file.row(y, json!({ "pbrMetallicRoughness": { "baseColorTexture": image } }));
    }
    let drawn = file.render("", UNLIT);
    for (y, level) in ROWS.into_iter().zip([1.0, 0.758, 0.0, 0.25]) {
        assert_shows(&drawn, [0.25, y], [level; 3]);
    }
}

#[test]
fn ink_hides_glow_metal_and_occlusion_and_is_opaque_on_glass() {
    let mut file = Gltf::new();
    file.row(ROWS[0], matte([0.5; 4], json!({})));
    let dark = file.halves([0, 0, 0, 255], [0, 0, 0, 255]);
    let glow = json!({ "emissiveFactor": [0, 1, 0], "occlusionTexture": dark });
    file.row(ROWS[1], matte([0.5; 4], glow));
    let tilted = file.halves([255, 128, 128, 255], [255, 128, 128, 255]);
    file.row(ROWS[2], json!({ "normalTexture": tilted }));
    file.row(ROWS[3], matte([0.3; 4], json!({ "alphaMode": "BLEND" })));
    let splat = "{ at = [0, 0, 0], inner = 5, outer = 6, color = '#ff0000' }";
    let drawn =
        file.render("", &format!("ink = {{ mottling = 0, relief = 0, splats = [{splat}] }}"));
    let inked = Color(drawn.at(0.0, ROWS[0])).linear();
    assert!(inked.x > 0.3 && inked.y < 0.05, "{inked}");
    ROWS.into_iter().for_each(|y| assert_shows(&drawn, [0.0, y], inked));
}

#[test]
fn a_clear_model_has_no_cap() {
    let mut file = Gltf::new();
    file.plain(
        &shapes::cube(),
        |at| at,
        matte([1.0, 1.0, 1.0, 0.0], json!({ "alphaMode": "BLEND" })),
    );
    let cut = "cut = { axis = 'z', invert = true, cap = '#ff0000' }";
    assert_eq!(file.render("", cut).area(BLACK), 4.0);
}

#[test]
fn an_mtl_material_blends_by_d_or_tr_and_glows_by_ke() {
    let folder = Folder::new();
    folder.write("m.obj", "mtllib m.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3");
    let scene = format!("{FRONT}background = '#0000ff'\n[[object]]\nmesh = 'm.obj'\n{UNLIT}");
    for (statements, expected) in [
        ("d 0.3", [0.3, 0.0, 0.7]),
        ("Tr 0.3", [0.7, 0.0, 0.3]),
        ("d 1\nTr 0.5\nKe 0 1 0", [1.0, 1.0, 0.0]),
    ] {
        folder.write("m.mtl", format!("newmtl a\nKd 1 0 0\n{statements}"));
        assert_shows(&folder.render(&scene, ""), [0.0, 0.0], expected);
    }
}
