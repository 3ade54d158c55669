//! Reading and writing whole files, within limits and with errors that name the file.

use std::fmt::Display;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use image::{DynamicImage, ImageFormat, ImageReader};

use crate::error::ensure;
use crate::{Error, Result};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The longest side of an image that is read, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 8192;

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let checked = || {
        let metadata = fs::metadata(path).map_err(invalid)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        Error::check_limit("the file's size in bytes", metadata.len(), MAX_FILE_BYTES)?;
        fs::read(path).map_err(invalid)
    };
    checked().map_err(blame(path))
}

/// Replaces a file in one step, so that a failure leaves the old one as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        // What a link points to is replaced, and a pipe or a device is written to.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, bytes);
        }
        let folder = target.parent().filter(|parent| parent != &Path::new(""));
        let mut new = tempfile::Builder::new()
            .make_in(folder.unwrap_or(Path::new(".")), |path| fs::File::create_new(path))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        new.write_all(bytes)?;
        new.as_file().sync_data()?;
        new.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| blame(path)(format!("cannot write it: {cause}")))
}

/// Reads a PNG, JPEG, GIF, TGA, BMP or Radiance HDR image of at most [`MAX_IMAGE_SIDE`].
pub fn read_image(path: &Path) -> Result<DynamicImage> {
    decode_image(&read(path)?, ImageFormat::from_path(path).ok()).map_err(blame(path))
}

/// `named` is the format that the file's name claims; the contents overrule it.
pub(super) fn decode_image(bytes: &[u8], named: Option<ImageFormat>) -> Result<DynamicImage> {
    let reader = || {
        let reader =
            ImageReader::with_format(Cursor::new(bytes), named.unwrap_or(ImageFormat::Png));
        reader.with_guessed_format().map_err(invalid)
    };
    let (width, height) = reader()?.into_dimensions().map_err(invalid)?;
    Error::check_limit("the image's side", width.max(height).into(), MAX_IMAGE_SIDE.into())?;
    ensure!(width > 0 && height > 0, "the image is empty");
    reader()?.decode().map_err(invalid)
}

/// The bytes of a text, less a UTF-8 byte-order mark.
pub(super) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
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
