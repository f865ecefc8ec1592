//! A glTF document held as plain JSON, with the bytes of each buffer view beside it.

mod accessor;
mod bind_pose;
mod compressed;
mod extensions;
mod images;
mod instancing;
pub(crate) mod json;
mod layout;
mod load;
mod pack;
mod repair;
mod sizes;
mod source_rig;
mod tree;
pub(crate) mod vrm;

use std::{fmt, ops::Range, sync::Arc};

pub(crate) use accessor::{Component, Usage};
pub(crate) use extensions::is_understood;
pub(crate) use images::media_type;
pub(crate) use layout::{Block, Layout, Placement, primitives};
pub(crate) use load::load;
use serde_json::{Value, json};
pub(crate) use source_rig::skeleton;
pub(crate) use tree::{Tree, check_node_count, decompose, set_transform, transform};

/// A cheaply cloned slice of a buffer.
#[derive(Clone)]
pub(crate) struct Bytes {
    buffer: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    pub fn slice(&self, start: usize, length: usize) -> Option<Self> {
        let end = start.checked_add(length).filter(|&end| end <= self.len())?;
        Some(Self { buffer: self.buffer.clone(), range: self.range.start + start..self.range.start + end })
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), buffer: Arc::new(bytes) }
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}

/// A self-contained document. Buffers and the views' places in them exist only once it is packed.
#[derive(Clone, Debug)]
pub(crate) struct Gltf {
    pub json: Value,
    /// One for each of `bufferViews`.
    pub views: Vec<Bytes>,
}

impl Gltf {
    pub fn new() -> Self {
        let generator = concat!("Sinew ", env!("CARGO_PKG_VERSION"));
        Self { json: json!({"asset": {"version": "2.0", "generator": generator}}), views: Vec::new() }
    }

    /// One of the top-level arrays.
    pub fn list(&self, key: &str) -> &[Value] {
        json::items(&self.json[key])
    }

    /// Appends to a top-level array and returns the index.
    pub fn push(&mut self, key: &str, item: Value) -> usize {
        json::append(&mut self.json, key, item)
    }

    /// Like [`Self::push`], unless an equal item is there already.
    pub fn push_once(&mut self, key: &str, item: Value) -> usize {
        self.list(key).iter().position(|known| *known == item).unwrap_or_else(|| self.push(key, item))
    }

    pub fn push_view(&mut self, bytes: Vec<u8>, description: Value) -> usize {
        self.views.push(bytes.into());
        self.push("bufferViews", description)
    }

    /// Takes extensions off the lists of those used and required.
    pub fn undeclare(&mut self, gone: impl Fn(&str) -> bool) {
        json::undeclare(&mut self.json, gone);
    }
}
