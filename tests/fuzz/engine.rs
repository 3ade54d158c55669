//! A small fuzzer. It mutates good inputs, and keeps for further mutation each one that does something new.
//!
//! Each search is two tests. `quick` tries a fixed number of inputs. `at_length` is ignored by default, and
//! runs for `ASHFX_FUZZ_SECONDS` from `ASHFX_FUZZ_SEED`:
//!
//! ```sh
//! ASHFX_FUZZ_SECONDS=600 cargo test --all-features --test fuzz gltf::draco::at_length -- --ignored --nocapture
//! ```
//!
//! An input is new if its message is. With `RUSTC_WORKSPACE_WRAPPER=tests/fuzz/instrument`, it is also
//! new if it takes a new branch of the library. Run one search at a time then.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::meter::peak_heap;

/// The good inputs are small, so one that takes more heap than this has found a missing limit.
const MAX_HEAP: u64 = 512 << 20;
/// In a long search, an input that keeps the processor busy for longer counts as a hang.
const MAX_SECONDS: f64 = 20.0;

/// Declares the two tests of each search. `name: 100` stands for the function `name(Effort)`, and 100
/// inputs in its quick test.
macro_rules! searches {
    ($($name:ident: $inputs:literal),+ $(,)?) => {$(
        mod $name {
            use crate::engine::Effort;

            #[test]
            fn quick() {
                super::$name(Effort::Inputs($inputs));
            }

            #[test]
            #[ignore = "takes a minute"]
            fn at_length() {
                super::$name(Effort::Long);
            }
        }
    )+};
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Inputs(usize),
    Long,
}

pub trait Input: Clone {
    fn mutate(&mut self, random: &mut Rng);

    /// What is written to a file if the input fails.
    fn bytes(&self) -> Vec<u8>;
}

/// `check` panics on a fault, and otherwise gives the message with which an input was refused.
pub fn search<T: Input>(
    name: &str,
    effort: Effort,
    mut inputs: Vec<T>,
    mut check: impl FnMut(&T) -> Result<(), String>,
) {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (start, span) = (Instant::now(), Duration::from_secs(setting("ASHFX_FUZZ_SECONDS", 60)));
    let mut random =
        Rng::with_seed(if effort == Effort::Long { setting("ASHFX_FUZZ_SEED", 2) } else { 1 });
    let keep = |input: &T, label: &str| {
        let path = format!("{}/fuzz-{label}-{name}", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, input.bytes()).map(|()| path).unwrap()
    };
    inputs.iter().for_each(|good| check(good).unwrap());

    let (good, mut branches, mut messages) = (inputs.len(), Branches::default(), HashSet::new());
    let (mut faults, mut tried, mut accepted, mut slowest) = (BTreeMap::new(), 0, 0, 0.0);
    while if let Effort::Inputs(count) = effort { tried < count } else { start.elapsed() < span } {
        let among = if random.u8(..3) == 0 { good } else { inputs.len() };
        let mut input = inputs[random.usize(..among)].clone();
        (0..1 + random.u8(..6) / 3 + random.u8(..8) / 6).for_each(|_| input.mutate(&mut random));
        if effort == Effort::Long {
            // Write it out first, so that it can be found after a hang or a crash.
            keep(&input, "latest");
        }
        tried += 1;
        let before = thread_seconds();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let (outcome, heap) = peak_heap(|| check(&input));
            assert!(heap < MAX_HEAP, "it took {} MiB", heap >> 20);
            outcome
        }));
        let seconds = thread_seconds() - before;
        if effort == Effort::Long && seconds > slowest {
            slowest = seconds;
            keep(&input, "slowest");
        }
        match outcome {
            Ok(outcome) => {
                accepted += usize::from(outcome.is_ok());
                if branches.has_new() | outcome.is_err_and(|text| messages.insert(gist(&text))) {
                    inputs.push(input);
                }
            }
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                let label = faults.len().to_string();
                faults.entry(gist(text)).or_insert_with(|| keep(&input, &label));
            }
        }
    }
    let (kinds, taken) = (messages.len(), branches.taken());
    println!("{name}: {tried} inputs, {accepted} accepted, {kinds} messages, {taken} branches");
    assert!(slowest < MAX_SECONDS, "an input took {slowest:.0} s");
    if effort == Effort::Long {
        println!("{name}: the slowest took {slowest:.2} s");
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(
        (1..tried).contains(&accepted),
        "the damage is too light or too heavy to tell anything"
    );
}

/// The processor time of this thread, which a busy machine does not stretch. It is 0 if unknown.
fn thread_seconds() -> f64 {
    #[cfg(unix)]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is valid to write.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    }
    #[cfg(not(unix))]
    0.0
}

/// A message without its numbers and quoted names, so that messages of one kind compare equal.
fn gist(message: &str) -> String {
    let unquoted = message.split(['`', '"']).step_by(2).flat_map(str::chars);
    unquoted.filter(char::is_ascii_lowercase).take(120).collect()
}

/// How often each branch of the library was taken, if it is instrumented.
static COUNTERS: Mutex<Vec<&[AtomicU8]>> = Mutex::new(Vec::new());

/// LLVM's SanitizerCoverage calls this as the program starts.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_8bit_counters_init(start: *mut AtomicU8, end: *mut AtomicU8) {
    // SAFETY: they are the ends of one static array.
    let counters = unsafe { std::slice::from_raw_parts(start, end.offset_from_unsigned(start)) };
    let mut known = COUNTERS.lock().unwrap();
    if known.iter().all(|known| known.as_ptr() != counters.as_ptr()) {
        known.push(counters);
    }
}

/// The coverage so far. For each branch, bit n is set if some input took it from 2^n to 2^(n+1) - 1 times.
#[derive(Default)]
struct Branches(Vec<u8>);

impl Branches {
    fn has_new(&mut self) -> bool {
        let (all, mut has_new) = (COUNTERS.lock().unwrap(), false);
        self.0.resize(all.iter().map(|counters| counters.len()).sum(), 0);
        let mut rest = &mut self.0[..];
        for counters in all.iter() {
            let seen = rest.split_off_mut(..counters.len()).unwrap();
            for (counter, seen) in counters.iter().zip(seen) {
                if let Some(power) = counter.load(Relaxed).checked_ilog2() {
                    has_new |= *seen & 1 << power == 0;
                    *seen |= 1 << power;
                    counter.store(0, Relaxed);
                }
            }
        }
        has_new
    }

    fn taken(&self) -> usize {
        self.0.iter().filter(|&&seen| seen != 0).count()
    }
}
