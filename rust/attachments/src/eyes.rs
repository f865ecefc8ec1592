//! Eyeballs: a mirrored pair of round shells set in the front of the head.

use glam::{DMat4, DVec4, Vec3};
use sinew_core::{Bone, Side};
use sinew_geometry::centroid;

use crate::{
    Attachment, Chain,
    bones::Part,
    figure::{Figure, MIRROR},
    mouth::Mouth,
    net::Shell,
    skull::Skull,
};

/// A ball's surface strays from its sphere by less than this share of the radius.
const ROUNDNESS: f32 = 0.085;
/// A shell spans at least this many radii: the front of a ball will do, a flat decal will not.
const LEAST_SPAN: f32 = 1.3;
/// The least mean cosine between its facets' normals and the way out from its centre. A bevelled box has 0.9.
const FACING: f32 = 0.925;
const LEAST_TRIANGLES: usize = 16;
const LARGEST_RADIUS: f32 = 0.2;
/// Pupils, irises and corneas stay within this many radii of the centre.
const LAYERS: f32 = 1.25;

#[derive(Clone, Copy)]
struct Ball {
    shell: usize,
    centre: Vec3,
    radius: f32,
}

pub fn find(figure: &Figure, skull: Option<Skull>, mouth: Option<&Mouth>) -> Vec<Attachment> {
    let Some(head) = figure.bones.head else { return Vec::new() };
    // The head's bone may start well ahead of a snake's or a fish's eyes.
    let is_on_head = |point: Vec3| {
        let bones = &figure.bones;
        bones.distance(point, |bone| bone.on_head || bone.ends[1] == head.position)
            < 1.7 * bones.distance(point, |bone| bone.part != Part::Extra)
    };
    let is_on_face = |ball: &Ball| match skull {
        Some(skull) => {
            let offset = (ball.centre - skull.centre) / skull.radius;
            offset.z > 0.15 && offset.y.abs() < 0.95 && offset.length() < 1.5 && ball.radius < 0.6 * skull.radius
        }
        None => is_on_head(ball.centre),
    };
    let is_near = |shell: &Shell| {
        skull.map_or_else(|| is_on_head(shell.bounds.centre()), |skull| skull.radii_to(shell.bounds.centre()) < 2.0)
    };
    let shells = figure.net.shells.iter().enumerate().skip(1);
    let small = shells.filter(|(_, shell)| {
        shell.triangles.len() >= LEAST_TRIANGLES && shell.bounds.size() < 2.0 * LARGEST_RADIUS && is_near(shell)
    });
    let mut balls: Vec<Ball> =
        small.filter_map(|(index, shell)| fit(figure, index, shell)).filter(is_on_face).collect();
    balls.retain(|ball| !mouth.is_some_and(|mouth| mouth.holds(ball.centre, ball.radius)));
    drop_rows(&mut balls);
    balls.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let pair = balls.iter().filter(|ball| is_set_in(figure, ball)).find_map(|&left| {
        let is_partner = |right: &&Ball| {
            let (apart, reach) =
                (left.centre - right.centre, [left.centre, right.centre].map(|eye| eye.distance(head.position)));
            apart.x > 1.5 * left.radius
                && apart.x > 0.7 * apart.length()
                && (reach[0] - reach[1]).abs() < left.radius
                && (right.radius / left.radius - 1.0).abs() < 0.2
        };
        balls.iter().find(is_partner).map(|&right| [left, right])
    });
    let Some([left, mut right]) = pair else { return Vec::new() };
    if (left.centre * MIRROR).distance(right.centre) < 0.15 * left.radius {
        right = Ball { centre: left.centre * MIRROR, radius: left.radius, ..right };
    }
    let eye = |(ball, side): (Ball, Side)| {
        let chain = Chain { side, parent: head.joint, points: vec![ball.centre, ball.centre + Vec3::Z * ball.radius] };
        Attachment { bone: Bone::Eye, chains: vec![chain], nodes: layers(figure, &ball) }
    };
    [left, right].into_iter().zip(Side::BOTH).map(eye).collect()
}

