//! Places joints in a body that has been read. The body is of unit size, with +Y up and facing +Z.

mod appendage;
mod arm;
mod draft;
mod fingers;
mod hand;
mod leg;
mod level;
mod neck;
mod pelvis;
mod upright;
mod wing;

use glam::Vec3;
use sinew_core::{Progress, Role, Skeleton};

use crate::{
    body::Body,
    layout::{Layout, Pair},
    reading::Reading,
    spine::Spine,
};

/// Everything that the joints are placed from.
pub(crate) struct Subject<'a> {
    pub body: &'a Body,
    pub layout: &'a Layout,
    pub spine: &'a Spine,

    pub reading: &'a Reading,
    pub points: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
    /// Whether the body is symmetric about x = 0.
    pub mirrored: bool,
    /// Once it is cancelled no fingers are looked for, so the skeleton has to be thrown away.
    pub progress: &'a Progress,
}

impl Subject<'_> {
    fn legs(&self) -> impl DoubleEndedIterator<Item = &Pair> {
        self.reading.legs.iter().map(|&pair| &self.layout.pairs[pair])
    }

    fn arms(&self) -> Option<&Pair> {
        self.reading.arms.map(|pair| &self.layout.pairs[pair])
    }

    fn wings(&self) -> impl Iterator<Item = &Pair> {
        self.reading.wings.iter().map(|&pair| &self.layout.pairs[pair])
    }

    /// The pairs that are not legs, arms or wings.
    fn other_pairs(&self) -> impl Iterator<Item = &Pair> {
        self.layout.pairs.iter().enumerate().filter(|&(index, _)| !self.reading.names(index)).map(|(_, pair)| pair)
    }
}

/// The skeleton, with the hips first.
pub(crate) fn skeleton(subject: &Subject, pins: &[(Role, Vec3)]) -> Skeleton {
    let mut draft = draft::Draft::new(subject, pins);
    if subject.reading.upright {
        upright::build(&mut draft);
    } else {
        level::build(&mut draft);
    }
    appendage::add_all(&mut draft);
    draft.skeleton
}
