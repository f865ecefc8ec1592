//! Long hair, ponytails and braids: pieces that start on the skull and fall well clear of it.

use glam::Vec3;
use sinew_core::{Bone, Bounds};

use crate::{
    Attachment,
    bones::Stance,
    chains::{self, Layout},
    figure::{Figure, share},
    hanging::{self, Piece},
    skull::Skull,
};

// Lengths are in skull radii.
/// Hair further than this from the skull's centre is free to swing.
const FREE: f32 = 1.2;
/// Hair starts within this of the skull's centre.
const ROOTED: f32 = 1.4;
/// It starts no further than this below the centre.
const NAPE: f32 = 1.05;
/// The least drop of a tail, and of loose hair, which has to outreach a bob or a hood.
const TAIL_DROP: f32 = 0.85;
const LOOSE_DROP: f32 = 1.5;
/// A tail is no wider than this.
const TAIL_WIDTH: f32 = 1.4;

/// A piece that starts on the skull, with samples of its free part.
struct Lock<'a> {
    piece: &'a Piece,
    free: Vec<Vec3>,
}

pub fn find(figure: &Figure, skull: Option<Skull>, pieces: &[Piece]) -> Option<Attachment> {
    let (skull, stance, head) = (skull?, figure.bones.stance?, figure.bones.head?);
    // On a blob or a machine, the ball found around the head is really the body.
    if skull.centre.y - stance.neck.y < 0.5 * skull.radius || stance.trunk_length() < skull.radius {
        return None;
    }
    let mut locks: Vec<Lock> = pieces.iter().filter_map(|piece| lock(figure, skull, &stance, piece)).collect();
    add_beads(figure, skull, pieces, &mut locks);
    let falls = falls(skull, &stance, &locks);
    let is_in_fall =
        |lock: &&Lock| falls.iter().any(|fall| share(&lock.free, |&p| gap(*fall, p) < 0.1 * skull.radius) > 0.5);
    let net = &figure.net;
    let mut nodes: Vec<u32> = locks.iter().filter(is_in_fall).flat_map(|lock| &lock.piece.nodes).copied().collect();
    let swings = |point: Vec3, from: f32| {
        skull.radii_to(point) > from && falls.iter().any(|fall| gap(*fall, point) < 0.3 * skull.radius)
    };
    let mut samples = net.samples(&net.triangles_on(&nodes, 1), chains::SAMPLES);
    samples.retain(|&point| swings(point, FREE));
    nodes.retain(|&node| swings(net.at(node), 1.0));
    let layout =
        Layout { axis: skull.centre, spacing: 1.3 * skull.radius, least_length: 0.6 * TAIL_DROP * skull.radius };
    let chains = chains::hang(figure, &samples, &layout, |_, _| head.joint);
    hanging::add_riders(figure, &mut nodes);
    (!chains.is_empty()).then_some(Attachment { bone: Bone::Hair, chains, nodes })
}

fn gap(bounds: Bounds, point: Vec3) -> f32 {
    point.clamp(bounds.min, bounds.max).distance(point)
}

fn lock<'a>(figure: &Figure, skull: Skull, stance: &Stance, piece: &'a Piece) -> Option<Lock<'a>> {
    let Skull { centre, radius } = skull;
    if piece.bounds.max.y < centre.y - NAPE * radius
        || gap(piece.bounds, centre) > ROOTED * radius
        || figure.is_mostly_taken(&piece.nodes)
    {
        return None;
    }
    let samples = figure.net.samples(&piece.triangles, 200);
    let is_rooted = samples.iter().any(|&point| skull.radii_to(point) < ROOTED && point.y > centre.y - NAPE * radius);
    let free: Vec<Vec3> = samples.into_iter().filter(|&point| skull.radii_to(point) > FREE).collect();
    // Beards, collars and hoods close under the chin, and the strap of a bag crosses the chest.
    let is_under_chin = |point: &Vec3| {
        let front = if point.y > stance.neck.y {
            centre.z + 0.2 * radius
        } else {
            stance.neck.z.min(stance.between_legs(0).z + 0.5 * radius)
        };
        point.y < centre.y && point.z > front && (point.x - centre.x).abs() < 0.35 * radius
    };
    let at_shoulders = free.iter().copied().filter(|point| point.y > stance.neck.y - 0.3 * stance.trunk_length());
    let (span, shoulders) = (Bounds::of(at_shoulders).extent().x, stance.shoulder_width());
    let is_hooded = piece.bounds.max.y > centre.y;
    let is_cloak = piece.bounds.min.y < stance.between_legs(0).y
        && span > if is_hooded { (1.1 * shoulders).max(2.6 * radius) } else { 0.7 * shoulders };
    let is_hair = is_rooted && !free.is_empty() && share(&free, is_under_chin) < 0.03 && !is_cloak;
    (is_hair && share(&free, |&point| figure.is_on_extra(point)) < 0.5).then_some(Lock { piece, free })
}

