//! The welded mesh, cut into pieces, and the view of it from the front of a space.

use glam::{Vec3, vec3};
use sinew_core::{Bounds, Mesh, Progress, Result};
use sinew_geometry::{Bvh, Closest, DisjointSets, Surface, closest_on_triangle};

use crate::Space;

/// Triangles joined by edges that have exactly two. A lash welded along a lid is therefore a piece of its own.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub triangles: Vec<u32>,
    pub nodes: Vec<u32>,
    /// The nodes of its open edges, and of those that more than two triangles share.
    pub rim: Vec<u32>,
    pub area: f32,
    /// The world centre of its area.
    pub centre: Vec3,
    /// The longest side of its world box.
    pub size: f32,
    /// Pieces that touch have the same one.
    pub shell: u32,
}

/// Nodes are distinct positions, so what moves a node keeps the seams there shut.
#[derive(Clone, Debug)]
pub struct Net {
    pub points: Vec<Vec3>,
    /// Over nodes, without the second face of a double-sided sheet.
    pub triangles: Vec<[u32; 3]>,
    /// The same triangles over the mesh's vertices.
    pub corners: Vec<[u32; 3]>,
    pub node_of_vertex: Vec<u32>,
    pub piece_of_triangle: Vec<u32>,
    pub pieces: Vec<Piece>,
    pub bounds: Bounds,
    pub bvh: Bvh,
}

impl Net {
    pub fn new(mesh: &Mesh, progress: &Progress) -> Result<Self> {
        let Surface { points, point_of_vertex, shell_of_point, bounds, .. } = Surface::try_new(mesh, progress)?;
        let welded = |corners: &[u32; 3]| corners.map(|vertex| point_of_vertex[vertex as usize]);
        let sorted = |corners: &[u32; 3]| {
            let mut nodes = welded(corners);
            nodes.sort_unstable();
            nodes
        };
        let mut corners = mesh.triangles.clone();
        corners.retain(|corners| sorted(corners).windows(2).all(|pair| pair[0] != pair[1]));
        corners.sort_by_cached_key(sorted);
        progress.check()?;
        corners.dedup_by_key(|corners| sorted(corners));
        let triangles: Vec<[u32; 3]> = corners.iter().map(welded).collect();
        let bvh = Bvh::try_new(&points, &triangles, progress)?;
        let (piece_of_triangle, pieces) = (Vec::new(), Vec::new());
        let mut net = Self {
            points,
            triangles,
            corners,
            node_of_vertex: point_of_vertex,
            piece_of_triangle,
            pieces,
            bounds,
            bvh,
        };
        net.cut_pieces(|_, _| true, |_, node| shell_of_point[node as usize]);
        Ok(net)
    }

    /// A copy whose pieces also end where the triangles' labels differ.
    pub fn recut<T: PartialEq>(&self, labels: &[T]) -> Self {
        let mut net = Self { piece_of_triangle: Vec::new(), pieces: Vec::new(), ..self.clone() };
        net.cut_pieces(|a, b| labels[a] == labels[b], |triangle, _| self.pieces[self.piece_of(triangle)].shell);
        net
    }

    pub fn area(&self, triangle: usize) -> f32 {
        let [a, b, c] = self.triangles[triangle].map(|node| self.points[node as usize]);
        0.5 * (b - a).cross(c - a).length()
    }

    fn cut_pieces(&mut self, are_alike: impl Fn(usize, usize) -> bool, shell_of: impl Fn(usize, u32) -> u32) {
        let sides = |(&triangle, index): (&[u32; 3], u32)| edges(triangle).map(|edge| (edge, index));
        let mut sides: Vec<([u32; 2], u32)> = self.triangles.iter().zip(0..).flat_map(sides).collect();
        sides.sort_unstable();
        let mut sets = DisjointSets::new(self.triangles.len());
        for pair in sides.chunk_by(|a, b| a.0 == b.0).filter(|around| around.len() == 2) {
            if are_alike(pair[0].1 as usize, pair[1].1 as usize) {
                sets.join(pair[0].1, pair[1].1);
            }
        }
        for (nodes, triangle) in self.triangles.iter().zip(0..) {
            let first = sets.find(triangle);
            let index = if first == triangle {
                self.pieces.push(Piece { shell: shell_of(triangle as usize, nodes[0]), ..Piece::default() });
                self.pieces.len() as u32 - 1
            } else {
                self.piece_of_triangle[first as usize]
            };
            self.piece_of_triangle.push(index);
            let [a, b, c] = nodes.map(|node| self.points[node as usize]);
            let (piece, area) = (&mut self.pieces[index as usize], 0.5 * (b - a).cross(c - a).length());
            piece.triangles.push(triangle);
            piece.area += area;
            piece.centre = piece.centre.lerp((a + b + c) / 3.0, if piece.area > 0.0 { area / piece.area } else { 1.0 });
        }
        for &(edge, triangle) in sides.chunk_by(|a, b| a.0 == b.0).filter(|around| around.len() != 2).flatten() {
            self.pieces[self.piece_of_triangle[triangle as usize] as usize].rim.extend(edge);
        }
        self.renumber();
        for piece in &mut self.pieces {
            piece.size = Bounds::of(piece.nodes.iter().map(|&node| self.points[node as usize])).size();
        }
    }

