//! Geometry on dirty meshes. Nothing here trusts winding, closedness or shared vertices.

mod bvh;
mod bvh_build;
mod sets;
mod surface;

pub use bvh::{Bvh, Closest, Hit};
pub use sets::DisjointSets;
pub use surface::{Shell, Surface};
