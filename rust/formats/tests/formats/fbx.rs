//! FBX, from a small text file.

use base64::Engine;
use glam::{Vec3, vec3};
use serde_json::json;
use sinew_core::Axis;
use sinew_formats::read_bytes;

use crate::fixtures::*;

fn png() -> Vec<u8> {
    picture([5, 6, 7, 255], image::ImageFormat::Png)
}

pub fn skinned() -> String {
    include_str!("skinned.fbx").replace('\r', "").replace("PICTURE", &base64::prelude::BASE64_STANDARD.encode(png()))
}

#[test]
fn an_fbx_arrives_in_metres_and_y_up_with_its_skin_shapes_and_texture() {
    let document = read_bytes("a.FBX", skinned().into()).unwrap();
    assert_eq!((document.axes.up, &document.warnings), (Some(Axis::PosY), &vec![]));
    assert_close(&document.mesh.positions, &CORNERS);
    assert_eq!(document.mesh.triangles, FACES);
    let rig = document.rig.as_ref().unwrap();
    let skull = &rig.skeleton.joints[1];
    assert_eq!((skull.name.as_str(), skull.parent), ("Skull", Some(0)));
    assert_close(&[skull.position], &[Vec3::Y]);
    assert_eq!(rig.skin.of(1).collect::<Vec<_>>(), [(0, 0.75), (1, 0.25)]);

    for written in [Written::rigged(&document), Written::new(document.with_weights(&rig.skin).unwrap())] {
        let primitive = written.primitive(0);
        assert_close(&written.rows(&primitive["attributes"]["NORMAL"]), &[Vec3::NEG_Y, Vec3::X, Vec3::Y, Vec3::Z]);
        assert_close(&written.rows(&primitive["targets"][0]["POSITION"])[1..3], &[Vec3::ZERO, Vec3::Y * 0.5]);
        assert_eq!(written.json["meshes"][0]["extras"]["targetNames"], json!(["smile"]));
        assert_eq!(written.image(&written.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]), png());
    }
}

#[test]
fn text_fbx_may_be_saved_any_way() {
    for text in crate::obj_stl_zip::spellings(&skinned()) {
        assert_close(&read_bytes("a.fbx", text.into()).unwrap().mesh.positions, &CORNERS);
    }
}

#[test]
fn a_posed_fbx_is_read_as_it_was_modelled() {
    let document = read_bytes("a.fbx", skinned().replace("\"A\",0,0,100", "\"A\",0,0,200").into()).unwrap();
    assert_close(&document.mesh.positions, &CORNERS);
}

#[test]
fn a_mirrored_rigid_mesh_faces_outwards_and_rides_its_bone() {
    let mirrored = "\"Mesh\" {\nProperties70: {\nP: \"Lcl Scaling\", \"Lcl Scaling\", \"\", \"A\",-1,1,1\n}\n\t}";
    let text = skinned().replace("\"Mesh\" {\n\t}", mirrored).replace("C: \"OO\",30,10", "").replace("11,0", "11,21");
    let document = read_bytes("a.fbx", text.into()).unwrap();
    assert_close(&document.mesh.positions, &CORNERS.map(|corner| corner * vec3(-1.0, 1.0, 1.0) + Vec3::Y));
    assert!(volume(&document, 0) > 0.0);
    assert_eq!(document.rig.unwrap().skin.of(3).collect::<Vec<_>>(), [(1, 1.0)]);
}

/// The skull turns a right angle in one second.
pub fn with_take() -> String {
    let objects = r#"AnimationStack: 70, "AnimStack::nod", "" {
Properties70: {
P: "LocalStart", "KTime", "Time", "",0
P: "LocalStop", "KTime", "Time", "",46186158000
}
}
AnimationLayer: 71, "AnimLayer::base", "" {
}
AnimationCurveNode: 72, "AnimCurveNode::R", "" {
}
AnimationCurve: 73, "AnimCurve::", "" {
KeyTime: *2 { a: 0,46186158000 }
KeyValueFloat: *2 { a: 0,90 }
KeyAttrFlags: *1 { a: 4 }
KeyAttrDataFloat: *4 { a: 0,0,0,0 }
KeyAttrRefCount: *1 { a: 2 }
}
}
Connections: {
C: "OO",71,70
C: "OO",72,71
C: "OP",72,21,"Lcl Rotation"
C: "OP",73,72,"d|X""#;
    skinned().replace("}\nConnections: {", objects)
}

#[test]
fn a_take_becomes_a_clip() {
    let document = read_bytes("a.fbx", with_take().into()).unwrap();
    let clip = document.clips(sinew_formats::Sampling::Keys).unwrap().remove(0);
    let last = clip.times.len() - 1;
    assert_eq!((clip.name.as_str(), clip.times[last]), ("nod", 1.0));
    let turn = clip.poses[last][1].rotation.angle_between(clip.poses[0][1].rotation);
    assert!((turn.to_degrees() - 90.0).abs() < 0.01, "{turn}");
}
