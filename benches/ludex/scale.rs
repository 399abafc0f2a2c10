//! Solving Connect Four on the 5x5 board beyond memory, into a store, and in several processes.

use std::net::TcpListener;

use tempfile::tempdir;

use crate::bench::{Bench, Run, run_once};

const POSITIONS: u32 = 69_763_700;
const SOLVE: [&str; 6] = ["solve", "std:connect_four", "--game", "ConnectFour(5, 5)", "--all", "--json"];

pub fn run(bench: &Bench) {
    bench.case("scale, 200M of memory", || {
        let [free, limited] =
            [&[][..], &["--memory", "200M"]].map(|flags| checked(bench.ludex(&[&SOLVE, flags].concat())));
        let seconds = limited.seconds;
        let ratio = limited.seconds / free.seconds;
        format!("{seconds:.2} s in {:.0} MiB, {ratio:.2}x the time in {:.0} MiB", limited.mebibytes(), free.mebibytes())
    });
    bench.case("scale, a store", || {
        let folder = tempdir().expect("a temporary folder can be made");
        let store = folder.path().display().to_string();
        let run = solve(&["--memory", "200M", "--store", &store]);
        let files = folder.path().read_dir().expect("the store can be listed");
        let bytes: u64 = files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum();
        let look_up = bench.ludex(&[&SOLVE[..4], &["--store", &store]].concat()).seconds;
        let density = bytes as f64 / f64::from(POSITIONS);
        format!("{:.2} s, {density:.2} bytes a position, a look-up in {look_up:.3} s", run.seconds)
    });
    bench.case("scale, two processes", || {
        let [one, two] = [1, 2].map(|count| (0..3).map(|_| in_processes(bench, count)).fold(f64::INFINITY, f64::min));
        let in_memory = checked(bench.ludex(&[&SOLVE[..], &["--threads", "1"]].concat())).seconds;
        format!("{two:.2} s, {:.2}x as fast as one ({one:.2} s); one thread in memory {in_memory:.2} s", one / two)
    });
}

/// The seconds that so many processes take, with one thread each.
fn in_processes(bench: &Bench, count: usize) -> f64 {
    let free_port = || TcpListener::bind("127.0.0.1:0").expect("a port is free");
    let listeners: Vec<_> = (0..count).map(|_| free_port()).collect();
    let address = |listener: TcpListener| format!("{}\n", listener.local_addr().expect("it has an address"));
    let hosts = &bench.file("hosts", &listeners.into_iter().map(address).collect::<String>());
    std::thread::scope(|scope| {
        let process =
            |number: usize| move || solve(&["--threads", "1", "--hosts", hosts, "--process", &number.to_string()]);
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(process(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("it succeeds").seconds).fold(0.0, f64::max)
    })
}

fn solve(flags: &[&str]) -> Run {
    checked(run_once(env!("CARGO_BIN_EXE_ludex"), &[&SOLVE, flags].concat()).expect("`ludex` succeeds"))
}

fn checked(run: Run) -> Run {
    assert_eq!((run.field("positions"), run.field("value")), (POSITIONS.into(), ["0", "0"].into()));
    run
}
