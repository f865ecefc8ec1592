//! Measures one protrusion: where it leaves the body, its centre line and its cross sections.

use glam::Vec3;
use sinew_geometry::centroid;

use crate::{
    body::Body,
    curve::Curve,
    digits::gather,
    measure::{least, median, most, peak, quantile, span},
    section::{self, Section},
};

/// A cut is clear of the body when this share of it belongs to the limb.
const CLEAR_SHARE: f32 = 0.85;
/// A cube's corner gains 0.9 in radius for each unit of length, and a pointed ear about 0.35.
const CORNER_SLOPE: f32 = 0.6;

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
    /// The same ratio where it is flatter, as in the outer half of a bat's wing.
    pub spread: f32,
    /// The depth along its centre line over its radius: near 1 for flesh, and small for cloth however it is folded.
    pub solidity: f32,
}

impl Limb {
    /// The limb that runs from the node `fork` to the tip of a branch. Branches marked `taken` are left alone.
    pub fn new(body: &Body, fork: usize, branch: usize, taken: &[bool]) -> Self {
        let path = body.tree.path(fork, body.tree.branches[branch].tip());
        let route = body.curve(&path);
        let (mut nodes, mut branches) = gather(body, &path, &route, branch, taken);
        let clear: Vec<bool> = (0..route.points.len()).map(|index| is_clear(body, &nodes, &route, index)).collect();
        // The split that best parts buried cuts from clear ones, so that a contact further out does not matter.
        let misfits = |&split: &usize| {
            1.5 * clear[..split].iter().filter(|&&clear| clear).count() as f32
                + clear[split..].iter().filter(|&&clear| !clear).count() as f32
        };
        let base = least(0..clear.len() - 1, misfits).unwrap_or(0);
        let (stem, free) = (route.between(0.0, route.arc(base)), Curve::new(route.points[base..].iter().copied()));
        let (line, sections) = centre_line(body, &nodes, &free);
        let line = square_end(body, &nodes, line, &sections);
        let buried = path.iter().take_while(|&&node| route.project(body.position(node)) < route.arc(base));
        buried.for_each(|&node| nodes[node] = false);
        // What is longer than the limb turned out to be is no digit of it, but another limb that forks from its stem.
        let is_longer = |other: &mut usize| *other != branch && body.tree.branches[*other].protrusion > line.length();
        for other in branches.extract_if(.., is_longer) {
            body.tree.branches[other]
                .nodes
                .clone()
                .filter(|node| !path.contains(node))
                .for_each(|node| nodes[node] = false);
        }
        let radius = median(sections.iter().map(Section::radius));
        Self {
            radius,
            solidity: (median(free.points.iter().map(|&point| body.depth(point))) + 0.6 * body.cell()) / radius,
            breadth: median(sections.iter().map(|section| section.major)),
            flatness: median(sections.iter().map(|section| section.major / section.minor)),
            spread: quantile(sections.iter().map(|section| section.major / section.minor), 0.72),
            line,
            sections,
            stem,
            nodes,
            branches,
        }
    }

    /// Takes in another limb's nodes.
    pub fn absorb(&mut self, part: &Self) {
        self.nodes.iter_mut().zip(&part.nodes).for_each(|(marked, &owned)| *marked |= owned);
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

    /// Length over diameter: about 1 for a stub, and 2 or more for a true limb.
    pub fn slenderness(&self) -> f32 {
        self.length() / (2.0 * self.radius)
    }

    /// Whether it widens as fast as the corner of a box does.
    pub fn is_corner(&self) -> bool {
        self.radius_between(0.1, 0.3) - self.radius_between(0.7, 0.9) > CORNER_SLOPE * 0.6 * self.length()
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
}

/// Whether the cut across a route holds little but the limb. If it touches something, the cut may stop at its own skin.
fn is_clear(body: &Body, nodes: &[bool], route: &Curve, index: usize) -> bool {
    let (point, volume) = (route.points[index], &body.volume);
    let depth = body.depth(point);
    let normal = route.tangent(route.arc(index), depth.max(3.0 * body.cell()));
    let own_cut = |stops_at_skin: bool| {
        let (mut own, mut all) = (0.0, 0.0);
        let cut = section::cut(volume, point, normal, 2.5 * depth + 0.12, |cell, _| {
            let admitted = !(stops_at_skin && volume.is_wall(cell));
            own += f32::from(admitted && body.owner(cell).is_some_and(|owner| nodes[owner]));
            all += f32::from(admitted);
            admitted
        });
        (own >= CLEAR_SHARE * all).then_some(cut)
    };
    // A pocket between the plates of a trunk is far smaller than the trunk is deep.
    own_cut(false).is_some()
        || own_cut(true)
            .is_some_and(|cut| cut.radius() + 1.5 * body.cell() > 0.8 * depth && cut.major < 1.5 * depth + body.cell())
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

/// The route through a blunt end runs into one of its corners. This leads it to the middle of the end instead.
fn square_end(body: &Body, nodes: &[bool], line: Curve, sections: &[Section]) -> Curve {
    let last_third = &sections[sections.len() * 2 / 3..];
    let bend = line.length() - (2.2 * peak(last_third.iter().map(|section| section.minor))).min(0.4 * line.length());
    let (from, reach) = (line.at(bend), line.length() - bend);
    let way = line.tangent(bend - 0.25 * reach, 0.5 * reach);
    if (line.end() - from).normalize_or_zero().dot(way) < 0.6 {
        return line;
    }
    let near: Vec<Vec3> = body.cells_of(nodes).filter(|cell| cell.distance(from) < 1.3 * reach).collect();
    let (_, furthest) = span(near.iter().copied(), way);
    let Some(end) = centroid(near.into_iter().filter(|cell| cell.dot(way) > furthest - 0.25 * reach)) else {
        return line;
    };
    let end = end + way * (furthest - end.dot(way));
    let straightened = |index: usize| match (line.arc(index) - bend) / reach {
        share if share > 0.0 => from.lerp(end, share),
        _ => line.points[index],
    };
    Curve::new((0..line.points.len()).map(straightened))
}
