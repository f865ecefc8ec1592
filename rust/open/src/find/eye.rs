//! Fits a pair of lids to an eye that is painted on.

use glam::{IVec2, Mat3, Vec2, Vec3, vec2};
use sinew_face::{Space, best, ramp, steps};
use sinew_geometry::quantile;

use crate::{
    outline::Outline,
    plate::Plate,
    shot::{Lens, Scene, Shot},
};

/// Half the side of an eye's picture.
const REACH: f32 = 0.8;
/// Half the width and height of a person's eye.
const USUAL_RADII: Vec2 = vec2(0.22, 0.085);
/// The least and the most height of the lashes that go down with a lid.
const LASHES: [f32; 2] = [0.018, 0.13];

pub struct PaintedEye {
    /// Its middle is on the eye.
    pub shot: Shot,
    pub lids: Outline,
    /// The way that the face looks, in the picture's space.
    pub front: Vec3,
    /// The height of the dark line along the upper lid.
    pub lash: f32,
    /// A cell that has the skin's colour.
    pub skin: IVec2,
    /// The colour behind the iris: that of the white, or of the skin if there is none.
    pub backing: Vec3,
    /// The middle and the radius of the iris, if it lies on a white.
    pub iris: Option<(Vec2, f32)>,
    /// How much it looks like an eye, from 0 to about 1.
    pub likeness: f32,
}

/// The eye at a point of a face. `side` is the sign of its x.
pub fn find(scene: &Scene, face: Space, (at, side): (Vec3, f32), shell: u32, step: f32) -> Option<PaintedEye> {
    let look = |yaw: f32, reach: f32, step: f32| {
        let lens = Lens::flat(Space { origin: at, axes: face.axes * Mat3::from_rotation_y(yaw), ..face });
        scene.shoot(lens, [Vec2::splat(-reach), Vec2::splat(reach)], step, [1.2, -1.2], Some(shell))
    };
    // An animal's eye is on the side of its head, and is seen best from there.
    let glance = look(0.0, 0.15, 0.05).depths;
    let slope = |y: f32| (glance.at(vec2(-0.15, y)) - glance.at(vec2(0.15, y))) / 0.3;
    let yaw = quantile(steps(-0.15, 0.15, 7).map(|y| (side * slope(y)).atan()), 0.5);
    let shot = look(side * yaw.clamp(0.0, 1.2) * ramp(yaw, 0.35, 0.8), REACH, step);
    let skin = shot.typical(|at| (0.15..0.6).contains(&at.length()) && at.y < 0.1 && side * at.x < 0.25)?;
    let marks = Marks::new(&shot, shot.tones.get(skin), side);
    let fits = [marks.on_white(0.8), marks.on_white(0.94), marks.alone()].into_iter().flatten();
    let (lids, iris, backing, likeness) =
        match best(fits, |fit| fit.likeness).filter(|fit| fit.likeness > 0.0 || marks.has_any()) {
            Some(Fit { lids, iris, white, likeness }) => {
                let likeness = likeness * enclosure(&shot, &lids);
                (lids, iris, white.unwrap_or(skin), likeness)
            }
            None => (Lids::filling([-USUAL_RADII, USUAL_RADII]).outline(), None, skin, 0.0),
        };
    let (lash, backing) = (marks.lash(&lids), shot.colours.get(backing));
    // The skin right around an eye is often shaded, and its lid has to match that.
    let is_beside = |at: Vec2| {
        (0.02..0.12).contains(&lids.outside(at - Vec2::Y * lash * f32::from(at.y > lids.middle(at.x)), 0.12))
    };
    let skin = shot
        .typical(is_beside)
        .filter(|&own| shot.tones.get(own).distance(shot.tones.get(skin)) < 22.0)
        .unwrap_or(skin);
    let front = shot.lens.space.axes.transpose() * face.axes.z_axis;
    Some(PaintedEye { shot, lids, front, lash, skin, backing, iris, likeness })
}

impl PaintedEye {
    /// Takes the mirror image of the other eye's outline, for one that hair or a scar has spoilt.
    pub fn mirror(&mut self, other: &Self, face: Space) {
        let across = |at: Vec2| {
            let own = face.local(other.shot.on_skin(at));
            self.shot.lens.local(face.world(own.with_x(-own.x))).truncate()
        };
        let shift = across(other.lids.centre()) - other.lids.centre() * vec2(-1.0, 1.0);
        let column = |x: f32| other.lids.column(shift.x - x).map(|y| y + shift.y);
        self.lids = Outline::new([1, 0].map(|end| shift.x - other.lids.ends[end]), column);
        self.iris = other.iris.map(|(centre, radius)| (centre * vec2(-1.0, 1.0) + shift, radius));
        (self.lash, self.backing) = (other.lash, other.backing);
    }
}

