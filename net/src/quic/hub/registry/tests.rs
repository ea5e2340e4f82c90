use super::*;

const LATER: Micros = 2 * WARM_UP;

fn with_clients<const COUNT: usize>() -> (Registry, [ClientId; COUNT]) {
    let mut registry = Registry::new(HubConfig::default(), [7; 32], 1 << 30);
    let clients = std::array::from_fn(|index| registry.connect(0, ([192, 0, 2, index as u8], 1).into()).unwrap());
    (registry, clients)
}

fn registration(owner: u8, term: u32) -> Registration {
    let (key, owner, secret) = ([1; 16], [owner; 16], Some([2; 16]));
    Registration { key, owner, term, fingerprint: [3; 32], secret, issued: None, listing: None, has_started: true }
}

fn ask(registry: &mut Registry, now: Micros, from: ClientId, question: Question) -> Result<Answer, HubRefusal> {
    match registry.answer(now, from, &question, true) {
        Outcome::Answer(Answer::Refused(refusal)) => Err(refusal),
        Outcome::Answer(answer) => Ok(answer),
        Outcome::Check(_) => unreachable!(),
    }
}

fn register(registry: &mut Registry, now: Micros, from: ClientId, it: Registration) -> Result<(Code, u64), HubRefusal> {
    ask(registry, now, from, Question::Register(it))
        .map(|it| if let Answer::Registered(Some(code)) = it { code } else { panic!() })
}

#[test]
fn a_code_outlasts_a_restart_but_not_its_host_or_a_day() {
    let (mut registry, [host, guest]) = with_clients();
    let (code, issued) = register(&mut registry, 0, host, registration(0, 0)).unwrap();
    registry.disconnect(0, host);
    assert_eq!(ask(&mut registry, 0, guest, Question::LookUp(code)).err(), Some(HubRefusal::UnknownCode));

    let (mut registry, [host, guest]) = with_clients();
    let again = Registration { issued: Some(issued), ..registration(0, 0) };
    assert_eq!(register(&mut registry, LATER, host, again), Ok((code, issued)));
    let found = [23, 24].map(|hours| ask(&mut registry, hours * 3600 * SECOND, guest, Question::LookUp(code)).is_ok());
    assert_eq!(found, [true, false]);
}

#[test]
fn one_who_has_guessed_too_often_learns_nothing_and_holds_up_nobody_else() {
    let (mut registry, [host, guesser, guest]) = with_clients();
    let (code, _) = register(&mut registry, 0, host, registration(0, 0)).unwrap();
    let guess = |bits| ask(&mut registry, 0, guesser, Question::LookUp(Code::from_bits(bits))).err();
    assert_eq!((0..100).map(guess).filter(|it| *it == Some(HubRefusal::UnknownCode)).count(), 20);
    assert_eq!(
        [guesser, guest].map(|from| ask(&mut registry, 0, from, Question::LookUp(code)).err()),
        [Some(HubRefusal::TooFast), None]
    );
}

#[test]
fn only_the_two_ends_of_a_link_are_forwarded_and_only_within_the_quota() {
    let (mut registry, [host, guest, stranger]) = with_clients();
    register(&mut registry, 0, host, registration(0, 0)).unwrap();
    assert_eq!(ask(&mut registry, 0, stranger, Question::Open(9, [0; 16])).err(), Some(HubRefusal::UnknownMatch));
    ask(&mut registry, 0, guest, Question::Open(9, id_of(&[1; 16]))).unwrap();
    let packet = [&9u64.to_le_bytes()[..], &[0; 1016]].concat();
    assert_eq!([host, guest, stranger].map(|from| registry.route(0, from, &packet)), [Some(guest), Some(host), None]);
    assert_eq!((0..2000).filter_map(|_| registry.route(0, guest, &packet)).count(), 1023);
    assert_eq!(registry.route(0, host, &packet), Some(guest));
}

#[test]
fn a_term_goes_to_one_relay_and_to_a_successor_only_once_the_last_is_gone() {
    let (mut registry, [host, first, second]) = with_clients();
    register(&mut registry, LATER, host, registration(0, 0)).unwrap();
    assert!(
        matches!(registry.answer(LATER, first, &Question::Register(registration(1, 1)), false), Outcome::Check(it) if it == host)
    );
    assert_eq!(register(&mut registry, LATER, first, registration(1, 1)), Err(HubRefusal::RelayRuns));
    registry.disconnect(LATER, host);
    register(&mut registry, LATER, first, registration(1, 1)).unwrap();
    registry.disconnect(LATER, first);
    registry.sweep(2 * LATER);
    assert_eq!(register(&mut registry, 2 * LATER, second, registration(0, 1)), Err(HubRefusal::Superseded));
}

#[test]
fn an_address_gets_its_share_of_connections_and_matches() {
    let (mut registry, [host]) = with_clients();
    let keys = (0..300u16).map(|number| std::array::from_fn(|place| number.to_le_bytes()[place % 2]));
    assert_eq!(
        keys.filter(|key| register(&mut registry, 0, host, Registration { key: *key, ..registration(0, 0) }).is_ok())
            .count(),
        256
    );
    assert_eq!((0..300).filter_map(|port| registry.connect(0, ([192, 0, 2, 0], port).into())).count(), 255);
    assert!(registry.connect(0, ([192, 0, 2, 1], 1).into()).is_some());
}
