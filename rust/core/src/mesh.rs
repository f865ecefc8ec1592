use std::ops::Range;

use glam::Vec3;

use crate::{Error, Result};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box of no points.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around some points.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    /// This box, grown to hold a point.
    #[must_use]
    #[inline]
    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// The three side lengths.
    pub fn extent(self) -> Vec3 {
        self.max - self.min
    }

    /// The longest side, which is Sinew's unit for tolerances.
    pub fn size(self) -> f32 {
        self.extent().max_element()
    }

    /// The middle.
    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }
}

/// One primitive or submesh of the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Part {
    /// The name of the mesh or node that it came from. Names are hints at most.
    pub name: String,
    /// The name of its material.
    pub material: String,
    /// Its rows in [`Mesh::positions`].
    pub vertices: Range<usize>,
    /// Its rows in [`Mesh::triangles`].
    pub triangles: Range<usize>,
}

/// Every triangle of a character at rest, in the source's vertex order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// World-space positions.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`. The winding is not trusted.
    pub triangles: Vec<[u32; 3]>,
    /// The source's division into primitives.
    pub parts: Vec<Part>,
}

impl Mesh {
    /// The most vertices that Sinew takes.
    pub const MAX_VERTICES: usize = 30_000_000;
    /// The most triangles that Sinew takes.
    pub const MAX_TRIANGLES: usize = 20_000_000;

    /// A mesh of one unnamed part.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let whole = Part { vertices: 0..positions.len(), triangles: 0..triangles.len(), ..Part::default() };
        Self { positions, triangles, parts: vec![whole] }
    }

    /// The box around all vertices.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.positions.iter().copied())
    }

    /// Checks what every algorithm relies on: some triangles, finite positions and indices in range.
    pub fn validate(&self) -> Result<()> {
        let (vertices, triangles) = (self.positions.len(), self.triangles.len());
        if vertices > Self::MAX_VERTICES || triangles > Self::MAX_TRIANGLES {
            return Err(Error::LimitExceeded(format!(
                "the mesh has {vertices} vertices and {triangles} triangles; the limits are {} and {}",
                Self::MAX_VERTICES,
                Self::MAX_TRIANGLES
            )));
        }
        if triangles == 0 {
            return Err(Error::InvalidInput("the mesh has no triangles".into()));
        }
        if let Some(vertex) = self.positions.iter().position(|p| !p.is_finite()) {
            return Err(Error::InvalidInput(format!("vertex {vertex} is not finite")));
        }
        for (row, triangle) in self.triangles.iter().enumerate() {
            if let Some(index) = triangle.iter().find(|&&index| index as usize >= vertices) {
                return Err(Error::InvalidInput(format!(
                    "triangle {row} uses vertex {index}, but there are only {vertices} vertices"
                )));
            }
        }
        Ok(())
    }
}