struct Fit {
    lids: Outline,
    iris: Option<(Vec2, f32)>,
    white: Option<IVec2>,
    likeness: f32,
}

/// What is painted on the skin around an eye.
struct Marks<'a> {
    shot: &'a Shot,
    skin: Vec3,
    /// The cells that may be of this eye, and not of the other or of the background.
    is_near: Plate<bool>,
}

/// How light and how grey a tone is.
fn whiteness(tone: Vec3) -> f32 {
    tone.x - 1.3 * tone.y.hypot(tone.z)
}

fn extent(cells: &Plate<bool>) -> Option<[Vec2; 2]> {
    let points = || cells.set().map(|cell| cells.point(cell));
    Some([points().reduce(Vec2::min)? - 0.5 * cells.step, points().reduce(Vec2::max)? + 0.5 * cells.step])
}

impl<'a> Marks<'a> {
    fn new(shot: &'a Shot, skin: Vec3, side: f32) -> Self {
        let is_near = |cell| shot.spots.get(cell).is_some() && side * shot.tones.point(cell).x > -0.49;
        Self { shot, skin, is_near: shot.tones.map(is_near) }
    }

    /// On a face of one colour, only rounding would be fitted.
    fn has_any(&self) -> bool {
        self.within(0.3).any(|cell| self.shot.tones.get(cell).distance(self.skin) > 3.0)
    }

    fn within(&self, radius: f32) -> impl Iterator<Item = IVec2> + Clone {
        self.is_near.set().filter(move |&cell| self.is_near.point(cell).length() <= radius)
    }

    fn mask(&self, test: impl Fn(Vec3) -> bool + Sync) -> Plate<bool> {
        self.is_near.map(|cell| self.is_near.get(cell) && test(self.shot.tones.get(cell)))
    }

    /// An eye with a white. The white says where the lids are, since an iris and a lash may be of one colour.
    ///
    /// `rank` picks its colour among the cells level with the iris. A glint is whiter still, but is small.
    fn on_white(&self, rank: f32) -> Option<Fit> {
        let (tones, step) = (&self.shot.tones, self.shot.tones.step);
        let darkest = quantile(self.within(0.2).map(|cell| tones.get(cell).x), 0.02);
        let beside = |reach: f32| self.within(reach).filter(|&cell| tones.point(cell).y.abs() < 0.05);
        let level = quantile(beside(0.27).map(|cell| whiteness(tones.get(cell))), rank);
        let sample = best(beside(0.27), |&cell| -(whiteness(tones.get(cell)) - level).abs())?;
        let white = tones.get(sample);
        let is_white = self.mask(|tone| {
            // Lids shade a white, which stays grey.
            let unlike = |other: Vec3| ((tone - other) * Vec3::new(0.6, 1.0, 1.0)).length();
            unlike(white) < unlike(self.skin) && unlike(white) < 0.45 * (white.x - darkest) * 0.6 + 4.0
        });
        let is_mark = self.mask(|tone| tone.distance(self.skin) > 0.35 * (self.skin.x - darkest).max(20.0));
        let either = is_mark.map(|cell| is_mark.get(cell) || is_white.get(cell));
        let eye = either.filter(step, |a, b| a || b).joined_to(self.within(0.06));
        let is_white = {
            // Fair hair or a white muzzle runs on out of sight.
            let beyond = is_white.joined_to(tones.all().filter(|&cell| tones.point(cell).length() > 0.62));
            is_white.joined_to(
                beside(0.36).filter(|&cell| (eye.get(cell) || tones.point(cell).x.abs() < 0.2) && !beyond.get(cell)),
            )
        };
        let [low, high] = extent(&is_white)?;
        // A brown iris may have the skin's own colour, and is known by the white on both sides of it.
        let spans: Vec<_> = is_white
            .cells
            .chunks(tones.size.x as usize)
            .map(|row| row.iter().position(|&own| own).zip(row.iter().rposition(|&own| own)))
            .collect();
        let is_flanked =
            |cell: IVec2| spans[cell.y as usize].is_some_and(|(from, to)| (from..to).contains(&(cell.x as usize)));
        let is_dark = eye.map(|cell| (eye.get(cell) && is_mark.get(cell) || is_flanked(cell)) && !is_white.get(cell));
        let size = (high - low).max_element();
        // A shadow at the corner can be as dark as the iris, which has white on both sides unless it looks hard aside.
        let past = |end: f32| if end > 0.04 { end } else { end + 1.2 * size };
        let is_level = |at: Vec2| (-past(-low.x)..past(high.x)).contains(&at.x) && (low.y..high.y).contains(&at.y);
        let cores = is_dark.thick(0.075 * size.max(0.3));
        let is_between = |cell: IVec2| tones.point(cell).length() < 0.5 * size.max(0.3);
        let iris = widest_run(&cores.map(|cell| cores.get(cell) && is_level(tones.point(cell))), is_between);
        let worth = tones.map(|cell| {
            let at = tones.point(cell);
            let off = iris.map_or(f32::MAX, |(centre, radius)| ((at - centre) * vec2(1.0, 0.7)).length() / radius);
            match (is_white.get(cell), is_dark.get(cell)) {
                (true, _) => 1.0,
                (_, true) if off < 1.05 => 0.5 * ramp(at.y - high.y, 0.06, 0.0) - 0.1,
                _ if off < 0.9 && at.y < high.y => 0.0,
                (_, true) => -0.6,
                _ => -1.0,
            }
        });
        let around =
            |(centre, radius): (Vec2, f32)| [low.min(centre - vec2(radius, 0.0)), high.max(centre + vec2(radius, 0.0))];
        let (lids, agreement) = Lids::filling(iris.map_or([low, high], around)).fitted(&worth);
        let count = |cells: &Plate<bool>| cells.set().filter(|&cell| lids.holds(tones.point(cell))).count() as f32;
        let (whites, darks, all) = (count(&is_white), count(&is_dark), count(&self.is_near).max(1.0));
        let likeness = ramp(whiteness(white) - whiteness(self.skin), 3.0, 12.0)
            * ramp(white.x - darkest, 10.0, 35.0)
            * ramp(whites / all, 0.06, 0.18)
            * (0.3 + 0.7 * ramp(darks / all, 0.01, 0.06))
            * shapeliness(&lids, agreement);
        Some(Fit { lids, iris, white: Some(sample), likeness })
    }

