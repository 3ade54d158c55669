//! The GLSL sources of the crate, and their hash.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;

/// Tests, benchmarks and examples ship their SPIR-V too, so that none of them needs shaderc.
const FOLDERS: [&str; 4] = ["glsl", "benches/glsl", "examples/glsl", "tests/glsl"];

/// The compiler's options are part of what the SPIR-V was made from.
const OPTIONS: &str = include_str!("compile.rs");

/// Each file's text with Unix line endings, by its path from the crate's root.
pub struct Sources(pub BTreeMap<String, String>);

impl Sources {
    pub fn read(root: &Path) -> Result<Self> {
        let mut sources = Self(BTreeMap::new());
        for folder in FOLDERS {
            // A full path makes a checkout that has moved run the script again.
            println!("cargo::rerun-if-changed={}", root.join(folder).display());
            sources.add_folder(root, folder)?;
        }
        Ok(sources)
    }

    fn add_folder(&mut self, root: &Path, folder: &str) -> Result<()> {
        for entry in fs::read_dir(root.join(folder))? {
            let entry = entry?;
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.add_folder(root, &path)?;
            } else if [".glsl", ".vert", ".frag", ".comp"].iter().any(|end| path.ends_with(end)) {
                self.0.insert(path, fs::read_to_string(entry.path())?.replace("\r\n", "\n"));
            }
        }
        Ok(())
    }

    pub fn hash(&self) -> String {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(OPTIONS.replace("\r\n", "\n").as_bytes());
        for (path, text) in &self.0 {
            hasher.update(path.as_bytes());
            hasher.update(text.as_bytes());
        }
        format!("{:08x}", hasher.finalize())
    }

    /// A Rust expression: the name and text of each public include.
    pub fn include_table(&self) -> String {
        let public = self.0.iter().filter(|(path, _)| path.starts_with("glsl/ashfx/"));
        let table: Vec<_> = public.map(|(path, text)| (&path["glsl/".len()..], text)).collect();
        format!("&{table:?}")
    }
}
