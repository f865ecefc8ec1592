use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Role};

/// What drives a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JointKind {
    /// Animation.
    #[default]
    Body,
    /// Physics: it swings behind its parent.
    Spring,
    /// A share of its limb's roll.
    Twist,
    /// Nothing, or a blend of its neighbours.
    Helper,
}

/// One joint at rest, in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// Unique in its skeleton.
    pub name: String,
    /// An earlier joint's index.
    pub parent: Option<usize>,
    /// Where it pivots.
    pub position: Vec3,
    /// Its local axes.
    pub rotation: Quat,
    /// Where its bone ends, if that is known: at the next joint of its chain, or at the tip of the limb.
    pub tail: Option<Vec3>,
    /// What it is, if that is known.
    pub role: Option<Role>,
    /// What drives it.
    pub kind: JointKind,
    /// False for a joint that must get no weight, such as a root on the floor.
    pub deforms: bool,
}

impl Joint {
    /// A deforming, world-aligned joint with no role.
    pub fn new(name: impl Into<String>, parent: Option<usize>, position: Vec3) -> Self {
        let (rotation, kind) = (Quat::IDENTITY, JointKind::Body);
        Self { name: name.into(), parent, position, rotation, tail: None, role: None, kind, deforms: true }
    }

    /// A deforming, world-aligned joint, named after its role.
    pub fn with_role(role: Role, parent: Option<usize>, position: Vec3, tail: Vec3) -> Self {
        Self { role: Some(role), tail: Some(tail), ..Self::new(role.to_string(), parent, position) }
    }

    /// From the joint's space to the world.
    pub fn to_world(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

/// Joints, with parents before their children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    /// The joints.
    pub joints: Vec<Joint>,
}

impl Skeleton {
    /// The most joints that Sinew takes.
    pub const MAX_JOINTS: usize = 4096;

    /// Appends a joint and returns its index.
    pub fn push(&mut self, joint: Joint) -> usize {
        self.joints.push(joint);
        self.joints.len() - 1
    }

    /// The joint that has a role.
    pub fn find(&self, role: Role) -> Option<usize> {
        self.joints.iter().position(|joint| joint.role == Some(role))
    }

    /// A joint's direct children.
    pub fn children(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        (joint + 1..self.joints.len()).filter(move |&child| self.joints[child].parent == Some(joint))
    }

    /// A joint, then each of its ancestors.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    /// Checks the order of parents, the joint limit and that every number is finite.
    pub fn validate(&self) -> Result<()> {
        let count = self.joints.len();
        if count == 0 {
            return Err(Error::InvalidInput("the skeleton has no joints".into()));
        }
        if count > Self::MAX_JOINTS {
            let limit = Self::MAX_JOINTS;
            return Err(Error::LimitExceeded(format!("the skeleton has {count} joints; the limit is {limit}")));
        }
        for (index, joint) in self.joints.iter().enumerate() {
            if joint.parent.is_some_and(|parent| parent >= index) {
                return Err(Error::InvalidInput(format!("joint {:?} does not come after its parent", joint.name)));
            }
            if !(joint.position.is_finite() && joint.rotation.is_finite() && joint.tail.is_none_or(Vec3::is_finite)) {
                return Err(Error::InvalidInput(format!("joint {:?} is not finite", joint.name)));
            }
        }
        Ok(())
    }

    /// Skinning matrices for one turn of each joint, given about the world's axes at rest.
    pub fn pose(&self, turns: &[Quat]) -> Vec<Affine3A> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.joints.len());
        for (joint, &turn) in self.joints.iter().zip(turns) {
            let local = Affine3A::from_rotation_translation(turn, joint.position - turn * joint.position);
            matrices.push(joint.parent.map_or(local, |parent| matrices[parent] * local));
        }
        matrices
    }
}
