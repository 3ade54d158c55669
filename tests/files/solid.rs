use std::f64::consts::PI;

use ashfx::mesh::{Geometry, shapes};
use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::soup::*;

fn ball() -> Soup {
    soup(&shapes::sphere(), Mat4::from_scale(Vec3::splat(2.0)))
}

fn without(mut triangles: Soup, is_removed: impl Fn(Vec3) -> bool) -> Soup {
    triangles.retain(|[a, b, c]| !is_removed((a + b + c) / 3.0));
    triangles
}

/// The same quads, each split along its other diagonal.
fn split_the_other_way(quads: &[[Vec3; 3]]) -> Soup {
    quads.as_chunks().0.iter().flat_map(|&[[a, b, c], [_, _, d]]| [[b, c, d], [b, d, a]]).collect()
}

/// Checks the section at z = 0.013 and the volume, wherever the mesh lies and in any order.
#[track_caller]
fn assert_solid(parts: &[&[[Vec3; 3]]], area: f64, volume: f64) {
    let mut triangles = parts.concat();
    let found = section_area(&counted(&mesh(&triangles)), 0.013);
    assert!((found - area).abs() <= 0.005 * area, "the section is {found}");
    let mut random = Rng::with_seed(1);
    for scale in [1.0f32, 1e-4, 1e4, 0.3, 7.0] {
        let (turn, shift) = (rotation(&mut random), 3.0 * point(&mut random));
        let moved: Soup = triangles.iter().map(|t| t.map(|p| (turn * p + shift) * scale)).collect();
        let geometry = mesh(&moved);
        let of_shells: f64 = geometry.solid().shells().iter().map(|shell| shell.volume).sum();
        for found in [crate::soup::volume(&counted(&geometry)), of_shells] {
            let found = found / f64::from(scale).powi(3);
            assert!((found - volume).abs() <= 0.005 * volume, "the volume is {found} at {scale}");
        }
        triangles.rotate_left(1);
    }
}

#[test]
fn a_sound_mesh_is_counted_with_its_own_triangles() {
    let hollow = mesh(&[cube(1.0), reversed(&cube(0.5))].concat());
    let touching = mesh(&[cube(1.0), block([0.5, -0.5, -0.5], [1.5, 0.5, 0.5])].concat());
    for shape in [shapes::cube(), shapes::sphere(), shapes::knot(), shapes::gem(), hollow, touching]
    {
        assert!(shape.solid().is_own() && shape.is_outward(), "{shape:?}");
        assert_eq!(shape.solid().triangles(), shape.triangles());
    }
}

#[test]
fn holes_are_closed() {
    assert_solid(&[&without(ball(), |p| p.z < -0.999)], PI, 4.0 / 3.0 * PI);
    assert_solid(&[&without(ball(), |p| p.x > 0.997)], PI, 4.0 / 3.0 * PI);
    assert_solid(&[&cube(1.0)[2..]], 1.0, 1.0);
    // Holes that touch at a corner.
    assert_solid(&[&cube(1.0)[1..4], &cube(1.0)[5..]], 1.0, 1.0);
    // A rim of 80 corners, at the ring where y is the sine of 45 degrees.
    let height = 1.0 - 0.5f64.sqrt();
    let segment = PI / 4.0 - 0.5;
    let dome = PI * height * height * (1.0 - height / 3.0);
    assert_solid(&[&without(ball(), |p| p.y > 0.71)], PI - segment, 4.0 / 3.0 * PI - dome);
}

