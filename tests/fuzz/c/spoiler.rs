//! Spoils a few of the arguments in a sequence of calls to the C interface.
//!
//! It does only what the header says is an error or allowed: a pointer becomes null, a count becomes
//! smaller or impossible, and any other four bytes become an edge case.

use std::cell::Cell;

use ashfx::capi::AshfxStatus;
use fastrand::Rng;

use super::attempt::{Outcome, out};
use crate::engine::{Effort, Input, search};
use crate::mutate;

/// The seed of each change.
#[derive(Clone, Default)]
struct Changes(Vec<u64>);

impl Input for Changes {
    fn mutate(&mut self, random: &mut Rng) {
        self.0.truncate(3);
        self.0.push(random.u64(..));
    }

    fn bytes(&self) -> Vec<u8> {
        format!("{:?}", self.0).into()
    }
}

/// Every argument passes through this. Each takes up one or more *places*, which are numbered in the
/// order of the calls, and a change applies to one place.
pub struct Spoiler {
    /// The place of each change, and its generator.
    changes: Vec<(usize, Rng)>,
    /// How many places have gone by. A struct has one for every 12 bytes.
    passed: Cell<usize>,
}

/// Where the pointers and the counts lie in a struct.
#[derive(Default)]
pub struct Fields<'a> {
    pub pointers: &'a [usize],
    pub counts: &'a [usize],
}

/// Spoils a struct that has pointers, and perhaps counts of what they point to.
macro_rules! spoil {
    ($spoiler:expr, $type:ident $fields:tt, [$($($pointer:ident).+),*] $(, [$($count:ident),*])?) => {
        $spoiler.fields($type $fields, &$crate::c::spoiler::Fields {
            pointers: &[$(std::mem::offset_of!($type, $($pointer).+)),*],
            counts: &[$($(std::mem::offset_of!($type, $count)),*)?],
        })
    };
}
pub(crate) use spoil;

impl Spoiler {
    fn changes_within(&self, places: usize) -> impl Iterator<Item = Rng> {
        let first = self.passed.replace(self.passed.get() + places);
        let is_here = move |change: &&(usize, Rng)| (first..first + places).contains(&change.0);
        self.changes.iter().filter(is_here).map(|(_, random)| random.clone())
    }

    /// # Safety
    /// `T` is made of numbers, of which any is valid, and of the fields that are named.
    pub unsafe fn fields<T>(&self, mut value: T, fields: &Fields<'_>) -> T {
        let (start, words) = ((&raw mut value).cast::<u8>(), size_of::<T>() / 4);
        for mut random in self.changes_within(words.div_ceil(3)) {
            let (first, word) = (random.usize(..words), mutate::word(&mut random));
            // The same in several words makes a whole vector or matrix extreme.
            let length = random.choice([1, 1, 1, 1, 3, 16]).unwrap();
            for at in (first..words.min(first + length)).map(|word| 4 * word) {
                let wide = at - at % size_of::<usize>();
                // SAFETY: the caller's promise, and `at` lies within the value.
                unsafe {
                    if fields.pointers.contains(&wide) {
                        *start.add(wide).cast::<usize>() = 0;
                    } else if fields.counts.contains(&wide) {
                        let count = &mut *start.add(wide).cast::<usize>();
                        *count = wrong_count(*count, &mut random);
                    } else {
                        *start.add(at).cast::<u32>() = word;
                    }
                }
            }
        }
        value
    }

    /// # Safety
    /// `T` is made of numbers, of which any is valid.
    pub unsafe fn numbers<T>(&self, value: T) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.fields(value, &Fields::default()) }
    }

    pub fn count(&self, count: usize) -> usize {
        self.changes_within(1).fold(count, |count, mut random| wrong_count(count, &mut random))
    }

    pub fn handle<T>(&self, handle: T) -> Option<T> {
        self.changes_within(1).next().is_none().then_some(handle)
    }

    /// What a function writes to a struct that is followed by its size.
    pub fn filled<T>(&self, call: impl FnOnce(*mut T, usize) -> AshfxStatus) -> Outcome<T> {
        out(|value| call(value.unwrap().as_mut_ptr(), self.count(size_of::<T>())))
    }

    pub fn pointer<T>(&self, value: &T) -> *const T {
        self.handle(value).map_or(std::ptr::null(), std::ptr::from_ref)
    }
}

fn wrong_count(count: usize, random: &mut Rng) -> usize {
    match count > u32::MAX as usize || random.bool() {
        true => random.choice([usize::MAX / 4 + 1, usize::MAX]).unwrap(),
        false => random.usize(..=count),
    }
}

/// `calls` gives the message of the first call that fails.
pub fn search_calls(name: &str, effort: Effort, mut calls: impl FnMut(&Spoiler) -> Outcome) {
    let unspoiled = Spoiler { changes: Vec::new(), passed: Cell::new(0) };
    calls(&unspoiled).unwrap();
    search(name, effort, vec![Changes::default()], |Changes(seeds)| {
        let change = |&seed| {
            let mut random = Rng::with_seed(seed);
            (random.usize(..unspoiled.passed.get()), random)
        };
        calls(&Spoiler { changes: seeds.iter().map(change).collect(), passed: Cell::new(0) })
    });
}
