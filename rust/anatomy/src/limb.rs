//! Measures one protrusion: where it leaves the body, its centre line and its cross sections.

use glam::Vec3;

use crate::{
    body::Body,
    curve::Curve,
    measure::{least, median, most, peak},
    section::{self, Section},
};

/// A cut is clear of the body when this share of it belongs to the limb.
const CLEAR_SHARE: f32 = 0.85;
/// Branches that fork past this share of a limb's route are its digits.
const DIGITS_FROM: f32 = 0.42;

#[derive(Clone, Debug)]
pub(crate) struct Limb {
    /// The centre line from where the limb leaves the body to its tip.
    pub line: Curve,
    /// The cut at each point of `line`.
    pub sections: Vec<Section>,
    /// The way from the body's own skeleton to the start of `line`.
    pub stem: Curve,
    /// Marks the tree's nodes that are part of it.
    pub nodes: Vec<bool>,
    /// The branches of the tree that it takes in, its own first.
    pub branches: Vec<usize>,
    /// Its typical radius.
    pub radius: f32,
    /// Its typical half width, the long way across.
    pub breadth: f32,
    /// Its typical ratio of width to thickness.
    pub flatness: f32,
    /// Its volume.
    pub bulk: f32,
}

impl Limb {
    /// The limb that runs from the node `fork` to the tip of a branch. Branches marked `taken` are left alone.
    pub fn new(body: &Body, fork: usize, branch: usize, taken: &[bool]) -> Self {
        let path = body.tree.path(fork, body.tree.branches[branch].tip());
        let (mut nodes, branches) = gather(body, &path, branch, taken);
        let route = body.curve(&path);
        let probe = |index: usize| {
            let (point, mut own, mut all) = (route.points[index], 0.0, 0.0);
            let depth = body.depth(point);
            let normal = route.tangent(route.arc(index), depth.max(3.0 * body.cell()));
            section::cut(&body.volume, point, normal, 2.5 * depth + 0.12, |cell, _| {
                own += f32::from(body.owner(cell).is_some_and(|owner| nodes[owner]));
                all += 1.0;
                true
            });
            own >= CLEAR_SHARE * all
        };
        let clear: Vec<bool> = (0..route.points.len()).map(probe).collect();
        // The split that best parts buried cuts from clear ones, so that a contact further out does not matter.
        let misfits = |&split: &usize| {
            1.5 * clear[..split].iter().filter(|&&clear| clear).count() as f32
                + clear[split..].iter().filter(|&&clear| !clear).count() as f32
        };
        let base = least(0..clear.len() - 1, misfits).unwrap_or(0);
        let (stem, free) = (route.between(0.0, route.arc(base)), Curve::new(route.points[base..].iter().copied()));
        let (line, sections) = centre_line(body, &nodes, &free);
        let buried = path.iter().take_while(|&&node| route.project(body.position(node)) < route.arc(base));
        buried.for_each(|&node| nodes[node] = false);
        let step = line.length() / sections.len() as f32;
        Self {
            radius: median(sections.iter().map(Section::radius)),
            breadth: median(sections.iter().map(|section| section.major)),
            flatness: median(sections.iter().map(|section| section.major / section.minor)),
            bulk: sections.iter().map(|section| section.area * step).sum(),
            line,
            sections,
            stem,
            nodes,
            branches,
        }
    }

    pub fn base(&self) -> Vec3 {
        self.line.start()
    }

    pub fn tip(&self) -> Vec3 {
        self.line.end()
    }

    pub fn length(&self) -> f32 {
        self.line.length()
    }

    /// From base to tip, as a unit vector.
    pub fn direction(&self) -> Vec3 {
        (self.tip() - self.base()).normalize_or_zero()
    }

    /// Length over diameter: under 0.5 for the corner of a box, and 2 or more for a true limb.
    pub fn slenderness(&self) -> f32 {
        self.length() / (2.0 * self.radius)
    }

    /// The typical radius between two shares of the length.
    pub fn radius_between(&self, from: f32, to: f32) -> f32 {
        let last = (self.sections.len() - 1) as f32;
        median(self.sections[(from * last) as usize..=(to * last) as usize].iter().map(Section::radius))
    }

    /// How far its surface gets along a direction.
    pub fn reach(&self, direction: Vec3) -> f32 {
        let along = |section: &Section| section.centre.dot(direction) + 0.5 * section.minor;
        most(self.sections.iter().map(along), |&value| value).unwrap_or(0.0).max(self.tip().dot(direction))
    }

    /// The widest half width.
    pub fn widest(&self) -> f32 {
        peak(self.sections.iter().map(|section| section.major))
    }
}

/// Marks a path's nodes with its digits and the ribs of its membrane.
fn gather(body: &Body, path: &[usize], branch: usize, taken: &[bool]) -> (Vec<bool>, Vec<usize>) {
    let tree = &body.tree;
    let route = Curve::new(path.iter().map(|&node| body.position(node)));
    let mut shares = vec![None; tree.nodes.len()];
    for (index, &node) in path.iter().enumerate().skip(1) {
        shares[node] = Some(route.arc(index) / route.length());
    }
    let mut branches = vec![branch];
    for (index, other) in tree.branches.iter().enumerate().filter(|&(index, _)| index != branch && !taken[index]) {
        let Some(first) = other.nodes.clone().find(|&node| shares[node].is_none()) else { continue };
        let forks_at: Option<f32> = tree.nodes[first].parent.and_then(|parent| shares[parent]);
        let length = body.curve(&(first - 1..other.nodes.end).skip(1).collect::<Vec<_>>()).length();
        let is_digit = forks_at
            .is_some_and(|share| share > DIGITS_FROM || (share > 0.2 && other.protrusion < 0.2 * route.length()));
        let is_rib = shares[other.anchor].is_some_and(|share| share > 0.2)
            && other.protrusion < 0.8 * length
            && is_webbed(body, body.position(other.tip()), other.nodes.clone(), &route);
        if is_digit || is_rib {
            (first..other.nodes.end).for_each(|node| shares[node] = Some(1.0));
            branches.push(index);
        }
    }
    (shares.iter().map(Option::is_some).collect(), branches)
}

/// Whether a thin sheet joins the middle of a branch to a route.
fn is_webbed(body: &Body, tip: Vec3, nodes: std::ops::Range<usize>, route: &Curve) -> bool {
    let middle = body.tree.nodes[nodes.start + nodes.len() * 3 / 5];
    let normal = (tip - body.position(nodes.start)).normalize_or(Vec3::X);
    let cut = body.section(middle.position, normal, route.distance(middle.position) + 0.05);
    cut.major > 2.5 * cut.minor || cut.area > 6.0 * std::f32::consts::PI * middle.radius.max(body.cell()).powi(2)
}

/// Moves each point of a route to the middle of the limb's cut there.
fn centre_line(body: &Body, nodes: &[bool], route: &Curve) -> (Curve, Vec<Section>) {
    let cut = |index: usize| {
        let point = route.points[index];
        let depth = body.depth(point);
        let normal = route.tangent(route.arc(index), (1.5 * depth).max(4.0 * body.cell()));
        body.section_of(nodes, point, normal, 2.5 * depth + 0.2)
    };
    let sections: Vec<Section> = (0..route.points.len()).map(cut).collect();
    // In a sheet or a fork the middle of the cut can be far off, or in the air; there the route stands.
    let centre = |(section, &point): (&Section, &Vec3)| {
        point + (section.centre - point).clamp_length_max(1.2 * body.depth(point) + body.cell())
    };
    (Curve::new(sections.iter().zip(&route.points).map(centre)).smoothed(3), sections)
}
