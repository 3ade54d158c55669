//! Shadows of the built-in material, on a floor that is seen from just above.

use std::f32::consts::{FRAC_PI_2, PI};

use ashfx::Result;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter};
use ashfx::gpu::DepthOrder;
use ashfx::host::Host;
use ashfx::light::{Ambient, Lights};
use ashfx::mesh::shapes;
use ashfx::panel::Panel;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading};
use glam::camera::rh::{proj::vulkan::orthographic, view::look_to_mat4};
use glam::{Mat4, Vec2, Vec3};

use crate::common::{assert_near, with_host};
use crate::probe::centers;
use crate::rig::{Camera, Rig, SIDE, Shot};

/// The side of the part of the floor that the picture shows.
const FLOOR: f32 = 4.0;
/// Moves a shadow along X by half of its caster's height.
const SLANTED: Vec3 = Vec3::new(0.5, -1.0, 0.0);

/// A floor at y = 0 under a light. All is scaled by `scale` and moved to `origin`.
struct Yard {
    rig: Rig,
    order: DepthOrder,
    quad: Mesh,
    cube: Mesh,
    matte: Material,
    light: Vec3,
    /// Half of each cascade's side.
    cascades: Vec<f32>,
    scale: f32,
    origin: Vec3,
}

impl Yard {
    fn new(host: &Host, order: DepthOrder) -> Result<Self> {
        Ok(Self {
            rig: Rig::new(host.gpu(), order)?,
            order,
            quad: Mesh::new(host.gpu(), &shapes::quad(1))?,
            cube: Mesh::new(host.gpu(), &shapes::cube())?,
            matte: Material { roughness: 1.0, ..Material::default() },
            light: Vec3::NEG_Y,
            cascades: vec![3.0],
            scale: 1.0,
            origin: Vec3::ZERO,
        })
    }

    fn object<'a>(&'a self, mesh: &'a Mesh, place: Mat4) -> Object<'a> {
        let placement =
            Mat4::from_translation(self.origin) * Mat4::from_scale(Vec3::splat(self.scale));
        Object::new(mesh, &self.matte, placement * place)
    }

    /// A unit cube whose center is this high.
    fn cube(&self, height: f32) -> Object<'_> {
        self.object(&self.cube, Mat4::from_translation(height * Vec3::Y))
    }

    /// A view along `direction` of a box about the origin, from `back` before it to `ahead` past it.
    fn camera(&self, direction: Vec3, half: f32, [back, ahead]: [f32; 2]) -> Camera {
        let place = look_to_mat4(self.origin, direction.normalize(), Vec3::NEG_Z);
        let [half, back, ahead] = [half, back, ahead].map(|length| length * self.scale);
        (place, orthographic(-half, half, -half, half, -back, ahead))
    }

    /// The share of the light that reaches each pixel of `receiver`, seen from `height` down.
    fn light_on(
        &self,
        host: &mut Host,
        receiver: Object<'_>,
        height: f32,
        panels: &[Panel],
        casters: &[Object<'_>],
    ) -> Result<Vec<f32>> {
        let depths = if self.order == DepthOrder::Normal { [5.0; 2] } else { [-5.0; 2] };
        let cascades: Vec<_> =
            self.cascades.iter().map(|&half| self.camera(self.light, half, depths)).collect();
        let casters = [casters, &[receiver]].concat();
        let shot = Shot {
            camera: self.camera(Vec3::NEG_Y, FLOOR / 2.0, [height, 2.0]),
            lights: Lights {
                direction: self.light,
                ambient: Ambient::uniform(Vec3::ZERO),
                ..Lights::default()
            },
            panels,
            objects: &[receiver],
            cascades: &cascades,
            casters: &casters,
        };
        let shaded = self.rig.shoot(host, &shot)?;
        let lit = self.rig.shoot(host, &Shot { cascades: &[], ..shot })?;
        // Where the light only grazes, there is too little of it to tell.
        Ok(shaded
            .iter()
            .zip(lit)
            .map(|(shaded, lit)| if lit.x > 0.1 { shaded.x / lit.x } else { 1.0 })
            .collect())
    }

    fn shadow(&self, host: &mut Host, panels: &[Panel], casters: &[Object<'_>]) -> Result<Shadow> {
        let floor = self.object(
            &self.quad,
            Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(5.0)),
        );
        Ok(Shadow(self.light_on(host, floor, 0.1, panels, casters)?))
    }
}

