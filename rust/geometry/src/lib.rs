//! Geometry on dirty meshes. Nothing here trusts winding, closedness or shared vertices.

mod sets;
mod surface;

pub use sets::DisjointSets;
pub use surface::{Shell, Surface};
