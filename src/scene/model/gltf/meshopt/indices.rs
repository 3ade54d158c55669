//! Modes `TRIANGLES` and `INDICES`. Each index becomes `stride` bytes, which is 2 or 4.

use std::collections::VecDeque;

use super::{Stream, unzigzag};

/// How many edges, and how many vertices, a triangle can refer back to.
const REMEMBERED: usize = 16;

/// Each index is a delta from one of two earlier ones.
pub(super) fn sequence(mut stream: Stream, count: usize, stride: usize) -> Option<Vec<u8>> {
    stream.byte().filter(|&header| header == 0xd1)?;
    stream.tail(4)?;
    let (mut baselines, mut bytes) = ([0_u32; 2], Vec::new());
    for _ in 0..count {
        let code = stream.number()?;
        let index = &mut baselines[code as usize & 1];
        *index = index.wrapping_add(unzigzag(code >> 1));
        bytes.extend_from_slice(&index.to_le_bytes()[..stride]);
    }
    stream.finish(bytes)
}

/// Each triangle has a byte that says which recent edge or vertices it shares.
pub(super) fn triangles(mut stream: Stream, count: usize, stride: usize) -> Option<Vec<u8>> {
    stream.byte().filter(|&header| header == 0xe1)?;
    let (codes, table) = (stream.take(count)?, stream.tail(16)?);
    let (edges, vertices) = Default::default();
    let mut decoder = Decoder { stream, edges, vertices, next: 0, last: 0 };
    let mut bytes = Vec::with_capacity(3 * count * stride);
    for &code in codes {
        let triangle = match nibbles(code) {
            [15, entry @ ..14] => decoder.apart(0, table[entry])?,
            [15, first] => {
                let others = decoder.stream.byte()?;
                if others == 0 {
                    decoder.next = 0;
                }
                decoder.apart(if first == 14 { 0 } else { 15 }, others)?
            }
            [edge, third] => decoder.on_edge(edge, third)?,
        };
        triangle.iter().for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..stride]));
    }
    decoder.stream.finish(bytes)
}

fn nibbles(byte: u8) -> [usize; 2] {
    [byte >> 4, byte & 15].map(usize::from)
}

struct Decoder<'a> {
    stream: Stream<'a>,
    /// The newest first.
    edges: VecDeque<[u32; 2]>,
    vertices: VecDeque<u32>,
    /// The lowest index that has not been used in its turn.
    next: u32,
    /// The index that was last given as a delta.
    last: u32,
}

impl Decoder<'_> {
    /// A triangle on the edge of this age. `third` says where its other vertex comes from.
    fn on_edge(&mut self, age: usize, third: usize) -> Option<[u32; 3]> {
        let [a, b] = *self.edges.get(age)?;
        let c = match third {
            0 => self.take_next(),
            1..13 => *self.vertices.get(third)?,
            13 => self.step(u32::MAX),
            14 => self.step(1),
            _ => self.read_step()?,
        };
        if !(1..13).contains(&third) {
            remember(&mut self.vertices, [c]);
        }
        remember(&mut self.edges, [[c, b], [a, c]]);
        Some([a, b, c])
    }

    /// A triangle that shares no recent edge. Each source is 0 for the next vertex, 15 for a delta, and
    /// otherwise one more than the age of a recent vertex.
    fn apart(&mut self, first: usize, others: u8) -> Option<[u32; 3]> {
        let [second, third] = nibbles(others);
        let sources = [first, second, third];
        let mut triangle = [0; 3];
        for (vertex, source) in triangle.iter_mut().zip(sources) {
            *vertex = match source {
                0 => self.take_next(),
                15 => self.read_step()?,
                _ => *self.vertices.get(source - 1)?,
            };
        }
        let new = triangle.into_iter().zip(sources).filter(|(_, source)| [0, 15].contains(source));
        remember(&mut self.vertices, new.map(|(vertex, _)| vertex));
        let [a, b, c] = triangle;
        remember(&mut self.edges, [[b, a], [c, b], [a, c]]);
        Some(triangle)
    }

    fn take_next(&mut self) -> u32 {
        self.next += 1;
        self.next - 1
    }

    fn step(&mut self, by: u32) -> u32 {
        self.last = self.last.wrapping_add(by);
        self.last
    }

    fn read_step(&mut self) -> Option<u32> {
        let code = self.stream.number()?;
        Some(self.step(unzigzag(code)))
    }
}

fn remember<T>(recent: &mut VecDeque<T>, new: impl IntoIterator<Item = T>) {
    new.into_iter().for_each(|item| recent.push_front(item));
    recent.truncate(REMEMBERED);
}
