//! One binary serves every target, because each would take as long to link. `PHALANX_FUZZ` names the target.

#![no_main]

use std::{env, fs, path::Path, sync::OnceLock};

use phalanx_fuzz::{TARGETS, Target};

fn chosen() -> &'static Target {
    static CHOSEN: OnceLock<&Target> = OnceLock::new();
    CHOSEN.get_or_init(|| {
        let name = env::var("PHALANX_FUZZ").unwrap_or_default();
        let found = TARGETS.iter().find(|target| target.name == name);
        found.unwrap_or_else(|| panic!("PHALANX_FUZZ must be one of {:?}", TARGETS.map(|target| target.name)))
    })
}

/// It runs before libFuzzer reads the corpus.
fn sow() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(chosen().name);
    fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (index, seed) in (chosen().seeds)().into_iter().enumerate() {
        assert!((chosen().run)(&seed), "seed {index} is refused, so the fuzzer would not get far");
        fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| {
    (chosen().run)(bytes);
});
