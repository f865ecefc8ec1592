//! Hair as overlapping locks on a cap.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Hair, body::Figure, head::Head};
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
    patch::{resample, spline},
};

const AUBURN: Paint = Paint("hair", 0xb5502a);
const SHORT: Label = Label("hair", PartKind::ShortHair, AUBURN);
const LONG: Label = Label("long hair", PartKind::LongHair, AUBURN);

pub(super) fn add(style: Hair, figure: &Figure, model: &mut Model) {
    let head = &figure.head;
    if style != Hair::Bald {
        add_cap(head, model);
    }
    match style {
        Hair::Bald | Hair::Short => {}
        Hair::Long => add_loose(figure, model),
        Hair::Braid => add_braid(head, model),
        Hair::Ponytail => add_tail(head, Side::Centre, model),
        Hair::TwinTails => Side::BOTH.into_iter().for_each(|side| add_tail(head, side, model)),
    }
}

/// A point `lift` above the scalp, `around` from the front and `down` from the crown. Past the equator it falls.
fn on_scalp(head: &Head, around: f32, down: f32, lift: f32) -> Vec3 {
    let fall = (down - PI / 2.0).max(0.0);
    let ring = if fall > 0.0 { 1.0 - 0.3 * fall * fall } else { down.sin() };
    let height = if fall > 0.0 { -fall } else { down.cos() };
    let p = vec3(around.sin() * ring, height, around.cos() * ring) * (vec3(0.8, 0.83, 0.86) + lift);
    head.at(p.x, p.y + 0.17, p.z - 0.05)
}

fn add_cap(head: &Head, model: &mut Model) {
    let unit = head.scale.y;
    let mut cap = Field::default();
    cap.add(head.cranium(0.085), 0.0).carve(Shape::beyond(head.at(0.0, 0.0, 0.2), vec3(0.0, -0.75, 0.8)), 0.05 * unit);
    model.solid(SHORT, cap);
    // Each lock's bearing at its root and tip, how far down it reaches, and its half-width.
    let fringe = [(0.05, 0.2, 1.52, 0.17), (0.45, 0.62, 1.5, 0.19), (0.85, 0.98, 1.75, 0.17), (1.25, 1.2, 2.5, 0.17)];
    let back = [(1.65, 1.65, 1.85, 0.22), (2.05, 2.1, 2.15, 0.23), (2.5, 2.55, 2.25, 0.23), (2.93, 2.95, 2.3, 0.23)];
    for (root, tip, reach, width) in fringe.into_iter().chain(back) {
        for sign in [1.0, -1.0] {
            let profile =
                [(0.02, 0.07, 0.35), (0.3, 0.13, 0.8), (0.56, 0.13, 1.0), (0.8, 0.1, 0.72), (1.0, 0.05, 0.02)];
            let path = profile.map(|(t, lift, share): (f32, f32, f32)| {
                (on_scalp(head, sign * (root + (tip - root) * t * t), reach * t, lift), width * share * unit)
            });
            let outward = on_scalp(head, sign * root, reach * 0.5, 0.0) - head.at(0.0, 0.17, -0.05);
            model.lock(SHORT, &path, outward, 0.42, [8, 12]);
        }
    }
}

fn add_loose(figure: &Figure, model: &mut Model) {
    let (head, m) = (&figure.head, figure.measures);
    for index in -3..=3_i32 {
        let (across, unit) = (index as f32 / 3.0, head.scale.y);
        let around = PI - across * 1.05;
        let behind =
            |level: f32| vec3(across * 0.1 * m.chest, m.level(level), (0.02 * across * across - 0.15) * m.chest);
        let path = [
            (on_scalp(head, around, 0.9, 0.05), 0.15 * unit),
            (on_scalp(head, around, 1.7, 0.16), 0.25 * unit),
            (behind(1.0), 0.26 * unit),
            (behind(0.72), 0.24 * unit),
            (behind(0.42 + 0.08 * across.abs()), 0.04 * unit),
        ];
        model.lock(LONG, &path, vec3(around.sin() * 0.5, 0.0, -1.0), 0.45, [8, 16]);
        if index % 3 == 0 {
            let side = [Side::Right, Side::Centre, Side::Left][(index.signum() + 1) as usize];
            model.chain_along(Role::new(Bone::Hair, side), head.joint, &path[1..]);
        }
    }
}

fn add_tail(head: &Head, side: Side, model: &mut Model) {
    let unit = head.scale.y;
    let around = PI - side.sign() * 1.25;
    let (root, outward) = (on_scalp(head, around, 0.95, 0.05), vec3(around.sin(), 0.0, around.cos()));
    let across = outward.cross(Vec3::Y);
    let spine = [
        (0.0, 0.0, 0.1),
        (0.38, 0.26, 0.17),
        (0.8, -0.05, 0.29),
        (0.9, -0.85, 0.3),
        (0.8, -1.7, 0.2),
        (1.0, -2.5, 0.02),
    ];
    let spine = spine.map(|(out, up, radius)| (root + (outward * out + Vec3::Y * up) * unit, radius * unit));
    model.lock(LONG, &spine, across, 1.0, [10, 20]);
    for index in 0..5 {
        let (sine, cosine) = (index as f32 * TAU / 5.0).sin_cos();
        let end = 0.8 + 0.12 * cosine;
        let lock = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|t: f32| {
            let (centre, radius) = spline(&spine, t * end);
            let tangent = spline(&spine, t * end + 0.02).0 - centre;
            let offset = across * sine + across.cross(tangent).normalize() * cosine;
            (centre + offset * radius * (0.6 + 0.9 * t.powi(4)), radius * 0.62 * (1.0 - t.powi(5)))
        });
        model.lock(LONG, &lock, across, 1.0, [7, 16]);
    }
    let mut tie = Field::default();
    let along = (spine[1].0 - root).normalize();
    tie.add(Shape::ball(root + along * 0.2 * unit, 0.2 * unit), 0.0);
    tie.carve(Shape::beyond(root + along * 0.27 * unit, along), 0.04 * unit);
    model.fine_solid(Label("hair tie", PartKind::ShortHair, super::clothes::GOLD), tie, 0.08 * unit);
    model.chain_along(Role::new(Bone::Hair, side), head.joint, &resample(&spine[1..], 4));
}

fn add_braid(head: &Head, model: &mut Model) {
    const BEADS: usize = 8;
    let (root, unit) = (on_scalp(head, PI, 1.6, 0.1), head.scale.y);
    let path = [(0.0, 0.0, 0.2), (-1.0, -0.35, 0.22), (-2.2, -0.9, 0.2), (-3.4, -1.1, 0.14)];
    let path = path.map(|(up, ahead, radius)| (root + vec3(0.0, up, ahead) * unit, radius * unit));
    for pair in resample(&path, BEADS).windows(2) {
        let ((from, radius), to) = (pair[0], pair[1].0);
        let bead = [(-0.25, 0.4), (0.5, 1.0), (1.25, 0.4)].map(|(along, share)| (from.lerp(to, along), radius * share));
        model.lock(LONG, &bead, Vec3::X, 1.0, [8, 6]);
    }
    model.chain_along(Role::centre(Bone::Hair), head.joint, &resample(&path, 4));
}
