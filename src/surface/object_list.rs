//! Where the objects of a view come from: a slice, or an array of the C interface's.

use std::mem::offset_of;

use super::{Material, Mesh, Object};
use crate::Result;

/// The objects of one view, which are read in order.
pub(crate) trait ObjectList<'a> {
    fn count(&self) -> usize;

    fn object(&self, index: usize) -> Result<Object<'a>>;

    /// The object, if it is only a rigid mesh, a material and a transform. Most objects of a large scene
    /// are, and this reads them faster than [`ObjectList::object`] does.
    fn without_effects(&self, index: usize) -> Option<Object<'a>>;

    /// The addresses of an object's mesh and material, which are not checked. `None` past the end.
    fn addresses(&self, index: usize) -> Option<(*const Mesh, *const Material)>;

    /// Starts to load the mesh and the material of an object that is read soon after this one. They
    /// lie anywhere in memory, so in a large scene waiting for them would take most of the time.
    #[inline(always)]
    fn prefetch_after(&self, index: usize) {
        const OBJECTS_AHEAD: usize = 12;
        let Some((mesh, material)) = self.addresses(index + OBJECTS_AHEAD) else { return };
        prefetch(mesh, size_of::<Mesh>());
        // Of `shading`, a plain object needs only the kind.
        prefetch(material, offset_of!(Material, shading));
    }
}

impl<'a> ObjectList<'a> for [Object<'a>] {
    fn count(&self) -> usize {
        self.len()
    }

    fn object(&self, index: usize) -> Result<Object<'a>> {
        Ok(self[index])
    }

    #[inline(always)]
    fn without_effects(&self, index: usize) -> Option<Object<'a>> {
        let object = &self[index];
        (!object.has_effects())
            .then(|| Object::new(object.mesh, object.material, object.world_from_object))
    }

    #[inline(always)]
    fn addresses(&self, index: usize) -> Option<(*const Mesh, *const Material)> {
        self.get(index).map(|object| (&raw const *object.mesh, &raw const *object.material))
    }
}

/// Asks the processor to load so many bytes into its cache. Stable Rust has this only for x86.
#[inline(always)]
fn prefetch<T>(_first: *const T, _bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const CACHE_LINE: usize = 64;
        for offset in (0.._bytes + CACHE_LINE).step_by(CACHE_LINE) {
            // SAFETY: it is only a hint, and takes any address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(_first.wrapping_byte_add(offset).cast()) };
        }
    }
}
