//! Which of a machine's pieces are built around which bones, so that a bone that only passes by leaves a piece alone.

use std::{collections::BTreeMap, f32::consts::PI};

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use sinew_core::{Progress, Result};

use crate::{
    body::Body,
    bones::{Bones, SAME_PLACE, Segment},
    proxy::Piece,
};

/// Places tried along each bone.
const STATIONS: usize = 6;
/// Lines across the bone at each place.
const SPOKES: usize = 4;
/// A bone lies in a sheet if it is within this share of the sheet's width from it.
const IN_SHEET: f32 = 0.04;
/// A piece is a sheet if its normals add up to this share of its area.
const FLAT: f32 = 0.8;
/// A bone is a stranger to a piece if each fits some other more than this many times as well.
const BETTER_FIT: f32 = 2.0;
/// A poorer fit than this is no evidence.
const LEAST_FIT: f32 = 0.3;
/// A bone that fits no piece this well is out in the open.
const LEAST_HOUSED: f32 = 0.1;
/// In a machine, less than this share of the skeleton's joints has one piece running across it.
const MACHINE_SPAN: f32 = 0.55;
/// Segments overlap at their joints, so running part of the way along a bone counts for little.
const SPAN_POWER: i32 = 4;
/// More than this share of a machine is closed pieces, unlike a body that was cut up at its sleeves and boots.
const MACHINE_CLOSED: f32 = 0.15;

/// How well pieces fit bones: 1 if a whole bone runs down the middle of a piece, and 0 if it is outside.
pub struct Housing {
    /// By piece and joint.
    fits: BTreeMap<(usize, usize), f32>,
    best_of_piece: Vec<f32>,
    best_of_joint: Vec<f32>,
}

impl Housing {
    /// None unless the character is built of segments that meet at its joints. Flesh may hide other shells, such
    /// as teeth, that fit a bone better than it does.
    pub fn of_machine(body: &Body, progress: &Progress) -> Result<Option<Self>> {
        let pieces = &body.proxy.pieces;
        let area = |test: fn(&&Piece) -> bool| pieces.iter().filter(test).map(|piece| piece.area).sum::<f32>();
        let has_segments = pieces.len() > 1 && area(|piece| !piece.is_open()) > MACHINE_CLOSED * area(|_| true);
        let housing = has_segments.then(|| Self::new(body, progress)).transpose()?;
        Ok(housing.filter(|housing| housing.spanned_share(&body.bones) < MACHINE_SPAN))
    }

    fn new(body: &Body, progress: &Progress) -> Result<Self> {
        let Body { proxy, bones, .. } = body;
        let is_sheet = |piece: &Piece| {
            let facing = |&node: &u32| proxy.normals[node as usize] * proxy.areas[node as usize];
            piece.nodes.iter().map(facing).sum::<Vec3>().length() > FLAT * piece.area
        };
        let sheets: Vec<bool> = proxy.pieces.iter().map(is_sheet).collect();
        let of_segment = |segment| progress.check().map(|()| fits_of(body, &sheets, segment));
        let of_segments: Vec<_> = bones.segments.par_iter().map(of_segment).collect::<Result<_>>()?;
        let mut housing = Self {
            fits: BTreeMap::new(),
            best_of_piece: vec![0.0; proxy.pieces.len()],
            best_of_joint: vec![0.0; bones.children.len()],
        };
        for (&Segment { joint, .. }, fits) in bones.segments.iter().zip(of_segments) {
            for (piece, fit) in fits {
                let pair = housing.fits.entry((piece, joint)).or_default();
                for best in [pair, &mut housing.best_of_piece[piece], &mut housing.best_of_joint[joint]] {
                    *best = best.max(fit);
                }
            }
        }
        Ok(housing)
    }

    /// The segments that are strangers to a piece. Its best fit is never one.
    pub fn strangers(&self, piece: usize, segments: &[Segment]) -> Vec<usize> {
        (0..segments.len()).filter(|&segment| self.are_strangers(piece, segments[segment].joint)).collect()
    }

