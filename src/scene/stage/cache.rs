//! A cache for what a scene's objects share, so that it is made once and outlives an edit.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Result;

/// Keeps each value until a sweep finds that nothing has asked for it since the sweep before.
#[derive(Debug)]
pub(super) struct Cache<K, V>(FxHashMap<K, (V, bool)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let (value, is_wanted) = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((make()?, true)),
        };
        *is_wanted = true;
        Ok(value.clone())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.values().map(|(value, _)| value)
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (_, is_wanted)| std::mem::take(is_wanted));
    }
}
