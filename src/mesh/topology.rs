//! How triangles join: shared edges, closedness and shells.

use glam::{Mat4, Vec3};

use super::{Geometry, Ray};

/// One triangle's use of an edge.
#[derive(Clone, Copy, Default)]
pub(super) struct HalfEdge {
    /// The edge's two welded vertices, the lesser first.
    ends: [u32; 2],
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
    fn iter(&self) -> impl Iterator<Item = &[HalfEdge]> {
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

/// Disjoint sets of the numbers below a count.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut member: u32) -> u32 {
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

/// Whether each shell of a closed mesh has a positive volume, or lies within shells that do.
pub(super) fn faces_outward(geometry: &Geometry) -> bool {
    let triangles = geometry.triangles();
    let mut edges = Edges::new(triangles, geometry.welded());
    let mut sets = Sets::new(triangles.len());
    for (a, b) in edges.manifold() {
        sets.join(a.triangle() as u32, b.triangle() as u32);
    }
    let shells = sets.into_roots();
    let shell_of = |half: &HalfEdge| shells[half.triangle()] as usize;

    // Where solids share faces, the shells are not closed on their own and have no volume.
    for uses in edges.0.chunk_by_mut(|a, b| a.ends == b.ends) {
        uses.sort_unstable_by_key(shell_of);
        if !uses.chunk_by(|a, b| shell_of(a) == shell_of(b)).all(is_balanced) {
            return false;
        }
    }

    let mut volumes = vec![0.0; triangles.len()];
    for (&triangle, &shell) in triangles.iter().zip(&shells) {
        let apex = geometry.corners(triangles[shell as usize])[0].as_dvec3();
        let [a, b, c] = geometry.corners(triangle).map(|corner| corner.as_dvec3() - apex);
        volumes[shell as usize] += a.dot(b.cross(c));
    }
    let is_solid = |triangle: usize| volumes[shells[triangle] as usize] > 0.0;

    // Strictly inside: a point on a solid's surface passes for only one of two opposite rays.
    let is_within_solid = |origin: Vec3| {
        [1.0, -1.0].into_iter().all(|sign| {
            let ray = Ray { origin, direction: sign * Vec3::new(0.53, 0.71, 0.47) };
            let mut exits = 0;
            geometry.for_each_hit(Mat4::IDENTITY, ray, |hit| {
                if hit.distance > 0.0 && is_solid(hit.triangle as usize) {
                    exits += if hit.front { -1 } else { 1 };
                }
            });
            exits > 0
        })
    };
    let mut tested = vec![false; geometry.positions().len()];
    edges.0.iter().filter(|half| !is_solid(half.triangle())).all(|half| {
        let vertex = triangles.as_flattened()[half.corner as usize] as usize;
        std::mem::replace(&mut tested[vertex], true)
            || is_within_solid(geometry.positions()[vertex])
    })
}
