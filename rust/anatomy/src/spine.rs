//! The main line of a body, from one end of its trunk to the other.

use glam::Vec3;

use crate::{
    body::Body,
    curve::Curve,
    layout::{Layout, Pair},
    measure::{median, most, peak, ramp},
    section::Section,
};

#[derive(Clone, Debug)]
pub(crate) struct Spine {
    pub line: Curve,
    /// The cut at each point of `line`.
    pub sections: Vec<Section>,
}

impl Spine {
    /// The thickest long way through the trunk, preferring one that runs along `direction` and ending furthest that way.
    pub fn new(body: &Body, layout: &Layout, direction: Vec3, lateral: Vec3) -> Self {
        let tree = &body.tree;
        // Thickness counts, so that the line passes by fins and horns.
        let mut worth = vec![(0.0, 0.0); tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                let (step, thickness) = (node.position - body.position(parent), (node.radius / body.girth).sqrt());
                let (length, advance) = worth[parent];
                worth[index] =
                    (length + step.length() * (thickness - 0.12), advance + step.dot(direction) * thickness.max(0.3));
            }
        }
        let tips = layout.singles.iter().map(|&branch| tree.branches[branch].tip());
        let ends: Vec<usize> = tips.chain(layout.pairs.iter().map(|pair| pair.fork)).chain([0]).collect();
        let score = |&(from, to): &(usize, usize)| {
            let (a, b) = (body.position(from), body.position(to));
            let aside = |end: Vec3| (end - body.middle).dot(lateral).abs();
            worth[from].0 + worth[to].0 - 2.0 * worth[tree.fork(from, to)].0 + 0.9 * (worth[to].1 - worth[from].1)
                - 0.25 * (aside(a) + aside(b))
        };
        let (from, to) =
            most(ends.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to))), score).unwrap_or((0, 0));
        let mut path = tree.path(from, to);
        // A lure, a horn or a tongue that turns away from the head is not more head.
        let is_thin = |node: &&usize| tree.nodes[**node].radius < 0.15 * body.girth;
        let snout = path.len() - path.iter().rev().take_while(is_thin).count().min(path.len() - 1);
        let spike = body.curve(&path[snout - 1..]);
        if spike.length() > body.girth && (spike.end() - spike.start()).dot(direction) < 0.7 * spike.length() {
            path.truncate(snout);
        }
        let mut line = to_the_surface(body, &body.curve(&path), direction);
        let mut sections = Vec::new();
        for _ in 0..2 {
            line = line.resampled((line.length() / 48.0).max(body.cell())).smoothed(3);
            let cut = |index: usize| {
                let (point, depth) = (line.points[index], body.depth(line.points[index]));
                let normal = line.tangent(line.arc(index), (1.5 * depth).max(4.0 * body.cell()));
                body.section_of(&layout.trunk, point, normal, 1.8 * depth + 3.0 * body.cell())
            };
            sections = (0..line.points.len()).map(cut).collect();
            line = Curve::new(sections.iter().map(|section| section.centre)).smoothed(2);
        }
        Self { line, sections }
    }

    pub fn reversed(mut self) -> Self {
        self.sections.reverse();

        Self { line: self.line.reversed(), ..self }
    }

    pub fn section_at(&self, arc: f32) -> &Section {
        let index = (0..self.sections.len()).take_while(|&index| self.line.arc(index) < arc).count();
        &self.sections[index.min(self.sections.len() - 1)]
    }

    /// The typical value of a measure between two shares of the length.
    pub fn typical(&self, from: f32, to: f32, of: impl Fn(&Section) -> f32) -> f32 {
        let last = (self.sections.len() - 1) as f32;
        median(self.sections[(from * last) as usize..=(to * last) as usize].iter().map(of))
    }

    /// The evidence, from 0 to 1, that the rear end spreads into a fin: it narrows, then widens while getting thin.
    pub fn tail_fin(&self, body: &Body, layout: &Layout) -> f32 {
        let rear = self.line.between(0.0, 0.2 * self.line.length());
        let near_rear = |pair: &&Pair| rear.distance(pair.base()) < 0.08 && pair.length() < 0.3;
        let flukes = peak(layout.pairs.iter().filter(near_rear).map(|pair| ramp(pair.flatness(), 1.5, 2.5)));
        let blade = ramp(self.typical(0.02, 0.12, |section| section.major / section.minor), 2.2, 3.5);
        flukes.max(blade) * ramp(self.typical(0.02, 0.12, |section| section.minor) / body.girth, 0.45, 0.3)
    }

    /// Length over greatest diameter.
    pub fn slenderness(&self, body: &Body) -> f32 {
        self.line.length() / (2.0 * body.girth)
    }
}

/// A path that ends at a fork, between flukes or ears, stops short of the skin.
fn to_the_surface(body: &Body, route: &Curve, direction: Vec3) -> Curve {
    // A ball has no long way through it, and the route wanders.
    let is_short = route.length() < 3.0 * body.girth;
    let route = if is_short { &Curve::new([body.position(0)]) } else { route };
    let beyond = |arc: f32, sign: f32| {
        let (end, way) = (route.at(arc), if is_short { direction } else { route.tangent(arc, 0.08) } * sign);
        end + way * (body.volume.run(end, way) - body.cell()).max(0.0)
    };
    let inner = route.points.iter().copied().filter(|_| !is_short);
    Curve::new([beyond(0.0, -1.0)].into_iter().chain(inner).chain([beyond(route.length(), 1.0)]))
}
