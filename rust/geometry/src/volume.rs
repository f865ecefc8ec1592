//! The solid that a dirty mesh encloses. A cell is inside when nearly every line of sight from it is blocked, which
//! needs no normals and survives holes and overlaps (after Nooruddin and Turk's ray stabbing).

use glam::{IVec3, Vec3};
use sinew_core::{Progress, Result};

use crate::{
    Grid,
    crossings::{self, TOUCHED, WALL, cut},
};

/// Of 18 lines of sight, this many may escape through holes from a cell that is still inside.
const MOST_OPEN: u8 = 3;
/// A touched cell with this many inside neighbours is only the rind of something thicker.
const RIND_NEIGHBOURS: usize = 4;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fill {
    /// Nothing.
    Empty,
    /// The surface of something thick grazes it.
    Rind,
    /// Something thinner than a cell passes through it.
    Thin,
    /// Its centre is inside.
    Inside,
}

/// A mesh as solid cells, each with its depth below the outside.
#[derive(Clone, Debug)]
pub struct Volume {
    /// The lattice.
    pub grid: Grid,
    /// What each cell holds.
    pub fill: Vec<Fill>,
    depths: Vec<f32>,
    flags: Vec<u8>,
}

impl Volume {
    /// Fills a grid that covers all the triangles.
    pub fn new(grid: Grid, points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Progress::unstoppable(|progress| Self::try_new(grid, points, triangles, progress))
    }

    /// As [`Self::new`], unless it is cancelled.
    pub fn try_new(grid: Grid, points: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let flags = crossings::mark(&grid, points, triangles, progress)?;
        let inside = classify(&grid, &flags, progress)?;
        let around: Vec<isize> = Grid::steps().map(|step| grid.stride(step)).collect();
        let fill_of = |cell: usize| {
            if inside[cell] {
                Fill::Inside
            } else if flags[cell] & TOUCHED == 0 {
                Fill::Empty
            } else if around.iter().filter(|&&step| inside[cell.wrapping_add_signed(step)]).count() >= RIND_NEIGHBOURS {
                Fill::Rind
            } else {
                Fill::Thin
            }
        };
        let (fill, depths) = rayon::join(|| progress.map(0..flags.len(), fill_of), || depths(&grid, &inside, progress));
        Ok(Self { grid, fill: fill?, depths: depths?, flags })
    }

    /// What the cell at a point holds.
    #[inline]
    pub fn fill_at(&self, point: Vec3) -> Fill {
        self.grid.index_of(point).map_or(Fill::Empty, |cell| self.fill[cell])
    }

    /// Whether the surface passes through a cell, even where it is buried in another shell.
    #[inline]
    pub fn is_touched(&self, cell: usize) -> bool {
        self.flags[cell] & TOUCHED != 0
    }

    /// A bit for each of a cell's six faces beyond which the surface lies, short of the next cell's centre.
    pub fn cut_faces(&self, cell: usize) -> u8 {
        let below = |axis: usize| self.flags[cell - self.grid.stride(IVec3::AXES[axis]) as usize] & cut(axis);
        self.flags[cell] & (cut(0) | cut(1) | cut(2)) | (below(0) | below(1) | below(2)) << 3
    }

    /// The faces that a step heads through, as the bits of [`Self::cut_faces`].
    pub fn faces_towards(step: IVec3) -> u8 {
        (step.cmpgt(IVec3::ZERO).bitmask() | step.cmplt(IVec3::ZERO).bitmask() << 3) as u8
    }

    /// Whether a cell is beside the surface. Such cells make a wall that no flood gets through.
    #[inline]
    pub fn is_wall(&self, cell: usize) -> bool {
        self.flags[cell] & (TOUCHED | WALL) != 0
    }

    /// How far a cell's centre is below the surface; 0 unless it is inside.
    #[inline]
    pub fn depth(&self, cell: usize) -> f32 {
        self.depths[cell]
    }

    /// The depth of the cell at a point.
    pub fn depth_at(&self, point: Vec3) -> f32 {
        self.grid.index_of(point).map_or(0.0, |cell| self.depths[cell])
    }

    /// How far the solid runs from a point along a unit direction.
    pub fn run(&self, from: Vec3, direction: Vec3) -> f32 {
        let step = self.grid.cell * 0.5;
        let solid = |count: &u32| self.fill_at(from + direction * (*count as f32 * step)) >= Fill::Thin;
        ((1..=self.grid.counts.element_sum() as u32 * 2).take_while(solid).count() as f32 + 0.5) * step
    }
}

/// Counts, for each cell, the directions in which it sees past the walls.
fn open_directions(grid: &Grid, flags: &[u8], progress: &Progress) -> Result<Vec<u8>> {
    let (row, count) = (grid.counts.x as usize, flags.len());
    let clear: Vec<u8> = flags.iter().map(|flag| u8::from(flag & WALL == 0)).collect();
    let (mut open, mut sees) = (vec![0u8; count], vec![1u8; count]);
    for step in Grid::steps().filter(|step| step.length_squared() <= 2) {
        let stride = grid.stride(step);
        progress.check()?;
        sees.fill(1);
        for z in 0..grid.counts.z - 2 {
            for y in 0..grid.counts.y - 2 {
                // Rows are visited after the row that they look into.
                let order = |k: i32, axis: usize| if step[axis] > 0 { grid.counts[axis] - 2 - k } else { k + 1 };
                let start = grid.stride(IVec3::new(1, order(y, 1), order(z, 2))) as usize;
                let (cells, ahead) = (start..start + row - 2, start.wrapping_add_signed(stride));
                match stride {
                    1 => cells.rev().for_each(|cell| sees[cell] = sees[cell + 1] & clear[cell]),
                    -1 => cells.for_each(|cell| sees[cell] = sees[cell - 1] & clear[cell]),
                    _ => {
                        sees.copy_within(ahead..ahead + row - 2, start);
                        sees[cells.clone()].iter_mut().zip(&clear[cells]).for_each(|(sees, clear)| *sees &= clear);
                    }
                }
            }
        }
        open.iter_mut().zip(&sees).for_each(|(open, sees)| *open += sees);
    }
    Ok(open)
}

