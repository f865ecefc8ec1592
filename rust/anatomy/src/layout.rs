//! Sorts the branches of the curve skeleton into pairs of limbs and single protrusions, given the side-to-side axis.

use glam::Vec3;

use crate::{
    body::Body,
    curve::Curve,
    limb::Limb,
    measure::{least, lerp},
};

/// Two routes pair up if their mirror images differ by less than this share of their length.
const MOST_MISMATCH: f32 = 0.95;
/// On a symmetric body, only a limb this long may be posed unlike its twin.
const POSABLE_LENGTH: f32 = 0.25;
const COMPARED_POINTS: usize = 8;

/// Two limbs that mirror each other.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    /// The limb on the positive side of the axis, then the other.
    pub limbs: [Limb; 2],
    /// The node where their routes part.
    pub fork: usize,
    /// 0 for exact mirror images.
    pub mismatch: f32,
}

impl Pair {
    /// The mean of a measure over both limbs.
    pub fn mean<T: std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>(&self, of: impl Fn(&Limb) -> T) -> T {
        (of(&self.limbs[0]) + of(&self.limbs[1])) * 0.5
    }

    pub fn base(&self) -> Vec3 {
        self.mean(Limb::base)
    }

    pub fn tip(&self) -> Vec3 {
        self.mean(Limb::tip)
    }

    pub fn length(&self) -> f32 {
        self.mean(Limb::length)
    }

    pub fn radius(&self) -> f32 {
        self.mean(|limb| limb.radius)
    }

    pub fn flatness(&self) -> f32 {
        self.mean(|limb| limb.flatness)
    }

    pub fn slenderness(&self) -> f32 {
        self.mean(Limb::slenderness)
    }

    /// The mean of the two directions, which is shorter the further they spread.
    pub fn direction(&self) -> Vec3 {
        self.mean(Limb::direction)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub pairs: Vec<Pair>,
    /// The branches that belong to no pair.
    pub singles: Vec<usize>,
    /// Marks the tree's nodes that belong to no pair.
    pub trunk: Vec<bool>,
}

impl Layout {
    /// With `mirrored`, the body is symmetric about the plane through the origin, and pairs must be too.
    pub fn new(body: &Body, lateral: Vec3, mirrored: bool) -> Self {
        let count = body.tree.branches.len();
        let (mut taken, mut bumps, mut pairs) = (vec![false; count], vec![false; count], Vec::new());
        let mut matches: Vec<Match> = (0..count)
            .flat_map(|a| (a + 1..count).map(move |b| (a, b)))
            .filter_map(|(a, b)| Match::new(body, [a, b], lateral, mirrored))
            .collect();
        matches.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        for found in &matches {
            let [a, b] = found.branches;
            if taken[a] || taken[b] || (bumps[a] && bumps[b]) {
                continue;
            }
            (taken[a], taken[b]) = (true, true);
            let limbs = found.branches.map(|branch| Limb::new(body, found.fork, branch, &taken));
            if limbs.iter().any(|limb| limb.length() < 2.0 * body.cell()) {
                (taken[a], taken[b], bumps[a], bumps[b]) = (false, false, true, true);
                continue;
            }
            limbs.iter().flat_map(|limb| &limb.branches).for_each(|&branch| taken[branch] = true);
            pairs.push(Pair { limbs, fork: found.fork, mismatch: found.mismatch });
        }
        let is_trunk = |node: usize| pairs.iter().flat_map(|pair| &pair.limbs).all(|limb| !limb.nodes[node]);
        let trunk = (0..body.tree.nodes.len()).map(is_trunk).collect();
        Self { pairs, singles: (0..count).filter(|&branch| !taken[branch]).collect(), trunk }
    }
}

/// Two branches that could be a pair.
struct Match {
    branches: [usize; 2],
    fork: usize,
    mismatch: f32,
    merit: f32,
}

impl Match {
    fn new(body: &Body, mut branches: [usize; 2], lateral: Vec3, mirrored: bool) -> Option<Self> {
        let tree = &body.tree;
        let tips = branches.map(|branch| tree.branches[branch].tip());
        let fork = tree.fork(tips[0], tips[1]);
        let mut routes = tips.map(|tip| {
            let nodes = tree.path(tip, fork);
            Curve::new(nodes.iter().step_by(3).chain([&fork]).map(|&node| body.position(node)))
        });
        // A route may run along the trunk before the other forks off, so they are compared from their tips.
        let (short, long) = (routes[0].length().min(routes[1].length()), routes[0].length().max(routes[1].length()));
        let free = short - 0.5 * tree.nodes[fork].radius;
        if free < 2.0 * body.cell() || long > 1.5 * short + 2.0 * tree.nodes[fork].radius {
            return None;
        }
        let side = |route: &Curve| (0..4).map(|step| route.at(free * step as f32 / 4.0).dot(lateral)).sum::<f32>();
        if side(&routes[0]) < side(&routes[1]) {
            routes.swap(0, 1);
            branches.swap(0, 1);
        }
        let origin = body.position(fork);
        let plane = if mirrored { 0.0 } else { origin.dot(lateral) };
        let (mut apart, mut off_mirror, mut unlike, mut girth) = (0.0, 0.0, 0.0, 0.0);
        for step in 0..COMPARED_POINTS {
            let share = step as f32 / COMPARED_POINTS as f32;
            let [a, b] = [0, 1].map(|side| routes[side].at(share * free));
            apart += (a - b).dot(lateral);
            // A pose moves the far end most, so that counts least.
            let weight = if mirrored { 1.0 } else { lerp(0.6, 1.4, share) };
            off_mirror += weight * (a - lateral * (2.0 * (a.dot(lateral) - plane))).distance(b);
            let depths = [a, b].map(|point| body.depth(point) + body.cell());
            unlike += (depths[0] - depths[1]).abs();
            girth += depths[0] + depths[1];
        }
        let count = COMPARED_POINTS as f32;
        let (apart, off_mirror) = (apart / count, off_mirror / count);
        let scale = free.min(1.5 * apart + 0.3 * free) + 2.0 * body.cell();
        let mismatch =
            off_mirror / scale + unlike / girth + 0.3 * (long - short - tree.nodes[fork].radius).max(0.0) / long;
        let limit = if mirrored && free < POSABLE_LENGTH { 0.5 * MOST_MISMATCH } else { MOST_MISMATCH };
        let size = least(branches.map(|branch| tree.branches[branch].protrusion), |&size| size)?;
        let merit = (size + 0.5 * free) * (1.0 - mismatch / limit).powi(2);
        (apart > 2.0 * body.cell() && apart > 0.6 * off_mirror && mismatch < limit).then_some(Self {
            branches,
            fork,
            mismatch,
            merit,
        })
    }
}
