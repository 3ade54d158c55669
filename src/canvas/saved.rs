//! The format of saved state, which `docs/saved-state.md` describes.

use bytemuck::{Pod, bytes_of, cast_slice};
use glam::{Vec2, Vec3};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::version_1::{self, LegacyMesh};
use super::{Mapping, Places};
use crate::mesh::{Geometry, GeometryDesc, MAX_RESOLUTION};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"ashfx\r\n\x1a";
const VERSION: u32 = 2;
/// The most bytes that a file may unpack to.
const MAX_PAYLOAD: usize = u32::MAX as usize;
const FASTEST: u8 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    AtlasInk = 1,
    VertexInk = 2,
    Scratch = 3,
    Level = 4,
}

impl Kind {
    fn name(code: u32) -> &'static str {
        match code {
            1 => "ink in an atlas",
            2 => "ink on vertices",
            3 => "a scratch",
            4 => "the ink of a level",
            _ => "something unknown",
        }
    }

    fn value_bytes(self) -> usize {
        if self == Self::Scratch { 1 } else { 6 }
    }
}

/// The contents of a file.
#[derive(Debug)]
pub(crate) struct Saved {
    /// Whether it holds only the changes since a checkpoint. It then carries no mappings, and loads only
    /// under those that it was saved with.
    pub is_delta: bool,
    pub mappings: Vec<Mapping>,
    pub records: Vec<Record>,
}

/// The paint on one instance.
#[derive(Debug)]
pub(crate) struct Record {
    pub id: u64,
    /// The index of its mapping. In a delta it is the [checksum](Mapping::checksum).
    pub mapping: u32,
    /// How many places that has.
    pub count: usize,
    /// One bit for each place, set if it has a value.
    present: Vec<u8>,
    values: Vec<u8>,
}

impl Record {
    /// Takes a value, or none, for each place of a mapping.
    pub fn new<const N: usize>(
        id: u64,
        mapping: u32,
        values: impl ExactSizeIterator<Item = Option<[u8; N]>>,
    ) -> Self {
        let count = values.len();
        let present = vec![0; count.div_ceil(8)];
        let mut record = Self { id, mapping, count, present, values: Vec::new() };
        for (index, value) in values.enumerate().filter_map(|(index, value)| Some((index, value?)))
        {
            record.present[index / 8] |= 1 << (index % 8);
            record.values.extend(value);
        }
        record
    }

    /// What it was made from. `N` is that of the file's kind.
    pub fn values<const N: usize>(&self) -> impl Iterator<Item = Option<[u8; N]>> {
        let mut values = self.values.as_chunks().0.iter().copied();
        let is_present = |index: usize| self.present[index / 8] >> (index % 8) & 1 != 0;
        (0..self.count).map(move |index| is_present(index).then(|| values.next()).flatten())
    }
}

impl Saved {
    pub fn encode(&self, kind: Kind) -> Vec<u8> {
        let counts = [self.is_delta.into(), self.mappings.len() as u32, self.records.len() as u32];
        let mut payload = cast_slice(&counts).to_vec();
        for Mapping { geometry, side, places } in &self.mappings {
            let (code, places): (u32, &[u8]) = match places {
                Places::Vertices => (0, &[]),
                Places::Uvs(uvs) => (1, cast_slice(uvs)),
                Places::Projector(matrix) => (2, bytes_of(matrix)),
            };
            let (positions, triangles) = (geometry.positions(), geometry.triangles());
            let head = [code, *side, positions.len() as u32, triangles.len() as u32];
            for part in [cast_slice(&head), cast_slice(positions), cast_slice(triangles), places] {
                payload.extend_from_slice(part);
            }
        }
        for Record { id, mapping, count, present, values } in &self.records {
            for part in [bytes_of(id), cast_slice(&[*mapping, *count as u32]), present, values] {
                payload.extend_from_slice(part);
            }
        }
        let head = [VERSION, kind as u32];
        let mut bytes = [MAGIC, cast_slice(&head), &compress_to_vec(&payload, FASTEST)].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a file of any version. Version 1 did not store the mesh, so `original` supplies it, for a
    /// kind that it had.
    pub fn decode(bytes: &[u8], kind: Kind, original: Option<LegacyMesh>) -> Result<Self> {
        require(MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]), "is not from ashfx")?;
        let split = bytes.split_last_chunk().filter(|(body, _)| body.len() >= MAGIC.len() + 8);
        let Some((body, checksum)) = split else {
            return Err(refusal("is damaged: it is cut short"));
        };
        let is_whole = crc32fast::hash(body) == u32::from_le_bytes(*checksum);
        require(is_whole, "is damaged: its checksum is wrong")?;

