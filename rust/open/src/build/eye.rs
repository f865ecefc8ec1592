//! Cuts a painted eye out of the skin, lays it behind the hole, and folds a lid away above its lashes.

use glam::{FloatExt, Vec2, Vec3, vec2};
use rustc_hash::FxHashMap;
use sinew_core::Result;
use sinew_derived::{Home, Material, Origin, Texture, Vertex, to_srgb};
use sinew_face::{ease, ramp, steps};

use super::patch::{Patch, grid};
use crate::{find::eye::PaintedEye, plate::Plate, recall::EYE_MATERIAL, shot::tone};

/// The eye lies this share of its width behind where it was painted.
const RECESS: f32 = 0.025;
/// It goes on under the lids for this share of its width or height, and has that much to show when it looks aside.
const MARGIN: f32 = 0.4;
const TINGED: f32 = 0.012;
const EYE_CELLS: usize = 28;
const FOLD_ROWS: usize = 7;
/// The side of each eye's half of the texture.
const TEXELS: usize = 192;

/// An eye that has been opened.
pub struct Socket<'a> {
    pub eye: &'a PaintedEye,
    /// The depth of the skin without its grain, and of the eye behind it.
    pub skin: Plate<f32>,
    pub floor: Plate<f32>,
    /// The rectangle that the eye covers, and its nodes.
    pub window: [Vec2; 2],
    pub nodes: std::ops::Range<u32>,
    /// The nodes of the fold, from 0 at the skin above it to 1 at the lashes.
    pub fold: FxHashMap<u32, f32>,
}

impl<'a> Socket<'a> {
    /// `side` is 0 for the left eye and 1 for the right, and `material` is that of [`texture`].
    pub fn open(patch: &mut Patch, eye: &'a PaintedEye, (side, material): (usize, usize), gap: f32) -> Result<Self> {
        let (shot, lids) = (&eye.shot, &eye.lids);
        let size = lids.width().max(lids.height());
        let points = || lids.edge(0).chain(lids.edge(1));
        let margin = MARGIN * vec2(lids.width(), lids.height().max(0.5 * lids.width()));
        let window = [points().fold(Vec2::MAX, Vec2::min) - margin, points().fold(Vec2::MIN, Vec2::max) + margin];
        let outside = Plate::new(window, size / 64.0, |at| lids.outside(at, size));
        let depths = outside.map(|cell| shot.depths.at(outside.point(cell)));
        let (skin, relief) = (depths.blurred(0.05 * size), depths.blurred(0.015 * size));
        let lowest = depths.filter(0.06 * size, f32::min).blurred(0.04 * size);
        let sink = |cell| RECESS * size + 0.35 * outside.get(cell).max(0.0);
        // Hair may hang before the skin around the eye, and a steep side must not come through between two of its rows.
        let beside = outside.map(|cell| match outside.get(cell) {
            ..=0.0 => depths.get(cell),
            _ => depths.get(cell).min(depths.at(lids.nearest(outside.point(cell)))),
        });
        let sheltered = beside.filter(0.1 * size, f32::min).blurred(0.03 * size);
        let floor = lowest.map(|cell| {
            let under = lowest.get(cell).lerp(sheltered.get(cell), ramp(outside.get(cell), -0.05 * size, 0.05 * size));
            under.min(depths.get(cell)) - sink(cell)
        });
        let mut socket = Self { eye, skin, floor, window, nodes: 0..0, fold: FxHashMap::default() };

        let is_within = |at: Vec3| {
            at.cmpgt(window[0].extend(socket.floor.at(at.truncate()) - 0.5 * size)).all()
                && at.truncate().cmplt(window[1]).all()
        };
        patch.score(shot, is_within, |at| lids.outside(at, size));
        let is_eye = |at: Vec3| is_within(at) && lids.holds(at.truncate());
        let facets = std::mem::take(&mut patch.facets);
        patch.facets = facets.into_iter().filter(|facet| !is_eye(shot.lens.local(patch.centre(facet)))).collect();
        // The outline can leave crumbs of a bulging eye's rim in the air.
        patch.drop_islands(|point| is_within(shot.lens.local(point)));
        socket.add_fold(patch, gap)?;
        socket.add_eye(patch, &relief, side, material);
        Ok(socket)
    }

