use glam::Vec3;
use sinew_core::{Bone, Frame, Role, Side, Skeleton};

use super::{PoseKind, Poser, Recipe, creature};

pub(super) const RECIPES: &[Recipe] = &[
    (PoseKind::ElbowsAndKnees, elbows_and_knees),
    (PoseKind::ArmsOverhead, arms_overhead),
    (PoseKind::Squat, squat),
    (PoseKind::Stride, stride),
    (PoseKind::WristTwist, wrist_twist),
    (PoseKind::Fist, fist),
    (PoseKind::WingsUp, creature::wings_up),
    (PoseKind::JawOpen, creature::jaw_open),
    (PoseKind::Sway, creature::sway_appendages),
];

const ARM: [Bone; 3] = [Bone::UpperArm, Bone::LowerArm, Bone::Hand];
const LEG: [Bone; 3] = [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot];
const FINGERS: [Bone; 4] = [Bone::Index, Bone::Middle, Bone::Ring, Bone::Little];

/// Whether a skeleton has the roles of two arms and two legs.
pub fn is_humanoid(skeleton: &Skeleton) -> bool {
    let has = |bone| Side::BOTH.iter().all(|&side| skeleton.find(Role::new(bone, side)).is_some());
    has(Bone::UpperArm) && has(Bone::UpperLeg)
}

/// The way that a hand's palm faces at rest, judged from its knuckles.
pub fn palm_normal(skeleton: &Skeleton, frame: Frame, side: Side) -> Option<Vec3> {
    let at = |role| skeleton.find(role).map(|joint| skeleton.joints[joint].position);
    let wrist = at(Role::new(Bone::Hand, side))?;
    let knuckles: Vec<Vec3> = FINGERS.iter().filter_map(|&finger| at(Role::new(finger, side))).collect();
    let thumb = (0..3).rev().find_map(|link| at(Role::new(Bone::Thumb, side).link(link)));
    let (along, across) = match knuckles[..] {
        [] => (wrist - at(Role::new(Bone::LowerArm, side))?, frame.forward),
        [mitten] => (mitten - wrist, thumb.map_or(frame.forward, |thumb| thumb - wrist)),
        [first, .., last] => ((first + last) * 0.5 - wrist, first - last),
    };
    (along.normalize_or_zero().cross(across.normalize_or_zero()) * side.sign()).try_normalize()
}

/// An arm or a leg, with its two bones' directions at rest.
struct Limb {
    upper: usize,
    lower: Option<usize>,
    end: Option<usize>,
    upper_direction: Vec3,
    lower_direction: Vec3,
    /// The way that its middle joint folds.
    folds: Vec3,
}

impl Limb {
    fn find(poser: &Poser<'_>, bones: [Bone; 3], side: Side) -> Option<Self> {
        let [upper, lower, end] = bones.map(|bone| poser.find(bone, side));
        let upper = upper?;
        let along = |from, to: Option<usize>| to.map_or(poser.direction(from), |to| poser.between(from, to));
        let upper_direction = along(upper, lower);
        let lower_direction = lower.map_or(upper_direction, |lower| along(lower, end));
        let folds = if bones == ARM { poser.frame.forward } else { -poser.frame.forward };
        let folds = folds.reject_from_normalized(upper_direction).normalize_or(poser.frame.up);
        Some(Self { upper, lower, end, upper_direction, lower_direction, folds })
    }

    fn point(&self, poser: &mut Poser<'_>, target: Vec3) {
        poser.aim(self.upper, self.upper_direction, target);
    }

    /// Sets the middle joint's angle, counted from straight.
    fn fold(&self, poser: &mut Poser<'_>, degrees: f32) {
        let (sin, cos) = degrees.to_radians().sin_cos();
        if let Some(lower) = self.lower {
            poser.align(lower, self.lower_direction, self.upper_direction * cos + self.folds * sin);
        }
    }
}

/// Points a limb along outwards, up and forwards, and folds it.
fn place(poser: &mut Poser<'_>, bones: [Bone; 3], side: Side, heading: [f32; 3], fold: f32) -> Option<Limb> {
    let limb = Limb::find(poser, bones, side)?;
    limb.point(poser, poser.heading(side, heading));
    limb.fold(poser, fold);
    Some(limb)
}

