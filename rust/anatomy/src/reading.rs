//! Settles on a body plan, and says which pairs of limbs are its legs, arms and wings.

use sinew_core::BodyPlan;

use crate::{
    findings::{ENOUGH, Findings},
    view::{Candidate, View},
};

/// Limbs are indices into the layout's pairs.
pub(crate) struct Reading {
    pub plan: BodyPlan,
    /// From the front backwards.
    pub legs: Vec<usize>,
    pub arms: Option<usize>,
    pub wings: Vec<usize>,
    /// Whether the trunk stands on end.
    pub upright: bool,
    pub findings: Findings,
}

impl Reading {
    /// Reads the body as `plan`, or as the plan with most evidence.
    pub fn new(view: &View, plan: Option<BodyPlan>) -> Self {
        let pairs = &view.layout.pairs;
        let findings = Findings::new(view);
        let plan = plan.unwrap_or_else(|| findings.likeliest());
        let legs = legs(view, &findings, plan);
        let wing_evidence = |arms: &Candidate| view.as_wing(&pairs[arms.pair]);
        let (upright, arms) = match (plan, legs.first()) {
            (BodyPlan::Biped | BodyPlan::Avian, Some(&legs)) => {
                let rise = (view.body.middle - pairs[legs].base()).normalize_or_zero().dot(view.frame.up);
                let upright = match findings.arms {
                    Some((arms, above)) if arms.evidence > ENOUGH => {
                        above > 0.4 && (plan == BodyPlan::Biped || findings.tall > 0.5)
                    }
                    _ => rise > 0.5 && findings.tall > if view.spine.slenderness(view.body) < 1.7 { 0.2 } else { 0.7 },
                };
                (
                    upright,
                    findings
                        .arms
                        .map(|(arms, _)| arms)
                        .filter(|arms| plan == BodyPlan::Biped || wing_evidence(arms) < ENOUGH),
                )
            }
            (BodyPlan::Biped | BodyPlan::Avian | BodyPlan::Other, None) => {
                let upright = plan == BodyPlan::Biped || findings.legless > ENOUGH || view.stature() > 1.5;
                (upright, findings.lone_arms.filter(|arms| upright && wing_evidence(arms) < 2.0 * ENOUGH))
            }
            _ => (false, None),
        };
        let arms = arms.map(|arms| arms.pair);
        let is_wing =
            |pair: &usize| !legs.contains(pair) && arms != Some(*pair) && view.as_wing(&pairs[*pair]) > ENOUGH;
        let wings = (0..pairs.len()).filter(|pair| plan != BodyPlan::Aquatic && is_wing(pair)).collect();
        Self { plan, legs, arms, wings, upright, findings }
    }

    /// Whether a pair is legs, arms or wings.
    pub fn names(&self, pair: usize) -> bool {
        self.legs.contains(&pair) || self.arms == Some(pair) || self.wings.contains(&pair)
    }
}

/// The pairs of legs that a plan always has.
pub(crate) fn leg_pairs(plan: BodyPlan) -> usize {
    match plan {
        BodyPlan::Biped => 1,
        BodyPlan::Quadruped => 2,
        BodyPlan::Hexapod => 3,
        BodyPlan::Octopod => 4,
        _ => 0,
    }
}

fn legs(view: &View, findings: &Findings, plan: BodyPlan) -> Vec<usize> {
    let pairs = &view.layout.pairs;
    let wanted = match plan {
        BodyPlan::Biped => usize::from(findings.standing > findings.robed),
        BodyPlan::Avian => usize::from(findings.standing > ENOUGH),
        _ => leg_pairs(plan),
    };
    let could_walk = |legs: &&Candidate| {
        legs.evidence > 0.0 || (pairs[legs.pair].slenderness() > 1.0 && pairs[legs.pair].length() > 0.1)
    };
    let mut legs: Vec<usize> = findings.legs.iter().filter(could_walk).take(wanted).map(|legs| legs.pair).collect();
    let ahead = |&pair: &usize| (pairs[pair].base() + 0.2 * pairs[pair].tip()).dot(view.frame.forward);
    legs.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
    legs
}
