//! A membrane wing, as on a bat or a dragon.

use glam::Vec3;
use sinew_core::{Bone, Role, Side};

use crate::{
    field::{Field, Shape},
    model::Model,
};

pub(crate) struct Wing {
    /// Shoulder, elbow and wrist.
    pub arm: [Vec3; 3],
    /// Fingertips, from the leading edge back.
    pub tips: [Vec3; 3],
    /// Where the membrane meets the flank.
    pub flank: Vec3,
    /// The arm's radius at the shoulder.
    pub radius: f32,
    /// Half the membrane's thickness.
    pub membrane: f32,
}

impl Wing {
    /// Adds the wing on one side, given its points on the left.
    pub fn add(&self, side: Side, parent: Option<usize>, model: &mut Model, body: &mut Field) {
        let mirror = |point: Vec3| point * Vec3::new(side.sign(), 1.0, 1.0);
        let ([shoulder, elbow, wrist], tips) = (self.arm.map(mirror), self.tips.map(mirror));
        let radius = self.radius;
        body.add_run(&[(shoulder, radius), (elbow, radius * 0.75), (wrist, radius * 0.6)], radius);
        let palm = wrist.lerp(tips[1], 0.06);
        let hand = model.chain(Role::new(Bone::Wing, side), parent, &[shoulder, elbow, wrist, palm]);
        for (tip, chain) in tips.into_iter().zip(0..) {
            body.add(Shape::cone(wrist, tip, radius * 0.55, self.membrane * 1.3), 0.0);
            let finger = [0.08, 0.55, 1.0].map(|along| wrist.lerp(tip, along));
            model.chain(Role::new(Bone::WingFinger, side).chain(chain), hand, &finger);
        }
        let flank = mirror(self.flank);
        let mut panels = vec![[shoulder, elbow, flank], [elbow, wrist, flank]];
        for pair in [tips[0], tips[1], tips[2], flank].windows(2) {
            let scallop = pair[0].midpoint(pair[1]).lerp(wrist, 0.2);
            panels.extend([[wrist, pair[0], scallop], [wrist, scallop, pair[1]]]);
        }
        for corners in panels {
            body.add(Shape::Plate { corners, radius: self.membrane }, 0.0);
        }
    }
}
