//! Reading, replacing and extending rigs.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use sinew_core::{Axis, Error, Joint, Skin};
use sinew_formats::{Format, read_skeleton};

use crate::fixtures::*;

#[test]
fn a_rig_is_read_back_whole_with_any_number_of_influences() {
    let (document, wanted) = (Source::tetrahedron().read(), skeleton());
    for influences in 1..=8 {
        let written = Written::new(document.with_rig(&wanted, &skin(&document, influences)).unwrap());
        assert_eq!(written.primitive(0)["attributes"]["JOINTS_1"].is_number(), influences > 4);
        assert_eq!(written.json["nodes"][3]["extras"]["sinew"]["kind"], "spring");
        assert!(written.json["nodes"][2]["extras"]["sinew"]["kind"].is_null());
        assert!(written.json["nodes"].as_array().unwrap().iter().all(|node| node["scale"].is_null()));
        let rig = written.document.rig.unwrap();
        assert_same_weights(&rig.skin, &skin(&document, influences));
        assert_eq!(rig.skeleton.joints.len(), wanted.joints.len());
        for (found, wanted) in rig.skeleton.joints.iter().zip(&wanted.joints) {
            let points = |joint: &Joint| {
                [
                    joint.position,
                    joint.tail.unwrap_or(Vec3::NEG_ONE),
                    joint.rotation * Vec3::X,
                    joint.rotation * Vec3::Y,
                ]
            };
            assert_close(&points(found), &points(wanted));
            assert_eq!(
                &Joint { position: wanted.position, rotation: wanted.rotation, tail: wanted.tail, ..found.clone() },
                wanted
            );
        }
    }
}

#[test]
fn many_joints_and_many_roots_can_be_written() {
    let (document, mut skeleton) = (Source::tetrahedron().read(), skeleton());
    (0..300).for_each(|number| _ = skeleton.push(Joint::new(format!("loose{number}"), None, Vec3::X)));
    let skin = Skin { influences: 1, joints: vec![308, 256, 255, 0], weights: vec![1.0; 4] };
    let written = Written::new(document.with_rig(&skeleton, &skin).unwrap());
    assert_eq!(written.json["scenes"][0]["nodes"].as_array().unwrap().len(), 2);
    assert_same_weights(&written.document.rig.unwrap().skin, &skin);
}