    /// An eye that is one mark on the skin, such as a dot or a button.
    fn alone(&self) -> Option<Fit> {
        let tones = &self.shot.tones;
        let contrast = quantile(self.within(0.06).map(|cell| tones.get(cell).distance(self.skin)), 0.75);
        let is_mark = self.mask(|tone| tone.distance(self.skin) > 0.5 * contrast).joined_to(self.within(0.06));
        let beyond =
            is_mark.map(|cell| !is_mark.get(cell)).joined_to(tones.all().filter(|cell| cell.min_element() == 0));
        let filled = beyond.map(|cell| !beyond.get(cell));
        // A lash or a brow may touch it.
        let girth = (filled.set().count() as f32).sqrt() * tones.step;
        let core = filled.thick(0.17 * girth.min(0.5)).joined_to(self.within(0.06));
        let (lids, agreement) =
            Lids::filling(extent(&core)?).fitted(&core.map(|cell| if core.get(cell) { 1.0 } else { -1.0 }));
        let darkest = quantile(core.set().map(|cell| tones.get(cell).x), 0.1);
        let likeness = 0.6
            * ramp(contrast, 8.0, 35.0)
            * (0.4 + 0.6 * ramp(darkest, 55.0, 30.0))
            * (0.25 + 0.75 * ramp(lids.height() / lids.width(), 0.3, 0.6))
            * shapeliness(&lids, agreement);
        Some(Fit { lids, iris: None, white: None, likeness })
    }

    fn lash(&self, lids: &Outline) -> f32 {
        let height = |from: Vec2| {
            let is_dark =
                |rise: &f32| self.shot.tones.at(from + Vec2::Y * rise).distance(self.skin) > 0.18 * self.skin.x;
            steps(0.012, LASHES[1], 40).take_while(is_dark).last().unwrap_or(0.0)
        };
        let middle = lids.edge(0).filter(|at| lids.across(at.x).abs() < 0.7);
        // Where it reaches the limit it has run into hair.
        (quantile(middle.map(height).filter(|&own| own < LASHES[1]), 0.8) + 0.008).max(LASHES[0])
    }
}

/// The middle and half the length of the longest level run of cells that passes through some.
fn widest_run(cells: &Plate<bool>, is_wanted: impl Fn(IVec2) -> bool) -> Option<(Vec2, f32)> {
    let all: Vec<IVec2> = cells.set().collect();
    let runs: Vec<&[IVec2]> =
        all.chunk_by(|a, b| *b == *a + IVec2::X).filter(|run| is_wanted(run[run.len() / 2])).collect();
    // The longest of all may take in a lash.
    let length = quantile(runs.iter().map(|run| run.len() as f32), 0.75);
    let longest = runs.iter().filter(|run| (run.len() as f32 - length).abs() <= 0.12 * length);
    let middles = longest.map(|run| cells.point(run[0]).midpoint(cells.point(run[run.len() - 1])).extend(0.0));
    Some((sinew_geometry::centroid(middles)?.truncate(), 0.5 * length * cells.step))
}

