//! The ink of pieces, against that of the whole.

use ashfx::Result;
use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::gpu::Prepare;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage, Level, LevelDesc, MemberDesc, Splat};
use ashfx::mesh::{Geometry, Piece, shapes};
use fastrand::Rng;

use crate::canvas::{Viewer, assert_refused, camera, finish, merged, reversed, scatter, settle};
use crate::common::{assert_near, with_host};
use crate::creature::Creature;
use crate::{blue, clean, red, saved};

const I: Mat4 = Mat4::IDENTITY;

/// Spread evenly over a mesh, in two colors by turns.
fn splats(mesh: &Geometry, random: &mut Rng) -> Vec<Splat> {
    let splat = |(index, (center, _)): (u32, (Vec3, Vec3))| {
        if index.is_multiple_of(2) { red(center, 0.25) } else { blue(center, 0.2) }
    };
    (0..).zip(scatter(mesh, I, 18, random)).map(splat).collect()
}

fn settle_all(host: &mut Host, inks: &mut [Ink]) -> Result<()> {
    let mut all: Vec<&mut dyn Prepare> = inks.iter_mut().map(|ink| ink as _).collect();
    // SAFETY: the host is recording `cmd`, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut all) })?;
    host.wait()
}

fn cap_area(piece: &Piece) -> f64 {
    let area = |triangle: u32| {
        let [a, b, c] = piece.geometry.corners(piece.geometry.triangles()[triangle as usize]);
        f64::from((b - a).cross(c - a).length()) / 2.0
    };
    piece.cap.clone().map(area).sum()
}

#[test]
fn a_piece_looks_as_it_did_in_the_whole_from_near_and_far() {
    let mut random = Rng::with_seed(1);
    with_host(|host| {
        for (mesh, side) in [(shapes::sphere(), 320), (shapes::cube(), 60)] {
            let desc = InkDesc { resolution: 256, ..Default::default() };
            let mut ink = Ink::new(host.gpu(), &mesh, &desc)?;
            splats(&mesh, &mut random).iter().try_for_each(|splat| ink.splat(I, splat))?;
            // From along it, nothing of the half behind the plane is seen.
            let normal = vec3(0.25, 0.2, 1.0);
            let pieces = ink.geometry().slice(Vec3::ZERO, normal)?;
            // The splats are still waiting for their frame.
            let mut front = ink.piece(&pieces[0])?;
            let view = camera(1.8 * normal);
            let whole = Viewer::of_ink(host, &ink, side, 1)?.draw(host, &mut ink, view)?;
            let part = Viewer::of_ink(host, &front, side, 1)?.draw(host, &mut front, view)?;
            assert!(whole.fraction(|[r, g, b]| g < 100 && r.max(b) > 100) > 0.03);
            let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|i| a[i].abs_diff(b[i]) > 6);
            let count = whole.pixels.iter().zip(&part.pixels).filter(differs).count();
            assert!(count * 2000 < whole.pixels.len(), "{count} pixels differ");
        }
        Ok(())
    });
}

