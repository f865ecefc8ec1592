//! The user's corrections, which name places and never vertices, so that they outlive changes to the mesh.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use sinew_core::{Error, Frame, Result};

use crate::{Landmark, PartKind, Space};

/// A landmark that the user has placed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pin {
    /// Which one.
    pub landmark: Landmark,
    /// Its world position.
    pub position: Vec3,
    /// Whether the landmark on the other side goes to the mirror image.
    #[serde(default)]
    pub mirror: bool,
}

/// Some connected pieces of the mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Selector {
    /// The one nearest to a world position.
    #[serde(rename = "shell")]
    Piece(Vec3),
    /// Those of the mesh or node with this name.
    Part(String),
    /// Those with this material.
    Material(String),
}

/// What the user says some pieces are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PartEdit {
    /// The pieces.
    pub select: Selector,
    /// What they are.
    pub kind: PartKind,
}

/// Corrections to what is found. The rest is found again around them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FaceEdits {
    /// Which way the head stands and looks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Frame>,
    /// At most one for each landmark.
    pub pins: Vec<Pin>,
    /// Later entries win.
    pub parts: Vec<PartEdit>,
    /// The line along which Sinew has just cut the lips apart, from right to left. It is in no file.
    #[serde(skip)]
    pub cut: Vec<Vec3>,
}

impl FaceEdits {
    /// The most entries in [`Self::parts`].
    pub const MAX_PARTS: usize = 1024;

    /// Places a landmark, in place of any earlier pin for it.
    pub fn set_pin(&mut self, landmark: Landmark, position: Vec3) {
        self.pins.retain(|pin| pin.landmark != landmark);
        self.pins.push(Pin { landmark, position, mirror: false });
    }

    /// Whether any pin is on an eye or a lid.
    #[doc(hidden)]
    pub fn pins_an_eye(&self) -> bool {
        let eyes = [Landmark::LeftEye, Landmark::RightEye];
        Landmark::HANDLES[..2].as_flattened().iter().chain(&eyes).any(|&name| self.pin(name).is_some())
    }

    /// Gives a part a kind. It goes first, so that the user's own entries win.
    #[doc(hidden)]
    pub fn suggest_part(&mut self, select: Selector, kind: PartKind) {
        self.parts.insert(0, PartEdit { select, kind });
    }

    /// Says what some pieces are.
    pub fn set_part(&mut self, select: Selector, kind: PartKind) {
        self.parts.retain(|edit| edit.select != select);
        self.parts.push(PartEdit { select, kind });
    }

    /// Where a landmark has been placed.
    pub fn pin(&self, landmark: Landmark) -> Option<Vec3> {
        self.pins.iter().find(|pin| pin.landmark == landmark).map(|pin| pin.position)
    }

    /// Reads the `face` of an edits file. An unknown key and a repeated pin are refused.
    pub fn from_value(value: &serde_json::Value) -> Result<Self> {
        let edits = Self::deserialize(value).map_err(invalid)?;
        edits.validate()?;
        Ok(edits)
    }

    /// The same edits in another space, given what becomes of a position and of a direction.
    #[must_use]
    pub fn moved(mut self, place: impl Fn(Vec3) -> Vec3, turn: impl Fn(Vec3) -> Vec3) -> Self {
        self.frame = self.frame.map(|frame| Frame { up: turn(frame.up), forward: turn(frame.forward) });
        self.pins.iter_mut().for_each(|pin| pin.position = place(pin.position));
        self.cut.iter_mut().for_each(|at| *at = place(*at));
        for edit in &mut self.parts {
            if let Selector::Piece(at) = &mut edit.select {
                *at = place(*at);
            }
        }
        self
    }

    /// The same edits with a pin across a face's midline from each that asks for one, if any does.
    pub fn with_mirror_images(&self, space: Space) -> Option<Self> {
        let mut edits = self.clone();
        for pin in self.pins.iter().filter(|pin| pin.mirror && self.pin(pin.landmark.mirrored()).is_none()) {
            edits.set_pin(pin.landmark.mirrored(), space.world(space.local(pin.position) * Vec3::new(-1.0, 1.0, 1.0)));
        }
        (edits != *self).then_some(edits)
    }

    /// Checks the numbers and the limits. Whether parts exist is only known later.
    pub fn validate(&self) -> Result<()> {
        if self.parts.len() > Self::MAX_PARTS {
            return Err(Error::LimitExceeded(format!("the face edits have more than {} parts", Self::MAX_PARTS)));
        }
        for (index, pin) in self.pins.iter().enumerate() {
            if self.pins[..index].iter().any(|earlier| earlier.landmark == pin.landmark) {
                return Err(invalid(format!("pin {} repeats an earlier landmark", index + 1)));
            }
        }
        let places =
            self.parts.iter().filter_map(|edit| if let Selector::Piece(at) = edit.select { Some(at) } else { None });
        let axes = self.frame.iter().flat_map(|frame| [frame.up, frame.forward]);
        if !self.pins.iter().map(|pin| pin.position).chain(places).chain(axes).all(Vec3::is_finite) {
            return Err(invalid("a position or direction is not finite"));
        }
        Ok(())
    }
}

impl Landmark {
    /// The same landmark on the other side of the face, or itself if it is on the midline.
    #[must_use]
    pub fn mirrored(self) -> Self {
        use Landmark::*;
        let left = [LeftEye, LeftEyeInner, LeftEyeOuter, LeftUpperLid, LeftLowerLid, LeftBrow, MouthLeft];
        let right = [RightEye, RightEyeInner, RightEyeOuter, RightUpperLid, RightLowerLid, RightBrow, MouthRight];
        let pairs = left.into_iter().zip(right).chain(right.into_iter().zip(left));
        pairs.into_iter().find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }
}

pub(crate) fn invalid(cause: impl ToString) -> Error {
    Error::InvalidArgument(format!(
        "the face edits are not valid: {}",
        cause.to_string().replace(char::is_control, " ")
    ))
}
