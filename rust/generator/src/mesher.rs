//! Surface nets (Gibson 1998) on a grid whose planes crowd together where a model has fine detail.

use glam::{UVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sinew_core::Bounds;

use crate::{field::Field, patch::Patch};

/// Cells along each side of a block, which is sampled whole.
const BLOCK: u32 = 4;

/// A box whose cells may be no larger than `cell`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FineZone {
    pub bounds: Bounds,
    pub cell: f32,
}

/// A cell that the surface crosses.
struct Crossing {
    cell: UVec3,
    position: Vec3,
    /// One bit for each corner that is inside.
    inside: u8,
    /// The solid that is nearest.
    owner: usize,
}

/// What is left of a solid in one part of the grid, and its place among the solids.
type Numbered = (usize, Field);

fn union_distance(solids: &[Numbered], p: Vec3) -> f32 {
    solids.iter().map(|(_, solid)| solid.distance(p)).fold(f32::MAX, f32::min)
}

/// The skin of the union of some solids, and for each vertex the solid that it lies on.
pub(crate) fn mesh(solids: &[Field], cell: f32, zones: &[FineZone]) -> (Patch, Vec<usize>) {
    let bounds = Bounds::of(solids.iter().map(Field::bounds).flat_map(|bounds| [bounds.min, bounds.max]));
    let grid = Grid([0, 1, 2].map(|axis| planes(axis, bounds, cell, zones)));
    let cells = UVec3::from_array([0, 1, 2].map(|axis| grid.0[axis].len() as u32 - 1));
    let numbered: Vec<Numbered> = solids.iter().cloned().enumerate().collect();
    let crossings = grid.cross(&numbered, UVec3::ZERO, cells);
    (connect(&crossings), crossings.iter().map(|crossing| crossing.owner).collect())
}

/// Planes laid outwards from zero, so that a mirrored model gets a mirrored mesh.
fn planes(axis: usize, bounds: Bounds, cell: f32, zones: &[FineZone]) -> Vec<f32> {
    let step = |at: f32| {
        let holds = |zone: &&FineZone| (zone.bounds.min[axis] - cell..=zone.bounds.max[axis] + cell).contains(&at);
        zones.iter().filter(holds).map(|zone| zone.cell).fold(cell, f32::min)
    };
    let reach = bounds.min[axis].abs().max(bounds.max[axis].abs()) + 2.0 * cell;
    let half = |sign: f32| {
        std::iter::successors(Some(sign * step(0.0) * 0.5), move |&at| Some(at + sign * step(at)))
            .take_while(move |at| at.abs() <= reach)
    };
    let needed = bounds.min[axis] - 2.0 * cell..=bounds.max[axis] + 2.0 * cell;
    let mut planes: Vec<f32> = half(-1.0).chain(half(1.0)).filter(|at| needed.contains(at)).collect();
    planes.sort_by(f32::total_cmp);
    planes
}

fn corner_offset(corner: usize) -> UVec3 {
    UVec3::new(corner as u32 & 1, corner as u32 >> 1 & 1, corner as u32 >> 2)
}

struct Grid([Vec<f32>; 3]);

