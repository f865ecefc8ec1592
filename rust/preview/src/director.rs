//! Chooses the views of one character.

use glam::Vec3;
use sinew_check::{PoseKind, TestPose, is_humanoid, palm_normal};
use sinew_core::{Bone, Bounds, Frame, Mesh, Role, Side, Skeleton};

use crate::Camera;

pub(crate) const COLUMNS: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Paint {
    Clay,
    Bones,
    Weights,
    /// An index into the test poses.
    Posed(usize),
}

pub(crate) struct View {
    pub label: String,
    pub paint: Paint,
    pub camera: Camera,
    pub focus: Option<(Vec3, f32)>,
    pub arm_only: bool,
}

impl View {
    fn new(label: impl Into<String>, paint: Paint, camera: Camera) -> Self {
        Self { label: label.into(), paint, camera, focus: None, arm_only: false }
    }
}

/// Knows from where a body is best seen.
pub(crate) struct Director<'a> {
    skeleton: Option<&'a Skeleton>,
    frame: Frame,
    /// Whether the body shows more from the front than from above.
    upright: bool,
    size: f32,
}

impl<'a> Director<'a> {
    pub fn new(mesh: &Mesh, skeleton: Option<&'a Skeleton>, frame: Frame) -> Self {
        let to_canonical = frame.to_world().transpose();
        let extent = Bounds::of(mesh.positions.iter().map(|&point| to_canonical * point)).extent();
        Self { skeleton, frame, upright: extent.y > extent.z && extent.x * 1.5 > extent.z, size: extent.max_element() }
    }

    /// Whole rows of views, the most telling first.
    pub fn views(&self, skinned: bool, poses: &[TestPose]) -> Vec<View> {
        let orbit = |yaw, pitch| Camera::orbit(self.frame, yaw, pitch);
        let (subject, paint) = if self.skeleton.is_some() { ("skeleton", Paint::Bones) } else { ("mesh", Paint::Clay) };
        let plain = |name: &str, camera| View::new(format!("{subject}, {name}"), paint, camera);
        let (front, top) = (plain("front", Camera::front(self.frame)), plain("top", Camera::top(self.frame)));
        let (main, third) = if self.upright { (front, top) } else { (top, front) };
        let mut views = vec![main, plain("side", Camera::side(self.frame))];
        let mut spares = vec![third, plain("three-quarter", orbit(40.0, 20.0))];
        let hand = self.hand();
        if skinned {
            let (near, far) = if self.upright { ((20.0, 8.0), (200.0, 8.0)) } else { ((55.0, 25.0), (-120.0, -25.0)) };
            views.push(View::new("weights", Paint::Weights, orbit(near.0, near.1)));
            views.push(View::new("weights, far side", Paint::Weights, orbit(far.0, far.1)));
            views.extend(poses.iter().enumerate().map(|(index, pose)| self.posed(index, pose.kind)));
            spares.push(View::new("weights, top", Paint::Weights, Camera::top(self.frame)));
            if let Some(CloseUp { back, focus, .. }) = hand {
                spares.insert(0, View { focus, arm_only: true, ..View::new("hand weights", Paint::Weights, back) });
            }
        }
        if let Some(CloseUp { back, focus, .. }) = hand {
            views.push(View { focus, arm_only: true, ..View::new("hand", Paint::Bones, back) });
        }
        let missing = views.len().next_multiple_of(COLUMNS) - views.len();
        views.extend(spares.into_iter().take(missing));
        views
    }

    fn posed(&self, index: usize, kind: PoseKind) -> View {
        let humanoid = self.skeleton.is_some_and(is_humanoid);
        let (yaw, pitch) = match kind {
            PoseKind::ArmsOverhead => (12.0, 5.0),
            PoseKind::SideBend if self.upright => (10.0, 10.0),
            PoseKind::SideBend => (70.0, 65.0),
            PoseKind::WingsUp | PoseKind::WingsDown => (25.0, 18.0),
            PoseKind::Sway if humanoid => (130.0, 10.0),
            PoseKind::CounterSway => (-35.0, 30.0),
            PoseKind::Stride | PoseKind::Arch | PoseKind::Squat => (65.0, 12.0),
            _ => (52.0, 12.0),
        };
        let view = View::new(kind.label(), Paint::Posed(index), Camera::orbit(self.frame, yaw, pitch));
        let close_up = match kind {
            PoseKind::Fist => self.hand().map(|hand| (hand.oblique, hand.focus)),
            PoseKind::WristTwist => self.forearm().map(|arm| (arm.oblique, arm.focus)),
            PoseKind::JawOpen => self.jaw().map(|focus| (view.camera, Some(focus))),
            _ => None,
        };
        let (camera, focus) = close_up.unwrap_or((view.camera, None));
        let arm_only = focus.is_some() && kind != PoseKind::JawOpen;
        View { camera, focus, arm_only, ..view }
    }

    fn hand(&self) -> Option<CloseUp> {
        let skeleton = self.skeleton?;
        let hand = skeleton.find(Role::new(Bone::Hand, Side::Left))?;
        skeleton.find(Role::new(Bone::Index, Side::Left))?;
        let digits = (hand..skeleton.joints.len()).filter(|&joint| skeleton.lineage(joint).any(|above| above == hand));
        let ends = digits.flat_map(|joint| [Some(skeleton.joints[joint].position), skeleton.joints[joint].tail]);
        let bounds = Bounds::of(ends.flatten());
        self.close_up(skeleton.joints[hand].position, bounds.centre(), bounds.extent().length() * 0.7)
    }

    fn forearm(&self) -> Option<CloseUp> {
        let at = |bone| self.skeleton.and_then(|s| Some(s.joints[s.find(Role::new(bone, Side::Left))?].position));
        let (elbow, wrist) = (at(Bone::LowerArm)?, at(Bone::Hand)?);
        self.close_up(elbow, elbow.lerp(wrist, 0.85), (elbow.distance(wrist) * 1.05).max(self.size * 0.12))
    }

    fn close_up(&self, from: Vec3, centre: Vec3, radius: f32) -> Option<CloseUp> {
        let palm = palm_normal(self.skeleton?, self.frame, Side::Left)?;
        let thumb_side = palm.cross(centre - from).normalize_or_zero();
        Some(CloseUp {
            back: Camera::looking_from(-palm, -thumb_side),
            oblique: Camera::looking_from(thumb_side - palm * 0.35, -palm),
            focus: Some((centre, radius)),
        })
    }

    fn jaw(&self) -> Option<(Vec3, f32)> {
        let jaw = &self.skeleton?.joints[self.skeleton?.find(Role::centre(Bone::Jaw))?];
        let chin = jaw.tail.unwrap_or(jaw.position);
        Some((jaw.position.midpoint(chin), (jaw.position.distance(chin) * 1.5).max(self.size * 0.12)))
    }
}

/// Two views of the left hand or forearm.
#[derive(Clone, Copy)]
struct CloseUp {
    back: Camera,
    oblique: Camera,
    focus: Option<(Vec3, f32)>,
}
