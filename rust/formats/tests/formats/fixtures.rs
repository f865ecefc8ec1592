//! Small files, and a plain view of what was written.

use std::io::{Cursor, Write};

use base64::Engine;
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use sinew_core::{Bone, Joint, JointKind, Role, Side, Skeleton, Skin};
use sinew_formats::{Document, read_bytes};

pub const CORNERS: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
/// Wound outwards.
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

/// A glTF under construction.
pub struct Source {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Source {
    /// A tetrahedron with normals, tangents, UVs and a morph target, as mesh 0 on node 0.
    pub fn tetrahedron() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "accessors": [], "bufferViews": [],
            "nodes": [{"name": "Body", "mesh": 0}], "materials": [{"name": "Skin"}],
        });
        let mut source = Self { json, buffer: Vec::new() };
        let attributes = json!({
            "POSITION": source.add(&CORNERS, 5126, "VEC3"),
            "NORMAL": source.add(&CORNERS.map(|corner| (corner - 0.25).normalize()), 5126, "VEC3"),
            "TANGENT": source.add(&[[1_f32, 0.0, 0.0, 1.0]; 4], 5126, "VEC4"),
            "TEXCOORD_0": source.add(&CORNERS.map(Vec3::truncate), 5126, "VEC2"),
        });
        let target = json!({"POSITION": source.add(&[Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::ZERO], 5126, "VEC3")});
        let indices = source.add(FACES.as_flattened(), 5125, "SCALAR");
        let primitive = json!({"attributes": attributes, "indices": indices, "material": 0, "targets": [target]});
        source.json["meshes"] =
            json!([{"name": "Body", "primitives": [primitive], "extras": {"targetNames": ["smile"]}}]);
        source
    }

    /// The tetrahedron skinned to two joints that are listed child first, with a rigid copy on the child,
    /// a socket, and a clip that moves a joint and the morph target.
    pub fn rigged() -> Self {
        let mut source = Self::tetrahedron();
        let joints = source.add(&[[1_u8, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]], 5121, "VEC4");
        let weights = source.add(
            &[[1_f32, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]],
            5126,
            "VEC4",
        );
        let inverses = source.add(&[glam::Mat4::from_translation(Vec3::NEG_Y), glam::Mat4::IDENTITY], 5126, "MAT4");
        let times = source.add(&[0_f32, 1.0], 5126, "SCALAR");
        let turns = source.add(&[Quat::IDENTITY, Quat::from_rotation_x(1.0)], 5126, "VEC4");
        let amounts = source.add(&[0_f32, 1.0], 5126, "SCALAR");
        let json = &mut source.json;
        (json["accessors"][times]["min"], json["accessors"][times]["max"]) = (json!([0]), json!([1]));
        json["meshes"] = json!([json["meshes"][0], json["meshes"][0]]);
        json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = joints.into();
        json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"] = weights.into();
        json["nodes"] = json!([
            {"name": "Body", "mesh": 0, "skin": 0},
            {"name": "Rig", "children": [2]},
            {"name": "Pelvis", "children": [3]},
            {"name": "Skull", "translation": [0, 1, 0], "children": [4, 5]},
            {"name": "Hat", "mesh": 1, "scale": [0.5, 0.5, 0.5]},
            {"name": "Socket"},
        ]);
        json["scenes"][0]["nodes"] = json!([0, 1]);
        json["skins"] = json!([{"joints": [3, 2], "inverseBindMatrices": inverses}]);
        json["animations"] = json!([{
            "samplers": [{"input": times, "output": turns}, {"input": times, "output": amounts}],
            "channels": [
                {"sampler": 0, "target": {"node": 3, "path": "rotation"}},
                {"sampler": 1, "target": {"node": 4, "path": "weights"}},
            ],
        }]);
        source
    }

    /// Adds an accessor with a view of its own.
    pub fn add<T: bytemuck::Pod>(&mut self, rows: &[T], component: u32, kind: &str) -> usize {
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(
            json!({"bufferView": accessors.len(), "componentType": component, "type": kind, "count": rows.len()}),
        );
        let number = accessors.len() - 1;
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(rows)});
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.buffer.extend_from_slice(bytemuck::cast_slice(rows));
        number
    }

    pub fn text(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        let inline =
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.buffer));
        json["buffers"] = json!([{"uri": uri.unwrap_or(&inline), "byteLength": self.buffer.len()}]);
        json.to_string().into_bytes()
    }

    pub fn read(&self) -> Document {
        read_bytes("source.gltf", self.text(None)).unwrap()
    }
}

/// A GLB that was written.
pub struct Written {
    pub json: Value,
    pub binary: Vec<u8>,
    pub document: Document,
}

