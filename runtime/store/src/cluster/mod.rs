//! Several processes that share the work. They exchange keys through timely dataflow, under the feature `cluster`.

#[cfg(feature = "cluster")]
mod dataflow;
mod hosts;
#[cfg(feature = "cluster")]
mod link;
#[cfg(feature = "cluster")]
pub(crate) mod meeting;

pub use hosts::Cluster;
use ludex_game::{Limits, Result};
use ludex_solve::layers::Peers;
use serde::{Deserialize, Serialize};

/// What all the processes must agree on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct JobTerms {
    pub version: String,
    /// For messages only.
    pub game: String,
    pub rules: String,
    pub root: String,
    /// Such as `solve --all --ties first --store`.
    pub command: String,
}

/// Waits for all the other processes, and checks that they have come for the same work. One alone opens no socket.
#[cfg(feature = "cluster")]
pub(crate) fn join(cluster: &Cluster, terms: JobTerms, limits: &Limits) -> Result<Peers> {
    if cluster.addresses.len() == 1 {
        return Ok(Peers::alone());
    }
    let alarm = std::sync::Arc::default();
    let dataflow = dataflow::Dataflow::over(cluster, meeting::meet(cluster, terms, limits)?, &alarm, limits)?;
    Ok(Peers::over(Box::new(dataflow), cluster.process, cluster.addresses.len(), alarm))
}

#[cfg(not(feature = "cluster"))]
pub(crate) fn join(_cluster: &Cluster, _terms: JobTerms, _limits: &Limits) -> Result<Peers> {
    let error = ludex_diagnostic::Diagnostic::error("sharing work between processes is not in this build of Ludex");
    Err(error.note("it needs the feature `cluster`").into())
}
