//! A document's file on disk: who last wrote it, and what a save would replace.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use ashfx::scene::Scene;

/// How often the file is looked at.
const POLL: Duration = Duration::from_millis(200);

type Stamp = Option<(SystemTime, u64)>;

pub struct SceneFile {
    pub path: PathBuf,
    /// The file as it was last read or written.
    known: Stamp,
    /// The file at the last look, and when that was.
    seen: (Stamp, Instant),
    is_own: bool,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl SceneFile {
    /// A file that is about to be read, or with `is_own`, that the studio has just written.
    pub fn new(path: &Path, is_own: bool) -> Self {
        let known = stamp(path);
        Self { path: path.into(), known, seen: (known, Instant::now()), is_own }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        real(&self.path) == real(path)
    }

    /// Whether it holds only what the studio wrote, so that writing it again loses nothing.
    pub fn is_own(&self) -> bool {
        self.is_own && stamp(&self.path) == self.known
    }

    /// True once for each change by another program, when that has stopped writing.
    pub fn has_changed(&mut self) -> bool {
        if self.seen.1.elapsed() < POLL {
            return false;
        }
        let now = stamp(&self.path);
        let (before, _) = std::mem::replace(&mut self.seen, (now, Instant::now()));
        let has_changed = now.is_some() && now == before && now != self.known;
        if has_changed {
            (self.known, self.is_own) = (now, false);
        }
        has_changed
    }
}

/// The first file that saving `scene` at `path` would replace.
pub fn first_replaced(scene: &Scene, path: &Path) -> Option<PathBuf> {
    let paint = (1..).zip(&scene.object).flat_map(|(number, object)| {
        let kinds =
            [object.ink.as_ref().map(|_| "ink"), object.scratch.as_ref().map(|_| "scratch")];
        kinds.into_iter().flatten().map(move |kind| path.with_extension(format!("{number}.{kind}")))
    });
    std::iter::once(path.to_owned()).chain(paint).find(|path| path.exists())
}

/// The first of `stem-1.extension`, `stem-2.extension` and so on that the current folder lacks.
pub fn unused_path(stem: &str, extension: &str) -> PathBuf {
    let mut paths = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