#[test]
fn sheets_enclose_nothing() {
    let card = soup(&shapes::quad(3), Mat4::IDENTITY);
    let bend = |p: Vec3| p.with_z(0.8 * p.x * p.x - 0.5 * p.y * p.y);
    let leaf: Soup = card.iter().map(|triangle| triangle.map(bend)).collect();
    let hemisphere = without(ball(), |p| p.y > 0.0);
    let tray = block([0.0; 3], [1.0, 1.0, 0.5])[2..].to_vec();
    let tube = cube(1.0)[..8].to_vec();
    for sheet in [card, leaf, hemisphere, tray, tube] {
        assert!(mesh(&sheet).solid().is_empty());
        assert!(mesh(&[reversed(&sheet), sheet.clone()].concat()).solid().is_empty());
        assert!(mesh(&[sheet.clone(), sheet].concat()).solid().is_empty());
    }
}

#[test]
fn sheets_spoil_no_solid() {
    let label = quad([[1.0, -0.2, -0.4], [1.4, -0.2, -0.4], [1.4, 0.2, 0.4], [1.0, 0.2, 0.4]]);
    let through =
        soup(&shapes::quad(2), Mat4::from_rotation_x(1.0) * Mat4::from_scale(3.0 * Vec3::ONE));
    let fin = quad([[0.5, 0.5, -0.5], [0.5, 0.5, 0.5], [9.0, 9.0, 0.5], [9.0, 9.0, -0.5]]);
    for sheet in [label, through, fin] {
        for cube in [cube(1.0), cube(1.0)[1..].to_vec(), reversed(&cube(1.0))] {
            assert_solid(&[&cube, &sheet], 1.0, 1.0);
            assert_solid(&[&reversed(&sheet), &cube], 1.0, 1.0);
        }
    }
}

#[test]
fn t_junctions_and_narrow_gaps_are_bridged() {
    // Each face has its own number of cells, so that no two share an edge.
    let faces = |grow: f32| {
        let quarter = std::f32::consts::FRAC_PI_2;
        let around = (0..4).map(|turns| Mat4::from_rotation_y(quarter * turns as f32));
        let turns = around.chain([quarter, -quarter].map(Mat4::from_rotation_x));
        let out = Mat4::from_translation((0.5 + grow) * Vec3::Z);
        let faces = turns.zip([1, 2, 3, 5, 7, 11]);
        faces.flat_map(|(turn, cells)| soup(&shapes::quad(cells), turn * out)).collect::<Soup>()
    };
    assert_solid(&[&faces(0.0)], 1.0, 1.0);
    assert_solid(&[&faces(5e-4)], 1.0, 1.0);
    assert_solid(&[&reversed(&faces(0.0)[..28]), &faces(0.0)[28..]], 1.0, 1.0);
    let plate: Soup = faces(0.0).iter().map(|t| t.map(|p| p.with_x(p.x * 1e-2))).collect();
    assert_solid(&[&plate], 1e-2, 1e-2);
}

#[test]
fn flipped_faces_and_shells_are_turned() {
    let one = cube(1.0);
    assert_solid(&[&reversed(&one[..1]), &one[1..]], 1.0, 1.0);
    assert_solid(&[&reversed(&one[..6]), &one[6..]], 1.0, 1.0);
    assert_solid(&[&one, &reversed(&block([0.0, -0.5, -0.5], [1.0, 0.5, 0.5]))], 1.5, 2.0);

    let geometry = mesh(&[&reversed(&one[..1]), &one[1..]].concat());
    let turned: Vec<_> = (0..12).filter(|&triangle| geometry.solid().is_turned(triangle)).collect();
    assert_eq!(turned, [0]);
    assert!(!geometry.solid().is_own() && !geometry.is_outward());
}

#[test]
fn doubled_faces_count_once() {
    let one = cube(1.0);
    for double in [&one[..1], &one[..2], &one[..10], &one, &split_the_other_way(&one)] {
        assert_solid(&[&one, double], 1.0, 1.0);
        assert_solid(&[&one, &reversed(double)], 1.0, 1.0);
    }
    let holed = without(ball(), |p| p.z < -0.999);
    assert_solid(&[&holed, &reversed(&holed)], PI, 4.0 / 3.0 * PI);
}

