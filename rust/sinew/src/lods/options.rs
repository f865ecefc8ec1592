use sinew_core::{Bone, Error, JointKind, MAX_INFLUENCES, Result, Skeleton};
use sinew_rig::is_digit;

/// One level of detail. Joints that it drops stay in the skeleton, and their weights go to their parents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LodLevel {
    /// The most triangles.
    pub triangles: usize,
    /// The most joints that move one vertex, from 1 to 8, if that is to be fewer than the source's.
    pub influences: Option<usize>,
    /// Whether fingers move with the hand.
    pub drop_fingers: bool,
    /// Whether twist joints get no weight.
    pub drop_twist: bool,
    /// Whether the jaw, the eyes and any other joints of the face move with the head. Shapes stay.
    pub drop_face: bool,
}

/// How to make levels of detail.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LodOptions {
    /// The levels after the full mesh, each with fewer triangles than the last.
    pub levels: Vec<LodLevel>,
    /// Whether the head, and whatever else the shapes move, becomes a mesh of its own at every level.
    pub split_head: bool,
}

impl LodLevel {
    /// A level that keeps every joint and influence.
    pub fn new(triangles: usize) -> Self {
        Self { triangles, ..Self::default() }
    }

    /// For each joint, the one that gets its weight.
    pub(super) fn heirs(&self, skeleton: &Skeleton) -> Vec<usize> {
        let mut heirs: Vec<usize> = Vec::new();
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let bone = |joint: usize| skeleton.joints[joint].role.map(|role| role.bone);
            let known = skeleton.lineage(index).find_map(bone);
            let is_unnamed = joint.role.is_none() && joint.kind == JointKind::Body;
            let is_dropped = match known {
                _ if joint.kind == JointKind::Twist => self.drop_twist,
                Some(Bone::UpperArmTwist | Bone::LowerArmTwist | Bone::UpperLegTwist | Bone::LowerLegTwist) => {
                    self.drop_twist
                }
                Some(Bone::Jaw | Bone::Eye) => self.drop_face,
                Some(Bone::Head) => self.drop_face && is_unnamed,
                // A metacarpal has no role, and nor has a prop's joint, which carries no finger.
                Some(Bone::Hand) => {
                    self.drop_fingers && is_unnamed && skeleton.children(index).filter_map(bone).any(is_digit)
                }
                Some(bone) => self.drop_fingers && is_digit(bone) && bone != Bone::Toes,
                None => false,
            };
            heirs.push(joint.parent.filter(|_| is_dropped).map_or(index, |parent| heirs[parent]));
        }
        heirs
    }
}

impl LodOptions {
    /// The most levels after the full mesh. Both engines take eight in all.
    pub const MAX_LEVELS: usize = 7;

    /// Levels of these sizes that keep every joint and influence.
    pub fn new(triangles: &[usize]) -> Self {
        Self { levels: triangles.iter().copied().map(LodLevel::new).collect(), split_head: false }
    }

    /// Checks everything that can be checked without the mesh.
    pub fn validate(&self) -> Result<()> {
        let cause = if self.levels.len() > Self::MAX_LEVELS || self.levels.is_empty() && !self.split_head {
            format!("there must be from 1 to {} levels of detail", Self::MAX_LEVELS)
        } else if !self.levels.is_sorted_by(|a, b| a.triangles > b.triangles)
            || self.levels.iter().any(|own| own.triangles == 0)
        {
            "each level of detail needs fewer triangles than the one before, and more than none".into()
        } else if self.levels.iter().filter_map(|own| own.influences).any(|own| !(1..=MAX_INFLUENCES).contains(&own)) {
            format!("a level's influences must be from 1 to {MAX_INFLUENCES}")
        } else {
            return Ok(());
        };
        Err(Error::InvalidArgument(cause))
    }
}
