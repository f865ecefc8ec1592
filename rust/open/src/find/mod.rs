//! Finds a painted face.

pub mod eye;
pub mod lips;
mod modelled;
mod scout;

use glam::{Mat3, Vec2, Vec3, vec3};
use rayon::prelude::*;
use sinew_core::{Bounds, Error, Frame, Mesh, Progress, Result};
use sinew_derived::Painter;
use sinew_face::{Face, FaceEdits, FaceOptions, Landmark, Space, best, ramp, steps};
use sinew_geometry::{Bvh, Surface, centroid};

use self::{eye::PaintedEye, lips::SealedLips, scout::Pair};
use crate::{
    outline::Outline,
    shot::{Lens, Scene, Shot},
};

/// Cells across a picture in which eyes are sought.
const SCOUTING_CELLS: f32 = 360.0;
/// The cells of the pictures in which a proposal is judged, and in which the winner is traced.
const ROUGH: f32 = 0.02;
const FINE: f32 = 0.007;
const MOST_PROPOSALS: usize = 24;
/// Weaker evidence is no face, and stronger evidence ends the search.
const LEAST_SCORE: f32 = 0.2;
const SURE_SCORE: f32 = 0.45;
/// The user is asked to look at eyes with less than this.
const DOUBTFUL_SCORE: f32 = 0.33;

/// What a head lacks, and where.
pub struct Survey<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) space: Space,
    pub(crate) shell: u32,
    pub(crate) eyes: Option<[PaintedEye; 2]>,
    pub(crate) lips: Option<SealedLips>,
    pub(crate) centres: [Vec3; 2],
    /// What was only guessed, one line each.
    pub warnings: Vec<String>,
}

/// Lines in the world, each from the character's right to its left. Those of what the head has already are empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contours {
    /// The upper and the lower lid of the left eye, and then of the right.
    pub lids: [[Vec<Vec3>; 2]; 2],
    /// The line between the lips.
    pub lips: Vec<Vec3>,
    /// The points that pins correct.
    pub handles: Vec<(Landmark, Vec3)>,
}

/// Two eyes that may be a face's.
#[derive(Clone, Copy)]
struct Proposal {
    eyes: [Vec3; 2],
    frame: Frame,
    score: f32,
}

