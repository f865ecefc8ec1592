use serde_json::json;

use crate::{Desk, RIGGED, text};

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

#[test]
fn every_command_names_a_bad_file_and_its_cause() {
    let desk = Desk::with_human();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "lost.bin", "byteLength": 36 }],
    });
    desk.put("a.glb", "");
    desk.put("b.glb", &desk.bytes("human.glb")[..5000]);
    desk.put("c.obj", "Dear reader,\nthis is a letter.\n");
    desk.put("d.gltf", gltf.to_string());
    desk.put("e.obj", TETRAHEDRON.replace("v 0 0 1", "v 0 0 nan"));
    let causes = [
        ("a.glb", "empty"),
        ("b.glb", "truncated"),
        ("c.obj", "no "),
        ("d.gltf", "lost.bin"),
        ("e.obj", "finite"),
        ("absent.glb", "No such file"),
    ];
    for (name, cause) in causes {
        for command in ["rig # -o out.glb --preview out.png", "skin # -o out.glb", "check #", "preview # -o out.png"] {
            let message = desk.refuse(&command.replace('#', name), name);
            assert!(message.contains(cause) || cfg!(windows) && name == "absent.glb", "{message}");
        }
    }
}

#[test]
fn a_flat_mesh_is_refused() {
    let desk = Desk::new();
    desk.put("card.obj", TETRAHEDRON.replace("v 0 0 1", "v 1 1 0"));
    for line in ["rig card.obj -o out.glb", "check card.obj"] {
        assert!(desk.refuse(line, "card.obj").contains("flat"));
    }
}

#[test]
fn no_input_is_overwritten_and_no_output_is_left_by_a_failure() {
    let desk = Desk::with_rigged();
    desk.refuse("skin rigged.glb -o ./rigged.glb", "rigged.glb");
    desk.refuse("preview rigged.glb -o rigged.glb", "rigged.glb");
    desk.refuse("rig human.glb -o rigged.glb --skeleton rigged.glb", "rigged.glb");
    desk.refuse("skin human.glb -o rigged.glb --from rigged.glb", "rigged.glb");
    desk.refuse("rig human.glb -o out.glb --preview rigged.glb --skeleton rigged.glb", "rigged.glb");
    desk.refuse("rig human.glb -o out.glb --preview out.glb", "out.glb");
    desk.refuse("rig human.glb -o out.glb --preview nowhere/bend.png", "bend.png");
    desk.refuse("rig human.glb -o nowhere/out.glb --preview bend.png", "out.glb");
    desk.put("edits.json", "{ \"version\": ");
    desk.refuse("rig human.glb -o rigged.glb --edits edits.json", "edits.json");
    assert!(desk.bytes("rigged.glb") == *RIGGED);
}

#[test]
fn a_wrong_option_is_a_usage_error_that_names_it() {
    let desk = Desk::with_human();
    let wrong = [
        "--influences 9",
        "--influences 0",
        "--names maya",
        "--up w",
        "--threads 0",
        "--replace --keep-rig",
        "--plan cat",
    ];
    for flags in wrong {
        let output = desk.run(&format!("rig human.glb -o out.glb {flags}"));
        assert_eq!(output.status.code(), Some(2), "{flags}");
        assert!(text(&output.stderr).lines().next().unwrap().contains(flags.split(' ').next().unwrap()), "{flags}");
    }
    assert_eq!(desk.listing().len(), 1);
}

#[test]
fn control_characters_in_arguments_stay_text() {
    let desk = Desk::new();
    assert!(!desk.refuse("check two\nlines\x1b[31m.glb", "lines").contains('\x1b'));
    assert!(!text(&desk.run("rig a.glb -o b.glb --plan \x1b]0;title\x07").stderr).contains(['\x1b', '\x07']));
}
