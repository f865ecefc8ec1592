//! Finds the pieces that must not bend: a machine's segments, armour, and props.

use sinew_core::{Bone, Bounds};

use crate::{Fit, body::Body, proxy::Piece, row::Row, sight::Path};

/// A machine's piece is a segment if this share of it goes to one joint. Hoses and the like have less.
const SEGMENT_SHARE: f32 = 0.42;
/// A closed piece that wraps a bone is armour if this share of it goes to one joint.
const ARMOUR_SHARE: f32 = 0.85;
/// The same for an open piece, which may be a sleeve or a head with its neck.
const OPEN_ARMOUR_SHARE: f32 = 0.95;
/// A piece is open if its border is longer than this many times the root of its area.
const OPEN_BORDER: f32 = 0.2;
/// A piece wraps the body if this share of it sees a bone from the inside.
const WRAPPING: f32 = 0.3;
/// A piece with this share of some bone's heat is that bone's flesh, and no prop.
const PROP_CLAIM: f32 = 0.4;
/// A piece no longer than this many times its distance from the bones is too small to bend.
const TRINKET_SIZE: f32 = 1.0;
/// A longer prop is rigid if this share of what it touches belongs to one joint. Otherwise it is a strap.
const GRIP_SHARE: f32 = 0.8;
/// A prop whose touch is mostly one joint's goes wholly to that joint. Others keep a blend, to stay on the skin.
const SNAP_SHARE: f32 = 0.75;
/// A touch of the hand counts this many times, since a held sword may also brush the leg.
const GRIP_PREFERENCE: f32 = 4.0;
/// In choosing a segment's joint, the weight of how much of the joint's flesh it is.
const CLAIM_POWER: f32 = 0.5;

/// Each hard piece, with the one row that all of it takes.
pub fn hard_pieces<'a>(body: &'a Body, fit: &Fit, rows: &[Row]) -> Vec<(&'a Piece, Row)> {
    let proxy = &body.proxy;
    let mut touches = vec![0.0; rows.len()];
    for link in fit.links.iter().filter(|link| proxy.piece_of_triangle(link.triangle) != proxy.piece_of_node[link.node])
    {
        touches[link.node] = link.stiffness;
    }
    let hard = |(index, piece): (usize, &'a Piece)| {
        let unruled = piece.nodes.iter().all(|&node| proxy.rules[node as usize].is_none());
        Some((piece, unruled.then(|| Candidate { body, fit, rows, touches: &touches, index, piece }.row())??))
    };
    proxy.pieces.iter().enumerate().filter_map(hard).collect()
}

struct Candidate<'a> {
    body: &'a Body<'a>,
    fit: &'a Fit,
    rows: &'a [Row],
    /// For each node, how hard it is tied to another piece.
    touches: &'a [f32],
    index: usize,
    piece: &'a Piece,
}

impl Candidate<'_> {
    fn row(&self) -> Option<Row> {
        let (ownership, proxy) = (&self.fit.ownership, &self.body.proxy);
        let mean = self.mean_row(|node| proxy.areas[node]);
        let wraps = self.mean(|node| f32::from(self.fit.sources[node].path == Path::Inside)) > WRAPPING;
        let is_flesh = ownership.greatest_claim(self.index) > PROP_CLAIM;
        if ownership.is_machine && (is_flesh || wraps) {
            let claimed =
                mean.reweighted(|joint, weight| weight * (ownership.claim(self.index, joint) + 0.05).powf(CLAIM_POWER));
            return (claimed.top_share() > SEGMENT_SHARE).then(|| claimed.pruned(1));
        }
        let size = Bounds::of(self.nodes().map(|node| proxy.positions[node])).extent().length();
        let is_trinket = size < TRINKET_SIZE * self.mean(|node| self.fit.sources[node].depth);
        if is_flesh || wraps && !is_trinket {
            let is_open = self.piece.border > OPEN_BORDER * self.piece.area.sqrt();
            return (mean.top_share() > if is_open { OPEN_ARMOUR_SHARE } else { ARMOUR_SHARE }).then(|| mean.pruned(1));
        }
        let touched = Some(self.mean_row(|node| self.touches[node])).filter(|row| !row.is_empty()).unwrap_or(mean);
        let held = if is_trinket { touched } else { self.gripped(&touched, size) };
        if ownership.is_machine || held.top_share() > SNAP_SHARE {
            Some(held.pruned(1))
        } else if is_trinket {
            Some(held)
        } else {
            (held.top_share() > GRIP_SHARE).then(|| held.pruned(1))
        }
    }

    /// A prop that is longer than the hand holding it belongs to the hand, and not to its fingers.
    fn gripped(&self, touched: &Row, size: f32) -> Row {
        let bones = &self.body.bones;
        let is_hand = |&joint: &usize| {
            let own = &bones.skeleton.joints[joint];
            own.deforms && own.role.is_some_and(|role| role.bone == Bone::Hand)
        };
        let grip = |(joint, weight): (usize, f32)| match bones.skeleton.lineage(joint).find(is_hand) {
            Some(hand) if size > bones.position(hand).distance(bones.position(joint)) => {
                (hand, weight * GRIP_PREFERENCE)
            }
            _ => (joint, weight),
        };
        touched.iter().map(grip).collect::<Row>().normalised()
    }

    fn nodes(&self) -> impl Iterator<Item = usize> + '_ {
        self.piece.nodes.iter().map(|&node| node as usize)
    }

    fn mean(&self, value: impl Fn(usize) -> f32) -> f32 {
        self.nodes().map(|node| value(node) * self.body.proxy.areas[node]).sum::<f32>() / self.piece.area
    }

    fn mean_row(&self, share: impl Fn(usize) -> f32) -> Row {
        Row::mean(self.nodes().map(|node| (&self.rows[node], share(node))))
    }
}
