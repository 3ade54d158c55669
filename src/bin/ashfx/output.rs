//! The files that a command writes. A failure, or Ctrl-C, leaves every one as it was.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Result, ensure};
use ashfx::scene::Outputs;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, ImageFormat, RgbaImage};

use crate::interrupt::{self, Deferral};

#[derive(Default)]
pub struct Output {
    // Fields drop in this order, so nothing is left behind when a signal takes effect.
    files: Outputs,
    deferral: Option<Deferral>,
}

impl Output {
    /// Fails if the two files could not be written, before time is spent on their contents.
    pub fn check(paths: [Option<&Path>; 2]) -> Result<()> {
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        if let [Some(first), Some(second)] = paths {
            let is_one_file = real(first) == real(second) && (first.is_file() || !first.exists());
            ensure!(!is_one_file, "{}: two outputs cannot be one file", first.display());
        }
        Ok(paths.into_iter().flatten().try_for_each(Outputs::check)?)
    }

    /// Replaces one file.
    pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = Self::default();
        output.add(path, bytes)?;
        output.commit()
    }

    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.deferral.get_or_insert_with(Deferral::begin);
        self.files.add(path, bytes)?;
        ensure!(!interrupt::is_waiting(), "interrupted");
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.files.commit()?)
    }
}

/// A picture as an opaque PNG.
pub fn png(picture: RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(picture).into_rgb8().write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// Pictures as an opaque GIF that repeats.
pub fn gif(pictures: impl Iterator<Item = Result<RgbaImage>>, fps: u32) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut gif = GifEncoder::new_with_speed(&mut bytes, 10);
    gif.set_repeat(Repeat::Infinite)?;
    // A GIF counts in hundredths of a second. Rounding each frame's end keeps the whole length.
    let end = |frame: u32| (frame * 100 + fps / 2) / fps * 10;
    for (frame, picture) in (0..).zip(pictures) {
        let mut picture = picture?;
        picture.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        let delay = Delay::from_numer_denom_ms(end(frame + 1) - end(frame), 1);
        gif.encode_frame(image::Frame::from_parts(picture, 0, 0, delay))?;
    }
    drop(gif);
    Ok(bytes)
}
