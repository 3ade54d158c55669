//! The parts of a glTF 2.0 document that give shape, materials and motion.
//!
//! The `gltf` crate is not used: it reads no quantized attributes, refuses an empty scene, and
//! panics on several kinds of damaged file.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Result;
use crate::error::ensure;
use crate::scene::files::at;

/// Declares objects whose every property may be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub $field: $type),* }
    )*};
}

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
    }
    Asset { version: String }
    Scene { nodes: Vec<usize> }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: HashMap<String, usize> }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: HashMap<String, usize>,
        targets: Vec<HashMap<String, usize>>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: HashMap<String, u32> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: String }
    Material {
        pbr_metallic_roughness: Pbr,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: Vec<f32>,
        extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Glossy>,
        #[serde(rename = "KHR_materials_emissive_strength")] emissive: Emissive,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<IgnoredAny>,
    }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<IgnoredAny>,
    }
    Emissive { emissive_strength: Option<f32> }
    TextureInfo {
        index: usize,
        tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureExtensions,
    }
    TextureExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: HashMap<String, Source> }
    Source { source: Option<usize> }
    Sampler { wrap_s: u32, wrap_t: u32, mag_filter: u32, min_filter: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, extensions: BufferExtensions }
    BufferExtensions {
        #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
        meshopt: Fallback,
    }
    Fallback { fallback: bool }
}

impl Root {
    pub fn parse(text: &str) -> Result<Self> {
        const INVALID: &str = "it is not valid glTF";
        // Going through a tree of values is slower, so only a file that needs it does.
        let root: Self = serde_json::from_str(text).or_else(|first| {
            let mut tree: Value = serde_json::from_str(text).map_err(at(INVALID))?;
            if let Some(version) = tree.pointer("/asset/version") {
                check_version(version.to_string().trim_matches('"'))?;
            }
            mend_integers(&mut tree);
            // Only the first error has a line, but it may be about a number that has been mended.
            let is_mended = first.to_string().starts_with("invalid type: floating point");
            let cause = |second| if is_mended { second } else { first };
            serde_json::from_value(tree).map_err(cause).map_err(at(INVALID))
        })?;
        check_version(&root.asset.version).map(|()| root)
    }
}

pub fn check_version(version: &str) -> Result<()> {
    ensure!(
        version.split('.').next() == Some("2"),
        "glTF version `{version:.20}` is not supported; export it as glTF 2.0, or convert it, \
         as `gltf-pipeline` does"
    );
    Ok(())
}

/// Turns numbers such as `6.0` into integers. JSON makes no difference, and some exporters write them.
fn mend_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mend_integers),
        Value::Object(properties) => properties.values_mut().for_each(mend_integers),
        _ => {
            let is_whole = |number: &f64| f64::from(*number as u32).to_bits() == number.to_bits();
            if let Some(number) = value.as_f64().filter(is_whole) {
                *value = (number as u32).into();
            }
        }
    }
}
