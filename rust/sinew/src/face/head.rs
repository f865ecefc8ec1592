//! What a face job is given, and the face found in it.

use std::borrow::Cow;

use glam::Vec3;
use sinew_core::{Bone, Error, Frame, Mesh, Progress, Result, Role, Side, Skeleton};
use sinew_face::{Displacement, Face, FaceEdits, eyes_from_shapes, mouth_from_shapes};
use sinew_morphs::{MixSet, Morph, Shape};
use sinew_rig::implied_frame;

use super::FaceOptions;
use crate::{skinning::with_roles, space::Space};

/// A bare head or a whole character, with whatever else is known of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Head<'a> {
    /// The mesh at rest.
    pub mesh: &'a Mesh,
    /// The shapes that it has.
    pub morphs: &'a [Morph],
    /// A normal for each vertex, or zero where it has none. Only [`FaceOptions::normals`] needs them.
    pub normals: &'a [Vec3],
    /// Its skeleton, which says where the head is and which way it looks.
    pub skeleton: Option<&'a Skeleton>,
    /// Which way it looks, if neither the options nor the edits say.
    pub frame: Option<Frame>,
}

impl<'a> Head<'a> {
    /// A mesh and nothing more.
    pub fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, morphs: &[], normals: &[], skeleton: None, frame: None }
    }
}

/// A head in working space, and its face.
pub(super) struct Found<'a> {
    pub space: Space,
    pub mesh: Cow<'a, Mesh>,
    pub morphs: Vec<Morph>,
    pub face: Face,
    /// The user's edits, and those that the mesh's shapes imply.
    pub edits: FaceEdits,
}

impl<'a> Found<'a> {
    pub fn new(head: &Head<'a>, options: &FaceOptions, progress: &Progress) -> Result<Self> {
        options.validate()?;
        let space = Space::around(head.mesh)?;
        head.morphs.iter().try_for_each(|morph| morph.validate(head.mesh.positions.len()))?;
        head.skeleton.map_or(Ok(()), Skeleton::validate)?;
        let (mesh, morphs) = (space.mesh(head.mesh), space.morphs(head.morphs));
        let mut known = known_of(head, (&mesh, space), options)?;
        let face = find(&mesh, &morphs, &mut known, progress)?;
        Ok(Self { space, mesh, morphs, face, edits: known.edits })
    }

    /// The morph that has a shape's name, in any case or else in any spelling.
    pub fn own(&self, shape: Shape) -> Option<&Morph> {
        let spelled = || self.morphs.iter().filter(|morph| Shape::spelled(&morph.name) == Some(shape));
        self.named(shape.name())
            .or_else(|| spelled().filter(|morph| !morph.offsets.is_empty()).min_by_key(|morph| morph.name.len()))
    }

    /// Unreal does not tell names apart by case.
    pub fn named(&self, name: &str) -> Option<&Morph> {
        self.morphs.iter().find(|morph| morph.name.eq_ignore_ascii_case(name))
    }

    /// Whether a viseme or preset is only a mix of the mesh's ARKit shapes, as Sinew writes them, and no artist's work.
    pub fn is_mix(&self, morph: &Morph) -> bool {
        let mut mixes = [MixSet::Visemes, MixSet::Vrm].into_iter().flat_map(MixSet::mixes);
        let Some(mix) = mixes.find(|mix| mix.name.eq_ignore_ascii_case(morph.name.trim_start_matches("VRM:"))) else {
            return false;
        };
        let used = Shape::all().zip(mix.weights).filter(|used| used.1 != 0.0);
        let mut terms: Vec<_> =
            used.filter_map(|(shape, by)| Some((Displacement::from(self.own(shape)?), by))).collect();
        let is_lone = terms.is_empty();
        terms.push((morph.into(), -1.0));
        let rest = Displacement::mix(&terms.iter().map(|(shape, by)| (shape, *by)).collect::<Vec<_>>());
        !is_lone && rest.offsets.iter().all(|at| at.1.length() < 1e-4 * self.face.space().unit)
    }

    /// Each of the 52 that the mesh has.
    pub fn shapes(&self) -> Vec<Option<Displacement>> {
        Shape::all().map(|shape| self.own(shape).map(Displacement::from)).collect()
    }
}

/// What the options and a sound skeleton say of where a face is. It and `mesh` are in working space.
pub(crate) fn known_of(
    head: &Head,
    (mesh, space): (&Mesh, Space),
    options: &FaceOptions,
) -> Result<sinew_face::FaceOptions> {
    let (skeleton, mut known) =
        (head.skeleton.map(|own| with_roles(&space.skeleton(own))), sinew_face::FaceOptions::default());
    let upright = skeleton.as_ref().filter(|skeleton| sinew_check::is_humanoid(skeleton));
    known.frame = options.frame()?.or(head.frame).or_else(|| implied_frame(upright?));
    known.head =
        skeleton.as_ref().and_then(|own| Some(own.joints[own.find(Role::new(Bone::Head, Side::Centre))?].position));
    known.edits = options.edits.clone().moved(|point| space.point(point), |direction| direction);
    // The command line overrides the file.
    known.edits.frame = options.frame()?.or(known.edits.frame);
    sinew_open::recall(mesh, &mut known);
    Ok(known)
}

/// Finds the face, and again whenever the mesh's own shapes or a mirrored pin say more. `known` gains what they say.
fn find(mesh: &Mesh, morphs: &[Morph], known: &mut sinew_face::FaceOptions, progress: &Progress) -> Result<Face> {
    // A hint that leads to no face is dropped.
    let retry = |known: &mut sinew_face::FaceOptions, edits: Option<FaceEdits>, from: f32| {
        let mut hinted = known.clone();
        hinted.edits = edits?;
        let face = Face::find(mesh, &hinted, &progress.span(from, from + 0.1)).ok()?;
        *known = hinted;
        Some(face)
    };
    let first = Face::find(mesh, known, &progress.span(0.0, 0.7));
    let eyes = match &first {
        Ok(face) => eyes_from_shapes(mesh, morphs, Ok(face), &known.edits),
        Err(Error::InvalidInput(_)) => {
            let frame = known.edits.frame.or(known.frame).unwrap_or_default();
            eyes_from_shapes(mesh, morphs, Err(frame), &known.edits)
        }
        Err(_) => None,
    };
    let face = retry(known, eyes, 0.7).map_or_else(|| progress.check().and(first), Ok)?;
    let mouth = mouth_from_shapes(mesh, morphs, &face, &known.edits);
    let face = retry(known, mouth, 0.8).unwrap_or(face);
    let Some(edits) = known.edits.with_mirror_images(face.space()) else { return progress.check().map(|()| face) };
    known.edits = edits;
    Face::find(mesh, known, &progress.span(0.9, 1.0))
}
