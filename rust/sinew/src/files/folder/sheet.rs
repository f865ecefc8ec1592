//! The contact sheet: one page that needs no other file, and runs nothing.

use html_escape::encode_quoted_attribute as text;

use super::{FolderCounts, FolderEntry, FolderReport, FolderRig, FolderStatus};

const STYLE: &str = include_str!("sheet.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// `pictures` has a JPEG in Base64, or none, for each of the report's files.
pub(super) fn html(title: &str, report: &FolderReport, pictures: &[Option<String>]) -> String {
    let (title, FolderCounts { rigged, up_to_date, already_rigged, failed }) = (text(title), report.counts);
    let warnings = list(report.warnings.iter().map(|warning| item("warning", warning, "")));
    let cards: String =
        report.files.iter().zip(pictures).map(|(entry, picture)| card(entry, picture.as_deref())).collect();
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}: rigs</title>
<style>
{STYLE}</style>
<header>
<h1>{title}</h1>
<p>{rigged} rigged, {up_to_date} up to date, {already_rigged} had a rig, {failed} failed. The worst come first.</p>
{warnings}</header>
<main>
{cards}</main>
</html>
"#
    )
}

fn card(entry: &FolderEntry, picture: Option<&str>) -> String {
    let (class, verdict) = match (entry.status, &entry.rig) {
        (FolderStatus::Failed, _) => ("failed", "failed".into()),
        (_, None) => ("skipped", "had a rig".into()),
        (_, Some(rig)) => (
            if rig.concern < 0.5 && rig.findings.is_empty() { "sound" } else { "doubtful" },
            format!("concern {:.2}", rig.concern),
        ),
    };
    let picture = picture.map_or_else(String::new, |picture| {
        format!(r#"<img alt="The skeleton, weights and a pose" src="data:image/jpeg;base64,{}">"#, text(picture))
    });
    let facts = entry.rig.as_ref().map_or_else(String::new, |rig| facts(rig, &entry.outputs));
    let findings =
        entry.rig.iter().flat_map(|rig| &rig.findings).map(|own| item(&own.severity, &own.message, &own.advice));
    let error = entry.error.iter().map(|error| item("cause", error, ""));
    let remarks = list(error.chain(findings).chain(entry.warnings.iter().map(|warning| item("note", warning, ""))));
    let name = text(&entry.input);
    format!(
        "<article class=\"{class}\">{picture}<div><h2><bdi>{name}</bdi> <b>{verdict}</b></h2>{facts}{remarks}</div></article>\n"
    )
}

fn facts(rig: &FolderRig, outputs: &[String]) -> String {
    let FolderRig { plan, confidence, up, forward, joints, triangles, .. } = rig;
    let humanoid = if rig.humanoid { " humanoid" } else { "" };
    format!(
        "<p>{plan}{humanoid}, confidence {confidence:.2}, up {up}, facing {forward}<br>\
         {joints} joints, {triangles} triangles, written as <bdi>{}</bdi></p>",
        text(&outputs.join(", "))
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("<ul>{}</ul>", items.collect::<String>())
}

fn item(class: &str, message: &str, advice: &str) -> String {
    format!(r#"<li class="{}">{} <small>{}</small></li>"#, text(class), text(message), text(advice))
}
