//! What glTF and its extensions allow, and few exporters write.

use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use sinew_core::Error;
use sinew_formats::{Sampling, read, read_bytes};

use crate::{bad_input::refused, fixtures::*};

fn declare(source: &mut Source, name: &str, is_required: bool) {
    source.json["extensionsUsed"] = json!([name]);
    if is_required {
        source.json["extensionsRequired"] = json!([name]);
    }
}

pub fn instanced(attributes: impl FnOnce(&mut Source) -> Value) -> Source {
    let mut source = Source::tetrahedron();
    let attributes = attributes(&mut source);
    source.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    declare(&mut source, "EXT_mesh_gpu_instancing", true);
    source
}

#[test]
fn gpu_instances_become_meshes_with_weights_of_their_own() {
    let (shifts, scales) = ([3.0 * Vec3::X, Vec3::NEG_Z], [Vec3::splat(2.0), vec3(-1.0, 1.0, 1.0)]);
    let mut source = instanced(|source| {
        let turns = source.add(&[[0_i16, 0, 0, 32767], [0, 23170, 0, 23170]], 5122, "VEC4");
        source.json["accessors"][turns]["normalized"] = true.into();
        let (shifts, scales) = (source.add(&shifts, 5126, "VEC3"), source.add(&scales, 5126, "VEC3"));
        json!({"TRANSLATION": shifts, "ROTATION": turns, "SCALE": scales, "_TINT": scales})
    });
    source.json["nodes"][0]["translation"] = json!([0, 5, 0]);
    let [times, amounts] = [(); 2].map(|()| source.add(&[0_f32, 1.0], 5126, "SCALAR"));
    (source.json["accessors"][times]["min"], source.json["accessors"][times]["max"]) = (json!([0]), json!([1]));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "weights"}});
    source.json["animations"] = json!([{"samplers": [{"input": times, "output": amounts}], "channels": [channel]}]);

    let (document, turns) = (source.read(), [Quat::IDENTITY, Quat::from_rotation_y(90_f32.to_radians())]);
    let placed = |at: usize| CORNERS.map(|corner| 5.0 * Vec3::Y + shifts[at] + turns[at] * (scales[at] * corner));
    assert_close(&document.mesh.positions, &[placed(0), placed(1)].concat());
    assert!(volume(&document, 1) > 0.0 && document.warnings[0].contains("_TINT"));
    let written = Written::rigged(&document);
    assert_same_weights(&written.document.rig.as_ref().unwrap().skin, &skin(&document, 2));
    assert!(!written.json.to_string().contains("instancing"));
    let target = |channel: usize| number(&written.json["animations"][0]["channels"][channel]["target"]["node"]);
    assert_eq!([0, 1].map(|channel| &written.json["nodes"][target(channel)]["mesh"]), [0, 1]);

    let uneven = instanced(|source| json!({"SCALE": source.add(&scales, 5126, "VEC3"), "TRANSLATION": 0}));
    refused("a.gltf", uneven.text(None), "for each GPU instance");
}

#[test]
fn draco_and_meshopt_files_are_written_plain() {
    let wanted = Source::rigged().read().rig.unwrap();
    for bytes in [&include_bytes!("draco.glb")[..], include_bytes!("meshopt.glb")] {
        let written = Written::rigged(&read_bytes("a.glb", bytes.into()).unwrap());
        assert!(!written.json.to_string().contains("compression"));
        let mesh = read_bytes("a.glb", bytes.into()).unwrap();
        let rig = mesh.rig.as_ref().unwrap();
        let skull = rig.skeleton.joints.iter().position(|joint| joint.name == "Skull").unwrap();
        for (corner, place) in CORNERS.iter().enumerate() {
            let vertex = mesh.mesh.positions.iter().position(|own| own.distance(*place) < 1e-3).unwrap();
            let on =
                |skin: &sinew_core::Skin, at, joint| skin.of(at).filter(|own| own.0 == joint).map(|own| own.1).sum();
            let [found, wanted]: [f32; 2] = [on(&rig.skin, vertex, skull), on(&wanted.skin, corner, 1)];
            assert!((found - wanted).abs() < 0.01, "{found} at {place}");
        }
    }
}

