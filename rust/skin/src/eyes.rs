//! Finds the eyeballs of a skeleton that has eye joints but no regions for them.

use sinew_core::{Binding, Bone, Region, Skeleton};
use sinew_geometry::{Shell, Surface};

/// An eyeball's points are all about as far from its pivot: the nearest is at least this share of the farthest.
const ROUNDNESS: f32 = 0.55;
/// Its second side is at least this share of its first, which rules out lashes and brows.
const BREADTH: f32 = 0.7;
/// Its first side is at least this share of the distance to its pivot, which rules out specks elsewhere.
const LEAST_SPAN: f32 = 0.6;
/// It has no more than this share of the character's area.
const MOST_AREA: f32 = 0.05;

/// A rigid region for each eye joint that `regions` leave out and that has shells curved around it.
pub fn eyeballs(surface: &Surface, skeleton: &Skeleton, regions: &[Region]) -> Vec<Region> {
    let is_named = |joint: usize| {
        regions.iter().any(|region| match &region.binding {
            Binding::Rigid(named) => *named == joint,
            Binding::Chains(named) => named.contains(&joint),
            Binding::Cloth | Binding::Locked(_) => false,
        })
    };
    let area: f32 = surface.shells.iter().map(|shell| shell.area).sum();
    let mut found = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        if !joint.deforms || joint.role.is_none_or(|role| role.bone != Bone::Eye) || is_named(index) {
            continue;
        }
        let is_eyeball = |shell: &Shell| {
            let distances = shell.points.iter().map(|&point| surface.points[point as usize].distance(joint.position));
            let (nearest, farthest) = distances.fold((f32::INFINITY, 0f32), |(low, high), d| (low.min(d), high.max(d)));
            let mut sides = shell.bounds.extent().to_array();
            sides.sort_by(f32::total_cmp);
            nearest > ROUNDNESS * farthest && sides[1] > BREADTH * sides[2] && sides[2] > LEAST_SPAN * farthest
        };
        let chosen: Vec<bool> =
            surface.shells.iter().map(|shell| shell.area < MOST_AREA * area && is_eyeball(shell)).collect();
        if chosen.contains(&true) {
            let vertices = surface.vertices_where(|point| chosen[surface.shell_of_point[point] as usize]);
            found.push(Region { vertices, binding: Binding::Rigid(index) });
        }
    }
    found
}
