//! The lips: a slit in the skin, a seam over teeth, a decal, or only a likely place.

use glam::{Vec2, Vec3, vec2, vec3};
use sinew_core::Mesh;

use crate::{
    Contour,
    clues::Clues,
    net::Sight,
    search::Finding,
    section::{Pocket, Section},
    space::{band, best, ramp, steps},
    stuck_on,
};

/// Lips that touch are sought first, then parted ones, then a notch, then a gape.
const TIGHTNESS: [f32; 4] = [6.0, 2.5, 1.8, 1.35];
/// The least skin that a mouth hides at its middle, in half widths of the head.
const LEAST_HIDDEN: f32 = 0.08;
/// Sections are this far apart on the way to the corners, in half widths of the head.
const STRIDE: f32 = 0.0125;
/// Sections miss the midline by this much, since a mirrored mesh has its vertices there.
const OFF_CENTRE: f32 = 0.0013;

/// In eye distances.
const CLEAR_OF_CUT: f32 = 0.004;

/// How a mouth is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MouthKind {
    /// Lips that can part, whether they touch at rest or not.
    Lips,
    /// A piece that lies on the skin.
    Decal,
    /// An upper and a lower piece that stand out of the skin.
    Beak,
    /// Nothing that can part. Its place comes from a crease, from proportions or from the edits.
    Painted,
}

/// The mouth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mouth {
    /// How it is modelled.
    pub kind: MouthKind,
    /// The inner edges of the lips, or the outline of a decal.
    pub lips: Contour,
    /// The layers of a decal, or the upper and the lower half of a beak.
    pub(crate) pieces: Vec<usize>,
}

/// `near` is the height at which the user says the mouth is.
pub(crate) fn find(sight: &Sight, mesh: &Mesh, finding: &Finding, clues: &Clues, near: Option<f32>) -> Mouth {
    let in_skin = |kind: MouthKind| move |lips: Contour| Mouth { kind, lips, pieces: Vec::new() };
    (slit(sight, finding, near).map(in_skin(MouthKind::Lips)))
        .or_else(|| stuck_on::find(sight, finding, clues, near))
        .or_else(|| seam(sight, mesh, finding, near).map(in_skin(MouthKind::Lips)))
        .unwrap_or_else(|| in_skin(MouthKind::Painted)(painted(sight, finding, near)))
}

/// Lips that were cut along a line of world points. Their edges lie just clear of it, on their own sides for certain.
pub(crate) fn along(sight: &Sight, cut: &[Vec3]) -> Option<Mouth> {
    let mut points: Vec<Vec3> = cut.iter().map(|&at| sight.space.local(at)).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points.dedup_by_key(|at| at.x);
    let columns: Vec<[Vec3; 2]> =
        points.into_iter().map(|at| [CLEAR_OF_CUT, -CLEAR_OF_CUT].map(|by| at + by * Vec3::Y)).collect();
    (columns.len() > 1).then(|| Mouth { kind: MouthKind::Lips, lips: through(sight, &columns), pieces: Vec::new() })
}

/// How likely a mouth is at a height.
pub(crate) fn likelihood(finding: &Finding, near: Option<f32>, y: f32) -> f32 {
    match near {
        Some(near) => ramp((y - near).abs(), 0.25, 0.05),
        None => band(-y / finding.skull.half_width(), [0.1, 0.3, 1.15, 2.0]),
    }
}

