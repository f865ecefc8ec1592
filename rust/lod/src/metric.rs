//! What a collapse costs. Eyes and mouth are magnified, and bends and shapes become attributes that have to stay
//! linear across a triangle.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use sinew_core::{Bounds, Progress, Result, Skeleton, Skin};
use sinew_morphs::{Morph, spellings};

use crate::{
    Source,
    wedges::{Wedges, cross},
};

/// What an error in each kind of attribute counts for, beside one of the same length at rest.
const BENDS: f32 = 0.35;
const SHAPES: f32 = 1.0;
const TEXTURE: f32 = 0.5;
/// A colour that is wholly wrong counts as this share of a triangle's side.
const COLOUR: f32 = 0.5;
/// The face is simplified with its lids and jaw this far along, when every part of them has some area.
const AJAR: [(&[&str], f32); 2] = [(&["eyeblinkleft", "eyeblinkright"], 0.6), (&["jawopen"], 0.3)];
/// No collapse may cost more than this share of the mesh's size. Past that, whole limbs would go.
const MOST_ERROR: f32 = 0.15;
/// All other shapes are summed into this many, each with a sign of its own.
const SHAPE_SUMS: usize = 2;

/// A place that people look at, and that gets more than its share of triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    /// Its middle.
    pub centre: Vec3,
    /// Half its width.
    pub radius: f32,
    /// How many times smaller the errors there should be.
    pub gain: f32,
}

pub struct Metric<'a> {
    source: &'a Source<'a>,
    /// The vertices with the face ajar.
    pub opened: Vec<Vec3>,
    /// Offsets of each vertex that stand for all the shapes.
    shapes: Vec<Vec<Vec3>>,
}

impl<'a> Metric<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        let mut opened = source.mesh.positions.clone();
        let mut shapes =
            vec![vec![Vec3::ZERO; opened.len()]; if source.morphs.is_empty() { 0 } else { 1 + SHAPE_SUMS }];
        let add = |sums: &mut [Vec3], morph: &Morph, by: f32| {
            morph.offsets.iter().for_each(|&(vertex, offset)| sums[vertex as usize] += offset * by);
        };
        // Signs that differ keep opposite shapes from cancelling, and the sum's size from growing with their number.
        let share = 2.0 / (source.morphs.len() as f32).sqrt().max(2.0);
        for (number, morph) in source.morphs.iter().enumerate() {
            let is_named = |names: &[&str]| spellings(&morph.name).any(|own| names.contains(&own.as_str()));
            match AJAR.iter().find(|(names, _)| is_named(names)) {
                Some(&(_, weight)) => {
                    add(&mut opened, morph, weight);
                    add(&mut shapes[0], morph, 1.0);
                }
                None => add(&mut shapes[1 + number % SHAPE_SUMS], morph, share * direction(number).x.signum()),
            }
        }
        // Shapes of any other name may part vertices too.
        for sums in shapes.iter().skip(1) {
            opened.iter_mut().zip(sums).for_each(|(at, offset)| *at += 0.03 * offset);
        }
        Self { source, opened, shapes }
    }

    /// A point in the magnified mesh, and how much larger things are there.
    fn magnified(&self, point: Vec3, strength: f32) -> (Vec3, f32) {
        let grow = |(to, scale): (Vec3, f32), feature: &Feature| {
            let arm = point - feature.centre;
            // It levels off and never turns back, so that the mesh cannot fold.
            let reach = 1.0 + (arm.length_squared() / (1.3 * feature.radius).powi(2)).powi(2);
            let more = (feature.gain - 1.0) * strength * reach.powf(-0.25);
            (to + arm * more, scale + more / reach)
        };
        self.source.features.iter().fold((point, 1.0), grow)
    }

    /// Collapses some triangles over wedges down to a number, or as far as their seams allow.
    pub fn collapse(
        &self,
        wedges: &Wedges,
        triangles: &[[u32; 3]],
        (most, skin): (usize, Option<&Skin>),
        has_whole_islands: bool,
        progress: &Progress,
    ) -> Result<Vec<[u32; 3]>> {
        if triangles.len() <= most {
            return Ok(triangles.to_vec());
        }
        let (mut used, mut row_of) = (Vec::new(), vec![u32::MAX; wedges.all.len()]);
        let mut row = |&wedge: &u32| {
            if row_of[wedge as usize] == u32::MAX {
                row_of[wedge as usize] = used.len() as u32;
                used.push(wedge);
            }
            row_of[wedge as usize]
        };
        let indices: Vec<u32> = triangles.as_flattened().iter().map(&mut row).collect();
        let area: f32 = triangles.iter().map(|own| 0.5 * cross(own.map(|wedge| wedges.at(wedge))).length()).sum();
        let side = (2.0 * area / most as f32).sqrt().max(f32::MIN_POSITIVE);
        let strength = self.strength(side);
        let (points, scales): (Vec<Vec3>, Vec<f32>) =
            used.iter().map(|&own| self.magnified(wedges.at(own), strength)).unzip();
        let vertices: Vec<usize> = used.iter().map(|&wedge| wedges.get(wedge).vertex as usize).collect();
        let mut columns = Columns { rows: vec![Vec::new(); used.len()], weights: Vec::new() };
        // meshoptimizer weighs an attribute's error by area, so a length is given as a share of a triangle's side.
        if let Some(((skeleton, _), skin)) = self.source.rig.zip(skin) {
            let bends = Bends::new(&self.source.mesh.positions, &vertices, skeleton, skin);
            columns.add(BENDS / side, |row| bends.of(skin, vertices[row]));
        }
        for offsets in &self.shapes {
            columns.add(SHAPES / side, |row| (offsets[vertices[row]] * scales[row]).to_array());
        }
        if !self.source.colours.is_empty() && has_whole_islands {
            columns.add(COLOUR, |row| self.source.colours[vertices[row]].max(Vec3::ZERO).powf(0.5).to_array());
        }
        if !self.source.uvs.is_empty() && has_whole_islands {
            let flat =
                |own: &[u32; 3]| cross(own.map(|at| self.source.uvs[wedges.get(at).vertex as usize].extend(0.0)));
            let stretch = (area / triangles.iter().map(|own| 0.5 * flat(own).length()).sum::<f32>()).sqrt();
            // A palette's coordinates have next to no area.
            let stretch = stretch.min(10.0 * area.sqrt());
            columns.add(TEXTURE * stretch / side, |row| self.source.uvs[vertices[row]].to_array());
        }
        progress.check()?;
        let kept = columns.simplify(&indices, &points, most);
        Ok(kept.as_chunks().0.iter().map(|own: &[u32; 3]| own.map(|row| used[row as usize])).collect())
    }

    /// Magnifying fades as triangles outgrow the eyes, when the character is too far off for its face to matter.
    fn strength(&self, side: f32) -> f32 {
        let smallest = self.source.features.iter().map(|feature| feature.radius).fold(f32::MAX, f32::min);
        (1.5 * smallest / side).min(1.0)
    }
}

