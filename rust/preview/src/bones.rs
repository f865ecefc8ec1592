//! Draws a skeleton over a picture.

use glam::Vec3;
use sinew_core::Skeleton;

use crate::{Image, camera::Projection, palette};

/// A tapered line from a joint, in pixels.
struct Stick {
    joint: usize,
    ends: [Vec3; 2],
    /// False for a thin link to a child that does not start at the bone's tail.
    is_bone: bool,
}

/// Draws the joints that pass `shown`, the farthest first.
pub(crate) fn draw(image: &mut Image, skeleton: &Skeleton, projection: &Projection, shown: impl Fn(Vec3) -> bool) {
    let zoom = (image.height().min(image.width()) as f32 / 420.0).clamp(0.6, 2.0);
    let mut sticks = sticks(skeleton, projection);
    sticks.retain(|stick| shown(skeleton.joints[stick.joint].position));
    sticks.sort_by(|a, b| (b.ends[0].z + b.ends[1].z).total_cmp(&(a.ends[0].z + a.ends[1].z)));
    let colour_of = |joint: usize| palette::LEGEND[palette::class_of(&skeleton.joints[joint])].1;
    let girth = |stick: &Stick| (stick.ends[0].distance(stick.ends[1]) * 0.09).clamp(1.2 * zoom, 3.2 * zoom);
    for stick in &sticks {
        let ends = stick.ends.map(Vec3::truncate);
        if stick.is_bone {
            let radii = [girth(stick), 0.6 * zoom];
            image.stroke(ends, radii.map(|radius| radius + 0.8), palette::PAGE);
            image.stroke(ends, radii, colour_of(stick.joint) * 0.92);
        } else {
            image.stroke(ends, [0.5 * zoom; 2], colour_of(stick.joint) * 0.85);
        }
    }
    for stick in sticks.iter().filter(|stick| stick.is_bone) {
        let (centre, radius) = (stick.ends[0].truncate(), girth(stick) + 0.5);
        image.dot(centre, radius + 0.9, palette::PAGE);
        image.dot(centre, radius, colour_of(stick.joint).lerp(Vec3::ONE, 0.35));
    }
}

/// At least one bone for each joint, if only of no length.
fn sticks(skeleton: &Skeleton, projection: &Projection) -> Vec<Stick> {
    let mut sticks = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let head = projection.apply(joint.position);
        let tail = joint.tail.filter(|_| joint.deforms).map_or(head, |tail| projection.apply(tail));
        sticks.push(Stick { joint: index, ends: [head, tail], is_bone: true });
        if let Some(parent) = joint.parent {
            let above = &skeleton.joints[parent];
            let is_bone = above.tail.is_none() && above.deforms;
            if above.tail.is_none_or(|tail| projection.apply(tail).distance(head) > 1.0) || !above.deforms {
                sticks.push(Stick { joint: parent, ends: [projection.apply(above.position), head], is_bone });
            }
        }
    }
    sticks
}
