//! FBX files that Sinew writes, as ufbx reads and poses them.

use glam::{Quat, Vec3, vec3};
use serde_json::json;
use sinew_core::Progress;
use sinew_formats::{Document, Sampling, read_bytes};

use crate::fixtures::*;

fn load(document: &Document) -> (ufbx::SceneRoot, Vec<String>) {
    let exported = document.to_fbx(&Progress::default()).unwrap();
    let scene = ufbx::load_memory(&exported.bytes, ufbx::LoadOpts { strict: true, ..Default::default() }).unwrap();
    assert!(scene.metadata.warnings.is_empty());
    (scene, exported.warnings)
}

/// Every vertex in metres, in the order of the meshes.
fn posed(scene: &ufbx::Scene, take: usize, seconds: f32) -> Vec<Vec3> {
    let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
    let posed = ufbx::evaluate_scene(scene, &scene.anim_stacks[take].anim, seconds.into(), options).unwrap();
    let places = posed.meshes.iter().flat_map(|mesh| mesh.skinned_position.values.iter());
    places.map(|at| (glam::dvec3(at.x, at.y, at.z) * scene.settings.unit_meters).as_vec3()).collect()
}

fn farthest(found: &[Vec3], wanted: &[Vec3]) -> f32 {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(wanted).map(|(found, wanted)| found.distance(*wanted)).fold(0.0, f32::max)
}

/// [`Source::rigged`] by hand, with its child joint turned and its hat's shape applied.
fn by_hand(turn: Quat, amount: f32) -> Vec<Vec3> {
    let body = [Vec3::ZERO, (Vec3::X + Vec3::Y + turn * (Vec3::X - Vec3::Y)) / 2.0, Vec3::Y, Vec3::Z];
    let hat = [Vec3::ZERO, Vec3::X, Vec3::Y + amount * Vec3::X, Vec3::Z].map(|at| Vec3::Y + turn * (0.5 * at));
    [body, hat].concat()
}

#[test]
fn a_skin_a_rigid_mesh_a_shape_and_their_clip_are_posed_as_in_the_source() {
    let (scene, warnings) = load(&Source::rigged().read());
    assert!(warnings.is_empty(), "{warnings:?}");
    for seconds in [0.0, 0.31, 1.0] {
        assert!(farthest(&posed(&scene, 0, seconds), &by_hand(Quat::from_rotation_x(seconds), seconds)) < 1e-5);
    }
    let bones: Vec<&str> = scene.bones.iter().map(|bone| &*bone.element.instances[0].element.name).collect();
    assert_eq!(bones, ["Pelvis", "Skull", "Socket"]);
    assert_eq!(&*scene.blend_channels[1].element.name, "smile");
}

#[test]
fn turns_through_gimbal_lock_and_past_a_half_turn_keep_their_path() {
    let (start, axis) = (Quat::from_rotation_y(1.2), vec3(0.05, 1.0, 0.02).normalize());
    let turn = |seconds: f32| start * Quat::from_axis_angle(axis, 2.5 * seconds);
    let mut source = Source::rigged();
    let input = source.add(&[0_f32, 1.0, 2.0, 3.0], 5126, "SCALAR");
    let output = source.add(&[0.0, 1.0, 2.0, 3.0].map(turn), 5126, "VEC4");
    source.json["animations"][0]["samplers"][0] = json!({"input": input, "output": output});
    let (scene, _) = load(&source.read());
    for seconds in (0..300).map(|step| step as f32 / 100.0 + 0.004) {
        let error = farthest(&posed(&scene, 0, seconds), &by_hand(turn(seconds), seconds.min(1.0)));
        assert!(error < 1e-3, "{error} at {seconds}");
    }
}

#[test]
fn steps_stay_steps_and_cubic_shapes_keep_their_curve() {
    let mut source = Source::rigged();
    let keys = source.add(&[0_f32, 0.0, 0.0, 0.0, 1.0, 0.0], 5126, "SCALAR");
    let samplers = &mut source.json["animations"][0]["samplers"];
    samplers[0]["interpolation"] = "STEP".into();
    (samplers[1]["interpolation"], samplers[1]["output"]) = ("CUBICSPLINE".into(), keys.into());
    let (scene, _) = load(&source.read());
    assert!(farthest(&posed(&scene, 0, 0.9), &by_hand(Quat::IDENTITY, 0.81 * 1.2)) < 1e-5);
    assert!(farthest(&posed(&scene, 0, 1.0), &by_hand(Quat::from_rotation_x(1.0), 1.0)) < 1e-5);
}

