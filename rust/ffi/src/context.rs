//! Contexts, and what the library says about itself.

use std::{ffi::c_char, sync::Mutex};

use crate::{
    bake::Workshop,
    handles::{self, lock},
    memory::{self, Growable},
    space::Space,
    status::{Failure, Result, SinewStatus, guard, status_of},
    types::SinewAxis,
};

/// Counts additions to this header. Nothing in it is ever changed or removed.
pub const SINEW_API_VERSION: u32 = 8;

/// In `SinewLibraryInfo.features`: the library runs jobs. The small build for players only loads and steps
/// characters, and returns `SINEW_STATUS_UNSUPPORTED` from every function that starts a job.
pub const SINEW_FEATURE_BAKE: u32 = 1;

/// In `SinewLibraryInfo.features`: networks can run on CUDA, if the machine has a card and a driver.
pub const SINEW_FEATURE_CUDA: u32 = 2;

/// Owns settings, threads, jobs, characters and instances.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewContext {
    /// Opaque. Zero is null.
    pub id: u64,
}

/// Which way the third axis points, given the other two.
#[repr(u32)]
pub enum SinewHandedness {
    /// glTF, Godot, Blender and Maya.
    Right = 0,
    /// Unity and Unreal.
    Left = 1,
}

/// A context's threads, and your space. The default space is glTF's.
///
///              up   forward  handedness  metres_per_unit
///     glTF     +Y   +Z       right       1
///     Unity    +Y   +Z       left        1
///     Unreal   +Z   +Y       left        0.01
///     Blender  +Z   -Y       right       1
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewContextOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The length of your unit.
    pub metres_per_unit: f64,
    /// A `SinewAxis`: your world's up.
    pub up: u32,
    /// A `SinewAxis`: the way that your characters usually face. A mesh that lies otherwise is still detected.
    pub forward: u32,
    /// A `SinewHandedness`.
    pub handedness: u32,
    /// Threads for jobs, up to 256. Zero, the default, means one for each core.
    pub threads: u32,
}

unsafe impl Growable for SinewContextOptions {
    const NAME: &'static str = "SinewContextOptions";

    fn defaults() -> Self {
        let (up, forward) = (SinewAxis::PositiveY as u32, SinewAxis::PositiveZ as u32);
        Self {
            size: size_of::<Self>(),
            metres_per_unit: 1.0,
            up,
            forward,
            handedness: SinewHandedness::Right as u32,
            threads: 0,
        }
    }
}

impl SinewContextOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        const MAX_THREADS: u32 = 256;
        let line = |axis: u32| {
            (SinewAxis::PositiveX as u32..=SinewAxis::NegativeZ as u32).contains(&axis).then(|| axis.div_ceil(2))
        };
        let sound = line(self.up).zip(line(self.forward)).is_some_and(|(up, forward)| up != forward)
            && self.handedness <= SinewHandedness::Left as u32
            && (1e-9..=1e9).contains(&self.metres_per_unit)
            && self.threads <= MAX_THREADS;
        if sound { Ok(()) } else { Err(Failure::argument("the context's options are not valid")) }
    }
}

/// What was loaded.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewLibraryInfo {
    /// `sizeof` this struct.
    pub size: usize,
    /// The release, such as "0.1.0". It stays valid while the library is loaded.
    pub version: *const c_char,
    /// The library's `SINEW_API_VERSION`. It has everything in your header if this is at least yours.
    pub api_version: u32,
    /// `SINEW_FEATURE_` bits.
    pub features: u32,
}

unsafe impl Growable for SinewLibraryInfo {
    const NAME: &'static str = "SinewLibraryInfo";
}

pub(crate) struct Context {
    pub workshop: Workshop,
    pub space: Space,
    message: Mutex<String>,
}

impl Context {
    pub(crate) fn record(&self, failure: &Failure) {
        if failure.status != SinewStatus::Pending {
            lock(&self.message).clone_from(&failure.message);
        }
    }
}

/// Describes the library. Set `info->size` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_get_library_info(info: *mut SinewLibraryInfo) -> SinewStatus {
    let own = SinewLibraryInfo {
        size: 0,
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        api_version: SINEW_API_VERSION,
        features: (u32::from(cfg!(feature = "bake")) * SINEW_FEATURE_BAKE)
            | (u32::from(cfg!(feature = "cuda")) * SINEW_FEATURE_CUDA),
    };
    status_of(guard(|| unsafe { memory::write(info, memory::stated_size(info)?, &own) }))
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_options_default(options: *mut SinewContextOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}

/// Makes a context and starts its threads. `options` may be null. On failure `*context` is null, and
/// `SINEW_STATUS_INVALID_ARGUMENT` means that up and forward are not two different axes, that the handedness is
/// unknown, that the unit is not between 1e-9 and 1e9, or that there are too many threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_create(
    options: *const SinewContextOptions,
    context: *mut SinewContext,
) -> SinewStatus {
    status_of(guard(|| unsafe {
        memory::put(context, SinewContext { id: 0 }, "context")?;
        let options = memory::read_or_default(options)?;
        let (space, workshop) = (Space::new(&options)?, Workshop::open(&options)?);
        memory::put(context, handles::add_context(Context { workshop, space, message: Mutex::default() }), "context")
    }))
}

/// Destroys the context's characters and instances, cancels and destroys its jobs, and returns once its threads have
/// ended. Do not call it from `DllMain`.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_context_destroy(context: SinewContext) -> SinewStatus {
    status_of(guard(|| {
        let (context, jobs) = handles::remove_context(context)?;
        jobs.iter().for_each(|job| job.cancel());
        context.workshop.close();
        Ok(())
    }))
}

/// The cause of the latest failure that a call on this context or on one of its jobs returned, or empty text.
/// Reading it does not change it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_get_message(
    context: SinewContext,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    status_of(guard(|| {
        let message = lock(&handles::context(context)?.message).clone();
        unsafe { memory::put_text(buffer, capacity, length, &message) }
    }))
}
