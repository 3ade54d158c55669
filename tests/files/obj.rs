use ashfx::scene::{Model, ModelOptions};
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::folder::{Folder, areas};

pub const TEXTURED: &str = "\u{feff}mtllib my materials.mtl\r\nv 0 0 0 1 0 0\r\nv 1 0 0 # corner\r\n\
    v 1 1 0\r\nv 0 1 0\r\nvt 0 0\r\nvt 1 0.25\r\nvn 0 0 2\r\nusemtl red paint\r\nf 1/1/1 2/2/1 \\\r\n\
    3/2/1\r\nusemtl gone\r\nf -4 -2 -1\r\nusemtl lost\r\nf 1//1 2//1 3//1 4//1";

#[test]
fn textures_are_found_through_backslashes_spaces_and_options() {
    let folder = Folder::new();
    folder.image("my maps/red 1.png", [255, 0, 0, 255]);
    let materials = "newmtl red paint\nKd 1 0.5 0\nmap_Kd -s 1 1 1 -clamp on my maps\\red 1.png\n\
        newmtl lost\nmap_Kd C:\\art\\lost.png";
    folder.write("my materials.mtl", materials);
    let model = folder.load("model.OBJ", TEXTURED);

    let ranges: Vec<_> = model.parts.iter().map(|part| part.triangles.clone()).collect();
    assert_eq!(ranges, [0..1, 1..2, 2..4]);
    let red = model.parts[1].base_color.as_ref().unwrap();
    assert_eq!(red.image.as_ref().unwrap().as_raw(), &[255, 0, 0, 255]);
    assert!(red.color.abs_diff_eq(Vec4::new(1.0, 0.214, 0.0, 1.0), 1e-3));
    let [first, second, _] = model.geometry.triangles()[1].map(|vertex| vertex as usize);
    assert_eq!(model.geometry.uvs().unwrap()[second], Vec2::new(1.0, 0.75));
    assert_eq!(model.geometry.colors().unwrap()[first], Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert!(model.geometry.normals().iter().all(|&normal| normal == Vec3::Z));

    assert_eq!(model.warnings.len(), 2);
    assert!(model.warnings[0].contains("lost.png") && model.warnings[1].contains("`gone`"));
}

#[test]
fn a_missing_material_library_is_a_warning() {
    let model = Folder::new().load("model.obj", TEXTURED);
    assert_eq!(model.geometry.triangles().len(), 4);
    assert!(model.warnings.iter().any(|warning| warning.contains("my materials.mtl")));
}

#[test]
fn a_concave_prism_is_closed_whichever_corner_its_faces_start_at() {
    // An L, with further corners along two of its straight sides.
    let outline = [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3), (0, 2)];
    let n = outline.len();
    for start in 0..n {
        let mut text = String::new();
        for z in [1, 0] {
            text.extend(outline.map(|(x, y)| format!("v {x} {y} {z}\n")));
        }
        let top: Vec<usize> = (0..n).map(|i| (start + i) % n + 1).collect();
        let face = |corners: &[usize]| format!("f {corners:?}\n").replace(['[', ']', ','], "");
        text += &face(&top);
        text += &face(&top.iter().rev().map(|i| i + n).collect::<Vec<_>>());
        text.extend((1..=n).map(|i| face(&[i, i + n, i % n + 1 + n, i % n + 1])));

        let prism = Folder::new().load("prism.obj", text).geometry;
        assert_eq!(prism.triangles().len(), 2 * (n - 2) + 2 * n);
        assert_eq!(areas(&prism).map(Vec3::length).sum::<f32>(), 2.0 * 5.0 + 12.0);
        assert!(prism.is_outward(), "{start}");
    }
}

