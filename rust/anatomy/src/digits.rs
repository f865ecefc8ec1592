//! Decides which lesser branches are part of a limb: its fingers and toes, and the ribs of its membrane.

use crate::{body::Body, curve::Curve, measure::median, section};

/// Branches that fork past this share of a limb's route are its digits.
const DIGITS_FROM: f32 = 0.42;
/// A membrane is thinner than this share of the body's girth, and at least this many times as wide as it is thick.
const SHEET_GIRTH: f32 = 0.33;
const SHEET_FLATNESS: f32 = 4.0;

/// Marks a path's nodes with its digits and the ribs of its membrane.
pub(crate) fn gather(
    body: &Body,
    path: &[usize],
    route: &Curve,
    branch: usize,
    taken: &[bool],
) -> (Vec<bool>, Vec<usize>) {
    let tree = &body.tree;
    let mut shares = vec![None; tree.nodes.len()];
    for (index, &node) in path.iter().enumerate().skip(1) {
        shares[node] = Some(index as f32 / path.len() as f32);
    }
    let thickness = median(path[path.len() / 3..].iter().map(|&node| tree.nodes[node].radius));
    let (mut branches, ribs) = (vec![branch], ribs(body, route));
    for (index, other) in tree.branches.iter().enumerate().filter(|&(index, _)| index != branch && !taken[index]) {
        let Some(first) = other.nodes.clone().find(|&node| shares[node].is_none()) else { continue };
        let forks_at: Option<f32> = tree.nodes[first].parent.and_then(|parent| shares[parent]);
        let is_slight = other.protrusion < 0.2 * route.length();
        let is_digit = forks_at
            .is_some_and(|share| share > DIGITS_FROM || (share > 0.2 && other.protrusion < 0.35 * route.length()));
        let is_on_sheet = ribs[index] || (shares[other.anchor] == Some(1.0) && is_slight && ribs.contains(&true));
        // An arm that touches the brim of a hat is in its cuts too, but is far thicker.
        let is_thin =
            || median(other.nodes.clone().map(|node| tree.nodes[node].radius)) < 1.3 * thickness + 1.5 * body.cell();
        if (is_digit || (is_on_sheet && is_thin())) && other.protrusion < 0.8 * route.length() {
            // A rib starts in the trunk, and only its thin part is membrane.
            let thick = (first..other.nodes.end)
                .take_while(|&node| !is_digit && tree.nodes[node].radius > SHEET_GIRTH * body.girth);
            (first + thick.count()..other.nodes.end).for_each(|node| shares[node] = Some(1.0));
            branches.push(index);
        }
    }
    (shares.iter().map(Option::is_some).collect(), branches)
}

/// Marks the branches that share a thin sheet with the outer part of a route.
fn ribs(body: &Body, route: &Curve) -> Vec<bool> {
    let tree = &body.tree;
    let mut ribs = vec![false; tree.branches.len()];
    for step in 4..10 {
        let arc = route.length() * step as f32 / 10.0;
        if body.depth(route.at(arc)) > SHEET_GIRTH * body.girth {
            continue;
        }
        let mut met = Vec::new();
        let cut = section::cut(&body.volume, route.at(arc), route.tangent(arc, 0.1), 0.3, |cell, _| {
            let is_thin = body.volume.depth(cell) < SHEET_GIRTH * body.girth;
            met.extend(
                body.owner(cell).map(|owner| tree.nodes[owner]).filter(|node| node.radius < SHEET_GIRTH * body.girth),
            );
            is_thin && body.owner(cell).is_some_and(|owner| tree.nodes[owner].radius < SHEET_GIRTH * body.girth)
        });
        if cut.major > SHEET_FLATNESS * cut.minor {
            met.iter().for_each(|node| ribs[node.branch] = true);
        }
    }
    ribs
}
