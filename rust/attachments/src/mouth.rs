//! Finds the slit of a mouth in the head's section down the midline.

use glam::{Mat3, Vec2, Vec3};

use crate::{
    bones::{Part, Stance},
    figure::{Figure, median},
};

/// Lines across the section, from the front of the head back.
const STATIONS: usize = 96;
/// The least depth of a mouth, as a share of the head's height there. Closed lips with nothing behind are shallower.
const LEAST_DEPTH: f32 = 0.16;

/// The head's own space: +Z runs out of the mouth and +Y through the roof of it.
#[derive(Clone, Copy)]
pub struct View {
    pub origin: Vec3,
    pub axes: Mat3,
}

impl View {
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * (point - self.origin)
    }

    pub fn world(&self, y: f32, z: f32) -> Vec3 {
        self.origin + self.axes * Vec3::new(0.0, y, z)
    }
}

/// Where a station crosses the surface.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub y: f32,
    pub triangle: usize,
}

/// Air between two solids at one station.
#[derive(Clone, Copy)]
pub struct Gap {
    pub z: f32,
    /// The top and the bottom of the solid above.
    pub upper: [Crossing; 2],
    /// The top and the bottom of the solid below.
    pub lower: [Crossing; 2],
}

impl Gap {
    pub fn middle(&self) -> f32 {
        self.upper[1].y.midpoint(self.lower[0].y)
    }

    pub fn height(&self) -> f32 {
        self.upper[1].y - self.lower[0].y
    }

    pub fn jaw_thickness(&self) -> f32 {
        self.lower[0].y - self.lower[1].y
    }

    fn skull_thickness(&self) -> f32 {
        self.upper[0].y - self.upper[1].y
    }
}

/// Gaps from the lips to the throat.
pub struct Mouth {
    pub view: View,
    pub gaps: Vec<Gap>,
}

impl Mouth {
    pub fn depth(&self) -> f32 {
        self.gaps[0].z - self.gaps[self.gaps.len() - 1].z
    }

    /// The height at which the jaws part, level beyond the lips and the throat.
    pub fn parting(&self, z: f32) -> f32 {
        self.gaps[self.gaps.partition_point(|gap| gap.z > z).min(self.gaps.len() - 1)].middle()
    }

    /// Whether a ball lies in the mouth, as a round tooth does.
    pub fn holds(&self, centre: Vec3, radius: f32) -> bool {
        let (local, gap) = (self.view.local(centre), self.gaps[self.gaps.len() / 2]);
        local.z > self.gaps[self.gaps.len() - 1].z && local.y < gap.upper[1].y + radius && local.x.abs() < 2.0 * radius
    }

    pub fn jaw_thickness(&self) -> f32 {
        // Stations near the throat run on down the neck.
        let clear = self.gaps.iter().filter(|gap| gap.jaw_thickness() < 1.3 * gap.skull_thickness());
        median(clear.take(self.gaps.len().div_ceil(2)).map(Gap::jaw_thickness)).unwrap_or(f32::MAX)
    }
}

/// A piece of the section: its ends as (z, y), its triangle and its shell.
type Edge = ([Vec2; 2], usize, usize);

/// The triangles that the midline plane cuts, without teeth, tongues and other small shells.
pub fn section(figure: &Figure, view: View, reach: f32) -> Vec<(usize, [Vec3; 2])> {
    let net = &figure.net;
    // Just off the plane, on which the vertices of a mirrored mesh lie.
    let sides: Vec<f32> = net.positions.iter().map(|&point| view.local(point).x - 0.003 * reach).collect();
    let cut = |(index, &[a, b, c]): (usize, &[u32; 3])| {
        let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(a, b)| {
            let (a, b) = (a.min(b), a.max(b));
            let (from, to) = (sides[a as usize], sides[b as usize]);
            ((from < 0.0) != (to < 0.0)).then(|| net.at(a).lerp(net.at(b), from / (from - to)))
        });
        let ends = [ends.next()?, ends.next()?];
        (net.shells[net.shell_of_triangle(index)].bounds.size() > reach && !figure.is_mostly_taken(&[a, b, c]))
            .then_some((index, ends))
    };
    net.triangles.iter().enumerate().filter_map(cut).collect()
}