    /// The height at which the lid leaves the skin.
    pub fn crease(&self, x: f32) -> f32 {
        self.eye.lids.column(x)[0] + self.eye.lash
    }

    /// Where the upper lid's edge is when it is shut.
    pub fn meeting(&self, x: f32) -> f32 {
        let ([upper, lower], lids) = (self.eye.lids.column(x), &self.eye.lids);
        lower + (upper - lower) * (0.1 + 0.15 * ramp(lids.height() / lids.width(), 0.4, 0.9))
    }

    /// The world normal of a depth picture.
    fn normal(&self, depths: &Plate<f32>, at: Vec2) -> Vec3 {
        let slope =
            |way: Vec2| (depths.at(at - way * depths.step) - depths.at(at + way * depths.step)) / (2.0 * depths.step);
        self.eye.shot.lens.space.axes * Vec3::new(slope(Vec2::X), slope(Vec2::Y), 1.0).normalize()
    }

    /// A strip of plain skin, tucked into a slit above the lashes. A blink draws it out.
    fn add_fold(&mut self, patch: &mut Patch, gap: f32) -> Result<()> {
        let (shot, lids) = (&self.eye.shot, &self.eye.lids);
        let slit = patch.slit(shot, lids.ends, |x| self.crease(x), gap)?;
        let Some(sample) = shot.spots.get(self.eye.skin) else { return Ok(()) };
        let (origins, look) = (patch.origins(|node| slit.upper.contains(&node)), patch.scene.origin(sample));
        let shading = self.skin.blurred(0.08 * lids.width());
        let mut vertices = Vec::new();
        for share in steps(1.0, 0.0, FOLD_ROWS) {
            for (&upper, &lower) in slit.upper.iter().zip(&slit.lower) {
                let at = shot.lens.local(patch.at(lower).lerp(patch.at(upper), 1.0 - share));
                let tuck = (std::f32::consts::PI * share).sin() * gap * Vec3::new(0.0, 3.0 + 2.0 * share, -2.0);
                let node = match share {
                    _ if upper == lower || share <= 0.0 => upper,
                    1.0.. => lower,
                    _ => patch.add_node(shot.lens.world(at + tuck)),
                };
                self.fold.insert(node, share);
                let mut vertex = Vertex::new(Vec3::ZERO, origins.get(&upper).copied().unwrap_or(look));
                // It is only seen shut, so it is shaded as it lies then.
                let shut = at.truncate() + share * (self.meeting(at.x) - lids.column(at.x)[0]) * Vec2::Y;
                (vertex.look, vertex.normal) = (look, self.normal(&shading, shut));
                vertices.push((vertex, node));
            }
        }
        patch.add(Home::new(patch.scene.part(sample.triangle), None), vertices, &grid(slit.upper.len(), FOLD_ROWS));
        Ok(())
    }

