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

/// Where the payload starts, in versions 1 and 2.
const HEADERS: [usize; 2] = [28, 16];

fn payload(bytes: &[u8]) -> Vec<u8> {
    let header = HEADERS[usize::from(bytes[8]) - 1];
    miniz_oxide::inflate::decompress_to_vec(&bytes[header..bytes.len() - 4]).unwrap()
}

/// Gives a file another payload.
fn with_payload(bytes: &[u8], payload: &[u8]) -> Vec<u8> {
    let (header, stream) =
        (HEADERS[usize::from(bytes[8]) - 1], miniz_oxide::deflate::compress_to_vec(payload, 1));
    resealed(bytes, |bytes| drop(bytes.splice(header.., stream)))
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
            let again = saved(host, &mut *effect)?;
            assert_near(effect.score(), score, 0.005);
            if kind == Kind::VertexInk {
                // The values end the payload: those of the painted vertices, each with its team.
                let old = payload(bytes);
                let (colors, teams) = old.split_at(old.len() / 5 * 4);
                let painted = colors.chunks(4).zip(teams).filter(|(color, _)| color[3] > 0);
                let values: Vec<u8> =
                    painted.flat_map(|(color, &team)| [color, &[team, 0]].concat()).collect();
                assert!(payload(&again).ends_with(&values));
            }
        }
        Ok(())
    });
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    with_host(|host| {
        for (index, (kind, (old, _))) in
            KINDS.into_iter().zip(VERSION_1).cycle().take(6).enumerate()
        {
            let mut effect = kind.make(host.gpu(), &quad(), 32)?;
            effect.mark(0)?;
            let before = saved(host, &mut *effect)?;
            let good = if index < 3 { old } else { &before };
            for at in 0..good.len() {
                assert_refused(effect.load(&good[..at]), "saved state is damaged");
                let mut flipped = good.to_vec();
                flipped[at] ^= 1 << random.u8(0..8);
                assert_refused(
                    effect.load(&flipped),
                    if at < 8 { "not from ashfx" } else { "is damaged" },
                );
            }
            assert_refused(effect.load(&resealed(good, |bytes| bytes[8] = 3)), "format version 3");
            for length in [0, 10, 1 << 24] {
                assert_refused(
                    effect.load(&with_payload(good, &vec![0; length])),
                    "do not match its size",
                );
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
                effect.load(&with_payload(good, &noise))?;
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
        let gpu = &host.gpu().clone();
        for (kind, (bytes, _)) in KINDS.into_iter().zip(VERSION_1) {
            assert_refused(kind.make(gpu, &moved, 32)?.load(bytes), "another mesh");
            assert_refused(kind.make(gpu, &shapes::cube(), 32)?.load(bytes), "another mesh");
            for other in KINDS.into_iter().filter(|&other| other != kind) {
                assert_refused(other.make(gpu, &quad(), 32)?.load(bytes), "saved state holds");
            }
            let mut effect = kind.make(gpu, &quad(), 32)?;
            let current = saved(host, &mut *effect)?;
            assert_refused(
                kind.make(gpu, &moved, 32)?.load(&current),
                "another mesh: that one reaches from",
            );
        }
        let stretched =
            InkDesc { resolution: 32, scale: Vec3::new(2.0, 1.0, 1.0), ..Default::default() };
        assert_refused(Ink::new(gpu, &quad(), &stretched)?.load(atlas_ink), "another mapping");
        let projected = ScratchDesc { resolution: 32, ..Default::default() };
        assert_refused(Scratch::new(gpu, &quad(), &projected)?.load(scratch), "another mapping");
        Ok(())
    });
}

#[test]
fn a_payload_with_any_byte_changed_is_refused_or_loads() {
    let mut random = fastrand::Rng::with_seed(4);
    with_host(|host| {
        for kind in KINDS {
            let mut effect = kind.make(host.gpu(), &shapes::quad(2), 16)?;
            effect.mark(5)?;
            let good = saved(host, &mut *effect)?;
            let (bytes, mut refusals) = (payload(&good), 0);
            for at in 0..bytes.len().min(400) {
                let mut changed = bytes.clone();
                changed[at] = random.u8(..);
                refusals += u32::from(effect.load(&with_payload(&good, &changed)).is_err());
            }
            effect.load(&good)?;
            assert!(refusals > 50 && saved(host, &mut *effect)? == good, "{kind:?}");
        }
        Ok(())
    });
}

#[test]
fn paint_is_carried_over_to_another_resolution_and_other_triangles() {
    with_host(|host| {
        for kind in KINDS {
            let mut first = kind.make(host.gpu(), &shapes::quad(100), 128)?;
            (0..6).try_for_each(|number| first.mark(number))?;
            let bytes = saved(host, &mut *first)?;
            for (cells, resolution) in [(100, 200), (77, 128), (131, 96)] {
                let mut second = kind.make(host.gpu(), &shapes::quad(cells), resolution)?;
                second.load(&bytes)?;
                saved(host, &mut *second)?;
                assert_near(second.score(), first.score(), 0.03);
            }
        }
        for (kind, (bytes, score)) in KINDS.into_iter().zip(VERSION_1) {
            let mut effect = kind.make(host.gpu(), &quad(), 200)?;
            effect.load(bytes)?;
            saved(host, &mut *effect)?;
            assert_near(effect.score(), score, 0.03);
        }
        Ok(())
    });
}
