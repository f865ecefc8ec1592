//! The main line of a body, from one end of its trunk to the other.

use glam::Vec3;

use crate::{
    body::Body,
    curve::Curve,
    layout::Layout,
    measure::{median, most},
    section::Section,
};

#[derive(Clone, Debug)]
pub(crate) struct Spine {
    pub line: Curve,
    /// The cut at each point of `line`.
    pub sections: Vec<Section>,
    /// The tree's nodes that it follows.
    pub path: Vec<usize>,
}

impl Spine {
    /// The thickest long way through the trunk, preferring one that runs along `direction` and ending furthest that way.
    pub fn new(body: &Body, layout: &Layout, direction: Vec3, lateral: Vec3) -> Self {
        let tree = &body.tree;
        // Thickness counts, so that the line passes by fins and horns.
        let mut worth = vec![0.0; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                let step = node.position.distance(body.position(parent));
                worth[index] = worth[parent] + step * (node.radius / body.girth).sqrt();
            }
        }
        let tips = layout.singles.iter().map(|&branch| tree.branches[branch].tip());
        let ends: Vec<usize> = tips.chain(layout.pairs.iter().map(|pair| pair.fork)).chain([0]).collect();
        let score = |&(from, to): &(usize, usize)| {
            let (a, b) = (body.position(from), body.position(to));
            let aside = |end: Vec3| (end - body.middle).dot(lateral).abs();
            worth[from] + worth[to] - 2.0 * worth[tree.fork(from, to)] + 0.45 * (b - a).dot(direction)
                - 0.25 * (aside(a) + aside(b))
        };
        let (from, to) =
            most(ends.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to))), score).unwrap_or((0, 0));
        let path = tree.path(from, to);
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
        Self { line, sections, path }
    }

    pub fn reversed(mut self) -> Self {
        self.sections.reverse();
        self.path.reverse();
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

    /// Length over greatest diameter.
    pub fn slenderness(&self, body: &Body) -> f32 {
        self.line.length() / (2.0 * body.girth)
    }
}

/// A path that ends at a fork, between flukes or ears, stops short of the skin.
fn to_the_surface(body: &Body, route: &Curve, direction: Vec3) -> Curve {
    let is_short = route.length() < body.girth;
    let beyond = |arc: f32, sign: f32| {
        let (end, way) = (route.at(arc), if is_short { direction } else { route.tangent(arc, 0.08) } * sign);
        end + way * (body.volume.run(end, way) - body.cell()).max(0.0)
    };
    let inner = route.points.iter().copied().filter(|_| !is_short);
    Curve::new([beyond(0.0, -1.0)].into_iter().chain(inner).chain([beyond(route.length(), 1.0)]))
}
