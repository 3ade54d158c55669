//! The format of saved state, which `docs/saved-state.md` describes.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::mesh::Geometry;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"ashfx\r\n\x1a";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 5 * 4;
const FASTEST: u8 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    AtlasInk = 1,
    VertexInk = 2,
    Scratch = 3,
}

impl Kind {
    fn name(code: u32) -> &'static str {
        match code {
            1 => "ink in an atlas",
            2 => "ink on vertices",
            3 => "a scratch",
            _ => "something unknown",
        }
    }
}

/// What a payload belongs to. State loads only into a canvas with the same subject.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Subject {
    pub kind: Kind,
    /// Texels along a side, or the number of vertices.
    pub size: u32,
    pub mesh: u32,
    pub mapping: u32,
    pub payload_bytes: usize,
}

impl Subject {
    /// The checksum of an attribute at each corner of each triangle. Splitting vertices keeps it.
    pub fn of_corners<T: bytemuck::NoUninit>(geometry: &Geometry, attribute: &[T]) -> u32 {
        let mut checksum = crc32fast::Hasher::new();
        let mut values = Vec::new();
        for corners in geometry.triangles().as_flattened().chunks(4096) {
            values.clear();
            values.extend(corners.iter().map(|&vertex| attribute[vertex as usize]));
            checksum.update(bytemuck::cast_slice(&values));
        }
        checksum.finalize()
    }

    pub fn encode(&self, payload: &[u8]) -> Vec<u8> {
        let words = [VERSION, self.kind as u32, self.size, self.mesh, self.mapping];
        let header = words.map(u32::to_le_bytes);
        let mut bytes = [MAGIC, header.as_flattened(), &compress_to_vec(payload, FASTEST)].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The payload, which has exactly the expected length.
    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let require = |holds: bool, cause: std::fmt::Arguments<'_>| {
            if holds { Ok(()) } else { Err(Error::Saved(cause.to_string())) }
        };
        let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[at + i]));
        let start = &bytes[..bytes.len().min(MAGIC.len())];
        require(MAGIC.starts_with(start), format_args!("is not from ashfx"))?;
        require(bytes.len() >= HEADER_BYTES + 4, format_args!("is damaged: it is cut short"))?;
        let end = bytes.len() - 4;
        let is_whole = crc32fast::hash(&bytes[..end]) == word(end);
        require(is_whole, format_args!("is damaged: its checksum is wrong"))?;

        let [version, kind, size, mesh, mapping] =
            [0, 1, 2, 3, 4].map(|i| word(MAGIC.len() + 4 * i));
        require(
            version == VERSION,
            format_args!("has format version {version}, but this release reads version {VERSION}"),
        )?;
        let names = [kind, self.kind as u32].map(Kind::name);
        require(kind == self.kind as u32, format_args!("holds {}, not {}", names[0], names[1]))?;
        require(mesh == self.mesh, format_args!("belongs to another mesh"))?;
        require(size == self.size, format_args!("has size {size}, not {}", self.size))?;
        require(mapping == self.mapping, format_args!("belongs to another mapping of this mesh"))?;

        let payload = decompress_to_vec_with_limit(&bytes[HEADER_BYTES..end], self.payload_bytes);
        let payload = payload.ok().filter(|payload| payload.len() == self.payload_bytes);
        payload.ok_or_else(|| Error::Saved("is damaged: its contents do not match its size".into()))
    }
}
