//! Cuts lips apart, and lines the mouth behind them.

use glam::{Vec2, Vec3, vec3};
use sinew_core::Result;
use sinew_derived::{Home, Origin, Vertex};
use sinew_face::{Space, ramp, steps};

use super::{
    Materials,
    patch::{Patch, grid},
};
use crate::{find::lips::SealedLips, plate::Plate, shot::Lens};

/// Columns of the lining along each lip.
const COLUMNS: usize = 17;
/// Each ring of the lining: its share of the way back to the throat, its height and its width.
const RINGS: [[f32; 3]; 5] = [[0.0, 0.9, 1.03], [0.15, 1.15, 1.15], [0.5, 1.2, 1.2], [0.85, 0.9, 0.9], [1.0, 0.0, 0.5]];

/// The space behind a pair of lips, in which teeth and a tongue have to fit.
pub struct Cavity {
    /// Its origin is the middle of the lips.
    pub space: Space,
    /// The outside of the face, without its creases and holes.
    lens: Lens,
    skin: Plate<f32>,
    /// Half the distance between the corners, and how far they are behind the middle.
    pub half_width: f32,
    pub sweep: f32,
    /// How much the mouth rises for each unit back, as a muzzle's does.
    pub slope: f32,
    /// How far the teeth lie above the middle of the lips. It is negative for a mouth that turns down.
    pub droop: f32,
    /// The cut, in the world.
    pub line: Vec<Vec3>,
    /// The thickness of the lips, and the height of a row of teeth with its gum.
    pub lip: f32,
    pub height: f32,
    /// From the lips to the throat.
    pub depth: f32,
    pub muzzle: f32,
    /// The part that it is in, and the vertices that its upper and its lower half ride on.
    pub part: usize,
    pub riders: [Origin; 2],
}

impl Cavity {
    /// Cuts the lips, and adds the lining.
    pub fn open(patch: &mut Patch, lips: &SealedLips, gap: f32) -> Result<Option<Self>> {
        let (shot, line) = (&lips.shot, &lips.line);
        let slit = patch.slit(shot, line.ends, |x| line.middle(x), gap)?;
        let room = (line.centre().y - lips.chin).max(0.1);
        let spot = |rise: f32| shot.spots.near(line.centre() + rise * Vec2::Y).or(shot.spots.near(line.centre()));
        let is_lip =
            |at: Vec2| line.across(at.x).abs() < 0.6 && (0.015..0.05).contains(&(at.y - line.middle(at.x)).abs());
        let sample = shot.typical(is_lip).and_then(|cell| shot.spots.get(cell));
        let (Some(above), Some(below), Some(sample)) = (spot(0.3), spot(-0.6 * room), sample) else { return Ok(None) };

        let skin = shot.depths.filter(0.04, f32::max).filter(0.04, f32::min);
        let space = Space { origin: shot.lens.world(line.centre().extend(skin.at(line.centre()))), ..shot.lens.space };
        let [right, left] = [0, slit.upper.len() - 1].map(|at| space.local(patch.at(slit.upper[at])));
        let (half_width, corner) = ((0.5 * (left.x - right.x)).max(0.05), left.midpoint(right));
        let (sweep, size) = ((-corner.z).max(0.0), (2.0 * half_width).clamp(0.45, 1.2));
        let part = patch.scene.part(sample.triangle);
        let rider = |spot: crate::shot::Spot| {
            let own = if patch.scene.part(spot.triangle) == part { spot } else { sample };
            Origin::riding(patch.scene.origin(own).nearest())
        };
        let cavity = Self {
            space,
            lens: shot.lens,
            skin,
            half_width,
            sweep,
            slope: corner.y / sweep.max(0.1) * ramp(sweep / half_width, 0.8, 1.5),
            droop: 0.5 * corner.y.min(0.0) * (1.0 - lips.muzzle),
            line: slit.upper.iter().zip(&slit.lower).map(|(&a, &b)| patch.at(a).midpoint(patch.at(b))).collect(),
            lip: (0.11 * size).min(0.25 * room),
            height: (0.24 * size).min(0.5 * room),
            depth: (1.2 * size).max(1.25 * sweep),
            muzzle: lips.muzzle,
            part,
            riders: [rider(above), rider(below)],
        };
        // Generators leave inner walls and hollows, which would show in front of the lining.
        let reach = (cavity.depth + half_width) * space.unit;
        patch.discard(|node, point| {
            let is_buried = |at: Vec3| {
                let is_level = (at.x - line.centre().x).abs() < 0.5 * line.width() + 0.25
                    && (at.y - line.middle(at.x)).abs() < 1.3 * cavity.height;
                is_level
                    && at.z < cavity.skin.at(at.truncate()) - cavity.lip
                    && at.z < shot.depths.at(at.truncate()) - 0.02
            };
            point.distance(space.origin) < reach
                && is_buried(shot.lens.local(point))
                && !slit.upper.contains(&node)
                && !slit.lower.contains(&node)
        });
        let look = patch.scene.origin(sample);
        // The gap slopes down, so that no teeth show through it at rest.
        let inner = [(&slit.upper, -1.0), (&slit.lower, -2.0)]
            .map(|(edge, way)| cavity.inner_edge(patch, lips, edge, way * gap));
        let corners =
            [0, COLUMNS - 1].map(|column| patch.add_node(space.world(inner[0][column].midpoint(inner[1][column]))));
        let mut sides: Vec<[u32; 2]> = Vec::new();
        for (jaw, (edge, inner)) in [&slit.upper, &slit.lower].into_iter().zip(inner).enumerate() {
            let mut ring: Vec<u32> = inner[1..COLUMNS - 1].iter().map(|&at| patch.add_node(space.world(at))).collect();
            ring.insert(0, corners[0]);
            ring.push(corners[1]);
            cavity.add_lip(patch, lips, (edge, &ring), look, jaw);
            cavity.add_lining(patch, &ring, jaw, &mut sides);
        }
        Ok(Some(cavity))
    }

