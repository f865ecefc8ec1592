//! Geometry on dirty meshes. Nothing here trusts winding, closedness or shared vertices.

mod bvh;
mod bvh_build;
mod crossings;
mod grid;
mod points;
mod sets;
mod surface;
mod symmetry;
mod volume;

pub use bvh::{Bvh, Closest, Hit, closest_on_triangle};
pub use grid::Grid;
pub use points::{centroid, distance_to_segment, quantile, segment_share};
pub use sets::DisjointSets;
pub use surface::{Shell, Surface};
pub use symmetry::{Mirror, MirrorSearch, sample_surface, try_sample_surface};
pub use volume::{Fill, Volume};
