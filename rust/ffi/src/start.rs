//! The calls that start jobs.

use std::sync::Arc;

use crate::{
    collision::{SinewBakeOptions, SinewClip, SinewUntangleOptions},
    context::SinewContext,
    export::SinewExportOptions,
    face::FaceRequest,
    folder::SinewFolderOptions,
    handles,
    jobs::{Job, SinewJob},
    memory,
    motion::MotionRequest,
    options::{SinewPreviewOptions, SinewRigOptions, SinewSkinOptions},
    remesh::RemeshRequest,
    status::SinewStatus,
    types::{SinewFiles, SinewMesh},
};

/// A call's arguments, not yet read.
#[derive(Clone, Copy)]
pub(crate) enum Request {
    Rig(*const SinewMesh, *const SinewRigOptions),
    Skin(*const SinewMesh, *const SinewSkinOptions),
    Transfer(*const SinewMesh, *const SinewMesh, *const SinewSkinOptions),
    Check(*const SinewMesh),
    Preview(*const SinewMesh, *const SinewPreviewOptions),
    Face(FaceRequest),
    Remesh(RemeshRequest),
    Bake(*const SinewMesh, *const SinewBakeOptions),
    Untangle(*const SinewMesh, *const SinewClip, usize, *const SinewUntangleOptions),
    Motion(*const SinewMesh, MotionRequest),
    RigFile(*const SinewFiles, *const SinewRigOptions),
    RigFolder(*const SinewFiles, *const SinewRigOptions, *const SinewFolderOptions),
    SkinFile(*const SinewFiles, *const SinewSkinOptions),
    ExportFile(*const SinewFiles, *const SinewExportOptions),
    CheckFile(*const SinewFiles),
    PreviewFile(*const SinewFiles, *const SinewPreviewOptions),
}

pub(crate) unsafe fn start(handle: SinewContext, request: Request, out: *mut SinewJob) -> SinewStatus {
    // Cleared first, so that it is null even if the context is stale.
    let cleared = unsafe { memory::put(out, SinewJob { id: 0 }, "job") };
    handles::with_context(handle, |context| {
        cleared?;
        let job = Arc::new(Job::new(unsafe { context.workshop.prepare(request) }?));
        let started = handles::add_job(handle, job.clone())?;
        context.workshop.submit(job)?;
        unsafe { memory::put(out, started, "job") }
    })
}

/// Starts to find a skeleton for a mesh and to weight the mesh to it. The job gives joints, weights and a report.
///
/// As with every function that starts a job: `options` may be null, for the defaults. Malformed arguments fail here,
/// and `*job` is then null. Any other failure is the job's. The job has to be destroyed, or its context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rig_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewRigOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Rig(mesh, options), job) }
}

/// Starts to weight a mesh to its own joints, which need no roles or tails. The job gives weights, a report, and the
/// same joints with their local transforms and inverse bind matrices. Regions that the edits lock keep the mesh's own
/// weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_skin_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewSkinOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Skin(mesh, options), job) }
}

/// Starts to copy the weights of `source` to `target`, such as its LOD or its clothes. The job gives weights for
/// `target`, and the joints of `source` if it has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_transfer_start(
    context: SinewContext,
    source: *const SinewMesh,
    target: *const SinewMesh,
    options: *const SinewSkinOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Transfer(source, target, options), job) }
}

/// Starts to list a mesh's faults and, if it has joints and weights, to bend it. The job gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_check_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Check(mesh), job) }
}

/// Starts to draw a mesh with its skeleton, its weights and bent poses, as far as it has them. The job gives a picture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_preview_start(
    context: SinewContext,
    mesh: *const SinewMesh,
    options: *const SinewPreviewOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::Preview(mesh, options), job) }
}

/// Starts what `sinew rig` does. The job writes the output and gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rig_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewRigOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::RigFile(files, options), job) }
}

/// Starts what `sinew skin` does. The job writes the output and gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_skin_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewSkinOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::SkinFile(files, options), job) }
}

/// Starts what `sinew check` does, on `files->input`. The job gives a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_check_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::CheckFile(files), job) }
}

/// Starts what `sinew preview` does. The job writes a PNG to `files->output`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_preview_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewPreviewOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::PreviewFile(files, options), job) }
}
