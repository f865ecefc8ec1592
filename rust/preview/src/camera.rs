use glam::{Mat3, Vec3};
use sinew_core::{Bounds, Frame};

/// The direction of an orthographic view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// From the world to the picture's right, down and away.
    rotation: Mat3,
}

impl Camera {
    /// Looks back along `eye`, with `up` as near the top of the picture as it can be.
    pub fn looking_from(eye: Vec3, up: Vec3) -> Self {
        let eye = eye.normalize_or(Vec3::Z);
        let right = up.cross(eye).try_normalize().unwrap_or_else(|| eye.any_orthonormal_vector());
        Self { rotation: Mat3::from_cols(right, right.cross(eye), -eye).transpose() }
    }

    /// Goes `yaw` degrees from the character's front towards its left, then `pitch` degrees up.
    pub fn orbit(frame: Frame, yaw: f32, pitch: f32) -> Self {
        let turn = Mat3::from_rotation_y(yaw.to_radians()) * Mat3::from_rotation_x(-pitch.to_radians());
        let axes = frame.to_world() * turn;
        Self::looking_from(axes.z_axis, axes.y_axis)
    }

    /// Faces the character.
    pub fn front(frame: Frame) -> Self {
        Self::orbit(frame, 0.0, 0.0)
    }

    /// Sees the character's left side.
    pub fn side(frame: Frame) -> Self {
        Self::orbit(frame, 90.0, 0.0)
    }

    /// Looks down, with the character heading left as it does in [`Self::side`].
    pub fn top(frame: Frame) -> Self {
        Self::orbit(frame, 90.0, 90.0)
    }
}

/// From the world to pixels. Depth is in pixels too, and grows away from the viewer.
pub(crate) struct Projection {
    linear: Mat3,
    world_centre: Vec3,
    picture_centre: Vec3,
}

impl Projection {
    /// The largest view in which all the points fit, inside a margin and below a caption.
    pub fn fitting(camera: Camera, points: impl Iterator<Item = Vec3>, [width, height]: [usize; 2]) -> Self {
        const FILL: f32 = 0.9;
        const CAPTION: f32 = 16.0;
        let bounds = Bounds::of(points.map(|point| camera.rotation * point));
        let (width, height) = (width as f32, (height as f32 - CAPTION).max(1.0));
        let scale = FILL * (width / bounds.extent().x).min(height / bounds.extent().y);
        Self {
            linear: camera.rotation * if scale.is_normal() { scale } else { 1.0 },
            world_centre: camera.rotation.transpose() * bounds.centre(),
            picture_centre: Vec3::new(width * 0.5, CAPTION + height * 0.5, 0.0),
        }
    }

    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.linear * (point - self.world_centre) + self.picture_centre
    }
}