/// Removes three or more like balls that stand side by side, which are teeth or beads.
fn drop_rows(balls: &mut Vec<Ball>) {
    let is_beside = |ball: &Ball, other: &Ball, side: f32| {
        let offset = (other.centre - ball.centre) / ball.radius;
        (0.6..3.0).contains(&(offset.x * side))
            && offset.with_x(0.0).length() < 0.7
            && (other.radius / ball.radius - 1.0).abs() < 0.3
    };
    let is_inner =
        |ball: &&Ball| [1.0, -1.0].iter().all(|&side| balls.iter().any(|other| is_beside(ball, other, side)));
    let inner: Vec<Ball> = balls.iter().filter(is_inner).copied().collect();
    balls.retain(|ball| inner.iter().all(|inner| inner.centre.distance(ball.centre) > 3.1 * inner.radius));
}

/// The least-squares sphere of a shell, if the shell is round.
fn fit(figure: &Figure, index: usize, shell: &Shell) -> Option<Ball> {
    let (origin, size) = (shell.bounds.centre(), shell.bounds.size());
    // Triangle centres and areas, unlike samples, are the same for both of a mirrored pair.
    let facets = shell.triangles.iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|node| ((figure.net.at(node) - origin) / size).as_dvec3());
        let (middle, area) = ((a + b + c) / 3.0, (b - a).cross(c - a).length());
        [a, b, c].map(|corner| (corner.midpoint(middle), area))
    });
    let (mut normal, mut right) = (DMat4::ZERO, DVec4::ZERO);
    for (point, area) in facets.clone() {
        let row = (2.0 * point).extend(1.0);
        normal += DMat4::from_cols(row * row.x, row * row.y, row * row.z, row) * area;
        right += row * point.length_squared() * area;
    }
    let solution = normal.inverse() * right;
    let (centre, radius) = (solution.truncate(), (solution.w + solution.truncate().length_squared()).sqrt());
    let squares: f64 = facets.map(|(point, area)| (point.distance(centre) / radius - 1.0).powi(2) * area).sum();
    let mut spans = (shell.bounds.extent() / size).to_array();
    spans.sort_by(f32::total_cmp);
    let is_round = ((squares / normal.w_axis.w).sqrt() as f32) < ROUNDNESS
        && spans[1] > LEAST_SPAN * radius as f32
        && spans[1] > 0.7;
    let ball = Ball { shell: index, centre: origin + centre.as_vec3() * size, radius: radius as f32 * size };
    (is_round && facing(figure, shell, ball.centre) > FACING && !figure.is_mostly_taken(&shell.nodes)).then_some(ball)
}

fn facing(figure: &Figure, shell: &Shell, centre: Vec3) -> f32 {
    let (mut sum, mut area) = (0.0, 0.0);
    for [a, b, c] in shell.triangles.iter().map(|triangle| triangle.map(|node| figure.net.at(node) - centre)) {
        let normal = (b - a).cross(c - a);
        sum += [a + b, b + c, c + a].iter().map(|middle| middle.normalize_or_zero().dot(normal).abs()).sum::<f32>();
        area += 3.0 * normal.length();
    }
    sum / area
}

/// Whether a much larger shell comes close to the ball's centre, as a socket does.
fn is_set_in(figure: &Figure, ball: &Ball) -> bool {
    let net = &figure.net;
    let is_larger = |triangle: usize| net.shells[net.shell_of_triangle(triangle)].bounds.size() > 3.0 * ball.radius;
    figure.bvh().closest_where(ball.centre, 1.3 * ball.radius, is_larger).is_some()
}

/// The ball's nodes, and those of the shells that lie in it or on it.
fn layers(figure: &Figure, ball: &Ball) -> Vec<u32> {
    let net = &figure.net;
    let radii = |point: Vec3| point.distance(ball.centre) / ball.radius;
    let belongs = |(index, shell): &(usize, &Shell)| {
        let is_inside = || shell.nodes.iter().all(|&node| radii(net.at(node)) < LAYERS);
        let is_spot = || {
            shell.bounds.size() < 1.3 * ball.radius
                && centroid(shell.nodes.iter().map(|&node| net.at(node))).is_some_and(|middle| radii(middle) < LAYERS)
        };
        *index == ball.shell || radii(shell.bounds.centre()) < LAYERS && (is_inside() || is_spot()) && !is_strip(shell)
    };
    net.shells.iter().enumerate().filter(belongs).flat_map(|(_, shell)| &shell.nodes).copied().collect()
}

/// Lashes and lids lie on the ball too, but are much wider than they are tall.
fn is_strip(shell: &Shell) -> bool {
    let extent = shell.bounds.extent();
    extent.x.max(extent.z) > 1.6 * extent.y
}
