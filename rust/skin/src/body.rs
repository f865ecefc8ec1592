//! A character prepared for weighting.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Error, Progress, Result, Skeleton};
use sinew_geometry::{Bvh, Surface};

use crate::{
    BindOptions, bones::Bones, check_influences, extents, nearest::Nearest, proxy::Proxy, rules::Rules, seams,
    topology::Topology,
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
    pub fn new(
        surface: &'a Surface,
        skeleton: &Skeleton,
        options: &BindOptions,
        progress: &Progress,
    ) -> Result<Self> {
        check_influences(options.influences)?;
        skeleton.validate()?;
        let mut rules = Rules::new(surface, skeleton, &options.regions)?;
        progress.report(0.0, "preparing the surface")?;
        let (centre, size) = (surface.bounds.centre(), surface.bounds.size().max(f32::MIN_POSITIVE));
        let to_unit = |point: Vec3| ((point - centre) / size).clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
        let points: Vec<Vec3> = surface.points.iter().map(|&point| to_unit(point)).collect();

        let mut topology = Topology::new(surface.triangles.clone());
        progress.check()?;
        let sewn_to = seams::sew(&points, &surface.shell_of_point, &topology.borders);
        if sewn_to.iter().zip(0..).any(|(&target, point)| target != point) {
            for (point, &target) in sewn_to.iter().enumerate() {
                rules.of_point[target as usize] = rules.of_point[target as usize].max(rules.of_point[point]);
            }
            topology =
                Topology::new(topology.triangles.iter().map(|t| t.map(|point| sewn_to[point as usize])).collect());
        }
        if topology.triangles.is_empty() {
            return Err(Error::InvalidInput("every triangle of the mesh is collapsed".into()));
        }
        progress.report(0.5, "preparing the surface")?;
        let mut proxy = Proxy::new(&points, &topology, &rules.of_point);
        let bvh = Bvh::new(&proxy.positions, &proxy.triangles);

        progress.report(0.7, "measuring the bones")?;
        let mut bones = Bones::new(skeleton, to_unit, rules.reserved_joints(skeleton), &bvh)?;
        let nearest = Nearest::new(&bones.segments);
        let cores: Vec<Vec3> = (proxy.positions.par_iter())
            .map_init(Vec::new, |costs, &at| bones.segments[nearest.best(at, Vec3::ZERO, costs)].closest(at))
            .collect();
        proxy.face_outwards(&cores);
        extents::measure(&mut bones, &proxy, progress)?;
        Ok(Self { surface, influences: options.influences, rules, points, sewn_to, proxy, bvh, bones })
    }
}
