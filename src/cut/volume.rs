//! Every cutter as one convex shape, of which either the inside or the outside is kept.
//!
//! A ray meets a convex shape in one interval, so it passes from removed to kept space at most
//! once. That *entry* is the only place where it can see a cap.

use arrayvec::ArrayVec;
use glam::{DMat4, DVec3, DVec4, Mat4};

use super::{Cut, Cutter, MAX_PLANES, Plane, Remove, Space};
use crate::Result;
use crate::error::ensure;

pub(crate) type Planes = ArrayVec<DVec4, MAX_PLANES>;

#[derive(Debug, Clone)]
pub(crate) struct CutVolume {
    pub shape: Shape,
    pub keeps_inside: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Shape {
    /// The points where no plane is negative. Normals have unit length.
    Planes(Planes),
    Sphere(Sphere),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

impl CutVolume {
    /// The volume of a valid cut of an object, for world positions relative to `origin`.
    pub fn new(cut: &Cut, world_from_object: Mat4, origin: DVec3) -> Result<Self> {
        cut.validate_style()?;
        if cut.space == Space::World {
            return Self::of_cutter(cut, origin);
        }
        let mut volume = Self::of_cutter(cut, DVec3::ZERO)?;
        volume.shape.transform(DMat4::from_translation(-origin) * world_from_object.as_dmat4());
        Ok(volume)
    }

    /// In the cutter's own space, less `origin`.
    fn of_cutter(cut: &Cut, origin: DVec3) -> Result<Self> {
        let (shape, keeps_inside) = match cut.cutter {
            Cutter::Planes { ref planes, remove } => {
                (half_spaces(planes, remove, origin)?, remove == Remove::Any)
            }
            Cutter::Box { center, size, rotation } => {
                let finite = center.is_finite() && size.is_finite() && rotation.is_finite();
                ensure!(finite, "a cut's box is not finite");
                ensure!(size.min_element() >= 0.0, "the size of a cut's box is negative");
                ensure!(rotation.length() > 0.0, "the rotation of a cut's box is zero");
                let (center, rotation) =
                    (center.as_dvec3() - origin, rotation.as_dquat().normalize());
                let sides = DVec3::AXES.into_iter().flat_map(|axis| {
                    let (normal, half) = (rotation * axis, size.as_dvec3().dot(axis) / 2.0);
                    [normal, -normal].map(|normal| normal.extend(half - normal.dot(center)))
                });
                (Shape::Planes(sides.collect()), false)
            }
            Cutter::Sphere { center, radius } => {
                ensure!(center.extend(radius).is_finite(), "a cut's sphere is not finite");
                ensure!(radius >= 0.0, "the radius of a cut's sphere is negative");
                let sphere = Sphere { center: center.as_dvec3() - origin, radius: radius.into() };
                (Shape::Sphere(sphere), false)
            }
        };
        Ok(Self { shape, keeps_inside: keeps_inside != cut.invert })
    }

    pub fn keeps(&self, point: DVec3) -> bool {
        let inside = match &self.shape {
            Shape::Planes(planes) => planes.iter().all(|plane| plane.dot(point.extend(1.0)) >= 0.0),
            Shape::Sphere(sphere) => sphere.center.distance(point) <= sphere.radius,
        };
        inside == self.keeps_inside
    }

    /// Where the ray from zero along the unit `direction` enters kept space: the distance, and the
    /// normal of a cap there.
    pub fn entry(&self, direction: DVec3) -> Option<(f64, DVec3)> {
        // Each end of the interval, with the shape's inward normal.
        let (mut first, mut last) =
            ((f64::NEG_INFINITY, DVec3::ZERO), (f64::INFINITY, DVec3::ZERO));
        match &self.shape {
            Shape::Planes(planes) => {
                for plane in planes {
                    let rate = plane.truncate().dot(direction);
                    let crossing = (-plane.w / rate, plane.truncate());
                    if rate > 0.0 && crossing.0 > first.0 {
                        first = crossing;
                    } else if rate < 0.0 && crossing.0 < last.0 {
                        last = crossing;
                    } else if rate == 0.0 && plane.w < 0.0 {
                        return None;
                    }
                }
            }
            Shape::Sphere(Sphere { center, radius }) => {
                let nearest = center.dot(direction);
                let half_chord =
                    (radius * radius - center.distance_squared(direction * nearest)).sqrt();
                [first, last] = [nearest - half_chord, nearest + half_chord]
                    .map(|distance| (distance, (center - direction * distance) / radius));
            }
        }
        let (distance, normal) = if self.keeps_inside { (first.0, -first.1) } else { last };
        (first.0 < last.0 && distance > 0.0 && distance.is_finite()).then_some((distance, normal))
    }
}

impl Shape {
    fn transform(&mut self, matrix: DMat4) {
        let determinant = matrix.determinant();
        match self {
            Self::Sphere(Sphere { center, radius }) => {
                *center = matrix.transform_point3(*center);
                *radius *= determinant.abs().cbrt();
            }
            Self::Planes(planes) => {
                // Cofactors carry normals even where the matrix flattens an axis.
                let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate());
                let cofactors = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
                for plane in planes {
                    let normal = plane.truncate();
                    let point = matrix.transform_point3(normal * -plane.w);
                    let turned = cofactors * normal * if determinant < 0.0 { -1.0 } else { 1.0 };
                    let normal = turned.normalize_or(normal);
                    *plane = normal.extend(-normal.dot(point));
                }
            }
        }
    }
}

fn half_spaces(planes: &[Plane], remove: Remove, origin: DVec3) -> Result<Shape> {
    let count = planes.len();
    ensure!(count > 0, "a cut has no planes");
    ensure!(
        count <= MAX_PLANES,
        "a cut has too many planes: {count}, past the limit of {MAX_PLANES}"
    );
    let mut distinct = Planes::new();
    for Plane { point, normal } in planes {
        ensure!(point.is_finite() && normal.is_finite(), "a cut's plane is not finite");
        ensure!(*normal != glam::Vec3::ZERO, "a cut's plane has a zero normal");
        let normal = normal.as_dvec3().normalize() * if remove == Remove::Any { 1.0 } else { -1.0 };
        let plane = normal.extend(normal.dot(origin - point.as_dvec3()));
        // Of planes that face the same way only one bounds the shape, and only it may have a cap.
        match distinct.iter_mut().find(|known| known.truncate().abs_diff_eq(normal, 1e-7)) {
            Some(known) => known.w = known.w.min(plane.w),
            None => distinct.push(plane),
        }
    }
    Ok(Shape::Planes(distinct))
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3, dvec3};

