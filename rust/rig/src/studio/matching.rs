//! Finds where each chain of a studio's skeleton goes on the fitted one.

use glam::Vec3;
use sinew_core::{Bone, Role, Side, Skeleton};

use crate::{
    chains::{Chain, chains, is_cloth, is_digit, length, point_along},
    twist::is_twist,
};

/// Limbs of different roles are taken for the same when their ends are within this share of the character's size.
const SAME_LIMB: f32 = 0.35;
const ARM: [Bone; 3] = [Bone::UpperArm, Bone::LowerArm, Bone::Hand];
const LEG: [Bone; 4] = [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot, Bone::Toes];

/// Where a studio joint goes.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub position: Vec3,
    pub tail: Vec3,
}

pub(super) struct Matching {
    /// For each studio joint.
    pub targets: Vec<Option<Target>>,
    /// For each fitted joint, the studio joint that does its work.
    pub counterparts: Vec<Option<usize>>,
}

impl Matching {
    /// `studio` already has the fitted skeleton's place, size and facing, and a tail on every joint.
    pub fn new(studio: &Skeleton, fitted: &Skeleton, size: f32) -> Self {
        let mut matching =
            Self { targets: vec![None; studio.joints.len()], counterparts: vec![None; fitted.joints.len()] };
        let (theirs, ours) = (chains(studio), chains(fitted));
        let has = |chains: &[Chain], bone, side| chains.iter().any(|chain| chain.role == Role::new(bone, side));
        let legs = |chains: &[Chain]| chains.iter().filter(|chain| chain.role.bone == Bone::Leg).count();
        for chain in &theirs {
            let Role { bone, side, .. } = chain.role;
            // Chains of hair and the like are numbered in no agreed order.
            let numbered_freely = is_cloth(bone) || matches!(bone, Bone::Fin | Bone::Limb | Bone::WingFinger);
            if numbered_freely || is_twist(bone) || (bone == Bone::Leg && legs(&theirs) != legs(&ours)) {
                continue;
            }
            let mitten = bone == Bone::Index && !has(&theirs, Bone::Middle, side) && has(&ours, Bone::Ring, side);
            let role = Role { bone: if mitten { Bone::Middle } else { bone }, ..chain.role };
            if let Some(twin) = ours.iter().find(|other| other.role == role) {
                matching.lay(studio, chain, fitted, twin);
            }
        }
        matching.lay_by_place(studio, theirs, fitted, ours, size);
        matching
    }

