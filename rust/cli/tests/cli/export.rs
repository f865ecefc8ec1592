//! `sinew export`, and VRM and FBX from the other commands.

use serde_json::json;
use sinew::{
    Bone, Role, Side,
    formats::{Document, Sampling},
    glam::{Quat, Vec3},
};

use super::*;

/// The sample with a face, springs and gaits.
static HERO: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let desk = Desk::new();
    desk.put("sample.glb", include_bytes!("../../../../samples/character.glb"));
    desk.succeed("rig sample.glb -o hero.glb --method geometric --face --animate");
    desk.bytes("hero.glb")
});

fn with_hero() -> Desk {
    let desk = Desk::new();
    desk.put("hero.glb", &*HERO);
    desk
}

fn json_of(desk: &Desk, name: &str) -> Value {
    let bytes = desk.bytes(name);
    desk.keep_for_validator(name);
    serde_json::Deserializer::from_slice(&bytes[20..]).into_iter().next().unwrap().unwrap()
}

fn read(desk: &Desk, name: &str) -> Document {
    formats::read(desk.path(name)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn node<'a>(root: &'a Value, number: &Value) -> &'a Value {
    &root["nodes"][number.as_u64().unwrap() as usize]
}

/// Where a node is, in a file in which none is turned or scaled.
fn place(root: &Value, number: &Value) -> Vec3 {
    let own = node(root, number);
    assert!(own.get("rotation").is_none() && own.get("scale").is_none(), "{own}");
    let parent = list(&root["nodes"]).iter().position(|parent| list(&parent["children"]).contains(number));
    let local: Vec3 = serde_json::from_value(own["translation"].clone()).unwrap_or_default();
    local + parent.map_or(Vec3::ZERO, |parent| place(root, &parent.into()))
}

fn old_bone<'a>(root: &'a Value, name: &str) -> &'a Value {
    let bones = list(&root["extensions"]["VRM"]["humanoid"]["humanBones"]);
    bones.iter().find(|own| own["bone"] == name).map_or(&Value::Null, |own| &own["node"])
}

/// The vertices part of the way through the second clip, from the first vertex.
fn walking(document: &Document) -> Vec<Vec3> {
    let (rig, clip) = (document.rig.as_ref().unwrap(), &document.clips(Sampling::Keys).unwrap()[1]);
    let posed = rig.skin.deform(&document.mesh.positions, &rig.skeleton.skinning(&clip.poses[7]));
    posed.iter().map(|&at| at - posed[0]).collect()
}

fn farthest(found: &[Vec3], wanted: &[Vec3]) -> f32 {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(wanted).map(|(found, wanted)| found.distance(*wanted)).fold(0.0, f32::max)
}

#[test]
fn a_new_vrm_stands_in_a_t_pose_and_moves_as_its_glb_does() {
    let desk = with_hero();
    let report = desk.json("export hero.glb -o hero.VRM --author Ada --author Bo");
    assert_eq!((&report["vrm"]["look_at"], &report["format"]), (&"expressions".into(), &"vrm".into()));
    let root = json_of(&desk, "hero.VRM");
    let (vrm, springs) = (&root["extensions"]["VRMC_vrm"], &root["extensions"]["VRMC_springBone"]);
    let bones = &vrm["humanoid"]["humanBones"];
    let arm = place(&root, &bones["leftHand"]["node"]) - place(&root, &bones["leftUpperArm"]["node"]);
    assert!(arm.normalize().x > 0.9999 && bones.get("leftThumbMetacarpal").is_some());
    assert!(farthest(&walking(&read(&desk, "hero.VRM")), &walking(&read(&desk, "hero.glb"))) < 1e-4);

    let meta = &vrm["meta"];
    assert_eq!((&meta["name"], &meta["authors"]), (&"hero".into(), &json!(["Ada", "Bo"])));
    assert!(meta["avatarPermission"] == "onlyAuthor" && meta["allowRedistribution"] == false);
    let custom = &vrm["expressions"]["custom"];
    assert!(custom["EyeBlinkLeft"]["overrideBlink"] == "block" && custom["EyeLookUpLeft"]["overrideLookAt"] == "block");
    assert!(bones.get("leftEye").is_none() && bones.get("jaw").is_none() && custom.get("PP").is_some());
    assert!(list(&root["materials"]).iter().all(|own| own["extensions"].get("VRMC_materials_mtoon").is_some()));
    assert!(list(&springs["springs"]).len() > 5 && list(&springs["colliders"]).len() > 5);
    for pair in list(&springs["springs"]).iter().flat_map(|spring| list(&spring["joints"]).windows(2)) {
        assert!(list(&node(&root, &pair[0]["node"])["children"]).contains(&pair[1]["node"]));
    }
    desk.succeed("export hero.glb -o one.vrm --author Ada --author Bo --title hero --threads 1");
    assert!(desk.bytes("one.vrm") == desk.bytes("hero.VRM"));
}

