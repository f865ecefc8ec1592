//! Blender's automatic weights, on the same mesh and bones.

use std::{path::Path, process::Command};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sinew::{Mesh, Skeleton};
use sinew_geometry::Surface;

use crate::Result;

const SCRIPT: &str = include_str!("blender_weights.py");

#[derive(Serialize, Deserialize)]
pub struct Solve {
    pub version: String,
    /// The fastest of the runs, without start-up or loading.
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The share of vertices that got no weight.
    pub unweighted: f64,
}

/// Blender gets the mesh at its best: welded, centred and two metres long.
pub fn blender(python: &Path, mesh: &Mesh, skeleton: &Skeleton, runs: u32) -> Result<Solve> {
    let surface = Surface::new(mesh);
    let place = |point: Vec3| (point - surface.bounds.centre()) * (2.0 / surface.bounds.size());
    let bone = |index: usize| {
        let (joints, joint) = (&skeleton.joints, &skeleton.joints[index]);
        let child = skeleton.children(index).next().map(|child| joints[child].position);
        let onwards = joint.parent.map(|parent| joints[parent].position.lerp(joint.position, 1.5));
        let (head, tail) = (place(joint.position), place(joint.tail.or(child).or(onwards).unwrap_or(joint.position)));
        // Blender deletes a bone of no length.
        [head, if head.distance(tail) > 1e-3 { tail } else { head + Vec3::Y * 0.01 }]
    };
    let bones: Vec<_> = (0..skeleton.joints.len()).filter(|&joint| skeleton.joints[joint].deforms).map(bone).collect();
    let points: Vec<Vec3> = surface.points.iter().copied().map(place).collect();

    let folder = tempfile::tempdir()?;
    let [script, request, reply] = ["weights.py", "request.json", "reply.json"].map(|name| folder.path().join(name));
    std::fs::write(&script, SCRIPT)?;
    let scene = json!({ "points": points, "triangles": surface.triangles, "bones": bones, "runs": runs });
    std::fs::write(&request, scene.to_string())?;
    let output = Command::new(python).args([&script, &request, &reply]).output();
    let output = output.map_err(|error| format!("{}: {error}", python.display()))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{}: {}", python.display(), errors.lines().last().unwrap_or("failed")).into());
    }
    Ok(serde_json::from_slice(&std::fs::read(reply)?)?)
}
