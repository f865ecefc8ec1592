//! Finds the plane in which a mesh mirrors itself.

use glam::{Quat, Vec3};
use rayon::prelude::*;
use sinew_core::{Bounds, Progress, Result};

use crate::Bvh;

/// A mirrored sample this close to the surface, as a share of the longest side, lands on it.
const TOLERANCE: f32 = 0.012;
const SAMPLES: usize = 600;
/// Every this many samples are used to rank the starting planes.
const SCOUTING_STEP: usize = 5;
/// Starting planes are this many to the half turn about each axis.
const TURNS: usize = 12;

/// A candidate plane of symmetry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mirror {
    /// The plane's unit normal.
    pub normal: Vec3,
    /// Its distance from the origin along the normal.
    pub offset: f32,
    /// The share of the surface that it maps onto the surface.
    pub share: f32,
}

impl Mirror {
    /// A point's mirror image.
    pub fn reflect(&self, point: Vec3) -> Vec3 {
        point - self.normal * (2.0 * (point.dot(self.normal) - self.offset))
    }
}

/// Points spread over triangles in proportion to area, with no randomness.
pub fn sample_surface(points: &[Vec3], triangles: &[[u32; 3]], count: usize) -> Vec<Vec3> {
    Progress::unstoppable(|progress| try_sample_surface(points, triangles, count, progress))
}

/// As [`sample_surface`], unless it is cancelled.
pub fn try_sample_surface(
    points: &[Vec3],
    triangles: &[[u32; 3]],
    count: usize,
    progress: &Progress,
) -> Result<Vec<Vec3>> {
    // Sorted, so that neither the winding nor the first corner matters.
    let corners = |triangle: &[u32; 3]| {
        let mut corners = triangle.map(|point| points[point as usize]);
        corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
        corners
    };
    let area = |[a, b, c]: [Vec3; 3]| f64::from((b - a).cross(c - a).length());
    let areas = progress.map(triangles, |triangle| area(corners(triangle)))?;
    let spacing = areas.iter().sum::<f64>() / count as f64;
    let (mut samples, mut covered) = (Vec::with_capacity(count), 0.0);
    for (triangle, area) in triangles.iter().zip(areas) {
        covered += area;
        while (samples.len() as f64 + 0.5) * spacing < covered {
            let [a, b, c] = corners(triangle);
            // The R2 low-discrepancy sequence, folded into the triangle.
            let k = samples.len() as f32;
            let (s, t) = ((0.5 + k * 0.754_877_7).fract(), (0.5 + k * 0.569_840_3).fract());
            let (s, t) = if s + t > 1.0 { (1.0 - s, 1.0 - t) } else { (s, t) };
            samples.push(a + (b - a) * s + (c - a) * t);
        }
    }
    Ok(samples)
}

/// Tests planes against one mesh.
#[derive(Debug)]
pub struct MirrorSearch {
    bvh: Bvh,
    samples: Vec<Vec3>,
    bounds: Bounds,
    tolerance: f32,
}

