//! Weights for a skeleton that is already there.

use sinew_core::{Mesh, Progress, Result, Skeleton, Skin};
use sinew_geometry::Surface;
use sinew_rig::{exclude_controls, recognise_roles, validate_skin};
use sinew_skin::BindOptions;

use crate::{SkinOptions, space::Space};

/// Weights a mesh to a skeleton in the same space. The skeleton needs no roles and no tails.
///
/// IK targets, sockets and the like get no weight, unless [`SkinOptions::previous`] gave them some.
pub fn skin(mesh: &Mesh, skeleton: &Skeleton, options: &SkinOptions, progress: &Progress) -> Result<Skin> {
    solve(mesh, skeleton, options, &mut Vec::new(), progress)
}

pub(crate) fn solve(
    mesh: &Mesh,
    skeleton: &Skeleton,
    options: &SkinOptions,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Skin> {
    options.validate()?;
    let space = Space::around(mesh)?;
    skeleton.validate()?;
    let previous = options.previous.as_ref();
    previous.map_or(Ok(()), |skin| validate_skin(skin, mesh.positions.len(), skeleton.joints.len()))?;
    progress.report(0.0, "welding the mesh")?;
    let (mesh, edits) = (space.mesh(mesh), space.edits(&options.edits));
    let surface = Surface::new(&mesh);
    let mut working = with_roles(&space.skeleton(skeleton));
    exclude_controls(&mut working, previous);
    let regions =
        edits.bind_regions((&mesh, &surface), &mut working, previous.map(|skin| (skeleton, skin)), warnings)?;
    let binding = BindOptions::new(options.influences, regions);
    let skin = sinew_skin::bind(&surface, &working, &binding, &progress.span(0.05, 1.0))?;
    progress.report(1.0, "done")?;
    Ok(skin)
}

/// Copies weights from a mesh to another in the same space, such as its LOD or its clothes.
pub fn transfer(from: &Mesh, skin: &Skin, to: &Mesh, options: &SkinOptions, progress: &Progress) -> Result<Skin> {
    options.validate()?;
    let space = Space::around(from)?;
    Space::around(to)?;
    validate_skin(skin, from.positions.len(), Skeleton::MAX_JOINTS)?;
    let copied = sinew_skin::transfer(&space.mesh(from), skin, &space.mesh(to), options.influences, progress)?;
    progress.report(1.0, "done")?;
    Ok(copied)
}

pub(crate) fn with_roles(skeleton: &Skeleton) -> Skeleton {
    let mut skeleton = skeleton.clone();
    recognise_roles(&mut skeleton);
    skeleton
}
