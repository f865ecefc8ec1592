//! Shoulder plates: shells that lie over the shoulder joint and are open under the arm.

use glam::Vec3;
use sinew_core::{Bone, Side};

use crate::{
    Attachment, Chain,
    bones::Landmark,
    figure::{Figure, MIRROR},
    hanging,
};

/// The size of a plate, as a share of the upper arm's length.
const SIZES: std::ops::Range<f32> = 0.3..1.5;

pub fn find(figure: &Figure) -> Vec<Attachment> {
    let arms = figure.bones.stance.and_then(|stance| stance.arms);
    arms.into_iter().flatten().zip(Side::BOTH).filter_map(|(arm, side)| plate(figure, arm, side)).collect()
}

fn plate(figure: &Figure, [shoulder, elbow]: [Landmark; 2], side: Side) -> Option<Attachment> {
    let (net, pivot, length) = (&figure.net, shoulder.position, shoulder.position.distance(elbow.position));
    let along = (elbow.position - pivot).try_normalize()?;
    let over = (Vec3::Z.cross(along) * side.sign()).try_normalize()?;
    let probes = [-0.1, 0.0, 0.1, 0.2, 0.3].map(|share| pivot + along * share * length);
    let shells_along = |from: Vec3, direction: Vec3| {
        figure
            .hits(from, direction, length)
            .into_iter()
            .map(|hit| net.shell_of_triangle(hit.triangle))
            .collect::<Vec<_>>()
    };
    let (above, below) =
        (probes.map(|probe| shells_along(probe, over)), probes.map(|probe| shells_along(probe, -over)));
    let is_plate = |index: &usize| {
        let (shell, meets) =
            (&net.shells[*index], |rays: &[Vec<usize>]| rays.iter().filter(|ray| ray.contains(index)).count());
        let (extent, offset) = (shell.bounds.extent(), shell.bounds.centre() - pivot);
        let is_one_sided = shell.bounds.min.x * shell.bounds.max.x > 0.0
            && (shell.bounds.centre() * MIRROR).distance(pivot) > offset.length();
        SIZES.contains(&(shell.bounds.size() / length))
            && extent.z > 0.25 * length
            && is_one_sided
            && offset.length() < 0.6 * length
            && offset.dot(over + Vec3::Y) > -0.1 * length
            && meets(&above) >= 2
            && 2 * meets(&below) < meets(&above)
            && !figure.is_mostly_taken(&shell.nodes)
    };
    let mut shells = above.concat();
    shells.sort_unstable();
    shells.dedup();
    let mut nodes: Vec<u32> =
        shells.into_iter().filter(is_plate).flat_map(|shell| &net.shells[shell].nodes).copied().collect();
    if nodes.is_empty() {
        return None;
    }
    hanging::add_riders(figure, &mut nodes);
    let chain = Chain { side, parent: shoulder.parent?, points: vec![pivot, pivot + along * 0.4 * length] };
    Some(Attachment { bone: Bone::ShoulderPlate, chains: vec![chain], nodes })
}