/// A unit vector that is unlike those of the numbers near it.
fn direction(number: usize) -> Vec3 {
    let (height, turn) = ((0.5 + number as f32 * 0.618_034).fract() * 2.0 - 1.0, number as f32 * 4.743);
    (glam::Vec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height)
}

/// The weights as four lengths, which vary as a posed surface does whatever the pose.
struct Bends {
    /// For each joint, a point that is as far from its parent's as the skin that they share is from the joint.
    codes: Vec<Vec3>,
    levers: Vec<f32>,
}

impl Bends {
    fn new(positions: &[Vec3], vertices: &[usize], skeleton: &Skeleton, skin: &Skin) -> Self {
        let mut sums = vec![glam::Vec2::ZERO; skeleton.joints.len()];
        for &vertex in vertices {
            let top = skin.of(vertex).map(|own| own.0).min();
            for (joint, weight) in skin.of(vertex).filter(|own| Some(own.0) != top) {
                let lever = positions[vertex].distance(skeleton.joints[joint].position);
                sums[joint] += glam::vec2(lever, 1.0) * weight * (1.0 - weight);
            }
        }
        let most = 0.1 * Bounds::of(vertices.iter().map(|&vertex| positions[vertex])).size();
        let levers: Vec<f32> = sums.iter().map(|sum| (sum.x / sum.y.max(1e-6)).min(most)).collect();
        let mut codes: Vec<Vec3> = Vec::new();
        for (index, joint) in skeleton.joints.iter().enumerate() {
            codes.push(joint.parent.map_or(Vec3::ZERO, |parent| codes[parent]) + direction(index) * levers[index]);
        }
        Self { codes, levers }
    }

    /// The last is greatest halfway between two joints, where even weights that change evenly bow the surface.
    fn of(&self, skin: &Skin, vertex: usize) -> [f32; 4] {
        let term =
            |(joint, weight): (usize, f32)| self.codes[joint].extend(self.levers[joint] * (1.0 - weight)) * weight;
        skin.of(vertex).map(term).sum::<glam::Vec4>().to_array()
    }
}

/// The attributes of each vertex, and a weight for each attribute.
struct Columns {
    rows: Vec<Vec<f32>>,
    weights: Vec<f32>,
}

impl Columns {
    fn add<const N: usize>(&mut self, weight: f32, values: impl Fn(usize) -> [f32; N]) {
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        self.rows.iter_mut().enumerate().for_each(|(row, own)| own.extend(values(row).map(finite)));
        self.weights.extend([finite(weight); N]);
    }

    fn simplify(self, indices: &[u32], points: &[Vec3], most: usize) -> Vec<u32> {
        let Ok(adapter) = VertexDataAdapter::new(bytemuck::cast_slice(points), size_of::<Vec3>(), 0) else {
            return indices.to_vec();
        };
        let (values, locks) = (self.rows.concat(), vec![false; points.len()]);
        drop(self.rows);

        let (stride, weights) = (size_of_val(&self.weights[..]), &self.weights);
        meshopt::simplify_with_attributes_and_locks(
            indices,
            &adapter,
            &values,
            weights,
            stride,
            &locks,
            3 * most,
            MOST_ERROR,
            SimplifyOptions::Prune,
            None,
        )
    }
}