impl<'a> Survey<'a> {
    /// Looks at a bare head or a whole character. A mesh with no face gets [`Error::InvalidInput`].
    pub fn new(mesh: &'a Mesh, paint: Option<Painter<'a>>, known: &FaceOptions, progress: &Progress) -> Result<Self> {
        mesh.validate()?;
        known.edits.validate()?;
        progress.report(0.0, "looking for the face")?;
        let painted = || {
            let bvh = Bvh::try_new(&mesh.positions, &mesh.triangles, progress)?;
            let scene = Scene { mesh, paint, surface: Surface::try_new(mesh, progress)?, bvh };
            propose(&scene, known, progress).map(|proposal| (scene, proposal))
        };
        let (painted, own) = rayon::join(painted, || Face::find(mesh, known, &progress.span(0.0, 0.0)));
        let ((scene, proposal), own) = (painted?, own.ok());
        progress.report(0.7, "tracing the lids and lips")?;
        let modelled = own.as_ref().map(|face| Proposal {
            eyes: [Landmark::LeftEye, Landmark::RightEye].map(|name| face.landmarks()[name]),
            frame: face.frame(),
            score: 0.0,
        });
        let is_same = |a: &Proposal, b: &Proposal| a.eyes[0].distance(b.eyes[0]) < 0.5 * b.eyes[0].distance(b.eyes[1]);
        // Crumbs of a fused mesh can pass for button eyes.
        let own = own.filter(|face| {
            let is_lidded = modelled::has_eyes(face) && face.eyes().iter().all(|eye| eye.kind.has_lids());
            is_lidded
                || proposal
                    .zip(modelled)
                    .is_none_or(|(a, b)| a.score < SURE_SCORE && modelled::has_eyes(face) || is_same(&a, &b))
        });
        let has_eyes = own.as_ref().is_some_and(modelled::has_eyes);
        let sculpted = || {
            modelled.filter(|own| {
                own.is_plain(&scene)
                    || Proposal { score: 1.0, ..*own }.judged(&scene).is_some_and(|own| own.score > LEAST_SCORE)
            })
        };
        let chosen = if has_eyes { modelled } else { proposal.or_else(sculpted) }.ok_or_else(no_face)?;
        let (space, shell) = chosen.setting(&scene).ok_or_else(no_face)?;
        let mut survey =
            Self { scene, space, shell, eyes: None, lips: None, centres: chosen.eyes, warnings: Vec::new() };
        let is_apart = |at: &Vec3| {
            let [from, to] = [0.5, -0.5].map(|ahead| at + space.world_offset(ahead * Vec3::Z));
            survey.scene.trace(from, to, Some(shell)).is_none() && survey.scene.trace(from, to, None).is_some()
        };
        if !has_eyes && !chosen.eyes.iter().all(is_apart) {
            survey.trace_eyes(&known.edits, proposal.is_none_or(|own| own.score > DOUBTFUL_SCORE))?;
        }
        progress.check()?;
        if !own.as_ref().is_some_and(|face| modelled::has_mouth(face, mesh)) {
            // With no colour to go by, the crease under the nose would win.
            let sculpted = own.filter(|_| chosen.is_plain(&survey.scene));
            survey.trace_lips(&known.edits, sculpted.map(|face| face.landmarks()[Landmark::UpperLip]))?;
        }
        progress.report(1.0, "tracing the lids and lips")?;
        Ok(survey)
    }

    fn trace_eyes(&mut self, edits: &FaceEdits, is_sure: bool) -> Result<()> {
        let find =
            |at: usize| eye::find(&self.scene, self.space, (self.centres[at], [1.0, -1.0][at]), self.shell, FINE);
        let (left, right) = rayon::join(|| find(0), || find(1));
        let mut eyes = [left.ok_or_else(no_face)?, right.ok_or_else(no_face)?];
        let [left, right] = &mut eyes;
        let (poor, good) = if left.likeness < right.likeness { (left, right) } else { (right, left) };
        if poor.likeness < 0.5 * good.likeness {
            poor.mirror(good, self.space);
        }
        for (eye, names) in eyes.iter_mut().zip(Landmark::HANDLES) {
            eye.lids = pinned(&eye.lids, &eye.shot, names, edits)?;
        }
        if eyes
            .iter()
            .zip(Landmark::HANDLES)
            .any(|(eye, names)| (eye.likeness < 0.15 || !is_sure) && is_free(names, edits))
        {
            self.warnings.push(guessed("eyes"));
        }
        self.centres = eyes.each_ref().map(|eye| eye.shot.on_skin(eye.lids.centre()));
        self.eyes = Some(eyes);
        Ok(())
    }

    fn trace_lips(&mut self, edits: &FaceEdits, likely: Option<Vec3>) -> Result<()> {
        let names = Landmark::HANDLES[2];
        let pins = |names: &[Landmark]| centroid(names.iter().filter_map(|&name| edits.pin(name)));
        let near = pins(&names[2..]).or_else(|| pins(&names)).or(likely);
        let mut lips = lips::find(&self.scene, self.space, self.shell, near, FINE).ok_or_else(no_face)?;
        // Sealed lips have one line, so a pin on either moves both.
        let mut edits = edits.clone();
        pins(&names[2..]).into_iter().for_each(|at| names[2..].iter().for_each(|&name| edits.set_pin(name, at)));
        lips.line = pinned(&lips.line, &lips.shot, names, &edits)?;
        self.warnings.extend((lips.likeness < 0.1 && is_free(names, &edits)).then(|| guessed("lips")));
        self.lips = Some(lips);
        Ok(())
    }