/// Sight decides the cells away from the surface. Each wall cell then takes the side of the nearest decided cell
/// that it can reach without crossing the surface, which keeps gaps as narrow as one cell open.
fn classify(grid: &Grid, flags: &[u8], progress: &Progress) -> Result<Vec<bool>> {
    let mut inside: Vec<bool> = open_directions(grid, flags, progress)?.iter().map(|&open| open <= MOST_OPEN).collect();
    let mut decided: Vec<bool> = flags.iter().map(|flag| flag & WALL == 0).collect();
    let mut waiting: Vec<usize> = (0..flags.len()).filter(|&cell| !decided[cell]).collect();
    let strides = IVec3::AXES.map(|axis| grid.stride(axis) as usize);
    loop {
        progress.check()?;
        let mut settled = Vec::new();
        waiting.retain(|&cell| {
            let edges = (0..3).flat_map(|axis| {
                let (before, after) = (cell - strides[axis], cell + strides[axis]);
                [(before, flags[before] & cut(axis)), (after, flags[cell] & cut(axis))]
            });
            let reached = edges.filter(|&(other, cut)| cut == 0 && decided[other]);
            let side = reached.map(|(other, _)| inside[other]).max();
            settled.extend(side.map(|side| (cell, side)));
            side.is_none()
        });
        if settled.is_empty() {
            return Ok(inside);
        }
        for (cell, side) in settled {
            (inside[cell], decided[cell]) = (side, true);
        }
    }
}

/// The exact Euclidean distance transform, one axis at a time. Each search stops at the best distance so far.
fn depths(grid: &Grid, inside: &[bool], progress: &Progress) -> Result<Vec<f32>> {
    let cells: Vec<usize> = (0..inside.len()).filter(|&cell| inside[cell]).collect();
    let mut squared: Vec<f32> = inside.iter().map(|&inside| if inside { f32::MAX } else { 0.0 }).collect();
    for axis in IVec3::AXES {
        let stride = grid.stride(axis) as usize;
        let nearest = |&cell: &usize| {
            let (mut best, mut k) = (squared[cell], 1);
            while ((k * k) as f32) < best {
                best = best.min(squared[cell - k * stride].min(squared[cell + k * stride]) + (k * k) as f32);
                k += 1;
            }
            best
        };
        let updated = progress.map(&cells, nearest)?;
        cells.iter().zip(updated).for_each(|(&cell, value)| squared[cell] = value);
    }
    cells.iter().for_each(|&cell| squared[cell] = (squared[cell].sqrt() - 0.3) * grid.cell);
    Ok(squared)
}

#[cfg(test)]
mod tests {
    use sinew_core::Bounds;

    use super::*;

    /// A unit sphere with mixed winding, without the rings above `rings` of 16.
    fn ball(centre: Vec3, rings: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let point = |k: u32| {
            let (down, around) = ((k / 24) as f32 * std::f32::consts::PI / 16.0, (k % 24) as f32 * 15f32.to_radians());
            centre + Vec3::new(down.sin() * around.cos(), -down.cos(), down.sin() * around.sin())
        };
        let quad = |k: u32| {
            let next = k / 24 * 24 + (k + 1) % 24;
            [[k, next, k + 24], [next, k + 24, next + 24]]
        };
        ((0..17 * 24).map(point).collect(), (0..rings * 24).flat_map(quad).collect())
    }

    fn fill((points, triangles): &(Vec<Vec3>, Vec<[u32; 3]>)) -> Volume {
        Volume::new(Grid::around(Bounds::of(points.iter().copied()), 0.06), points, triangles)
    }

    #[test]
    fn a_ball_is_solid_with_or_without_a_hole() {
        for rings in [16, 14] {
            let volume = fill(&ball(Vec3::ZERO, rings));
            let cells = volume.fill.iter().filter(|&&fill| fill == Fill::Inside).count();
            assert!((cells as f32 * 0.06f32.powi(3) / 4.19 - 1.0).abs() < 0.08, "{cells} cells with {rings} rings");
            assert!((volume.depth_at(Vec3::NEG_Y * 0.48) - 0.52).abs() < 0.06);
            assert!((volume.run(Vec3::ZERO, Vec3::X) - 1.0).abs() < 0.06);
        }
    }

    #[test]
    fn faces_buried_in_another_shell_leave_no_trace() {
        let ((mut points, mut triangles), (more, faces)) = (ball(Vec3::X * -0.5, 16), ball(Vec3::X * 0.5, 16));
        triangles.extend(faces.iter().map(|face| face.map(|point| point + points.len() as u32)));
        points.extend(more);
        assert!(fill(&(points, triangles)).depth_at(Vec3::X * 0.5) > 0.9);
    }

    #[test]
    fn a_lone_sheet_is_thin() {
        let volume = fill(&(vec![Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, 0.3)], vec![[0, 1, 2]]));
        assert_eq!(volume.fill_at(Vec3::new(0.3, 0.3, 0.09)), Fill::Thin);
        assert!(!volume.fill.contains(&Fill::Inside));
    }
}
