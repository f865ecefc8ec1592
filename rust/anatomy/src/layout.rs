//! Sorts the branches of the curve skeleton into pairs of limbs and single protrusions, given the side-to-side axis.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::Bounds;

use crate::{
    body::Body,
    limb::Limb,
    matching::{Match, are_parted},
    measure::quantile,
};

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

    /// The gap between the two bases.
    pub fn width(&self) -> f32 {
        self.limbs[0].base().distance(self.limbs[1].base())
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
    /// The size of the box around the trunk.
    pub trunk_extent: Vec3,
    /// Whether the body is symmetric across the axis, and so not posed.
    pub mirrored: bool,
}

impl Layout {
    /// With `mirrored`, the body is symmetric about the plane through the origin, and pairs must be too.
    pub fn new(body: &Body, lateral: Vec3, mirrored: bool) -> Self {
        let count = body.tree.branches.len();
        let (mut taken, mut bumps, mut pairs) = (vec![false; count], vec![false; count], Vec::new());
        let with_later = |a: usize| (a + 1..count).filter_map(move |b| Match::new(body, [a, b], lateral, mirrored));
        let mut matches: Vec<Match> = (0..count).into_par_iter().flat_map_iter(with_later).collect();
        matches.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        for found in &matches {
            let [a, b] = found.branches;
            if taken[a] || taken[b] || (bumps[a] && bumps[b]) {
                continue;
            }
            (taken[a], taken[b]) = (true, true);
            let measure = |branch: usize| Limb::new(body, found.fork, branch, &taken);
            let limbs: [Limb; 2] = rayon::join(|| measure(a), || measure(b)).into();
            if limbs.iter().any(|limb| limb.length() < 2.0 * body.cell())
                || limbs.iter().all(Limb::is_corner)
                || are_halves(&limbs)
            {
                (taken[a], taken[b], bumps[a], bumps[b]) = (false, false, true, true);
                continue;
            }
            limbs.iter().flat_map(|limb| &limb.branches).for_each(|&branch| taken[branch] = true);
            match pairs
                .iter_mut()
                .find(|pair: &&mut Pair| (0..2).any(|side| runs_within(body, &limbs[side], &pair.limbs[side])))
            {
                Some(pair) => pair.limbs.iter_mut().zip(&limbs).for_each(|(limb, part)| limb.absorb(part)),
                None => pairs.push(Pair { limbs, fork: found.fork, mismatch: found.mismatch }),
            }
        }
        let is_trunk = |node: usize| pairs.iter().flat_map(|pair| &pair.limbs).all(|limb| !limb.nodes[node]);
        let trunk: Vec<bool> = (0..body.tree.nodes.len()).map(is_trunk).collect();
        let trunk_extent = Bounds::of(body.cells_of(&trunk)).extent().max(Vec3::splat(body.cell()));
        Self { pairs, singles: (0..count).filter(|&branch| !taken[branch]).collect(), trunk, trunk_extent, mirrored }
    }
}

/// Whether two limbs are too close to be more than the two sides of one snout or tail.
fn are_halves([left, right]: &[Limb; 2]) -> bool {
    let gaps = [0.2, 0.35, 0.5, 0.65, 0.8].map(|share| right.line.distance(left.line.share(share)));
    quantile(gaps, 0.75) < 0.7 * (left.radius + right.radius)
}

/// Whether a limb is only a second route through another: along the far edge of a fin, or between skin and sleeve.
fn runs_within(body: &Body, part: &Limb, whole: &Limb) -> bool {
    let is_within = |&share: &f32| {
        let point = part.line.share(share);
        let nearest = whole.line.at(whole.line.project(point));
        let gap = point.distance(nearest);
        nearest != whole.base()
            && (gap < 1.2 * whole.breadth || (gap < 0.4 * whole.length() && !are_parted(body, point, nearest)))
    };
    [0.3, 0.45, 0.6, 0.75, 0.9].into_iter().filter(is_within).count() >= 4
}
