//! A sparse symmetric positive definite system, factorised once and solved for many joints at a time.

use glam::Vec4;
use sinew_core::{Error, Progress, Result};

/// Right-hand sides solved together.
pub const LANES: usize = 16;
/// One unknown's value for each right-hand side.
pub type Block = [Vec4; LANES / 4];

/// The upper triangle of a symmetric matrix, as entries that add up.
pub struct Matrix {
    diagonal: Vec<f64>,
    /// Column, row and value, with the row above the diagonal.
    entries: Vec<(u32, u32, f64)>,
}

impl Matrix {
    pub fn new(diagonal: Vec<f64>) -> Self {
        Self { diagonal, entries: Vec::new() }
    }

    /// Adds the energy `stiffness * (sum of coefficient * unknown)^2` over distinct or repeated unknowns.
    pub fn add_spring(&mut self, terms: &[(u32, f32)], stiffness: f32) {
        for (index, &(a, first)) in terms.iter().enumerate().filter(|(_, term)| term.1 != 0.0) {
            let scaled = f64::from(stiffness) * f64::from(first);
            self.diagonal[a as usize] += scaled * f64::from(first);
            for &(b, second) in terms[..index].iter().filter(|term| term.1 != 0.0) {
                if a == b {
                    self.diagonal[a as usize] += 2.0 * scaled * f64::from(second);
                } else {
                    self.entries.push((a.max(b), a.min(b), scaled * f64::from(second)));
                }
            }
        }
    }

    /// Compressed columns, with unknown `i` moved to `place(i)`.
    fn compressed(&self, place: impl Fn(u32) -> u32) -> (Vec<u32>, Vec<u32>, Vec<f64>) {
        let diagonal = self.diagonal.iter().zip(0..).map(|(&value, index)| (index, index, value));
        let entries = || {
            (self.entries.iter().copied().chain(diagonal.clone()))
                .map(|(a, b, value)| (place(a).max(place(b)) as usize, place(a).min(place(b)), value))
        };
        let mut ends = vec![0; self.diagonal.len() + 1];
        entries().for_each(|(column, ..)| ends[column + 1] += 1);
        (1..ends.len()).for_each(|column| ends[column] += ends[column - 1]);
        let mut sorted = vec![(0, 0.0); self.entries.len() + self.diagonal.len()];
        for (column, row, value) in entries() {
            sorted[ends[column]] = (row, value);
            ends[column] += 1;
        }
        let (mut starts, mut rows, mut values, mut start) = (vec![0], Vec::new(), Vec::new(), 0);
        for &end in &ends[..self.diagonal.len()] {
            sorted[start..end].sort_by_key(|entry| entry.0);
            for repeats in sorted[start..end].chunk_by(|a, b| a.0 == b.0) {
                rows.push(repeats[0].0);
                values.push(repeats.iter().map(|entry| entry.1).sum());
            }
            starts.push(rows.len() as u32);
            start = end;
        }
        (starts, rows, values)
    }
}

/// `L D Lᵀ` of a matrix whose unknowns are reordered to keep `L` sparse.
pub struct Factors {
    /// Where each unknown is in the blocks that [`Factors::solve`] takes.
    pub places: Vec<u32>,
    starts: Vec<u32>,
    /// Row and value. Single precision is enough once the factors are found, and twice as fast.
    entries: Vec<(u32, f32)>,
    inverse_diagonal: Vec<f64>,
}

impl Factors {
    pub fn new(matrix: &Matrix, progress: &Progress) -> Result<Self> {
        progress.check()?;
        let unsolvable = || Error::InvalidInput("the mesh is too tangled to solve for its weights".into());
        let count = matrix.diagonal.len();
        let (starts, rows, _) = matrix.compressed(|unknown| unknown);
        let (_, places, _) =
            amd::order(count as u32, &starts, &rows, &amd::Control::default()).map_err(|_| unsolvable())?;
        progress.check()?;
        let (starts, rows, values) = matrix.compressed(|unknown| places[unknown as usize]);

        let (mut work, mut lengths, mut tree) = (vec![0; 3 * count], vec![0; count], vec![None; count]);
        let size =
            ldl::etree(count as u32, &starts, &rows, &mut work, &mut lengths, &mut tree).map_err(|_| unsolvable())?;
        let (mut l_starts, mut l_rows, mut l_values) =
            (vec![0; count + 1], vec![0; size as usize], vec![0.0; size as usize]);
        let mut inverse_diagonal = vec![0.0; count];
        progress.check()?;
        ldl::factor(
            count as u32,
            &starts,
            &rows,
            &values,
            &mut l_starts,
            &mut l_rows,
            &mut l_values,
            &mut vec![0.0; count],
            &mut inverse_diagonal,
            &lengths,
            &tree,
            &mut vec![ldl::Marker::Unused; count],
            &mut work,
            &mut vec![0.0; count],
        )
        .map_err(|_| unsolvable())?;
        // Tiny entries change nothing, and their products would be subnormal, which is slow.
        let single = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value as f32 };
        let entries = l_rows.into_iter().zip(l_values.into_iter().map(single)).collect();
        Ok(Self { places, starts: l_starts, entries, inverse_diagonal })
    }

    /// Replaces right-hand sides with their solutions.
    pub fn solve(&self, blocks: &mut [Block]) {
        let column = |index: usize| &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize];
        let flush =
            |block: Block| block.map(|part| Vec4::select(part.abs().cmplt(Vec4::splat(1e-20)), Vec4::ZERO, part));
        for index in 0..blocks.len() {
            let known = flush(blocks[index]);
            if known != Block::default() {
                for &(row, value) in column(index) {
                    blocks[row as usize].iter_mut().zip(known).for_each(|(part, known)| *part -= known * value);
                }
            }
        }
        for index in (0..blocks.len()).rev() {
            let mut sum = blocks[index].map(|part| part * self.inverse_diagonal[index] as f32);
            for &(row, value) in column(index) {
                sum.iter_mut().zip(blocks[row as usize]).for_each(|(part, known)| *part -= known * value);
            }
            blocks[index] = flush(sum);
        }
    }
}
