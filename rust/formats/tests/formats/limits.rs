//! Small files that describe far more than they hold.

use serde_json::{Value, json};
use sinew_core::{Error, Progress};
use sinew_formats::{Reader, Sampling, limits::*, read, read_clips, read_skeleton};

use crate::{bad_input::refused, fbx, fixtures::*, obj_stl_zip::*, specification::instanced};

#[track_caller]
fn past_a_limit(name: &str, bytes: impl Into<Vec<u8>>, cause: &str) {
    assert!(matches!(refused(name, bytes, cause), Error::LimitExceeded(_)));
}

fn repeat(source: &mut Source, list: &str, row: usize, count: usize) {
    let copies = vec![source.json[list][row].clone(); count];
    source.json[list].as_array_mut().unwrap().extend(copies);
}

#[test]
fn data_is_counted_each_time_that_it_is_referred_to() {
    for list in ["bufferViews", "accessors"] {
        let mut source = Source::tetrahedron();
        let large = source.add(&vec![0_f32; 1 << 16], 5126, "SCALAR");
        repeat(&mut source, list, large, MAX_BYTES >> 18);
        past_a_limit("a.gltf", source.text(None), "the data of its");
    }
    let mut source = Source::tetrahedron();
    source.json["meshes"][0]["name"] = "a".repeat(1 << 16).into();
    repeat(&mut source, "nodes", 0, 1 << 10);
    source.json["scenes"] = json!([]);
    past_a_limit("a.gltf", source.text(None), "once for each instance");

    let folder = folder(&[("a.gltf", &Source::tetrahedron().text(Some("a.bin")))]);
    std::fs::File::create(folder.path().join("a.bin")).unwrap().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert!(matches!(read(folder.path().join("a.gltf")), Err(Error::LimitExceeded(_))));
}

#[test]
fn counts_with_no_data_behind_them_are_refused() {
    let mut source = Source::tetrahedron();
    source.json["accessors"][1] = json!({"componentType": 5126, "type": "VEC3", "count": 20_000_000});
    refused("a.gltf", source.text(None), "has no data");

    let mut source = Source::tetrahedron();
    let packed = json!({"buffer": 0, "byteLength": 48, "byteStride": 12, "count": 100_000_000, "mode": "ATTRIBUTES"});
    source.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": packed});
    refused("a.gltf", source.text(None), "cannot hold");

    let crowd = instanced(|source| json!({"_ID": source.add(&vec![0_u8; MAX_NODES], 5121, "SCALAR")}));
    past_a_limit("a.gltf", crowd.text(None), "nodes");
}

#[test]
fn nesting_and_sheer_numbers_are_limited() {
    past_a_limit("a.gltf", format!("[{}0]", "0,".repeat(MAX_JSON_VALUES)), "too many values");
    refused("a.gltf", "[".repeat(1000), "recursion limit");
    let inner = zip(&[("c.zip", &zip(&[("a.stl", &binary_stl())]))]);
    past_a_limit("a.zip", zip(&[("b.zip", &inner)]), "deep");
    let mut source = Source::tetrahedron();
    source.json["asset"]["version"] = "9".repeat(100_000).into();
    assert!(refused("a.gltf", source.text(None), "version").to_string().len() < 600);
}

#[test]
fn clips_are_limited_all_together() {
    let mut source = Source::rigged();
    source.json["animations"][0]["samplers"][0]["input"] = source.add(&[0_f32, 1e4], 5126, "SCALAR").into();
    source.json["animations"] = Value::from(vec![source.json["animations"][0].clone(); 40]);
    assert!(matches!(source.read().clips(Sampling::Dense), Err(Error::LimitExceeded(_))));
}

#[test]
fn an_endless_take_stops_only_the_jobs_that_need_it() {
    let endless = fbx::with_take().replace("\"\",46186158000", "\"\",46186158000000000");
    let folder = folder(&[("a.fbx", endless.as_bytes())]);
    let path = folder.path().join("a.fbx");
    assert!(matches!(read_clips(&path, Sampling::Keys), Err(Error::LimitExceeded(_))));
    assert_eq!(read_skeleton(&path).unwrap().joints.len(), 2);
    let document = Reader::default().without_takes().document(&path).unwrap();
    assert!(document.replacement_warnings().iter().any(|warning| warning.contains("1 of the file's clips")));
    assert!(Written::rigged(&document).json["animations"].is_null());
}

#[test]
fn every_reader_stops_at_whichever_check_finds_it_cancelled() {
    for (name, bytes) in crate::bad_input::samples() {
        let folder = folder(&[(name, &bytes)]);
        for allowed in 0.. {
            let checks = std::sync::atomic::AtomicUsize::new(0);
            let progress = Progress::watched(move |progress, _| {
                if checks.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == allowed {
                    progress.cancel();
                }
            });
            match Reader::new(&progress).document(&folder.path().join(name)) {
                Ok(_) if allowed > 2 => break,
                Ok(_) => panic!("{name} was read with {allowed} checks"),
                Err(error) => assert!(matches!(error, Error::Cancelled), "{name}: {error}"),
            }
        }
    }
}
