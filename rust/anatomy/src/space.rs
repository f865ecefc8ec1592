//! The space that the fit works in: the body is of unit size there, and in the end stands +Y up and faces +Z.

use glam::{Mat3, Vec3};
use sinew_core::{Bounds, Frame, Skeleton};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    origin: Vec3,
    size: f32,
    /// The working axes, in the world.
    axes: Mat3,
}

impl Space {
    pub fn around(bounds: Bounds) -> Self {
        Self { origin: bounds.centre(), size: bounds.size(), axes: Mat3::IDENTITY }
    }

    /// This space with new axes, given in its own terms.
    pub fn turned(self, axes: Mat3) -> Self {
        Self { axes: self.axes * axes, ..self }
    }

    /// This space, moved and scaled to a box given in its own terms.
    pub fn fitted(self, bounds: Bounds) -> Self {
        Self { origin: self.to_world(bounds.centre()), size: self.size * bounds.size(), ..self }
    }

    /// This space with its origin at one of its points.
    pub fn centred(self, point: Vec3) -> Self {
        Self { origin: self.to_world(point), ..self }
    }

    pub fn point(self, world: Vec3) -> Vec3 {
        self.axes.transpose() * ((world - self.origin) / self.size)
    }

    pub fn points(self, world: &[Vec3]) -> Vec<Vec3> {
        world.iter().map(|&point| self.point(point)).collect()
    }

    pub fn to_world(self, point: Vec3) -> Vec3 {
        self.origin + self.axes * point * self.size
    }

    pub fn frame_to_world(self, frame: Frame) -> Frame {
        // Adding zero clears negative zeros, which would show in reports.
        Frame { up: self.axes * frame.up + 0.0, forward: self.axes * frame.forward + 0.0 }
    }

    pub fn skeleton_to_world(self, skeleton: &mut Skeleton) {
        for joint in &mut skeleton.joints {
            joint.position = self.to_world(joint.position);
            joint.tail = joint.tail.map(|tail| self.to_world(tail));
        }
    }
}
