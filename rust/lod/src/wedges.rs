//! The mesh as the simplifier sees it: welded, except across the seams that have to hold.

use glam::{IVec2, IVec3, Vec3};
use rustc_hash::FxHashMap;
use sinew_core::{Mesh, Progress, Result};
use sinew_geometry::Surface;

use crate::Source;

/// Texture coordinates and colours are the same if they agree to one in this many.
const UV_STEPS: f32 = 16_384.0;
const COLOUR_STEPS: f32 = 64.0;

/// The vertices at one point that have one part, colour and place on the texture. Their normals may differ.
pub struct Wedge {
    pub point: u32,
    pub part: u32,
    /// The first of them.
    pub vertex: u32,
}

pub struct Wedges {
    pub all: Vec<Wedge>,
    /// Over wedges, without those that welding collapsed.
    pub triangles: Vec<[u32; 3]>,
    /// The welded mesh, with its face ajar.
    pub surface: Surface,
    /// Each wedge with each of its vertices, in order.
    members: Vec<[u32; 2]>,
}

impl Wedges {
    /// Welding is done on `opened`, so that lips which touch at rest stay apart.
    pub fn new(source: &Source, opened: &[Vec3], progress: &Progress) -> Result<Self> {
        let surface = Surface::try_new(&Mesh::new(opened.to_vec(), source.mesh.triangles.clone()), progress)?;
        let (mut all, mut members, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let mut known: FxHashMap<(u32, u32, IVec2, IVec3), u32> = FxHashMap::default();
        let mut last = vec![(u32::MAX, 0); opened.len()];
        for (own, part) in source.mesh.parts.iter().zip(0..) {
            let mut wedge_of = |vertex: u32| {
                let row = vertex as usize;
                if last[row].0 != part {
                    let uv = source.uvs.get(row).map_or(IVec2::ZERO, |uv| (uv * UV_STEPS).round().as_ivec2());
                    let tint =
                        source.colours.get(row).map_or(IVec3::ZERO, |own| (own * COLOUR_STEPS).round().as_ivec3());
                    let point = surface.point_of_vertex[row];
                    let wedge = *known.entry((point, part, uv, tint)).or_insert_with(|| {
                        all.push(Wedge { point, part, vertex });
                        all.len() as u32 - 1
                    });
                    members.push([wedge, vertex]);
                    last[row] = (part, wedge);
                }
                last[row].1
            };
            for run in source.mesh.triangles[own.triangles.clone()].chunks(1 << 16) {
                progress.check()?;
                let has_area = |corners: &&[u32; 3]| {
                    let [a, b, c] = corners.map(|vertex| surface.point_of_vertex[vertex as usize]);
                    a != b && b != c && c != a
                };
                triangles.extend(run.iter().filter(has_area).map(|corners| corners.map(&mut wedge_of)));
            }
        }
        members.sort_unstable();
        Ok(Self { all, triangles, surface, members })
    }

    pub fn get(&self, wedge: u32) -> &Wedge {
        &self.all[wedge as usize]
    }

    /// Where it is with the face ajar.
    pub fn at(&self, wedge: u32) -> Vec3 {
        self.surface.points[self.get(wedge).point as usize]
    }

    pub fn vertices(&self, wedge: u32) -> impl Iterator<Item = u32> {
        seconds(&self.members, wedge)
    }
}

/// The second of each pair whose first is `key`, in a sorted list.
pub fn seconds(pairs: &[[u32; 2]], key: u32) -> impl Iterator<Item = u32> + Clone {
    let from = pairs.partition_point(|pair| pair[0] < key);
    pairs[from..].iter().take_while(move |pair| pair[0] == key).map(|pair| pair[1])
}

/// Twice a triangle's area, along its normal.
pub fn cross([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
