//! Finds which way the face looks, and where its eyes are.

use glam::{Mat3, Vec3};
use sinew_core::{Axis, Bounds, Error, Frame, Mesh, Progress, Result};
use sinew_geometry::MirrorSearch;

use crate::{
    Contour, Space,
    clues::Clues,
    mouth,
    net::{Net, Sight},
    pairs, patches, relief,
    skull::Skull,
    space::{best, ramp},
    stuck_on,
};

/// Weaker evidence than this is not a face.
const LEAST_SCORE: f32 = 0.3;
/// Evidence this strong ends the search. It takes good eyes and a mouth.
const SURE_SCORE: f32 = 1.1;
/// A mouth under the eyes multiplies their score by this.
const MOUTH_GAIN: f32 = 1.6;
/// A plane of symmetry is tried if it maps at least this share of what the best one does.
const RIVAL_SHARE: f32 = 0.8;

/// Where to look for one eye.
#[derive(Clone, Debug)]
pub struct Seed {
    pub at: Vec3,
    pub piece: Option<usize>,
    /// The edge of an eye that is a patch of the skin.
    pub outline: Option<Contour>,
    /// How far the eye faces to the left, in radians.
    pub yaw: f32,
}

/// A possible face.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its origin is between the eyes, which are one unit apart.
    pub space: Space,
    /// Left, then right.
    pub seeds: [Seed; 2],
    pub skin: Vec<usize>,
    pub skull: Skull,
    pub score: f32,
}

impl Finding {
    pub fn scaled(self, factor: f32) -> Self {
        Self { score: self.score * factor, ..self }
    }

    /// Takes back the parts of the skin that an overlay, such as a blush, has cut off by being welded to it.
    fn mended(mut self, net: &Net, clues: &Clues) -> Self {
        let is_skin = |node: &&u32| self.skin.iter().any(|&skin| net.pieces[skin].nodes.binary_search(node).is_ok());
        let sight = net.sight(self.space);
        let is_buried = |piece: usize| {
            let is_covered =
                |at: &Vec3| sight.ray(*at + 0.01 * Vec3::Z, Vec3::Z, 2.0, |other| self.skin.contains(&other)).is_some();
            let points = sight.some_points(piece, 16);
            2 * points.iter().filter(|at| is_covered(at)).count() > points.len()
        };
        let fills_hole = |&index: &usize| {
            let (piece, unit) = (&net.pieces[index], self.space.unit);
            let is_eye = self.seeds.iter().any(|seed| seed.at.distance(piece.centre) < 0.3 * unit);
            let is_free = !is_eye && !self.skin.contains(&index) && clues.given[index].is_none();
            is_free
                && piece.area > 0.1 * unit * unit
                && piece.centre.distance(self.space.origin) < 1.5 * unit
                && 10 * piece.rim.iter().filter(is_skin).count() > 7 * piece.rim.len().max(12)
                && !is_buried(index)
        };
        let fillers: Vec<usize> = (0..net.pieces.len()).filter(fills_hole).collect();
        self.skin.extend(fillers);
        self
    }
}

pub fn find(net: &Net, mesh: &Mesh, clues: &Clues, progress: &Progress) -> Result<Finding> {
    let mirrors = MirrorSearch::try_new(&net.points, &net.triangles, progress)?;
    let frames = clues.frame.map_or_else(|| likely_frames(&mirrors), |frame| vec![(frame, 1.0)]);
    let (mut found, patched): (Option<Finding>, _) = (None, std::cell::LazyCell::new(|| patches::cut(net, mesh)));
    for (frame, prior) in frames {
        progress.check()?;
        if clues.eyes.is_none() && found.as_ref().is_some_and(|found| found.score > SURE_SCORE * prior) {
            break;
        }
        let (left, centre) = (frame.left(), net.bounds.centre());
        let midline = clues.head.map_or_else(|| mirrors.across(left).offset, |head| head.dot(left));
        let origin = centre + left * (midline - centre.dot(left));
        let sight = net.sight(Space { origin, axes: frame.to_world(), unit: net.bounds.size() });
        // Seen from its feet or its crown, a jointed figure shows round pairs too.
        let length = |way: Vec3| net.bounds.extent().dot(way.abs());
        let prior = prior * if frame.up.y < 0.9 && length(frame.forward) > 2.5 * length(frame.up) { 0.5 } else { 1.0 };
        let here = in_view(&sight, clues, || patches::find(&sight, patched.as_ref()?, progress))
            .map(|finding| finding.scaled(prior));
        found = best(found.into_iter().chain(here), |finding| finding.score);
    }
    progress.check()?;
    let found = found.filter(|finding| finding.score >= LEAST_SCORE || clues.eyes.is_some());
    found.map(|finding| finding.mended(net, clues)).ok_or_else(|| match clues.eyes {
        Some(_) => Error::InvalidArgument("the eyes in the edits are not a left and a right eye on a head".into()),
        None => Error::InvalidInput(
            "the mesh has no face: it shows no eyes, sockets or nose; if they are painted on, mark the eyes in the edits"
                .into(),
        ),
    })
}

