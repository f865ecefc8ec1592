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
