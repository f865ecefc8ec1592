//! The edges of an eye, or the line between lips, in a picture.

use glam::Vec2;
use sinew_face::steps;

/// Two edges over the same evenly spaced x.
#[derive(Clone, Debug)]
pub struct Outline {
    pub ends: [f32; 2],
    /// The upper edge's y and the lower's, in each column.
    columns: Vec<Vec2>,
}

impl Outline {
    pub const COLUMNS: usize = 65;

    pub fn new(ends: [f32; 2], column: impl Fn(f32) -> [f32; 2]) -> Self {
        Self { ends, columns: steps(ends[0], ends[1], Self::COLUMNS).map(|x| column(x).into()).collect() }
    }

    pub fn width(&self) -> f32 {
        self.ends[1] - self.ends[0]
    }

    pub fn height(&self) -> f32 {
        self.columns.iter().map(|column| column.x - column.y).fold(0.0, f32::max)
    }

    pub fn centre(&self) -> Vec2 {
        let x = self.ends[0].midpoint(self.ends[1]);
        Vec2::new(x, self.middle(x))
    }

    /// An x as -1 at one corner and 1 at the other.
    pub fn across(&self, x: f32) -> f32 {
        2.0 * (x - self.ends[0]) / self.width() - 1.0
    }

    /// The upper and the lower edge at an x. They are level beyond the corners.
    pub fn column(&self, x: f32) -> [f32; 2] {
        let along = (0.5 + 0.5 * self.across(x)).clamp(0.0, 1.0) * (Self::COLUMNS - 1) as f32;
        let column = (along as usize).min(Self::COLUMNS - 2);
        self.columns[column].lerp(self.columns[column + 1], along - column as f32).into()
    }

    pub fn middle(&self, x: f32) -> f32 {
        let [upper, lower] = self.column(x);
        upper.midpoint(lower)
    }

    /// The points of the upper edge (0) or the lower (1).
    pub fn edge(&self, edge: usize) -> impl Iterator<Item = Vec2> + Clone {
        steps(self.ends[0], self.ends[1], Self::COLUMNS).zip(&self.columns).map(move |(x, own)| Vec2::new(x, own[edge]))
    }

    /// The nearest point of either edge.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let on = |(a, b): (Vec2, Vec2)| {
            a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0))
        };
        let all = [0, 1].into_iter().flat_map(|edge| self.edge(edge).zip(self.edge(edge).skip(1))).map(on);
        all.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    pub fn holds(&self, point: Vec2) -> bool {
        let [upper, lower] = self.column(point.x);
        self.across(point.x).abs() < 1.0 && lower < point.y && point.y < upper
    }

    /// How far a point is outside it. It is negative inside, and only a bound when it is more than `reach`.
    pub fn outside(&self, point: Vec2, reach: f32) -> f32 {
        let [upper, lower] = self.column(point.x);
        let bound = (self.ends[0] - point.x)
            .max(point.x - self.ends[1])
            .max((point.y - upper).max(lower - point.y) - self.height());
        if bound > reach {
            bound
        } else {
            self.nearest(point).distance(point) * if self.holds(point) { -1.0 } else { 1.0 }
        }
    }

    /// The corner at the lesser x, the other corner, and the middles of the upper and the lower edge.
    pub fn handles(&self) -> [Vec2; 4] {
        let ([from, to], x) = (self.ends.map(|x| Vec2::new(x, self.middle(x))), self.centre().x);
        let [upper, lower] = self.column(x).map(|y| Vec2::new(x, y));
        [from, to, upper, lower]
    }

    /// The same, bent to pass through new [`Self::handles`], unless its corners would cross.
    pub fn bent(&self, pins: [Option<Vec2>; 4]) -> Option<Self> {
        let own = self.handles();
        let [from, to] = [0, 1].map(|corner| pins[corner].unwrap_or(own[corner]));
        let shift = |t: f32| (from - own[0]).lerp(to - own[1], 0.5 + 0.5 * t).y;
        let pulls = [2, 3].map(|edge| pins[edge].map_or(0.0, |pin| pin.y - own[edge].y - shift(0.0)));
        let column = |x: f32| {
            let t = 2.0 * (x - from.x) / (to.x - from.x) - 1.0;
            let old = self.column(self.centre().x + 0.5 * t * self.width());
            let [upper, lower] = [0, 1].map(|edge| old[edge] + shift(t) + pulls[edge] * (1.0 - t * t));
            [upper.max(lower), lower]
        };
        (to.x - from.x > 0.02).then(|| Self::new([from.x, to.x], column))
    }
}
