use ashfx::mesh::{Geometry, GeometryDesc, Piece, shapes};
use fastrand::Rng;
use glam::{DMat3, DVec3, Mat4, Vec2, Vec3, Vec4};

use crate::soup::*;

fn volume_of(geometry: &Geometry) -> f64 {
    geometry.solid().mass_properties().volume
}

fn triangles_in(piece: &Piece, range: std::ops::Range<u32>) -> Soup {
    soup(&piece.geometry, Mat4::IDENTITY)[range.start as usize..range.end as usize].to_vec()
}

fn area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
}

/// Slices a solid, and checks all that holds for the pieces of any.
#[track_caller]
pub fn checked_slice(whole: &Geometry, point: Vec3, normal: Vec3) -> Vec<Piece> {
    let pieces = whole.slice(point, normal).unwrap();
    let size = whole.bounds().size().length();
    let slack = 2e-5 * size + 1e-6 * whole.bounds().center().length();
    let mut moment = DVec3::ZERO;
    for piece in &pieces {
        // A fresh mesh knows nothing of the slice, and welds by position.
        let fresh = Geometry::new(piece.geometry.to_desc()).unwrap();
        assert!(piece.geometry.is_closed() && fresh.is_closed());
        let mass = piece.geometry.solid().mass_properties();
        assert!(mass.volume > 0.0, "an empty piece: {fresh:?}");
        let plainly = volume(&soup(&fresh, Mat4::IDENTITY));
        assert!((mass.volume - plainly).abs() <= 1e-9 * f64::from(size).powi(3));
        moment += (mass.center - whole.solid().mass_properties().center) * mass.volume;

        let outward = normal.normalize() * if piece.is_in_front { -1.0 } else { 1.0 };
        for (&position, origin) in fresh.positions().iter().zip(&piece.origins) {
            assert!((position - point).dot(outward) <= slack);
            assert!(origin.blend(whole.positions()).distance(position) <= slack);
        }
        for corner in triangles_in(piece, piece.cap.clone()).as_flattened() {
            assert!((corner - point).dot(outward).abs() <= slack);
        }
        assert!(piece.sources[..piece.surface.len()].is_sorted());
        assert_eq!(piece.sources.len(), fresh.triangles().len());
    }
    let sum: f64 = pieces.iter().map(|piece| volume_of(&piece.geometry)).sum();
    let allowed = 1e-6 * f64::from(size * size * (size + whole.bounds().center().length()));
    assert!((sum - volume_of(whole)).abs() <= allowed, "{sum}, not {}", volume_of(whole));
    assert!(moment.length() <= allowed * f64::from(size));
    pieces
}

/// The volumes of the pieces in front and of those behind, in thousandths, from the least.
#[track_caller]
fn volumes(triangles: &[[Vec3; 3]], point: Vec3, normal: Vec3) -> [Vec<u32>; 2] {
    let pieces = checked_slice(&mesh(triangles), point, normal);
    [true, false].map(|side| {
        let of_side = pieces.iter().filter(|piece| piece.is_in_front == side);
        let mut found: Vec<_> =
            of_side.map(|it| (volume_of(&it.geometry) * 1e3).round() as u32).collect();
        found.sort();
        found
    })
}

/// The surface of a set of unit cells, with no walls between them.
fn voxels(cells: &[[i32; 3]]) -> Soup {
    let steps = [[0, 0, 1], [1, 0, 0], [0, 0, -1], [-1, 0, 0], [0, 1, 0], [0, -1, 0]];
    let mut triangles = Vec::new();
    for cell in cells {
        let faces = block(cell.map(|it| it as f32), cell.map(|it| it as f32 + 1.0));
        for (face, step) in faces.chunks(2).zip(steps) {
            if !cells.contains(&[0, 1, 2].map(|axis| cell[axis] + step[axis])) {
                triangles.extend(face);
            }
        }
    }
    triangles
}

