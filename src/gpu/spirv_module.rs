//! Small edits to SPIR-V modules.

use std::io::Cursor;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::ensure;
use crate::{Error, Result};

const HEADER_WORDS: usize = 5;

// Opcodes and decorations, from the SPIR-V specification.
const UNDEF: u32 = 1;
const CONSTANT_TRUE: u32 = 41;
const CONSTANT_FALSE: u32 = 42;
const CONSTANT: u32 = 43;
const SPEC_CONSTANT_TRUE: u32 = 48;
const SPEC_CONSTANT_FALSE: u32 = 49;
const SPEC_CONSTANT: u32 = 50;
const SPEC_CONSTANT_OP: u32 = 52;
const LOAD: u32 = 61;
const ACCESS_CHAIN: u32 = 65;
const DECORATE: u32 = 71;
const LOGICAL_OR: u32 = 166;
const LOGICAL_AND: u32 = 167;
const LOGICAL_NOT: u32 = 168;
const EQUAL: u32 = 170;
const NOT_EQUAL: u32 = 171;
const GREATER: u32 = 172;
const BITWISE_AND: u32 = 199;
const SPEC_ID: u32 = 1;
const LOCATION: u32 = 30;
const DESCRIPTOR_SET: u32 = 34;

/// A SPIR-V module.
pub(crate) struct Module(pub Vec<u32>);

impl Module {
    pub fn read(name: &str, spirv: &[u8]) -> Result<Self> {
        let words = ash::util::read_spv(&mut Cursor::new(spirv))
            .map_err(|error| Error::Invalid(format!("a stage of {name} is not SPIR-V: {error}")))?;
        ensure!(words.len() > HEADER_WORDS, "a stage of {name} is empty");
        Ok(Self(words))
    }

    /// The module with every descriptor in `set`.
    pub fn in_set(self, set: u32) -> Self {
        self.rewritten(|opcode, operands, emit| match (opcode, operands) {
            (DECORATE, &[id, DESCRIPTOR_SET, _]) => emit(opcode, &[id, DESCRIPTOR_SET, set]),
            _ => emit(opcode, operands),
        })
    }

    /// The module with an undefined value in place of each read of a variable at one of `locations`.
    ///
    /// See `Quirks::drop_unread_inputs` for why.
    pub fn without_reads_at(self, locations: &[u32]) -> Self {
        // The IDs of those variables, and of pointers into them.
        let mut dropped = FxHashSet::default();
        self.rewritten(|opcode, operands, emit| match (opcode, operands) {
            (DECORATE, &[id, LOCATION, location]) if locations.contains(&location) => {
                dropped.insert(id);
                emit(opcode, operands);
            }
            (ACCESS_CHAIN, &[_, id, base, ..]) if dropped.contains(&base) => {
                dropped.insert(id);
            }
            (LOAD, &[ty, id, pointer, ..]) if dropped.contains(&pointer) => emit(UNDEF, &[ty, id]),
            _ => emit(opcode, operands),
        })
    }

    /// Replaces each specialization constant by a plain constant with the value `values[id]`, and folds
    /// the comparisons and bit tests on them.
    ///
    /// The result behaves as with `VkSpecializationInfo`. See `Quirks::freeze_specialization` for why.
    pub fn specialized(self, values: &[u32]) -> Self {
        // By result ID: the values that were given, and then every scalar constant so far.
        let mut known = FxHashMap::default();
        self.rewritten(|opcode, operands, emit| {
            let truth = |value: u32| if value != 0 { CONSTANT_TRUE } else { CONSTANT_FALSE };
            match (opcode, operands) {
                (DECORATE, &[id, SPEC_ID, index]) => {
                    known.extend(values.get(index as usize).map(|&value| (id, value)));
                }
                (CONSTANT | SPEC_CONSTANT, &[ty, id, default]) => {
                    emit(CONSTANT, &[ty, id, *known.entry(id).or_insert(default)]);
                }
                (
                    CONSTANT_TRUE | CONSTANT_FALSE | SPEC_CONSTANT_TRUE | SPEC_CONSTANT_FALSE,
                    &[ty, id],
                ) => {
                    let default = u32::from(matches!(opcode, CONSTANT_TRUE | SPEC_CONSTANT_TRUE));
                    emit(truth(*known.entry(id).or_insert(default)), &[ty, id]);
                }
                (SPEC_CONSTANT_OP, &[ty, id, operation, ref inputs @ ..]) => {
                    let inputs: Option<Vec<_>> =
                        inputs.iter().map(|id| known.get(id).copied()).collect();
                    match inputs.and_then(|inputs| evaluate(operation, &inputs)) {
                        Some(bits) if operation == BITWISE_AND => {
                            emit(CONSTANT, &[ty, id, *known.entry(id).or_insert(bits)])
                        }
                        Some(result) => emit(truth(*known.entry(id).or_insert(result)), &[ty, id]),
                        None => emit(opcode, operands),
                    }
                }
                _ => emit(opcode, operands),
            }
        })
    }

    /// Gives `edit` each instruction's opcode and operands, and keeps what it emits.
    fn rewritten(self, mut edit: impl FnMut(u32, &[u32], &mut dyn FnMut(u32, &[u32]))) -> Self {
        let (header, mut rest) = self.0.split_at(HEADER_WORDS);
        let mut words = header.to_vec();
        let mut emit = |opcode: u32, operands: &[u32]| {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend_from_slice(operands);
        };
        // Each instruction opens with its length and its opcode.
        while let Some([first, operands @ ..]) =
            rest.first().and_then(|&first| rest.split_off(..first as usize >> 16))
        {
            edit(first & 0xffff, operands, &mut emit);
        }
        Self(words)
    }
}

/// Folds an operation, with 1 for true. Returns `None` for one that ashfx's shaders do not use.
fn evaluate(operation: u32, inputs: &[u32]) -> Option<u32> {
    let holds = match (operation, inputs) {
        (BITWISE_AND, &[a, b]) => return Some(a & b),
        (LOGICAL_OR, &[a, b]) => a != 0 || b != 0,
        (LOGICAL_AND, &[a, b]) => a != 0 && b != 0,
        (LOGICAL_NOT, &[a]) => a == 0,
        (EQUAL, &[a, b]) => a == b,
        (NOT_EQUAL, &[a, b]) => a != b,
        (GREATER, &[a, b]) => a > b,
        _ => return None,
    };
    Some(holds.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::spirv;

    #[test]
    fn only_the_reads_at_the_given_locations_are_dropped() {
        let loads = |locations: &[u32]| {
            let (module, mut loads) = (Module::read("test", spirv!("surface/object.frag")), 0);
            let module = module.unwrap().without_reads_at(locations);
            module.rewritten(|opcode, _, _| loads += usize::from(opcode == LOAD));
            loads
        };
        assert_eq!(loads(&[15]), loads(&[]));
        assert!(loads(&[1]) < loads(&[]) && loads(&[1, 7]) < loads(&[1]));
    }

    #[test]
    fn the_material_keeps_no_specialization_constant() {
        let count = |module: Module| {
            let mut count = 0;
            module.rewritten(|opcode, _, _| {
                count += usize::from((SPEC_CONSTANT_TRUE..=SPEC_CONSTANT_OP).contains(&opcode))
            });
            count
        };
        let read = || Module::read("test", spirv!("surface/object.frag.DISCARD.MSAA")).unwrap();
        assert!(count(read()) > 20);
        assert_eq!(count(read().specialized(&[4, 1, 3])), 0);
    }
}
