//! The commands that change a mesh.

use super::*;

fn document(desk: &Desk, name: &str) -> formats::Document {
    desk.keep_for_validator(name);
    formats::read(desk.path(name)).unwrap()
}

#[test]
fn each_level_gets_a_file_with_the_same_skeleton() {
    let desk = Desk::with_rigged();
    let report =
        desk.json("lods rigged.glb -o hero.glb --lods 4000,1000 --lod-influences 4,2 --drop-fingers 2 --split-head");
    assert_eq!(document(&desk, "hero.glb").mesh.triangles.len(), HUMAN.triangles.len());
    for (number, (budget, influences)) in [(4000, 4), (1000, 2)].into_iter().enumerate() {
        let name = format!("hero_LOD{}.glb", number + 1);
        let level = document(&desk, &name);
        assert_eq!(report["levels"][number]["triangles"], level.mesh.triangles.len());
        assert!(level.mesh.triangles.len() <= budget);
        assert_eq!(names(level.rig.as_ref().unwrap()), names(&desk.rig_of("rigged.glb")));
        assert_eq!(most_influences(level.rig.as_ref().unwrap()), influences);
    }
    assert!(report["levels"][1]["joints"].as_u64() < report["levels"][0]["joints"].as_u64());
}

#[test]
fn levels_are_written_in_the_outputs_format() {
    let desk = Desk::with_rigged();
    desk.succeed("lods rigged.glb -o hero.fbx --lods 2000");
    desk.succeed("lods rigged.glb -o hero.vrm --lods 2000");
    assert!(desk.bytes("hero_LOD1.fbx").starts_with(b"Kaydara FBX Binary"));
    assert!(document(&desk, "hero_LOD1.vrm").has_humanoid());
    assert_eq!(desk.rig_of("hero_LOD1.vrm").skeleton, desk.rig_of("hero.vrm").skeleton);
}

#[test]
fn a_level_that_cannot_be_made_leaves_no_file() {
    let desk = Desk::with_rigged();
    desk.refuse("lods rigged.glb -o hero.glb --lods 4000,60", "too small for the skeleton");
    desk.refuse("lods rigged.glb -o hero.glb --lods 4000 --drop-face 2", "no level 2");
    desk.put("hero_LOD1.glb", &*RIGGED);
    desk.refuse("lods hero_LOD1.glb -o hero.glb --lods 4000", "never overwritten");
}

#[test]
fn check_says_that_a_face_is_sealed_until_it_is_opened() {
    let desk = Desk::new();
    desk.put("bust.glb", &*painted_bust::GLB);
    let is_sealed = |name: &str| text(&desk.run(&format!("check {name} --json")).stdout).contains("sealed_face");
    assert!(is_sealed("bust.glb"));
    let report = desk.json("face bust.glb -o open.glb --open");
    assert!(report["opened"]["eyes"] == true && report["opened"]["mouth"] == true);
    assert_eq!(document(&desk, "open.glb").morphs().unwrap().len(), 52);
    assert!(!is_sealed("open.glb"));
}

#[test]
fn a_modelled_face_is_not_called_sealed_once_it_has_shapes() {
    let desk = Desk::new();
    desk.put("sample.glb", include_bytes!("../../../../samples/character.glb"));
    desk.succeed("rig sample.glb -o hero.glb --method geometric --face");
    assert!(!desk.succeed("check hero.glb --json").contains("sealed_face"));
}

#[test]
fn a_head_with_no_face_is_not_opened() {
    let desk = Desk::new();
    desk.put_mesh("blank.glb", &painted_bust::lathed());
    desk.refuse("face blank.glb -o open.glb --open", "no face to open");
}
