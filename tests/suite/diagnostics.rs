//! Each file in `tests/diagnostics` has a snapshot of its source beside what running it says, on either engine.

use pretty_assertions::assert_eq;

use crate::support::{ENGINES, command, feed, root};

#[test]
fn diagnostics_read_as_they_should() {
    insta::glob!(root().join("tests/diagnostics"), "*.game", |path| {
        let [interpreted, compiled] = ENGINES.map(|engine| {
            let mut run = command(&format!("run --timeout 300 --engine {engine}"));
            run.arg(path.file_name().unwrap()).current_dir(path.parent().unwrap());
            let run = feed(run, b"");
            format!("--- exit {}\n{}{}", run.code, run.out, run.errors)
        });
        assert_eq!(interpreted, compiled);
        let report = std::fs::read_to_string(path).unwrap() + &compiled;
        insta::with_settings!({ snapshot_path => "../diagnostics", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("report", report);
        });
    });
}
