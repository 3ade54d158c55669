//! The files that a command writes. A failure, or a signal, leaves every one as it was.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashfx::scene::Outputs;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, ImageFormat, RgbaImage};

use crate::interrupt::{self, Deferral};

/// Files that are replaced together.
///
/// Until [`Output::commit`], their contents wait in one file with no name. The system frees that
/// however the command ends, so an animation that is killed or crashes leaves nothing behind.
#[derive(Default)]
pub struct Output {
    spool: Option<File>,
    /// Each file, and where its contents start in the spool.
    waiting: Vec<(PathBuf, u64)>,
}

impl Output {
    /// Replaces one file.
    pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = Self::default();
        output.add(path, bytes)?;
        output.commit()
    }

    /// A pipe or a device is written to at once. That can block, so no signal is put off meanwhile.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let is_stream = path.exists() && !path.is_file();
        if is_stream { std::fs::write(path, bytes) } else { self.push(path, bytes) }
            .with_context(|| unwritable(path))
    }

    fn push(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let _deferral = Deferral::begin();
        let spool = match &mut self.spool {
            Some(spool) => spool,
            // The system's temporary folder is often in memory, or small.
            None => {
                let target = path.canonicalize().unwrap_or_else(|_| path.into());
                self.spool.insert(tempfile::tempfile_in(target.with_file_name("."))?)
            }
        };
        self.waiting.push((path.into(), spool.stream_position()?));
        spool.write_all(bytes)
    }

    /// A signal that comes before the first file is replaced cancels the whole commit.
    pub fn commit(self) -> Result<()> {
        let Some(mut spool) = self.spool else { return Ok(()) };
        // This is dropped last, so `files` has cleaned up before a signal takes effect.
        let _deferral = Deferral::begin();
        let mut files = Outputs::default();
        // Taking from the end lets the spool shrink, so the disk never holds everything twice.
        for (path, start) in self.waiting.into_iter().rev() {
            let bytes = split_off(&mut spool, start).with_context(|| unwritable(&path))?;
            files.add(&path, &bytes)?;
            ensure!(!interrupt::is_waiting(), "interrupted");
        }
        Ok(files.commit()?)
    }
}

/// Cuts a file short, and returns what followed.
fn split_off(file: &mut File, start: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut bytes)?;
    file.set_len(start).map(|()| bytes)
}

fn unwritable(path: &Path) -> String {
    format!("{}: cannot write it", path.display())
}

/// A picture as a PNG, which has no alpha channel if it is all opaque.
pub fn png(picture: RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    match picture.pixels().all(|pixel| pixel[3] == u8::MAX) {
        true => DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, ImageFormat::Png)?,
        false => picture.write_to(&mut bytes, ImageFormat::Png)?,
    }
    Ok(bytes.into_inner())
}

/// Opaque pictures as a GIF that repeats.
pub fn gif(pictures: impl Iterator<Item = Result<RgbaImage>>, fps: u32) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut gif = GifEncoder::new_with_speed(&mut bytes, 10);
    gif.set_repeat(Repeat::Infinite)?;
    // A GIF counts in hundredths of a second. Rounding each frame's end keeps the whole length.
    let end = |frame: u32| (frame * 100 + fps / 2) / fps * 10;
    for (frame, picture) in (0..).zip(pictures) {
        let delay = Delay::from_numer_denom_ms(end(frame + 1) - end(frame), 1);
        gif.encode_frame(image::Frame::from_parts(picture?, 0, 0, delay))?;
    }
    drop(gif);
    Ok(bytes)
}