/// The deepest mouth that opens along the view's +Z, within `reach` of its origin.
pub fn find(figure: &Figure, section: &[(usize, [Vec3; 2])], view: View, reach: f32) -> Option<Mouth> {
    let flat = |point: Vec3| Vec2::new(view.local(point).z, view.local(point).y);
    let edges: Vec<Edge> = section
        .iter()
        .map(|&(triangle, ends)| (ends.map(flat), triangle, figure.net.shell_of_triangle(triangle)))
        .collect();
    let step = 1.3 * reach / STATIONS as f32;
    let (mut open, mut closed): (Vec<Vec<Gap>>, Vec<Vec<Gap>>) = (Vec::new(), Vec::new());
    let mut solids_ahead: Vec<[Crossing; 2]> = Vec::new();
    for z in (0..STATIONS).map(|station| 1.05 * reach - step * station as f32) {
        let solids = solids_at(&edges, z);
        let mut gaps: Vec<Gap> = solids.windows(2).map(|pair| Gap { z, upper: pair[0], lower: pair[1] }).collect();
        for mut track in std::mem::take(&mut open) {
            let last = track[track.len() - 1];
            let overlap = |gap: &Gap| gap.upper[1].y.min(last.upper[1].y) - gap.lower[0].y.max(last.lower[0].y);
            let next = (0..gaps.len()).max_by(|&a, &b| overlap(&gaps[a]).total_cmp(&overlap(&gaps[b])));
            match next.filter(|&next| overlap(&gaps[next]) > -1.5 * step) {
                Some(next) => {
                    track.push(gaps.remove(next));
                    open.push(track);
                }
                None => closed.push(track),
            }
        }
        let is_sealed = |gap: &Gap| {
            solids_ahead.iter().any(|solid| solid[0].y > gap.upper[1].y + step && solid[1].y < gap.lower[0].y - step)
        };
        open.extend(gaps.into_iter().filter(|gap| !is_sealed(gap)).map(|gap| vec![gap]));
        solids_ahead = solids;
    }
    let mouths = closed.into_iter().map(|gaps| Mouth { view, gaps }).filter(|mouth| is_mouth(figure, mouth, reach));
    mouths.max_by(|a, b| a.depth().total_cmp(&b.depth()))
}

/// The solid stretches of one station, from the top down.
fn solids_at(edges: &[Edge], z: f32) -> Vec<[Crossing; 2]> {
    let crosses = |([a, b], ..): &&Edge| (a.x < z) != (b.x < z);
    let crossing = |&([a, b], triangle, shell): &Edge| {
        (shell, Crossing { y: a.y + (b.y - a.y) * (z - a.x) / (b.x - a.x), triangle })
    };
    let mut crossings: Vec<(usize, Crossing)> = edges.iter().filter(crosses).map(crossing).collect();
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.y.total_cmp(&a.1.y)));
    let of_shells = crossings.chunk_by(|a, b| a.0 == b.0).flat_map(|shell| shell.chunks_exact(2));
    let mut stretches: Vec<[Crossing; 2]> = of_shells.map(|pair| [pair[0].1, pair[1].1]).collect();
    stretches.sort_by(|a, b| b[0].y.total_cmp(&a[0].y));
    let mut solids: Vec<[Crossing; 2]> = Vec::new();
    for [top, bottom] in stretches {
        match solids.last_mut() {
            Some(above) if top.y > above[1].y => above[1] = if bottom.y < above[1].y { bottom } else { above[1] },
            _ => solids.push([top, bottom]),
        }
    }
    solids
}

/// Tells a mouth from the air under a chin, a nose, a horn or a brim.
fn is_mouth(figure: &Figure, mouth: &Mouth, reach: f32) -> bool {
    let (lips, throat, depth) = (mouth.gaps[0], mouth.gaps[mouth.gaps.len() - 1], mouth.depth());
    let halfway = mouth.gaps[mouth.gaps.len() / 2];
    let (jaw, skull) = (mouth.jaw_thickness(), halfway.skull_thickness());
    let chin = mouth.view.world(halfway.lower[0].y - 0.5 * jaw, halfway.z);
    let [roof, floor] =
        [halfway.upper[1], halfway.lower[0]].map(|crossing| figure.net.shell_of_triangle(crossing.triangle));
    let around = figure.net.shells[floor].bounds;
    let rings_neck = roof != floor && mouth.view.origin.z - around.min.z > 0.25 * around.extent().z;
    let lies_on_chest =
        |stance: Stance| chin.distance(stance.neck) < 0.9 * figure.bones.distance(chin, |bone| bone.on_head);
    let is_collar = rings_neck || figure.bones.stance.is_some_and(lies_on_chest);
    // A wide, shallow notch under a thick overhang.
    let is_under_nose = lips.height() > 0.6 * depth && depth < 0.45 * lips.skull_thickness();
    let is_limb = |part: Part| matches!(part, Part::Arm | Part::Leg);
    depth > LEAST_DEPTH * (jaw + skull)
        && depth > 0.12 * reach
        && !is_collar
        && !is_under_nose
        && lips.z > reach * if figure.bones.stance.is_some() { 0.5 } else { 0.68 }
        && lips.middle().abs().max(throat.middle().abs()) < reach
        && lips.height() < 1.3 * depth
        && jaw > 0.08 * skull
        && jaw.max(mouth.gaps[mouth.gaps.len() * 2 / 5].jaw_thickness()) < 1.3 * skull
        && !figure
            .bones
            .nearest(chin, |_| true)
            .is_some_and(|(bone, distance)| is_limb(bone.part) || !bone.on_head && distance < 0.5 * jaw)
}
