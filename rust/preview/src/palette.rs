use glam::{Vec3, vec3};
use sinew_core::{Joint, JointKind, Side, Skin};

/// Red, green and blue from 0 to 1, as displayed.
pub type Colour = Vec3;

pub(crate) const PAGE: Colour = vec3(0.07, 0.075, 0.09);
pub(crate) const BACKDROP_TOP: Colour = vec3(0.17, 0.185, 0.22);
pub(crate) const BACKDROP_BOTTOM: Colour = vec3(0.115, 0.125, 0.15);
pub(crate) const TEXT: Colour = vec3(0.92, 0.93, 0.95);
pub(crate) const FAINT_TEXT: Colour = vec3(0.66, 0.69, 0.75);
pub(crate) const CLAY: Colour = vec3(0.86, 0.83, 0.79);
/// Darker than clay, so that bones stand out against it.
pub(crate) const SLATE: Colour = vec3(0.5, 0.53, 0.59);
const UNWEIGHTED: Colour = vec3(1.0, 0.0, 1.0);

/// The classes of joint that are told apart. Blue and orange also differ for the colour-blind.
pub(crate) const LEGEND: [(&str, Colour); 6] = [
    ("centre", vec3(1.0, 0.93, 0.55)),
    ("left", vec3(0.25, 0.72, 1.0)),
    ("right", vec3(1.0, 0.47, 0.25)),
    ("spring", vec3(0.35, 0.95, 0.55)),
    ("twist or helper", vec3(0.85, 0.55, 1.0)),
    ("no role", vec3(0.93, 0.93, 0.93)),
];

/// A joint's row in [`LEGEND`].
pub(crate) fn class_of(joint: &Joint) -> usize {
    match (joint.kind, joint.role.map(|role| role.side)) {
        (JointKind::Spring, _) => 3,
        (JointKind::Twist | JointKind::Helper, _) => 4,
        (_, Some(Side::Centre)) => 0,
        (_, Some(Side::Left)) => 1,
        (_, Some(Side::Right)) => 2,
        (_, None) => 5,
    }
}

/// A colour for an index, far in hue from those of the indices near it.
pub fn joint_colour(joint: usize) -> Colour {
    const GOLDEN_TURN: f32 = 0.618_034;
    let hue = (joint as f32 * GOLDEN_TURN + 0.58).fract();
    let pure = (((hue + vec3(0.0, 2.0, 1.0) / 3.0).fract() * 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
    Vec3::ONE.lerp(pure, [0.72, 0.55, 0.8][joint % 3])
}

/// Each vertex's blend of its joints' colours. A vertex with no weight is magenta.
pub fn weight_colours(skin: &Skin) -> Vec<Colour> {
    let blend = |vertex| skin.of(vertex).map(|(joint, weight)| joint_colour(joint) * weight).reduce(|a, b| a + b);
    (0..skin.vertex_count()).map(|vertex| blend(vertex).unwrap_or(UNWEIGHTED)).collect()
}
