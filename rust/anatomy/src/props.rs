//! Shells that are carried rather than part of the body, such as a sword. Left in, they would lengthen an arm.

use glam::Vec3;
use sinew_core::{Bone, Bounds, Skeleton};
use sinew_geometry::{Bvh, DisjointSets, Mirror, MirrorSearch, Shell, Surface, centroid, sample_surface};

use crate::{
    curve::Curve,
    measure::{least, most, peak},
};

/// Shells past this many, smallest first, are not examined.
const MOST_SHELLS: usize = 256;
/// Smaller things, as a share of the body's size, do not mislead the fit.
const SMALLEST: f32 = 0.1;

/// Groups of shells that could each be a prop: they have no twin, and break the symmetry or are long and straight.
pub(crate) fn suspects(surface: &Surface, points: &[Vec3], search: &MirrorSearch, mirror: &Mirror) -> Vec<Vec<usize>> {
    let shells = &surface.shells[..surface.shells.len().min(MOST_SHELLS)];
    let total: f32 = shells.iter().map(|shell| shell.area).sum();
    let bounds = |shell: &Shell| Bounds::of(shell.points.iter().map(|&point| points[point as usize]));
    let is_suspect = |&index: &usize| {
        let shell = &shells[index];
        let is_twin = |(other, twin): (usize, &Shell)| {
            other != index
                && twin.points.len() == shell.points.len()
                && (twin.area / shell.area - 1.0).abs() < 0.1
                && bounds(twin).centre().distance(bounds(shell).centre()) > bounds(shell).size().min(0.15)
        };
        if shell.area > 0.3 * total || shell.triangles.is_empty() || shells.iter().enumerate().any(is_twin) {
            return false;
        }
        let samples = sample_surface(points, &triangles_of(surface, shell), 48);
        if mirror.share < 0.55 {
            return is_rod(&samples);
        }
        let aside =
            centroid(samples.iter().copied()).map_or(0.0, |middle| (middle.dot(mirror.normal) - mirror.offset).abs());
        aside > 0.08 && search.share(mirror, samples.into_iter()) < 0.45
    };
    let found: Vec<(usize, Bounds)> =
        (1..shells.len()).filter(is_suspect).map(|index| (index, bounds(&shells[index]))).collect();
    let mut sets = DisjointSets::new(found.len());
    for (a, (_, first)) in found.iter().enumerate() {
        for (b, (_, second)) in found.iter().enumerate().take(a) {
            if (first.min.max(second.min) - first.max.min(second.max)).max_element() < 0.01 {
                sets.join(a as u32, b as u32);
            }
        }
    }
    let mut groups = vec![(Vec::new(), Bounds::EMPTY); found.len()];
    for (member, &(shell, bounds)) in found.iter().enumerate() {
        let (shells, all) = &mut groups[sets.find(member as u32) as usize];
        shells.push(shell);
        *all = all.including(bounds.min).including(bounds.max);
    }
    groups.into_iter().filter(|(_, bounds)| bounds.size() > SMALLEST).map(|(shells, _)| shells).collect()
}

fn triangles_of(surface: &Surface, shell: &Shell) -> Vec<[u32; 3]> {
    shell.triangles.iter().map(|&triangle| surface.triangles[triangle as usize]).collect()
}

fn is_rod(samples: &[Vec3]) -> bool {
    let furthest = |from: Vec3| most(samples.iter().copied(), |sample| sample.distance(from)).unwrap_or(from);
    let end = furthest(centroid(samples.iter().copied()).unwrap_or_default());
    let axis = Curve::new([end, furthest(end)]);
    axis.length() > 0.25 && peak(samples.iter().map(|&sample| axis.distance(sample))) < 0.16 * axis.length()
}

/// The hand, or for a shield the forearm, that holds a group of shells, if one does.
pub(crate) fn holder(surface: &Surface, group: &[usize], skeleton: &Skeleton) -> Option<usize> {
    let triangles: Vec<[u32; 3]> =
        group.iter().flat_map(|&shell| triangles_of(surface, &surface.shells[shell])).collect();
    let bvh = Bvh::new(&surface.points, &triangles);
    let size = surface.bounds.size();
    let grips = skeleton.joints.iter().enumerate().filter_map(|(index, joint)| {
        let (holder, handicap) = match joint.role?.bone {
            Bone::LowerArm => (index, 0.03),
            _ => (
                skeleton
                    .lineage(index)
                    .find(|&joint| skeleton.joints[joint].role.is_some_and(|role| role.bone == Bone::Hand))?,
                0.0,
            ),
        };
        Some((holder, bvh.closest(joint.position.lerp(joint.tail?, 0.6), 0.08 * size)?.distance / size + handicap))
    });
    least(grips, |&(_, gap)| gap).map(|(joint, _)| joint)
}
