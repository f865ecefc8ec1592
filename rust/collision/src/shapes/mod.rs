//! Bakes what a game needs to keep a character out of itself: convex hulls that follow the skin.
//!
//! The truth's zones are gathered into pieces that are nearly convex. A piece's hull is a few of its own vertices,
//! with their own weights, so it bends as the skin does. Two hulls collide if crossings between their zones count.

mod creases;
mod drivers;
mod groups;
mod hulls;
mod pairs;
mod pieces;
mod springs;
mod trials;

use rayon::prelude::*;
use sinew_core::{Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_runtime::{Baked, Rig, Shapes};

use crate::Truth;

const STAGE: &str = "fitting shapes";

/// A character to bake.
struct Source<'a> {
    mesh: &'a Mesh,
    skeleton: &'a Skeleton,
    skin: &'a Skin,
    truth: &'a Truth,
    rig: &'a Rig,
}

/// Bakes everything but the field, for a character that stands in `frame` and whose joints have roles.
///
/// `truth` must be of the same character. What it leaves out gets no shapes, nor does what springs move.
pub fn bake(
    mesh: &Mesh,
    skeleton: &Skeleton,
    skin: &Skin,
    frame: Frame,
    truth: &Truth,
    progress: &Progress,
) -> Result<Baked> {
    progress.report(0.0, STAGE)?;
    let mut baked = Baked::new(Rig::new(skeleton, mesh, skin, frame)?);
    let source = Source { mesh, skeleton, skin, truth, rig: &baked.rig };
    let groups = groups::gather(&source);
    let corners = pieces::corners_of_zones(&source, progress)?;
    progress.report(0.2, STAGE)?;
    let pieces = pieces::divide(&source, &groups, &corners, progress)?;
    progress.report(0.5, STAGE)?;
    let poses = hulls::trial_poses(&baked.rig);
    let fit = |piece| progress.check().map(|()| hulls::fit(&source, piece, &groups, &corners, &poses));
    let hulls = pieces.par_iter().map(fit).collect::<Result<Vec<_>>>()?;
    progress.report(0.7, STAGE)?;
    let (hulls, allowances) = pairs::connect(&source, &pieces, hulls, progress)?;
    baked.capsules = groups.iter().flat_map(|group| springs::capsules(&source, group)).collect();
    baked.springs = springs::bake(&source, &baked.capsules);
    baked.drivers = drivers::bake(skeleton, &baked.rig);
    baked.shapes = Shapes { links: groups.iter().filter_map(|group| group.link).collect(), hulls, allowances };
    baked.validate()?;
    progress.report(1.0, STAGE)?;
    Ok(baked)
}