fn elbows_and_knees(poser: &mut Poser<'_>) {
    for (side, thigh) in [(Side::Left, [0.1, -1.0, 0.0]), (Side::Right, [0.1, -0.6, 0.8])] {
        place(poser, ARM, side, [0.8, -0.6, 0.0], 90.0);
        place(poser, LEG, side, thigh, 90.0);
    }
}

fn arms_overhead(poser: &mut Poser<'_>) {
    for side in Side::BOTH {
        if let Some(shoulder) = poser.find(Bone::Shoulder, side) {
            poser.turn(shoulder, poser.frame.forward, 20.0 * side.sign());
        }
        place(poser, ARM, side, [0.45, 1.0, 0.1], 10.0);
        follow_arm_with_plate(poser, side);
    }
}

/// A shoulder plate is meant to be driven by about half of the arm's swing.
fn follow_arm_with_plate(poser: &mut Poser<'_>, side: Side) {
    if let Some(plate) = poser.find(Bone::ShoulderPlate, side) {
        poser.turn(plate, poser.frame.forward, 30.0 * side.sign());
    }
}

fn squat(poser: &mut Poser<'_>) {
    if let Some(hips) = poser.find(Bone::Hips, Side::Centre) {
        poser.turn(hips, poser.frame.left(), 10.0);
    }
    for (_, spine) in poser.chains(Bone::Spine) {
        poser.curl(&spine, poser.frame.forward, 18.0);
    }
    if let Some(neck) = poser.find(Bone::Neck, Side::Centre) {
        poser.turn(neck, poser.frame.left(), -18.0);
    }
    for side in Side::BOTH {
        place(poser, ARM, side, [0.4, -0.2, 1.0], 15.0);
        if let Some(foot) = place(poser, LEG, side, [0.25, -0.32, 1.0], 105.0).and_then(|leg| leg.end) {
            poser.keep_level(foot);
        }
    }
}

fn stride(poser: &mut Poser<'_>) {
    for (side, phase) in [(Side::Left, 1.0), (Side::Right, -1.0)] {
        place(poser, LEG, side, [0.05, -1.0, 0.1 + 0.5 * phase], 28.0 - 10.0 * phase);
        place(poser, ARM, side, [0.4, -1.0, -0.5 * phase], 45.0 - 15.0 * phase);
    }
    creature::sway_appendages(poser);
}

fn wrist_twist(poser: &mut Poser<'_>) {
    const DEGREES: f32 = 90.0;
    for side in Side::BOTH {
        let (Some(elbow), Some(hand)) = (poser.find(Bone::LowerArm, side), poser.find(Bone::Hand, side)) else {
            continue;
        };
        let (start, forearm) = (poser.position(elbow), poser.position(hand) - poser.position(elbow));
        let twists = poser.chains(Bone::LowerArmTwist).into_iter().filter(|(role, _)| role.side == side);
        let driven: Vec<usize> = twists.flat_map(|(_, chain)| chain).chain([hand]).collect();
        // Each joint rolls by how far along the forearm it is, less what it inherits.
        let skeleton = poser.skeleton;
        let share = |joint: usize| {
            let along = (skeleton.joints[joint].position - start).dot(forearm);
            (along / forearm.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        for &joint in &driven {
            let inherited = skeleton.lineage(joint).skip(1).find(|above| driven.contains(above)).map_or(0.0, share);
            poser.turn(joint, forearm, (inherited - share(joint)) * DEGREES * side.sign());
        }
    }
}

fn fist(poser: &mut Poser<'_>) {
    for bone in FINGERS.into_iter().chain([Bone::Thumb]) {
        let angles = if bone == Bone::Thumb { [5.0, 25.0, 40.0] } else { [65.0, 80.0, 50.0] };
        for (role, chain) in poser.chains(bone) {
            let Some(palm) = palm_normal(poser.skeleton, poser.frame, role.side) else { continue };
            let along = poser.direction(chain[0]);
            // The thumb closes over the fingers, which lie across from it.
            let index = poser.find(Bone::Index, role.side).filter(|_| bone == Bone::Thumb);
            let across = index.map_or(Vec3::ZERO, |index| poser.between(chain[0], index).reject_from_normalized(along));
            let hinge = along.cross(palm + across.normalize_or_zero() * 1.2);
            for (&joint, degrees) in chain.iter().zip(angles) {
                poser.turn(joint, hinge, degrees);
            }
        }
    }
}
