//! The filled cells of a volume as one connected graph.

use std::cmp::Reverse;

use glam::{IVec3, Vec3};
use sinew_geometry::{Fill, Grid, Volume};

use crate::measure::least;

pub(crate) const NONE: u32 = u32::MAX;
/// The radius, in cells, given to anything thinner than a cell.
const THIN_RADIUS: f32 = 0.5;
/// A skin more than this many cells deep is not the outer one.
const BURIED_DEPTH: f32 = 1.5;
/// A loose piece is compared with the rest through about this many of its cells.
const BRIDGE_SAMPLES: usize = 48;
/// Loose pieces past this many, smallest first, are dust that no joint needs.
const MOST_PIECES: usize = 96;
/// Dropping this many bits of a cost leaves 256 buckets for each doubling.
const BUCKET_SHIFT: u32 = 15;

/// Stands for a cell's corners among its faces. A step through a corner could slip past a skin, so it counts as crossing one.
const CORNERS: u8 = 1 << 6;

/// A move to a neighbouring cell.
struct Step {
    stride: isize,
    length: f32,
    /// The faces that it leaves by, and those that it enters by.
    faces: [u8; 2],
}

impl Step {
    fn new(grid: &Grid, step: IVec3) -> Self {
        let corner = if step.length_squared() == 3 { CORNERS } else { 0 };
        let faces = [step, -step].map(|way| Volume::faces_towards(way) | corner);
        Self { stride: grid.stride(step), length: step.as_vec3().length() * grid.cell, faces }
    }
}

/// Filled cells, numbered from 0. Loose pieces are tied on by threads of cells.
pub(crate) struct Solid {
    pub positions: Vec<Vec3>,
    pub radii: Vec<f32>,
    /// Marks the cells beside a skin that is buried, as under clothes.
    pub lining: Vec<bool>,
    /// For each cell, the faces beyond which the skin of something thick lies, buried or not.
    skins: Vec<u8>,
    cells: Vec<u32>,
    numbers: Vec<u32>,
    steps: Vec<Step>,
}

impl Solid {
    pub fn new(volume: &Volume) -> Self {
        let grid = &volume.grid;
        let steps = Grid::steps().map(|step| Step::new(grid, step)).collect();
        let numbers = vec![NONE; volume.fill.len()];
        let mut solid = Self {
            positions: Vec::new(),
            radii: Vec::new(),
            lining: Vec::new(),
            skins: Vec::new(),
            cells: Vec::new(),
            numbers,
            steps,
        };
        for cell in (0..volume.fill.len()).filter(|&cell| volume.fill[cell] != Fill::Empty) {
            solid.add(volume, cell);
        }
        solid.tie_pieces(volume);
        solid
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of a grid cell, if it is filled.
    pub fn number(&self, cell: usize) -> Option<usize> {
        (self.numbers[cell] != NONE).then_some(self.numbers[cell] as usize)
    }

    /// The filled cells that touch one.
    pub fn neighbours(&self, number: usize) -> impl Iterator<Item = usize> + '_ {
        self.moves(number).map(|(other, _)| other)
    }

    fn moves(&self, number: usize) -> impl Iterator<Item = (usize, &Step)> {
        let cell = self.cells[number] as usize;
        self.steps.iter().filter_map(move |step| Some((self.number(cell.wrapping_add_signed(step.stride))?, step)))
    }

    /// Dijkstra's search. It lowers `costs` outwards from `sources`, and tells `reached` of each (cell, from, step).
    /// `price` is that of a step into a cell, given its length and whether it crosses skin.
    pub fn spread(
        &self,
        sources: &[usize],
        costs: &mut [f32],
        price: impl Fn(usize, f32, bool) -> f32,
        mut reached: impl FnMut(usize, usize, f32),
    ) {
        // Costs are never negative, so their leading bits number buckets that widen as costs grow. Order within
        // a bucket does not matter, since a cell whose cost falls again is simply queued again.
        let offset = 128.0 * self.steps.iter().map(|step| step.length).fold(f32::MAX, f32::min);
        let bucket_of = |cost: f32| (((cost + offset).to_bits() - offset.to_bits()) >> BUCKET_SHIFT) as usize;
        let mut buckets: Vec<Vec<(u32, f32)>> = Vec::new();
        let push = |buckets: &mut Vec<Vec<(u32, f32)>>, number: usize, cost: f32| {
            let bucket = bucket_of(cost);
            buckets.resize_with(buckets.len().max(bucket + 1), Vec::new);
            buckets[bucket].push((number as u32, cost));
        };
        sources.iter().for_each(|&source| push(&mut buckets, source, costs[source]));
        let mut current = 0;
        while let Some(bucket) = buckets.get_mut(current) {
            let entries = std::mem::take(bucket);
            current += usize::from(entries.is_empty());
            for (from, cost) in entries.into_iter().map(|(from, cost)| (from as usize, cost)) {
                if cost > costs[from] {
                    continue;
                }
                for (to, &Step { length, faces, .. }) in self.moves(from) {
                    let crosses_skin = self.skins[from] & faces[0] | self.skins[to] & faces[1] != 0;
                    let through = cost + price(to, length, crosses_skin);
                    if through < costs[to] {
                        costs[to] = through;
                        reached(to, from, length);
                        push(&mut buckets, to, through);
                    }
                }
            }
        }
    }

