//! Garments. Tight ones are the body grown a little and cut; loose ones are single sheets.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Humanoid, Skirt, body::Figure};
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
    patch::{Patch, spline},
};

pub(super) const GOLD: Paint = Paint("gold", 0xe8b84a);
pub(super) const LEATHER: Paint = Paint("leather", 0x6b4029);
const LINEN: Paint = Paint("linen", 0xf2ead8);
const TEAL: Paint = Paint("teal cloth", 0x24707f);
const CRIMSON: Paint = Paint("crimson cloth", 0xa82838);
const CHARCOAL: Paint = Paint("charcoal cloth", 0x383848);
/// The height of the belt, as a share of the trunk.
const WAIST: f32 = 0.3;
/// The radius to which cut edges are rounded.
const HEM: f32 = 0.005;

pub(super) fn add(design: &Humanoid, figure: &Figure, model: &mut Model) {
    if design.coat {
        add_coat(design, figure, model);
    }
    if design.trousers {
        let mut trousers = figure.trunk.clone();
        for leg in &figure.legs {
            trousers.append(&leg.thigh).append(&leg.lower);
        }
        let trousers = between(trousers.grown(0.006), figure.legs[0].ankle.y * 1.6, figure.measures.level(WAIST));
        model.solid(Label("trousers", PartKind::Clothes, CHARCOAL), trousers);
    }
    if design.belt {
        add_belt(figure, model);
    }
    if design.boots {
        add_boots(figure, model);
    }
    if design.skirt != Skirt::None {
        add_skirt(design.skirt, figure, model);
    }
    if design.cape {
        add_cape(figure, model);
    }
}

fn between(mut field: Field, low: f32, high: f32) -> Field {
    field.carve(Shape::beyond(Vec3::Y * low, Vec3::NEG_Y), HEM).carve(Shape::beyond(Vec3::Y * high, Vec3::Y), HEM);
    field
}

/// Where a level ray towards the spine meets the trunk, `around` from the front.
fn on_trunk(figure: &Figure, around: f32, level: f32, lift: f32) -> Vec3 {
    let outward = vec3(around.sin(), 0.0, around.cos());
    figure.trunk.hit(Vec3::Y * figure.measures.level(level) + outward, -outward) + outward * lift
}

fn add_coat(design: &Humanoid, figure: &Figure, model: &mut Model) {
    let m = figure.measures;
    let hem = if design.skirt == Skirt::None { 0.1 } else { WAIST - 0.03 };
    let mut coat = figure.trunk.grown(0.01);
    coat.carve(Shape::beyond(Vec3::Y * m.level(hem), Vec3::NEG_Y), HEM);
    let collar =
        Shape::cone(vec3(0.0, m.level(0.9), -0.008), vec3(0.0, m.level(1.1), -0.008), 0.066 * m.chest, 0.06 * m.chest);
    coat.add(collar, 0.01).carve(Shape::beyond(Vec3::Y * m.level(1.03), vec3(0.0, 1.0, 0.35)), HEM);
    model.solid(Label("coat", PartKind::Clothes, TEAL), coat);
    for arm in &figure.arms {
        let [shoulder, elbow, wrist] = arm.points;
        let along = (wrist - elbow).normalize();
        let mut sleeve = arm.field.grown(0.008);
        sleeve.add(Shape::cone(shoulder, shoulder.lerp(elbow, 0.3), 0.062 * m.limbs, 0.058 * m.limbs), 0.012);
        sleeve.carve(Shape::beyond(elbow.lerp(wrist, 0.6), along), HEM);
        model.solid(Label("sleeves", PartKind::Clothes, LINEN), sleeve);
        let mut bracer = arm.field.grown(0.012);
        bracer
            .carve(Shape::beyond(elbow.lerp(wrist, 0.5), -along), HEM)
            .carve(Shape::beyond(elbow.lerp(wrist, 0.92), along), HEM);
        model.solid(Label("bracers", PartKind::Clothes, LEATHER), bracer);
    }
    for level in [0.45, 0.56, 0.67] {
        let mut button = Field::default();
        button.add(Shape::ellipsoid(on_trunk(figure, 0.0, level, 0.012), vec3(0.01, 0.01, 0.007)), 0.0);
        model.fine_solid(Label("buttons", PartKind::Clothes, GOLD), button, 0.006);
    }
}

fn add_belt(figure: &Figure, model: &mut Model) {
    let section = [(0.05, 0.004), (0.05, 0.02), (0.04, 0.023), (-0.04, 0.023), (-0.05, 0.02), (-0.05, 0.004)];
    let belt = Patch::sheet(32, 5, |around, along| {
        let (up, lift) = section[(along * 5.0).round() as usize];
        on_trunk(figure, around.fract() * TAU, WAIST + up, lift)
    });
    model.surface(Label("belt", PartKind::Clothes, LEATHER), belt);
    let centre = on_trunk(figure, 0.0, WAIST, 0.024);
    let buckle = Patch::sheet(16, 6, |around, along| {
        let ((x, y), (ahead, out)) = ((around * TAU).sin_cos(), (along.fract() * TAU).sin_cos());
        centre + vec3(x * 1.15, y, 0.0) * (0.021 + 0.006 * out) + Vec3::Z * 0.006 * ahead
    });
    model.surface(Label("buckle", PartKind::Clothes, GOLD), buckle);
}