    /// A point, drawn in as far as it has to be to stay `margin` under the skin.
    pub fn inside(&self, at: Vec3, margin: f32) -> Vec3 {
        let z = at.z.min(-0.35 * self.depth);
        let core = vec3(0.0, -self.slope * z, z);
        let is_inside = |point: &Vec3| {
            let seen = self.lens.local(self.space.world(*point));
            [-0.5, 0.0, 0.5]
                .into_iter()
                .all(|by| seen.z + 0.98 * margin < self.skin.at(seen.truncate() + by * margin * Vec2::Y))
        };
        steps(0.0, 0.7, 57).map(|share| at.lerp(core, share)).find(is_inside).unwrap_or(at.lerp(core, 0.7))
    }

    /// Where a lip turns into the lining: straight in from the cut, smoothed, at evenly spaced columns.
    fn inner_edge(&self, patch: &Patch, lips: &SealedLips, edge: &[u32], rise: f32) -> Vec<Vec3> {
        let (lens, line) = (lips.shot.lens, &lips.line);
        let cut: Vec<Vec3> = edge.iter().map(|&node| lens.local(patch.at(node))).collect();
        let column = |x: f32| {
            let near = cut.iter().filter(|at| (at.x - x).abs() < line.width() / COLUMNS as f32).map(|at| at.z);
            let outside = self.skin.at(Vec2::new(x, line.middle(x)));
            let depth = near.fold(outside, f32::min).max(outside - 0.4 * self.lip);
            self.space.local(lens.world(vec3(
                x,
                line.middle(x) + 2.0 * rise,
                (depth - 0.5 * self.lip).max(0.5 * depth),
            )))
        };
        steps(line.ends[0], line.ends[1], COLUMNS).map(column).collect()
    }