#[test]
fn quantised_and_sparse_positions_are_read_and_get_their_bounds() {
    let mut source = Source::tetrahedron();
    let stored = source.add(&[[0_i16; 4], [32767, 0, 0, 0], [0, 9, 0, 0], [0, 0, -32767, 0]], 5122, "VEC3");
    let (row, value) = (source.add(&[2_u32], 5125, "SCALAR"), source.add(&[[0_i16, 32767, 0, 0]], 5122, "VEC3"));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": row, "componentType": 5125}, "values": {"bufferView": value}});
    (source.json["accessors"][stored]["sparse"], source.json["accessors"][stored]["normalized"]) =
        (sparse, true.into());
    source.json["bufferViews"][stored]["byteStride"] = 8.into();
    source.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = stored.into();
    declare(&mut source, "KHR_mesh_quantization", true);
    let document = source.read();
    assert_eq!(document.mesh.positions, [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NEG_Z]);
    let written = Written::rigged(&document);
    let accessor = &written.json["accessors"][number(&written.primitive(0)["attributes"]["POSITION"])];
    assert_eq!([&accessor["min"], &accessor["max"]], [&json!([0.0, 0.0, -32767.0]), &json!([32767.0, 32767.0, 0.0])]);
}

#[test]
fn an_unknown_extension_is_named_unless_it_only_concerns_materials() {
    let with = |pointer: &str, is_required: bool| {
        let mut source = Source::tetrahedron();
        source.json.pointer_mut(pointer).unwrap()["extensions"] = json!({"ACME_thing": {"a": 1}});
        declare(&mut source, "ACME_thing", is_required);
        source
    };
    assert!(with("/materials/0", true).read().warnings.is_empty());
    for pointer in ["", "/nodes/0", "/meshes/0/primitives/0"] {
        let (source, own) = (with(pointer, pointer.len() < 9), format!("{pointer}/extensions"));
        assert!(source.read().warnings[0].contains("\"ACME_thing\" is kept"));
        assert_eq!(Written::rigged(&source.read()).json.pointer(&own), source.json.pointer(&own));
    }
    for pointer in ["/meshes/0/primitives/0", "/bufferViews/0"] {
        assert!(matches!(refused("a.gltf", with(pointer, true).text(None), "ACME_thing"), Error::Unsupported(_)));
    }
    let mut source = Source::tetrahedron();
    source.json["accessors"][0]["componentType"] = 5131.into();
    declare(&mut source, "KHR_accessor_float16", true);
    refused("a.gltf", source.text(None), "KHR_accessor_float16");

    let mut source = Source::tetrahedron();
    declare(&mut source, "GODOT_single_root", false);
    let document = source.read();
    assert!(document.warnings[0].contains("GODOT") && Written::rigged(&document).json["extensionsUsed"].is_null());
}

#[test]
fn data_that_an_extension_holds_survives_whatever_its_name_and_though_it_is_not_declared() {
    let mut source = Source::tetrahedron();
    let module = source.add(b"mdl!", 5121, "SCALAR");
    source.json["extensions"] = json!({"NV_materials_mdl": {"modules": [{"bufferView": module}]}});
    let written = Written::rigged(&source.read());
    assert_eq!(written.view(&written.json["extensions"]["NV_materials_mdl"]["modules"][0]["bufferView"]), b"mdl!");
    assert_eq!(written.json["extensionsUsed"], json!(["NV_materials_mdl"]));
}

#[test]
fn a_padded_matrix_keeps_its_padding_when_it_leaves_a_view() {
    let mut source = Source::rigged();
    let (weights, matrix) = (7, source.add(&[[0_u8; 12]], 5121, "MAT3"));
    source.json["accessors"][matrix]["bufferView"] = weights.into();
    source.json["extensions"] = json!({"ACME_frames": {"accessor": matrix}});
    let written = Written::rigged(&source.read());
    assert_eq!(written.view(&written.json["accessors"][matrix]["bufferView"]).len(), 12);
}

