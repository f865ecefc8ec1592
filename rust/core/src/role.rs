use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// The character's own side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Side {
    Centre,
    Left,
    Right,
}

impl Side {
    /// The two sides of a pair.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The side across the mirror plane.
    #[must_use]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Centre => Self::Centre,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// +1 on the left, -1 on the right and 0 in the middle: the sign of canonical X.
    pub fn sign(self) -> f32 {
        match self {
            Self::Centre => 0.0,
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }
}

macro_rules! bones {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What a joint moves.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum Bone { $($(#[$doc])* $variant,)* }

        impl Bone {
            /// Every bone, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The word for this bone in a role's text.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

bones! {
    /// On the floor under the character. It moves no vertex itself.
    Root = "root",
    /// The top of every body's tree, whatever its plan.
    Hips = "hips",
    /// From the hips to the neck. On a humanoid, links 0, 1 and 2 are spine, chest and upper chest.
    Spine = "spine",
    Neck = "neck",
    Head = "head",
    Jaw = "jaw",
    Eye = "eye",
    Ear = "ear",
    /// The clavicle.
    Shoulder = "shoulder",
    UpperArm = "upper_arm",
    LowerArm = "lower_arm",
    Hand = "hand",
    /// Links 0 to 2: metacarpal, proximal and distal.
    Thumb = "thumb",
    /// Links 0 to 2: proximal, intermediate and distal, as for the other fingers. A mitten has only this one.
    Index = "index",
    Middle = "middle",
    Ring = "ring",
    Little = "little",
    UpperLeg = "upper_leg",
    /// A digitigrade leg has a second link, at the hock.
    LowerLeg = "lower_leg",
    Foot = "foot",
    Toes = "toes",
    /// A leg of a body with four or more. Chains count pairs from the front.
    Leg = "leg",
    Tail = "tail",
    Wing = "wing",
    WingFinger = "wing_finger",
    Fin = "fin",
    Antenna = "antenna",
    Hair = "hair",
    Cape = "cape",
    Skirt = "skirt",
    /// Any other branch of the shape.
    Limb = "limb",
    UpperArmTwist = "upper_arm_twist",
    LowerArmTwist = "lower_arm_twist",
    UpperLegTwist = "upper_leg_twist",
    LowerLegTwist = "lower_leg_twist",
    /// Carries a shoulder plate, between trunk and arm.
    ShoulderPlate = "shoulder_plate",
}

/// What a joint is, whatever it is called.
///
/// As text: `[left_|right_]bone[chain][.link]`, where a chain or link of 0 is left out.
/// For example `hips`, `left_lower_arm`, `spine.2` and `right_leg1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Role {
    /// What it moves.
    pub bone: Bone,
    /// Which side it is on.
    pub side: Side,
    /// Which of several such chains on that side, from 0.
    pub chain: u8,
    /// Its place along the chain, from 0 at the body.
    pub link: u8,
}

impl Role {
    /// The first link of the first chain on a side.
    pub const fn new(bone: Bone, side: Side) -> Self {
        Self { bone, side, chain: 0, link: 0 }
    }

    /// The first link of the first chain on the midline.
    pub const fn centre(bone: Bone) -> Self {
        Self::new(bone, Side::Centre)
    }

    /// The same role in another chain.
    #[must_use]
    pub const fn chain(self, chain: u8) -> Self {
        Self { chain, ..self }
    }

    /// Another link of the same chain.
    #[must_use]
    pub const fn link(self, link: u8) -> Self {
        Self { link, ..self }
    }

    /// The same role on the other side.
    #[must_use]
    pub fn mirrored(self) -> Self {
        Self { side: self.side.mirrored(), ..self }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", ["", "left_", "right_"][self.side as usize], self.bone.name())?;
        if self.chain > 0 {
            write!(f, "{}", self.chain)?;
        }
        if self.link > 0 {
            write!(f, ".{}", self.link)?;
        }
        Ok(())
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (side, rest) = match text.split_once('_') {
                Some(("left", rest)) => (Side::Left, rest),
                Some(("right", rest)) => (Side::Right, rest),
                _ => (Side::Centre, text),
            };
            let (rest, link) = rest.split_once('.').unwrap_or((rest, "0"));
            let (word, chain) = rest.split_at(rest.trim_end_matches(|c: char| c.is_ascii_digit()).len());
            let bone = *Bone::ALL.iter().find(|bone| bone.name() == word)?;
            let chain = if chain.is_empty() { 0 } else { chain.parse().ok()? };
            Some(Self { bone, side, chain, link: link.parse().ok()? })
        };
        parse().ok_or_else(|| {
            Error::InvalidArgument(format!("{text:?} is not a role; roles look like head, left_lower_arm or tail.2"))
        })
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_role_survives_its_text() {
        for &bone in Bone::ALL {
            for side in [Side::Centre, Side::Left, Side::Right] {
                for (chain, link) in [(0, 0), (0, 3), (12, 0), (1, 255)] {
                    let role = Role { bone, side, chain, link };
                    assert_eq!(role.to_string().parse::<Role>().unwrap(), role);
                }
            }
        }
        assert_eq!(Role::new(Bone::Leg, Side::Right).chain(1).link(3).to_string(), "right_leg1.3");
        assert!("left_elbow".parse::<Role>().is_err());
    }
}