fn in_view(sight: &Sight, clues: &Clues, fused: impl Fn() -> Option<Finding>) -> Option<Finding> {
    let paired = pairs::find(sight, clues, |_| true);
    let findings = match clues.eyes {
        Some(eyes) => {
            let is_marked = |finding: &Finding| {
                finding.seeds.iter().zip(eyes).all(|(seed, eye)| seed.at.distance(eye) < 0.3 * finding.space.unit)
            };
            let marked = Finding::at(sight, clues, eyes.map(|eye| sight.space.local(eye)));
            let ahead = |found: Finding| {
                let factor = ramp(-found.skull.back / (found.skull.front - found.skull.back), 0.3, 0.7);
                Finding { score: factor, ..found }
            };
            [paired.filter(is_marked).or_else(|| fused().filter(is_marked)).or(marked).map(ahead), None, None]
        }
        None => {
            // Seams and relief are weaker evidence than good pieces, which they would also mistake for their own.
            let is_clear = paired.as_ref().is_some_and(|finding| finding.score > 0.45);
            if is_clear {
                [paired, None, None]
            } else {
                let sculpted = relief::find(sight, clues);
                let is_backed = |fused: &Finding| {
                    sculpted.as_ref().is_some_and(|other| fused.space.local(other.space.origin).length() < 0.6)
                };
                [paired, fused().map(|fused| if is_backed(&fused) { fused.scaled(1.5) } else { fused }), sculpted]
            }
        }
    };
    best(findings.into_iter().flatten().map(|finding| in_context(sight, clues, finding)), |finding| finding.score)
}

/// Weighs a pair of eyes by what is around them: a mouth below, little above, and the head's joint close by.
fn in_context(whole: &Sight, clues: &Clues, finding: Finding) -> Finding {
    let sight = whole.net.sight(finding.space);
    let all = Bounds::of(whole.net.points.iter().map(|&point| finding.space.local(point)));
    let place = match clues.head {
        Some(head) => ramp(finding.space.local(head).length() / finding.skull.half_width(), 6.0, 3.5),
        // Hips and shoulders have round joints too, but more of the body above or before them than a hat would be.
        None => {
            let half = finding.skull.half_width();
            let ahead = sight.depth(0.5, 0.0, |_| true).unwrap_or(0.0);
            let above = all.max.y.max(1.5 * ahead) / (2.0 * half);
            (0.5 + 0.5 * ramp(-all.min.y / all.extent().y, 0.2, 0.6)) * (0.4 + 0.6 * ramp(above, 3.2, 2.0))
        }
    };
    let has_mouth =
        || mouth::slit(&sight, &finding, None).is_some() || stuck_on::find(&sight, &finding, clues, None).is_some();
    let is_hopeless = place * finding.score * MOUTH_GAIN < LEAST_SCORE;
    let factor = place * if !is_hopeless && has_mouth() { MOUTH_GAIN } else { 1.0 };
    finding.scaled(factor)
}

/// Frames that are upright on an axis and across a plane of symmetry, the most usual first, with how usual they are.
fn likely_frames(mirrors: &MirrorSearch) -> Vec<(Frame, f32)> {
    let mut planes = Vec3::AXES.map(|axis| mirrors.across(axis)).to_vec();
    let square = planes.iter().map(|plane| plane.share).fold(0.0, f32::max);
    planes.extend((square < 0.95).then(|| mirrors.turned()).filter(|plane| plane.share > square + 0.1));
    let most = planes.iter().map(|plane| plane.share).fold(0.0, f32::max);
    let mut frames: Vec<(Frame, f32)> = Vec::new();
    for plane in planes.iter().filter(|plane| plane.share >= RIVAL_SHARE * most) {
        for up in Axis::ALL.map(Axis::vector).into_iter().filter(|up| up.dot(plane.normal).abs() < 0.1) {
            for forward in [1.0, -1.0].map(|way| plane.normal.cross(up).normalize() * way) {
                let frame = Frame { up, forward };
                let prior: f32 = match Axis::nearest(up) {
                    _ if frame.to_world().abs_diff_eq(Mat3::IDENTITY, 0.3) => 1.0,
                    Axis::PosY => 0.8,
                    Axis::PosZ => 0.65,
                    _ => 0.4,
                };
                frames.push((frame, prior * (plane.share / most.max(0.01)).powi(2).max(0.5)));
            }
        }
    }
    frames.sort_by(|a, b| b.1.total_cmp(&a.1));
    frames
}