#[test]
fn both_faces_that_lie_back_to_back_are_doubled() {
    let doubled = |triangles: Soup| {
        let geometry = mesh(&triangles);
        (0..99).filter(|&triangle| geometry.solid().is_doubled(triangle)).collect::<Vec<_>>()
    };
    let face = cube(1.0)[..2].to_vec();
    assert_eq!(doubled([cube(1.0), face.clone()].concat()), [0u32; 0]);
    assert_eq!(doubled([cube(1.0), reversed(&face)].concat()), [0, 1, 12, 13]);
    assert_eq!(doubled([reversed(&split_the_other_way(&face)), face].concat()), [0, 1, 2, 3]);
}

#[test]
fn cavities_stay_hollow() {
    let hollow = [cube(1.0), reversed(&cube(0.5))].concat();
    assert_solid(&[&hollow], 0.75, 0.875);
    assert_solid(&[&reversed(&hollow)], 0.75, 0.875);
    assert_solid(&[&hollow[1..23]], 0.75, 0.875);
    assert_solid(&[&hollow, &cube(0.25)], 0.8125, 0.875 + 1.0 / 64.0);
    assert_solid(&[&hollow, &reversed(&cube(0.25))], 0.8125, 0.875 + 1.0 / 64.0);
    // A part that fills the cavity, a part within a part, and a bore that is flush at both ends.
    assert_solid(&[&hollow, &cube(0.5)], 1.0, 1.0);
    assert_solid(&[&cube(1.0), &cube(0.5)], 1.0, 1.125);
    let bore = reversed(&block([-0.25, -0.25, -0.5], [0.25, 0.25, 0.5]));
    assert_solid(&[&cube(1.0), &bore], 0.75, 0.75);

    let two_sided = mesh(&[hollow.clone(), reversed(&hollow)].concat());
    assert!((section_area(&counted(&two_sided), 0.013) - 0.75).abs() < 0.004);
}

#[test]
fn an_inverted_hull_is_an_outline_but_a_thin_wall_is_a_wall() {
    assert_solid(&[&cube(1.0), &reversed(&cube(1.05))], 1.0, 1.0);
    assert_solid(&[&cube(1.0), &reversed(&cube(0.9))], 0.19, 0.271);
}

#[test]
fn parts_that_share_walls_are_all_solid() {
    let cell = |x: f32, y: f32| block([x, y, -0.5], [x + 1.0, y + 1.0, 0.5]);
    let (left, right) = (cell(0.0, 0.0), cell(1.0, 0.0));
    assert_solid(&[&left, &right], 2.0, 2.0);
    assert_solid(&[&left, &split_the_other_way(&right)], 2.0, 2.0);
    assert_solid(&[&left, &reversed(&right)], 2.0, 2.0);
    assert_solid(&[&left, &right[..6], &right[8..]], 2.0, 2.0);

    let cells = || (0..9u8).map(|at| (at % 3, at / 3));
    let block: Soup = cells().flat_map(|(x, y)| cell(x.into(), y.into())).collect();
    assert_solid(&[&block], 9.0, 9.0);
    assert_eq!(mesh(&block).solid().shells().len(), 9);
    let has_face = |(x, y), face| !(face == 3 && x > 0 || face == 5 && y > 0);
    let single_walls =
        block.chunks(2).zip(cells().flat_map(|at| (0..6).map(move |f| has_face(at, f))));
    assert_solid(
        &single_walls.filter_map(|(face, has)| has.then_some(face)).collect::<Vec<_>>(),
        9.0,
        9.0,
    );
}

