//! One program for every reader. `SINEW_FUZZ_TARGET` names the one to run.
#![no_main]

mod json;
mod models;
mod others;

use std::{path::PathBuf, sync::LazyLock};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use sinew_core::Result;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("SINEW_FUZZ_TARGET").as_deref() {
    Ok("gltf") => |bytes| models::model("a.glb", bytes),
    Ok("stl") => |bytes| models::model("a.stl", bytes),
    Ok("obj") => |bytes| models::model("a.obj", bytes),
    Ok("fbx") => |bytes| models::model("a.fbx", bytes),
    Ok("zip") => models::archive,
    Ok("bvh") => others::bvh,
    Ok("csv") => others::capture,
    Ok("edits") => others::edits,
    Ok("camera") => others::camera,
    Ok("metadata") => others::metadata,
    Ok("checkpoint") => others::checkpoint,
    Ok("blob") => others::blob,
    other => panic!("SINEW_FUZZ_TARGET is {other:?}"),
});

fuzz_target!(|bytes: &[u8]| TARGET(bytes));

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    match json::mutated(&bytes[..size], seed).filter(|changed| changed.len() <= most) {
        Some(changed) => {
            bytes[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(bytes, size, most),
    }
});

/// The value, once any error is known to be one line.
fn accepted<T>(result: Result<T>) -> Option<T> {
    let is_line = |message: &str| !message.is_empty() && !message.contains(['\n', '\r']);
    result.inspect_err(|error| assert!(is_line(&error.to_string()), "{error:?}")).ok()
}

/// For readers that take only paths. run.sh gives each run a temporary folder of its own.
fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = std::env::temp_dir().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}
