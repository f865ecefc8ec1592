//! Finds the nearest triangle at four samples a pixel.

use std::ops::Range;

use glam::{I64Vec2, Vec3};

/// Corners snap to this many steps a sample, so that edge tests are exact and neighbours leave no cracks.
const SUBSTEPS: i64 = 64;
/// A triangle with a corner further out than this many pixels is not drawn.
const GUARD_BAND: f32 = 1e6;

/// What one sample sees.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub depth: f32,
    pub triangle: u32,
}

impl Sample {
    pub const EMPTY: Self = Self { depth: f32::INFINITY, triangle: u32::MAX };

    pub fn is_empty(self) -> bool {
        self.triangle == u32::MAX
    }
}

/// A picture's samples, two across and two down for each pixel.
pub(crate) struct Samples {
    across: usize,
    down: usize,
    samples: Vec<Sample>,
    drawn: Vec<Range<usize>>,
}

impl Samples {
    /// Draws triangles whose points are in pixels.
    pub fn of(points: &[Vec3], triangles: &[[u32; 3]], [width, height]: [usize; 2]) -> Self {
        let (across, down) = (width * 2, height * 2);
        let drawn = vec![Range { start: width, end: 0 }; height];
        let mut samples = Self { across, down, samples: vec![Sample::EMPTY; across * down], drawn };
        for (index, triangle) in triangles.iter().enumerate() {
            let corners = triangle.map(|vertex| points[vertex as usize]);
            if corners.iter().all(|corner| corner.abs().cmplt(Vec3::splat(GUARD_BAND)).all()) {
                samples.fill(corners, index as u32);
            }
        }
        samples
    }

    /// The columns of a row of pixels outside which nothing was drawn.
    pub fn drawn_in_row(&self, y: usize) -> Range<usize> {
        self.drawn[y].clone()
    }

    pub fn of_pixel(&self, x: usize, y: usize) -> [Sample; 4] {
        let first = 2 * y * self.across + 2 * x;
        [first, first + 1, first + self.across, first + self.across + 1].map(|index| self.samples[index])
    }

    /// The depth at a pixel, or at the nearest one in the picture.
    pub fn depth_near(&self, x: isize, y: isize) -> f32 {
        let (x, y) = ((2 * x).clamp(0, self.across as isize - 1), (2 * y).clamp(0, self.down as isize - 1));
        self.samples[y as usize * self.across + x as usize].depth
    }

    fn fill(&mut self, corners: [Vec3; 3], triangle: u32) {
        let [a, b, c] = corners.map(|corner| ((corner.truncate() * 2.0 - 0.5) * SUBSTEPS as f32).as_i64vec2());
        let last = I64Vec2::new(self.across as i64, self.down as i64) - 1;
        let low = (a.min(b).min(c).max(I64Vec2::ZERO) + (SUBSTEPS - 1)) / SUBSTEPS;
        let high = (a.max(b).max(c) >> SUBSTEPS.ilog2()).min(last);
        let area = (b - a).perp_dot(c - a);
        if area == 0 || low.cmpgt(high).any() {
            return;
        }
        for drawn in &mut self.drawn[low.y as usize / 2..=high.y as usize / 2] {
            *drawn = drawn.start.min(low.x as usize / 2)..drawn.end.max(high.x as usize / 2 + 1);
        }
        let edges = [(b, c), (c, a), (a, b)].map(|(from, to)| (from, (to - from) * area.signum()));
        let across = edges.map(|(_, edge)| -edge.y * SUBSTEPS);
        let down = edges.map(|(_, edge)| edge.x * SUBSTEPS);
        let depths = corners.map(|corner| f64::from(corner.z) / area.abs() as f64);
        let depth_of = |shares: [i64; 3]| (0..3).map(|corner| shares[corner] as f64 * depths[corner]).sum::<f64>();
        let add = |a: [i64; 3], b: [i64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
        let mut row_shares = edges.map(|(from, edge)| edge.perp_dot(low * SUBSTEPS - from));
        let (mut row_depth, deeper_across, deeper_down) = (depth_of(row_shares), depth_of(across), depth_of(down));
        for y in low.y as usize..=high.y as usize {
            let (mut shares, mut depth) = (row_shares, row_depth);
            for sample in &mut self.samples[y * self.across..][low.x as usize..=high.x as usize] {
                // No branch: which samples pass is too irregular to predict.
                let wins = (shares[0] | shares[1] | shares[2] >= 0) & ((depth as f32) < sample.depth);
                *sample = std::hint::select_unpredictable(wins, Sample { depth: depth as f32, triangle }, *sample);
                (shares, depth) = (add(shares, across), depth + deeper_across);
            }
            (row_shares, row_depth) = (add(row_shares, down), row_depth + deeper_down);
        }
    }
}
