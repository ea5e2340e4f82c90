//! The fuzzer's binary. `PHALANX_FUZZ` names the target, because a binary for each would take much longer to link.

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

/// Writes the target's seeds into its corpus, before libFuzzer reads that.
fn write_seeds() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(chosen().name);
    fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (index, seed) in (chosen().seeds)().into_iter().enumerate() {
        assert!((chosen().run)(&seed), "seed {index} is refused, so the fuzzer would not get far");
        fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (chosen().run)(bytes);
});
