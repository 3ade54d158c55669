//! The public GLSL includes, as a host's own compiler meets them.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ashfx::glsl::{INCLUDES, include};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HEADER: &str = "#version 450\n#extension GL_GOOGLE_include_directive : require\n";

/// Compiles a stage with glslang, the other compiler that hosts use. `folder` holds further includes.
fn glslang(name: &str, stage: &str, source: &str, folder: &str) {
    let output =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.spv", name.replace('/', "_")));
    let mut child = Command::new("glslangValidator")
        .args(["--stdin", "-S", stage, "--target-env", "vulkan1.1", "--quiet"])
        .args([format!("-I{ROOT}/glsl"), format!("-I{ROOT}/{folder}")])
        .arg("-o")
        .arg(output)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("glslangValidator runs (on Debian or Ubuntu: apt install glslang-tools)");
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let result = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&result.stdout);
    assert!(result.status.success() && !said.contains("WARNING"), "{name} as {stage}:\n{said}");
}

fn including<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let lines: String = names.into_iter().map(|name| format!("#include \"{name}\"\n")).collect();
    format!("{HEADER}#define ASHFX_MASK_SET 3\n{lines}void main() {{}}\n")
}

#[test]
fn every_include_compiles_with_glslang_alone_twice_and_with_all_others() {
    let names = INCLUDES.iter().map(|(name, _)| *name);
    let (vertex, fragment): (Vec<_>, Vec<_>) = names.partition(|&name| name == "ashfx/clip.glsl");
    for &name in &fragment {
        glslang(name, "frag", &including([name, name]), "glsl");
    }
    glslang("all", "frag", &including(fragment), "glsl");
    let also = ["ashfx/ink_field.glsl", "ashfx/light.glsl", "ashfx/facet.glsl"];
    glslang("all", "vert", &including(vertex.into_iter().chain(also)), "glsl");
    for stage in ["vert", "comp"] {
        glslang("paint", stage, &including(["ashfx/ink.glsl", "ashfx/scratch.glsl"]), "glsl");
    }
}

#[test]
fn the_custom_engines_shaders_compile_with_glslang() {
    let mut count = 0;
    for entry in fs::read_dir(Path::new(ROOT).join("examples/glsl")).unwrap() {
        let (name, path) =
            entry.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).unwrap();
        if let Some((_, stage @ ("vert" | "frag"))) = name.rsplit_once('.') {
            let source = fs::read_to_string(path).unwrap();
            glslang(&name, stage, &source, "examples/glsl");
            count += 1;
        }
    }
    assert!(count >= 10);
}

#[test]
fn rust_has_the_same_text_as_the_folder() {
    let folder = fs::read_dir(Path::new(ROOT).join("glsl/ashfx")).unwrap();
    let files: Vec<_> = folder.map(Result::unwrap).collect();
    assert_eq!(files.len(), INCLUDES.len());
    for file in files {
        let text = fs::read_to_string(file.path()).unwrap().replace("\r\n", "\n");
        assert_eq!(include(&format!("ashfx/{}", file.file_name().display())), Some(&*text));
    }
    assert_eq!(include("ashfx/missing.glsl"), None);
}

#[test]
fn only_the_mask_set_declares_a_binding() {
    let binding =
        INCLUDES.iter().filter(|(_, text)| text.lines().any(|line| line.starts_with("layout(")));
    assert_eq!(binding.map(|(name, _)| *name).collect::<Vec<_>>(), ["ashfx/mask_set.glsl"]);
}
