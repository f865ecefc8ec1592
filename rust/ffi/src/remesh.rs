//! The jobs that change a mesh: levels of detail, and opening a face. Each gives copies, with a map back to the source.

use std::any::Any;

use crate::{
    context::SinewContext,
    face::{SinewFaceOptions, SinewMorph},
    handles::with_job,
    jobs::SinewJob,
    memory::{self, Growable},
    results::present,
    start::{Request, start},
    status::{Failure, SinewStatus},
    types::{SinewFiles, SinewMesh},
};

/// A part's base colour.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewMaterial {
    /// `sizeof` this struct.
    pub size: usize,
    /// Its texture as sRGB bytes, or null. The first row is the one at v = 0, whichever way up your engine has that.
    pub pixels: *const u8,
    /// Up to 16,384. A side of 2,048 is enough.
    pub width: u32,
    /// Up to 16,384.
    pub height: u32,
    /// Bytes for each pixel: 3 for red, green and blue, or 4 with one that is ignored. Results have 4, and are opaque.
    pub channels: u32,
    /// Linear red, green and blue, which multiply the texture and the vertices' colours.
    pub colour: [f32; 3],
    /// From 0 to 1. It is ignored in input.
    pub roughness: f32,
}

/// What a mesh has besides its positions. Every array is optional.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewSurface {
    /// `sizeof` this struct.
    pub size: usize,
    /// x, y and z of each vertex's normal.
    pub normals: *const f32,
    /// u and v of each vertex. Levels of detail keep their seams.
    pub uvs: *const f32,
    /// Linear red, green and blue of each vertex.
    pub colours: *const f32,
    /// The mesh's blendshapes.
    pub morphs: *const SinewMorph,
    /// Up to 16,384.
    pub morph_count: usize,
    /// One for each of the mesh's parts. A painted face is found in these, and levels of detail do not read them.
    pub materials: *const SinewMaterial,
}

/// One level of detail. Joints that it drops stay in the skeleton, and their weights go to their parents.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewLevel {
    /// `sizeof` this struct.
    pub size: usize,
    /// The most triangles.
    pub triangle_count: usize,
    /// The most joints that move one vertex, from 1 to 8, or zero for as many as the source has.
    pub influences: u32,
    /// Nonzero to move the fingers with the hand.
    pub drop_fingers: u32,
    /// Nonzero to give twist joints no weight.
    pub drop_twist: u32,
    /// Nonzero to move the face's joints with the head. Its shapes stay.
    pub drop_face: u32,
}

/// How to make levels of detail.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewLodOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The levels after the full mesh, each with fewer triangles than the last.
    pub levels: *const SinewLevel,
    /// Up to 7.
    pub level_count: usize,
    /// Nonzero to put the head, and whatever else the shapes move, in parts of its own.
    pub split_head: u32,
}

/// A point of the source mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewOrigin {
    /// Three of its vertices.
    pub vertices: [u32; 3],
    /// Their shares, which sum to one. They are all zero for a vertex that is wholly new.
    pub shares: [f32; 3],
}

/// Where one of a copy's parts belongs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewPartOrigin {
    /// The source's part that it comes from, or that a new part is drawn with.
    pub part: u32,
    /// Nonzero if it has a material of its own, which is in the copy's `surface` and is named in its `SinewPart`.
    pub new_material: u32,
    /// Nonzero if it has been split off with the head. No shape then moves any other part.
    pub head: u32,
}

/// A changed copy of a mesh. All that it points to stays valid until the job is destroyed, and can be given to any job.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewCopy {
    /// `sizeof` this struct.
    pub size: usize,
    /// Zero for the full mesh, or its level of detail.
    pub level: usize,
    /// Its positions, triangles, joints and weights. Its parts cover it in order, and share no vertices.
    pub mesh: *const SinewMesh,
    /// Its normals, texture coordinates, colours and shapes. The materials of parts that are not new are plain white.
    pub surface: *const SinewSurface,
    /// For each vertex, the point whose weights and shapes it has.
    pub places: *const SinewOrigin,
    /// For each vertex, the point whose texture coordinates it has. Blend tangents and any other attributes by these.
    pub looks: *const SinewOrigin,
    /// One for each part.
    pub parts: *const SinewPartOrigin,
}

unsafe impl Growable for SinewMaterial {
    const NAME: &'static str = "SinewMaterial";
}

unsafe impl Growable for SinewSurface {
    const NAME: &'static str = "SinewSurface";
}

unsafe impl Growable for SinewLevel {
    const NAME: &'static str = "SinewLevel";
}

unsafe impl Growable for SinewLodOptions {
    const NAME: &'static str = "SinewLodOptions";
}

unsafe impl Growable for SinewCopy {
    const NAME: &'static str = "SinewCopy";
}

/// A copy, with the arrays that it points to.
pub(crate) struct OwnedCopy {
    pub copy: SinewCopy,
    pub _arrays: Vec<Box<dyn Any>>,
}

// SAFETY: its pointers lead only into the plain arrays that it owns and never changes.
unsafe impl Send for OwnedCopy {}
unsafe impl Sync for OwnedCopy {}

/// A call's arguments, not yet read.
#[derive(Clone, Copy)]
pub(crate) enum RemeshRequest {
    Lods(*const SinewMesh, *const SinewSurface, *const SinewLodOptions),
    LodsFile(*const SinewFiles, *const SinewLodOptions),
    Open(*const SinewMesh, *const SinewSurface, *const SinewFaceOptions),
    FindSealed(*const SinewMesh, *const SinewSurface, *const SinewFaceOptions),
}

/// Starts to make levels of detail. The job gives a report and a copy for each level, after one of the full mesh if
/// the head is split off. The mesh's parts have to cover its triangles in order. `surface` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_lods_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    surface: *const SinewSurface,
    options: *const SinewLodOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Remesh(RemeshRequest::Lods(mesh, surface, options)), job) }
}

/// Starts what `sinew lods` does, with the files' `input` and `output`. The job's report names each level's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_lods_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewLodOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Remesh(RemeshRequest::LodsFile(files, options)), job) }
}

/// Starts to give painted eyes lids and sealed lips a mouth, and to make the 52 shapes. The job gives one copy, whose
/// shapes are the source's and the new ones, and all that `sinew_face_start` gives, for the copy's vertices.
///
/// Shapes and normals come from `surface`, and not from the options. With no face it ends as
/// `SINEW_STATUS_INVALID_INPUT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_open_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    surface: *const SinewSurface,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Remesh(RemeshRequest::Open(mesh, surface, options)), job) }
}

/// Starts what `sinew face --open` does, as `sinew_face_file_start` does without it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_open_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Face(crate::face::FaceRequest::File(files, options, true)), job) }
}

/// Starts to find out whether a head needs opening. The job's report says so under `sealed`, with the lines that would
/// be cut and the landmarks that correct them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_find_sealed_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    surface: *const SinewSurface,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Remesh(RemeshRequest::FindSealed(mesh, surface, options)), job) }
}

/// Describes one of the summary's `copy_count` copies. Set `copy->size` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_copy(job: SinewJob, index: usize, copy: *mut SinewCopy) -> SinewStatus {
    with_job(job, |job| unsafe {
        let (size, copies) = (memory::stated_size(copy)?, present(&job.output()?.copies, "copies")?);
        let unknown = || Failure::argument(format!("index is {index}, but there are {} copies", copies.len()));
        memory::write(copy, size, &copies.get(index).ok_or_else(unknown)?.copy)
    })
}
