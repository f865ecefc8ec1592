//! One part of a glTF can refer to another any number of times, so a small file can describe any amount of data.
//! These checks count it before it is made.

use serde_json::Value;
use sinew_core::{Error, Result};

use super::{
    Gltf,
    json::{entries, items, text},
};
use crate::{
    error::{check_counts, check_size, invalid},
    limits::{MAX_DESCRIPTION_BYTES, MAX_JSON_VALUES},
};

/// An accessor with no view of its own may have this many rows for each byte of the file's data, and some more.
const BLANK_ROWS_PER_BYTE: u64 = 16;
const FREE_BLANK_ROWS: u64 = 1 << 16;

/// A parsed value takes some forty times the two bytes that can spell it.
pub(super) fn check_text(json: &[u8]) -> Result<()> {
    if json.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MAX_JSON_VALUES {
        return Err(Error::LimitExceeded(format!("its JSON has too many values; the limit is {MAX_JSON_VALUES}")));
    }
    Ok(())
}

/// Views may overlap, and so may accessors.
pub(super) fn check_data(gltf: &Gltf) -> Result<()> {
    let stored: u64 = gltf.views.iter().map(|view| view.len() as u64).sum();
    check_size("the data of its buffer views", stored)?;
    let mut described = 0;
    // One that is malformed fails when it is used, if it ever is.
    for (accessor, shape) in (0..gltf.list("accessors").len()).filter_map(|at| gltf.accessor(&at.into()).ok()) {
        if accessor.get("bufferView").is_some() {
            described += (shape.count * shape.row_bytes()) as u64;
        } else if shape.count as u64 > FREE_BLANK_ROWS + BLANK_ROWS_PER_BYTE * stored {
            check_counts(shape.count, 0)?;
            return Err(invalid(format!("an accessor has {} rows, and the file has no data for them", shape.count)));
        }
    }
    check_size("the data of its accessors", described)
}

/// Roughly a value's length as text.
pub(super) fn length(value: &Value) -> usize {
    let fields: usize = entries(value).map(|(key, field)| key.len() + length(field)).sum();
    2 + text(value).len() + fields + items(value).iter().map(length).sum::<usize>()
}

pub(super) fn check_descriptions(bytes: usize) -> Result<()> {
    if bytes > MAX_DESCRIPTION_BYTES {
        let limit = MAX_DESCRIPTION_BYTES;
        return Err(Error::LimitExceeded(format!("its meshes' JSON, once for each instance, is over {limit} bytes")));
    }
    Ok(())
}
