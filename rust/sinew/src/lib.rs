//! Sinew's jobs, which the C API and the command line both call.
//!
//! The functions here take arrays, and those in [`files`] take paths. Each checks its input, reports to a
//! [`Progress`] and stops when that is cancelled, and gives the same bytes on any number of threads.
//!
//! What these pages show stays in later releases. Items that are hidden from them are shared only with Sinew's own crates.

mod animating;
mod baking;
mod face;
pub mod files;
mod inspect;
mod lods;
mod method;
mod model;
pub mod models;
mod neural;
mod options;
mod report;
mod rigging;
mod skinning;
mod space;
mod untangling;

pub use animating::{Actor, Animated, FitReport, MotionClipReport, MotionReport, animate, follow, retarget};
pub use baking::{BakeOptions, bake};
pub use face::{
    FaceOptions, FaceReport, FaceShapes, FaceView, Head, LandmarkReport, OpenFace, PartReport, SealedReport,
    ShapeReport, ShapeSource, check_face, face, find_sealed, open_face, play_capture, preview_face, preview_painted,
};
pub use glam;
pub use inspect::{check, preview};
pub use lods::{LevelReport, LodLevel, LodOptions, LodReport, Lods, lods};
pub use method::Method;
pub use model::{Model, Remeshed};
pub use options::{NetworkOptions, RigOptions, SkinOptions};
pub use report::{ChainReport, CheckReport, Fingers, JointReport, Report, SkinReport};
pub use rigging::{Rig, extend_rig, rig};
pub use sinew_check::{self as checks, FaceCheck, MeshReport, RigReport};
#[doc(hidden)]
pub use sinew_collision as collision;
pub use sinew_collision::{Repair, Training, TruthOptions};
pub use sinew_compute::{DeviceChoice, DeviceReport, Precision};
pub use sinew_core::{
    Axis, BodyPlan, Bone, Bounds, Clip, Error, Frame, Joint, JointKind, MAX_INFLUENCES, Mesh, Part, Progress, Result,
    Role, Side, Skeleton, Skin, Transform,
};
pub use sinew_derived as derived;
pub use sinew_face::{FaceEdits, Landmark, PartKind, Selector};
pub use sinew_formats::{self as formats, Capture};
pub use sinew_morphs::{Mix, MixSet, Morph, Shape};
pub use sinew_motion::{
    GaitOptions, Motion, RetargetOptions,
    follow::{Camera, FollowOptions, Video, still},
};
pub use sinew_networks::Search;
pub use sinew_preview::{Image, Options as PreviewOptions};
pub use sinew_rig::{
    Bind, ChainEdit, Convention, Edits, Humanoid, JointRef, Pin, RegionEdit, Selection, implied_frame, recognise_roles,
};
pub use sinew_runtime as runtime;
pub use skinning::{skin, skin_with_report, transfer};
pub use untangling::{ClipReport, Solver, UntangleOptions, UntangleReport, Untangled, untangle};

/// The most threads that [`with_threads`] starts.
pub const MAX_THREADS: usize = 256;

/// Runs a job on threads of its own, which have all ended when it returns. Zero means one for each core.
pub fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if threads > MAX_THREADS {
        return Err(Error::InvalidArgument(format!("{threads} threads were asked for; the limit is {MAX_THREADS}")));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    let result = pool.build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(job));
    result.map_err(|error| Error::Io(format!("cannot start threads: {error}")))?
}
