//! What jobs say about their work. Later releases may add fields, but do not change these.

use serde::Serialize;
use sinew_check::{FaceCheck, MeshReport, RigReport};
use sinew_compute::DeviceReport;
use sinew_core::{Axis, BodyPlan, Bone, Frame, JointKind, Mesh, Role, Side, Skeleton, Skin};
use sinew_rig::{Convention, Draft, chains};

use crate::{FaceReport, Method, method::Verdict, neural::Networks};

/// The version of every report's serialised form.
pub(crate) const VERSION: u32 = 1;
/// Below this, the user is asked to look at the result.
const LOW_CONFIDENCE: f32 = 0.5;

/// What a rig job found and made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the serialised form.
    pub version: u32,
    /// The method that ran. Never [`Method::Auto`].
    pub method: Method,
    /// The method that made the weights. Never [`Method::Auto`].
    pub skin_method: Method,
    /// Where networks ran, if any did.
    pub device: Option<DeviceReport>,
    /// The body plan.
    pub plan: BodyPlan,
    /// How sure the method is of the plan and the fit, from 0 to 1.
    pub confidence: f32,
    /// The axis nearest to the character's up.
    pub up: Axis,
    /// The axis nearest to the way that it faces.
    pub forward: Axis,
    /// The same directions, exactly.
    #[serde(skip)]
    pub frame: Frame,
    /// Whether the mesh, and so the rig, is symmetric.
    pub symmetric: bool,
    /// Whether it suits Unity's and VRM's humanoid.
    pub humanoid: bool,
    /// The naming convention, or `None` for a skeleton that the user gave.
    pub names: Option<Convention>,
    /// Fingers that have joints, counting the thumb. A mitten has two.
    pub fingers: Fingers,
    /// The mesh's vertices.
    pub vertices: usize,
    /// The mesh's triangles.
    pub triangles: usize,
    /// Slots for each vertex in the skin.
    pub influences: usize,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
    /// Every chain beyond the trunk and a humanoid's limbs.
    pub chains: Vec<ChainReport>,
    /// Every joint, in the skeleton's order.
    pub joints: Vec<JointReport>,
    /// The face's shapes, if they were asked for and there is a face. Its warnings are among those above.
    pub face: Option<FaceReport>,
    /// The gaits, if a job on files made them.
    pub clips: Vec<crate::MotionClipReport>,
    /// The levels of detail, if a job on files made them. Their warnings are among those above.
    pub lods: Option<crate::LodReport>,
}

/// A count for each hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Fingers {
    pub left: usize,
    pub right: usize,
}

/// A tail, a wing, a creature's leg, a lock of hair or the like.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChainReport {
    /// The role of its first joint.
    pub role: Role,
    /// The name of its first joint.
    pub root: String,
    /// How many joints it has.
    pub joints: usize,
    /// What drives its last joint.
    pub kind: JointKind,
}

/// One joint.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointReport {
    /// Its name.
    pub name: String,
    /// Its parent's index.
    pub parent: Option<usize>,
    /// What it is.
    pub role: Option<Role>,
    /// What drives it.
    pub kind: JointKind,
    /// Where it is, in the mesh's space, as a pin would give it.
    pub position: [f32; 3],
}

impl Report {
    pub(crate) fn new(
        mesh: &Mesh,
        rig: (&Skeleton, &Skin),
        draft: Draft,
        verdict: Verdict,
        networks: &Networks,
    ) -> Self {
        let (skeleton, Draft { frame, humanoid, mut warnings, .. }) = (rig.0, draft);
        if verdict.confidence < LOW_CONFIDENCE {
            warnings.push(format!(
                "confidence in the {} plan is low ({:.2}): look at the preview, and set --plan, --up or --forward if it is wrong",
                verdict.plan, verdict.confidence
            ));
        }
        let fingers = |side| {
            let digits = [Bone::Thumb, Bone::Index, Bone::Middle, Bone::Ring, Bone::Little];
            let weighted = |bone| skeleton.find(Role::new(bone, side)).is_some_and(|at| skeleton.joints[at].deforms);
            digits.into_iter().filter(|&bone| weighted(bone)).count()
        };
        let joint = |joint: &sinew_core::Joint| JointReport {
            name: joint.name.clone(),
            parent: joint.parent,
            role: joint.role,
            kind: joint.kind,
            position: joint.position.to_array(),
        };
        Self {
            version: VERSION,
            method: verdict.method,
            skin_method: networks.skin_method(),
            device: networks.device(),
            plan: verdict.plan,
            confidence: verdict.confidence,
            up: Axis::nearest(frame.up),
            forward: Axis::nearest(frame.forward),
            frame,
            symmetric: verdict.symmetric,
            humanoid,
            names: None,
            fingers: Fingers { left: fingers(Side::Left), right: fingers(Side::Right) },
            vertices: mesh.positions.len(),
            triangles: mesh.triangles.len(),
            influences: rig.1.influences,
            warnings,
            chains: extra_chains(skeleton),
            joints: skeleton.joints.iter().map(joint).collect(),
            face: None,
            clips: Vec::new(),
            lods: None,
        }
    }
}

fn extra_chains(skeleton: &Skeleton) -> Vec<ChainReport> {
    use Bone::*;
    let extra =
        |bone| matches!(bone, Leg | Tail | Wing | WingFinger | Fin | Ear | Antenna | Hair | Cape | Skirt | Limb);
    let report = |chain: sinew_rig::Chain| ChainReport {
        role: chain.role,
        root: skeleton.joints[chain.joints[0]].name.clone(),
        joints: chain.joints.len(),
        kind: skeleton.joints[chain.joints[chain.joints.len() - 1]].kind,
    };
    chains(skeleton).into_iter().filter(|chain| extra(chain.role.bone)).map(report).collect()
}

/// What a skin job did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkinReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The method that made the weights, or `None` if they were copied.
    pub method: Option<Method>,
    /// Where a network ran, if one did.
    pub device: Option<DeviceReport>,
    /// The vertices that were weighted.
    pub vertices: usize,
    /// The skeleton's joints.
    pub joints: usize,
    /// Slots for each vertex.
    pub influences: usize,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
}

impl SkinReport {
    pub(crate) fn new(skeleton: &Skeleton, skin: &Skin, warnings: Vec<String>) -> Self {
        let (vertices, joints) = (skin.vertex_count(), skeleton.joints.len());
        Self { version: VERSION, method: None, device: None, vertices, joints, influences: skin.influences, warnings }
    }
}

/// What is wrong with a mesh and its rig.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The mesh's faults.
    pub mesh: MeshReport,
    /// The rig's faults and its bend test, if there is a rig.
    pub rig: Option<RigReport>,
    /// The measures of its ARKit shapes, if a file has any.
    pub face: Option<FaceCheck>,
    /// What was missing from the file, one line each.
    pub warnings: Vec<String>,
}

impl CheckReport {
    pub(crate) fn new(mesh: MeshReport, rig: Option<RigReport>) -> Self {
        Self { version: VERSION, mesh, rig, face: None, warnings: Vec::new() }
    }
}
