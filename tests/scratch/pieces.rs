//! The covers of pieces, against that of the whole.

use ashfx::glam::{Mat4, Vec3, vec3};
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};

use crate::canvas::{RED, Viewer, WHITE, camera, settle};
use crate::common::with_host;

#[test]
fn a_piece_keeps_its_marks_under_any_mapping_and_its_cap_has_no_dirt_and_no_hole() {
    let (brush, normal) = (Brush { radius: 0.2, ..Default::default() }, vec3(0.1, 0.1, 1.0));
    with_host(|host| {
        for (mapping, coats, on_cap) in [
            (ScratchMapping::Atlas, vec![Vec3::X], RED),
            (ScratchMapping::Fitted, vec![Vec3::X], RED),
            (ScratchMapping::Uv, vec![], WHITE),
        ] {
            let desc = ScratchDesc { mapping, coats, resolution: 128, ..Default::default() };
            let mut scratch = Scratch::new(host.gpu(), &shapes::sphere(), &desc)?;
            for point in [vec3(-0.3, 0.0, 0.4), vec3(0.0, 0.3, 0.4)] {
                scratch.rub(Mat4::IDENTITY, point, &brush)?;
            }
            let view = camera(1.8 * normal);
            let whole = Viewer::of_scratch(host, &scratch, 128)?.draw(host, &mut scratch, view)?;
            let halves = scratch.geometry().slice(Vec3::ZERO, normal)?;
            let [mut front, mut back] = [scratch.piece(&halves[0])?, scratch.piece(&halves[1])?];
            drop(scratch);

            let part = Viewer::of_scratch(host, &front, 128)?.draw(host, &mut front, view)?;
            assert!(whole.fraction(|pixel| pixel == RED) > 0.03);
            assert!(whole.pixels.iter().zip(&part.pixels).all(|(a, b)| a[1].abs_diff(b[1]) <= 6));
            let cap = Viewer::of_scratch(host, &back, 128)?.draw(host, &mut back, view)?;
            assert_eq!([Vec3::ZERO, vec3(-0.3, 0.1, 0.0)].map(|at| cap.at(at)), [on_cap; 2]);
            assert!(front.progress() > 0.05 && back.progress() == 0.0);

            front.release(0);
            for point in [Vec3::X, Vec3::NEG_X] {
                front.rub(Mat4::IDENTITY, 4.0 * point, &Brush { radius: 3.0, ..brush.clone() })?;
            }
            settle(host, &mut front)?;
            assert_eq!(front.progress(), 1.0);
        }
        Ok(())
    });
}
