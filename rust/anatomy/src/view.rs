//! A body seen one way up, and the evidence, from 0 to 1, for what each pair of its limbs is.

use glam::Vec3;
use sinew_core::{Bone, Frame, Role};

use crate::{
    body::Body,
    layout::{Layout, Pair},
    measure::{lerp, most, peak, ramp, span},
    spine::Spine,
};

/// With less evidence than this, a pair is not even a candidate.
const FAINTEST: f32 = 0.1;

pub(crate) struct View<'a> {
    pub body: &'a Body,
    pub layout: &'a Layout,
    /// The main line, taken along the forward axis.
    pub spine: &'a Spine,
    pub frame: Frame,
    /// The level of the body's lowest point.
    pub floor: f32,
    pub height: f32,
    /// The level that feet stand on. A thin tail may hang lower.
    ground: f32,
    pins: &'a [(Role, Vec3)],
}

/// A pair, by its index in the layout, with the evidence for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub pair: usize,
    pub evidence: f32,
}

impl<'a> View<'a> {
    pub fn new(body: &'a Body, layout: &'a Layout, spine: &'a Spine, frame: Frame, pins: &'a [(Role, Vec3)]) -> Self {
        let (floor, top) = span([body.bounds.min, body.bounds.max], frame.up);
        let thick = body.tree.nodes.iter().filter(|node| node.radius > 0.3 * body.girth);
        let limbs = layout.pairs.iter().flat_map(|pair| &pair.limbs).map(|limb| -limb.reach(-frame.up));
        let ground = thick.map(|node| node.position.dot(frame.up) - 1.2 * node.radius).chain(limbs).fold(top, f32::min);
        Self { body, layout, spine, frame, floor, height: top - floor, ground: ground.max(floor), pins }
    }

    /// The trunk's extent from front to back.
    pub fn trunk_length(&self) -> f32 {
        self.layout.trunk_extent.dot(self.frame.forward).abs()
    }

    /// The trunk's height over its length.
    pub fn stature(&self) -> f32 {
        self.layout.trunk_extent.dot(self.frame.up).abs() / self.trunk_length()
    }

    /// How far a pair's ends are above the ground.
    fn clearance(&self, pair: &Pair) -> f32 {
        pair.mean(|limb| -limb.reach(-self.frame.up)) - self.ground
    }

    fn grounded(&self, pair: &Pair) -> f32 {
        ramp(self.clearance(pair), 0.06 + 0.3 * pair.length(), 0.015 + 0.06 * pair.length())
    }

    /// How steeply a pair goes down, from its knee if it arches.
    fn descent(&self, pair: &Pair) -> f32 {
        pair.mean(|limb| {
            let drop = |from: Vec3| (from - limb.tip()).normalize_or_zero().dot(self.frame.up);
            // Only the foot shows under a long skirt, and that lies level.
            drop(limb.base()).max(drop(limb.line.share(0.45))).max(drop(limb.stem.start()) - 0.3)
        })
    }

    /// 1 if the user pinned one of these bones on a pair.
    fn pinned(&self, pair: &Pair, bones: &[Bone]) -> f32 {
        let on_pair = |point: Vec3| pair.limbs.iter().any(|limb| limb.line.distance(point) < 2.0 * limb.breadth);
        f32::from(self.pins.iter().any(|&(role, point)| bones.contains(&role.bone) && on_pair(point)))
    }

    /// That a pair grows from the two flanks, unlike a forked tongue.
    pub fn flanks(&self, pair: &Pair) -> f32 {
        ramp(pair.width() / self.body.girth, 0.25, 0.7)
    }

    /// That a flat pair held out from a tall trunk is arms in wide sleeves.
    fn sleeved(&self, pair: &Pair) -> f32 {
        let held_out = ramp(pair.direction().dot(self.frame.up), 0.3, 0.1)
            * ramp(pair.direction().dot(self.frame.forward), -0.3, -0.15);
        held_out * ramp(self.stature(), 1.5, 2.2) * ramp(pair.flatness(), 6.0, 4.0)
    }

    /// That a pair is flesh, unlike the corners of a cape.
    fn fleshy(pair: &Pair) -> f32 {
        lerp(0.2, 1.0, ramp(pair.mean(|limb| limb.solidity), 0.28, 0.48))
    }

