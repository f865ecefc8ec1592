use serde_json::Value;

use crate::{Desk, HUMAN, text};

#[test]
fn sinews_own_rig_passes_the_bend_test() {
    let desk = Desk::with_rigged();
    let rig = &desk.json("check rigged.glb")["rig"];
    assert_eq!(rig["humanoid"], true);
    assert!(rig["bend"].as_array().unwrap().len() >= 6);
    assert_eq!(rig["findings"], Value::Array(Vec::new()));
    assert!(desk.succeed("check rigged.glb").contains("elbow section kept"));
}

#[test]
fn a_fault_is_located_and_fails_only_a_strict_check() {
    let (desk, mut mesh) = (Desk::new(), HUMAN.clone());
    mesh.triangles[100].reverse();
    mesh.parts[0].name = "Torso\x1b[2J\u{9b}".into();
    desk.put_mesh("flipped.glb", &mesh);
    let summary = desk.succeed("check flipped.glb");
    assert!(summary.contains("1 triangle facing against") && summary.contains("no rig"), "{summary}");
    assert!(summary.contains(r"at Torso\u001b[2J\u009b ("), "{summary}");
    assert!(desk.refuse("check flipped.glb --strict", "flipped.glb").contains("facing against"));

    let printed = desk.succeed("check flipped.glb --json");
    assert!(printed.chars().all(|letter| letter == '\n' || !letter.is_control()));
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(report["mesh"]["findings"][0]["places"][0]["part"], mesh.parts[0].name);
}

#[test]
fn a_preview_has_more_views_of_a_rig_than_of_a_bare_mesh() {
    let desk = Desk::with_rigged();
    let size_of = |name: &str| {
        assert_eq!(desk.json(&format!("preview {name}.glb -o {name}.png --size 128"))["output"], format!("{name}.png"));
        let png = desk.bytes(&format!("{name}.png"));
        [16, 20].map(|offset| u32::from_be_bytes(png[offset..offset + 4].try_into().unwrap()))
    };
    let ([width, bare], [_, rigged]) = (size_of("human"), size_of("rigged"));
    assert!((4 * 128..5 * 128).contains(&width));
    assert!(rigged >= bare + 2 * 128);
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let desk = Desk::with_human();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk.command("check human.glb").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr).as_str()), (Some(0), ""));
}
