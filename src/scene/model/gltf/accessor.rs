//! Typed arrays in glTF buffers. They are read in place, so no count in the file sizes an
//! allocation before it has been checked against the bytes that are there.

use rustc_hash::FxHashMap;

use super::document::{Document, item};
use crate::error::ensure;
use crate::scene::files::{at, invalid};
use crate::{Error, Result};

/// Noting a sparse element takes about as long as reading this many dense ones.
const SPARSE_COST: usize = 8;

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::Invalid(format!("the component type {code} is unknown"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn read(self, b: &[u8], normalized: bool) -> f64 {
        let (value, greatest): (f64, f64) = match self {
            Self::I8 => (b[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (b[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), u16::MAX.into()),
            Self::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
            Self::F32 => return f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        };
        if normalized { (value / greatest).max(-1.0) } else { value }
    }
}

/// An accessor whose every element is known to lie within its buffer.
pub(super) struct Accessor<'a> {
    pub count: usize,
    component: Component,
    pub width: usize,
    normalized: bool,
    /// The elements and their stride. Without them, all are zero.
    dense: Option<(&'a [u8], usize)>,
    sparse: FxHashMap<usize, &'a [u8]>,
}

impl<'a> Accessor<'a> {
    /// Opens the accessor that a property names, if that is given.
    pub fn open(document: &'a Document, index: Option<&usize>) -> Result<Option<Self>> {
        let Some(&index) = index else { return Ok(None) };
        let json = item(&document.root.accessors, index, "accessor")?;
        Self::check(document, json).map(Some).map_err(at(format_args!("accessor {index}")))
    }

    fn check(document: &'a Document, json: &super::json::Accessor) -> Result<Self> {
        let component = Component::new(json.component_type)?;
        let width = match json.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(Error::Invalid(format!("the type `{other}` does not fit here"))),
        };
        let size = width * component.size();
        let span = |view: usize, offset: usize, count: usize, size: usize| {
            let (bytes, stride) = document.view(view)?;
            let stride = stride.unwrap_or(size);
            let end =
                count.checked_sub(1).map_or(0, |n| n.saturating_mul(stride).saturating_add(size));
            let bytes = bytes.get(offset..).and_then(|rest| rest.get(..end));
            let past = || invalid(format!("its {count} elements run past buffer view {view}"));
            Ok::<_, Error>((bytes.ok_or_else(past)?, stride))
        };
        let dense = json.buffer_view.map(|view| span(view, json.byte_offset, json.count, size));
        let dense = dense.transpose()?;
        ensure!(
            json.count <= document.bytes.get(),
            "its {} elements are not in the file",
            json.count
        );

        let mut sparse = FxHashMap::default();
        if let Some(super::json::Sparse { count, indices, values }) = &json.sparse {
            let kind = Component::new(indices.component_type)?;
            let indices = span(indices.buffer_view, indices.byte_offset, *count, kind.size())?;
            let values = span(values.buffer_view, values.byte_offset, *count, size)?;
            document.spend(count.saturating_mul(SPARSE_COST))?;
            for i in 0..*count {
                let element = kind.read(&indices.0[i * indices.1..], false) as usize;
                sparse.insert(element, &values.0[i * values.1..]);
            }
        }
        Ok(Self { count: json.count, component, width, normalized: json.normalized, dense, sparse })
    }

    /// The first `N` components of an element. Those that it lacks are 1, as alpha is.
    #[inline]
    pub fn get<const N: usize>(&self, element: usize) -> Result<[f64; N]> {
        ensure!(element < self.count, "element {element} is past an accessor of {}", self.count);
        let dense = || self.dense.map(|(bytes, stride)| &bytes[element * stride..]);
        let bytes = self.sparse.get(&element).copied().or_else(dense);
        Ok(std::array::from_fn(|i| match bytes {
            _ if i >= self.width => 1.0,
            Some(bytes) => {
                self.component.read(&bytes[i * self.component.size()..], self.normalized)
            }
            None => 0.0,
        }))
    }
}
