//! Tests how claims are limited, and how the ledger counts them.

use phalanx_engine::{
    Notice, PlayerId,
    math::Fx,
    rewind::{BadClaims, Ledger, Policy, Sampling, Standing, Time},
    state,
};

const ME: PlayerId = PlayerId(1);

fn policy(milliseconds: i32, rate: u32) -> Policy {
    Policy::new(Fx::ratio(milliseconds, 1000), rate.try_into().unwrap())
}

/// In turn 100.
fn ruled(policy: Policy, claimed: f64, allowance: u8) -> (Standing, Option<f64>) {
    let ruling = policy.rule(Time::from_parts((claimed * 256.0) as i64), 100, allowance);
    (ruling.standing, ruling.used.map(f64::from))
}

#[test]
fn the_edge_of_the_window_is_inside_it() {
    for (milliseconds, rate, oldest) in
        [(250, 60, 85.0), (250, 20, 95.0), (250, 30, 92.5), (100, 60, 94.0), (1000, 60, 40.0)]
    {
        let mut policy = policy(milliseconds, rate);
        assert_eq!(f64::from(policy.turns()), f64::ceil(100.0 - oldest));
        assert_eq!(ruled(policy, oldest, 255), (Standing::Fair, Some(oldest)));
        assert_eq!(ruled(policy, oldest - 1.0 / 256.0, 255), (Standing::TooOld, Some(oldest)));
        assert_eq!(ruled(policy, 100.0, 255), (Standing::Fair, Some(100.0)));
        assert_eq!(ruled(policy, 100.0 + 1.0 / 256.0, 255), (Standing::Future, Some(100.0)));
        policy.bad_claims = BadClaims::Refuse;
        assert_eq!([oldest - 0.01, oldest, 100.01].map(|it| ruled(policy, it, 255).1), [None, Some(oldest), None]);
    }
}

#[test]
fn the_allowance_binds_inside_the_window() {
    assert_eq!(ruled(policy(250, 60), 93.0, 7), (Standing::Fair, Some(93.0)));
    assert_eq!(ruled(policy(250, 60), 92.0, 7), (Standing::TooOld, Some(93.0)));
    assert_eq!(ruled(policy(250, 60), 99.0, 0), (Standing::TooOld, Some(100.0)));
}

#[test]
fn whole_turns_are_the_nearest_that_are_allowed() {
    let mut policy = policy(240, 30);
    policy.sampling = Sampling::WholeTurns;
    assert_eq!([96.49, 96.5, 99.9, 0.0].map(|it| ruled(policy, it, 255).1), [96.0, 97.0, 100.0, 93.0].map(Some));
    policy.window = 7 * 256 + 200;
    assert_eq!(ruled(policy, 92.25, 255), (Standing::Fair, Some(93.0)));
}

#[test]
fn without_a_window_no_claim_is_refused() {
    let mut policy = policy(0, 60);
    policy.bad_claims = BadClaims::Refuse;
    assert_eq!([3.0, 900.0].map(|it| ruled(policy, it, 9)), [(Standing::Ignored, Some(100.0)); 2]);
}

#[test]
fn an_attack_id_counts_once_in_any_order_and_the_ledger_stays_small() {
    let (mut ledger, ruling) = (Ledger::new(2), Policy::default().rule(Time::at(0), 0, 0));
    let ids = [5, 3, 5, 4, 3, u32::MAX, u32::MAX, 0, 4];
    assert_eq!(ids.map(|id| ledger.enter(ME, id, &ruling)), [true, true, false, true, false, true, false, true, false]);
    assert!(ledger.enter(PlayerId(0), 5, &ruling) && !ledger.enter(PlayerId(2), 5, &ruling));
    assert_eq!((ledger.counts(ME).repeated, ledger.next_attack(PlayerId(0))), (4, 6));
    for is_new in [true, false] {
        assert!((10..5000).all(|id| ledger.enter(ME, 2 * id, &ruling) == is_new));
    }
    assert!(state::encode(&ledger).unwrap().len() < 1200);
}

#[test]
fn odd_claims_are_counted_and_jitter_is_not() {
    let counts = |lags: &[i32]| {
        let mut ledger = Ledger::new(2);
        ledger.heed(&[(ME, Notice::Allowance(10)), (ME, Notice::Paused), (PlayerId(9), Notice::Allowance(1))]);
        for (attack, lag) in (0..).zip(lags) {
            let ruling = policy(250, 60).rule(Time::at((100 - lag) as u32), 100, ledger.allowance(ME));
            assert!(ledger.enter(ME, attack, &ruling));
        }
        let counts = ledger.counts(ME);
        [counts.future, counts.abrupt, counts.oldest]
    };
    assert_eq!(counts(&[6, 9, 4, 8, 10, 7, 10, 5]), [0, 0, 0]);
    assert_eq!(counts(&[0, -1, 0, -2]), [2, 0, 0]);
    assert_eq!(counts(&[1, 8, 2, 7]), [0, 2, 0]);
    assert_eq!(counts(&[10, 10, 12, 9, 10]), [0, 0, 2]);
}
