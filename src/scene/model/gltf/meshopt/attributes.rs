//! Mode `ATTRIBUTES`: each element as its difference from the one before, one byte position at a time.

use super::{Stream, unzigzag};

/// Differences are packed in groups of this many elements.
const GROUP: usize = 16;
const MAX_BLOCK_BYTES: usize = 8192;
const MAX_BLOCK_ELEMENTS: usize = 256;

/// `stride` is a multiple of 4, up to 256.
pub(super) fn decode(mut stream: Stream, count: usize, stride: usize) -> Option<Vec<u8>> {
    // A channel is four bytes of the element. Version 1 has a byte for each, twice over.
    let (channel_bytes, least_tail) = match stream.byte()? {
        0xa0 => (0, 32),
        0xa1 => (stride / 4, 24),
        _ => return None,
    };
    let channel_modes = stream.tail(channel_bytes)?;
    let mut previous = stream.tail(stride)?.to_vec();
    stream.tail(usize::saturating_sub(least_tail, stride + channel_bytes))?;

    let block_elements = (MAX_BLOCK_BYTES / stride / GROUP * GROUP).min(MAX_BLOCK_ELEMENTS);
    let mut rows = vec![[0; MAX_BLOCK_ELEMENTS]; stride];
    let mut bytes = Vec::new();
    for start in (0..count).step_by(block_elements) {
        let elements = block_elements.min(count - start);
        let controls = stream.take(channel_bytes)?;
        for (position, row) in rows.iter_mut().enumerate() {
            match two_bits(controls, position) {
                None => unpack_row(&mut stream, row, elements, [0, 2, 4, 8])?,
                Some(0) => unpack_row(&mut stream, row, elements, [0, 1, 2, 4])?,
                Some(1) => unpack_row(&mut stream, row, elements, [1, 2, 4, 8])?,
                Some(2) => row.fill(0),
                Some(_) => row[..elements].copy_from_slice(stream.take(elements)?),
            }
        }
        for element in 0..elements {
            let channels = previous.as_chunks_mut().0.iter_mut().zip(rows.as_chunks::<4>().0);
            for (channel, (value, rows)) in channels.enumerate() {
                let mode = channel_modes.get(channel).copied().unwrap_or(0);
                *value = add(*value, rows.each_ref().map(|row| row[element]), mode)?;
            }
            bytes.extend_from_slice(&previous);
        }
    }
    stream.finish(bytes)
}

/// One of the values that are packed four to a byte, from the low bits up.
fn two_bits(packed: &[u8], index: usize) -> Option<usize> {
    Some(usize::from(packed.get(index / 4)? >> (index % 4 * 2) & 3))
}

/// Reads one byte position of a block's elements. Each group chooses among four `widths` in bits.
fn unpack_row(
    stream: &mut Stream,
    row: &mut [u8],
    elements: usize,
    widths: [usize; 4],
) -> Option<()> {
    let groups = &mut row.as_chunks_mut::<GROUP>().0[..elements.div_ceil(GROUP)];
    let choices = stream.take(groups.len().div_ceil(4))?;
    for (index, group) in groups.iter_mut().enumerate() {
        let width = widths[two_bits(choices, index)?];
        let packed = stream.take(GROUP * width / 8)?;
        match width {
            0 => group.fill(0),
            8 => group.copy_from_slice(packed),
            _ => {
                // A value with every bit set stands for a whole byte that follows the group.
                let escape = (1 << width) - 1;
                for (bit, value) in (0..).step_by(width).zip(group) {
                    let shift = if width == 1 { bit % 8 } else { 8 - width - bit % 8 };
                    let short = packed[bit / 8] >> shift & escape;
                    *value = if short == escape { stream.byte()? } else { short };
                }
            }
        }
    }
    Some(())
}

/// A channel's next value, from its last one and their coded difference.
fn add(last: [u8; 4], code: [u8; 4], mode: u8) -> Option<[u8; 4]> {
    Some(match (mode & 15, mode >> 4) {
        (0, 0) => std::array::from_fn(|i| last[i].wrapping_add(unzigzag(code[i].into()) as u8)),
        (1, 0) => {
            let half = |bytes: [u8; 4], i: usize| u16::from_le_bytes([bytes[i], bytes[i + 1]]);
            let sum = |i| half(last, i).wrapping_add(unzigzag(half(code, i).into()) as u16);
            (u32::from(sum(0)) | u32::from(sum(2)) << 16).to_le_bytes()
        }
        (2, turn) => {
            let changed_bits = u32::from_le_bytes(code).rotate_right(turn.into());
            (u32::from_le_bytes(last) ^ changed_bits).to_le_bytes()
        }
        _ => return None,
    })
}
