//! The lower jaw of a modelled mouth: its hinge, and which of the surface it carries.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Mat3, Vec3};
use sinew_core::{Bone, Side};
use sinew_geometry::centroid;

use crate::{
    Attachment, Chain,
    bones::Part,
    figure::Figure,
    mouth::{self, Mouth, View},
    skull::Skull,
};

/// A creature's mouth is sought at these angles below level, in degrees.
const PITCHES: [f32; 4] = [0.0, 25.0, 50.0, -20.0];

pub fn find(figure: &Figure, skull: Option<Skull>, mouth: Option<&Mouth>) -> Option<Attachment> {
    let (head, mouth) = (figure.bones.head?, mouth?);
    let (lips, throat) = (mouth.gaps[0], mouth.gaps[mouth.gaps.len() - 1]);
    let thickness = mouth.jaw_thickness();
    let flat_face = skull.map(|skull| (mouth.view.local(skull.centre).z, skull.radius));
    let (y, z) = if let Some((centre, radius)) = flat_face.filter(|&(centre, radius)| lips.z < centre + 1.5 * radius) {
        // A face with no snout hinges far behind and above its mouth, just ahead of the ear.
        let behind = (lips.z - centre - 0.15 * radius).min(5.0 * thickness).max(0.5 * mouth.depth());
        (lips.middle() + 0.3 * behind, lips.z - behind)
    } else {
        // Cheeks hide the back of a mouth, so the hinge lies behind the throat, towards the head's own joint.
        let behind = (0.5 * throat.z).clamp(0.3 * mouth.depth(), mouth.depth()).max(0.6 * thickness);
        (throat.middle() - 0.25 * thickness, throat.z - behind)
    };
    let tip = mouth.view.world(lips.lower[0].y - 0.5 * thickness, lips.z);
    let chain = Chain { side: Side::Centre, parent: head.joint, points: vec![mouth.view.world(y, z), tip] };
    Some(Attachment {
        bone: Bone::Jaw,
        chains: vec![chain],
        nodes: lower_jaw(figure, mouth, Vec3::new(0.0, y, z), skull),
    })
}

pub fn locate(figure: &Figure, skull: Option<Skull>) -> Option<Mouth> {
    let head = figure.bones.head?;
    // A snake's head may be turned aside.
    let heading = head.tail.map(|tail| tail - head.position).filter(|bone| skull.is_none() && bone.z > bone.y.abs());
    let turn = Mat3::from_rotation_y(heading.map_or(0.0, |bone| bone.x.atan2(bone.z)));
    let level = View { origin: head.position, axes: turn };
    let is_on_head = |point: &Vec3| {
        figure.bones.nearest(*point, |bone| bone.part != Part::Extra).is_some_and(|(bone, _)| bone.on_head)
    };
    let outline = mouth::section(figure, level, 0.02);
    let outline: Vec<Vec3> = outline.iter().map(|(_, ends)| ends[0]).filter(is_on_head).collect();
    let droop = head.tail.map_or(0.0, |tail| (head.position.y - tail.y).atan2(tail.z - head.position.z).to_degrees());
    let pitches = PITCHES.iter().filter(|&&pitch| pitch == 0.0 || skull.is_none() && (pitch - droop).abs() < 30.0);
    let reach_of = |view: View| outline.iter().map(|&point| view.local(point).z).fold(0.0, f32::max);
    let section = mouth::section(figure, level, reach_of(level));
    let views = pitches.map(|pitch| View { axes: turn * Mat3::from_rotation_x(pitch.to_radians()), ..level });
    let mouths = views.filter_map(|view| mouth::find(figure, &section, view, reach_of(view)));
    // The view that looks straight down the mouth sees the least rise along it.
    let slope = |mouth: &Mouth| (mouth.gaps[0].middle() - mouth.parting(f32::MIN)).abs() / mouth.depth();
    mouths.max_by(|a, b| (a.depth() * (1.0 - slope(a))).total_cmp(&(b.depth() * (1.0 - slope(b)))))
}

