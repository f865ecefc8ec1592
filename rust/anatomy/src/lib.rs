//! Recognises a body plan and places joints from shape alone: the skeleton half of the `geometric` method.
//!
//! The mesh becomes a solid, and the solid a tree of balls. Its branches are paired into limbs, the limbs say which
//! way the body stands and what plan it has, and each plan's joints are placed along the limbs' centre lines.

mod body;
mod build;
mod cues;
mod curve;
mod digits;
mod facing;
mod figure;
mod findings;
mod interior;
mod layout;
mod limb;
mod matching;
mod measure;
mod props;
mod reading;
mod section;
mod solid;
mod space;
mod spine;
mod tree;
mod view;

use glam::Vec3;
pub use interior::{Ball, Interior};
use sinew_core::{Axis, BodyPlan, Bone, Error, Frame, Progress, Result, Role, Side, Skeleton};
use sinew_geometry::Surface;

use crate::figure::{Figure, Squared};

/// A stance that wins by lower log-odds than this is reported as a guess.
const SURE_FACING: f32 = 1.0;

/// What the user knows about a body. Whatever is left out is detected.
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    /// The body plan.
    pub plan: Option<BodyPlan>,
    /// The way up.
    pub up: Option<Axis>,
    /// The way that it faces.
    pub forward: Option<Axis>,
    /// Joints that must be at these world positions. The others are fitted around them.
    pub pins: Vec<(Role, Vec3)>,
    /// Points of the surface that are not body, such as props and cloth.
    pub ignored_points: Vec<u32>,
}

/// A shell that a hand or a forearm carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prop {
    /// Its index among the surface's shells.
    pub shell: usize,
    /// The joint that carries it.
    pub joint: usize,
}

/// A skeleton, and what was recognised on the way to it.
#[derive(Clone, Debug)]
pub struct Fit {
    /// In world space, with the hips first. Each joint has a tail and a role, and is named after the role.
    pub skeleton: Skeleton,
    /// The body plan.
    pub plan: BodyPlan,
    /// How well that plan explains the shape, from 0 to 1.
    pub confidence: f32,
    /// Which way it stands and faces.
    pub frame: Frame,
    /// Whether it mirrors from side to side.
    pub symmetric: bool,
    /// Whether it stands upright with two arms and two legs.
    pub humanoid: bool,
    /// What it carries.
    pub props: Vec<Prop>,
    /// Says that `frame` is a guess, if it is one.
    pub stance_warning: Option<String>,
    /// What the user should look at in the skeleton.
    pub warnings: Vec<String>,
    /// The solid that the skeleton was fitted in.
    pub interior: Interior,
}

/// Fits a skeleton to a surface.
pub fn fit(surface: &Surface, options: &FitOptions, progress: &Progress) -> Result<Fit> {
    validate(options)?;
    let mut ignored = vec![false; surface.points.len()];
    for &point in &options.ignored_points {
        *ignored
            .get_mut(point as usize)
            .ok_or_else(|| Error::InvalidArgument(format!("there is no point {point} to ignore")))? = true;
    }
    let body_without = |groups: &[Vec<usize>]| -> Vec<[u32; 3]> {
        let mut dropped = vec![false; surface.shells.len()];
        groups.iter().flatten().for_each(|&shell| dropped[shell] = true);
        let is_body =
            |point: &u32| !ignored[*point as usize] && !dropped[surface.shell_of_point[*point as usize] as usize];
        surface.triangles.iter().filter(|triangle| triangle.iter().all(is_body)).copied().collect()
    };
    let triangles = body_without(&[]);
    if triangles.is_empty() || !surface.bounds.size().is_normal() {
        return Err(Error::InvalidInput("there is no surface to fit a skeleton to".into()));
    }
    let whole = Squared::new(&surface.points, &triangles, progress)?;

    // A suspect is left out on trial. It is a prop if a hand is then found holding it.
    let mut suspects = props::suspects(surface, &whole.points, &whole.search, &whole.best_mirror());
    for _ in 0..2 {
        progress.check()?;
        let rest = body_without(&suspects);
        if suspects.is_empty() || rest.is_empty() {
            break;
        }
        let figure =
            Figure::new(&Squared::new(&surface.points, &rest, progress)?, &surface.points, &rest, options, progress)?;
        let holders: Vec<Option<usize>> =
            suspects.iter().map(|group| props::holder(surface, group, &figure.skeleton)).collect();
        if holders.iter().all(Option::is_some) {
            let held = suspects.iter().zip(holders.into_iter().flatten());
            let props = held.flat_map(|(group, joint)| group.iter().map(move |&shell| Prop { shell, joint })).collect();
            return Ok(conclude(figure, props, options));
        }
        suspects = suspects.into_iter().zip(holders).filter_map(|(group, holder)| holder.and(Some(group))).collect();
    }
    Ok(conclude(Figure::new(&whole, &surface.points, &triangles, options, progress)?, Vec::new(), options))
}

fn validate(options: &FitOptions) -> Result<()> {
    if let Some((up, forward)) =
        options.up.zip(options.forward).filter(|(up, forward)| up.vector().dot(forward.vector()) != 0.0)
    {
        return Err(Error::InvalidArgument(format!("up ({up}) and forward ({forward}) must be at right angles")));
    }
    match options.pins.iter().find(|(_, point)| !point.is_finite()) {
        Some((role, _)) => Err(Error::InvalidArgument(format!("the pin for {role} is not finite"))),
        None => Ok(()),
    }
}

fn conclude(figure: Figure, props: Vec<Prop>, options: &FitOptions) -> Fit {
    let Figure { mut skeleton, reading, frame, facing_margin, mirrored, interior } = figure;
    // Pins come back from the working space rounded.
    for &(role, point) in &options.pins {
        if let Some(joint) = skeleton.find(role) {
            skeleton.joints[joint].position = point;
        }
    }
    let mut warnings = Vec::new();
    let stance_warning = (facing_margin < SURE_FACING).then(|| {
        let (up, forward) = (Axis::nearest(frame.up), Axis::nearest(frame.forward));
        format!("up {up} and forward {forward} are a guess; if they are wrong, set the up and forward axes")
    });
    let (plan, found) = (reading.plan, 2 * reading.legs.len());
    let wanted = 2 * reading::leg_pairs(plan);
    if found < wanted {
        warnings.push(match plan {
            BodyPlan::Biped => {
                "no separate legs were found, so they are placed by proportion; pin them if they are wrong".into()
            }
            _ => format!("only {found} of {wanted} legs were found; add the rest as chains"),
        });
    }
    let has = |bone: Bone| skeleton.find(Role::new(bone, Side::Left)).is_some();
    let humanoid = reading.upright && has(Bone::Hand) && has(Bone::Foot);
    Fit {
        confidence: reading.findings.confidence(plan),
        skeleton,
        plan,
        frame,
        symmetric: mirrored,
        humanoid,
        props,
        stance_warning,
        warnings,
        interior,
    }
}
