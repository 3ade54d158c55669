//! A cache on each mesh, through which its instances share derived data such as atlases.

use std::any::Any;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, Weak};

use crate::gpu::lock;

type Entry = (Box<dyn Any + Send + Sync>, Weak<dyn Any + Send + Sync>);

/// Values by type and key. It holds them weakly, so each lasts only as long as its last user.
#[derive(Debug, Default)]
pub(crate) struct Memo(Mutex<Vec<Entry>>);

impl Memo {
    /// The `T` that was made for `key` if it is still in use, or else a new one. `make` may use this memo too.
    pub fn share<K, T, E>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<Arc<T>, E>,
    ) -> Result<Arc<T>, E>
    where
        K: Any + Send + Sync + PartialEq,
        T: Any + Send + Sync,
    {
        let found = (lock(&self.0).iter())
            .filter(|(other, _)| other.downcast_ref() == Some(&key))
            .find_map(|(_, value)| value.upgrade()?.downcast().ok());
        if let Some(value) = found {
            return Ok(value);
        }
        let value = make()?;
        let mut entries = lock(&self.0);
        entries.retain(|(_, value)| value.strong_count() > 0);
        entries.push((Box::new(key), Arc::downgrade(&value) as _));
        Ok(value)
    }

    /// As [`Memo::share`], for a value that can always be made.
    pub fn share_ok<K, T>(&self, key: K, make: impl FnOnce() -> Arc<T>) -> Arc<T>
    where
        K: Any + Send + Sync + PartialEq,
        T: Any + Send + Sync,
    {
        let Ok(value) = self.share(key, || Ok::<_, Infallible>(make()));
        value
    }
}