#[test]
fn a_box_has_the_mass_properties_of_the_textbook() {
    let whole = mesh(&block([1.0, 2.0, 3.0], [5.0, 5.0, 4.0]));
    let pieces = checked_slice(&whole, 3.0 * Vec3::X, Vec3::X);
    let mass = pieces[0].geometry.solid().mass_properties();
    assert!(pieces.len() == 2 && pieces[0].is_in_front && (mass.volume - 6.0).abs() < 1e-9);
    assert!(mass.center.abs_diff_eq(DVec3::new(4.0, 3.5, 3.5), 1e-9));
    let moments = DMat3::from_diagonal(DVec3::new(9.0 + 1.0, 4.0 + 1.0, 4.0 + 9.0) * 6.0 / 12.0);
    assert!(mass.inertia.abs_diff_eq(moments, 1e-9));

    let turn = rotation(&mut Rng::with_seed(1));
    let turned = mesh(&soup(&pieces[0].geometry, Mat4::from_quat(turn)));
    let turn = DMat3::from_quat(turn.as_dquat());
    let expected = turn * moments * turn.transpose();
    assert!(turned.solid().mass_properties().inertia.abs_diff_eq(expected, 1e-4));
}

#[test]
fn what_is_no_longer_connected_comes_apart() {
    let fork = voxels(&[[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0], [2, 2, 0]]);
    assert_eq!(volumes(&fork, 1.5 * Vec3::Y, Vec3::Y), [vec![500, 1500], vec![4000]]);
    // On a face, which stays with its matter.
    assert_eq!(volumes(&fork, Vec3::Y, Vec3::Y), [vec![1000, 2000], vec![3000]]);
    assert_eq!(volumes(&fork, Vec3::Y, -Vec3::Y), [vec![3000], vec![1000, 2000]]);
    // Along the bottom of a notch.
    let corner = voxels(&[[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    assert_eq!(volumes(&corner, Vec3::ONE, Vec3::new(1.0, 1.0, 0.0)), [vec![500, 500], vec![2000]]);
}

#[test]
fn a_plane_that_only_touches_leaves_one_piece() {
    for normal in [Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::ONE] {
        for nudge in [-1e-6, 0.0, 1e-6, 5.0] {
            let point = Vec3::splat(0.5 + nudge);
            assert_eq!(volumes(&cube(1.0), point, normal), [vec![], vec![1000]]);
            assert_eq!(volumes(&cube(1.0), point, -normal), [vec![1000], vec![]]);
        }
    }
    let through_edges = checked_slice(&shapes::cube(), Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0));
    for piece in through_edges {
        assert!(soup(&piece.geometry, Mat4::IDENTITY).chunks(1).all(|it| area(it) > 0.05));
    }
}

#[test]
fn cavities_and_other_shells_go_with_the_matter_around_them() {
    let at = |x: f32| x * Vec3::X;
    let hollow = [cube(1.0), reversed(&cube(0.4))].concat();
    assert_eq!(volumes(&hollow, at(0.0), Vec3::X), [vec![468], vec![468]]);
    assert_eq!(volumes(&hollow, at(0.3), Vec3::X), [vec![200], vec![736]]);
    assert_eq!(volumes(&hollow, at(0.2), Vec3::X), [vec![300], vec![636]]);
    let rattle = [hollow, cube(0.2)].concat();
    assert_eq!(volumes(&rattle, at(0.0), Vec3::X), [vec![4, 468], vec![4, 468]]);
    assert_eq!(volumes(&rattle, at(0.3), Vec3::X), [vec![200], vec![8, 736]]);
    let pit = [cube(1.0), cube(0.2)].concat();
    assert_eq!(volumes(&pit, at(0.3), Vec3::X), [vec![200], vec![808]]);
    // No corner of either bar is within the other.
    let cross =
        [block([-1.0, -0.1, -0.1], [1.0, 0.1, 0.1]), block([-0.2, -1.0, -0.2], [0.2, 1.0, 0.2])];
    assert_eq!(volumes(&cross.concat(), at(0.5), Vec3::X), [vec![20], vec![380]]);
    let stack = [
        cube(1.0),
        block([-0.1, 0.5, -0.1], [0.1, 1.5, 0.1]),
        block([-0.5, 2.0, 0.0], [0.5, 3.0, 1.0]),
    ];
    assert_eq!(volumes(&stack.concat(), at(0.0), Vec3::X), [vec![500, 520], vec![500, 520]]);
}

#[test]
fn a_cap_covers_its_section_once_with_normals_and_uvs() {
    let pieces = checked_slice(&shapes::torus(), Vec3::ZERO, Vec3::Y);
    for (piece, outward) in pieces.iter().zip([Vec3::NEG_Y, Vec3::Y]) {
        let ring = std::f32::consts::PI * (0.5 * 0.5 - 0.2 * 0.2);
        assert!((area(&triangles_in(piece, piece.cap.clone())) / ring - 1.0).abs() < 0.002);
        for &triangle in &piece.geometry.triangles()[piece.cap.start as usize..] {
            let [a, b, c] = piece.geometry.corners(triangle);
            let [p, q, r] = triangle.map(|v| piece.geometry.uvs().unwrap()[v as usize]);
            assert!(triangle.iter().all(|&v| piece.geometry.normals()[v as usize] == outward));
            // V runs down, so UVs that are not mirrored run clockwise.
            let twice_area = (b - a).cross(c - a).dot(outward);
            assert!(twice_area > 1e-5 && ((r - p).perp_dot(q - p) / twice_area - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn a_shell_that_passes_through_itself_is_capped_within_its_outline() {
    // A five-pointed star, drawn in one stroke, between two apexes.
    let tip =
        |k: u8| Vec2::from_angle(f32::from(2 * k % 5) * std::f32::consts::TAU / 5.0).extend(0.0);
    let sides = |k| [[tip(k), tip(k + 1), Vec3::Z], [tip(k + 1), tip(k), Vec3::NEG_Z]];
    let star: Soup = (0..5).flat_map(sides).collect();
    let pieces = checked_slice(&mesh(&star), 0.5 * Vec3::Z, Vec3::Z);
    let cap = triangles_in(&pieces[0], pieces[0].cap.clone());
    let summed = 2.5 * 0.25 * (0.8 * std::f32::consts::PI).sin();
    assert!(pieces.len() == 2 && (area(&cap) / summed - 1.0).abs() < 1e-4, "{}", area(&cap));
}

#[test]
fn attributes_are_carried_over_and_origins_carry_any_other() {
    let mut desc = shapes::uv_sphere(9, 7).to_desc();
    desc.colors = Some(desc.positions.iter().map(|p| p.abs().extend(1.0)).collect());
    let whole = Geometry::new(desc).unwrap();
    for piece in checked_slice(&whole, 0.1 * Vec3::ONE, Vec3::new(1.0, 2.0, 3.0)) {
        let GeometryDesc { triangles, normals, uvs, colors, .. } = piece.geometry.to_desc();
        let (normals, uvs, colors) = (normals.unwrap(), uvs.unwrap(), colors.unwrap());
        for index in piece.surface.map(|index| index as usize) {
            for vertex in triangles[index].map(|vertex| vertex as usize) {
                let origin = piece.origins[vertex];
                let source = whole.triangles()[piece.sources[index] as usize];
                assert!(origin.vertices.iter().all(|it| source.contains(it)));
                assert!(
                    normals[vertex].abs_diff_eq(origin.blend(whole.normals()).normalize(), 1e-6)
                );
                assert!(uvs[vertex].abs_diff_eq(origin.blend(whole.uvs().unwrap()), 1e-6));
                assert!(colors[vertex].abs_diff_eq(origin.blend(whole.colors().unwrap()), 1e-6));
            }
        }
        assert!(
            piece.cap.flat_map(|t| triangles[t as usize]).all(|v| colors[v as usize] == Vec4::ONE)
        );
    }
}

#[test]
fn an_imperfect_mesh_gives_closed_pieces_that_face_outward() {
    let one = cube(1.0);
    let beside = block([0.5, -0.5, -0.5], [1.5, 0.5, 0.5]);
    let one_wall = [&one[..], &beside[..6], &beside[8..]].concat();
    assert_eq!(volumes(&one_wall, Vec3::ZERO, Vec3::Y), [vec![1000], vec![1000]]);
    assert_eq!(
        volumes(&[one.clone(), reversed(&one)].concat(), Vec3::ZERO, Vec3::Y),
        [vec![500], vec![500]]
    );
    for piece in checked_slice(&mesh(&reversed(&one[2..])), Vec3::ZERO, Vec3::Y) {
        let ranges = [&piece.surface, &piece.patches, &piece.cap];
        assert_eq!(ranges.map(|range| area(&triangles_in(&piece, range.clone()))), [2.5, 0.5, 1.0]);
        for &vertex in piece.geometry.triangles()[..piece.surface.len()].as_flattened() {
            let vertex = vertex as usize;
            assert!(piece.geometry.normals()[vertex].dot(piece.geometry.positions()[vertex]) > 0.0);
        }
    }
}

#[test]
fn a_sheet_is_only_divided() {
    let pieces = shapes::quad(3).slice(0.25 * Vec3::X, Vec3::X).unwrap();
    assert_eq!(pieces.len(), 2);
    for (piece, expected) in pieces.iter().zip([0.25, 0.75]) {
        assert!(
            piece.cap.is_empty() && piece.patches.is_empty() && piece.geometry.solid().is_empty()
        );
        assert!((area(&triangles_in(piece, piece.surface.clone())) - expected).abs() < 1e-6);
    }
    assert_eq!(shapes::quad(3).slice(Vec3::ZERO, Vec3::Z).unwrap().len(), 1);

    // A flag stays on its pole, and has no volume.
    let flag = quad([[0.4, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.2, 0.0], [0.4, 0.2, 0.0]]);
    let pieces = mesh(&[cube(1.0), flag].concat()).slice(Vec3::X, Vec3::X).unwrap();
    assert_eq!(
        pieces.iter().map(|piece| volume_of(&piece.geometry).round()).collect::<Vec<_>>(),
        [0.0, 1.0]
    );
}

#[test]
fn a_bad_plane_is_refused_by_its_cause() {
    let refusal = |point, normal| shapes::cube().slice(point, normal).unwrap_err().to_string();
    assert!(refusal(Vec3::ZERO, Vec3::ZERO).contains("no normal"));
    assert!(refusal(Vec3::NAN, Vec3::X).contains("not finite"));
    assert!(refusal(Vec3::ZERO, Vec3::INFINITY).contains("not finite"));
    for length in [1e-42, 1e38] {
        assert_eq!(shapes::cube().slice(Vec3::ZERO, Vec3::splat(length)).unwrap().len(), 2);
    }
}

/// Any plane that meets a mesh, or one through a vertex, along an edge or on a face.
pub fn random_plane(geometry: &Geometry, random: &mut Rng) -> (Vec3, Vec3) {
    let [a, b, c] = geometry.corners(*random.choice(geometry.triangles()).unwrap());
    let any = point(random).normalize();
    let (point, normal) = match random.u32(..6) {
        0 => (a, any),
        1 => (a, (b - a).cross(any)),
        2 => (a, (b - a).cross(c - a)),
        3 => (a, Vec3::AXES[random.usize(..3)]),
        _ => (geometry.bounds().center() + 0.5 * point(random) * geometry.bounds().size(), any),
    };
    (point, normal.normalize_or(any))
}

fn random_solid(random: &mut Rng) -> Geometry {
    let mut triangles = random_shape(random);
    match random.u32(..5) {
        0 => damage(&mut triangles, random),
        1 => triangles.extend(random_shape(random)),
        2 => triangles = [cube(2.0), reversed(&triangles)].concat(),
        3 => {
            let mut cells: Vec<_> = (0..40).map(|_| [(); 3].map(|()| random.i32(0..4))).collect();
            cells.sort();
            cells.dedup();
            return mesh(&voxels(&cells));
        }
        _ => {}
    }
    let (scale, shift) = (10f32.powi(random.i32(-3..4)), 4.0 * point(random));
    mesh(&triangles.iter().map(|t| t.map(|p| (p + shift) * scale)).collect::<Soup>())
}

#[test]
fn random_solids_and_planes_give_closed_pieces_of_the_same_volume() {
    for seed in 0..600 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let whole = random_solid(&mut random);
        let (point, normal) = random_plane(&whole, &mut random);
        for piece in checked_slice(&whole, point, normal) {
            assert_eq!(
                piece.geometry.slice(point, normal).unwrap().len(),
                1,
                "the plane cut twice"
            );
        }
    }
}

#[test]
fn pieces_can_be_sliced_a_hundred_times_over() {
    for seed in 0..12 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let whole = random_solid(&mut random);
        // The largest piece is sliced each time, so the last is the result of all hundred planes.
        let (mut rest, mut cut_off) = (whole.clone(), 0.0);
        for _ in 0..100 {
            let (point, normal) = random_plane(&rest, &mut random);
            let middle = rest.bounds().center();
            let point = if random.bool() { point } else { point + (point - middle) * 0.1 };
            let mut pieces = checked_slice(&rest, point, normal);
            pieces.sort_by(|a, b| volume_of(&a.geometry).total_cmp(&volume_of(&b.geometry)));
            rest = pieces.pop().unwrap().geometry;
            cut_off += pieces.iter().map(|piece| volume_of(&piece.geometry)).sum::<f64>();
        }
        assert!(((cut_off + volume_of(&rest)) / volume_of(&whole) - 1.0).abs() < 1e-5);
    }
}
