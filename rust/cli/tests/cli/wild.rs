//! Awkward files as users bring them, from the folder that `SINEW_SHARED` names.

use std::{io::Write, path::PathBuf};

use serde_json::Value;

use crate::{Desk, text};

#[test]
fn every_awkward_file_is_rigged_and_drawn() {
    /// Neither is a character.
    const MAY_BE_REFUSED: [&str; 2] = ["chair-ascii.fbx", "expressions-vrm1.vrm"];
    let Some(shared) = std::env::var_os("SINEW_SHARED") else {
        // The test runner would swallow `eprintln!`.
        return std::io::stderr().write_all(b"the awkward files were skipped: SINEW_SHARED is not set\n").unwrap();
    };
    let folder = PathBuf::from(shared).join("corpus/wild");
    let manifest: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    assert!(!manifest.is_empty());
    for name in manifest.iter().map(|entry| entry["file"].as_str().unwrap()) {
        let desk = Desk::new();
        let output =
            desk.command("rig --replace -o out.glb --preview out.png").arg(folder.join(name)).output().unwrap();
        let errors = text(&output.stderr);
        if output.status.success() {
            // `check` fails on weights that are missing or not valid.
            assert!(desk.json("check out.glb")["rig"]["joints"].as_u64() > Some(0), "{name}");
            assert!(desk.bytes("out.png").starts_with(b"\x89PNG"), "{name}");
        } else {
            assert!(MAY_BE_REFUSED.contains(&name), "{errors}");
            assert!(errors.lines().count() == 1 && errors.contains(name) && desk.listing().is_empty(), "{errors}");
        }
    }
}
