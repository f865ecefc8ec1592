//! The trunk of a figure that stands on end: hips over the legs, a neck where it narrows, and the limbs on it.

use glam::Vec3;
use sinew_core::{BodyPlan, Bone, JointKind, Role};

use super::{Subject, appendage, arm, draft::Draft, leg};
use crate::{
    curve::Curve,
    measure::{least, lerp, peak, ramp},
    section::Section,
};

/// Where spine, chest and upper chest lie between hips and neck.
const SPINE_SHARES: [f32; 3] = [0.2, 0.43, 0.68];

pub(super) fn build(draft: &mut Draft) {
    let subject = draft.subject;
    let body = subject.body;
    let shoulders = subject.arms().map(|arms| draft.landmarks(arms, Bone::UpperArm, |limb| arm::shoulder(body, limb)));
    let chest = shoulders.map(|[left, right]| left.midpoint(right));
    let legs = subject.legs().next();
    let thighs = legs.map(|legs| draft.landmarks(legs, Bone::UpperLeg, |limb| leg::hip(subject, limb, chest)));
    let top = body.bounds.max.y;
    let pelvis = match (thighs, chest) {
        (Some([left, right]), _) => left.midpoint(right),
        (None, Some(chest)) => body.sunk(chest.with_y(lerp(body.bounds.min.y, chest.y, 0.5)), 0.3 * body.girth),
        (None, None) => body.sunk(body.middle.with_y(lerp(body.bounds.min.y, top, 0.35)), 0.3 * body.girth),
    };
    let chest = chest.unwrap_or_else(|| body.sunk(body.middle.with_y(lerp(pelvis.y, top, 0.5)), 0.3 * body.girth));
    let up = ((chest - pelvis).normalize_or(Vec3::Y) + Vec3::Y * if subject.mirrored { 1.0 } else { 0.1 })
        .normalize_or(Vec3::Y);
    let [neck, head, crown] = neck_and_head(subject, chest, up);
    let neck = draft.pin(Role::centre(Bone::Neck)).unwrap_or(neck);
    let hips = draft.pin(Role::centre(Bone::Hips)).unwrap_or_else(|| in_the_back(subject, pelvis.lerp(neck, 0.08)));

    let mut roles = vec![Role::centre(Bone::Hips)];
    roles.extend(super::draft::links(Role::centre(Bone::Spine), SPINE_SHARES.len()));
    roles.extend([Bone::Neck, Bone::Head].map(Role::centre));
    let mut points = vec![hips];
    points.extend(SPINE_SHARES.map(|share| in_the_back(subject, hips.lerp(neck, share))));
    points.extend([neck, head, crown]);
    draft.limb(None, &roles, &points, JointKind::Body);

    if let Some((arms, shoulders)) = subject.arms().zip(shoulders) {
        draft.on_both_sides(arms, |draft, limb, side| {
            let shoulder = draft.own(shoulders, side);
            let collar = draft.position(SPINE_SHARES.len()).lerp(draft.position(SPINE_SHARES.len() + 1), 0.75);
            let collar = collar.lerp(draft.own([chest; 2], side), 0.5).lerp(shoulder, 0.27);
            arm::add(draft, SPINE_SHARES.len(), limb, side, Some(collar), shoulder);
        });
    }
    match legs.zip(thighs) {
        Some((legs, thighs)) => {
            draft
                .on_both_sides(legs, |draft, limb, side| leg::add_biped(draft, 0, limb, side, draft.own(thighs, side)));
        }
        None if subject.plan == BodyPlan::Biped => leg::add_hidden(draft, pelvis),
        None => appendage::add_hanging_tail(draft, hips),
    }
}

/// Moves a point towards the middle of the trunk, front to back, but not into a belly, a tail or a pack.
fn in_the_back(subject: &Subject, point: Vec3) -> Vec3 {
    let body = subject.body;
    if !body.contains(point) {
        return point;
    }
    point + ((body.centred(point, Vec3::Z) - point) * 0.5).clamp_length_max(0.35 * body.depth(point))
}

