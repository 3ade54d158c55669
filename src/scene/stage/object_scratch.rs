//! An object's scratch cover, with the strokes that its scene gives it.

use glam::{Mat4, Vec3};

use super::paint_clock::PaintClock;
use super::uploads::Uploads;
use super::{baked, within};
use crate::Result;
use crate::canvas::{Canvas, PosedMesh, SingleSided};
use crate::error::{check_fraction, ensure};
use crate::mesh::{Geometry, Hit, Ray};
use crate::scene::schema;
use crate::scratch::{Brush, Scratch, ScratchDesc, Touch};

#[derive(Debug)]
pub(super) struct ObjectScratch {
    pub scratch: Scratch,
    pub desc: ScratchDesc,
    pub clock: PaintClock,
    lines: Vec<Line>,
    /// The strokes that are under way.
    pressed: Vec<Press>,
    /// The pose that the lines were laid in.
    world_from_object: Mat4,
}

/// A stroke, laid on the surface.
#[derive(Debug)]
struct Line {
    brush: Brush,
    pressure: [f32; 2],
    duration: f64,
    /// Each fraction of the stroke's length, and the point there unless it misses the surface.
    waypoints: Vec<(f32, Option<Vec3>)>,
}

#[derive(Debug)]
struct Press {
    line: usize,
    start: f64,
    next_waypoint: usize,
}

impl ObjectScratch {
    /// A scene's strokes use the pointers from here on, and leave the rest to the host.
    const FIRST_POINTER: u64 = 1 << 63;

    pub fn new(
        keys: &schema::Scratch,
        desc: ScratchDesc,
        (geometry, single_sided): (&Geometry, &SingleSided),
        world_from_object: Mat4,
        time: f64,
        uploads: &mut Uploads,
    ) -> Result<Self> {
        let scratch = Scratch::new(&uploads.gpu, geometry, &desc)?;
        let (saved, marks) = (keys.saved.as_deref(), || baked::scratch_marks(keys));
        let clock = PaintClock::start(saved, keys.baked.as_deref(), marks, time);
        let cast = |ray| single_sided.pick(PosedMesh::AtRest(geometry), world_from_object, ray);
        let line = |(index, stroke)| {
            Line::new(stroke, cast, uploads).map_err(within(format_args!("stroke {}", index + 1)))
        };
        let lines: Vec<_> = keys.strokes.iter().enumerate().map(line).collect::<Result<_>>()?;
        let pressed = Vec::with_capacity(lines.len());
        Ok(Self { scratch, desc, clock, lines, pressed, world_from_object })
    }

    /// Starts a stroke. If it is still under way from the time before, that one ends.
    pub fn press(&mut self, line: usize, time: f64) -> Result<()> {
        self.advance_to(time)?;
        self.scratch.release(Self::FIRST_POINTER + line as u64);
        self.pressed.retain(|press| press.line != line);
        self.pressed.push(Press { line, start: time, next_waypoint: 0 });
        self.advance_to(time)
    }

    /// Resumes a stroke that began at `start`, if the paint was saved while it was under way.
    pub fn resume(&mut self, index: usize, start: f64) -> Result<()> {
        let (line, Some(now)) = (&self.lines[index], self.clock.settled) else { return Ok(()) };
        let done =
            line.waypoints.partition_point(|&(fraction, _)| line.time_at(start, fraction) <= now);
        let is_pressed = |press: &Press| press.line == index && press.start >= start;
        if !(1..line.waypoints.len()).contains(&done) || self.pressed.iter().any(is_pressed) {
            return Ok(());
        }
        // The line goes on from its last waypoint. To the cover that is a new stroke, which would count
        // as a second wipe of the spot under the brush, so the first is taken back there.
        let pointer = Self::FIRST_POINTER + index as u64;
        self.scratch.release(pointer);
        if let Some(touch) = line.touch(pointer, done - 1) {
            let opposite = Brush { restores: !line.brush.restores, ..line.brush.clone() };
            self.scratch.rub(self.world_from_object, touch, &opposite)?;
            self.scratch.release(pointer);
        }
        self.pressed.retain(|press| press.line != index);
        self.pressed.push(Press { line: index, start, next_waypoint: done - 1 });
        self.step(self.pressed.len() - 1)
    }

