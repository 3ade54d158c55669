//! Buffer views that are compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! This follows the appendices of the Khronos specification. The decoders that exist as crates either
//! build C++ or lack the current format.

mod attributes;
mod filters;
mod indices;

use super::json::Meshopt;
use crate::Result;
use crate::error::ensure;
use crate::scene::files::invalid;

/// The bytes of a view. They grow only as `packed` yields them, so a false count reserves nothing.
pub(super) fn unpack(packed: &[u8], json: &Meshopt) -> Result<Vec<u8>> {
    let (count, stride, stream) = (json.count, json.byte_stride, Stream(packed));
    let is_index = [2, 4].contains(&stride);
    let bytes = match json.mode.as_str() {
        "ATTRIBUTES" if stride % 4 == 0 && (4..=256).contains(&stride) => {
            attributes::decode(stream, count, stride)
        }
        "TRIANGLES" if is_index && count % 3 == 0 => indices::triangles(stream, count / 3, stride),
        "INDICES" if is_index => indices::sequence(stream, count, stride),
        mode => {
            let cause =
                format!("meshopt has no mode `{mode:.40}` for {count} elements of {stride} bytes");
            return Err(invalid(cause));
        }
    };
    let mut bytes = bytes.ok_or_else(|| invalid("its meshopt data is damaged"))?;
    let filter = json.filter.as_deref().unwrap_or("NONE");
    ensure!(
        filters::undo(filter, &mut bytes, stride).is_some(),
        "meshopt has no filter `{filter:.40}` for elements of {stride} bytes"
    );
    Ok(bytes)
}

/// Compressed bytes that are still to be read. Each call gives `None` if they run out.
struct Stream<'a>(&'a [u8]);

impl<'a> Stream<'a> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Takes bytes from the end.
    fn tail(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(self.0.len().checked_sub(count)?..)
    }

    /// An unsigned LEB128 number of up to five bytes.
    fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.byte()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// Returns `decoded` if the stream has no bytes left over, as a valid one does not.
    fn finish<T>(self, decoded: T) -> Option<T> {
        self.0.is_empty().then_some(decoded)
    }
}

/// The difference that a code stands for, in two's complement: 0, -1, 1, -2 and so on.
fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}
