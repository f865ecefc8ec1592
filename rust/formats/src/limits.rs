//! Input past these limits is refused before it is loaded. [`sinew_core::Mesh`] limits vertices and triangles.

/// The most bytes in one file, and in all that is unpacked, decoded or read beside it.
pub const MAX_BYTES: usize = 2 << 30;
/// The most nodes in a scene.
pub const MAX_NODES: usize = 200_000;
/// The most values in a glTF file's JSON.
pub const MAX_JSON_VALUES: usize = 10_000_000;
/// The most bytes of JSON that describe a glTF file's meshes, with each counted once for every node that shows it.
pub const MAX_DESCRIPTION_BYTES: usize = 64 << 20;
/// The most scenes in a glTF file.
pub const MAX_SCENES: usize = 256;
/// The most entries in a ZIP archive.
pub const MAX_ARCHIVE_ENTRIES: usize = 20_000;
/// The most that a large entry of a ZIP archive may grow by. Meshes as text reach about 20.
pub const MAX_COMPRESSION_RATIO: u64 = 200;
/// The longest side of a texture that has to be converted, in pixels. PNG and JPEG are passed through at any size.
pub const MAX_TEXTURE_SIDE: u32 = 16_384;
