use std::{fmt, str::FromStr};

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A signed coordinate axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Axis {
    #[serde(rename = "+x")]
    PosX,
    #[serde(rename = "-x")]
    NegX,
    #[serde(rename = "+y")]
    PosY,
    #[serde(rename = "-y")]
    NegY,
    #[serde(rename = "+z")]
    PosZ,
    #[serde(rename = "-z")]
    NegZ,
}

impl Axis {
    /// All six, in declaration order.
    pub const ALL: [Self; 6] = [Self::PosX, Self::NegX, Self::PosY, Self::NegY, Self::PosZ, Self::NegZ];

    /// The unit vector along this axis.
    pub fn vector(self) -> Vec3 {
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z][self as usize]
    }

    /// The axis closest to a direction.
    pub fn nearest(direction: Vec3) -> Self {
        let index = direction.abs().max_position();
        Self::ALL[2 * index + usize::from(direction[index] < 0.0)]
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["+x", "-x", "+y", "-y", "+z", "-z"][*self as usize])
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_ascii_lowercase();
        Self::ALL
            .into_iter()
            .find(|axis| axis.to_string().trim_start_matches('+') == lower.trim_start_matches('+'))
            .ok_or_else(|| Error::InvalidArgument(format!("{text:?} is not an axis: use +x, -x, +y, -y, +z or -z")))
    }
}

/// Which way a character stands and faces in world space. Both are unit vectors, at right angles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Away from the floor.
    pub up: Vec3,
    /// The way that the character looks.
    pub forward: Vec3,
}

impl Frame {
    /// glTF's convention: +Y up, facing +Z, so that the character's left is +X.
    pub const CANONICAL: Self = Self { up: Vec3::Y, forward: Vec3::Z };

    /// Towards the character's own left.
    pub fn left(self) -> Vec3 {
        self.up.cross(self.forward)
    }

    /// Turns canonical directions into world directions.
    pub fn to_world(self) -> Mat3 {
        Mat3::from_cols(self.left(), self.up, self.forward)
    }

    /// [`Self::to_world`] as a quaternion.
    pub fn rotation(self) -> Quat {
        Quat::from_mat3(&self.to_world())
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::CANONICAL
    }
}
