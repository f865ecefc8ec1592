//! Makes a document from arrays.

use glam::Vec3;
use serde_json::{Value, json};
use sinew_core::{Error, Mesh, Part, Result, Skeleton, Skin};

use crate::{Document, Format, gltf::Gltf};

/// A GLB of a mesh, with smooth normals, two-sided materials and one glTF mesh for each part.
///
/// `colours` holds a linear RGB colour for each vertex. Parts that share vertices are written as one.
pub fn write_glb(mesh: &Mesh, colours: Option<&[Vec3]>, rig: Option<(&Skeleton, &Skin)>) -> Result<Vec<u8>> {
    mesh.validate()?;
    if colours.is_some_and(|colours| colours.len() != mesh.positions.len()) {
        return Err(Error::InvalidArgument("there has to be one colour for each vertex".into()));
    }
    let whole = [Part { vertices: 0..mesh.positions.len(), triangles: 0..mesh.triangles.len(), ..Part::default() }];
    let parts = if is_partitioned(mesh) { &mesh.parts[..] } else { &whole };
    let (mut gltf, normals) = (Gltf::new(), smooth_normals(mesh));
    for part in parts {
        let rows = part.vertices.clone();
        let mut attributes = json!({
            "POSITION": gltf.push_positions(&mesh.positions[rows.clone()]),
            "NORMAL": gltf.push_attribute(&normals[rows.clone()], 3),
        });
        let mut material = matte(&part.material);
        material["doubleSided"] = true.into();
        if let Some(colours) = colours {
            paint(&mut gltf, &colours[rows.clone()], &mut attributes, &mut material);
        }
        let corners = mesh.triangles[part.triangles.clone()].as_flattened();
        let indices = gltf.push_indices(&corners.iter().map(|corner| corner - rows.start as u32).collect::<Vec<_>>());
        let material = gltf.push_once("materials", material);
        let name = if part.name.is_empty() { "Mesh" } else { &part.name };
        add_mesh_node(
            &mut gltf,
            name,
            vec![json!({"attributes": attributes, "indices": indices, "material": material})],
        );
    }
    finish_scene(&mut gltf);
    match rig {
        Some((skeleton, skin)) => Document::new(gltf, Format::Gltf, Vec::new())?.with_rig(skeleton, skin),
        None => gltf.pack(),
    }
}

/// Engines ignore vertex colours by default, so a part of one colour has it in its material.
fn paint(gltf: &mut Gltf, colours: &[Vec3], attributes: &mut Value, material: &mut Value) {
    let colours: Vec<Vec3> = colours.iter().map(|colour| colour.max(Vec3::ZERO).min(Vec3::ONE)).collect();
    if colours.iter().all(|&colour| colour == colours[0]) {
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!(colours[0].extend(1.0).to_array());
    } else {
        attributes["COLOR_0"] = gltf.push_attribute(&colours, 3).into();
    }
}

/// Whether the parts cover the mesh in order, each with triangles that use only its own vertices.
fn is_partitioned(mesh: &Mesh) -> bool {
    let ends = mesh.parts.iter().try_fold((0, 0), |starts, part| {
        let corners = mesh.triangles.get(part.triangles.clone())?.as_flattened();
        let own = !corners.is_empty() && corners.iter().all(|&corner| part.vertices.contains(&(corner as usize)));
        (own && starts == (part.vertices.start, part.triangles.start))
            .then_some((part.vertices.end, part.triangles.end))
    });
    ends == Some((mesh.positions.len(), mesh.triangles.len()))
}

fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![glam::DVec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize].as_dvec3());
        triangle.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(glam::DVec3::Y).as_vec3()).collect()
}

/// A white, non-metallic material. glTF's default is a metal.
pub(crate) fn matte(name: &str) -> Value {
    json!({"name": name, "pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": 0.8}})
}

pub(crate) fn add_mesh_node(gltf: &mut Gltf, name: &str, primitives: Vec<Value>) {
    let mesh = gltf.push("meshes", json!({"name": name, "primitives": primitives}));
    gltf.push("nodes", json!({"name": name, "mesh": mesh}));
}

/// Makes a scene of every node, for a document that has no hierarchy.
pub(crate) fn finish_scene(gltf: &mut Gltf) {
    let nodes: Vec<usize> = (0..gltf.list("nodes").len()).collect();
    gltf.json["scene"] = gltf.push("scenes", json!({"nodes": nodes})).into();
}
