//! The glTF container: its JSON, its buffers, and checked access to both.

use std::borrow::Cow;
use std::cell::Cell;

use data_url::DataUrl;

use super::json::Root;
use crate::error::ensure;
use crate::scene::MAX_GLTF_ELEMENTS;
use crate::scene::files::{self, at, invalid};
use crate::scene::model::builder::Builder;
use crate::{Error, Result};

const EXTENSIONS: [&str; 4] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct Document<'a> {
    pub root: Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The size of all buffers together.
    pub bytes: usize,
    elements_read: Cell<u64>,
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8], builder: &mut Builder) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        let root: Root =
            serde_json::from_str(&files::text(json)).map_err(at("it is not valid glTF"))?;
        let version = &root.asset.version;
        ensure!(version.starts_with("2."), "glTF version `{version}` is not supported; 2.0 is");
        for extension in &root.extensions_required {
            ensure!(
                EXTENSIONS.contains(&extension.as_str()),
                "it requires the extension {extension}, which is not supported; export it without"
            );
        }
        for uri in root.images.iter().filter_map(|image| image.uri.as_deref()) {
            if let Uri::File(name) = Uri::new(uri) {
                builder.root.note(builder.path, &name);
            }
        }
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let data = match &buffer.uri {
                Some(uri) => fetch(uri, builder).map_err(at(format!("buffer {index}")))?.into(),
                None => Cow::from(binary.filter(|_| index == 0).unwrap_or_default()),
            };
            builder.spend(data.len())?;
            buffers.push(data);
        }
        let bytes = buffers.iter().map(|buffer| buffer.len()).sum();
        Ok(Self { root, buffers, bytes, elements_read: Cell::new(0) })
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
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        let past = || format!("buffer view {index} runs past the end of buffer {}", view.buffer);
        Ok((bytes.ok_or_else(|| invalid(past()))?, view.byte_stride.filter(|&stride| stride > 0)))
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
    let version = word(4)?;
    ensure!(version == 2, "GLB version {version} is not supported; 2 is");
    let json = chunk(12)?;
    let next = 20 + json.len();
    Ok((json, (next < word(8)?).then(|| chunk(next)).transpose()?))
}
