//! The bend test as numbers.

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;
use sinew_core::{Bone, Joint, Progress, Result, Role, Side};
use sinew_geometry::Bvh;

use super::{Rig, layers::Covered};
use crate::{Fault, Finding, Place, PoseKind, TestPose, test_poses};

/// An edge is overstretched past this many times its length, plus a share of the longest side.
const STRETCH_FACTOR: f32 = 2.0;
const STRETCH_SLACK: f32 = 0.005;

/// What a [`BendMeasure`] measures. Every value is a percentage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BendTest {
    /// The least share of its area that a section of the arm keeps near a bent elbow.
    ElbowSection,
    /// The same near a bent knee.
    KneeSection,
    /// The same at the top of the thigh, in a squat.
    HipSection,
    /// The same along the forearm when the wrist turns: the candy wrapper.
    WristSection,
    /// How far raised arms move the lower ribs, as a share of the longest side.
    ChestDrag,
    /// The share of the surface that is stretched to more than twice its length.
    Stretch,
    /// The share of the surface that comes out through a shell that covers it at rest.
    Pierced,
}

impl BendTest {
    /// A caption.
    pub fn label(self) -> &'static str {
        match self {
            Self::ElbowSection => "elbow section kept",
            Self::KneeSection => "knee section kept",
            Self::HipSection => "hip section kept",
            Self::WristSection => "forearm section kept",
            Self::ChestDrag => "ribs dragged",
            Self::Stretch => "surface overstretched",
            Self::Pierced => "clothes pierced",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::ElbowSection | Self::KneeSection | Self::HipSection => {
                "Pin the joint at the middle of the limb, or add edge loops around it."
            }
            Self::WristSection => "Rig again with --twist, or use dual-quaternion skinning.",
            Self::ChestDrag => "Model the arms further from the ribs, or pin the shoulder further out.",
            Self::Stretch => "Separate the parts that are fused there, or make that region rigid with an edit.",
            Self::Pierced => "Copy the body's weights with `sinew skin --from-part`, or delete the hidden skin.",
        }
    }

    /// Whether the limit is a least value rather than a greatest.
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::ElbowSection | Self::KneeSection | Self::HipSection | Self::WristSection)
    }

    /// Set so that more than nine artists' rigs in ten pass each test.
    pub fn limit(self) -> f32 {
        match self {
            Self::ElbowSection | Self::KneeSection => 60.0,
            Self::HipSection => 65.0,
            Self::WristSection => 35.0,
            Self::ChestDrag | Self::Stretch => 2.0,
            Self::Pierced => 1.5,
        }
    }
}

/// One number of the bend test, from the side and pose where it is worst.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BendMeasure {
    /// What was measured.
    pub test: BendTest,
    /// In which pose.
    pub pose: PoseKind,
    /// In percent.
    pub value: f32,
    /// [`BendTest::limit`].
    pub limit: f32,
    /// Whether the value is within the limit.
    pub passed: bool,
    /// Where it is worst, if anywhere.
    pub place: Option<Place>,
}

impl BendMeasure {
    fn new(test: BendTest, pose: PoseKind, share: f32, place: Option<Place>) -> Self {
        let (value, limit) = (100.0 * share, test.limit());
        let passed = if test.higher_is_better() { value >= limit } else { value <= limit };
        Self { test, pose, value, limit, passed, place }
    }

    fn badness(&self) -> f32 {
        if self.test.higher_is_better() { -self.value } else { self.value }
    }

    pub(super) fn finding(&self) -> Option<Finding> {
        let Self { test, pose, value, limit, .. } = self;
        let message = format!("{}: {value:.1}% against a limit of {limit}% ({})", test.label(), pose.label());
        let finding = Finding { advice: test.advice(), ..Finding::new(Fault::BendsBadly, message) };
        (!self.passed).then(|| finding.at(self.place.clone()))
    }
}

pub(super) fn measure(rig: &Rig<'_>, progress: &Progress) -> Result<Vec<BendMeasure>> {
    let covered = rig.covered();
    let poses = test_poses(rig.skeleton, rig.frame);
    let each = poses.par_iter().map(|pose| in_pose(rig, pose, &covered, progress));
    let mut measures = each.collect::<Result<Vec<_>>>()?.concat();
    measures.sort_by(|a, b| a.test.cmp(&b.test).then(b.badness().total_cmp(&a.badness())));
    measures.dedup_by_key(|measure| measure.test);
    Ok(measures)
}

