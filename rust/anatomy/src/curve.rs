//! Polylines measured by arc length.

use glam::Vec3;
use sinew_geometry::segment_share;

use crate::measure::{least, lerp};

/// A polyline of at least one point.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub points: Vec<Vec3>,
    arcs: Vec<f32>,
}

impl Curve {
    pub fn new(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points: Vec<Vec3> = points.into_iter().collect();
        let mut arcs = vec![0.0];
        for pair in points.windows(2) {
            arcs.push(arcs[arcs.len() - 1] + pair[0].distance(pair[1]));
        }
        Self { points, arcs }
    }

    pub fn length(&self) -> f32 {
        self.arcs[self.arcs.len() - 1]
    }

    pub fn start(&self) -> Vec3 {
        self.points[0]
    }

    pub fn end(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    /// The arc length at one of the points.
    pub fn arc(&self, index: usize) -> f32 {
        self.arcs[index]
    }

    /// The point at an arc length, which is clamped to the curve.
    pub fn at(&self, arc: f32) -> Vec3 {
        let next = self.arcs.partition_point(|&reached| reached <= arc);
        if next == 0 {
            self.start()
        } else if next == self.arcs.len() {
            self.end()
        } else {
            let (from, to) = (self.arcs[next - 1], self.arcs[next]);
            self.points[next - 1].lerp(self.points[next], (arc - from) / (to - from))
        }
    }

    /// The point at a share of the length.
    pub fn share(&self, share: f32) -> Vec3 {
        self.at(share * self.length())
    }

    /// The direction over a stretch of `reach` to either side.
    pub fn tangent(&self, arc: f32, reach: f32) -> Vec3 {
        (self.at(arc + reach) - self.at(arc - reach)).normalize_or(Vec3::Z)
    }

    /// The arc length of the nearest point.
    pub fn project(&self, point: Vec3) -> f32 {
        let mut best = (point.distance_squared(self.start()), 0.0);
        for (index, pair) in self.points.windows(2).enumerate() {
            let share = segment_share(pair[0], pair[1], point);
            let gap = point.distance_squared(pair[0].lerp(pair[1], share));
            if gap < best.0 {
                best = (gap, lerp(self.arcs[index], self.arcs[index + 1], share));
            }
        }
        best.1
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        point.distance(self.at(self.project(point)))
    }

    /// The stretch between two arc lengths, backwards if `to` comes first.
    pub fn between(&self, from: f32, to: f32) -> Self {
        if to < from {
            return self.between(to, from).reversed();
        }
        let inner = self.points.iter().zip(&self.arcs).filter(|&(_, &arc)| arc > from && arc < to).map(|(&p, _)| p);
        Self::new([self.at(from)].into_iter().chain(inner).chain([self.at(to)]))
    }

    pub fn reversed(&self) -> Self {
        Self::new(self.points.iter().rev().copied())
    }

    /// This curve with a point before its start.
    pub fn from(&self, point: Vec3) -> Self {
        Self::new([point].into_iter().chain(self.points.iter().copied()))
    }

    /// `links + 1` points at even steps, both ends included.
    pub fn divide(&self, links: usize) -> Vec<Vec3> {
        (0..=links).map(|link| self.share(link as f32 / links as f32)).collect()
    }

    /// Points about `spacing` apart.
    pub fn resampled(&self, spacing: f32) -> Self {
        Self::new(self.divide(((self.length() / spacing).round() as usize).max(1)))
    }

    /// Rounds off wiggles, keeping both ends.
    pub fn smoothed(&self, passes: usize) -> Self {
        let mut points = self.points.clone();
        for _ in 0..passes {
            let mut before = points[0];
            for index in 1..points.len().saturating_sub(1) {
                let here = points[index];
                points[index] = here * 0.5 + (before + points[index + 1]) * 0.25;
                before = here;
            }
        }
        Self::new(points)
    }

    /// Arc lengths for joints that follow the curve's bends, each drawn towards its expected share of the length.
    /// `stiffness` weighs that pull against the error of cutting corners.
    pub fn corners(&self, expected: &[f32], stiffness: f32) -> Vec<f32> {
        const STEPS: usize = 40;
        let points = self.divide(STEPS);
        let scale = (self.length() * self.length() * STEPS as f32).max(f32::MIN_POSITIVE);
        let error = |from: usize, to: usize| {
            let (a, b) = (points[from], points[to]);
            points[from..to].iter().map(|&p| p.distance_squared(a.lerp(b, segment_share(a, b, p)))).sum::<f32>() / scale
        };
        // For each step, the cheapest way to put the latest joint there.
        let mut ways: Vec<(f32, Vec<usize>)> = vec![(0.0, vec![0])];
        for share in expected {
            let reach = |to: usize| {
                let earlier = ways.iter().filter(|(_, way)| way[way.len() - 1] < to);
                let costs = earlier.map(|(cost, way)| (cost + error(way[way.len() - 1], to), way));
                let (cost, way) = least(costs, |(cost, _)| *cost)?;
                Some((cost + stiffness * (to as f32 / STEPS as f32 - share).powi(2), [way, &[to][..]].concat()))
            };
            ways = (1..STEPS).filter_map(reach).collect();
        }
        let best = least(ways, |(cost, way)| cost + error(way[way.len() - 1], STEPS)).unwrap_or_default();
        best.1.iter().skip(1).map(|&step| self.length() * step as f32 / STEPS as f32).collect()
    }
}