/// Follows the deepest pocket under the eyes from the midline out to both corners.
pub(crate) fn slit(sight: &Sight, finding: &Finding, near: Option<f32>) -> Option<Contour> {
    let (net, half) = (sight.net, finding.skull.half_width());
    // Skin that touches itself is cut into several pieces, so take all that are welded to it, short of loose flaps.
    let is_lining = |piece: &&crate::net::Piece| {
        finding.skin.iter().any(|&skin| std::ptr::eq(&net.pieces[skin], *piece))
            || piece.shell == net.pieces[finding.skin[0]].shell && sight.space.local(piece.centre).y < -0.3
    };
    let triangles = net.pieces.iter().filter(is_lining).flat_map(|piece| &piece.triangles);
    let placed = triangles.map(|&triangle| net.triangles[triangle as usize]).map(|at| (at, at.map(|n| sight.at(n))));
    let triangles: Vec<_> = placed.filter(|(_, at)| at.iter().any(|at| at.y.abs() < 3.0 * half)).collect();
    let section = |x: f32, heights| Section::new(sight, &triangles, x + OFF_CENTRE, heights, finding.skull.middle());
    let lowest = near.map_or(-1.8 * half, |y| y - half);
    let midline = section(0.0, [lowest, -0.05 * half]);
    let trace = |tightness: f32| {
        let enough = half * (3.0 / tightness).max(0.6);
        let deepest = |tried: &[Pocket]| {
            midline.pocket(tightness, enough, |pocket| {
                let (middle, across) = (pocket.upper.midpoint(pocket.lower), pocket.upper - pocket.lower);
                // The air under a chin or inside a collar lies further back, or opens up or down.
                // Only a muzzle has its mouth far below the eyes.
                let least = 0.35 * finding.skull.middle()
                    + 0.8 * half * ramp(-middle.y / half, 1.1, 1.6) * f32::from(near.is_none());
                let is_ahead = middle.z > least && across.z.abs() < 0.7 * across.y + 0.12 * half;
                let is_new = tried.iter().all(|old| {
                    pocket.lower.y > old.upper.y + 0.02 * half || pocket.upper.y < old.lower.y - 0.02 * half
                });
                let is_possible = is_ahead && is_new && pocket.upper.y < -0.12 * half;
                (pocket.hidden - LEAST_HIDDEN * half) * likelihood(finding, near, middle.y) * f32::from(is_possible)
            })
        };
        let next = |last: &Pocket, x: f32| {
            let (slack, middle) = (0.07 * half, last.upper.midpoint(last.lower));
            let goes_on = |pocket: &Pocket| {
                let is_near = pocket.upper.midpoint(pocket.lower).distance(middle) < 2.0 * slack;
                (pocket.hidden - 0.01 * half) * f32::from(is_near)
            };
            let section = section(x, [last.lower.y - slack, last.upper.y + slack]);
            let mut looser = TIGHTNESS.into_iter().filter(|&other| other >= 0.4 * tightness);
            looser.find_map(|tightness| section.pocket(tightness, enough, goes_on))
        };
        let follow = |centre: Pocket| {
            let [right, left] = [-1.0, 1.0].map(|way| {
                let columns = (1..(1.2 / STRIDE) as usize).map(|column| way * STRIDE * half * column as f32);
                columns.scan(centre, |last, x| next(last, x).inspect(|&pocket| *last = pocket)).collect::<Vec<_>>()
            });
            let (shorter, longer) = (right.len().min(left.len()), right.len().max(left.len()));
            // Lips draw together towards their corners, where the air under a chin widens.
            let gap = |pocket: &Pocket| pocket.upper.y - pocket.lower.y;
            let tapers = gap(right.last()?).max(gap(left.last()?)) < gap(&centre) + 0.05 * half;
            let columns = right.iter().rev().chain([&centre]).chain(&left).map(|pocket| [pocket.upper, pocket.lower]);
            // A neck is taller than it is wide.
            let is_wide = (shorter + longer) as f32 * STRIDE * half > 0.8 * gap(&centre);
            (is_wide && shorter >= 4 && longer < 2 * shorter && tapers)
                .then(|| through(sight, &columns.collect::<Vec<_>>()))
        };
        let mut tried: Vec<Pocket> = Vec::new();
        let pockets = std::iter::from_fn(|| deepest(&tried).inspect(|&pocket| tried.push(pocket)));
        pockets.take(4).filter(|pocket| !is_neck(sight, finding, pocket)).find_map(follow)
    };
    let [tight @ .., gaping] = TIGHTNESS;
    match (tight.into_iter().find_map(trace), trace(gaping)) {
        // A crease at the back of an open mouth is not its lips.
        (Some(tight), Some(gape))
            if gape.outside(tight.centre()) < 0.0 && gape.centre().z - tight.centre().z > 0.2 * half =>
        {
            Some(gape)
        }
        (tight, gape) => tight.or(gape),
    }
}

/// Whether a pocket is the air between a chin and a chest, where the outline narrows and then spreads, or is
/// open to the sky.
fn is_neck(sight: &Sight, finding: &Finding, pocket: &Pocket) -> bool {
    let (half, is_skin) = (finding.skull.half_width(), |piece: usize| finding.skin.contains(&piece));
    let width = |y: f32| {
        let is_solid = |&x: &f32| sight.front(x, y, is_skin).is_some();
        steps(2.0 * half, 0.0, 60).find(is_solid).unwrap_or(0.0)
    };
    let narrowest = steps(pocket.upper.y, pocket.lower.y, 6).map(width).fold(f32::MAX, f32::min);
    let is_gape = pocket.upper.y - pocket.lower.y > 0.12 * half;
    let inside = pocket.upper.midpoint(pocket.lower).with_z(pocket.upper.z.min(pocket.lower.z) - 0.02 * half);
    let is_roofed = sight.ray(inside, Vec3::Y, 2.0 * half, is_skin).is_some();
    let throat = sight.ray(inside, Vec3::NEG_Z, 4.0 * half, is_skin).map_or(inside, |spot| spot.at.lerp(inside, 0.3));
    let has_cheeks = [Vec3::X, Vec3::NEG_X].into_iter().all(|way| sight.ray(throat, way, half, is_skin).is_some());
    let falls_back = |y: f32| sight.depth(OFF_CENTRE, y, is_skin).is_none_or(|z| z < pocket.lower.z - 0.5 * half);
    let is_on_jaw = pocket.lower.z > 0.0 && steps(0.0, 0.7 * half, 8).any(|drop| falls_back(pocket.lower.y - drop));
    let is_waisted = narrowest < 0.4 * half || width(pocket.lower.y - 0.1 * half) > 1.3 * narrowest;
    is_gape && (!is_roofed || is_waisted && !has_cheeks && !is_on_jaw)
}

