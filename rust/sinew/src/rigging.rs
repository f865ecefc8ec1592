//! The rig jobs: fit, edit, finish and weight.

use glam::Vec3;
use sinew_core::{Axis, BodyPlan, Bone, Error, Mesh, Progress, Result, Role, Side, Skeleton, Skin};
use sinew_geometry::Surface;
use sinew_rig::{Bind, Convention, Draft, Edits, Finish, graft, implied_frame, validate_skin};
use sinew_skin::BindOptions;

use crate::{
    Report, RigOptions,
    method::{self, Verdict},
    neural::Networks,
    skinning::with_roles,
    space::{Space, require_inside, require_volume},
};

/// The share of a job's progress that finding the skeleton takes.
const FITTING: f32 = 0.55;

/// A skeleton and its weights, in the mesh's space and vertex order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// The joints.
    pub skeleton: Skeleton,
    /// A row for each vertex.
    pub skin: Skin,
    /// What was found.
    pub report: Report,
}

/// Finds a skeleton for a mesh, and weights the mesh to it.
pub fn rig(mesh: &Mesh, options: &RigOptions, progress: &Progress) -> Result<Rig> {
    options.validate()?;
    let space = Space::around(mesh)?;
    let working = space.mesh(mesh);
    let job = Job::new(&working, space, options, progress)?;
    let (draft, skin, verdict) = job.run(progress)?;
    let skeleton = space.restore(draft.skeleton.clone());
    let mut report = Report::new(mesh, (&skeleton, &skin), draft, verdict, &job.networks);
    report.names = options.skeleton.is_none().then_some(options.names);
    progress.report(1.0, "done")?;
    Ok(Rig { skeleton, skin, report })
}

/// Adds the chains that a rig lacks: a tail, wings, ears, fingers, hair, a skirt, a cape, a jaw or eyes.
///
/// The given joints come first in the result, unchanged but for the roles recognised in them. Their weights
/// are kept except where a new chain takes over. New joints follow the convention that the old names do.
pub fn extend_rig(
    mesh: &Mesh,
    skeleton: &Skeleton,
    skin: &Skin,
    options: &RigOptions,
    progress: &Progress,
) -> Result<Rig> {
    options.validate()?;
    let space = Space::around(mesh)?;
    skeleton.validate()?;
    validate_skin(skin, mesh.positions.len(), skeleton.joints.len())?;
    let refuse = |cause: String| Err(Error::InvalidArgument(cause));
    if options.skeleton.is_some() || options.twist {
        return refuse("a rig that is kept cannot also take --skeleton or --twist: use --replace".into());
    }
    if let Some(most) = options.max_bones.filter(|&most| most < skeleton.joints.len()) {
        return refuse(format!(
            "the kept rig has {} joints, so a budget of {most} cannot be met",
            skeleton.joints.len()
        ));
    }
    let (mut kept, working) = (with_roles(skeleton), space.mesh(mesh));
    let (old, fresh_options) = (space.skeleton(&kept), options_beside(&kept, options));
    let job = Job::new(&working, space, &fresh_options, progress)?;
    let (mut draft, fresh_skin, verdict) = job.run(&progress.span(0.0, 0.95))?;
    let (mut grown, mut new_skin) = graft(&working, (&old, skin), (&draft, &fresh_skin), &job.edits, options.max_bones);
    let edits = space.edits(&options.edits);
    let regions = edits.bind_regions((&working, &job.surface), &mut grown, Some((&old, skin)), &mut draft.warnings)?;
    sinew_rig::overwrite(&mut new_skin, &regions);
    kept.joints.extend(space.restore(grown).joints.drain(skeleton.joints.len()..));
    if kept.joints.len() == skeleton.joints.len() {
        draft.warnings.push("found no chain to add: the rig is as it was".into());
    }
    let report = Report::new(mesh, (&kept, &new_skin), draft, verdict, &job.networks);
    progress.report(1.0, "done")?;
    Ok(Rig { skeleton: kept, skin: new_skin, report })
}

/// Options for a fresh rig that agrees with a kept one about left, right and names.
fn options_beside(kept: &Skeleton, options: &RigOptions) -> RigOptions {
    let mut fresh = RigOptions { max_bones: None, previous: None, ..options.clone() };
    fresh.plan = options.plan.or(sinew_check::is_humanoid(kept).then_some(BodyPlan::Biped));
    fresh.names = Convention::of(kept).unwrap_or(options.names);
    // Regions name the kept rig's joints, so they are applied after the graft.
    for region in &mut fresh.edits.regions {
        if matches!(region.bind, Bind::Rigid(_) | Bind::Locked | Bind::Weights(_)) {
            region.bind = Bind::Cloth;
        }
    }
    for chain in &mut fresh.edits.chains {
        let roles = chain.parent.find(kept).into_iter().flat_map(|joint| kept.lineage(joint));
        if let Some(role) = roles.filter_map(|joint| kept.joints[joint].role).find(|role| role.link == 0) {
            chain.parent = role.into();
        }
    }
    let stands = [Bone::UpperLeg, Bone::Leg].into_iter().any(|bone| kept.find(Role::new(bone, Side::Left)).is_some());
    if let (true, None, None, Some(frame)) = (stands, options.up, options.forward, implied_frame(kept)) {
        (fresh.up, fresh.forward) = (Some(Axis::nearest(frame.up)), Some(Axis::nearest(frame.forward)));
    }
    fresh
}