    /// Whether the eyes are only painted or sculpted.
    pub fn lacks_eyes(&self) -> bool {
        self.eyes.is_some()
    }

    /// Whether the lips are sealed.
    pub fn lacks_mouth(&self) -> bool {
        self.lips.is_some()
    }

    /// The space whose origin is between the eyes and whose unit is the distance between them.
    pub fn space(&self) -> Space {
        self.space
    }

    /// Where the cuts will be.
    pub fn contours(&self) -> Contours {
        let mut contours = Contours::default();
        let mut lay = |shot: &Shot, outline: &Outline, names: [Landmark; 4]| {
            contours.handles.extend(names.into_iter().zip(outline.handles().map(|at| shot.on_skin(at))));
            [0, 1].map(|edge| outline.edge(edge).step_by(2).map(|at| shot.on_skin(at)).collect::<Vec<_>>())
        };
        let lids =
            self.eyes.as_ref().map(|eyes| [0, 1].map(|at| lay(&eyes[at].shot, &eyes[at].lids, Landmark::HANDLES[at])));
        let lips = self.lips.as_ref().map(|lips| lay(&lips.shot, &lips.line, Landmark::HANDLES[2]));
        (contours.lids, [contours.lips, _]) = (lids.unwrap_or_default(), lips.unwrap_or_default());
        contours
    }
}

fn no_face() -> Error {
    Error::InvalidInput(
        "the mesh has no face to open: no eyes show in its shape or its colours; if it has some, pin them in the edits"
            .into(),
    )
}

fn guessed(what: &str) -> String {
    format!(
        "the {what} hardly show, so their outline is a guess: look at `sinew preview --contours`, and pin it with --edits if it is wrong"
    )
}

fn is_free(names: [Landmark; 4], edits: &FaceEdits) -> bool {
    names.into_iter().all(|name| edits.pin(name).is_none())
}

fn pinned(outline: &Outline, shot: &Shot, names: [Landmark; 4], edits: &FaceEdits) -> Result<Outline> {
    let pins = names.map(|name| edits.pin(name).map(|pin| shot.lens.local(pin).truncate()));
    let is_seen = |pin: &Vec2| shot.spots.holds(shot.spots.cell(*pin)) && shot.spots.near(*pin).is_some();
    outline.bent(pins).filter(|_| pins.iter().flatten().all(is_seen)).ok_or_else(|| {
        Error::InvalidArgument(
            "the face edits are not valid: a pin on a lid or a lip is off it, or two corners are the wrong way round"
                .into(),
        )
    })
}

impl Proposal {
    /// The face's space, and the shell that is its skin.
    fn setting(&self, scene: &Scene) -> Option<(Space, u32)> {
        let (span, origin) = (self.eyes[0] - self.eyes[1], self.eyes[0].midpoint(self.eyes[1]));
        // Irises that look aside or are found a cell apart do not make a turned head.
        let left = self
            .frame
            .left()
            .lerp(span.try_normalize()?, ramp(span.angle_between(self.frame.left()), 0.05, 0.15))
            .normalize();
        let forward = left.cross(self.frame.up).try_normalize()?;
        let space = Space { origin, axes: Mat3::from_cols(left, forward.cross(left), forward), unit: span.length() };
        let under = |(x, y): (f32, f32)| scene.trace(space.world(vec3(x, y, 2.0)), space.world(vec3(x, y, -1.0)), None);
        let cheeks = [-0.4, -0.2, 0.01, 0.2, 0.4].into_iter().flat_map(|x| [-0.1, -0.35, -0.6].map(|y| (x, y)));
        let shells: Vec<u32> = cheeks.filter_map(under).map(|(spot, _)| scene.shell(spot.triangle)).collect();
        Some((space, *best(&shells, |&own| shells.iter().filter(|other| *other == own).count() as f32)?))
    }