/// The contour through two or more columns in order of x.
fn through(sight: &Sight, columns: &[[Vec3; 2]]) -> Contour {
    Contour::from_columns(sight.space, [columns[0][0].x, columns[columns.len() - 1][0].x], |x| {
        let end = columns.partition_point(|column| column[0].x < x).clamp(1, columns.len() - 1);
        let (from, to) = (columns[end - 1], columns[end]);
        [0, 1].map(|edge| from[edge].lerp(to[edge], ramp(x, from[0].x, to[0].x)))
    })
}

/// Lips that are a bare cut, which welding has closed: a level run of doubled edges with pieces close behind it.
fn seam(sight: &Sight, mesh: &Mesh, finding: &Finding, near: Option<f32>) -> Option<Contour> {
    let (net, half) = (sight.net, finding.skull.half_width());
    let is_skin = |piece: usize| finding.skin.contains(&piece);
    let mut sides: Vec<([u32; 2], [u32; 2])> = Vec::new();
    for &triangle in finding.skin.iter().flat_map(|&piece| &net.pieces[piece].triangles) {
        for edge in crate::net::edges(net.corners[triangle as usize]) {
            let [a, b] = edge.map(|vertex| net.node_of_vertex[vertex as usize]);
            sides.push(if sight.at(a).x < sight.at(b).x { ([a, b], edge) } else { ([b, a], edge) });
        }
    }
    sides.sort_unstable();
    let is_level = |[a, b]: [Vec3; 2]| b.x - a.x > (b.y - a.y).abs() && a.z > 0.5 * finding.skull.middle();
    let doubled = sides.chunk_by(|a, b| a.0 == b.0).filter(|pair| pair.len() == 2 && pair[0].1 != pair[1].1);
    let doubled: Vec<[u32; 2]> = doubled.map(|pair| pair[0].0).filter(|at| is_level(at.map(|n| sight.at(n)))).collect();
    // In a soup, or under flat shading, every edge is doubled and none means anything.
    if 10 * doubled.len() > sides.len() / 2 || mesh.positions.len() > 2 * net.points.len() {
        return None;
    }
    let run = |&[from, to]: &[u32; 2]| {
        let follow = |start: u32, end: usize| {
            std::iter::successors(Some(start), |&node| Some(doubled.iter().find(|edge| edge[1 - end] == node)?[end]))
                .collect::<Vec<_>>()
        };
        let nodes = follow(from, 0).into_iter().rev().chain(follow(to, 1));
        through(sight, &nodes.map(|node| [sight.at(node); 2]).collect::<Vec<_>>())
    };
    let worth = |lips: &Contour| {
        let centre = lips.centre();
        let behind = sight.closest(centre - 0.2 * half * Vec3::Z, 0.19 * half, |piece| !is_skin(piece));
        let is_mouth = behind.is_some() && lips.width() < 1.3 * half && centre.x.abs() < 0.2 * lips.width();
        likelihood(finding, near, centre.y) * f32::from(is_mouth)
    };
    let central = doubled.iter().filter(|edge| sight.at(edge[0]).x < OFF_CENTRE && sight.at(edge[1]).x >= OFF_CENTRE);
    best(central.map(run), worth).filter(|lips| worth(lips) > 0.0)
}

/// A line at the sharpest crease near where a mouth usually is between the eyes and the chin.
fn painted(sight: &Sight, finding: &Finding, near: Option<f32>) -> Contour {
    let (half, is_skin) = (finding.skull.half_width(), |piece: usize| finding.skin.contains(&piece));
    let depth = |x: f32, y: f32| sight.depth(x + OFF_CENTRE, y, is_skin);
    let usual = 0.62 * chin(sight, finding, vec2(0.0, -0.4 * half), 1.4 * half).unwrap_or(-1.3 * half);
    let crease = |y: f32| {
        let (above, here, below) = (depth(0.0, y + 0.04 * half)?, depth(0.0, y)?, depth(0.0, y - 0.04 * half)?);
        Some((y, above.min(below) - here)).filter(|found| found.1 > 0.012 * half)
    };
    let creased = || best(steps(0.82 * usual, 1.2 * usual, 40).filter_map(crease), |found| found.1).map(|at| at.0);
    let y = near.or_else(creased).unwrap_or(usual);
    let centre = vec3(0.0, y, depth(0.0, y).unwrap_or(finding.skull.front));
    Contour::oval(sight.space, centre, vec2(0.3 * half, 0.0)).lay_on(0.0, depth)
}

/// The height at which the face falls away towards the neck, within `reach` below a point.
pub(crate) fn chin(sight: &Sight, finding: &Finding, from: Vec2, reach: f32) -> Option<f32> {
    let depth = |y: f32| sight.depth(from.x + OFF_CENTRE, y, |piece| finding.skin.contains(&piece));
    let front = depth(from.y)?.min(finding.skull.front + 0.1);
    let behind = front + 0.42 * (finding.skull.middle() - front);
    let under = steps(from.y, from.y - reach, 64).find(|&y| depth(y).is_none_or(|z| z < behind))?;
    Some(under + 0.5 * reach / 63.0)
}
