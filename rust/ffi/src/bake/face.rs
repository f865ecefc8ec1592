//! The face jobs: from the caller's structs to the Rust API, and back.

use std::{collections::BTreeMap, ffi::CString};

use engine::{
    Capture, Edits, FaceEdits, FaceOptions, FaceReport, FaceShapes, FaceView, Head, Morph, Shape, ShapeSource,
    files::{self, FaceJob},
};
use glam::Vec3;

use super::{
    codes::{AXES, DEVICES, decode, encode},
    input::{self, Model},
    output,
    space::Space,
    work::Paths,
};
use crate::{
    face::{
        FaceRequest, SinewFaceOptions, SinewMorph,
        capture::Take,
        results::{FaceOutput, SinewFacePart, SinewFaceShape, SinewLandmark},
    },
    jobs::Work,
    memory::{self, read_array, read_text, within},
    results::{Output, SinewSummary},
    status::{Failure, Result},
    types::SinewMesh,
};

const MAX_MORPHS: usize = 1 << 14;
/// In the order of `SinewShapeSource`.
const SOURCES: [ShapeSource; 5] =
    [ShapeSource::Generated, ShapeSource::Kept, ShapeSource::Reused, ShapeSource::Mixed, ShapeSource::Empty];

pub(super) unsafe fn prepare(space: Space, request: FaceRequest) -> Result<Work> {
    Ok(match request {
        FaceRequest::Make(mesh, options) => {
            let own = unsafe { Input::read(space, mesh, options) }?;
            Box::new(move |progress| shapes(space.inverse(), engine::face(&own.head(), &own.options, progress)?))
        }
        FaceRequest::Check(mesh, options) => {
            let own = unsafe { Input::read(space, mesh, options) }?;
            Box::new(move |progress| {
                let face = engine::check_face(&own.head(), &own.options, progress)?;
                let report = serde_json::json!({ "version": engine::checks::REPORT_VERSION, "face": face });
                output::reported(&report, &[], SinewSummary::default())
            })
        }
        FaceRequest::Preview(mesh, options, view, picture) => {
            let view = [FaceView::Sheet, FaceView::Parts][decode(&[0, 1], view, "view")?].clone();
            let (own, (picture, frame)) =
                unsafe { (Input::read(space, mesh, options)?, input::preview_options(space, picture)?) };
            Box::new(move |progress| {
                let mut head = own.head();
                head.frame = frame;
                Ok(output::picture(&engine::preview_face(&head, &view, &own.options, &picture, progress)?))
            })
        }
        FaceRequest::File(files, options, open) => {
            let mut paths = unsafe { Paths::read(files) }?;
            let mut job = FaceJob::new(paths.require("input")?, paths.require("output")?);
            (job.preview, job.edits, job.open) = (paths.take("preview"), paths.take("edits"), open);
            job.options = unsafe { file_options(options) }?;
            paths.refuse_the_rest()?;
            Box::new(move |progress| report(Space::UNCHANGED, &mut files::face(&job, progress)?))
        }
        FaceRequest::Capture(bytes, length) => {
            let bytes = unsafe { read_array(bytes, within(length, Capture::MAX_BYTES, "length")?, "bytes") }?;
            Box::new(move |_| {
                let Capture { times, weights, turns, warnings, .. } = Capture::from_csv(&bytes)?;
                let take = Take { times, weights: weights.into_flattened(), turns: turns.into_flattened() };
                Ok(Output { take: Some(take), warnings, ..Output::default() })
            })
        }
    })
}

/// A head and its options, in Sinew's space.
struct Input {
    model: Model,
    morphs: Vec<Morph>,
    normals: Vec<Vec3>,
    options: FaceOptions,
}

impl Input {
    unsafe fn read(space: Space, mesh: *const SinewMesh, options: *const SinewFaceOptions) -> Result<Self> {
        let (model, source) = unsafe { (input::model(space, mesh)?, memory::read_or_default(options)?) };
        let count = model.mesh.positions.len();
        let morphs = unsafe { morphs(space, source.morphs, source.morph_count, count) }?;
        let normals =
            unsafe { read_array(source.normals.cast(), if source.turn_normals != 0 { count } else { 0 }, "normals") }?;
        let normals = normals.into_iter().map(|normal| turn(space, normal)).collect();
        Ok(Self { model, morphs, normals, options: unsafe { face_options(space, &source) }? })
    }

    fn head(&self) -> Head<'_> {
        let mut head = Head::new(&self.model.mesh);
        (head.morphs, head.normals, head.skeleton) = (&self.morphs, &self.normals, self.model.skeleton.as_ref());
        head
    }
}

/// A direction in another space, at the same length.
pub(super) fn turn(space: Space, direction: Vec3) -> Vec3 {
    space.point(direction) / space.scale()
}

/// Those that have one name are joined.
pub(super) unsafe fn morphs(
    space: Space,
    first: *const SinewMorph,
    count: usize,
    vertices: usize,
) -> Result<Vec<Morph>> {
    let (mut morphs, mut places) = (Vec::<Morph>::new(), BTreeMap::new());
    for own in unsafe { memory::read_each(first, within(count, MAX_MORPHS, "morph_count")?) }? {
        let mut own = unsafe { morph(space, &own, vertices) }?;
        let place = *places.entry(own.name.clone()).or_insert(morphs.len());
        match morphs.get_mut(place) {
            Some(earlier) => {
                earlier.offsets.append(&mut own.offsets);
                earlier.normals.append(&mut own.normals);
            }
            None => morphs.push(own),
        }
    }
    Ok(morphs)
}

