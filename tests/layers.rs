//! Imports point down the list of layers in docs/architecture.md, and never up or sideways.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// From the top down. Modules on one line do not know of each other.
const LAYERS: [&[&str]; 11] = [
    &["scene", "capi"],
    &["host"],
    &["surface"],
    &["mask"],
    &["panel", "cut", "ink", "scratch", "crystal"],
    &["canvas", "light", "skinning"],
    &["view"],
    &["mesh"],
    &["gpu"],
    &["glsl"],
    &["error"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// Each module of the library with its files and their code, without comments.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |file: PathBuf| {
        let module = Path::new(file.strip_prefix(&root).unwrap().iter().next()?)
            .file_stem()?
            .to_str()?
            .to_owned();
        let text = fs::read_to_string(&file).unwrap();
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n");
        (module != "lib" && module != "bin").then_some((module, file, code))
    };
    files(&root).into_iter().filter_map(source).collect()
}

#[test]
fn imports_point_down() {
    for (module, file, code) in sources() {
        let own = layer(&module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for path in code.split("crate::").skip(1) {
            let end =
                path.find(if path.starts_with('{') { ';' } else { ':' }).unwrap_or(path.len());
            let names = path[..end]
                .split(|c: char| !c.is_alphanumeric())
                .take(if path.starts_with('{') { usize::MAX } else { 1 });
            for name in
                names.map(|name| if matches!(name, "View" | "Camera") { "view" } else { name })
            {
                let is_allowed = name == module || layer(name).is_none_or(|other| other > own);
                assert!(is_allowed, "{} imports {name}", file.display());
            }
        }
    }
}

#[test]
fn only_the_host_submits_or_waits_and_nothing_prints() {
    for (module, file, code) in sources() {
        let queue_calls =
            ["queue_submit", "wait_idle", "wait_for_fences", "QueryResultFlags::WAIT"];
        let forbidden =
            queue_calls.iter().filter(|_| module != "host").chain(&["println!", "print!", "dbg!"]);
        for call in forbidden {
            assert!(!code.contains(call), "{} calls {call}", file.display());
        }
    }
}

#[test]
fn no_files_of_mask_import_each_other() {
    let in_mask = sources().into_iter().filter(|(module, ..)| module == "mask");
    let stem = |file: PathBuf| file.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut files: BTreeMap<_, _> = in_mask.map(|(_, file, code)| (stem(file), code)).collect();
    // The words of each statement that starts with `start`.
    let statements = |code: &str, start: &str| -> Vec<Vec<String>> {
        let words = |rest: &str| {
            let statement = rest.split(';').next().unwrap();
            statement.split(|c: char| !c.is_alphanumeric() && c != '_').map(Into::into).collect()
        };
        code.split(start).skip(1).map(words).collect()
    };
    let exports = statements(&files.remove("mod").unwrap(), "pub use ");
    let file_of = |word: String| {
        let export = exports.iter().find(|words| !word.is_empty() && words.contains(&word));
        export.map_or(word, |words| words[0].clone())
    };
    let imports_of = |code| statements(code, "\nuse super::").concat().into_iter().map(file_of);
    let mut left: BTreeMap<_, Vec<_>> =
        files.iter().map(|(file, code)| (file, imports_of(code).collect())).collect();
    // Take away the files that import none of those left. Only a cycle can remain.
    while let Some((&file, _)) =
        left.iter().find(|(_, imports)| imports.iter().all(|it| !left.contains_key(it)))
    {
        left.remove(file);
    }
    assert!(left.is_empty(), "some of these import each other: {:?}", left.keys());
}
