//! Edits to the skeleton: pins, and chains dropped or added.

use glam::Vec3;
use sinew_core::{Binding, Bone, Bounds, Error, Joint, JointKind, Mesh, Region, Result, Role, Side, Skeleton};
use sinew_geometry::Surface;

use super::{Bind, ChainEdit, Edits, JointRef, Pin, Selection};
use crate::Draft;

/// A point further than this share of the mesh's size outside its box is probably a mistake.
const STRAY: f32 = 0.15;

impl Edits {
    /// Whether they can only be understood against a first, unedited fit: they mirror a pin or use a joint's name.
    pub fn need_first_fit(&self) -> bool {
        self.pins.iter().any(|pin| pin.mirror) || self.skeleton_refs().any(|joint| joint.role().is_none())
    }

    /// The same edits with names turned into roles and mirrored pins written out.
    /// `fitted` is a first fit, and `finished` is that fit as the user sees it.
    pub fn resolved(&self, fitted: &Draft, finished: &Skeleton) -> Result<Self> {
        let mut edits = self.clone();
        for pin in std::mem::take(&mut edits.pins) {
            if pin.mirror {
                edits.pins.push(mirrored(&pin, fitted, finished)?);
            }
            edits.pins.push(Pin { mirror: false, ..pin });
        }
        let pins = edits.pins.iter_mut().map(|pin| &mut pin.joint);
        for joint in pins.chain(&mut edits.drop).chain(edits.chains.iter_mut().map(|chain| &mut chain.parent)) {
            let Some(seen) = joint.find(finished).filter(|_| joint.role().is_none()) else { continue };
            // Budgets and studio skeletons number links afresh, so the place is surer than the role.
            let seen = &finished.joints[seen];
            let same = |other: &&Joint| {
                other.position == seen.position && other.role.map(|role| role.bone) == seen.role.map(|role| role.bone)
            };
            if let Some(role) = fitted.skeleton.joints.iter().find(same).and_then(|joint| joint.role) {
                *joint = role.into();
            }
        }
        Ok(edits)
    }

    /// The pins that a fit can honour.
    pub fn role_pins(&self) -> Vec<(Role, Vec3)> {
        self.pins.iter().filter_map(|pin| Some((pin.joint.role()?, pin.position))).collect()
    }

    /// Fails if a pin found no joint, either in the fit or in the finished skeleton.
    pub fn check_pins(&self, fitted: &Skeleton, finished: &Skeleton) -> Result<()> {
        let mut unfitted = self.pins.iter().filter(|pin| pin.joint.find(fitted).is_none());
        unfitted.try_for_each(|pin| pin.joint.expect(finished).map(drop))
    }

    /// The roles of the joints that the user has shown an interest in.
    pub(crate) fn roles(&self, skeleton: &Skeleton) -> Vec<Role> {
        let rigid = self.regions.iter().filter_map(|region| match &region.bind {
            Bind::Rigid(joint) => joint.role(),
            _ => None,
        });
        let is_added = |joint: &&Joint| self.chains.iter().any(|chain| chain.points.first() == Some(&joint.position));
        let added = skeleton.joints.iter().filter(is_added).filter_map(|joint| joint.role);
        self.pins.iter().filter_map(|pin| pin.joint.role()).chain(rigid).chain(added).collect()
    }

    /// A warning for each pin or chain that is far from the mesh, as it is when its units or axes are another program's.
    fn strays(&self, bounds: Bounds) -> impl Iterator<Item = String> {
        let is_far = move |point: &Vec3| point.clamp(bounds.min, bounds.max).distance(*point) > STRAY * bounds.size();
        let pins = self.pins.iter().filter(move |pin| is_far(&pin.position));
        let chains = self.chains.iter().filter(move |chain| chain.points.iter().any(is_far));
        let pins = pins.map(|pin| format!("the pin on {:?}", pin.joint.0));
        let strays = pins.chain(chains.map(|chain| format!("the chain added to {:?}", chain.parent.0)));
        strays.map(|stray| format!("{stray} is far outside the mesh: check that it has the mesh's units and axes"))
    }

    fn skeleton_refs(&self) -> impl Iterator<Item = &JointRef> {
        self.pins.iter().map(|pin| &pin.joint).chain(&self.drop).chain(self.chains.iter().map(|chain| &chain.parent))
    }
}