    /// Brings triangles and pieces up to date after vertices have been given other nodes at the same positions.
    pub fn renumber(&mut self) {
        for (nodes, corners) in self.triangles.iter_mut().zip(&self.corners) {
            *nodes = corners.map(|vertex| self.node_of_vertex[vertex as usize]);
        }
        for piece in &mut self.pieces {
            piece.nodes = piece.triangles.iter().flat_map(|&triangle| self.triangles[triangle as usize]).collect();
            piece.nodes.sort_unstable();
            piece.nodes.dedup();
        }
    }

    /// Some of the triangles over other positions, for looking at. It lists no pieces and no vertices.
    pub fn subset(&self, points: Vec<Vec3>, chosen: impl Iterator<Item = usize>) -> Self {
        let (triangles, piece_of_triangle): (Vec<_>, _) =
            chosen.map(|at| (self.triangles[at], self.piece_of_triangle[at])).unzip();
        let (bvh, bounds) = (Bvh::new(&points, &triangles), Bounds::of(points.iter().copied()));
        Self {
            points,
            triangles,
            piece_of_triangle,
            bvh,
            bounds,
            corners: Vec::new(),
            node_of_vertex: Vec::new(),
            pieces: Vec::new(),
        }
    }

    pub fn piece_of(&self, triangle: usize) -> usize {
        self.piece_of_triangle[triangle] as usize
    }

    /// A value at a point of the surface, from the values at the nodes.
    pub fn blend(&self, at: &Closest, values: &[Vec3]) -> Vec3 {
        let [a, b, c] = self.triangles[at.triangle].map(|node| values[node as usize]);
        a * at.barycentric.x + b * at.barycentric.y + c * at.barycentric.z
    }

    pub fn blend_all(&self, points: &[Option<Closest>], values: &[Vec3]) -> Vec<Vec3> {
        points.iter().map(|at| at.map_or(Vec3::ZERO, |at| self.blend(&at, values))).collect()
    }

    pub fn sight(&self, space: Space) -> Sight<'_> {
        let far = space.local(self.bounds.centre()).length() + self.bounds.size() / space.unit;
        Sight { net: self, space, far }
    }
}

/// A triangle's edges, each with its lesser node first.
pub fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)])
}

/// Where a line of sight meets the surface.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub at: Vec3,
    pub triangle: usize,
    pub piece: usize,
}

/// The net in the coordinates of a space. Each query takes a test of which pieces count.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub net: &'a Net,
    pub space: Space,
    /// No point is further than this from the origin.
    pub far: f32,
}

impl Sight<'_> {
    pub fn at(&self, node: u32) -> Vec3 {
        self.space.local(self.net.points[node as usize])
    }

    pub fn bounds(&self, piece: usize) -> Bounds {
        Bounds::of(self.net.pieces[piece].nodes.iter().map(|&node| self.at(node)))
    }

    pub fn centre(&self, piece: usize) -> Vec3 {
        self.space.local(self.net.pieces[piece].centre)
    }

    /// Up to `count` of a piece's nodes, taken evenly.
    pub fn some_points(&self, piece: usize, count: usize) -> Vec<Vec3> {
        let nodes = &self.net.pieces[piece].nodes;
        nodes.iter().step_by(nodes.len().div_ceil(count)).map(|&node| self.at(node)).collect()
    }

    pub fn ray(&self, from: Vec3, direction: Vec3, reach: f32, counts: impl Fn(usize) -> bool) -> Option<Spot> {
        let (origin, step) = (self.space.world(from), self.space.world_offset(direction));
        let hit = self.net.bvh.ray_where(origin, step, reach, |hit| counts(self.net.piece_of(hit.triangle)))?;
        let (at, triangle) = (from + direction * hit.distance, hit.triangle);
        Some(Spot { at, triangle, piece: self.net.piece_of(triangle) })
    }

    /// What is seen from the front.
    pub fn front(&self, x: f32, y: f32, counts: impl Fn(usize) -> bool) -> Option<Spot> {
        self.ray(vec3(x, y, self.far), Vec3::NEG_Z, 2.0 * self.far, counts)
    }

    pub fn depth(&self, x: f32, y: f32, counts: impl Fn(usize) -> bool) -> Option<f32> {
        self.front(x, y, counts).map(|spot| spot.at.z)
    }

    /// A spot with the shares of its triangle's corners.
    pub fn weights(&self, Spot { at, triangle, .. }: Spot) -> Closest {
        let barycentric = closest_on_triangle(at, self.net.triangles[triangle].map(|node| self.at(node)));
        Closest { triangle, position: at, barycentric, distance: 0.0 }
    }

    /// The nearest point of the surface. Its position and distance are in the space too.
    pub fn closest(&self, point: Vec3, reach: f32, counts: impl Fn(usize) -> bool) -> Option<Closest> {
        let (space, net) = (self.space, self.net);
        let near = net.bvh.closest_where(space.world(point), reach * space.unit, |at| counts(net.piece_of(at)))?;
        Some(Closest { position: space.local(near.position), distance: near.distance / space.unit, ..near })
    }
}
