//! Saved paint of both versions, and a level's changes since a checkpoint.
//!
//! The payload is damaged before it is compressed and its checksum is made. Otherwise the checksum
//! would refuse every input.

use ashfx::Result;
use ashfx::canvas::{Canvas, Saving};
use ashfx::gpu::Prepare;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage, Level, LevelDesc, MemberDesc, Splat};
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc, ScratchMapping};
use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::common::with_host;
use crate::engine::{Effort, Input, search};
use crate::mutate;

searches! { version_1: 60, version_2: 150, level: 150 }

#[derive(Clone)]
struct File {
    /// Which of the search's canvases it is for.
    canvas: usize,
    header: Vec<u8>,
    payload: Vec<u8>,
}

impl File {
    fn new(canvas: usize, bytes: &[u8]) -> Self {
        let (header, rest) = bytes.split_at(if bytes[8] == 1 { 28 } else { 16 });
        let payload = miniz_oxide::inflate::decompress_to_vec(&rest[..rest.len() - 4]).unwrap();
        Self { canvas, header: header.into(), payload }
    }
}

impl Input for File {
    fn mutate(&mut self, random: &mut Rng) {
        // Meshes come first in a payload, and the rest is mostly texels.
        let front = self.payload.len().min(600);
        match random.u8(..10) {
            0 => mutate::in_place(&mut self.header[8..], random),
            1..5 => mutate::in_place(&mut self.payload[..front], random),
            _ => mutate::bytes(&mut self.payload, random),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let stream = miniz_oxide::deflate::compress_to_vec(&self.payload, 1);
        let mut bytes = [self.header.clone(), stream].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

fn finish(host: &mut Host, saving: Saving, canvas: &mut dyn Prepare) -> Result<Vec<u8>> {
    // SAFETY: the host records `cmd`, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [canvas]) })?;
    host.wait()?;
    Ok(saving.bytes()?.expect("the frame has finished"))
}

fn save(host: &mut Host, canvas: &mut dyn Canvas) -> Result<Vec<u8>> {
    finish(host, canvas.save()?, canvas)
}

/// If a damaged file loads, the canvas must then save to bytes that load again.
fn search_from(
    name: &str,
    effort: Effort,
    host: &mut Host,
    canvases: &mut [Box<dyn Canvas>],
    good: Vec<File>,
) {
    search(name, effort, good, |file| {
        let canvas = &mut *canvases[file.canvas];
        canvas.load(&file.bytes()).map_err(|error| error.to_string())?;
        let again = save(host, canvas).unwrap();
        canvas.load(&again).unwrap();
        Ok(())
    });
}

/// Ink in an atlas and on vertices, and a scratch in an atlas and under a projector, each with a mark.
fn painted(host: &Host, cells: u32, resolution: u32) -> Result<Vec<Box<dyn Canvas>>> {
    let (quad, mut all) = (shapes::quad(cells), Vec::<Box<dyn Canvas>>::new());
    for storage in [InkStorage::Atlas, InkStorage::Vertex] {
        let mut ink =
            Ink::new(host.gpu(), &quad, &InkDesc { storage, resolution, ..Default::default() })?;
        ink.splat(Mat4::IDENTITY, &Splat::default())?;
        all.push(Box::new(ink));
    }
    for mapping in [ScratchMapping::Atlas, ScratchDesc::default().mapping] {
        let mut scratch = Scratch::new(
            host.gpu(),
            &quad,
            &ScratchDesc { mapping, resolution, ..Default::default() },
        )?;
        scratch.rub(Mat4::IDENTITY, Vec3::ZERO, &Brush::default())?;
        all.push(Box::new(scratch));
    }
    Ok(all)
}

fn version_1(effort: Effort) {
    let files: [&[u8]; _] = [
        include_bytes!("../canvas/version-1/atlas-ink.bin"),
        include_bytes!("../canvas/version-1/vertex-ink.bin"),
        include_bytes!("../canvas/version-1/scratch.bin"),
    ];
    with_host(|host| {
        let good = files.iter().enumerate().map(|(index, bytes)| File::new(index, bytes)).collect();
        let mut canvases = painted(host, 16, 32)?;
        search_from("version-1.bin", effort, host, &mut canvases, good);
        Ok(())
    });
}

fn version_2(effort: Effort) {
    with_host(|host| {
        let (mut canvases, mut good) = (painted(host, 2, 16)?, Vec::new());
        // Paint from other triangles and another resolution is carried over.
        for (cells, resolution) in [(2, 16), (1, 24)] {
            for (index, mut canvas) in painted(host, cells, resolution)?.into_iter().enumerate() {
                good.push(File::new(index, &save(host, &mut *canvas)?));
            }
        }
        search_from("version-2.bin", effort, host, &mut canvases, good);
        Ok(())
    });
}

fn level(effort: Effort) {
    with_host(|host| {
        let (quad, cube) = (shapes::quad(1), shapes::cube());
        let members = [(7, &quad, 0.0), (9, &cube, 1.0), (11, &quad, -1.0)]
            .map(|(id, mesh, x)| MemberDesc::new(id, mesh, Mat4::from_translation(Vec3::X * x)));
        let mut level =
            Level::fitted(host.gpu(), &LevelDesc { density: 8.0, ..Default::default() }, &members)?;
        level.splat(&Splat::default())?;
        let checkpoint = level.checkpoint()?;
        level.splat(&Splat { center: Vec3::X * 0.5, team: 1, ..Splat::default() })?;
        let mut good = Vec::new();
        for saving in [level.save()?, level.save_since(&checkpoint)?, level.save_member(9)?] {
            good.push(File::new(0, &finish(host, saving, &mut level)?));
        }
        search("level.bin", effort, good, |file| {
            let (whole, member) = (level.load(&file.bytes()), level.load_member(9, &file.bytes()));
            whole.or(member).map_err(|error| error.to_string())?;
            let again = save(host, &mut level).unwrap();
            level.load(&again).unwrap();
            Ok(())
        });
        Ok(())
    });
}
