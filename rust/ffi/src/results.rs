//! What finished jobs give.

use std::ffi::{CString, c_char};

use sinew_core::Skin;

use crate::{
    bones::SinewTransform,
    face::{capture::Take, results::FaceOutput},
    handles::with_job,
    jobs::SinewJob,
    memory::{self, Growable},
    motion::OwnedClip,
    remesh::OwnedCopy,
    status::{Failure, Result, SinewStatus},
    types::SinewJoint,
};

/// The sizes of a job's results, and what a rig job found. Whatever does not apply to the job is zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SinewSummary {
    /// `sizeof` this struct.
    pub size: usize,
    /// The skeleton's joints.
    pub joint_count: usize,
    /// The vertices that have weights.
    pub vertex_count: usize,
    /// Slots for each vertex.
    pub influences: usize,
    /// The lines that `sinew_job_get_warnings` gives.
    pub warning_count: usize,
    /// The picture's width in pixels.
    pub picture_width: usize,
    /// Its height.
    pub picture_height: usize,
    /// A `SinewPlan`.
    pub plan: u32,
    /// How sure the method is of the plan and the fit, from 0 to 1.
    pub confidence: f32,
    /// A `SinewAxis`: the nearest to the character's up.
    pub up: u32,
    /// A `SinewAxis`: the nearest to the way that it faces.
    pub forward: u32,
    /// Nonzero if the rig suits Unity's and VRM's humanoid.
    pub humanoid: u32,
    /// Nonzero if the mesh, and so the rig, is symmetric.
    pub symmetric: u32,
    /// A `SinewMethod`: the one that found the skeleton.
    pub method: u32,
    /// A `SinewMethod`: the one that found the weights.
    pub skin_method: u32,
    /// A `SinewDevice`: where networks ran. The report names the card or the instruction set.
    pub device: u32,
    /// Nonzero if `SINEW_DEVICE_AUTO` fell back to the CPU. `sinew_job_get_fallback` says why.
    pub fell_back: u32,
    /// The clips that `sinew_job_get_new_clip` gives.
    pub clip_count: usize,
    /// The meshes that `sinew_job_get_copy` gives.
    pub copy_count: usize,
}

unsafe impl Growable for SinewSummary {
    const NAME: &'static str = "SinewSummary";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, method);
}

/// A joint, with the text that it points to.
pub(crate) struct OwnedJoint {
    pub joint: SinewJoint,
    pub _text: (CString, Option<CString>),
}

// SAFETY: its pointers lead only into the text that it owns and never changes.
unsafe impl Send for OwnedJoint {}
unsafe impl Sync for OwnedJoint {}

/// A job's results, already in the caller's space.
#[derive(Default)]
pub(crate) struct Output {
    pub summary: SinewSummary,
    pub joints: Option<Vec<OwnedJoint>>,
    pub skin: Option<Skin>,
    pub report: Option<String>,
    pub warnings: Vec<String>,
    pub fallback: String,
    pub pixels: Option<Vec<u8>>,
    pub png: Option<Vec<u8>>,
    pub face: Option<FaceOutput>,
    pub take: Option<Take>,
    pub copies: Option<Vec<OwnedCopy>>,
    pub blob: Option<Vec<u8>>,
    pub clips: Option<Vec<Vec<SinewTransform>>>,
    pub new_clips: Option<Vec<OwnedClip>>,
}

pub(crate) fn present<'a, T>(result: &'a Option<T>, what: &str) -> Result<&'a T> {
    result.as_ref().ok_or_else(|| Failure::new(SinewStatus::NoResult, format!("this kind of job gives no {what}")))
}

/// Describes the result. Set `summary->size` first.
///
/// This and the functions below return `SINEW_STATUS_PENDING` until the job ends, and its failure if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_summary(job: SinewJob, summary: *mut SinewSummary) -> SinewStatus {
    with_job(job, |job| unsafe {
        let (size, output) = (memory::stated_size(summary)?, job.output()?);
        memory::write(summary, size, &SinewSummary { warning_count: output.warnings.len(), ..output.summary })
    })
}

/// Copies the skeleton, parents first, to an array of `capacity` joints. Pass `sizeof *joints` as `joint_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_joints(
    job: SinewJob,
    joints: *mut SinewJoint,
    capacity: usize,
    joint_size: usize,
) -> SinewStatus {
    with_job(job, |job| {
        memory::require(joints, "joints")?;
        let (stride, own) = (memory::check_size::<SinewJoint>(joint_size)?, present(&job.output()?.joints, "joints")?);
        memory::check_capacity(capacity, own.len(), "joints")?;
        (own.iter().enumerate())
            .try_for_each(|(row, own)| unsafe { memory::write(joints.byte_add(row * stride), stride, &own.joint) })
    })
}

/// Copies the weights to two arrays of `capacity` elements, which has to be at least `vertex_count * influences`.
/// Each vertex's slots are heaviest first and sum to one. An unused slot has joint 0 and weight 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_weights(
    job: SinewJob,
    weight_joints: *mut u16,
    weights: *mut f32,
    capacity: usize,
) -> SinewStatus {
    with_job(job, |job| unsafe {
        memory::require(weights, "weights")?;
        let skin = present(&job.output()?.skin, "weights")?;
        memory::put_array(weight_joints, capacity, &skin.joints, "weight_joints")?;
        memory::put_array(weights, capacity, &skin.weights, "weights")
    })
}

/// The report of a rig, skin, face, check or untangle job: the JSON that the command line's `--json` prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_report(
    job: SinewJob,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    with_job(job, |job| unsafe {
        memory::put_text(buffer, capacity, length, present(&job.output()?.report, "report")?)
    })
}

/// What the user should be told, as lines that each end with a line feed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_warnings(
    job: SinewJob,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    with_job(job, |job| {
        let lines: String =
            job.output()?.warnings.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect();
        unsafe { memory::put_text(buffer, capacity, length, &lines) }
    })
}

/// Why `SINEW_DEVICE_AUTO` ran a network on the CPU, in one line. It is empty if that did not happen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_fallback(
    job: SinewJob,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    with_job(job, |job| unsafe { memory::put_text(buffer, capacity, length, &job.output()?.fallback) })
}

/// Copies a preview as sRGB red, green and blue bytes, top row first: `3 * picture_width * picture_height` in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_pixels(job: SinewJob, pixels: *mut u8, capacity: usize) -> SinewStatus {
    with_job(job, |job| unsafe {
        memory::put_array(pixels, capacity, present(&job.output()?.pixels, "picture")?, "pixels")
    })
}

/// Copies a preview as a PNG file, and sets `*length` to its bytes. Pass no buffer to ask for that alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_png(
    job: SinewJob,
    buffer: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    with_job(job, |job| unsafe {
        let png = present(&job.output()?.png, "picture")?;
        memory::put(length, png.len(), "length")?;
        if buffer.is_null() { Ok(()) } else { memory::put_array(buffer, capacity, png, "buffer") }
    })
}