        let mut file = Reader(&body[MAGIC.len()..]);
        let [version, found]: [u32; 2] = file.value()?;
        if !(1..=VERSION).contains(&version) {
            let cause =
                format!("has format version {version}, but this release reads up to {VERSION}");
            return Err(refusal(cause));
        }
        if found != kind as u32 {
            let [found, wanted] = [found, kind as u32].map(Kind::name);
            return Err(refusal(format!("holds {found}, not {wanted}")));
        }
        if version == 1 {
            return version_1::migrate(file, kind, &original.ok_or_else(inconsistent)?);
        }
        let payload =
            decompress_to_vec_with_limit(file.0, MAX_PAYLOAD).map_err(|_| inconsistent())?;
        Reader(&payload).saved(kind)
    }
}

/// Takes values from the front of some bytes.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(inconsistent)
    }

    pub fn value<T: Pod>(&mut self) -> Result<T> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    fn values<T: Pod>(&mut self, count: u32) -> Result<Vec<T>> {
        self.bytes((count as usize).saturating_mul(size_of::<T>()))
            .map(bytemuck::pod_collect_to_vec)
    }

    fn saved(&mut self, kind: Kind) -> Result<Saved> {
        let [is_delta, mappings, records]: [u32; 3] = self.value()?;
        let saved = Saved {
            is_delta: is_delta != 0,
            mappings: (0..mappings).map(|_| self.mapping()).collect::<Result<_>>()?,
            records: (0..records).map(|_| self.record(kind)).collect::<Result<_>>()?,
        };
        let fits = |record: &Record| {
            let mapping = saved.mappings.get(record.mapping as usize);
            saved.is_delta || mapping.is_some_and(|mapping| mapping.count() == record.count)
        };
        let is_single = !saved.is_delta && saved.records.len() == 1;
        let is_sound = saved.records.iter().all(fits) && (kind == Kind::Level || is_single);
        if is_sound && self.0.is_empty() { Ok(saved) } else { Err(inconsistent()) }
    }

    fn mapping(&mut self) -> Result<Mapping> {
        let [code, side, vertices, triangles]: [u32; 4] = self.value()?;
        let (positions, triangles) = (self.values(vertices)?, self.values(triangles)?);
        let has_image = (1..=MAX_RESOLUTION).contains(&side);
        let places = match code {
            0 => Places::Vertices,
            1 if has_image => Places::Uvs(self.values::<Vec2>(vertices)?),
            2 if has_image => Places::Projector(self.value()?),
            _ => return Err(inconsistent()),
        };
        Ok(Mapping { geometry: bare_geometry(positions, triangles)?, side, places })
    }

    fn record(&mut self, kind: Kind) -> Result<Record> {
        let (id, [mapping, count]): (u64, [u32; 2]) = (self.value()?, self.value()?);
        let present: Vec<u8> = self.values(count.div_ceil(8))?;
        let values = present.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
        let values = self.bytes(values * kind.value_bytes())?.to_vec();
        Ok(Record { id, mapping, count: count as usize, present, values })
    }
}

/// A mesh with exactly these vertices. Giving it normals keeps them from being split along creases.
pub(super) fn bare_geometry(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Geometry> {
    let normals = Some(vec![Vec3::Z; positions.len()]);
    Geometry::new(GeometryDesc { positions, triangles, normals, ..Default::default() })
        .map_err(|error| refusal(format!("is damaged: {error}")))
}

pub(crate) fn refusal(cause: impl Into<String>) -> Error {
    Error::Saved(cause.into())
}

pub(super) fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(cause)) }
}

pub(super) fn inconsistent() -> Error {
    refusal("is damaged: its contents do not match its size")
}
