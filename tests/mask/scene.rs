//! Test scenes in which every surface has a color of its own, so that a picture says what is where.

use ash::vk;
use ashfx::View;
use ashfx::cut::{Cap, Cut, Cutter};
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{Mat4, Quat, Vec2, Vec3};
use ashfx::mesh::{Geometry, shapes};
use ashfx::panel::Panel;

/// What a line of sight ends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Background,
    Front(usize),
    Back(usize),
    Cap(usize),
    Fill(usize),
    Border(usize),
    PanelBack(usize),
}

impl Label {
    pub fn srgb(self) -> [u8; 3] {
        let (kind, index) = match self {
            Self::Background => return [0; 3],
            Self::Front(index) => (1, index),
            Self::Back(index) => (2, index),
            Self::Cap(index) => (3, index),
            Self::Fill(index) => (4, index),
            Self::Border(index) => (5, index),
            Self::PanelBack(index) => (6, index),
        };
        [kind * 40, 20 + (index % 9) as u8 * 28, 20 + (index / 9 % 9) as u8 * 28]
    }

    pub fn color(self) -> Vec3 {
        linear(self.srgb())
    }
}

pub fn linear(srgb: [u8; 3]) -> Vec3 {
    let decode =
        |it: f32| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
    srgb.map(|byte| decode(f32::from(byte) / 255.0)).into()
}

pub fn srgb(linear: Vec3) -> [u8; 3] {
    let encode =
        |it: f32| if it <= 0.0031308 { it * 12.92 } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
    linear.to_array().map(|channel| (encode(channel) * 255.0).round() as u8)
}

#[derive(Debug, Clone)]
pub struct Thing {
    pub geometry: Geometry,
    pub transform: Mat4,
    pub panel: Option<usize>,
    pub cut: Option<Cut>,
    /// How far the vertex shader moves each vertex along its normal. Only own shaders can.
    pub inflate: f32,
}

impl Thing {
    pub fn new(geometry: Geometry, size: Vec3, position: Vec3) -> Self {
        let transform = Mat4::from_scale_rotation_translation(size, Quat::IDENTITY, position);
        Self { geometry, transform, panel: None, cut: None, inflate: 0.0 }
    }

    pub fn cube(size: impl Into<Vec3>, position: impl Into<Vec3>) -> Self {
        Self::new(shapes::cube(), size.into(), position.into())
    }

    pub fn in_panel(self, panel: usize) -> Self {
        Self { panel: Some(panel), ..self }
    }

    pub fn capped(self, cutter: Cutter) -> Self {
        Self { cut: Some(Cut { cutter, ..Cut::default() }), ..self }
    }
}

#[derive(Debug, Clone)]
pub struct Scene {
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub size: [u32; 2],
    pub panels: Vec<Panel>,
    pub things: Vec<Thing>,
}

impl Scene {
    /// A view of 45 degrees, with the near plane at 0.1.
    pub fn new(eye: impl Into<Vec3>, target: impl Into<Vec3>, things: Vec<Thing>) -> Self {
        Self {
            view_from_world: look_at_mat4(eye.into(), target.into(), Vec3::Y),
            clip_from_view: vulkan::perspective(45_f32.to_radians(), 1.0, 0.1, 100.0),
            size: [121, 121],
            panels: Vec::new(),
            things,
        }
    }

    /// An orthographic view of the origin from `eye`, `height` units across.
    pub fn flat(eye: Vec3, height: f32, things: Vec<Thing>) -> Self {
        let (half, up) =
            (height / 2.0, if eye.cross(Vec3::Y) == Vec3::ZERO { Vec3::Z } else { Vec3::Y });
        Self {
            view_from_world: look_at_mat4(eye, Vec3::ZERO, up),
            clip_from_view: vulkan::orthographic(-half, half, -half, half, 0.1, 20.0),
            size: [512, 512],
            ..Self::new(Vec3::Z, Vec3::ZERO, things)
        }
    }

    pub fn with_panels(self, panels: impl Into<Vec<Panel>>) -> Self {
        Self { panels: panels.into(), ..self }
    }

    pub fn view(&self) -> View {
        let [width, height] = self.size;
        View::new(self.view_from_world, self.clip_from_view, vk::Extent2D { width, height })
    }

    pub fn pixel_of(&self, point: Vec3) -> Vec2 {
        let ndc = self.view().clip_from_world().project_point3(point).truncate();
        (ndc + 1.0) / 2.0 * Vec2::from(self.size.map(|side| side as f32))
    }

    /// The scene with its panels and caps in the colors of their labels.
    pub fn labelled(&self) -> Self {
        let mut scene = self.clone();
        for (index, panel) in scene.panels.iter_mut().enumerate() {
            panel.fill.color = Label::Fill(index).color();
            panel.border.color = Label::Border(index).color();
            panel.back = Label::PanelBack(index).color();
        }
        for (index, thing) in scene.things.iter_mut().enumerate() {
            if let Some(Cut { cap: Some(Cap { color, .. }), .. }) = &mut thing.cut {
                *color = Label::Cap(index).color();
            }
        }
        scene
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub pixels: Vec<[u8; 3]>,
    /// Those of each pixel in turn.
    pub samples: Vec<[u8; 3]>,
}

impl Picture {
    pub fn resolve([width, height]: [u32; 2], samples: Vec<[u8; 3]>) -> Self {
        let mean = |all: &[[u8; 3]]| match all.iter().all(|sample| *sample == all[0]) {
            true => all[0],
            false => srgb(all.iter().copied().map(linear).sum::<Vec3>() / all.len() as f32),
        };
        let pixels = samples.chunks(samples.len() / (width * height) as usize).map(mean).collect();
        Self { width, pixels, samples }
    }

    pub fn at(&self, pixel: Vec2) -> [u8; 3] {
        self.pixels[pixel.y as usize * self.width as usize + pixel.x as usize]
    }

    pub fn count(&self, label: Label) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == label.srgb()).count()
    }

    /// The area of a label in a [`Scene::flat`] picture that is `height` units across.
    pub fn area(&self, label: Label, height: f32) -> f32 {
        self.count(label) as f32 * (height / self.width as f32).powi(2)
    }

    /// Keeps the picture for whoever has to find out why a test failed.
    pub fn save(&self, name: &str) -> String {
        let path = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
        let height = self.pixels.len() as u32 / self.width;
        image::save_buffer(
            &path,
            self.pixels.as_flattened(),
            self.width,
            height,
            image::ColorType::Rgb8,
        )
        .unwrap();
        path
    }
}
