//! A model that is read has to survive every writer, and what they write has to read back.

use std::io::{Cursor, Write};

use glam::{Quat, Vec3};
use sinew_core::{Joint, Progress, Skeleton, Skin};
use sinew_derived::Derived;
use sinew_formats::{Document, Sampling, read_bytes};
use sinew_morphs::Morph;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::accepted;

/// A small file can describe a large mesh or a long clip, which would only slow the search.
const MOST_ROWS: usize = 20_000;

pub fn model(name: &str, bytes: &[u8]) {
    let Some(document) = accepted(read_bytes(name, bytes.to_vec())) else { return };
    document.mesh.validate().unwrap();
    let vertices = document.mesh.positions.len();
    if vertices > MOST_ROWS {
        return;
    }
    let reads_back = |written| {
        if let Some(written) = accepted(written) {
            let read = read_bytes("written.glb", written).unwrap();
            assert_eq!(read.mesh.triangles.len(), document.mesh.triangles.len());
        }
    };
    look_at(&document);
    let skin = Skin { influences: 1, joints: vec![0; vertices], weights: vec![1.0; vertices] };
    let mut skeleton = Skeleton::default();
    skeleton.push(Joint::new("Hips", None, Vec3::Y));
    reads_back(document.with_rig(&skeleton, &skin));
    reads_back(document.with_morphs(&[Morph::new("jawOpen", vec![(0, Vec3::Y)])]));

    // A mesh with no triangles gains one, since it may not be empty.
    let copy = document.with_copy(&Derived::of(&document.mesh), document.rig.as_ref().map(|rig| &rig.skin), &[]);
    if let Some(written) = accepted(copy) {
        assert!(read_bytes("copy.glb", written).unwrap().mesh.triangles.len() >= document.mesh.triangles.len());
    }
    reads_back(document.to_glb().map(|exported| exported.bytes));
    accepted(document.to_fbx(&Progress::default()));

    let Some(rig) = &document.rig else { return };
    let mut grown = rig.skeleton.clone();
    grown.push(Joint::new("Hips", Some(0), Vec3::Y));
    reads_back(document.with_added_joints(&grown, &rig.skin));
    let Some(mut clips) = accepted(document.clips(Sampling::Keys)) else { return };
    if clips.iter().map(|clip| clip.times.len()).sum::<usize>() * grown.joints.len() < MOST_ROWS {
        clips
            .iter_mut()
            .flat_map(|clip| &mut clip.poses)
            .for_each(|pose| pose[0].rotation *= Quat::from_rotation_x(0.1));
        reads_back(document.with_clips(&clips));
        reads_back(document.with_added_clips(&clips));
    }
}

fn look_at(document: &Document) {
    document.replacement_warnings();
    accepted(document.normals());
    accepted(document.morphs());
    if let Some(paint) = accepted(document.paint()) {
        (0..document.mesh.triangles.len()).for_each(|triangle| _ = paint.colour(triangle, Vec3::splat(1.0 / 3.0)));
    }
}

/// Checksums stop nearly every change inside a ZIP, so any other input is packed into one: a line of `#name` starts
/// each entry.
pub fn archive(bytes: &[u8]) {
    if bytes.starts_with(b"PK") {
        return model("a.zip", bytes);
    }
    let mut entries: Vec<(String, Vec<u8>)> = Vec::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match (line.strip_prefix(b"#"), entries.last_mut()) {
            (Some(name), _) => entries.push((String::from_utf8_lossy(name).trim().into(), Vec::new())),
            (None, Some((_, content))) => content.extend(line),
            (None, None) => {}
        }
    }
    zipped(entries.iter().map(|(name, content)| (name.as_str(), &content[..]))).inspect(|zip| model("a.zip", zip));
}

pub fn zipped<'a>(entries: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
        zip.write_all(content).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}
