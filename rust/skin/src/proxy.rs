//! The mesh that weights are solved on: the surface itself, or a clustered copy when that is too dense.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sinew_core::{Progress, Result};
use sinew_geometry::{DisjointSets, closest_on_triangle};

use crate::{row::Row, rules::Rule, topology::Topology};

/// A surface with more points than this is clustered, which bounds the time and memory of the solve.
const MOST_NODES: usize = 30_000;
/// A node stands for at least this area, so that slivers and specks still take part.
const LEAST_AREA: f32 = 1e-9;
/// A piece is open if its border is longer than this many times the root of its area.
const OPEN_BORDER: f32 = 0.2;
/// Marks a point that no triangle uses.
pub const NO_NODE: u32 = u32::MAX;

/// Nodes joined by sides, or sewn together.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub nodes: Vec<u32>,
    pub area: f32,
    /// The length of its open border.
    pub border: f32,
}

impl Piece {
    pub fn is_open(&self) -> bool {
        self.border > OPEN_BORDER * self.area.sqrt()
    }
}

/// Positions are in units of the character's size.
pub struct Proxy {
    pub positions: Vec<Vec3>,
    /// Outward, once [`Proxy::face_outwards`] has run. Zero where there is no telling.
    pub normals: Vec<Vec3>,
    pub areas: Vec<f32>,
    pub rules: Vec<Rule>,
    /// A strand thinner than a cluster survives as triangles with a repeated corner.
    pub triangles: Vec<[u32; 3]>,
    /// Largest area first.
    pub pieces: Vec<Piece>,
    pub piece_of_node: Vec<u32>,
    pub node_of_point: Vec<u32>,
    patches: Vec<u32>,
    open_patches: FxHashSet<u32>,
    /// The triangles around each node, if nodes are clusters.
    fans: Option<Vec<Vec<u32>>>,
}

