//! Draco and meshopt data, which is decoded once on loading and written plain.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use draco_gltf::meshopt::{self, MeshoptFilter, MeshoptMode};
use serde_json::Value;
use sinew_core::{Error, Mesh, Progress, Result};

use super::{
    Bytes, Component, Gltf, Usage,
    json::{self, entries, index, text},
    load::cut_view,
};
use crate::{
    error::{check_counts, check_size, invalid},
    limits::MAX_BYTES,
};

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// meshopt spends at least a few bits on each byte of a block of 256 rows.
const MESHOPT_BEST_RATIO: usize = 2048;

/// Whether a buffer only stands for the decoded form of others.
pub(super) fn is_fallback(buffer: &Value) -> bool {
    MESHOPT.iter().any(|name| buffer["extensions"][name]["fallback"] == true)
}

/// A view's bytes, decoded if need be. `decoded` counts them across views.
pub(super) fn view_bytes(view: &mut Value, buffers: &[Bytes], decoded: &mut u64) -> Result<Bytes> {
    let Some(extension) = MESHOPT.iter().find_map(|name| json::take_extension(view, name)) else {
        return cut_view(view, buffers);
    };
    let damaged = |cause: draco_gltf::GltfError| invalid(format!("its meshopt data is damaged ({cause})"));
    let (count, stride) = (index(&extension["count"]).unwrap_or(0), index(&extension["byteStride"]).unwrap_or(0));
    *decoded = decoded.saturating_add((count as u64).saturating_mul(stride as u64));
    check_size("the decoded data", *decoded)?;
    let mode = MeshoptMode::from_name(text(&extension["mode"])).map_err(damaged)?;
    let filter = MeshoptFilter::from_name(extension["filter"].as_str().unwrap_or("NONE")).map_err(damaged)?;
    let packed = cut_view(&extension, buffers)?;
    if count * stride / MESHOPT_BEST_RATIO > packed.len() {
        return Err(invalid(format!("its meshopt data is damaged: {} bytes cannot hold {count} rows", packed.len())));
    }
    let mut bytes = vec![0; count * stride];
    meshopt::decode_buffer_view(&mut bytes, &packed, mode, filter, count, stride).map_err(damaged)?;
    Ok(bytes.into())
}

/// Points the accessors of each Draco primitive at its decoded data.
pub(super) fn decode_draco(gltf: &mut Gltf, mut decoded: u64, progress: &Progress) -> Result<()> {
    let mut meshes = json::take_list(&mut gltf.json, "meshes");
    let mut spent = rustc_hash::FxHashSet::default();
    for primitive in meshes.iter_mut().flat_map(|mesh| json::items_mut(mesh, "primitives")) {
        if let Some(extension) = json::take_extension(primitive, DRACO) {
            let view = json::reference(&extension["bufferView"], gltf.views.len(), "buffer view")?;
            let first = gltf.views.len();
            progress.check()?;
            decode_primitive(gltf, primitive, &extension, view)?;
            decoded += gltf.views[first..].iter().map(|view| view.len() as u64).sum::<u64>();
            check_size("the decoded data", decoded)?;
            spent.insert(view);
        }
    }
    spent.into_iter().for_each(|view| gltf.views[view] = vec![0].into());
    gltf.json["meshes"] = meshes.into();
    gltf.undeclare(|name| name == DRACO || MESHOPT.contains(&name));
    Ok(())
}

fn decode_primitive(gltf: &mut Gltf, primitive: &mut Value, extension: &Value, view: usize) -> Result<()> {
    let mut mesh = draco_core::Mesh::new();
    let damaged = |cause: &dyn std::fmt::Display| invalid(format!("its Draco data is damaged ({cause})"));
    let limits = DecodeLimits::default()
        .with_max_points(Mesh::MAX_VERTICES as u64)
        .with_max_faces(Mesh::MAX_TRIANGLES as u64)
        .with_max_decoded_bytes(MAX_BYTES as u64);
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(&gltf.views[view]).with_limits(limits), &mut mesh);
    decoded.map_err(|cause| match cause.kind() {
        draco_core::ErrorKind::LimitExceeded => Error::LimitExceeded(format!("its Draco data is too large ({cause})")),
        _ => damaged(&cause),
    })?;
    let count = mesh.num_points();
    check_counts(count, mesh.num_faces())?;
    for (name, id) in entries(&extension["attributes"]) {
        let Some(reference) = primitive["attributes"].get(name) else { continue };
        let shape = gltf.accessor(reference)?.1;
        let rows = index(id)
            .and_then(|id| mesh.attribute_by_unique_id(id as u32))
            .and_then(|attribute| rows(attribute, count, shape.component, shape.width))
            .ok_or_else(|| damaged(&format!("{name} does not match its accessor")))?;
        let view = gltf.push_rows(&rows, shape.row_bytes(), Usage::Vertices);
        let accessor = &mut gltf.json["accessors"][index(reference).unwrap_or_default()];
        // The bounds are those from before quantisation. Positions get theirs back on repair.
        json::object(accessor).retain(|key, _| !["byteOffset", "min", "max"].contains(&key.as_str()));
        accessor["bufferView"] = view.into();
        accessor["count"] = count.into();
    }
    let corners: Vec<u32> = mesh.faces().iter().flat_map(|face| face.map(|corner| corner.0)).collect();
    primitive["indices"] = gltf.push_indices(&corners).into();
    json::remove(primitive, "mode");
    Ok(())
}

/// An attribute's value at each point, in the accessor's type.
fn rows(attribute: &PointAttribute, count: usize, component: Component, width: usize) -> Option<Vec<u8>> {
    let (size, stride) = (component.size(), usize::try_from(attribute.byte_stride()).ok()?);
    let is_float = attribute.data_type() == draco_core::DataType::Float32;
    let stored = attribute.data_type().byte_length();
    if usize::from(attribute.num_components()) != width || stored == 0 || is_float != (component == Component::F32) {
        return None;
    }
    let mut rows = Vec::with_capacity(count * width * size);
    for point in 0..count as u32 {
        let start = attribute.mapped_index(PointIndex(point)).0 as usize * stride;
        // Encoders may store an integer in more bytes than its accessor has.
        for number in attribute.buffer().data().get(start..start + width * stored)?.chunks(stored) {
            rows.extend(number.iter().copied().chain(std::iter::repeat(0)).take(size));
        }
    }
    Some(rows)
}
