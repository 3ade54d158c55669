//! Which extensions are read, which can be left out, and which make a file unreadable.

use super::json::Root;
use crate::Result;
use crate::error::ensure;
use crate::scene::model::builder::Builder;

const READ: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// An extension's name is a vendor prefix and then a topic. These topics do not affect the model's shape.
const HARMLESS: [&str; 16] = [
    "animation",
    "audio",
    "blend",
    "implicit",
    "interactivity",
    "lightmap",
    "lights",
    "lod",
    "materials",
    "node",
    "packing",
    "physics",
    "structural",
    "techniques",
    "texture",
    "xmp",
];

/// Fails if the file's shape depends on an extension that is not read, and warns of the others.
pub(super) fn check(root: &Root, builder: &mut Builder) -> Result<()> {
    let is_unread = |name: &&String| !READ.contains(&name.as_str());
    for name in root.extensions_required.iter().filter(is_unread) {
        ensure!(
            HARMLESS.contains(&subject(name)),
            "it requires the extension {name:.80}, which is not supported; export it without"
        );
    }
    // A texture in another format often has a PNG as well, so it is judged where it is used.
    let unread = root.extensions_used.iter().chain(&root.extensions_required).filter(is_unread);
    for name in unread.filter(|name| subject(name) != "texture") {
        builder.leave_out(name);
    }
    Ok(())
}

fn subject(extension: &str) -> &str {
    extension.split('_').nth(1).unwrap_or_default()
}
