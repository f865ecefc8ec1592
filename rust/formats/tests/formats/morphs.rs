//! Morph targets, read and added.

use glam::{Vec3, vec3};
use serde_json::{Value, json};
use sinew_formats::{Document, read_bytes};
use sinew_morphs::Morph;

use crate::fixtures::{Source, Written, assert_close};

fn dense(document: &Document, name: &str) -> Vec<Vec3> {
    let mut rows = vec![Vec3::ZERO; document.mesh.positions.len()];
    let morph = document.morphs().unwrap().into_iter().find(|morph| morph.name == name).unwrap();
    morph.offsets.iter().for_each(|&(vertex, offset)| rows[vertex as usize] = offset);
    rows
}

fn add(source: &Source, morphs: &[Morph]) -> Written {
    let document = source.read();
    let written = Written::new(document.with_morphs(morphs).unwrap());
    assert_eq!((&written.document.mesh, &written.document.rig), (&document.mesh, &document.rig));
    written
}

#[test]
fn instances_get_their_own_offsets_through_turns_scales_and_mirrors() {
    let mut source = Source::tetrahedron();
    source.json["nodes"] = json!([
        {"mesh": 0, "rotation": [0, 0.6, 0, 0.8], "scale": [2, 1, 4]}, {"mesh": 0, "scale": [-1, 1, 1]}, {"mesh": 0},
    ]);
    source.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let (before, by) = (source.read(), vec3(0.1, 0.2, 0.3));
    let (normals, turned) = (before.normals().unwrap(), vec3(0.6, 0.0, 0.8));
    let mut morph = Morph::new("jawOpen", vec![(1, by), (6, by)]);
    morph.normals = vec![(1, turned - normals[1])];
    let written = add(&source, &[morph]);
    let wanted: Vec<Vec3> = (0..12).map(|vertex| by * f32::from(vertex == 1 || vertex == 6)).collect();
    assert_close(&dense(&written.document, "jawOpen"), &wanted);
    assert_close(&dense(&written.document, "smile"), &dense(&before, "smile"));
    assert_eq!(written.json["meshes"][2]["extras"]["targetNames"], json!(["smile"]));
    let target = &written.primitive(1)["targets"][1]["POSITION"];
    assert_eq!(written.rows::<Vec3>(target)[2], vec3(-0.1, 0.2, 0.3));
    assert_eq!(written.json["accessors"][target.as_u64().unwrap() as usize]["sparse"]["count"], 1);
    let stored = |accessor: &Value| written.rows::<Vec3>(accessor)[1];
    let normal =
        stored(&written.primitive(0)["attributes"]["NORMAL"]) + stored(&written.primitive(0)["targets"][1]["NORMAL"]);
    let world = glam::Quat::from_xyzw(0.0, 0.6, 0.0, 0.8) * (normal / vec3(2.0, 1.0, 4.0));
    assert_close(&[world.normalize()], &[turned]);
}

#[test]
fn weights_and_their_animations_grow_with_the_targets() {
    let mut source = Source::rigged();
    (source.json["meshes"][1]["weights"], source.json["nodes"][4]["weights"]) = (json!([0.25]), json!([0.5]));
    let written =
        add(&source, &[Morph::new("a", vec![(0, Vec3::X), (4, Vec3::X)]), Morph::new("b", vec![(5, Vec3::Y)])]);
    assert_eq!(written.json["meshes"][1]["weights"], json!([0.25, 0, 0]));
    assert_eq!(written.json["nodes"][4]["weights"], json!([0.5, 0, 0]));
    let clip = &written.json["animations"][0];
    let sampler = &clip["samplers"][clip["channels"][1]["sampler"].as_u64().unwrap() as usize];
    assert_eq!(written.rows::<f32>(&sampler["output"]), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(written.json["meshes"][0]["extras"]["targetNames"], json!(["smile", "a"]));
    assert_close(&dense(&written.document, "a")[..5], &[Vec3::X, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::X]);
}

#[test]
fn a_target_of_the_same_name_is_replaced_where_it_stands_in_every_mesh() {
    let written = add(&Source::rigged(), &[Morph::new("Smile", vec![(0, Vec3::Z)]), Morph::new("empty", Vec::new())]);
    let morphs = written.document.morphs().unwrap();
    assert_eq!(morphs, [Morph::new("smile", vec![(0, Vec3::Z)]), Morph::new("empty", Vec::new())]);
    assert!(Source::rigged().read().with_morphs(&[Morph::new("far", vec![(8, Vec3::Z)])]).is_err());
}

#[test]
fn an_old_vrm_keeps_its_binds_and_gains_perfect_sync() {
    let mut source = Source::tetrahedron();
    source.json["meshes"][0]["primitives"][0]["extras"] = source.json["meshes"][0]["extras"].take();
    source.json["meshes"][0]["extras"] = json!({});
    let own = json!({"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 0, "weight": 50}]});
    let groups = json!([own, {"name": "A", "presetName": "a", "binds": []}]);
    source.json["extensions"] = json!({"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}});
    source.json["extensionsUsed"] = json!(["VRM"]);
    assert_eq!(dense(&source.read(), "VRM:happy")[2], 0.5 * Vec3::X);
    let written = add(&source, &[Morph::new("jawOpen", vec![(0, Vec3::Y)])]);
    assert_eq!(written.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"][0], own);
    assert_eq!(written.primitive(0)["extras"]["targetNames"], json!(["smile", "jawOpen"]));
    assert_eq!(dense(&written.document, "VRM:JawOpen")[0], Vec3::Y);
    assert_eq!(dense(&written.document, "VRM:aa")[0], 0.7 * Vec3::Y);
}

#[test]
fn a_new_vrm_keeps_an_expression_that_only_changes_a_texture() {
    let mut source = Source::tetrahedron();
    let blink = json!({"textureTransformBinds": [{"material": 0, "offset": [0, 0.5]}]});
    source.json["extensions"] = json!({"VRMC_vrm": {"expressions": {"preset": {"blink": blink}}}});
    source.json["extensionsUsed"] = json!(["VRMC_vrm"]);
    let written = add(&source, &[Morph::new("eyeBlinkLeft", vec![(0, Vec3::Y)])]);
    let expressions = &written.json["extensions"]["VRMC_vrm"]["expressions"];
    assert_eq!(expressions["preset"]["blink"], blink);
    let bound = json!({"morphTargetBinds": [{"node": 0, "index": 1, "weight": 1.0}]});
    assert_eq!(expressions["preset"]["blinkLeft"], bound);
    let tracked = json!({"morphTargetBinds": bound["morphTargetBinds"], "overrideBlink": "block"});
    assert_eq!(expressions["custom"]["EyeBlinkLeft"], tracked);
}

#[test]
fn an_fbx_keeps_its_shape_beside_a_new_one() {
    let document = read_bytes("skinned.fbx", include_bytes!("skinned.fbx").to_vec()).unwrap();
    let written = Written::new(document.with_morphs(&[Morph::new("jawOpen", vec![(0, Vec3::Y)])]).unwrap());
    assert!(dense(&document, "smile").iter().any(|offset| *offset != Vec3::ZERO));
    assert_close(&dense(&written.document, "smile"), &dense(&document, "smile"));
    assert_close(&dense(&written.document, "jawOpen")[..1], &[Vec3::Y]);
}
