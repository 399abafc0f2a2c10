//! The file that lists the processes.

use std::time::Duration;

use ludex_diagnostic::Diagnostic;

const MOST_PROCESSES: usize = 1024;

/// The processes that share the work, and which of them this is.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cluster"), expect(dead_code, reason = "it is only refused"))]
pub struct Cluster {
    pub(crate) addresses: Vec<String>,
    pub(crate) process: usize,
    /// How long the others may take to arrive.
    pub(crate) patience: Duration,
    /// How long one may say nothing before it counts as lost.
    pub(crate) silence: Duration,
}

impl Cluster {
    /// Reads one `host:port` a line. `place` adds to an error the bytes of the text that it is about.
    pub fn parse(
        text: &str,
        process: usize,
        place: impl Fn(Diagnostic, std::ops::Range<usize>) -> Diagnostic,
    ) -> Result<Cluster, Diagnostic> {
        let mut addresses = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive(['\n', '\r']) {
            let is_space = |character: char| character.is_whitespace() || character == '\u{feff}';
            let address = line.split('#').next().unwrap_or(line).trim_matches(is_space);
            let at = start + line.find(address).unwrap_or(0);
            let refuse = |message: String| Err(place(Diagnostic::error(message), at..at + address.len()));
            start += line.len();
            match address.rsplit_once(':') {
                _ if address.is_empty() => {}
                Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok_and(|port| port > 0) => {
                    if addresses.iter().any(|known| known == address) {
                        return refuse(format!(
                            "`{address}` is listed twice, but each process needs a port of its own"
                        ));
                    }
                    if addresses.len() == MOST_PROCESSES {
                        return refuse(format!("there are more than the limit of {MOST_PROCESSES} processes"));
                    }
                    addresses.push(address.to_owned());
                }
                _ => return refuse("expected one `host:port` a line, such as `10.0.0.1:2101`".to_owned()),
            }
        }
        if process >= addresses.len() {
            let message = match addresses.len() {
                0 => "the file of hosts lists no address".to_owned(),
                count => {
                    format!("there is no process {process}: the file of hosts lists those from 0 to {}", count - 1)
                }
            };
            return Err(Diagnostic::error(message));
        }
        Ok(Cluster { addresses, process, patience: Duration::from_secs(60), silence: Duration::from_secs(20) })
    }

    /// Such as `process 1 (10.0.0.2:2101)`.
    #[cfg(feature = "cluster")]
    pub(crate) fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.addresses[process])
    }
}

fn is_host(host: &str) -> bool {
    !host.is_empty() && !host.contains(|character: char| character.is_whitespace() || "/,".contains(character))
}