    use super::*;

    fn cut(cutter: Cutter) -> Cut {
        Cut { cutter, ..Cut::default() }
    }

    #[test]
    fn bad_cutters_are_named() {
        let cause = |cutter| cut(cutter).validate().unwrap_err().to_string();
        let planes = vec![Plane { point: Vec3::ZERO, normal: Vec3::X }; 7];
        assert!(cause(Cutter::plane(Vec3::ONE, Vec3::ZERO)).contains("zero normal"));
        assert!(cause(Cutter::axis(Vec3::Y, f32::INFINITY)).contains("not finite"));
        assert!(cause(Cutter::Planes { planes, remove: Remove::All }).contains("too many planes"));
        assert!(cause(Cutter::Sphere { center: Vec3::NAN, radius: 1.0 }).contains("not finite"));
    }

    #[test]
    fn an_axis_keeps_what_lies_at_or_above_it_and_invert_keeps_the_rest() {
        for invert in [false, true] {
            let volume = CutVolume::of_cutter(
                &Cut { invert, ..cut(Cutter::axis(Vec3::Y, 2.0)) },
                DVec3::ZERO,
            );
            let kept = [1.9, 2.0, 2.1].map(|y| volume.as_ref().unwrap().keeps(dvec3(5.0, y, 0.0)));
            assert_eq!(kept, [invert, !invert, !invert]);
        }
    }

    #[test]
    fn a_ray_enters_at_the_far_side_of_what_is_removed() {
        let (center, size, rotation) = (Vec3::X * 5.0, Vec3::splat(2.0), Quat::IDENTITY);
        for cutter in
            [Cutter::Box { center, size, rotation }, Cutter::Sphere { center, radius: 1.0 }]
        {
            let volume =
                |invert| CutVolume::of_cutter(&Cut { invert, ..cut(cutter.clone()) }, DVec3::ZERO);
            assert_eq!(volume(false).unwrap().entry(DVec3::X), Some((6.0, DVec3::NEG_X)));
            assert_eq!(volume(true).unwrap().entry(DVec3::X), Some((4.0, DVec3::NEG_X)));
            assert_eq!(volume(false).unwrap().entry(DVec3::Y), None);
        }
    }
}
