//! Tables of the shards for the angles in use, which halve the cost of shading a crystal.

use std::sync::{Arc, Mutex};

use arrayvec::ArrayVec;
use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::Crystal;
use super::table_image::{Key, MAX_ROWS, Table, TableImage, WIDTH};
use crate::Result;
use crate::gpu::{Frame, Gpu, Prepare, lock};

/// More tables than fit in the image, for crystals of the usual density.
const MAX_TABLES: usize = 128;

/// The tables of one device. Clones are the same tables.
///
/// A table serves every crystal layer with its angle and density. The device makes one by itself for a
/// layer that is drawn unchanged in two frames running. A crystal that changes every frame has
/// tables if it is passed to [`ShardTables::request`] before each [`Frame::prepare`]. A crystal with
/// none is shaded by arithmetic, and looks the same.
#[derive(Debug, Clone)]
pub struct ShardTables(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    image: TableImage,
    /// In the order of their rows.
    tables: ArrayVec<Table, MAX_TABLES>,
    requested: Keys,
    /// The keys looked up in the newest frame, and in the last earlier frame that looked up any.
    drawn: Keys,
    drawn_before: Keys,
    /// The keys that were looked up in two consecutive frames.
    steady: Keys,
    newest_frame: Option<u64>,
}

/// A set of keys, which ignores those that it has no room for.
#[derive(Debug, Clone, Default)]
struct Keys(ArrayVec<Key, MAX_TABLES>);

impl Keys {
    fn add(&mut self, keys: impl IntoIterator<Item = Key>) {
        for key in keys {
            if !self.0.is_full() && !self.0.contains(&key) {
                self.0.push(key);
            }
        }
    }
}

/// The tables as one frame has them.
#[derive(Debug)]
pub struct FrameTables {
    shared: ShardTables,
    tables: ArrayVec<Table, MAX_TABLES>,
    descriptor: Option<vk::DescriptorImageInfo>,
    /// From one texel to the next, in UV.
    step: Vec2,
    drawn: Keys,
}

/// `AshfxCrystalTables` of `ashfx/crystal.glsl`, in std140 layout.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CrystalTables {
    pub(crate) first: Vec4,
    pub(crate) second: Vec4,
}

impl ShardTables {
    /// The tables of this device. The first call makes a pipeline.
    pub fn of(gpu: &Gpu) -> Result<Self> {
        let shared = gpu.shared(|| {
            let tables = Self(Arc::new(Mutex::new(State {
                image: TableImage::new(gpu)?,
                tables: ArrayVec::new(),
                requested: Keys::default(),
                drawn: Keys::default(),
                drawn_before: Keys::default(),
                steady: Keys::default(),
                newest_frame: None,
            })));
            gpu.prepare_every_frame(tables.clone());
            Ok(tables)
        })?;
        Ok(Self::clone(&shared))
    }

    /// Asks for a crystal's tables in the next frame that is prepared. It records no work itself.
    pub fn request(&self, crystal: &Crystal) {
        lock(&self.0).requested.add(keys(crystal).into_iter().flatten());
    }

    /// The tables that the prepared `frame` can read.
    pub fn in_frame(&self, frame: &Frame) -> FrameTables {
        let state = lock(&self.0);
        // Another thread may have prepared a later frame already.
        let is_ready = |table: &Table| table.frame <= frame.number();
        let tables: ArrayVec<_, _> = state.tables.iter().copied().filter(is_ready).collect();
        FrameTables {
            descriptor: state.image.descriptor().filter(|_| !tables.is_empty()),
            step: Vec2::new(WIDTH as f32, state.image.rows() as f32).recip(),
            shared: self.clone(),
            drawn: Keys::default(),
            tables,
        }
    }
}

impl FrameTables {
    /// The `sampler2DArray` that holds every table, if there is one. It can change between frames.
    pub fn descriptor(&self) -> Option<vk::DescriptorImageInfo> {
        self.descriptor
    }

    /// Where the tables of a crystal are, if it has them.
    pub fn find(&mut self, crystal: &Crystal) -> Option<CrystalTables> {
        let keys = keys(crystal)?;
        self.drawn.add(keys);
        let [first, second] = keys.map(|key| {
            let table = self.tables.iter().find(|table| table.key == key)?;
            Some(Vec4::from(((table.origin().as_vec2() + 0.5) * self.step, self.step)))
        });
        Some(CrystalTables { first: first?, second: second? })
    }
}

