//! What each pair of limbs is, and how well each body plan explains them, if the body stands a given way up.

use glam::Vec3;
use sinew_core::{BodyPlan, Bone, Frame, Role};

use crate::{
    body::Body,
    layout::{Layout, Pair},
    measure::{lerp, most, peak, ramp, span},
    spine::Spine,
};

/// Evidence below this does not make a limb.
const ENOUGH: f32 = 0.25;

/// Indices into the layout's pairs, with the evidence for each plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// From the front backwards.
    pub legs: Vec<usize>,
    pub arms: Option<usize>,
    pub wings: Vec<usize>,
    /// Whether the trunk stands on end.
    pub upright: bool,
    /// From 0 to 1, in the order of [`BodyPlan::ALL`].
    pub evidence: [f32; 8],
    /// The evidence for two legs with two arms above them.
    pub humanoid: f32,
    /// The evidence for arms on a trunk with no legs.
    pub legless: f32,
    /// The evidence that it stands on legs at all.
    pub standing: f32,
}

/// A body seen one way up.
pub(crate) struct View<'a> {
    pub body: &'a Body,
    pub layout: &'a Layout,
    /// The main line, taken along the forward axis.
    pub spine: &'a Spine,
    pub frame: Frame,
    pub pins: &'a [(Role, Vec3)],
}

