//! Many short lists in one allocation.

use std::ops::Index;

/// Lists that are numbered in the order in which they were added.
#[derive(Debug, Clone)]
pub(super) struct Lists<T> {
    /// Where each list starts, and then where the last one ends.
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

/// Past the last list, every list is empty.
impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        match self.starts.get(list..list + 2) {
            Some(&[start, end]) => &self.items[start..end],
            _ => &[],
        }
    }
}
