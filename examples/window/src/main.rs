//! A skirmish that a person plays, against a bot or over the network. It uses nothing but the public API of `phalanx`.
//!
//! `cargo run --release -p phalanx-window -- --help`

mod board;
mod camera;
mod connect;
mod controls;
mod map_drawing;
mod menu;
mod panel;
mod player_view;

use std::{process::ExitCode, time::Duration};

use clap::Parser;
use macroquad::prelude::*;
use phalanx::{OnlineError, net::News};

use crate::{
    camera::Camera,
    connect::{Online, Options},
    controls::Controls,
    player_view::PlayerView,
};

fn main() -> ExitCode {
    // Connect before the window opens, so that a bad option or a busy port shows in the terminal.
    let options = Options::parse();
    let online = match options.connect() {
        Ok(online) => online,
        Err(error) => return fail(&*error),
    };
    let window = Conf { window_title: "Phalanx".into(), window_width: 1280, window_height: 800, ..Conf::default() };
    let (result, received) = std::sync::mpsc::channel();
    macroquad::Window::from_config(window, async move { drop(result.send(play(online, options.is_host()).await)) });
    match received.try_recv() {
        Ok(Err(error)) => fail(&error),
        _ => ExitCode::SUCCESS,
    }
}

fn fail(error: &(dyn std::error::Error + 'static)) -> ExitCode {
    let causes = std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string);
    eprintln!("error: {}", Vec::from_iter(causes).join(": "));
    ExitCode::FAILURE
}

async fn play(mut online: Online, is_host: bool) -> Result<(), OnlineError> {
    prevent_quit();
    let (mut seated, mut controls) = (None::<(Camera, PlayerView)>, Controls::default());
    while !is_quit_requested() && !is_key_pressed(KeyCode::F10) {
        clear_background(BLACK);
        if is_key_pressed(KeyCode::P) {
            toggle_prediction(&mut online)?;
        }
        // Input comes first, so that it leaves with the turn that this frame runs.
        if let Some((camera, game)) = &mut seated {
            camera.steer(&game.view.briefing.map);
            for command in controls.read(game, camera) {
                online.submit(&command).unwrap_or_else(|error| game.say(error.to_string()));
            }
        }
        while online.step()? {
            if let Some((_, game)) = &mut seated {
                game.follow(&online);
            }
        }
        if seated.is_none() {
            seated = PlayerView::new(&mut online).map(|game| (Camera::at(game.home()), game));
        }
        match &mut seated {
            Some((camera, game)) => {
                if let Some(News::Dropped(player, reason)) = online.client().poll_news() {
                    game.say(format!("player {player} is gone: {reason}"));
                }
                game.animate(Duration::from_secs_f32(get_frame_time()), online.turn_progress());
                map_drawing::draw(game, camera, &controls);
                board::draw(game, camera);
                panel::draw(game, camera, &controls);
            }
            None => panel::draw_lobby(&mut online, is_host),
        }
        panel::draw_network(&mut online);
        next_frame().await;
    }
    if let Some(fault) = online.session().simulation().and_then(|simulation| simulation.state().logic_fault()) {
        eprintln!("{fault}");
    }
    println!("{}", online.finish()?);
    Ok(())
}

fn toggle_prediction(online: &mut Online) -> Result<(), OnlineError> {
    let mut client = online.client();
    let mut config = client.config();
    config.predict = if config.predict == 0 { 8 } else { 0 };
    Ok(client.configure(config)?)
}
