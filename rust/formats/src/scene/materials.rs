//! FBX and MTL materials as glTF's metallic-roughness model.

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sinew_core::Result;

use super::textures::Textures;
use crate::{build::matte, files::Neighbours, gltf::Gltf};

pub(super) struct Materials<'a, 'b> {
    textures: Textures<'a, 'b>,
    /// By the source's material and whether the mesh has UVs.
    converted: FxHashMap<(Option<u32>, bool), usize>,
}

fn unit(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) }
}

fn number(map: &ufbx::MaterialMap) -> Option<f64> {
    map.has_value.then(|| unit(map.value_vec4.x))
}

fn colour(map: &ufbx::MaterialMap) -> Option<DVec3> {
    map.has_value.then(|| DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).map(unit))
}

fn texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    // Layered and shader textures list the files under them.
    map.texture.as_ref().and_then(|texture| texture.file_textures.first()).map(|texture| &**texture)
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(neighbours: &'a mut Neighbours<'b>, warnings: &'a mut Vec<String>) -> Self {
        Self { textures: Textures::new(neighbours, warnings), converted: FxHashMap::default() }
    }

    /// The glTF material's index. glTF forbids textures on a mesh without UVs.
    pub fn get(&mut self, gltf: &mut Gltf, source: Option<&ufbx::Material>, has_uvs: bool) -> Result<usize> {
        let key = (
            source.map(|source| source.element.typed_id),
            has_uvs && source.is_some_and(|source| !source.textures.is_empty()),
        );
        if let Some(&known) = self.converted.get(&key) {
            return Ok(known);
        }
        let mut material = source.map_or_else(|| matte("Material"), factors);
        if let Some(source) = source.filter(|_| has_uvs) {
            self.add_textures(gltf, source, &mut material)?;
        }
        let index = gltf.push("materials", material);
        self.converted.insert(key, index);
        Ok(index)
    }

    /// In these formats a texture replaces its colour, where in glTF it multiplies it.
    fn add_textures(&mut self, gltf: &mut Gltf, source: &ufbx::Material, material: &mut Value) -> Result<()> {
        let maps = &source.pbr;
        let opacity = texture(&maps.opacity)
            .or(texture(&source.fbx.transparency_color))
            .or(texture(&source.fbx.transparency_factor));
        let base = texture(&maps.base_color);
        let masked = self.textures.with_opacity(gltf, base, opacity)?;
        if masked.is_some() {
            // Blending would sort a whole body badly for the sake of its lashes.
            material["alphaMode"] = "MASK".into();
            material["pbrMetallicRoughness"]["baseColorFactor"][3] = 1.0.into();
        }
        let surface = &mut material["pbrMetallicRoughness"];
        let plain = if masked.is_some() { None } else { self.textures.plain(gltf, base)? };
        if let Some(info) = masked.or(plain) {
            surface["baseColorTexture"] = info;
        }
        // The colour under a texture is never seen, so artists leave it black.
        if self.textures.is_found(base) || base.is_some() && colour(&maps.base_color) == Some(DVec3::ZERO) {
            (0..3).for_each(|channel| surface["baseColorFactor"][channel] = 1.0.into());
        }
        // A Phong material's shininess map is not a roughness map.
        let (roughness, metalness) =
            (texture(&maps.roughness).filter(|_| source.features.pbr.enabled), texture(&maps.metalness));
        if let Some(info) = self.textures.metallic_roughness(gltf, roughness, metalness)? {
            surface["metallicRoughnessTexture"] = info;
            for (factor, map) in [("roughnessFactor", roughness), ("metallicFactor", metalness)] {
                if self.textures.is_found(map) {
                    surface[factor] = 1.0.into();
                }
            }
        }
        for (slot, map) in [
            ("normalTexture", &maps.normal_map),
            ("occlusionTexture", &maps.ambient_occlusion),
            ("emissiveTexture", &maps.emission_color),
        ] {
            if let Some(info) = self.textures.plain(gltf, texture(map))? {
                material[slot] = info;
            }
        }
        if material.get("emissiveTexture").is_some() {
            material["emissiveFactor"] = json!([1.0, 1.0, 1.0]);
        }
        Ok(())
    }
}

fn factors(source: &ufbx::Material) -> Value {
    let maps = &source.pbr;
    let mut material = matte(&source.element.name);
    // Exporters disagree on what FBX's transparency means, but its older Opacity property is dependable.
    let legacy = || source.element.props.find_prop("Opacity").map(|property| unit(property.value_vec4.x));
    let opacity = number(&maps.opacity).or_else(legacy).unwrap_or(1.0);
    let surface = &mut material["pbrMetallicRoughness"];
    surface["baseColorFactor"] = json!(colour(&maps.base_color).unwrap_or(DVec3::ONE).extend(opacity).to_array());
    for (factor, map) in [("roughnessFactor", &maps.roughness), ("metallicFactor", &maps.metalness)] {
        number(map).into_iter().for_each(|number| surface[factor] = number.into());
    }
    if opacity < 1.0 {
        material["alphaMode"] = "BLEND".into();
    }
    let glow = colour(&maps.emission_color).unwrap_or_default() * number(&maps.emission_factor).unwrap_or(1.0);
    if glow != DVec3::ZERO {
        material["emissiveFactor"] = json!(glow.to_array());
    }
    material
}
