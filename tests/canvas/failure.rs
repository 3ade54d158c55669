//! An allocator that fails at each allocation in turn.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use ashfx::gpu::{Allocation, Allocator};
use ashfx::gpu_allocator::vulkan::AllocationCreateDesc;
use ashfx::host::{Host, HostDesc};
use ashfx::{Error, Result};

use crate::canvas::{frame, settle};
use crate::common::with_host_from;
use crate::{KINDS, Kind, quad};

struct Failing {
    inner: Arc<dyn Allocator>,
    /// The allocation that finds this at zero fails.
    countdown: Arc<AtomicI64>,
}

// SAFETY: every allocation is the inner allocator's.
unsafe impl Allocator for Failing {
    fn allocate(&self, desc: &AllocationCreateDesc<'_>) -> Result<Allocation> {
        if self.countdown.fetch_sub(1, Ordering::Relaxed) == 0 {
            return Err(Error::OutOfMemory(desc.name.into()));
        }
        self.inner.allocate(desc)
    }

    fn flush(&self, allocation: &Allocation, bytes: Range<u64>) -> Result<()> {
        self.inner.flush(allocation, bytes)
    }

    fn invalidate(&self, allocation: &Allocation) -> Result<()> {
        self.inner.invalidate(allocation)
    }

    fn free(&self, allocation: Allocation) {
        self.inner.free(allocation);
    }
}

/// Goes through every call that allocates, repeating any that fails. Gives the final state, and the
/// number of failures.
fn exercise(host: &mut Host, kind: Kind) -> Result<((Vec<u8>, f32), u32)> {
    let mut failures = 0;
    macro_rules! retry {
        ($call:expr) => {
            match $call {
                Err(Error::OutOfMemory(_)) => {
                    failures += 1;
                    $call?
                }
                result => result?,
            }
        };
    }
    let mut effect = retry!(kind.make(host.gpu(), &quad(), 64));
    effect.mark(0)?;
    retry!(frame(host, &mut *effect));
    effect.mark(1)?;
    let saving = retry!(effect.save());
    effect.mark(2)?;
    retry!(settle(host, &mut *effect));
    let bytes = saving.bytes()?.unwrap();
    retry!(effect.load(&bytes));
    (3..600).try_for_each(|number| effect.mark(if number < 6 { number } else { 5 }))?;
    let checkpoint = retry!(effect.checkpoint());
    effect.mark(6)?;
    effect.roll_back(&checkpoint)?;
    effect.mark(7)?;
    let saving = retry!(effect.save());
    retry!(settle(host, &mut *effect));
    Ok(((saving.bytes()?.unwrap(), effect.score()), failures))
}

#[test]
fn a_failed_allocation_loses_no_mark_and_leaks_nothing() {
    for kind in KINDS {
        let run = |turn| {
            let countdown = Arc::new(AtomicI64::new(turn));
            let wrap = |inner| Arc::new(Failing { inner, countdown: countdown.clone() }) as _;
            let desc = HostDesc { wrap_allocator: Some(&wrap), ..Default::default() };
            (
                with_host_from(desc, |host| exercise(host, kind)),
                turn - countdown.load(Ordering::Relaxed),
            )
        };
        let ((expected, _), allocations) = run(-1);
        for turn in 0..allocations {
            let ((state, failures), _) = run(turn);
            assert!(state == expected && failures == 1, "{kind:?}, at allocation {turn}");
        }
    }
}
