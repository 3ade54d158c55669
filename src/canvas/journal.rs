//! When each tile of a canvas last changed, so that copies take only what differs.

/// Tiles that share a note of their newest change, so that a search passes over them at once.
const PAGE: usize = 64;

/// Moments are numbers that rise. Every tile has changed since moment 0.
#[derive(Debug)]
pub(crate) struct Journal {
    tiles: Vec<u64>,
    pages: Vec<u64>,
    now: u64,
}

impl Journal {
    pub fn new(tiles: usize) -> Self {
        Self { tiles: vec![0; tiles], pages: vec![0; tiles.div_ceil(PAGE)], now: 1 }
    }

    /// Starts a moment, which parts the changes so far from those to come.
    pub fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    /// Notes a change, and says whether it is the tile's first in this moment.
    #[inline]
    pub fn note(&mut self, tile: usize) -> bool {
        self.pages[tile / PAGE] = self.now;
        std::mem::replace(&mut self.tiles[tile], self.now) != self.now
    }

    /// Notes a further change to each tile that has changed since a moment.
    pub fn note_since(&mut self, moment: u64) {
        let pages = self.pages.iter_mut().zip(self.tiles.chunks_mut(PAGE));
        for (page, tiles) in pages.filter(|(page, _)| **page >= moment) {
            *page = self.now;
            tiles.iter_mut().filter(|at| **at >= moment).for_each(|at| *at = self.now);
        }
    }

    /// The moment of a tile's last change.
    pub fn changed_at(&self, tile: usize) -> u64 {
        self.tiles[tile]
    }

    /// The tiles that have changed in or after a moment, in order.
    pub fn since(&self, moment: u64) -> impl Iterator<Item = usize> {
        let pages = (0..self.pages.len()).filter(move |&page| self.pages[page] >= moment);
        let tiles = pages.flat_map(|page| page * PAGE..self.tiles.len().min((page + 1) * PAGE));
        tiles.filter(move |&tile| self.tiles[tile] >= moment)
    }
}