impl Drop for FrameTables {
    fn drop(&mut self) {
        lock(&self.shared.0).drawn.add(self.drawn.0.drain(..));
    }
}

/// The keys of both layers, unless one is too dense for a table.
fn keys(crystal: &Crystal) -> Option<[Key; 2]> {
    let [first, second] = crystal.layers.map(|layer| Key::new(layer.angle, crystal.reach(&layer)));
    Some([first?, second?])
}

impl Prepare for ShardTables {
    unsafe fn prepare(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> Result<()> {
        let state = &mut *lock(&self.0);
        let is_new_frame = state.newest_frame.replace(frame.number()) != Some(frame.number());
        if is_new_frame && !state.drawn.0.is_empty() {
            let drawn = std::mem::take(&mut state.drawn);
            let again = drawn.0.iter().filter(|key| state.drawn_before.0.contains(key));
            state.steady = Keys(again.copied().collect());
            state.drawn_before = drawn;
        }
        let mut wanted = std::mem::take(&mut state.requested);
        wanted.add(state.steady.0.iter().copied());
        let Some(mut tables) = arrange(&state.tables, &wanted, frame.number()) else {
            return Ok(());
        };

        let rows = tables.last().map_or(0, Table::end_row);
        if state.image.rows() < rows {
            // Crystals look the same without tables, so a lack of memory for them is no error.
            if let Err(error) = state.image.grow(frame.gpu(), rows) {
                log::debug!("crystals go without tables: {error}");
                return Ok(());
            }
            state.tables.clear();
            tables.iter_mut().for_each(|table| table.frame = frame.number());
        }
        let kept = state.tables.iter().zip(&tables).take_while(|(old, new)| old == new).count();
        // SAFETY: the caller's promise.
        unsafe { state.image.fill(frame, cmd, &tables[kept..]) }?;
        state.tables = tables;
        Ok(())
    }
}

/// The tables to have from `frame` on, or `None` if the present ones will do.
///
/// Those that are still wanted come first, in their order. So tables that never change gather at the
/// front, where they keep their rows and need not be filled again.
fn arrange(present: &[Table], wanted: &Keys, frame: u64) -> Option<ArrayVec<Table, MAX_TABLES>> {
    let is_present = |key: &Key| present.iter().any(|table| table.key == *key);
    let staying = present.iter().map(|table| table.key).filter(|key| wanted.0.contains(key));
    let mut tables = ArrayVec::<Table, _>::new();
    for key in staying.chain(wanted.0.iter().copied().filter(|key| !is_present(key))) {
        let table = Table { key, first_row: tables.last().map_or(0, Table::end_row), frame };
        let unmoved = present.get(tables.len()).filter(|old| Table { frame, ..**old } == table);
        if table.end_row() <= MAX_ROWS {
            tables.push(unmoved.copied().unwrap_or(table));
        }
    }
    tables.iter().any(|table| !is_present(&table.key)).then_some(tables)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys_of(angles: impl IntoIterator<Item = u16>) -> Keys {
        let key = |angle| Key::new(f32::from(angle), Vec2::splat(46.0)).unwrap();
        Keys(angles.into_iter().map(key).collect())
    }

    #[test]
    fn steady_tables_keep_their_rows_while_another_wanders() {
        let first = arrange(&[], &keys_of([100, 1, 2]), 0).unwrap();
        let second = arrange(&first, &keys_of([101, 1, 2]), 1).unwrap();
        let third = arrange(&second, &keys_of([102, 1, 2]), 2).unwrap();
        assert_eq!(third.iter().map(|table| table.frame).collect::<Vec<_>>(), [1, 1, 2]);
        assert_eq!(arrange(&third, &keys_of([2, 102]), 3), None);
    }

    #[test]
    fn tables_that_do_not_fit_cause_no_work() {
        let full = arrange(&[], &keys_of(0..100), 0).unwrap();
        assert_eq!(full.len() as u32, MAX_ROWS / 96);
        assert_eq!(arrange(&full, &keys_of(0..100), 1), None);
    }
}