impl Proxy {
    pub fn new(points: &[Vec3], topology: &Topology, rules: &[Rule], progress: &Progress) -> Result<Self> {
        let point_areas = areas_of(points, &topology.triangles);
        let clustered = point_areas.iter().filter(|&&area| area > 0.0).count() > MOST_NODES;
        let mut sets = DisjointSets::new(points.len());
        if clustered {
            progress.check()?;
            cluster(points, &topology.triangles, rules, point_areas.iter().map(|&a| f64::from(a)).sum(), &mut sets);
        }
        let mut proxy = Self {
            positions: Vec::new(),
            normals: Vec::new(),
            areas: Vec::new(),
            rules: Vec::new(),
            triangles: Vec::new(),
            pieces: Vec::new(),
            piece_of_node: Vec::new(),
            node_of_point: vec![NO_NODE; points.len()],
            patches: Vec::new(),
            open_patches: topology.borders.iter().map(|&(_, triangle)| topology.patches[triangle as usize]).collect(),
            fans: None,
        };
        progress.check()?;
        proxy.add_nodes(points, &point_areas, rules, &mut sets);
        proxy.add_triangles(topology, clustered);
        proxy.find_pieces(points, topology);
        Ok(proxy)
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|node| self.positions[node as usize])
    }

    pub fn piece_of_triangle(&self, triangle: usize) -> u32 {
        self.piece_of_node[self.triangles[triangle][0] as usize]
    }

    /// The area-weighted middle of a piece.
    pub fn centre(&self, piece: &Piece) -> Vec3 {
        piece.nodes.iter().map(|&node| self.positions[node as usize] * self.areas[node as usize]).sum::<Vec3>()
            / piece.area
    }

    /// Winds each patch to face out, and sets the normals. A closed patch faces away from its own middle, and an
    /// open one, on the whole, away from the bones, whose nearest point to each node is in `cores`.
    pub fn face_outwards(&mut self, cores: &[Vec3]) {
        let mut votes = vec![0.0; self.patches.iter().max().map_or(0, |&last| last as usize + 1)];
        let centres: Vec<Vec3> = self.pieces.iter().map(|piece| self.centre(piece)).collect();
        for (triangle, &patch) in self.patches.iter().enumerate() {
            let [a, b, c] = self.corners(triangle);
            let inside = if self.open_patches.contains(&patch) {
                self.triangles[triangle].iter().map(|&node| cores[node as usize]).sum::<Vec3>() / 3.0
            } else {
                centres[self.piece_of_triangle(triangle) as usize]
            };
            votes[patch as usize] += (b - a).cross(c - a).dot(a - inside);
        }
        for triangle in 0..self.triangles.len() {
            if votes[self.patches[triangle] as usize] < 0.0 {
                self.triangles[triangle].swap(1, 2);
            }
            let corners = self.corners(triangle);
            for corner in 0..3 {
                // Weighting by angle makes a normal independent of how quads were split.
                let [a, b] = [1, 2].map(|step| (corners[(corner + step) % 3] - corners[corner]).normalize_or_zero());
                let normal = a.cross(b).normalize_or_zero() * a.dot(b).clamp(-1.0, 1.0).acos();
                self.normals[self.triangles[triangle][corner] as usize] += normal;
            }
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    }

    /// The weights at a point of the full surface that belongs to `node`.
    pub fn interpolate(&self, rows: &[Row], node: usize, position: Vec3) -> Row {
        let place = |&triangle: &u32| {
            let corners @ [a, b, c] = self.corners(triangle as usize);
            let shares = closest_on_triangle(position, corners);
            (position.distance_squared(a * shares.x + b * shares.y + c * shares.z), triangle, shares)
        };
        match self.fans.as_ref().and_then(|fans| fans[node].iter().map(place).min_by(|a, b| a.0.total_cmp(&b.0))) {
            Some((_, triangle, shares)) => self.blend(rows, triangle as usize, shares),
            None => rows[node],
        }
    }

    /// The weights at a place on a triangle.
    pub fn blend(&self, rows: &[Row], triangle: usize, shares: Vec3) -> Row {
        Row::blend(self.triangles[triangle].iter().map(|&node| &rows[node as usize]).zip(shares.to_array()))
    }

    fn add_nodes(&mut self, points: &[Vec3], point_areas: &[f32], rules: &[Rule], sets: &mut DisjointSets) {
        for (point, &area) in point_areas.iter().enumerate().filter(|&(_, &area)| area > 0.0) {
            let first = sets.find(point as u32) as usize;
            if first == point {
                self.node_of_point[point] = self.positions.len() as u32;
                self.positions.push(points[point]);
                self.areas.push(0.0);
                self.rules.push(rules[point]);
            }
            self.node_of_point[point] = self.node_of_point[first];
            let node = self.node_of_point[point] as usize;
            self.areas[node] += area;
            self.positions[node] = self.positions[node].lerp(points[point], area / self.areas[node]);
        }
        self.normals = vec![Vec3::ZERO; self.positions.len()];
    }

    fn add_triangles(&mut self, topology: &Topology, clustered: bool) {
        let (mut sides, mut strands) = (FxHashSet::default(), Vec::new());
        for (triangle, &patch) in topology.triangles.iter().zip(&topology.patches) {
            let nodes @ [a, b, c] = triangle.map(|point| self.node_of_point[point as usize]);
            if a != b && b != c && c != a {
                self.triangles.push(nodes);
                self.patches.push(patch);
            } else if a != b || b != c {
                strands.push(([a.min(b).min(c), a.max(b).max(c)], patch));
            }
        }
        if !clustered {
            return;
        }
        sides.extend(
            self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)])),
        );
        for ([a, b], patch) in strands.into_iter().filter(|&(side, _)| sides.insert(side)) {
            self.triangles.push([a, b, b]);
            self.patches.push(patch);
        }
        let mut fans = vec![Vec::new(); self.positions.len()];
        for (triangle, nodes) in self.triangles.iter().enumerate() {
            nodes.iter().for_each(|&node| fans[node as usize].push(triangle as u32));
        }
        self.fans = Some(fans);
    }

    fn find_pieces(&mut self, points: &[Vec3], topology: &Topology) {
        let mut sets = DisjointSets::new(self.positions.len());
        for &[a, b, c] in &self.triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        self.piece_of_node = vec![0; self.positions.len()];
        for node in 0..self.positions.len() {
            let first = sets.find(node as u32) as usize;
            if first == node {
                self.piece_of_node[node] = self.pieces.len() as u32;
                self.pieces.push(Piece::default());
            }
            self.piece_of_node[node] = self.piece_of_node[first];
            let piece = &mut self.pieces[self.piece_of_node[node] as usize];
            piece.nodes.push(node as u32);
            piece.area += self.areas[node];
        }
        for &([a, b], _) in &topology.borders {
            let piece = self.piece_of_node[self.node_of_point[a as usize] as usize];
            self.pieces[piece as usize].border += points[a as usize].distance(points[b as usize]);
        }
        self.pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
        for (index, piece) in self.pieces.iter().enumerate() {
            piece.nodes.iter().for_each(|&node| self.piece_of_node[node as usize] = index as u32);
        }
    }
}

/// Each point's mixed Voronoi area (Meyer et al. 2003), which is zero only if no triangle uses it.
fn areas_of(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f32> {
    let mut areas = vec![0.0; points.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|point| points[point as usize]);
        let area = (b - a).cross(c - a).length() * 0.5;
        let dots = [(b - a).dot(c - a), (a - b).dot(c - b), (a - c).dot(b - c)];
        let shares = if dots.iter().any(|&dot| dot <= 0.0) {
            dots.map(|dot| if dot <= 0.0 { 2.0 } else { 1.0 })
        } else {
            let [x, y, z] =
                [dots[0] * b.distance_squared(c), dots[1] * a.distance_squared(c), dots[2] * a.distance_squared(b)];
            [y + z, x + z, x + y]
        };
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        for (&point, share) in triangle.iter().zip(shares) {
            areas[point as usize] += (area * (share / total)).max(LEAST_AREA);
        }
    }
    areas
}

/// Joins the points that share a grid cell and are connected within it, so fingers and layers stay apart.
fn cluster(points: &[Vec3], triangles: &[[u32; 3]], rules: &[Rule], area: f64, sets: &mut DisjointSets) {
    // A slanted surface crosses about one and a half cells for each cell's worth of area.
    let width = (1.5 * area / MOST_NODES as f64).sqrt() as f32;
    let key = |(point, rule): (&Vec3, &Rule)| ((*point / width).round().as_ivec3(), rule.map(|(region, _)| region));
    let keys: Vec<_> = points.par_iter().zip(rules).map(key).collect();
    for &[a, b, c] in triangles {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if keys[from as usize] == keys[to as usize] {
                sets.join(from, to);
            }
        }
    }
}