/// A shape's vertices in rising order, each with the offsets of its position and its normal.
pub(super) fn rows(space: Space, morph: &Morph) -> BTreeMap<u32, [Vec3; 2]> {
    let mut rows = BTreeMap::<u32, [Vec3; 2]>::new();
    morph.offsets.iter().for_each(|&(vertex, by)| rows.entry(vertex).or_default()[0] = space.point(by));
    morph.normals.iter().for_each(|&(vertex, by)| rows.entry(vertex).or_default()[1] = turn(space, by));
    rows
}

unsafe fn morph(space: Space, source: &SinewMorph, vertex_count: usize) -> Result<Morph> {
    let name =
        unsafe { read_text(source.name, "a morph's name") }?.ok_or_else(|| Failure::argument("a morph has no name"))?;
    if source.count > vertex_count || source.first_vertex > vertex_count - source.count {
        return Err(Failure::argument(format!("the morph {name:?} reaches outside the mesh")));
    }
    let offsets: Vec<Vec3> = unsafe { read_array(source.offsets.cast(), source.count, "a morph's offsets") }?;
    let vertices = match source.vertices.is_null() {
        true => (0..source.count as u32).collect(),
        false => unsafe { read_array(source.vertices, source.count, "a morph's vertices") }?,
    };
    let normals = unsafe {
        read_array(source.normals.cast(), if source.normals.is_null() { 0 } else { source.count }, "normals")
    }?;
    let placed = |offsets: Vec<Vec3>, convert: fn(Space, Vec3) -> Vec3| {
        let moved = vertices.iter().zip(offsets).filter(|(_, offset)| *offset != Vec3::ZERO);
        moved
            .map(|(vertex, by)| (u32::saturating_add(*vertex, source.first_vertex as u32), convert(space, by)))
            .collect()
    };
    let morph = Morph { name, offsets: placed(offsets, Space::point), normals: placed(normals, turn) };
    morph.validate(vertex_count)?;
    Ok(morph)
}

pub(super) unsafe fn file_options(source: *const SinewFaceOptions) -> Result<FaceOptions> {
    let source = unsafe { memory::read_or_default(source) }?;
    if source.morph_count > 0 || !source.normals.is_null() {
        return Err(Failure::argument("a job on a file takes its morphs and normals from the file"));
    }
    unsafe { face_options(Space::UNCHANGED, &source) }
}

pub(super) unsafe fn face_options(space: Space, source: &SinewFaceOptions) -> Result<FaceOptions> {
    let mut options = FaceOptions::default();
    (options.up, options.forward) = input::axes(space, source.up, source.forward)?;
    let edits = unsafe { read_text(source.edits, "edits") }?.map(|text| Edits::from_json(&text)).transpose()?;
    if let Some(face) = edits.and_then(|edits| edits.face) {
        options.edits = FaceEdits::from_value(&face)?.moved(|point| space.point(point), |way| turn(space, way));
    }
    if !source.strengths.is_null() {
        options.strengths = unsafe { source.strengths.cast::<[f32; Shape::COUNT]>().read_unaligned() };
    }
    if !source.overwrite.is_null() {
        options.overwrite = unsafe { source.overwrite.cast::<[u8; Shape::COUNT]>().read() }.map(|flag| flag != 0);
    }
    (options.reuse, options.normals) = (source.reuse != 0, source.turn_normals != 0);
    (options.visemes, options.presets) = (source.visemes != 0, source.presets != 0);
    options.device = decode(&DEVICES, source.device, "device")?;
    options.validate()?;
    Ok(options)
}

/// Brings a report to the caller's space, to which `space` leads.
fn report(space: Space, report: &mut FaceReport) -> Result<Output> {
    (report.up, report.forward) = (space.axis(report.up), space.axis(report.forward));
    report.landmarks.iter_mut().for_each(|own| own.position = space.point(own.position.into()).into());
    report.opened.iter_mut().for_each(|own| own.move_points(|point| space.point(point)));
    let (up, forward) = (encode(&AXES, Some(report.up)), encode(&AXES, Some(report.forward)));
    let summary = SinewSummary { vertex_count: report.vertices, up, forward, ..SinewSummary::default() };
    Ok(output::with_device(output::reported(report, &report.warnings, summary)?, report.device.as_ref()))
}

pub(super) fn shapes(space: Space, made: FaceShapes) -> Result<Output> {
    let FaceShapes { morphs, parts, report: mut found, .. } = made;
    let (output, mut face) =
        (report(space, &mut found)?, FaceOutput { part_of_vertex: parts, ..FaceOutput::default() });
    let mut text = |text: &str| {
        face.texts.push(CString::new(text.replace('\0', " ")).unwrap_or_default());
        face.texts[face.texts.len() - 1].as_ptr()
    };
    for (morph, shape) in morphs.iter().zip(&found.shapes) {
        let rows = rows(space, morph);
        let (name, reason, source) =
            (text(&shape.name), text(shape.reason.unwrap_or_default()), encode(&SOURCES, shape.source));
        face.shapes.push(SinewFaceShape { size: 0, name, reason, vertex_count: rows.len(), source });
        face.offsets.push(rows.into_iter().collect());
    }
    let mut word = |value: serde_json::Value| text(value.as_str().unwrap_or_default());
    for own in &found.landmarks {
        face.landmarks.push(SinewLandmark {
            size: 0,
            name: word(serde_json::json!(own.landmark)),
            position: own.position,
        });
    }
    for own in &found.parts {
        let (kind, side) = (word(serde_json::json!(own.kind)), word(own.side.into()));
        face.parts.push(SinewFacePart { size: 0, kind, side, vertex_count: own.vertices });
    }
    Ok(Output { face: Some(face), ..output })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Growable;

    #[test]
    fn the_defaults_are_those_of_the_rust_api() {
        assert_eq!(unsafe { face_options(Space::UNCHANGED, &Growable::defaults()) }.unwrap(), FaceOptions::default());
    }
}
