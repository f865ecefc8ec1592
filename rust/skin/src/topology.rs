//! Borders and a consistent winding, found without trusting the source's.

use rayon::prelude::*;
use sinew_core::{Progress, Result};

const NONE: u32 = u32::MAX;

/// Distinct triangles, wound alike within each patch.
pub struct Topology {
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, its patch: the triangles reached across edges that have exactly two.
    pub patches: Vec<u32>,
    /// Edges that have only one triangle, with that triangle.
    pub borders: Vec<([u32; 2], u32)>,
}

impl Topology {
    /// Collapsed triangles are dropped, and a face given twice, as for two-sided cloth, counts once.
    pub fn new(mut triangles: Vec<[u32; 3]>, progress: &Progress) -> Result<Self> {
        triangles.iter_mut().for_each(|triangle| triangle.sort_unstable());
        triangles.retain(|&[a, b, c]| a != b && b != c);
        sort(&mut triangles, progress)?;
        triangles.dedup();

        // A side is named by three times its triangle, plus its first corner.
        let key = |low: u32, high: u32| u64::from(low) << 32 | u64::from(high);
        let keys = triangles.iter().flat_map(|&[a, b, c]| [key(a, b), key(b, c), key(a, c)]);
        let mut sides: Vec<(u64, u32)> = keys.zip(0..).collect();
        sort(&mut sides, progress)?;
        let (mut twins, mut borders) = (vec![NONE; sides.len()], Vec::new());
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            match *edge {
                [(key, side)] => borders.push(([(key >> 32) as u32, key as u32], side / 3)),
                [(_, a), (_, b)] => (twins[a as usize], twins[b as usize]) = (b, a),
                _ => {}
            }
        }
        progress.check()?;
        let patches = wind_alike(&mut triangles, &twins);
        Ok(Self { triangles, patches, borders })
    }
}

/// Sorts in steps that are short enough to be cancelled between.
fn sort<T: Ord + Send>(items: &mut [T], progress: &Progress) -> Result<()> {
    const STEP: usize = 1 << 19;
    progress.check()?;
    if items.len() <= STEP {
        items.par_sort_unstable();
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable(items.len() / 2);
    let (low, high) = rayon::join(|| sort(low, progress), || sort(high, progress));
    low.and(high)
}

fn wind_alike(triangles: &mut [[u32; 3]], twins: &[u32]) -> Vec<u32> {
    let (mut patches, mut flipped) = (vec![NONE; triangles.len()], vec![false; triangles.len()]);
    let (mut count, mut waiting) = (0, Vec::new());
    for seed in 0..triangles.len() {
        if patches[seed] != NONE {
            continue;
        }
        patches[seed] = count;
        waiting.push(seed);
        while let Some(triangle) = waiting.pop() {
            for (side, &twin) in twins[triangle * 3..][..3].iter().enumerate().filter(|&(_, &twin)| twin != NONE) {
                let next = twin as usize / 3;
                if patches[next] == NONE {
                    // In a sorted triangle only the last side runs downwards, and twins must run opposite ways.
                    flipped[next] = flipped[triangle] ^ ((side == 2) == (twin % 3 == 2));
                    patches[next] = count;
                    waiting.push(next);
                }
            }
        }
        count += 1;
    }
    triangles.iter_mut().zip(flipped).filter(|(_, flipped)| *flipped).for_each(|(triangle, _)| triangle.swap(1, 2));
    patches
}
