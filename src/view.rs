//! A camera and the part of the target that it draws to.

use ash::vk;
use glam::{DMat4, DVec3, DVec4, Mat4, Vec2, Vec3, Vec4, dvec3};

use crate::error::{check_fraction, ensure};
use crate::gpu::DepthOrder;
use crate::mesh::Ray;
use crate::{Error, Result};

/// One view of a frame.
#[derive(Debug, Clone, Copy)]
pub struct View {
    /// The camera's placement. View space is right-handed, and looks along -Z.
    pub view_from_world: Mat4,
    /// Any perspective or orthographic projection to Vulkan's clip space: jittered or not, with
    /// normal, reversed or infinite depth, and with Y either way.
    pub clip_from_view: Mat4,
    /// The viewport. Its height may be negative.
    pub viewport: vk::Viewport,
    /// The scissor.
    pub scissor: vk::Rect2D,
}

impl View {
    /// A view that fills a target of this size.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, extent: vk::Extent2D) -> Self {
        let (width, height) = (extent.width as f32, extent.height as f32);
        let viewport = vk::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        Self { view_from_world, clip_from_view, viewport, scissor: extent.into() }
    }

    /// Both matrices in one.
    pub fn clip_from_world(&self) -> Mat4 {
        (self.clip_from_view.as_dmat4() * self.view_from_world.as_dmat4()).as_mat4()
    }

    /// Fails unless Vulkan accepts the viewport and the scissor.
    pub(crate) fn check_limits(&self, limits: &vk::PhysicalDeviceLimits) -> Result<()> {
        let vk::Viewport { x, y, width, height, min_depth, max_depth } = self.viewport;
        let [widest, tallest] = limits.max_viewport_dimensions.map(u64::from);
        Error::check_limit("the viewport's width", width.ceil() as u64, widest)?;
        Error::check_limit("the viewport's height", height.abs().ceil() as u64, tallest)?;
        let [low, high] = limits.viewport_bounds_range;
        let fits = [x, y, x + width, y + height].iter().all(|edge| (low..=high).contains(edge));
        ensure!(fits, "the viewport reaches outside {low} to {high}");
        check_fraction("the viewport's least depth", min_depth)?;
        check_fraction("the viewport's greatest depth", max_depth)?;
        let vk::Offset2D { x, y } = self.scissor.offset;
        ensure!(x.min(y) >= 0, "the scissor's offset is negative");
        Ok(())
    }

    /// The line of sight through a point of the target, in pixels. Its direction has unit length.
    /// It starts at the eye, or on the near plane of an orthographic view.
    pub fn ray(&self, pixel: Vec2) -> Result<Ray> {
        let camera = Camera::new(self)?;
        let near = f64::from(1.0 - camera.depth_order.far());
        let ndc = camera.screen_from_ndc.inverse().transform_point3(pixel.as_dvec2().extend(0.0));
        let point = camera.relative_from_clip.project_point3(ndc.with_z(near));
        let (eye, perspective) = (camera.eye.truncate(), camera.eye.w);
        Ok(Ray {
            origin: (camera.origin + point.lerp(eye, perspective)).as_vec3(),
            direction: (point * perspective - eye).normalize().as_vec3(),
        })
    }
}

/// The matrices and planes that follow from a [`View`], in double precision.
///
/// *Relative* space is world space minus [`Camera::origin`]. Shaders that work in it stay precise far
/// from the world's origin.
#[derive(Debug, Clone, Copy)]
pub struct Camera {
    pub(crate) view: View,
    pub(crate) origin: DVec3,
    pub(crate) eye: DVec4,
    pub(crate) depth_order: DepthOrder,
    pub(crate) clip_from_relative: DMat4,
    pub(crate) relative_from_clip: DMat4,
    pub(crate) screen_from_ndc: DMat4,
    /// A *screen point* is `(x, y, q, 1)`: a pixel, and `gl_FragCoord.w` in perspective or else
    /// `gl_FragCoord.z`. Either is linear across the screen on any plane.
    pub(crate) relative_from_screen: DMat4,
}

