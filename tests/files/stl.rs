use ashfx::mesh::shapes;

use crate::folder::Folder;

/// A cube, under a header that begins as an ASCII file does.
pub fn binary() -> Vec<u8> {
    let cube = shapes::cube();
    let mut bytes = format!("{:80}", "solid cube").into_bytes();
    bytes.extend(12u32.to_le_bytes());
    for &triangle in cube.triangles() {
        bytes.extend([0; 12]);
        let coordinates = cube.corners(triangle).map(|corner| corner.to_array());
        bytes.extend(coordinates.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

pub const ASCII: &str = "\u{feff}  solid vertex loop\r\nfacet normal nan nan nan\r\n outer   loop\r\n\
    \tvertex 0 0 0\r\n vertex +1.0E+00 0 0\r\n\r\n vertex 0\t1. 0\r\n endloop\r\nendfacet\r\nendsolid\r\n\
    SOLID\nFACET NORMAL 0 0 1 OUTER LOOP VERTEX 0 0 1 VERTEX 1 0 1 VERTEX 0 1 1 ENDLOOP ENDFACET\n\
    ENDSOLID second";

#[test]
fn an_ascii_file_gives_every_solid_however_it_is_spaced() {
    let model = Folder::new().load("two parts é.STL", ASCII);
    assert_eq!(model.geometry.triangles().len(), 2);
    assert_eq!(model.geometry.bounds().max, glam::Vec3::ONE);
}

#[test]
fn a_binary_file_may_begin_with_solid_and_end_with_padding() {
    for padding in [0, 7] {
        let cube = Folder::new().load("cube.stl", [binary(), vec![0; padding]].concat()).geometry;
        assert_eq!((cube.triangles().len(), cube.positions().len()), (12, 24));
        assert!(cube.is_outward());
    }
}

#[test]
fn a_binary_file_may_leave_its_count_at_zero() {
    let folder = Folder::new();
    let mut bytes = binary();
    bytes[80] = 0;
    let cube = folder.load("cube.stl", &bytes);
    assert!(cube.geometry.is_outward() && cube.warnings.is_empty());
    assert!(folder.refusal("cut.stl", &bytes[..400]).contains("truncated"));

    bytes[80] = 10;
    let most = folder.load("cube.stl", &bytes);
    assert!(most.geometry.triangles().len() == 10 && most.warnings[0].contains("left out"));
}

#[test]
fn a_file_that_ends_after_a_whole_facet_needs_no_endsolid() {
    let model = Folder::new().load("open.stl", ASCII.strip_suffix("ENDSOLID second").unwrap());
    assert_eq!(model.geometry.triangles().len(), 2);
    assert!(model.warnings[0].contains("`endsolid` is missing"));
}

#[test]
fn a_truncated_file_is_refused() {
    let folder = Folder::new();
    assert!(folder.refusal("cut.stl", &binary()[..400]).contains("truncated"));
    for end in ASCII.find(" 0 0 1 OUTER").unwrap()..ASCII.find("\nENDSOLID").unwrap() {
        assert!(folder.refusal("cut.stl", &ASCII[..end]).contains("truncated"), "{end}");
    }
    let mut boastful = binary();
    boastful[80..84].copy_from_slice(&0xff00_0000u32.to_le_bytes());
    assert!(folder.refusal("count.stl", boastful).contains("but it holds 12"));
}

#[test]
fn a_bad_line_is_named_however_lines_end() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ASCII.replace("1. 0", "1,5 0").replace("\r\n", end);
        assert!(Folder::new().refusal("bad.stl", text).contains("line 7: `1,5`"));
    }
}

#[test]
fn facet_colors_are_read_in_either_convention() {
    let square = |header: &[u8], attributes: [u16; 2]| {
        let mut bytes = [header, &[0; 80][header.len()..], &2_u32.to_le_bytes()].concat();
        for (third, attribute) in [1.0_f32, -1.0].into_iter().zip(attributes) {
            let numbers = [[0.0; 3], [0.0; 3], [third, 0.0, 0.0], [0.0, third, 0.0]];
            bytes.extend(numbers.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
            bytes.extend(attribute.to_le_bytes());
        }
        let model = Folder::new().load("m.stl", bytes);
        let whole = model.parts[0].base_color.as_ref().map(|material| material.color);
        let triangles = model.geometry.triangles().iter();
        let color =
            |&[corner, ..]: &[u32; 3]| model.geometry.colors().map(|it| it[corner as usize]);
        triangles.map(|triangle| Some(color(triangle).or(whole)?.truncate())).collect::<Vec<_>>()
    };
    let [red, green, blue] = glam::Vec3::AXES.map(Some);
    let materialise = b"made by COLOR=\x00\xff\x00\xff";
    assert_eq!(square(materialise, [0x001f, 0x8000]), [red, green]);
    assert_eq!(square(materialise, [0x7c00, 0x7c00]), [blue, blue]);
    assert_eq!(square(materialise, [0, 0]), [green, green]);
    assert_eq!(square(b"", [0xfc00, 0x801f]), [red, blue]);
    assert_eq!(square(b"", [0x2020, 0]), [None, None]);
}
