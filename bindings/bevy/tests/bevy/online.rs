//! Two apps in one match, on loopback.

use phalanx::{
    OnlineMatch,
    engine::{EventStatus, SeatSetup},
    error_text,
    net::{
        Delay, Ending, News, Phase,
        quic::{Driver, Hub, HubConfig, HubIdentity},
    },
};

use crate::{game::*, *};

pub fn host(options: OnlineOptions, turns: u32) -> App {
    app_with(OnlineMatch::host("127.0.0.1:0", &setup(turns), options).unwrap())
}

pub fn join(host: &mut App, options: OnlineOptions) -> App {
    let mut app = app();
    app.insert_resource(Opening::<March>::join(game(host).online().unwrap().ticket().to_string(), options));
    app
}

#[test]
fn a_guest_comes_by_a_code_chats_in_the_lobby_and_ends_on_the_hosts_hash() {
    let (folder, driver) = (tempfile::tempdir().unwrap(), Driver::start().unwrap());
    let (address, identity) = ("127.0.0.1:0".parse().unwrap(), HubIdentity::random().unwrap());
    let hub = Hub::bind(&driver, address, &identity, HubConfig::default()).unwrap();
    let [mut red, mut blue] = ["red", "blue"].map(|name| options(&folder, name));
    (red.hub, blue.hub, blue.is_ready) = (Some(hub.line(&[])), Some(hub.line(&[])), false);
    let (mut host, mut guest) = (host(red, 20), app());
    run_until(&mut [&mut host], |app| game(app).online().unwrap().code().is_some());
    let code = game(&mut host).online().unwrap().code().unwrap().unwrap();
    guest.insert_resource(Opening::<March>::join(code.to_string(), blue));

    let is_full = |SeatsChanged(seats): &SeatsChanged| seats.iter().flatten().map(|it| &it.name).eq(["red", "blue"]);
    run_until(&mut [&mut host, &mut guest], |app| heard(app).last().is_some_and(is_full));
    game(&mut guest).chat("hello").unwrap();
    run_until(&mut [&mut host, &mut guest], |app| !heard::<MatchNews>(app).is_empty());
    assert!(matches!(heard(&host), [MatchNews(News::Chat { name, text, .. })] if name == "blue" && text == "hello"));
    assert!(matches!(heard(&guest), [.., PhaseChanged(Phase::Lobby)]));

    game(&mut guest).set_profile("blue", SeatSetup::default(), true).unwrap();
    run_until(&mut [&mut host, &mut guest], has_ended);
    assert!(matches!(finished(&guest).ending, Ending::Completed(..)));
    assert_eq!(finished(&guest).final_hash, finished(&host).final_hash);
}

/// The host stops its frames for a while, so the guest must guess its commands. The match ends before the fateful turn.
#[test]
fn a_rollback_undoes_a_birth_and_a_death_and_its_correction_fades() {
    let folder = tempfile::tempdir().unwrap();
    let [red, mut blue] = ["red", "blue"].map(|name| options(&folder, name));
    (blue.client.delay, blue.client.predict) = (Delay::Turns(1), 16);
    let mut host = host(red, FATEFUL_TURN);
    let mut guest = join(&mut host, blue);
    run_until(&mut [&mut host, &mut guest], |app| turn(app) > 0);
    let survivor = walker(&guest, 0).unwrap();
    let lead = |app: &App| x_of(app, 0) - turn(app) as f32;
    // An earlier wrong guess must have faded first, or the two corrections add up to one that snaps.
    let mut steady_frames = 0;
    run_until(&mut [&mut guest], |app| {
        let is_ahead = walker(app, 2).is_some() && lead(app) > GUESSED_LEAD as f32 - 1.0;
        steady_frames = if is_ahead { steady_frames + 1 } else { 0 };
        steady_frames == 20
    });
    let phantom = walker(&guest, 2).unwrap();
    assert_eq!(walker(&guest, 1), None);

    let mut leads = Vec::new();
    run_until(&mut [&mut host], |host| {
        guest.update();
        // This turn is the true one, so whatever lead is drawn is what remains of the correction.
        leads.extend(walker(&guest, 2).is_none().then(|| lead(&guest)));
        has_ended(host) && has_ended(&mut guest) && lead(&guest).abs() < 0.01
    });
    assert!(leads.iter().any(|lead| (1.0..GUESSED_LEAD as f32 - 2.0).contains(lead)), "it snapped: {leads:?}");

    assert!(guest.world().get_entity(phantom).is_err() && walker(&guest, 2).is_none());
    assert!(walker(&guest, 1).is_some() && walker(&guest, 0) == Some(survivor) && count::<Walker>(&mut guest) == 2);
    let statuses = Vec::from_iter(heard::<GameEvent<March>>(&guest).iter().map(|event| event.0.status));
    let is_undone = |pair: &[_]| matches!(pair, [EventStatus::Predicted(a), EventStatus::Cancelled(b)] if a == b);
    assert!(!statuses.is_empty() && statuses.chunks(2).all(is_undone), "{statuses:?}");
    assert_eq!(finished(&guest).final_hash, finished(&host).final_hash);
}

#[test]
fn a_desync_ends_the_match_with_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(options(&folder, "red"), 1000);
    game(&mut host).online().unwrap().session_mut().plan_fault(5, "turns");
    let mut guest = join(&mut host, options(&folder, "blue"));
    run_until(&mut [&mut host, &mut guest], has_ended);
    for ended in [finished(&host), finished(&guest)] {
        assert_eq!(ended.desync.as_ref().unwrap().desync_turn, Some(5));
        assert!(ended.reports[0].exists());
    }
}

#[test]
fn a_bad_ticket_and_a_full_match_are_each_told_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(options(&folder, "red"), 1000);
    let mut guest = join(&mut host, options(&folder, "blue"));
    run_until(&mut [&mut host, &mut guest], |app| turn(app) > 0);
    let (mut mistaken, late) = (app(), join(&mut host, options(&folder, "green")));
    mistaken.insert_resource(Opening::<March>::join("phx1-no-such-ticket", options(&folder, "grey")));
    for (mut app, cause) in [(mistaken, "ticket"), (late, "full")] {
        run_until(&mut [&mut app], has_ended);
        app.update();
        let [MatchEnded(Err(error))] = heard(&app) else { panic!("{:?}", heard::<MatchEnded>(&app)) };
        assert!(error_text(error).contains(cause), "{error}");
        assert!(!app.world().contains_resource::<Opening<March>>());
    }
}