    /// Pairs off the limbs that roles did not, nearest first: a foreleg may be called an arm, and a wing a limb.
    fn lay_by_place(&mut self, studio: &Skeleton, theirs: Vec<Chain>, fitted: &Skeleton, ours: Vec<Chain>, size: f32) {
        let (theirs, ours) = (limbs(theirs), limbs(ours));
        let mut pairs = Vec::new();
        for (a, b) in theirs.iter().flat_map(|a| ours.iter().map(move |b| (a, b))) {
            let (from, onto) = (a.line(studio), b.line(fitted));
            let gap = from[0].distance(onto[0]).max(from[from.len() - 1].distance(onto[onto.len() - 1]));
            let cloth = is_cloth(a.role.bone) || is_cloth(b.role.bone);
            let alike = if cloth { a.role.bone == b.role.bone } else { a.role.side == b.role.side };
            if alike && gap < (SAME_LIMB * size).min(length(&from).max(length(&onto))) {
                pairs.push((gap, a, b));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, a, b) in pairs {
            if self.targets[a.joints[0]].is_none() && self.counterparts[b.joints[0]].is_none() {
                self.lay(studio, a, fitted, b);
            }
        }
    }

    /// Joint on joint if the chains have as many, and otherwise at the studio's own shares of the length.
    fn lay(&mut self, studio: &Skeleton, theirs: &Chain, fitted: &Skeleton, ours: &Chain) {
        let (mut from, mut onto) = (theirs.line(studio), ours.line(fitted));
        let mut points = onto.clone();
        if from.len() != onto.len() {
            // Spines start anywhere above the hips, so they are measured from there.
            let hips = |skeleton: &Skeleton| Some(skeleton.joints[skeleton.find(Role::centre(Bone::Hips))?].position);
            let lead = hips(studio).zip(hips(fitted)).filter(|_| theirs.role.bone == Bone::Spine);
            if let Some((their_hips, our_hips)) = lead {
                from.insert(0, their_hips);
                onto.insert(0, our_hips);
            }
            let mut stations = shares(&from);
            if is_hinged(theirs.role.bone) {
                stations = onto_joints(&stations, &shares(&onto));
            }
            points =
                stations.into_iter().skip(usize::from(lead.is_some())).map(|share| point_along(&onto, share)).collect();
        }
        for (&joint, pair) in theirs.joints.iter().zip(points.windows(2)) {
            self.targets[joint] = Some(Target { position: pair[0], tail: pair[1] });
        }
        for &joint in &ours.joints {
            let bone = &fitted.joints[joint];
            let middle = bone.position.midpoint(bone.tail.unwrap_or(bone.position));
            let gap = |link: usize| points[link].midpoint(points[link + 1]).distance(middle);
            let nearest = (0..theirs.joints.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            self.counterparts[joint] = nearest.map(|link| theirs.joints[link]);
        }
    }
}

/// Whether a chain bends at particular places, as a leg does and a tail does not.
fn is_hinged(bone: Bone) -> bool {
    is_digit(bone) || matches!(bone, Bone::Leg | Bone::Wing | Bone::UpperArm | Bone::UpperLeg)
}

/// How far along a line each of its points is, from 0 to 1.
fn shares(line: &[Vec3]) -> Vec<f32> {
    let total = length(line).max(f32::MIN_POSITIVE);
    (0..line.len()).map(|point| length(&line[..=point]) / total).collect()
}

/// Slides stations along a limb so that as many as can lie on its `joints`. The others keep their place between.
fn onto_joints(stations: &[f32], joints: &[f32]) -> Vec<f32> {
    if stations.len() <= joints.len() {
        return nearest_in_order(stations, joints).into_iter().map(|joint| joints[joint]).collect();
    }
    let (mut slid, chosen) = (stations.to_vec(), nearest_in_order(joints, stations));
    for (ends, onto) in chosen.windows(2).zip(joints.windows(2)) {
        let (start, span) = (stations[ends[0]], (stations[ends[1]] - stations[ends[0]]).max(f32::MIN_POSITIVE));
        for station in ends[0]..=ends[1] {
            slid[station] = onto[0] + (onto[1] - onto[0]) * (stations[station] - start) / span;
        }
    }
    slid
}

/// For each of a few shares, a different one of many: in order, with first on first and last on last.
fn nearest_in_order(few: &[f32], many: &[f32]) -> Vec<usize> {
    let mut chosen = vec![0];
    for (index, share) in few.iter().enumerate().skip(1) {
        let last = many.len() - (few.len() - index);
        let first = if index + 1 == few.len() { last } else { chosen[index - 1] + 1 };
        chosen.extend((first..=last).min_by(|&a, &b| (many[a] - share).abs().total_cmp(&(many[b] - share).abs())));
    }
    chosen
}

/// The chains that leave the body, with the bones of each arm and leg joined into one.
fn limbs(chains: Vec<Chain>) -> Vec<Chain> {
    use Bone::*;
    let mut limbs = Vec::new();
    for side in Side::BOTH {
        for bones in [&ARM[..], &LEG[..]] {
            let parts = chains.iter().filter(|chain| bones.iter().any(|&bone| chain.role == Role::new(bone, side)));
            let joints: Vec<usize> = parts.flat_map(|chain| chain.joints.clone()).collect();
            limbs.extend((!joints.is_empty()).then(|| Chain { role: Role::new(bones[0], side), joints }));
        }
    }
    let is_limb = |bone| is_cloth(bone) || matches!(bone, Leg | Tail | Wing | WingFinger | Fin | Ear | Antenna | Limb);
    limbs.extend(chains.into_iter().filter(|chain| is_limb(chain.role.bone)));
    limbs
}
