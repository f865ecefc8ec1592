//! Hands, palm down when the arm is level.

use glam::{Quat, Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::Fingers;
use crate::{
    field::{Field, Shape},
    mesher::FineZone,
    model::Model,
};

const PALM_LENGTH: f32 = 0.092;
const KNUCKLE_SPAN: f32 = 0.086;
const FINGER_LENGTHS: [f32; 4] = [0.074, 0.081, 0.075, 0.06];

pub(super) struct Hand {
    pub field: Field,
    pub zone: FineZone,
    /// Where a held handle passes.
    pub grip: Vec3,
}

impl Hand {
    pub fn new(
        fingers: Fingers,
        side: Side,
        wrist: Vec3,
        turn: Quat,
        scale: f32,
        forearm: Option<usize>,
        model: &mut Model,
    ) -> Self {
        // Along the arm, out of the back of the hand, and towards the thumb.
        let at = |p: Vec3| wrist + turn * vec3(p.x * side.sign(), p.y, p.z) * scale;
        let knuckles = at(Vec3::X * PALM_LENGTH);
        let hand = model.chain(Role::new(Bone::Hand, side), forearm, &[wrist, knuckles]);
        let mut field = Field::default();
        let palm =
            Shape::blade(at(Vec3::X * 0.025), at(Vec3::X * 0.08), [0.0135 * scale, 0.0155 * scale], Vec3::Z, 2.8);
        field.add(palm, 0.016 * scale);

        let (count, thumb) = match fingers {
            Fingers::Mitten => (1, true),
            Fingers::Count(count @ 0..=1) => (usize::from(count), false),
            Fingers::Count(count) => (usize::from(count.min(5)) - 1, true),
        };
        let radius = if count == 4 { 0.0088 } else { 0.0115 } * scale;
        for (index, bone) in [Bone::Index, Bone::Middle, Bone::Ring, Bone::Little].into_iter().take(count).enumerate() {
            let across = 0.5 - (index as f32 + 0.5) / count as f32;
            let base = vec3(PALM_LENGTH - 0.06 * across * across, 0.001, across * KNUCKLE_SPAN);
            let run = [0.0, 0.44, 0.73, 1.0].map(|along: f32| {
                let offset = vec3(along, -0.14 * along * along, along * across * 0.55) * FINGER_LENGTHS[index];
                (at(base + offset), radius * (1.0 - 0.1 * along))
            });
            if fingers == Fingers::Mitten {
                field.add(Shape::blade(run[0].0, run[3].0, [0.015 * scale, 0.013 * scale], Vec3::Z, 2.7), 0.004);
            } else {
                field.add_run(&run, 0.004 * scale);
            }
            model.chain_along(Role::new(bone, side), hand, &run);
        }
        if thumb {
            let run = [
                (vec3(0.022, -0.004, 0.018), 0.016),
                (vec3(0.048, -0.012, 0.048), 0.0118),
                (vec3(0.07, -0.017, 0.069), 0.0102),
                (vec3(0.088, -0.02, 0.081), 0.0092),
            ];
            let run = run.map(|(point, radius)| (at(point), radius * scale));
            field.add_run(&run, 0.01 * scale);
            model.chain_along(Role::new(Bone::Thumb, side), hand, &run);
        }
        let zone = FineZone { bounds: field.bounds(), cell: radius * 0.85 };
        Self { field, zone, grip: at(vec3(0.075, -0.026, 0.0)) }
    }
}
