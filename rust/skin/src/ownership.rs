//! Which pieces are the flesh of which bones, going by where each bone's heat lands.

use rustc_hash::FxHashMap;

use crate::{body::Body, heat::Source, smoothstep};

/// A piece only rides on others below the first of these shares of some bone's heat, and is flesh above the second.
const RIDER_CLAIM: f32 = 0.15;
const FLESH_CLAIM: f32 = 0.4;
/// How much a rider pulls on what carries it, against how much it is pulled.
const RIDER_PULL: f32 = 0.03;
/// In a machine, less than this share of the skeleton's joints has one piece running across it.
const MACHINE_SPAN: f32 = 0.45;

/// Shares of each joint's heat.
pub struct Ownership {
    /// For each piece, joints and its share of them, sorted by joint.
    claims: Vec<Vec<(usize, f32)>>,
    /// For each piece, 1 if it is flesh and near 0 if it only rides on the body.
    pub pulls: Vec<f32>,
    /// Whether the character is built of segments that meet at its joints.
    pub is_machine: bool,
}

impl Ownership {
    pub fn new(body: &Body, sources: &[Source]) -> Self {
        let mut totals = vec![0.0; body.bones.children.len()];
        let mut claims = Vec::new();
        for piece in &body.proxy.pieces {
            let mut heats: FxHashMap<usize, f32> = FxHashMap::default();
            for &node in piece.nodes.iter().filter(|&&node| body.rules.fixed(body.proxy.rules[node as usize]).is_none())
            {
                let source = &sources[node as usize];
                source
                    .row
                    .iter()
                    .for_each(|(joint, share)| *heats.entry(joint).or_default() += share * source.strength);
            }
            let mut heats: Vec<(usize, f32)> = heats.into_iter().collect();
            heats.sort_by_key(|&(joint, _)| joint);
            heats.iter().for_each(|&(joint, heat)| totals[joint] += heat);
            claims.push(heats);
        }
        claims.iter_mut().flatten().for_each(|(joint, heat)| *heat /= totals[*joint].max(f32::MIN_POSITIVE));
        let mut ownership = Self { claims, pulls: Vec::new(), is_machine: false };
        ownership.pulls = (0..ownership.claims.len())
            .map(|piece| smoothstep(RIDER_CLAIM, FLESH_CLAIM, ownership.greatest_claim(piece)).max(RIDER_PULL))
            .collect();
        ownership.is_machine = ownership.spanned_share(body, &totals) < MACHINE_SPAN;
        ownership
    }

    /// A piece's share of a joint's heat.
    pub fn claim(&self, piece: usize, joint: usize) -> f32 {
        let claims = &self.claims[piece];
        claims.binary_search_by_key(&joint, |claim| claim.0).map_or(0.0, |found| claims[found].1)
    }

    pub fn greatest_claim(&self, piece: usize) -> f32 {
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
        //DBG if std::env::var("DBG").is_ok() { eprint!("span {:.2} ", spanned / total); }
        if total > 0.0 { spanned / total } else { 1.0 }
    }
}
