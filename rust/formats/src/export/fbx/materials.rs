//! glTF materials as Phong ones, with roughness and metalness in the slots where Blender looks for them.

use std::{collections::BTreeSet, io::Cursor};

use glam::{DVec3, DVec4};
use image::{DynamicImage, GrayImage, ImageFormat, ImageReader, Luma};
use rustc_hash::FxHashMap;
use serde_json::Value;
use sinew_core::{Progress, Result};

use super::file::{Id, Scene, choice, leaf, number, properties, string, triple};
use crate::{
    gltf::{
        Gltf,
        json::{self, index, text},
        media_type,
    },
    limits::MAX_TEXTURE_SIDE,
    names::Names,
};

const CLAMP_TO_EDGE: usize = 33071;

pub(super) fn uv_set_name(set: usize) -> String {
    if set == 0 { "UVMap".into() } else { format!("UVMap{set}") }
}

/// The surface's settings, and its keys for a colour and a texture. Older files have them in an extension.
fn surface(material: &Value) -> (&Value, [&'static str; 2]) {
    match material["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
        Some(older) => (older, ["diffuseFactor", "diffuseTexture"]),
        None => (&material["pbrMetallicRoughness"], ["baseColorFactor", "baseColorTexture"]),
    }
}

pub(super) fn base_texture(material: &Value) -> &Value {
    let (surface, [_, key]) = surface(material);
    &surface[key]
}

/// What is made of a glTF image. In FBX a texture replaces its factor, so the factor goes into the pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Recipe {
    /// Its colours times a linear colour.
    Tinted(DVec4),
    /// One channel times a number, in grey.
    Channel(usize, f64),
}

const AS_IT_IS: Recipe = Recipe::Tinted(DVec4::ONE);

/// An image file's object and its name.
type Embedded = (Id, String);

pub(super) struct Materials<'a> {
    gltf: &'a Gltf,
    warnings: &'a mut Vec<String>,
    converted: FxHashMap<Option<usize>, Id>,
    /// By their image and recipe.
    files: Vec<((usize, Recipe), Option<Embedded>)>,
    names: Names,
    file_names: Names,
    left_out: BTreeSet<&'static str>,
}

impl<'a> Materials<'a> {
    pub fn new(gltf: &'a Gltf, warnings: &'a mut Vec<String>) -> Self {
        let (converted, files, names, file_names, left_out) = Default::default();
        Self { gltf, warnings, converted, files, names, file_names, left_out }
    }

    pub fn finish(self) {
        self.warnings.extend(self.left_out.into_iter().map(|what| format!("{what} are left out of the FBX")));
    }

    /// The object for a glTF material, or for none.
    pub fn get(&mut self, scene: &mut Scene, source: Option<usize>, progress: &Progress) -> Result<Id> {
        if let Some(&known) = self.converted.get(&source) {
            return Ok(known);
        }
        let material = source.map_or(&Value::Null, |source| &self.gltf.json["materials"][source]);
        let (surface, [colour, _]) = surface(material);
        let is_opaque = ["", "OPAQUE"].contains(&text(&material["alphaMode"]));
        let mut colour = json::numbers(&surface[colour]).map_or(DVec4::ONE, DVec4::from);
        colour.w = if is_opaque { 1.0 } else { colour.w };
        // glTF's default is a metal, which a material that is unlit or has no such settings was never meant to be.
        let is_metallic = material["extensions"].get("KHR_materials_unlit").is_none()
            && material.get("pbrMetallicRoughness").is_some_and(|own| std::ptr::eq(own, surface));
        let metalness = surface["metallicFactor"].as_f64().unwrap_or(1.0) * f64::from(u8::from(is_metallic));
        let roughness = surface["roughnessFactor"].as_f64().unwrap_or(1.0);
        let glow = json::vector(&material["emissiveFactor"]).unwrap_or_default();
        let (base, packed) = (base_texture(material), &surface["metallicRoughnessTexture"]);
        let shininess = (10.0 * (1.0 - roughness)).powi(2);
        let own = vec![
            triple("DiffuseColor", "Color", colour.truncate()),
            number("DiffuseFactor", 1.0),
            triple("AmbientColor", "Color", DVec3::ZERO),
            triple("EmissiveColor", "Color", glow),
            number("EmissiveFactor", 1.0),
            triple("SpecularColor", "Color", DVec3::splat(0.2)),
            number("SpecularFactor", 0.25),
            number("Shininess", shininess),
            number("ShininessExponent", shininess),
            // A reader that takes no map from here would otherwise show every textured material as a metal.
            number("ReflectionFactor", if packed.is_object() { 0.0 } else { metalness }),
            triple("TransparentColor", "Color", DVec3::splat(1.0 - colour.w)),
            number("TransparencyFactor", 1.0 - colour.w),
            number("Opacity", colour.w),
        ];
        let own = vec![leaf!("Version", 102), leaf!("ShadingModel", "phong"), leaf!("MultiLayer", 0), properties(own)];
        let name = self.names.claim_all([text(&material["name"])].into_iter(), "Material").concat();
        let id = scene.add(["Material", "Material", ""], &name, own);

        let base_slots = &["DiffuseColor", "TransparencyFactor"][..if is_opaque { 1 } else { 2 }];
        for (slots, reference, recipe) in [
            (base_slots, base, Recipe::Tinted(colour)),
            (&["NormalMap"], &material["normalTexture"], AS_IT_IS),
            (&["EmissiveColor"], &material["emissiveTexture"], Recipe::Tinted(glow.extend(1.0))),
            (&["ShininessExponent"], packed, Recipe::Channel(1, roughness)),
            (&["ReflectionFactor"], packed, Recipe::Channel(2, metalness)),
        ] {
            progress.check()?;
            if let Some(texture) = self.texture(scene, reference, recipe) {
                slots.iter().for_each(|slot| scene.connect_to_property(texture, id, slot));
            }
        }
        self.left_out.extend(material.get("occlusionTexture").map(|_| "occlusion maps"));
        self.converted.insert(source, id);
        Ok(id)
    }

