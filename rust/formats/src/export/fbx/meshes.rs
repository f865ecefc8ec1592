//! Each mesh node as one geometry, whose control points are its vertices in their order.

use glam::{DVec2, Vec3};
use serde_json::Value;
use sinew_core::{Progress, Result, Transform};

use super::{
    CENTIMETRES,
    bones::{Bones, add_model},
    file::{Id, Record, Scene, leaf, number, properties},
    materials::{Materials, base_texture, uv_set_name},
};
use crate::{
    Document,
    error::{check_size, invalid},
    gltf::{
        Block, Gltf,
        json::{self, index, items, text},
        primitives,
    },
    morphs,
    names::Names,
    patch::{Linear, read_rows},
};

/// The most sets of UVs or of colours that engines read.
const MOST_SETS: usize = 8;

/// The blend shapes of one mesh node.
pub(super) struct Channels {
    pub node: usize,
    /// Each shape's channel, and its weight when no clip drives it.
    pub shapes: Vec<(Id, f32)>,
}

/// One mesh node.
struct Instance<'a> {
    gltf: &'a Gltf,
    blocks: &'a [Block],
    primitives: &'a [Value],
    /// For each of its primitives, the block and the triangles, whose corners count from the block's first vertex.
    parts: Vec<(&'a Block, &'a Value, Vec<[usize; 3]>)>,
}

pub(super) fn add(
    scene: &mut Scene,
    document: &Document,
    bones: &mut Bones,
    materials: &mut Materials,
    progress: &Progress,
) -> Result<Vec<Channels>> {
    let Document { gltf, layout, mesh, .. } = document;
    let (normals, mut parts, mut channels, mut shape_bytes) = (document.normals()?, mesh.parts.iter(), Vec::new(), 0);
    for blocks in layout.blocks.chunk_by(|a, b| a.node == b.node) {
        progress.check()?;
        let (node, rows) =
            (&gltf.json["nodes"][blocks[0].node], blocks[0].rows.start..blocks[blocks.len() - 1].rows.end);
        let source = &gltf.json["meshes"][index(&node["mesh"]).unwrap_or_default()];
        let mut instance = Instance { gltf, blocks, primitives: primitives(gltf, node), parts: Vec::new() };
        for block in blocks {
            for (&number, part) in block.primitives.iter().zip(&mut parts).filter(|own| !own.1.triangles.is_empty()) {
                let triangles = mesh.triangles[part.triangles.clone()].iter();
                let triangles = triangles.map(|corners| corners.map(|corner| corner as usize - block.rows.start));
                instance.parts.push((block, &instance.primitives[number], triangles.collect()));
            }
        }
        if instance.parts.is_empty() {
            continue;
        }
        let wanted = node["name"].as_str().unwrap_or(text(&source["name"]));
        let name = bones.names.claim_all([wanted].into_iter(), "Mesh").concat();
        let model = add_model(scene, "Mesh", &name, &Transform::IDENTITY, 0);
        let (mut used, mut slots) = (Vec::new(), Vec::new());
        for (_, primitive, triangles) in &instance.parts {
            let material = materials.get(scene, index(&primitive["material"]), progress)?;
            let slot = used.iter().position(|&own| own == material).unwrap_or_else(|| {
                scene.connect(material, model);
                used.push(material);
                used.len() - 1
            });
            slots.resize(slots.len() + triangles.len(), slot as i32);
        }
        let own = instance.geometry(&mesh.positions[rows.clone()], &normals[rows.clone()], slots)?;
        let geometry = scene.add(["Geometry", "Geometry", "Mesh"], &name, own);
        scene.connect(geometry, model);
        bones.bind(scene, &name, [model, geometry], rows);

        let names = Names::default().claim_all(morphs::names(source).into_iter(), "Shape");
        if names.is_empty() {
            continue;
        }
        let deformer = scene.add(["Deformer", "Deformer", "BlendShape"], &name, vec![leaf!("Version", 100)]);
        scene.connect(deformer, geometry);
        let (weights, mut shapes) = (node.get("weights").unwrap_or(&source["weights"]), Vec::new());
        for (target, name) in names.iter().enumerate() {
            progress.check()?;
            let shape = instance.shape(target, &normals, &mut shape_bytes)?;
            let shape = scene.add(["Geometry", "Geometry", "Shape"], name, shape);
            let weight = weights[target].as_f64().unwrap_or(0.0);
            let own = vec![
                leaf!("Version", 100),
                properties(vec![number("DeformPercent", 100.0 * weight)]),
                leaf!("DeformPercent", 100.0 * weight),
                leaf!("FullWeights", vec![100.0]),
            ];
            let channel = scene.add(["Deformer", "SubDeformer", "BlendShapeChannel"], name, own);
            scene.connect(channel, deformer);
            scene.connect(shape, channel);
            shapes.push((channel, weight as f32));
        }
        channels.push(Channels { node: blocks[0].node, shapes });
    }
    Ok(channels)
}