    fn as_leg(&self, pair: &Pair) -> f32 {
        let (grounded, descent) = (self.grounded(pair), self.descent(pair));
        let dangles = 0.6 * ramp(descent, 0.3, 0.75) * ramp(pair.slenderness(), 1.0, 2.5);
        let stance = (grounded * ramp(descent, 0.12, 0.42)).max(dangles);
        let shape = ramp(pair.flatness(), 3.6, 2.0)
            * ramp(pair.slenderness(), 0.15, 0.6)
            * ramp(pair.length(), 0.02, 0.07)
            * ramp(pair.mean(|limb| limb.spread), 6.0, 4.0).max(ramp(pair.flatness(), 1.7, 1.3));
        (stance * shape * Self::fleshy(pair) + 0.6 * self.pinned(pair, &[Bone::LowerLeg, Bone::Foot, Bone::Toes]))
            .min(1.0)
    }

    pub fn as_wing(&self, pair: &Pair) -> f32 {
        let span = pair.length() / self.spine.line.length().max(pair.length());
        // What hangs straight down is a cape or a skirt.
        let spread = ramp(pair.direction().dot(self.frame.up), -0.8, -0.6) * (1.0 - self.sleeved(pair));
        let flatness = pair.flatness().max(0.65 * pair.mean(|limb| limb.spread));
        ramp(flatness, 1.9, 3.2) * ramp(pair.length(), 0.1, 0.2) * ramp(span, 0.22, 0.4) * spread
    }

    fn as_arm(&self, pair: &Pair) -> f32 {
        let raised = ramp(pair.direction().dot(self.frame.up), 0.4, 0.8);
        let flat = ramp(pair.flatness().max(0.65 * pair.mean(|limb| limb.spread)), 2.0, 4.0)
            * (1.0 - 0.7 * self.sleeved(pair));
        let on_crown = ramp((pair.base().dot(self.frame.up) - self.floor) / self.height, 0.85, 0.97)
            * ramp(pair.radius() / self.body.girth, 0.4, 0.25);
        let shape = ramp(pair.slenderness(), 0.4, 1.2) * ramp(pair.length(), 0.04, 0.13) * self.flanks(pair);
        let evidence = shape * Self::fleshy(pair) * (1.0 - 0.7 * raised) * (1.0 - 0.65 * flat) * (1.0 - 0.6 * on_crown);
        evidence.max(self.pinned(pair, &[Bone::LowerArm, Bone::Hand]))
    }

    /// The pair that most surely carries the body.
    pub fn main_legs(&self) -> Option<Candidate> {
        let Frame { up, forward } = self.frame;
        let pairs = &self.layout.pairs;
        let rank = |legs: &Candidate| {
            let pair = &pairs[legs.pair];
            // Arms may be longer than legs and hang as low, but they start higher.
            let stands_below = |other: &Pair| {
                let offset = pair.base() - other.base();
                let as_low = ramp(self.clearance(other) - self.clearance(pair), 0.1, 0.03);
                self.as_leg(other) * ramp(offset.dot(up) - offset.dot(forward).abs(), 0.03, 0.1) * as_low
            };
            let lowest = 1.0 - 0.95 * ramp(peak(pairs.iter().map(stands_below)), 0.1, 0.5);
            legs.evidence.powi(2) * (pair.length() * pair.radius()).sqrt() * (0.4 + self.grounded(pair)) * lowest
        };
        let candidates = pairs.iter().enumerate().map(|(pair, legs)| Candidate { pair, evidence: self.as_leg(legs) });
        most(candidates, rank).filter(|legs| legs.evidence > FAINTEST)
    }

    /// Every other pair, with the evidence that it walks along with the main one, best first.
    pub fn fellow_legs(&self, main: usize) -> Vec<Candidate> {
        let pairs = &self.layout.pairs;
        // A tower of a trunk stands on two legs, whatever else is near the floor.
        let level = ramp(self.stature(), 2.3, 1.5);
        let judged = |pair: usize| Candidate { pair, evidence: level * self.walks_with(&pairs[pair], &pairs[main]) };
        let mut fellows: Vec<Candidate> = (0..pairs.len()).filter(|&pair| pair != main).map(judged).collect();
        fellows.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        fellows
    }