/// The share of the light on each pixel of the floor.
struct Shadow(Vec<f32>);

impl Shadow {
    fn darkness(&self) -> impl Iterator<Item = (Vec2, f32)> {
        let points = centers(SIDE).map(|pixel| (pixel / SIDE as f32 - 0.5) * FLOOR);
        points.zip(self.0.iter().map(|lit| (1.0 - lit) * (FLOOR / SIDE as f32).powi(2)))
    }

    /// Checks the area, and the x and z of the center.
    #[track_caller]
    fn is(&self, area: f32, center: [f32; 2]) {
        let seen: f32 = self.darkness().map(|(_, area)| area).sum();
        assert_near(seen, area, 0.015);
        let seen = self.darkness().map(|(point, area)| point * area).sum::<Vec2>() / seen;
        assert!(seen.abs_diff_eq(center.into(), 0.02), "the shadow is at {seen}");
    }
}

fn with_yard(test: impl FnOnce(&mut Host, Yard) -> Result<()>) {
    with_host(|host| {
        let yard = Yard::new(host, DepthOrder::Normal)?;
        test(host, yard)
    });
}

#[test]
fn a_cube_casts_its_shadow_through_any_cascades_and_depth_order() {
    with_host(|host| {
        for order in [DepthOrder::Normal, DepthOrder::Reversed] {
            let mut yard = Yard { light: SLANTED, ..Yard::new(host, order)? };
            for cascades in [vec![3.0], vec![0.6, 3.0], vec![0.2, 0.5, 0.9, 3.0]] {
                yard.cascades = cascades;
                yard.shadow(host, &[], &[yard.cube(1.0)])?.is(1.5, [0.5, 0.0]);
            }
        }
        Ok(())
    });
}

#[test]
fn no_line_shows_where_a_cascade_ends() {
    with_yard(|host, mut yard| {
        (yard.light, yard.cascades) = (Vec3::new(0.4, -1.0, 0.3), vec![0.3, 0.7, 1.3, 3.5]);
        let roof =
            Mat4::from_translation(0.5 * Vec3::Y) * Mat4::from_scale(Vec3::new(6.0, 0.1, 6.0));
        assert!(yard.shadow(host, &[], &[])?.0.iter().all(|&lit| lit == 1.0));
        let roofed = yard.shadow(host, &[], &[yard.object(&yard.cube, roof)])?;
        assert!(roofed.0.iter().all(|&lit| lit == 0.0));
        Ok(())
    });
}

#[test]
fn shadows_are_the_same_at_any_scale_and_far_from_the_origin() {
    with_yard(|host, mut yard| {
        yard.light = SLANTED;
        for (scale, origin) in [(0.001, 0.0), (1000.0, 0.0), (1.0, 10_000.0)] {
            (yard.scale, yard.origin) = (scale, Vec3::splat(origin));
            yard.shadow(host, &[], &[yard.cube(1.0)])?.is(1.5, [0.5, 0.0]);
        }
        Ok(())
    });
}

