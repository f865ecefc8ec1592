//! The base colour of a document's surface.

use glam::{Vec2, Vec3};
use serde_json::Value;
use sinew_core::{Mesh, Result};
use sinew_derived::Texture;

use crate::gltf::{
    Gltf, Layout,
    json::{self, index},
    primitives,
};

/// Textures are shrunk to this side, at which a whole character's still shows the edges of its lids.
const LARGEST_TEXTURE: u32 = 4096;

/// Materials' colours, base colour textures and vertex colours, for drawing a [`Document`](crate::Document)'s mesh.
#[derive(Clone, Debug)]
pub struct Paint<'a> {
    mesh: &'a Mesh,
    /// For each of the mesh's parts.
    coats: Vec<Coat>,
    /// For each of the file's images that is used and could be decoded.
    images: Vec<Option<Texture>>,
}

#[derive(Clone, Debug)]
struct Coat {
    factor: Vec3,
    image: Option<usize>,
    /// The mesh's vertex that the two lists start at.
    first: usize,
    places: Vec<Vec2>,
    colours: Vec<Vec3>,
}

impl<'a> Paint<'a> {
    pub(crate) fn new(gltf: &Gltf, layout: &Layout, mesh: &'a Mesh) -> Result<Self> {
        let mut coats = Vec::new();
        for block in &layout.blocks {
            for &number in &block.primitives {
                coats.push(Coat::new(
                    gltf,
                    &primitives(gltf, &gltf.list("nodes")[block.node])[number],
                    block.rows.start,
                )?);
            }
        }
        let decode = |(number, image): (usize, &Value)| {
            let view = index(&image["bufferView"]).filter(|_| coats.iter().any(|coat| coat.image == Some(number)))?;
            let image = image::load_from_memory(gltf.views.get(view)?).ok()?;
            let is_large = image.width().max(image.height()) > LARGEST_TEXTURE;
            let image = if is_large { image.thumbnail(LARGEST_TEXTURE, LARGEST_TEXTURE) } else { image }.into_rgb8();
            let (width, pixels) = (image.width() as usize, image.as_chunks().0.to_vec());
            Some(Texture { width, pixels }).filter(|texture| !texture.pixels.is_empty())
        };
        let images = gltf.list("images").iter().enumerate().map(decode).collect();
        Ok(Self { mesh, coats, images })
    }

    /// Whether a texture is left out, because it is not a PNG or a JPEG that can be decoded.
    pub fn lacks_a_texture(&self) -> bool {
        self.coats.iter().filter_map(|coat| coat.image).any(|image| !matches!(self.images.get(image), Some(Some(_))))
    }

    /// The linear colour at a place on one of the mesh's triangles, given each corner's share of it.
    pub fn colour(&self, triangle: usize, shares: Vec3) -> Vec3 {
        let coat = &self.coats[self.mesh.parts.partition_point(|part| part.triangles.end <= triangle)];
        let corners =
            || self.mesh.triangles[triangle].into_iter().map(|at| at as usize - coat.first).zip(shares.to_array());
        let tint: Vec3 = corners().map(|(at, share)| coat.colours.get(at).unwrap_or(&Vec3::ONE) * share).sum();
        let texel = coat.image.and_then(|image| self.images.get(image)?.as_ref()).map(|image| {
            image.sample(corners().map(|(at, share)| coat.places.get(at).unwrap_or(&Vec2::ZERO) * share).sum())
        });
        coat.factor * tint * texel.unwrap_or(Vec3::ONE)
    }
}

impl Coat {
    fn new(gltf: &Gltf, primitive: &Value, first: usize) -> Result<Self> {
        let listed = |list: &str, at: &Value| index(at).map_or(&Value::Null, |at| &gltf.json[list][at]);
        let (material, attributes) =
            (&listed("materials", &primitive["material"])["pbrMetallicRoughness"], &primitive["attributes"]);
        let (texture, moved) =
            (&material["baseColorTexture"], &material["baseColorTexture"]["extensions"]["KHR_texture_transform"]);
        let pair = |key: &str, default: f32| {
            json::numbers(&moved[key]).map_or(Vec2::splat(default), |own| glam::DVec2::from(own).as_vec2())
        };
        let turn = Vec2::from_angle(-moved["rotation"].as_f64().unwrap_or(0.0) as f32);
        let set = attributes.get(format!("TEXCOORD_{}", index(&texture["texCoord"]).unwrap_or(0)));
        let places = set.map(|set| gltf.floats(set, 2)).transpose()?.unwrap_or_default();
        let place = |own: &[f32]| pair("offset", 0.0) + turn.rotate(Vec2::from_slice(own) * pair("scale", 1.0));

        Ok(Self {
            factor: json::numbers::<4>(&material["baseColorFactor"])
                .map_or(Vec3::ONE, |own| glam::DVec3::from_slice(&own).as_vec3()),
            image: index(&listed("textures", &texture["index"])["source"]),
            first,
            places: places.chunks_exact(2).map(place).collect(),
            colours: colours(gltf, attributes)?,
        })
    }
}

fn colours(gltf: &Gltf, attributes: &Value) -> Result<Vec<Vec3>> {
    let Some(own) = attributes.get("COLOR_0") else { return Ok(Vec::new()) };
    let width = gltf.accessor(own)?.1.width.max(3);
    Ok(gltf.floats(own, width)?.chunks_exact(width).map(Vec3::from_slice).collect())
}

pub(crate) fn uvs_and_colours(gltf: &Gltf, layout: &Layout) -> Result<(Vec<Vec2>, Vec<Vec3>)> {
    fn put<T: Copy>(all: &mut Vec<T>, own: Vec<T>, (start, count): (usize, usize), blank: T) {
        if !own.is_empty() {
            all.resize(start, blank);
            all.extend(own);
            all.resize(count, blank);
        }
    }
    let (mut uvs, mut tints) = (Vec::new(), Vec::new());
    for block in &layout.blocks {
        let attributes = &primitives(gltf, &gltf.list("nodes")[block.node])[block.primitives[0]]["attributes"];
        let own = attributes.get("TEXCOORD_0").map(|set| gltf.floats(set, 2)).transpose()?.unwrap_or_default();
        let rows = (block.rows.start, layout.vertex_count());
        put(&mut uvs, own.chunks_exact(2).map(Vec2::from_slice).collect(), rows, Vec2::ZERO);
        put(&mut tints, colours(gltf, attributes)?, rows, Vec3::ONE);
    }
    Ok((uvs, tints))
}