#[test]
fn an_old_vrm_has_its_pose_in_the_mesh_and_the_shapes_and_only_spheres() {
    let desk = with_hero();
    desk.put("terms.json", "\u{feff}{\"commercialUsage\": \"corporation\", \"allowRedistribution\": true}");
    let report = desk.json("export hero.glb -o hero.vrm --vrm 0 --meta terms.json --height 0.85 --outline 0.002");
    assert!(report["warnings"].to_string().contains("no place for the metadata's allowRedistribution"));
    let root = json_of(&desk, "hero.vrm");
    let (vrm, source, document) = (&root["extensions"]["VRM"], read(&desk, "hero.glb"), read(&desk, "hero.vrm"));
    assert!(
        vrm["meta"]["commercialUssageName"] == "Allow" && vrm["meta"]["licenseName"] == "Redistribution_Prohibited"
    );
    assert!(list(&root["nodes"]).iter().all(|own| own.get("rotation").is_none() && own.get("scale").is_none()));
    assert_eq!(list(&vrm["materialProperties"]).len(), list(&root["materials"]).len());

    // It reads in its bind pose, so this shows that the mesh itself has moved.
    let (rig, bounds) = (document.rig.as_ref().unwrap(), document.mesh.bounds());
    let hand = rig.skeleton.find(Role::new(Bone::Hand, Side::Left)).unwrap();
    let wrist = place(&root, old_bone(&root, "leftHand"));
    assert!(rig.skeleton.joints[hand].position.distance(wrist) < 1e-5 && wrist.x < -0.2);
    let on_hand = (0..rig.skin.vertex_count()).filter(|&vertex| rig.skin.of(vertex).next().unwrap().0 == hand);
    assert!(on_hand.map(|vertex| (document.mesh.positions[vertex].y - wrist.y).abs()).fold(0.0, f32::max) < 0.03);
    assert!(bounds.min.y.abs() < 1e-4 && (bounds.max.y - 0.85).abs() < 0.01, "{bounds:?}");
    let jaw = |document: &Document| -> Vec3 {
        let morphs = document.morphs().unwrap();
        morphs.iter().find(|own| own.name == "jawForward").unwrap().offsets.iter().map(|own| own.1).sum()
    };
    let shrunk = jaw(&source) * 0.85 / source.mesh.bounds().extent().y;
    assert!(jaw(&document).distance(Quat::from_rotation_y(std::f32::consts::PI) * shrunk) < 0.03 * shrunk.length());

    // Version 0.x stores offsets with Z the other way, so the eyes are at +Z on a figure that faces -Z.
    assert!(vrm["firstPerson"]["firstPersonBoneOffset"]["z"].as_f64().unwrap() > 0.01);
    let groups = list(&vrm["secondaryAnimation"]["colliderGroups"]);
    assert!(
        groups.len() > 3 && groups.iter().flat_map(|own| list(&own["colliders"])).all(|own| own["radius"].is_f64())
    );
    let swinging = source.rig.unwrap().skeleton.joints.into_iter().filter(|own| own.kind == sinew::JointKind::Spring);
    assert_eq!(rig.springs.len(), swinging.count());
}

