//! What engines and other tools expect a skeleton to look like.

mod layout;
mod names;
mod orient;

use std::{fmt, str::FromStr};

pub(crate) use names::make_unique;
use serde::{Deserialize, Serialize};
use sinew_core::{Error, Skeleton};

/// A set of joint names, with the hierarchy and the bone axes that go with them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Convention {
    /// `mixamorig:LeftForeArm`.
    #[default]
    Mixamo,
    /// `LeftLowerArm`, as in Unity's `HumanBodyBones`.
    Unity,
    /// `lowerarm_l`, as on Unreal Engine 5's Mannequin.
    Unreal,
    /// `leftLowerArm`, as in VRM 1.0.
    Vrm,
    /// `CC_Base_L_Forearm`, as in Character Creator 4.
    Cc4,
    /// `L_Forearm`.
    Tripo,
}

impl Convention {
    /// Every convention, in declaration order.
    pub const ALL: [Self; 6] = [Self::Mixamo, Self::Unity, Self::Unreal, Self::Vrm, Self::Cc4, Self::Tripo];

    /// Its name on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["mixamo", "unity", "unreal", "vrm", "cc4", "tripo"][self as usize]
    }

    /// The convention that most of a skeleton's names follow, once it has roles.
    pub fn of(skeleton: &Skeleton) -> Option<Self> {
        let census = names::Census::of(skeleton);
        let with_roles = || skeleton.joints.iter().filter_map(|joint| Some((joint.role?, joint.name.as_str())));
        let matches = |convention: Self| {
            let agrees = |&(role, name): &(_, &str)| {
                convention.joint_name(role, &census).rsplit(':').next() == name.rsplit(':').next()
            };
            with_roles().filter(agrees).count()
        };
        let best = Self::ALL.into_iter().rev().max_by_key(|&convention| matches(convention))?;
        (2 * matches(best) > with_roles().count()).then_some(best)
    }
}

impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Convention {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|convention| convention.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::InvalidArgument(format!("{text:?} is not a naming convention: use one of {names}"))
        })
    }
}
