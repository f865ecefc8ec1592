//! Finds a face whose eyes are not pieces: by a pair of sockets, or else by its nose.

use glam::{Vec3, vec3};
use sinew_core::Side;

use crate::{
    EyeKind,
    clues::Clues,
    eye,
    net::Sight,
    search::{Finding, Seed},
    skull::Skull,
    space::{band, best, ramp, steps},
};

/// Rows over the longest side of the mesh.
const ROWS: usize = 400;
/// Where a person's eyes are from the tip of the nose, in widths of the head.
const EYE_FROM_NOSE: [f32; 2] = [0.2, 0.23];

/// One line across the outline.
#[derive(Clone, Copy)]
struct Row {
    y: f32,
    width: f32,
}

/// The likeliest face in a view whose x = 0 is the plane of symmetry and whose unit is the mesh's longest side.
pub fn find(sight: &Sight, clues: &Clues) -> Option<Finding> {
    let rows = head_rows(sight);
    let sockets = best(rows.iter().filter_map(|&row| socket(sight, row)), |found| found.1);
    let by_nose = || {
        let (row, score) = best(rows.iter().filter_map(|&row| Some((row, nose(sight, row)?))), |found| found.1)?;
        // Ears widen the head at the nose, and a jaw may narrow it.
        let brow = best(&rows, |other| -(other.y - row.y - 0.4 * row.width).abs())?;
        let width = brow.width.min(1.1 * row.width);
        let eye = sight.front(EYE_FROM_NOSE[0] * width, row.y + EYE_FROM_NOSE[1] * width, |_| true)?;
        Some((eye.at, 0.34 * ramp(score, 0.015, 0.05)))
    };
    let pair = |(eye, score): (Vec3, f32)| Some(Finding::at(sight, clues, [eye, eye.with_x(-eye.x)])?.scaled(score));
    // The gaps between limbs and ears are pits too, but have no rim all round.
    let has_rims = |found: &Finding| {
        found.seeds.iter().all(|seed| eye::find(sight.net, found, clues, seed, Side::Left).kind == EyeKind::Socket)
    };
    sockets.and_then(pair).filter(has_rims).or_else(|| pair(by_nose()?))
}

impl Finding {
    /// A face with its left and right eye at two points of a view.
    pub fn at(whole: &Sight, clues: &Clues, eyes: [Vec3; 2]) -> Option<Self> {
        let apart = Some(eyes[0].x - eyes[1].x).filter(|&apart| apart > 1e-5)?;
        let (net, space) = (whole.net, whole.space.within(eyes[0].midpoint(eyes[1]), apart, 0.0));
        let may_be_skin = |piece: usize| clues.given[piece].is_none_or(|kind| kind == crate::PartKind::Skin);
        let is_broad = |piece: usize| may_be_skin(piece) && net.pieces[piece].area > 0.8 * space.unit * space.unit;
        let beside = eyes.map(|eye| whole.closest(eye, apart, is_broad).map(|near| net.piece_of(near.triangle)));
        let skin = clues.skin_with([beside[0]?, beside[1]?]);
        let skull = Skull::around(&net.sight(space), |piece| skin.contains(&piece))?;
        let seeds = eyes.map(|eye| Seed { at: whole.space.world(eye), piece: None, outline: None, yaw: 0.0 });
        Some(Self { space, seeds, skin, skull, score: 1.0 })
    }
}

/// The rows of the topmost lump of the outline that are about its width from its top.
fn head_rows(sight: &Sight) -> Vec<Row> {
    let step = 1.0 / ROWS as f32;
    let is_solid = |x: f32, y: f32| sight.front(x, y, |_| true).is_some();
    let (mut rows, mut top, mut widest, mut neck) = (Vec::new(), None, 0.0_f32, f32::MAX);
    for y in steps(0.6, -0.6, ROWS * 6 / 5).filter(|&y| is_solid(0.1 * step, y)) {
        let is_solid = |k: &usize| [1.0, -1.0].iter().all(|way| is_solid(way * step * *k as f32, y));
        let coarse = (0..ROWS).step_by(4).take_while(is_solid).last().unwrap_or(0);
        let width = 2.0 * step * ((coarse..coarse + 4).take_while(is_solid).last().unwrap_or(coarse) as f32 + 0.5);
        let fall = *top.get_or_insert(y) - y;
        if width < 0.8 * widest && fall > 0.8 * widest {
            neck = neck.min(width);
        }
        if width > 1.5 * neck || fall > 2.0 * widest.max(0.1) {
            break;
        }
        widest = widest.max(width);
        // Snouts, tails and brims pass for noses, so only a head that is about as deep as it is wide will do.
        let back = sight.ray(vec3(0.1 * step, y, -sight.far), Vec3::Z, 2.0 * sight.far, |_| true);
        let depth = sight.depth(0.1 * step, y, |_| true).zip(back).map_or(0.0, |(front, back)| front - back.at.z);
        if (0.35..1.45).contains(&(fall / width)) && width > 12.0 * step && (0.7..1.6).contains(&(depth / width)) {
            rows.push(Row { y, width });
        }
    }
    rows
}

/// The deepest mirrored pit in a row, at the depth of its rim, with its score.
fn socket(sight: &Sight, Row { y, width }: Row) -> Option<(Vec3, f32)> {
    let pit = |x: f32| {
        let depth = |dx: f32, dy: f32| sight.depth(x + dx * width, y + dy * width, |_| true);
        let floor = depth(0.0, 0.0)?;
        let rim = depth(0.0, 0.08)?.min(depth(0.0, -0.08)?).min(depth(0.11, 0.0)?.midpoint(depth(-0.11, 0.0)?));
        Some((vec3(x, y, rim), (rim - floor) / width))
    };
    let both = |x: f32| {
        let (at, depth) = pit(x).filter(|found| found.1 > 0.04)?;
        // The pit of a mouth runs on through the midline.
        let is_bridged = sight.depth(0.0, y, |_| true)? > at.z - 0.02 * width;
        is_bridged.then_some((at, 0.5 * ramp(depth.min(pit(-x)?.1), 0.0, 0.1) + 0.01 * depth.min(0.3)))
    };
    best(steps(0.15 * width, 0.3 * width, 9).filter_map(both), |found| found.1).filter(|found| found.1 > 0.25)
}

/// How far a row's middle stands out from the cheeks, the brow and the lip, in widths of the head.
fn nose(sight: &Sight, Row { y, width }: Row) -> Option<f32> {
    let depth = |dx: f32, dy: f32| Some(sight.depth((dx + 0.002) * width, y + dy * width, |_| true)? / width);
    let tip = depth(0.0, 0.0)?;
    // Less the bulge that any round head has.
    let across = |dy: f32| Some(depth(0.0, dy)? - depth(0.16, dy)?.max(depth(-0.16, dy)?));
    let ridge = across(0.0)? - across(0.45)?.clamp(0.0, 0.05);
    let (under, over) = (tip - depth(0.0, -0.1)?, tip - depth(0.0, 0.22)?);
    let stands = ridge.min(1.5 * under).min(1.5 * over);
    // The rim of a hat or the chin has a far longer drop beneath it.
    let score = stands * band(under, [0.0, 0.01, 0.22, 0.35]) * ramp(over, 0.35, 0.22);
    (score > 0.0).then_some(score)
}