    fn texture(&mut self, scene: &mut Scene, reference: &Value, recipe: Recipe) -> Option<Id> {
        let texture = &self.gltf.json["textures"][index(&reference["index"])?];
        let Some((video, file)) = index(&texture["source"]).and_then(|image| self.file(scene, image, recipe)) else {
            self.left_out.insert("textures that are not a sound PNG or JPEG");
            return None;
        };
        let sampler = index(&texture["sampler"]).map_or(&Value::Null, |sampler| &self.gltf.json["samplers"][sampler]);
        let wrap = |name: &str, key: &str| choice(name, i32::from(index(&sampler[key]) == Some(CLAMP_TO_EDGE)));
        let settings = vec![
            string("UVSet", &uv_set_name(index(&reference["texCoord"]).unwrap_or(0))),
            wrap("WrapModeU", "wrapS"),
            wrap("WrapModeV", "wrapT"),
            leaf!("P", "UseMaterial", "bool", "", "", 1),
        ];
        let own = vec![
            leaf!("Type", "TextureVideoClip"),
            leaf!("Version", 202),
            leaf!("TextureName", format!("{file}\0\x01Texture")),
            properties(settings),
            leaf!("Media", format!("{file}\0\x01Video")),
            leaf!("FileName", &*file),
            leaf!("RelativeFilename", &*file),
        ];
        let id = scene.add(["Texture", "Texture", ""], &file, own);
        scene.connect(video, id);
        Some(id)
    }

    fn file(&mut self, scene: &mut Scene, image: usize, recipe: Recipe) -> Option<Embedded> {
        if let Some((_, known)) = self.files.iter().find(|known| known.0 == (image, recipe)) {
            return known.clone();
        }
        let source = &self.gltf.json["images"][image];
        let bytes = index(&source["bufferView"]).and_then(|view| prepared(self.gltf.views.get(view)?, recipe));
        let made = bytes.map(|(bytes, extension)| {
            // Importers unpack the file under this name, so it has to be a plain one, in any case of letters.
            let stem = text(&source["name"]).split('.').next().unwrap_or_default().chars().take(60);
            let stem: String =
                stem.map(|own| if own.is_ascii_alphanumeric() { own.to_ascii_lowercase() } else { '_' }).collect();
            let stem = match recipe {
                _ if stem.is_empty() => format!("texture{image}"),
                Recipe::Channel(1, _) => stem + "_roughness",
                Recipe::Channel(..) => stem + "_metalness",
                Recipe::Tinted(_) => stem,
            };
            let file = format!("{}.{extension}", self.file_names.claim_all([&*stem].into_iter(), "").concat());
            let own = vec![
                leaf!("Type", "Clip"),
                properties(vec![leaf!("P", "Path", "KString", "XRefUrl", "", &*file)]),
                leaf!("UseMipMap", 0),
                leaf!("Filename", &*file),
                leaf!("RelativeFilename", &*file),
                leaf!("Content", bytes),
            ];
            (scene.add(["Video", "Video", "Clip"], &file, own), file)
        });
        self.files.push(((image, recipe), made.clone()));
        made
    }
}

/// An image file's bytes and extension.
fn prepared(bytes: &[u8], recipe: Recipe) -> Option<(Vec<u8>, &'static str)> {
    let (format, extension) = match media_type(bytes)? {
        "image/png" => (ImageFormat::Png, "png"),
        "image/jpeg" => (ImageFormat::Jpeg, "jpg"),
        _ => return None,
    };
    if recipe == AS_IT_IS {
        return Some((bytes.to_vec(), extension));
    }
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), image::Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_TEXTURE_SIDE), Some(MAX_TEXTURE_SIDE));
    reader.limits(limits);
    let mut pixels = reader.decode().ok()?.into_rgba8();
    let scaled = |part: u8, by: f64| (f64::from(part) * by).round() as u8;
    let image = match recipe {
        Recipe::Tinted(tint) => {
            // The pixels are sRGB, which is close to a power of the linear colour.
            let tint = tint.truncate().powf(1.0 / 2.2).extend(tint.w);
            pixels.pixels_mut().for_each(|pixel| pixel.0 = std::array::from_fn(|at| scaled(pixel[at], tint[at])));
            DynamicImage::from(pixels)
        }
        Recipe::Channel(channel, factor) => {
            let grey = |x, y| Luma([scaled(pixels.get_pixel(x, y)[channel], factor)]);
            GrayImage::from_fn(pixels.width(), pixels.height(), grey).into()
        }
    };
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).ok()?;
    Some((png.into_inner(), "png"))
}
