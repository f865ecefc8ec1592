//! Morph targets, as world offsets of the whole mesh.

pub(crate) mod expressions;
mod write;

use glam::{Mat3, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;
use sinew_core::Result;
use sinew_morphs::Morph;
pub(crate) use write::{store_meshes, write};

use crate::{
    error::check_size,
    gltf::{
        Block, Gltf, Layout,
        json::{index, items, text},
    },
    patch::{Linear, read_rows},
};

/// The most names that are told apart, and the most expressions that are read.
const MOST_MORPHS: usize = 4096;

/// The targets, joined by name across meshes, and then a VRM's expressions.
pub(crate) fn read(gltf: &Gltf, layout: &Layout) -> Result<Vec<Morph>> {
    let (mut morphs, mut places, mut reader) = (Vec::<Morph>::new(), FxHashMap::default(), Reader { gltf, bytes: 0 });
    for block in &layout.blocks {
        let names = names(&gltf.json["meshes"][mesh_of(gltf, block)]);
        let mut seen = rustc_hash::FxHashSet::default();
        for (target, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty() && seen.insert(*name)) {
            let place = *places.entry(*name).or_insert(morphs.len());
            if place == morphs.len() {
                check_count(place)?;
                morphs.push(Morph::new(*name, Vec::new()));
            }
            morphs[place].offsets.extend(reader.offsets(block, target)?);
        }
    }
    for (number, (name, binds)) in expressions::read(gltf).into_iter().enumerate() {
        check_count(number)?;
        let mut offsets = Vec::new();
        for bind in &binds {
            for block in layout.blocks.iter().filter(|block| bind.holds(block.node, mesh_of(gltf, block))) {
                offsets.extend(reader.offsets(block, bind.target)?.into_iter().map(|(at, by)| (at, by * bind.weight)));
            }
        }
        offsets.sort_by_key(|at| at.0);
        let sums = offsets.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|at| at.1).sum()));
        morphs.extend((!offsets.is_empty()).then(|| Morph::new(format!("VRM:{name}"), sums.collect())));
    }
    Ok(morphs)
}

fn check_count(count: usize) -> Result<()> {
    if count < MOST_MORPHS {
        return Ok(());
    }
    Err(sinew_core::Error::LimitExceeded(format!("the file has more than {MOST_MORPHS} shapes or expressions")))
}

struct Reader<'a> {
    gltf: &'a Gltf,
    /// How much has been unpacked. Targets can share one accessor, so a small file could otherwise ask for any amount.
    bytes: u64,
}

impl Reader<'_> {
    fn offsets(&mut self, block: &Block, target: usize) -> Result<Vec<(u32, Vec3)>> {
        let Some(accessor) = primitive_of(self.gltf, block)["targets"][target].get("POSITION") else {
            return Ok(Vec::new());
        };
        let (stored, linear) = (read_rows(self.gltf, accessor, block.rows.len())?, Linear::of(&block.placement));
        let moved = stored.into_iter().enumerate().filter(|(_, offset)| *offset != Vec3::ZERO);
        let offsets: Vec<_> =
            moved.map(|(row, by)| ((block.rows.start + row) as u32, linear.for_offsets(row) * by)).collect();
        self.bytes += (size_of_val(&offsets[..]) + 4 * block.rows.len()) as u64;
        check_size("its blend shapes", self.bytes).map(|()| offsets)
    }
}

/// Each vertex's unit normal in the world, or zero where the file has none.
pub(crate) fn normals(gltf: &Gltf, layout: &Layout) -> Result<Vec<Vec3>> {
    let mut normals = Vec::with_capacity(layout.vertex_count());
    for block in &layout.blocks {
        let (linear, stored) = (Linear::of(&block.placement), stored_normals(gltf, block)?.unwrap_or_default());
        normals.extend(stored.into_iter().enumerate().map(|(row, at)| turned(linear.for_normals(row), at)));
        normals.resize(block.rows.end, Vec3::ZERO);
    }
    Ok(normals)
}

fn turned(matrix: Mat3, direction: Vec3) -> Vec3 {
    (matrix.as_dmat3() * direction.as_dvec3()).normalize_or_zero().as_vec3()
}

fn stored_normals(gltf: &Gltf, block: &Block) -> Result<Option<Vec<Vec3>>> {
    let accessor = primitive_of(gltf, block)["attributes"].get("NORMAL");
    accessor.map(|accessor| read_rows(gltf, accessor, block.rows.len())).transpose()
}

fn mesh_of(gltf: &Gltf, block: &Block) -> usize {
    index(&gltf.json["nodes"][block.node]["mesh"]).unwrap_or_default()
}

fn primitive_of<'a>(gltf: &'a Gltf, block: &Block) -> &'a Value {
    &gltf.json["meshes"][mesh_of(gltf, block)]["primitives"][block.primitives[0]]
}

/// A name for each of a mesh's targets, which may be empty. UniVRM long kept them on the primitives.
pub(crate) fn names(mesh: &Value) -> Vec<&str> {
    let primitives = items(&mesh["primitives"]);
    let lists = [mesh].into_iter().chain(primitives).map(|owner| items(&owner["extras"]["targetNames"]));
    let list = lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default();
    let count = primitives.iter().map(|primitive| items(&primitive["targets"]).len()).max().unwrap_or(0);
    (0..count).map(|target| list.get(target).map_or("", text)).collect()
}