fn mirrored(pin: &Pin, fitted: &Draft, finished: &Skeleton) -> Result<Pin> {
    let role = match pin.joint.role() {
        Some(role) => Some(role),
        None => finished.joints[pin.joint.expect(finished)?].role,
    };
    let Some(role) = role.filter(|role| role.side != Side::Centre).map(Role::mirrored) else {
        let joint = &pin.joint.0;
        return Err(Error::InvalidArgument(format!(
            "the pin on {joint:?} is mirrored, but that joint has no other side"
        )));
    };
    let named = finished.find(role).filter(|_| pin.joint.role().is_none());
    let joint = named.map_or(role.into(), |joint| JointRef(finished.joints[joint].name.clone()));
    let across = (pin.position - fitted.skeleton.joints[0].position).project_onto_normalized(fitted.frame.left());
    Ok(Pin::new(joint, pin.position - 2.0 * across))
}

impl Draft {
    /// Moves pinned joints, drops chains and adds chains. The edits must not need a first fit any more.
    pub fn edit(&mut self, edits: &Edits, mesh: &Mesh, surface: &Surface) -> Result<()> {
        self.warnings.extend(edits.strays(surface.bounds));
        for (role, position) in edits.role_pins() {
            if let Some(joint) = self.skeleton.find(role) {
                self.move_joint(joint, position);
            }
        }
        let mut doomed = Vec::new();
        for joint in &edits.drop {
            doomed.extend(self.dropped_by(joint)?);
        }
        let below = |&joint: &usize| self.skeleton.lineage(joint).any(|above| doomed.contains(&above));
        self.remove(&(0..self.skeleton.joints.len()).filter(below).collect::<Vec<_>>());
        edits.chains.iter().try_for_each(|chain| self.add_chain(chain, mesh, surface))
    }

    /// Moves the joints that are pinned by name, and those pinned by a role that only finishing adds.
    pub(crate) fn pin_by_name(&mut self, edits: &Edits) {
        for pin in &edits.pins {
            let placed = self.skeleton.joints.iter().any(|joint| joint.position == pin.position);
            if let Some(joint) = pin.joint.find(&self.skeleton).filter(|_| !placed || pin.joint.role().is_none()) {
                self.move_joint(joint, pin.position);
            }
        }
    }

    fn dropped_by(&mut self, wanted: &JointRef) -> Result<Vec<usize>> {
        let bare = wanted.role().filter(|role| wanted.0 == role.bone.name()).map(|role| role.bone);
        let of_bone = |&joint: &usize| bare.is_some() && self.skeleton.joints[joint].role.map(|role| role.bone) == bare;
        let mut found: Vec<usize> = (0..self.skeleton.joints.len()).filter(of_bone).collect();
        found.extend(wanted.find(&self.skeleton));
        if found.iter().any(|&joint| self.skeleton.joints[joint].parent.is_none()) {
            return Err(Error::InvalidArgument("the hips carry the whole skeleton, so they cannot be dropped".into()));
        }
        if found.is_empty() {
            self.warnings.push(format!("an edit drops {:?}, but the fitted skeleton has no such joint", wanted.0));
        }
        Ok(found)
    }

    fn add_chain(&mut self, chain: &ChainEdit, mesh: &Mesh, surface: &Surface) -> Result<()> {
        let mut parent = chain.parent.expect(&self.skeleton)?;
        let first = chain.role.unwrap_or(Role::centre(Bone::Limb)).link(0);
        if matches!(first.bone, Bone::Root | Bone::Hips) {
            return Err(Error::InvalidArgument(format!("an added chain cannot have the role {first}")));
        }
        let mut roles = (first.chain..=u8::MAX).map(|number| first.chain(number));
        let room = self.skeleton.joints.len() + chain.points.len() <= Skeleton::MAX_JOINTS;
        let Some(first) = roles.find(|&role| self.skeleton.find(role).is_none()).filter(|_| room) else {
            return Err(Error::LimitExceeded("the edits add more chains or joints than a skeleton can hold".into()));
        };
        let kind = if chain.spring { JointKind::Spring } else { JointKind::Body };
        let mut joints = Vec::new();
        for (link, pair) in (0..=u8::MAX).zip(chain.points.windows(2)) {
            let mut joint = Joint { kind, ..Joint::with_role(first.link(link), Some(parent), pair[0], pair[1]) };
            if let Some(name) = &chain.name {
                joint.name = format!("{name}_{:02}", joints.len() + 1);
            }
            parent = self.skeleton.push(joint);
            joints.push(parent);
        }
        let vertices = Selection::vertices(&chain.select, mesh, surface);
        if !vertices.is_empty() {
            self.regions.push(Region { vertices, binding: Binding::Chains(joints) });
        } else if !chain.select.is_empty() {
            let (name, hint) =
                (chain.name.clone().unwrap_or_else(|| first.to_string()), Selection::hint(&chain.select, mesh));
            self.warnings.push(format!("the added chain {name:?} selects no vertex of this mesh{hint}"));
        }
        Ok(())
    }
}
