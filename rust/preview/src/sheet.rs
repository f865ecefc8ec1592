//! Chooses and lays out the views of one character.

use glam::{Vec2, Vec3};
use noto_sans_mono_bitmap::RasterHeight;
use rayon::prelude::*;
use sinew_check::{PoseKind, TestPose, is_humanoid, palm_normal, test_poses};
use sinew_core::{Bone, Bounds, Frame, Mesh, Role, Side, Skeleton, Skin};

use crate::{Camera, Image, Tile, image::letter_width, palette, weight_colours};

const COLUMNS: usize = 4;
const HEADER: usize = 60;
/// How much of the weights' colour shows in a posed view. More would hide the creases.
const POSED_TINT: f32 = 0.3;

/// How a sheet is drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The heading, such as the file's name.
    pub title: String,
    /// The side of each view in pixels. Values outside [`Self::TILE_SIZES`] are clamped.
    pub tile_size: usize,
}

impl Options {
    /// The sizes that a view may have.
    pub const TILE_SIZES: std::ops::RangeInclusive<usize> = 128..=2048;
}

impl Default for Options {
    fn default() -> Self {
        Self { title: String::new(), tile_size: 400 }
    }
}

#[derive(Clone, Copy)]
enum Paint {
    Clay,
    Bones,
    Weights,
    /// An index into the test poses.
    Posed(usize),
}

struct View {
    label: String,
    paint: Paint,
    camera: Camera,
    focus: Option<(Vec3, f32)>,
}

impl View {
    fn new(label: impl Into<String>, paint: Paint, camera: Camera) -> Self {
        Self { label: label.into(), paint, camera, focus: None }
    }
}

/// Draws a labelled sheet: the skeleton over the mesh, the weights in colour and the bend test's poses,
/// as far as there is a rig. The mesh and skeleton must be valid, and the skin must belong to them.
pub fn sheet(mesh: &Mesh, rig: Option<(&Skeleton, Option<&Skin>)>, frame: Frame, options: &Options) -> Image {
    let (skeleton, skin) = (rig.map(|rig| rig.0), rig.and_then(|rig| rig.1));
    let poses = skeleton.zip(skin).map_or_else(Vec::new, |(skeleton, _)| test_poses(skeleton, frame));
    let weights = skin.map(weight_colours).unwrap_or_default();
    let tints: Vec<Vec3> = weights.iter().map(|&colour| palette::CLAY.lerp(colour, POSED_TINT)).collect();
    let size = options.tile_size.clamp(*Options::TILE_SIZES.start(), *Options::TILE_SIZES.end());
    let draw = |view: &View| {
        let posed;
        let mut tile = Tile::new(&mesh.positions, &mesh.triangles, view.camera);
        (tile.label, tile.focus) = (&view.label, view.focus);
        match (view.paint, skeleton.zip(skin)) {
            (Paint::Bones, _) => tile.skeleton = skeleton,
            (Paint::Weights, _) => tile.colours = Some(&weights),
            (Paint::Posed(pose), Some((skeleton, skin))) => {
                posed = skin.deform(&mesh.positions, &skeleton.pose(&poses[pose].turns));
                (tile.positions, tile.colours) = (&posed[..], Some(&tints[..]));
            }
            _ => {}
        }
        tile.draw(size, size)
    };
    let views = Director::new(mesh, skeleton, frame).views(skin.is_some(), &poses);
    let tiles: Vec<Image> = views.par_iter().with_max_len(1).map(draw).collect();
    let mut page = Image::grid_below(HEADER, &tiles, COLUMNS);
    write_header(&mut page, &options.title, mesh, skeleton);
    page
}

/// Knows from where a body is best seen.
struct Director<'a> {
    skeleton: Option<&'a Skeleton>,
    frame: Frame,
    /// Whether the body shows more from the front than from above.
    upright: bool,
    size: f32,
}

impl<'a> Director<'a> {
    fn new(mesh: &Mesh, skeleton: Option<&'a Skeleton>, frame: Frame) -> Self {
        let to_canonical = frame.to_world().transpose();
        let extent = Bounds::of(mesh.positions.iter().map(|&point| to_canonical * point)).extent();
        Self { skeleton, frame, upright: extent.y > extent.z && extent.x * 1.5 > extent.z, size: extent.max_element() }
    }

    /// Whole rows of views, the most telling first.
    fn views(&self, skinned: bool, poses: &[TestPose]) -> Vec<View> {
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
                spares.insert(0, View { focus, ..View::new("hand weights", Paint::Weights, back) });
            }
        }
        if let Some(CloseUp { back, focus, .. }) = hand {
            views.push(View { focus, ..View::new("hand", Paint::Bones, back) });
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
        View { camera, focus, ..view }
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

fn write_header(page: &mut Image, title: &str, mesh: &Mesh, skeleton: Option<&Skeleton>) {
    let small = RasterHeight::Size16;
    page.write(12, 9, if title.is_empty() { "Sinew" } else { title }, RasterHeight::Size24, palette::TEXT);
    let joints = skeleton.map_or(&[][..], |skeleton| &skeleton.joints);
    let rig = if joints.is_empty() { "no rig".into() } else { format!("{} joints", joints.len()) };
    let counts = format!("{} vertices, {} triangles, {rig}", mesh.positions.len(), mesh.triangles.len());
    page.write(12, 38, &counts, small, palette::FAINT_TEXT);
    let mut left = 12 + (counts.len() + 4) * letter_width(small);
    for (class, (name, colour)) in palette::LEGEND.into_iter().enumerate() {
        if joints.iter().any(|joint| palette::class_of(joint) == class) {
            page.dot(Vec2::new(left as f32, 46.0), 4.5, colour);
            page.write(left + 10, 38, name, small, palette::FAINT_TEXT);
            left += (name.len() + 4) * letter_width(small);
        }
    }
}
