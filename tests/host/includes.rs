//! The public GLSL includes, as a host's own compiler meets them.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ash::vk;
use ashfx::glsl::{INCLUDES, include};
use ashfx::gpu::{DepthOrder, GraphicsDesc, Pipeline, PipelineLayout};
use ashfx::host::{Screen, ScreenDesc};
use ashfx::mask::{self, Masks, Role};

use crate::common::with_host;
use crate::spirv;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HEADER: &str = "#version 450\n#extension GL_GOOGLE_include_directive : require\n";

/// Compiles a stage with glslang, the other compiler that hosts use. `folder` holds further includes.
fn glslang(name: &str, stage: &str, source: &str, folder: &str) -> Vec<u32> {
    let output =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.spv", name.replace('/', "_")));
    let mut child = Command::new("glslangValidator")
        .args(["--stdin", "-S", stage, "--target-env", "vulkan1.1", "--quiet"])
        .args([format!("-I{ROOT}/glsl"), format!("-I{ROOT}/{folder}")])
        .arg("-o")
        .arg(&output)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("glslangValidator runs (on Debian or Ubuntu: apt install glslang-tools)");
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let result = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&result.stdout);
    assert!(result.status.success() && !said.contains("WARNING"), "{name} as {stage}:\n{said}");
    bytemuck::pod_collect_to_vec(&fs::read(output).unwrap())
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
}

/// A stage that calls every function which reads an image, with these macros defined.
fn bindless(stage: &str, macros: &[&str]) -> Vec<u32> {
    let macros_text: String = macros.iter().map(|name| format!("#define {name}\n")).collect();
    let source = format!("{HEADER}{macros_text}#include \"bindless.glsl\"\n");
    glslang(&format!("{stage}-{}", macros.join("-")), stage, &source, "tests/includes")
}

/// The opcode and operands of each instruction.
fn instructions(spirv: &[u32]) -> Vec<(u32, &[u32])> {
    let (mut rest, mut all) = (&spirv[5..], Vec::new());
    while let Some(&first) = rest.first() {
        all.push((first & 0xffff, &rest.split_off(..first as usize >> 16).unwrap()[1..]));
    }
    all
}

#[test]
fn the_gradient_forms_take_no_derivative_in_any_stage() {
    let has_derivative = |spirv: Vec<u32>| {
        // From OpDPdx to OpFwidthCoarse, and OpImageSampleImplicitLod.
        instructions(&spirv).iter().any(|(opcode, _)| matches!(opcode, 207..=215 | 87))
    };
    assert!(has_derivative(bindless("frag", &["FRAGMENT"])));
    assert!(!has_derivative(bindless("frag", &["ASHFX_NO_DERIVATIVES"])));
    assert!(!has_derivative(bindless("vert", &[])));
    assert!(!has_derivative(bindless("comp", &["ASHFX_SEPARATE_SAMPLERS"])));
}

#[test]
fn every_read_of_a_bindless_image_is_marked_nonuniform() {
    const DECORATE: u32 = 71;
    const NON_UNIFORM: u32 = 5300;
    for samplers in ["COMBINED_SAMPLERS", "ASHFX_SEPARATE_SAMPLERS"] {
        let spirv = bindless("frag", &["FRAGMENT", "ASHFX_NONUNIFORM", samplers]);
        let all = instructions(&spirv);
        // The instructions that sample, fetch or query an image have it as their third operand.
        let reads: Vec<_> =
            all.iter().filter(|read| matches!(read.0, 87..=98 | 103..=107)).collect();
        assert!(reads.len() > 10);
        for (opcode, operands) in reads {
            let is_marked = all.contains(&(DECORATE, &[operands[2], NON_UNIFORM]));
            assert!(is_marked, "opcode {opcode} with {samplers}");
        }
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

#[test]
fn a_vertex_stage_with_outputs_pairs_with_the_depth_stage_under_validation() {
    with_host(|host| {
        let desc = ScreenDesc { size: [8, 8], samples: 1, depth: DepthOrder::Normal };
        let (gpu, stages) = (host.gpu(), vk::ShaderStageFlags::VERTEX);
        let (screen, depth) =
            (Screen::new(gpu, &desc)?, Masks::depth_spirv(Role::Count, 0).unwrap());
        // SAFETY: the stages match the layout, and the pass is the screen's.
        unsafe {
            let layout = PipelineLayout::new::<()>(gpu, "test", &[mask::set_layout(gpu)?], stages)?;
            let (vertex, fragment) =
                (spirv!("varyings.vert"), bytemuck::cast_slice::<_, u8>(&depth));
            let pass = &screen.target().pass;
            let desc = GraphicsDesc::new(pass, &layout, vertex.into(), Some(fragment.into()));
            Pipeline::graphics(gpu, "test", &GraphicsDesc { blend: &[], ..desc }).map(drop)
        }
    });
}
