//! Reading and writing whole files, within limits and with errors that name the file.

use std::fmt::Display;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, ImageReader};
use tempfile::NamedTempFile;

use crate::error::ensure;
use crate::{Error, Result};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The longest side of an image that is read, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 8192;

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, MAX_FILE_BYTES)
}

pub(super) fn read_at_most(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let checked = || {
        let metadata = fs::metadata(path).map_err(invalid)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        Error::check_limit("the file's size in bytes", metadata.len(), max_bytes)?;
        fs::read(path).map_err(invalid)
    };
    checked().map_err(blame(path))
}

/// Replaces a file in one step, so that a failure leaves the old one as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        let Some((mut new, target)) = replacement(path)? else { return fs::write(path, bytes) };
        new.write_all(bytes)?;
        new.as_file().sync_data()?;
        new.persist(target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(unwritable(path))
}

/// Fails if [`write()`] would be refused, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    replacement(path).map(drop).map_err(unwritable(path))
}

/// An empty file, and the place that it is to take: that of `path`, or of what a link there points
/// to. A pipe or a device has none, and is written to.
fn replacement(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let old = fs::metadata(path).ok();
    match &old {
        Some(old) if old.is_dir() => return Err(io::Error::other("it is a folder, not a file")),
        Some(old) if !old.is_file() => return Ok(None),
        // Renaming over it would succeed.
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        _ => {}
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder =
        target.parent().filter(|parent| parent != &Path::new("")).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let new = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(Some((new, target)))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| blame(path)(format!("cannot write it: {cause}"))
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
