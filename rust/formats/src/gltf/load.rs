//! From GLB or glTF bytes to a self-contained document.

use std::borrow::Cow;

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde_json::Value;
use sinew_core::{Error, Progress, Result};

use super::{
    Bytes, Gltf, compressed, extensions, images, instancing,
    json::{self, index, items},
    repair::repair,
    sizes,
};
use crate::{error::invalid, files::Neighbours};

/// Everything that is patched by key, and so has to be a list of objects.
const OBJECT_LISTS: [&str; 15] = [
    "accessors",
    "animations",
    "animations/*/channels",
    "animations/*/samplers",
    "buffers",
    "bufferViews",
    "images",
    "materials",
    "meshes",
    "meshes/*/primitives",
    "meshes/*/primitives/*/targets",
    "nodes",
    "scenes",
    "skins",
    "textures",
];

pub(crate) fn load(
    bytes: Vec<u8>,
    neighbours: &mut Neighbours,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Gltf> {
    let bytes = Bytes::from(bytes);
    let (source, binary) = if bytes.starts_with(b"glTF") { split_chunks(&bytes, warnings)? } else { (bytes, None) };
    sizes::check_text(&source)?;
    let source = String::from_utf8_lossy(&source);
    let mut json: Value = serde_json::from_str(source.trim_start_matches('\u{feff}').trim_end_matches('\0')).map_err(
        |cause| match cause.is_eof() {
            true => invalid("the file is truncated: its JSON ends early"),
            false => invalid(format!("not a glTF file: no GLB header, or bad JSON ({cause})")),
        },
    )?;
    check_shape(&mut json)?;
    extensions::review(&mut json, warnings)?;
    extensions::resolve_pointers(&mut json);
    let needed = extensions::unknown_and_required(&json);
    unpack(json, binary, neighbours, warnings, progress).map_err(|error| match (error, needed.first()) {
        // What looks damaged is then more likely written in a way that Sinew does not know.
        (Error::InvalidInput(cause), Some(name)) => {
            Error::Unsupported(format!("{} ({cause})", extensions::refusal(name)))
        }
        (error, _) => error,
    })
}

fn unpack(
    mut json: Value,
    binary: Option<Bytes>,
    neighbours: &mut Neighbours,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Gltf> {
    let buffers = json::take_list(&mut json, "buffers");
    let buffers: Vec<_> = (buffers.iter().enumerate())
        .map(|(number, buffer)| load_buffer(number, buffer, binary.as_ref(), neighbours))
        .collect::<Result<_>>()?;
    let (views, mut decoded) = (json::items_mut(&mut json, "bufferViews").iter_mut(), 0);
    let view = |view| progress.check().and_then(|()| compressed::view_bytes(view, &buffers, &mut decoded));
    let views = views.map(view).collect::<Result<_>>()?;
    let mut gltf = Gltf { json, views };
    compressed::decode_draco(&mut gltf, decoded, progress)?;
    sizes::check_data(&gltf)?;
    instancing::expand(&mut gltf, warnings)?;
    repair(&mut gltf, warnings, progress)?;
    images::embed(&mut gltf, neighbours, warnings)?;
    Ok(gltf)
}

/// A GLB's JSON and binary chunks.
fn split_chunks(file: &Bytes, warnings: &mut Vec<String>) -> Result<(Bytes, Option<Bytes>)> {
    let truncated = || invalid(format!("the file is truncated: it ends after {} bytes", file.len()));
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Ok::<_, Error>(u32::from_le_bytes(*bytes) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Error::Unsupported(format!("GLB version {version} is not supported; export glTF 2.0")));
    }
    let (mut source, mut binary, mut other, mut at) = (None, None, None, 12);
    while at + 8 <= length {
        let chunk = file.slice(at + 8, word(at)?).ok_or_else(truncated)?;
        let next = at + 8 + chunk.len();
        match &file[at + 4..at + 8] {
            b"JSON" => source = source.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            kind => other = other.or(Some(kind.escape_ascii())),
        }
        at = next;
    }
    warnings.extend(other.map(|kind| format!("the GLB's chunk \"{kind}\" is left out")));
    Ok((source.ok_or_else(|| invalid("the GLB has no JSON chunk"))?, binary))
}

fn check_shape(json: &mut Value) -> Result<()> {
    match json["asset"]["version"].as_str() {
        None => return Err(invalid("not a glTF file: its JSON has no asset.version")),
        Some(version) if version.split('.').next() != Some("2") => {
            return Err(Error::Unsupported(format!("glTF version {version:?} is not supported; export glTF 2.0")));
        }
        Some(_) => {}
    }
    if let Some(least) = json["asset"]["minVersion"].as_str().filter(|&least| least != "2.0") {
        return Err(Error::Unsupported(format!("it needs a reader of glTF {least:?}; export glTF 2.0")));
    }
    for path in OBJECT_LISTS {
        let mut sound = true;
        json::visit(json, path, &mut |list| sound &= list.is_array() && items(list).iter().all(Value::is_object));
        if !sound {
            return Err(invalid(format!("{path} is not a list of objects")));
        }
    }
    Ok(())
}

fn load_buffer(number: usize, buffer: &Value, binary: Option<&Bytes>, neighbours: &mut Neighbours) -> Result<Bytes> {
    if compressed::is_fallback(buffer) {
        return Ok(Vec::new().into());
    }
    let (name, bytes) = match buffer["uri"].as_str() {
        Some(uri) if uri.starts_with("data:") => (number.to_string(), Some(decode_data_uri(uri)?.into())),
        Some(uri) => (format!("{uri:?}"), neighbours.open(&unescape(uri))?.map(Bytes::from)),
        None => (number.to_string(), binary.filter(|_| number == 0).cloned()),
    };
    let bytes = bytes.ok_or_else(|| invalid(format!("buffer {name} is missing, or is outside the model's folder")))?;
    let length = index(&buffer["byteLength"]).unwrap_or(0);
    if bytes.len() < length {
        return Err(invalid(format!("buffer {name} is truncated: it has {} of {length} bytes", bytes.len())));
    }
    Ok(bytes)
}

pub(super) fn unescape(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

pub(super) fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let (_, payload) = uri.split_once(";base64,").ok_or_else(|| invalid("a data URI is not base64"))?;
    let padding = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&base64::alphabet::STANDARD, padding)
        .decode(Cow::from(percent_encoding::percent_decode_str(payload)))
        .map_err(|cause| invalid(format!("a data URI is damaged: {cause}")))
}

/// The bytes that a view describes.
pub(super) fn cut_view(view: &Value, buffers: &[Bytes]) -> Result<Bytes> {
    let buffer = json::reference(&view["buffer"], buffers.len(), "buffer")?;
    index(&view["byteLength"])
        .and_then(|length| buffers[buffer].slice(index(&view["byteOffset"]).unwrap_or(0), length))
        .ok_or_else(|| invalid(format!("a buffer view runs past the end of buffer {buffer}")))
}