    /// Whether the face has one colour, as a sculpture does. Eyes that do not show on a painted one are not there.
    fn is_plain(&self, scene: &Scene) -> bool {
        self.setting(scene).is_some_and(|(space, _)| {
            let shot =
                scene.shoot(Lens::flat(space), [Vec2::new(-0.8, -1.2), Vec2::new(0.8, 0.5)], 0.05, [2.0, -1.0], None);
            let usual = shot.typical(|_| true).map_or(Vec3::ZERO, |cell| shot.tones.get(cell));
            let seen = shot.tones.all().filter(|&cell| shot.spots.get(cell).is_some());
            sinew_geometry::quantile(seen.map(|cell| shot.tones.get(cell).distance(usual)), 0.9) < 3.0
        })
    }

    /// The same, weighed by how much its eyes look like eyes and like each other, and by any mouth under them.
    fn judged(self, scene: &Scene) -> Option<Self> {
        let (space, shell) = self.setting(scene)?;
        let [left, right] = [0, 1].map(|at| eye::find(scene, space, (self.eyes[at], [1.0, -1.0][at]), shell, ROUGH));
        let eyes = [left?, right?];
        let [a, b] = eyes.each_ref().map(|eye| eye.lids.width() * eye.lids.height());
        let score = self.score
            * (eyes[0].likeness * eyes[1].likeness).sqrt()
            * (0.55 + 0.45 * ramp(a.min(b) / a.max(b), 0.3, 0.7));
        let score = score * likeness_around(scene, space, shell, &eyes);
        let mouth = (score > 0.1).then(|| lips::find(scene, space, shell, None, ROUGH)).flatten();
        let score = score * (0.65 + 0.35 * mouth.map_or(0.0, |lips| lips.likeness));
        Some(Self { eyes: eyes.map(|eye| eye.shot.on_skin(eye.lids.centre())), score, ..self })
    }
}

/// How much what is around two eyes is like a face: a brow above them, cheeks of one colour, and a nose or a muzzle.
fn likeness_around(scene: &Scene, space: Space, shell: u32, eyes: &[PaintedEye; 2]) -> f32 {
    let shot =
        scene.shoot(Lens::flat(space), [Vec2::new(-0.6, -1.0), Vec2::new(0.6, 0.6)], 0.05, [3.0, -1.5], Some(shell));
    let (depth, tone) =
        (|x: f32, y: f32| shot.depths.at(Vec2::new(x, y)), |x: f32, y: f32| shot.tones.at(Vec2::new(x, y)));
    let brow = ramp(depth(0.4, 0.35).min(depth(-0.4, 0.35)), -0.9, -0.45);
    let nose = steps(-0.3, -0.9, 13).map(|y| depth(0.0, y) - depth(0.35, y).max(depth(-0.35, y))).fold(0.0, f32::max);
    let skin = eyes.each_ref().map(|eye| eye.shot.tones.get(eye.skin));
    let unlike = [(0.0, 0.0), (0.0, -0.2), (0.25, -0.4), (-0.25, -0.4)]
        .map(|(x, y)| tone(x, y).distance(skin[usize::from(x < 0.0)]));
    (0.3 + 0.7 * brow)
        * (0.75 + 0.25 * ramp(nose, 0.08, 0.2))
        * (0.65 + 0.35 * ramp(sinew_geometry::quantile(unlike, 0.6), 25.0, 10.0))
        * (0.5 + 0.5 * ramp(skin[0].distance(skin[1]), 25.0, 10.0))
}