#[test]
fn an_animated_mirrored_node_without_a_skeleton_still_moves_and_faces_outwards() {
    let mut source = Source::tetrahedron();
    let (input, output) = (source.add(&[0_f32, 1.0], 5126, "SCALAR"), source.add(&[Vec3::ZERO, Vec3::Z], 5126, "VEC3"));
    source.json["nodes"][0]["scale"] = json!([-2, 2, 2]);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    source.json["animations"] = json!([{"samplers": [{"input": input, "output": output}], "channels": [channel]}]);
    let wanted = CORNERS.map(|corner| corner * vec3(-2.0, 2.0, 2.0) + 0.5 * Vec3::Z);
    assert!(farthest(&posed(&load(&source.read()).0, 0, 0.5), &wanted) < 1e-5);
    let bytes = source.read().to_fbx(&Progress::default()).unwrap().bytes;
    assert!(volume(&read_bytes("again.fbx", bytes).unwrap(), 0) > 0.0);
}

#[test]
fn textures_are_embedded_under_plain_names_with_their_factors() {
    let mut source = Source::tetrahedron();
    let png = picture([200, 100, 50, 255], image::ImageFormat::Png);
    let uri = format!("data:image/png;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &png));
    source.json["images"] = json!([{"name": "C:\\up/..\\é", "uri": uri}]);
    source.json["textures"] = json!([{"source": 0}]);
    let moved = json!({"KHR_texture_transform": {"offset": [0.25, 0.25], "scale": [0.5, 0.5]}});
    source.json["materials"][0] = json!({
        "name": "Sk\u{0}\u{1}in", "occlusionTexture": {"index": 0},
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0, "extensions": moved},
            "metallicRoughnessTexture": {"index": 0}, "roughnessFactor": 0.5,
        },
    });
    let (scene, warnings) = load(&source.read());
    assert_eq!(warnings, ["occlusion maps are left out of the FBX"]);
    let material = &scene.materials[0];
    assert_eq!(&*material.element.name, "Sk  in");
    let colour = material.fbx.diffuse_color.texture.as_ref().unwrap();
    assert_eq!((&*colour.relative_filename, &*colour.content), ("c__up_.png", &png[..]));
    let roughness = &material.fbx.specular_exponent.texture.as_ref().unwrap().content;
    assert_eq!(image::load_from_memory(roughness).unwrap().into_luma8()[(0, 0)].0, [50]);
    let uv = scene.meshes[0].vertex_uv[1];
    assert_eq!((uv.x, uv.y), (0.25, 0.25), "the second corner is at (0, 1) in the source");
}

#[test]
fn real_files_are_posed_as_their_sources() {
    let Some(shared) = std::env::var_os("SINEW_SHARED") else {
        return println!("skipped: SINEW_SHARED is not set");
    };
    for name in ["fox.glb", "demon-meshopt.glb", "lumberjack.glb", "velociraptor.fbx"] {
        let document = sinew_formats::read(std::path::Path::new(&shared).join("corpus/wild").join(name)).unwrap();
        let (rig, clips) = (document.rig.as_ref().unwrap(), document.clips(Sampling::Keys).unwrap());
        let (scene, _) = load(&document);
        assert!(!clips.is_empty() && scene.anim_stacks.len() == clips.len(), "{name}");
        for (take, clip) in clips.iter().enumerate() {
            let frame = clip.times.len() / 2;
            let wanted = rig.skin.deform(&document.mesh.positions, &rig.skeleton.skinning(&clip.poses[frame]));
            let error = farthest(&posed(&scene, take, clip.times[frame]), &wanted) / document.mesh.bounds().size();
            assert!(error < 1e-4, "{name}, {}: {error}", clip.name);
        }
    }
}
