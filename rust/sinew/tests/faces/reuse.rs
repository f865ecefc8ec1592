//! The artist's shapes come first.

use super::*;

#[test]
fn blinks_vowels_and_brows_are_found_under_every_convention() {
    for [blink, a, smile, angry] in [
        ["Face.M_F00_000_00_Fcl_EYE_Close", "Fcl_MTH_A", "Fcl_MTH_Fun", "Fcl_BRW_Angry"],
        ["まばたき", "あ", "にやり", "怒り"],
        ["vrc.blink", "vrc.v_aa", "Smile", "brow_angry"],
        ["VRM:blink", "VRM:aa", "VRM:relaxed", "VRM:angry"],
    ] {
        let own = [(blink, "eyeBlink"), (a, "jawOpen"), (smile, "mouthSmile"), (angry, "browDown")];
        let morphs = own.map(|(name, shape)| artists(name, &[(shape, 0.95)]));
        let made = made(&morphs, |_| ());
        for (name, shapes) in own {
            Shape::matching(shapes).iter().for_each(|shape| assert_eq!(sources(&made, shape.name()), name));
        }
        let [left, right, jaw] = ["eyeBlinkLeft", "eyeBlinkRight", "jawOpen"].map(|name| &made.morphs[index(name)]);
        assert!(gap(&[left, right], &[&morphs[0]]) < 1e-4 && gap(&[jaw], &[&morphs[1]]) < 1e-4, "{blink}");
        assert!(left.offsets.iter().all(|at| MESH.positions[at.0 as usize].x > -0.1));
    }
}

#[test]
fn geometry_overrules_a_wrong_side_a_placeholder_and_a_misleading_name() {
    let morphs = [
        artists("vrc.blink", &[("eyeBlink", 0.01)]),
        artists("ウィンク２", &[("eyeBlinkRight", 1.0)]),
        artists("ｳｨﾝｸ２右", &[("eyeBlinkLeft", 1.0)]),
        artists("Hair_A", &[("browInnerUp", 1.0)]),
        artists("にやり", &[("mouthFrown", 1.0)]),
    ];
    let made = made(&morphs, |_| ());
    let found = ["eyeBlinkLeft", "eyeBlinkRight", "jawOpen", "mouthSmileLeft"].map(|name| sources(&made, name));
    assert_eq!(found, ["ｳｨﾝｸ２右", "ウィンク２", "", ""]);
}

#[test]
fn an_exporters_rounding_error_is_not_passed_on() {
    let blink = artists("Blink", &[("eyeBlink", 1.0)]);
    let noisy = Morph::new("Blink", (0..).zip(dense(&[&blink]).into_iter().map(|by| by + 1e-6)).collect());
    let made = made(&[noisy], |_| ());
    assert_eq!(sources(&made, "eyeBlinkLeft"), "Blink");
    assert!(made.morphs[0].offsets.len() < blink.offsets.len());
}

#[test]
fn a_whole_expression_gives_each_feature_only_its_own() {
    let made = made(&[artists("VRM:happy", &[("mouthSmile", 1.0), ("eyeBlink", 1.0)])], |_| ());
    assert_eq!(sources(&made, "mouthSmileLeft"), "VRM:happy");
    assert!(
        made.morphs[index("mouthSmileLeft")].offsets.iter().all(|at| MESH.positions[at.0 as usize].y < heads::EYE.y)
    );
}

#[test]
fn a_vowel_is_split_between_the_lips_and_stands_as_its_own_viseme() {
    let vowel = [artists("い", &[("mouthUpperUp", 1.5), ("mouthLowerDown", 1.5)])];
    let made = made(&vowel, |options| options.visemes = true);
    for (name, way) in [("mouthUpperUpLeft", 1.0), ("mouthLowerDownRight", -1.0)] {
        assert_eq!(sources(&made, name), "い");
        assert!(made.morphs[index(name)].offsets.iter().all(|at| way * at.1.y > 0.0), "{name}");
    }
    assert_eq!(sources(&made, "viseme_ih"), "い");
}

#[test]
fn arkit_shapes_are_kept_in_any_spelling_until_overwriting_is_asked_for() {
    let morphs = [
        artists("JawOpen", &[("jawOpen", 0.6)]),
        artists("blendShape1.mouthSmile_L", &[("mouthSmileLeft", 0.5)]),
        Morph::new("tongueOut", Vec::new()),
        artists("まばたき", &[("eyeBlink", 1.0)]),
    ];
    let kept = made(&morphs, |options| (options.reuse, options.strengths[index("jawOpen")]) = (false, 2.0));
    let source = |made: &FaceShapes, name| made.report.shapes[index(name)].source;
    let found = ["jawOpen", "mouthSmileLeft", "tongueOut", "eyeBlinkLeft"].map(|name| source(&kept, name));
    assert_eq!(found, [ShapeSource::Kept, ShapeSource::Reused, ShapeSource::Kept, ShapeSource::Generated]);
    assert_eq!((kept.new_morphs().len(), &kept.morphs[index("jawOpen")]), (50, &morphs[0]));
    assert_eq!(kept.morphs[index("mouthSmileLeft")].offsets, morphs[1].offsets);
    assert!(kept.report.warnings[0].contains("strength is not applied"));
    let check = check_face(&head(&kept.morphs), &FaceOptions::default(), &Progress::default()).unwrap();
    assert!(check.sealed_gap.unwrap() < 0.03, "mouthClose is fitted to the artist's jaw");

    let again = made(&morphs[..3], |options| options.overwrite = [true; Shape::COUNT]);
    assert_eq!(again.morphs, PLAIN.morphs);
}

#[test]
fn sinews_own_mixes_are_not_taken_for_an_artists() {
    let first = made(&[], |options| (options.visemes, options.strengths[index("jawOpen")]) = (true, 0.5));
    let again = made(&first.morphs, |options| (options.visemes, options.overwrite[index("jawOpen")]) = (true, true));
    assert_eq!(again.morphs[index("jawOpen")], PLAIN.morphs[index("jawOpen")]);
    let [pp, aa] = [1, 10].map(|viseme| Shape::COUNT + viseme);
    assert_eq!(again.report.shapes[pp].source, ShapeSource::Kept);
    assert!(gap(&[&again.morphs[aa]], &[&artists("", &[("jawOpen", 0.7)])]) < 1e-6);
}

#[test]
fn a_blink_shows_where_painted_eyes_are() {
    let mesh = heads::Head::new(heads::Eyes::Blank, heads::Lips::Blank).mesh;
    let eye = heads::surface(0.45, 0.2);
    let lids = (0..).zip(&mesh.positions).filter(|(_, at)| at.with_x(at.x.abs()).distance(eye) < 0.15);
    let morphs = [Morph::new("Blink", lids.map(|(vertex, _)| (vertex, -0.06 * Vec3::Y)).collect())];
    let mut head = Head::new(&mesh);
    (head.morphs, head.frame) = (&morphs, Some(Frame::CANONICAL));
    let made = face(&head, &FaceOptions::default(), &Progress::default()).unwrap();
    assert!(Vec3::from(made.report.landmarks[Landmark::LeftEye as usize].position).distance(eye) < 0.12);
    assert_eq!(sources(&made, "eyeBlinkRight"), "Blink");
}
