//! Draws and lays out the views of one character.

use glam::Vec3;
use rayon::prelude::*;
use sinew_check::test_poses;
use sinew_core::{Bone, Frame, Mesh, Progress, Result, Role, Side, Skeleton, Skin};

use crate::{
    Image, Tile,
    director::{COLUMNS, Director, Paint, View},
    page, palette, weight_colours,
};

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

/// Draws a labelled sheet: the skeleton over the mesh, the weights in colour and the bend test's poses,
/// as far as there is a rig. The mesh and skeleton must be valid, and the skin must belong to them.
pub fn sheet(mesh: &Mesh, rig: Option<(&Skeleton, Option<&Skin>)>, frame: Frame, options: &Options) -> Image {
    Progress::unstoppable(|progress| try_sheet(mesh, rig, frame, options, progress))
}

/// As [`sheet`], unless it is cancelled.
pub fn try_sheet(
    mesh: &Mesh,
    rig: Option<(&Skeleton, Option<&Skin>)>,
    frame: Frame,
    options: &Options,
    progress: &Progress,
) -> Result<Image> {
    let (skeleton, skin) = (rig.map(|rig| rig.0), rig.and_then(|rig| rig.1));
    let poses = skeleton.zip(skin).map_or_else(Vec::new, |(skeleton, _)| test_poses(skeleton, frame));
    let weights = skin.map(weight_colours).unwrap_or_default();
    let tints: Vec<Vec3> = weights.iter().map(|&colour| palette::CLAY.lerp(colour, POSED_TINT)).collect();
    let size = options.tile_size.clamp(*Options::TILE_SIZES.start(), *Options::TILE_SIZES.end());
    let draw = |view: &View| {
        let (posed, arm);
        progress.check()?;
        let mut tile = Tile::new(&mesh.positions, &mesh.triangles, view.camera);
        (tile.label, tile.focus) = (&view.label, view.focus);
        if let Some((skeleton, skin)) = skeleton.zip(skin).filter(|_| view.arm_only) {
            arm = left_arm(mesh, skeleton, skin);
            tile.triangles = &arm;
        }
        match (view.paint, skeleton.zip(skin)) {
            (Paint::Bones, _) => tile.skeleton = skeleton,
            (Paint::Weights, _) => tile.colours = Some(&weights),
            (Paint::Posed(pose), Some((skeleton, skin))) => {
                posed = skin.deform(&mesh.positions, &skeleton.pose(&poses[pose].turns));
                (tile.positions, tile.colours) = (&posed[..], Some(&tints[..]));
            }
            _ => {}
        }
        progress.check().map(|()| tile.draw(size, size))
    };
    let views = Director::new(mesh, skeleton, frame).views(skin.is_some(), &poses);
    let tiles: Vec<Image> = views.par_iter().with_max_len(1).map(draw).collect::<Result<_>>()?;
    let joints = skeleton.map_or(&[][..], |skeleton| &skeleton.joints);
    let rig = if joints.is_empty() { "no rig".into() } else { format!("{} joints", joints.len()) };
    let counts = format!("{} vertices, {} triangles, {rig}", mesh.positions.len(), mesh.triangles.len());
    let classes =
        (0..palette::LEGEND.len()).filter(|&class| joints.iter().any(|joint| palette::class_of(joint) == class));
    let legend: Vec<_> = classes.map(|class| palette::LEGEND[class]).collect();
    Ok(page(&options.title, &counts, &legend, &tiles, COLUMNS))
}

/// The triangles that the left arm moves. A cape or a thigh would hide the hand.
fn left_arm(mesh: &Mesh, skeleton: &Skeleton, skin: &Skin) -> Vec<[u32; 3]> {
    let shoulder = skeleton.find(Role::new(Bone::UpperArm, Side::Left));
    let on_arm: Vec<bool> =
        (0..skeleton.joints.len()).map(|j| skeleton.lineage(j).any(|j| Some(j) == shoulder)).collect();
    let follows = |&vertex: &u32| skin.of(vertex as usize).any(|(joint, weight)| on_arm[joint] && weight > 0.1);
    mesh.triangles.iter().filter(|triangle| triangle.iter().any(follows)).copied().collect()
}
