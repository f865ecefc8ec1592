//! What users need of skin weights, on shapes built in code.

mod characters;
mod dirty_meshes;
mod finishing;
mod machines;
mod regions;
mod shapes;
mod skeletons;
mod transfer;
