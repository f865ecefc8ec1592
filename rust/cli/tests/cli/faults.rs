//! Too little memory, a full disk, and a process that is killed as it writes.
#![cfg(target_os = "linux")]

use std::process::{Command, Output};

use serde_json::json;

use crate::{Desk, text};

/// Runs the program after a line of shell that sets its limits.
fn limited(desk: &Desk, limits: &str, line: &str) -> Output {
    let script = format!("{limits}; exec \"$0\" \"$@\" --threads 1 --quiet");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_sinew")]).args(line.split(' '));
    command.current_dir(desk.path("")).output().unwrap()
}

#[test]
fn input_past_a_limit_is_refused_in_little_memory_and_time() {
    let desk = Desk::with_rigged();
    let gltf = |vertices: usize, nodes: usize| {
        let root = json!({
            "asset": {"version": "2.0"},
            "nodes": vec![json!({"mesh": 0}); nodes],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"componentType": 5126, "count": vertices, "type": "VEC3"}],
        });
        root.to_string()
    };
    let bvh = |joints: usize, frames: usize| {
        let (open, close) = ("JOINT a {\nOFFSET 0 1 0\n".repeat(joints), "}\n".repeat(joints));
        format!("HIERARCHY\n{open}{close}MOTION\nFrames: {frames}\nFrame Time: 1\n")
    };
    desk.put("vertices.gltf", gltf(31_000_000, 1));
    desk.put("instances.gltf", gltf(60_000, 600));
    desk.put("nodes.gltf", gltf(3, 200_001));
    desk.put("values.gltf", "0,".repeat(11_000_000));
    desk.put("joints.bvh", bvh(5000, 1));
    desk.put("frames.bvh", bvh(100, 300_000));
    for name in ["large.fbx", "large.zip", "large.json", "large.sinew"] {
        std::fs::File::create(desk.path(name)).unwrap().set_len(3 << 30).unwrap();
    }
    let lines = ["vertices.gltf", "instances.gltf", "nodes.gltf", "values.gltf", "large.fbx", "large.zip"]
        .map(|name| format!("rig {name} -o out.glb"));
    let others = [
        "retarget rigged.glb -o out.glb --clip joints.bvh",
        "retarget rigged.glb -o out.glb --clip frames.bvh",
        "rig human.glb -o out.glb --edits large.json",
        "untangle rigged.glb -o out.glb --baked large.sinew",
    ];
    for line in lines.iter().map(String::as_str).chain(others) {
        let output = limited(&desk, "ulimit -v 400000; ulimit -t 10", line);
        let message = text(&output.stderr);
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{line}: {message}");
        assert!(["limit", "over", "at most"].iter().any(|word| message.contains(word)), "{line}: {message}");
    }
}

/// A limit on a file's size kills the process in mid-write or, with that signal ignored, fails as a full disk does.
#[test]
fn a_write_that_is_cut_short_changes_nothing() {
    let desk = Desk::with_human();
    desk.put("old.glb", "old");
    desk.put("old.png", "old");
    let before = desk.listing();
    for (signal, code) in [("true", None), ("trap '' XFSZ", Some(1))] {
        for outputs in ["-o new.glb", "-o old.glb --preview old.png"] {
            let limits = format!("{signal}; ulimit -c 0; ulimit -f 16");
            let output = limited(&desk, &limits, &format!("rig human.glb --method geometric {outputs}"));
            assert_eq!(output.status.code(), code, "{}", text(&output.stderr));
            assert_eq!(text(&output.stderr).contains("cannot be written"), code.is_some());
            assert!(desk.listing() == before && desk.bytes("old.glb") == b"old" && desk.bytes("old.png") == b"old");
        }
    }
}
