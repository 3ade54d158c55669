//! Compiles GLSL stages to optimised SPIR-V with shaderc.
//!
//! `glsl/a.vert` becomes `glsl/a.vert.spv`. Each line `// variant: NAME` in it also makes
//! `glsl/a.vert.NAME.spv`, compiled with the macro `NAME` defined; `A.B` defines two.

use std::fs;
use std::path::Path;

use shaderc::{CompileOptions, Compiler, IncludeType, ResolvedInclude, ShaderKind};

use crate::{Result, Sources};

pub fn all(sources: &Sources, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let compiler = Compiler::new()?;
    for (path, text) in &sources.0 {
        let kind = match path.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            Some("comp") => ShaderKind::Compute,
            _ => continue,
        };
        let variants = text.lines().filter_map(|line| line.strip_prefix("// variant: "));
        for variant in variants.map(Some).chain([None]) {
            let options = options(sources, variant)?;
            let spirv = compiler.compile_into_spirv(text, kind, path, "main", Some(&options))?;
            let suffix = variant.map(|name| format!(".{name}")).unwrap_or_default();
            let file = folder.join(format!("{path}{suffix}.spv"));
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(file, spirv.as_binary_u8())?;
        }
    }
    Ok(())
}

fn options<'a>(sources: &'a Sources, variant: Option<&str>) -> Result<CompileOptions<'a>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_1 as u32);
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    for name in variant.iter().flat_map(|names| names.split('.')) {
        options.add_macro_definition(name, None);
    }
    options.set_include_callback(|name, kind, includer, _depth| {
        let folder = match (kind, includer.rsplit_once('/')) {
            (IncludeType::Relative, Some((folder, _))) => folder,
            _ => "glsl",
        };
        let resolved_name = format!("{folder}/{name}");
        let content = sources.0.get(&resolved_name).ok_or(format!("no file {resolved_name}"))?;
        Ok(ResolvedInclude { content: content.clone(), resolved_name })
    });
    Ok(options)
}