#[test]
fn a_source_rig_has_parents_first_and_carries_rigid_meshes() {
    let rig = Source::rigged().read().rig.unwrap();
    assert_eq!(rig.skeleton.joints, [Joint::new("Pelvis", None, Vec3::ZERO), Joint::new("Skull", Some(0), Vec3::Y)]);
    let on_skull: Vec<f32> =
        (0..8).map(|vertex| rig.skin.of(vertex).filter(|own| own.0 == 1).map(|own| own.1).sum()).collect();
    assert_eq!(on_skull, [0.0, 0.5, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn repeated_joint_names_are_reported_and_left_in_the_file() {
    let mut source = Source::rigged();
    source.json["nodes"][3]["name"] = "Pelvis".into();
    let document = source.read();
    let rig = document.rig.as_ref().unwrap();
    assert!(document.warnings[0].contains("\"Pelvis\"") && rig.skeleton.joints[1].name == "Pelvis_1");
    assert_eq!(Written::new(document.with_weights(&rig.skin).unwrap()).node_names()[2..4], ["Pelvis", "Pelvis"]);
}

#[test]
fn a_file_saved_in_a_pose_is_read_and_rigged_as_it_was_modelled() {
    let modelled = Source::rigged().read();
    for hips in [Quat::IDENTITY, Quat::from_rotation_x(0.2)] {
        let mut source = Source::rigged();
        source.json["nodes"][2]["rotation"] = json!(hips);
        source.json["nodes"][3]["rotation"] = json!(Quat::from_rotation_z(1.0));
        source.json["nodes"][1]["scale"] = json!([2, 2, 2]);
        let document = source.read();
        let doubled: Vec<Vec3> = modelled.mesh.positions.iter().map(|&point| point * 2.0).collect();
        assert_close(&document.mesh.positions, &doubled);
        assert_close(&[document.rig.as_ref().unwrap().skeleton.joints[1].position], &[Vec3::Y * 2.0]);
        assert!(document.replacement_warnings().iter().any(|warning| warning.contains("pose")));
        assert_close(&Written::rigged(&document).document.mesh.positions, &doubled);

        let reskinned = Written::new(document.with_weights(&document.rig.as_ref().unwrap().skin).unwrap());
        assert_close(&reskinned.document.mesh.positions, &doubled);
        assert_eq!(reskinned.json["nodes"][3]["rotation"], source.json["nodes"][3]["rotation"]);
    }
}

#[test]
fn joints_that_are_scaled_to_reshape_the_mesh_are_left_as_they_are_shown() {
    let mut source = Source::rigged();
    source.json["nodes"][3]["rotation"] = json!(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    source.json["nodes"][3]["scale"] = json!([2, 2, 2]);
    let document = source.read();
    assert_close(&document.mesh.positions[..4], &[Vec3::ZERO, vec3(1.5, 1.5, 0.0), Vec3::Y, Vec3::Z]);
    let written = Written::rigged(&document);
    assert_close(&written.rows(&written.primitive(0)["targets"][0]["POSITION"])[2..3], &[Vec3::Y * 2.0]);
    let reskinned = Written::new(document.with_weights(&skin(&document, 1)).unwrap());
    assert_close(&reskinned.document.mesh.positions, &document.mesh.positions);
}

#[test]
fn replacing_a_rig_leaves_nothing_of_it() {
    let document = Source::rigged().read();
    assert_eq!(document.replacement_warnings().len(), 2);
    assert!(Source::tetrahedron().read().replacement_warnings().is_empty());
    let once = Written::rigged(&document);
    assert_eq!(once.node_names()[..3], ["Body", "Hat", "Root"]);
    assert_eq!(
        once.json["animations"][0]["channels"],
        json!([{"sampler": 0, "target": {"node": 1, "path": "weights"}}])
    );
    assert_eq!(once.rows::<f32>(&once.json["animations"][0]["samplers"][0]["output"]), [0.0, 1.0]);
    let twice = Written::rigged(&once.document);
    assert_eq!((twice.binary.len(), &twice.json["nodes"]), (once.binary.len(), &once.json["nodes"]));
}

#[test]
fn old_weights_leave_a_view_that_they_shared() {
    let mut source = Source::rigged();
    let separate = Written::rigged(&source.read());
    for accessor in 0..source.json["accessors"].as_array().unwrap().len() {
        source.json["accessors"][accessor]["byteOffset"] = source.json["bufferViews"][accessor]["byteOffset"].clone();
        source.json["accessors"][accessor]["bufferView"] = 0.into();
    }
    source.json["bufferViews"] = json!([{"buffer": 0, "byteLength": source.buffer.len()}]);
    assert_eq!(Written::rigged(&source.read()).binary.len(), separate.binary.len());
}

#[test]
fn indices_that_an_unknown_extension_may_hold_stay_true() {
    let mut source = Source::rigged();
    let private = source.add(&[7_f32, 8.0], 5126, "SCALAR");
    source.json["extensions"] = json!({"ACME_physics": {"node": 4, "accessor": private}});
    source.json["extensionsUsed"] = json!(["ACME_physics"]);
    let written = Written::rigged(&source.read());
    assert_eq!(written.json["extensions"], source.json["extensions"]);
    assert_eq!(written.json["nodes"][4]["name"], "Hat");
    assert_eq!(written.rows::<f32>(&private.into()), [7.0, 8.0]);
    assert!(!written.node_names().contains(&"Skull"));
}

#[test]
fn new_weights_leave_the_skeleton_and_its_clips() {
    let source = Source::rigged();
    let document = source.read();
    let written = Written::new(document.with_weights(&skin(&document, 1)).unwrap());
    assert_close(&written.document.mesh.positions, &document.mesh.positions);
    assert_eq!(written.json["skins"].as_array().unwrap().len(), 1);
    assert_eq!(written.json["skins"][0]["joints"], source.json["skins"][0]["joints"]);
    assert_eq!(written.json["animations"][0]["channels"], source.json["animations"][0]["channels"]);
    assert_eq!(written.node_names(), ["Body", "Rig", "Pelvis", "Skull", "Hat", "Socket"]);
    let rig = written.document.rig.unwrap();
    assert_eq!(rig.skeleton, document.rig.as_ref().unwrap().skeleton);
    assert_same_weights(&rig.skin, &skin(&document, 1));
}

#[test]
fn joints_are_added_under_a_scaled_and_turned_skeleton() {
    let mut source = Source::rigged();
    source.json["nodes"][1]["scale"] = json!([0.01, 0.01, 0.01]);
    source.json["nodes"][1]["rotation"] = json!(Quat::from_rotation_x(1.0));
    source.json["nodes"][4] = json!({"name": "Hair"});
    source.json["animations"][0]["channels"][1]["target"]["node"] = 0.into();
    let document = source.read();
    let mut skeleton = document.rig.clone().unwrap().skeleton;
    skeleton.push(Joint { tail: Some(Vec3::ONE), ..Joint::new("Hair", Some(1), Vec3::X) });
    let written = Written::new(document.with_added_joints(&skeleton, &skin(&document, 2)).unwrap());
    assert_eq!(written.rows::<Vec3>(&written.primitive(0)["attributes"]["POSITION"]), CORNERS);
    assert_close(&written.document.mesh.positions, &document.mesh.positions);
    let rig = written.document.rig.unwrap();
    let hair = &rig.skeleton.joints[2];
    assert_eq!((hair.name.as_str(), hair.parent), ("Hair", Some(1)));
    assert_close(&[hair.position, hair.tail.unwrap(), hair.rotation * Vec3::Y], &[Vec3::X, Vec3::ONE, Vec3::Y]);
    assert_same_weights(&rig.skin, &skin(&document, 2));
}

#[test]
fn vrm_gives_roles_and_facing_and_only_its_humanoid_goes_with_its_rig() {
    let bones_0 = json!([{"bone": "upperChest", "node": 2}, {"bone": "leftThumbIntermediate", "node": 3}]);
    let bones_1 = json!({"upperChest": {"node": 2}, "leftThumbProximal": {"node": 3}});
    for (name, bones, forward) in [("VRM", bones_0, Axis::NegZ), ("VRMC_vrm", bones_1, Axis::PosZ)] {
        let mut source = Source::rigged();
        source.json["extensions"][name] = json!({"meta": {"author": "A"}, "humanoid": {"humanBones": bones}});
        source.json["extensionsUsed"] = json!([name]);
        let document = source.read();
        assert_eq!((document.format, document.axes.forward), (Format::Vrm, Some(forward)));
        let rig = document.rig.as_ref().unwrap();
        let roles: Vec<String> = rig.skeleton.joints.iter().map(|joint| joint.role.unwrap().to_string()).collect();
        assert_eq!(roles, ["spine.2", "left_thumb.1"]);
        assert_eq!(
            Written::new(document.with_weights(&rig.skin).unwrap()).json["extensions"],
            source.json["extensions"]
        );
        let replaced = Written::rigged(&document);
        assert_eq!(replaced.json["extensions"][name], json!({"meta": {"author": "A"}}));
        assert!(document.replacement_warnings()[2].contains("VRM"));
        let plain = Written::new(replaced.document.to_glb().unwrap().bytes).json;
        assert!(!plain.to_string().contains("VRM") && plain["asset"]["extras"]["vrmMeta"]["author"] == "A");
    }
}

#[test]
fn both_versions_of_vrm_give_their_springs() {
    let springs = |name: &str, extension| {
        let mut source = Source::rigged();
        source.json["extensions"][name] = extension;
        let springs = source.read().rig.unwrap().springs;
        Vec::from_iter(springs.iter().map(|own| (own.joint, own.stiffness, own.drag_force, own.gravity_power)))
    };
    let groups = json!([{"bones": [2, 99], "stiffiness": 2, "dragForce": 0.25, "gravityPower": 0.125}]);
    let old = springs("VRM", json!({"secondaryAnimation": {"boneGroups": groups}}));
    assert_eq!(old, [(0, 2.0, 0.25, 0.125), (1, 2.0, 0.25, 0.125)]);
    let chains = json!([{"joints": [{"node": 2, "stiffness": 3}, {"node": 3}]}]);
    assert_eq!(springs("VRMC_springBone", json!({"springs": chains})), [(0, 3.0, 0.5, 0.0)]);
}

#[test]
fn a_skeleton_needs_no_mesh_and_no_skin() {
    let nodes = json!([{"name": "a", "children": [1]}, {"name": "b", "translation": [0, 1, 0]}, {"name": "stray"}]);
    let folder = folder(&[("bones.gltf", json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string().as_bytes())]);
    let skeleton = read_skeleton(folder.path().join("bones.gltf")).unwrap();
    assert_eq!(skeleton.joints, [Joint::new("a", None, Vec3::ZERO), Joint::new("b", Some(0), Vec3::Y)]);
}

#[test]
fn a_skin_that_does_not_fit_is_refused() {
    let document = Source::tetrahedron().read();
    let good = skin(&document, 1);
    for bad in [
        Skin { joints: vec![99; 4], ..good.clone() },
        Skin { weights: vec![f32::NAN; 4], ..good.clone() },
        Skin { influences: 2, ..good.clone() },
        Skin::default(),
    ] {
        assert!(matches!(document.with_rig(&skeleton(), &bad), Err(Error::InvalidArgument(_))));
    }
    assert!(matches!(document.with_weights(&good), Err(Error::InvalidArgument(_))));
}
