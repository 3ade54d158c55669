//! The glTF container: its JSON, its buffers, and checked access to both.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use data_url::DataUrl;

use super::json::{self, Root};
use super::{extensions, meshopt};
use crate::scene::MAX_GLTF_ELEMENTS;
use crate::scene::files::{self, at, invalid};
use crate::scene::model::builder::Builder;
use crate::{Error, Result};

pub(super) struct Document<'a> {
    pub root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The contents of each compressed view, once it has been used.
    unpacked: Vec<OnceCell<Vec<u8>>>,
    /// The size of the buffers and of those contents together.
    pub bytes: Cell<usize>,
    elements_read: Cell<u64>,
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8], builder: &mut Builder) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let root = Root::parse(&files::text(json))?;
        extensions::check(&root, builder)?;
        for uri in root.images.iter().filter_map(|image| image.uri.as_deref()) {
            if let Uri::File(name) = Uri::new(uri) {
                builder.root.note(builder.path, &name);
            }
        }
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let data = match &buffer.uri {
                // A fallback buffer is only for readers without meshopt, and is often missing.
                Some(uri) if buffer.extensions.meshopt.fallback => {
                    fetch(uri, builder).unwrap_or_default().into()
                }
                Some(uri) => fetch(uri, builder).map_err(at(format!("buffer {index}")))?.into(),
                None => Cow::from(binary.filter(|_| index == 0).unwrap_or_default()),
            };
            builder.spend(data.len())?;
            buffers.push(data);
        }
        for packed in root.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref()) {
            builder.spend(packed.count.saturating_mul(packed.byte_stride))?;
        }
        let bytes = Cell::new(buffers.iter().map(|buffer| buffer.len()).sum());
        let unpacked = vec![OnceCell::new(); root.buffer_views.len()];
        Ok(Self { root, buffers, unpacked, bytes, elements_read: Cell::new(0) })
    }

    /// Adds an accessor of tightly packed `bytes`, and returns its index.
    pub fn add_accessor(&mut self, accessor: json::Accessor, bytes: Vec<u8>) -> usize {
        let Root { accessors, buffer_views, .. } = &mut self.root;
        let (buffer, byte_length) = (self.buffers.len(), bytes.len());
        accessors.push(json::Accessor { buffer_view: Some(buffer_views.len()), ..accessor });
        buffer_views.push(json::View { buffer, byte_length, ..Default::default() });
        self.buffers.push(bytes.into());
        self.bytes.update(|held| held + byte_length);
        accessors.len() - 1
    }

    /// Counts elements that are about to be read. Nodes share meshes and primitives share
    /// accessors, so a small file can ask for work without end.
    pub fn spend(&self, elements: usize) -> Result<()> {
        self.elements_read.update(|read| read.saturating_add(elements as u64));
        let what = "the number of elements that its nodes use";
        Error::check_limit(what, self.elements_read.get(), MAX_GLTF_ELEMENTS)
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let span = |buffer: usize, offset: usize, length: usize| {
            let rest = item(&self.buffers, buffer, "buffer")?.get(offset..);
            let past =
                || invalid(format!("buffer view {index} runs past the end of buffer {buffer}"));
            rest.and_then(|rest| rest.get(..length)).ok_or_else(past)
        };
        let bytes =
            match (span(view.buffer, view.byte_offset, view.byte_length), &view.extensions.meshopt)
            {
                (Err(_), Some(_)) if let Some(bytes) = self.unpacked[index].get() => bytes,
                (Err(_), Some(json)) => {
                    let bytes = meshopt::unpack(
                        span(json.buffer, json.byte_offset, json.byte_length)?,
                        json,
                    );
                    let bytes = bytes.map_err(at(format_args!("buffer view {index}")))?;
                    self.bytes.update(|held| held + bytes.len());
                    self.unpacked[index].get_or_init(|| bytes)
                }
                (plain, _) => plain?,
            };
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0)))
    }
}

/// The item of a list that an index in the file refers to.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::Invalid(format!("there is no {what} {index}")))
}

/// Where a buffer or an image is.
pub(super) enum Uri<'a> {
    Data(DataUrl<'a>),
    /// Its path, relative to the model.
    File(Cow<'a, str>),
}

impl<'a> Uri<'a> {
    pub fn new(uri: &'a str) -> Self {
        let file = |_| Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        DataUrl::process(uri).map_or_else(file, Self::Data)
    }
}

pub(super) fn unpack(data: &DataUrl) -> Result<Vec<u8>> {
    Ok(data.decode_to_vec().map_err(at("its data URI is damaged"))?.0)
}

/// The bytes of the buffer at a URI.
fn fetch(uri: &str, builder: &mut Builder) -> Result<Vec<u8>> {
    match Uri::new(uri) {
        Uri::Data(data) => unpack(&data),
        Uri::File(name) => files::read(&builder.root.buffer(&name)?),
    }
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = || invalid("the file is truncated");
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Ok::<_, Error>(u32::from_le_bytes(*bytes) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        file.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(truncated)
    };
    json::check_version(&format!("{}.0", word(4)?))?;
    let json = chunk(12)?;
    let next = 20 + json.len();
    Ok((json, (next < word(8)?).then(|| chunk(next)).transpose()?))
}
