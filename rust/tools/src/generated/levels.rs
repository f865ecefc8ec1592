//! Scores a level of detail in the bend test's poses, beside plain meshoptimizer with each vertex's own weights.

use std::path::Path;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use sinew::{
    FaceOptions, LodOptions, Mesh, Progress, Skin,
    checks::test_poses,
    files::{self, RigJob},
    formats,
};
use sinew_geometry::{Bvh, sample_surface};

use crate::{Result, body::Body, evaluate::measures::Scores};

const SAMPLES: usize = 10_000;

pub fn score(file: &Path, triangles: usize) -> Result<Scores> {
    let folder = tempfile::tempdir()?;
    let mut job = RigJob::new(file, folder.path().join("full.glb"));
    (job.lods, job.face, job.open) = (Some(LodOptions::new(&[triangles])), Some(FaceOptions::default()), true);
    job.existing = files::ExistingRig::Replace;
    let report = files::rig(&job, &Progress::default()).or_else(|_| {
        // Not every body has a face.
        (job.face, job.open) = (None, false);
        files::rig(&job, &Progress::default())
    })?;
    let path = files::level_path(&job.output, 1);
    let (full, level) = (Body::read(&job.output)?, Body::read(&path)?);
    let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&full.mesh.positions), size_of::<Vec3>(), 0)?;
    let wanted = 3 * level.mesh.triangles.len();
    let kept =
        meshopt::simplify(full.mesh.triangles.as_flattened(), &adapter, wanted, 1.0, SimplifyOptions::Prune, None);
    let plain = Mesh::new(full.mesh.positions.clone(), kept.as_chunks().0.into());

    let height = full.mesh.bounds().extent().dot(report.frame.up.abs());
    let (poses, mut sums) = (test_poses(&full.skeleton, report.frame), [0.0; 2]);
    for pose in &poses {
        let matrices = full.skeleton.pose(&pose.turns);
        let posed = |mesh: &Mesh, skin: &Skin| {
            let points = skin.deform(&mesh.positions, &matrices);
            (Bvh::new(&points, &mesh.triangles), sample_surface(&points, &mesh.triangles, SAMPLES))
        };
        let (truth, others) = rayon::join(
            || posed(&full.mesh, &full.skin),
            || [posed(&level.mesh, &level.skin), posed(&plain, &full.skin)],
        );
        let gap = |from: &[Vec3], to: &Bvh| {
            let gaps: Vec<f32> =
                from.par_iter().filter_map(|&at| Some(to.closest(at, f32::INFINITY)?.distance)).collect();
            f64::from(gaps.iter().sum::<f32>()) / gaps.len() as f64
        };
        sums.iter_mut()
            .zip(&others)
            .for_each(|(sum, own)| *sum += gap(&truth.1, &own.0).midpoint(gap(&own.1, &truth.0)));
    }
    let [own, peer] = sums.map(|sum| 100.0 * sum / poses.len() as f64 / f64::from(height));
    let stretched = report.lods.map_or(0.0, |lods| f64::from(lods.levels[0].stretched));
    let mut scores = vec![
        ("sinew", own),
        ("meshopt", peer),
        ("triangles", wanted as f64 / 3.0),
        ("meshopt_triangles", plain.triangles.len() as f64),
        ("stretched", stretched),
    ];
    scores.extend(super::faces::blink(&formats::read(path)?)?.map(|hidden| ("blink", hidden)));
    Ok(scores)
}