/// A braid may be a string of small shells, each hanging from the last.
fn add_beads<'a>(figure: &Figure, skull: Skull, pieces: &'a [Piece], locks: &mut Vec<Lock<'a>>) {
    let is_slim = |bounds: Bounds| bounds.extent().with_y(0.0).max_element() < 0.8 * skull.radius;
    let mut beads: Vec<&Piece> =
        pieces.iter().filter(|piece| is_slim(piece.bounds) && piece.bounds.max.y < skull.centre.y).collect();
    beads.retain(|bead| {
        figure.net.shells[figure.net.shell_of_node[bead.nodes[0] as usize] as usize].nodes.len() == bead.nodes.len()
    });
    beads.sort_by(|a, b| b.bounds.max.y.total_cmp(&a.bounds.max.y));
    for bead in beads {
        let top = bead.bounds.centre().with_y(bead.bounds.max.y);
        let holds = |lock: &Lock| is_slim(lock.piece.bounds) && gap(lock.piece.bounds, top) < 0.05 * skull.radius;
        if locks.iter().any(holds) && !locks.iter().any(|lock| std::ptr::eq(lock.piece, bead)) {
            locks.push(Lock { piece: bead, free: figure.net.samples(&bead.triangles, 20) });
        }
    }
}

/// The boxes around the masses of free hair that are long enough to swing.
fn falls(skull: Skull, stance: &Stance, locks: &[Lock]) -> Vec<Bounds> {
    let Skull { centre, radius } = skull;
    let mut masses: Vec<Bounds> = Vec::new();
    for lock in locks {
        // Twin tails may be one shell, so the sides are boxed apart and merge only if they touch.
        for sign in [1.0, -1.0] {
            let half = lock.free.iter().copied().filter(|point| (point.x - centre.x) * sign >= 0.0);
            let mut mass = Bounds::of(half);
            if mass == Bounds::EMPTY || mass.min.y > centre.y {
                continue;
            }
            masses.retain(|other| {
                let apart = (other.min - mass.max).max(mass.min - other.max).max_element() > 0.15 * radius;
                if !apart {
                    mass = mass.including(other.min).including(other.max);
                }
                apart
            });
            masses.push(mass);
        }
    }
    masses.retain(|mass| {
        let drop = mass.max.y.min(centre.y + 0.5 * radius) - mass.min.y;
        let is_tail = mass.extent().x.min(mass.extent().z) < TAIL_WIDTH * radius && drop > 1.15 * mass.extent().x;
        let below = centre.y - mass.min.y;
        // The tips of a bob are slim too, but lie under the skull instead of out from it.
        let stands_out = (mass.centre() - centre).with_y(0.0).length() > 1.02 * radius
            && mass.centre().z < centre.z + 0.3 * radius
            && mass.extent().x.min(mass.extent().z) > 0.3 * radius;
        if is_tail {
            drop > TAIL_DROP * radius && below > if stands_out { 0.9 } else { 2.0 } * radius
        } else {
            let reaches_back = mass.min.y < stance.neck.y - 0.4 * stance.trunk_length();
            // Hair that falls both before and behind the shoulders is as deep as the head.
            let is_draped = drop > 2.0 * radius && mass.extent().z < 2.3 * radius;
            let is_sheet = mass.extent().z < mass.extent().y * 0.7;
            (below > (1.0 + LOOSE_DROP) * radius && (is_sheet || is_draped)) || (reaches_back && is_sheet)
        }
    });
    masses
}
