//! Paints a plain head by its parts, with seeded colours.

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use serde::{Deserialize, Serialize};
use sinew::{Landmark, Mesh, PartKind, Progress, derived::to_linear};
use sinew_face::{Contour, EyeKind, Face, FaceOptions, MouthKind, ease};

const SKINS: [[u8; 3]; 6] =
    [[250, 222, 205], [236, 190, 160], [214, 160, 125], [180, 125, 90], [135, 88, 60], [95, 62, 45]];
const IRISES: [[u8; 3]; 4] = [[70, 45, 28], [70, 115, 160], [80, 120, 75], [120, 80, 40]];
const HAIRS: [[u8; 3]; 4] = [[35, 28, 25], [85, 55, 35], [170, 130, 75], [130, 55, 30]];

/// The original's face, in the world.
#[derive(Serialize, Deserialize)]
pub struct TrueFace {
    pub eye_distance: f32,
    /// The upper and the lower edge of the left eye, the right eye and the lips.
    pub edges: [[Vec<Vec3>; 2]; 3],
    /// Whether the original has lips or a drawn mouth, and not only a likely place for one.
    pub has_mouth: bool,
}

pub struct Makeup {
    /// The mesh without lashes that stand out, which a generator would paint.
    pub mesh: Mesh,
    face: Option<Face>,
    kinds: Vec<PartKind>,
    /// The same contours as in [`TrueFace`], in the face's space.
    edges: Vec<[Vec<Vec3>; 2]>,
    skin: Vec3,
    iris: Vec3,
    hair: Vec3,
    /// How red the lips are, how thick the lashes, and how far aside the eyes look.
    lipstick: f32,
    lashes: f32,
    gaze: f32,
}

/// Both edges at an x, and that x as -1 to 1 between the corners.
fn column([upper, lower]: &[Vec<Vec3>; 2], x: f32) -> ([Vec3; 2], f32) {
    let next = upper.partition_point(|at| at.x < x).clamp(1, upper.len() - 1);
    let share = sinew_face::ramp(x, upper[next - 1].x, upper[next].x + 1e-9);
    let (from, to) = (upper[0].x, upper[upper.len() - 1].x);
    ([upper, lower].map(|edge| edge[next - 1].lerp(edge[next], share)), 2.0 * (x - from) / (to - from) - 1.0)
}

fn contours(face: &Face) -> [&Contour; 3] {
    [&face.eyes()[0].lids, &face.eyes()[1].lids, &face.mouth().lips]
}

impl Makeup {
    pub fn new(mesh: &Mesh, seed: u64) -> Self {
        let (mut known, mut random) = (FaceOptions::default(), Rng::with_seed(seed));
        known.frame = Some(Default::default());
        let face = Face::find(mesh, &known, &Progress::default()).ok();
        let kinds = face.as_ref().map_or_else(|| vec![PartKind::Body; mesh.positions.len()], Face::kinds);
        let mut mesh = Mesh::new(mesh.positions.clone(), mesh.triangles.clone());
        if face.as_ref().is_some_and(|face| face.eyes()[0].kind == EyeKind::Ball) {
            mesh.triangles.retain(|own| own.iter().all(|&vertex| kinds[vertex as usize] != PartKind::Lash));
            mesh.parts[0].triangles.end = mesh.triangles.len();
        }
        let local = |face: &Face| {
            contours(face).map(|own| {
                [own.upper(), own.lower()].map(|edge| edge.into_iter().map(|at| face.space().local(at)).collect())
            })
        };
        let mut pick = |choices: &[[u8; 3]]| to_linear(choices[random.usize(..choices.len())]);
        let (skin, iris, hair) = (pick(&SKINS), pick(&IRISES), pick(&HAIRS));
        let (lipstick, lashes, gaze) =
            (0.3 + 0.6 * random.f32(), 0.015 + 0.025 * random.f32(), 0.1 * random.f32() - 0.05);
        Self {
            edges: face.iter().flat_map(local).collect(),
            mesh,
            face,
            kinds,
            skin,
            iris,
            hair,
            lipstick,
            lashes,
            gaze,
        }
    }

    pub fn truth(&self) -> Option<TrueFace> {
        let face = self.face.as_ref()?;
        let edges = contours(face).map(|own| [own.upper(), own.lower()]);
        Some(TrueFace { eye_distance: face.space().unit, edges, has_mouth: face.mouth().kind != MouthKind::Painted })
    }