    fn add_eye(&mut self, patch: &mut Patch, relief: &Plate<f32>, side: usize, material: usize) {
        let (shot, [min, max], first) = (&self.eye.shot, self.window, patch.points.len() as u32);
        let Some(host) = shot.spots.near(self.eye.lids.centre()).or(shot.spots.get(self.eye.skin)) else { return };
        let rider = Origin::riding(patch.scene.origin(host).nearest());
        let places =
            steps(0.0, 1.0, EYE_CELLS + 1).flat_map(|y| steps(0.0, 1.0, EYE_CELLS + 1).map(move |x| vec2(x, y)));
        let vertex = |place: Vec2| {
            let (at, mut vertex) = (min + (max - min) * place, Vertex::new(Vec3::ZERO, rider));
            vertex.uv = vec2(0.5 * (side as f32 + place.x), 1.0 - place.y);
            // Hidden parts come into view, and must not be shaded as the socket over them is.
            let (lids, edge) = (&self.eye.lids, self.eye.lids.nearest(at));
            vertex.normal = match lids.holds(at) {
                true => self.normal(relief, at),
                false => self.normal(relief, edge + (lids.centre() - edge).clamp_length_max(0.01)),
            };
            (vertex, patch.add_node(shot.lens.world(at.extend(self.floor.at(at)))))
        };
        let vertices: Vec<_> = places.map(vertex).collect();
        self.nodes = first..patch.points.len() as u32;
        patch.add(
            Home::new(patch.scene.part(host.triangle), Some(material)),
            vertices,
            &grid(EYE_CELLS + 1, EYE_CELLS + 1),
        );
    }

    /// The place on the old skin that lay before a place on the eye, as seen from the front of the face.
    fn painted_over(&self, at: Vec2) -> Vec2 {
        let PaintedEye { shot, lids, front, .. } = self.eye;
        // An eye on the side of a head is mostly seen from that side.
        let slant = front.x / front.z * ease(front.z, 0.5, 0.75) * ease(lids.outside(at, 0.1), 0.1, 0.0);
        let step = |over: Vec2| {
            at + Vec2::X * slant * (shot.depths.at(over) - self.floor.at(at)).clamp(0.0, 0.3 * lids.width())
        };
        step(step(at))
    }

    /// The eye's colour as it was painted, carried on under the lids with a whole iris.
    fn colour(&self, at: Vec2) -> Vec3 {
        let PaintedEye { shot, lids, iris, backing, .. } = self.eye;
        let outside = lids.outside(at, 0.1);
        // The very edge is tinged by the lid, and would show as a ring when the eye turns.
        let near = lids.nearest(at);
        let within = shot.colours.at(near + (lids.centre() - near).clamp_length_max(TINGED + 0.004));
        let is_backing = ramp(tone(within).distance(tone(*backing)), 22.0, 14.0);
        let white = backing.lerp(within, is_backing * ease(outside, 0.1, 0.0));
        let hidden = iris.map_or(*backing, |(centre, radius)| {
            // The iris is taken from the same distance along its middle, where no lid covers it.
            let (arm, level) = (at - centre, lids.middle(centre.x).midpoint(centre.y));
            let seen = vec2(centre.x + arm.length().min(0.9 * radius).copysign(arm.x), level);
            let is_tall =
                near.distance(centre) > radius && (near.x - centre.x).abs() < 0.7 * radius && is_backing == 0.0;
            let reach = if is_tall { near.distance(centre) } else { radius };
            white.lerp(shot.colours.at(seen), ease(arm.length(), reach + 0.006, reach - 0.006))
        });
        shot.colours.at(at).lerp(hidden, ease(outside, -0.002 - TINGED * is_backing, 0.002 - 0.7 * TINGED * is_backing))
    }
}

/// Both eyes, side by side.
pub fn texture(sockets: &[Socket; 2]) -> Material {
    let texel = |at: usize| {
        let (row, column) = (at / (2 * TEXELS), at % (2 * TEXELS));
        let socket = &sockets[column / TEXELS];
        let (place, [min, max]) =
            ((vec2((column % TEXELS) as f32, (TEXELS - 1 - row) as f32) + 0.5) / TEXELS as f32, socket.window);
        to_srgb(socket.colour(socket.painted_over(min + (max - min) * place)))
    };
    let mut material = Material::plain(EYE_MATERIAL, Vec3::ONE, 0.45);
    material.texture = Some(Texture { width: 2 * TEXELS, pixels: (0..2 * TEXELS * TEXELS).map(texel).collect() });
    material
}
