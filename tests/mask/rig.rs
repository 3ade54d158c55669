//! Draws a test scene in every way that should give the same picture.

use ashfx::Result;
use ashfx::glam::Vec3;
use ashfx::gpu::DepthOrder;
use ashfx::host::{Host, HostDesc};
use ashfx::light::Lights;
use ashfx::mask::{Mode, Role};
use ashfx::panel::PanelMask;
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};

use crate::common::with_host_from;
use crate::compare::Reference;
use crate::own_shaders::OwnShaders;
use crate::scene::{Label, Picture, Scene};
use crate::target::SampleTarget;
use crate::tracer::Tracer;

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub samples: u32,
    pub depth: DepthOrder,
    pub mode: Mode,
    pub clip_distances: bool,
}

impl Setup {
    pub const ONE_SAMPLE: Self = Self {
        samples: 1,
        depth: DepthOrder::Normal,
        mode: Mode::WorldFirst,
        clip_distances: true,
    };
    pub const FOUR_SAMPLES: Self =
        Self { samples: 4, mode: Mode::PanelsFirst, clip_distances: false, ..Self::ONE_SAMPLE };
}

/// Whose shaders draw a scene: the built-in material's, or a host's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shaders {
    BuiltIn,
    Own,
    /// A host whose own draw of a cap is an error.
    OwnFailingAtCaps,
}

pub struct Rig<'a> {
    pub host: &'a mut Host,
    pub setup: Setup,
    screen: SampleTarget,
    pub surfaces: Surfaces,
    own: OwnShaders,
}

pub fn with_rig(setup: Setup, test: impl FnOnce(&mut Rig<'_>) -> Result<()>) {
    with_host_from(
        HostDesc { optional_features: setup.clip_distances, ..Default::default() },
        |host| {
            let Setup { samples, depth, mode, .. } = setup;
            let screen = SampleTarget::new(host.gpu(), samples, depth)?;
            // SAFETY: the target is the screen's.
            let surfaces = unsafe { Surfaces::new(host.gpu(), &screen.target, mode) }?;
            let own = OwnShaders::new(host.gpu(), &screen.target, mode)?;
            test(&mut Rig { host, setup, screen, surfaces, own })
        },
    );
}

/// Runs `check` on each scene's picture with both kinds of shaders and of panel mask, at 1 and 4 samples,
/// after comparing it with the ray tracer's.
pub fn check_all(scenes: &[Scene], check: impl Fn(&Scene, &Picture)) {
    for setup in [Setup::ONE_SAMPLE, Setup::FOUR_SAMPLES] {
        with_rig(setup, |rig| scenes.iter().try_for_each(|scene| rig.check(scene, "case", &check)));
    }
}

/// Whether a picture shows `label` where `point` is.
pub fn shows(scene: &Scene, picture: &Picture, point: impl Into<Vec3>, label: Label) -> bool {
    picture.at(scene.pixel_of(point.into())) == label.srgb()
}

impl Rig<'_> {
    pub fn check(
        &mut self,
        scene: &Scene,
        name: &str,
        check: impl Fn(&Scene, &Picture),
    ) -> Result<()> {
        let reference = Reference::new(Tracer::new(scene), self.host, self.setup.samples);
        let mut variant = scene.clone();
        let moves_vertices = scene.things.iter().any(|thing| thing.inflate != 0.0);
        let all_shaders = &[Shaders::Own, Shaders::BuiltIn][..if moves_vertices { 1 } else { 2 }];
        for mask in [PanelMask::Stencil, PanelMask::Shader].into_iter().take(1 + scene.panels.len())
        {
            variant.panels.iter_mut().for_each(|panel| panel.mask = mask);
            for &shaders in all_shaders {
                let picture = self.render(&variant, shaders)?;
                let faults: Vec<_> = reference.faults(&picture).take(4).collect();
                assert!(
                    faults.is_empty(),
                    "{name}, {shaders:?}, {mask:?}, {:?}: {faults:?}. Compare {} with {}",
                    self.setup,
                    picture.save(name),
                    reference.picture().save(&format!("{name}-traced")),
                );
                check(&variant, &picture);
            }
        }
        Ok(())
    }

    /// Draws every surface unlit, in the color of its label.
    pub fn render(&mut self, scene: &Scene, shaders: Shaders) -> Result<Picture> {
        let material = |index| Material {
            back: Some(Label::Back(index).color().into()),
            ..Material::new(Shading::Unlit, Label::Front(index).color())
        };
        let materials: Vec<_> = (0..scene.things.len()).map(material).collect();
        self.render_with(&scene.labelled(), shaders, &materials, &Lights::default())
    }

    pub fn render_with(
        &mut self,
        scene: &Scene,
        shaders: Shaders,
        materials: &[Material],
        lights: &Lights,
    ) -> Result<Picture> {
        let gpu = self.host.gpu().clone();
        let meshes = scene.things.iter().map(|thing| Mesh::new(&gpu, &thing.geometry));
        let meshes = meshes.collect::<Result<Vec<_>>>()?;
        let objects: Vec<_> = (scene.things.iter().zip(&meshes).zip(materials))
            .map(|((thing, mesh), material)| Object {
                panel: thing.panel,
                cut: thing.cut.as_ref(),
                ..Object::new(mesh, material, thing.transform)
            })
            .collect();
        self.draw(scene, shaders, lights, &objects)
    }

    /// Draws objects in place of the scene's things.
    pub fn draw(
        &mut self,
        scene: &Scene,
        shaders: Shaders,
        lights: &Lights,
        objects: &[Object<'_>],
    ) -> Result<Picture> {
        // SAFETY: `cmd` is recording inside the target's pass.
        self.screen.render(self.host, scene.size, |frame, cmd| unsafe {
            match shaders {
                Shaders::BuiltIn => {
                    self.surfaces.draw(frame, cmd, &scene.view(), lights, &scene.panels, objects)?
                }
                Shaders::Own => self.own.draw(frame, cmd, scene, None)?,
                Shaders::OwnFailingAtCaps => {
                    assert!(self.own.draw(frame, cmd, scene, Some(Role::Cap)).is_err())
                }
            }
            self.own.show_stencil(frame, cmd)
        })
    }
}
