//! The parts of a glTF 2.0 document that give shape and base color.
//!
//! The `gltf` crate is not used: it reads no quantized attributes, refuses an empty scene, and
//! panics on several kinds of damaged file.

use std::collections::HashMap;

use serde::Deserialize;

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
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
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
    NodeExtensions { #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing> }
    Instancing { attributes: HashMap<String, usize> }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: HashMap<String, usize>,
        targets: Vec<HashMap<String, usize>>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Material { pbr_metallic_roughness: Pbr, alpha_mode: String, alpha_cutoff: Option<f32> }
    Pbr { base_color_factor: Option<[f32; 4]>, base_color_texture: Option<TextureInfo> }
    TextureInfo { index: usize, tex_coord: u32, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture { source: Option<usize>, sampler: Option<usize> }
    Sampler { wrap_s: u32, wrap_t: u32 }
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
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize> }
    Buffer { uri: Option<String> }
}