    /// The inside of a lip, in the lip's own colour, between the cut and the lining's first ring.
    fn add_lip(&self, patch: &mut Patch, lips: &SealedLips, (edge, ring): (&[u32], &[u32]), look: Origin, jaw: usize) {
        let origins = patch.origins(|node| edge.contains(&node));
        let x = |node: u32| lips.shot.lens.local(patch.at(node)).x;
        let normal = self.space.axes * vec3(0.0, [-0.9, 0.9][jaw], 0.44);
        let vertex = |&node: &u32| {
            let nearest = edge.iter().min_by(|a, b| (x(**a) - x(node)).abs().total_cmp(&(x(**b) - x(node)).abs()));
            let mut vertex = Vertex::new(Vec3::ZERO, nearest.and_then(|own| origins.get(own)).copied().unwrap_or(look));
            (vertex.look, vertex.normal) = (look, normal.normalize());
            (vertex, node)
        };
        let vertices: Vec<_> = edge.iter().chain(ring).map(vertex).collect();
        let (mut triangles, [mut outer, mut inner], first) = (Vec::new(), [0, 0], edge.len());
        while outer + 1 < edge.len() || inner + 1 < ring.len() {
            let is_outer = inner + 1 == ring.len() || outer + 1 < edge.len() && x(edge[outer + 1]) < x(ring[inner + 1]);
            triangles
                .push([outer, first + inner, if is_outer { outer + 1 } else { first + inner + 1 }].map(|at| at as u32));
            *(if is_outer { &mut outer } else { &mut inner }) += 1;
        }
        triangles.iter_mut().filter(|_| jaw == 1).for_each(|triangle| triangle.swap(1, 2));
        patch.add(Home::new(self.part, None), vertices, &triangles);
    }

    /// The roof of the mouth or its floor. The first to be made leaves the nodes that they share in `sides`.
    fn add_lining(&self, patch: &mut Patch, ring: &[u32], jaw: usize, sides: &mut Vec<[u32; 2]>) {
        let mut nodes = ring.to_vec();
        let (front, way): (Vec<Vec3>, f32) =
            (ring.iter().map(|&node| self.space.local(patch.at(node))).collect(), [1.0, -1.0][jaw]);
        for (row, [back, height, width]) in RINGS.into_iter().enumerate() {
            for (column, (&from, t)) in front.iter().zip(steps(-1.0, 1.0, COLUMNS)).enumerate() {
                let z = (from.z - 0.2 * self.lip) * (1.0 - back) - self.depth * back;
                let level = from.y * (1.0 - back) - self.slope * z * back;
                let x = from.x * (1.0 - back) * width + t * self.half_width.max(0.22) * back * width;
                let at = vec3(x, level + way * height * self.height * (1.0 - t * t).max(0.0).powf(0.3), z);
                let (is_shared, number) =
                    (height == 0.0 || column % (COLUMNS - 1) == 0, (row * COLUMNS + column) as u32);
                let known = sides.iter().find(|side| side[0] == number).map(|side| side[1]);
                let node = known.unwrap_or_else(|| patch.add_node(self.space.world(self.inside(at, 0.45 * self.lip))));
                sides.extend(is_shared.then_some([number, node]));
                nodes.push(node);
            }
        }
        let mut triangles = grid(COLUMNS, RINGS.len() + 1);
        triangles.iter_mut().filter(|_| jaw == 0).for_each(|triangle| triangle.swap(1, 2));
        self.add(patch, (Materials::Mouth, jaw), &nodes, &triangles);
    }

    /// Adds a smooth surface of a new material, which goes with the skull (0) or the jaw (1).
    pub fn add(&self, patch: &mut Patch, (material, jaw): (Materials, usize), nodes: &[u32], triangles: &[[u32; 3]]) {
        let mut sums = rustc_hash::FxHashMap::<u32, Vec3>::default();
        for corners in triangles.iter().map(|own| own.map(|corner| nodes[corner as usize])) {
            let [a, b, c] = corners.map(|node| self.space.local(patch.at(node)));
            corners.into_iter().for_each(|node| *sums.entry(node).or_default() += (b - a).cross(c - a));
        }
        let vertex = |&node: &u32| {
            let mut vertex = Vertex::new(Vec3::ZERO, self.riders[jaw]);
            vertex.normal = self.space.axes * sums.get(&node).map_or(Vec3::Z, |sum| sum.normalize_or(Vec3::Z));
            (vertex, node)
        };
        patch.add(Home::new(self.part, Some(material as usize)), nodes.iter().map(vertex), triangles);
    }
}
