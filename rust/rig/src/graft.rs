//! Adds the chains that an existing rig lacks, and leaves the rest of it alone.

use std::collections::BTreeMap;

use glam::Vec3;
use sinew_core::{Bone, Joint, Mesh, Role, Skeleton, Skin};
use sinew_geometry::distance_to_segment;

use crate::{
    Draft, Edits,
    chains::{Chain, chains, is_cloth, is_digit, length, point_along},
    convention::make_unique,
    weights::Rows,
};

/// What may be added, in the order in which a budget is spent.
const ADDABLE: [Bone; 17] = {
    use Bone::*;
    [Limb, Tail, Wing, WingFinger, Thumb, Index, Middle, Ring, Little, Fin, Jaw, Eye, Ear, Antenna, Hair, Cape, Skirt]
};
/// An old joint within this share of a chain's length from its outer part already does its job.
const SERVED: f32 = 0.3;
/// A new chain's weight below this on a vertex is not worth disturbing the old weights for.
const LEAST_SHARE: f32 = 0.01;

/// The old rig, which must have roles, with the chains of a finished and weighted `fresh` one that it lacks.
///
/// The old joints come first, unchanged. Old weights change only where a new chain has some.
/// The chains of `edits` are added whatever the old rig has.
pub fn graft(
    mesh: &Mesh,
    (old, old_skin): (&Skeleton, &Skin),
    (fresh, fresh_skin): (&Draft, &Skin),
    edits: &Edits,
    max_bones: Option<usize>,
) -> (Skeleton, Skin) {
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for chain in chains(&fresh.skeleton) {
        let rank = ADDABLE.iter().position(|&bone| bone == chain.role.bone);
        let root = fresh.skeleton.joints[chain.joints[0]].position;
        if edits.chains.iter().any(|wanted| wanted.points.first() == Some(&root)) {
            groups.entry(0).or_default().extend(chain.joints);
        } else if let Some(rank) = rank
            .filter(|&rank| rank > 0 && is_lacking(old, &fresh.skeleton, &chain))
            .filter(|_| is_credible(mesh, (old, old_skin), &fresh.skeleton, &chain))
        {
            groups.entry(rank).or_default().extend(chain.joints);
        }
    }
    let most = max_bones.unwrap_or(usize::MAX).min(Skeleton::MAX_JOINTS);
    let mut added: Vec<usize> = Vec::new();
    for group in groups.into_values() {
        if old.joints.len() + added.len() + group.len() <= most {
            added.extend(group);
        }
    }
    added.sort_unstable();

    let (mut skeleton, mut places) = (old.clone(), vec![None; fresh.skeleton.joints.len()]);
    let prefix = old.find(Role::centre(Bone::Hips)).map_or("", |hips| namespace(&old.joints[hips].name));
    for index in added {
        let joint = &fresh.skeleton.joints[index];
        let parent = joint.parent.and_then(|parent| places[parent]);
        let parent = parent.unwrap_or_else(|| anchor(mesh, (old, old_skin), &fresh.skeleton, index));
        let name = joint.name.replacen("mixamorig:", prefix, 1);
        let role = joint.role.filter(|&role| old.find(role).is_none());
        places[index] = Some(skeleton.push(Joint { name, parent: Some(parent), role, ..joint.clone() }));
    }
    make_unique(&mut skeleton, old.joints.len(), &[]);
    (skeleton, blend(old_skin, fresh_skin, &places))
}

fn namespace(name: &str) -> &str {
    name.rfind(':').map_or("", |colon| &name[..=colon])
}

