//! Finds the neck and head of an upright figure, from a stack of cuts that rises from its chest.

use glam::{Quat, Vec3};

use super::Subject;
use crate::{
    measure::{least, lerp, most, peak, ramp},
    section::Section,
};

/// A hunched figure carries its head this many radians forward of its trunk.
const STOOPS: [f32; 2] = [0.75, 1.25];

/// Cuts across a direction, a cell apart, from the chest to the crown.
struct Column {
    cuts: Vec<Section>,
    up: Vec3,
    step: f32,
    /// The index of the narrowest cut that could be a throat.
    throat: usize,
    /// Its radius over that of the widest cut beyond it.
    pinch: f32,
}

/// The base of the neck, the base of the skull and the crown.
pub(super) fn find(subject: &Subject, chest: Vec3, up: Vec3) -> [Vec3; 3] {
    let body = subject.body;
    let mut nodes = subject.layout.trunk.clone();
    // Corners of a head pair up like stubby limbs, but they are head.
    for limb in subject.other_pairs().filter(|pair| pair.slenderness() < 0.8).flat_map(|pair| &pair.limbs) {
        nodes.iter_mut().zip(&limb.nodes).for_each(|(marked, &owned)| *marked |= owned);
    }
    let shoulder_top = subject.arms().map_or(0.0, |arms| arms.mean(|limb| limb.radius_between(0.1, 0.4)));
    let straight = Column::new(subject, &nodes, chest, up, skull(subject, &nodes, chest, up), shoulder_top);
    if straight.pinch < 0.85 || subject.arms().is_none() || straight.length() > 2.2 * body.girth {
        return straight.joints(shoulder_top);
    }
    // With no neck above the shoulders, a head may be jutting from the front of the chest.
    let below = chest - up * body.depth(chest);
    let front = body
        .volume
        .run(below.lerp(chest, -0.4), Vec3::Z)
        .max(body.volume.run(chest - up * 2.0 * body.depth(chest), Vec3::Z))
        + 0.3 * body.depth(chest);
    let stooped = STOOPS.map(|angle| {
        let way = Quat::from_rotation_x(angle) * up;
        Column::new(subject, &nodes, chest, way, chest + way * 0.5 * front, front * 0.6)
    });
    let jut = |column: &Column| {
        column
            .cuts
            .iter()
            .filter(|cut| cut.minor > 0.3 * body.girth)
            .map(|cut| cut.centre.z - chest.z)
            .fold(0.0, f32::max)
            - front
    };
    match most(stooped, jut).filter(|column| jut(column) > (0.65 * body.girth).max(0.55 * straight.length())) {
        Some(column) => column.joints(front * 0.6),
        None => straight.joints(shoulder_top),
    }
}

/// The deepest place well above the shoulders, which need not be straight above them.
fn skull(subject: &Subject, nodes: &[bool], chest: Vec3, up: Vec3) -> Vec3 {
    let rise = |point: Vec3| (point - chest).dot(up);
    let balls =
        subject.body.tree.nodes.iter().zip(nodes).filter(|&(node, &marked)| marked && rise(node.position) > 0.0);
    let merit = |point: Vec3, radius: f32| {
        radius.min(rise(point)) + 0.2 * rise(point) - 0.25 * (point - chest).reject_from(up).length()
    };
    most(balls, |(node, _)| merit(node.position, node.radius)).map_or(chest + up * 0.05, |(node, _)| node.position)
}

impl Column {
    /// It heads for `aim` across any gap, and ends past it where the solid does. The throat is at least `lowest` along.
    fn new(subject: &Subject, nodes: &[bool], chest: Vec3, up: Vec3, aim: Vec3, lowest: f32) -> Self {
        let (body, step) = (subject.body, subject.body.cell());
        let to_go = |point: Vec3| (aim - point).dot(up);
        let (mut cuts, mut point, mut widest) = (Vec::new(), chest, 0.0f32);
        while cuts.len() < 300 {
            let cut = body.section_of(nodes, point, up, if up.y > 0.8 { 0.45 } else { 1.3 * body.girth });
            let is_empty = !body.contains(point) && cut.area < 2.0 * step * step;
            if to_go(point) < step {
                widest = widest.max(cut.radius());
                if !cuts.is_empty() && (is_empty || cut.radius() < 0.3 * widest) {
                    break;
                }
            }
            cuts.push(cut);
            // Slanted cuts take in the belly, so they follow the solid only once they are clear of the trunk.
            let is_clear = up.y > 0.8 || cut.major < body.girth;
            let centre = point.lerp(cut.centre, if is_clear { 0.5 } else { 0.0 });
            let steer = (aim - centre).reject_from(up) * (step / to_go(point).max(4.0 * step));
            let last = cuts.len() - 1;
            cuts[last].centre = if is_clear { cut.centre } else { point };
            point = centre + up * step + if to_go(point) > 0.0 { steer } else { Vec3::ZERO };
        }
        let widest = |cuts: &[Section]| peak(cuts.iter().map(Section::radius));
        // A throat is narrower than both the head above it and the shoulders below, and is near the shoulders.
        let cost = |&index: &usize| {
            let radius = cuts[index].radius();
            radius / widest(&cuts[index..])
                + 0.5 * radius / widest(&cuts[..=index]).max(body.girth)
                + 0.45 * index as f32 / cuts.len() as f32
        };
        let last = cuts.len() * 7 / 10;
        let throat = least(((0.8 * lowest / step) as usize).min(last)..=last, cost).unwrap_or(0);
        Self { pinch: cuts[throat].radius() / widest(&cuts[throat..]), cuts, up, step, throat }
    }

    fn length(&self) -> f32 {
        (self.cuts.len() - 1) as f32 * self.step
    }

    fn at(&self, height: f32) -> Vec3 {
        let index = (height / self.step).clamp(0.0, (self.cuts.len() - 1) as f32);
        self.cuts[index as usize].centre.lerp(self.cuts[index.ceil() as usize].centre, index.fract())
    }

    fn joints(&self, lowest: f32) -> [Vec3; 3] {
        let (length, radius) = (self.length(), self.cuts[self.throat].radius());
        let unpinched = (0.2 * length).min(0.07).max(lowest).min(0.6 * length);
        let throat = lerp(unpinched, self.throat as f32 * self.step, ramp(self.pinch, 0.97, 0.92));
        let lift = (0.25 * (length - throat)).min((0.8 * radius).max(2.0 * self.step)).min(0.5 * throat + self.step);
        // Cuts through the face lean forward of the spine, so joints stay near the line through the throat.
        let along = |height: f32| {
            let straight = self.at(throat) + self.up * (height - throat);
            straight + ((self.at(height) - straight) * 0.6).clamp_length_max(0.4 * radius)
        };
        [
            along(0.7 * throat),
            along(throat + lift),
            self.at(lerp(throat, length, 0.6)) + self.up * (0.38 * (length - throat)),
        ]
    }
}
