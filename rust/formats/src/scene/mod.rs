//! FBX and OBJ, which ufbx parses into one kind of scene.
//!
//! The result is flat: meshes in world space, and joints at unit scale. FBX becomes metres with +Y up.

mod clips;
mod geometry;
mod materials;
mod skeleton;
mod textures;

use std::borrow::Cow;

use glam::{DAffine3, DVec3};
use serde_json::json;
use sinew_core::{Error, Progress, Result};
use ufbx::{ErrorType, FileFormat, LoadOpts, ProgressResult};

use self::{materials::Materials, skeleton::Armature};
use crate::{
    Reader,
    error::{check_counts, invalid},
    files::Neighbours,
    gltf::{Gltf, check_node_count},
    limits::MAX_BYTES,
};

/// Deeper than any skeleton, and shallow enough for any stack.
const MAX_DEPTH: u32 = 1024;

pub(crate) fn load_fbx(
    bytes: &[u8],
    neighbours: &mut Neighbours,
    warnings: &mut Vec<String>,
    reader: &Reader,
) -> Result<Gltf> {
    let poll = poll(&reader.progress);
    let options = LoadOpts {
        file_format: FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        use_blender_pbr_material: true,
        ..options(&poll)
    };
    let bytes = if bytes.starts_with(b"Kaydara") { bytes.into() } else { plain_text(bytes) };
    let scene = ufbx::load_memory(&bytes, options).map_err(|error| failure("FBX", &error))?;
    convert(&scene, neighbours, warnings, reader)
}

pub(crate) fn load_obj(
    bytes: &[u8],
    neighbours: &mut Neighbours,
    warnings: &mut Vec<String>,
    reader: &Reader,
) -> Result<Gltf> {
    let bytes = &*plain_text(bytes);
    let library = material_libraries(bytes, neighbours, warnings)?;
    let poll = poll(&reader.progress);
    let load = |library: &[u8]| {
        let options =
            LoadOpts { file_format: FileFormat::Obj, obj_mtl_data: ufbx::BlobOpt::Ref(library), ..options(&poll) };
        ufbx::load_memory(bytes, options).map_err(|error| failure("OBJ", &error))
    };
    let scene = match load(&library) {
        Err(_) if !library.is_empty() => {
            warnings.push("the material file is damaged, so its materials are plain".into());
            load(&[])
        }
        loaded => loaded,
    }?;
    convert(&scene, neighbours, warnings, reader)
}

/// Tells ufbx whether to go on.
fn poll(progress: &Progress) -> impl Fn(&ufbx::Progress) -> ProgressResult {
    |_| progress.check().map_or(ProgressResult::Cancel, |()| ProgressResult::Continue)
}

/// ufbx skips no byte-order mark, and ends lines only at line feeds.
fn plain_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match text.contains(&b'\n') {
        true => text.into(),
        false => text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect(),
    }
}

fn options(poll: &dyn Fn(&ufbx::Progress) -> ProgressResult) -> LoadOpts<'_> {
    let allocator = || ufbx::AllocatorOpts { memory_limit: MAX_BYTES.saturating_mul(2), ..Default::default() };
    LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        progress_cb: ufbx::ProgressCb::Ref(poll),
        node_depth_limit: MAX_DEPTH,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        clean_skin_weights: true,
        ..Default::default()
    }
}

fn failure(format: &str, error: &ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::Cancelled => Error::Cancelled,
        ErrorType::TruncatedFile => invalid("the file is truncated"),
        ErrorType::BadIndex => invalid("a face uses a vertex, normal or UV that does not exist"),
        ErrorType::NodeDepthLimit => Error::LimitExceeded(format!("its nodes are over {MAX_DEPTH} deep")),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::LimitExceeded("it needs too much memory to load".into())
        }
        ErrorType::UnsupportedVersion => Error::Unsupported("this version of FBX is not supported".into()),
        _ => invalid(format!("the file is truncated, damaged or not {format} ({})", error.description)),
    }
}

/// The text of every MTL file that an OBJ names.
fn material_libraries(obj: &[u8], neighbours: &mut Neighbours, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let (mut library, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let lines = obj.split(|&byte| byte == b'\n').filter_map(|line| line.trim_ascii().strip_prefix(b"mtllib"));
    for line in lines.map(|line| String::from_utf8_lossy(line.trim_ascii())).filter(|line| seen.insert(line.clone())) {
        // The format means several names by spaces, and most exporters mean one.
        let mut found = Vec::from_iter(neighbours.search(line.trim_matches('"'))?);
        if found.is_empty() {
            for name in line.split_whitespace() {
                found.extend(neighbours.search(name)?);
            }
        }
        if found.is_empty() {
            warnings.push(format!("material file {line:?} is missing, so its materials are plain"));
        }
        found.iter().for_each(|text| library.extend([&*plain_text(text), b"\n"].concat()));
    }
    Ok(library)
}

fn convert(
    scene: &ufbx::Scene,
    neighbours: &mut Neighbours,
    warnings: &mut Vec<String>,
    reader: &Reader,
) -> Result<Gltf> {
    check_node_count(scene.nodes.len())?;
    let instances =
        || scene.meshes.iter().flat_map(|mesh| mesh.element.instances.iter().map(move |node| (&**mesh, &**node)));
    check_counts(
        instances().map(|(mesh, _)| mesh.num_vertices).sum(),
        instances().map(|(mesh, _)| mesh.num_triangles).sum(),
    )?;

    let mut gltf = Gltf::new();
    let mut armature = Armature::new(&mut gltf, scene);
    // Every skin lists every joint.
    armature.check_size()?;
    let mut materials = Materials::new(neighbours, warnings);
    for (mesh, node) in instances().filter(|(mesh, _)| mesh.num_triangles > 0) {
        let binding = armature.bind(&mut gltf, mesh, node);
        let mut converted = geometry::convert(&mut gltf, mesh, node, &binding, &mut materials, &reader.progress)?;
        let name = [&node.element.name, &mesh.element.name].into_iter().find(|name| !name.is_empty());
        converted["name"] = name.map_or("Mesh", |name| name).into();
        let holder = json!({"name": converted["name"], "mesh": gltf.push("meshes", converted.clone())});
        armature.place(&mut gltf, holder, node, &binding);
    }
    clips::convert(&mut gltf, scene, &armature, warnings, reader)?;
    armature.finish(&mut gltf);
    Ok(gltf)
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