    pub fn colour(&self, triangle: usize, shares: Vec3) -> Vec3 {
        let corners = self.mesh.triangles[triangle].map(|vertex| vertex as usize);
        let (world, kind) = (
            (0..3).map(|at| self.mesh.positions[corners[at]] * shares[at]).sum::<Vec3>(),
            corners.map(|vertex| self.kinds[vertex]).into_iter().max().unwrap_or(PartKind::Body),
        );
        let Some(face) = &self.face else { return self.skin };
        let at = face.space().local(world);
        let blotches = (at * vec3(7.0, 9.0, 5.0)).to_array().map(f32::sin).iter().product::<f32>();
        let grain = (at.dot(vec3(171.0, 233.0, 197.0))).sin() * (at.dot(vec3(211.0, -149.0, 83.0))).sin();
        let colour = match kind {
            PartKind::Lash | PartKind::LidLine => 0.3 * self.hair,
            PartKind::Brow | PartKind::Hair => self.hair,
            PartKind::Lips | PartKind::Tongue => vec3(0.3, 0.04, 0.05),
            PartKind::MouthInterior => vec3(0.12, 0.02, 0.02),
            PartKind::UpperTeeth | PartKind::LowerTeeth => Vec3::splat(0.6),
            PartKind::Accessory => vec3(0.1, 0.16, 0.22),
            // Stripes, for a level's texture to be judged by.
            PartKind::Body => vec3(0.12, 0.25, 0.4).lerp(vec3(0.6, 0.55, 0.4), ease((1.5 * at.y).sin(), 0.5, 0.6)),
            _ if kind.is_eye() => self.eye(face, at),
            _ => self.on_skin(face, at),
        };
        colour * (1.0 + 0.1 * blotches + 0.05 * grain)
    }

    fn eye(&self, face: &Face, at: Vec3) -> Vec3 {
        let side = usize::from(at.x < 0.0);
        let (edges, [upper, lower]) = (&self.edges[side], &self.edges[side]);
        let (top, bottom, width) =
            (upper[upper.len() / 2], lower[lower.len() / 2], upper[upper.len() - 1].x - upper[0].x);
        if face.eyes()[side].kind == EyeKind::Bead && width < 0.3 {
            return 0.3 * self.iris;
        }
        let radius = (0.23 * width).max(0.4 * (top.y - bottom.y)).min(0.33 * width);
        let centre = top.xy().lerp(bottom.xy(), 0.42) + Vec2::X * self.gaze * width;
        let (off, shade) =
            (at.xy().distance(centre) / radius, 0.6 + 0.4 * ease(column(edges, at.x).0[0].y - at.y, 0.0, 0.06));
        let glint = ease(at.xy().distance(centre + vec2(0.3, 0.3) * radius) / radius, 0.2, 0.12);
        let iris = (self.iris * ease(off, 0.35, 0.45) * ease(off, 1.3, 0.7)).lerp(Vec3::ONE, glint);
        iris.lerp(vec3(0.82, 0.78, 0.74) * shade, ease(off, 0.95, 1.05))
    }

    fn on_skin(&self, face: &Face, at: Vec3) -> Vec3 {
        let (side, mut colour) = (usize::from(at.x < 0.0), self.skin);
        let ([upper, lower], across) = column(&self.edges[side], at.x);
        if at.z > upper.z - 0.4 && across.abs() < 1.0 {
            let (taper, eye) = ((1.0 - across.powi(4)).sqrt(), &face.eyes()[side]);
            if matches!(eye.kind, EyeKind::Painted | EyeKind::Socket) && (lower.y..upper.y).contains(&at.y) {
                return self.eye(face, at);
            }
            let is_lidded = eye.kind.has_lids() || eye.kind == EyeKind::Painted;
            let line = if at.y > lower.y.midpoint(upper.y) {
                ease(at.y - upper.y - self.lashes * taper, 0.006, -0.006)
            } else {
                0.35 * ease(lower.y - at.y, 0.02, 0.0)
            };
            colour = colour.lerp(0.3 * self.hair, line * f32::from(is_lidded));
        }
        if face.parts().iter().all(|part| part.kind != PartKind::Brow) && at.z > -0.6 {
            let brow = face.space().local(face.landmarks()[[Landmark::LeftBrow, Landmark::RightBrow][side]]);
            let along = (at.x - brow.x) / 0.33;
            colour = colour.lerp(
                self.hair,
                0.85 * ease((at.y - brow.y + 0.06 * along * along).abs(), 0.06, 0.025) * ease(along.abs(), 1.0, 0.8),
            );
        }
        let ([upper, lower], across) = column(&self.edges[2], at.x);
        if at.z > upper.z - 0.5 && across.abs() < 1.0 && face.mouth().kind != MouthKind::Decal {
            let half = 0.5 * (self.edges[2][0][Contour::COLUMNS - 1].x - self.edges[2][0][0].x);
            let past = ((at.y - upper.y) / 0.26).max((lower.y - at.y) / 0.34) / half.min(0.5);
            let lip = ease(past - (1.0 - across * across).powf(0.7), 0.12, -0.12);
            colour = colour.lerp(colour * vec3(0.8, 0.38, 0.42), lip * self.lipstick);
            colour *= 1.0 - 0.6 * ease((at.y - upper.y).max(lower.y - at.y), 0.016, 0.004);
        }
        colour
    }
}
