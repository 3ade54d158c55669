//! The images of brushes, on their way to a shader.

use super::Bitmap;

/// The bitmaps that waiting brushes use. They travel with the frame's data, so any number of them
/// costs no descriptor and no lasting memory. `canvas/stamp.glsl` reads them.
#[derive(Debug, Default)]
pub(crate) struct Stamps {
    bitmaps: Vec<(Bitmap, u32)>,
    bytes: u32,
}

impl Stamps {
    /// How a shader names `bitmap`: its first byte, and its width with its height in the high half.
    pub fn add(&mut self, bitmap: &Bitmap) -> [u32; 2] {
        let is_same = |(other, _): &&(Bitmap, u32)| std::ptr::eq(other.values(), bitmap.values());
        let offset = self.bitmaps.iter().rfind(is_same).map_or(self.bytes, |&(_, offset)| offset);
        if offset == self.bytes {
            self.bitmaps.push((bitmap.clone(), offset));
            self.bytes += bitmap.values().len().next_multiple_of(4) as u32;
        }
        let [width, height] = bitmap.size();
        [offset, width | height << 16]
    }

    /// Whether further bitmaps belong in another upload, which has to fit a storage buffer.
    pub fn is_full(&self) -> bool {
        self.bytes >= 32 << 20
    }

    pub fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// Writes them at the start of `mapped`.
    pub fn write(&self, mapped: &mut [u8]) {
        for (bitmap, offset) in &self.bitmaps {
            mapped[*offset as usize..][..bitmap.values().len()].copy_from_slice(bitmap.values());
        }
    }

    pub fn clear(&mut self) {
        self.bitmaps.clear();
        self.bytes = 0;
    }
}
