//! Measures of points and segments.

use glam::Vec3;

/// The mean of some points, if there are any.
pub fn centroid(points: impl IntoIterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.into_iter().fold((Vec3::ZERO, 0), |(sum, count), point| (sum + point, count + 1));
    (count > 0).then(|| sum / count as f32)
}

/// Where along a segment, from 0 to 1, it is nearest to a point.
#[inline]
pub fn segment_share(a: Vec3, b: Vec3, point: Vec3) -> f32 {
    ((point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// How far a point is from a segment, which may have no length.
#[inline]
pub fn distance_to_segment([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    point.distance(from.lerp(to, segment_share(from, to, point)))
}
