//! The baseline of ink on vertices. It paints on the CPU through a uniform grid, keeps a running
//! score, and uploads the ranges that have changed. It has no noise.

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as U};
use ashfx::glam::{UVec3, Vec3};
use ashfx::gpu::{Access, Buffer, Frame, Gpu};
use ashfx::ink::Splat;
use ashfx::mesh::Geometry;

/// Changes are noted, and uploaded, in blocks of so many vertices.
const BLOCK: usize = 64;
/// The amount from which ink shows.
const SHOWS: u8 = 128;

pub struct GridPaint {
    pub buffer: Buffer,
    grid: Grid,
    /// The vertices, cell after cell.
    entries: Vec<Entry>,
    /// Where each cell starts in `entries`, and where the last ends.
    starts: Vec<u32>,
    /// The color and the amount of each vertex, in the mesh's order.
    colors: Vec<[u8; 4]>,
    is_changed: Vec<bool>,
    regions: Vec<vk::BufferCopy>,
    area: [f64; 4],
}

struct Entry {
    position: Vec3,
    vertex: u32,
    area: f32,
    team: u8,
}

#[derive(Clone, Copy)]
struct Grid {
    origin: Vec3,
    cell: f32,
    size: UVec3,
}

impl Grid {
    fn cell_of(self, point: Vec3) -> UVec3 {
        ((point - self.origin) / self.cell).as_uvec3().min(self.size - 1)
    }

    fn index(self, cell: UVec3) -> usize {
        ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize
    }
}

impl GridPaint {
    /// `cell` is the side of a cell.
    pub fn new(gpu: &Gpu, geometry: &Geometry, cell: f32) -> Result<Self> {
        let bounds = geometry.bounds();
        let grid = Grid { origin: bounds.min, cell, size: (bounds.size() / cell).as_uvec3() + 1 };
        let entry = |(vertex, &position)| Entry { position, vertex, area: 0.0, team: 0 };
        let mut entries: Vec<_> = (0..).zip(geometry.positions()).map(entry).collect();
        for &triangle in geometry.triangles() {
            let [a, b, c] = geometry.corners(triangle);
            let third = (b - a).cross(c - a).length() / 6.0;
            triangle.iter().for_each(|&vertex| entries[vertex as usize].area += third);
        }
        let index = |entry: &Entry| grid.index(grid.cell_of(entry.position));
        entries.sort_by_cached_key(index);
        let start = |cell| entries.partition_point(|entry| index(entry) < cell) as u32;
        let colors = vec![[0; 4]; entries.len()];
        Ok(Self {
            buffer: Buffer::with_data(gpu, "colors", U::VERTEX_BUFFER | U::TRANSFER_SRC, &colors)?,
            starts: (0..=grid.size.element_product() as usize).map(start).collect(),
            is_changed: vec![false; colors.len().div_ceil(BLOCK)],
            regions: Vec::new(),
            area: [0.0; 4],
            grid,
            entries,
            colors,
        })
    }

    /// Each team's area.
    pub fn score(&self) -> [f64; 4] {
        self.area
    }

    pub fn splat(&mut self, splat: &Splat) {
        let [r, g, b] = (splat.color * 255.0).as_u8vec3().to_array();
        let (reach, steepness) = (splat.outer * splat.outer, 255.0 / (splat.outer - splat.inner));
        let [min, max] = [-splat.outer, splat.outer].map(|by| self.grid.cell_of(splat.center + by));
        for (y, z) in (min.z..=max.z).flat_map(|z| (min.y..=max.y).map(move |y| (y, z))) {
            let row = [min.x, max.x + 1].map(|x| self.starts[self.grid.index(UVec3::new(x, y, z))]);
            for entry in &mut self.entries[row[0] as usize..row[1] as usize] {
                let distance2 = entry.position.distance_squared(splat.center);
                if distance2 >= reach {
                    continue;
                }
                let amount = ((splat.outer - distance2.sqrt()) * steepness + 0.5) as u8;
                let color = &mut self.colors[entry.vertex as usize];
                if amount >= SHOWS {
                    if color[3] >= SHOWS {
                        self.area[usize::from(entry.team)] -= f64::from(entry.area);
                    }
                    self.area[usize::from(splat.team)] += f64::from(entry.area);
                } else if amount <= color[3] {
                    continue;
                }
                (*color, entry.team) = ([r, g, b, amount.max(color[3])], splat.team);
                self.is_changed[entry.vertex as usize / BLOCK] = true;
            }
        }
    }

    /// # Safety
    /// `cmd` is recording the prepared `frame`, outside a pass.
    pub unsafe fn upload(&mut self, frame: &Frame, cmd: vk::CommandBuffer) -> ashfx::Result<()> {
        let colors: &[u8] = bytemuck::cast_slice(&self.colors);
        let (mut start, mut total) = (0, 0);
        self.regions.clear();
        for blocks in self.is_changed.chunk_by(|a, b| a == b) {
            let size = (4 * BLOCK * blocks.len()).min(colors.len() - start as usize) as u64;
            if blocks[0] {
                self.regions.push(vk::BufferCopy { src_offset: total, dst_offset: start, size });
                total += size;
            }
            start += size;
        }
        self.is_changed.fill(false);
        let staged = frame.upload_with(total, |mapped| {
            for &vk::BufferCopy { src_offset, dst_offset, size } in &self.regions {
                mapped[src_offset as usize..][..size as usize]
                    .copy_from_slice(&colors[dst_offset as usize..][..size as usize]);
            }
        })?;
        self.regions.iter_mut().for_each(|region| region.src_offset += staged.offset);
        let (gpu, write) = (frame.gpu(), Access::TRANSFER_WRITE);
        // SAFETY: the caller's promise; the regions lie within both buffers.
        unsafe {
            gpu.barrier(cmd, Access::VERTEX_INPUT.and(write), write);
            gpu.device().cmd_copy_buffer(cmd, staged.buffer, self.buffer.raw(), &self.regions);
            gpu.barrier(cmd, write, Access::VERTEX_INPUT);
        }
        Ok(())
    }
}