#[test]
fn pieces_share_out_the_ink_of_a_dropped_original_and_their_caps_take_more() {
    let mut random = Rng::with_seed(2);
    with_host(|host| {
        for storage in [InkStorage::Atlas, InkStorage::Vertex] {
            let desc = InkDesc { storage: storage.clone(), ..clean(192) };
            let splats = splats(&shapes::sphere(), &mut random);
            let painted = |gpu: &_| {
                let mut ink = Ink::new(gpu, &shapes::uv_sphere(96, 48), &desc)?;
                splats.iter().try_for_each(|splat| ink.splat(I, splat)).map(|()| ink)
            };
            let (mut whole, mut inks) = (painted(host.gpu())?, vec![painted(host.gpu())?]);
            settle(host, &mut whole)?;
            // No frame sees the original or the halves, only the quarters.
            for normal in [Vec3::Y, vec3(1.0, 0.3, 0.2)] {
                for mut ink in std::mem::take(&mut inks) {
                    for piece in ink.geometry().slice(Vec3::ZERO, normal)? {
                        inks.push(ink.piece(&piece)?);
                    }
                }
            }
            settle_all(host, &mut inks)?;
            let sum = |inks: &[Ink], team: usize| {
                inks.iter().map(|it| it.score().area[team]).sum::<f64>()
            };
            for team in 0..2 {
                assert_near(sum(&inks, team) as f32, whole.score().area[team] as f32, 0.01);
            }
            let surface: f64 = inks.iter().map(|ink| ink.score().surface).sum();
            assert_near(surface as f32, 2.0 * whole.score().surface as f32, 0.01);
            if storage == InkStorage::Atlas {
                assert!(inks.iter().all(|ink| ink.image().unwrap().desc().extent.width < 192));
                for ink in &mut inks {
                    ink.splat(I, &Splat { team: 2, ..red(Vec3::ZERO, 0.3) })?;
                }
                settle_all(host, &mut inks)?;
                assert_near(sum(&inks, 2) as f32, 4.0 * std::f32::consts::PI * 0.09, 0.02);
                let bytes = saved(host, &mut inks[0])?;
                inks[0].reset();
                inks[0].load(&bytes)?;
                assert!(saved(host, &mut inks[0])? == bytes);
            }
        }
        Ok(())
    });
}

#[test]
fn a_piece_has_the_ink_of_the_moment_of_the_slice_in_whatever_order_frames_come() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::cube(), &clean(64))?;
        ink.splat(I, &red(Vec3::ZERO, 9.0))?;
        let piece = &ink.geometry().slice(Vec3::ZERO, Vec3::X)?[0];
        let mut inks = [ink.piece(piece)?, ink];
        inks[1].splat(I, &blue(Vec3::ZERO, 9.0))?;
        inks[0].splat(I, &Splat { team: 2, ..red(Vec3::ZERO, 0.3) })?;
        (0..2).try_for_each(|_| settle_all(host, &mut inks))?;
        let area = inks[0].score().area;
        assert_near(area[0] as f32, 3.0, 0.001);
        assert!(area[1] == 0.0 && area[2] > 0.25 && inks[1].coverage()[1] == 1.0);
        Ok(())
    });
}

#[test]
fn a_posed_member_is_replaced_by_pieces_that_keep_its_ink_and_go_on_taking_poses() {
    let mut random = Rng::with_seed(3);
    with_host(|host| {
        let creature = Creature::new(&mut random);
        let desc = LevelDesc { density: 60.0, resolution: 512, ..Default::default() };
        let mut level = Level::new(host.gpu(), &desc)?;
        let place = Mat4::from_translation(Vec3::X * 0.1);
        level.add(&MemberDesc::new(0, &creature.geometry, place))?;
        splats(&creature.geometry, &mut random).iter().try_for_each(|splat| level.splat(splat))?;
        settle(host, &mut level)?;
        let before = level.score();

        let pose =
            creature.stance(&mut random, 0.5).pose.on(level.member(0).unwrap().geometry())?;
        let pieces = pose.slice(Vec3::ZERO, vec3(1.0, 1.0, 0.0))?;
        for (id, piece) in pieces.iter().enumerate().rev() {
            level.add_piece(id as u64, 0, piece)?;
            level.set_pose(id as u64, Some(&pose))?;
        }
        settle(host, &mut level)?;
        for team in 0..2 {
            assert_near(level.score().area[team] as f32, before.area[team] as f32, 0.01);
        }
        let caps: f64 = pieces.iter().map(cap_area).sum();
        assert_near(level.score().surface as f32, (before.surface + caps) as f32, 0.02);
        level.splat(&Splat { team: 3, ..red(Vec3::ZERO, 9.0) })?;
        settle(host, &mut level)?;
        assert_eq!(level.score().coverage()[3], 1.0);
        Ok(())
    });
}