fn flat(vectors: &[Vec3], scale: f64) -> Vec<f64> {
    vectors.iter().flat_map(|vector| (vector.as_dvec3() * scale).to_array()).collect()
}

/// One kind of data on a geometry, and the record that puts it in a layer.
fn element(kind: &'static str, set: usize, name: &str, modes: [&str; 2], data: Vec<Record>) -> (usize, [Record; 2]) {
    let mut own = vec![
        leaf!("Version", 101),
        leaf!("Name", name),
        leaf!("MappingInformationType", modes[0]),
        leaf!("ReferenceInformationType", modes[1]),
    ];
    own.extend(data);
    let entry = leaf!("LayerElement").with(vec![leaf!("Type", kind), leaf!("TypedIndex", set as i32)]);
    (set, [leaf!(kind, set as i32).with(own), entry])
}

impl Instance<'_> {
    fn geometry(&self, positions: &[Vec3], normals: &[Vec3], slots: Vec<i32>) -> Result<Vec<Record>> {
        const BY_CORNER: [&str; 2] = ["ByPolygonVertex", "IndexToDirect"];
        let mut corners = Vec::new();
        for (block, _, triangles) in &self.parts {
            let first = block.rows.start - self.blocks[0].rows.start;
            // A polygon's last corner has its bits inverted.
            corners.extend(triangles.iter().flat_map(|own| {
                let [a, b, c] = own.map(|corner| (first + corner) as i32);
                [a, b, !c]
            }));
        }
        let mut elements = Vec::new();
        if normals.iter().any(|&normal| normal != Vec3::ZERO) {
            let data = vec![leaf!("Normals", flat(&self.with_missing(normals, positions), 1.0))];
            elements.push(element("LayerElementNormal", 0, "", ["ByVertice", "Direct"], data));
        }
        for set in 0..MOST_SETS {
            if let Some((values, places)) = self.by_corner(&format!("COLOR_{set}"), [1.0; 4], |_, colour| colour)? {
                let data = vec![leaf!("Colors", values), leaf!("ColorIndex", places)];
                elements.push(element("LayerElementColor", set, &format!("Color{set}"), BY_CORNER, data));
            }
            let placed = |primitive: &Value, uv: [f64; 2]| self.placed_uv(primitive, set, uv.into());
            if let Some((values, places)) = self.by_corner(&format!("TEXCOORD_{set}"), [0.0; 2], placed)? {
                let data = vec![leaf!("UV", values), leaf!("UVIndex", places)];
                elements.push(element("LayerElementUV", set, &uv_set_name(set), BY_CORNER, data));
            }
        }
        let (mode, slots) =
            if slots.iter().all(|&slot| slot == 0) { ("AllSame", vec![0]) } else { ("ByPolygon", slots) };
        elements.push(element("LayerElementMaterial", 0, "", [mode, "IndexToDirect"], vec![leaf!("Materials", slots)]));

        let mut own = vec![
            leaf!("GeometryVersion", 124),
            leaf!("Vertices", flat(positions, CENTIMETRES)),
            leaf!("PolygonVertexIndex", corners),
        ];
        let count = elements.iter().map(|own| own.0 + 1).max().unwrap_or(0);
        let mut layers: Vec<Record> =
            (0..count).map(|set| leaf!("Layer", set as i32).with(vec![leaf!("Version", 100)])).collect();
        for (set, [element, entry]) in elements {
            own.push(element);
            layers[set].2.push(entry);
        }
        own.extend(layers);
        Ok(own)
    }

    /// The normals, with a face's own at each vertex of a primitive that has none.
    fn with_missing(&self, normals: &[Vec3], positions: &[Vec3]) -> Vec<Vec3> {
        let mut filled = normals.to_vec();
        for (block, _, triangles) in &self.parts {
            for corners in triangles.iter().map(|own| own.map(|at| block.rows.start - self.blocks[0].rows.start + at)) {
                for corner in corners.into_iter().filter(|&corner| normals[corner] == Vec3::ZERO) {
                    let [a, b, c] = corners.map(|corner| positions[corner]);
                    filled[corner] += (b - a).cross(c - a).normalize_or_zero();
                }
            }
        }
        filled.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
    }

    /// An attribute's values, and which of them each corner has. Primitives that share a vertex may differ at it.
    fn by_corner<const N: usize>(
        &self,
        attribute: &str,
        default: [f64; N],
        convert: impl Fn(&Value, [f64; N]) -> [f64; N],
    ) -> Result<Option<(Vec<f64>, Vec<i32>)>> {
        if self.parts.iter().all(|(_, primitive, _)| primitive["attributes"].get(attribute).is_none()) {
            return Ok(None);
        }
        let (mut values, mut places) = (Vec::<[f64; N]>::new(), Vec::new());
        for (block, primitive, triangles) in &self.parts {
            let (mut stored, mut width) = (Vec::new(), 0);
            if let Some(accessor) = primitive["attributes"].get(attribute) {
                width = self.gltf.accessor(accessor)?.1.width;
                stored = self.gltf.floats(accessor, width)?;
            }
            if stored.len() != width * block.rows.len() {
                return Err(invalid(format!("a primitive's {attribute} does not match its vertices in number")));
            }
            let mut known = vec![None; block.rows.len()];
            for &vertex in triangles.as_flattened() {
                places.push(*known[vertex].get_or_insert_with(|| {
                    let part =
                        |part: usize| if part < width { stored[vertex * width + part].into() } else { default[part] };
                    values.push(convert(primitive, std::array::from_fn(part)));
                    values.len() as i32 - 1
                }));
            }
        }
        Ok(Some((values.into_flattened(), places)))
    }

    /// Readers disagree on a texture's transform, so that of the base colour goes into the UVs. FBX's V points up.
    fn placed_uv(&self, primitive: &Value, set: usize, mut uv: DVec2) -> [f64; 2] {
        let texture =
            index(&primitive["material"]).map(|material| base_texture(&self.gltf.json["materials"][material]));
        if let Some(texture) = texture.filter(|texture| index(&texture["texCoord"]).unwrap_or(0) == set) {
            let moved = &texture["extensions"]["KHR_texture_transform"];
            if moved.is_object() {
                let pair = |key: &str, default: DVec2| json::numbers(&moved[key]).map_or(default, DVec2::from);
                let turn = DVec2::from_angle(-moved["rotation"].as_f64().unwrap_or(0.0));
                uv = pair("offset", DVec2::ZERO) + turn.rotate(uv * pair("scale", DVec2::ONE));
            }
        }
        [uv.x, 1.0 - uv.y]
    }

    /// One morph target's offsets in the world. `bytes` adds up their size, since targets can share one accessor.
    fn shape(&self, target: usize, normals: &[Vec3], bytes: &mut u64) -> Result<Vec<Record>> {
        let (mut vertices, mut offsets, mut turns) = (Vec::new(), Vec::new(), Vec::new());
        for block in self.blocks {
            let (primitive, linear) = (&self.primitives[block.primitives[0]], Linear::of(&block.placement));
            let read = |accessor: Option<&Value>| match accessor {
                Some(accessor) => read_rows(self.gltf, accessor, block.rows.len()),
                None => Ok(vec![Vec3::ZERO; block.rows.len()]),
            };
            let own = items(&primitive["targets"]).get(target).unwrap_or(&Value::Null);
            let (moved, turned) = (read(own.get("POSITION"))?, read(own.get("NORMAL"))?);
            let stored = read(primitive["attributes"].get("NORMAL").filter(|_| own.get("NORMAL").is_some()))?;
            for row in (0..moved.len()).filter(|&row| moved[row] != Vec3::ZERO || turned[row] != Vec3::ZERO) {
                vertices.push((block.rows.start - self.blocks[0].rows.start + row) as i32);
                offsets.push(linear.for_offsets(row) * moved[row]);
                let normal = (linear.for_normals(row) * (stored[row] + turned[row])).try_normalize();
                turns.push(normal.map_or(Vec3::ZERO, |normal| normal - normals[block.rows.start + row]));
            }
        }
        *bytes += 52 * vertices.len() as u64;
        check_size("its blend shapes", *bytes)?;
        if vertices.is_empty() {
            // Some readers drop a shape that has no vertices, and its name with it.
            (vertices, offsets, turns) = (vec![0], vec![Vec3::ZERO], vec![Vec3::ZERO]);
        }
        Ok(vec![
            leaf!("Version", 100),
            leaf!("Indexes", vertices),
            leaf!("Vertices", flat(&offsets, CENTIMETRES)),
            leaf!("Normals", flat(&turns, 1.0)),
        ])
    }
}