fn add_boots(figure: &Figure, model: &mut Model) {
    for leg in &figure.legs {
        let top = leg.ankle.lerp(leg.knee, 0.72).y;
        let mut boot = between(leg.lower.grown(0.011), -0.002, top);
        boot.carve(Shape::beyond(Vec3::ZERO, Vec3::NEG_X * leg.knee.x), HEM);
        model.solid(Label("boots", PartKind::Clothes, LEATHER), boot);
        let cuff = between(leg.lower.grown(0.018), top - 0.04, top + 0.008);
        model.solid(Label("boot cuffs", PartKind::Clothes, Paint("pale leather", 0xb08050)), cuff);
    }
}

/// Cloth with a band of trim along its hem. The two share their border.
fn add_trimmed(label: Label, [columns, rows]: [u32; 2], point: impl Fn(f32, f32) -> Vec3, model: &mut Model) {
    const TRIM: f32 = 0.955;
    model.cloth(label, columns, rows, |u, v| point(u, v * TRIM));
    model.cloth(Label(label.0, label.1, GOLD), columns, 1, |u, v| point(u, TRIM + v * (1.0 - TRIM)));
}

fn add_skirt(style: Skirt, figure: &Figure, model: &mut Model) {
    let m = figure.measures;
    let (hem, flare, gap) = match style {
        Skirt::Long => (0.13, 0.2, 0.0),
        Skirt::CoatTails => (0.48, 0.09, 0.7),
        _ => (0.68, 0.09, 0.0),
    };
    let hip = vec3(0.175 * m.hips.max(m.limbs) + 0.014, 0.0, 0.115 * m.hips + 0.02);
    let point = |around: f32, down: f32| {
        let outward = vec3(around.sin(), 0.0, around.cos());
        let ring = |y: f32, extra: f32| (outward * (hip + extra) + vec3(0.0, y, -0.008), 0.0);
        let (top, bottom) = (m.level(0.02), m.leg * hem);
        let profile = [
            (on_trunk(figure, around, WAIST, 0.012), 0.0),
            ring(top, 0.004),
            ring((top + bottom) * 0.5, flare * 0.55),
            ring(bottom, flare),
        ];
        spline(&profile, down).0 + outward * 0.014 * down * (around * 12.0).cos()
    };
    let sweep = |u: f32| if gap == 0.0 { u.fract() * TAU } else { gap + u * (TAU - 2.0 * gap) };
    add_trimmed(Label("skirt", PartKind::Skirt, TEAL), [72, 9], |u, v| point(sweep(u), v), model);
    for side in Side::BOTH {
        for chain in 0..3 {
            let around = side.sign() * (gap + (f32::from(chain) + 0.5) / 3.0 * (PI - gap));
            let points = [0.25, 0.5, 0.75, 1.0].map(|down| point(around, down));
            model.chain(Role::new(Bone::Skirt, side).chain(chain), figure.hips, &points);
        }
    }
}

fn add_cape(figure: &Figure, model: &mut Model) {
    let m = figure.measures;
    let depth = m.chest.max(m.hips);
    // Each ring's height, half-width, depth and how far round from the back it reaches.
    let rings = [
        (m.level(0.98), 0.085 * m.chest, 0.095 * m.chest, 1.6),
        (m.level(0.9), 0.2 * m.chest, 0.135 * m.chest, 1.1),
        (m.level(0.5), 0.24 * depth, 0.19 * depth, 1.0),
        (m.level(-0.05), 0.3 * depth, 0.2 * depth + 0.06, 1.0),
        (m.leg * 0.45, 0.38 * depth, 0.2 * depth + 0.15, 1.0),
    ];
    let point = |across: f32, down: f32| {
        let profile = rings.map(|(y, width, depth, reach)| {
            let (sine, cosine) = (across * reach).sin_cos();
            (vec3(sine * width, y, -cosine * depth), 0.0)
        });
        spline(&profile, down).0 - Vec3::Z * 0.022 * down * (across * 4.0 * PI).cos()
    };
    add_trimmed(Label("cape", PartKind::Cape, CRIMSON), [40, 18], |u, v| point(1.0 - 2.0 * u, v), model);
    let cowl = Patch::sheet(28, 12, |around, along| {
        let ((x, z), (up, out)) = ((around.fract() * TAU).sin_cos(), (along.fract() * TAU).sin_cos());
        let ring =
            vec3(x * (0.095 + 0.034 * out), -0.034 * up - 0.034 * z - 0.01 * out, z * (0.092 + 0.03 * out) - 0.008);
        Vec3::Y * m.level(0.96) + ring * m.chest
    });
    model.surface(Label("cowl", PartKind::Clothes, CRIMSON), cowl);
    let mut clasp = Field::default();
    clasp.add(
        Shape::ellipsoid(vec3(0.0, m.level(0.96) - 0.04 * m.chest, 0.112 * m.chest), vec3(0.019, 0.019, 0.01)),
        0.0,
    );
    model.fine_solid(Label("buttons", PartKind::Clothes, GOLD), clasp, 0.008);
    for side in [Side::Centre, Side::Left, Side::Right] {
        let points = [0.3, 0.5, 0.68, 0.85, 1.0].map(|down| point(side.sign() * 0.7, down));
        model.chain(Role::new(Bone::Cape, side), figure.upper_chest, &points);
    }
}
