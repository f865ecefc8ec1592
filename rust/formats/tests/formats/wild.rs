//! Files from real exporters, if `SINEW_SHARED` names a folder that has them.

use crate::fixtures::*;

#[test]
fn real_files_keep_their_vertices_through_every_writer() {
    let Some(shared) = std::env::var_os("SINEW_SHARED") else {
        return println!("skipped: SINEW_SHARED is not set");
    };
    let folder = std::path::Path::new(&shared).join("corpus/wild");
    let manifest: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    for entry in manifest {
        let document = sinew_formats::read(folder.join(entry["file"].as_str().unwrap())).unwrap();
        assert_eq!(Written::rigged(&document).document.mesh.triangles.len(), document.mesh.triangles.len());
        if let Some(rig) = &document.rig {
            let written = Written::new(document.with_weights(&rig.skin).unwrap()).document;
            assert_close(&written.mesh.positions, &document.mesh.positions);
            let [found, wanted] = [written.rig.as_ref().unwrap(), rig].map(|rig| rig.skeleton.joints.iter());
            assert_eq!(found.len(), wanted.len());
            for (found, wanted) in found.zip(wanted) {
                assert_eq!((&found.name, found.parent, found.role), (&wanted.name, wanted.parent, wanted.role));
                let points = |joint: &sinew_core::Joint| [joint.position, joint.rotation * glam::vec3(1.0, 2.0, 3.0)];
                assert_close(&points(found), &points(wanted));
            }
            assert_same_weights(&written.rig.unwrap().skin, &rig.skin);
        }
    }
}