fn is_lacking(old: &Skeleton, fresh: &Skeleton, chain: &Chain) -> bool {
    let (Role { bone, side, .. }, mut roles) = (chain.role, old.joints.iter().filter_map(|joint| joint.role));
    if is_digit(bone) {
        // A mitten's one finger moves all four, so only a hand with nothing there gets them.
        let alike = |other: Bone| is_digit(other) && (other == Bone::Thumb) == (bone == Bone::Thumb);
        return old.find(Role::new(Bone::Hand, side)).is_some() && !roles.any(|r| r.side == side && alike(r.bone));
    }
    if roles.any(|role| role.bone == bone || (bone == Bone::WingFinger && role.bone == Bone::Wing)) {
        return false;
    }
    // The old rig may have this chain under a name that says nothing, or use arms as wings.
    let line = chain.line(fresh);
    let outer = [0.3, 0.65, 1.0].map(|share| point_along(&line, share));
    let passes_close_to_body = is_cloth(bone) || matches!(bone, Bone::Jaw | Bone::Eye | Bone::Ear | Bone::Tail);
    let could_serve = |joint: &&Joint| {
        !passes_close_to_body || joint.role.is_none_or(|role| matches!(role.bone, Bone::Limb | Bone::Tail | Bone::Fin))
    };
    let serves = |joint: &Joint| {
        outer.windows(2).any(|pair| distance_to_segment([pair[0], pair[1]], joint.position) < SERVED * length(&line))
    };
    !old.joints.iter().filter(|joint| joint.deforms).filter(could_serve).any(serves)
}

/// Whether the old rig, whose maker knew what the character is, allows for such a chain.
fn is_credible(mesh: &Mesh, (old, skin): (&Skeleton, &Skin), fresh: &Skeleton, chain: &Chain) -> bool {
    let has = |bone: Bone| old.joints.iter().any(|joint| joint.role.is_some_and(|role| role.bone == bone));
    match (chain.role.bone, old.find(Role::centre(Bone::Head))) {
        (Bone::Fin, _) => !has(Bone::UpperArm) && !has(Bone::UpperLeg),
        (Bone::WingFinger, _) => {
            let wing = Role::new(Bone::Wing, chain.role.side);
            chains(fresh).iter().any(|chain| chain.role == wing && is_lacking(old, fresh, chain))
        }
        (Bone::Ear | Bone::Antenna | Bone::Eye | Bone::Jaw, Some(head)) => {
            let tip = point_along(&chain.line(fresh), 1.0);
            old.lineage(mover(mesh, skin, tip)).any(|joint| joint == head)
        }
        _ => true,
    }
}

/// The old joint that a new chain hangs from: the same head, hand or hips, or else what moves the mesh at its root.
fn anchor(mesh: &Mesh, (old, skin): (&Skeleton, &Skin), fresh: &Skeleton, root: usize) -> usize {
    let parent = fresh.lineage(root).skip(1).find_map(|above| fresh.joints[above].role);
    let certain = parent.filter(|role| matches!(role.bone, Bone::Head | Bone::Hand | Bone::Hips));
    certain.and_then(|role| old.find(role)).unwrap_or_else(|| mover(mesh, skin, fresh.joints[root].position))
}

/// The joint that has most weight on the vertex nearest to a point.
fn mover(mesh: &Mesh, skin: &Skin, point: Vec3) -> usize {
    let distance = |vertex: usize| mesh.positions[vertex].distance_squared(point);
    let nearest = (0..mesh.positions.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    nearest.and_then(|vertex| skin.of(vertex).max_by(|a, b| a.1.total_cmp(&b.1))).map_or(0, |(joint, _)| joint)
}

/// The new chains take the share that they have in the fresh skin, and the old weights divide the rest.
fn blend(old: &Skin, fresh: &Skin, places: &[Option<usize>]) -> Skin {
    let mut rows = Rows::new(old.influences.max(fresh.influences));
    for vertex in 0..old.vertex_count() {
        let new = || {
            let weights = fresh.of(vertex).filter(|&(_, weight)| weight >= LEAST_SHARE);
            weights.filter_map(|(joint, weight)| Some((places[joint]?, weight)))
        };
        let rest = 1.0 - new().map(|(_, weight)| weight).sum::<f32>();
        let rest = if rest < LEAST_SHARE { 0.0 } else { rest };
        rows.push(old.of(vertex).map(|(joint, weight)| (joint, weight * rest)).chain(new()));
    }
    rows.skin
}
