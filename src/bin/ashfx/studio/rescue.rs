//! Keeps unsaved changes when the studio has to end without asking, and finds them at its next start.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ashfx::host::Host;
use ashfx::scene::Outputs;

use super::document::{Document, Request};
use crate::source::is_scene;

const PREFIX: &str = "ashfx-unsaved-";
/// A marker file that lies beside a rescued copy until a later run has told the user about that copy.
const UNANNOUNCED: &str = ".unannounced";

/// Where copies go. A shutdown ends the studio too, and many systems then empty `/tmp`.
pub fn folder() -> PathBuf {
    let lasting = Path::new("/var/tmp");
    let is_lasting = cfg!(unix)
        && std::env::var_os("TMPDIR").is_none()
        && Outputs::check(&lasting.join(PREFIX)).is_ok();
    if is_lasting { lasting.into() } else { std::env::temp_dir() }
}

/// Finishes what a document is doing. If it then has unsaved changes, they are written to a new
/// folder within `parent`. Returns what to tell the user.
pub fn keep(document: &mut Document, host: &mut Host, parent: &Path) -> Result<Option<String>> {
    // A change that fails on the device is taken out of the draft again, so this comes first.
    let (keys, was_modified) = (document.scene_without_device(), document.is_modified());
    let settled = document.settle(host);
    let is_modified = document.is_modified() || (was_modified && settled.is_err());
    if !is_modified || document.is_discarded {
        return Ok(None);
    }
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = folder.prefix(PREFIX).tempdir_in(parent)?.keep();
    let path = folder.join(&document.name).with_extension("toml");
    let whole = settled.and_then(|()| {
        document.requests.push_back(Request::Save(path.clone()));
        document.settle(host)?;
        ensure!(path.exists(), "it could not be saved");
        Ok(())
    });
    let mut message = format!("Unsaved changes are kept in {}", path.display());
    if let Err(cause) = whole {
        keys.save(&path)?;
        message += &format!("\nThe paint since the last save is missing: {cause:#}");
    }
    fs::write(folder.join(UNANNOUNCED), [])?;
    Ok(Some(message))
}

/// The copies within `parent` that no window has told of yet. Each is returned only once.
pub fn take_unannounced(parent: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = list(parent).filter(|entry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && fs::remove_file(entry.path().join(UNANNOUNCED)).is_ok()
    });
    let files = folders.flat_map(|folder| list(&folder.path())).map(|file| file.path());
    files.filter(|file| is_scene(file)).collect()
}
