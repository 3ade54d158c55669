//! A host's build script: it compiles the host's own shaders, which include those of ashfx.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let (includes, out) = (env::var("DEP_ASHFX_INCLUDE")?, env::var("OUT_DIR")?);
    let folder = Path::new(&out).join("examples/glsl");
    fs::create_dir_all(&folder)?;
    for entry in fs::read_dir("examples/glsl")? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if path.extension().is_some_and(|end| end == "glsl") {
            continue;
        }
        let source = fs::read_to_string(&path)?;
        let variants = source.lines().filter_map(|line| line.strip_prefix("// variant: "));
        for variant in variants.map(Some).chain([None]) {
            let suffix = variant.map(|name| format!(".{name}")).unwrap_or_default();
            let compiled = Command::new("glslangValidator")
                .args(["--quiet", "--target-env", "vulkan1.1", &format!("-I{includes}")])
                .args(variant.map(|name| format!("-D{name}")))
                .arg(&path)
                .arg("-o")
                .arg(folder.join(format!("{}{suffix}.spv", name.display())))
                .status()?;
            assert!(compiled.success(), "{} does not compile", path.display());
        }
    }
    println!("cargo::rustc-env=ASHFX_SPIRV={out}");
    Ok(())
}
