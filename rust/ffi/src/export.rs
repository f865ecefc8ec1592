//! Writing VRM and FBX.

use std::{ffi::c_char, ptr};

use crate::{
    context::SinewContext,
    jobs::SinewJob,
    memory::{self, Growable},
    start::{Request, start},
    status::{SinewStatus, guard, status_of},
    types::SinewFiles,
};

/// A version of VRM.
#[repr(u32)]
pub enum SinewVrmVersion {
    /// The input's, or else 1.0.
    Auto = 0,
    /// 0.x, which VSeeFace needs.
    Zero = 1,
    /// 1.0.
    One = 2,
}

/// How a VRM is written. The other formats take only the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewExportOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `SinewVrmVersion`. A VRM cannot be given another than its own.
    pub vrm_version: u32,
    /// Nonzero to keep the materials physically based, and not make them MToon. A VRM keeps its own either way.
    pub no_toon: u32,
    /// The brightness of the side away from the light, from 0 to 1. By default 0.6.
    pub shade: f32,
    /// The width of a black outline, in metres. By default 0, for none.
    pub outline: f32,
    /// The avatar's height in metres. By default 0, which keeps its size if that can be a height in metres.
    pub height: f32,
    /// Zero.
    pub reserved: u32,
    /// JSON text with fields of VRM 1.0's `meta`, such as `{"name": "Ada", "authors": ["Me"]}`. Terms of use that it
    /// leaves out are a VRM's own, or else the most restrictive. Optional.
    pub meta: *const c_char,
    /// The path of a square PNG or JPEG for applications to list the avatar by. Optional.
    pub thumbnail: *const c_char,
}

unsafe impl Growable for SinewExportOptions {
    const NAME: &'static str = "SinewExportOptions";

    fn defaults() -> Self {
        let (meta, thumbnail) = (ptr::null(), ptr::null());
        Self {
            size: 0,
            vrm_version: 0,
            no_toon: 0,
            shade: 0.6,
            outline: 0.0,
            height: 0.0,
            reserved: 0,
            meta,
            thumbnail,
        }
    }
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_export_options_default(options: *mut SinewExportOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}

/// Starts what `sinew export` does. The job writes `files->output` as a VRM, an FBX or a plain GLB, by its extension,
/// and gives a report. The other jobs on files write those formats too, with the default options
/// unless a rig job's `steps` has others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_export_file_start(
    context: SinewContext,
    files: *const SinewFiles,
    options: *const SinewExportOptions,
    job: *mut SinewJob,
) -> SinewStatus {
    unsafe { start(context, Request::ExportFile(files, options), job) }
}
