//! The job that opens a sealed, painted face and then makes its shapes.

use glam::{Vec3, vec3};
use serde::Serialize;
use sinew_core::{Mesh, Progress, Result};
use sinew_derived::{Derived, Home, Origin, Vertex};
use sinew_face::{Displacement, Landmark, PartKind, eyes_from_shapes};
use sinew_morphs::{Morph, Shape};
use sinew_open::{Contours, Opened, Survey};

use super::{FaceOptions, FaceShapes, Head, LandmarkReport, PartReport, head::Found, known_of, make};
use crate::{Model, Remeshed, space::Space};

/// Shapes are made on what lies within this many eye distances of the head's middle, which saves a dense body's time.
const HEAD_REACH: f32 = 4.0;
/// Eyes that are found further than this from the mesh's own blink, in eye distances, are something else.
const BLINK_SLACK: f32 = 0.3;

/// A character whose face has been opened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpenFace {
    /// The new mesh, with the source's weights and shapes.
    pub model: Remeshed,
    /// The face's shapes, on that mesh.
    pub shapes: FaceShapes,
}

impl OpenFace {
    /// The source's shapes and then the face's, which take the place of any of the same name.
    pub fn morphs(&self) -> Vec<Morph> {
        let mut morphs = self.model.morphs.clone();
        for new in self.shapes.new_morphs() {
            match morphs.iter_mut().find(|old| old.name.eq_ignore_ascii_case(&new.name)) {
                Some(old) => *old = new,
                None => morphs.push(new),
            }
        }
        morphs
    }
}

/// What of a face is sealed or only painted, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SealedReport {
    /// Whether the eyes are.
    pub eyes: bool,
    /// Whether the mouth is.
    pub mouth: bool,
    /// The upper and lower lid of the left eye, and then of the right, each from the character's right to its left.
    pub lids: [[Vec<Vec3>; 2]; 2],
    /// The line between the lips.
    pub lips: Vec<Vec3>,
    /// The points on those lines that pins correct.
    pub landmarks: Vec<LandmarkReport>,
}

impl SealedReport {
    fn new(survey: &Survey, space: Space) -> Self {
        let Contours { lids, lips, handles, .. } = survey.contours();
        let landmarks =
            handles.into_iter().map(|(landmark, at)| LandmarkReport { landmark, position: at.into() }).collect();
        let mut report = Self { eyes: survey.lacks_eyes(), mouth: survey.lacks_mouth(), lids, lips, landmarks };
        report.move_points(|point| space.restore_point(point));
        report
    }

    /// Brings it to another space.
    pub fn move_points(&mut self, place: impl Fn(Vec3) -> Vec3) {
        self.lids.iter_mut().flatten().chain([&mut self.lips]).flatten().for_each(|point| *point = place(*point));
        self.landmarks.iter_mut().for_each(|own| own.position = place(own.position.into()).into());
    }
}

/// Surveys a model in its working space.
pub(super) fn with_survey<T>(
    model: &Model,
    options: &FaceOptions,
    progress: &Progress,
    then: impl FnOnce(&Survey, Space) -> Result<T>,
) -> Result<T> {
    options.validate()?;
    let space = model.checked()?;
    let mesh = space.mesh(model.mesh);
    let mut known = known_of(&model.head(), (&mesh, space), options)?;
    let frame = known.edits.frame.or(known.frame).unwrap_or_default();
    let mut survey = Survey::new(&mesh, model.paint, &known, progress);
    // A blink says where the eyes are, but pins on its lids would hide the eyeballs behind them.
    if let Some(edits) = eyes_from_shapes(&mesh, &space.morphs(model.morphs), Err(frame), &known.edits) {
        let is_near = |found: &Survey| {
            let pins = [Landmark::LeftEye, Landmark::RightEye].into_iter().zip([0.5, -0.5]);
            let mut misses = pins.filter_map(|(name, x)| Some(found.space().local(edits.pin(name)?) - x * Vec3::X));
            misses.all(|miss| miss.truncate().length() < BLINK_SLACK)
        };
        if !survey.as_ref().is_ok_and(is_near) {
            known.edits = edits;
            survey = Survey::new(&mesh, model.paint, &known, progress);
        }
    }
    let mut survey = survey?;
    if let Some(edits) = known.edits.with_mirror_images(survey.space()) {
        known.edits = edits;
        survey = Survey::new(&mesh, model.paint, &known, progress)?;
    }
    then(&survey, space)
}

/// Says whether a head needs [`open_face`], and where that would cut. A mesh with no face gets an error.
pub fn find_sealed(model: &Model, options: &FaceOptions, progress: &Progress) -> Result<SealedReport> {
    with_survey(model, options, progress, |survey, space| Ok(SealedReport::new(survey, space)))
}

