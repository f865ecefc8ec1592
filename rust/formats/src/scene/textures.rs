//! Finds a material's image files, and stores them as the PNG or JPEG that glTF takes.

use std::io::Cursor;

use glam::DVec2;
use image::{DynamicImage, GrayImage, ImageFormat, ImageReader, Rgba, RgbaImage, imageops};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use sinew_core::Result;
use ufbx::{Texture, WrapMode};

use crate::{
    error::check_size,
    files::Neighbours,
    gltf::{Bytes, Gltf, media_type},
    limits::MAX_TEXTURE_SIDE,
};

const TRANSFORM: &str = "KHR_texture_transform";

pub(super) struct Textures<'a, 'b> {
    neighbours: &'a mut Neighbours<'b>,
    warnings: &'a mut Vec<String>,
    /// PNG or JPEG bytes by the file's name, or `None` if it is of no use.
    files: FxHashMap<String, Option<Bytes>>,
    /// glTF images by what they were made from.
    images: FxHashMap<String, usize>,
    warned: FxHashSet<String>,
    stored: u64,
}

fn name(texture: &Texture) -> &str {
    let arguments = texture.element.props.find_prop("obj|args").map(|arguments| &*arguments.value_str);
    if let Some(arguments) = arguments.filter(|arguments| arguments.starts_with('-')) {
        return after_options(arguments);
    }
    let names = [&texture.relative_filename, &texture.absolute_filename, &texture.element.name];
    names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name.trim_matches('"'))
}

/// The path in an MTL map that has options. ufbx takes only its last word.
fn after_options(mut arguments: &str) -> &str {
    let is_option = |word: &str| {
        word.starts_with('-')
            || word.parse::<f64>().is_ok()
            || ["on", "off", "r", "g", "b", "m", "l", "z"].contains(&word)
    };
    while let Some((_, rest)) = arguments.split_once([' ', '\t']).filter(|(word, _)| is_option(word)) {
        arguments = rest.trim_start();
    }
    arguments.trim_matches('"')
}

impl<'a, 'b> Textures<'a, 'b> {
    pub fn new(neighbours: &'a mut Neighbours<'b>, warnings: &'a mut Vec<String>) -> Self {
        Self { neighbours, warnings, files: <_>::default(), images: <_>::default(), warned: <_>::default(), stored: 0 }
    }

    pub fn is_found(&self, texture: Option<&Texture>) -> bool {
        texture.is_some_and(|texture| self.files.get(name(texture)).is_some_and(Option::is_some))
    }

    /// A material's reference to a file as it is.
    pub fn plain(&mut self, gltf: &mut Gltf, texture: Option<&Texture>) -> Result<Option<Value>> {
        let Some((texture, bytes)) = texture.zip(self.file(texture)?) else { return Ok(None) };
        self.reference(gltf, texture, name(texture).into(), || Some(bytes.to_vec()))
    }

    /// The base colour, with an opacity map as its alpha. `None` if there is no such map, or it hides nothing.
    pub fn with_opacity(
        &mut self,
        gltf: &mut Gltf,
        base: Option<&Texture>,
        opacity: Option<&Texture>,
    ) -> Result<Option<Value>> {
        let Some((opacity, mask)) = opacity.zip(self.file(opacity)?.and_then(|bytes| decode(&bytes))) else {
            return Ok(None);
        };
        let alpha = GrayImage::from_vec(
            mask.width(),
            mask.height(),
            mask.to_luma_alpha8().pixels().map(|pixel| pixel[1]).collect(),
        );
        let alpha = alpha.filter(|alpha| alpha.iter().any(|&value| value < u8::MAX));
        if base.map(name) == Some(name(opacity)) {
            return self.plain(gltf, base.filter(|_| alpha.is_some()));
        }
        let colours = self.file(base)?;
        self.reference(gltf, base.unwrap_or(opacity), format!("{}+{}", base.map_or("", name), name(opacity)), || {
            let white = || RgbaImage::from_pixel(mask.width(), mask.height(), Rgba([u8::MAX; 4]));
            let mut packed = colours.and_then(|bytes| decode(&bytes)).map_or_else(white, DynamicImage::into_rgba8);
            set_channel(&mut packed, 3, &alpha.unwrap_or_else(|| mask.to_luma8()));
            encode(&packed.into())
        })
    }

