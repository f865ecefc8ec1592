//! A character prepared for weighting.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Bounds, Progress, Result, Skeleton};
use sinew_geometry::{Bvh, Surface};

use crate::{
    BindOptions, bones::Bones, check_influences, extents, nearest::Nearest, proxy::Proxy, rules::Rules, seams,
};

/// Nothing is taken to be further away than this many sizes of the character, so squares stay finite.
const FARTHEST: f32 = 1e4;

/// The mesh and the bones, centred and scaled so that the mesh's longest side is 1.
pub struct Body<'a> {
    pub surface: &'a Surface,
    pub influences: usize,
    pub rules: Rules,
    /// The surface's points.
    pub points: Vec<Vec3>,
    /// For each point, the one whose weights it shares across a crack, or itself.
    pub sewn_to: Vec<u32>,
    pub proxy: Proxy,
    /// Over the proxy's triangles.
    pub bvh: Bvh,
    pub bones: Bones,
}

impl<'a> Body<'a> {
    pub fn new(surface: &'a Surface, skeleton: &Skeleton, options: &BindOptions, progress: &Progress) -> Result<Self> {
        check_influences(options.influences)?;
        skeleton.validate()?;
        let mut rules = Rules::new(surface, skeleton, &options.regions)?;
        progress.report(0.0, "preparing the surface")?;
        let to_unit = unit_space(surface.bounds);
        let points: Vec<Vec3> = surface.points.iter().map(|&point| to_unit(point)).collect();
        let (sewn_to, topology) = seams::sewn_topology(surface, &points, progress)?;
        for (point, &target) in sewn_to.iter().enumerate() {
            rules.of_point[target as usize] = rules.of_point[target as usize].max(rules.of_point[point]);
        }
        progress.report(0.5, "preparing the surface")?;
        let mut proxy = Proxy::new(&points, &topology, &rules.of_point, progress)?;
        let bvh = Bvh::try_new(&proxy.positions, &proxy.triangles, progress)?;

        progress.report(0.7, "measuring the bones")?;
        let mut bones = Bones::new(skeleton, to_unit, rules.reserved_joints(skeleton), &bvh)?;
        let nearest = Nearest::new(&bones.segments);
        let cores: Vec<Vec3> = (proxy.positions.par_iter())
            .map_init(Vec::new, |costs, &at| bones.segments[nearest.best(at, Vec3::ZERO, costs)].closest(at))
            .collect();
        proxy.face_outwards(&cores);
        extents::measure(&mut bones, &proxy, &bvh, progress)?;
        Ok(Self { surface, influences: options.influences, rules, points, sewn_to, proxy, bvh, bones })
    }
}

/// Maps a box to one around the origin whose longest side is 1.
pub fn unit_space(bounds: Bounds) -> impl Fn(Vec3) -> Vec3 + Copy {
    let (centre, size) = (bounds.centre(), bounds.size().max(f32::MIN_POSITIVE));
    move |point| ((point - centre) / size).clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST))
}
