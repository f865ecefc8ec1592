//! The ways to find a skeleton. Whatever one finds goes through the same finishing.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sinew_anatomy::FitOptions;
use sinew_attachments::AttachOptions;
use sinew_core::{Binding, BodyPlan, Error, Mesh, Progress, Region, Result};
use sinew_geometry::Surface;
use sinew_rig::{Draft, Edits};

use crate::RigOptions;

/// How the skeleton is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Whichever measures best in this release.
    #[default]
    Auto,
    /// From the volume, its symmetry and the body plan. It needs no trained weights.
    Geometric,
}

impl Method {
    /// Every method, in declaration order.
    pub const ALL: [Self; 2] = [Self::Auto, Self::Geometric];

    /// Its name on the command line and in reports.
    pub fn name(self) -> &'static str {
        ["auto", "geometric"][self as usize]
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::InvalidArgument(format!("{text:?} is not a method: use one of {names}"))
        })
    }
}

/// What a method made of the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    pub method: Method,
    pub plan: BodyPlan,
    pub confidence: f32,
    pub symmetric: bool,
}

/// Finds a skeleton with roles, around the pins and without the ignored regions of `edits`.
pub(crate) fn fit(
    (mesh, surface): (&Mesh, &Surface),
    options: &RigOptions,
    edits: &Edits,
    progress: &Progress,
) -> Result<(Draft, Verdict)> {
    let (pins, ignored_points) = (edits.role_pins(), edits.ignored_points(mesh, surface));
    let known = FitOptions { plan: options.plan, up: options.up, forward: options.forward, pins, ignored_points };
    let fit = sinew_anatomy::fit(surface, &known, &progress.span(0.0, 0.75))?;
    let verdict =
        Verdict { method: Method::Geometric, plan: fit.plan, confidence: fit.confidence, symmetric: fit.symmetric };
    let mut draft = Draft::new(fit.skeleton, fit.frame, surface.bounds, fit.humanoid);
    draft.warnings = fit.warnings;
    draft.regions.extend(fit.props.iter().map(|prop| Region {
        vertices: surface.vertices_where(|point| surface.shell_of_point[point] as usize == prop.shell),
        binding: Binding::Rigid(prop.joint),
    }));
    attach(&mut draft, (mesh, surface), options, edits, &progress.span(0.75, 1.0))?;
    Ok((draft, verdict))
}

/// Adds joints for the hair, cloth and face parts that are found, and for those that the user has marked.
fn attach(
    draft: &mut Draft,
    (mesh, surface): (&Mesh, &Surface),
    options: &RigOptions,
    edits: &Edits,
    progress: &Progress,
) -> Result<()> {
    let Draft { skeleton, regions, frame, .. } = draft;
    if options.attachments {
        let mut wanted = AttachOptions::default();
        let props = regions.iter().flat_map(|region| &region.vertices);
        wanted.excluded_points = edits.selected_points(mesh, surface);
        wanted.excluded_points.extend(props.map(|&vertex| surface.point_of_vertex[vertex as usize]));
        regions.extend(sinew_attachments::attach(surface, skeleton, *frame, &wanted, progress)?);
    }
    for (bone, points) in edits.swinging_points(mesh, surface) {
        progress.check()?;
        regions.push(sinew_attachments::add_spring_chains(surface, skeleton, *frame, &points, Some(bone))?);
    }
    Ok(())
}