impl View<'_> {
    /// The floor's level and the body's height.
    pub fn floor_and_height(&self) -> (f32, f32) {
        let (floor, top) = span([self.body.bounds.min, self.body.bounds.max], self.frame.up);
        (floor, top - floor)
    }

    /// How far a pair's ends are above the floor.
    fn clearance(&self, pair: &Pair) -> f32 {
        // A thin tail may hang below the feet, so only limbs and the thick of the body set the floor.
        let up = self.frame.up;
        let thick = self.body.tree.nodes.iter().filter(|node| node.radius > 0.3 * self.body.girth);
        let limbs = self.layout.pairs.iter().flat_map(|pair| &pair.limbs).map(|limb| -limb.reach(-up));
        let floor = thick.map(|node| node.position.dot(up) - 1.2 * node.radius).chain(limbs).fold(f32::MAX, f32::min);
        pair.mean(|limb| -limb.reach(-up)) - floor.max(self.floor_and_height().0)
    }

    fn grounded(&self, pair: &Pair) -> f32 {
        ramp(self.clearance(pair), 0.06 + 0.3 * pair.length(), 0.015 + 0.06 * pair.length())
    }

    /// How steeply a pair goes down, from its highest knee if it arches.
    fn descent(&self, pair: &Pair) -> f32 {
        pair.mean(|limb| {
            let drop = |share: f32| (limb.line.share(share) - limb.tip()).normalize_or_zero().dot(self.frame.up);
            // Only the foot shows under a long skirt, and that lies level.
            let from_fork = (limb.stem.start() - limb.tip()).normalize_or_zero().dot(self.frame.up);
            drop(0.0).max(drop(0.45)).max(from_fork - 0.3)
        })
    }

    /// 1 if the user pinned one of these bones on a pair, -1 if only elsewhere, and 0 with no such pin.
    fn pinned(&self, pair: &Pair, bones: &[Bone]) -> f32 {
        let pins = self.pins.iter().filter(|(role, _)| bones.contains(&role.bone));
        let on_pair = |point: Vec3| pair.limbs.iter().any(|limb| limb.line.distance(point) < 2.0 * limb.breadth);
        pins.map(|&(_, point)| if on_pair(point) { 1.0 } else { -1.0 }).reduce(f32::max).unwrap_or(0.0)
    }

    fn as_leg(&self, pair: &Pair) -> f32 {
        let (grounded, descent) = (self.grounded(pair), self.descent(pair));
        let dangles = 0.6 * ramp(descent, 0.3, 0.75) * ramp(pair.slenderness(), 1.0, 2.5);
        let stance = (grounded * ramp(descent, 0.0, 0.4)).max(dangles);
        let shape =
            ramp(pair.flatness(), 3.6, 2.0) * ramp(pair.slenderness(), 0.15, 0.6) * ramp(pair.length(), 0.02, 0.07);
        (stance * shape + 0.6 * self.pinned(pair, &[Bone::LowerLeg, Bone::Foot, Bone::Toes]).max(0.0)).min(1.0)
    }

    fn as_wing(&self, pair: &Pair) -> f32 {
        let span = pair.length() / self.spine.line.length().max(pair.length());
        ramp(pair.flatness(), 1.9, 3.2) * ramp(pair.length(), 0.1, 0.2) * ramp(span, 0.22, 0.4)
            // What hangs straight down is a cape or a skirt.
            * ramp(pair.direction().dot(self.frame.up), -0.8, -0.6)
    }

    /// The evidence that a pair grows from the two flanks, unlike a forked tongue.
    fn flanks(&self, pair: &Pair) -> f32 {
        ramp(pair.width() / self.body.girth, 0.25, 0.7)
    }

    fn as_arm(&self, pair: &Pair) -> f32 {
        let raised = pair.direction().dot(self.frame.up);
        let shape = ramp(pair.slenderness(), 0.4, 1.2) * ramp(pair.length(), 0.04, 0.13) * self.flanks(pair);
        shape * (1.0 - 0.7 * ramp(raised, 0.4, 0.8)) * (1.0 - 0.65 * ramp(pair.flatness(), 2.0, 4.0))
    }

    /// The best arms for a trunk that rises from `hips`, and how upright that makes it.
    fn arms_above(&self, hips: Vec3, other_than: Option<usize>) -> Option<(usize, f32, f32)> {
        let (floor, height) = self.floor_and_height();
        let judged = |(index, pair): (usize, &Pair)| {
            let rise = pair.base() - hips;
            let upright = ramp(rise.normalize_or_zero().dot(self.frame.up), 0.5, 0.8);
            let level = (pair.base().dot(self.frame.up) - floor) / height;
            let evidence = self.as_arm(pair) * (1.0 - 0.6 * ramp(level, 0.85, 0.97));
            let rank = evidence * (0.3 + upright) * pair.length() * pair.radius().sqrt() * (1.0 - 0.3 * level)
                + self.pinned(pair, &[Bone::LowerArm, Bone::Hand]).max(0.0);
            (index, evidence, upright, rank)
        };
        let others = self.layout.pairs.iter().enumerate().filter(|&(index, _)| Some(index) != other_than);
        let (index, evidence, upright, _) = most(others.map(judged), |judged| judged.3)?;
        (evidence > 0.4 * ENOUGH).then_some((index, evidence, upright))
    }

    /// The pairs that walk along with the main one, each with its evidence, best first.
    fn fellow_legs(&self, main: usize) -> Vec<(usize, f32)> {
        let (pairs, up) = (&self.layout.pairs, self.frame.up);
        let lead = &pairs[main];
        let judged = |(index, pair): (usize, &Pair)| {
            let offset = pair.base() - lead.base();
            let ratio = |of: &dyn Fn(&Pair) -> f32| of(pair).min(of(lead)) / of(pair).max(of(lead));
            let (length, bulk) = (ratio(&Pair::length), ratio(&|pair| pair.length() * pair.radius().powi(2)));
            let spindly = ramp(pair.slenderness().min(lead.slenderness()), 3.0, 5.0) * ramp(offset.length(), 0.3, 0.15);
            // Legs stand one behind the other, where arms are above or beside the legs.
            let in_line = ramp(offset.normalize_or_zero().dot(self.frame.forward).abs(), 0.35, 0.65)
                .max(0.8 * spindly * ramp(offset.dot(up).abs(), 0.2, 0.1));
            let planted = self.grounded(pair) * self.grounded(lead);
            let on_the_floor = planted
                * ramp(length, lerp(0.2, 0.4, spindly), lerp(0.4, 0.6, spindly))
                * ramp(bulk, 0.03, 0.1)
                * self.as_leg(pair);
            // In the air, only a pair much like the legs is legs: a raptor's arms hang down too.
            let like = ramp(length, 0.52, 0.7) * ramp(bulk, lerp(0.18, 0.1, spindly), lerp(0.32, 0.2, spindly));
            let shape = ramp(pair.flatness(), 3.0, 2.1)
                * ramp(pair.slenderness(), 0.8, 1.6)
                * ramp(self.descent(pair), -0.2, 0.25);
            let backbone = self.spine.line.at(self.spine.line.project(pair.base()));
            let is_under = ramp((pair.base() - backbone).dot(up) / self.body.girth, 0.6, 0.25);
            let is_held_up = f32::from(self.layout.mirrored)
                * self.grounded(lead)
                * (1.0 - self.grounded(pair))
                * ramp(offset.length() / lead.length(), 0.4, 0.6);
            let shape = shape * is_under * (1.0 - is_held_up);
            (index, in_line * (1.2 * on_the_floor).max(0.9 * like * shape).min(1.0))
        };
        let mut fellows: Vec<(usize, f32)> =
            pairs.iter().enumerate().filter(|&(index, _)| index != main).map(judged).collect();
        fellows.sort_by(|a, b| b.1.total_cmp(&a.1));
        fellows
    }

    /// Reads the body as `plan`, or as the plan with most evidence.
    pub fn read(&self, plan: Option<BodyPlan>) -> (BodyPlan, Reading) {
        let pairs = &self.layout.pairs;
        let mut reading = Reading::default();
        let rank = |&index: &usize| {
            self.as_leg(&pairs[index]).powi(2)
                * (pairs[index].length() * pairs[index].radius()).sqrt()
                * (0.4 + self.grounded(&pairs[index]))
        };
        // Arms may be longer than legs and hang as low, but they start higher.
        let lies_below = |index: usize| {
            let below = |other: &Pair| {
                let offset = pairs[index].base() - other.base();
                self.as_leg(other)
                    * ramp(offset.dot(self.frame.up) - offset.dot(self.frame.forward).abs(), 0.03, 0.1)
                    * ramp(self.clearance(other) - self.clearance(&pairs[index]), 0.1, 0.03)
            };
            peak(pairs.iter().map(below))
        };
        let main = most(0..pairs.len(), |index| rank(index) * (1.0 - ramp(lies_below(*index), 0.1, 0.5) * 0.95))
            .filter(|&index| self.as_leg(&pairs[index]) > 0.4 * ENOUGH);
        reading.standing = main.map_or(0.0, |main| self.as_leg(&pairs[main]));
        let fellows = main.map(|main| self.fellow_legs(main)).unwrap_or_default();
        let [depth, trunk_height] =
            [self.frame.forward, self.frame.up].map(|axis| self.layout.trunk_extent.dot(axis).abs());
        // A tower of a trunk stands on two legs, whatever else is near the floor.
        let more =
            |rank: usize| fellows.get(rank).map_or(0.0, |fellow| fellow.1) * ramp(trunk_height / depth, 2.3, 1.5);
        let wings = peak(pairs.iter().map(|pair| self.as_wing(pair)));

        let above_legs = main.and_then(|main| self.arms_above(pairs[main].base(), Some(main)));
        reading.humanoid = above_legs.map_or(0.0, |(_, arm, upright)| reading.standing * arm * upright);
        let (floor, height) = self.floor_and_height();
        let underside = self.body.middle.reject_from(self.frame.up) + self.frame.up * (floor - 0.3 * height);
        let alone = self.arms_above(underside, None);
        let tall = ramp(trunk_height / depth, 0.75, 1.25);
        reading.legless = alone.map_or(0.0, |(_, arm, _)| arm * tall * (1.0 - reading.standing));

        // A robe, or legs fused into one, ends broad on the floor. A ghost tapers.
        let hem =
            self.body.solid.positions.iter().filter(|cell| cell.dot(self.frame.up) < floor + 0.06 * height).count();
        let hem = hem as f32 * self.body.cell().powi(3) / (0.06 * height) / self.body.girth.powi(2);
        let robed = alone.map_or(0.0, |(arms, ..)| {
            ramp((pairs[arms].base().dot(self.frame.up) - floor) / self.body.girth, 2.0, 3.0)
        }) * reading.legless
            * ramp(hem, 0.35, 0.7);

        let slenderness = self.spine.slenderness(self.body);
        let roundness = ramp(self.spine.typical(0.2, 0.8, |section| section.major / section.minor), 2.0, 1.5);
        let limbed = ramp(
            peak(pairs.iter().map(|pair| pair.length() * self.flanks(pair))) / self.spine.line.length(),
            0.04,
            0.09,
        );
        let even = ramp(self.spine.typical(0.15, 0.85, |section| section.radius()) / self.body.girth, 0.55, 0.8);
        let serpent = ramp(slenderness, 4.5, 7.5)
            * roundness
            * (1.0 - limbed)
            * (0.5 + 0.5 * even.max(ramp(slenderness, 8.0, 12.0)));
        let finned = self.spine.tail_fin(self.body, self.layout);
        let long_limbs =
            ramp(peak(pairs.iter().map(|pair| pair.length() * ramp(pair.flatness(), 3.0, 2.0))) / depth, 0.4, 0.8);
        let streamlined = (ramp(depth / (2.0 * self.body.girth), 1.3, 2.0) * (1.0 - 0.8 * tall) * 0.75).max(finned)
            * (1.0 - long_limbs);
        // Flippers can hang like a pair of legs, but then the tail is a fin.
        reading.standing *= 1.0 - 0.75 * finned * (1.0 - wings) * (1.0 - more(0)) * (1.0 - reading.humanoid);
        let (standing, has_arms) =
            (reading.standing, above_legs.map_or(0.0, |(arms, arm, _)| arm * (1.0 - self.as_wing(&pairs[arms]))));
        let legs = |count: usize| standing.sqrt() * more(count - 2).sqrt() * (1.0 - more(count - 1));
        reading.evidence = [
            (standing * (1.0 - more(0)) * (1.0 - wings * (1.0 - has_arms)) * (0.7 + 0.3 * has_arms))
                .max(reading.humanoid * (1.0 - 0.5 * more(0)) * (1.0 - more(1)))
                .max(0.7 * robed),
            legs(2),
            wings * (1.0 - more(0)) * (1.0 - has_arms * standing) * 0.9,
            streamlined * (1.0 - standing) * (1.0 - serpent) * (1.0 - 0.6 * wings),
            serpent,
            legs(3),
            standing.sqrt() * more(2).sqrt(),
            ENOUGH.max(0.6 * reading.legless * (1.0 - wings)),
        ];
        let likeliest = most(BodyPlan::ALL, |&plan| reading.evidence[plan as usize]).unwrap_or(BodyPlan::Other);
        let plan = plan.unwrap_or(likeliest);

        let wanted = match plan {
            BodyPlan::Biped => usize::from(standing > 0.7 * robed),
            BodyPlan::Avian => usize::from(standing > ENOUGH),
            BodyPlan::Quadruped => 2,
            BodyPlan::Hexapod => 3,
            BodyPlan::Octopod => 4,
            BodyPlan::Aquatic | BodyPlan::Serpent | BodyPlan::Other => 0,
        };
        let plausible =
            fellows.iter().map(|fellow| fellow.0).filter(|&index| pairs[index].slenderness() > 0.5 || more(0) > ENOUGH);
        reading.legs = main.into_iter().chain(plausible).take(wanted).collect();
        reading.legs.sort_by(|&a, &b| {
            (pairs[b].base() + 0.2 * pairs[b].tip())
                .dot(self.frame.forward)
                .total_cmp(&(pairs[a].base() + 0.2 * pairs[a].tip()).dot(self.frame.forward))
        });
        match (plan, reading.legs.first()) {
            (BodyPlan::Biped | BodyPlan::Avian, Some(&legs)) => {
                let arms =
                    above_legs.filter(|&(arms, ..)| plan == BodyPlan::Biped || self.as_wing(&pairs[arms]) < ENOUGH);
                reading.arms = arms.map(|(arms, ..)| arms);
                let rise = (self.body.middle - pairs[legs].base()).normalize_or_zero().dot(self.frame.up);
                reading.upright = match above_legs {
                    Some((_, arm, upright)) if arm > ENOUGH => upright > 0.4 && (plan == BodyPlan::Biped || tall > 0.5),
                    _ => tall > 0.2 && rise > 0.5,
                };
            }
            (BodyPlan::Biped | BodyPlan::Avian | BodyPlan::Other, None) => {
                reading.upright = plan == BodyPlan::Biped || reading.legless > ENOUGH;
                let arms = alone.filter(|&(arms, ..)| reading.upright && self.as_wing(&pairs[arms]) < 2.0 * ENOUGH);
                reading.arms = arms.map(|(arms, ..)| arms);
            }
            _ => {}
        }
        if plan != BodyPlan::Aquatic {
            let is_free = |index: &usize| !reading.legs.contains(index) && reading.arms != Some(*index);
            reading.wings =
                (0..pairs.len()).filter(is_free).filter(|&index| self.as_wing(&pairs[index]) > ENOUGH).collect();
        }
        (plan, reading)
    }
}

impl Reading {
    /// From 0 to 1: the evidence for a plan, less some of that for its closest rival.
    pub fn confidence(&self, plan: BodyPlan) -> f32 {
        let rivals = BodyPlan::ALL.into_iter().filter(|&other| other != plan && other != BodyPlan::Other);
        (self.evidence[plan as usize] - 0.5 * peak(rivals.map(|other| self.evidence[other as usize]))).clamp(0.0, 1.0)
    }
}
