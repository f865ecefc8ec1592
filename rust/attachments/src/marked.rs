//! Chains for a region that the user has chosen.

use glam::Vec3;
use sinew_core::{Bone, Bounds, Side};
use sinew_geometry::centroid;

use crate::{
    Attachment, Chain,
    bones::Part,
    chains::{self, Layout},
    figure::Figure,
};

/// Chains are about this far apart.
const SPACING: f32 = 0.1;

pub fn fit(figure: &Figure, nodes: Vec<u32>, bone: Option<Bone>) -> Option<Attachment> {
    let (net, bones) = (&figure.net, &figure.bones);
    let samples = net.samples(&net.triangles_on(&nodes, 3), chains::SAMPLES);
    let (bounds, middle) = (Bounds::of(samples.iter().copied()), centroid(samples.iter().copied())?);
    let top = centroid(samples.iter().copied().filter(|point| point.y >= bounds.max.y - 0.1 * bounds.extent().y))?;
    let is_body = |bone: &crate::bones::Segment| bone.part != Part::Extra;
    let holder =
        |point: Vec3| bones.nearest(point, is_body).or_else(|| bones.nearest(point, |_| true)).map(|pair| *pair.0);
    let anchor = holder(top)?;
    let is_low = bones.stance.is_some_and(|stance| top.y < stance.between_legs(0).y + 0.5 * stance.trunk_length());
    let bone = bone.unwrap_or(match anchor.part {
        Part::Head => Bone::Hair,
        Part::Trunk | Part::Leg if is_low => Bone::Skirt,
        _ => Bone::Cape,
    });
    let parent = |_, root: Vec3| match (bone, bones.head) {
        (Bone::Hair, Some(head)) if anchor.on_head => head.joint,
        _ => holder(root).unwrap_or(anchor).joint,
    };
    let axis = anchor.ends[0];
    let is_ring = (bounds.min.cmplt(axis) & bounds.max.cmpgt(axis)).bitmask() & 0b101 == 0b101;
    let mut chains = Vec::new();
    if is_ring || bounds.extent().y > 0.5 * bounds.size() {
        chains = chains::hang(
            figure,
            &samples,
            &Layout { axis, spacing: SPACING, least_length: 0.25 * bounds.extent().y },
            parent,
        );
    }
    if chains.is_empty() {
        // It sticks out instead of hanging, so one chain runs from where it meets the body.
        let gap = |point: &&Vec3| bones.distance(**point, |_| true);
        let root = *samples.iter().step_by(10).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let points = chains::trace(&samples, (middle - root).normalize_or(Vec3::NEG_Y));
        let side =
            [Side::Right, Side::Centre, Side::Left][usize::from(bounds.min.x > 0.0) + usize::from(bounds.max.x > 0.0)];
        chains.push(Chain { side, parent: holder(root)?.joint, points });
    }
    Some(Attachment { bone, chains, nodes })
}
