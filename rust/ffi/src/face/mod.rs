//! The jobs that make, measure and draw a face's shapes.

pub mod capture;
pub mod names;
pub mod results;

use std::ffi::c_char;

use crate::{
    context::SinewContext,
    jobs::SinewJob,
    memory::{self, Growable},
    options::{SinewDevice, SinewPreviewOptions},
    start::{Request, start},
    status::{SinewStatus, guard, status_of},
    types::{SinewFiles, SinewMesh},
};

/// A blendshape that a mesh already has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewMorph {
    /// `sizeof` this struct.
    pub size: usize,
    /// Its name. Shapes of several parts that have one name are taken as one.
    pub name: *const c_char,
    /// x, y and z of each offset, at full weight and in the mesh's space.
    pub offsets: *const f32,
    /// How many offsets there are.
    pub count: usize,
    /// The vertex of each offset, counted from `first_vertex`. Null means that they follow each other.
    pub vertices: *const u32,
    /// Where its part starts among the mesh's vertices.
    pub first_vertex: usize,
    /// What it adds to the unit normal of each of those vertices, for a copy of the mesh to keep. Optional.
    pub normals: *const f32,
}

unsafe impl Growable for SinewMorph {
    const NAME: &'static str = "SinewMorph";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, normals);
}

/// What else is known of a head, and how its shapes are made.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewFaceOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The shapes that the mesh has. ARKit's are kept, and its blinks, vowels and brows are reused. Not for files.
    pub morphs: *const SinewMorph,
    /// Up to 16,384.
    pub morph_count: usize,
    /// x, y and z of each vertex's normal. Only `turn_normals` needs them. Not for files.
    pub normals: *const f32,
    /// The text of an edits file. Only its `face` applies. Optional.
    pub edits: *const c_char,
    /// `SINEW_SHAPE_COUNT` factors, from 0 to 2. Null means 1 for each. mouthClose also takes jawOpen's.
    pub strengths: *const f32,
    /// `SINEW_SHAPE_COUNT` flags: nonzero makes a shape again even if the mesh has it. Null keeps them all.
    pub overwrite: *const u8,
    /// A `SinewAxis`: the head's up. It needs `forward`.
    pub up: u32,
    /// A `SinewAxis`: the way that the face looks. By default the mesh's joints say, or else it is detected.
    pub forward: u32,
    /// Nonzero, as by default, to make ARKit's shapes from the artist's where they match.
    pub reuse: u32,
    /// Nonzero to give the shapes normal offsets. Toon normals get none.
    pub turn_normals: u32,
    /// Nonzero to add the 15 visemes as shapes, after the 52.
    pub visemes: u32,
    /// Nonzero to add VRM's 18 presets as shapes, after those.
    pub presets: u32,
    /// A `SinewDevice`. By default the CPU, which takes less time than a GPU does to start.
    pub device: u32,
}

unsafe impl Growable for SinewFaceOptions {
    const NAME: &'static str = "SinewFaceOptions";

    fn defaults() -> Self {
        // SAFETY: any bits are valid.
        Self { reuse: 1, device: SinewDevice::Cpu as u32, ..unsafe { std::mem::zeroed() } }
    }
}

/// What a picture of a face shows.
#[repr(u32)]
pub enum SinewFaceView {
    /// Each of the 52 shapes in the options' `morphs`.
    Sheet = 0,
    /// The parts and landmarks that are found.
    Parts = 1,
}

/// A face call's arguments, not yet read.
#[derive(Clone, Copy)]
pub(crate) enum FaceRequest {
    Make(*const SinewMesh, *const SinewFaceOptions),
    /// With whether the face is opened.
    File(*const SinewFiles, *const SinewFaceOptions, bool),
    Check(*const SinewMesh, *const SinewFaceOptions),
    Preview(*const SinewMesh, *const SinewFaceOptions, u32, *const SinewPreviewOptions),
    Capture(*const u8, usize),
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_options_default(options: *mut SinewFaceOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}

/// Starts to make ARKit's 52 shapes for a head or a whole character. The job gives shapes, landmarks, parts and a
/// report. It ends as `SINEW_STATUS_INVALID_INPUT` if the mesh has no face.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Face(FaceRequest::Make(mesh, options)), job) }
}

/// Starts what `sinew face` does, with the files' `input`, `output`, `preview` and `edits`. The job gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Face(FaceRequest::File(files, options, false)), job) }
}

/// Starts to measure the closure, seal and piercing of the options' `morphs`. The job gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_check_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewFaceOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Face(FaceRequest::Check(mesh, options)), job) }
}

/// Starts to draw a `SinewFaceView`, with the title and size of `picture`, which may be null. The job gives a picture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_face_preview_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewFaceOptions,
    view: u32,
    picture: *const SinewPreviewOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Face(FaceRequest::Preview(mesh, options, view, picture)), job) }
}
