//! Lighter copies of a character. meshoptimizer collapses the edges, and the rig says where that costs most.

mod corners;
mod fit;
mod gutters;
mod islands;
mod metric;
mod split;
mod wedges;

use glam::{Vec2, Vec3};
pub use metric::Feature;
use rayon::prelude::*;
use sinew_core::{Error, Mesh, Progress, Result, Skeleton, Skin};
use sinew_derived::Derived;
use sinew_morphs::Morph;
pub use split::split_head;

use self::{
    gutters::Atlas,
    islands::{Islands, Joined},
    metric::Metric,
    wedges::Wedges,
};

/// Every level starts from one mesh with this many times the largest's triangles, which saves most of the time.
const HEADROOM: usize = 3;

/// A character, checked. Each list has a row for each vertex, or is empty.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The mesh at rest.
    pub mesh: &'a Mesh,
    /// Its joints and weights.
    pub rig: Option<(&'a Skeleton, &'a Skin)>,
    /// Its shapes.
    pub morphs: &'a [Morph],
    /// Its normals.
    pub normals: &'a [Vec3],
    /// Its texture coordinates.
    pub uvs: &'a [Vec2],
    /// Its vertex colours.
    pub colours: &'a [Vec3],
    /// Its eyes and mouth.
    pub features: &'a [Feature],
}

/// One level that is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    /// The most triangles.
    pub triangles: usize,
    /// The weights that it will have, for the source's vertices.
    pub skin: Option<&'a Skin>,
}

/// One level.
#[derive(Clone, Debug)]
pub struct Simplified {
    /// The lighter mesh.
    pub copy: Derived,
    /// The mean distance of the source's surface from it, at rest.
    pub distance: f32,
    /// The share of its area that lies across a seam of the texture, which is stretched there.
    pub stretched: f32,
}

/// Makes a level for each budget. One that the mesh meets already is a plain copy.
pub fn simplify(source: &Source, budgets: &[Budget], progress: &Progress) -> Result<Vec<Simplified>> {
    progress.report(0.0, "finding seams")?;
    let metric = Metric::new(source);
    let wedges = Wedges::new(source, &metric.opened, progress)?;
    let count = source.mesh.triangles.len();
    let largest = budgets.iter().map(|budget| budget.triangles).filter(|&own| own < count).max().unwrap_or(count);
    progress.report(0.15, "simplifying")?;
    let skin = source.rig.map(|rig| rig.1);
    let (of_wedge, floor) = islands::label(&wedges);
    let thinned =
        metric.collapse(&wedges, &wedges.triangles, ((HEADROOM * largest).max(floor), skin), true, progress)?;
    progress.report(0.6, "simplifying")?;
    let islands = Islands::new(&wedges, of_wedge, &thinned);
    let atlas = Atlas::new(source.uvs, &wedges, &islands, &thinned);
    let level = |budget: &Budget| {
        if budget.triangles >= count {
            return Ok(Simplified { copy: Derived::of(source.mesh), distance: 0.0, stretched: 0.0 });
        }
        let attempt = |joined: Joined| {
            let start: Vec<[u32; 3]> = thinned.iter().map(|own| own.map(|wedge| joined.leader(wedge))).collect();
            let kept =
                metric.collapse(&wedges, &start, (budget.triangles, budget.skin), joined.is_empty(), progress)?;
            Ok::<_, Error>((joined, kept))
        };
        let (mut joined, mut kept) = attempt(islands.joined(&wedges, budget.triangles))?;
        for affordable in [budget.triangles / 4, 0] {
            if kept.len() > budget.triangles {
                (joined, kept) = attempt(islands.joined(&wedges, affordable))?;
            }
        }
        if kept.len() > budget.triangles || kept.is_empty() {
            let (wanted, needed) = (budget.triangles, kept.len().max(budget.triangles + 1));
            return Err(Error::InvalidArgument(format!(
                "a level of {wanted} triangles is too small: the mesh's parts and outlines need {needed} or more"
            )));
        }
        progress.check()?;
        let fitted = fit::fit(source, &wedges, &kept, progress)?;
        let (copy, stretched) = corners::resolve(source, &wedges, (&islands, &joined, &atlas), &kept, &fitted.moves);
        Ok(Simplified { copy, distance: fitted.distance, stretched })
    };
    let levels: Vec<Result<Simplified>> = budgets.par_iter().map(level).collect();
    progress.report(1.0, "simplifying")?;
    levels.into_iter().collect()
}
