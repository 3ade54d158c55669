//! Reading files, within limits and with errors that name the file.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::{MAX_FILE_BYTES, MAX_IMAGE_SIDE};
use crate::error::ensure;
use crate::{Error, Result};

/// The size of a regular file of at most `max_bytes`. A pipe or a device might never end.
pub(super) fn check_size(path: &Path, max_bytes: u64) -> Result<u64> {
    let metadata = fs::metadata(path).map_err(invalid)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    Error::check_limit("the file's size in bytes", metadata.len(), max_bytes)?;
    Ok(metadata.len())
}

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let read = check_size(path, MAX_FILE_BYTES).and_then(|_| fs::read(path).map_err(invalid));
    read.map_err(blame(path))
}

/// Bytes as text: UTF-8, unless a byte-order mark says UTF-16. Anything else becomes U+FFFD.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The path that one file gives for another. It may have been written on Windows.
pub(super) fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(name.replace('\\', "/"))
}

/// Reads a PNG, JPEG, WebP, GIF, TGA, BMP or Radiance HDR image of at most [`MAX_IMAGE_SIDE`]. A photo
/// is turned as its EXIF data says, which is how its owner has always seen it.
pub(super) fn read_image(path: &Path) -> Result<DynamicImage> {
    let (mut image, orientation) = read_pixels(path)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// As [`read_image`], for a model's texture. Modeling programs lay UVs on the pixels as they are stored.
pub(super) fn read_texture(path: &Path) -> Result<DynamicImage> {
    read_pixels(path).map(|(image, _)| image)
}

/// As [`read_texture`], for one that lies within another file.
pub(super) fn decode_texture(bytes: &[u8]) -> Result<DynamicImage> {
    decode(Cursor::new(bytes), ImageFormat::Png).map(|(image, _)| image)
}

fn read_pixels(path: &Path) -> Result<(DynamicImage, Orientation)> {
    let read = || {
        check_size(path, MAX_FILE_BYTES)?;
        let file = BufReader::new(File::open(path).map_err(invalid)?);
        decode(file, ImageFormat::from_path(path).unwrap_or(ImageFormat::Png))
    };
    read().map_err(blame(path))
}

/// The contents overrule the format that the file's name claims.
fn decode(
    mut source: impl BufRead + Seek,
    named: ImageFormat,
) -> Result<(DynamicImage, Orientation)> {
    let header = ImageReader::with_format(&mut source, named).with_guessed_format();
    let header = header.map_err(invalid)?;
    let format = header.format().unwrap_or(named);
    let (width, height) = header.into_dimensions().map_err(invalid)?;
    Error::check_limit("the image's side", width.max(height).into(), MAX_IMAGE_SIDE.into())?;
    ensure!(width > 0 && height > 0, "the image is empty");
    source.rewind().map_err(invalid)?;

    // The crate's own limit is less than an HDR image of the greatest size takes.
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(16 * u64::from(MAX_IMAGE_SIDE).pow(2));
    let mut reader = ImageReader::with_format(source, format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(invalid)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder).map_err(invalid)?, orientation))
}

pub(super) fn is_opaque(image: &RgbaImage) -> bool {
    image.pixels().all(|pixel| pixel[3] == u8::MAX)
}

/// How to read a pixel when its image is used as a shape: as its alpha, or in an opaque image its brightness.
pub(super) fn shape_of(image: &RgbaImage) -> fn([u8; 4]) -> u8 {
    if is_opaque(image) { |[r, g, b, _]| r.max(g).max(b) } else { |[.., alpha]| alpha }
}

/// Turns a cause into an error that names the file at fault.
pub(super) fn blame<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::File { path: path.into(), cause: cause.to_string() }
}

/// Turns a cause into an error that says where in a file it lies.
pub(super) fn at<E: Display>(place: impl Display) -> impl Fn(E) -> Error {
    move |cause| Error::Invalid(format!("{place}: {cause}"))
}

pub(super) fn invalid(cause: impl Display) -> Error {
    Error::Invalid(cause.to_string())
}