impl Camera {
    /// Checks a view, and derives the rest.
    pub fn new(view: &View) -> Result<Self> {
        let vk::Viewport { x, y, width, height, min_depth, max_depth } = view.viewport;
        let (placement, projection) = (view.view_from_world, view.clip_from_view);
        ensure!(
            placement.is_finite() && projection.is_finite(),
            "a matrix of the view is not finite"
        );
        ensure!(placement.row(3).truncate() == Vec3::ZERO, "view_from_world is not affine");
        let half = dvec3(width.into(), height.into(), 0.0) / 2.0;
        let screen_from_ndc =
            DMat4::from_translation(dvec3(x.into(), y.into(), min_depth.into()) + half)
                * DMat4::from_scale(half.with_z((max_depth - min_depth).into()));
        ensure!(width > 0.0 && screen_from_ndc.determinant().is_normal(), "the viewport is empty");

        let (placement, projection) = (placement.as_dmat4(), projection.as_dmat4());
        ensure!((projection * placement).determinant().is_normal(), "the view has no volume");
        let origin = placement.inverse().w_axis.truncate().as_vec3().as_dvec3();
        let clip_from_relative = projection * placement * DMat4::from_translation(origin);
        let relative_from_clip = clip_from_relative.inverse();

        // Depth grows along -Z unless it is reversed; the eye is where x, y and w all vanish.
        let (z, w) = (projection.row(2), projection.row(3));
        let reversed = z.z * w.w - z.w * w.z > 0.0;
        let eye = relative_from_clip.z_axis * if reversed { 1.0 } else { -1.0 };
        let perspective = view.clip_from_view.row(3) != Vec4::W;
        ensure!(!perspective || eye.w > 0.0, "the projection does not look along -Z");
        let eye = if perspective { eye / eye.w } else { eye.truncate().normalize().extend(0.0) };

        let mut rows = (screen_from_ndc * clip_from_relative).transpose();
        if perspective {
            rows.z_axis = DVec4::W;
        }
        Ok(Self {
            view: *view,
            origin,
            eye,
            depth_order: if reversed { DepthOrder::Reversed } else { DepthOrder::Normal },
            clip_from_relative,
            relative_from_clip,
            screen_from_ndc,
            relative_from_screen: rows.transpose().inverse(),
        })
    }

    /// The camera's position, rounded to single precision.
    pub fn origin(&self) -> Vec3 {
        self.origin.as_vec3()
    }

    /// The view's matrix for relative positions.
    pub fn clip_from_relative(&self) -> Mat4 {
        self.clip_from_relative.as_mat4()
    }

    /// The eye as a relative point, or for an orthographic view the direction towards it, with w = 0.
    pub fn eye(&self) -> Vec4 {
        self.eye.as_vec4()
    }

    /// The near plane, in relative space. What can be drawn is on its positive side.
    pub fn near_plane(&self) -> Vec4 {
        self.depth_planes()[0].as_vec4()
    }

    pub(crate) fn is_perspective(&self) -> bool {
        self.eye.w != 0.0
    }

    /// The near and far planes, in relative space. What can be drawn is on their positive sides.
    pub(crate) fn depth_planes(&self) -> [DVec4; 2] {
        let (z, w) = (self.clip_from_relative.row(2), self.clip_from_relative.row(3));
        match self.depth_order {
            DepthOrder::Normal => [z, w - z],
            DepthOrder::Reversed => [w - z, z],
        }
    }

    /// Dotted with a relative position `(x, y, z, 1)`, this gives the width of a pixel there.
    pub(crate) fn pixel_size(&self) -> DVec4 {
        let step = |axis: DVec4| axis.truncate().length();
        let widest =
            step(self.relative_from_screen.x_axis).max(step(self.relative_from_screen.y_axis));
        self.clip_from_relative.row(3) * widest
    }

    /// A plane of relative space as a plane of screen points.
    pub(crate) fn screen_plane(&self, plane: DVec4) -> DVec4 {
        self.relative_from_screen.transpose() * plane
    }

    /// Whether a triangle that looks counter-clockwise from the eye is also counter-clockwise in the
    /// framebuffer. If not, the view mirrors, and front and back faces swap.
    pub fn keeps_winding(&self) -> bool {
        let flips = [
            self.clip_from_relative.determinant() > 0.0,
            self.depth_order == DepthOrder::Normal,
            self.view.viewport.height > 0.0,
        ];
        flips.into_iter().fold(false, |odd, flip| odd ^ flip)
    }
}
