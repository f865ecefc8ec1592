//! What fuzzing has found.

use serde_json::json;

use crate::fixtures::*;

#[test]
fn a_scene_that_lacks_its_skeleton_or_lists_a_child_is_completed() {
    for nodes in [json!([0]), json!([0, 3, 1, "a"])] {
        let mut source = Source::rigged();
        source.json["scenes"][0]["nodes"] = nodes;
        let document = source.read();
        assert_eq!(document.mesh, Source::rigged().read().mesh);
        assert_eq!(Written::new(document.with_morphs(&[]).unwrap()).json["scenes"][0]["nodes"], json!([0, 1]));
    }
}

#[test]
fn a_file_whose_scene_is_empty_keeps_every_mesh_when_joints_are_added() {
    let mut source = Source::rigged();
    source.json["scenes"][0]["nodes"] = json!([]);
    source.json["nodes"].as_array_mut().unwrap().push(json!({"children": [0]}));
    let document = source.read();
    let mut skeleton = document.rig.clone().unwrap().skeleton;
    skeleton.push(sinew_core::Joint::new("Hair", Some(1), glam::Vec3::X));
    let written = Written::new(document.with_added_joints(&skeleton, &skin(&document, 2)).unwrap());
    assert_close(&written.document.mesh.positions, &document.mesh.positions);
}

#[test]
fn an_stl_solid_may_not_end_within_a_facet() {
    let facet = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n";
    let text = format!("solid a\nvertex 0 0 0\nsolid b\n{facet}endsolid\n");
    let error = sinew_formats::read_bytes("a.stl", text.into_bytes()).unwrap_err();
    assert!(error.to_string().contains("three vertices"), "{error}");
}

#[test]
fn a_quantised_tangent_of_the_wrong_width_is_refused() {
    let mut source = Source::tetrahedron();
    source.json["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] =
        source.add(&[[0_u16; 2]; 4], 5123, "VEC2").into();
    let error = sinew_formats::read_bytes("a.gltf", source.text(None)).unwrap_err();
    assert!(error.to_string().contains("TANGENT"), "{error}");
}

#[test]
fn a_joint_outside_the_scene_brings_its_mesh_in_from_the_start() {
    for is_humanoid in [true, false] {
        let mut source = Source::rigged();
        let nodes = source.json["nodes"].as_array_mut().unwrap();
        nodes.push(json!({"name": "Stray", "mesh": 0}));
        let stray = nodes.len() - 1;
        if is_humanoid {
            source.json["extensions"] = json!({"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": stray}]}}});
        } else {
            source.json["skins"].as_array_mut().unwrap().push(json!({"joints": [stray]}));
        }
        let document = source.read();
        let written = Written::new(document.with_weights(&document.rig.as_ref().unwrap().skin).unwrap());
        assert_eq!(written.document.mesh.triangles.len(), document.mesh.triangles.len());
    }
}
