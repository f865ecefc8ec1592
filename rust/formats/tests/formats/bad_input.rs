//! Bad input gets one line that names the file and the cause.

use glam::Vec3;
use serde_json::{Value, json};
use sinew_core::Error;
use sinew_formats::{read, read_bytes, write_atomically, write_together};

use crate::{
    fbx,
    fixtures::*,
    obj_stl_zip::{OBJ, binary_stl, text_stl},
};

#[track_caller]
pub fn refused(name: &str, bytes: impl Into<Vec<u8>>, cause: &str) -> Error {
    let error = read_bytes(name, bytes.into()).unwrap_err();
    let message = error.to_string();
    assert!(message.starts_with(name) && message.contains(cause) && !message.contains('\n'), "{message}");
    error
}

fn changed(pointer: &str, value: Value) -> Vec<u8> {
    let mut source = Source::rigged();
    *source.json.pointer_mut(pointer).unwrap() = value;
    source.text(None)
}

fn glb() -> Vec<u8> {
    let document = Source::rigged().read();
    document.with_weights(&skin(&document, 1)).unwrap()
}

pub fn samples() -> [(&'static str, Vec<u8>); 7] {
    [
        ("a.glb", glb()),
        ("a.gltf", Source::rigged().text(None)),
        ("a.stl", binary_stl()),
        ("b.stl", text_stl().into()),
        ("a.zip", zip(&[("a.stl", &binary_stl())])),
        ("a.fbx", fbx::skinned().into()),
        ("a.obj", OBJ.into()),
    ]
}

#[test]
fn empty_truncated_and_foreign_files() {
    for (name, bytes) in samples() {
        refused(name, "", "empty");
        refused(name, "Dear reader,\nthis is not a mesh.\n", "");
        refused(name, "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
        // An OBJ has no end to miss.
        if name != "a.obj" {
            refused(name, &bytes[..bytes.len() * 2 / 3], "truncated");
        }
    }
    refused("a.blend", "BLENDER", "not a mesh file");
    refused("a.obj", "v 0 0 0\n", "no triangles");
    refused("a.zip", zip(&[("notes.txt", b"hello")]), "holds no");
    refused("a.zip", zip(&[("a.stl", b"x"), ("b.obj", b"x")]), "2 models");
    refused("a.zip", zip(&[("in.stl", b"")]), "in.stl: the file is empty");
    assert!(read("no/such.glb").unwrap_err().to_string().starts_with("no/such.glb: cannot be read"));
}

#[test]
fn broken_references_and_numbers() {
    refused("a.gltf", Source::rigged().text(Some("gone.bin")), "\"gone.bin\" is missing");
    refused("a.gltf", changed("/nodes/5", json!({"children": [1]})), "cycle");
    refused("a.gltf", changed("/nodes/5", json!({"children": [0, 0]})), "two parents");
    refused("a.gltf", changed("/nodes/0/mesh", json!(9)), "mesh 9");
    refused("a.gltf", changed("/accessors/0/count", json!(5)), "past the end");
    refused("a.gltf", changed("/skins/0/joints", json!([3])), "joint 1");
    refused("a.gltf", changed("/nodes/4/scale", json!([1e300, 1, 1])), "not finite");
    let mut source = Source::tetrahedron();
    source.buffer[12..24].copy_from_slice(bytemuck::bytes_of(&Vec3::NAN));
    refused("a.gltf", source.text(None), "vertex 1 is not finite");
    refused("a.obj", OBJ.replace("v 1 0 0", "v nan 0 0"), "not finite");
    refused("a.obj", OBJ.replace("f 1/1", "f 9/1"), "does not exist");
    refused("a.stl", text_stl().replace("1e0", "inf"), "not finite");
    refused("a.stl", text_stl().replace("1e0", "1,5"), "not three numbers");
}

#[test]
fn input_past_the_limits_is_refused_before_it_is_loaded() {
    for count in [40_000_000_u64, u64::MAX] {
        let huge = changed("/accessors/0", json!({"componentType": 5126, "type": "VEC3", "count": count}));
        assert!(matches!(refused("a.gltf", huge, "the limit is"), Error::LimitExceeded(_)));
    }
    let mut archive = zip(&[("a.stl", &binary_stl())]);
    let directory = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    for (size, cause) in [(1_u32 << 30, "times its size"), (u32::MAX - 1, "the limit is"), (10, "damaged")] {
        archive[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        refused("a.zip", archive.clone(), cause);
    }
}

/// Returns whether the file could be read. One that is read has to be written, or refused, without a panic.
fn survives(name: &str, bytes: Vec<u8>) -> bool {
    let Ok(document) = read_bytes(name, bytes) else { return false };
    let replaced = document.with_rig(&skeleton(), &skin(&document, 2));
    let reskinned = document.rig.as_ref().map(|rig| document.with_weights(&rig.skin));
    document.replacement_warnings();
    for written in std::iter::once(replaced).chain(reskinned).flatten() {
        assert!(read_bytes("out.glb", written).unwrap().rig.is_some());
    }
    true
}

#[test]
fn damaged_bytes_never_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    for (name, sound) in samples() {
        let damaged = (0..300).map(|_| {
            let (mut bytes, at) = (sound.clone(), random.usize(..sound.len()));
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes[at] = random.u8(b'0'..=b'9'),
            }
            bytes
        });
        assert!(damaged.filter(|bytes| survives(name, bytes.clone())).count() > 0, "{name} was never read");
    }
}

#[test]
fn no_json_value_of_the_wrong_kind_panics() {
    fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
        let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(key, item)| (key.to_string(), item));
        fields.chain(items).for_each(|(key, inner)| pointers(inner, format!("{path}/{key}"), found));
        found.extend(Some(path).filter(|path| !path.is_empty()));
    }
    let mut all = Vec::new();
    pointers(&Source::rigged().json, String::new(), &mut all);
    let wrong = [json!(null), json!(0), json!(1), json!(-1), json!(1e19), json!("x"), json!([]), json!([1]), json!({})];
    let cases = all.iter().flat_map(|pointer| wrong.iter().map(move |value| changed(pointer, value.clone())));
    assert!(cases.filter(|bytes| survives("a.gltf", bytes.clone())).count() > 100);
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let folder = folder(&[("old.glb", b"old"), ("taken/file", b"")]);
    for path in ["taken", "absent/new.glb"] {
        assert!(matches!(write_atomically(folder.path().join(path), b"new"), Err(Error::Io(_))));
    }
    let [old, new, absent] = ["old.glb", "new.glb", "absent/new.glb"].map(|name| folder.path().join(name));
    assert!(write_together(&[(&old, b"new"), (&new, b"new"), (&absent, b"new")]).is_err());
    assert_eq!(std::fs::read(&old).unwrap(), b"old");
    write_atomically(folder.path().join("old.glb"), b"new").unwrap();
    assert_eq!(std::fs::read(folder.path().join("old.glb")).unwrap(), b"new");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
