//! One point's weights.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sinew_core::{Progress, Result, Skin};

/// Joints kept while weights are worked on: enough beyond the most influences to prune smoothly.
const CAPACITY: usize = 12;
/// Weights fade to nothing at this share. They move nothing that one could see, and cost a slot.
const NEGLIGIBLE: f32 = 0.025;
/// Smaller weights than this come only from rounding.
const ROUNDING: f32 = 1e-4;

/// The heaviest few joints of a point, in no order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    len: u16,
    joints: [u16; CAPACITY],
    weights: [f32; CAPACITY],
}

impl Row {
    /// All weight on one joint.
    pub fn single(joint: usize) -> Self {
        Self::from_iter([(joint, 1.0)])
    }

    /// A weighted sum of rows.
    pub fn blend<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        parts
            .into_iter()
            .flat_map(|(row, share)| row.iter().map(move |(joint, weight)| (joint, weight * share)))
            .collect()
    }

    /// The weighted mean of many rows. Unlike [`Row::blend`], it drops light joints only once all are summed.
    pub fn mean<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sums = BTreeMap::new();
        for (row, share) in parts {
            row.iter().for_each(|(joint, weight)| *sums.entry(joint).or_insert(0.0) += weight * share);
        }
        sums.into_iter().collect::<Self>().normalised()
    }

    /// One joint's weight.
    pub fn weight(&self, wanted: usize) -> f32 {
        self.iter().find(|&(joint, _)| joint == wanted).map_or(0.0, |(_, weight)| weight)
    }

    /// The greatest weight.
    pub fn top_share(&self) -> f32 {
        self.iter().map(|(_, weight)| weight).fold(0.0, f32::max)
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        (0..self.len as usize).map(|slot| (self.joints[slot] as usize, self.weights[slot]))
    }

    /// Adds to a joint's weight. A full row drops its lightest joint.
    pub fn add(&mut self, joint: usize, weight: f32) {
        let len = self.len as usize;
        if weight <= 0.0 {
        } else if let Some(slot) = self.joints[..len].iter().position(|&held| held as usize == joint) {
            self.weights[slot] += weight;
        } else if len < CAPACITY {
            (self.joints[len], self.weights[len], self.len) = (joint as u16, weight, self.len + 1);
        } else {
            let lightest =
                (1..len).fold(0, |low, slot| if self.weights[slot] < self.weights[low] { slot } else { low });
            if weight > self.weights[lightest] {
                (self.joints[lightest], self.weights[lightest]) = (joint as u16, weight);
            }
        }
    }

    /// The joint with the most weight.
    pub fn heaviest(&self) -> Option<usize> {
        self.iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(joint, _)| joint)
    }

    /// Changes each weight, and scales the result to sum to one.
    pub fn reweighted(&self, change: impl Fn(usize, f32) -> f32) -> Self {
        let mut row: Self = self.iter().map(|(joint, weight)| (joint, change(joint, weight))).collect();
        let total: f32 = row.iter().map(|(_, weight)| weight).sum();
        row.weights[..row.len as usize].iter_mut().for_each(|weight| *weight /= total);
        row
    }

    pub fn normalised(&self) -> Self {
        self.reweighted(|_, weight| weight)
    }

    /// Keeps at most `influences` joints, and none that is negligible.
    pub fn pruned(&self, influences: usize) -> Self {
        self.cut(influences, NEGLIGIBLE)
    }

    /// Keeps at most `influences` joints, but leaves alone a row that already fits.
    pub fn limited(&self, influences: usize) -> Self {
        self.cut(influences, ROUNDING)
    }

    /// Simply dropping joints would crease the skin wherever two trade the last slot, so the kept weights are bent
    /// down to reach zero just where they would be dropped.
    fn cut(&self, influences: usize, least: f32) -> Self {
        let row = self.normalised().sorted();
        let floor = if influences < row.len as usize { row.weights[influences].max(least) } else { least };
        let kept = row.reweighted(|_, weight| if weight > floor { weight - floor * (floor / weight) } else { 0.0 });
        if kept.is_empty() { Self { len: row.len.min(1), ..row }.normalised() } else { kept }
    }

    fn sorted(&self) -> Self {
        let mut entries = [(0, 0.0); CAPACITY];
        let entries = &mut entries[..self.len as usize];
        entries.iter_mut().zip(self.iter()).for_each(|(entry, value)| *entry = value);
        entries.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut row = *self;
        for (slot, &(joint, weight)) in entries.iter().enumerate() {
            (row.joints[slot], row.weights[slot]) = (joint as u16, weight);
        }
        row
    }
}

impl FromIterator<(usize, f32)> for Row {
    fn from_iter<I: IntoIterator<Item = (usize, f32)>>(entries: I) -> Self {
        let mut row = Self::default();
        entries.into_iter().for_each(|(joint, weight)| row.add(joint, weight));
        row
    }
}

/// Stores rows that are already within `influences` joints.
pub fn skin_of(
    count: usize,
    influences: usize,
    progress: &Progress,
    row_of: impl Fn(usize) -> Row + Sync,
) -> Result<Skin> {
    let mut skin = Skin { influences, joints: vec![0; count * influences], weights: vec![0.0; count * influences] };
    let slots = skin.joints.par_chunks_mut(influences).zip(skin.weights.par_chunks_mut(influences));
    slots.enumerate().try_for_each(|(index, (joints, weights))| {
        for (slot, (joint, weight)) in row_of(index).sorted().iter().enumerate() {
            (joints[slot], weights[slot]) = (joint as u16, weight);
        }
        progress.tick(index)
    })?;
    Ok(skin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_is_continuous_where_two_joints_trade_the_last_slot() {
        let third_slot = |shift: f32| {
            let row = Row::from_iter([(0, 0.4), (1, 0.3), (2, 0.15 + shift), (3, 0.15 - shift)]).pruned(3);
            assert_eq!(row.len, 3);
            row.iter().filter(|&(joint, _)| joint >= 2).map(|(_, weight)| weight).sum::<f32>()
        };
        assert!(third_slot(1e-3) < 0.01 && third_slot(-1e-3) < 0.01);
        assert!(third_slot(0.14) > 0.28);
    }

    #[test]
    fn a_tie_for_the_only_slot_still_leaves_a_weight() {
        let row = Row::from_iter([(5, 0.5), (2, 0.5)]).pruned(1);
        assert_eq!(row.iter().collect::<Vec<_>>(), [(2, 1.0)]);
    }
}