    fn walks_with(&self, pair: &Pair, lead: &Pair) -> f32 {
        let Frame { up, forward } = self.frame;
        let offset = pair.base() - lead.base();
        let ratio = |of: &dyn Fn(&Pair) -> f32| of(pair).min(of(lead)) / of(pair).max(of(lead));
        let (length, bulk) = (ratio(&Pair::length), ratio(&|pair| pair.length() * pair.radius().powi(2)));
        let spindly = ramp(pair.slenderness().min(lead.slenderness()), 3.0, 5.0) * ramp(offset.length(), 0.3, 0.15);
        // Legs stand one behind the other, where arms are above or beside the legs.
        let behind = ramp(offset.normalize_or_zero().dot(forward).abs(), 0.35, 0.65);
        let in_line = behind.max(
            0.8 * spindly
                * ramp(offset.dot(up).abs(), 0.2, 0.1)
                * ramp(ratio(&Pair::radius), 0.6, 0.75)
                * ramp((self.descent(pair) - self.descent(lead)).abs(), 0.65, 0.4),
        );

        let long_enough = ramp(length, lerp(0.2, 0.4, spindly), lerp(0.4, 0.6, spindly)) * ramp(bulk, 0.03, 0.1);
        let on_the_floor = self.grounded(pair) * self.grounded(lead) * long_enough * self.as_leg(pair);

        // In the air, only a pair much like the legs is legs.
        let like = ramp(length, 0.52, 0.7) * ramp(bulk, lerp(0.18, 0.1, spindly), lerp(0.32, 0.2, spindly));
        let shape =
            ramp(pair.flatness(), 3.0, 2.1) * ramp(pair.slenderness(), 0.8, 1.6) * ramp(self.descent(pair), -0.2, 0.25);
        let backbone = self.spine.line.at(self.spine.line.project(pair.base()));
        let beneath = ramp((pair.base() - backbone).dot(up) / self.body.girth, 0.6, 0.25);
        // A raptor's arms hang like legs, but stay off the floor even when it is not posed.
        let lifted =
            self.grounded(lead) * (1.0 - self.grounded(pair)) * ramp(offset.length() / lead.length(), 0.4, 0.6);
        let in_the_air = like * shape * Self::fleshy(pair) * beneath * (1.0 - f32::from(self.layout.mirrored) * lifted);
        in_line * (1.2 * on_the_floor).max(0.9 * in_the_air).min(1.0)
    }

    /// The best arms for a trunk that rises from `hips`, with the evidence that they make it upright.
    pub fn arms_above(&self, hips: Vec3, legs: Option<usize>) -> Option<(Candidate, f32)> {
        let (pairs, up) = (&self.layout.pairs, self.frame.up);
        let judged = |pair: usize| {
            let upright = ramp((pairs[pair].base() - hips).normalize_or_zero().dot(up), 0.5, 0.8);
            (Candidate { pair, evidence: self.as_arm(&pairs[pair]) }, upright)
        };
        let rank = |&(arms, upright): &(Candidate, f32)| {
            let pair = &pairs[arms.pair];
            let level = (pair.base().dot(up) - self.floor) / self.height;
            // Twin tails can be longer and thicker than the arms below them.
            let arms_below = |(other, above_hips): (Candidate, f32)| {
                let lower = &pairs[other.pair];
                let drop = ramp((pair.base() - lower.base()).dot(up), 0.06, 0.12);
                other.evidence
                    * above_hips
                    * drop
                    * ramp(lower.length() / pair.length(), 0.35, 0.55)
                    * ramp(lower.slenderness(), 1.5, 2.5)
                    * ramp(lower.flatness(), 2.3, 1.8)
            };
            let outranked = peak((0..pairs.len()).filter(|&other| Some(other) != legs).map(judged).map(arms_below));
            let size = pair.length() * pair.radius().sqrt() * (1.0 - 0.8 * ramp(outranked, 0.5, 0.8));
            arms.evidence * (0.3 + upright) * size * (1.0 - 0.3 * level)
                + self.pinned(pair, &[Bone::LowerArm, Bone::Hand])
        };
        // Where legs cross, the thighs above the crossing pair up apart from the shins.
        let leads_to_legs = |pair: &Pair| {
            let way = legs.into_iter().flat_map(|legs| self.body.tree.lineage(pairs[legs].fork));
            let shared = way.filter(|&node| pair.limbs.iter().any(|limb| limb.nodes[node])).count();
            shared as f32 * self.body.cell() > 0.35 * pair.length()
        };
        most((0..pairs.len()).filter(|&pair| Some(pair) != legs && !leads_to_legs(&pairs[pair])).map(judged), rank)
            .filter(|(arms, _)| arms.evidence > FAINTEST)
    }
}
