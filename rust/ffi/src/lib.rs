//! The C API. `include/sinew.h` is generated from this crate, and its comments are the ones here.

// The header's preamble states once what every function asks of its pointers: null, or valid for what is described.
#![allow(clippy::missing_safety_doc)]
// Without `bake` nothing reads the input structs or makes a result.
#![cfg_attr(not(feature = "bake"), allow(dead_code))]

pub mod bones;
pub mod characters;
pub mod collision;
pub mod context;
pub mod export;
pub mod face;
pub mod folder;
pub mod humanoid;
pub mod instances;
pub mod jobs;
pub mod motion;
pub mod options;
pub mod remesh;
pub mod results;
pub mod shapes;
pub mod springs;
pub mod start;
pub mod status;
pub mod types;

#[cfg(feature = "bake")]
mod bake;
#[cfg(not(feature = "bake"))]
#[path = "unbaked.rs"]
mod bake;
mod handles;
mod memory;
mod slots;
mod space;
