use std::{iter::Sum, ops::Mul};

use glam::Vec3;
use sinew_core::Skin;

/// A point of a source mesh, as shares of up to three of its vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    /// The vertices.
    pub vertices: [u32; 3],
    /// Their shares, which sum to one. They are all zero for something new, which only rides on the first vertex.
    pub shares: Vec3,
}

impl Origin {
    /// One vertex.
    pub fn vertex(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], shares: Vec3::X }
    }

    /// Something new, which has a vertex's weights and nothing else of it.
    pub fn riding(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], shares: Vec3::ZERO }
    }

    /// Whether it is [`Self::riding`].
    pub fn is_new(&self) -> bool {
        self.shares == Vec3::ZERO
    }

    /// The vertex with the greatest share.
    pub fn nearest(&self) -> u32 {
        self.vertices[self.shares.max_position()]
    }

    /// Its value, given one for each of the source's vertices.
    pub fn blend<T: Copy + Mul<f32, Output = T> + Sum>(&self, values: &[T]) -> T {
        self.vertices.iter().zip(self.shares.to_array()).map(|(&vertex, share)| values[vertex as usize] * share).sum()
    }

    /// Its joints with their weights. A joint may come more than once.
    pub fn weights<'a>(&self, skin: &'a Skin) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let shares = if self.is_new() { Vec3::X } else { self.shares };
        (self.vertices.into_iter().zip(shares.to_array()))
            .flat_map(|(vertex, share)| skin.of(vertex as usize).map(move |(joint, weight)| (joint, weight * share)))
    }
}
