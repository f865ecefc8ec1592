//! The face jobs: keep, reuse, generate, finish and mix.

mod check;
mod head;
mod open;
mod options;
mod painted;
mod picture;
mod portrait;
mod report;

pub use check::check_face;
pub use head::Head;
pub(crate) use head::known_of;
pub use open::{OpenFace, SealedReport, find_sealed, open_face};
pub use options::FaceOptions;
pub use painted::preview_painted;
pub use picture::{FaceView, play_capture, preview_face};
use rayon::prelude::*;
pub use report::{FaceReport, LandmarkReport, PartReport, ShapeReport, ShapeSource};
use sinew_compute::{Device, Precision, run_on};
use sinew_core::{Progress, Result};
use sinew_face::{Artwork, Displacement, Normals};
use sinew_morphs::{Mix, MixSet, Morph, Shape};

use self::head::Found;

/// A face's shapes, in the mesh's space and vertex order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FaceShapes {
    /// One for each of the report's shapes.
    pub morphs: Vec<Morph>,
    /// For each vertex, the index of its part in the report.
    pub parts: Vec<u8>,
    /// What was found and made.
    pub report: FaceReport,
}

impl FaceShapes {
    /// The shapes that the mesh does not have yet.
    pub fn new_morphs(&self) -> Vec<Morph> {
        let all = self.morphs.iter().zip(&self.report.shapes);
        all.filter(|(_, report)| report.source != ShapeSource::Kept).map(|(morph, _)| morph.clone()).collect()
    }
}

/// Makes ARKit's 52 shapes for a head or a whole character. A mesh with no face gets [`crate::Error::InvalidInput`].
pub fn face(head: &Head, options: &FaceOptions, progress: &Progress) -> Result<FaceShapes> {
    let found = Found::new(head, options, &progress.span(0.0, 0.3))?;
    make(&found, head, options, NONE_READY, &progress.span(0.3, 1.0))
}

/// The same, with the sheet of the result if `picture` is given.
pub(crate) fn face_and_sheet(
    head: &Head,
    options: &FaceOptions,
    picture: Option<&crate::PreviewOptions>,
    progress: &Progress,
) -> Result<(FaceShapes, Option<crate::Image>)> {
    let Some(picture) = picture else { return Ok((face(head, options, progress)?, None)) };
    let found = Found::new(head, options, &progress.span(0.0, 0.2))?;
    let made = make(&found, head, options, NONE_READY, &progress.span(0.2, 0.6))?;
    let shapes = made.morphs[..Shape::COUNT].iter().map(|morph| Some(scaled(&morph.into(), found.space.scale())));
    let sheet = picture::sheet(&found, &shapes.collect::<Vec<_>>(), picture, &progress.span(0.6, 1.0))?;
    Ok((made, Some(sheet)))
}

/// Shapes that have been made already, in working space.
type Ready = [Option<Displacement>; Shape::COUNT];
const NONE_READY: Ready = [const { None }; Shape::COUNT];

/// A shape on its way.
struct Draft {
    name: String,
    shape: Displacement,
    source: ShapeSource,
    from: Vec<String>,
    reason: Option<&'static str>,
}

impl Draft {
    fn new(name: &str, shape: Displacement, source: ShapeSource, from: Vec<String>) -> Self {
        Self { name: name.into(), shape, source, from, reason: None }
    }

    fn kept(morph: &Morph) -> Self {
        Self::new(&morph.name, morph.into(), ShapeSource::Kept, Vec::new())
    }
}

fn scaled(shape: &Displacement, factor: f32) -> Displacement {
    Displacement { offsets: shape.offsets.iter().filter(|_| factor != 0.0).map(|at| (at.0, at.1 * factor)).collect() }
}

