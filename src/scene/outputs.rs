//! Replacing files, all or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::files::blame;
use crate::{Error, Result};

/// Files that are replaced together. Each is written beside its place, and none is moved there until
/// all are whole. Dropping this leaves every file as it was.
#[derive(Debug, Default)]
#[must_use = "nothing is replaced until `commit`"]
pub struct Outputs(Vec<(TempPath, PathBuf)>);

impl Outputs {
    /// Changes nothing.
    ///
    /// # Errors
    /// [`Error::File`], if the path is a folder or read-only, or its folder takes no new file.
    pub fn check(path: &Path) -> Result<()> {
        replacement(path).map(drop).map_err(unwritable(path))
    }

    /// Writes what is to replace a file. A pipe or a device is written to at once.
    ///
    /// # Errors
    /// As for [`Outputs::check`], or if the disk is full.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut add = || {
            let Some((new, target)) = replacement(path)? else { return fs::write(path, bytes) };
            new.as_file().write_all(bytes)?;
            new.as_file().sync_data()?;
            self.0.push((new.into_temp_path(), target));
            Ok(())
        };
        add().map_err(unwritable(path))
    }

    /// Moves the files to their places, in order and each in one step.
    ///
    /// # Errors
    /// [`Error::File`], if the system refuses a move.
    pub fn commit(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(new, target)| {
            new.persist(&target).map_err(|failure| unwritable(&target)(failure.error))
        })
    }
}

/// An empty file, and the place that it is to take: that of `path`, or of what a link there points
/// to. A pipe or a device has none.
fn replacement(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let old = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::Error::other("it is a folder, not a file")),
        Ok(old) if !old.is_file() => return Ok(None),
        // Renaming would replace even a read-only file, so refuse that here.
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        // Such as a name that is too long, which would otherwise fail only at the move.
        Err(error) => return Err(error),
    };
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("it names a folder, not a file"));
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    let new =
        tempfile::Builder::new().prefix(".ashfx-").make_in(folder, |new| File::create_new(new))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(Some((new, target)))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| blame(path)(format!("cannot write it: {cause}"))
}
