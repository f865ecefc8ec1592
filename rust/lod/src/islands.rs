//! The texture's islands. A generator's atlas can have more than a level has vertices to pin down, and the smallest
//! then give up their seams.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;
use sinew_geometry::DisjointSets;

use crate::wedges::{Wedges, cross, seconds};

/// The triangles that it takes to hold one island's outline, and still have some for the shape.
const ISLAND_COST: usize = 12;

pub struct Islands {
    /// For each wedge, the first wedge of its island.
    pub of_wedge: Vec<u32>,
    /// Each island with each of its wedges, in order.
    members: Vec<[u32; 2]>,
    /// The area of each island that has a neighbour.
    areas: FxHashMap<u32, f32>,
    /// The wedges on the two sides of each edge between two islands of one part.
    seams: Vec<[[u32; 2]; 2]>,
}

/// Wedges that count as one.
pub struct Joined {
    leaders: FxHashMap<u32, u32>,
    /// Each leader with each of its wedges, in order.
    members: Vec<[u32; 2]>,
}

impl Islands {
    pub fn new(wedges: &Wedges, triangles: &[[u32; 3]]) -> Self {
        let mut sets = DisjointSets::new(wedges.all.len());
        for &[a, b, c] in &wedges.triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        let of_wedge: Vec<u32> = (0..wedges.all.len() as u32).map(|wedge| sets.find(wedge)).collect();
        let mut members: Vec<[u32; 2]> = of_wedge.iter().zip(0..).map(|(&island, wedge)| [island, wedge]).collect();
        members.sort_unstable();
        let side = |mut ends: [u32; 2]| {
            ends.sort_unstable_by_key(|&wedge| wedges.get(wedge).point);
            (ends.map(|wedge| wedges.get(wedge).point), wedges.get(ends[0]).part, ends)
        };
        let mut sides: Vec<_> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(side)).collect();
        sides.sort_unstable();
        let island = |ends: [u32; 2]| of_wedge[ends[0] as usize];
        let facing = sides.windows(2).filter(|two| (two[0].0, two[0].1) == (two[1].0, two[1].1));
        let seams: Vec<_> = facing.map(|two| [two[0].2, two[1].2]).filter(|&[a, b]| island(a) != island(b)).collect();
        let mut areas: FxHashMap<u32, f32> = seams.iter().flatten().map(|&ends| (island(ends), 0.0)).collect();
        for triangle in triangles {
            if let Some(area) = areas.get_mut(&of_wedge[triangle[0] as usize]) {
                *area += cross(triangle.map(|wedge| wedges.at(wedge))).length();
            }
        }
        Self { of_wedge, members, areas, seams }
    }

    pub fn wedges(&self, island: u32) -> impl Iterator<Item = u32> {
        seconds(&self.members, island)
    }

    /// Joins the smallest island to the neighbour that it shares most with, until a level can hold the rest.
    pub fn joined(&self, wedges: &Wedges, triangles: usize) -> Joined {
        let island = |ends: [u32; 2]| self.of_wedge[ends[0] as usize];
        let mut borders: FxHashMap<u32, Vec<(u32, f32)>> = FxHashMap::default();
        for &[a, b] in &self.seams {
            let length = wedges.at(a[0]).distance(wedges.at(a[1]));
            borders.entry(island(a)).or_default().push((island(b), length));
            borders.entry(island(b)).or_default().push((island(a), length));
        }
        let (mut groups, mut areas) = (DisjointSets::new(self.of_wedge.len()), self.areas.clone());
        // Areas are not negative, so their bits sort as they do.
        let mut queue: BinaryHeap<_> = areas.iter().map(|(&own, area)| Reverse((area.to_bits(), own))).collect();
        while let Some(Reverse((bits, own))) = queue.pop().filter(|_| areas.len() > triangles / ISLAND_COST) {
            if areas.get(&own).is_none_or(|area| area.to_bits() != bits) {
                continue;
            }
            let mut around = borders.remove(&own).unwrap_or_default();
            around.iter_mut().for_each(|border| border.0 = groups.find(border.0));
            around.retain(|border| border.0 != own);
            around.sort_by_key(|border| border.0);
            let shared = around.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|at| at.1).sum()));
            let area = areas.remove(&own).unwrap_or_default();
            let Some((host, _)) = shared.max_by(|a: &(u32, f32), b| a.1.total_cmp(&b.1)) else { continue };
            groups.join(own, host);
            let (both, area) = (groups.find(own), area + areas.remove(&host).unwrap_or_default());
            let mut all = borders.remove(&host).unwrap_or_default();
            all.append(&mut around);
            borders.insert(both, all);
            areas.insert(both, area);
            queue.push(Reverse((area.to_bits(), both)));
        }
        let gone: Vec<_> =
            self.seams.iter().filter(|&&[a, b]| groups.find(island(a)) == groups.find(island(b))).collect();
        let mut same = DisjointSets::new(self.of_wedge.len());
        gone.iter().for_each(|[a, b]| _ = [same.join(a[0], b[0]), same.join(a[1], b[1])]);
        let mut members: Vec<[u32; 2]> =
            gone.iter().flat_map(|seam| seam.as_flattened()).map(|&wedge| [same.find(wedge), wedge]).collect();
        members.sort_unstable();
        members.dedup();
        Joined { leaders: members.iter().map(|&[leader, wedge]| (wedge, leader)).collect(), members }
    }
}

impl Joined {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn leader(&self, wedge: u32) -> u32 {
        self.leaders.get(&wedge).copied().unwrap_or(wedge)
    }

    /// The wedges that a leader stands for, itself first.
    pub fn wedges(&self, leader: u32) -> impl Iterator<Item = u32> + Clone {
        [leader].into_iter().chain(seconds(&self.members, leader).filter(move |&wedge| wedge != leader))
    }
}
