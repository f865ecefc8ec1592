//! `sinew face`, and faces in the other commands.

use super::*;

/// Holds `sample.glb`, which has eyeballs.
fn with_sample() -> Desk {
    let desk = Desk::new();
    desk.put("sample.glb", include_bytes!("../../../../samples/character.glb"));
    desk
}

fn shape_names(desk: &Desk, name: &str) -> Vec<String> {
    desk.keep_for_validator(name);
    formats::read(desk.path(name)).unwrap().morphs().unwrap().into_iter().map(|morph| morph.name).collect()
}

#[test]
fn shapes_are_made_kept_checked_and_drawn() {
    let desk = with_sample();
    let report = desk.json("face sample.glb -o face.glb --normals --strength mouthSmile=0 --preview sheet.png");
    assert_eq!((&report["shapes"][0]["source"], &report["forward"]), (&"generated".into(), &"+z".into()));
    assert_eq!(report["shapes"][23]["reason"], "its strength is 0");
    assert!(shape_names(&desk, "face.glb").len() == 52 && desk.bytes("sheet.png").starts_with(b"\x89PNG"));
    let summary = desk.succeed("face face.glb -o again.glb --overwrite mouthSmile --visemes");
    assert!(summary.contains("2 generated, 50 kept"), "{summary}");
    assert_eq!(shape_names(&desk, "again.glb").len(), 67);
    assert!(desk.succeed("check again.glb").contains("face: 52 of 52 shapes"));

    desk.put("take.csv", "Timecode,BlendShapeCount,JawOpen\r\n10:00:00:00.0,61,0\r\n10:00:00:03.0,61,1\r\n");
    desk.succeed("preview face.glb -o take.png --capture take.csv --size 128");
    assert_eq!(desk.bytes("take.png").windows(4).filter(|chunk| chunk == b"fcTL").count(), 4);
    desk.refuse("preview face.glb -o late.png --capture take.csv --start 9", "cannot start at 9");
    desk.refuse("preview face.glb -o take.csv --capture take.csv", "never overwritten");
    desk.refuse("preview sample.glb -o none.png --face", "run sinew face first");
}

#[test]
fn rig_makes_the_shapes_around_the_same_edits_file() {
    let desk = with_sample();
    let found = desk.json("face sample.glb -o face.glb");
    let mut pin = found["landmarks"].as_array().unwrap().iter().find(|own| own["landmark"] == "chin").unwrap().clone();
    pin["position"][0] = 0.0078125.into();
    desk.put("edits.json", serde_json::json!({"version": 1, "drop": ["little"], "face": {"pins": [pin]}}).to_string());
    let report = desk.json("rig sample.glb -o rigged.glb --face --edits edits.json");
    assert!(report["face"]["landmarks"].as_array().unwrap().contains(&pin) && report["fingers"]["left"] == 4);
    assert!(shape_names(&desk, "rigged.glb").len() == 52 && names(&desk.rig_of("rigged.glb")).len() > 20);
    desk.put("edits.json", r#"{"version": 1, "face": {"pins": [{"landmark": "ear", "position": [0, 0, 0]}]}}"#);
    desk.refuse("face sample.glb -o other.glb --edits edits.json", "edits.json");
}

#[test]
fn no_face_fails_face_and_only_warns_rig() {
    let desk = Desk::new();
    let corners = (0..8).map(|at| sinew::glam::vec3((at & 1) as f32, (at & 2) as f32 * 2.0, (at & 4) as f32 / 4.0));
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    desk.put_mesh("post.glb", &Mesh::new(corners.collect(), triangles.collect()));
    assert!(desk.refuse("face post.glb -o face.glb --preview sheet.png", "post.glb").contains("no face"));
    let report = desk.json("rig post.glb -o rigged.glb --face");
    assert!(report["face"].is_null() && report["warnings"].to_string().contains("no face shapes are made"));
}
