//! Surfaces that are laid out directly: cloth, strands of hair and eyeballs.

use std::f32::consts::TAU;

use glam::Vec3;
use sinew_geometry::DisjointSets;

use crate::field::{Field, Shape};

/// Triangles with their own vertices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    /// A grid over the unit square. Where the surface closes or comes to a point, vertices coincide.
    pub fn sheet(columns: u32, rows: u32, point: impl Fn(f32, f32) -> Vec3) -> Self {
        let cells = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |at| (at, row)));
        let place = |(column, row)| point(column as f32 / columns as f32, row as f32 / rows as f32);
        let positions: Vec<Vec3> = cells(columns + 1, rows + 1).map(place).collect();
        let same = |a: u32, b: u32| positions[a as usize].abs_diff_eq(positions[b as usize], 1e-6);
        // Shared vertices along a closing edge or at a pole keep the shading smooth there.
        let shared = |column: u32, row: u32| {
            let first = row * (columns + 1);
            if same(first, first + column) { first } else { first + column }
        };
        let quad = |(x, y): (u32, u32)| {
            let [a, b, c, d] = [shared(x, y), shared(x, y + 1), shared(x + 1, y + 1), shared(x + 1, y)];
            if 2 * x < columns { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        let triangles: Vec<_> =
            cells(columns, rows).flat_map(quad).filter(|[a, b, c]| a != b && b != c && c != a).collect();
        Self { positions, triangles: Vec::new() }.with_triangles(triangles)
    }

    /// A closed lock along a smooth curve through `path`, flattened towards `outward`.
    pub fn strand(path: &[(Vec3, f32)], outward: Vec3, flatness: f32, [sides, rows]: [u32; 2]) -> Self {
        Self::sheet(sides, rows, |around, along| {
            let (centre, radius) = spline(path, along);
            let tangent = (spline(path, along + 0.01).0 - spline(path, along - 0.01).0).normalize();
            let normal = outward.reject_from(tangent).normalize_or(tangent.any_orthonormal_vector());
            let (sine, cosine) = (around * TAU).sin_cos();
            let radius = if along == 0.0 || along == 1.0 { 0.0 } else { radius };
            centre + (normal * cosine * flatness + normal.cross(tangent) * sine) * radius
        })
    }

    /// Other triangles over these vertices, without the vertices that they leave unused.
    pub fn with_triangles(&self, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let (mut index_of, mut positions) = (vec![u32::MAX; self.positions.len()], Vec::new());
        let mut keep = |vertex: u32| {
            if index_of[vertex as usize] == u32::MAX {
                index_of[vertex as usize] = positions.len() as u32;
                positions.push(self.positions[vertex as usize]);
            }
            index_of[vertex as usize]
        };
        let triangles = triangles.into_iter().map(|triangle| triangle.map(&mut keep)).collect();
        Self { positions, triangles }
    }

    /// Keeps only the triangles of the largest connected piece: melting traps bubbles and leaves crumbs.
    pub fn drop_specks(&mut self) {
        let (mut sets, mut sizes) = (DisjointSets::new(self.positions.len()), vec![0_u32; self.positions.len()]);
        for &[a, b, c] in &self.triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        self.triangles.iter().for_each(|triangle| sizes[sets.find(triangle[0]) as usize] += 1);
        let largest = sizes.iter().copied().max();
        self.triangles.retain(|triangle| Some(sizes[sets.find(triangle[0]) as usize]) == largest);
    }

    pub fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(&other.positions);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first)));
    }

    /// The distance from the surface.
    pub fn to_field(&self) -> Field {
        let mut field = Field::default();
        for triangle in &self.triangles {
            field.add(
                Shape::Plate { corners: triangle.map(|vertex| self.positions[vertex as usize]), radius: 0.0 },
                0.0,
            );
        }
        field
    }
}

/// A Catmull-Rom curve through points with radii, from 0 to 1.
pub(crate) fn spline(path: &[(Vec3, f32)], along: f32) -> (Vec3, f32) {
    let last = path.len() - 1;
    let at = along.clamp(0.0, 1.0) * last as f32;
    let span = (at as usize).min(last - 1);
    let t = at - span as f32;
    let knots = [span.saturating_sub(1), span, span + 1, (span + 2).min(last)];
    let [a, b, c, d] = knots.map(|knot| path[knot].0.extend(path[knot].1));
    let value = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
    (value.truncate(), value.w.max(0.0))
}

/// `spans + 1` samples of [`spline`].
pub(crate) fn resample(path: &[(Vec3, f32)], spans: usize) -> Vec<(Vec3, f32)> {
    (0..=spans).map(|index| spline(path, index as f32 / spans as f32)).collect()
}
