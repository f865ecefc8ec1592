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
            assert_eq!(written.rig.as_ref().unwrap().skeleton, rig.skeleton);
            assert_same_weights(&written.rig.unwrap().skin, &rig.skin);
        }
    }
}