    fn add(&mut self, volume: &Volume, cell: usize) {
        if self.numbers[cell] == NONE {
            self.numbers[cell] = self.cells.len() as u32;
            self.cells.push(cell as u32);
            self.lining.push(volume.is_wall(cell) && volume.depth(cell) > BURIED_DEPTH * volume.grid.cell);
            self.skins.push(match volume.fill[cell] {
                Fill::Inside => volume.cut_faces(cell) | CORNERS,
                Fill::Rind => u8::MAX,
                Fill::Thin | Fill::Empty => 0,
            });
            self.positions.push(volume.grid.centre(cell));
            self.radii.push(volume.depth(cell).max(THIN_RADIUS * volume.grid.cell));
        }
    }

    /// Connected pieces, largest first.
    fn pieces(&self) -> Vec<Vec<usize>> {
        let (mut seen, mut pieces) = (vec![false; self.len()], Vec::new());
        for first in 0..self.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut piece, mut next) = (vec![first], 0);
            while let Some(&number) = piece.get(next) {
                let unseen = self.neighbours(number).filter(|&other| !std::mem::replace(&mut seen[other], true));
                piece.extend(unseen);
                next += 1;
            }
            pieces.push(piece);
        }
        pieces.sort_by_key(|piece| Reverse(piece.len()));
        pieces.truncate(MOST_PIECES);
        pieces
    }

    /// Prim's tree over the pieces, so that floating hands and a robot's segments join their nearest neighbours.
    fn tie_pieces(&mut self, volume: &Volume) {
        let mut loose = self.pieces();
        if loose.len() < 2 {
            return;
        }
        let mut newest = loose.remove(0);
        let mut gaps = vec![(Vec3::ZERO, Vec3::INFINITY); loose.len()];
        while !loose.is_empty() {
            for (piece, gap) in loose.iter().zip(&mut gaps) {
                let found = self.narrowest_gap(&newest, piece);
                if found.0.distance_squared(found.1) < gap.0.distance_squared(gap.1) {
                    *gap = found;
                }
            }
            let nearest = least(0..loose.len(), |&piece| gaps[piece].0.distance(gaps[piece].1)).unwrap_or(0);
            let (from, to) = gaps.remove(nearest);
            let steps = (from.distance(to) / volume.grid.cell * 2.0) as usize + 1;
            for cell in (0..steps).filter_map(|step| volume.grid.index_of(from.lerp(to, step as f32 / steps as f32))) {
                self.add(volume, cell);
            }
            newest = loose.remove(nearest);
        }
    }

    fn narrowest_gap(&self, a: &[usize], b: &[usize]) -> (Vec3, Vec3) {
        let nearest = |piece: &[usize], step: usize, to: Vec3| {
            let positions = piece.iter().step_by(step).map(|&number| self.positions[number]);
            least(positions, |position| position.distance_squared(to)).unwrap_or(to)
        };
        let samples = b.iter().step_by(b.len().div_ceil(BRIDGE_SAMPLES)).map(|&number| self.positions[number]);
        let pairs = samples.map(|sample| (nearest(a, a.len().div_ceil(16 * BRIDGE_SAMPLES), sample), sample));
        let (_, rough) = least(pairs, |(from, to)| from.distance_squared(*to)).unwrap_or_default();
        let from = nearest(a, 1, rough);
        (from, nearest(b, 1, from))
    }
}
