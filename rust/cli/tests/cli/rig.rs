use serde_json::json;
use sinew::{Bone, JointKind, Mesh, Role, Side, formats, glam::vec3};

use crate::{Desk, HUMAN, RIGGED, most_influences, names};

#[test]
fn a_bare_mesh_gets_a_named_rig_a_picture_and_a_summary() {
    let desk = Desk::with_human();
    let summary = desk.succeed("rig human.glb -o out.glb --preview bend.png");
    for expected in ["biped humanoid", "up +y, facing +z", "wrote out.glb and bend.png"] {
        assert!(summary.contains(expected), "{summary}");
    }
    let mesh = formats::read(desk.path("out.glb")).unwrap().mesh;
    assert_eq!(mesh.triangles, HUMAN.triangles);
    assert!(mesh.positions.iter().zip(&HUMAN.positions).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
    assert!(names(&desk.rig_of("out.glb")).iter().any(|name| name.ends_with("LeftForeArm")));
    assert!(desk.bytes("bend.png").starts_with(b"\x89PNG"));
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let desk = Desk::with_human();
    for threads in [1, 5] {
        assert_eq!(desk.succeed(&format!("rig human.glb -o out.glb --quiet --threads {threads}")), "");
        assert!(desk.bytes("out.glb") == *RIGGED, "{threads} threads");
    }
}

#[test]
fn skeleton_options_reach_the_file() {
    let desk = Desk::with_human();
    let report = desk.json("rig human.glb -o out.glb --method geometric --names unreal --twist --influences 2");
    let rig = desk.rig_of("out.glb");
    assert_eq!((&report["version"], &report["method"]), (&json!(1), &json!("geometric")));
    assert_eq!(report["joints"].as_array().unwrap().len(), rig.skeleton.joints.len());
    assert!(names(&rig).contains(&"lowerarm_l"));
    assert!(rig.skeleton.joints.iter().any(|joint| joint.kind == JointKind::Twist));
    assert_eq!(most_influences(&rig), 2);

    desk.succeed("rig human.glb -o few.glb --max-bones 20");
    assert!((15..=20).contains(&desk.rig_of("few.glb").skeleton.joints.len()));

    desk.succeed("rig human.glb -o studio.glb --skeleton out.glb");
    assert_eq!(names(&desk.rig_of("studio.glb")), names(&rig));
}

#[test]
fn axes_are_detected_and_can_be_overridden() {
    let desk = Desk::new();
    let positions = HUMAN.positions.iter().map(|p| vec3(p.x, -p.z, p.y) * 100.0).collect();
    desk.put_mesh("z-up.glb", &Mesh { positions, ..HUMAN.clone() });
    let body = |flags: &str| {
        let report = desk.json(&format!("rig z-up.glb -o out.glb{flags}"));
        json!([report["up"], report["forward"], report["plan"]])
    };
    assert_eq!(body(""), json!(["+z", "-y", "biped"]));
    assert_eq!(body(" --up -y --forward Z --plan other"), json!(["-y", "+z", "other"]));
}

#[test]
fn a_pinned_joint_stays_where_the_edits_put_it() {
    let desk = Desk::with_rigged();
    let elbow = |name| {
        let skeleton = desk.rig_of(name).skeleton;
        skeleton.joints[skeleton.find(Role::new(Bone::LowerArm, Side::Left)).unwrap()].position
    };
    let pinned = elbow("rigged.glb") + vec3(0.04, 0.0, 0.0);
    desk.put(
        "edits.json",
        json!({ "version": 1, "pins": [{ "joint": "left_lower_arm", "position": pinned }] }).to_string(),
    );
    desk.succeed("rig human.glb -o out.glb --edits edits.json");
    assert!(elbow("out.glb").abs_diff_eq(pinned, 1e-4));
}

#[test]
fn a_rigged_file_is_refused_with_the_ways_forward() {
    let desk = Desk::with_rigged();
    let message = desk.refuse("rig rigged.glb -o out.glb", "rigged.glb");
    assert!(["--replace", "--keep-rig", "sinew skin"].iter().all(|way| message.contains(way)), "{message}");

    desk.succeed("rig rigged.glb -o replaced.glb --replace --names unreal");
    assert!(names(&desk.rig_of("replaced.glb")).contains(&"pelvis"));
    desk.succeed("rig replaced.glb -o kept.glb --keep-rig");
    assert_eq!(names(&desk.rig_of("kept.glb")), names(&desk.rig_of("replaced.glb")));
}
