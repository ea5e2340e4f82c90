//! The scenes of `phalanx bench` under criterion. One iteration is one turn or one rollback, hash included.

use std::time::Instant;

use criterion::{Criterion, Throughput};
use phalanx::{
    engine::{SetupError, Vectors, Workers},
    scenes::{Duel, Rollback, Run, Scene},
};

fn measure(criterion: &mut Criterion, name: &str, make: fn(u32) -> Result<Scene, SetupError>) {
    let mut group = criterion.benchmark_group(name);
    for (units, threads) in [(10_000, 1), (100_000, 1), (100_000, 2)] {
        let start = || {
            let workers = Workers::new(threads, Vectors::Auto).expect("the threads start");
            Run::start(make(units).expect("the scene is within the limits"), &workers).expect("the scene is valid")
        };
        let mut running = None;
        group.throughput(Throughput::Elements(units.into())).sample_size(20);
        group.bench_function(format!("units={units},threads={threads}"), |bencher| {
            let run = running.get_or_insert_with(start);
            bencher.iter_custom(|turns| (0..turns).map(|_| run.step().expect("a scene never ends")).sum());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    measure(&mut criterion, "melee", Scene::melee);
    measure(&mut criterion, "march", |units| Scene::march(units, None));
    let workers = Workers::new(2, Vectors::Auto).expect("the threads start");
    let mut rollback = Rollback::start(10_000, &workers).expect("the scene is valid");
    let mut roll_back = |_: u64| {
        let began = Instant::now();
        let took = rollback.step().map(|()| began.elapsed());
        rollback.refill().and(took).expect("a scene never ends")
    };
    criterion.bench_function("rollback", |bencher| bencher.iter_custom(|count| (0..count).map(&mut roll_back).sum()));
    let mut duel = Duel::start(None, &Workers::single()).expect("the scene is valid");
    criterion.bench_function("duel", |bencher| bencher.iter(|| duel.step().expect("a duel never ends")));
    criterion.final_summary();
}