fn make(found: &Found, head: &Head, options: &FaceOptions, ready: Ready, progress: &Progress) -> Result<FaceShapes> {
    let (face, mut report) = (&found.face, FaceReport::new(found));
    progress.report(0.0, "reusing the artist's shapes")?;
    let is_source = |morph: &&Morph| options.reuse && Shape::spelled(&morph.name).is_none() && !found.is_mix(morph);
    let artwork = Artwork::new(face, &found.mesh, found.morphs.iter().filter(is_source))?;
    let all: Vec<Shape> = Shape::all().collect();
    let draft = |(&shape, ready): (&Shape, Option<Displacement>)| {
        let ready = ready.map(|own| Draft::new(shape.name(), own, ShapeSource::Generated, Vec::new()));
        ready.or_else(|| artists(found, &artwork, shape, options))
    };
    let own: Vec<Option<Draft>> = all.par_iter().zip(ready).map(draft).collect();
    let given = std::array::from_fn(|shape| own[shape].as_ref().map(|draft| draft.shape.clone()));
    let mut rough = Vec::new();
    if own.iter().any(Option::is_none) {
        let generate = |device: &Device| face.generate(device, &progress.span(0.1, 0.6));
        (rough, report.device) =
            run_on(options.device, Precision::F32, generate).map(|(rough, on)| (rough, Some(on)))?;
    }
    let finished = face.finish(rough, &given, &progress.span(0.6, 0.9))?;

    let mut drafts = Vec::new();
    for ((shape, own), made) in Shape::all().zip(own).zip(finished) {
        let mut draft = own.unwrap_or_else(|| Draft::new(shape.name(), made, ShapeSource::Generated, Vec::new()));
        draft.reason = face.lacks(shape).filter(|_| draft.source == ShapeSource::Generated);
        strengthen(&mut draft, shape, &drafts, options, &mut report.warnings);
        drafts.push(draft);
    }
    let sets = [(options.visemes, MixSet::Visemes), (options.presets, MixSet::Vrm)];
    for mix in sets.into_iter().filter(|set| set.0).flat_map(|set| set.1.mixes()) {
        drafts.push(mixed(found, &artwork, mix, &drafts));
    }

    progress.report(0.9, "turning the normals")?;
    let has_normals = head.normals.iter().any(|normal| *normal != glam::Vec3::ZERO);
    let normals =
        (options.normals && has_normals).then(|| Normals::new(face, &found.mesh, head.normals)).transpose()?;
    if options.normals && !has_normals {
        report.warnings.push("the mesh has no normals, so the shapes have none either".into());
    }
    let deliver = |draft: Draft| deliver(draft, found, normals.as_ref());
    let morphs;
    (morphs, report.shapes) = drafts.into_par_iter().map(deliver).unzip();
    let mut parts = vec![0; found.mesh.positions.len()];
    for (part, number) in face.parts().iter().zip(0..) {
        part.vertices.iter().for_each(|&vertex| parts[vertex as usize] = number);
    }
    progress.report(1.0, "done")?;
    Ok(FaceShapes { morphs, parts, report })
}

/// A shape as the artist made it: under its own name, under another spelling, or inside other shapes.
fn artists(found: &Found, artwork: &Artwork, shape: Shape, options: &FaceOptions) -> Option<Draft> {
    match found.own(shape).filter(|_| !options.overwrite[shape.index()]) {
        Some(morph) if morph.name.eq_ignore_ascii_case(shape.name()) => Some(Draft::kept(morph)),
        Some(morph) => Some(Draft::new(shape.name(), morph.into(), ShapeSource::Reused, vec![morph.name.clone()])),
        None => {
            artwork.shape(shape).map(|reused| Draft::new(shape.name(), reused.shape, ShapeSource::Reused, reused.from))
        }
    }
}

fn strengthen(draft: &mut Draft, shape: Shape, earlier: &[Draft], options: &FaceOptions, warnings: &mut Vec<String>) {
    let mut strength = options.strengths[shape.index()];
    if draft.source == ShapeSource::Kept {
        let warning =
            || format!("{} is the mesh's own, so its strength is not applied: --overwrite makes it again", draft.name);
        warnings.extend((strength != 1.0).then(warning));
        return;
    }
    // The lips have as far to come as the jaw took them.
    let jaw = Shape::named("jawOpen").map(Shape::index).filter(|_| shape.name() == "mouthClose");
    strength *= jaw.filter(|&jaw| earlier[jaw].source != ShapeSource::Kept).map_or(1.0, |jaw| options.strengths[jaw]);
    draft.shape = scaled(&draft.shape, strength);
    draft.reason = draft.reason.or((strength == 0.0).then_some("its strength is 0"));
}

fn mixed(found: &Found, artwork: &Artwork, mix: &Mix, shapes: &[Draft]) -> Draft {
    let changes =
        shapes.iter().zip(mix.weights).any(|(draft, weight)| weight != 0.0 && draft.source != ShapeSource::Kept);
    if let Some(morph) = found.named(mix.name).filter(|morph| !(changes && found.is_mix(morph))) {
        return Draft::kept(morph);
    }
    if let Some(reused) = artwork.mix(mix) {
        return Draft::new(mix.name, reused.shape, ShapeSource::Reused, reused.from);
    }
    let used: Vec<_> = shapes.iter().map(|draft| &draft.shape).zip(mix.weights).filter(|own| own.1 != 0.0).collect();
    let reason = if used.is_empty() { "it is the face at rest" } else { "the shapes that it mixes are empty" };
    Draft { reason: Some(reason), ..Draft::new(mix.name, Displacement::mix(&used), ShapeSource::Mixed, Vec::new()) }
}

fn deliver(draft: Draft, found: &Found, normals: Option<&Normals>) -> (Morph, ShapeReport) {
    let Draft { name, shape, source, from, reason } = draft;
    let mut morph = Morph::new(&name, scaled(&shape, found.space.scale().recip()).offsets);
    morph.normals =
        normals.filter(|_| source != ShapeSource::Kept).map_or_else(Vec::new, |normals| normals.offsets(&shape));
    let vertices = morph.offsets.len();
    let (source, reason) = match source {
        _ if vertices > 0 => (source, None),
        ShapeSource::Kept => (source, Some("the mesh's own is empty: --overwrite makes it again")),
        _ => (ShapeSource::Empty, reason.or(Some("the head has no vertices where it would act"))),
    };
    (morph, ShapeReport { name, source, from, reason, vertices })
}
