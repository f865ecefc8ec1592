//! The job that makes levels of detail.

mod features;
mod options;

pub use options::{LodLevel, LodOptions};
use serde::Serialize;
use sinew_core::{Error, Progress, Result, Skeleton, Skin};
use sinew_derived::Derived;
use sinew_lod::{Budget, Source};
use sinew_rig::remap_skin;

use crate::{FaceOptions, Model, Remeshed, face::known_of, report::VERSION, skinning::with_roles};

/// A three-sided tube around each joint's bone takes this many triangles.
const TRIANGLES_FOR_A_JOINT: usize = 6;
/// The user is told when more than this share of a level's texture is stretched.
const NOTABLE_STRETCH: f32 = 0.05;

/// A character's levels of detail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lods {
    /// The full mesh with its head apart, if that was asked for.
    pub split: Option<Remeshed>,
    /// One for each of the options' levels.
    pub levels: Vec<Remeshed>,
    /// What was made.
    pub report: LodReport,
}

/// What a job that makes levels of detail did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LodReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The full mesh's triangles.
    pub triangles: usize,
    /// The levels after it.
    pub levels: Vec<LevelReport>,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
}

/// One level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// The file that holds it, if it was written.
    pub file: Option<String>,
    /// Its triangles.
    pub triangles: usize,
    /// Its vertices.
    pub vertices: usize,
    /// The joints that move it.
    pub joints: usize,
    /// Slots for each vertex.
    pub influences: usize,
    /// The mean distance of the full mesh from it at rest, in percent of the longest side.
    pub distance: f32,
    /// The share of its area whose texture is stretched over a seam that it could not afford.
    pub stretched: f32,
}

/// Makes lighter copies of a character, with its weights and shapes. It needs no rig, but is steered by one.
pub fn lods(model: &Model, options: &LodOptions, progress: &Progress) -> Result<Lods> {
    options.validate()?;
    let space = model.checked()?;
    let (mesh, morphs) = (space.mesh(model.mesh), space.morphs(model.morphs));
    let skeleton = model.skeleton.map(|own| with_roles(&space.skeleton(own)));
    let rig = skeleton.as_ref().zip(model.skin);
    let weigh = |level: &LodLevel| rig.map(|rig| weights(level, rig, mesh.triangles.len())).transpose();
    let skins: Vec<Option<Skin>> = options.levels.iter().map(weigh).collect::<Result<_>>()?;
    let has_head = rig.is_some_and(|rig| rig.0.find(sinew_core::Role::centre(sinew_core::Bone::Head)).is_some());
    if options.split_head && !has_head && morphs.is_empty() {
        return Err(Error::InvalidInput("it has no head joint and no shapes, so its head cannot be split off".into()));
    }
    let known = known_of(&model.head(), (&mesh, space), &FaceOptions::default())?;
    let features = features::find(&mesh, &morphs, &known, &progress.span(0.0, 0.1))?;
    let Model { normals, uvs, colours, .. } = *model;
    let source = Source { mesh: &mesh, rig, morphs: &morphs, normals, uvs, colours, features: &features };
    let budgets = options
        .levels
        .iter()
        .zip(&skins)
        .map(|(level, skin)| Budget { triangles: level.triangles, skin: skin.as_ref() });
    let made = sinew_lod::simplify(&source, &budgets.collect::<Vec<_>>(), &progress.span(0.1, 0.9))?;

    let finish = |copy: Derived, skin: Option<&Skin>| {
        let copy = if options.split_head { sinew_lod::split_head(model.mesh, rig, model.morphs, &copy) } else { copy };
        progress.check().map(|()| Remeshed::new(model, copy, skin))
    };
    let mut report =
        LodReport { version: VERSION, triangles: mesh.triangles.len(), levels: Vec::new(), warnings: Vec::new() };
    let mut levels = Vec::new();
    for ((made, skin), number) in made.into_iter().zip(&skins).zip(1..) {
        let level = finish(space.restore_copy(made.copy), skin.as_ref())?;
        report.levels.push(LevelReport {
            file: None,
            triangles: level.copy.mesh.triangles.len(),
            vertices: level.copy.vertices.len(),
            joints: level.skin.as_ref().map_or(0, weighted_count),
            influences: level.skin.as_ref().map_or(0, |skin| skin.influences),
            distance: 100.0 * made.distance / mesh.bounds().size(),
            stretched: made.stretched,
        });
        if options.levels[number - 1].triangles >= report.triangles {
            report
                .warnings
                .push(format!("level {number} is the full mesh, which has only {} triangles", report.triangles));
        } else if made.stretched > NOTABLE_STRETCH {
            let share = 100.0 * made.stretched;
            report.warnings.push(format!("level {number} has too few triangles for every seam of the texture, which is stretched on {share:.0}% of it"));
        }
        levels.push(level);
    }
    let split = options.split_head.then(|| finish(Derived::of(model.mesh), model.skin)).transpose()?;
    progress.report(1.0, "done")?;
    Ok(Lods { split, levels, report })
}

fn weighted_count(skin: &Skin) -> usize {
    skin.weighted_joints(Skeleton::MAX_JOINTS).into_iter().filter(|&is_weighted| is_weighted).count()
}

/// A level's weights on the full mesh, unless it has too few triangles to show its joints.
fn weights(level: &LodLevel, (skeleton, skin): (&Skeleton, &Skin), triangles: usize) -> Result<Skin> {
    let influences = level.influences.unwrap_or(skin.influences).min(skin.influences);
    let skin = remap_skin(skin, &level.heirs(skeleton), influences);
    let joints = weighted_count(&skin);
    if level.triangles < (TRIANGLES_FOR_A_JOINT * joints).min(triangles) {
        return Err(Error::InvalidArgument(format!(
            "a level of {} triangles is too small for the skeleton: its {joints} joints need {} or more, unless the level drops some",
            level.triangles,
            TRIANGLES_FOR_A_JOINT * joints
        )));
    }
    Ok(skin)
}
