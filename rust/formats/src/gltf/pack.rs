//! From a document to GLB bytes.

use serde_json::{Value, json};
use sinew_core::{Error, Result};

use super::{
    Gltf,
    json::{items_mut, object},
};

impl Gltf {
    pub fn pack(&self) -> Result<Vec<u8>> {
        let mut root = self.json.clone();
        let mut length = 0;
        for (view, bytes) in items_mut(&mut root, "bufferViews").iter_mut().zip(&self.views) {
            view["buffer"] = 0.into();
            view["byteOffset"] = length.into();
            view["byteLength"] = bytes.len().into();
            length += bytes.len().next_multiple_of(4);
        }
        root["buffers"] = json!([{"byteLength": length}]);
        object(&mut root).retain(|key, value| key == "extras" || *value != Value::Array(Vec::new()));
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let total = 28 + text.len() + length;
        if u32::try_from(total).is_err() {
            return Err(Error::LimitExceeded(format!("the output would take {total} bytes; a GLB holds 4 GiB")));
        }
        let word = |number: usize| (number as u32).to_le_bytes();
        let mut file = Vec::with_capacity(total);
        for piece in [b"glTF", &word(2), &word(total), &word(text.len()), b"JSON", &text[..], &word(length), b"BIN\0"] {
            file.extend_from_slice(piece);
        }
        for bytes in &self.views {
            file.extend_from_slice(bytes);
            file.resize(file.len().next_multiple_of(4), 0);
        }
        Ok(file)
    }
}
