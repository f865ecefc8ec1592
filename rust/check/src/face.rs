//! Judges the measures of a face's shapes.

use serde::Serialize;

use crate::{Fault, Finding, finding::worst_first};

/// A blink shuts at least this share of its eye.
const LEAST_CLOSURE: f32 = 0.95;
/// Sealed lips are no further apart than this share of the mouth's width.
const MOST_GAP: f32 = 0.03;
/// The most names that a finding lists.
const NAMES_SHOWN: usize = 4;

/// How well a mesh's ARKit shapes work. A measure is `None` if its shapes are missing or the feature is only painted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FaceCheck {
    /// Those of the 52 that the mesh lacks.
    pub missing: Vec<&'static str>,
    /// Those that it has, and that move nothing.
    pub empty: Vec<&'static str>,
    /// The share of the left and of the right eye that its blink shuts.
    pub closure: [Option<f32>; 2],
    /// The gap between the lips in `jawOpen`, as a share of the mouth's width.
    pub open_gap: Option<f32>,
    /// The same with `mouthClose` added.
    pub sealed_gap: Option<f32>,
    /// The shapes, and the common pairs, that take anything through the skin.
    pub pierced: Vec<Pierced>,
    /// What is wrong, worst first.
    pub findings: Vec<Finding>,
}

/// What some shapes take through the skin.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pierced {
    /// Their names, joined by `+`.
    pub shapes: String,
    /// Points of the eyes, teeth and tongue that come out.
    pub exposed: usize,
    /// Points of lashes, lid lines, brows and a decal mouth that sink in.
    pub buried: usize,
}

impl Pierced {
    /// One from its fields.
    pub fn new(shapes: String, exposed: usize, buried: usize) -> Self {
        Self { shapes, exposed, buried }
    }
}

impl FaceCheck {
    /// The same, with the findings that its measures call for.
    #[must_use]
    pub fn judged(self) -> Self {
        let mut findings = Vec::new();
        for (closure, side) in self.closure.into_iter().zip(["left", "right"]) {
            let open = closure.filter(|&closure| closure < LEAST_CLOSURE).map(|closure| 100.0 * (1.0 - closure));
            findings.extend(open.map(|open| {
                Finding::new(Fault::OpenBlink, format!("a blink leaves {open:.0}% of the {side} eye open"))
            }));
        }
        if let Some(gap) = self.sealed_gap.filter(|&gap| gap > MOST_GAP) {
            let message = format!("jawOpen with mouthClose leaves the lips {:.0}% of their width apart", 100.0 * gap);
            findings.push(Finding::new(Fault::UnsealedLips, message));
        }
        let pierced = |count: fn(&Pierced) -> usize| {
            self.pierced.iter().filter(|own| count(own) > 0).map(|own| own.shapes.as_str()).collect::<Vec<_>>()
        };
        findings.extend(listed(
            Fault::PartsExposed,
            "eyes, teeth or tongue come through the skin in",
            &pierced(|own| own.exposed),
        ));
        findings.extend(listed(
            Fault::PartsBuried,
            "lashes, brows or lips sink into the skin in",
            &pierced(|own| own.buried),
        ));
        findings.extend(listed(Fault::MissingShapes, "the mesh lacks", &self.missing));
        findings.extend(listed(Fault::EmptyShapes, "nothing moves in", &self.empty));
        Self { findings: worst_first(findings), ..self }
    }
}

/// The finding for a head whose eyes are only painted, or whose lips do not part.
pub fn sealed_face(eyes: bool, mouth: bool) -> Option<Finding> {
    let message = match (eyes, mouth) {
        (true, true) => "the eyes are only painted on, and the lips are sealed",
        (true, false) => "the eyes are only painted on",
        (false, true) => "the head has no mouth that can open",
        (false, false) => return None,
    };
    Some(Finding::new(Fault::SealedFace, message.into()))
}

fn listed(fault: Fault, start: &str, names: &[&str]) -> Option<Finding> {
    let (shown, rest) = names.split_at(names.len().min(NAMES_SHOWN));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    let finding = Finding::new(fault, format!("{start} {}{more}", shown.join(", ")));
    (!names.is_empty()).then_some(Finding { count: names.len(), ..finding })
}
