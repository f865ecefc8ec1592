//! Faults of size, place and form.

use glam::Vec3;
use sinew_core::{Bounds, Progress, Result};
use sinew_geometry::{Bvh, Shell};

use super::Welded;
use crate::{Fault, Finding, Place, finding::SHELLS};

/// From a mouse to a kaiju, in metres. Outside this, the unit is probably not the metre.
const PLAUSIBLE_SIZES: std::ops::Range<f32> = 0.05..30.0;
const DENSE_TRIANGLES: usize = 300_000;
const LEAST_SYMMETRY: f32 = 0.8;
const SYMMETRY_SAMPLES: usize = 1500;
// The rest are shares of the longest side.
const FLAT_THICKNESS: f32 = 1e-3;
const MIRROR_TOLERANCE: f32 = 0.015;
const ORIGIN_TOLERANCE: f32 = 0.08;
const STRAY_GAP: f32 = 0.1;

/// The mesh's symmetry and its findings.
pub(super) fn examine(welded: &Welded<'_>, progress: &Progress) -> Result<(f32, Vec<Finding>)> {
    let (bounds, triangles) = (welded.surface.bounds, welded.mesh.triangles.len());
    let (symmetry, asymmetric) =
        symmetry(welded, &Bvh::try_new(&welded.surface.points, &welded.surface.triangles, progress)?);
    let dense = (triangles > DENSE_TRIANGLES)
        .then(|| Finding::new(Fault::Dense, format!("{triangles} triangles, which is heavy for a game character")));
    let findings = [flat(welded), scale(bounds), origin(bounds), asymmetric, dense];
    Ok((symmetry, findings.into_iter().chain(shells(welded)).flatten().collect()))
}

fn flat(welded: &Welded<'_>) -> Option<Finding> {
    let surface = &welded.surface;
    let largest = (0..surface.triangles.len()).max_by(|&a, &b| surface.area(a).total_cmp(&surface.area(b)));
    let thickness = largest.map_or(0.0, |triangle| {
        let [a, b, c] = surface.corners(triangle);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let heights = surface.triangles.iter().flatten().map(|&point| (surface.points[point as usize] - a).dot(normal));
        heights.map(f32::abs).fold(0.0, f32::max)
    });
    (thickness <= FLAT_THICKNESS * surface.bounds.size()).then(|| Finding::new(Fault::Flat, "the mesh is flat".into()))
}

fn scale(bounds: Bounds) -> Option<Finding> {
    let size = bounds.size();
    let guess = match size {
        _ if size == 0.0 || PLAUSIBLE_SIZES.contains(&size) => return None,
        ..1.0 => "it may have been scaled down twice",
        ..600.0 => "it may be in centimetres",
        _ => "it may be in millimetres",
    };
    Some(Finding::new(Fault::OddScale, format!("the longest side is {size:.3} units; {guess}")))
}

/// Which way is up is not known here, so the origin may be at any face of the box.
fn origin(bounds: Bounds) -> Option<Finding> {
    let outside = bounds.min.max(-bounds.max).max_element();
    let tolerance = ORIGIN_TOLERANCE * bounds.size();
    let message = if outside > tolerance {
        format!("the mesh is {outside:.3} units away from the origin")
    } else if -outside > tolerance {
        "the origin is in the middle of the mesh".into()
    } else {
        return None;
    };
    Some(Finding::new(Fault::OffOrigin, message).at([Place::at(bounds.centre())]))
}

fn symmetry(welded: &Welded<'_>, bvh: &Bvh) -> (f32, Option<Finding>) {
    let surface = &welded.surface;
    let samples = welded.spread_triangles(SYMMETRY_SAMPLES);
    let unmatched = |(axis, middle): (usize, f32)| -> Vec<usize> {
        let lacks_image = |&triangle: &usize| {
            let mut image = surface.corners(triangle).iter().sum::<Vec3>() / 3.0;
            image[axis] = 2.0 * middle - image[axis];
            bvh.closest(image, MIRROR_TOLERANCE * surface.bounds.size()).is_none()
        };
        samples.iter().copied().filter(lacks_image).collect()
    };
    // A prop moves the middle of the box, but not the origin or the middle of the largest shell.
    let middles = [surface.bounds.centre(), surface.shells[0].bounds.centre(), Vec3::ZERO];
    let planes = middles.into_iter().flat_map(|middle| (0..3).map(move |axis| (axis, middle[axis])));
    let fewest = planes.map(unmatched).min_by_key(Vec::len).unwrap_or_default();
    let symmetry = 1.0 - fewest.len() as f32 / samples.len().max(1) as f32;
    let finding = (symmetry < LEAST_SYMMETRY).then(|| {
        let places = fewest.iter().step_by(fewest.len().div_ceil(8)).map(|&t| welded.place_of_triangle(t as u32));
        let message = format!("{:.0}% of the surface has no mirror image", 100.0 * (1.0 - symmetry));
        Finding::new(Fault::Asymmetric, message).at(places)
    });
    (symmetry, finding)
}

fn shells(welded: &Welded<'_>) -> [Option<Finding>; 2] {
    let shells: Vec<&Shell> = welded.surface.shells.iter().filter(|shell| !shell.triangles.is_empty()).collect();
    let Some((largest, loose)) = shells.split_first() else { return [None, None] };
    let place = |shell: &Shell| welded.place_of_point(shell.points[0]);
    [
        Finding::counted(Fault::StrayShells, &strays(largest, loose), SHELLS, "far from the body", place),
        Finding::counted(Fault::LooseShells, loose, SHELLS, "besides the largest", place),
    ]
}

/// The shells that are left once the largest one's box has taken in all that come near it.
fn strays<'a>(largest: &Shell, others: &[&'a Shell]) -> Vec<&'a Shell> {
    let (mut body, mut left) = (largest.bounds, others.to_vec());
    loop {
        let before = body;
        left.retain(|shell| {
            let gap = (shell.bounds.min - body.max).max(body.min - shell.bounds.max).max_element();
            let near = gap <= STRAY_GAP * body.size();
            if near {
                body = body.including(shell.bounds.min).including(shell.bounds.max);
            }
            !near
        });
        if body == before {
            return left;
        }
    }
}
