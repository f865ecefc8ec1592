use sinew_generator::Detail;

use super::*;

fn edits(fields: serde_json::Value) -> Edits {
    let mut file = fields;
    file["version"] = 1.into();
    Edits::from_json(&file.to_string()).unwrap()
}

#[test]
fn edits_still_apply_after_the_mesh_has_changed() {
    let knight = character(Preset::Knight);
    let part_of = |kind| &knight.mesh.parts[knight.kinds.iter().position(|&own| own == kind).unwrap()];
    let elbow = position_of(&knight.skeleton, "left_lower_arm") + Vec3::new(0.02, -0.03, 0.01);
    let on_sword = knight.mesh.positions[part_of(PartKind::Prop).vertices.start];
    let edits = edits(serde_json::json!({
        "pins": [{ "joint": "LeftForeArm", "position": elbow, "mirror": true }],
        "regions": [
            { "select": [{ "part": part_of(PartKind::Cape).name }], "bind": { "weights": { "spine.1": 3, "mixamorig:Hips": 1 } } },
            { "select": [{ "shell": on_sword }], "bind": { "rigid": "Root" }, "ignore": true },
        ],
    }));
    let remeshed = Preset::Knight.design().generate(Detail::Cells(70));
    assert_ne!(remeshed.mesh.positions.len(), knight.mesh.positions.len());
    for knight in [knight, &remeshed] {
        let Rig { skeleton, skin, .. } = rigged(&knight.mesh, |options| options.edits = edits.clone());
        assert_eq!(position_of(&skeleton, "left_lower_arm"), elbow);
        assert!(position_of(&skeleton, "right_lower_arm").distance(elbow * Vec3::new(-1.0, 1.0, 1.0)) < 0.01);
        assert_eq!(skeleton.joints[index_of(&skeleton, "left_upper_arm")].tail, Some(elbow));
        let stated = [(index_of(&skeleton, "spine.1"), 0.75), (index_of(&skeleton, "hips"), 0.25)];
        assert!(knight.vertices_of(PartKind::Cape).iter().all(|&vertex| skin.of(vertex as usize).eq(stated)));
        assert!(!skeleton.joints.iter().any(|joint| has_bone(joint, Bone::Cape)), "the cape needs no chains now");
        assert!(skin.of(nearest_vertex(&knight.mesh, on_sword)).eq([(0, 1.0)]));
    }
}

#[test]
fn a_chain_can_be_dropped_and_the_users_own_put_in_its_place() {
    let Character { mesh, skeleton: truth, .. } = character(Preset::Foxfolk);
    let tail: Vec<&Joint> = truth.joints.iter().filter(|joint| has_bone(joint, Bone::Tail)).collect();
    let points = [tail[0].position, tail[tail.len() / 2].position, tail[tail.len() - 1].tail.unwrap()];
    let edits = edits(serde_json::json!({
        "drop": ["tail", "ear", "wing"],
        "chains": [{ "parent": "hips", "points": points, "name": "Brush", "spring": true }],
    }));
    let Rig { skeleton, skin, report, .. } =
        rigged(mesh, |options| (options.edits, options.max_bones) = (edits, Some(24)));
    assert!(!skeleton.joints.iter().any(|joint| has_bone(joint, Bone::Tail) || has_bone(joint, Bone::Ear)));
    let tip = index_of(&skeleton, "Brush_02");
    assert_eq!((skeleton.joints[tip].kind, skeleton.joints[tip].position), (JointKind::Spring, points[1]));
    assert!(weight_on(&skin, nearest_vertex(mesh, points[2]), |joint| joint == tip) > 0.9);
    assert!(report.warnings.iter().any(|warning| warning.contains("\"wing\"")), "{:?}", report.warnings);
}

#[test]
fn a_locked_region_keeps_its_weights_through_a_change_of_convention() {
    let (mesh, old) = (&character(Preset::Human).mesh, human());
    let (knee, head) = (position_of(&old.skeleton, "left_lower_leg"), index_of(&old.skeleton, "head"));
    let painted = Skin {
        influences: 1,
        joints: vec![head as u16; mesh.positions.len()],
        weights: vec![1.0; mesh.positions.len()],
    };
    let Rig { skeleton, skin, .. } = rigged(mesh, |options| {
        options.edits.regions.push(RegionEdit::new(Selection::Sphere { centre: knee, radius: 0.1 }, Bind::Locked));
        (options.names, options.previous) = (Convention::Cc4, Some((old.skeleton.clone(), painted)));
    });
    assert!(skin.of(nearest_vertex(mesh, knee)).eq([(index_of(&skeleton, "CC_Base_Head"), 1.0)]));
}

#[test]
fn edits_that_cannot_apply_say_why() {
    let everything = serde_json::json!([{ "sphere": { "centre": [0, 0, 0], "radius": 9 } }]);
    for (fields, cause) in [
        (serde_json::json!({ "pins": [{ "joint": "Elbow", "position": [0, 0, 0] }] }), "\"Elbow\""),
        (serde_json::json!({ "pins": [{ "joint": "head", "position": [0, 0, 0], "mirror": true }] }), "no other side"),
        (serde_json::json!({ "drop": ["hips"] }), "cannot be dropped"),
        (serde_json::json!({ "regions": [{ "select": everything, "bind": "locked" }] }), "no weights to keep"),
        (
            serde_json::json!({ "regions": [{ "select": everything, "bind": { "rigid": "left_hand" } }] }),
            "\"left_hand\"",
        ),
    ] {
        let options = options(|options| options.edits = edits(fields));
        let error = rig(&character(Preset::Snake).mesh, &options, &Progress::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_region_marked_as_a_cape_gets_springs_and_one_marked_as_cloth_gets_none() {
    let knight = character(Preset::Knight);
    let cape = &knight.mesh.parts[knight.kinds.iter().position(|&kind| kind == PartKind::Cape).unwrap()];
    let hem = cape.vertices.clone().min_by(|&a, &b| knight.mesh.positions[a].y.total_cmp(&knight.mesh.positions[b].y));
    for (bind, swings) in [(Bind::Cape, true), (Bind::Cloth, false)] {
        let Rig { skeleton, skin, .. } = rigged(&knight.mesh, |options| {
            options.attachments = !swings;
            options.edits.regions.push(RegionEdit::new(Selection::Part(cape.name.clone()), bind));
        });
        let on_springs = weight_on(&skin, hem.unwrap(), |joint| skeleton.joints[joint].kind == JointKind::Spring);
        assert_eq!(on_springs > 0.9, swings);
    }
}

#[test]
fn edits_that_miss_the_mesh_are_warned_of() {
    let mesh = &character(Preset::Snake).mesh;
    let edits = edits(serde_json::json!({
        "pins": [{ "joint": "head", "position": [0, 40, 120] }],
        "chains": [{ "parent": "hips", "points": [[0, 0, 0], [0, 50, 0]] }],
        "regions": [
            { "select": [{ "part": "Saddle" }], "bind": "cloth" },
            { "select": [{ "sphere": { "center": [9, 9, 9], "radius": 1 } }], "bind": "cloth" },
        ],
    }));
    let warnings = rigged(mesh, |options| options.edits = edits).report.warnings.join("\n");
    let parts = format!("{:?}", mesh.parts[0].name);
    for wanted in ["pin on \"head\" is far outside", "added to \"hips\" is far outside", &parts, "region 2"] {
        assert!(warnings.contains(wanted), "{wanted} in {warnings}");
    }
}
