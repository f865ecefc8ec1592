//! Reads and writes files that the tests make, through the crate's public functions.

mod bad_input;
mod bvh;
mod capture;
mod clips;
mod fbx;
mod fbx_out;
mod fixtures;
mod fuzzed;
mod limits;
mod morphs;
mod obj_stl_zip;
mod patching;
mod rigs;
mod specification;
mod wild;