#[test]
fn a_shadow_has_a_soft_edge_and_touches_its_caster() {
    with_yard(|host, mut yard| {
        yard.light = SLANTED;
        let wall = Mat4::from_translation(0.5 * Vec3::Y) * Mat4::from_rotation_y(FRAC_PI_2);
        let shadow = yard.shadow(host, &[], &[yard.object(&yard.quad, wall)])?;
        // The wall's foot is between pixels 127 and 128, and its top's shadow 32 further on.
        let row = &shadow.0[(SIDE * SIDE / 2) as usize..][..SIDE as usize];
        assert!(row[..124].iter().chain(&row[164..]).all(|&lit| lit == 1.0), "{row:?}");
        assert!(row[131..156].iter().all(|&lit| lit == 0.0), "{row:?}");
        assert!(row[156..164].iter().filter(|lit| (0.05..0.95).contains(*lit)).count() >= 2);
        Ok(())
    });
}

#[test]
fn a_lone_surface_has_no_acne_at_any_angle() {
    with_yard(|host, mut yard| {
        let sphere = Mesh::new(host.gpu(), &shapes::sphere())?;
        for degrees in [0.0_f32, 20.0, 45.0, 60.0, 70.0, 80.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            yard.light = Vec3::new(0.8 * sin, -cos, 0.6 * sin);
            let ball = yard.object(&sphere, Mat4::from_scale(Vec3::splat(3.0)));
            for lit in [yard.shadow(host, &[], &[])?.0, yard.light_on(host, ball, 2.0, &[], &[])?] {
                let darkest = lit.into_iter().fold(1.0, f32::min);
                assert!(darkest > 0.97, "{darkest} at {degrees} degrees");
            }
        }
        Ok(())
    });
}

#[test]
fn a_half_cut_cube_casts_the_shadow_of_a_half_cube() {
    with_yard(|host, yard| {
        for cap in [None, Some(Cap::default())] {
            let cut = Cut { cutter: Cutter::axis(Vec3::X, 0.0), cap, ..Cut::default() };
            yard.shadow(host, &[], &[Object { cut: Some(&cut), ..yard.cube(1.0) }])?
                .is(0.5, [0.25, 0.0]);
        }
        Ok(())
    });
}

#[test]
fn caps_cast_shadows() {
    with_yard(|host, yard| {
        // Only walls are left of the cube, and the light runs along them.
        let cutter = Cutter::Sphere { center: Vec3::Y, radius: 0.4 };
        let ball = Cut { cutter, invert: true, cap: Some(Cap::default()), ..Cut::default() };
        yard.shadow(host, &[], &[Object { cut: Some(&ball), ..yard.cube(1.0) }])?
            .is(PI * 0.16, [0.0; 2]);

        let cutter = Cutter::Box {
            center: Vec3::Y,
            size: Vec3::new(2.0, 0.5, 2.0),
            rotation: Default::default(),
        };
        let slice = Cut { cutter, ..ball };
        yard.shadow(host, &[], &[Object { cut: Some(&slice), ..yard.cube(1.0) }])?
            .is(1.0, [0.0; 2]);
        let open = Cut { cap: None, ..slice };
        let shadow = yard.shadow(host, &[], &[Object { cut: Some(&open), ..yard.cube(1.0) }])?;
        assert_eq!(shadow.0[(SIDE * SIDE / 2 + SIDE / 2) as usize], 1.0);
        Ok(())
    });
}

#[test]
fn a_panel_casts_the_shadow_of_its_card_and_of_what_bursts_out() {
    with_yard(|host, mut yard| {
        // A 2 by 2 card that stands in the plane z = 0.
        let corners = [(-1.0, 0.5), (1.0, 0.5), (1.0, 2.5), (-1.0, 2.5)];
        let panel = Panel {
            corners: corners.map(|(x, y)| Vec3::new(x, y, 0.0)).into(),
            ..Panel::default()
        };
        let panels = [panel];
        yard.shadow(host, &panels, &[Object { panel: Some(0), ..yard.cube(1.5) }])?
            .is(0.5, [0.0, 0.25]);
        for way in [0.5, -0.5] {
            yard.light = Vec3::new(0.0, -1.0, way);
            let hidden = yard.object(&yard.cube, Mat4::from_translation(Vec3::new(1.0, 1.0, -1.0)));
            yard.shadow(host, &panels, &[Object { panel: Some(0), ..hidden }])?
                .is(2.0, [0.0, 1.5 * way]);
        }
        Ok(())
    });
}

