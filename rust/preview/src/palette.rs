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

/// Neighbours in this list differ most.
const WEIGHT_PALETTE: [Colour; 12] = [
    vec3(0.3, 0.62, 1.0),
    vec3(1.0, 0.62, 0.22),
    vec3(0.3, 0.85, 0.55),
    vec3(0.96, 0.36, 0.42),
    vec3(0.4, 0.92, 0.95),
    vec3(0.66, 0.45, 1.0),
    vec3(1.0, 0.9, 0.32),
    vec3(0.15, 0.62, 0.66),
    vec3(1.0, 0.62, 0.8),
    vec3(0.64, 0.88, 0.26),
    vec3(0.4, 0.42, 0.92),
    vec3(0.95, 0.95, 0.9),
];

/// A colour for an index, unlike those of the indices near it.
pub fn joint_colour(joint: usize) -> Colour {
    WEIGHT_PALETTE[joint % WEIGHT_PALETTE.len()]
}

/// Each vertex's blend of its joints' colours. Joints that share vertices get unlike colours,
/// and a vertex with no weight is magenta.
pub fn weight_colours(skin: &Skin) -> Vec<Colour> {
    let colours = unlike_colours(skin);
    let blend = |vertex| skin.of(vertex).map(|(joint, weight)| colours[joint] * weight).reduce(|a, b| a + b);
    (0..skin.vertex_count()).map(|vertex| blend(vertex).unwrap_or(UNWEIGHTED)).collect()
}

/// Each joint takes the next colour that is not near that of an earlier joint which it blends with.
fn unlike_colours(skin: &Skin) -> Vec<Colour> {
    const NEAR: f32 = 0.5;
    let mut earlier: Vec<Vec<usize>> = vec![Vec::new(); skin.joints.iter().max().map_or(0, |&j| usize::from(j) + 1)];
    for vertex in 0..skin.vertex_count() {
        let mut heaviest = skin.of(vertex).map(|(joint, _)| joint);
        if let (Some(a), Some(b)) = (heaviest.next(), heaviest.next())
            && a != b
            && !earlier[a.max(b)].contains(&a.min(b))
        {
            earlier[a.max(b)].push(a.min(b));
        }
    }
    let mut colours: Vec<Colour> = Vec::new();
    for (joint, neighbours) in earlier.iter().enumerate() {
        let clashes = |colour: &Colour| neighbours.iter().filter(|&&n| colours[n].distance(*colour) < NEAR).count();
        colours.extend((joint..joint + WEIGHT_PALETTE.len()).map(joint_colour).min_by_key(clashes));
    }
    colours
}