#[test]
fn an_animation_pointer_to_a_joint_is_a_channel() {
    let mut source = Source::rigged();
    let wanted = source.read().clips(Sampling::Keys).unwrap();
    source.json["animations"][0]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/3/rotation"}}});
    declare(&mut source, "KHR_animation_pointer", false);
    assert_eq!(source.read().clips(Sampling::Keys).unwrap(), wanted);
    assert!(!Written::rigged(&source.read()).json.to_string().contains("pointer"));
}

#[test]
fn versions_chunks_and_counts_are_as_the_specification_has_them() {
    let asset = |asset: Value| {
        let mut source = Source::tetrahedron();
        source.json["asset"] = asset;
        source.text(None)
    };
    read_bytes("a.gltf", asset(json!({"version": "2.3", "minVersion": "2.0"}))).unwrap();
    refused("a.gltf", asset(json!({"version": "2.1", "minVersion": "2.1"})), "\"2.1\"");
    refused("a.gltf", asset(json!({"version": "20.0"})), "\"20.0\"");

    let mut glb = [&include_bytes!("draco.glb")[..], b"\x04\0\0\0ACMEdata"].concat();
    let length = glb.len() as u32;
    glb[8..12].copy_from_slice(&length.to_le_bytes());
    assert_eq!(read_bytes("a.glb", glb).unwrap().warnings, ["the GLB's chunk \"ACME\" is left out"]);

    let mut source = Source::tetrahedron();
    let escaped = String::from_utf8(source.text(None)).unwrap().replace("base64,A", "base64,%41");
    assert_eq!(read_bytes("a.gltf", escaped.into()).unwrap().mesh.positions, CORNERS);
    source.json["meshes"][0]["weights"] = json!([0.5]);
    assert!(source.read().warnings[0].contains("morph weights"));
    source.json["accessors"][3]["count"] = 3.into();
    refused("a.gltf", source.text(None), "TEXCOORD_0 of accessor 3 has 3 rows for 4 vertices");
}

#[test]
fn a_missing_image_of_an_extension_falls_back_and_a_wrong_label_is_put_right() {
    let (mut source, mut png) = (Source::tetrahedron(), picture([9; 4], image::ImageFormat::Png));
    png.resize(png.len().next_multiple_of(4), 0);
    let view = source.add(&png, 5121, "SCALAR");
    source.json["images"] = json!([{"uri": "gone.webp"}, {"bufferView": view, "mimeType": "image/jpeg"}]);
    let webp = json!({"EXT_texture_webp": {"source": 0}});
    source.json["textures"] = json!([{"extensions": webp}, {"source": 1, "extensions": webp}]);
    source.json["materials"][0] = json!({"normalTexture": {"index": 0}, "occlusionTexture": {"index": 1}});
    let written = Written::rigged(&source.read());
    assert_eq!(written.json["materials"][0], json!({"occlusionTexture": {"index": 1}}));
    assert_eq!(written.json["textures"], json!([{"source": 0}, {"source": 1}]));
    assert_eq!(written.json["images"][1]["mimeType"], "image/png");
}

#[test]
fn names_match_however_their_accents_are_stored() {
    let source = Source::tetrahedron();
    let text = source.text(Some("Tête/ボディ.bin"));
    let files = [("modèle 人.GLTF", &text[..]), ("te\u{302}te/ホ\u{3099}テ\u{3099}ィ.bin", &source.buffer)];
    assert_eq!(read(folder(&files).path().join(files[0].0)).unwrap().mesh.positions, CORNERS);
    assert_eq!(read_bytes("a.zip", zip(&files)).unwrap().mesh.positions, CORNERS);
}

#[test]
fn an_old_vrms_binds_reach_every_copy_of_a_mesh() {
    let mut source = Source::rigged();
    source.json["nodes"][5]["mesh"] = 1.into();
    let groups = json!([{"name": "Joy", "binds": [{"mesh": 1, "index": 0, "weight": 100}]}]);
    source.json["extensions"] = json!({"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}});
    let document = source.read();
    let written = Written::new(document.with_weights(&skin(&document, 1)).unwrap()).document;
    assert_eq!([document, written].map(|own| own.morphs().unwrap()[1].offsets.len()), [2, 2]);
}