/// The nodes ahead of the hinge that are joined to the floor of the mouth, with the teeth and tongue that lie there.
fn lower_jaw(figure: &Figure, mouth: &Mouth, hinge: Vec3, skull: Option<Skull>) -> Vec<u32> {
    let (net, thickness) = (&figure.net, mouth.jaw_thickness());
    // On an upright head the jaw ends along a line from the hinge down to the throat.
    let lean = if skull.is_some() { 0.4 } else { 0.0 };
    let local = |node: u32| mouth.view.local(net.at(node));
    let rise = |point: Vec3| point.y - mouth.parting(point.z);
    // Lips are thinner than the chin behind them, and the neck is far thicker than either.
    let deepest = thickness * if skull.is_some() { 3.0 } else { 2.0 };
    let undersides = mouth.gaps.iter().filter(|gap| gap.jaw_thickness() < deepest).map(|gap| gap.lower[1].y);
    let floor =
        undersides.fold(f32::MAX, f32::min).max(mouth.parting(f32::MIN).min(mouth.gaps[0].lower[0].y) - 0.8 * deepest)
            - 0.25 * thickness;
    let is_in_zone = |point: Vec3| {
        point.z > hinge.z + lean * (hinge.y - point.y).max(0.0)
            && point.y > floor
            && rise(point) < 2.0 * thickness + mouth.gaps[0].height()
    };
    let is_on_limb = |point: Vec3| {
        let bones = &figure.bones;
        bones.distance(point, |bone| matches!(bone.part, Part::Arm | Part::Leg))
            < 0.5 * bones.distance(point, |bone| bone.on_head)
    };
    let is_open = |node: u32| is_in_zone(local(node)) && !figure.is_taken(node) && !is_on_limb(net.at(node));

    // Well clear of the parting, height decides. Near it, lips and fangs overlap, and the path over the surface does.
    let corners = |pick: fn(&mouth::Gap) -> [mouth::Crossing; 2]| {
        mouth.gaps.iter().flat_map(pick).flat_map(|crossing| net.triangles[crossing.triangle])
    };
    let band = 0.45 * thickness;
    let mut lower = net.flood(corners(|gap| gap.lower), |node| is_open(node) && rise(local(node)) < -band);
    let mut upper = net.flood(corners(|gap| gap.upper), |node| local(node).z > hinge.z && rise(local(node)) > band);
    let (in_floor, in_roof) =
        (corners(|gap| gap.lower).collect::<Vec<_>>(), corners(|gap| gap.upper).collect::<Vec<_>>());
    lower.extend(in_floor.iter().filter(|node| !in_roof.contains(node) && is_open(**node)));
    upper.extend(in_roof.iter().filter(|node| !in_floor.contains(node)));
    let is_lower = nearer_to_first(figure, [&lower, &upper], is_open);

    let mut nodes: Vec<u32> =
        (0..net.positions.len() as u32).filter(|&node| is_lower[node as usize] == Some(true)).collect();
    let bounds = net.bounds(&nodes);
    for shell in net.shells.iter().filter(|shell| shell.nodes.iter().all(|&node| is_lower[node as usize].is_none())) {
        let Some(middle) = centroid(shell.nodes.iter().map(|&node| net.at(node))) else { continue };
        let is_by_jaw = middle.clamp(bounds.min, bounds.max).distance(middle) < 0.5 * thickness
            && shell.bounds.size() < 1.2 * bounds.size()
            && shell.bounds.extent().y < 2.0 * thickness + mouth.gaps[0].height();
        if is_by_jaw && is_in_zone(mouth.view.local(middle)) && rise(mouth.view.local(middle)) < 0.0 {
            nodes.extend(&shell.nodes);
        }
    }
    nodes
}

/// For each node that can be reached, whether the first set of seeds is the nearer over the surface.
fn nearer_to_first(figure: &Figure, seeds: [&[u32]; 2], is_open: impl Fn(u32) -> bool) -> Vec<Option<bool>> {
    let net = &figure.net;
    let start = |set: usize| seeds[set].iter().map(move |&node| Reverse((0_u32, node, set == 0)));
    // Lengths are not negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = start(0).chain(start(1)).collect();
    let mut owners = vec![None; net.positions.len()];
    while let Some(Reverse((length, node, is_first))) = queue.pop() {
        if owners[node as usize].is_some() {
            continue;
        }
        owners[node as usize] = Some(is_first);
        for other in net.neighbours(node).filter(|&other| owners[other as usize].is_none() && is_open(other)) {
            let length = f32::from_bits(length) + net.at(node).distance(net.at(other));
            queue.push(Reverse((length.to_bits(), other, is_first)));
        }
    }
    owners
}