#[test]
fn a_small_rig_of_any_size_and_facing_gets_the_bones_and_the_stance_that_vrm_needs() {
    let (desk, turn) = (Desk::new(), Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let positions = HUMAN.positions.iter().map(|&at| turn * at * 100.0 + Vec3::splat(30.0)).collect();
    desk.put_mesh("human.glb", &Mesh { positions, ..HUMAN.clone() });
    let report = desk.json("rig human.glb -o human.vrm --vrm 0 --method geometric --max-bones 16 --influences 8");
    assert!(report["warnings"].to_string().contains("scaled to 1.7 m"), "{}", report["warnings"]);
    let (root, document) = (json_of(&desk, "human.vrm"), read(&desk, "human.vrm"));
    let heights =
        ["leftFoot", "hips", "spine", "chest", "neck", "head"].map(|name| place(&root, old_bone(&root, name)).y);
    assert!(heights.is_sorted() && most_influences(document.rig.as_ref().unwrap()) <= 4, "{heights:?}");
    let bounds = document.mesh.bounds();
    assert!(bounds.min.y.abs() < 1e-4 && (bounds.max.y - 1.7).abs() < 1e-3 && bounds.centre().x.abs() < 0.02);
}

#[test]
fn anothers_rig_without_tails_or_names_gets_straight_fingers_and_names() {
    let (desk, source) = (Desk::new(), formats::read_bytes("hero.glb", HERO.clone()).unwrap());
    let SourceRig { mut skeleton, skin, .. } = source.rig.clone().unwrap();
    let tip = skeleton.find(Role::new(Bone::Middle, Side::Left).link(2)).unwrap();
    skeleton.joints.iter_mut().for_each(|joint| joint.tail = None);
    desk.put("other.glb", source.with_rig(&skeleton, &skin).unwrap());
    let (mut root, bytes) = (json_of(&desk, "other.glb"), desk.bytes("other.glb"));
    root["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["name"] = "".into());
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let mut text = root.to_string().into_bytes();
    text.resize(length, b' ');
    desk.put("other.glb", [&bytes[..20], &text, &bytes[20 + length..]].concat());

    desk.succeed("export other.glb -o other.vrm --vrm 0");
    let (root, document) = (json_of(&desk, "other.vrm"), read(&desk, "other.vrm"));
    let [left, right] = ["leftHand", "rightHand"].map(|bone| &node(&root, old_bone(&root, bone))["name"]);
    assert_ne!(left, right);
    let knuckle = place(&root, old_bone(&root, "leftMiddleDistal"));
    let on_tip = (0..skin.vertex_count()).filter(|&vertex| skin.of(vertex).next().unwrap().0 == tip);
    let along: Vec3 = on_tip.map(|vertex| document.mesh.positions[vertex] - knuckle).sum();
    assert!(along.normalize().x < -0.9, "{along}");
}

#[test]
fn eye_bones_keep_the_gaze_when_shapes_are_added_later() {
    let desk = Desk::new();
    desk.put("sample.glb", include_bytes!("../../../../samples/character.glb"));
    desk.succeed("rig sample.glb -o bones.vrm --method geometric");
    desk.succeed("face bones.vrm -o face.vrm");
    let (before, after) = (json_of(&desk, "bones.vrm"), json_of(&desk, "face.vrm"));
    let vrm = &after["extensions"]["VRMC_vrm"];
    assert!(vrm["lookAt"]["type"] == "bone" && vrm["humanoid"]["humanBones"].get("leftEye").is_some());
    let expressions = &vrm["expressions"];
    assert!(expressions["preset"].get("lookLeft").is_none() && expressions["custom"]["EyeLookUpLeft"] == json!({}));
    let binds = |expression: &Value| list(&expression["morphTargetBinds"]).len();
    let (left, right) = (binds(&expressions["custom"]["EyeBlinkLeft"]), binds(&expressions["custom"]["EyeBlinkRight"]));
    assert!(left > 0 && binds(&expressions["preset"]["blink"]) == left + right);
    assert_eq!(after["extensions"]["VRMC_springBone"], before["extensions"]["VRMC_springBone"]);
}

#[test]
fn a_vrm_keeps_all_that_is_its_own_when_its_rig_is_kept_or_replaced() {
    let desk = Desk::new();
    desk.put("sample.glb", include_bytes!("../../../../samples/character.glb"));
    desk.put("terms.json", r#"{"avatarPermission": "everyone", "version": "7"}"#);
    desk.succeed("rig sample.glb -o body.glb --method geometric --no-attachments --face");
    for (version, name) in [(0, "VRM"), (1, "VRMC_vrm")] {
        desk.succeed(&format!("export body.glb -o own.vrm --vrm {version} --meta terms.json --shade 0.3"));
        let own = json_of(&desk, "own.vrm");
        let before = read(&desk, "own.vrm").morphs().unwrap();
        for choice in ["--keep-rig", "--replace"] {
            desk.succeed(&format!("rig own.vrm -o new.vrm --method geometric {choice}"));
            let (new, document) = (json_of(&desk, "new.vrm"), read(&desk, "new.vrm"));
            for key in ["meta", "materialProperties", "blendShapeMaster"] {
                assert_eq!(new["extensions"][name][key], own["extensions"][name][key], "{choice}");
            }
            assert_eq!(new["materials"], own["materials"]);
            let moved = |morphs: &[sinew::Morph]| {
                Vec::from_iter(morphs.iter().map(|own| (own.name.clone(), own.offsets.len())))
            };
            assert_eq!(moved(&document.morphs().unwrap()), moved(&before), "{choice}");
            assert!(document.has_humanoid() && document.rig.unwrap().springs.len() > 10, "{choice}");
            assert!(version == 1 || list(&new["nodes"]).iter().all(|own| own.get("rotation").is_none()), "{choice}");
        }
        let other = 1 - version;
        desk.refuse(&format!("export own.vrm -o other.vrm --vrm {other}"), "keeps its version");
        desk.succeed("rig own.vrm -o plain.glb --method geometric --replace --no-attachments");
        let plain = json_of(&desk, "plain.glb");
        assert!(plain.get("extensions").is_none() && plain["asset"]["extras"]["vrmMeta"]["version"] == "7");
        desk.succeed(&format!("export plain.glb -o back.vrm --vrm {version}"));
        assert_eq!(json_of(&desk, "back.vrm")["extensions"][name]["meta"], own["extensions"][name]["meta"]);
    }
}

#[test]
fn an_fbx_reads_back_with_its_shapes_and_clips() {
    let desk = with_hero();
    desk.succeed("export hero.glb -o hero.fbx");
    let (source, found) = (read(&desk, "hero.glb"), read(&desk, "hero.fbx"));
    assert_eq!(names(found.rig.as_ref().unwrap()), names(source.rig.as_ref().unwrap()));
    assert!(found.morphs().unwrap().len() == 52 && farthest(&walking(&found), &walking(&source)) < 1e-4);
    desk.succeed("skin hero.glb -o skin.fbx --method geometric");
    assert!(desk.bytes("skin.fbx").starts_with(b"Kaydara FBX Binary"));
}

#[test]
fn what_cannot_be_a_vrm_is_refused_and_nothing_is_written() {
    let desk = with_hero();
    desk.put_mesh("beast.glb", &Preset::Quadruped.generate().mesh);
    desk.put("typo.json", r#"{"author": "Ada"}"#);
    desk.put("wrong.json", r#"{"modification": true}"#);
    desk.refuse("rig beast.glb -o beast.vrm --method geometric --preview beast.png", "only a humanoid can be a VRM");
    desk.refuse("export beast.glb -o beast.vrm", "run sinew rig first");
    desk.refuse("export hero.glb -o hero.fbx --vrm 0", "need an output named .vrm");
    desk.refuse("export hero.glb -o hero.obj", "name it .glb or .vrm or .fbx");
    desk.refuse("export hero.glb -o hero.vrm --meta typo.json", "typo.json: \"author\" is not VRM metadata");
    desk.refuse("export hero.glb -o hero.vrm --meta wrong.json", "has to be prohibited or");
    desk.refuse("export hero.glb -o hero.vrm --thumbnail typo.json", "a square PNG or JPEG");
    desk.refuse("export hero.glb -o hero.vrm --shade 2", "from 0 to 1");
    desk.refuse("export hero.glb -o hero.vrm --height NaN", "the height");
    desk.refuse("bake hero.glb -o hero.vrm --no-field", "name it .sinew");
}
