use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use sinew_core::{Bounds, Mesh, Progress, Result};

use crate::DisjointSets;

/// Vertices closer than this share of the longest side are one point.
const WELD_TOLERANCE: f32 = 1e-5;
/// Cells are this many tolerances wide, so that most points need look only in their own.
const CELL_TOLERANCES: f32 = 32.0;

/// A connected piece of a [`Surface`].
#[derive(Clone, Debug)]
pub struct Shell {
    /// Indices into [`Surface::points`].
    pub points: Vec<u32>,
    /// Indices into [`Surface::triangles`]. Empty for a vertex that no triangle uses.
    pub triangles: Vec<u32>,
    /// The box around it.
    pub bounds: Bounds,
    /// Its area.
    pub area: f32,
}

/// A mesh welded by position, so that seams, parts and triangle soup make no difference.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Distinct positions.
    pub points: Vec<Vec3>,
    /// Triangles over `points`, without those that welding collapsed.
    pub triangles: Vec<[u32; 3]>,
    /// For each source vertex, its index in `points`.
    pub point_of_vertex: Vec<u32>,
    /// For each point, its index in `shells`.
    pub shell_of_point: Vec<u32>,
    /// Connected pieces, largest area first.
    pub shells: Vec<Shell>,
    /// The box around the triangles.
    pub bounds: Bounds,
}

impl Surface {
    /// Welds a mesh that has passed [`Mesh::validate`].
    pub fn new(mesh: &Mesh) -> Self {
        Progress::unstoppable(|progress| Self::try_new(mesh, progress))
    }

    /// As [`Self::new`], unless it is cancelled.
    pub fn try_new(mesh: &Mesh, progress: &Progress) -> Result<Self> {
        let bounds = Bounds::of(mesh.triangles.iter().flatten().map(|&vertex| mesh.positions[vertex as usize]));
        let (points, point_of_vertex) = weld(&mesh.positions, bounds, progress)?;
        let triangles = (mesh.triangles.iter())
            .map(|triangle| triangle.map(|vertex| point_of_vertex[vertex as usize]))
            .filter(|&[a, b, c]| a != b && b != c && c != a)
            .collect();
        let mut surface =
            Self { points, triangles, point_of_vertex, shell_of_point: Vec::new(), shells: Vec::new(), bounds };
        surface.find_shells(progress)?;
        Ok(surface)
    }

    /// A triangle's three positions.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|point| self.points[point as usize])
    }

    /// A triangle's area.
    pub fn area(&self, triangle: usize) -> f32 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).length() * 0.5
    }

    /// The source vertices whose points pass a test.
    pub fn vertices_where(&self, test: impl Fn(usize) -> bool) -> Vec<u32> {
        let vertices = 0..self.point_of_vertex.len() as u32;
        vertices.filter(|&vertex| test(self.point_of_vertex[vertex as usize] as usize)).collect()
    }

    fn find_shells(&mut self, progress: &Progress) -> Result<()> {
        let mut sets = DisjointSets::new(self.points.len());
        for (index, &[a, b, c]) in self.triangles.iter().enumerate() {
            progress.tick(index)?;
            sets.join(a, b);
            sets.join(a, c);
        }
        let mut shells: Vec<Shell> = Vec::new();
        let mut shell_of_point = vec![0; self.points.len()];
        for (point, &position) in self.points.iter().enumerate() {
            progress.tick(point)?;
            let first = sets.find(point as u32) as usize;
            if first == point {
                shell_of_point[point] = shells.len() as u32;
                shells.push(Shell { points: Vec::new(), triangles: Vec::new(), bounds: Bounds::EMPTY, area: 0.0 });
            }
            shell_of_point[point] = shell_of_point[first];
            let shell = &mut shells[shell_of_point[point] as usize];
            shell.points.push(point as u32);
            shell.bounds = shell.bounds.including(position);
        }
        for (index, triangle) in self.triangles.iter().enumerate() {
            progress.tick(index)?;
            let shell = &mut shells[shell_of_point[triangle[0] as usize] as usize];
            shell.triangles.push(index as u32);
            shell.area += self.area(index);
        }
        shells.sort_by(|a, b| b.area.total_cmp(&a.area));
        for (index, shell) in shells.iter().enumerate() {
            for &point in &shell.points {
                shell_of_point[point as usize] = index as u32;
            }
        }
        (self.shells, self.shell_of_point) = (shells, shell_of_point);
        progress.check()
    }
}

fn weld(positions: &[Vec3], bounds: Bounds, progress: &Progress) -> Result<(Vec<Vec3>, Vec<u32>)> {
    const NONE: u32 = u32::MAX;
    let tolerance = (bounds.size() * WELD_TOLERANCE).max(f32::MIN_POSITIVE);
    // The half-cell shift keeps the box's faces and its mirror plane off cell borders.
    let cell_of = |p: Vec3| ((p - bounds.min) / (tolerance * CELL_TOLERANCES) + 0.37).floor().as_ivec3();
    let mut newest_in_cell: FxHashMap<IVec3, u32> = FxHashMap::default();
    let (mut points, mut older): (Vec<Vec3>, Vec<u32>) = (Vec::new(), Vec::new());
    let point_of = |position: Vec3| {
        let (low, high) = (cell_of(position - tolerance), cell_of(position + tolerance));
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let mut point = newest_in_cell.get(&IVec3::new(x, y, z)).copied().unwrap_or(NONE);
                    while point != NONE {
                        if (points[point as usize] - position).abs().max_element() <= tolerance {
                            return point;
                        }
                        point = older[point as usize];
                    }
                }
            }
        }
        let point = points.len() as u32;
        older.push(newest_in_cell.insert(cell_of(position), point).unwrap_or(NONE));
        points.push(position);
        point
    };
    let point_of_vertex = progress.map(positions.iter().copied(), point_of)?;
    Ok((points, point_of_vertex))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn soup_is_welded_into_shells_largest_first() {
        let small = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|p| p * 0.1 + Vec3::Z);
        let square = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + 1e-6, Vec3::X + Vec3::Y, Vec3::Y];
        let positions = small.into_iter().chain(square).collect();
        let surface = Surface::new(&Mesh::new(positions, vec![[0, 1, 2], [3, 4, 5], [6, 7, 8], [4, 6, 7]]));
        assert_eq!((surface.points.len(), surface.triangles.len()), (7, 3));
        assert_eq!(surface.shells.iter().map(|shell| shell.points.len()).collect::<Vec<_>>(), [4, 3]);
        assert_eq!(surface.vertices_where(|point| surface.shell_of_point[point] == 1), [0, 1, 2]);
    }
}
