//! Reports as a few lines for a person to read.

use std::path::Path;

use sinew::{
    Bone, CheckReport, DeviceReport, JointKind, Report, RigReport, SkinReport,
    checks::{Finding, Place, Severity},
};

use crate::args::Common;

/// `--json` has the rest.
const PLACES_SHOWN: usize = 3;

pub fn rig(paths: &Common, report: &Report) -> Vec<String> {
    let symmetry = if report.symmetric { "symmetric" } else { "asymmetric" };
    let humanoid = if report.humanoid { " humanoid" } else { "" };
    let mut skeleton = counted(report.joints.len(), "joint");
    if let Some(names) = report.names {
        skeleton += &format!(", {names} names");
    }
    match (report.fingers.left, report.fingers.right) {
        (0, 0) => {}
        (left, right) if left == right => skeleton += &format!(", {} on each hand", counted(left, "finger")),
        (left, right) => skeleton += &format!(", {} on the left and {right} on the right", counted(left, "finger")),
    }
    let mut lines = vec![
        format!("{}: {} vertices, {} triangles", paths.input.display(), report.vertices, report.triangles),
        format!("  body      {}{humanoid}, {symmetry}, confidence {:.2}", report.plan, report.confidence),
        format!("  axes      up {}, facing {}", report.up, report.forward),
        format!("  skeleton  {skeleton}"),
    ];
    lines.extend(chains(report).map(|chains| format!("  chains    {chains}")));
    lines.push(format!("  skin      up to {} a vertex", counted(report.influences, "joint")));
    if let Some(device) = &report.device {
        lines.push(format!("  method    {} skeleton, {} weights", report.method, report.skin_method));
        lines.push(ran_on(device));
    }
    lines.extend(report.face.iter().flat_map(crate::face::summary));
    lines.extend(report.clips.iter().map(crate::motion::clip_line));
    lines.extend(report.lods.iter().flat_map(crate::lods::summary));
    lines.push(written(paths));
    lines
}

/// Such as `tail, 2 wing, 8 skirt (springs)`.
fn chains(report: &Report) -> Option<String> {
    let mut kinds: Vec<(Bone, bool)> =
        report.chains.iter().map(|c| (c.role.bone, c.kind == JointKind::Spring)).collect();
    kinds.sort();
    let describe = |same: &[(Bone, bool)]| {
        let times = if same.len() > 1 { format!(" x{}", same.len()) } else { String::new() };
        format!("{}{times}{}", same[0].0.name().replace('_', " "), if same[0].1 { " (spring)" } else { "" })
    };
    (!kinds.is_empty()).then(|| kinds.chunk_by(|a, b| a == b).map(describe).collect::<Vec<_>>().join(", "))
}

pub fn skin(paths: &Common, report: &SkinReport) -> Vec<String> {
    let (input, joints) = (paths.input.display(), counted(report.joints, "joint"));
    let line = format!("{input}: {} vertices weighted to {joints}, up to {} each", report.vertices, report.influences);
    [line].into_iter().chain(report.device.as_ref().map(ran_on)).chain([written(paths)]).collect()
}

fn ran_on(device: &DeviceReport) -> String {
    let fallback = device.fallback.as_ref().map(|cause| format!("; not CUDA, because {cause}"));
    format!("  device    {}: {}{}", device.used.name(), device.name, fallback.unwrap_or_default())
}

fn written(paths: &Common) -> String {
    let preview = paths.preview.as_ref().map(|preview| format!(" and {}", preview.display()));
    format!("wrote {}{}", paths.output.display(), preview.unwrap_or_default())
}

pub fn check(input: &Path, report: &CheckReport) -> Vec<String> {
    let mesh = &report.mesh;
    let [x, y, z] = mesh.extent.to_array().map(length);
    let mut lines = vec![format!(
        "{}: {} vertices, {} triangles, {}, {x} x {y} x {z} units, {:.0}% symmetric",
        input.display(),
        mesh.vertices,
        mesh.triangles,
        counted(mesh.shells, "shell"),
        mesh.symmetry * 100.0
    )];
    lines.extend(findings(&mesh.findings));
    lines.push(String::new());
    lines.extend(report.rig.as_ref().map_or_else(|| vec!["no rig".into()], rig_check));
    lines.extend(report.face.iter().flat_map(crate::face::check));
    lines
}

fn rig_check(rig: &RigReport) -> Vec<String> {
    let kind = if rig.humanoid { "humanoid rig" } else { "rig" };
    let mut lines = vec![format!("{kind}: {}, up to {} a vertex", counted(rig.joints, "joint"), rig.influences)];
    for measure in &rig.bend {
        let verdict = if measure.passed { "pass" } else { "FAIL" };
        let limit =
            format!("{} {}%", if measure.test.higher_is_better() { "at least" } else { "at most" }, measure.limit);
        let (test, pose) = (measure.test.label(), measure.pose.label());
        lines.push(format!("  {verdict:8} {test:22}{:6.1}%   {limit:14} {pose}", measure.value));
    }
    lines.extend(findings(&rig.findings));
    lines
}

pub fn findings(findings: &[Finding]) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in findings {
        let severity = match finding.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        let matters = match (finding.matters_to_sinew, finding.matters_to_engine) {
            (true, true) => "Matters to Sinew and to engines.",
            (true, false) => "Matters to Sinew.",
            (false, true) => "Matters only to engines.",
            (false, false) => "Harmless.",
        };
        lines.push(format!("  {severity:8} {}", finding.message));
        if !finding.places.is_empty() {
            let places: Vec<String> = finding.places.iter().take(PLACES_SHOWN).map(place).collect();
            let more = if finding.count > places.len() { ", ..." } else { "" };
            lines.push(format!("           at {}{more}", places.join(", ")));
        }
        lines.push(format!("           {matters} {}", finding.advice));
    }
    if lines.is_empty() { vec!["  no faults".into()] } else { lines }
}

fn place(place: &Place) -> String {
    let [x, y, z] = place.position.to_array().map(length);
    let name = place.joint.as_ref().or(place.part.as_ref()).map(|name| format!("{name} "));
    format!("{}({x}, {y}, {z})", name.unwrap_or_default())
}

fn length(value: f32) -> String {
    if value.abs() < 10.0 { format!("{value:.3}") } else { format!("{value:.1}") }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
