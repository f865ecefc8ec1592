//! The texture's islands. A generator's atlas can have more than a level has vertices to pin down, and the smallest
//! then give up their seams.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;
use sinew_geometry::DisjointSets;

use crate::wedges::{Wedges, cross, seconds};

/// A point at which three islands meet cannot be collapsed. A level has this many triangles for each that it keeps.
const JUNCTION_COST: usize = 7;

pub struct Islands {
    /// For each wedge, the first wedge of its island.
    pub of_wedge: Vec<u32>,
    /// Each island with each of its wedges, in order.
    members: Vec<[u32; 2]>,
    /// The area of each island that has a neighbour.
    areas: FxHashMap<u32, f32>,
    /// The wedges on the two sides of each edge between two islands of one part.
    seams: Vec<[[u32; 2]; 2]>,
    /// The wedges that are not alone at their point.
    shared: Vec<u32>,
}

/// Wedges that count as one.
pub struct Joined {
    leaders: FxHashMap<u32, u32>,
    /// Each leader with each of its wedges, in order.
    members: Vec<[u32; 2]>,
}

/// For each wedge, the first of its island, and about the fewest triangles that can hold every island.
pub fn label(wedges: &Wedges) -> (Vec<u32>, usize) {
    let mut sets = DisjointSets::new(wedges.all.len());
    for &[a, b, c] in &wedges.triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let of_wedge: Vec<u32> = (0..wedges.all.len() as u32).map(|wedge| sets.find(wedge)).collect();
    // There are about two junctions for each island.
    let count = of_wedge.iter().zip(0..).filter(|(first, wedge)| *first == wedge).count();
    (of_wedge, 2 * JUNCTION_COST * count)
}

impl Islands {
    /// `of_wedge` is from [`label`].
    pub fn new(wedges: &Wedges, of_wedge: Vec<u32>, triangles: &[[u32; 3]]) -> Self {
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
        let mut used: Vec<(u32, u32)> =
            triangles.as_flattened().iter().map(|&own| (wedges.get(own).point, own)).collect();
        used.sort_unstable();
        used.dedup();
        let shared =
            used.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).flatten().map(|own| own.1).collect();
        Self { of_wedge, members, areas, seams, shared }
    }

    pub fn wedges(&self, island: u32) -> impl Iterator<Item = u32> {
        seconds(&self.members, island)
    }

    /// Joins as few islands as a level of some triangles needs.
    pub fn joined(&self, wedges: &Wedges, triangles: usize) -> Joined {
        let mut most = self.areas.len();
        loop {
            let (joined, junctions) = self.at_most(wedges, most);
            if junctions * JUNCTION_COST <= triangles || most <= 1 {
                return joined;
            }
            most = (most as f32 * (triangles as f32 / (junctions * JUNCTION_COST) as f32).min(0.8)) as usize;
        }
    }

    /// Joins the smallest island to the neighbour that it shares most with, until so many are left. Also counts the
    /// junctions between those.
    fn at_most(&self, wedges: &Wedges, most: usize) -> (Joined, usize) {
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
        while let Some(Reverse((bits, own))) = queue.pop().filter(|_| areas.len() > most) {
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
        let mut keys: Vec<(u32, u32, u32)> = self
            .shared
            .iter()
            .map(|&own| (wedges.get(own).point, groups.find(self.of_wedge[own as usize]), own))
            .collect();
        keys.sort_unstable();
        let (mut members, mut junctions) = (Vec::new(), 0);
        for at_point in keys.chunk_by(|a, b| a.0 == b.0) {
            let mut left = 0;
            for same in at_point.chunk_by(|a, b| a.1 == b.1) {
                let is_joined =
                    same.iter().any(|own| self.of_wedge[own.2 as usize] != self.of_wedge[same[0].2 as usize]);
                members.extend(same.iter().filter(|_| is_joined).map(|own| [same[0].2, own.2]));
                left += if is_joined { 1 } else { same.len() };
            }
            junctions += usize::from(left > 2);
        }
        // A seam that is a ring has no junction, and cannot shrink past three points.
        let (mut rings, mut ends) = (DisjointSets::new(wedges.surface.points.len()), Vec::new());
        for [side, _] in self.seams.iter().filter(|&&[a, b]| groups.find(island(a)) != groups.find(island(b))) {
            rings.join(wedges.get(side[0]).point, wedges.get(side[1]).point);
            ends.extend(side.map(|wedge| wedges.get(wedge).point));
        }
        junctions += 3 * ends.into_iter().map(|point| rings.find(point)).collect::<rustc_hash::FxHashSet<_>>().len();
        members.sort_unstable();
        (Joined { leaders: members.iter().map(|&[leader, wedge]| (wedge, leader)).collect(), members }, junctions)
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
