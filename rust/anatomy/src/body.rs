//! A mesh of unit size as a solid with a curve skeleton.

use glam::Vec3;
use sinew_core::{Bounds, Progress, Result};
use sinew_geometry::{Fill, Grid, Volume};

use crate::{
    curve::Curve,
    section::{self, Section},
    solid::Solid,
    tree::Tree,
};

/// The grid is as fine as these three limits allow.
const MOST_CELLS_ALONG: f32 = 200.0;
const MOST_FILLED_CELLS: f32 = 44_000.0;
const MOST_GRID_CELLS: f32 = 1_500_000.0;
/// A first, coarse grid measures how much there is to fill.
const SURVEY_CELL: f32 = 1.0 / 41.0;

pub(crate) struct Body {
    pub volume: Volume,
    pub solid: Solid,
    pub tree: Tree,
    pub bounds: Bounds,
    /// The centre of mass.
    pub middle: Vec3,
    /// The radius of the largest ball inside.
    pub girth: f32,
}

impl Body {
    /// With `mirrored`, the grid is centred on x = 0 so that both sides fill alike.
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]], mirrored: bool, progress: &Progress) -> Result<Self> {
        let bounds = Bounds::of(triangles.iter().flatten().map(|&point| points[point as usize]));
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let covered = if mirrored { bounds.including(bounds.min * flip).including(bounds.max * flip) } else { bounds };
        let survey = Volume::try_new(Grid::around(covered, SURVEY_CELL), points, triangles, progress)?;
        let share = |fill: &Fill| match fill {
            Fill::Inside => 1.0,
            Fill::Thin => 0.3,
            Fill::Rind | Fill::Empty => 0.0,
        };
        let filled = survey.fill.iter().map(share).sum::<f32>() * SURVEY_CELL.powi(3);
        let cell = (1.0 / (MOST_CELLS_ALONG + 0.7))
            .max((filled / MOST_FILLED_CELLS).cbrt())
            .max((covered.extent().element_product() / MOST_GRID_CELLS).cbrt());
        let volume = Volume::try_new(Grid::around(covered, cell), points, triangles, progress)?;
        let solid = Solid::new(&volume);
        progress.check()?;
        let tree = Tree::new(&solid, cell);
        let middle = solid.positions.iter().sum::<Vec3>() / solid.len() as f32;
        let girth = tree.nodes[0].radius;
        Ok(Self { volume, solid, tree, bounds, middle, girth })
    }

    /// The side of a cell.
    pub fn cell(&self) -> f32 {
        self.volume.grid.cell
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.tree.nodes[node].position
    }

    /// A smooth curve through some nodes, with points a cell or two apart.
    pub fn curve(&self, nodes: &[usize]) -> Curve {
        Curve::new(nodes.iter().map(|&node| self.position(node))).resampled(1.5 * self.cell()).smoothed(3)
    }

    /// The node that owns a grid cell.
    pub fn owner(&self, cell: usize) -> Option<usize> {
        self.solid.number(cell).map(|number| self.tree.owners[number] as usize)
    }

    /// The centres of the cells whose owners are marked.
    pub fn cells_of<'a>(&'a self, nodes: &'a [bool]) -> impl Iterator<Item = Vec3> + 'a {
        let owned = self.solid.positions.iter().zip(&self.tree.owners).filter(|&(_, &owner)| nodes[owner as usize]);
        owned.map(|(&position, _)| position)
    }

    /// The cut through everything connected to a point.
    pub fn section(&self, point: Vec3, normal: Vec3, reach: f32) -> Section {
        section::cut(&self.volume, point, normal, reach, |_, _| true)
    }

    /// The cut through the cells whose owners are marked.
    pub fn section_of(&self, nodes: &[bool], point: Vec3, normal: Vec3, reach: f32) -> Section {
        section::cut(&self.volume, point, normal, reach, |cell, _| self.owner(cell).is_some_and(|owner| nodes[owner]))
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.volume.fill_at(point) >= Fill::Thin
    }

    pub fn depth(&self, point: Vec3) -> f32 {
        self.volume.depth_at(point)
    }

    /// Moves a point along a direction to the middle of the solid's run through it.
    pub fn centred(&self, point: Vec3, direction: Vec3) -> Vec3 {
        point + direction * (self.volume.run(point, direction) - self.volume.run(point, -direction)) * 0.5
    }

    /// A point, or if it is less than `depth` deep, the nearest cell that is.
    pub fn sunk(&self, point: Vec3, depth: f32) -> Vec3 {
        if self.contains(point) && self.depth(point) >= depth {
            return point;
        }
        let cells = self.solid.positions.iter().zip(&self.solid.radii);
        let cost = |&(&position, &radius): &(&Vec3, &f32)| position.distance(point) + 2.0 * (depth - radius).max(0.0);
        crate::measure::least(cells, cost).map_or(point, |(&position, _)| position)
    }
}
