//! Reports on a mesh's faults and on how a rig bends.

mod face;
mod finding;
mod mesh;
mod poses;
mod rig;

pub use face::{FaceCheck, Pierced, sealed_face};
pub use finding::{Fault, Finding, Place, Severity};
pub use mesh::{MeshReport, check_mesh, try_check_mesh};
pub use poses::{PoseKind, TestPose, is_humanoid, palm_normal, test_poses};
pub use rig::{BendMeasure, BendTest, RigReport, check_rig, try_check_rig};

/// The version of both reports' serialised form. Fields may be added without changing it.
pub const REPORT_VERSION: u32 = 1;
