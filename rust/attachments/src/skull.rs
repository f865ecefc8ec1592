//! The ball that best stands for an upright figure's head, with any short hair or helmet.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use crate::figure::{FAR, Figure, median};

#[derive(Clone, Copy, Debug)]
pub struct Skull {
    pub centre: Vec3,
    pub radius: f32,
}

impl Skull {
    pub fn of(figure: &Figure) -> Option<Self> {
        let (pivot, _) = (figure.bones.head?.position, figure.bones.stance?);
        let outermost = |from: Vec3, direction: Vec3| figure.hits(from, direction, FAR).last().map(|hit| hit.distance);
        let ring = |rise: f32| {
            (0..12).map(move |step| {
                let (x, z) = ((step as f32 + 0.5) / 12.0 * TAU).sin_cos();
                vec3(x, rise, z).normalize()
            })
        };
        // Medians ignore noses, brims, ears and ponytails.
        let reach = |from: Vec3, rise: f32| median(ring(rise).filter_map(|direction| outermost(from, direction)));
        let mut skull = Self { centre: pivot + Vec3::Y * 0.5 * reach(pivot, 2.0)?, radius: 0.0 };
        for _ in 0..3 {
            let (around, above) = (reach(skull.centre, 0.0)?, reach(skull.centre, 1.5)?);
            let pull =
                |direction: Vec3| direction * outermost(skull.centre, direction).unwrap_or(around).min(1.25 * around);
            let shift =
                ring(0.0).map(pull).sum::<Vec3>() / 6.0 + Vec3::Y * (above - around).clamp(-0.2 * around, 0.2 * around);
            let centre = skull.centre + shift;
            skull = Self { centre: centre.with_y(centre.y.clamp(pivot.y, pivot.y + around)), radius: around };
        }
        (skull.radius > 0.0).then_some(skull)
    }

    /// A point's distance from the centre, in radii.
    pub fn radii_to(&self, point: Vec3) -> f32 {
        point.distance(self.centre) / self.radius
    }
}
