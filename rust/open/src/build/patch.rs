//! The skin of a face while it is being cut. Each triangle remembers where it lies on the source.

use glam::Vec3;
use rustc_hash::FxHashMap;
use sinew_derived::{Derived, Home, Material, Origin, Vertex};
use sinew_geometry::DisjointSets;

use crate::shot::{Scene, Spot};

#[derive(Clone, Copy)]
pub struct Facet {
    pub nodes: [u32; 3],
    /// The source's triangle that it is part of, and its corners' places on that.
    source: usize,
    shares: [Vec3; 3],
}

pub struct Patch<'a> {
    pub scene: &'a Scene<'a>,
    /// The nodes, in the world. The first are the welded mesh's.
    pub points: Vec<Vec3>,
    pub facets: Vec<Facet>,
    /// For each of the source's triangles, whether the facets stand for it.
    is_taken: Vec<bool>,
    /// New vertices, each with its node, and triangles over them.
    added: Vec<(Vertex, u32)>,
    triangles: Vec<(Home, [u32; 3])>,
}

pub fn key(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl<'a> Patch<'a> {
    /// Takes a shell's triangles that come within reach of a point. Only edges within that reach may be split.
    pub fn new(scene: &'a Scene<'a>, shell: u32, centre: Vec3, reach: f32) -> Self {
        let (surface, mut facets) = (&scene.surface, Vec::new());
        let mut take = |(source, corners): (usize, &[u32; 3])| {
            let nodes @ [a, b, c] = corners.map(|vertex| surface.point_of_vertex[vertex as usize]);
            let bounds = sinew_core::Bounds::of(nodes.map(|node| surface.points[node as usize]));
            let is_taken =
                scene.shell(source) == shell && centre.clamp(bounds.min, bounds.max).distance(centre) <= reach;
            facets.extend((is_taken && a != b && b != c && c != a).then_some(Facet {
                nodes,
                source,
                shares: Vec3::AXES,
            }));
            is_taken
        };
        let is_taken = scene.mesh.triangles.iter().enumerate().map(&mut take).collect();
        Self { scene, points: surface.points.clone(), facets, is_taken, added: Vec::new(), triangles: Vec::new() }
    }

    pub fn at(&self, node: u32) -> Vec3 {
        self.points[node as usize]
    }

    pub fn centre(&self, facet: &Facet) -> Vec3 {
        facet.nodes.iter().map(|&node| self.at(node)).sum::<Vec3>() / 3.0
    }

    pub fn add_node(&mut self, point: Vec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    /// Puts a node on each edge for which `share` gives its part of the way, and returns the new nodes.
    pub fn split(&mut self, share: impl Fn(&Self, [u32; 2]) -> Option<f32>) -> std::ops::Range<u32> {
        let (first, mut made) = (self.points.len() as u32, FxHashMap::<[u32; 2], (u32, f32)>::default());
        for mut facet in std::mem::take(&mut self.facets) {
            let cuts = [0, 1, 2].map(|side| {
                let (from, to) = (facet.nodes[side], facet.nodes[(side + 1) % 3]);
                let edge = key(from, to);
                let (node, along) = made.get(&edge).copied().or_else(|| {
                    let along = share(self, edge)?;
                    let node = self.add_node(self.at(edge[0]).lerp(self.at(edge[1]), along));
                    Some(*made.entry(edge).or_insert((node, along)))
                })?;
                let along = if from == edge[0] { along } else { 1.0 - along };
                Some((node, facet.shares[side].lerp(facet.shares[(side + 1) % 3], along)))
            });
            let corner = |at: usize| (facet.nodes[at % 3], facet.shares[at % 3]);
            let cut = |side: usize| cuts[side % 3];
            let side = (0..3).find(|&side| cut(side).is_some() && cut(side + 2).is_none()).unwrap_or(0);
            let pieces = match ([0, 1, 2].map(|by| corner(side + by)), [0, 1, 2].map(|by| cut(side + by))) {
                ([a, b, c], [Some(ab), Some(bc), Some(ca)]) => {
                    vec![[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]
                }
                ([a, b, c], [Some(ab), Some(bc), _])
                    if self.at(a.0).distance(self.at(bc.0)) < self.at(c.0).distance(self.at(ab.0)) =>
                {
                    vec![[ab, b, bc], [a, ab, bc], [a, bc, c]]
                }
                ([a, b, c], [Some(ab), Some(bc), _]) => vec![[ab, b, bc], [a, ab, c], [ab, bc, c]],
                ([a, b, c], [Some(ab), ..]) => vec![[a, ab, c], [ab, b, c]],
                _ => {
                    self.facets.push(facet);
                    continue;
                }
            };
            for piece in pieces {
                (facet.nodes, facet.shares) = (piece.map(|corner| corner.0), piece.map(|corner| corner.1));
                self.facets.push(facet);
            }
        }
        first..self.points.len() as u32
    }

    /// Removes the triangles, of the patch or of any other shell, whose corners all pass a test.
    pub fn discard(&mut self, is_unwanted: impl Fn(u32, Vec3) -> bool) {
        let is_gone = |nodes: [u32; 3]| nodes.into_iter().all(|node| is_unwanted(node, self.points[node as usize]));
        self.facets.retain(|facet| !is_gone(facet.nodes));
        for (is_taken, corners) in self.is_taken.iter_mut().zip(&self.scene.mesh.triangles) {
            *is_taken = *is_taken || is_gone(corners.map(|vertex| self.scene.surface.point_of_vertex[vertex as usize]));
        }
    }

    /// Removes the connected runs of facets whose nodes all pass a test.
    pub fn drop_islands(&mut self, is_within: impl Fn(Vec3) -> bool) {
        let (mut sets, mut reaches_out) = (DisjointSets::new(self.points.len()), vec![false; self.points.len()]);
        self.facets.iter().for_each(|own| own.nodes[1..].iter().for_each(|&node| _ = sets.join(own.nodes[0], node)));
        for &node in self.facets.iter().flat_map(|facet| &facet.nodes) {
            reaches_out[sets.find(node) as usize] |= !is_within(self.at(node));
        }
        self.facets.retain(|facet| reaches_out[sets.find(facet.nodes[0]) as usize]);
    }

    /// The place on the source of each node that passes a test.
    pub fn origins(&self, is_wanted: impl Fn(u32) -> bool) -> FxHashMap<u32, Origin> {
        let corners = self.facets.iter().flat_map(|facet| (0..3).map(move |corner| (facet, corner)));
        let wanted = corners.filter(|(facet, corner)| is_wanted(facet.nodes[*corner]));
        wanted.map(|(facet, corner)| (facet.nodes[corner], self.origin(facet, corner))).collect()
    }

    fn origin(&self, facet: &Facet, corner: usize) -> Origin {
        self.scene.origin(Spot { triangle: facet.source, shares: facet.shares[corner] })
    }

    /// Adds a surface over nodes. Its triangles index `vertices`, whose positions are taken from the nodes at the end.
    pub fn add(&mut self, home: Home, vertices: impl IntoIterator<Item = (Vertex, u32)>, triangles: &[[u32; 3]]) {
        let first = self.added.len() as u32;
        self.added.extend(vertices);
        let has_area = |own: &[u32; 3]| {
            let [a, b, c] = own.map(|corner| self.added[corner as usize].1);
            a != b && b != c && c != a
        };
        let placed = triangles.iter().map(|own| own.map(|corner| first + corner)).filter(has_area);
        self.triangles.extend(placed.map(|own| (home, own)));
    }

    /// The whole mesh with this patch in it, and each vertex's node.
    pub fn finish(mut self, materials: Vec<Material>) -> (Derived, Vec<u32>) {
        let (mesh, surface) = (self.scene.mesh, &self.scene.surface);
        let (own, mut known) = (mesh.positions.len() as u32, FxHashMap::default());
        // The vertices at a node need the same weights, or a pose would part them. The skin's own come first.
        let mut places = self.origins(|_| true);
        for (vertex, node) in &mut self.added {
            vertex.place = *places.entry(*node).or_insert(vertex.place);
        }
        let mut all: Vec<(Home, [u32; 3])> =
            self.triangles.iter().map(|(home, at)| (*home, at.map(|at| at + own))).collect();
        let left = (0..mesh.triangles.len()).filter(|&triangle| !self.is_taken[triangle]);
        all.extend(left.map(|triangle| (Home::new(self.scene.part(triangle), None), mesh.triangles[triangle])));
        for facet in std::mem::take(&mut self.facets) {
            let corners = [0, 1, 2].map(|corner| {
                let (node, origin) = (facet.nodes[corner], self.origin(&facet, corner));
                let mut blended =
                    [0, 1, 2].map(|at| if origin.shares[at] > 0.0 { origin.vertices[at] } else { u32::MAX });
                blended.sort_unstable();
                if blended[1] == u32::MAX && surface.point_of_vertex[blended[0] as usize] == node {
                    return blended[0];
                }
                *known.entry((node, blended)).or_insert_with(|| {
                    self.added.push((Vertex::new(Vec3::ZERO, origin), node));
                    own + self.added.len() as u32 - 1
                })
            });
            all.push((Home::new(self.scene.part(facet.source), None), corners));
        }
        all.sort_by_key(|(home, _)| (home.material, home.part));
        let node_of = |corner: u32| match corner.checked_sub(own) {
            Some(added) => self.added[added as usize].1,
            None => surface.point_of_vertex[corner as usize],
        };
        let vertex = |corner: u32| {
            let node = node_of(corner);
            let Some(added) = corner.checked_sub(own) else {
                let moved = self.at(node) - surface.points[node as usize];
                return Vertex::new(mesh.positions[corner as usize] + moved, Origin::vertex(corner));
            };
            let mut vertex = self.added[added as usize].0;
            vertex.position = self.at(node);
            vertex
        };
        let (mut copy, mut scratch) = (Derived::default(), Vec::new());
        copy.materials = materials;
        for run in all.chunk_by(|a, b| a.0 == b.0) {
            copy.add_part(mesh, run[0].0, &run.iter().map(|own| own.1).collect::<Vec<_>>(), vertex, &mut scratch);
        }
        let mut nodes = vec![0; copy.vertices.len()];
        for (&vertex, &corner) in copy.mesh.triangles.as_flattened().iter().zip(all.iter().flat_map(|own| &own.1)) {
            nodes[vertex as usize] = node_of(corner);
        }
        (copy, nodes)
    }
}

/// The triangles of a grid whose rows each have `width` vertices. They face the viewer if rows rise and run rightwards.
pub fn grid(width: usize, rows: usize) -> Vec<[u32; 3]> {
    let (width, rows) = (width as u32, rows as u32);
    let corners = (0..rows - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column));
    corners.flat_map(|at| [[at, at + 1, at + width + 1], [at, at + width + 1, at + width]]).collect()
}
