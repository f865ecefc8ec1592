//! Finds the eyeballs of a skeleton that has eye joints but no regions for them.

use glam::Vec3;
use sinew_core::{Binding, Bone, Joint, Region, Skeleton};
use sinew_geometry::{Shell, Surface};

/// An eyeball's points are all about as far from its pivot: the nearest is at least this share of the farthest.
const ROUNDNESS: f32 = 0.55;
/// Its second side is at least this share of its first, which rules out lashes and brows.
const BREADTH: f32 = 0.7;
/// Its first side is at least this share of the distance to its pivot, which rules out specks elsewhere.
const LEAST_SPAN: f32 = 0.6;
/// Its radius is at most this share of the way from its pivot to the joint that carries it.
const LARGEST: f32 = 0.75;
/// Layers such as an iris or a cornea are within this many times the radius of the innermost.
const LAYERS: f32 = 1.4;
/// Pupils and highlights of any shape are within this many times the radius of the outermost.
const DECALS: f32 = 1.08;

/// A rigid region for each eye joint that `regions` leave out and that has shells curved around it.
pub fn eyeballs(surface: &Surface, skeleton: &Skeleton, regions: &[Region]) -> Vec<Region> {
    let is_named = |joint: usize| {
        regions.iter().any(|region| match &region.binding {
            Binding::Rigid(named) => *named == joint,
            Binding::Chains(named) => named.contains(&joint),
            Binding::Cloth | Binding::Locked(_) => false,
        })
    };
    let eyeball = |(index, joint): (usize, &Joint)| {
        joint.role.filter(|role| role.bone == Bone::Eye && joint.deforms && !is_named(index))?;
        let largest = LARGEST * skeleton.joints[joint.parent?].position.distance(joint.position);
        let radius = |shell: &Shell| radius_around(surface, shell, joint.position).filter(|&radius| radius < largest);
        let radii: Vec<Option<f32>> = surface.shells.iter().map(radius).collect();
        let limit = radii.iter().flatten().copied().reduce(f32::min)? * LAYERS;
        let outermost = radii.iter().flatten().copied().filter(|&radius| radius <= limit).fold(0.0, f32::max);
        let is_within = |&point: &u32| surface.points[point as usize].distance(joint.position) <= outermost * DECALS;
        let chosen: Vec<bool> = surface.shells.iter().map(|shell| shell.points.iter().all(is_within)).collect();
        let is_layer = |point: usize| chosen[surface.shell_of_point[point] as usize];
        Some(Region { vertices: surface.vertices_where(is_layer), binding: Binding::Rigid(index) })
    };
    skeleton.joints.iter().enumerate().filter_map(eyeball).collect()
}

/// A shell's radius, if it is a ball or a cap around the pivot.
fn radius_around(surface: &Surface, shell: &Shell, pivot: Vec3) -> Option<f32> {
    let distances = shell.points.iter().map(|&point| surface.points[point as usize].distance(pivot));
    let (nearest, farthest) =
        distances.fold((f32::INFINITY, 0f32), |(low, high), next| (low.min(next), high.max(next)));
    let mut sides = shell.bounds.extent().to_array();
    sides.sort_by(f32::total_cmp);
    (nearest > ROUNDNESS * farthest && sides[1] > BREADTH * sides[2] && sides[2] > LEAST_SPAN * farthest)
        .then_some(farthest)
}