impl Written {
    /// If `SINEW_TEST_OUTPUT` names a folder, the file is left there for the Khronos validator.
    pub fn new(bytes: Vec<u8>) -> Self {
        if let Some(folder) = std::env::var_os("SINEW_TEST_OUTPUT") {
            let test = std::thread::current().name().unwrap().replace("::", "-");
            std::fs::write(std::path::Path::new(&folder).join(format!("{test}-{}.glb", bytes.len())), &bytes).unwrap();
        }
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let (json, binary) = (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), bytes[28 + length..].to_vec());
        Self { json, binary, document: read_bytes("written.glb", bytes).unwrap() }
    }

    /// Writes a document with the test rig, and checks that no vertex has moved.
    pub fn rigged(document: &Document) -> Self {
        let written = Self::new(document.with_rig(&skeleton(), &skin(document, 2)).unwrap());
        assert_close(&written.document.mesh.positions, &document.mesh.positions);
        written
    }

    pub fn view(&self, view: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][number(view)];
        &self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    /// The rows of an accessor that has no stride.
    pub fn rows<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let accessor = &self.json["accessors"][number(accessor)];
        let read = |place: &Value, size: usize, row: usize| {
            &self.view(&place["bufferView"])[number(&place["byteOffset"]) + row * size..][..size]
        };
        let value = |place: &Value, row: usize| bytemuck::pod_read_unaligned(read(place, size_of::<T>(), row));
        let dense = |row| if accessor["bufferView"].is_null() { T::zeroed() } else { value(accessor, row) };
        let mut rows: Vec<T> = (0..number(&accessor["count"])).map(dense).collect();
        for entry in 0..number(&accessor["sparse"]["count"]) {
            let row: u32 = bytemuck::pod_read_unaligned(read(&accessor["sparse"]["indices"], 4, entry));
            rows[row as usize] = value(&accessor["sparse"]["values"], entry);
        }
        rows
    }

    pub fn primitive(&self, mesh: usize) -> &Value {
        &self.json["meshes"][mesh]["primitives"][0]
    }

    pub fn node_names(&self) -> Vec<&str> {
        self.json["nodes"].as_array().unwrap().iter().filter_map(|node| node["name"].as_str()).collect()
    }

    /// The bytes of the image that a material's texture slot shows.
    pub fn image(&self, slot: &Value) -> &[u8] {
        assert!(slot["index"].is_number(), "the material has no such texture");
        self.view(&self.json["images"][number(&self.json["textures"][number(&slot["index"])]["source"])]["bufferView"])
    }
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

/// Nine turned joints, of every kind.
pub fn skeleton() -> Skeleton {
    let mut skeleton = Skeleton::default();
    skeleton.push(Joint { deforms: false, ..Joint::new("Root", None, Vec3::ZERO) });
    skeleton
        .push(Joint { name: "Hips".into(), ..Joint::with_role(Role::centre(Bone::Hips), Some(0), Vec3::Y, Vec3::ONE) });
    for link in 0..7 {
        let (position, role) = (vec3(0.1 * f32::from(link), 1.5, -0.3), Role::new(Bone::Hair, Side::Left).link(link));
        skeleton.push(Joint {
            rotation: Quat::from_euler(glam::EulerRot::XYZ, 0.3, f32::from(link), -1.0),
            kind: [JointKind::Spring, JointKind::Twist, JointKind::Helper][usize::from(link) % 3],
            ..Joint::with_role(role, Some(1 + usize::from(link)), position, position + Vec3::Z)
        });
    }
    skeleton
}

/// Different weights for each vertex, on the first `influences` + 1 joints.
pub fn skin(document: &Document, influences: usize) -> Skin {
    let mut skin = Skin { influences, ..Skin::default() };
    for vertex in 0..document.mesh.positions.len() {
        let shares = (0..influences).map(|slot| (influences - slot + vertex % 5) as f32);
        skin.joints.extend((0..influences).map(|slot| ((vertex + slot) % (influences + 1)) as u16));
        skin.weights.extend(shares.clone().map(|share| share / shares.clone().sum::<f32>()));
    }
    skin
}

#[track_caller]
pub fn assert_close(found: &[Vec3], wanted: &[Vec3]) {
    assert_eq!(found.len(), wanted.len());
    let tolerance = 2e-5 * wanted.iter().fold(1_f32, |most, point| most.max(point.length()));
    for (row, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!(found.distance(*wanted) <= tolerance, "row {row} is {found}, not {wanted}");
    }
}

#[track_caller]
pub fn assert_same_weights(found: &Skin, wanted: &Skin) {
    assert_eq!(found.vertex_count(), wanted.vertex_count());
    for vertex in 0..wanted.vertex_count() {
        for (joint, weight) in wanted.of(vertex) {
            let own: f32 = found.of(vertex).filter(|own| own.0 == joint).map(|own| own.1).sum();
            assert!((own - weight).abs() < 1e-5, "vertex {vertex} has {own} on joint {joint}, not {weight}");
        }
    }
}

/// Positive if the triangles are wound outwards.
pub fn volume(document: &Document, part: usize) -> f32 {
    let mesh = &document.mesh;
    let corners = mesh.triangles[mesh.parts[part].triangles.clone()]
        .iter()
        .map(|face| face.map(|at| mesh.positions[at as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// A two-by-two picture of one colour.
pub fn picture(colour: [u8; 4], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(colour)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}
