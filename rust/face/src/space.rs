//! Spaces that take a mesh's position, turn and scale out of the picture.

use glam::{Mat3, Vec3};

/// A space in which +X is the character's left, +Y is up and +Z points out of the face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// Its origin in the world.
    pub origin: Vec3,
    /// Its unit axes in the world.
    pub axes: Mat3,
    /// The world length of one of its units.
    pub unit: f32,
}

impl Space {
    /// A world point in this space.
    pub fn local(&self, world: Vec3) -> Vec3 {
        self.local_offset(world - self.origin)
    }

    /// A point of this space in the world.
    pub fn world(&self, local: Vec3) -> Vec3 {
        self.origin + self.world_offset(local)
    }

    /// A world displacement in this space.
    pub fn local_offset(&self, world: Vec3) -> Vec3 {
        self.axes.transpose() * world / self.unit
    }

    /// A displacement of this space in the world.
    pub fn world_offset(&self, local: Vec3) -> Vec3 {
        self.axes * local * self.unit
    }

    /// A space with another origin and unit, both given in this one, turned `yaw` radians to the left.
    pub(crate) fn within(&self, origin: Vec3, unit: f32, yaw: f32) -> Self {
        Self { origin: self.world(origin), axes: self.axes * Mat3::from_rotation_y(yaw), unit: self.unit * unit }
    }
}

/// The face's space, stretched so that every head has its features in the same places.
///
/// The eyes are at x = ±0.5 and y = 0, the mouth at y = -1, the chin at y = -1.75 and the crown at y = 1.75. The sides
/// of the head are at x = ±1.2, and its middle is at z = -1.
#[derive(Clone, Debug, PartialEq)]
pub struct Canonical {
    space: Space,
    /// For each axis, rising coordinates in `space` and what they become.
    knots: [[Vec<f32>; 2]; 3],
}

impl Canonical {
    /// Knots are at least this far apart, which keeps the map invertible whatever the landmarks.
    const LEAST_STEP: f32 = 0.05;

    pub(crate) fn new(space: Space, [chin, mouth, crown]: [f32; 3], half_width: f32, middle: f32) -> Self {
        let side = half_width.max(0.5 + Self::LEAST_STEP);
        let mouth = mouth.min(-Self::LEAST_STEP);
        let heights = vec![chin.min(mouth - Self::LEAST_STEP), mouth, 0.0, crown.max(Self::LEAST_STEP)];
        let knots = [
            [vec![-side, -0.5, 0.5, side], vec![-1.2, -0.5, 0.5, 1.2]],
            [heights, vec![-1.75, -1.0, 0.0, 1.75]],
            [vec![middle.min(-Self::LEAST_STEP), 0.0], vec![-1.0, 0.0]],
        ];
        Self { space, knots }
    }

    /// A world point's canonical coordinates.
    pub fn local(&self, world: Vec3) -> Vec3 {
        self.stretch(self.space.local(world), 0, 1)
    }

    /// The world point that has some canonical coordinates.
    pub fn world(&self, local: Vec3) -> Vec3 {
        self.space.world(self.stretch(local, 1, 0))
    }

    fn stretch(&self, point: Vec3, from: usize, to: usize) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| {
            let (from, to) = (&self.knots[axis][from], &self.knots[axis][to]);
            let end = from.partition_point(|&knot| knot < point[axis]).clamp(1, from.len() - 1);
            to[end - 1] + (to[end] - to[end - 1]) * (point[axis] - from[end - 1]) / (from[end] - from[end - 1])
        }))
    }
}

/// Runs from 0 at `from` to 1 at `to`, in either direction, and is level beyond them.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// [`ramp`] with rounded ends.
pub fn ease(value: f32, from: f32, to: f32) -> f32 {
    let share = ramp(value, from, to);
    share * share * (3.0 - 2.0 * share)
}

/// 1 between the inner two limits, falling to 0 at the outer two.
pub fn band(value: f32, [least, low, high, most]: [f32; 4]) -> f32 {
    ramp(value, least, low) * ramp(value, most, high)
}

/// `count` values from `from` to `to`, both included.
pub fn steps(from: f32, to: f32, count: usize) -> impl DoubleEndedIterator<Item = f32> + Clone {
    (0..count).map(move |step| from + (to - from) * step as f32 / (count - 1) as f32)
}

/// The mean of a function within `radius` of an x. Without this, the corner of an opening would crease the skin.
pub(crate) fn blurred(x: f32, radius: f32, value: impl Fn(f32) -> Vec3) -> Vec3 {
    const TAPS: usize = 9;
    steps(x - radius, x + radius, TAPS).map(value).sum::<Vec3>() / TAPS as f32
}

/// The first of the items with the highest score.
pub fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
