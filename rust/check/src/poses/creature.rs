use glam::Vec3;
use sinew_core::{Bone, JointKind, Side};

use super::{PoseKind, Poser, Recipe};

pub(super) const RECIPES: &[Recipe] = &[
    (PoseKind::Stride, stride),
    (PoseKind::SideBend, side_bend),
    (PoseKind::Arch, arch),
    (PoseKind::WingsUp, wings_up),
    (PoseKind::WingsDown, wings_down),
    (PoseKind::JawOpen, jaw_open),
    (PoseKind::Sway, sway),
    (PoseKind::CounterSway, counter_sway),
];

const APPENDAGES: [Bone; 8] =
    [Bone::Tail, Bone::Ear, Bone::Fin, Bone::Antenna, Bone::Hair, Bone::Cape, Bone::Skirt, Bone::Limb];

/// Diagonal legs move together, as in a trot or an insect's tripod gait.
fn stride(poser: &mut Poser<'_>) {
    let mut legs = poser.chains(Bone::Leg);
    for (pair, upper, lower) in [(0, Bone::UpperArm, Bone::LowerArm), (1, Bone::UpperLeg, Bone::LowerLeg)] {
        for (role, mut chain) in poser.chains(upper) {
            chain.extend(poser.find(lower, role.side));
            legs.push((role.chain(pair), chain));
        }
    }
    for (role, chain) in legs {
        let leads = (role.side == Side::Left) == (role.chain % 2 == 0);
        let (hip, last) = (chain[0], chain[chain.len() - 1]);
        let along = if hip == last { poser.direction(hip) } else { poser.between(hip, last) };
        let axis = along.cross(poser.frame.forward);
        poser.turn(hip, axis, if leads { 40.0 } else { -28.0 });
        if leads && hip != last {
            poser.turn(chain[(chain.len() - 1).div_ceil(2)], axis, -45.0);
        }
    }
}

fn curl_all(poser: &mut Poser<'_>, bone: Bone, towards: Vec3, degrees: f32) {
    for (_, chain) in poser.chains(bone) {
        poser.curl(&chain, towards, degrees);
    }
}

fn side_bend(poser: &mut Poser<'_>) {
    for (bone, degrees) in [(Bone::Spine, 35.0), (Bone::Neck, 35.0), (Bone::Head, 15.0), (Bone::Tail, 80.0)] {
        curl_all(poser, bone, poser.frame.left(), degrees);
    }
}

fn arch(poser: &mut Poser<'_>) {
    for (bone, degrees) in [(Bone::Spine, 12.0), (Bone::Neck, 45.0), (Bone::Head, 15.0), (Bone::Tail, 70.0)] {
        for (_, chain) in poser.chains(bone) {
            for &joint in &chain {
                poser.turn(joint, poser.frame.left(), (degrees / chain.len() as f32).min(30.0));
            }
        }
    }
}

pub(super) fn wings_up(poser: &mut Poser<'_>) {
    flap(poser, 1.0);
}

fn wings_down(poser: &mut Poser<'_>) {
    flap(poser, -1.0);
}

fn flap(poser: &mut Poser<'_>, lift: f32) {
    for (role, chain) in poser.chains(Bone::Wing) {
        for (link, &joint) in chain.iter().enumerate() {
            let degrees = if link == 0 { 30.0 } else { 30.0 / chain.len() as f32 };
            poser.turn(joint, poser.frame.forward, degrees * lift * role.side.sign());
        }
    }
}

pub(super) fn jaw_open(poser: &mut Poser<'_>) {
    if let Some(jaw) = poser.find(Bone::Jaw, Side::Centre) {
        poser.turn(jaw, poser.frame.left(), 25.0);
    }
}

pub(super) fn sway_appendages(poser: &mut Poser<'_>) {
    let towards = poser.frame.left() - poser.frame.forward;
    for bone in APPENDAGES {
        curl_all(poser, bone, towards, if bone == Bone::Skirt { 15.0 } else { 40.0 });
    }
}

fn sway(poser: &mut Poser<'_>) {
    sway_appendages(poser);
    for chain in unnamed_chains(poser) {
        poser.curl(&chain, poser.frame.forward + poser.frame.up * 0.5, 60.0);
    }
}

fn counter_sway(poser: &mut Poser<'_>) {
    for chain in unnamed_chains(poser) {
        poser.curl(&chain, poser.frame.left() - poser.frame.up * 0.5, 60.0);
    }
}

/// Unbranched runs of joints that have no role, without the stem that carries the whole body.
fn unnamed_chains(poser: &Poser<'_>) -> Vec<Vec<usize>> {
    let joints = &poser.skeleton.joints;
    let mut child_counts = vec![0; joints.len()];
    joints.iter().filter_map(|joint| joint.parent).for_each(|parent| child_counts[parent] += 1);
    let first_fork = child_counts.iter().position(|&count| count > 1).unwrap_or(0);
    let stem: Vec<usize> = poser.skeleton.lineage(first_fork).collect();
    let mut chains: Vec<Vec<usize>> = Vec::new();
    let mut chain_of: Vec<Option<usize>> = vec![None; joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        let free = joint.role.is_none() && matches!(joint.kind, JointKind::Body | JointKind::Spring);
        let Some(parent) = joint.parent.filter(|_| free && !stem.contains(&index)) else { continue };
        let chain = chain_of[parent].filter(|_| child_counts[parent] == 1).unwrap_or_else(|| {
            chains.push(Vec::new());
            chains.len() - 1
        });
        chains[chain].push(index);
        chain_of[index] = Some(chain);
    }
    chains
}
