//! How well each body plan explains a body seen one way up. All evidence runs from 0 to 1.

use sinew_core::BodyPlan;

use crate::{
    layout::Pair,
    measure::{lerp, most, peak, ramp, span},
    view::{Candidate, View},
};

/// Less evidence than this makes neither a limb nor a plan.
pub(crate) const ENOUGH: f32 = 0.25;

pub(crate) struct Findings {
    /// The pair that carries the body, then the others by how surely they walk with it.
    pub legs: Vec<Candidate>,
    /// The best arms, with the evidence that they are above the legs.
    pub arms: Option<(Candidate, f32)>,
    /// The best arms if there are no legs.
    pub lone_arms: Option<Candidate>,
    /// That it stands on legs at all.
    pub standing: f32,
    /// That its trunk is taller than it is long.
    pub tall: f32,

    /// That it has arms on a tall trunk with no legs.
    pub legless: f32,
    /// That it has legs that cannot be seen.
    pub robed: f32,
    plans: [f32; BodyPlan::ALL.len()],
}

impl Findings {
    pub fn new(view: &View) -> Self {
        let pairs = &view.layout.pairs;
        let main = view.main_legs();
        let legs: Vec<Candidate> =
            main.into_iter().flat_map(|main| [vec![main], view.fellow_legs(main.pair)]).flatten().collect();
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|rank| legs.get(rank).map_or(0.0, |legs| legs.evidence));
        let wings = peak(pairs.iter().map(|pair| view.as_wing(pair)));
        let tall = ramp(view.stature(), 0.75, 1.25);

        let arms = main.and_then(|main| view.arms_above(pairs[main.pair].base(), Some(main.pair)));
        let armed = arms.map_or(0.0, |(arms, _)| arms.evidence * (1.0 - view.as_wing(&pairs[arms.pair])));
        let humanoid = arms.map_or(0.0, |(arms, upright)| first * arms.evidence * upright);
        let underside = view.body.middle.reject_from(view.frame.up) + view.frame.up * (view.floor - 0.3 * view.height);
        let lone_arms = view.arms_above(underside, None).map(|(arms, _)| arms);
        let legless = lone_arms.map_or(0.0, |arms| arms.evidence * tall * (1.0 - first));
        let robed = 0.7 * legless * lone_arms.map_or(0.0, |arms| ends_in_a_hem(view, arms));

        let (finned, serpent) = (view.spine.tail_fin(view.body, view.layout), serpent(view));
        // Flippers can hang like a pair of legs, but then the tail is a fin.
        let standing = first * (1.0 - 0.75 * finned * (1.0 - wings) * (1.0 - second) * (1.0 - humanoid));
        let on_two = standing * (1.0 - second) * (1.0 - wings * (1.0 - armed)) * (0.7 + 0.3 * armed);
        let above_both = f32::from(arms.zip(legs.get(1)).is_some_and(|((arms, _), second)| {
            arms.pair != second.pair && pairs[arms.pair].length() > 0.7 * pairs[second.pair].length()
        }));
        let radial = main.zip(arms).map_or(0.0, |(legs, (arms, _))| radial(&pairs[legs.pair], &pairs[arms.pair]));
        let plans = BodyPlan::ALL.map(|plan| match plan {
            BodyPlan::Biped => on_two.max(humanoid * (1.0 - 0.5 * second) * (1.0 - third)).max(robed) * (1.0 - radial),
            BodyPlan::Quadruped => {
                (standing * second).sqrt()
                    * (1.0 - third)
                    * (1.0 - 0.7 * humanoid * ramp(view.stature(), 0.9, 1.3) * above_both)
                    * headed(view, &legs)
            }
            BodyPlan::Hexapod => (standing * third).sqrt() * (1.0 - fourth),
            BodyPlan::Octopod => (standing * fourth).sqrt(),
            BodyPlan::Avian => 0.9 * wings * (1.0 - second) * (1.0 - armed * standing),
            BodyPlan::Aquatic => {
                streamlined(view, tall, finned) * (1.0 - standing) * (1.0 - serpent) * (1.0 - 0.6 * wings)
            }
            BodyPlan::Serpent => serpent,
            _ => ENOUGH.max(0.6 * legless * (1.0 - wings)),
        });
        Self { legs, arms, lone_arms, standing, tall, legless, robed, plans }
    }

    pub fn evidence(&self, plan: BodyPlan) -> f32 {
        self.plans[plan as usize]
    }

    pub fn likeliest(&self) -> BodyPlan {
        most(BodyPlan::ALL, |&plan| self.evidence(plan)).unwrap_or(BodyPlan::Other)
    }

    /// The evidence for a plan, less half of that for its closest rival.
    pub fn confidence(&self, plan: BodyPlan) -> f32 {
        let rivals = BodyPlan::ALL.into_iter().filter(|&other| other != plan && other != BodyPlan::Other);
        (self.evidence(plan) - 0.5 * peak(rivals.map(|other| self.evidence(other)))).clamp(0.0, 1.0)
    }
}

