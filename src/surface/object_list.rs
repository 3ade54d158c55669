//! Where the objects of a view come from: a slice, or an array of the C interface's.

use std::mem::offset_of;

use super::{Material, Object};
use crate::Result;

/// The objects of one view, which are read in order.
pub(crate) trait ObjectList<'a> {
    fn count(&self) -> usize;

    fn object(&self, index: usize) -> Result<Object<'a>>;

    /// The object, if it is only a rigid mesh, a material and a transform. Most objects of a large scene
    /// are, and this reads them faster than [`ObjectList::object`] does.
    fn without_effects(&self, index: usize) -> Option<Object<'a>>;

    /// The address of an object's material, which is not checked. Null past the end.
    fn material_address(&self, index: usize) -> *const Material;

    /// Starts to load the material of an object that is read soon after this one. Materials lie
    /// anywhere in memory, so in a large scene waiting for them would take most of the time.
    #[inline(always)]
    fn prefetch_after(&self, index: usize) {
        const OBJECTS_AHEAD: usize = 12;
        const CACHE_LINE: usize = 64;
        let material = self.material_address(index + OBJECTS_AHEAD);
        // Of `shading`, a plain object needs only the kind.
        for offset in (0..offset_of!(Material, shading) + CACHE_LINE).step_by(CACHE_LINE) {
            prefetch(material.wrapping_byte_add(offset));
        }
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
    fn material_address(&self, index: usize) -> *const Material {
        self.get(index).map_or(std::ptr::null(), |object| object.material)
    }
}

/// Asks the processor to load the cache line at an address. Stable Rust has this only for x86.
#[inline(always)]
fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint, and takes any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast())
    }
}
