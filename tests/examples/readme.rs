//! The README's code sample is the example's.

use std::fs;
use std::path::Path;

/// The lines of a file between two markers, without the indentation of the first marker.
fn between(file: &str, start: &str, end: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let mut lines = text.lines().skip_while(|line| line.trim() != start);
    let indentation = lines.next().and_then(|line| line.find(start)).expect("the sample is marked");
    let sample = lines.take_while(|line| line.trim() != end);
    sample.map(|line| line.get(indentation..).unwrap_or_default().into()).collect()
}

#[test]
fn the_readme_shows_the_marked_part_of_the_embed_example() {
    let example = between("examples/embed/effects.rs", "// README: start", "// README: end");
    assert!((20..=50).contains(&example.len()), "the sample fits on one screen");
    assert_eq!(between("README.md", "```rust", "```"), example);
}
