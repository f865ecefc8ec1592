//! The poses that show up a bad rig. The report measures them and the preview draws them.

mod creature;
mod humanoid;
mod poser;

use glam::Quat;
use serde::Serialize;
use sinew_core::{Frame, Skeleton};

pub use humanoid::{is_humanoid, palm_normal};
use poser::Poser;

/// Which test a pose is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum PoseKind {
    ElbowsAndKnees,
    ArmsOverhead,
    Squat,
    WristTwist,
    Fist,
    Stride,
    SideBend,
    Arch,
    WingsUp,
    WingsDown,
    JawOpen,
    /// Chains that no other pose moves: springs, fins, and joints with no role.
    Sway,
    CounterSway,
}

impl PoseKind {
    /// A caption.
    pub fn label(self) -> &'static str {
        match self {
            Self::ElbowsAndKnees => "elbows and knees at 90°",
            Self::ArmsOverhead => "arms overhead",
            Self::Squat => "squat",
            Self::WristTwist => "wrist turned 90°",
            Self::Fist => "fist",
            Self::Stride => "stride",
            Self::SideBend => "side bend",
            Self::Arch => "arch",
            Self::WingsUp => "wings up",
            Self::WingsDown => "wings down",
            Self::JawOpen => "jaw open",
            Self::Sway => "chains bent",
            Self::CounterSway => "chains bent across",
        }
    }
}

/// One pose of the bend test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestPose {
    /// Which test it is.
    pub kind: PoseKind,
    /// One turn for each joint, as [`Skeleton::pose`] takes them.
    pub turns: Vec<Quat>,
}

/// Every test pose that moves this skeleton, the most telling first. Joints are found by role.
pub fn test_poses(skeleton: &Skeleton, frame: Frame) -> Vec<TestPose> {
    let recipes = if is_humanoid(skeleton) { humanoid::RECIPES } else { creature::RECIPES };
    let posed = |&(kind, recipe): &Recipe| {
        let mut poser = Poser::new(skeleton, frame);
        recipe(&mut poser);
        poser.finish().map(|turns| TestPose { kind, turns })
    };
    recipes.iter().filter_map(posed).collect()
}

type Recipe = (PoseKind, fn(&mut Poser<'_>));