impl Grid {
    fn point(&self, at: UVec3) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.0[axis][at[axis] as usize]))
    }

    fn cross(&self, solids: &[Numbered], low: UVec3, high: UVec3) -> Vec<Crossing> {
        let (min, max) = (self.point(low), self.point(high));
        let radius = min.distance(max) * 0.51;
        let near: Vec<_> = solids.iter().map(|(_, solid)| solid.near((min + max) * 0.5, radius)).collect();
        let nearest = near.iter().map(|(distance, _)| *distance).fold(f32::MAX, f32::min);
        if nearest.abs() > radius {
            return Vec::new();
        }
        let matters = |(old, (distance, solid)): (&Numbered, (f32, Field))| {
            (distance <= nearest + 2.0 * radius).then_some((old.0, solid))
        };
        let solids: Vec<Numbered> = solids.iter().zip(near).filter_map(matters).collect();
        let axis = (high - low).max_position();
        let blocks = (high - low)[axis].div_ceil(BLOCK);
        if blocks == 1 {
            return self.cross_block(&solids, low, high);
        }
        let (mut first_high, mut second_low) = (high, low);
        first_high[axis] = low[axis] + blocks / 2 * BLOCK;
        second_low[axis] = first_high[axis];
        let (mut first, second) =
            rayon::join(|| self.cross(&solids, low, first_high), || self.cross(&solids, second_low, high));
        first.extend(second);
        first
    }

    fn cross_block(&self, solids: &[Numbered], low: UVec3, high: UVec3) -> Vec<Crossing> {
        let lattice = |size: UVec3| {
            (0..size.element_product()).map(move |i| UVec3::new(i % size.x, i / size.x % size.y, i / size.x / size.y))
        };
        let size = high - low + 1;
        let values: Vec<f32> = lattice(size).map(|at| union_distance(solids, self.point(low + at))).collect();
        let value = |at: UVec3| values[(at.x + size.x * (at.y + size.y * at.z)) as usize];
        let crossing = |at: UVec3| {
            let values: [f32; 8] = std::array::from_fn(|corner| value(at + corner_offset(corner)));
            let inside = (0..8).map(|corner| u8::from(values[corner] < 0.0) << corner).sum();
            (inside != 0 && inside != u8::MAX).then(|| {
                let position = self.place(solids, low + at, values);
                let nearest = solids.iter().min_by(|a, b| a.1.distance(position).total_cmp(&b.1.distance(position)));
                Crossing { cell: low + at, position, inside, owner: nearest.map_or(0, |solid| solid.0) }
            })
        };
        lattice(size - 1).filter_map(crossing).collect()
    }

    /// The mean of a cell's edge crossings, drawn onto the surface.
    fn place(&self, solids: &[Numbered], cell: UVec3, values: [f32; 8]) -> Vec3 {
        let corner = |corner: usize| self.point(cell + corner_offset(corner));
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for (a, b) in (0..8).flat_map(|a| [1, 2, 4].map(|bit| (a, a | bit))) {
            if (values[a] < 0.0) != (values[b] < 0.0) {
                sum += corner(a).lerp(corner(b), values[a] / (values[a] - values[b]));
                count += 1.0;
            }
        }
        let (mean, width) = (sum / count, (corner(7) - corner(0)).min_element());
        let at = |offset: Vec3| union_distance(solids, mean + offset * width * 0.1);
        let gradient = Vec3::from_array(Vec3::AXES.map(|axis| at(axis) - at(-axis))) / (0.2 * width);
        mean - (gradient * at(Vec3::ZERO) / gradient.length_squared().max(0.05)).clamp_length_max(0.3 * width)
    }
}

/// Joins the four cells around each crossed edge.
fn connect(crossings: &[Crossing]) -> Patch {
    let index_of: FxHashMap<UVec3, u32> = crossings.iter().zip(0..).map(|(c, index)| (c.cell, index)).collect();
    let positions: Vec<Vec3> = crossings.iter().map(|crossing| crossing.position).collect();
    let quad = |crossing: &Crossing, axis: usize| {
        let starts_inside = crossing.inside & 1 == 1;
        if starts_inside == (crossing.inside >> (1 << axis) & 1 == 1) {
            return None;
        }
        let (u, v) = (UVec3::AXES[(axis + 1) % 3], UVec3::AXES[(axis + 2) % 3]);
        let at = |back: UVec3| index_of.get(&crossing.cell.wrapping_sub(back)).copied();
        let [a, b, c, d] = [at(UVec3::ZERO)?, at(u)?, at(u + v)?, at(v)?];
        let [b, d] = if starts_inside { [b, d] } else { [d, b] };
        let span = |from: u32, to: u32| positions[from as usize].distance_squared(positions[to as usize]);
        Some(if span(a, c) <= span(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] })
    };
    let triangles = crossings.par_iter().flat_map_iter(|c| (0..3).filter_map(|axis| quad(c, axis)).flatten()).collect();
    Patch { positions, triangles }
}
