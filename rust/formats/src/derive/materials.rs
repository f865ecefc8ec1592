//! The materials that a copy adds.

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use serde_json::{Value, json};
use sinew_core::{Error, Result};
use sinew_derived::{Derived, Texture};

use crate::gltf::{
    Gltf,
    json::{self, index},
};

const UNLIT: &str = "KHR_materials_unlit";
const CLAMP_TO_EDGE: u32 = 33071;

/// Returns each one's index. `primitive_of` gives the source's primitive for a part, whose lighting they follow.
pub(super) fn add<'a>(
    gltf: &mut Gltf,
    copy: &Derived,
    primitive_of: impl Fn(usize) -> &'a Value,
) -> Result<Vec<usize>> {
    let mut added = Vec::new();
    for (number, own) in copy.materials.iter().enumerate() {
        let factors = json!({
            "baseColorFactor": own.colour.clamp(glam::Vec3::ZERO, glam::Vec3::ONE).extend(1.0).to_array(),
            "metallicFactor": 0.0,
            "roughnessFactor": own.roughness,
        });
        let mut material = json!({"name": own.name, "pbrMetallicRoughness": factors});
        if let Some(texture) = &own.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] =
                json!({"index": add_texture(gltf, &own.name, texture)?});
        }
        let host = copy.homes.iter().find(|home| home.material == Some(number));
        let host = host.and_then(|home| index(&primitive_of(home.part)["material"]));
        if host.is_some_and(|host| gltf.json["materials"][host]["extensions"].get(UNLIT).is_some()) {
            material["extensions"] = json!({UNLIT: {}});
        }
        added.push(gltf.push("materials", material));
        // VRM 0.x has a second entry for each material.
        if let Some(vrm) = gltf.json.pointer_mut("/extensions/VRM").filter(|vrm| vrm["materialProperties"].is_array()) {
            let mut entry = json!({"name": own.name, "shader": "VRM_USE_GLTFSHADER", "renderQueue": 2000});
            for key in ["floatProperties", "vectorProperties", "textureProperties", "keywordMap", "tagMap"] {
                entry[key] = json!({});
            }
            json::append(vrm, "materialProperties", entry);
        }
    }
    Ok(added)
}

fn add_texture(gltf: &mut Gltf, name: &str, texture: &Texture) -> Result<usize> {
    let (mut png, [width, height]) = (Vec::new(), [texture.width, texture.height()].map(|side| side as u32));
    PngEncoder::new(&mut png)
        .write_image(texture.pixels.as_flattened(), width, height, ExtendedColorType::Rgb8)
        .map_err(|cause| Error::InvalidArgument(format!("the texture of {name:?} cannot be written: {cause}")))?;
    let view = gltf.push_view(png, json!({}));
    let image = gltf.push("images", json!({"name": name, "bufferView": view, "mimeType": "image/png"}));
    let sampler = gltf.push_once("samplers", json!({"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}));
    Ok(gltf.push("textures", json!({"source": image, "sampler": sampler})))
}
