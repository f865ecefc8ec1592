//! Jobs that only look.

use sinew_core::{Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_preview::{Image, Options, try_sheet};
use sinew_rig::{implied_frame, validate_skin};

use crate::{
    CheckReport,
    skinning::with_roles,
    space::{Space, validate_mesh},
};

/// Reports on a mesh's faults and, given a rig, on how that bends.
pub fn check(mesh: &Mesh, rig: Option<(&Skeleton, &Skin)>, progress: &Progress) -> Result<CheckReport> {
    validate_mesh(mesh)?;
    let skeleton = rig.map(|(skeleton, skin)| checked(mesh, skeleton, Some(skin))).transpose()?;
    progress.report(0.0, "checking the mesh")?;
    let faults = sinew_check::try_check_mesh(mesh, progress)?;
    progress.report(0.5, "bending the rig")?;
    let bends = skeleton
        .zip(rig)
        .map(|(skeleton, (_, skin))| {
            sinew_check::try_check_rig(mesh, &skeleton, skin, implied_frame(&skeleton).unwrap_or_default(), progress)
        })
        .transpose()?;
    progress.report(1.0, "done")?;
    Ok(CheckReport::new(faults, bends))
}

/// Draws the skeleton over the mesh, the weights in colour and some bent poses, as far as there is a rig.
///
/// Without a `frame`, the skeleton's roles give one. Failing that it is glTF's.
pub fn preview(
    mesh: &Mesh,
    rig: Option<(&Skeleton, Option<&Skin>)>,
    frame: Option<Frame>,
    options: &Options,
    progress: &Progress,
) -> Result<Image> {
    let space = Space::around(mesh)?;
    let skeleton = rig.map(|(skeleton, skin)| checked(mesh, skeleton, skin)).transpose()?;
    let skeleton = skeleton.map(|skeleton| space.skeleton(&skeleton));
    let frame = frame.or_else(|| implied_frame(skeleton.as_ref()?)).unwrap_or_default();
    progress.report(0.0, "drawing the preview")?;
    let image =
        try_sheet(&space.mesh(mesh), skeleton.as_ref().zip(rig.map(|(_, skin)| skin)), frame, options, progress)?;
    progress.report(1.0, "done")?;
    Ok(image)
}

/// The skeleton with roles, once it and the skin are known to be sound.
pub(crate) fn checked(mesh: &Mesh, skeleton: &Skeleton, skin: Option<&Skin>) -> Result<Skeleton> {
    skeleton.validate()?;
    skin.map_or(Ok(()), |skin| validate_skin(skin, mesh.positions.len(), skeleton.joints.len()))?;
    Ok(with_roles(skeleton))
}
