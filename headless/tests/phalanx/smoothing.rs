//! Positions between turns and after corrections.

use std::time::Duration;

use phalanx::Smoother;

fn walking() -> Smoother<u32, 1> {
    let mut smoother = Smoother::new(5.0);
    smoother.update(1, [(7, [10.0])]);
    smoother.update(2, [(7, [11.0])]);
    smoother
}

#[test]
fn a_correction_does_not_jump_and_then_fades() {
    let mut smoother = walking();
    smoother.update(2, [(7, [13.0])]);
    assert_eq!(smoother.position(&7, 0.5), Some([10.5]));
    smoother.fade(smoother.half_life);
    assert_eq!(smoother.position(&7, 0.5), Some([11.5]));
    smoother.update(3, [(7, [14.0])]);
    assert_eq!(smoother.position(&7, 0.0), Some([12.0]));
    smoother.fade(Duration::from_secs(2));
    assert_eq!(smoother.position(&7, 1.0), Some([14.0]));
}

#[test]
fn a_teleport_snaps_whether_it_is_a_move_or_a_correction() {
    for next_turn in [2, 3] {
        let mut smoother = walking();
        smoother.update(next_turn, [(7, [50.0])]);
        assert_eq!(smoother.position(&7, 0.0), Some([50.0]));
    }
}

#[test]
fn things_appear_where_they_are_and_are_forgotten_when_they_go() {
    let mut smoother = walking();
    smoother.update(3, [(8, [1.0])]);
    assert_eq!([7, 8].map(|id| smoother.position(&id, 0.0)), [None, Some([1.0])]);
}
