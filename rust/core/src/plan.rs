use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// How a body is laid out. Wings, tails and long necks are added to any plan that has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BodyPlan {
    /// Two legs: people, and dinosaurs that walk on two.
    Biped,
    /// Four legs under a level trunk.
    Quadruped,
    /// Wings in place of arms.
    Avian,
    /// A swimming body with fins.
    Aquatic,
    /// One long body with no limbs.
    Serpent,
    /// Six legs.
    Hexapod,
    /// Eight legs.
    Octopod,
    /// Anything else: a general tree that follows the shape.
    Other,
}

impl BodyPlan {
    /// Every plan, in declaration order.
    pub const ALL: [Self; 8] = [
        Self::Biped,
        Self::Quadruped,
        Self::Avian,
        Self::Aquatic,
        Self::Serpent,
        Self::Hexapod,
        Self::Octopod,
        Self::Other,
    ];

    /// The plan's name on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["biped", "quadruped", "avian", "aquatic", "serpent", "hexapod", "octopod", "other"][self as usize]
    }
}

impl fmt::Display for BodyPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for BodyPlan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|plan| plan.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::InvalidArgument(format!("{text:?} is not a body plan: use one of {names}"))
        })
    }
}
