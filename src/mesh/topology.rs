//! How triangles join: shared edges, closedness and connected sets.

/// The index of no vertex, triangle or other element.
pub(super) const NONE: u32 = u32::MAX;

/// One triangle's use of an edge.
#[derive(Clone, Copy, Default)]
pub(super) struct HalfEdge {
    /// The edge's two welded vertices, the lesser first.
    pub ends: [u32; 2],
    /// The corner that it leaves: three times the triangle, plus 0, 1 or 2.
    pub corner: u32,
    /// +1 if it runs from the lesser vertex to the greater, otherwise -1.
    pub direction: i32,
}

impl HalfEdge {
    pub fn triangle(self) -> usize {
        self.corner as usize / 3
    }

    /// The corner at which it arrives.
    pub fn end_corner(self) -> u32 {
        self.corner / 3 * 3 + (self.corner + 1) % 3
    }
}

/// The edges of a welded mesh. Triangles that welding collapses have none.
pub(super) struct Edges(Vec<HalfEdge>);

impl Edges {
    pub fn new(triangles: &[[u32; 3]], welded: &[u32]) -> Self {
        let each = |visit: &mut dyn FnMut(HalfEdge)| {
            for (triangle, vertices) in (0..).zip(triangles) {
                let [a, b, c] = vertices.map(|vertex| welded[vertex as usize]);
                if a != b && b != c && c != a {
                    for (corner, (from, to)) in (3 * triangle..).zip([(a, b), (b, c), (c, a)]) {
                        let direction = if from < to { 1 } else { -1 };
                        visit(HalfEdge { ends: [from.min(to), from.max(to)], corner, direction });
                    }
                }
            }
        };
        // A counting sort by the lesser vertex leaves only each vertex's few edges to compare.
        let mut places = vec![0u32; welded.len()];
        each(&mut |half| places[half.ends[0] as usize] += 1);
        let count =
            places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        let mut halves = vec![HalfEdge::default(); count as usize];
        each(&mut |half| {
            let place = &mut places[half.ends[0] as usize];
            halves[*place as usize] = half;
            *place += 1;
        });
        for around in halves.chunk_by_mut(|a, b| a.ends[0] == b.ends[0]) {
            around.sort_unstable_by_key(|half| half.ends[1]);
        }
        Self(halves)
    }

    /// Each edge, as the list of its uses.
    pub fn iter(&self) -> impl Iterator<Item = &[HalfEdge]> {
        self.0.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The edges that join exactly two triangles, facing the same way.
    pub fn manifold(&self) -> impl Iterator<Item = (HalfEdge, HalfEdge)> {
        self.iter().filter_map(|uses| match *uses {
            [a, b] if a.direction != b.direction => Some((a, b)),
            _ => None,
        })
    }

    /// Whether there are edges, and each is used equally often in both directions.
    pub fn are_balanced(&self) -> bool {
        !self.0.is_empty() && self.iter().all(is_balanced)
    }
}

fn is_balanced(uses: &[HalfEdge]) -> bool {
    uses.iter().map(|half| half.direction).sum::<i32>() == 0
}

/// A union-find structure over the numbers below a count.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Adds the next number, in a set of its own.
    pub fn add(&mut self) -> u32 {
        self.0.push(self.0.len() as u32);
        self.0.len() as u32 - 1
    }

    /// The least member of the set that holds `member`.
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// For each number, the least member of its set.
    pub fn into_roots(mut self) -> Vec<u32> {
        // A parent is never greater than its child, so it is final by the time it is read.
        for member in 0..self.0.len() {
            self.0[member] = self.0[self.0[member] as usize];
        }
        self.0
    }
}

/// The numbers below a count, grouped by a label that each has.
pub(super) struct Groups {
    members: Vec<u32>,
    ends: Vec<u32>,
}

impl Groups {
    /// Each group that has members, by ascending label. Its members ascend too.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let ranges = starts.zip(&self.ends).map(|(start, &end)| start as usize..end as usize);
        ranges.filter(|range| !range.is_empty()).map(|range| &self.members[range])
    }
}

/// Groups the indices of `labels` in linear time, by a counting sort.
pub(super) fn group_by(labels: &[u32]) -> Groups {
    let mut ends = vec![0; labels.iter().max().map_or(0, |&last| last as usize + 1)];
    labels.iter().for_each(|&label| ends[label as usize] += 1);
    ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
    let mut members = vec![0; labels.len()];
    for (member, &label) in (0..).zip(labels) {
        members[ends[label as usize] as usize] = member;
        ends[label as usize] += 1;
    }
    Groups { members, ends }
}
