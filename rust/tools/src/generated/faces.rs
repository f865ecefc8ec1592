//! Scores an opened face against the original's contours, and by rays from the front.

use std::{path::Path, time::Instant};

use glam::{Vec3, Vec3Swizzles};
use sinew::{
    Camera, Frame, Progress,
    files::{self, FaceJob},
    formats::{self, Document},
};
use sinew_face::{Displacement, steps};
use sinew_geometry::{Bvh, distance_to_segment};

use super::{Truth, makeup::TrueFace};
use crate::{Result, evaluate::measures::Scores};

const RENDER_SIDE: usize = 512;
/// A pixel differs if any channel does by more than this, of 255.
const VISIBLE: u8 = 8;

pub fn score(file: &Path) -> Result<Scores> {
    let (folder, start) = (tempfile::tempdir()?, Instant::now());
    let mut job = FaceJob::new(file, folder.path().join("opened.glb"));
    job.open = true;
    let found = files::face(&job, &Progress::default())?.opened.unwrap_or_default();
    let mut scores = vec![("seconds", start.elapsed().as_secs_f64())];
    let (source, opened) = (formats::read(file)?, formats::read(&job.output)?);
    if let Some(TrueFace { eye_distance, edges, has_mouth }) = Truth::of(file)?.face {
        let gap = |a: &[Vec3], b: &[Vec3]| 100.0 * f64::from((mean_gap(a, b) + mean_gap(b, a)) / (2.0 * eye_distance));
        let lids = found.lids.as_flattened().iter().zip(edges.as_flattened()).map(|(own, known)| gap(own, known));
        scores.push(("lids", lids.sum::<f64>() / 4.0));
        let between: Vec<Vec3> = edges[2][0].iter().zip(&edges[2][1]).map(|(a, b)| a.midpoint(*b)).collect();
        scores.extend((has_mouth && found.mouth).then(|| ("lips", gap(&found.lips, &between))));
    }
    scores.extend(blink(&opened)?.map(|hidden| ("blink", hidden)));
    if found.mouth {
        scores.extend(jaw(&opened, &found.lips)?);
    }
    let [before, after] = [render(&source, &source)?, render(&opened, &source)?];
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > VISIBLE);
    scores.push(("changed", 100.0 * before.iter().zip(&after).filter(differs).count() as f64 / before.len() as f64));
    Ok(scores)
}

/// The mean distance from one line's points to another line, as seen from the front.
fn mean_gap(from: &[Vec3], to: &[Vec3]) -> f32 {
    let flat = |at: &Vec3| at.xy().extend(0.0);
    let gap = |at: &Vec3| {
        to.windows(2).map(|two| distance_to_segment([flat(&two[0]), flat(&two[1])], flat(at))).fold(f32::MAX, f32::min)
    };
    from.iter().map(gap).sum::<f32>() / from.len() as f32
}

/// A mesh in some shapes, to be looked at from the front.
struct Posed<'a> {
    document: &'a Document,
    bvh: Bvh,
}

impl<'a> Posed<'a> {
    fn new(document: &'a Document, names: &[&str]) -> Result<Self> {
        let mut points = document.mesh.positions.clone();
        let morphs = document.morphs()?;
        morphs
            .iter()
            .filter(|own| names.contains(&own.name.as_str()))
            .for_each(|own| Displacement::from(own).add_to(&mut points, 1.0));
        Ok(Self { document, bvh: Bvh::new(&points, &document.mesh.triangles) })
    }

    /// The triangle that is seen over a point, and its material.
    fn seen(&self, at: Vec3, from: f32) -> Option<(usize, &str)> {
        let (hit, parts) = (self.bvh.ray(at.with_z(from), Vec3::NEG_Z, f32::MAX)?, &self.document.mesh.parts);
        Some((hit.triangle, &parts[parts.partition_point(|part| part.triangles.end <= hit.triangle)].material))
    }
}

/// The share of what shows of the opened eyes that a blink hides.
pub fn blink(document: &Document) -> Result<Option<f64>> {
    const EYES: &str = "Sinew eyes";
    let parts = document.mesh.parts.iter().filter(|part| part.material == EYES);
    let bounds = sinew::Bounds::of(parts.flat_map(|part| &document.mesh.positions[part.vertices.clone()]).copied());
    if bounds == sinew::Bounds::EMPTY {
        return Ok(None);
    }
    let shown = |posed: Posed| {
        let rays = steps(bounds.min.x, bounds.max.x, 400)
            .flat_map(|x| steps(bounds.min.y, bounds.max.y, 100).map(move |y| Vec3::new(x, y, 0.0)));
        rays.filter(|&at| posed.seen(at, bounds.max.z + bounds.size()).is_some_and(|seen| seen.1 == EYES)).count()
            as f64
    };
    let (open, shut) =
        (shown(Posed::new(document, &[])?), shown(Posed::new(document, &["eyeBlinkLeft", "eyeBlinkRight"])?));
    Ok(Some(1.0 - shut / open.max(1.0)))
}

/// In `jawOpen`: the gap's height in widths of the mouth, the share of it that is teeth, and the share of the columns
/// across the lips in which no gap opens, or skin shows within it.
fn jaw(document: &Document, lips: &[Vec3]) -> Result<Scores> {
    let (posed, width) = (Posed::new(document, &["jawOpen"])?, lips[0].distance(lips[lips.len() - 1]));
    let (mut tallest, mut teeth, mut inside, mut webbed) = (0, 0, 0, 0);
    let columns = &lips[lips.len() / 8..lips.len() * 7 / 8];
    for &at in columns {
        let seen = |drop: f32| posed.seen(at - Vec3::Y * drop * width, at.z + 2.0 * width).map_or("", |seen| seen.1);
        let column: Vec<&str> = steps(-0.2, 1.3, 151).map(seen).collect();
        let is_inside = |material: &&str| material.starts_with("Sinew") && !material.ends_with("eyes");
        let gap = column
            .iter()
            .position(is_inside)
            .zip(column.iter().rposition(is_inside))
            .map_or(&[][..], |(a, b)| &column[a..=b]);
        webbed += usize::from(gap.is_empty() || !gap.iter().all(is_inside));
        (tallest, inside) = (tallest.max(gap.len()), inside + gap.len());
        teeth += gap.iter().filter(|&&material| material == "Sinew teeth").count();
    }
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    Ok(vec![("gap", share(tallest, 100)), ("teeth", share(teeth, inside)), ("webbed", share(webbed, columns.len()))])
}

fn render(document: &Document, framed: &Document) -> Result<Vec<[u8; 3]>> {
    let (mesh, paint) = (&document.mesh, document.paint()?);
    let camera = Camera::orbit(&framed.mesh.positions, Frame::CANONICAL, [0.0; 2], 10.0, 1.0);
    let surface = (&mesh.positions[..], &document.normals()?[..], &mesh.triangles[..]);
    Ok(sinew::still(surface, |triangle, shares| paint.colour(triangle, shares), &camera, [RENDER_SIDE; 2]))
}