#[test]
fn content_takes_shadows_only_in_front_of_its_panel() {
    with_yard(|host, yard| {
        // A panel that lies on the floor, and fills the picture.
        let corners = [(-3.0, 3.0), (3.0, 3.0), (3.0, -3.0), (-3.0, -3.0)];
        let corners = corners.map(|(x, z)| Vec3::new(x, 0.0, z)).into();
        let panels = [Panel { corners, ..Panel::default() }];
        // Content within two cells of the subpixel grid above the plane counts as behind it. On a gentle slope
        // and a grid as coarse as SwiftShader's, the shadow then starts a few pixels past the crossing.
        const SLOPE: f32 = 0.04;
        let cells_per_pixel = (1 << host.gpu().limits().sub_pixel_precision_bits) as f32;
        let start = (2.0 / cells_per_pixel / SLOPE).round() * FLOOR / SIDE as f32;
        let mut shadow_on = |height: f32, slope: f32| {
            let place = Mat4::from_translation(height * Vec3::Y)
                * Mat4::from_rotation_z(slope)
                * Mat4::from_rotation_x(-FRAC_PI_2)
                * Mat4::from_scale(Vec3::splat(5.0));
            let content = Object { panel: Some(0), ..yard.object(&yard.quad, place) };
            yard.light_on(host, content, 1.0, &panels, &[yard.cube(2.0)]).map(Shadow)
        };
        shadow_on(0.5, 0.0)?.is(1.0, [0.0, 0.0]);
        shadow_on(0.0, SLOPE)?.is(0.5 - start, [0.25 + start / 2.0, 0.0]);
        assert!(shadow_on(-0.5, 0.0)?.darkness().all(|(_, area)| area == 0.0));
        Ok(())
    });
}

#[test]
fn light_shines_through_a_scratched_cover() {
    with_yard(|host, mut yard| {
        yard.cascades = vec![1.0];
        let desc = ScratchDesc { resolution: 256, ..ScratchDesc::default() };
        let mut scratch = Scratch::new(host.gpu(), yard.quad.geometry(), &desc)?;
        let place = Mat4::from_translation(Vec3::Y) * Mat4::from_rotation_x(-FRAC_PI_2);
        scratch.rub(place, Vec3::Y, &Brush { radius: 0.3, ..Brush::default() })?;
        // SAFETY: the host records `cmd`, outside any pass, and submits it.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [&mut scratch]) })?;
        let cover = Object { scratch: Some(&scratch), ..yard.object(&yard.quad, place) };
        yard.shadow(host, &[], &[cover])?.is(1.0 - PI * 0.09, [0.0; 2]);
        Ok(())
    });
}

#[test]
fn shadow_halves_a_crystals_shards() {
    with_yard(|host, yard| {
        // With an index of 1 and a view from straight above, there is no rim.
        let crystal = Crystal { ior: 1.0, brilliance: 0.0, roughness: 0.0, ..Crystal::default() };
        let material = Material::new(Shading::Crystal(crystal), Vec3::ONE);
        let floor = Object::new(&yard.quad, &material, Mat4::from_rotation_x(-FRAC_PI_2));
        let shot = Shot {
            camera: yard.camera(Vec3::NEG_Y, 0.4, [0.1, 1.0]),
            objects: &[floor],
            lights: Lights { direction: Vec3::NEG_Y, ..Lights::default() },
            cascades: &[yard.camera(Vec3::NEG_Y, 3.0, [5.0; 2])],
            ..Shot::default()
        };
        let lit: Vec3 = yard.rig.shoot(host, &shot)?.iter().sum();
        let shaded: Vec3 =
            yard.rig.shoot(host, &Shot { casters: &[yard.cube(1.0)], ..shot })?.iter().sum();
        assert_near(shaded.x, 0.5 * lit.x, 0.01);
        Ok(())
    });
}