/// 1 if there is skin all round an outline. An ear's lining and a stud on a helmet have the air beside them.
fn enclosure(shot: &Shot, lids: &Outline) -> f32 {
    let has_skin = |&at: &Vec2| {
        let beyond = at + (at - lids.centre()).normalize_or_zero() * 0.1;
        shot.spots.near(beyond).is_some()
            && shot.depths.at(beyond) > shot.depths.at(lids.centre()) - 0.35 - 0.5 * lids.width()
    };
    0.2 + 0.8
        * ramp(
            lids.edge(0).chain(lids.edge(1)).filter(has_skin).count() as f32 / (2 * Outline::COLUMNS) as f32,
            0.6,
            0.85,
        )
}

fn shapeliness(lids: &Outline, agreement: f32) -> f32 {
    ramp(agreement, 0.25, 0.7)
        * sinew_face::band(lids.width(), [0.03, 0.1, 0.78, 1.05])
        * sinew_face::band(lids.height() / lids.width(), [0.08, 0.2, 2.5, 4.0])
        * ramp(lids.centre().length() / lids.width().max(lids.height()), 0.8, 0.45)
}

/// Two corners as x and y, and then each edge's height, skew and pointedness.
#[derive(Clone, Copy)]
struct Lids([f32; 10]);

impl Lids {
    fn filling([low, high]: [Vec2; 2]) -> Self {
        let (y, half) = (low.y.midpoint(high.y), 0.5 * (high.y - low.y));
        Self([low.x, y, high.x, y, half, 0.0, 0.7, half, 0.0, 0.7])
    }

    fn column(&self, x: f32) -> [f32; 2] {
        let [x0, y0, x1, y1, edges @ ..] = self.0;
        let t = (2.0 * (x - x0) / (x1 - x0) - 1.0).clamp(-1.0, 1.0);
        let arch = |own: &[f32]| own[0] * (1.0 + own[1] * t) * (1.0 - t * t).powf(own[2]);
        let base = y0 + (y1 - y0) * (0.5 + 0.5 * t);
        [base + arch(&edges[..3]), base - arch(&edges[3..])]
    }

    fn outline(&self) -> Outline {
        Outline::new([self.0[0], self.0[2]], |x| self.column(x))
    }

    fn is_possible(&self) -> bool {
        let [x0, y0, x1, y1, edges @ ..] = self.0;
        let is_arch = |own: &[f32]| own[0] > 0.005 && own[1].abs() < 0.7 && (0.25..1.2).contains(&own[2]);
        x1 - x0 > 0.03 && (y1 - y0).abs() < 0.6 * (x1 - x0) && edges.chunks(3).all(is_arch)
    }

    /// The lids near these that hold the most worth, and the share of all there is that they hold.
    fn fitted(mut self, worth: &Plate<f32>) -> (Outline, f32) {
        let mut sums = worth.clone();
        let width = worth.size.x as usize;
        (width..sums.cells.len()).for_each(|at| sums.cells[at] += sums.cells[at - width]);
        let below = |x: f32, y: f32| sums.at(vec2(x, y - 0.5 * worth.step));
        let held = |lids: &Self| {
            const COLUMNS: usize = 40;
            let stride = (lids.0[2] - lids.0[0]) / COLUMNS as f32;
            let column = |x: f32| lids.column(x).map(|y| below(x, y));
            let all =
                (0..COLUMNS).map(|at| column(lids.0[0] + (at as f32 + 0.5) * stride)).map(|[top, bottom]| top - bottom);
            if lids.is_possible() { all.sum::<f32>() * stride / worth.step } else { f32::MIN }
        };
        let single = (0..10).map(|at| {
            std::array::from_fn(|other| f32::from(other == at) * if at > 3 && at % 3 != 1 { 5.0 } else { 1.0 })
        });
        // These move the corners and leave the lids' middles, and sharpen the corners as they widen.
        let together = [
            [0.0, 1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            [-1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 6.0, 0.0, 0.0, 6.0],
            [0.0, 1.0, 0.0, 0.0, -0.5, 5.0, 0.0, 0.5, -5.0, 0.0],
            [0.0, 0.0, 0.0, 1.0, -0.5, -5.0, 0.0, 0.5, 5.0, 0.0],
        ];
        let (ways, mut most): (Vec<[f32; 10]>, f32) = (single.chain(together).collect(), held(&self));
        for round in 0..24 {
            for (way, sign) in ways.iter().flat_map(|way| [(way, 1.0), (way, -1.0)]) {
                let tried = Self(std::array::from_fn(|at| self.0[at] + way[at] * sign * 0.04 * 0.87_f32.powi(round)));
                let worth = held(&tried);
                (self, most) = if worth > most { (tried, worth) } else { (self, most) };
            }
        }
        (self.outline(), most.max(0.0) / worth.cells.iter().map(|own| own.max(0.0)).sum::<f32>().max(1.0))
    }
}
