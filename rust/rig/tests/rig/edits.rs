use sinew_core::Error;
use sinew_rig::{Bind, Selection};

use super::*;

const VERSION_1: &str = include_str!("../fixtures/edits-v1.json");

#[test]
fn version_1_still_opens_and_survives_writing() {
    let edits = Edits::from_json(VERSION_1).unwrap();
    assert!(edits.pins[0].mirror && edits.pins[1].joint.role().is_none() && edits.chains[0].spring);
    assert_eq!((edits.drop.len(), edits.chains[0].points.len()), (2, 3));
    assert_eq!((&edits.regions[0].bind, edits.regions[0].ignore), (&Bind::Rigid("right_hand".into()), true));
    assert_eq!(edits.regions[1].select, [Selection::Shell(Vec3::new(0.0, 1.1, 0.15))]);
    assert!(edits.to_json().starts_with("{\n  \"version\": 1,"));
    assert_eq!(Edits::from_json(&edits.to_json()).unwrap(), edits);
    let from_notepad = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(Edits::from_json(&from_notepad).unwrap(), edits);
}

#[test]
fn a_newer_version_is_refused_as_such_whatever_else_it_holds() {
    let error = Edits::from_json(r#"{"version": 2, "hinges": []}"#).unwrap_err();
    assert!(matches!(&error, Error::Unsupported(message) if message.contains("version 2")), "{error}");
}

#[test]
fn mistakes_are_named_in_one_line() {
    for (from, to, cause) in [
        ("\"version\": 1,", "", "must start with"),
        ("\"pins\"", "\"pin\"", "unknown field `pin`"),
        ("\"pins\"", "\"pi\\nns\"", "unknown field"),
        ("\"mirror\"", "\"mirrored\"", "unknown field `mirrored`"),
        ("\"radius\"", "\"size\"", "unknown field `size`"),
        ("\"cloth\"", "\"silk\"", "unknown variant `silk`"),
        ("\"role\": \"hair\"", "\"role\": \"plume\"", "not a role"),
        ("0.42", "1e60", "out of range"),
        ("\"radius\": 0.1", "\"radius\": -1", "radius above zero"),
        ("\"neck\": 3", "\"neck\": -3", "negative"),
        (", [0, 1.9, -0.05], [0, 1.95, -0.2]", "", "2 to 256 points"),
        ("\"drop\": [", "\"drop\": [], \"drop\": [", "duplicate field `drop`"),
        ("\"drop\": [", "\"drop\": ", "line 7"),
    ] {
        let message = Edits::from_json(&VERSION_1.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains('\n'), "{message}");
    }
}