    /// Moves the strokes that are under way, and lets mist grow between their steps.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        loop {
            let due = |(index, press): (usize, &Press)| {
                let line = &self.lines[press.line];
                (index, line.time_at(press.start, line.waypoints[press.next_waypoint].0))
            };
            let next = self.pressed.iter().enumerate().map(due).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, due)) = next.filter(|&(_, due)| due <= time) else { break };
            self.scratch.advance(self.clock.advance_to(due))?;
            self.step(index)?;
        }
        self.scratch.advance(self.clock.advance_to(time))
    }

    fn step(&mut self, index: usize) -> Result<()> {
        let press = &mut self.pressed[index];
        let (line, pointer) = (&self.lines[press.line], Self::FIRST_POINTER + press.line as u64);
        match line.touch(pointer, press.next_waypoint) {
            Some(touch) => self.scratch.rub(self.world_from_object, touch, &line.brush)?,
            None => self.scratch.leave(pointer),
        }
        press.next_waypoint += 1;
        if press.next_waypoint == line.waypoints.len() {
            self.scratch.release(pointer);
            self.pressed.remove(index);
        }
        Ok(())
    }
}

impl Line {
    /// The most segments that one stroke is cut into, beyond those between its own points.
    const MAX_PIECES: f32 = 2048.0;

    /// When a stroke that begins at `start` has gone this fraction of its length.
    fn time_at(&self, start: f64, fraction: f32) -> f64 {
        start + self.duration * f64::from(fraction)
    }

    /// Where the pointer is at a waypoint, unless that misses the surface.
    fn touch(&self, pointer: u64, waypoint: usize) -> Option<Touch> {
        let ((fraction, point), [first, last]) = (self.waypoints[waypoint], self.pressure);
        let pressure = (first + (last - first) * fraction).clamp(0.0, 1.0);
        Some(Touch { pointer, point: point?, pressure })
    }

    /// `cast` finds where a ray meets the surface.
    fn new(
        keys: &schema::Stroke,
        cast: impl Fn(Ray) -> Option<Hit>,
        uploads: &mut Uploads,
    ) -> Result<Self> {
        let schema::Stroke { radius, softness, pressure, duration, restore: restores, .. } = *keys;
        let brush = Brush {
            radius,
            softness,
            image: uploads.assets.bitmap(keys.image.as_deref())?,
            restores,
            ..Brush::default()
        };
        let points: Vec<Vec3> = keys.points.iter().copied().map(Vec3::from).collect();
        ensure!(!points.is_empty(), "it has no `points`");
        ensure!(radius > 0.0, "`radius` is not above zero");
        ensure!(duration >= 0.0, "`duration` is negative");
        ensure!(keys.direction != Some([0.0; 3]), "`direction` is zero");
        check_fraction("`softness`", softness)?;
        pressure.into_iter().try_for_each(|end| check_fraction("`pressure`", end))?;

        // A line that is cast, or drawn over time, needs points between those that are given.
        let length = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>();
        ensure!(length.is_finite(), "its length is not finite");
        let is_fine = keys.direction.is_some() || duration > 0.0;
        let step =
            if is_fine { (radius / 2.0).max(length / Self::MAX_PIECES) } else { f32::INFINITY };
        let land = |point: Vec3| match keys.direction.map(Vec3::from) {
            Some(direction) => cast(Ray { origin: point, direction }).map(|hit| hit.point),
            None => Some(point),
        };
        let mut waypoints = vec![(0.0, land(points[0]))];
        let mut walked = 0.0;
        for ends in points.windows(2) {
            let side = ends[0].distance(ends[1]);
            let pieces = (side / step).ceil().max(1.0);
            for t in (1..=pieces as u32).map(|piece| piece as f32 / pieces) {
                let fraction = (walked + side * t) / length.max(f32::MIN_POSITIVE);
                waypoints.push((fraction.min(1.0), land(ends[0].lerp(ends[1], t))));
            }
            walked += side;
        }
        Ok(Self { brush, pressure, duration, waypoints })
    }
}