/// The base of the neck, the base of the skull and the crown.
fn neck_and_head(subject: &Subject, chest: Vec3, up: Vec3) -> [Vec3; 3] {
    let body = subject.body;
    let step = body.cell();
    let column = column(subject, chest, up);
    let length = (column.len().max(2) - 1) as f32 * step;
    let at = |height: f32| {
        let line = Curve::new(column.iter().map(|section| section.centre).chain(column.is_empty().then_some(chest)));
        let index = (height / step).clamp(0.0, (line.points.len() - 1) as f32);
        line.points[index as usize].lerp(line.points[index.ceil() as usize], index.fract())
    };
    // How much narrower a cut is than both the head above it and the shoulders below.
    let pinch = |index: usize| {
        let widest = |cuts: &[Section]| peak(cuts.iter().map(Section::radius));
        let radius = column[index].radius();
        radius / widest(&column[index..]) + 0.5 * radius / widest(&column[..=index]).max(body.girth)
    };
    let narrowest = least(0..column.len() * 7 / 10, |&index| pinch(index) + 0.35 * index as f32 / column.len() as f32);
    let (throat, radius, sure) = narrowest.map_or((0.0, 0.0, 0.0), |index| {
        let widest = peak(column[index..].iter().map(Section::radius));
        (index as f32 * step, column[index].radius(), ramp(column[index].radius() / widest, 0.98, 0.9))
    });
    let throat = if sure > 0.3 { throat } else { (0.25 * length).min(0.08) };
    let lift = (0.28 * (length - throat)).min(radius.max(2.0 * step)).min(0.6 * throat + 2.0 * step);
    let (neck, head) = (0.6 * throat, throat + lift);
    // Cuts through the face lean forward of the spine, so the skull's base stays over the throat.
    let above = |from: Vec3, height: f32, share: f32| (from + up * height).lerp(at(throat + height), share);
    let head = above(at(throat), head - throat, 0.4);
    [above(at(throat), neck - throat, 0.5), head, at(lerp(throat, length, 0.6)) + up * (0.38 * (length - throat))]
}

/// Cuts across `up`, a cell apart, from the chest to the crown.
fn column(subject: &Subject, chest: Vec3, up: Vec3) -> Vec<Section> {
    let body = subject.body;
    let mut nodes = subject.layout.trunk.clone();
    // Corners of a head pair up like stubby limbs, but they are head.
    for limb in subject.other_pairs().filter(|pair| pair.slenderness() < 0.8).flat_map(|pair| &pair.limbs) {
        nodes.iter_mut().zip(&limb.nodes).for_each(|(marked, &owned)| *marked |= owned);
    }
    let above = |point: &Vec3| (*point - chest).dot(up) > 0.0;
    // The head is the deepest place well above the shoulders, which need not be straight above them.
    let rise = |point: Vec3| (point - chest).dot(up);
    let balls = body.tree.nodes.iter().enumerate().filter(|&(index, node)| nodes[index] && above(&node.position));
    let skull = crate::measure::most(balls, |(_, node)| {
        node.radius.min(rise(node.position)) + 0.2 * rise(node.position)
            - 0.25 * (node.position - chest).reject_from(up).length()
    });
    let aim = skull.map_or(chest + up * 0.05, |(_, node)| node.position);
    let (mut cuts, mut point, mut misses) = (Vec::<Section>::new(), chest, 0);
    while cuts.len() < 300 {
        let cut = body.section_of(&nodes, point, up, 0.45);
        let is_empty = !body.contains(point) && cut.area < 2.0 * body.cell().powi(2);
        let is_past = rise(point) > rise(aim);
        let widest = peak(cuts.iter().filter(|cut| rise(cut.centre) > rise(aim) - body.cell()).map(Section::radius));
        misses += usize::from(is_empty);
        if is_past && (is_empty || cut.radius() < 0.3 * widest) || misses > 40 {
            break;
        }
        cuts.push(cut);
        let centre = point.lerp(cut.centre, 0.5);
        let steer = (aim - centre).reject_from(up) * (body.cell() / (rise(aim) - rise(point)).max(4.0 * body.cell()));
        point = centre + up * body.cell() + steer;
    }
    cuts
}
