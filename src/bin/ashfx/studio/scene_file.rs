//! A document's file on disk: whether another program has changed it, and what a save would replace.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use ashfx::scene::Scene;

use super::history::Layer;

/// How often the file is looked at.
const POLL: Duration = Duration::from_millis(200);

/// Tells one version of a file from another. A missing file has none.
type Stamp = Option<(SystemTime, u64)>;

/// A scene file as the studio last read or wrote it.
pub struct SceneFile {
    pub path: PathBuf,
    /// What it said then, with the paint files that it named.
    pub scene: Scene,
    stamp: Stamp,
    paint: Vec<(PathBuf, Stamp)>,
    /// The version that [`SceneFile::has_changed`] last reported.
    reported: Stamp,
    /// The version at the last look, and when that was.
    seen: (Stamp, Instant),
}

impl SceneFile {
    /// The file as it is now.
    pub fn new(path: &Path) -> Self {
        let now = stamp(path);
        // Whoever opens the scene reports what is wrong with it.
        let scene = Scene::load(path).unwrap_or_default();
        let layers = scene.object.iter().flat_map(|object| Layer::ALL.map(|it| it.saved(object)));
        let paint = layers
            .chain([scene.ink.saved.as_deref()])
            .flatten()
            .map(|file| (real(file), stamp(file)))
            .collect();
        Self {
            path: path.into(),
            scene,
            stamp: now,
            paint,
            reported: now,
            seen: (now, Instant::now()),
        }
    }

    pub fn is_at(&self, path: &Path) -> bool {
        real(&self.path) == real(path)
    }

    /// Whether two versions name the same paint files, with the same contents.
    pub fn has_same_paint(&self, other: &Self) -> bool {
        let is_within = |a: &Self, b: &Self| a.paint.iter().all(|file| b.paint.contains(file));
        is_within(self, other) && is_within(other, self)
    }

    /// Whether `path` is this file or some of its paint, and holds nothing that the studio has not seen.
    fn accounts_for(&self, path: &Path) -> bool {
        let now = stamp(path);
        (self.is_at(path) && now == self.stamp) || self.paint.contains(&(real(path), now))
    }

    /// True once for each change by another program, when that has stopped writing.
    pub fn has_changed(&mut self) -> bool {
        if self.seen.1.elapsed() < POLL {
            return false;
        }
        let now = stamp(&self.path);
        let (before, _) = std::mem::replace(&mut self.seen, (now, Instant::now()));
        now.is_some() && now == before && std::mem::replace(&mut self.reported, now) != now
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The first file that saving `scene` at `path` would replace, apart from those of the scene's `own`.
pub fn first_replaced(scene: &Scene, path: &Path, own: Option<&SceneFile>) -> Option<PathBuf> {
    let paint = (1..).zip(&scene.object).flat_map(|(number, object)| {
        let kinds = [
            object.ink.as_ref().filter(|ink| !ink.is_in_level()).map(|_| "ink"),
            object.scratch.as_ref().map(|_| "scratch"),
        ];
        kinds.into_iter().flatten().map(move |kind| path.with_extension(format!("{number}.{kind}")))
    });
    let own = own.filter(|own| own.is_at(path));
    let level = scene.has_level().then(|| path.with_extension("ink"));
    let mut written = std::iter::once(path.to_owned()).chain(level).chain(paint);
    written.find(|file| file.exists() && !own.is_some_and(|own| own.accounts_for(file)))
}

/// The first of `stem-1.extension`, `stem-2.extension` and so on that the current folder lacks.
pub fn unused_path(stem: &str, extension: &str) -> PathBuf {
    let mut paths = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
