//! Saved state: old files open, and wrong ones change nothing.

use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec3};
use ashfx::ink::{Ink, InkDesc};
use ashfx::mesh::shapes;
use ashfx::scratch::{Scratch, ScratchDesc};

use crate::canvas::{assert_refused, merged};
use crate::common::{assert_near, with_host};
use crate::{KINDS, Kind, quad, saved};

/// Six marks on [`quad`] at a resolution of 32, and their scores.
const VERSION_1: [(&[u8], f32); 3] = [
    (include_bytes!("version-1/atlas-ink.bin"), 0.82),
    (include_bytes!("version-1/vertex-ink.bin"), 0.8281),
    (include_bytes!("version-1/scratch.bin"), 0.0883),
];

fn payload(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::inflate::decompress_to_vec(&bytes[28..bytes.len() - 4]).unwrap()
}

/// Gives changed bytes a checksum that matches.
fn resealed(bytes: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = bytes[..bytes.len() - 4].to_vec();
    change(&mut bytes);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn files_of_version_1_open() {
    with_host(|host| {
        for (kind, (bytes, score)) in KINDS.into_iter().zip(VERSION_1) {
            let mut effect = kind.make(host.gpu(), &quad(), 32)?;
            effect.load(bytes)?;
            assert!(payload(&saved(host, &mut *effect)?) == payload(bytes));
            assert_near(effect.score(), score, 0.005);
        }
        Ok(())
    });
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    with_host(|host| {
        for (kind, (good, _)) in KINDS.into_iter().zip(VERSION_1) {
            let mut effect = kind.make(host.gpu(), &quad(), 32)?;
            effect.mark(0)?;
            let before = saved(host, &mut *effect)?;
            for at in 0..good.len() {
                assert_refused(effect.load(&good[..at]), "saved state is damaged");
                let mut flipped = good.to_vec();
                flipped[at] ^= 1 << random.u8(0..8);
                assert_refused(
                    effect.load(&flipped),
                    if at < 8 { "not from ashfx" } else { "is damaged" },
                );
            }
            assert_refused(effect.load(&resealed(good, |bytes| bytes[8] = 2)), "format version 2");
            for length in [0, 10, 1 << 24] {
                let stream = miniz_oxide::deflate::compress_to_vec(&vec![0; length], 1);
                let wrong = resealed(good, |bytes| drop(bytes.splice(28.., stream)));
                assert_refused(effect.load(&wrong), "do not match its size");
            }
            assert!(saved(host, &mut *effect)? == before);
        }
        Ok(())
    });
}

#[test]
fn any_payload_of_the_right_size_is_safe() {
    let mut random = fastrand::Rng::with_seed(2);
    with_host(|host| {
        for (kind, (good, _)) in KINDS.into_iter().zip(VERSION_1) {
            let mut effect = kind.make(host.gpu(), &quad(), 32)?;
            for _ in 0..5 {
                let mut noise = payload(good);
                random.fill(&mut noise);
                let stream = miniz_oxide::deflate::compress_to_vec(&noise, 1);
                effect.load(&resealed(good, |bytes| drop(bytes.splice(28.., stream))))?;
                saved(host, &mut *effect)?;
                assert!(effect.score() > 0.0 && effect.score() < 4.0);
                effect.advance(1.0)?;
                saved(host, &mut *effect)?;
                assert_eq!(effect.score(), 0.0);
            }
        }
        Ok(())
    });
}

#[test]
fn state_of_another_surface_is_refused_by_name() {
    let moved = merged(&[(quad(), Mat4::from_translation(Vec3::X))]);
    let [(atlas_ink, _), _, (scratch, _)] = VERSION_1;
    with_host(|host| {
        let gpu = host.gpu();
        for (kind, (bytes, _)) in KINDS.into_iter().zip(VERSION_1) {
            assert_refused(kind.make(gpu, &moved, 32)?.load(bytes), "another mesh");
            assert_refused(kind.make(gpu, &shapes::cube(), 32)?.load(bytes), "another mesh");
            for other in KINDS.into_iter().filter(|&other| other != kind) {
                assert_refused(other.make(gpu, &quad(), 32)?.load(bytes), "saved state holds");
            }
            if kind != Kind::VertexInk {
                assert_refused(kind.make(gpu, &quad(), 64)?.load(bytes), "has size 32, not 64");
            }
        }
        let stretched =
            InkDesc { resolution: 32, scale: Vec3::new(2.0, 1.0, 1.0), ..Default::default() };
        assert_refused(Ink::new(gpu, &quad(), &stretched)?.load(atlas_ink), "another mapping");
        let projected = ScratchDesc { resolution: 32, ..Default::default() };
        assert_refused(Scratch::new(gpu, &quad(), &projected)?.load(scratch), "another mapping");
        Ok(())
    });
}
