//! Rigging a whole folder.

use crate::{
    context::SinewContext,
    jobs::SinewJob,
    memory::Growable,
    options::SinewRigOptions,
    start::{Request, start},
    status::SinewStatus,
    types::SinewFiles,
};

/// The kind of file that a folder's rigs are written as.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum SinewModelFormat {
    Glb = 0,
    Vrm = 1,
    Fbx = 2,
}

/// How to work through a folder. Start it as `{sizeof it}`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewFolderOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The bytes that the models in hand may be estimated to need. One that needs more is rigged alone. Zero is 4 GiB.
    pub memory: u64,
    /// A `SinewModelFormat`.
    pub format: u32,
    /// Whether models that are up to date are rigged again.
    pub force: u32,
}

unsafe impl Growable for SinewFolderOptions {
    const NAME: &'static str = "SinewFolderOptions";
}

/// Starts what `sinew rig` does with a folder. `files->input` and `files->output` are folders, and there is no preview.
///
/// The job gives the folder's report. It succeeds even if some models fail: each of those is one of its warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rig_folder_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewRigOptions,
    folder_options: *const SinewFolderOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::RigFolder(files, options, folder_options), job) }
}