#[test]
fn a_bad_line_is_named() {
    let folder = Folder::new();
    let refusal = |line: &str| folder.refusal("bad.obj", format!("v 0 0 0\nv 1 0 0\n{line}"));
    assert!(refusal("f 1 2 9").contains("line 3: the face uses vertex `9`"));
    assert!(refusal("v 1 inf 0").contains("line 3: `inf` is not a finite number"));
    assert!(refusal("v 1 0").contains("line 3: a number is missing"));
    assert!(refusal("l 1 2").contains("no triangles"));
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";

/// A triangle with the material `a` of this library.
fn with_library(folder: &Folder, library: &str) -> Model {
    folder.write("m.mtl", library);
    folder.load("m.obj", format!("mtllib m.mtl\n{TRIANGLE}usemtl a\nf 1/1 2/2 3/3"))
}

#[test]
fn a_bad_uv_or_a_short_face_is_dropped_with_a_warning() {
    let text = format!("{TRIANGLE}vt nan nan\nvt 1 1\nf 1 2\nf 1/4 2/5 3/3\nl 1 2\nl 2 3");
    let model = Folder::new().load("m.obj", text);
    assert_eq!(model.geometry.uvs().unwrap(), [Vec2::Y, Vec2::X, Vec2::ZERO]);
    let has = |words: &str| model.warnings.iter().filter(|it| it.contains(words)).count();
    assert_eq!(["`vt`", "fewer than three corners", "lines"].map(has), [1; 3]);
}

#[test]
fn a_textures_scale_and_offset_move_the_uvs() {
    let folder = Folder::new();
    folder.image("t 1.png", [255; 4]);
    let model = with_library(&folder, "newmtl a\nmap_Kd -imfchan r -o 0.5 -0.25 -s 4 2 1 t 1.png");
    // V is counted from the top.
    let expected = [Vec2::new(0.5, 1.25), Vec2::new(4.5, 1.25), Vec2::new(0.5, -0.75)];
    assert_eq!((model.geometry.uvs().unwrap(), &model.warnings[..]), (&expected[..], &[][..]));
    let unmoved = Model::load(folder.write("other", "").with_file_name("m.obj")).unwrap();
    assert_eq!(unmoved.geometry.uvs().unwrap(), [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
}

#[test]
fn map_d_cuts_out_by_its_alpha_or_else_its_brightness() {
    let folder = Folder::new();
    folder.image("red.png", [255, 0, 0, 255]);
    folder.image("alpha.png", [255, 255, 255, 7]);
    let halves = image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap();
    halves.save(folder.write("gray.png", [])).unwrap();
    for (maps, pixels) in [
        ("map_Kd red.png\nmap_d gray.png", &[255, 0, 0, 0, 255, 0, 0, 255][..]),
        ("map_Kd red.png\nmap_d alpha.png", &[255, 0, 0, 7]),
        ("map_d alpha.png", &[255, 255, 255, 7]),
        ("map_Kd red.png\nmap_d red.png", &[255, 0, 0, 255]),
    ] {
        let model = with_library(&folder, &format!("newmtl a\n{maps}"));
        let material = model.parts[0].base_color.as_ref().unwrap();
        assert_eq!(material.image.as_ref().unwrap().as_raw(), pixels, "{maps}");
        assert_eq!(material.alpha_cutoff, Some(0.5));
    }
}

#[test]
fn a_diffuse_color_is_the_one_meant_or_a_warning() {
    let folder = Folder::new();
    let load = |library: &str| {
        let model = with_library(&folder, &format!("newmtl a\n{library}"));
        (model.parts[0].base_color.as_ref().unwrap().color, model.warnings.concat())
    };
    let (red, _) = load("Kd 0.8 0.1 0.1");
    for spelling in ["Kd 204 26 26", "Kd 0,8 0,1 0,1", "Kd 0.8, 0.1, 0.1", "Kd 204.0 25.5 25.5"] {
        let (color, warnings) = load(spelling);
        assert!(color.abs_diff_eq(red, 1e-3) && warnings.is_empty(), "{spelling}: {color}");
    }
    assert_eq!(load("Kd 1.2 1.2 1.2").0, Vec4::ONE);
    assert!(load("Kd 1 1 1\nnewmtl b\nKd 200 0 0").0.x < 0.01, "one scale for the file");
    assert!(load("Kd 0.5 0 0\nnewmtl b\nKd 200 0 0").1.contains("others to 255"));
    assert!(load("Kd spectral red.rfl").1.contains("is not a color"));
    assert!(load("d 0.5\nKe 0 0 0\nmap_Bump b.png").1.ends_with("without `map_Bump`"));
}

#[test]
fn vertex_colors_have_one_scale_and_may_be_zbrush_comments() {
    let reds = |text: &str| {
        let model = Folder::new().load("m.obj", format!("{text}\nf 1 2 3"));
        let colors = model.geometry.colors().unwrap().iter();
        colors
            .map(|color| ashfx::scene::schema::Color::from_linear(color.truncate()).0[0])
            .collect::<Vec<_>>()
    };
    assert_eq!(reds("v 0 0 0 1 1 1\nv 1 0 0 2 2 2\nv 0 1 0"), [1, 2, 255]);
    assert_eq!(reds("v 0 0 0 1.00001 1 1\nv 1 0 0 0.2 0 0\nv 0 1 0 0 0 0"), [255, 51, 0]);
    assert_eq!(reds(&format!("{TRIANGLE}#MRGB ff100000ff200000\n#MRGB 00300000")), [16, 32, 48]);
}

#[test]
fn names_in_a_legacy_code_page_stay_apart() {
    let folder = Folder::new();
    let [red, blue]: [&[u8]; 2] = [b"\xea\xf0\xe0\xf1", b"\xf1\xe8\xed\xe8"];
    folder.write("m.mtl", [b"newmtl ", red, b"\nKd 1 0 0\nnewmtl ", blue, b"\nKd 0 0 1"].concat());
    let faces = [b"usemtl ", red, b"\nf 1 2 3\nusemtl ", blue, b"\nf 1 3 2"].concat();
    let model = folder.load("m.obj", [b"mtllib m.mtl\n", TRIANGLE.as_bytes(), &faces].concat());
    let colors = model.parts.iter().map(|part| part.base_color.as_ref().unwrap().color.truncate());
    assert_eq!(colors.collect::<Vec<_>>(), [Vec3::X, Vec3::Z]);
}

#[test]
fn a_model_in_map_coordinates_is_centered_before_it_is_rounded() {
    let corners = ["500000.01 5400000.02 7", "500000.11 5400000.02 7", "500000.01 5400000.33 7"];
    let [obj, stl] =
        ["v", "vertex"].map(|word| corners.map(|it| format!("{word} {it}\n")).concat());
    let stl = format!("solid\nfacet normal 0 0 1\nouter loop\n{stl}endloop\nendfacet\nendsolid");
    let folder = Folder::new();
    for (name, text) in [("m.obj", obj + "f 1 2 3"), ("m.stl", stl)] {
        assert!(folder.load(name, &text).warnings[0].contains("`fit`"));
        let options = ModelOptions { centers: true, ..ModelOptions::default() };
        let model = Model::load_with(folder.write(name, text), &options).unwrap();
        let last = model.origin + model.geometry.positions()[2].as_dvec3();
        assert!(last.abs_diff_eq(DVec3::new(500000.01, 5400000.33, 7.0), 1e-6), "{last}");
        assert!(model.warnings.is_empty());
    }
}