/// Gives painted eyes lids and a gaze, and sealed lips a mouth, and then makes the 52 shapes.
///
/// Eyes or a mouth that the head has are left as they are. A mesh with no face gets [`crate::Error::InvalidInput`].
pub fn open_face(model: &Model, options: &FaceOptions, progress: &Progress) -> Result<OpenFace> {
    let open = |survey: &Survey, space: Space| {
        let opened = survey.open(&progress.span(0.3, 0.4))?;
        Ok((opened, survey.space(), space, SealedReport::new(survey, space), survey.warnings.clone()))
    };
    let (Opened { copy, shapes, edits, .. }, face, space, sealed, mut warnings) =
        with_survey(model, options, &progress.span(0.0, 0.3), open)?;
    let middle = face.world(vec3(0.0, -0.4, -0.8));
    let head = crop(&copy.mesh, |point| point.distance(middle) < HEAD_REACH * face.unit);
    let (head, remeshed) = (space.restore_copy(head), Remeshed::new(model, space.restore_copy(copy), model.skin));

    let mut options = options.clone();
    if sealed.eyes || sealed.mouth {
        let own = edits.moved(|point| space.restore_point(point), |direction| direction);
        (options.up, options.forward, options.edits.frame, options.reuse) = (None, None, own.frame, false);
        own.pins.iter().for_each(|pin| options.edits.set_pin(pin.landmark, pin.position));
        options.edits.parts.extend(own.parts);
        options.edits.cut = own.cut;
        // Shapes that were made for the sealed skin would leave the new parts behind.
        let is_remade = |shape: Shape| {
            if shape.name().starts_with("eye") {
                sealed.eyes
            } else {
                sealed.mouth && !shape.name().starts_with("brow")
            }
        };
        Shape::all().for_each(|shape| options.overwrite[shape.index()] |= is_remade(shape));
        let replaced = model.morphs.iter().filter(|morph| Shape::named(&morph.name).is_some_and(is_remade)).count();
        warnings.extend(
            (replaced > 0).then(|| format!("{replaced} of its shapes were for the sealed face, and are made again")),
        );
    } else {
        warnings.push("the head has eyes and a mouth of its own, so nothing is cut".into());
    }
    let count = remeshed.copy.vertices.len();
    let (morphs, normals) = (head.carry(&remeshed.morphs, count), head.normals(&remeshed.copy.normals(model.normals)));
    let cropped = Head { mesh: &head.mesh, morphs: &morphs, normals: &normals, ..model.head() };
    let found = Found::new(&cropped, &options, &progress.span(0.4, 0.55))?;
    let mut ready = [const { None }; Shape::COUNT];
    let scale = found.space.scale() / space.scale();
    for (shape, own) in shapes {
        let offsets = head.carry(&[Morph::new("", own.offsets)], count).remove(0).offsets;
        ready[shape.index()] =
            Some(Displacement { offsets: offsets.into_iter().map(|at| (at.0, at.1 * scale)).collect() });
    }
    let mut shapes = uncropped(make(&found, &cropped, &options, ready, &progress.span(0.55, 1.0))?, &head, count);
    shapes.report.warnings.splice(0..0, warnings);
    shapes.report.opened = Some(sealed);
    Ok(OpenFace { model: remeshed, shapes })
}

/// The triangles that have a corner which passes a test.
fn crop(mesh: &Mesh, is_kept: impl Fn(Vec3) -> bool) -> Derived {
    let (mut cropped, mut scratch) = (Derived::default(), Vec::new());
    let vertex = |index: u32| Vertex::new(mesh.positions[index as usize], Origin::vertex(index));
    for (number, part) in mesh.parts.iter().enumerate() {
        let mut triangles = mesh.triangles[part.triangles.clone()].to_vec();
        triangles.retain(|corners| corners.iter().any(|&corner| is_kept(mesh.positions[corner as usize])));
        cropped.add_part(mesh, Home::new(number, None), &triangles, vertex, &mut scratch);
    }
    cropped
}

/// Shapes of a cropped head, for all `count` vertices.
fn uncropped(
    FaceShapes { mut morphs, parts: own, mut report }: FaceShapes,
    head: &Derived,
    count: usize,
) -> FaceShapes {
    let whole = |vertex: u32| head.vertices[vertex as usize].place.nearest();
    for offsets in morphs.iter_mut().flat_map(|morph| [&mut morph.offsets, &mut morph.normals]) {
        offsets.iter_mut().for_each(|at| at.0 = whole(at.0));
        offsets.sort_unstable_by_key(|at| at.0);
    }
    if count > own.len() && report.parts.last().is_none_or(|part| part.kind != PartKind::Body) {
        report.parts.push(PartReport { kind: PartKind::Body, side: "centre", vertices: 0 });
    }
    let last = report.parts.len() - 1;
    report.parts[last].vertices += count - own.len();
    report.vertices = count;
    let mut parts = vec![last as u8; count];
    own.into_iter().zip(0..).for_each(|(part, vertex)| parts[whole(vertex) as usize] = part);
    FaceShapes { morphs, parts, report }
}
