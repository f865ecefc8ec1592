//! The given skeleton, as segments and landmarks in the figure's space.

use glam::Vec3;
use sinew_core::{Bone, JointKind, Role, Side, Skeleton};
use sinew_geometry::distance_to_segment;

/// Which part of the body a bone moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Trunk,
    Head,
    Arm,
    Leg,
    /// Tails, wings, ears, chains that the skeleton came with, and joints with no role.
    Extra,
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub joint: usize,
    pub part: Part,
    pub role: Option<Role>,
    /// Whether it is the head or hangs from it.
    pub on_head: bool,
    pub ends: [Vec3; 2],
}

impl Segment {
    pub fn distance(&self, point: Vec3) -> f32 {
        distance_to_segment(self.ends, point)
    }
}

#[derive(Clone, Copy)]
pub struct Landmark {
    pub joint: usize,
    pub parent: Option<usize>,
    pub position: Vec3,
    pub tail: Option<Vec3>,
}

/// The landmarks of a figure that stands upright on two legs. Pairs are left, then right.
#[derive(Clone, Copy)]
pub struct Stance {
    pub hips: Landmark,
    /// The base of the neck.
    pub neck: Vec3,
    /// Hip, knee and ankle.
    pub legs: [[Landmark; 3]; 2],
    /// Shoulder and elbow.
    pub arms: Option<[[Landmark; 2]; 2]>,
}

impl Stance {
    /// Midway between the two hip joints (0), knees (1) or ankles (2).
    pub fn between_legs(&self, joint: usize) -> Vec3 {
        self.legs[0][joint].position.midpoint(self.legs[1][joint].position)
    }

    pub fn trunk_length(&self) -> f32 {
        self.neck.y - self.between_legs(0).y
    }

    pub fn shoulder_width(&self) -> f32 {
        self.arms.map_or(0.6 * self.trunk_length(), |[left, right]| left[0].position.distance(right[0].position))
    }
}

pub struct Bones {
    pub segments: Vec<Segment>,
    pub head: Option<Landmark>,
    pub stance: Option<Stance>,
}

impl Bones {
    pub fn new(skeleton: &Skeleton, to_local: impl Fn(Vec3) -> Vec3) -> Self {
        let landmark = |bone: Bone, side: Side| {
            let index = skeleton.find(Role::new(bone, side))?;
            let joint = &skeleton.joints[index];
            Some(Landmark {
                joint: index,
                parent: joint.parent,
                position: to_local(joint.position),
                tail: joint.tail.map(&to_local),
            })
        };
        let head = landmark(Bone::Head, Side::Centre);
        let mut segments = Vec::new();
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let (part, role) = (part_of(joint.role), joint.role);
            if !joint.deforms || joint.kind == JointKind::Twist || role.is_some_and(|role| role.bone == Bone::Root) {
                continue;
            }
            let on_head = skeleton.lineage(index).any(|ancestor| head.is_some_and(|head| head.joint == ancestor));
            // A child that starts a chain of another kind does not show where this bone runs.
            let continues = |child: &usize| part == Part::Extra || part_of(skeleton.joints[*child].role) == part;
            let child = || skeleton.children(index).find(continues).map(|child| skeleton.joints[child].position);
            let ends = [joint.position, joint.tail.or_else(child).unwrap_or(joint.position)].map(&to_local);
            segments.push(Segment { joint: index, part, role, on_head, ends });
        }
        Self { segments, head, stance: stance(landmark) }
    }

    /// The nearest segment that passes a test, and its distance.
    pub fn nearest(&self, point: Vec3, test: impl Fn(&Segment) -> bool) -> Option<(&Segment, f32)> {
        let distances =
            self.segments.iter().filter(|segment| test(segment)).map(|segment| (segment, segment.distance(point)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn distance(&self, point: Vec3, test: impl Fn(&Segment) -> bool) -> f32 {
        self.nearest(point, test).map_or(f32::INFINITY, |(_, distance)| distance)
    }

    pub fn has(&self, bone: Bone) -> bool {
        self.segments.iter().any(|segment| segment.role.is_some_and(|role| role.bone == bone))
    }

    /// The trunk's joint, below the neck, that carries what hangs from a point.
    pub fn carrier(&self, point: Vec3) -> Option<usize> {
        let carries =
            |segment: &Segment| segment.role.is_some_and(|role| matches!(role.bone, Bone::Hips | Bone::Spine));
        self.nearest(point, carries).map(|(segment, _)| segment.joint)
    }
}

fn part_of(role: Option<Role>) -> Part {
    use Bone::*;
    match role.map(|role| role.bone) {
        Some(Hips | Spine | Neck | Shoulder) => Part::Trunk,
        Some(Head) => Part::Head,
        Some(UpperArm | LowerArm | Hand | Thumb | Index | Middle | Ring | Little | UpperArmTwist | LowerArmTwist) => {
            Part::Arm
        }
        Some(UpperLeg | LowerLeg | Foot | Toes | Leg | UpperLegTwist | LowerLegTwist) => Part::Leg,
        _ => Part::Extra,
    }
}

fn stance(landmark: impl Fn(Bone, Side) -> Option<Landmark>) -> Option<Stance> {
    /// The trunk of a dinosaur or a bird leans further than this cosine.
    const UPRIGHT: f32 = 0.75;
    let leg = |side| {
        let (hip, knee) = (landmark(Bone::UpperLeg, side)?, landmark(Bone::LowerLeg, side)?);
        let straight_on = Landmark { position: 2.0 * knee.position - hip.position, ..knee };
        // A foot that is an IK target hangs from the root, but is still in the right place.
        Some([hip, knee, landmark(Bone::Foot, side).unwrap_or(straight_on)])
    };
    let arm = |side| Some([landmark(Bone::UpperArm, side)?, landmark(Bone::LowerArm, side)?]);
    let stance = Stance {
        hips: landmark(Bone::Hips, Side::Centre)?,
        neck: landmark(Bone::Neck, Side::Centre).or_else(|| landmark(Bone::Head, Side::Centre))?.position,
        legs: [leg(Side::Left)?, leg(Side::Right)?],
        arms: arm(Side::Left).zip(arm(Side::Right)).map(Into::into),
    };
    let (hips, ankles) = (stance.between_legs(0), stance.between_legs(2));
    ((stance.neck - hips).normalize_or_zero().y > UPRIGHT && hips.y > ankles.y).then_some(stance)
}