/// The eyes that the user has pinned, or else the best that are painted.
fn propose(scene: &Scene, known: &FaceOptions, progress: &Progress) -> Result<Option<Proposal>> {
    let given = known.edits.frame.or(known.frame);
    let pins = [(Landmark::LeftEye, 0), (Landmark::RightEye, 1)].map(|(name, at)| {
        known
            .edits
            .pin(name)
            .or_else(|| centroid(Landmark::HANDLES[at].into_iter().filter_map(|name| known.edits.pin(name))))
    });
    if let [Some(left), Some(right)] = pins {
        let is_up = |up: &Vec3| up.dot((left - right).normalize_or_zero()).abs() < 0.5;
        let up = given.map(|frame| frame.up).or([Vec3::Y, Vec3::Z].into_iter().find(is_up));
        let frame = up.and_then(|up| Some(Frame { up, forward: (left - right).cross(up).try_normalize()? }));
        return Ok(frame.map(|frame| Proposal { eyes: [left, right], frame, score: 1.0 }));
    }
    let usual = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|forward| Frame { up: Vec3::Y, forward });
    let lying = [Vec3::NEG_Y, Vec3::Y, Vec3::X, Vec3::NEG_X].map(|forward| Frame { up: Vec3::Z, forward });
    let mut found: Option<Proposal> = None;
    for (rank, frame) in given.map_or([usual, lying].concat(), |frame| vec![frame]).into_iter().enumerate() {
        let prior = if rank == 0 { 1.0 } else { 0.7 };
        if scene.paint.is_none() || found.is_some_and(|found| found.score > SURE_SCORE) {
            break;
        }
        let judge = |pair: &Pair| {
            progress.check().ok()?;
            Proposal { eyes: pair.eyes, frame, score: pair.setting * prior }.judged(scene)
        };
        let judged: Vec<Proposal> = pairs(scene, frame, known.head, progress)?.par_iter().filter_map(judge).collect();
        found = best(found.into_iter().chain(judged), |proposal| proposal.score);
    }
    progress.check()?;
    Ok(found.filter(|found| found.score > LEAST_SCORE))
}

/// The likeliest pairs that show from the front: on the whole figure, and in a closer look at its head.
fn pairs(scene: &Scene, frame: Frame, head: Option<Vec3>, progress: &Progress) -> Result<Vec<Pair>> {
    let around = scene.surface.bounds;
    let space = Space { origin: around.centre(), axes: frame.to_world(), unit: around.size() };
    let bounds = Bounds::of(scene.surface.points.iter().map(|&point| space.local(point)));
    let side = bounds.extent().truncate().max_element();
    let top = vec3(bounds.centre().x, bounds.max.y - 0.17 * side, 0.0);
    let close = head.map_or(top, |head| space.local(head) + 0.05 * side * Vec3::Y);
    let mut all = Vec::new();
    for (centre, half) in [(bounds.centre(), 0.51 * side), (close, 0.18 * side)] {
        progress.check()?;
        let window =
            [(centre - half).max(bounds.min - 0.02), (centre + half).min(bounds.max + 0.02)].map(Vec3::truncate);
        let depths = [bounds.max.z + 0.01, bounds.min.z - 0.01];
        all.extend(scout::pairs(&scene.shoot(
            Lens::flat(space),
            window,
            (2.0 * half / SCOUTING_CELLS).max(1e-5),
            depths,
            None,
        )));
    }
    for pair in &mut all {
        let (middle, apart) =
            (space.local(pair.eyes[0].midpoint(pair.eyes[1])), pair.eyes[0].distance(pair.eyes[1]) / space.unit);
        let place = match head {
            Some(head) => 0.4 + 0.6 * ramp(space.local(head).distance(middle) / apart, 6.0, 3.0),
            None => 0.4 + 0.6 * ramp((bounds.max.y - middle.y) / apart, 8.0, 4.0),
        } * (0.3 + 0.7 * ramp((middle.x - close.x).abs() / apart, 3.0, 1.0));
        (pair.setting, pair.score) = (pair.setting * place, pair.score * place);
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Pair> = Vec::new();
    for pair in all {
        let is_known = |other: &Pair| {
            (0..2).all(|at| pair.eyes[at].distance(other.eyes[at]) < 0.08 * pair.eyes[0].distance(pair.eyes[1]))
        };
        kept.extend((kept.len() < MOST_PROPOSALS && !kept.iter().any(is_known)).then_some(pair));
    }
    Ok(kept)
}
