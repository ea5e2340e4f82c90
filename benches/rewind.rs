//! Measures the rewind history: its bytes, its queries and its verdicts beside an exact history, and what recording
//! adds to a turn. Run it with `cargo run --release -p phalanx-benches --example rewind`.

use std::{collections::VecDeque, error::Error, hint::black_box, time::Instant};

use phalanx::{
    engine::{
        Rng, Simulation, Workers,
        math::{Angle, Fx, Vec2},
        rewind::{History, HistorySettings, Hitbox, Outline, Ray, Time},
        rts::{AimedWeapon, World},
        state,
    },
    scenes::Scene,
};

/// The turns that the history keeps, which are 200 ms at 60 Hz.
const DEPTH: u32 = 12;
const TURNS: u32 = 400;
const SHOTS_PER_TURN: u32 = 500;
const CELLS_PER_TARGET: u32 = 16;
const RANGE: Fx = Fx::from_int(32);

/// One turn of the exact history: each slot's hitbox, and whether it has just teleported, changed size or been
/// replaced.
type ExactTurn = Vec<(Hitbox, bool)>;

/// Targets that all run at up to 12 cells a second. About once in two seconds, each teleports, changes its size or is
/// replaced.
struct MovingTargets {
    rng: Rng,
    side: i32,
    velocities: Vec<Vec2>,
    /// The uncompressed history, newest turn first.
    exact: VecDeque<ExactTurn>,
    history: History,
}

fn offset(rng: &mut Rng, most: Fx) -> Vec2 {
    let [x, y] = [(); 2].map(|()| rng.between(-most.to_bits(), most.to_bits()));
    Vec2::from_bits(x, y)
}

impl MovingTargets {
    fn new(targets: u32) -> Self {
        let (mut rng, side) = (Rng::new(1), (targets * CELLS_PER_TARGET).isqrt() as i32 / 2);
        let target =
            |id: u32| (Hitbox::new(id, offset(&mut rng, Fx::from_int(side)), Outline::circle(Fx::HALF)), false);
        let first: ExactTurn = (0..targets).map(target).collect();
        let velocities = first.iter().map(|_| offset(&mut rng, Fx::ratio(1, 5)).limited_to(Fx::ratio(1, 5))).collect();
        let history = History::new(HistorySettings::new(DEPTH as u8), first.iter().map(|(hitbox, _)| Some(*hitbox)));
        Self { rng, side, velocities, exact: [first].into(), history }
    }

    fn step(&mut self, next_turn: u32) {
        let mut next = self.exact[0].clone();
        for (slot, ((hitbox, is_break), velocity)) in next.iter_mut().zip(&mut self.velocities).enumerate() {
            let is_outside = hitbox.centre.x.abs().max(hitbox.centre.y.abs()) > Fx::from_int(self.side);
            *velocity = if is_outside && velocity.dot(hitbox.centre) > Fx::ZERO { -*velocity } else { *velocity };
            hitbox.centre += *velocity;
            let event = self.rng.below(360);
            *is_break = event < 3;
            match event {
                0 => hitbox.centre += offset(&mut self.rng, Fx::from_int(2)),
                1 => hitbox.outline = Outline::circle(Fx::ratio(self.rng.between(25, 75), 100)),
                2 => hitbox.id += 1 << 21,
                _ => continue,
            }
            self.history.cut(slot);
        }
        self.history.record(next_turn, next.iter().map(|(hitbox, _)| Some(*hitbox)));
        self.exact.truncate(DEPTH as usize);
        self.exact.push_front(next);
    }

    fn exact_hitbox(&self, slot: usize, now: u32, time: Time) -> Hitbox {
        let (mut hitbox, is_break) = self.exact[(now - time.ceil()) as usize][slot];
        let from = self.exact[(now - time.turn) as usize][slot].0.centre;
        if !is_break {
            hitbox.centre = from + (hitbox.centre - from) * Fx::ratio(time.fraction.into(), 256);
        }
        hitbox
    }

    /// A shot at a random target and time, fired from 16 cells away and aimed up to a cell wide of it.
    fn shot(&mut self, now: u32) -> (Time, Ray) {
        let time = Time::from_parts(Time::at(now).parts() - i64::from(self.rng.below(DEPTH * Time::PARTS + 1)));
        let slot = self.rng.below(self.velocities.len() as u32) as usize;
        let aim = self.exact_hitbox(slot, now, time).centre + offset(&mut self.rng, Fx::ONE);
        let way = Vec2::from_ints(16, 0).rotated(Angle::fraction(self.rng.below(3600), 3600));
        (time, Ray::new(aim - way, aim, RANGE))
    }

