//! What a face job says about its work. Later releases may add fields, but do not change these.

use serde::Serialize;
use sinew_compute::DeviceReport;
use sinew_core::{Axis, Side};
use sinew_face::{EyeKind, Landmark, MouthKind, PartKind};

use super::head::Found;
use crate::report::VERSION;

/// What a face job found and made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FaceReport {
    /// The version of the serialised form.
    pub version: u32,
    /// Where the networks ran, if they did.
    pub device: Option<DeviceReport>,
    /// The axis nearest to the head's up.
    pub up: Axis,
    /// The axis nearest to the way that it looks.
    pub forward: Axis,
    /// The mesh's vertices.
    pub vertices: usize,
    /// How the left and the right eye are modelled: `ball`, `flat`, `socket`, `bead`, `decal` or `painted`.
    pub eyes: [&'static str; 2],
    /// How the mouth is: `lips`, `decal` or `painted`.
    pub mouth: &'static str,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
    /// The 52 shapes, and then any visemes and presets.
    pub shapes: Vec<ShapeReport>,
    /// The parts that the head has.
    pub parts: Vec<PartReport>,
    /// Every landmark, in the mesh's space, as a pin would give it.
    pub landmarks: Vec<LandmarkReport>,
    /// What was cut open, if that was asked for.
    pub opened: Option<super::SealedReport>,
}

/// Where a shape came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShapeSource {
    /// Sinew made it.
    Generated,
    /// The mesh has it under this name, and it is not touched.
    Kept,
    /// It is copied, split or mixed from shapes that the artist gave other names.
    Reused,
    /// It is a mix of the 52.
    Mixed,
    /// It moves nothing.
    Empty,
}

/// One shape.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShapeReport {
    /// Its target's name. That of one which is kept may differ from Apple's in case.
    pub name: String,
    /// Where it came from.
    pub source: ShapeSource,
    /// The artist's shapes that one which is reused is made of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<String>,
    /// Why it moves nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// How many vertices it moves.
    pub vertices: usize,
}

/// All of one kind of part on one side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartReport {
    /// What it is.
    pub kind: PartKind,
    /// `left` or `right` for what belongs to an eye, and `centre` for the rest.
    pub side: &'static str,
    /// How many vertices it has.
    pub vertices: usize,
}

/// A named point.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LandmarkReport {
    /// Which one.
    pub landmark: Landmark,
    /// Where it is.
    pub position: [f32; 3],
}

impl FaceReport {
    pub(super) fn new(found: &Found) -> Self {
        let (face, frame) = (&found.face, found.face.frame());
        let part = |part: &sinew_face::FacePart| {
            let side = match part.side {
                Side::Centre => "centre",
                Side::Left => "left",
                Side::Right => "right",
            };
            PartReport { kind: part.kind, side, vertices: part.vertices.len() }
        };
        let landmark = |&landmark: &Landmark| LandmarkReport {
            landmark,
            position: found.space.restore_point(face.landmarks()[landmark]).to_array(),
        };
        let eyes = face.eyes().each_ref().map(|eye| match eye.kind {
            EyeKind::Ball => "ball",
            EyeKind::Flat => "flat",
            EyeKind::Socket => "socket",
            EyeKind::Bead => "bead",
            EyeKind::Decal => "decal",
            _ => "painted",
        });
        let mouth = match face.mouth().kind {
            MouthKind::Lips => "lips",
            MouthKind::Decal => "decal",
            MouthKind::Beak => "beak",
            _ => "painted",
        };
        let is_free = |names: &[Landmark]| names.iter().all(|&name| found.edits.pin(name).is_none());
        let lips = [Landmark::MouthLeft, Landmark::MouthRight, Landmark::UpperLip, Landmark::LowerLip];
        let guessed = [
            (eyes.contains(&"painted") && is_free(&[Landmark::LeftEye, Landmark::RightEye]), "the eyes have"),
            (mouth == "painted" && is_free(&lips), "the mouth has"),
        ];
        let warn = |(_, what): (bool, &str)| {
            format!(
                "{what} no geometry, so the place is a guess and the skin only stretches: add lids and a mouth with --open, or look at `sinew preview --parts` and pin it with --edits"
            )
        };
        Self {
            version: VERSION,
            device: None,
            up: Axis::nearest(frame.up),
            forward: Axis::nearest(frame.forward),
            vertices: found.mesh.positions.len(),
            eyes,
            mouth,
            warnings: guessed.into_iter().filter(|guess| guess.0).map(warn).collect(),
            shapes: Vec::new(),
            opened: None,
            parts: face.parts().iter().map(part).collect(),
            landmarks: Landmark::ALL.iter().map(landmark).collect(),
        }
    }
}
