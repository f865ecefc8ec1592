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
/// In a machine, less than this share of the skeleton's joints has one piece running across it.
const MACHINE_SPAN: f32 = 0.45;
/// More than this share of it is closed pieces, unlike a body that was cut up at its sleeves and boots.
const MACHINE_CLOSED: f32 = 0.15;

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
    pub fn new(body: &Body, sources: &[Source]) -> Self {
        let wraps = wrapping(body, sources);
        let heats = |(piece, &wraps): (&Piece, &bool)| heats_of(body, sources, piece, wraps);
        let mut claims: Vec<Vec<(usize, f32)>> = body.proxy.pieces.iter().zip(&wraps).map(heats).collect();
        let mut totals = vec![0.0; body.bones.children.len()];
        claims.iter().flatten().for_each(|&(joint, heat)| totals[joint] += heat);
        claims.iter_mut().flatten().for_each(|(joint, heat)| *heat /= totals[*joint].max(f32::MIN_POSITIVE));
        let mut ownership = Self { claims, wraps, pulls: Vec::new(), is_machine: false };
        ownership.pulls = (0..ownership.claims.len())
            .map(|piece| smoothstep(RIDER_CLAIM, FLESH_CLAIM, ownership.greatest_claim(piece)).max(RIDER_PULL))
            .collect();
        let area =
            |test: fn(&&Piece) -> bool| body.proxy.pieces.iter().filter(test).map(|piece| piece.area).sum::<f32>();
        let closed = area(|piece| !piece.is_open());
        ownership.is_machine =
            closed > MACHINE_CLOSED * area(|_| true) && ownership.spanned_share(body, &totals) < MACHINE_SPAN;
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

    /// Long bones count for more, so a robot with gloves is still a robot.
    fn spanned_share(&self, body: &Body, totals: &[f32]) -> f32 {
        let mut lengths = vec![0f32; totals.len()];
        for segment in &body.bones.segments {
            lengths[segment.joint] = lengths[segment.joint].max(segment.head.distance(segment.tail));
        }
        let hinge = |joint: usize| {
            let parent = body.bones.skeleton.lineage(joint).skip(1).find(|&above| totals[above] > 0.0)?;
            (totals[joint] > 0.0).then(|| (parent, lengths[joint].min(lengths[parent])))
        };
        let hinges: Vec<Option<(usize, f32)>> = (0..totals.len()).map(hinge).collect();
        let mut spanned = 0.0;
        for (piece, claims) in self.claims.iter().enumerate() {
            for &(joint, claim) in claims {
                spanned += hinges[joint].map_or(0.0, |(parent, length)| length * claim.min(self.claim(piece, parent)));
            }
        }
        let total: f32 = hinges.iter().flatten().map(|hinge| hinge.1).sum();
        if total > 0.0 { spanned / total } else { 1.0 }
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
        // A hilt often cuts through the fingers that hold it, and must not be taken for them.
        for (joint, share) in source.row.iter().filter(|&(joint, _)| wraps || body.bones.hand_of(joint).is_none()) {
            *heats.entry(joint).or_insert(0.0) += share * source.strength;
        }
    }
    heats.into_iter().collect()
}
