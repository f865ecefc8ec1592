//! Which pieces are the flesh of which bones, going by where each bone's heat lands.

use std::collections::BTreeMap;

use crate::{body::Body, heat::Source, proxy::Piece, sight::Path, smoothstep};

/// A piece only rides on others below the first of these shares of some bone's heat, and is flesh above the second.
const RIDER_CLAIM: f32 = 0.15;
const FLESH_CLAIM: f32 = 0.32;
/// How much a rider pulls on what carries it, against how much it is pulled.
const RIDER_PULL: f32 = 0.03;
/// A piece wraps the body if this share of it sees a bone from the inside.
const WRAPPING: f32 = 0.3;
/// A glove lies within this share of the hand's length from its bones.
const GLOVE_DEPTH: f32 = 0.6;
/// The surface that a node stands for is about this far from it, over the root of its area.
const NODE_RADIUS: f32 = 0.4;

/// Shares of each joint's heat.
pub struct Ownership {
    /// For each piece, joints and its share of them, sorted by joint.
    claims: Vec<Vec<(usize, f32)>>,
    /// For each piece, whether it is around the bones and not beside them.
    pub wraps: Vec<bool>,
    /// For each piece, 1 if it is flesh and near 0 if it only rides on the body.
    pub pulls: Vec<f32>,
    /// Whether the character is built of segments that meet at its joints.
    pub is_machine: bool,
}

impl Ownership {
    pub fn new(body: &Body, sources: &[Source], is_machine: bool) -> Self {
        let wraps = wrapping(body, sources);
        let heats = |(piece, &wraps): (&Piece, &bool)| heats_of(body, sources, piece, wraps);
        let mut claims: Vec<Vec<(usize, f32)>> = body.proxy.pieces.iter().zip(&wraps).map(heats).collect();
        let mut totals = vec![0.0; body.bones.children.len()];
        claims.iter().flatten().for_each(|&(joint, heat)| totals[joint] += heat);
        claims.iter_mut().flatten().for_each(|(joint, heat)| *heat /= totals[*joint].max(f32::MIN_POSITIVE));
        let mut ownership = Self { claims, wraps, pulls: Vec::new(), is_machine };
        ownership.pulls = (0..ownership.claims.len())
            .map(|piece| smoothstep(RIDER_CLAIM, FLESH_CLAIM, ownership.greatest_claim(piece)).max(RIDER_PULL))
            .collect();
        ownership
    }

    /// A piece's share of a joint's heat.
    pub fn claim(&self, piece: usize, joint: usize) -> f32 {
        let claims = &self.claims[piece];
        claims.binary_search_by_key(&joint, |claim| claim.0).map_or(0.0, |found| claims[found].1)
    }

    /// Whether a piece is the flesh of some bone, and not something worn or carried.
    pub fn is_flesh(&self, piece: usize) -> bool {
        self.greatest_claim(piece) > FLESH_CLAIM
    }

    fn greatest_claim(&self, piece: usize) -> f32 {
        self.claims[piece].iter().map(|claim| claim.1).fold(0.0, f32::max)
    }
}

/// For each piece, whether enough of it sees a bone from the inside.
fn wrapping(body: &Body, sources: &[Source]) -> Vec<bool> {
    let (bones, proxy) = (&body.bones, &body.proxy);
    let hands: Vec<Option<usize>> = (0..bones.children.len()).map(|joint| bones.hand_of(joint)).collect();
    let mut lengths = vec![0f32; hands.len()];
    for (segment, hand) in bones.segments.iter().filter_map(|segment| Some((segment, hands[segment.joint]?))) {
        lengths[hand] = lengths[hand].max(segment.tail.distance(bones.position(hand)));
    }
    // A blade sees the hand through the inside of its own hilt, but is too far out to be a glove.
    let is_around = |source: &Source| {
        let hand = source.row.heaviest().and_then(|joint| hands[joint]);
        source.path == Path::Inside && hand.is_none_or(|hand| source.depth < GLOVE_DEPTH * lengths[hand])
    };
    let wraps = |piece: &Piece| {
        let around = piece.nodes.iter().filter(|&&node| is_around(&sources[node as usize]));
        around.map(|&node| proxy.areas[node as usize]).sum::<f32>() > WRAPPING * piece.area
    };
    proxy.pieces.iter().map(wraps).collect()
}

/// The heat that each joint gives a piece, sorted by joint.
fn heats_of(body: &Body, sources: &[Source], piece: &Piece, wraps: bool) -> Vec<(usize, f32)> {
    let mut heats = BTreeMap::new();
    for &node in piece.nodes.iter().filter(|&&node| body.rules.fixed(body.proxy.rules[node as usize]).is_none()) {
        let source = &sources[node as usize];
        // By strength alone, a speck or a single vertex that touches a bone would outweigh the hull around it.
        let distance = source.depth.max(NODE_RADIUS * body.proxy.areas[node as usize].sqrt());
        let heat = source.strength * source.depth * source.depth / distance;
        // A hilt often cuts through the fingers that hold it, and must not be taken for them.
        for (joint, share) in source.row.iter().filter(|&(joint, _)| wraps || body.bones.hand_of(joint).is_none()) {
            *heats.entry(joint).or_insert(0.0) += share * heat;
        }
    }
    heats.into_iter().collect()
}