    /// Two grey maps in the channels where glTF wants them.
    pub fn metallic_roughness(
        &mut self,
        gltf: &mut Gltf,
        roughness: Option<&Texture>,
        metalness: Option<&Texture>,
    ) -> Result<Option<Value>> {
        let files = [self.file(roughness)?, self.file(metalness)?];
        let Some(first) = roughness.or(metalness) else { return Ok(None) };
        self.reference(gltf, first, format!("{}|{}", roughness.map_or("", name), metalness.map_or("", name)), || {
            let maps = files.map(|bytes| Some(decode(&bytes?)?.into_luma8()));
            let (width, height) = maps.iter().flatten().map(GrayImage::dimensions).max()?;
            let mut packed = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
            for (channel, map) in (1..).zip(&maps) {
                map.iter().for_each(|map| set_channel(&mut packed, channel, map));
            }
            encode(&DynamicImage::from(packed).into_rgb8().into())
        })
    }

    fn file(&mut self, texture: Option<&Texture>) -> Result<Option<Bytes>> {
        let Some(texture) = texture else { return Ok(None) };
        let name = name(texture);
        if let Some(known) = self.files.get(name) {
            return Ok(known.clone());
        }
        let found =
            if texture.content.is_empty() { self.neighbours.search(name)? } else { Some(texture.content.to_vec()) };
        let fault = if found.is_some() { "is damaged, or is not PNG, JPEG, TGA or BMP" } else { "is missing" };
        let usable = found.and_then(|bytes| match media_type(&bytes) {
            Some("image/png" | "image/jpeg") => Some(bytes),
            _ => encode(&decode(&bytes)?),
        });
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        if usable.is_none() && self.warned.insert(file.into()) {
            self.warnings.push(format!("texture {file:?} {fault}, and is left out"));
        }
        Ok(self.files.entry(name.into()).or_insert(usable.map(Bytes::from)).clone())
    }

    /// A material's reference to the image called `key`, sampled as `texture` is.
    fn reference(
        &mut self,
        gltf: &mut Gltf,
        texture: &Texture,
        key: String,
        make: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Result<Option<Value>> {
        if !self.images.contains_key(&key) {
            let Some(bytes) = make() else { return Ok(None) };
            self.stored += bytes.len() as u64;
            check_size("its textures", self.stored)?;
            let file = name(texture).rsplit(['/', '\\']).next().unwrap_or_default();
            let mut image =
                json!({"name": file.rsplit_once('.').map_or(file, |(stem, _)| stem), "mimeType": media_type(&bytes)});
            image["bufferView"] = gltf.push_view(bytes, json!({})).into();
            self.images.insert(key.clone(), gltf.push("images", image));
        }
        let wrap = |mode| if mode == WrapMode::Clamp { 33071 } else { 10497 };
        let sampler = gltf.push_once("samplers", json!({"wrapS": wrap(texture.wrap_u), "wrapT": wrap(texture.wrap_v)}));
        let mut info =
            json!({"index": gltf.push_once("textures", json!({"source": self.images[&key], "sampler": sampler}))});
        let (scale, offset) = tiling(texture);
        if (scale, offset) != (DVec2::ONE, DVec2::ZERO) && (scale + offset).is_finite() {
            // V runs the other way in glTF.
            info["extensions"][TRANSFORM] =
                json!({"scale": [scale.x, scale.y], "offset": [offset.x, 1.0 - scale.y - offset.y]});
            gltf.push_once("extensionsUsed", TRANSFORM.into());
        }
        Ok(Some(info))
    }
}

/// The scale and offset of UVs. MTL has them as options.
fn tiling(texture: &Texture) -> (DVec2, DVec2) {
    let option = |name: &str, fbx: ufbx::Vec3| {
        let mtl = texture.element.props.find_prop(name).map(|option| option.value_vec4);
        mtl.map_or(DVec2::new(fbx.x, fbx.y), |mtl| DVec2::new(mtl.x, mtl.y))
    };
    let scale = option("s", texture.uv_transform.scale);
    // A scale that is left out is read as zero.
    (scale.map(|factor| if factor == 0.0 { 1.0 } else { factor }), option("o", texture.uv_transform.translation))
}

fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    // TGA is the one format that has no signature.
    let mut reader = ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).unwrap_or(ImageFormat::Tga),
    );
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_TEXTURE_SIDE), Some(MAX_TEXTURE_SIDE));
    reader.limits(limits);
    reader.decode().ok()
}

fn encode(image: &DynamicImage) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_with_encoder(image::codecs::png::PngEncoder::new(&mut bytes)).ok()?;
    Some(bytes)
}

fn set_channel(image: &mut RgbaImage, channel: usize, map: &GrayImage) {
    let map = imageops::resize(map, image.width(), image.height(), imageops::FilterType::Triangle);
    image.pixels_mut().zip(map.iter()).for_each(|(pixel, &value)| pixel[channel] = value);
}
