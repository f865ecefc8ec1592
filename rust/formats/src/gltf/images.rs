//! Brings a document's images inside it.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use sinew_core::Result;

use super::{
    Gltf,
    json::{self, index, text},
    load::{decode_data_uri, unescape},
};
use crate::files::Neighbours;

/// One white pixel. It stands in for a missing image, so that no index changes.
const BLANK_PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDAT\x78\x9c\x63\xf8\x0f\0\x01\x01\x01\0\xb1\x38\xf6\x14\0\0\0\0IEND\xae\x42\x60\x82";

pub(crate) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', ..] => Some("image/ktx2"),
        [b'D', b'D', b'S', b' ', ..] => Some("image/vnd-ms.dds"),
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => Some("image/avif"),
        _ => None,
    }
}

pub(super) fn embed(gltf: &mut Gltf, neighbours: &mut Neighbours, warnings: &mut Vec<String>) -> Result<()> {
    let mut missing = FxHashSet::default();
    for image in 0..gltf.list("images").len() {
        let own = &mut gltf.json["images"][image];
        let Some(uri) = json::remove(own, "uri") else {
            // Exporters label a JPEG as a PNG, or leave the label out.
            let kind = index(&own["bufferView"]).and_then(|view| media_type(gltf.views.get(view)?));
            kind.into_iter().for_each(|kind| own["mimeType"] = kind.into());
            continue;
        };
        let (name, bytes) = match text(&uri) {
            uri if uri.starts_with("data:") => (image.to_string(), decode_data_uri(uri).ok()),
            uri => (format!("{uri:?}"), neighbours.search(&unescape(uri))?),
        };
        let (kind, bytes) = bytes.and_then(|bytes| Some((media_type(&bytes)?, bytes))).unwrap_or_else(|| {
            warnings.push(format!("texture {name} is missing or unreadable, and is left out"));
            missing.insert(image);
            ("image/png", BLANK_PNG.to_vec())
        });
        let view = gltf.push_view(bytes, json!({}));
        gltf.json["images"][image]["bufferView"] = view.into();
        gltf.json["images"][image]["mimeType"] = kind.into();
    }
    let is_blank = |texture: &Value| index(&texture["source"]).is_some_and(|image| missing.contains(&image));
    for texture in json::items_mut(&mut gltf.json, "textures") {
        // An extension such as WebP's allows no PNG, so the texture falls back on its plain image.
        let gone = json::entries(&texture["extensions"]).filter(|(_, own)| is_blank(own));
        for name in gone.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            let mut extension = json::take_extension(texture, &name).unwrap_or_default();
            json::object(texture).entry("source").or_insert(extension["source"].take());
        }
    }
    let blank: Vec<bool> = gltf.list("textures").iter().map(is_blank).collect();
    json::items_mut(&mut gltf.json, "materials").iter_mut().for_each(|material| unlink(material, &blank));
    Ok(())
}

/// Removes a material's uses of blank textures: white is wrong for a normal map or for emission.
fn unlink(material: &mut Value, blank: &[bool]) {
    if let Value::Object(fields) = material {
        let is_blank = |field: &Value| index(&field["index"]).is_some_and(|texture| blank.get(texture) == Some(&true));
        let glowed = fields.get("emissiveTexture").is_some_and(is_blank);
        fields.retain(|key, field| !(key.ends_with("Texture") && is_blank(field) || glowed && key == "emissiveFactor"));
        fields.values_mut().for_each(|field| unlink(field, blank));
    }
}
