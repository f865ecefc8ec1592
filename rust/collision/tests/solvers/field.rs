use std::sync::LazyLock;

use glam::{Quat, Vec3};
use sinew_collision::{Repair, Training};
use sinew_core::{Error, Progress};
use sinew_runtime::{Baked, Field};

use crate::figure::{HUMAN, Pose, clip, independent};

fn train(effort: f32, progress: &Progress) -> sinew_core::Result<Field> {
    let mut training = Training::default();
    training.effort = effort;
    HUMAN.body().train(&[], &training, progress)
}

static FIELD: LazyLock<Field> = LazyLock::new(|| train(0.02, &Progress::default()).unwrap());

#[test]
fn even_a_brief_training_removes_most_crossings() {
    let (before, mut repair) = (clip(HUMAN.tangles(40, 4)), Repair::default());
    independent(&mut repair);
    let after = HUMAN.body().solve_by_field(&FIELD, &before, &repair, &Progress::default()).unwrap();
    let [old, new] = [&before, &after].map(|clip| clip.poses.iter().map(|pose| HUMAN.crossings(pose)).sum::<usize>());
    let moved: f32 = before.poses.iter().zip(&after.poses).map(|(a, b)| HUMAN.distance(a, b)).sum();
    assert!(new < old / 3 && moved / 40.0 < 0.06, "{old} {new} {moved}");
}

#[test]
fn gradients_match_differences() {
    let value =
        |head: &sinew_runtime::Head, pose: &Pose| head.evaluate(HUMAN.rig.size, &HUMAN.skeleton.world(pose), f32::MAX);
    let (pose, axis) = (HUMAN.arm_in_belly(0.8), Vec3::new(0.6, 0.0, 0.8));
    for head in &FIELD.heads {
        for (&joint, torque) in head.joints.iter().zip(value(head, &pose).1.unwrap()) {
            let [less, more] = [-0.01, 0.01].map(|angle| {
                let mut turned = pose.clone();
                turned[usize::from(joint)].rotation *= Quat::from_axis_angle(axis, angle);
                value(head, &turned).0
            });
            let slope = torque.dot(HUMAN.skeleton.world(&pose)[usize::from(joint)].transform_vector3a(axis.into()));
            assert!(((more - less) / 0.02 - slope).abs() < 3e-3, "{} {slope}", (more - less) / 0.02);
        }
    }
}

#[test]
fn it_survives_the_blob_and_a_damaged_one_is_refused() {
    let mut baked = Baked::new(HUMAN.rig.clone());
    baked.field = Some(FIELD.clone());
    assert!(baked.to_bytes().len() < 400_000);
    assert_eq!(Baked::from_bytes(&baked.to_bytes()).unwrap(), baked);
    baked.field.as_mut().unwrap().heads[0].joints.pop();
    assert!(Baked::from_bytes(&baked.to_bytes()).is_err());
}

#[test]
#[ignore = "it trains twice"]
fn any_number_of_threads_trains_the_same_field() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert!(pool.install(|| train(0.02, &Progress::default())).unwrap() == *FIELD);
}

#[test]
fn training_can_be_cancelled_and_refuses_no_effort() {
    let progress = Progress::default();
    assert!(matches!(train(0.0, &progress), Err(Error::InvalidArgument(_))));
    progress.cancel();
    assert!(matches!(train(1.0, &progress), Err(Error::Cancelled)));
}