/// A robe, or legs fused into one, ends broad on the floor and far below the arms. A ghost tapers.
fn ends_in_a_hem(view: &View, arms: Candidate) -> f32 {
    let (body, up, band) = (view.body, view.frame.up, 0.06 * view.height);
    let cells = body.solid.positions.iter().filter(|cell| cell.dot(up) < view.floor + band).count();
    let area = cells as f32 * body.cell().powi(3) / band.max(body.cell());
    let drop = view.layout.pairs[arms.pair].base().dot(up) - view.floor;
    ramp(drop / body.girth, 2.0, 3.0) * ramp(area / body.girth.powi(2), 0.35, 0.7)
}

/// A beast goes on ahead of its front legs, and a chair or a table does not.
fn headed(view: &View, legs: &[Candidate]) -> f32 {
    let forward = view.frame.forward;
    let (_, snout) = span([view.body.bounds.min, view.body.bounds.max], forward);
    let (_, front_legs) = span(legs.iter().take(2).map(|legs| view.layout.pairs[legs.pair].base()), forward);
    lerp(0.27, 1.0, ramp(snout - front_legs, 0.06, 0.11))
}

/// Like the arms of a starfish: two pairs of one tapering shape, around one hub.
fn radial(a: &Pair, b: &Pair) -> f32 {
    let alike = |of: fn(&Pair) -> f32| ramp(of(a).min(of(b)) / of(a).max(of(b)), 0.8, 0.9);
    let taper =
        |pair: &Pair| ramp(pair.mean(|limb| limb.radius_between(0.1, 0.3) / limb.radius_between(0.7, 0.9)), 1.4, 1.8);
    alike(Pair::length)
        * alike(Pair::radius)
        * taper(a)
        * taper(b)
        * ramp(a.base().distance(b.base()) / a.length(), 0.55, 0.4)
}

/// Long, round, evenly thick and bare.
fn serpent(view: &View) -> f32 {
    let (body, spine) = (view.body, view.spine);
    let slenderness = spine.slenderness(body);
    let round = ramp(spine.typical(0.2, 0.8, |section| section.major / section.minor), 2.0, 1.5);
    let longest_limb = peak(view.layout.pairs.iter().map(|pair| pair.length() * view.flanks(pair)));
    let bare = ramp(longest_limb / spine.line.length(), 0.09, 0.04);
    let even = ramp(spine.typical(0.15, 0.85, |section| section.radius()) / body.girth, 0.55, 0.8);
    ramp(slenderness, 4.5, 7.5) * round * bare * (0.5 + 0.5 * even.max(ramp(slenderness, 8.0, 12.0)))
}

/// Longer than it is thick, or ending in a fin, and with no long round limbs.
fn streamlined(view: &View, tall: f32, finned: f32) -> f32 {
    let longest_limb = peak(view.layout.pairs.iter().map(|pair| pair.length() * ramp(pair.flatness(), 3.0, 2.0)));
    let long = 0.75 * ramp(view.trunk_length() / (2.0 * view.body.girth), 1.2, 1.9) * (1.0 - 0.8 * tall);
    let has_fins = view.layout.pairs.iter().any(|pair| pair.flatness() > 1.8 && pair.slenderness() > 1.0);
    (long * if has_fins { 1.0 } else { 0.6 }).max(finned) * ramp(longest_limb / view.trunk_length(), 0.55, 0.28)
}