#[test]
fn the_patch_over_a_hole_gets_no_texels_however_often_it_is_sliced() {
    let mut desc = shapes::uv_sphere(24, 12).to_desc();
    desc.triangles.drain(100..112);
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &Geometry::new(desc)?, &clean(128))?;
        ink.splat(I, &red(Vec3::ZERO, 9.0))?;
        let whole = ink.score().surface;
        for _ in 0..2 {
            let piece = &ink.geometry().slice(Vec3::Y * -9.0, Vec3::Y)?[0];
            ink = ink.piece(piece)?;
            settle(host, &mut ink)?;
            assert_near(ink.score().area[0] as f32, whole as f32, 1e-3);
            assert_eq!(ink.coverage()[0], 1.0);
        }
        Ok(())
    });
}

#[test]
fn a_piece_that_does_not_fit_is_refused_and_changes_nothing() {
    let sphere = shapes::sphere();
    with_host(|host| {
        let members = [MemberDesc::new(0, &sphere, I)];
        let mut level = Level::fitted(host.gpu(), &LevelDesc::default(), &members)?;
        level.splat(&red(Vec3::X * 0.5, 0.4))?;
        let before = finish(host, level.save()?, &mut level)?;
        let unsplit = &sphere.slice(Vec3::ZERO, Vec3::X)?[0];
        assert_refused(level.add_piece(0, 0, unsplit), "slice the `geometry()` of the paint");
        let mut piece = level.member(0).unwrap().geometry().slice(Vec3::ZERO, Vec3::X)?.remove(0);
        assert_refused(level.add_piece(1, 0, &piece), "the level is full");
        assert_refused(level.add_piece(1, 2, &piece), "no member 2");
        piece.origins.pop();
        assert_refused(level.add_piece(0, 0, &piece), "do not match its mesh");
        assert!(finish(host, level.save()?, &mut level)? == before);
        Ok(())
    });
}

/// Paints a mesh all over, slices it askew, and checks that the largest pieces are painted but for their caps.
pub fn check_slice(host: &mut Host, geometry: &Geometry) -> Result<()> {
    let (center, size) = (geometry.bounds().center(), geometry.bounds().size().length());
    let resolution = ashfx::mesh::Atlas::least_resolution(geometry).max(256);
    let mut ink = Ink::new(host.gpu(), geometry, &clean(resolution))?;
    ink.splat(I, &red(center, 2.0 * size))?;
    let mut pieces = ink.geometry().slice(center, vec3(1.0, 0.4, 0.3))?;
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.surface.len()));
    pieces.truncate(4);
    let mut inks = pieces.iter().map(|piece| ink.piece(piece)).collect::<Result<Vec<_>>>()?;
    drop(ink);
    settle_all(host, &mut inks)?;
    for (ink, piece) in inks.iter().zip(&pieces) {
        let bare = ink.score().surface - ink.score().area[0];
        assert!(bare <= 1.001 * cap_area(piece) + 1e-6 * ink.score().surface, "{bare} is bare");
    }
    Ok(())
}

#[test]
fn a_piece_of_a_mesh_with_no_area_at_rest_is_refused() {
    let tiny = Vec3::splat(1e-40);
    let desc = ashfx::mesh::GeometryDesc {
        positions: vec![vec3(0.0, 1e-40, 1.0), tiny, tiny, tiny],
        normals: Some(vec![Vec3::Z; 4]),
        triangles: vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]],
        ..Default::default()
    };
    with_host(|host| {
        let (needle, desc) =
            (Geometry::new(desc)?, InkDesc { resolution: 48, ..InkDesc::default() });
        let mut ink = Ink::new(host.gpu(), &needle, &desc)?;
        let opened = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let pose = ashfx::mesh::Pose::deformed(&needle, opened.into(), None)?.on(ink.geometry())?;
        assert_refused(ink.piece(&pose.slice(Vec3::X * 0.1, Vec3::X)?[0]), "too thin at rest");
        Ok(())
    });
}

#[test]
fn pieces_of_inside_out_doubled_and_open_meshes_keep_their_ink() {
    let (cube, quad) = (shapes::cube(), shapes::quad(3));
    let doubled = merged(&[(cube.clone(), I), (reversed(&cube), I)]);
    with_host(|host| {
        [reversed(&cube), doubled, quad].iter().try_for_each(|it| check_slice(host, it))
    });
}
