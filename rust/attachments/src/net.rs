//! The surface as a graph of bounded size.

use glam::Vec3;
use sinew_core::Bounds;
use sinew_geometry::{DisjointSets, Surface, sample_surface};

/// A surface with more points than this is coarsened.
const MOST_POINTS: usize = 40_000;
/// Cells along the longest side when it is.
const COARSE_CELLS: f32 = 220.0;

/// A connected piece of the net.
#[derive(Clone)]
pub struct Shell {
    pub nodes: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Bounds,
}

pub struct Net {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub node_of_point: Vec<u32>,
    pub shell_of_node: Vec<u32>,
    /// In the surface's order, largest first.
    pub shells: Vec<Shell>,
    /// Where each node's run of `fans` starts.
    starts: Vec<u32>,
    /// The triangles around each node.
    fans: Vec<u32>,
}

impl Net {
    /// `points` are the surface's, moved into a space where its longest side is 1. Shells whose points are all
    /// excluded lose their triangles.
    pub fn new(surface: &Surface, points: &[Vec3], excluded: &[bool]) -> Self {
        let (positions, node_of_point) = coarsen(surface, points);
        let mut shell_of_node = vec![0; positions.len()];
        for (&node, &shell) in node_of_point.iter().zip(&surface.shell_of_point) {
            shell_of_node[node as usize] = shell;
        }
        let shell = |source: &sinew_geometry::Shell| {
            let kept = !source.points.iter().all(|&point| excluded[point as usize]);
            let triangles = (source.triangles.iter().filter(|_| kept))
                .map(|&triangle| surface.triangles[triangle as usize].map(|point| node_of_point[point as usize]))
                .filter(|&[a, b, c]| a != b && b != c && c != a);
            Shell { nodes: Vec::new(), triangles: triangles.collect(), bounds: Bounds::EMPTY }
        };
        let mut shells: Vec<Shell> = surface.shells.iter().map(shell).collect();
        for ((&position, &shell), node) in positions.iter().zip(&shell_of_node).zip(0..) {
            let shell = &mut shells[shell as usize];
            shell.nodes.push(node);
            shell.bounds = shell.bounds.including(position);
        }
        let triangles: Vec<[u32; 3]> = shells.iter().flat_map(|shell| &shell.triangles).copied().collect();
        let (starts, fans) = fans(positions.len(), &triangles);
        Self { positions, triangles, node_of_point, shell_of_node, shells, starts, fans }
    }

    pub fn at(&self, node: u32) -> Vec3 {
        self.positions[node as usize]
    }

    fn fan(&self, node: u32) -> impl Iterator<Item = [u32; 3]> + '_ {
        let run = self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize;
        self.fans[run].iter().map(|&triangle| self.triangles[triangle as usize])
    }

    /// The nodes that share a triangle with one, some of them twice.
    pub fn neighbours(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        self.fan(node).flatten().filter(move |&other| other != node)
    }

    pub fn shell_of_triangle(&self, triangle: usize) -> usize {
        self.shell_of_node[self.triangles[triangle][0] as usize] as usize
    }

    pub fn nodes_of(&self, points: &[u32]) -> Vec<u32> {
        let mut nodes: Vec<u32> = points.iter().map(|&point| self.node_of_point[point as usize]).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn mask(&self, nodes: &[u32]) -> Vec<bool> {
        let mut mask = vec![false; self.positions.len()];
        nodes.iter().for_each(|&node| mask[node as usize] = true);
        mask
    }

    pub fn bounds(&self, nodes: &[u32]) -> Bounds {
        Bounds::of(nodes.iter().map(|&node| self.at(node)))
    }

    /// The triangles with at least `corners` of their corners among some nodes.
    pub fn triangles_on(&self, nodes: &[u32], corners: usize) -> Vec<[u32; 3]> {
        let mut sorted = nodes.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let holds = |node: &&u32| sorted.binary_search(node).is_ok();
        let is_first_in = |node: u32, triangle: &[u32; 3]| {
            triangle.iter().find(holds) == Some(&node) && triangle.iter().filter(holds).count() >= corners
        };
        sorted.iter().flat_map(|&node| self.fan(node).filter(move |triangle| is_first_in(node, triangle))).collect()
    }

    /// Points spread evenly over some triangles, however they are tessellated.
    pub fn samples(&self, triangles: &[[u32; 3]], count: usize) -> Vec<Vec3> {
        sample_surface(&self.positions, triangles, count)
    }

    /// The open nodes that can be reached from the open ones among `seeds`.
    pub fn flood(&self, seeds: impl IntoIterator<Item = u32>, is_open: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut seen = vec![false; self.positions.len()];
        let mut enters = |node: &u32| !std::mem::replace(&mut seen[*node as usize], true) && is_open(*node);
        let mut reached: Vec<u32> = seeds.into_iter().filter(&mut enters).collect();
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            reached.extend(self.neighbours(node).filter(&mut enters));
            next += 1;
        }
        reached
    }
}

/// Merges points that share a cell and are joined inside it, so that layers which nearly touch stay apart.
fn coarsen(surface: &Surface, points: &[Vec3]) -> (Vec<Vec3>, Vec<u32>) {
    if points.len() <= MOST_POINTS {
        return (points.to_vec(), (0..points.len() as u32).collect());
    }
    // Small shells, such as eyeballs and teeth, keep their shape.
    let cells = |shell: &sinew_geometry::Shell| COARSE_CELLS.max(16.0 * surface.bounds.size() / shell.bounds.size());
    let cells: Vec<f32> = surface.shells.iter().map(cells).collect();
    let cell_of = |(point, &shell): (&Vec3, &u32)| (*point * cells[shell as usize]).round().as_ivec3();
    let cell_of: Vec<_> = points.iter().zip(&surface.shell_of_point).map(cell_of).collect();
    let mut sets = DisjointSets::new(points.len());
    for (a, b) in surface.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if cell_of[a as usize] == cell_of[b as usize] {
            sets.join(a, b);
        }
    }
    let (mut sums, mut node_of_point) = (Vec::new(), Vec::with_capacity(points.len()));
    for (position, point) in points.iter().zip(0..) {
        let first = sets.find(point);
        if first == point {
            sums.push(glam::Vec4::ZERO);
        }
        let node = if first == point { sums.len() as u32 - 1 } else { node_of_point[first as usize] };
        sums[node as usize] += position.extend(1.0);
        node_of_point.push(node);
    }
    (sums.iter().map(|sum| sum.truncate() / sum.w).collect(), node_of_point)
}

fn fans(nodes: usize, triangles: &[[u32; 3]]) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; nodes + 1];
    triangles.iter().flatten().for_each(|&node| starts[node as usize + 1] += 1);
    (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
    let (mut next, mut fans) = (starts.clone(), vec![0; triangles.len() * 3]);
    for (triangle, index) in triangles.iter().zip(0..) {
        for &node in triangle {
            fans[next[node as usize] as usize] = index;
            next[node as usize] += 1;
        }
    }
    (starts, fans)
}