#[test]
fn each_triangle_and_point_knows_its_shell() {
    let label = quad([[2.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 1.0, 0.0], [2.0, 1.0, 0.0]]);
    let beside = block([0.4, -0.1, -0.1], [1.0, 0.1, 0.1]);
    let geometry = mesh(&[reversed(&cube(0.5)), beside[1..].to_vec(), label, cube(1.0)].concat());
    let solid = geometry.solid();
    let shells: Vec<_> =
        solid.shells().iter().map(|it| (it.triangles.clone(), it.cavity_of)).collect();
    assert_eq!(shells, [(0..12, None), (12..24, None), (24..36, Some(1))]);
    assert_eq!(
        [0, 12, 23, 25, 99].map(|t| solid.shell_of(t)),
        [Some(2), Some(0), None, Some(1), None]
    );
    assert_eq!([0, 11, 12].map(|t| solid.source_of(t)), [Some(12), None, Some(25)]);

    let on_x = |x: f32| x * Vec3::X;
    assert_eq!(
        [0.0, 0.3, 0.45, 0.7, 1.1].map(|x| solid.contains(on_x(x))),
        [false, true, true, true, false]
    );
    let mut around = Vec::new();
    solid.shells_at(Vec3::ZERO, |shell| around.push(shell));
    around.sort();
    assert_eq!(around, [1, 2]);
}

#[test]
fn damaged_shapes_enclose_what_the_whole_ones_did() {
    let mut wrong = 0;
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let whole = random_shape(&mut random);
        let mut damaged = whole.clone();
        damage(&mut damaged, &mut random);
        let geometry = mesh(&damaged);
        let counted = counted(&geometry);
        assert!(!counted.is_empty() && mesh(&counted).is_closed(), "seed {seed}");
        let ratio = volume(&counted) / volume(&whole);
        assert!((ratio - 1.0).abs() < 0.02, "seed {seed}: {ratio} of the volume");
        for point in (0..20).map(|_| point(&mut random)) {
            let inside = geometry.solid().contains(point);
            assert_eq!(winding_number(&counted, point) > 0.5, inside, "seed {seed}");
            wrong += u32::from((winding_number(&whole, point) > 0.5) != inside);
        }
    }
    // Where two missing triangles meet, their hole may be spanned along its other diagonal.
    assert!(wrong <= 2, "{wrong} points changed sides");
}

/// Of points spread over a mesh's box: how many the generalized winding number puts inside, and on
/// how many the solid disagrees.
pub fn against_the_winding_number(geometry: &Geometry, points: u32) -> (u32, u32) {
    let triangles = soup(geometry, Mat4::IDENTITY);
    let mut random = Rng::with_seed(2);
    let (mut inside, mut differ) = (0, 0);
    for _ in 0..points {
        let point = geometry.bounds().center() + point(&mut random) * geometry.bounds().size();
        let is_inside = winding_number(&triangles, point) > 0.5;
        inside += u32::from(is_inside);
        differ += u32::from(is_inside != geometry.solid().contains(point));
    }
    (inside, differ)
}

#[test]
fn ragged_holes_close_near_the_generalized_winding_number() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut shape = soup(&shapes::uv_sphere(32, 16), Mat4::IDENTITY);
        for _ in 0..3 {
            let (center, radius) = (0.5 * point(&mut random).normalize(), 0.25 * random.f32());
            shape = without(shape, |p| p.distance(center) < radius);
        }
        let (inside, differ) = against_the_winding_number(&mesh(&shape), 400);
        assert!(inside > 150 && differ * 30 <= inside, "seed {seed}: {differ} of {inside}");
    }
}

#[test]
fn any_heap_of_triangles_gives_closed_shells() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let side = random.u8(2..4);
        let mut corner = || Vec3::from([(); 3].map(|()| f32::from(random.u8(..side))));
        let heap: Soup = (0..1 + seed % 90).map(|_| [corner(), corner(), corner()]).collect();
        let geometry = mesh(&heap);
        let counted = counted(&geometry);
        for shell in geometry.solid().shells() {
            let triangles = &counted[shell.triangles.start as usize..shell.triangles.end as usize];
            assert!(mesh(triangles).is_closed(), "seed {seed}");
            assert_eq!(volume(triangles) < 0.0, shell.cavity_of.is_some(), "seed {seed}");
        }
    }
}
