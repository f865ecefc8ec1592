use glam::{IVec3, Vec3};
use sinew_core::Bounds;

/// Empty cells around the box, so that a neighbour of a neighbour of any used cell exists.
const MARGIN: i32 = 3;

/// A lattice of cubic cells, with one cell's centre at the middle of the box that it covers.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The centre of cell (0, 0, 0).
    pub origin: Vec3,
    /// The side of a cell.
    pub cell: f32,
    /// Cells along each axis.
    pub counts: IVec3,
}

impl Grid {
    /// Covers a box, with an empty margin.
    pub fn around(bounds: Bounds, cell: f32) -> Self {
        let half = (bounds.extent() * 0.5 / cell).ceil().as_ivec3() + MARGIN;
        Self { origin: bounds.centre() - half.as_vec3() * cell, cell, counts: half * 2 + 1 }
    }

    /// How many cells there are.
    pub fn cell_count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// How far a step moves a cell's index.
    #[inline]
    pub fn stride(&self, step: IVec3) -> isize {
        (step.x + self.counts.x * (step.y + self.counts.y * step.z)) as isize
    }

    /// A cell's coordinates.
    pub fn coordinates(&self, index: usize) -> IVec3 {
        let (index, counts) = (index as i32, self.counts);
        IVec3::new(index % counts.x, index / counts.x % counts.y, index / (counts.x * counts.y))
    }

    /// A cell's centre.
    pub fn centre(&self, index: usize) -> Vec3 {
        self.origin + self.coordinates(index).as_vec3() * self.cell
    }

    /// A point in units of cells, where centres are whole numbers.
    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        (point - self.origin) / self.cell
    }

    /// The cell that holds a point, unless the point is off the grid.
    #[inline]
    pub fn index_of(&self, point: Vec3) -> Option<usize> {
        let local = self.local(point) + 0.5;
        let within = local.cmpge(Vec3::ZERO).all() && local.cmplt(self.counts.as_vec3()).all();
        within.then(|| self.stride(local.as_ivec3()) as usize)
    }

    /// The steps to the 26 cells that touch a cell.
    pub fn steps() -> impl Iterator<Item = IVec3> {
        (0..27).map(|k| IVec3::new(k % 3, k / 3 % 3, k / 9) - 1).filter(|&step| step != IVec3::ZERO)
    }
}
