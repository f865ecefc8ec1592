//! Reports on a mesh's faults and on how a rig bends.

mod poses;

pub use poses::{PoseKind, TestPose, is_humanoid, palm_normal, test_poses};
