//! Which pairs of limbs the body stands on.

use sinew_core::{BodyPlan, Bone};

use super::{Setting, branches::Pair, figure::Figure, flesh::FLAT, least, most};

/// A limb stands if it comes down to this share of the height at which it starts.
const STANDING: f32 = 0.35;
/// Forelegs start at least this far ahead of hind legs. What starts closer, on a biped, is a skirt.
const STRIDE: f32 = 0.1;

/// The legs from the front to the back, and the other pairs.
pub(super) fn choose(figure: &Figure, pairs: Vec<Pair>, setting: &Setting) -> (Vec<Pair>, Vec<Pair>) {
    let expected = match setting.plan {
        BodyPlan::Biped | BodyPlan::Avian => 1,
        BodyPlan::Quadruped => 2,
        BodyPlan::Hexapod => 3,
        BodyPlan::Octopod => 4,
        _ => 0,
    };
    let swims = matches!(setting.plan, BodyPlan::Aquatic | BodyPlan::Serpent);

    let is_named_leg = |pair: &Pair| pair.given(figure).map(|bone| matches!(bone, Bone::UpperLeg | Bone::Leg));
    let candidates =
        (0..pairs.len()).filter(|&at| is_named_leg(&pairs[at]) != Some(false) && !pairs[at].swings(figure));
    let (standing, others): (Vec<usize>, Vec<usize>) =
        candidates.partition(|&at| is_named_leg(&pairs[at]) == Some(true) || stands(figure, &pairs[at], swims));

    let merit = |&at: &usize| merit(figure, &pairs[at]);
    let mut chosen = Vec::from_iter(most(standing.iter().copied(), merit));
    if let Some(&main) = chosen.first() {
        let is_fellow = |&at: &usize| {
            let (pair, apart) = (&pairs[at], pairs[at].base - pairs[main].base);
            let arms_above = standing.len() == 2 && apart.y.abs() > apart.z.abs() && apart.y.abs() > STRIDE;
            let beside = apart.z.abs() > STRIDE.max(apart.y.abs()) && figure.flatness(pair.path()) < FLAT;
            at != main && pair.length > 0.4 * pairs[main].length && if expected == 1 { beside } else { !arms_above }
        };
        chosen.extend(standing.iter().copied().filter(is_fellow));
    }
    // In flight, or over a tail that hangs lower, legs do not reach the floor.
    let mut hanging: Vec<usize> = others.into_iter().filter(|&at| hangs(figure, &pairs[at], expected)).collect();
    hanging.sort_by(|&a, &b| pairs[a].lowest.total_cmp(&pairs[b].lowest));
    if chosen.is_empty() || expected > 2 || setting.plan_is_given {
        chosen.extend(hanging.into_iter().take(expected - chosen.len().min(expected)));
    }
    // The mesh shows legs, and the lower of two pairs has to be them however little it says.
    let paired = || (0..pairs.len()).filter(|&at| pairs[at].is_paired() && !pairs[at].swings(figure));
    if chosen.is_empty() && setting.plan == BodyPlan::Biped && paired().count() > 1 {
        let is_low = |&at: &usize| pairs[at].base.y < 0.6 * figure.height && is_named_leg(&pairs[at]) != Some(false);
        let lowest = least(paired().filter(is_low), |&at| pairs[at].base.y);
        chosen.extend(lowest.filter(|&legs| paired().any(|at| pairs[at].base.y > pairs[legs].base.y + 0.08)));
    }
    if setting.plan_is_given && setting.plan != BodyPlan::Other {
        chosen.truncate(expected);
    }
    let (legs, rest): (Vec<_>, Vec<_>) = pairs.into_iter().enumerate().partition(|(at, _)| chosen.contains(at));
    [legs, rest].map(|pairs| pairs.into_iter().map(|(_, pair)| pair).collect()).into()
}

fn stands(figure: &Figure, pair: &Pair, swims: bool) -> bool {
    let drop = pair.base.y - pair.lowest;
    let reaches_floor = pair.lowest < STANDING * pair.base.y && drop > 0.1 * pair.length && pair.length > 0.05;
    // A fish's fins are its lowest part too.
    let is_jointed = || pair.path().len() > 2 && drop > 0.7 * pair.length && figure.flatness(pair.path()) < FLAT;
    reaches_floor && pair.is_paired() && (!swims || is_jointed())
}

fn hangs(figure: &Figure, pair: &Pair, expected: usize) -> bool {
    let is_low = expected > 1 || pair.base.y < 0.5 * figure.height;
    let descends = pair.direction().y < [-0.5, -0.5, -0.2, 0.1, 0.1][expected];
    is_low && descends && pair.is_paired() && pair.path().len() > 1
}

/// Tells legs from the chains of a long dress, and from arms that hang as low.
fn merit(figure: &Figure, pair: &Pair) -> f32 {
    const DEEP: f32 = 0.015;
    (figure.depth(pair.path()) / DEEP).min(1.0) + pair.length.min(0.3)
        - 5.0 * pair.lowest
        - pair.base.y
        - pair.tip.x.abs()
}
