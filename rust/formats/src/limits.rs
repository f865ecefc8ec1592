//! Input past these limits is refused before it is loaded. [`sinew_core::Mesh`] limits vertices and triangles.

/// The most bytes in one file, and in all that is unpacked or decoded from it.
pub const MAX_BYTES: usize = 2 << 30;
/// The most nodes in a scene.
pub const MAX_NODES: usize = 200_000;
/// The most entries in a ZIP archive.
pub const MAX_ARCHIVE_ENTRIES: usize = 20_000;
