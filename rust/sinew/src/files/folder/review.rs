//! Judges and draws a rig. It reads the file that was written, so it sees what an engine will.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ExtendedColorType, codecs::jpeg::JpegEncoder};
use sinew_check::{BendMeasure, BendTest, Fault, Finding, RigReport, Severity, test_poses, try_check_rig};
use sinew_core::{Error, Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_preview::{Camera, Image, Tile, weight_colours};
use sinew_rig::implied_frame;

use super::{FolderFinding, FolderRig};
use crate::{Report, inspect::checked, space::Space};

const TILE_SIZE: usize = 240;
const JPEG_QUALITY: u8 = 82;

/// The rig in brief, and its picture as a JPEG in Base64. `doubts` counts the warnings that rigging gave.
pub(super) fn review(
    output: &Path,
    (report, doubts): (&Report, usize),
    progress: &Progress,
) -> Result<(FolderRig, String)> {
    progress.report(1.0, "checking")?;
    let document = sinew_formats::Reader::new(progress).without_takes().document(output)?;
    let written = document.rig.as_ref().ok_or_else(|| Error::InvalidInput("what was written has no rig".into()))?;
    let space = Space::around(&document.mesh)?;
    let skeleton = space.skeleton(&checked(&document.mesh, &written.skeleton, Some(&written.skin))?);
    let (mesh, frame) = (space.mesh(&document.mesh), implied_frame(&skeleton).unwrap_or(report.frame));
    let check = try_check_rig(&mesh, &skeleton, &written.skin, frame, progress)?;
    progress.report(1.0, "drawing")?;
    let picture = jpeg(&strip((&mesh, &skeleton, &written.skin), frame, &check))?;

    let findings = check.findings.iter().filter(|finding| finding.severity >= Severity::Warning);
    let rig = FolderRig {
        concern: concern(report.confidence, doubts, &check),
        method: report.method,
        plan: report.plan,
        confidence: report.confidence,
        up: report.up,
        forward: report.forward,
        humanoid: report.humanoid,
        vertices: report.vertices,
        triangles: report.triangles,
        joints: report.joints.len(),
        findings: findings.map(as_text).collect(),
    };
    Ok((rig, BASE64_STANDARD.encode(picture)))
}

/// A wrong body plan spoils a whole rig and a bad bend one joint, so doubt weighs the most.
fn concern(confidence: f32, doubts: usize, check: &RigReport) -> f32 {
    let weight = |finding: &Finding| match (finding.severity, finding.fault) {
        (Severity::Error, _) => 10.0,
        (Severity::Note, _) | (_, Fault::BendsBadly) => 0.0,
        (Severity::Warning, _) => 1.0,
    };
    let bends = check.bend.iter().filter(|bend| !bend.passed).map(|bend| 0.25 + 0.75 * excess(bend));
    let doubt = 4.0 * (1.0 - confidence) + 0.5 * doubts as f32;
    let sum = doubt + check.findings.iter().map(weight).chain(bends).sum::<f32>();
    (sum * 100.0).round() / 100.0
}

/// How far a measure is past its limit: up to 1, and below 0 if it passes.
fn excess(bend: &BendMeasure) -> f32 {
    let (within, bound) =
        if bend.test.higher_is_better() { (bend.limit, bend.value) } else { (bend.value, bend.limit) };
    (within - bound) / within.max(bound)
}

fn as_text(finding: &Finding) -> FolderFinding {
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    FolderFinding {
        fault: word(serde_json::json!(finding.fault)),
        severity: word(serde_json::json!(finding.severity)),
        message: finding.message.clone(),
        advice: finding.advice.into(),
    }
}

/// The skeleton from two sides, the weights, and the pose that it takes worst.
fn strip((mesh, skeleton, skin): (&Mesh, &Skeleton, &Skin), frame: Frame, check: &RigReport) -> Image {
    let (colours, poses) = (weight_colours(skin), test_poses(skeleton, frame));
    // A turned wrist is too small to see here.
    let bends = check.bend.iter().filter(|bend| !bend.passed && bend.test != BendTest::WristSection);
    let worst = bends.max_by(|a, b| excess(a).total_cmp(&excess(b)));
    let pose = poses.iter().find(|pose| worst.is_none_or(|worst| worst.pose == pose.kind));
    let posed = pose.map(|pose| skin.deform(&mesh.positions, &skeleton.pose(&pose.turns)));

    let (main, oblique) = if check.humanoid {
        (("front", Camera::front(frame)), Camera::orbit(frame, 35.0, 10.0))
    } else {
        (("top", Camera::top(frame)), Camera::orbit(frame, 55.0, 25.0))
    };
    let views = [main, ("side", Camera::side(frame)), ("weights", oblique), ("at rest", oblique)];
    let mut tiles = views.map(|(label, camera)| {
        let mut tile = Tile::new(&mesh.positions, &mesh.triangles, camera);
        tile.label = label;
        tile
    });
    (tiles[0].skeleton, tiles[1].skeleton, tiles[2].colours) = (Some(skeleton), Some(skeleton), Some(&colours[..]));
    if let Some((pose, posed)) = pose.zip(posed.as_deref()) {
        (tiles[3].label, tiles[3].positions) = (pose.kind.label(), posed);
    }
    Image::grid(&tiles.map(|tile| tile.draw(TILE_SIZE, TILE_SIZE)), 4)
}

fn jpeg(image: &Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
        .encode(image.pixels().as_flattened(), image.width() as u32, image.height() as u32, ExtendedColorType::Rgb8)
        .map_err(|cause| Error::Io(format!("its picture cannot be made: {cause}")))?;
    Ok(bytes)
}
