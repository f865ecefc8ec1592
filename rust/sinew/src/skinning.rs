//! Weights for a skeleton that is already there.

use sinew_core::{Error, Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_geometry::Surface;
use sinew_rig::{exclude_controls, implied_frame, recognise_roles, validate_skin};
use sinew_skin::BindOptions;

use crate::{Method, SkinOptions, SkinReport, neural::Networks, space::Space};

/// Weights a mesh to a skeleton in the same space. The skeleton needs no roles and no tails.
///
/// IK targets, sockets and the like get no weight, unless [`SkinOptions::previous`] gave them some.
pub fn skin(mesh: &Mesh, skeleton: &Skeleton, options: &SkinOptions, progress: &Progress) -> Result<Skin> {
    skin_with_report(mesh, skeleton, options, progress).map(|(skin, _)| skin)
}

/// As [`skin`], and also says what was done.
pub fn skin_with_report(
    mesh: &Mesh,
    skeleton: &Skeleton,
    options: &SkinOptions,
    progress: &Progress,
) -> Result<(Skin, SkinReport)> {
    options.validate()?;
    let space = Space::around(mesh)?;
    skeleton.validate()?;
    let previous = options.previous.as_ref();
    previous.map_or(Ok(()), |skin| validate_skin(skin, mesh.positions.len(), skeleton.joints.len()))?;
    let mut warnings = Vec::new();
    let skin_method = if options.method == Method::Auto { Method::Learned } else { options.method };
    let networks = Networks::open(Method::Geometric, skin_method, &options.networks, &mut warnings)?;
    progress.report(0.0, "welding the mesh")?;
    let (mesh, edits) = (space.mesh(mesh), space.edits(&options.edits));
    let surface = Surface::try_new(&mesh, progress)?;
    let mut working = with_roles(&space.skeleton(skeleton));
    exclude_controls(&mut working, previous);
    let regions =
        edits.bind_regions((&mesh, &surface), &mut working, previous.map(|skin| (skeleton, skin)), &mut warnings)?;
    let binding = BindOptions::new(options.influences, regions);
    let frame = if options.method.is_network() { frame_of(&working, &surface, progress)? } else { Frame::CANONICAL };
    let skin = networks.bind((&surface, frame), &working, &binding, &progress.span(0.05, 1.0))?;
    progress.report(1.0, "done")?;
    let report = SkinReport::new(skeleton, &skin, warnings);
    Ok((skin, SkinReport { method: Some(networks.skin_method()), device: networks.device(), ..report }))
}

/// How a rigged body stands: as its skeleton says, or else as its mesh does.
fn frame_of(skeleton: &Skeleton, surface: &Surface, progress: &Progress) -> Result<Frame> {
    let fit = || Ok(sinew_anatomy::fit(surface, &Default::default(), &progress.span(0.0, 0.05))?.frame);
    implied_frame(skeleton).map_or_else(fit, Ok)
}

/// Copies weights from a mesh to another in the same space, such as its LOD or its clothes.
pub fn transfer(from: &Mesh, skin: &Skin, to: &Mesh, options: &SkinOptions, progress: &Progress) -> Result<Skin> {
    options.validate()?;
    if !matches!(options.method, Method::Auto | Method::Geometric) {
        return Err(Error::InvalidArgument(format!(
            "weights that are copied cannot also come from {}",
            options.method
        )));
    }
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