fn in_pose(rig: &Rig<'_>, pose: &TestPose, covered: &[Covered], progress: &Progress) -> Result<Vec<BendMeasure>> {
    progress.check()?;
    let posed = rig.posed(pose);
    let (share, place) = overstretched(rig, &posed);
    let mut measures = vec![BendMeasure::new(BendTest::Stretch, pose.kind, share, place)];
    if !covered.is_empty() && !matches!(pose.kind, PoseKind::Fist | PoseKind::WristTwist | PoseKind::JawOpen) {
        let bvh = Bvh::try_new(&posed, &rig.welded.surface.triangles, progress)?;
        let (share, place) = rig.pierced(covered, (&posed, &bvh), &rig.skeleton.pose(&pose.turns));
        measures.push(BendMeasure::new(BendTest::Pierced, pose.kind, share, place.map(Place::at)));
    }
    for side in Side::BOTH {
        progress.check()?;
        let limbs = Limbs { rig, posed: &posed, side };
        let found = match pose.kind {
            PoseKind::ElbowsAndKnees => vec![
                (BendTest::ElbowSection, limbs.hinge([Bone::UpperArm, Bone::LowerArm, Bone::Hand])),
                (BendTest::KneeSection, limbs.hinge([Bone::UpperLeg, Bone::LowerLeg, Bone::Foot])),
            ],
            PoseKind::Squat => vec![(BendTest::HipSection, limbs.hip())],
            PoseKind::WristTwist => vec![(BendTest::WristSection, limbs.wrist())],
            PoseKind::ArmsOverhead => vec![(BendTest::ChestDrag, limbs.chest_drag())],
            _ => Vec::new(),
        };
        measures.extend(found.into_iter().filter_map(|(test, found)| {
            found.map(|(share, joint)| BendMeasure::new(test, pose.kind, share, Some(Place::joint(joint))))
        }));
    }
    Ok(measures)
}

fn overstretched(rig: &Rig<'_>, posed: &[Vec3]) -> (f32, Option<Place>) {
    let surface = &rig.welded.surface;
    let (mut total, mut stretched, mut worst) = (0.0, 0.0, (0.0, None));
    for (triangle, &[a, b, c]) in surface.triangles.iter().enumerate() {
        let excess = |(a, b): (u32, u32)| {
            let length = |points: &[Vec3]| points[a as usize].distance(points[b as usize]);
            length(posed) - STRETCH_FACTOR * length(&surface.points) - STRETCH_SLACK * rig.size()
        };
        let excess = [(a, b), (b, c), (c, a)].map(excess).into_iter().fold(0.0, f32::max);
        let area = f64::from(surface.area(triangle));
        total += area;
        stretched += if excess > 0.0 { area } else { 0.0 };
        if excess > worst.0 {
            worst = (excess, Some(a));
        }
    }
    ((stretched / total.max(f64::MIN_POSITIVE)) as f32, worst.1.map(|point| rig.welded.place_of_point(point)))
}

/// One side's limbs in one pose. Each measure comes with the joint to blame.
struct Limbs<'a> {
    rig: &'a Rig<'a>,
    posed: &'a [Vec3],
    side: Side,
}

impl<'a> Limbs<'a> {
    fn joint(&self, bone: Bone) -> Option<&'a Joint> {
        let side = if bone == Bone::Hips { Side::Centre } else { self.side };
        self.rig.skeleton.find(Role::new(bone, side)).map(|joint| &self.rig.skeleton.joints[joint])
    }

    /// The sections kept at even steps between two shares of the way from one joint to another.
    fn sections(&self, from: &Joint, to: &Joint, [first, last]: [f32; 2]) -> Vec<f32> {
        const STEPS: usize = 8;
        let bone = to.position - from.position;
        let reach = bone.length().max(0.15 * self.rig.size());
        let centres =
            (0..=STEPS).map(|step| from.position + bone * (first + (last - first) * step as f32 / STEPS as f32));
        centres.filter_map(|centre| self.rig.section_kept(self.posed, centre, bone, reach)).collect()
    }

    fn hinge(&self, bones: [Bone; 3]) -> Option<(f32, &'a Joint)> {
        let (upper, middle, end) = (self.joint(bones[0])?, self.joint(bones[1])?, self.joint(bones[2])?);
        let sections = [upper, end].into_iter().flat_map(|towards| self.sections(middle, towards, [0.0, 0.3]));
        Some((sections.reduce(f32::min)?, middle))
    }

    fn hip(&self) -> Option<(f32, &'a Joint)> {
        let (hip, knee) = (self.joint(Bone::UpperLeg)?, self.joint(Bone::LowerLeg)?);
        Some((self.sections(hip, knee, [0.0, 0.5]).into_iter().reduce(f32::min)?, hip))
    }

    fn wrist(&self) -> Option<(f32, &'a Joint)> {
        let (elbow, wrist) = (self.joint(Bone::LowerArm)?, self.joint(Bone::Hand)?);
        let sections = [[0.2, 0.8], [0.85, 1.1]].into_iter().flat_map(|span| self.sections(elbow, wrist, span));
        Some((sections.reduce(f32::min)?, wrist))
    }

    /// The mean movement of the flank, from a third to two thirds of the way up from hips to shoulder.
    fn chest_drag(&self) -> Option<(f32, &'a Joint)> {
        let (rig, frame) = (self.rig, self.rig.frame);
        let (hips, shoulder) = (self.joint(Bone::Hips)?.position, self.joint(Bone::UpperArm)?);
        let trunk = (shoulder.position - hips).reject_from_normalized(frame.left());
        let rays = [0.35, 0.5, 0.65].into_iter().flat_map(|level| [-0.6, 0.0, 0.6].map(|ahead| (level, ahead)));
        let moved = |(level, ahead): (f32, f32)| {
            let outwards = frame.left() * self.side.sign() + frame.forward * ahead;
            let mark = rig.mark(hips + trunk * level, outwards, 0.3 * rig.size())?;
            Some(mark.on(self.posed).distance(mark.on(&rig.welded.surface.points)))
        };
        let moves: Vec<f32> = rays.filter_map(moved).collect();
        (!moves.is_empty()).then(|| (moves.iter().sum::<f32>() / moves.len() as f32 / rig.size(), shoulder))
    }
}