impl MirrorSearch {
    /// Indexes a mesh.
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Progress::unstoppable(|progress| Self::try_new(points, triangles, progress))
    }

    /// As [`Self::new`], unless it is cancelled.
    pub fn try_new(points: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let bounds = Bounds::of(triangles.iter().flatten().map(|&point| points[point as usize]));
        let samples = try_sample_surface(points, triangles, SAMPLES, progress)?;
        Ok(Self {
            bvh: Bvh::try_new(points, triangles, progress)?,
            samples,
            bounds,
            tolerance: bounds.size() * TOLERANCE,
        })
    }

    /// The share of some points whose mirror images land on the surface.
    pub fn share(&self, mirror: &Mirror, points: impl ExactSizeIterator<Item = Vec3>) -> f32 {
        let count = points.len().max(1) as f32;
        points.filter(|&point| self.bvh.closest(mirror.reflect(point), self.tolerance).is_some()).count() as f32 / count
    }

    /// The best plane with a given normal.
    pub fn across(&self, normal: Vec3) -> Mirror {
        // A prop in one hand shifts the box and the mean, but most lines through the body still centre on the plane.
        let reach = 2.0 * self.bounds.size();
        let middle = |&sample: &Vec3| {
            let outermost = |way: Vec3| Some(reach - self.bvh.ray(sample + way * reach, -way, 2.0 * reach)?.distance);
            Some(sample.dot(normal) + (outermost(normal)? - outermost(-normal)?) * 0.5)
        };
        let mut middles: Vec<f32> = self.samples.iter().step_by(SCOUTING_STEP).filter_map(middle).collect();
        middles.sort_by(f32::total_cmp);
        let starts = [self.bounds.centre().dot(normal), middles.get(middles.len() / 2).copied().unwrap_or_default()];
        let [boxed, median] = starts.map(|offset| self.scored(Mirror { normal, offset, share: 0.0 }));
        if boxed.share > 0.99 {
            return boxed;
        }
        let refined = self.refine(if median.share > boxed.share { median } else { boxed }, false);
        if refined.share > boxed.share { refined } else { boxed }
    }

    /// The best plane that contains a coordinate axis: that of a character turned by any angle on the spot.
    pub fn turned(&self) -> Mirror {
        Progress::unstoppable(|progress| self.try_turned(progress))
    }

    /// As [`Self::turned`], unless it is cancelled.
    pub fn try_turned(&self, progress: &Progress) -> Result<Mirror> {
        let centre = self.samples.iter().sum::<Vec3>() / self.samples.len().max(1) as f32;
        let about = |axis: usize| {
            let start = |turn: usize| {
                let angle = std::f32::consts::PI * turn as f32 / TURNS as f32;
                let normal = Quat::from_axis_angle(Vec3::AXES[axis], angle) * Vec3::AXES[(axis + 1) % 3];
                let mirror = Mirror { normal, offset: centre.dot(normal), share: 0.0 };
                (
                    self.pairs(&mirror, 8.0).map(|(a, b)| 8.0 * self.tolerance - mirror.reflect(a).distance(b)).sum(),
                    mirror,
                )
            };
            let mut starts: Vec<(f32, Mirror)> = (0..TURNS).map(start).collect();
            starts.sort_by(|a, b| b.0.total_cmp(&a.0));
            [0, 1, 2, 3].map(|rank| progress.check().map(|()| self.refine(starts[rank].1, true)))
        };
        let found: Vec<Mirror> = (0..3).into_par_iter().flat_map_iter(about).collect::<Result<_>>()?;
        Ok(found.iter().fold(found[0], |best, &mirror| if mirror.share > best.share { mirror } else { best }))
    }

    fn scored(&self, mirror: Mirror) -> Mirror {
        Mirror { share: self.share(&mirror, self.samples.iter().copied()), ..mirror }
    }

    /// Samples with the surface points nearest to their images, within some tolerances.
    fn pairs(&self, mirror: &Mirror, reach: f32) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.samples.iter().step_by(SCOUTING_STEP).filter_map(move |&sample| {
            Some((sample, self.bvh.closest(mirror.reflect(sample), reach * self.tolerance)?.position))
        })
    }

    /// Iterated closest points, with a shrinking reach so that unmatched parts drop out.
    fn refine(&self, mut mirror: Mirror, may_turn: bool) -> Mirror {
        for round in 0..if may_turn { 24 } else { 10 } {
            let reach = (6.0 * if may_turn { 0.9f32 } else { 0.8 }.powi(round)).max(1.0);
            let pairs: Vec<(Vec3, Vec3)> = self.pairs(&mirror, reach).collect();
            if pairs.is_empty() {
                break;
            }
            let middle = pairs.iter().map(|&(a, b)| a + b).sum::<Vec3>() / (2 * pairs.len()) as f32;
            if may_turn {
                // Descends the squared error: chords should lie along the normal, and midpoints on the plane.
                let (mut pull, mut spread) = (Vec3::ZERO, f32::MIN_POSITIVE);
                for &(a, b) in &pairs {
                    let (chord, centre) = ((a - b) * 0.5, (a + b) * 0.5 - middle);
                    pull += chord * chord.dot(mirror.normal) - centre * centre.dot(mirror.normal);
                    spread += chord.length_squared() + centre.length_squared();
                }
                mirror.normal = (mirror.normal + pull.reject_from(mirror.normal) * (2.5 / spread)).normalize();
            }
            mirror.offset = middle.dot(mirror.normal);
        }
        self.scored(mirror)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded triangles and their images in x = 0, turned about Y and moved.
    fn mirrored_heap(turn: Quat, shift: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let mut random = fastrand::Rng::with_seed(5);
        let half: Vec<Vec3> =
            (0..18).map(|_| Vec3::new(random.f32(), random.f32() * 2.0, random.f32() * 0.6)).collect();
        let both = half.iter().copied().chain(half.iter().map(|p| *p * Vec3::new(-1.0, 1.0, 1.0)));
        (both.map(|p| turn * p + shift).collect(), (0..12).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect())
    }

    #[test]
    fn the_order_of_corners_moves_no_sample() {
        let (points, triangles) = mirrored_heap(Quat::IDENTITY, Vec3::ZERO);
        for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let turned: Vec<[u32; 3]> = triangles.iter().map(|own| order.map(|corner| own[corner])).collect();
            assert_eq!(sample_surface(&points, &turned, 100), sample_surface(&points, &triangles, 100));
        }
    }

    #[test]
    fn a_prop_does_not_move_the_plane() {
        let (mut points, mut triangles) = mirrored_heap(Quat::IDENTITY, Vec3::X * 3.0);
        points.extend([Vec3::new(4.0, 1.0, 0.0), Vec3::new(5.0, 1.0, 0.0), Vec3::new(4.0, 1.2, 0.0)]);
        triangles.push([36, 37, 38]);
        let search = MirrorSearch::new(&points, &triangles);
        let mirror = search.across(Vec3::X);
        assert!((mirror.offset - 3.0).abs() < 0.01 && mirror.share > 0.9, "{mirror:?}");
        assert!(search.across(Vec3::Y).share < 0.5);
    }

    #[test]
    fn a_turned_plane_is_found() {
        for turn in (1..=20).map(|step| Quat::from_rotation_y(0.13 * step as f32)) {
            let (points, triangles) = mirrored_heap(turn, Vec3::ONE);
            let mirror = MirrorSearch::new(&points, &triangles).turned();
            assert!(mirror.normal.dot(turn * Vec3::X).abs() > 0.9995 && mirror.share > 0.95, "{mirror:?}");
        }
    }
}
