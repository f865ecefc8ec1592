//! Keeps a level's triangles on their islands of the texture. A long edge cuts across the bays of a ragged island, and
//! would show the gutter or another island there.

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use sinew_derived::{Origin, Vertex};
use sinew_geometry::Bvh;

use crate::{islands::Islands, wedges::Wedges};

/// A triangle may stray this far, which is about a texel of a texture of 2,048. Bakers pad by more.
const PADDING: f32 = 6e-4;
/// Its points are tested about this far apart, in at most this many rows.
const SPACING: f32 = 3e-3;
const MOST_ROWS: usize = 10;
const ROUNDS: usize = 6;

/// The texture's islands, to be searched.
pub struct Atlas<'a> {
    uvs: &'a [Vec2],
    bvh: Bvh,
    /// Each triangle's vertices in the source, and its island.
    triangles: Vec<([u32; 3], u32)>,
}

impl<'a> Atlas<'a> {
    pub fn new(uvs: &'a [Vec2], wedges: &Wedges, islands: &Islands, triangles: &[[u32; 3]]) -> Self {
        let own = |own: &[u32; 3]| (own.map(|wedge| wedges.get(wedge).vertex), islands.of_wedge[own[0] as usize]);
        let is_finite = |own: &([u32; 3], u32)| {
            own.0.iter().all(|&vertex| uvs.get(vertex as usize).is_some_and(|uv| uv.abs().element_sum() < 1e6))
        };
        let triangles: Vec<_> = triangles.iter().map(own).filter(is_finite).collect();
        let points: Vec<Vec3> = uvs.iter().map(|uv| uv.extend(0.0)).collect();
        Self { uvs, bvh: Bvh::new(&points, &triangles.iter().map(|own| own.0).collect::<Vec<_>>()), triangles }
    }

    /// The nearest point of an island, and the way to it.
    fn nearest(&self, uv: Vec2, island: u32, reach: f32) -> Option<(Origin, Vec2)> {
        let near = self.bvh.closest_where(uv.extend(0.0), reach, |triangle| self.triangles[triangle].1 == island)?;
        Some((
            Origin { vertices: self.triangles[near.triangle].0, shares: near.barycentric },
            near.position.truncate() - uv,
        ))
    }

    /// The point of a triangle that is furthest off its island, and the way back, if that is too far.
    fn stray(&self, corners: [Vec2; 3], island: u32) -> Option<(Vec3, Vec2)> {
        let size = (0..3).map(|at| corners[at].distance(corners[(at + 1) % 3])).fold(0.0, f32::max);
        let rows = ((size / SPACING) as usize + 2).min(MOST_ROWS) * usize::from(size > 2.0 * PADDING);
        let grid = (0..rows).flat_map(|a| (0..=rows - a).map(move |b| [a, b, rows - a - b]));
        let way = |steps: [usize; 3]| {
            let shares = Vec3::from(steps.map(|step| step as f32 / rows as f32));
            Some((shares, self.nearest((0..3).map(|at| corners[at] * shares[at]).sum(), island, size)?.1))
        };
        let ways = grid.filter(|steps| !steps.contains(&rows)).filter_map(way);
        ways.max_by(|a, b| a.1.length().total_cmp(&b.1.length())).filter(|own| own.1.length() > PADDING)
    }

    /// Slides the vertices of stray triangles inwards. A triangle that still strays gets vertices of its own, closer
    /// together. Returns whether each triangle is one of those.
    pub fn keep_inside(&self, vertices: &mut Vec<Vertex>, triangles: &mut [([u32; 3], u32)]) -> Vec<bool> {
        let mut is_shrunk = vec![false; triangles.len()];
        if self.triangles.is_empty() {
            return is_shrunk;
        }
        let uv = |vertex: &Vertex| vertex.look.blend(self.uvs);
        let (mut has_moved, mut strays) = (vec![true; vertices.len()], vec![None; triangles.len()]);
        for round in 0..=ROUNDS {
            strays.par_iter_mut().zip(&*triangles).for_each(|(stray, &(corners, island))| {
                if corners.iter().any(|&corner| has_moved[corner as usize]) {
                    *stray = self.stray(corners.map(|corner| uv(&vertices[corner as usize])), island);
                }
            });
            let mut pulls = vec![(Vec2::ZERO, 0); vertices.len()];
            for (&(corners, island), (shares, way)) in
                triangles.iter().zip(&strays).filter_map(|(own, stray)| Some((own, (*stray)?)))
            {
                for (corner, share) in corners.into_iter().zip(shares.to_array()) {
                    let (pull, most) = (way * share / shares.length_squared(), &mut pulls[corner as usize]);
                    *most = if pull.length() > most.0.length() { (pull, island) } else { *most };
                }
            }
            for ((vertex, (pull, island)), has_moved) in vertices.iter_mut().zip(pulls).zip(&mut has_moved) {
                let to = (round < ROUNDS && pull != Vec2::ZERO)
                    .then(|| self.nearest(uv(vertex) + pull, island, 2.0 * pull.length()));
                *has_moved = to.flatten().map(|to| vertex.look = to.0).is_some();
            }
        }
        for (((corners, island), stray), is_shrunk) in triangles.iter_mut().zip(strays).zip(&mut is_shrunk) {
            let Some(looks) = stray.and_then(|_| self.shrunk(corners.map(|own| uv(&vertices[own as usize])), *island))
            else {
                continue;
            };
            for (corner, look) in corners.iter_mut().zip(looks) {
                let mut own = vertices[*corner as usize];
                (own.look, *corner, *is_shrunk) = (look, vertices.len() as u32, true);
                vertices.push(own);
            }
        }
        is_shrunk
    }

    /// The largest likeness of a triangle, about its middle or a corner, that lies on its island.
    fn shrunk(&self, corners: [Vec2; 3], island: u32) -> Option<[Origin; 3]> {
        let pivots = [corners.iter().sum::<Vec2>() / 3.0, corners[0], corners[1], corners[2]];
        let mut tries = [0.8, 0.6, 0.4, 0.2, 0.0]
            .into_iter()
            .flat_map(|scale| pivots.map(|pivot| corners.map(|own| pivot.lerp(own, scale))));
        tries.find_map(|own| {
            let [a, b, c] = own.map(|uv| self.nearest(uv, island, PADDING));
            Some([a?.0, b?.0, c?.0]).filter(|_| self.stray(own, island).is_none())
        })
    }
}