/// A rig job's input, in working space.
struct Job<'a> {
    mesh: &'a Mesh,
    surface: Surface,
    options: RigOptions,
    edits: Edits,
    origin: Vec3,
    networks: Networks,
    warnings: Vec<String>,
}

impl<'a> Job<'a> {
    fn new(mesh: &'a Mesh, space: Space, options: &RigOptions, progress: &Progress) -> Result<Self> {
        progress.report(0.0, "welding the mesh")?;
        require_volume(mesh, progress)?;
        let (mut options, mut warnings) = (options.clone(), Vec::new());
        let networks = Networks::open(options.method, options.skin_method, &options.networks, &mut warnings)?;
        options.prefix = options.prefix.map(|prefix| space.skeleton(&prefix));
        options.prefix.iter().try_for_each(|prefix| require_inside(prefix, mesh))?;
        if let Some((skeleton, skin)) = &mut options.previous {
            validate_skin(skin, mesh.positions.len(), skeleton.joints.len())?;
            *skeleton = with_roles(skeleton);
        }
        options.skeleton = options.skeleton.as_ref().map(with_roles);
        if options.skeleton.as_ref().is_some_and(sinew_check::is_humanoid) {
            options.plan = options.plan.or(Some(BodyPlan::Biped));
        }
        let (edits, origin) = (space.edits(&options.edits), space.point(Vec3::ZERO));
        Ok(Self { mesh, surface: Surface::try_new(mesh, progress)?, options, edits, origin, networks, warnings })
    }

    fn run(&self, progress: &Progress) -> Result<(Draft, Skin, Verdict)> {
        let (input, options) = ((self.mesh, &self.surface), &self.options);
        let (mut draft, verdict, edits) = self.fit(&progress.span(0.05, FITTING))?;
        draft.warnings.extend(self.warnings.iter().cloned());
        progress.report(FITTING, "naming joints")?;
        draft.edit(&edits, self.mesh, &self.surface)?;
        let fitted = draft.skeleton.clone();
        self.finish(&mut draft, &edits)?;
        edits.check_pins(&fitted, &draft.skeleton)?;
        draft.skeleton.validate()?;

        let previous = options.previous.as_ref().map(|(skeleton, skin)| (skeleton, skin));
        let mut regions = std::mem::take(&mut draft.regions);
        regions.extend(edits.bind_regions(input, &mut draft.skeleton, previous, &mut draft.warnings)?);
        let (binding, progress) = (BindOptions::new(options.influences, regions), progress.span(FITTING, 1.0));
        let skin =
            draft.bind(|skeleton| self.networks.bind((&self.surface, draft.frame), skeleton, &binding, &progress))?;
        Ok((draft, skin, verdict))
    }

    /// Also gives the edits as they apply to the draft. Names and mirror images in them only mean something once there
    /// is a skeleton, so one is then fitted without them first.
    fn fit(&self, progress: &Progress) -> Result<(Draft, Verdict, Edits)> {
        let fit = |edits, span| method::fit((self.mesh, &self.surface), (&self.options, &self.networks), edits, &span);
        // A network takes no pins, so it would only find the same again.
        let fits_twice = self.edits.need_first_fit() && !self.networks.finds_skeleton();
        let first = fit(&self.edits, progress.span(0.0, if fits_twice { 0.5 } else { 1.0 }))?;
        let mut edits = self.edits.clone();
        if edits.need_first_fit() {
            let mut finished = first.0.clone();
            self.finish(&mut finished, &Edits::default())?;
            edits = edits.resolved(&first.0, &finished.skeleton)?;
        }
        let (draft, verdict) = if fits_twice { fit(&edits, progress.span(0.5, 1.0))? } else { first };
        Ok((draft, verdict, edits))
    }

    fn finish(&self, draft: &mut Draft, edits: &Edits) -> Result<()> {
        let RigOptions { names: convention, twist, max_bones, ref reserved_names, .. } = self.options;
        let finish = Finish { convention, twist, max_bones, reserved_names, edits, origin: self.origin };
        match &self.options.skeleton {
            Some(studio) => draft.fit_studio(studio, &finish),
            None => draft.finish(&finish),
        }
    }
}
