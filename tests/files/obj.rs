use glam::{Vec2, Vec3, Vec4};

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
    assert!(refusal("f 1 2").contains("line 3: a face needs at least three corners"));
    assert!(refusal("v 1 inf 0").contains("line 3: `inf` is not a finite number"));
    assert!(refusal("v 1 0").contains("line 3: a number is missing"));
    assert!(refusal("l 1 2").contains("no triangles"));
}
