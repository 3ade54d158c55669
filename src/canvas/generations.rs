//! When each tile of a canvas last changed, so that copies take only what differs.

/// Each page of this many tiles, and each group of this many pages, also keeps its newest generation, so that a
/// search can skip all of it.
const PAGE: usize = 64;

/// The generation in which each tile last changed. Generation 0 is before the canvas was made, so every
/// tile counts as changed since then.
#[derive(Debug)]
pub(crate) struct Generations {
    tiles: Vec<u64>,
    pages: Vec<u64>,
    groups: Vec<u64>,
    current: u64,
}

impl Generations {
    pub fn new(tiles: usize) -> Self {
        let [tiles, pages, groups] =
            [1, PAGE, PAGE * PAGE].map(|size| vec![0; tiles.div_ceil(size)]);
        Self { tiles, pages, groups, current: 1 }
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
        self.tiles[tile] = self.current;
        self.pages[tile / PAGE] = self.current;
        self.groups[tile / (PAGE * PAGE)] = self.current;
    }

    /// Starts to load what [`Generations::mark`] will write.
    #[inline]
    pub fn prefetch(&self, tile: usize) {
        prefetch_index::prefetch_index(&self.tiles, tile);
    }

    /// The generation of a tile's last change.
    pub fn of(&self, tile: usize) -> u64 {
        self.tiles[tile]
    }

    /// The tiles that have changed in or after a generation, in order.
    pub fn since(&self, generation: u64) -> impl Iterator<Item = usize> {
        let groups = (0..self.groups.len()).filter(move |&group| self.groups[group] >= generation);
        let pages = groups.flat_map(move |group| changed_within(&self.pages, group, generation));
        pages.flat_map(move |page| changed_within(&self.tiles, page, generation))
    }
}

/// Those tiles of a page, or pages of a group, that have changed in or after a generation.
fn changed_within(all: &[u64], parent: usize, generation: u64) -> impl Iterator<Item = usize> {
    (parent * PAGE..all.len().min((parent + 1) * PAGE)).filter(move |&at| all[at] >= generation)
}
