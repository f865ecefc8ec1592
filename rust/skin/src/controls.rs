//! Finds the joints of a foreign skeleton that steer it and carry no flesh.

use glam::{Vec2, Vec3};
use sinew_geometry::Bvh;

use crate::bones::{Bones, SAME_PLACE};

/// A point is in the air if fewer than this share of the lines through it meet the surface at both ends.
const ENCLOSED: f32 = 0.2;
/// A root is tested this far along its bones, since it may itself be on the skin, like a fish's snout.
const FIRST_STEP: f32 = 0.15;
/// How many lines are tried.
const LINES: usize = 32;

/// For each joint, whether it is a root outside the body, or hangs from one and only shadows another joint, as an
/// IK target does. Poles and the like need no rule: no surface is nearer to them than to a bone.
pub fn controls(bones: &Bones, bvh: &Bvh) -> Vec<bool> {
    let joints = &bones.skeleton.joints;
    let mut counts = vec![1; joints.len()];
    for joint in (0..joints.len()).rev() {
        bones.parent(joint).inspect(|&parent| counts[parent] += counts[joint]);
    }
    let top = |joint: usize, controls: &[bool]| bones.parent(joint).is_none_or(|parent| controls[parent]);
    let shadows = |joint: usize, controls: &[bool]| {
        let same_place = |other: usize| bones.position(other).distance(bones.position(joint)) < SAME_PLACE;
        let is_in_a_limb = |other: usize| !top(other, controls) && !bones.in_line(joint, other, joints.len());
        let outranks = |other: usize| counts[other] >= counts[joint] && joints[other].deforms && !controls[other];
        (0..joints.len()).any(|other| same_place(other) && outranks(other) && is_in_a_limb(other))
    };
    // Around a flat cut-out, or beside a mesh that it does not fit, the whole skeleton is in the air.
    let fits = joints.iter().any(|joint| is_enclosed(bvh, joint.position));
    let mut controls = vec![false; joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        if joint.tail.is_none() && top(index, &controls) {
            let leads_inside =
                |&child: &usize| is_enclosed(bvh, joint.position.lerp(bones.position(child), FIRST_STEP));
            let in_air = fits && counts[index] > 1 && !bones.children[index].iter().any(leads_inside);
            controls[index] = !joint.deforms || in_air || shadows(index, &controls);
        }
    }
    controls
}

fn is_enclosed(bvh: &Bvh, point: Vec3) -> bool {
    let golden_angle = std::f32::consts::PI * (3.0 - 5f32.sqrt());
    let is_blocked = |&line: &usize| {
        let height = (line as f32 + 0.5) / LINES as f32;
        let direction = (Vec2::from_angle(line as f32 * golden_angle) * (1.0 - height * height).sqrt()).extend(height);
        bvh.any_hit(point, direction, f32::INFINITY) && bvh.any_hit(point, -direction, f32::INFINITY)
    };
    (0..LINES).filter(is_blocked).count() as f32 >= ENCLOSED * LINES as f32
}
