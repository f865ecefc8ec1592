//! Reads a character from any supported file, and writes it back as one GLB with a rig.
//!
//! Every source becomes a glTF document. Writing patches that document's JSON, so that data which
//! Sinew does not understand survives.

mod animation;
mod archive;
mod build;
mod bvh;
mod capture;
mod derive;
mod document;
mod error;
mod export;
mod files;
mod gltf;
pub mod limits;
mod morphs;
mod names;
mod output;
mod paint;
mod patch;
mod read;
mod scene;
mod stl;

pub use animation::Sampling;
pub use build::write_glb;
pub use capture::Capture;
pub use document::{AxisHints, Document, Format, SourceRig, SourceSpring};
#[doc(hidden)]
pub use export::{Avatar, AvatarCollider, AvatarSpring, Stance, VrmOptions, is_unfinished_vrm};
pub use export::{Exported, Toon, VrmContents, VrmMeta, VrmVersion};
#[doc(hidden)]
pub use output::{write_atomically, write_together};
pub use paint::Paint;
pub use read::{Reader, read, read_bytes, read_clips, read_skeleton};
