//! Capes: broad, thin pieces that hang behind the back.

use glam::Vec3;
use sinew_core::{Bone, Bounds, Role};

use crate::{
    Attachment,
    bones::Stance,
    chains::{self, Layout},
    figure::{FAR, Figure, median, share},
    hanging::{self, Piece},
};

/// A cape is at most this thick, as a share of its width. A backpack is thicker.
const THICKNESS: f32 = 0.15;
/// The chains start this share of the trunk below the neck, where the cloth leaves the shoulder blades.
const ROOT_DEPTH: f32 = 0.2;

pub fn find(figure: &Figure, pieces: &[Piece]) -> Option<Attachment> {
    let (stance, net) = (figure.bones.stance?, &figure.net);
    let panels: Vec<&Piece> = pieces.iter().filter(|piece| is_panel(figure, &stance, piece)).collect();
    let triangles: Vec<[u32; 3]> = panels.iter().flat_map(|panel| &panel.triangles).copied().collect();
    let root = stance.neck.y - ROOT_DEPTH * stance.trunk_length();
    let mut samples = net.samples(&triangles, chains::SAMPLES);
    samples.retain(|point| point.y < root);
    if !drapes(&stance, &samples) {
        return None;
    }
    let axis = stance.neck.midpoint(stance.between_legs(0));
    let layout =
        Layout { axis, spacing: 0.55 * stance.shoulder_width().max(0.15), least_length: 0.4 * stance.trunk_length() };
    let chains =
        chains::hang(figure, &samples, &layout, |_, root| figure.bones.carrier(root).unwrap_or(stance.hips.joint));
    let is_below_neck = |node: &u32| net.at(*node).y < stance.neck.y;
    let mut nodes = panels.iter().flat_map(|panel| &panel.nodes).copied().filter(is_below_neck).collect();
    hanging::add_riders(figure, &mut nodes);
    Some(Attachment { bone: Bone::Cape, chains, nodes })
}

/// Whether a piece could be a cape, or one of the strips of a cape.
fn is_panel(figure: &Figure, stance: &Stance, piece: &Piece) -> bool {
    let (hips, trunk, bounds) = (stance.between_legs(0), stance.trunk_length(), piece.bounds);
    let spans_back = bounds.max.y > hips.y + 0.55 * trunk && bounds.min.y < hips.y + 0.2 * trunk;
    if !spans_back || bounds.extent().x < 0.25 * stance.shoulder_width() || figure.is_mostly_taken(&piece.nodes) {
        return false;
    }
    let mut samples = figure.net.samples(&piece.triangles, 200);
    samples.retain(|point| point.y < hips.y + 0.7 * trunk);
    let spine_at = |y: f32| hips.lerp(stance.neck, ((y - hips.y) / trunk).max(0.0));
    let is_behind = |point: &Vec3| point.z < spine_at(point.y).z;
    let is_wing = |role: Role| matches!(role.bone, Bone::Wing | Bone::WingFinger);
    let is_on_wing =
        |point: &Vec3| figure.bones.nearest(*point, |_| true).is_some_and(|(bone, _)| bone.role.is_some_and(is_wing));
    let holds = figure.net.mask(&piece.nodes);
    let thickness = |point: &Vec3| {
        let mut hits = figure.hits(point.with_z(-FAR / 2.0), Vec3::Z, FAR);
        hits.retain(|hit| figure.net.triangles[hit.triangle].iter().any(|&node| holds[node as usize]));
        Some(hits.last()?.distance - hits.first()?.distance)
    };
    share(&samples, is_behind) > 0.75
        && share(&samples, is_on_wing) < 0.5
        && median(samples.iter().step_by(4).filter_map(thickness))
            .is_some_and(|median| median < THICKNESS * bounds.extent().x)
}

/// Cloth covers the back and stays wide to its hem, or else is long. A shield on the back narrows.
fn drapes(stance: &Stance, samples: &[Vec3]) -> bool {
    let bounds = Bounds::of(samples.iter().copied());
    let hem = Bounds::of(samples.iter().copied().filter(|point| point.y < bounds.min.y + 0.1 * bounds.extent().y));
    let is_long = bounds.min.y < stance.between_legs(0).y.midpoint(stance.between_legs(1).y);
    bounds.extent().x > 0.6 * stance.shoulder_width() && (is_long || hem.extent().x > 0.75 * bounds.extent().x)
}