    fn scan(&self, now: u32, time: Time, ray: &Ray) -> Option<u32> {
        let hitboxes = (0..self.velocities.len()).map(|slot| self.exact_hitbox(slot, now, time));
        let met = hitboxes.filter_map(|hitbox| Some((ray.meets(hitbox.centre, hitbox.outline)?, hitbox.id)));
        met.min_by_key(|(distance, _)| *distance).map(|(_, id)| id)
    }
}

fn measure_history(targets: u32) -> Result<(), Box<dyn Error>> {
    let (mut moving, mut bytes, mut seconds) = (MovingTargets::new(targets), 0, [0.0; 2]);
    let (mut shots, mut hits, mut differing, turns) = (0, 0, 0, (TURNS * 1000 / targets).max(2));
    for now in 1..DEPTH + turns {
        moving.step(now);
        bytes = bytes.max(state::encode(&moving.history)?.len());
        let batch: Vec<_> = (0..if now < DEPTH { 0 } else { SHOTS_PER_TURN }).map(|_| moving.shot(now)).collect();
        let began = Instant::now();
        let cast =
            |(time, ray): &(Time, Ray)| moving.history.at(*time).cast(ray, |_| true).map(|it| it.sample.hitbox.id);
        let compact: Vec<_> = batch.iter().map(cast).collect();
        let between = Instant::now();
        let exact: Vec<_> = batch.iter().map(|(time, ray)| moving.scan(now, *time, ray)).collect();
        seconds = [seconds[0] + (between - began).as_secs_f64(), seconds[1] + between.elapsed().as_secs_f64()];
        (shots, hits) = (shots + batch.len(), hits + exact.iter().flatten().count());
        differing += compact.iter().zip(&exact).filter(|(compact, exact)| compact != exact).count();
    }
    let [query, scan] = seconds.map(|sum| sum * 1e6 / shots as f64);
    println!(
        "{targets} targets: {bytes} bytes; a query {query:.1} us, a scan of the exact history {scan:.0} us; \
         {differing} of {shots} verdicts differ, and {hits} are hits"
    );
    Ok(())
}

/// Times a scene without and with a rewind history, in nanoseconds per unit and turn. The two alternate, so that the
/// machine's noise affects both.
fn time_recording(mut scene: Scene, rate: u32) -> Result<[f64; 2], Box<dyn Error>> {
    let mut plain = scene.setup().clone();
    plain.terms.rate = rate.try_into()?;
    let mut aimed = plain.clone();
    aimed.game.rules.types[0].aimed = Some(AimedWeapon::new(1, RANGE, Fx::ONE));
    let start = |setup| Simulation::<World>::start(setup, &Workers::single());
    let (mut sides, mut seconds) = ([start(&plain)?, start(&aimed)?], [0.0; 2]);
    // Batches of 20 turns keep each side's data in the caches, as it would be if it ran alone.
    for batch in 0..40 {
        let turns: Vec<_> = (20 * batch..20 * batch + 20).map(|it| scene.turn(it, sides[0].state())).collect();
        for (side, seconds) in sides.iter_mut().zip(&mut seconds) {
            let began = Instant::now();
            for turn in &turns {
                black_box(side.step(turn)?);
            }
            *seconds += if batch < 10 { 0.0 } else { began.elapsed().as_secs_f64() };
        }
    }
    Ok(seconds.map(|sum| sum * 1e9 / 600.0 / 10_000.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    for targets in [1000, 10_000, 100_000] {
        measure_history(targets)?;
    }
    for (name, rate) in [("melee", 20), ("melee", 60), ("march", 20), ("march", 60)] {
        let mut best = [f64::MAX; 2];
        for _ in 0..5 {
            let times =
                time_recording(if name == "melee" { Scene::melee(10_000) } else { Scene::march(10_000, None) }?, rate)?;
            best = [best[0].min(times[0]), best[1].min(times[1])];
        }
        let ([plain, recording], added) = (best, 100.0 * (best[1] / best[0] - 1.0));
        println!(
            "{name} at {rate} Hz: {plain:.1} ns a unit, and {recording:.1} with a history of 250 ms: {added:+.1}%"
        );
    }
    Ok(())
}