    /// How much of the skeleton has one piece running across its joints, from 0 to 1. Long bones count for more, so
    /// a robot with gloves is still a robot.
    fn spanned_share(&self, bones: &Bones) -> f32 {
        let mut lengths = vec![0f32; self.best_of_joint.len()];
        for segment in &bones.segments {
            lengths[segment.joint] = lengths[segment.joint].max(segment.head.distance(segment.tail));
        }
        let is_housed = |joint: usize| self.best_of_joint[joint] > LEAST_HOUSED;
        let parent_of = |joint: usize| bones.skeleton.lineage(joint).skip(1).find(|&above| is_housed(above));
        let share = |piece: usize, joint: usize| self.fit(piece, joint) / self.best_of_joint[joint];
        let mut spans = vec![0f32; lengths.len()];
        for &(piece, joint) in self.fits.keys().filter(|&&(_, joint)| is_housed(joint)) {
            let span = parent_of(joint).map_or(0.0, |parent| share(piece, joint).min(share(piece, parent)));
            spans[joint] = spans[joint].max(span);
        }
        let (mut spanned, mut total) = (0.0, 0.0);
        for joint in (0..lengths.len()).filter(|&joint| is_housed(joint)) {
            let length = parent_of(joint).map_or(0.0, |parent| lengths[joint].min(lengths[parent]));
            (spanned, total) = (spanned + length * spans[joint].powi(SPAN_POWER), total + length);
        }
        if total > 0.0 { spanned / total } else { 1.0 }
    }

    /// Whether a piece is built around other bones, and the joint's bone has a piece of its own.
    fn are_strangers(&self, piece: usize, joint: usize) -> bool {
        let elsewhere = self.best_of_piece[piece].min(self.best_of_joint[joint]);
        elsewhere > LEAST_FIT && elsewhere > BETTER_FIT * self.fit(piece, joint)
    }

    fn fit(&self, piece: usize, joint: usize) -> f32 {
        self.fits.get(&(piece, joint)).copied().unwrap_or(0.0)
    }
}

/// The pieces around one segment, each with its fit.
fn fits_of(body: &Body, sheets: &[bool], segment: &Segment) -> BTreeMap<usize, f32> {
    let (mut fits, step) = (BTreeMap::new(), segment.tail - segment.head);
    if step.length() < SAME_PLACE {
        return fits;
    }
    let (across, up) = step.normalize().any_orthonormal_pair();
    for station in 0..STATIONS {
        let place = segment.head + step * (station as f32 + 0.5) / STATIONS as f32;
        let mut here: BTreeMap<usize, f32> = BTreeMap::new();
        for spoke in 0..SPOKES {
            let turn = Vec2::from_angle(PI * (spoke as f32 + station as f32 / STATIONS as f32) / SPOKES as f32);
            for (piece, [ahead, behind]) in walls(body, place, across * turn.x + up * turn.y) {
                let fit = here.entry(piece).or_default();
                if !sheets[piece] {
                    *fit += ahead.min(behind) / ahead.max(behind).max(f32::MIN_POSITIVE) / SPOKES as f32;
                } else if ahead.min(behind) < IN_SHEET * body.proxy.pieces[piece].area.sqrt() {
                    *fit = 1.0;
                }
            }
        }
        here.into_iter().for_each(|(piece, fit)| *fits.entry(piece).or_default() += fit / STATIONS as f32);
    }
    fits
}

/// For each piece that a line meets, how far it is each way. A way that misses it is infinite.
fn walls(body: &Body, place: Vec3, direction: Vec3) -> BTreeMap<usize, [f32; 2]> {
    let mut walls = BTreeMap::new();
    for (way, direction) in [direction, -direction].into_iter().enumerate() {
        body.bvh.for_each_hit(place, direction, f32::INFINITY, |hit| {
            let wall = walls.entry(body.proxy.piece_of_triangle(hit.triangle) as usize).or_insert([f32::INFINITY; 2]);
            wall[way] = hit.distance.min(wall[way]);
        });
    }
    walls
}
