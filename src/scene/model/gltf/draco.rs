//! Primitives that are compressed by `KHR_draco_mesh_compression`.

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::document::{Document, item};
use super::{json, primitive};
use crate::Result;
use crate::mesh::{MAX_TRIANGLES, MAX_VERTICES};
use crate::scene::files::{at, invalid};
use crate::scene::model::builder::Builder;
use crate::{Error, scene::MAX_DECODED_BYTES};

const UNSIGNED_INT: u32 = 5125;

/// Replaces the compressed primitives of some meshes by ordinary ones, with new buffers and accessors.
pub(super) fn unpack(
    document: &mut Document,
    meshes: impl Iterator<Item = usize>,
    builder: &mut Builder,
) -> Result<()> {
    let mut triangles_left = MAX_TRIANGLES;
    for mesh in meshes {
        let mut primitives = std::mem::take(&mut document.root.meshes[mesh].primitives);
        for primitive in &mut primitives {
            let Some(draco) = primitive.extensions.draco.take() else { continue };
            if primitive::triangle_count(document, primitive)? > 0
                && !has_fallback(document, primitive)
            {
                let decoded = decode(document.view(draco.buffer_view)?.0, triangles_left, builder);
                let stored = decoded.and_then(|decoded| {
                    triangles_left -= decoded.num_faces().min(triangles_left);
                    store(&decoded, &draco, primitive, document, builder)
                });
                stored.map_err(at(format_args!("mesh {mesh}")))?;
            }
        }
        document.root.meshes[mesh].primitives = primitives;
    }
    Ok(())
}

/// Whether the file has the primitive uncompressed as well. That copy is the more exact one.
fn has_fallback(document: &Document, primitive: &json::Primitive) -> bool {
    let positions = primitive.attributes.get("POSITION");
    let accessor = positions.and_then(|&index| document.root.accessors.get(index));
    accessor.is_some_and(|accessor| accessor.buffer_view.is_some())
}

/// The decoder checks the stream's own counts against the limits, before it unpacks anything.
fn decode(packed: &[u8], max_triangles: usize, builder: &Builder) -> Result<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_faces(max_triangles as u64)
        .with_max_points(MAX_VERTICES as u64)
        .with_max_decoded_bytes(MAX_DECODED_BYTES - builder.decoded_bytes);
    let mut mesh = Mesh::new();
    let decoded =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh);
    decoded.map_err(at("its Draco data is damaged, or past a limit")).map(|()| mesh)
}

/// Points a primitive at the decoded mesh. Primitives can share accessors, so it gets new ones.
fn store(
    mesh: &Mesh,
    draco: &json::Draco,
    primitive: &mut json::Primitive,
    document: &mut Document,
    builder: &mut Builder,
) -> Result<()> {
    let corners = mesh.faces().as_flattened();
    builder.spend(4 * corners.len())?;
    let bytes = corners.iter().flat_map(|point| point.0.to_le_bytes()).collect();
    let (count, shape) = (corners.len(), "SCALAR".into());
    let indices =
        json::Accessor { component_type: UNSIGNED_INT, count, shape, ..Default::default() };
    (primitive.indices, primitive.mode) = (Some(document.add_accessor(indices, bytes)), None);

    for (name, index) in &mut primitive.attributes {
        let Some(&id) = draco.attributes.get(name) else { continue };
        let missing = || Error::Invalid(format!("its Draco data lacks {name:.40}"));
        let attribute = mesh.attribute_by_unique_id(id).ok_or_else(missing)?;
        let accessor = json::Accessor {
            component_type: component_type(attribute.data_type())?,
            normalized: item(&document.root.accessors, *index, "accessor")?.normalized,
            count: mesh.num_points(),
            shape: format!("VEC{}", attribute.num_components()).replace("VEC1", "SCALAR"),
            ..Default::default()
        };
        builder.spend(accessor.count.saturating_mul(attribute.byte_stride() as usize))?;
        let bytes = values(attribute, accessor.count).ok_or_else(missing)?;
        *index = document.add_accessor(accessor, bytes);
    }
    Ok(())
}

/// An attribute's value at each point. Draco keeps a value once, however many points have it.
fn values(attribute: &PointAttribute, points: usize) -> Option<Vec<u8>> {
    let (unique, size) = (attribute.buffer().data(), attribute.byte_stride() as usize);
    let mut bytes = Vec::new();
    for point in 0..points as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(size)?;
        bytes.extend_from_slice(unique.get(start..)?.get(..size)?);
    }
    Some(bytes)
}

/// glTF's code for one of Draco's types.
fn component_type(kind: DataType) -> Result<u32> {
    Ok(match kind {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Int32 | DataType::Uint32 => UNSIGNED_INT,
        DataType::Float32 => 5126,
        _ => {
            return Err(invalid(format!(
                "its Draco data is of the type {kind:?}, which glTF lacks"
            )));
        }
    })
}
