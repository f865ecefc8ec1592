//! A person made of tubes, whose weights are exact.

use glam::{Vec2, Vec3, vec3};
use sinew_core::{Bone, Joint, Mesh, Role, Side, Skeleton, Skin};

const SPOKES: u32 = 16;
const RINGS: u32 = 40;

#[derive(Clone)]
pub struct Figure {
    pub mesh: Mesh,
    pub skeleton: Skeleton,
    pub skin: Skin,
}

impl Figure {
    /// In a T-pose. Each limb's weights pass from joint to joint over a short stretch.
    pub fn new() -> Self {
        let skin = Skin { influences: 2, ..Skin::default() };
        let mut figure = Self { mesh: Mesh::default(), skeleton: Skeleton::default(), skin };
        let trunk = [0.9, 1.0, 1.5, 1.8].map(|y| vec3(0.0, y, 0.0));
        figure.limb([Bone::Hips, Bone::Spine, Bone::Head], Side::Centre, None, trunk, 0.15);
        for side in Side::BOTH {
            let arm = [0.2, 0.5, 0.8, 1.0].map(|x| vec3(x * side.sign(), 1.4, 0.0));
            let leg = [0.88, 0.48, 0.08, 0.0].map(|y| vec3(0.1 * side.sign(), y, 0.0));
            figure.limb([Bone::UpperArm, Bone::LowerArm, Bone::Hand], side, Some(1), arm, 0.04);
            figure.limb([Bone::UpperLeg, Bone::LowerLeg, Bone::Foot], side, Some(0), leg, 0.06);
        }
        figure
    }

    pub fn joint(&self, bone: Bone, side: Side) -> usize {
        self.skeleton.find(Role::new(bone, side)).unwrap()
    }

    fn limb(&mut self, bones: [Bone; 3], side: Side, mut parent: Option<usize>, path: [Vec3; 4], radius: f32) {
        let first = self.skeleton.joints.len();
        for (link, bone) in bones.into_iter().enumerate() {
            let joint = Joint::with_role(Role::new(bone, side), parent, path[link], path[link + 1]);
            parent = Some(self.skeleton.push(joint));
        }
        let along = (path[3] - path[0]).normalize();
        self.tube([path[0], path[3]], radius, |point| {
            let link = if point.distance(path[1]) < point.distance(path[2]) { 1 } else { 2 };
            (first + link - 1, first + link, (0.5 + (point - path[link]).dot(along) / 0.08).clamp(0.0, 1.0))
        });
    }

    /// Adds a closed tube. `weigh` gives two joints and the second one's share.
    pub fn tube(&mut self, [from, to]: [Vec3; 2], radius: f32, weigh: impl Fn(Vec3) -> (usize, usize, f32)) {
        let first = self.mesh.positions.len() as u32;
        let (u, v) = (to - from).normalize().any_orthonormal_pair();
        for ring in 0..=RINGS + 2 {
            let centre = from.lerp(to, (ring.clamp(1, RINGS + 1) - 1) as f32 / RINGS as f32);
            let radius = if ring == 0 || ring == RINGS + 2 { 0.0 } else { radius };
            for spoke in 0..SPOKES {
                let out = Vec2::from_angle(std::f32::consts::TAU * spoke as f32 / SPOKES as f32) * radius;
                self.mesh.positions.push(centre + u * out.x + v * out.y);
                let (a, b, share) = weigh(centre);
                self.skin.joints.extend([a as u16, b as u16]);
                self.skin.weights.extend([1.0 - share, share]);
                if ring > 0 {
                    let [c, d] = [spoke, (spoke + 1) % SPOKES].map(|spoke| first + ring * SPOKES + spoke);
                    self.mesh.triangles.extend([[c - SPOKES, d - SPOKES, d], [c - SPOKES, d, c]]);
                }
            }
        }
    }

    /// Gives new weights to the vertices for which `weigh` has some.
    pub fn reweigh(&mut self, weigh: impl Fn(Vec3) -> Option<(usize, usize, f32)>) {
        for (vertex, &point) in self.mesh.positions.iter().enumerate() {
            if let Some((a, b, share)) = weigh(point) {
                self.skin.joints[2 * vertex..][..2].copy_from_slice(&[a as u16, b as u16]);
                self.skin.weights[2 * vertex..][..2].copy_from_slice(&[1.0 - share, share]);
            }
        }
    }
}
