//! When each tile of a canvas last changed, so that copies take only what differs.

/// Each page of so many tiles also keeps its newest generation, so that a search can skip the whole page.
const PAGE: usize = 64;

/// The generation in which each tile last changed. Generation 0 is before the canvas was made, so every
/// tile counts as changed since then.
#[derive(Debug)]
pub(crate) struct Generations {
    tiles: Vec<u64>,
    pages: Vec<u64>,
    current: u64,
}

impl Generations {
    pub fn new(tiles: usize) -> Self {
        Self { tiles: vec![0; tiles], pages: vec![0; tiles.div_ceil(PAGE)], current: 1 }
    }

    /// Starts a new generation, and returns it. Tiles changed from now on are newer than any so far.
    pub fn advance(&mut self) -> u64 {
        self.current += 1;
        self.current
    }

    /// Continues counting from the generation of a canvas that this one replaces.
    #[cfg(feature = "scene")]
    pub fn follow(&mut self, other: &Self) {
        self.current = other.current;
    }

    /// Notes that a tile changes in the current generation.
    #[inline]
    pub fn mark(&mut self, tile: usize) {
        (self.pages[tile / PAGE], self.tiles[tile]) = (self.current, self.current);
    }

    /// The generation of a tile's last change.
    pub fn of(&self, tile: usize) -> u64 {
        self.tiles[tile]
    }

    /// The tiles that have changed in or after a generation, in order.
    pub fn since(&self, generation: u64) -> impl Iterator<Item = usize> {
        let pages = (0..self.pages.len()).filter(move |&page| self.pages[page] >= generation);
        let tiles = pages.flat_map(|page| page * PAGE..self.tiles.len().min((page + 1) * PAGE));
        tiles.filter(move |&tile| self.tiles[tile] >= generation)
    }
}
